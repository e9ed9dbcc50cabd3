import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "input_examples"


def run(path, out, *options):
    command = [sys.executable, "-m", "reportgen", "run", path, "--out", out, "--only", "json", "--jobs", "1", *options]
    subprocess.run(command, check=True, capture_output=True)


def analysis(folder):
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    (only,) = results["analyses"]
    return only


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    run(EXAMPLES, out := tmp_path_factory.mktemp("reports"))
    return out


def test_the_retention_study_spends_its_budget_where_it_saves_most(reports):
    with (EXAMPLES / "retention_scores.csv").open(encoding="utf-8") as file:
        losses = [float(row["churn_probability"]) * float(row["monthly_charge"]) * 11 for row in csv.DictReader(file)]
    offers = 20_000 // 46
    found = analysis(reports / "retention_scores")
    assert (found["rule"], found["positive"], found["unfair_outcomes"]) == ("budget", offers, "changed_by_action")
    assert found["expected_cost"] == pytest.approx(sum(losses) + 46 * offers - 0.35 * sum(sorted(losses)[-offers:]))
    assert sorted(found["drivers"]) == [f"Assumptions!B{row}" for row in range(5, 10)]
    assert not (reports / "retention_finance").exists()


def test_the_fraud_study_fills_its_review_team(reports):
    assert analysis(reports / "fraud_review")["actions"]["Review"] == 4 * 35


def test_the_scorecard_study_has_a_cut_off_in_points(reports):
    found = analysis(reports / "scorecard")
    # The loans were drawn with odds of 12 to 1 at 600 points, doubling every 20, so 560 to 4,700 is met near 590.
    assert 575 < found["score_cut_off"] < 605
    assert list(found["groups"]) == ["Channel", "Region"]


def test_the_monthly_study_joins_its_three_files(tmp_path):
    run(EXAMPLES / "monthly/scores_2026-10.csv", tmp_path, "--period", "2026-10")
    found = analysis(tmp_path / "2026-10/scores_2026-10")
    assert (found["threshold_exact"], found["cases"], sum(found["confusion"].values())) == ("2/27", 800, 788)
