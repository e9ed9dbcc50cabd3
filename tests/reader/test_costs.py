"""However a cost matrix is laid out, it is the same matrix."""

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
    beside,
    errors,
    figures,
    matrices,
    read,
    table,
    turned,
)
from workbooks import workbook


def listed(heading, *amounts, labels=(TP, FP, FN, TN)):
    return [["Outcome", heading], *map(list, zip(labels, amounts, strict=True))]


GRID = [["Cost", "Actual yes", "Actual no"], ["Predicted yes", 20, 90], ["Predicted no", 210, 5]]
ONE_MATRIX = {
    "list": COSTS,
    "across": turned(COSTS),
    "no heading": COSTS[1:],
    "offset under a title": [["Q3 review"], [], [], *([None, None, *row] for row in COSTS)],
    "blank rows between": [COSTS[0], [], COSTS[1], [], COSTS[2], [], COSTS[3], [], COSTS[4]],
    "total row": [*COSTS, ["Total", 325]],
    "units row": [COSTS[0], [None, "EUR"], *COSTS[1:]],
    "benefits": listed("Profit", -20, -90, -210, -5),
    "bracketed benefits": listed("Net benefit", "(20)", "(90)", "($210.00)", "-5"),
    "money as text": listed("Cost", "$20", "90.00 USD", "$ 210", "5"),
    "German": listed("Kosten", "20,00 €", 90, 210, 5, labels=["Richtig positiv", "Falsch positiv", "FN", "TN"]),
    "French": listed("Coût", *MATRIX, labels=["Vrai positif", "Faux positif", "Faux négatif", "Vrai négatif"]),
    "error types": listed("Cost", *MATRIX, labels=["Hit", "Type I error", "Type II error", "Correct rejection"]),
    "everyday words": listed("Cost", *MATRIX, labels=["Hit", "False alarm", "Miss", "Correct rejection"]),
    "code names": [["cost_tp", 20], ["cost_fp", 90], ["cost_fn", 210], ["cost_tn", 5]],
    "in one cell": [["TP cost: $20"], ["FP cost: $90"], ["FN cost: $210"], ["TN cost: $5"]],
    "spelled out": listed(
        "Cost",
        *MATRIX,
        labels=[f"Predicted {one}, actually {other}" for one in ("yes", "no") for other in ("yes", "no")],
    ),
    "spelled out in business words": listed(
        "Cost",
        *MATRIX,
        labels=[f"{one}, {other}" for one in ("Inspect", "Do not inspect") for other in ("faulty", "not faulty")],
    ),
    "description and source": beside(
        turned([["#", 1, 2, 3, 4], ["Outcome", TP, FP, FN, TN], ["Meaning", "Caught", "Wasted", "Missed", "Fine"]]),
        turned([["Unit cost", *MATRIX], ["Source", "Finance", "Ops", "Finance", "Ops"], ["Year", *[2024] * 4]]),
        gap=0,
    ),
    "amounts left of labels": [row[::-1] for row in COSTS],
    "among other facts": [["Assumption", "Value"], ["Team size", 12], *([f"{k} cost", v] for k, v in COSTS[1:])],
    "with a threshold below": [*COSTS, [], ["Threshold", 0.309]],
    "grid": GRID,
    "grid turned": turned(GRID),
    "grid negative first": [["Cost", "Predicted 0", "Predicted 1"], ["Actual 0", 5, 90], ["Actual 1", 210, 20]],
    "grid with axis names": [[None, None, "Predicted"], [None, None, 1, 0], ["Actual", 1, 20, 210], [None, 0, 90, 5]],
    "grid with a corner": [["Actual \\ Predicted", "Yes", "No"], ["Yes", 20, 210], ["No", 90, 5]],
    "grid with totals": [[*GRID[0], "Total"], [*GRID[1], 110], [*GRID[2], 215], ["Total", 230, 95, 325]],
    "grid with blank rows": [GRID[0], [], GRID[1], [], GRID[2]],
    "grid in business words": [["Action", "Responds", "Doesn't respond"], ["No voucher", 210, 5], ["Voucher", 20, 90]],
    "grid with a legend": [*GRID, [], [None, "Actual yes", "Actual no"], ["Predicted yes", "TP", "FP"]],
    "grid of labelled cells": [GRID[0], ["Predicted yes", "TP: 20", "FP: 90"], ["Predicted no", "FN: 210", "TN: 5"]],
    "grid with a note column": beside(GRID, [["Notes"], ["From finance"], ["Estimate"]], gap=0),
    "actual and predicted rows": [["Actual", "Predicted", "Cost"], [1, 1, 20], [0, 1, 90], [1, 0, 210], [0, 0, 5]],
    "actual and predicted columns": [["Actual", 1, 0, 1, 0], ["Predicted", 1, 1, 0, 0], ["Cost", *MATRIX]],
    "names beside actual and predicted": table(
        {"Outcome": [TP, FP, FN, TN], "Predicted": [1, 1, 0, 0], "Actual": [1, 0, 1, 0], "Cost": MATRIX}
    ),
    "decision and state rows": table(
        {"Decision": ["Treat", "Treat", "Wait", "Wait"], "Actual": ["Sick", "Not sick"] * 2, "Cost": MATRIX}
    ),
    "an action a row": [["Action", "Cost if event", "Cost if no event"], ["Act", 20, 90], ["Do nothing", 210, 5]],
    "if and if not": [["Decision", "If it fails", "If it does not fail"], ["Replace", 20, 90], ["Keep", 210, 5]],
    "grid under a group heading": [
        [None, "What actually happened"],
        ["Our decision", "Fraud", "Legitimate"],
        ["Block", 20, 90],
        ["Allow", 210, 5],
    ],
    "grid of states down": [["Actual", "Model flags", "Model does not flag"], ["Defect", 20, 210], ["OK", 90, 5]],
    "grid in German": [
        ["Kosten", "Tatsächlich: Ausfall", "Tatsächlich: kein Ausfall"],
        ["Vorhersage: Ausfall", 20, 90],
        ["Vorhersage: kein Ausfall", 210, 5],
    ],
    "labels with explanations": listed(
        "Cost per case (£)",
        *MATRIX,
        labels=[
            "Fraud caught (TP)",
            "Good customer blocked (false positive)",
            "Fraud missed (FN)",
            "Good customer let through (true negative)",
        ],
    ),
    "labels with a unit column": table({"Outcome": [TP, FP, FN, TN], "Unit": ["EUR"] * 4, "Cost": MATRIX}),
    "labels that mention a rate": listed(
        "Cost", *MATRIX, labels=[TP, "False positive (2 hours at the hourly rate)", "False negative: 40% of loan", TN]
    ),
    "pairs side by side": [[TP, 20, FP, 90], [FN, 210, TN, 5]],
    "cost or benefit beside each": table(
        {"Outcome": [TP, FP, FN, TN], "Type": ["Cost"] * 4, "Amount": MATRIX},
    ),
    "in thousands": listed("Cost (£000)", 0.02, 0.09, 0.21, 0.005),
    "a copy": [*COSTS, [], [], [], [], *COSTS],
    "items in rows": table(
        {"Outcome": [TP, FP, FN, FN, TN], "Item": ["Call", "Call", "Refund", "Fee", "-"], "Cost": [20, 90, 200, 10, 5]}
    ),
    "items in columns": table(
        {"Outcome": [TP, FP, FN, TN], "Labour": [15, 80, 10, 5], "Parts": [5, 10, 200, 0], "Total cost": MATRIX}
    ),
    "items each called a cost": table(
        {"Outcome": [TP, FP, FN, TN], "Call cost": [15, 80, 10, 5], "Repair cost": [5, 10, 200, 0], "Total": MATRIX}
    ),
    "items under each outcome": [
        ["Line", "Cost"],
        *([TP], ["Call", 15], ["Fee", 5], ["Total", 20]),
        *([FP], ["Call", 90]),
        *([FN], ["Refund", 200], ["Fee", 10], ["Total", 210]),
        *([TN], ["Letter", 5]),
    ],
    "items as rows under outcome columns": [
        ["Item", TP, FP, FN, TN],
        ["Call", 15, 80, None, 5],
        ["Refund", 5, 10, 210, None],
        ["Total", *MATRIX],
    ],
    "hours times a rate": table(
        {"Outcome": [TP, FP, FN, TN], "Hours": [2, 9, 21, 0.5], "Hourly rate": [10] * 4, "Cost": MATRIX}
    ),
}


