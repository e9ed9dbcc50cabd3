"""Each refusal names its place, and each question is settled by the setting that it names."""

import pytest
from readings import (
    CASES,
    COSTS,
    FN,
    FP,
    IDS,
    MATRIX,
    NAMES,
    TN,
    TP,
    P,
    Y,
    beside,
    edited,
    errors,
    figures,
    spelled,
    table,
)

from reportgen.model.settings import SPECS

PERCENT = [round(100 * p) for p in P]
OPPOSITE = [round(1 - p, 2) for p in P]
NOISE = [0.5, 0.25, 0.75, 0.1, 0.95, 0.3]
NAMED = table({"Customer": NAMES, "Probability": P, "Outcome": Y})
COUNTS = table({"Outcome": [TP, FP, FN, TN], "Count": [56, 7, 9, 42]})


def changed(rows, row, column, value):
    rows = [list(each) for each in rows]
    rows[row][column] = value
    return rows


def amounts(heading, *values):
    return table({"Outcome": [TP, FP, FN, TN], heading: values})


REFUSALS = [
    ("not_a_probability", "Cases!B3", {"Cases": changed(CASES, 2, 1, 1.7)}),
    ("not_a_probability", "Cases!B7", {"Cases": changed(CASES, 6, 1, -0.1)}),
    ("not_probabilities", "Cases!B2:B7", {"Cases": table({"ID": IDS, "Score": [300, 640, 720, 810, 555, 690]})}),
    *(
        (code, f"Cases!B{row + 1}", {"Cases": changed(rows, row, 1, value)})
        for code, value in (("not_a_number", "n/a"), ("not_a_number", "high"), ("blank_cell", None))
        for rows in (CASES, NAMED)
        for row in (1, 2, 4, 6)
    ),
    ("blank_cell", "Cases!B5", {"Cases": [*NAMED[:4], ["Oak & Elm Holdings plc"], *NAMED[4:]]}),
    ("not_a_number", "Cases!B6", {"Cases": [*NAMED[:4], [], ["Oak", "n/a", "no"], *NAMED[4:]]}),
    ("not_a_number", "Cases!B2", {"Cases": table({"ID": IDS, "Probability": ["high", "low"] * 3})}),
    ("bad_outcome", "Cases!C4", {"Cases": changed(CASES, 3, 2, "maybe")}),
    ("bad_outcome", "Cases!C4", {"Cases": changed(CASES, 3, 2, 2)}),
    ("blank_cell", "Costs!B4", {"Costs": changed(COSTS, 3, 1, None)}),
    ("blank_cell", "Costs!B2", {"Costs": changed(COSTS, 1, 1, None)}),
    ("not_a_number", "Costs!B3", {"Costs": changed(COSTS, 2, 1, "80-100")}),
    ("not_a_number", "Costs!C3", {"Costs": [["Scenario", FP, FN], ["A", 1, 2], ["B", 3, "tbc"]]}),
    ("blank_cell", "Costs!C2", {"Costs": [[None, "Actual 1", "Actual 0"], ["Predicted 1", 1], ["Predicted 0", 2, 3]]}),
    ("percentage", "Costs!B4", {"Costs": changed(COSTS, 3, 1, "40%")}),
    ("missing_cost", "Costs!A1:B4", {"Costs": COSTS[:4]}),
    ("conflicting_values", "Costs!B6", {"Costs": [*COSTS, [FP, 120]]}),
    ("unexplained_number", "Costs!B3", {"Costs": [[FP, 90], [FN, 210], ["Cost of treatment", 20]]}),
    ("mixed_currencies", "Costs!B3", {"Costs": amounts("Cost", "$20", "€90", 210, 5)}),
    ("not_per_case", "Costs!B2", {"Costs": amounts("Cost per 1,000 letters", *MATRIX)}),
    ("bad_count", "Counts!B3", {"Counts": changed(COUNTS, 2, 1, -4)}),
    ("missing_count", "Counts!B2:B4", {"Counts": COUNTS[:4]}),
    ("unknown_setting", "Settings!A2", {"Settings": [["Setting", "Value"], ["Capacty", 3]]}),
    ("forbidden_setting", "Settings!A2", {"Settings": [["Setting", "Value"], ["Logo", "logo.png"]]}),
    ("conflicting_setting", "Settings!B2", {"Settings": [["Capacity", 3], ["Capacity", 4]]}),
]


