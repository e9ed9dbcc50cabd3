"""Step two of a decision: the cheapest action for each case, exact at ties."""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from reportgen.engine.problem import Problem
from reportgen.engine.rule import expected_cost, slope
from reportgen.model.study import Ints, Mask, exact


def is_tie(score: float, threshold: Fraction) -> bool:
    """Whether a score is less than one unit of its 15th significant digit from a threshold.

    >>> is_tie(0.3043478260869565, Fraction(7, 23)), is_tie(0.3214, Fraction(9, 28))
    (True, False)
    """
    if score == 0:
        return threshold == 0
    return abs(exact(score) - threshold) < Fraction(10) ** (Decimal(f"{score:.14e}").adjusted() - 14)


def choose(problem: Problem) -> tuple[Ints, Mask]:
    """Each case's action, and whether that was a tie."""
    expected, costs = problem.expected, problem.costs
    chosen = np.zeros(len(problem), np.int8)
    least = expected[0]
    near = np.zeros(len(problem), bool)
    tied = near.copy()
    for action in range(1, len(expected)):
        close = np.flatnonzero(np.abs(expected[action] - least) <= problem.tolerance)
        # Twin actions tie at every p and the first stays, so they need no exact arithmetic.
        twins = np.logical_and(*(costs[2 * action + k, close] == costs[2 * chosen[close] + k, close] for k in (0, 1)))
        near[close[~twins]] = True
        cheaper = expected[action] < least
        tied[close[twins]] = True
        tied &= ~cheaper
        chosen[cheaper] = action
        least = np.minimum(least, expected[action])
    for group in problem.alike(np.flatnonzero(near)):
        chosen[group], tied[group] = _choose_exactly(problem, group[0])
    return chosen, tied


def _choose_exactly(problem: Problem, case: int) -> tuple[int, bool]:
    costs, p = problem.exact_costs(case), problem.exact_p(case)
    actions = range(len(costs) // 2)
    best = min(actions, key=lambda action: expected_cost(costs, action, p))

    def ties_with_best(action: int) -> bool:
        gap, closing = costs[2 * action + 1] - costs[2 * best + 1], slope(costs, best) - slope(costs, action)
        if closing == 0:
            return gap == 0
        crossing = gap / closing
        if not 0 <= crossing <= 1:
            return False
        return is_tie(problem.score[case], problem.shift.undo(crossing) if problem.shift else crossing)

    equals = [action for action in actions if ties_with_best(action)]
    if len(actions) == 2:
        return equals[0], len(equals) > 1
    # The higher band wins an edge. No band lies above p = 1, so there the last band keeps it.
    direction = -1 if p == 1 else 1
    return min(equals, key=lambda action: direction * slope(costs, action)), len(equals) > 1