@pytest.mark.parametrize("name", ONE_MATRIX)
def test_one_matrix(name):
    assert figures({"Costs": ONE_MATRIX[name]}) == ([MATRIX], None, [])


@pytest.mark.parametrize("name", ONE_MATRIX)
@pytest.mark.parametrize("where", ["above", "below", "left", "right"])
def test_one_matrix_on_the_sheet_of_the_cases(name, where):
    rows = ONE_MATRIX[name]
    together = {
        "above": [*rows, [], [], *CASES],
        "below": [*CASES, [], [], *rows],
        "left": beside(rows, CASES),
        "right": beside(CASES, rows),
    }
    assert figures({"Costs": together[where]}) == ([MATRIX], [P, Y], [])


OTHER = (30, 60, 400, 0)
WIDE = [["Scenario", TP, FP, FN, TN], ["Base", *MATRIX], ["Harsh", *OTHER]]
TWO_SCENARIOS = {
    "rows": WIDE,
    "columns": turned(WIDE),
    "rows with a gap": [*WIDE[:2], [], WIDE[2]],
    "rows with notes": beside(WIDE, [["Notes"], ["As now"], ["After the fine"]], gap=0),
    "rows with thresholds": beside(WIDE, [["Threshold"], [0.309], [0.14]], gap=0),
    "rows named by year": [WIDE[0], [2024, *MATRIX], [2025, *OTHER]],
    "rows named like sums": [WIDE[0], ["Expected", *MATRIX], ["Total outage", *OTHER]],
    "rows named like statistics": [WIDE[0], ["Minimum", *MATRIX], ["Maximum", *OTHER]],
    "rows named like marks": [WIDE[0], ["High margin", *MATRIX], ["Low rate", *OTHER]],
    "rows under no heading": [[None, *WIDE[0][1:]], ["Low cost", *MATRIX], ["After merger", *OTHER]],
    "columns named by year": turned([["Outcome", TP, FP, FN, TN], [2024, *MATRIX], [2025, *OTHER]]),
    "columns each called a cost": turned([["Outcome", TP, FP, FN, TN], ["Cost 2024", *MATRIX], ["Cost 2025", *OTHER]]),
    "one column called a cost": turned([["Outcome", TP, FP, FN, TN], ["Low cost", *MATRIX], ["Recession", *OTHER]]),
    "columns named like sums": turned([["Outcome", TP, FP, FN, TN], ["Expected", *MATRIX], ["Worst case", *OTHER]]),
    "columns with a unit row": [["Outcome", "Base", "Harsh"], [None, "€", "€"], *turned(WIDE)[1:]],
    "columns under a group heading": [[None, "Cost per case"], ["Outcome", "Today", "Harsh"], *turned(WIDE)[1:]],
    "rows with numbers and names": [["No.", *WIDE[0]], [1, *WIDE[1]], [2, *WIDE[2]]],
    "rows with weights": beside(WIDE, [["Probability"], [0.7], [0.3]], gap=0),
    "rows with descriptions": [
        [row[0], note, *row[1:]] for row, note in zip(WIDE, ["Notes", "Now", "Then"], strict=True)
    ],
    "grids under one heading": [
        [None, "Base", None, "Stress"],
        ["Cost", *["Actual yes", "Actual no"] * 2],
        ["Predicted yes", 20, 90, 30, 60],
        ["Predicted no", 210, 5, 400, 0],
    ],
    "long": table({"Scenario": ["A"] * 4 + ["B"] * 4, "Outcome": [TP, FP, FN, TN] * 2, "Cost": MATRIX + OTHER}),
    "long, named once": table(
        {"Scenario": ["A", None, None, None, "B"], "Outcome": [TP, FP, FN, TN] * 2, "Cost": MATRIX + OTHER}
    ),
    "titled lists": [["Base case"], *COSTS, [], ["Worst case"], *listed("Cost", *OTHER)],
    "lists titled in the business's words": [["Summer"], *COSTS, [], ["Winter"], *listed("Cost", *OTHER)],
    "titled grids": beside(
        [["Summer"], *GRID], [["Winter"], GRID[0], ["Predicted yes", 30, 60], ["Predicted no", 400, 0]]
    ),
}


