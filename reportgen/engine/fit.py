"""Probabilities from outcomes: the isotonic fit of a raw score, and its ten-fold cross-validation."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from reportgen.engine.levels import Levels
from reportgen.engine.problem import Problem
from reportgen.model.study import UNKNOWN, Floats, Ints

FOLDS = 10
_DEAL = 10_000  # cases are dealt to the folds in one shuffled order, which repeats after so many
_MOST_LEVELS = 2000  # for the folds' fits, further scores are pooled with their neighbours


@dataclass(frozen=True, eq=False)
class Steps:
    """The rising event rates that fit the outcomes best, each with its lowest and highest known score."""

    first: Floats
    last: Floats
    cases: Floats
    p: Floats

    @classmethod
    def of(cls, levels: Levels) -> "Steps":
        starts, cases, p = isotonic(levels.events, levels.cases)
        return cls(levels.score(starts), levels.score(np.append(starts[1:], len(levels)) - 1), cases, p)

    def p_at(self, scores: Floats) -> Floats:
        """Another score takes the fit of the nearest known one below it, or the lowest."""
        return self.p[np.searchsorted(self.first[1:], scores, side="right")]


def isotonic(events: Floats, cases: Floats) -> tuple[Ints, Floats, Floats]:
    """Pools neighbours whose event rates do not rise. Gives where each pool starts, its cases and its rate.

    >>> [each.tolist() for each in isotonic(np.array([0.0, 1, 0, 1]), np.ones(4))]
    [[0, 1, 3], [1.0, 2.0, 1.0], [0.0, 0.5, 1.0]]
    """
    starts = np.arange(len(cases), dtype=np.int32)
    # Whole-array passes do nearly all the pooling; the stack finishes in linear time whatever is left.
    while len(kept := _rises(events / cases)) < 0.9 * len(cases):
        starts, events, cases = starts[kept], np.add.reduceat(events, kept), np.add.reduceat(cases, kept)
    pools: list[tuple[float, float, int]] = []
    for pool in zip(events.tolist(), cases.tolist(), starts.tolist(), strict=True):
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            last = pools.pop()
            pool = last[0] + pool[0], last[1] + pool[1], last[2]
        pools.append(pool)
    events, cases, first = np.array(pools).T
    return first.astype(np.intp), cases, events / cases


def _rises(rates: Floats) -> Ints:
    return np.flatnonzero(np.append(True, rates[1:] > rates[:-1]))


def out_of_fold(levels: Levels, *, is_band: bool = False) -> tuple[Problem, Floats]:
    """The cases in their own order, in pieces by fold, and for each piece the probability that the other folds give.

    That is their isotonic fit, or for a band their event rate in the same row.
    """
    pieces, origin, fold = _dealt(levels)
    group = origin if is_band else _level_groups(levels)[origin]
    groups = int(group[-1]) + 1
    cell = group.astype(np.intp) * FOLDS + fold
    cases, events = (
        np.bincount(cell, weights, groups * FOLDS).reshape(groups, FOLDS).T.astype(float)
        for weights in (pieces.counts, pieces.weighted(pieces.outcomes))
    )
    learn = _own_rates if is_band else _rising_rates
    fits = [learn(events.sum(axis=0) - events[each], cases.sum(axis=0) - cases[each]) for each in range(FOLDS)]
    p = np.column_stack(fits).take(cell)
    if levels.order is None:
        return pieces, p
    if pieces.counts is None:
        back = np.empty_like(levels.order)
        back[levels.order] = origin
    else:
        back = np.argsort(levels.order[origin], kind="stable")
    return pieces.take(back), p[back]


def with_unknown(problem: Problem, pieces: Problem) -> Problem:
    """A problem whose rows with outcomes are replaced by their pieces."""
    if problem.counts is None:
        score = problem.score.copy()
        score[problem.known] = pieces.score
        return replace(problem, score=score)
    rest = problem.where(problem.outcomes == UNKNOWN)
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(pieces, name), getattr(rest, name)])
        for name in ("rows", "score", "outcomes", "counts", "raw")
        if getattr(problem, name) is not None
    }
    return replace(problem, **joined).take(np.argsort(joined["rows"], kind="stable"))


@cache
def _deal() -> tuple[Ints, Ints]:
    """The fold of each place in a deal, and how many of the first so many places each fold has."""
    # RandomState's stream is frozen, so every release of NumPy gives the same folds.
    fold = (np.random.RandomState(0).permutation(_DEAL) % FOLDS).astype(np.int8)
    # A short deal must reach every fold too.
    fold[:FOLDS] = np.arange(FOLDS)
    return fold, np.vstack([np.zeros(FOLDS, np.int64), (fold[:, None] == np.arange(FOLDS)).cumsum(axis=0)])


def _dealt(levels: Levels) -> tuple[Problem, Ints, Ints]:
    """Pieces of the ranked rows, each with its row and its fold. A case's fold follows from its place by score and
    outcome, so neither the order of the rows nor their standing for several cases changes it.
    """
    ranked, (fold, dealt) = levels.ranked, _deal()
    if ranked.counts is None:
        return ranked, np.arange(len(ranked), dtype=np.int32), np.resize(fold, len(ranked))
    events = np.rint(ranked.weighted(ranked.outcomes)).astype(np.int64)
    sizes = np.append(ranked.counts - events, events)
    order = np.argsort(np.tile(ranked.rank, 2), kind="stable")
    ends = np.empty_like(sizes)
    ends[order] = sizes[order].cumsum()

    def among_first(places: Ints) -> Ints:
        among: Ints = (places // _DEAL)[:, None] * dealt[-1] + dealt[places % _DEAL]
        return among

    others, events = np.split(among_first(ends) - among_first(ends - sizes), 2)
    origin, fold = np.nonzero(cases := others + events)
    counts = cases[origin, fold]
    return replace(ranked.take(origin), counts=counts, outcomes=events[origin, fold] / counts), origin, fold


def _level_groups(levels: Levels) -> Ints:
    """For each ranked row, its level, or its run of levels where there are very many."""
    starts = levels.starts
    if len(starts) > _MOST_LEVELS:
        starts = starts[np.linspace(0, len(starts), _MOST_LEVELS, endpoint=False).astype(np.intp)]
    return np.repeat(np.arange(len(starts), dtype=np.int16), np.diff(starts, append=len(levels.ranked)))


def _rising_rates(events: Floats, cases: Floats) -> Floats:
    seen = np.flatnonzero(cases)
    starts, _, p = isotonic(events[seen], cases[seen])
    return p[np.searchsorted(seen[starts[1:]], np.arange(len(cases)), side="right")]


def _own_rates(events: Floats, cases: Floats) -> Floats:
    rates: Floats = np.divide(events, cases, out=np.full(len(cases), events.sum() / cases.sum()), where=cases > 0)
    return rates
