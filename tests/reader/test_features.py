"""Costs by case, items, segments, more actions, capacity and base rates, and the bad input of each."""

from fractions import Fraction

import pytest
from readings import (
    CASES,
    COSTS,
    FN,
    FP,
    IDS,
    MATRIX,
    TN,
    TP,
    P,
    Y,
    accepted,
    errors,
    matrices,
    table,
    turned,
)

from reportgen.model.settings import Capacity

AMOUNTS = [100, 250, 80, 900, 40, 310]
SEGMENTS = ["Retail", "Trade", "retail ", "Trade", "Retail", "Trade"]
OTHER = (30, 60, 400, 0)
WITHOUT_FN = [*COSTS[:3], COSTS[4]]


def cases(columns):
    return table({"ID": IDS, "Probability": P, "Outcome": Y, **columns})


def refusal(sheets, settings=None):
    (finding,) = errors(sheets, settings)
    return finding.code, str(finding.place)


@pytest.mark.parametrize(
    ("costs", "columns", "settings"),
    [
        (WITHOUT_FN, {"FN cost": AMOUNTS}, {}),
        (WITHOUT_FN, {"Cost if missed": [f"${each}" for each in AMOUNTS]}, {}),
        (WITHOUT_FN, {"False negative benefit": [-each for each in AMOUNTS]}, {}),
        (WITHOUT_FN, {"Amount": AMOUNTS}, {"FN cost column": "Amount"}),
        ([*WITHOUT_FN, [FN, "Loan amount"]], {"Loan amount": AMOUNTS}, {}),
        ([*WITHOUT_FN, [FN, "see column Amount"]], {"Amount": AMOUNTS}, {}),
        ([*WITHOUT_FN, [FN, "varies"]], {"FN cost": AMOUNTS}, {}),
        ([*WITHOUT_FN, [FN, None]], {"FN cost": AMOUNTS}, {}),
    ],
)
def test_a_cost_by_case(costs, columns, settings):
    assert matrices(accepted({"Costs": costs, "Cases": cases(columns)}, settings)) == [(20, 90, AMOUNTS, 5)]


@pytest.mark.parametrize("heading", ["Missed payments", "Expected FN cost"])
def test_a_column_that_only_sounds_like_a_cost_is_left(heading):
    assert matrices(accepted({"Costs": COSTS, "Cases": cases({heading: AMOUNTS})})) == [MATRIX]


def test_numbered_segments():
    study = accepted({"Costs": [["Tier", FP, FN], [1, 5, 50], [2, 6, 80]], "Cases": cases({"Tier": [1, 2] * 3})})
    assert [each.segment_of.tolist() for each in study.scenarios] == [[0, 1] * 3]


def test_scenarios_by_segment():
    rows = [["Scenario", "Segment", FP, FN], *([s, g, 1, k] for k, s in ((2, "A"), (3, "B")) for g in SEGMENTS[:2])]
    study = accepted({"Costs": rows, "Cases": cases({"Segment": SEGMENTS})})
    assert [(each.name, [matrix.name for matrix in each.matrices]) for each in study.scenarios] == [
        ("A", ["Retail", "Trade"]),
        ("B", ["Retail", "Trade"]),
    ]


def test_costs_by_case_need_no_table():
    study = accepted({"Cases": cases({"FP cost": AMOUNTS[::-1], "FN cost": AMOUNTS})})
    assert matrices(study) == [(0, AMOUNTS[::-1], AMOUNTS, 0)]


@pytest.mark.parametrize(("value", "code"), [(None, "blank_cell"), ("big", "not_a_number"), ("5%", "percentage")])
def test_a_bad_cost_by_case(value, code):
    rows = cases({"FN cost": [100, value, *AMOUNTS[2:]]})
    assert refusal({"Costs": WITHOUT_FN, "Cases": rows}) == (
        code,
        "Cases!D2:D7" if code == "percentage" else "Cases!D3",
    )


def items(total):
    return [
        ["Outcome", "Item", "Benefit"],
        *([TP, "Revenue", 500], [TP, "Marketing", -50], [TP, "Discount", -100], [TP, "Total", total]),
        *([FP, "Marketing", -50], [FN, "None", 0], [TN, "None", 0]),
    ]


def test_items_are_summed_and_kept():
    hit = accepted({"Costs": items(350)}).scenarios[0].matrices[0].costs[0]
    assert hit.value == -350
    assert [(each.label, each.value) for each in hit.items] == [("Revenue", -500), ("Marketing", 50), ("Discount", 100)]


def test_a_total_that_disagrees_names_both_figures():
    (finding,) = errors({"Costs": items(300)})
    assert (finding.code, finding.place.cell) == ("total_disagrees", "C5")
    assert "300" in finding.message
    assert "350" in finding.message


BY_SEGMENT = [["Segment", TP, FP, FN, TN], ["Retail", *MATRIX], ["Trade", *OTHER]]


