"""Step two of a decision: the cheapest action for each case, exact at ties."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np

from reportgen.engine.problem import NEAR, Problem
from reportgen.engine.rule import expected_cost, slope
from reportgen.model.study import Floats, Ints, Mask, exact


def is_tie(score: float, threshold: Fraction) -> bool:
    """Whether a score is less than one unit of its 15th significant digit from a threshold.

    >>> is_tie(0.3043478260869565, Fraction(7, 23)), is_tie(0.3214, Fraction(9, 28))
    (True, False)
    """
    if score == 0:
        return threshold == 0
    return abs(exact(score) - threshold) < Fraction(10) ** (Decimal(f"{score:.14e}").adjusted() - 14)


def cut_at(score: Floats, cut_off: Fraction, acts_below: bool) -> Ints:
    """The decisions of a plain cut-off, which acts at a tie like the rule itself."""
    edge = float(cut_off)
    acts = score <= edge if acts_below else score >= edge
    reach = NEAR * max(abs(edge), 1)
    for near in np.unique(score[(score > edge - reach) & (score < edge + reach)]):
        acts |= (score == near) & is_tie(near, cut_off)
    return (~acts).view(np.int8)


def choose(problem: Problem, without: int | None = None) -> tuple[Ints, Mask]:
    """Each row's action, other than `without`, and whether that was a tie."""
    actions = [action for action in range(problem.actions) if action != without]
    chosen, tied, near = problem.columns(lambda block: _choose_in_floats(block, actions))
    for group in problem.alike(np.flatnonzero(near)):
        chosen[group], tied[group] = _choose_exactly(problem, group[0], actions)
    return chosen, tied


def _choose_in_floats(problem: Problem, actions: Sequence[int]) -> tuple[Ints, Mask, Mask]:
    """The last column marks the rows that are too near a tie for floats."""
    expected, costs = problem.expected, problem.costs
    chosen = np.full(len(problem), actions[0], np.int8)
    least = expected[actions[0]]
    near = np.zeros(len(problem), bool)
    tied = near.copy()
    for action in actions[1:]:
        close = np.flatnonzero(np.abs(expected[action] - least) <= problem.tolerance)
        # Twin actions tie at every p and the first stays, so they need no exact arithmetic.
        twins = np.logical_and(*(costs[2 * action + k, close] == costs[2 * chosen[close] + k, close] for k in (0, 1)))
        near[close[~twins]] = True
        cheaper = expected[action] < least
        tied[close[twins]] = True
        tied &= ~cheaper
        chosen += cheaper * (action - chosen)
        least = np.minimum(least, expected[action])
    return chosen, tied, near


def _choose_exactly(problem: Problem, case: int, actions: Sequence[int]) -> tuple[int, bool]:
    costs, p = problem.exact_costs(case), problem.exact_p(case)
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
    if problem.actions == 2:
        return equals[0], len(equals) > 1
    # The higher band wins an edge. No band lies above p = 1, so there the last band keeps it.
    direction = -1 if p == 1 else 1
    return min(equals, key=lambda action: direction * slope(costs, action)), len(equals) > 1
