"""Choosing under a limit: of the cases worth acting on, those with the largest expected saving."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from reportgen.engine.problem import Problem
from reportgen.engine.rule import expected_cost
from reportgen.model.analysis import Limit
from reportgen.model.study import Ints, Mask

_CURVE_POINTS = 200


def ration(problem: Problem, free_choice: Ints, tied: Mask, places: int) -> tuple[Ints, Limit]:
    """The decisions when at most `places` cases get the positive action. Equal savings go in row order."""
    saving = np.where(tied, 0.0, problem.expected[1] - problem.expected[0])
    worth = np.flatnonzero(free_choice == 0)
    queue = worth[np.argsort(-saving[worth], kind="stable")]
    # Floats can misorder savings that are equal or nearly so.
    tolerance = np.maximum(problem.tolerance[queue[:-1]], problem.tolerance[queue[1:]])
    close = -np.diff(saving[queue]) <= tolerance
    run_of = np.cumsum(np.append(True, ~close))[: len(queue)]
    queue = queue[np.lexsort((queue, run_of))]
    tied_at_edge = 0
    if 0 < places < len(queue) and close[places - 1]:
        edge = np.flatnonzero(run_of == run_of[places])
        levels = _by_exact_saving(problem, queue[edge], tied)
        queue[edge] = np.concatenate(levels)
        tied_at_edge = next((len(level) for level in levels if queue[places] in level[1:]), 0)

    chosen = np.ones_like(free_choice)
    chosen[queue[:places]] = 0
    rank = np.zeros(len(problem), np.int32)
    rank[queue] = np.arange(1, len(queue) + 1)
    totals = problem.expected[1].sum() - np.append(0, saving[queue].cumsum())
    shown = np.unique(np.append(np.linspace(0, len(queue), _CURVE_POINTS).astype(int), min(places, len(queue))))
    left_out = saving[queue[places:]]
    next_place = float(left_out[0]) if len(left_out) else 0.0
    return chosen, Limit(
        "capacity" if len(queue) > places else None, places, len(queue), float(saving[queue[:places]].sum()),
        float(left_out.sum()), 0.0, next_place, tied_at_edge, rank, np.ones_like(chosen), 1 - chosen, (shown, totals[shown]),
    )  # fmt: skip


def _by_exact_saving(problem: Problem, cases: Ints, tied: Mask) -> list[Ints]:
    levels: dict[Fraction, list[Ints]] = defaultdict(list)
    for group in problem.alike(cases):
        costs, p = problem.exact_costs(group[0]), problem.exact_p(group[0])
        levels[Fraction(0) if tied[group[0]] else expected_cost(costs, 1, p) - expected_cost(costs, 0, p)].append(group)
    return [np.sort(np.concatenate(levels[saving])) for saving in sorted(levels, reverse=True)]