@pytest.mark.parametrize("name", TWO_SCENARIOS)
def test_two_scenarios(name):
    assert figures({"Costs": TWO_SCENARIOS[name], "Cases": CASES}) == ([MATRIX, OTHER], [P, Y], [])


def test_a_sheet_for_each_scenario():
    study = accepted({"Base": COSTS, "Pessimistic": listed("Cost", *OTHER)})
    assert [(each.name, each.fixed) for each in study.scenarios] == [("Base", MATRIX), ("Pessimistic", OTHER)]


def test_two_error_costs_make_correct_decisions_free():
    study = accepted({"Costs": [[FP, 90], [FN, 210]]})
    assert study.scenarios[0].fixed == (0, 90, 210, 0)
    assert [each.code for each in study.findings] == ["correct_decisions_free"]


@pytest.mark.parametrize(
    "rows",
    [
        [["TP benefit", 300], ["FP cost", 50], ["FN cost", 20], ["TN benefit", 0]],
        table({"Outcome": [TP, FP, FN, TN], "Benefit": [300, None, None, 0], "Cost": [None, 50, 20, None]}),
        table({"Outcome": [TP, FP, FN, TN], "Revenue": [350, 0, 0, 0], "Cost": [50, 50, 20, 0]}),
        [["TP benefit", 300], ["FP cost", -50], ["FN cost", -20], ["TN benefit", 0]],
        listed("Value (gain +, loss -)", 300, -50, -20, 0),
        listed("Cost (negative = profit)", -300, 50, 20, 0),
        [["Payoff matrix"], *listed("Amount", 300, -50, -20, 0)],
    ],
)
def test_a_benefit_is_a_negative_cost(rows):
    assert figures({"Sheet1": rows})[0] == [(-300, 50, 20, 0)]


