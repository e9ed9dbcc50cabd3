"""Whether the probabilities, and the forecast that rests on them, held on the known outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.engine.decide import decide, forecast_cost, realised_cost
from reportgen.engine.problem import Problem
from reportgen.engine.totals import spread
from reportgen.model.evidence import CHANCE, Bin, Calibration, ForecastCheck, Unfair, Verdict
from reportgen.model.settings import Capacity
from reportgen.model.study import UNKNOWN, Floats, Ints, exact

MIN_OUTCOMES = 30
MIN_OF_EACH_CLASS = 5
_BINS = 10
_BEYOND_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Levels:
    """Cases grouped by equal score, rising. One sort serves every scenario."""

    scores: Floats
    level_of: Ints
    cases: Ints

    @classmethod
    def of(cls, score: Floats) -> "Levels":
        return cls(*np.unique(score, return_inverse=True, return_counts=True))

    def sum(self, values: Floats | Ints) -> Floats:
        return np.bincount(self.level_of, values, len(self.scores)).astype(float)


@dataclass(frozen=True, eq=False)
class Record:
    """One model's scores against the known outcomes. It does not depend on the costs."""

    levels: Levels
    p: Floats
    outcomes: Ints

    @cached_property
    def events(self) -> Floats:
        return self.levels.sum(self.outcomes)

    @cached_property
    def recalibrated(self) -> Floats:
        return isotonic(self.events, self.levels.cases.astype(float))[self.levels.level_of]

    @cached_property
    def summary(self) -> Calibration:
        cases, events = self.levels.cases, self.events
        others = cases - events
        bin_count = min(_BINS, max(2, len(self.p) // 10))
        bin_of = (cases.cumsum() - cases) * bin_count // len(self.p)
        sizes, expected, seen = (np.bincount(bin_of, each) for each in (cases, self.levels.sum(self.p), events))
        pairs = events.sum() * others.sum()
        return Calibration(
            bins=tuple(
                Bin(int(n), float(p / n), float(y / n)) for n, p, y in zip(sizes, expected, seen, strict=True) if n
            ),
            events_expected=float(self.p.sum()),
            events_seen=int(events.sum()),
            brier=float(((self.p - self.outcomes) ** 2).mean()),
            auc=float((events * (others.cumsum() - others / 2)).sum() / pairs) if pairs else None,
            money_lost=0.0,
        )


def enough_outcomes(cases: int, seen: float, expected: float) -> bool:
    """A verdict needs a fair number of cases, and some of each class either seen or expected."""
    rarer_class = min(max(seen, expected), max(cases - seen, cases - expected))
    return bool(cases >= MIN_OUTCOMES and rarer_class >= MIN_OF_EACH_CLASS)


def why_unfair(problem: Problem, from_population: bool) -> Unfair | None:
    """Why the known outcomes, if there are any, do not stand for the cases."""
    known = problem.outcomes[problem.outcomes != UNKNOWN]
    if not len(known):
        return None
    if problem.shift and not from_population:
        return "other_population"
    if len(known) == len(problem) or known.min() != known.max():
        return None
    # Only one class was filled in, if so many cases drawn at random would hardly ever be all alike.
    return "one_sided" if float(problem.weights[1 - known[0]].mean()) ** len(known) < _BEYOND_CHANCE else None


def check_forecast(known: Problem, chosen: Ints, unfair: Unfair | None) -> ForecastCheck:
    """z = (realised − expected) / sd. `unfair` is the reason, if any, why these outcomes cannot test the forecast."""
    expected, realised = forecast_cost(known, chosen), realised_cost(known, chosen) or 0.0
    sd = spread(known.weights, known.costs_of(chosen))
    verdict: Verdict
    if unfair:
        verdict = unfair
    elif not enough_outcomes(len(known), known.outcomes.sum(), known.p.sum()):
        verdict = "too_few"
    elif abs(realised - expected) <= CHANCE * sd + known.tolerance.sum():
        verdict = "holds"
    else:
        verdict = "worse" if realised > expected else "better"
    return ForecastCheck(expected, realised, sd, (realised - expected) / sd if sd and not unfair else None, verdict)


def calibrate(known: Problem, record: Record, realised: float, places: int | None) -> Calibration:
    """The money lost is what the same rule would have saved on scores recalibrated in hindsight."""
    mended = replace(known, score=record.recalibrated, shift=None)
    best = decide(mended, None if places is None else Capacity(exact(places))).realised or 0.0
    return replace(record.summary, money_lost=max(realised - best, 0.0))


def isotonic(events: Floats, cases: Floats) -> Floats:
    """The rising event rates that fit best, by pooling neighbours that fall.

    >>> isotonic(np.array([0.0, 1, 0, 1]), np.ones(4)).tolist()
    [0.0, 0.5, 0.5, 1.0]
    """
    widths = np.ones(len(cases))
    # Whole-array passes do nearly all the pooling; the stack finishes in linear time whatever is left.
    while len(starts := np.flatnonzero(np.append(True, np.diff(events / cases) > 0))) < 0.9 * len(cases):
        events, cases, widths = (np.add.reduceat(each, starts) for each in (events, cases, widths))
    pools: list[tuple[float, ...]] = []
    for pool in zip(events.tolist(), cases.tolist(), widths.tolist(), strict=True):
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            last = pools.pop()
            pool = last[0] + pool[0], last[1] + pool[1], last[2] + pool[2]
        pools.append(pool)
    events, cases, widths = np.array(pools).T
    return np.repeat(events / cases, widths.astype(int))
