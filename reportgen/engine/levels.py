"""Cases in the order of their scores, where equal scores move together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.engine.problem import Array, Problem
from reportgen.model.study import Floats, Ints, Mask


def in_runs(order: Ints, starts_run: Mask) -> Ints:
    """An order with each of its runs sorted. With a plain sort, this is several times as fast as a stable one."""
    if starts_run.all():
        return order
    keys = starts_run.cumsum()
    keys <<= 32
    keys |= order
    keys.sort()
    keys &= 2**32 - 1
    return keys


def changes(values: Array) -> Mask:
    """Where a value is not the one before it."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def rising(values: Floats) -> Ints:
    """The order of rising values, and of equal ones by position."""
    order = np.argsort(values)
    return in_runs(order, changes(values[order]))


def members(codes: Ints, groups: int) -> list[Ints]:
    """The positions that hold each code."""
    order = np.argsort(codes.astype(np.min_scalar_type(groups)), kind="stable")
    return np.split(order, np.bincount(codes, minlength=groups).cumsum()[:-1])


@dataclass(frozen=True, eq=False)
class Levels:
    """A problem's rows by rising score, and among equal scores by rising outcome. A level is one distinct score."""

    ranked: Problem
    order: Ints | None  # where each row came from; None where rows differ only in score and outcome

    @classmethod
    def of(cls, problem: Problem) -> "Levels":
        by_outcome = np.argsort(problem.outcomes, kind="stable")
        order = by_outcome[rising(problem.rank[by_outcome])].astype(np.int32)
        return cls(problem.take(order), order)

    @classmethod
    def of_alike(cls, known: Problem, p_at: Callable[[Floats], Floats] | None = None) -> "Levels":
        """For cases with outcomes, where it does not matter which row is which. `p_at` is a raw score's fit.

        Sorting values is several times as fast as sorting positions.
        """
        if known.counts is not None or known.outcomes.dtype.kind != "i":
            return cls.of(known)
        events = np.sort(known.rank[known.outcomes == 1])
        ranks = np.sort(known.rank)
        # The events of a level are its last rows.
        later_events = np.searchsorted(events, events, side="right") - np.arange(len(events))
        outcomes = np.zeros(len(known), np.int8)
        outcomes[np.searchsorted(ranks, events, side="right") - later_events] = 1
        score, raw = (p_at(ranks), ranks) if p_at else (ranks, None)
        return cls(replace(known, score=score, raw=raw, outcomes=outcomes), None)

    @cached_property
    def starts(self) -> Ints:
        return np.flatnonzero(changes(self.ranked.rank))

    def __len__(self) -> int:
        return len(self.starts)

    def score(self, level: Ints | int) -> Array:
        return np.asarray(self.ranked.rank[self.starts[level]])

    def sum(self, value_of: Callable[[Problem], Array]) -> Floats:
        """Over each level's cases."""
        (values,) = self.ranked.columns(lambda block: [block.weighted(value_of(block)).astype(float)])
        return values if len(self) == len(values) else np.add.reduceat(values, self.starts)

    @cached_property
    def cases(self) -> Floats:
        if self.ranked.counts is None and len(self) == len(self.ranked):
            return np.broadcast_to(1.0, len(self))
        return self.sum(lambda block: np.ones(len(block)))

    @cached_property
    def events(self) -> Floats:
        return self.sum(lambda block: block.outcomes)
