"""The rule that one fixed matrix implies, in exact fractions."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from reportgen.engine.shift import Shift
from reportgen.model.analysis import Band, Crossing, Rule, RuleKind
from reportgen.model.study import Floats

Costs = Sequence[Fraction]  # as in Matrix.costs
_CHECK_SCALE = 10_000


def expected_cost(costs: Costs, action: int, p: Fraction) -> Fraction:
    """p·C(a, event) + (1 − p)·C(a, no event).

    >>> expected_cost([20, 90, 210, 0], 0, Fraction(9, 28))
    Fraction(135, 2)
    """
    return p * costs[2 * action] + (1 - p) * costs[2 * action + 1]


def slope(costs: Costs, action: int) -> Fraction:
    return costs[2 * action] - costs[2 * action + 1]


def side(delta_fp: Fraction | Floats, delta_fn: Fraction | Floats) -> Any:
    """1 where acting pays from a threshold upwards, −1 where downwards, 0 where there is none. Also for columns."""
    pays_if_event, pays_if_not = delta_fn >= 0, delta_fp <= 0
    return np.subtract(pays_if_event, pays_if_not, dtype=np.int8)


def two_action_rule(costs: Costs) -> tuple[RuleKind, Fraction | None]:
    """t* = ΔFP / (ΔFP + ΔFN), with ΔFP = FP − TN and ΔFN = FN − TP, where a threshold exists.

    >>> two_action_rule([40, 150, 360, 10])
    ('at_or_above', Fraction(7, 23))
    >>> two_action_rule([50, 30, 20, 0])
    ('never', None)
    """
    tp, fp, fn, tn = costs
    delta_fp, delta_fn = fp - tn, fn - tp
    if not (direction := side(delta_fp, delta_fn)):
        return "always" if delta_fn >= 0 else "never", None
    return "at_or_above" if direction > 0 else "at_or_below", Fraction(delta_fp, delta_fp + delta_fn)


def lower_envelope(costs: Costs) -> tuple[Band, ...]:
    """The cheapest action from p = 0 to p = 1.

    >>> [str(band.end) for band in lower_envelope([0, 0, 24, -45, 40, -50])]
    ['5/21', '15/23', '1']
    """
    actions = range(len(costs) // 2)
    bands: list[Band] = []
    start = Fraction(0)
    while start < 1:
        best = min((expected_cost(costs, action, start), slope(costs, action), action) for action in actions)[2]
        flatter = (action for action in actions if slope(costs, action) < slope(costs, best))
        end = min([Fraction(1), *(_crossing(costs, best, action).p for action in flatter)])
        bands.append(Band(best, start, end))
        start = end
    return tuple(bands)


def _crossing(costs: Costs, lower: int, higher: int) -> Crossing:
    if_not = costs[2 * higher + 1] - costs[2 * lower + 1]
    if_event = costs[2 * lower] - costs[2 * higher]
    p = Fraction(if_not, if_not + if_event)
    # A reader checks the working at four decimals, so the working shows what that gives.
    rounded = Fraction(int(p * _CHECK_SCALE + Fraction(1, 2)), _CHECK_SCALE)
    at_rounded = expected_cost(costs, lower, rounded), expected_cost(costs, higher, rounded)
    return Crossing(lower, higher, if_not, if_event, p, expected_cost(costs, lower, p), rounded, at_rounded)


def derive(costs: Costs, shift: Shift | None = None) -> Rule:
    bands = lower_envelope(costs)
    winners = {band.action for band in bands}
    never_wins = tuple(action for action in range(len(costs) // 2) if action not in winners)
    if len(costs) > 4:
        crossings = tuple(_crossing(costs, lower.action, higher.action) for lower, higher in pairwise(bands))
        return Rule("bands", bands, crossings, never_wins)
    kind, threshold = two_action_rule(costs)
    tp, fp, fn, tn = costs
    if threshold is None:
        return Rule(kind, bands, (), never_wins, None, fp - tn, fn - tp)
    raw = shift.undo(threshold) if shift else None
    return Rule(kind, bands, (_crossing(costs, 1, 0),), never_wins, threshold, fp - tn, fn - tp, raw)
