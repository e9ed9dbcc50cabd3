"""Confusion counts take the same forms as costs, and are never mistaken for them."""

import pytest
from readings import COSTS, FN, FP, MATRIX, TN, TP, accepted, beside, figures, table, turned

ONE, OTHER = (56, 7, 9, 1420), (40, 3, 25, 1424)
LIST = table({"Outcome": [TP, FP, FN, TN], "Count": ONE})
GRID = [[None, "Actual yes", "Actual no"], ["Predicted yes", 56, 7], ["Predicted no", 9, 1420]]
WIDE = [["Model", "TP", "FP", "FN", "TN"], ["Forest", *ONE], ["Rules", *OTHER]]
ONE_MODEL = {
    "list": LIST,
    "across": turned(LIST),
    "with a total and rates": [*LIST, ["Total", 1492], ["Precision", 0.889], ["False positive rate", 0.005]],
    "as text": table({"Outcome": [TP, FP, FN, TN], "Count": ["56", " 7", "9", "1,420"]}),
    "plurals": [[f"{name}s", count] for name, count in LIST[1:]],
    "with shares": beside(LIST, turned([["% of cases", 0.038, 0.005, 0.006, 0.951]]), gap=0),
    "grid": [["Confusion matrix"], *GRID],
    "grid with totals": [
        ["Confusion matrix"],
        *beside([*GRID, ["Total", 65, 1427]], [["Total"], [63], [1429], [1492]], gap=0),
    ],
    "diagnostic table": [
        ["Trial results"],
        [None, "Disease absent", "Disease present"],
        ["Test positive", 7, 56],
        ["Test negative", 1420, 9],
    ],
    "crosstab": [["Confusion matrix"], ["Predicted", 0, 1], ["Actual"], [0, 1420, 7], [1, 9, 56]],
    "grid with its shares": [
        *(["Confusion matrix"], *GRID, [], ["As a share of each class"], GRID[0]),
        *(["Predicted yes", 0.862, 0.005], ["Predicted no", 0.138, 0.995]),
    ],
}


@pytest.mark.parametrize("name", ONE_MODEL)
@pytest.mark.parametrize("where", ["apart", "below", "right"])
def test_one_model(name, where):
    rows = ONE_MODEL[name]
    sheets = {"below": {"Data": [*COSTS, [], [], *rows]}, "right": {"Data": beside(COSTS, rows)}}
    assert figures(sheets.get(where, {"Costs": COSTS, "Data": rows})) == ([MATRIX], None, [ONE])


TWO_MODELS = {
    "rows": WIDE,
    "columns": turned(WIDE),
    "by threshold": [["Threshold", *WIDE[0][1:]], [0.3, *ONE], [0.5, *OTHER]],
    "with metrics": beside(WIDE, [["Recall", "F1 score", "Threshold"], [0.86, 0.87, 0.5], [0.61, 0.74, 0.4]], gap=0),
    "named like scores": table(
        {
            "Measure": ["Cases in pilot", "Selected", *(f"{name}s" for name in (TP, FP, FN, TN)), "Recall"],
            "Risk rules": [1492, 63, *ONE, 0.862],
            "Credit score": [1492, 43, *OTHER, 0.615],
        }
    ),
    "titled grids": [
        *(["Confusion matrix: forest"], *GRID, [], ["Confusion matrix: rules"], GRID[0]),
        *(["Predicted yes", 40, 3], ["Predicted no", 25, 1424]),
    ],
}


def test_counts_for_each_cut_off_are_one_model_at_its_cheapest():
    (counts,) = accepted({"Costs": COSTS, "Data": TWO_MODELS["by threshold"]}).counts
    assert (counts.confusion, counts.cut_off) == (ONE, TWO_MODELS["by threshold"][1][0])


@pytest.mark.parametrize("name", sorted(TWO_MODELS.keys() - {"by threshold"}))
def test_two_models(name):
    assert figures({"Costs": COSTS, "Data": TWO_MODELS[name]}) == ([MATRIX], None, [ONE, OTHER])