def test_a_thousands_comma_is_plain_where_three_decimals_make_no_sense():
    assert figures({"Costs": listed("Cost", "950", "1,250", "7,400", "0")})[0] == [(950, 1250, 7400, 0)]


def test_each_cost_keeps_its_cell():
    costs = accepted({"Costs": turned(GRID)}).scenarios[0].matrices[0].costs
    assert [str(cost.place) for cost in costs] == ["Costs!B2", "Costs!B3", "Costs!C2", "Costs!C3"]


def test_the_event_is_that_of_the_probability():
    grid = [["Action", "Stays", "Leaves"], ["Call", 90, 20], ["No call", 5, 210]]
    cases = table({"ID": IDS, "Probability of leaving": P})
    assert figures({"Costs": grid, "Cases": cases})[0] == [MATRIX]


def test_a_table_of_workings_is_not_taken_for_cases():
    steps = [step / 10 for step in range(11)]
    workings = table({"Probability": steps, "Expected cost of acting": [90 - 70 * p for p in steps]})
    assert figures({"Costs": COSTS, "Chart": workings}) == ([MATRIX], None, [])
    assert figures({"Costs": COSTS, "Chart": workings, "Cases": CASES}) == ([MATRIX], [P, Y], [])


def test_a_ratio_beside_the_costs_is_no_cost():
    rows = [["Scenario", "FN cost", "FP cost", "FN:FP ratio"], ["Low", 240, 30, 8], ["High", 300, 20, 15]]
    assert [each.fixed for each in accepted({"Costs": rows}).scenarios] == [(0, 30, 240, 0), (0, 20, 300, 0)]


def test_a_bracketed_whole_amount_settles_the_thousands_separator():
    rows = [["Outcome", "Profit"], ["TP", "1,150"], ["FP", "(1,420)"], ["FN", "(380)"], ["TN", "0"]]
    assert accepted({"Margin": rows}).scenarios[0].fixed == (-1150, 1420, 380, 0)


def test_counts_and_costs_under_group_headings_pair_row_by_row():
    rows = [
        ["Scenario", "Counts", None, None, None, "Unit cost"],
        [None, "TP", "FP", "FN", "TN", "FN", "FP", "TP", "TN"],
        ["Air", 14, 61, 5, 918, 310, 22, 20, 0],
        ["Sea", 3, 17, 1, 277, 2900, 340, 260, 0],
    ]
    study = accepted({"Trial": rows})
    assert [(each.name, each.fixed) for each in study.scenarios] == [
        ("Air", (20, 22, 310, 0)),
        ("Sea", (260, 340, 2900, 0)),
    ]
    assert [(each.scenario, each.confusion) for each in study.counts] == [
        ("Air", (14, 61, 5, 918)),
        ("Sea", (3, 17, 1, 277)),
    ]