@pytest.mark.parametrize(("code", "place", "sheets"), REFUSALS)
def test_a_refusal_names_its_place(code, place, sheets):
    (finding,) = errors({"Costs": COSTS, **sheets})
    assert finding.code == code
    assert place == str(finding.place) or place in finding.message
    assert finding.place.sheet == place.split("!")[0]
    assert finding.fix


def with_formula(sheet, cell, formula, saved):
    return edited(lambda book, _: book.get_worksheet_by_name(sheet).write_formula(cell, formula, None, saved))


@pytest.mark.parametrize(("sheet", "cell"), [("Cases", "B2"), ("Cases", "B7"), ("Costs", "B2")])
def test_an_error_in_a_formula_is_refused(sheet, cell):
    (finding,) = errors(with_formula(sheet, cell, "=NA()", "#N/A"))
    assert str(finding.place) == f"{sheet}!{cell}"
    assert "#N/A" in finding.message


@pytest.mark.parametrize("saved", [0, ""])
@pytest.mark.parametrize(("sheet", "cell", "formula"), [("Cases", "B2", "=12/100"), ("Costs", "B2", "=4*5")])
def test_a_formula_without_a_real_value_is_calculated(saved, sheet, cell, formula):
    assert figures(with_formula(sheet, cell, formula, saved)) == ([MATRIX], [P, Y], [])


def test_every_problem_is_listed_at_once():
    found = errors({"Costs": changed(COSTS, 2, 1, "tbc"), "Cases": changed(changed(CASES, 2, 1, 7), 3, 2, "maybe")})
    assert {str(each.place) for each in found} == {"Costs!B3", "Cases!B3", "Cases!C4"}


def test_many_bad_cells_of_one_kind_are_one_finding():
    (finding,) = errors({"Costs": COSTS, "Cases": [*CASES, *([f"C-{row}", "n/a", 0] for row in range(1000))]})
    assert "1,000 cells" in finding.message
    assert finding.place.cell == "B8"


def test_a_workbook_without_costs():
    assert [each.question.setting for each in errors({"Cases": CASES})] == ["fn_cost", "fp_cost"]
    assert figures({"Cases": CASES}, {"fn_cost": 210, "fp_cost": 90})[0] == [(0, 90, 210, 0)]


def cases(**columns):
    return {"Cases": table({"ID": IDS, **columns})}


OTHER_CASES = table({"Case ID": IDS, "Probability": NOISE})
OTHER_COSTS = amounts("Cost", 0, 1, 2, 0)
QUESTIONS = [
    ("actual_axis", "rows", {"Costs": [[None, "Yes", "No"], ["Yes", 20, 210], ["No", 90, 5]]}),
    ("actual_axis", "columns", {"Costs": [[None, "Yes", "No"], ["Yes", 20, 90], ["No", 210, 5]]}),
    ("amounts", "benefits", {"Costs": amounts("Cost", -20, -90, -210, -5)}),
    ("event", "Red", {"Costs": [["Action", "Actual blue", "Actual red"], ["Act", 90, 20], ["Do not act", 5, 210]]}),
    ("decimal_mark", "point", {"Costs": amounts("Cost", "20.000", "90.000", "210.000", "5.000")}),
    ("costs_range", "Costs!A1:B5", {"Other": OTHER_COSTS}),
    ("costs_range", "Costs!A1:B5", {"Costs": beside(COSTS, OTHER_COSTS)}),
    ("counts_range", "none", {"Data": amounts("Last year", 5, 6, 7, 8)}),
    ("cases_range", "Cases!A1:C7", {"Cases": beside(CASES, OTHER_CASES)}),
    ("cases_range", "Cases", {"March": OTHER_CASES}),
    ("cases_range", "Cases!A1:C7", {"Cases": beside(CASES, OTHER_CASES, gap=2)}),
    (
        "cases_range",
        "Cases!A1:C7",
        {"Cases": [*CASES, [], *table({"Case ID": IDS, "Probability": NOISE, "Outcome": Y})]},
    ),
    ("probability_column", "xgb", cases(xgb=P, Outcome=Y)),
    ("probability_column", "Conversion rate", cases(**{"Conversion rate": P}, Outcome=Y)),
    ("probability_column", "Zeta %", cases(**{"Zeta %": PERCENT}, Outcome=Y)),
    ("probability_column", "Risk score", cases(**{"Risk score": P, "Loyalty score": NOISE}, Outcome=Y)),
    ("probability_column", "P(red)", cases(**{"P(red)": P, "P(blue)": OPPOSITE}, Outcome=Y)),
    ("probability_scale", "percent", cases(Probability=PERCENT, Outcome=Y)),
    ("probability_scale", "fraction", cases(**{"Probability (%)": P}, Outcome=Y)),
    ("probability_of", "opposite", cases(**{"Probability of not buying": OPPOSITE}, Outcome=Y)),
    ("probability_of", "opposite", cases(**{"Retention probability": OPPOSITE}, Churned=Y)),
    ("outcome_column", "Label", cases(Probability=P, Label=Y, Target=Y[::-1])),
    ("outcome_column", "Actual 30d", cases(Probability=P, **{"Actual 30d": Y, "Actual 90d": Y[::-1]})),
    ("event_value", "Red", cases(Probability=P, Outcome=spelled("Red", "Blue"))),
    ("event_value", "2", cases(Probability=P, Outcome=spelled(2, 1))),
    ("fn_cost", "=Costs!B4", cases(Probability=P, Outcome=Y, **{"FN cost": PERCENT})),
    ("count_column", "none", {"Cases": table({"Probability": P, "Outcome": Y, "Count": PERCENT})}),
]


