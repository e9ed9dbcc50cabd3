"""A rule's decisions, and the limits that they must keep within."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from reportgen.engine.problem import Problem
from reportgen.model.settings import Capacity
from reportgen.model.study import Amount, Ints

# Sums of spend are floats, and 0.1 + 0.2 must fit a budget of 0.3.
_SLACK = 1 + 1e-13


@dataclass(frozen=True, eq=False)
class Policy:
    """An action for each row. Cases get `fallback` instead if they come after their row's first `taken`, or are not
    among a `share` drawn at random.
    """

    chosen: Ints
    fallback: Ints | None = None
    taken: Ints | None = None
    share: float = 1.0

    @classmethod
    def for_all(cls, problem: Problem, action: int) -> "Policy":
        return cls(np.full(len(problem), action, np.int8))

    @classmethod
    def rationed(cls, problem: Problem, taken: Ints, fallback: Ints) -> "Policy":
        """The limited action for so many of each row's cases."""
        chosen = np.where(taken > 0, np.int8(problem.scenario.limited_action), fallback)
        is_split = problem.counts is not None and bool(((taken > 0) & (taken < problem.counts)).any())
        return cls(chosen, fallback, taken) if is_split else cls(chosen)

    def take(self, subset: Ints) -> "Policy":
        fallback, taken = (None if column is None else column[subset] for column in (self.fallback, self.taken))
        return Policy(self.chosen[subset], fallback, taken, self.share)


def cut(problem: Problem, *policies: Policy) -> tuple[Problem, list[Policy]]:
    """The rows in pieces that no policy splits. A piece has its share of its row's events."""
    splits = [policy.taken for policy in policies if policy.taken is not None]
    if not splits:
        return problem, list(policies)
    edges = np.sort(np.column_stack([np.zeros_like(problem.sizes), *splits, problem.sizes]))
    origin, piece = np.nonzero(sizes := np.diff(edges))
    starts = edges[origin, piece]

    def whole(policy: Policy) -> Policy:
        if policy.taken is None or policy.fallback is None:
            return policy
        return Policy(np.where(starts < policy.taken, policy.chosen, policy.fallback))

    return replace(problem.take(origin), counts=sizes[origin, piece]), [whole(each.take(origin)) for each in policies]


def settled(problem: Problem, policy: Policy) -> tuple[Problem, Ints]:
    """The rows in pieces, and the one action of each."""
    pieces, (whole,) = cut(problem, policy)
    return pieces, whole.chosen


@dataclass(frozen=True)
class Limits:
    """On the scenario's limited action."""

    places: int | None = None
    budget: Fraction | None = None

    @classmethod
    def of(cls, problem: Problem, capacity: Capacity | None, budget: Fraction | None) -> "Limits":
        return cls(capacity.places(problem.cases) if capacity else None, budget)

    def __bool__(self) -> bool:
        return self.places is not None or self.budget is not None

    @property
    def most_cases(self) -> float:
        return np.inf if self.places is None else self.places

    @property
    def most_spend(self) -> float:
        return np.inf if self.budget is None else float(self.budget) * _SLACK

    def as_places(self, problem: Problem) -> int | None:
        """The number of cases that the limits come to, unless there is a budget and spend differs by case."""
        spend = problem.scenario.spend
        if self.budget is None:
            return self.places
        if not isinstance(spend, Amount):
            return None
        return int(min(self.budget // spend.value if spend.value else problem.cases, self.most_cases))

    def allow(self, problem: Problem, chosen: Ints) -> bool:
        if not self:
            return True
        cases, spend = used(problem, chosen)
        return cases <= self.most_cases and spend <= self.most_spend

    def for_known(self, problem: Problem, chosen: Ints) -> "Limits":
        """The cases with outcomes get their share of the limits, and never less than the rule gave them."""
        if not self:
            return self
        share = Fraction(problem.count(problem.known), problem.cases)
        cases, spend = used(problem.where(problem.known), chosen[problem.known])
        return Limits(
            None if self.places is None else max(int(self.places * share), cases),
            None if self.budget is None else max(self.budget * share, Fraction(spend)),
        )


def used(problem: Problem, chosen: Ints) -> tuple[int, float]:
    """The places and the money that decisions take."""
    gets = chosen == problem.scenario.limited_action
    return problem.count(gets), problem.sum(problem.spend * gets) if problem.scenario.spend else 0.0