def test_the_sheets_title_speaks_for_grids_side_by_side():
    rows = [
        ["Die counts"],
        [],
        ["Recipe A", None, None, None, None, "Recipe B"],
        [None, "Predicted yes", "Predicted no", None, None, None, "Predicted yes", "Predicted no"],
        ["Actual yes", 4, 3, None, None, "Actual yes", 5, 2],
        ["Actual no", 9, 48, None, None, "Actual no", 21, 36],
    ]
    study = accepted({"Run": rows, "Costs": [["FP cost", 1], ["FN cost", 5]]})
    assert [each.confusion for each in study.counts] == [(4, 9, 3, 48), (5, 21, 2, 36)]


@pytest.mark.parametrize("corner", ["Actual", "Action"])
def test_a_lone_corner_word_does_not_hide_actions_that_run_across(corner):
    rows = [[corner, "Accept", "Verify", "Cancel"], ["Not fraud", 0, 10, 60], ["Fraud", 240, 50, 0]]
    assert accepted({"Costs": rows}).scenarios[0].fixed == (240, 0, 50, 10, 0, 60)


@pytest.mark.parametrize(("label", "is_refused"), [("Surgeries", False), ("Fraud stopped", True), ("Review", True)])
def test_a_fact_beside_costs_that_name_themselves_is_no_third_cost(label, is_refused):
    rows = [[label, 3], ["Cost of a false positive", 5], ["Cost of a false negative", 40]]
    assert read(workbook(Figures=rows)).refused == is_refused


def test_outcomes_in_the_businesss_own_clauses_may_run_across():
    rows = [
        ["Cost per cow"],
        ["Scenario", "Treated, had mastitis", "Treated, healthy", "Untreated, had mastitis", "Untreated, healthy"],
        ["Milk at 32p", 95, 40, 260, 0],
        ["Milk at 42p", 115, 52, 340, 0],
    ]
    assert matrices(accepted({"Economics": rows})) == [(95, 40, 260, 0), (115, 52, 340, 0)]


def test_one_state_may_be_worded_in_two_tenses():
    rows = [
        ["Net income per supporter", "£"],
        ["We mail and they donate", 41],
        ["We mail and they do not donate", -4],
        ["We do not mail and they would have donated", 1],
        ["We do not mail and they would not have donated", 0],
    ]
    assert matrices(accepted({"Values": rows})) == [(-41, 4, -1, 0)]


def test_two_named_actions_may_run_across_the_event_and_its_opposite():
    grid = [["Payoff per matter; brackets are losses"], [], [None, "Take the case", "Decline"]]
    grid += [["Won", "£7,500", "–"], ["Lost", "(£2,000)", "–"]]
    cases = [["Matter", "Probability of winning", "Result"], ["M1", 0.8, "Won"], ["M2", 0.1, "Lost"]]
    study = accepted({"Economics": grid, "Matters": cases})
    assert (matrices(study), study.cases.outcomes.tolist()) == ([(-7500, 2000, 0, 0)], [1, 0])


def test_two_priced_errors_in_everyday_words_are_no_grid():
    costs = [["Case", "Horizon (years)", "Missed failure cost", "Unnecessary inspection cost"]]
    costs += [["Low", 5, 38, 6], ["High", 8, 71, 8]]
    cases = [["ID", "Probability of failure"], ["A", 0.3], ["B", 0.1]]
    assert matrices(accepted({"Economics": costs, "Cases": cases})) == [(0, 6, 38, 0), (0, 8, 71, 0)]


def test_a_correct_no_alert_is_a_true_negative():
    rows = [
        ["Outcome", "Cost"],
        ["Correct alert", 12],
        ["False alert", 8],
        ["Missed bag", 135],
        ["Correct no-alert", 1],
    ]
    assert matrices(accepted({"Costs": rows})) == [(12, 8, 135, 1)]


def test_rows_may_cross_a_decision_with_a_status():
    rows = [["Vet decision", "Cow status", "Cost per cow ($)", "Basis"], ["Treat", "Mastitis", 95, "drugs and milk"]]
    rows += [
        ["Treat", "Healthy", 57, "drugs"],
        ["Do not treat", "Mastitis", 296, "yield"],
        ["Do not treat", "Healthy", 0],
    ]
    assert matrices(accepted({"Economics": rows})) == [(95, 57, 296, 0)]


def test_a_grid_with_the_same_classes_both_ways_asks_for_its_axes():
    sheets = {"Costs": [[None, "Stained", "Clean"], ["Stained", 1, 9], ["Clean", 2, 0]]}
    assert [each.question.setting for each in errors(sheets)] == ["actual_axis"]
