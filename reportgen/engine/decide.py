"""Decisions and their totals."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.engine.choose import choose
from reportgen.engine.policy import Limits, Policy, settled, used
from reportgen.engine.problem import Problem
from reportgen.engine.ration import ration
from reportgen.engine.totals import forecast_cost, realised_cost, tidy
from reportgen.model.analysis import Decisions, Limit
from reportgen.model.study import Count, Floats, Four, Ints, as_count, exact


@dataclass(frozen=True, eq=False)
class Allocation:
    policy: Policy
    ties: int
    limit: Limit | None = None


def allocate(problem: Problem, limits: Limits) -> Allocation:
    """The cheapest decisions that keep within the limits."""
    chosen, tied = choose(problem)
    policy, limit = ration(problem, chosen, tied, limits) if limits else (Policy(chosen), None)
    return Allocation(policy, problem.count(tied), limit)


def least_cost(problem: Problem, limits: Limits) -> float:
    return forecast_cost(*settled(problem, allocate(problem, limits).policy))


def decide(problem: Problem, allocation: Allocation) -> Decisions:
    pieces, chosen = settled(problem, allocation.policy)
    expected, cost, real_cost = problem.columns(_by_row, allocation.policy.chosen)
    if (taken := allocation.policy.taken) is not None and allocation.limit:
        left = np.where(taken > 0, 1 - taken / np.maximum(problem.sizes, 1), 0)
        _, other_cost, other_real_cost = problem.columns(_by_row, allocation.limit.fallback)
        cost, real_cost = cost + left * (other_cost - cost), real_cost + left * (other_real_cost - real_cost)
    variance, *total_per_action = pieces.add_up(_sums, chosen)
    thresholds = sides = None
    if problem.actions == 2:
        is_one_matrix = problem.scenario.fixed is not None
        thresholds, sides = problem.own_thresholds() if is_one_matrix else problem.columns(Problem.own_thresholds)
    return Decisions(
        rows=problem.rows,
        p=problem.columns(lambda block: [block.p])[0] if problem.shift else problem.score,
        expected=expected,
        chosen=allocation.policy.chosen,
        cost=cost,
        real_cost=real_cost,
        per_action=pieces.per_action(chosen),
        total_per_action=tuple(total_per_action),
        total=forecast_cost(pieces, chosen),
        sd=math.sqrt(variance),
        ties=allocation.ties,
        known=problem.count(problem.known),
        realised=realised_cost(pieces, chosen),
        limit=allocation.limit,
        counts=problem.counts,
        spend=tidy(used(pieces, chosen)[1]) if problem.scenario.spend else None,
        thresholds=thresholds,
        sides=sides,
    )


def _by_row(block: Problem, chosen: Ints) -> tuple[Floats, Floats, Floats]:
    costs = block.costs_of(chosen)
    return block.expected, block.forecast(*costs), np.where(block.known, block.realised(*costs) + 0.0, np.nan)


def _sums(block: Problem, chosen: Ints) -> list[float]:
    costs = block.costs_of(chosen)
    cost = block.forecast(*costs)
    return [block.sum(block.variance(*costs)), *(block.sum(cost * (chosen == each)) for each in range(block.actions))]


def confusion(problem: Problem, chosen: Ints) -> Four[Count] | None:
    """A row that a limit splits shares its events, so the counts need not be whole."""
    if problem.actions > 2 or not problem.count(problem.known):
        return None
    counts: list[float] = []
    for action in (0, 1):
        gets = problem.known & (chosen == action)
        cases, events = problem.count(gets), problem.sum(problem.outcomes * gets)
        counts += tidy(events, 100 * cases), tidy(cases - events, 100 * cases)
    return Four(*(as_count(exact(count)) for count in counts))
