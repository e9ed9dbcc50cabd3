from dataclasses import fields
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readings import CASES, COSTS, MATRIX, accepted

from reportgen.load.staleness import against_history, fingerprint
from reportgen.model.job import Job, Period
from reportgen.model.past import Past


def fingerprint_of(rows):
    return fingerprint(accepted({"Costs": COSTS, "Cases": rows}))


def scores(values):
    return [["Case ID", "Probability"], *([f"C{number}", value / 1000] for number, value in enumerate(values))]


def test_the_fingerprint_follows_the_data_and_not_the_layout():
    assert fingerprint_of([["March"], [], *CASES]) == fingerprint_of(CASES)
    assert not fingerprint_of(CASES).is_same(fingerprint_of(CASES[:-1]))
    assert fingerprint(accepted({"Costs": COSTS})) is None


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.integers(1, 998), min_size=3, max_size=50), st.randoms())
def test_no_order_changes_the_fingerprint_and_any_score_does(values, random):
    first = fingerprint_of(scores(values))
    random.shuffle(values)
    assert first.is_same(fingerprint_of(scores(values)))
    assert not first.is_same(fingerprint_of(scores([values[0] + 1, *values[1:]])))


@pytest.mark.parametrize(
    ("series", "rows", "costs", "settings", "found"),
    [
        ("credit", range(1, 200), MATRIX, {}, [("stale", "error")]),
        ("credit", range(1, 200), (0, 1, 2, 0), {}, [("unchanged_data", "warning")]),
        ("credit", range(3, 200), MATRIX, {}, [("unchanged_data", "warning")]),
        ("credit", range(150, 400), MATRIX, {}, []),
        ("churn", range(1, 200), MATRIX, {}, []),
        ("credit", range(1, 200), MATRIX, {"allow_unchanged_data": True}, []),
    ],
)
def test_a_period_that_repeats_an_earlier_one(series, rows, costs, settings, found):
    past = Past(**dict.fromkeys(each.name for each in fields(Past)) | {"costs": tuple(map(str, costs))})
    earlier = Period("2026-01", series, "last month's file", fingerprint_of(scores(rows)), (past,))
    job = Job("credit.xlsx", b"", datetime(2026, 2, 1), earlier=(earlier,))
    study = accepted({"Costs": COSTS, "Cases": scores(range(1, 200))}, settings)
    findings = against_history(job, study, "credit", "this month's file", fingerprint(study))
    assert [(each.code, each.severity) for each in findings] == found
