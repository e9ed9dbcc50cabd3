from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from workbooks import CASES, costs, workbook

from reportgen import Actions, CostMatrix, Refused, analyse, decide

MATRIX = CostMatrix(fp=40, fn=160)


def test_a_series_keeps_its_index():
    decided = decide(MATRIX, pd.Series([0.1, 0.2], index=["a", "b"]))
    assert decided.loc["b"].to_dict() == {
        "probability": 0.2, "cost_if_positive": 32, "cost_if_negative": 32, "decision": "positive", "expected_cost": 32,
    }  # fmt: skip


def test_32_bit_scores_keep_their_ties():
    assert decide(CostMatrix(fp=350, fn=650), pd.Series([0.35], dtype=np.float32))["decision"][0] == "positive"


def test_costs_by_case_under_a_capacity():
    cases = pd.DataFrame({"p": [0.9, 0.2, 0.001], "amount": [10, 1000, 10]})
    decided = decide(CostMatrix(tp=1, fp=1, fn="amount"), cases, probability="p", capacity=1)
    assert decided["decision"].tolist() == ["negative", "positive", "negative"]
    assert decided["rank"].tolist() == [2, 1, pd.NA]


def test_segments_actions_and_base_rates():
    cases = pd.DataFrame({"probability": [0.3, 0.3], "segment": ["low", "high"]})
    assert decide({"high": MATRIX, "low": CostMatrix(fp=1, fn=1)}, cases)["decision"].tolist() == [
        "negative",
        "positive",
    ]
    actions = Actions({"Reject": (0, 0), "Review": (0.24, -0.45), "Approve": (0.4, -0.5)})
    assert decide(actions, pd.Series([0.1, 0.5, 0.9]))["decision"].tolist() == ["Approve", "Review", "Reject"]
    assert decide(MATRIX, pd.Series([0.8]), base_rates=(0.5, 0.1))["corrected_probability"][0] == pytest.approx(4 / 13)


def test_a_budget_on_one_of_three_actions():
    cases = pd.DataFrame({"probability": [0.2, 0.2, 0.5], "amount": [1000, 400, 900], "minutes": [9, 4, 5]})
    actions = Actions({"Approve": ("amount", 0), "Review": (8, 8), "Decline": (0, 150)})
    decided = decide(actions, cases, budget=10, spend="minutes", limited_action="Review")
    assert (decided["decision"].tolist(), decided["spend"].tolist()) == (["Decline", "Review", "Review"], [0, 4, 5])


def test_bands_of_a_raw_score_under_a_capacity():
    bands = pd.DataFrame({"points": [700, 600, 500, 450], "loans": [100, 100, 50, 10], "bad": [2, 30, 25, None]})
    decided = decide(MATRIX, bands, probability="points", likelier="lower", count="loans", outcome="bad", capacity=90)
    assert (decided["probability"].tolist(), decided["taken"].tolist()) == ([0.02, 0.3, 0.5, 0.5], [0, 30, 50, 10])


def test_a_raw_score_with_costs_by_case_gives_each_threshold():
    cases = pd.DataFrame({"z": [-1, 2, 3], "bad": [False, True, None], "amount": [10, 30, 90]})
    decided = decide(CostMatrix(fp=10, fn="amount"), cases, probability="z", likelier="higher", outcome="bad")
    assert (decided["probability"].tolist(), decided["threshold"].tolist()) == ([0, 1, 1], [0.5, 0.25, 0.1])


def test_no_cases_give_no_rows():
    assert len(decide(MATRIX, pd.Series([], dtype=float), capacity=3)) == 0


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: decide(MATRIX, pd.Series([0.1, 1.7])), "Row 1 has 1.7"),
        (lambda: decide(MATRIX, pd.Series([0.1, None])), "Row 1 of 'probability'"),
        (lambda: decide(MATRIX, pd.DataFrame({"p": [0.1]})), "one column 'probability'"),
        (lambda: decide(CostMatrix(fp=float("nan"), fn=1), pd.Series([0.1])), "finite"),
        (lambda: decide(MATRIX, pd.Series([0.1]), budget=5), "what acting on one case lays out"),
        (lambda: decide(MATRIX, pd.Series([0.1]), budget=-5, spend=1), "cannot be negative"),
        (lambda: decide(MATRIX, pd.DataFrame({"probability": 0.1, "x": -1}, ["a"]), spend="x"), "in row a is -1"),
        (lambda: decide(MATRIX, pd.DataFrame({"probability": [0.1], "n": 1.5}), count="n"), "Row 0 has 1.5"),
        (lambda: decide(MATRIX, pd.DataFrame({"probability": [0.1], "y": 2}), outcome="y"), "1 or 0"),
        (lambda: decide(MATRIX, pd.Series([650]), likelier="lower"), "none is known"),
        (lambda: decide(MATRIX, pd.Series([650]), likelier="up"), '"higher" or "lower"'),
        (lambda: decide(MATRIX, pd.Series([0.1]), capacity=-1), "capacity must be"),
        (lambda: decide(MATRIX, pd.Series([0.1]), base_rates=(0.5, 1)), "base rate"),
        (
            lambda: decide({"a": MATRIX}, pd.DataFrame({"probability": [0.1], "segment": ["b"]})),
            "'b', which has no costs",
        ),
        (
            lambda: decide(Actions(dict.fromkeys("abc", (1, 2))), pd.Series([0.1]), capacity=1),
            "limited_action is one of",
        ),
        (lambda: decide(Actions({str(k): (k, -k) for k in range(51)}), pd.Series([0.1])), "51 actions.*limit is 50"),
    ],
)
def test_bad_input_is_named(call, said):
    with pytest.raises(ValueError, match=said):
        call()


def test_a_workbook_gives_its_analyses(tmp_path):
    (path := tmp_path / "study.xlsx").write_bytes(workbook(Costs=costs(), Cases=CASES))
    results = analyse(path)
    assert (results.lead.threshold, results.lead.decisions.total) == (Fraction(1, 5), 62)
    assert results.decisions().loc[3, ["id", "decision"]].tolist() == ["B", "Act"]
    assert analyse(path, capacity=1).lead.kind == "capacity"


def test_a_bad_workbook_raises_with_its_findings(tmp_path):
    (path := tmp_path / "bad.xlsx").write_bytes(workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]]))
    with pytest.raises(Refused, match=r"Cases!B5 holds 1\.7") as refusal:
        analyse(path)
    assert refusal.value.findings[0].place.cell == "B5"


def test_a_configuration_beside_the_workbook_counts_as_in_a_run(tmp_path):
    (path := tmp_path / "cases.xlsx").write_bytes(workbook(Costs=costs(), Cases=CASES))
    (tmp_path / "reportgen.toml").write_text('[files."cases*"]\ncapacity = 1')
    assert [analyse(path, **given).lead.decisions.per_action[0] for given in ({}, {"capacity": "none"})] == [1, 2]


@pytest.mark.parametrize(
    ("names", "lead"),
    [(("Low", "High"), "Low"), (("2025", "2026 (current)"), "2026 (current)"), (("Superseded", "2026"), "2026")],
)
def test_the_lead_is_the_scenario_in_force(tmp_path, names, lead):
    rows = [["Scenario", "FP cost", "FN cost"], *([name, 1, 5 + number] for number, name in enumerate(names))]
    (path := tmp_path / "cases.xlsx").write_bytes(workbook(Costs=rows, Cases=CASES))
    assert analyse(path).lead.scenario.name == lead
