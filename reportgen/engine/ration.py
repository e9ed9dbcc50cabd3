"""Choosing under a limit: of the cases worth acting on, those that save the most over their fallback."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from reportgen.engine.choose import choose
from reportgen.engine.knapsack import Items, pack
from reportgen.engine.levels import in_runs
from reportgen.engine.policy import Limits, Policy
from reportgen.engine.problem import Problem
from reportgen.engine.rule import expected_cost
from reportgen.model.analysis import Budget, Limit
from reportgen.model.study import Floats, Ints, Mask

_CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class WorkList:
    """The rows worth acting on in the order that they are served, and how many of each one's cases are."""

    queue: Ints
    taken: Ints
    tied_at_edge: int = 0
    shortfall: float = 0.0
    prices: tuple[float, float] | None = None  # as in Limit, where spend differs by case


def ration(problem: Problem, free_choice: Ints, tied: Mask, limits: Limits) -> tuple[Policy, Limit]:
    action = problem.scenario.limited_action
    fallback = choose(problem, without=action)[0]
    worth = np.flatnonzero((free_choice == action) & (problem.sizes > 0))
    wanted, tied = problem.take(worth), tied[worth]

    def savings(block: Problem, fallback: Ints, tied: Mask) -> tuple[Floats, Floats, Floats]:
        saving = block.forecast(*block.costs_of(fallback)) - block.expected[action]
        return np.maximum(saving, 0) * ~tied, block.tolerance, block.spend

    saving, tolerance, spend = wanted.columns(savings, fallback[worth], tied)
    items = Items(saving, spend, wanted.sizes)
    if (places := limits.as_places(problem)) is None:
        packing = pack(items, limits.most_spend, limits.most_cases)
        prices = packing.place_worth, packing.unit_worth
        work = WorkList(packing.order, packing.taken[packing.order], 0, packing.shortfall, prices)
    else:
        work = _by_saving(wanted, saving, tolerance, fallback[worth], tied, places)

    taken: Ints = np.zeros(len(problem), np.int32) if problem.counts is None else np.zeros_like(problem.counts)
    rank = np.zeros_like(taken)
    served = items.take(work.queue)
    taken[worth[work.queue]] = work.taken
    rank[worth[work.queue]] = served.counts.cumsum() - served.counts + 1
    (unserved_cost,) = problem.add_up(
        lambda block, other: [block.sum(block.forecast(*block.costs_of(other)))], fallback
    )
    by_saving = served if places is not None else items.take(np.argsort(-saving))
    shown, gains = _curve(by_saving.counts, by_saving, work.taken.sum(), whole=True)
    left_out, least_saving = served.counts - work.taken, _least(served.saving, work.taken)
    return Policy.rationed(problem, taken, fallback), Limit(
        binding=_binding(limits, int(work.taken.sum())) if left_out.any() else None,
        places=limits.places,
        worth_acting=wanted.cases,
        saving=float((served.saving * work.taken).sum()),
        cost_of_limit=float((served.saving * left_out).sum()),
        least_saving=least_saving,
        next_place_worth=float(served.saving.max(where=left_out > 0, initial=0)),
        tied_at_edge=work.tied_at_edge,
        rank=rank,
        fallback=fallback,
        taken=taken,
        curve=(shown.astype(np.int64), unserved_cost - gains),
        prices=work.prices or (least_saving, 0.0),
        budget=None if limits.budget is None else _budget(limits, served, work),
    )


def _binding(limits: Limits, cases: int) -> Literal["capacity", "budget"]:
    return "capacity" if cases >= limits.most_cases else "budget"


def _least(values: Floats, taken: Ints) -> float:
    return float(values[taken > 0].min()) if taken.any() else 0.0


def _curve(uses: Floats | Ints, items: Items, today: float, whole: bool = False) -> tuple[Floats, Floats]:
    """The saving at rising limits, where the items are served in their order and each one uses so much."""
    used, gains = np.append(0, uses.cumsum()), np.append(0, (items.saving * items.counts).cumsum())
    shown = np.append(np.linspace(0, used[-1], _CURVE_POINTS), min(today, used[-1]))
    shown = np.unique(np.floor(shown) if whole else shown)
    return shown, np.interp(shown, used, gains)


def _budget(limits: Limits, served: Items, work: WorkList) -> Budget:
    amount, returns = float(limits.budget or 0), served.returns
    worth = work.prices[1] if work.prices else 0.0
    if not worth and work.taken.sum() < limits.most_cases:
        worth = float(returns.max(where=work.taken < served.counts, initial=0))
    by_return = served.take(np.argsort(-returns))
    spend = by_return.spend * by_return.counts
    least = _least(returns, work.taken * (served.spend > 0))
    return Budget(amount, float(spend.sum()), worth, least, work.shortfall, _curve(spend, by_return, amount))


def _by_saving(wanted: Problem, saving: Floats, tolerance: Floats, fallback: Ints, tied: Mask, places: int) -> WorkList:
    """Equal savings go in row order."""
    queue: Ints = np.argsort(-saving)
    # Floats can misorder savings that are equal or nearly so.
    tolerance = tolerance[queue]
    starts_run = np.append(True, -np.diff(saving[queue]) > np.maximum(tolerance[:-1], tolerance[1:]))[: len(queue)]
    queue = in_runs(queue, starts_run)
    tied_at_edge = 0
    if 0 < places < wanted.cases:
        run_of = starts_run.cumsum()
        first_left_out = np.searchsorted(wanted.sizes[queue].cumsum(), places, side="right")
        edge = np.flatnonzero(run_of == run_of[first_left_out])
        levels = _by_exact_saving(wanted, queue[edge], fallback, tied)
        queue[edge] = np.concatenate(levels)
        room = places - int(wanted.sizes[queue[: edge[0]]].sum())
        for size in (int(wanted.sizes[level].sum()) for level in levels):
            tied_at_edge += size * (0 < room < size)
            room -= size
    sizes = wanted.sizes[queue]
    return WorkList(queue, np.clip(min(places, wanted.cases) - (sizes.cumsum() - sizes), 0, sizes), tied_at_edge)


def _by_exact_saving(problem: Problem, cases: Ints, fallback: Ints, tied: Mask) -> list[Ints]:
    levels: dict[Fraction, list[Ints]] = defaultdict(list)
    for group in problem.alike(cases):
        costs, p = problem.exact_costs(case := group[0]), problem.exact_p(case)
        saving = expected_cost(costs, int(fallback[case]), p) - expected_cost(costs, problem.scenario.limited_action, p)
        levels[Fraction(0) if tied[case] else saving].append(group)
    return [np.sort(np.concatenate(levels[saving])) for saving in sorted(levels, reverse=True)]
