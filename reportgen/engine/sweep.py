"""What every possible cut-off would cost. Equal scores move together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.engine.breakdown import basis_of
from reportgen.engine.levels import Levels
from reportgen.engine.parts import Scale
from reportgen.engine.policy import Limits
from reportgen.engine.problem import Array, Problem
from reportgen.engine.totals import tidy
from reportgen.model.analysis import Decisions, Spread
from reportgen.model.breakdown import Reach, StrategyRow
from reportgen.model.evidence import Hindsight
from reportgen.model.study import Floats, Ints

_CURVE_POINTS = 240
_HISTOGRAM_BINS = 20
_MOST_ROWS = 30
_EVEN_ROWS = 20

Weigh = Callable[[Problem, Floats, Floats], Floats]  # Problem.forecast or Problem.realised


@dataclass(frozen=True, eq=False)
class Sweep:
    """Cut-offs from the strictest to the loosest. Cut k acts on k levels, so cut 0 acts on no case."""

    levels: Levels
    acts_below: bool

    def running(self, per_level: Floats) -> Floats:
        """Over the cases that each cut acts on."""
        sums = np.zeros(len(per_level) + 1)
        np.cumsum(per_level if self.acts_below else per_level[::-1], out=sums[1:])
        return sums

    def level(self, cuts: Ints | int) -> Array:
        return np.asarray(cuts - 1 if self.acts_below else len(self.levels) - cuts)

    def costs(self, weigh: Weigh) -> Floats:
        (waiting,) = self.levels.ranked.add_up(lambda block: [block.sum(weigh(block, *block.costs[2:]))])
        extra = self.levels.sum(lambda block: weigh(block, *(block.distinct_costs[:2] - block.distinct_costs[2:])))
        totals = self.running(extra)
        totals += waiting
        return totals

    def fit(self, limits: Limits) -> Array:
        """Whether each cut keeps within the limits."""
        fits = np.ones(len(self.levels) + 1, bool)
        if limits:
            spend = self.levels.sum(lambda block: block.spend)
            for uses, most in ((self.levels.cases, limits.most_cases), (spend, limits.most_spend)):
                acted = self.running(uses)
                fits &= (acted[-1] - acted if self.levels.ranked.scenario.limited_action else acted) <= most
        return fits


def _cheapest(levels: Levels, decisions: Decisions, usual: bool, weigh: Weigh, limits: Limits) -> tuple[Sweep, Floats]:
    """A sweep and its costs, infinite past a limit. Where thresholds run both ways, it is the way that gets cheaper."""
    assert decisions.sides is not None
    ways = (usual, not usual) if decisions.sides.min() < 0 < decisions.sides.max() else (usual,)
    found = []
    for sweep in (Sweep(levels, way) for way in ways):
        totals = sweep.costs(weigh)
        totals[~sweep.fit(limits)] = np.inf
        found.append((sweep, totals))
    return min(found, key=lambda each: each[1].min())


def hindsight(levels: Levels, decisions: Decisions, acts_below: bool, limits: Limits, scale: Scale) -> Hindsight:
    """Over the cases with outcomes."""
    sweep, totals = _cheapest(levels, decisions, acts_below, Problem.realised, limits)
    best, feasible = int(totals.argmin()), np.isfinite(totals)
    ends = feasible.argmax(), len(totals) - 1 - feasible[::-1].argmax()
    shown = np.unique(np.append(np.linspace(*ends, _CURVE_POINTS).astype(int), best))
    shown = shown[shown > 0]
    curve = scale.sign * levels.score(sweep.level(shown)), totals[shown]
    cut_off = scale.own(float(levels.score(sweep.level(best)))) if best else None
    return Hindsight(cut_off, float(totals[best]), curve, sweep.acts_below != (scale.sign < 0))


def threshold_spread(problem: Problem, levels: Levels, decisions: Decisions, limits: Limits) -> Spread:
    """For two actions whose costs differ by case."""
    assert decisions.thresholds is not None and decisions.sides is not None
    sweep, totals = _cheapest(levels, decisions, problem.acts_below, Problem.forecast, limits)
    best = int(totals.argmin())
    has_one = (decisions.sides != 0) & (problem.sizes > 0)
    thresholds = decisions.thresholds[has_one]
    counts = None if problem.counts is None else problem.counts[has_one]
    return Spread(
        quantiles=_quartiles(thresholds, counts) if len(thresholds) else (),
        histogram=np.histogram(thresholds, _HISTOGRAM_BINS, (0, 1), weights=counts)[0],
        without_threshold=problem.count(~has_one),
        acting_below=problem.count(decisions.sides < 0),
        single_cut_off=float(levels.ranked.take(levels.starts[[sweep.level(best)]]).p[0]) if best else None,
        single_cut_off_acts_below=sweep.acts_below,
        single_cut_off_cost=float(totals[best]),
    )


def _quartiles(values: Floats, counts: Ints | None) -> tuple[float, ...]:
    """With the least and the greatest, as if each value came `counts` times."""
    shares = np.linspace(0, 1, 5)
    if counts is None:
        return tuple(np.quantile(values, shares, overwrite_input=True).tolist())
    order = np.argsort(values)
    ends = counts[order].cumsum()
    at = shares * (ends[-1] - 1)
    low, high = (values[order[np.searchsorted(ends, each, side="right")]] for each in (np.floor(at), np.ceil(at)))
    return tuple((low + (high - low) * (at % 1)).tolist())


def strategy(
    problem: Problem, chosen: Ints, is_realised: bool, limits: Limits, scale: Scale
) -> tuple[StrategyRow, ...]:
    """Every cut-off of a short table, or evenly spaced ones and the rule's. `problem` has only the usable outcomes."""
    levels, basis = Levels.of(problem), basis_of(problem)
    assert levels.order is not None
    sweep = Sweep(levels, problem.acts_below)
    acted, events = sweep.running(levels.cases), sweep.running(levels.sum(lambda block: block.events))
    gets = levels.ranked.weighted(chosen[levels.order] == 0).astype(float)
    acted_by_rule = sweep.running(np.add.reduceat(gets, levels.starts))
    is_rule = (acted == acted_by_rule) & (acted == acted_by_rule[-1])
    expected, realised, fits = sweep.costs(Problem.forecast), sweep.costs(Problem.realised), sweep.fit(limits)
    cuts = np.arange(len(acted))
    if len(levels) > _MOST_ROWS:
        even = np.searchsorted(acted, np.linspace(0, acted[-1], _EVEN_ROWS + 1))
        cuts = np.union1d(even, np.flatnonzero(is_rule)[:1])
    size = float(abs(expected).max() + abs(realised).max())
    return tuple(
        StrategyRow(
            cut_off=scale.own(float(levels.score(sweep.level(cut)))) if cut else None,
            row=int(levels.ranked.rows[levels.starts[sweep.level(cut)]]) if cut else None,
            reach=Reach(
                (round(acted[cut]), round(acted[-1] - acted[cut])),
                (tidy(float(events[cut]), events[-1]), tidy(float(events[-1] - events[cut]), events[-1])),
                basis,
            ),
            expected_cost=tidy(float(expected[cut]), size),
            realised_cost=tidy(float(realised[cut]), size) if is_realised else None,
            is_rule=bool(is_rule[cut]),
            is_feasible=bool(fits[cut]),
        )
        for cut in cuts.tolist()
    )