@pytest.mark.parametrize(
    ("heading", "costs"),
    [
        ("Segment", BY_SEGMENT),
        ("Segment", turned(BY_SEGMENT)),
        ("Channel", [["Channel", *BY_SEGMENT[0][1:]], *BY_SEGMENT[1:]]),
        ("Customer type", turned([["Outcome", *BY_SEGMENT[0][1:]], *BY_SEGMENT[1:]])),
        ("Channel", table({"Outcome": [TP, FP, FN, TN], "Retail cost": MATRIX, "Trade cost": OTHER})),
        ("Channel", [["Retail"], *COSTS, [], ["Trade"], *table({"Outcome": [TP, FP, FN, TN], "Cost": OTHER})]),
        (
            "Channel",
            [["Retail customers"], *COSTS, [], ["Trade customers"], *table({"": [TP, FP, FN, TN], "Cost": OTHER})],
        ),
    ],
)
def test_segments(heading, costs):
    study = accepted({"Costs": costs, "Cases": cases({heading: SEGMENTS})})
    assert matrices(study) == [MATRIX, OTHER]
    assert [each.segment_of.tolist() for each in study.scenarios] == [[0, 1] * 3]


@pytest.mark.parametrize(("value", "code"), [("Online", "unknown_segment"), (None, "blank_cell")])
def test_a_case_whose_segment_has_no_costs(value, code):
    assert refusal({"Costs": BY_SEGMENT, "Cases": cases({"Segment": [*SEGMENTS[:5], value]})}) == (code, "Cases!D7")


def test_cases_that_name_their_scenario():
    costs = [["Scenario", *BY_SEGMENT[0][1:]], *BY_SEGMENT[1:]]
    assert accepted({"Costs": costs, "Cases": cases({"Scenario": SEGMENTS})}).cases.scenario_of.tolist() == [0, 1] * 3


ACTIONS = [["Action", "Cost if event", "Cost if no event"], ["Approve", 500, 0], ["Review", 60, 20], ["Decline", 0, 90]]


@pytest.mark.parametrize(
    "costs",
    [
        ACTIONS,
        turned(ACTIONS),
        [[row[0], row[2], row[1]] for row in ACTIONS],
        [["Decision", "Fraud", "Genuine"], *ACTIONS[1:]],
        [ACTIONS[0], *ACTIONS[1:3], [], ACTIONS[3]],
        [["Action", "Meaning", *ACTIONS[0][1:]], *([row[0], "As in the policy", *row[1:]] for row in ACTIONS[1:])],
        [
            ["Action", "Actual", "Cost"],
            *([row[0], state, row[k]] for row in ACTIONS[1:] for k, state in ((1, "Fraud"), (2, "Not fraud"))),
        ],
    ],
)
def test_three_actions(costs):
    study = accepted({"Costs": costs, "Cases": table({"ID": IDS, "Fraud probability": P})})
    assert matrices(study) == [(500, 0, 60, 20, 0, 90)]
    assert study.scenarios[0].action_names == ("Approve", "Review", "Decline")


@pytest.mark.parametrize("name", ["Cut rate offer", "Total block"])
def test_no_action_is_dropped_for_its_name(name):
    assert accepted({"Costs": [*ACTIONS, [name, 10, 70]]}).scenarios[0].action_names[-1] == name


@pytest.mark.parametrize("row", [["Refer", None, 20], ["Refer", None, None]])
def test_an_action_without_its_cost(row):
    first, *_ = errors({"Costs": [*ACTIONS[:3], row, ACTIONS[3]]})
    assert (first.code, str(first.place)) == ("blank_cell", "Costs!B4")


@pytest.mark.parametrize(
    ("value", "capacity"),
    [(3, Capacity(3)), ("1,200", Capacity(1200)), ("10%", Capacity(Fraction(1, 10), True)), (0, Capacity(0))],
)
@pytest.mark.parametrize("sheet", ["Settings", "Assumptions"])
def test_capacity(value, capacity, sheet):
    assert accepted({"Costs": COSTS, "Cases": CASES, sheet: [["Capacity", value]]}).settings.capacity == capacity


def test_base_rates():
    rates = [["Training base rate", 0.5], ["Base rate in the population", "2%"]]
    settings = accepted({"Costs": [*COSTS, [], *rates], "Cases": CASES}).settings
    assert (settings.training_base_rate, settings.population_base_rate) == (Fraction(1, 2), Fraction(1, 50))


@pytest.mark.parametrize(
    "row", [["Capacity", -3], ["Capacity", 2.5], ["Capacity", "many"], ["Training base rate", 0], ["Locale", "xx_YY"]]
)
def test_a_bad_setting_gets_its_cell(row):
    assert refusal({"Costs": COSTS, "Cases": CASES, "Settings": [row]}) == ("bad_setting", "Settings!B1")


def test_one_base_rate_alone_corrects_nothing_and_says_so():
    study = accepted({"Costs": COSTS, "Cases": CASES}, {"training_base_rate": 0.5})
    assert [each.code for each in study.findings] == ["setting_not_applied"]


def test_a_combination_without_an_exact_method_is_refused_by_name():
    counts = {"tp_count": 5, "fp_count": 6, "fn_count": 7, "tn_count": 8}
    (finding,) = errors({"Costs": ACTIONS}, counts)
    assert "counts and three or more actions" in finding.message


def test_a_limit_on_three_actions_needs_to_know_which():
    (finding,) = errors({"Costs": ACTIONS, "Cases": CASES}, {"capacity": 2})
    assert finding.question.choices == ("Approve", "Review", "Decline")
    study = accepted({"Costs": [*ACTIONS, [], ["Review capacity", 2]], "Cases": CASES})
    assert study.scenarios[0].limited_action == 1
