"""Sums of money that stay within 1e-12, relative, of the exact sum."""

import math
from decimal import Decimal, localcontext

import numpy as np

from reportgen.engine.problem import Array, Problem
from reportgen.model.study import Floats, Ints

# A float stands up to 5e-15 from its 15-digit decimal, so a sum this small beside its terms may miss 1e-12.
_CANCELLATION = 0.005
# In longer sums those errors average out.
_MOST_DECIMALS = 200_000


def tidy(amount: float, size: float = 0.0) -> float:
    """Without the float noise past the 15th digit of `size`, the sum of its terms' magnitudes.

    >>> tidy(0.1 + 0.2 - 0.3, 0.6)
    0.0
    """
    size = max(size, abs(amount))
    return round(amount, 14 - math.floor(math.log10(size))) + 0.0 if size else 0.0


def forecast_cost(problem: Problem, chosen: Ints) -> float:
    """Σ p·C(event) + (1 − p)·C(no event)."""

    def sums(block: Problem, chosen: Ints) -> tuple[float, float]:
        if_event, if_not = block.costs_of(chosen)
        return block.sum(block.forecast(if_event, if_not)), block.sum(block.forecast(abs(if_event), abs(if_not)))

    rough, size = problem.add_up(sums, chosen)
    return _in_decimals(problem, problem.p, chosen) if _cancels(problem, rough, size) else tidy(rough)


def realised_cost(problem: Problem, chosen: Ints) -> float | None:
    """What the chosen actions really cost, over the cases whose outcome is known."""

    def sums(block: Problem, chosen: Ints) -> tuple[float, float]:
        costs = block.realised(*block.costs_of(chosen))
        return block.sum(costs), block.sum(abs(costs))

    if not problem.count(problem.known):
        return None
    rough, size = problem.add_up(sums, chosen)
    if not _cancels(problem, rough, size):
        return tidy(rough)
    known = problem.where(problem.known)
    return _in_decimals(known, known.outcomes, chosen[problem.known])


def _cancels(problem: Problem, rough: float, size: float) -> bool:
    return abs(rough) < _CANCELLATION * size and len(problem) <= _MOST_DECIMALS


def _in_decimals(problem: Problem, event_share: Array, chosen: Ints) -> float:
    with localcontext(prec=80):
        events, if_event, if_not = map(_decimals, (problem.weighted(event_share), *problem.costs_of(chosen)))
        return float((events * if_event + (problem.sizes.astype(object) - events) * if_not).sum())


def _decimals(values: Floats) -> Array:
    distinct, inverse = np.unique(values, return_inverse=True)
    return np.array([Decimal(f"{value:.15g}") for value in distinct.tolist()], object)[inverse]
