"""The keys of results.json that programs rely on."""

import json
from fractions import Fraction as F

import pytest
from rendered import DATE
from studies import driven, study

from reportgen.engine.analyse import conclude
from reportgen.model.job import Job
from reportgen.render.report import Report
from reportgen.render.results_json import results_json
from reportgen.render.wording import Wording


def stored(given):
    report = Report(Job("study.xlsx", b"", DATE, frozenset({"json"})), given, conclude(given), "", "")
    return json.loads(results_json(report, (), Wording(given)))["analyses"][0]


def test_keys_that_do_not_apply_are_null():
    result = stored(study((0, 1, 4, 0), [0.3]))
    keys = "unfair_outcomes score_cut_off cross_validated_cost spend budget swap groups drivers strategy behind_best"
    assert (result["advice"], {result[key] for key in keys.split()}) == ("follow", {None})


def test_today_and_groups():
    groups = ["North"] * 20 + ["South"] * 10 + ["Isle"] * 6 + ["Reef"] * 4
    result = stored(study((0, 1, 4, 0), [0.3] * 20 + [0.1] * 20, [1, 0] * 20, current_cut_off=F(1, 2), groups=groups))
    saving, summary = result["evidence"]["saving_on_current"], result["group_summary"]["Group"]
    assert (result["swap"]["now_acted"], saving["amount"], saving["is_realised"]) == (20, 30, True)
    assert {
        name: (each["cases"], each["positive"], each["expected_cost"])
        for name, each in result["groups"]["Group"].items()
    } == {
        "North": (20, 20, 14),
        "South": (10, 0, 4),
    }
    assert (summary["largest_gap"]["size"], summary["pool"]["cases"], summary["pool"]["groups"]) == (1, 10, 2)


def test_bands_of_a_raw_score_under_a_budget():
    bands = {"sizes": [100, 100], "events": [5, 50], "likelier": "lower"}
    assert stored(study((0, 1, 4, 0), [700, 600], **bands))["score_cut_off"] == 600
    result = stored(study((0, 1, 4, 0), [700, 600], spend=2, budget=F(51), **bands))
    assert (result["rule"], result["cases"], result["positive"], result["spend"]) == ("budget", 200, 25, 50)
    assert (result["confusion"]["tp"], result["capacity"], result["budget"]["next_unit_worth"]) == (12.5, None, 0.75)


def test_a_driver_is_keyed_by_its_cell():
    given, _ = driven(lambda call: (call, call, 100, 0), {"call": 20}, [0.5, 0.01, 0.01, 0.01])
    driver = stored(given)["drivers"]["Inputs!B1"]
    assert (driver["label"], driver["value"], driver["break_even"]) == ("call", 20, 50)


def test_beside_costs_by_case_a_leeway_is_in_multiples_and_in_money():
    tp, fp, *_ = stored(study((0, 10, [100, 400], 0), [0.2, 0.01]))["evidence"]["leeways"]
    assert (tp["stable"], tp["stable_amounts"]) == ([None, None], pytest.approx([-590, 60]))
    assert (fp["is_factor"], fp["stable"][1], fp["stable_amounts"][1]) == (True, pytest.approx(2.5), pytest.approx(25))
