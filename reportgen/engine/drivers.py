"""Which of the assumptions behind the costs matter, and how far each may move before the advice stops paying."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise

from reportgen.engine.alternatives import compare_with_counts
from reportgen.engine.decide import allocate
from reportgen.engine.policy import Limits, Policy
from reportgen.engine.problem import Problem
from reportgen.engine.rule import two_action_rule
from reportgen.engine.trial import tally
from reportgen.model.analysis import Limit
from reportgen.model.breakdown import Sensitivity, Swing
from reportgen.model.study import Count, Driver, Four, Scenario

_SWING = 0.25
# Steps away from today's value, as multiples of it. They step over 0, where a divisor has its pole.
_LADDER = (-0.25, 0.25, -0.6, 0.6, -0.999, 1.5, -1.001, 4, -4, 20, 1000, -1000)
_MOST_REFINEMENTS = 40
_SETTLED = 1e-7  # of today's saving

Gain = Callable[[float], float | None]  # None where a formula gives an error


@dataclass(frozen=True)
class Stakes:
    """How an analysis answers to other costs: its saving with the decisions kept, and with them made again."""

    kept: Callable[[Scenario], float | None]
    remade: Callable[[Scenario], tuple[float | None, int | None]]  # and the cases decided otherwise
    kept_over_fallback: Callable[[Scenario], float] | None = None  # under a limit that binds

    @classmethod
    def of_cases(
        cls, problem: Problem, limits: Limits, ours: Policy, baseline: Policy, limit: Limit | None
    ) -> "Stakes":
        unseen = problem.hiding(True)

        def remade(scenario: Scenario) -> tuple[float, int]:
            moved = replace(unseen, scenario=scenario)
            policy = allocate(moved, limits).policy
            return tally(moved, policy, baseline).forecast, round(tally(moved, policy, ours).differing)

        def kept(theirs: Policy) -> Callable[[Scenario], float]:
            return lambda scenario: tally(replace(unseen, scenario=scenario), ours, theirs).forecast

        return cls(kept(baseline), remade, kept(Policy(limit.fallback)) if limit and limit.binds else None)

    @classmethod
    def of_counts(cls, counts: Four[Count] | None, baseline: int | None, population_rate: Fraction | None) -> "Stakes":
        """Counted decisions cannot be made again. With costs alone there is no saving either."""

        def kept(scenario: Scenario) -> float | None:
            if not (counts and (costs := scenario.matrices[0].four)):
                return None
            savings = compare_with_counts(counts, costs, population_rate).savings
            return next(saving.amount for saving in savings if saving.against.action == baseline)

        return cls(kept, lambda scenario: (kept(scenario), None))


def sensitivities(scenario: Scenario, stakes: Stakes) -> tuple[Sensitivity, ...]:
    found = [_sensitivity(driver, scenario, stakes) for driver in scenario.drivers]
    return tuple(sorted(found, key=lambda each: (-round(each.at_stake, 6), -_threshold_range(each))))


def _threshold_range(sensitivity: Sensitivity) -> Fraction:
    ends = [each.threshold for each in (sensitivity.lower, sensitivity.higher) if each and each.threshold is not None]
    return max(ends) - min(ends) if ends else Fraction(0)


def _sensitivity(driver: Driver, scenario: Scenario, stakes: Stakes) -> Sensitivity:
    today = float(driver.value)
    most = 1.0 if "%" in (driver.number_format or "") and 0 <= today <= 1 else math.inf

    # A scenario may hold long columns, so only the few that are asked for again are kept.
    @lru_cache(3)
    def scenario_at(value: float) -> Scenario | None:
        return scenario if value == today else driver.scenario_at(value)

    def swing(value: float) -> Swing | None:
        if not (today and (moved := scenario_at(value))):
            return None
        costs = moved.matrices[0].four if moved.fixed else None
        return Swing(value, *stakes.remade(moved), two_action_rule(costs)[1] if costs else None)

    def breaking_even(kept: Callable[[Scenario], float | None]) -> Sensitivity:
        @cache
        def gain(value: float) -> float | None:
            return kept(moved) if (moved := scenario_at(value)) else None

        found = Sensitivity(driver, saving := gain(today), None, None, 0.0, None)
        if not saving or (root := break_even(gain, today)) is None:
            return found
        root = 0.0 if abs(root) <= _SETTLED * abs(today) else root
        is_reachable = root * (today or 1) > 0 and root <= most
        return replace(found, break_even=root, pays_above=(root < today) == (saving > 0), is_reachable=is_reachable)

    lower, higher = swing(_stepped(today, -_SWING)), swing(min(_stepped(today, _SWING), most))
    found = breaking_even(stakes.kept)
    savings = [each.saving for each in (found, lower, higher) if each and each.saving is not None]
    return replace(
        found,
        lower=lower,
        higher=higher,
        at_stake=max(savings, default=0) - min(savings, default=0),
        worthwhile=breaking_even(stakes.kept_over_fallback) if stakes.kept_over_fallback else None,
    )


def _stepped(today: float, step: float) -> float:
    return float(f"{today + step * (abs(today) or 1):.15g}")


def break_even(gain: Gain, today: float) -> float | None:
    """The nearest value at which the gain is 0. Each value tried recalculates a workbook, so few are.

    >>> round(break_even(lambda rate: 6 / rate - 100, 0.04), 9)
    0.06
    """
    start = gain(today) or 0.0
    below, above = gain(_stepped(today, -_SWING)), gain(_stepped(today, _SWING))
    # Most drivers act in a straight line, and one more value shows whether this one does all the way.
    if below is not None and above is not None and below != above and _is_settled(below + above - 2 * start, start):
        root = _stepped(today, -2 * _SWING * start / (above - below))
        if _is_settled(gain(root), start):
            return root
    roots: list[float] = []
    for near, far in _brackets(gain, today):
        if roots and abs(near - today) >= abs(roots[0] - today):
            break
        if (found := _refine(gain, near, far, start)) is not None:
            roots = sorted([*roots, found], key=lambda each: abs(each - today))
        if len(roots) > 1:
            break
    return roots[0] if roots else None


def _is_settled(gain: float | None, start: float) -> bool:
    return gain is not None and abs(gain) <= _SETTLED * abs(start)


def _brackets(gain: Gain, today: float) -> Iterator[tuple[float, float]]:
    """Neighbouring values between which the gain changes sign, from today's outwards, until none can be nearer."""
    reached = {False: today, True: today}
    within = math.inf
    for step in _LADDER:
        near, far = reached[step > 0], _stepped(today, step)
        if abs(near - today) >= within or (end := gain(far)) is None:
            continue
        reached[step > 0] = far
        if end * (gain(near) or 0.0) <= 0:
            # A change of sign across 0 may be a divisor's pole, and no root.
            within = within if near * far < 0 else abs(far - today)
            yield near, far


def _refine(gain: Gain, near: float, far: float, start: float) -> float | None:
    """Ridders' method. A gain that jumps past 0, as a lookup's does, breaks even at the jump, but not at a pole."""
    ends = [(near, gain(near) or 0.0), (far, gain(far) or 0.0)]
    largest = max(abs(height) for _, height in ends)
    for _ in range(_MOST_REFINEMENTS):
        (a, at_a), (b, at_b) = ends
        value, height = min(ends, key=lambda end: abs(end[1]))
        if _is_settled(height, start) or abs(b - a) <= _SETTLED * abs(value):
            return value
        if (at_middle := gain(middle := (a + b) / 2)) is None:
            return None
        guess = middle + (middle - a) * (at_middle if at_a > at_b else -at_middle) / (at_middle**2 - at_a * at_b) ** 0.5
        if (at_guess := gain(guess)) is None or min(abs(at_middle), abs(at_guess)) > 2 * largest:
            return None
        points = sorted([*ends, (middle, at_middle), (guess, at_guess)], key=lambda point: abs(point[0] - near))
        ends = next([one, other] for one, other in pairwise(points) if one[1] * other[1] <= 0)
    return None
