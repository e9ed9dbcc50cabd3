from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest
from studies import driven

from reportgen.engine.analyse import conclude
from reportgen.engine.drivers import break_even
from reportgen.model.settings import Capacity

P = np.array([0.05, 0.1, 0.22, 0.3, 0.6, 0.05, 0.05, 0.05, 0.05, 0.05])
VALUES = {"contact": 6, "accepts": 0.3, "attrition": 0.04, "unused": 5}


def offer(contact, accepts, attrition, unused):
    return contact - accepts * 4 / attrition, contact, 0, 0


def drivers(*args, values=VALUES, **kwargs):
    given, calls = driven(offer, values, *args, percentages=["accepts"], **kwargs)
    return {each.driver.label: each for each in conclude(given).lead.drivers}, Counter(name for name, _ in calls)


def test_each_driver_has_its_break_even_from_a_few_recalculations():
    found, calls = drivers(P)
    events = 0.22 + 0.3 + 0.6
    wanted = {"contact": events * 10, "accepts": 18 / events / 100, "attrition": 1.2 * events / 18, "unused": None}
    assert {name: each.break_even for name, each in found.items()} == pytest.approx(wanted)
    assert [(name, each.pays_above) for name, each in found.items()][:2] == [("attrition", False), ("accepts", True)]
    assert (calls["contact"], calls["accepts"]) == (3, 3) and max(calls.values()) <= 14


def test_a_swing_decides_again():
    lower = drivers(P)[0]["accepts"].lower
    assert (lower.value, lower.changed, lower.threshold) == (0.225, 1, F(4, 15))
    assert lower.saving == pytest.approx(0.9 * 22.5 - 12)


def test_a_percentage_stops_at_a_hundred():
    accepts = drivers(P / 4, values=VALUES | {"accepts": 0.9})[0]["accepts"]
    assert (accepts.higher.value, accepts.is_reachable) == (1, True)


def test_the_break_even_is_against_todays_policy_where_that_is_known():
    assert drivers(P, current_cut_off=F(1, 4))[0]["contact"].break_even == pytest.approx(0.22 * 30)


def test_under_a_limit_a_second_break_even_says_whether_acting_pays_at_all():
    values = np.array([500, 100, 10])
    given, _ = driven(
        lambda rate: (5 - rate * values, 5, 0, 0), {"rate": 0.3}, [0.3, 0.9, 0.1], capacity=Capacity(F(1))
    )
    (rate,) = conclude(given).lead.drivers
    assert (rate.break_even, rate.is_reachable) == (0, False)
    assert (rate.worthwhile.break_even, rate.worthwhile.is_reachable) == (pytest.approx(5 / 150), True)


def test_a_swing_at_which_a_formula_fails_is_left_out():
    (driver,) = conclude(driven(lambda x: (0, 1, 4 / (x - 3), 0), {"x": 4}, P)[0]).lead.drivers
    assert (driver.lower, driver.higher.threshold) == (None, F(1, 3))


def test_a_driver_of_0_has_a_break_even_and_no_swing():
    contact = drivers(P, values=VALUES | {"contact": 0}, current=[1] * 10)[0]["contact"]
    assert (contact.lower, contact.break_even) == (None, pytest.approx(30 * P.mean()))


def test_counts_and_costs_alone_have_drivers_too():
    assert drivers(counts=(50, 50, 10, 890))[0]["contact"].break_even == pytest.approx(15)
    alone = drivers()[0]["contact"]
    assert (alone.break_even, alone.higher.threshold) == (None, F(1, 4))


@pytest.mark.parametrize(
    ("gain", "root"),
    [
        (lambda x: (x - 7) * (14 - x), 7),
        (lambda x: (x - 5) * (14 - x), 14),
        (lambda x: 1 if x < 31 else -1, 31),
        (lambda x: min(20 - x, 30 - 1.8 * x), 30 / 1.8),
        (lambda x: 1 + 1 / x if x else None, -1),
        (lambda x: 1 / x if x else None, None),
        (lambda x: 5, None),
    ],
)
def test_the_break_even_is_the_nearest_root_and_never_a_pole(gain, root):
    assert break_even(gain, 10) == pytest.approx(root)


@pytest.mark.parametrize(("name", "value"), [("stay", 0.3), ("leave", 0.7)])
def test_the_assumed_effect_is_the_driver_that_states_it(name, value):
    def credit_only_if_they_stay(margin, stay=None, leave=None):
        stay = 1 - leave if stay is None else stay
        return 4 + stay * 60 + (1 - stay) * 2000 * margin, 64, 2000 * margin, 0

    given, _ = driven(credit_only_if_they_stay, {"margin": 0.5, name: value}, P, acting_changes_outcome=True)
    result = conclude(given).lead
    root = next(each.break_even for each in result.drivers if each.driver.label == name)
    effect = result.evidence.effect
    assert (effect.assumed, effect.break_even) == (0.3, pytest.approx(root if name == "stay" else 1 - root))
