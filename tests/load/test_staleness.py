from dataclasses import fields
from datetime import datetime

import pytest
from readings import CASES, COSTS, MATRIX, accepted

from reportgen.load.staleness import data_digest, staleness
from reportgen.model.job import Job, Period
from reportgen.model.past import Past


def digest(rows):
    return data_digest(accepted({"Costs": COSTS, "Cases": rows}))


def test_the_digest_follows_the_data_and_not_the_layout():
    assert digest([["March"], [], *CASES]) == digest(CASES) != digest(CASES[:-1])
    assert data_digest(accepted({"Costs": COSTS})) is None


@pytest.mark.parametrize(
    ("series", "rows", "costs", "settings", "codes"),
    [
        ("credit", CASES, MATRIX, {}, ["stale"]),
        ("credit", CASES, (0, 1, 2, 0), {}, ["unchanged_data"]),
        ("credit", CASES[:-1], MATRIX, {}, []),
        ("churn", CASES, MATRIX, {}, []),
        ("credit", CASES, MATRIX, {"allow_unchanged_data": True}, []),
    ],
)
def test_a_period_that_repeats_an_earlier_one(series, rows, costs, settings, codes):
    past = Past(**dict.fromkeys(each.name for each in fields(Past)) | {"costs": tuple(map(str, costs))})
    earlier = Period("2026-01", series, "last month's file", digest(rows), (past,))
    job = Job("credit.xlsx", b"", datetime(2026, 2, 1), earlier=(earlier,))
    study = accepted({"Costs": COSTS, "Cases": CASES}, settings)
    assert [each.code for each in staleness(job, study, "credit", "this month's file", data_digest(study))] == codes
