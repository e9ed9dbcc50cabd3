"""Decisions and their totals."""

import numpy as np

from reportgen.engine.capacity import ration
from reportgen.engine.choose import choose
from reportgen.engine.problem import Problem
from reportgen.engine.totals import spread, total
from reportgen.model.analysis import Decisions
from reportgen.model.settings import Capacity
from reportgen.model.study import UNKNOWN, Four, Ints


def decide(problem: Problem, capacity: Capacity | None = None) -> Decisions:
    chosen, tied = choose(problem)
    limit = None
    if capacity:
        chosen, limit = ration(problem, chosen, tied, capacity.places(len(problem)))
    costs = problem.costs_of(chosen)
    cost = costs[0] * problem.weights[0] + costs[1] * problem.weights[1]
    actions = range(len(problem.expected))
    return Decisions(
        rows=problem.rows,
        p=problem.p,
        expected=problem.expected,
        chosen=chosen,
        cost=cost,
        real_cost=np.select([problem.outcomes == 1, problem.outcomes == 0], costs, np.nan),
        per_action=tuple(np.bincount(chosen, minlength=len(actions)).tolist()),
        total_per_action=tuple(float(cost[chosen == action].sum()) for action in actions),
        total=total(problem.weights, costs),
        sd=spread(problem.weights, costs),
        ties=int(tied.sum()),
        known=int((problem.outcomes != UNKNOWN).sum()),
        realised=realised_cost(problem, chosen),
        limit=limit,
    )


def forecast_cost(problem: Problem, chosen: Ints) -> float:
    return total(problem.weights, problem.costs_of(chosen))


def realised_cost(problem: Problem, chosen: Ints) -> float | None:
    """What the chosen actions really cost, over the cases whose outcome is known."""
    known = problem.outcomes != UNKNOWN
    if not known.any():
        return None
    event = (problem.outcomes == 1).astype(float)
    if_event, if_not = problem.costs_of(chosen)
    return total((event, 1 - event), (if_event, if_not * known))


def confusion(problem: Problem, chosen: Ints) -> Four[int] | None:
    known = problem.outcomes != UNKNOWN
    if len(problem.expected) > 2 or not known.any():
        return None
    return Four(*np.bincount((2 * chosen + 1 - problem.outcomes)[known], minlength=4).tolist())