@pytest.mark.parametrize(("key", "answer", "sheets"), QUESTIONS)
def test_a_question_is_settled_by_its_setting(key, answer, sheets):
    sheets = {"Costs": COSTS, "Cases": CASES, **sheets}
    (finding,) = errors(sheets)
    assert finding.question.setting == key
    assert any(answer in choice or answer.lower() in choice for choice in finding.question.choices)
    assert SPECS[key].name in finding.fix
    settled = ([MATRIX], [P, Y], [])
    assert figures(sheets, {key: answer}) == settled
    assert figures({**sheets, "Settings": [["Setting", "Value"], [SPECS[key].name, answer]]}) == settled


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": amounts("Amount", *MATRIX)},
        {"Costs": COSTS, "Old": OTHER_COSTS},
        {"Costs": [["Old costs"], *OTHER_COSTS, [], *COSTS]},
        {"Costs": [["Agreed"], *COSTS, [], ["Superseded"], *OTHER_COSTS]},
    ],
)
def test_what_has_one_sound_reading_is_no_question(sheets):
    assert figures({**sheets, "Cases": CASES}) == ([MATRIX], [P, Y], [])


def test_a_range_makes_unmarked_numbers_counts():
    sheets = {"Costs": COSTS, "Data": amounts("Last year", 5, 6, 7, 8)}
    assert figures(sheets, {"counts_range": "Data!A1:B5"})[2] == [(5, 6, 7, 8)]


def test_a_range_that_ends_inside_the_cases_is_a_question():
    sheets, closed = {"Costs": COSTS, "Cases": CASES}, {"cases_range": "Cases!A1:C4"}
    (finding,) = errors(sheets, closed)
    go_on, stop = finding.question.options
    assert figures(sheets, closed | go_on.settings)[1] == [P, Y]
    assert figures(sheets, closed | stop.settings)[1] == [P[:3], Y[:3]]


@pytest.mark.parametrize("key", ["costs_range", "counts_range", "cases_range"])
@pytest.mark.parametrize("where", ["Nowhere", "Costs!H20:K30"])
def test_a_range_that_holds_nothing_is_refused(key, where):
    assert any(where in each.message for each in errors({"Costs": COSTS, "Cases": CASES}, {key: where}))


def test_a_short_table_is_not_passed_over():
    (finding,) = errors({"Costs": COSTS, "Cases": [["Customer", "xgb"], ["A", 0.2], ["B", 0.7], ["C", 0.4]]})
    assert finding.question.setting == "probability_column"


def test_cases_without_headings_are_not_passed_over():
    (finding,) = errors({"Costs": COSTS, "Cases": CASES[1:]})
    assert finding.place.sheet == "Cases"
    assert figures({"Costs": COSTS, "Cases": CASES[1:]}, {"cases_range": "none"}) == ([MATRIX], None, [])
