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
    def of_alike(cls, known: Problem) -> "Levels":
        """For single cases with probabilities and outcomes, whose rows do not matter. Sorting values is far faster than
        sorting positions, and a probability's sign bit has room for its outcome.
        """
        one = np.uint64(1)
        packed = known.score.view(np.uint64) << one
        packed |= known.outcomes.astype(bool)
        packed.sort()
        outcomes = packed.astype(np.int8) & 1
        packed >>= one
        return cls(replace(known, score=packed.view(np.float64), outcomes=outcomes), None)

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
        return self.sum(lambda block: np.ones(len(block)))

    @cached_property
    def events(self) -> Floats:
        return self.sum(lambda block: block.outcomes)