@pytest.mark.parametrize(
    "labels", [{"Outcome": [TP, FP, FN, TN]}, {"Predicted": ["Yes", "Yes", "No", "No"], "Actual": ["Yes", "No"] * 2}]
)
def test_counts_and_costs_in_one_table(labels):
    totals = [count * cost for count, cost in zip(ONE, MATRIX, strict=True)]
    rows = table({**labels, "Number of cases": ONE, "Cost per case": MATRIX, "Total cost": totals})
    assert figures({"Data": [*rows, ["Total", *[None] * (len(labels) - 1), 1492]]}) == ([MATRIX], None, [ONE])


def test_counts_pair_with_the_scenario_that_they_name():
    costs = [["Scenario", "FP cost", "FN cost"], ["North", 1, 5], ["South", 2, 3]]
    counts = [["Scenario", "TP", "FP", "FN", "TN"], ["south", *ONE]]
    assert [each.scenario for each in accepted({"Costs": costs, "Counts": counts}).counts] == ["South"]


def test_a_row_of_everyday_names_is_no_grid():
    rows = [
        ["Model", "Items screened", "False alarms", "Misses", "Hits", "Correct rejections"],
        ["Scanner", 4000, 160, 26, 74, 3740],
        ["Dog team", 4000, 45, 39, 61, 3855],
    ]
    study = accepted({"Trial": rows, "Costs": COSTS})
    assert [each.confusion for each in study.counts] == [(74, 160, 26, 3740), (61, 45, 39, 3855)]


def test_a_grid_of_counts_is_known_by_the_costs_own_labels():
    head = [None, "Actually defective", "Actually good"]
    counts = [["Number of bottles"], head, ["Rejected by camera", 412, 955], ["Passed by camera", 38, 48595]]
    costs = [["Cost per bottle"], head, ["Rejected by camera", 1, 2], ["Passed by camera", 14, 0]]
    assert [each.confusion for each in accepted({"Line 3": [*counts, [], *costs]}).counts] == [(412, 955, 38, 48595)]


@pytest.mark.parametrize("between", [[[]], [[], [], ["Unit costs"]], [[], ["Admissions", 5000], []]])
def test_a_list_under_the_models_is_no_further_model(between):
    counts = [["Model", "TP", "FP", "FN", "TN"], ["Rules", 61, 340, 59, 4540], ["Vendor", 92, 410, 28, 4470]]
    study = accepted({"Evaluation": [*counts, *between, ["Cost of a false alarm", 180], ["Cost of a miss", 9500]]})
    assert [each.confusion for each in study.counts] == [(61, 340, 59, 4540), (92, 410, 28, 4470)]
    assert study.scenarios[0].fixed == (0, 180, 9500, 0)


def test_a_list_of_costs_does_not_take_the_headings_of_the_counts_above_it():
    counts = [
        ["Model", "Hits (TP)", "Misses (FN)", "False alarms (FP)", "Correct (TN)"],
        ["Logistic", 98, 52, 180, 1670],
    ]
    costs = [["Unit costs"], ["TP", "£2"], ["FN", "£18"], ["FP", "£1"], ["TN", "£0"]]
    study = accepted({"Models": [["Loss predictor: back-test"], [], *counts, [], *costs]})
    assert (study.scenarios[0].fixed, study.counts[0].confusion) == ((2, 1, 18, 0), (98, 180, 52, 1670))


@pytest.mark.parametrize("headings", [("Cost per bale", "Total cost"), ("Value per bale (£)", "Total value (£)")])
def test_counts_are_known_by_their_products_with_the_costs(headings):
    rows = [["Outcome", "Bales", *headings], ["TP", "1,204", 22, 26488], ["FP", "315", 64, 20160]]
    study = accepted({"Costs": [*rows, ["FN", "171", 390, 66690], ["TN", "10,310", 0, 0]]})
    assert (study.scenarios[0].fixed, study.counts[0].confusion) == ((22, 64, 390, 0), (1204, 315, 171, 10310))
