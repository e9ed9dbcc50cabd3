"""One study, laid out in random ways."""

from readings import CASES, FN, FP, MATRIX, TN, TP, P, Y, beside, table, turned

COUNTS = (56, 7, 9, 42)
NAMES = [(TP, FP, FN, TN), ("TP", "FP", "FN", "TN"), ("Hit", "False alarm", "Miss", "Correct rejection")]


def shuffled(rng, items):
    return rng.sample(list(items), len(items))


def small_table(rng, heading, values):
    """The four values as a list, a grid or actual and predicted rows."""
    yes, no = rng.choice([("yes", "no"), ("positive", "negative"), ("1", "0")])
    cells = dict(zip([(yes, yes), (yes, no), (no, yes), (no, no)], values, strict=True))
    actions, states = shuffled(rng, (yes, no)), shuffled(rng, (yes, no))
    forms = [
        [["Outcome", heading], *shuffled(rng, list(map(list, zip(rng.choice(NAMES), values, strict=True))))],
        [
            [heading, *(f"Actual {state}" for state in states)],
            *([f"Predicted {action}", *(cells[action, state] for state in states)] for action in actions),
        ],
        [["Predicted", "Actual", heading], *shuffled(rng, [[*pair, value] for pair, value in cells.items()])],
    ]
    return rng.choice([list, turned])(rng.choice(forms))


def costs_table(rng):
    heading, sign = rng.choice([("Cost", 1), ("Kosten", 1), ("Loss per case", 1), ("Profit", -1)])
    typed = rng.choice([int, "{} €".format, "{:.2f}".format])
    return small_table(rng, heading, [typed(sign * cost) for cost in MATRIX])


def cases_table(rng):
    heading, typed = rng.choice(
        [("Probability", float), ("P(event)", "{:.0%}".format), ("Risk (%)", lambda p: round(100 * p)), ("Score", str)]
    )
    no, yes = rng.choice([(0, 1), ("No", "Yes"), (False, True), ("N", "Y")])
    columns = {heading: map(typed, P), rng.choice(["Outcome", "Actual"]): [yes if y else no for y in Y]}
    columns |= rng.choice([{}, {"Balance": range(500, 1100, 100)}, {"Region": ["North", "South"] * 3}])
    rows = table({"Case ID": [row[0] for row in CASES[1:]], **dict(shuffled(rng, columns.items()))})
    if rng.random() < 0.3:
        rows.insert(rng.randrange(4, 7), [])
    return rows + rng.choice([[], [["Total"]], [[], ["Source: the scoring run of March"]]])


def laid_out(rng):
    sheets = {}
    for rows in shuffled(rng, [costs_table(rng), small_table(rng, "Count", COUNTS), cases_table(rng)]):
        spell = rng.choice([str, str.upper, str.lower])
        rows = [[spell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        rows = rng.choice([[], [["Quarterly pack"], []]]) + rows
        name = rng.choice(["One", "Two", "Three"])
        if name not in sheets:
            margin = [None] * rng.randrange(3)
            sheets[name] = [[]] * rng.randrange(3) + [margin + row for row in rows]
        elif rng.random() < 0.5:
            sheets[name] = beside(sheets[name], rows, gap=rng.randrange(1, 4))
        else:
            sheets[name] += [[]] * rng.randrange(2, 5) + rows
    return sheets
