"""The reason for each decision."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import study

from reportgen.engine.analyse import conclude
from reportgen.model.settings import Capacity
from reportgen.model.study import Amount
from reportgen.render.reasons import Reasons
from reportgen.render.wording import Wording


def reasons(given_study, rows=slice(None)):
    return Reasons(conclude(given_study).lead, Wording(given_study)).of(rows).to_list()


def test_each_side_of_a_threshold():
    assert reasons(study([0, 8, 92, 0], [0.07, 0.08])) == [
        "below its threshold of 8%",
        "at or above its threshold of 8%",
    ]
    assert reasons(study([92, 0, 0, 8], [0.08, 0.5])) == [
        "at or below its threshold of 8%",
        "above its threshold of 8%",
    ]
    assert reasons(study([0, 0, 5, 1], [0.5])) == ["costs least at any probability"]


def test_a_threshold_has_the_decimals_that_its_case_needs():
    assert reasons(study([0, 1, 5, 0], [0.1, 0.1668, 0.16668, 1 / 6], locale="de_DE")) == [
        "below its threshold of 16,7\xa0%",
        "at or above its threshold of 16,67\xa0%",
        "at or above its threshold of 16,6667\xa0%",
        "at or above its threshold of 16,6666666667\xa0%",
    ]
    assert reasons(study([0, 1, 99_999, 0], [0.5])) == ["at or above its threshold of 0.001%"]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100_000), st.integers(1, 300)), min_size=1, max_size=8))
def test_no_reason_seems_to_contradict_its_probability(cases):
    p = [min(round(10 / (10 + miss), 5) + nudge % 3 / 1e5, 1) if nudge % 2 else nudge / 1e5 for nudge, miss in cases]
    found = reasons(study([0, 10, [miss for _, miss in cases], 0], p))
    for probability, reason in zip(p, found, strict=True):
        side, shown = re.fullmatch(r"(.*) its threshold of (.*)%", reason).groups()
        assert (Fraction(f"{probability:.15g}") * 100 >= Fraction(shown)) == (side == "at or above")


def test_a_place_in_line():
    found = reasons(study([0, 1, 9, 0], [*np.linspace(0.9, 0.2, 113), 0.05], capacity=Capacity(Fraction(2))))
    assert found[:3] == [
        "worthwhile, and 1st on the work list",
        "worthwhile, and 2nd on the work list",
        "“Action 0” would pay, but it is 3rd in line for 2 places",
    ]
    assert [found[at].split()[7] for at in (3, 10, 20, 111)] == ["4th", "11th", "21st", "112th"]
    assert found[-1] == "below its threshold of 10%"


def test_a_budget_and_a_row_that_it_splits():
    plain = study([2, 2, 20, 0], [0.9, 0.5, 0.4], budget=Fraction(26))
    scenario = replace(plain.scenarios[0], spend=Amount(Fraction(2)))
    banded = replace(plain, scenarios=(scenario,), cases=replace(plain.cases, counts=np.array([10, 10, 10])))
    assert reasons(banded)[1:] == [
        "worthwhile, but the limit leaves room for only 3 of these cases",
        "“Action 0” would pay, but the budget of 26 saves more on other cases",
    ]


def test_several_actions():
    assert reasons(study([100, 0, 20, 20, 0, 100], [0.1, 0.5]), np.array([1])) == [
        "its probability lies in the band from 20% to 80%"
    ]
    assert (
        reasons(study([[100, 10], 0, 20, 20, 0, 100], [0.9, 0.1]))
        == ["costs least at its own costs; next comes “Action 1”"] * 2
    )


def test_a_raw_score_is_set_against_its_cut_off():
    plain = study([0, 1, 1, 0], [500, 550, 600, 650], [1, 1, 0, 0])
    scores = replace(plain.cases.models[0], likelier="lower")
    found = reasons(replace(plain, cases=replace(plain.cases, models=(scores,))))
    assert found[1:3] == ["its score is at or below the cut-off of 550", "its score is above the cut-off of 550"]
