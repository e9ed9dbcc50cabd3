"""Step one of a decision: what each action costs for each case."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from reportgen.engine.shift import Shift
from reportgen.model.study import Amount, Floats, Ints, Scenario, complement, exact

# Floats that differ by less than this share of the costs involved are compared again as fractions.
NEAR = 1e-13


@dataclass(frozen=True, eq=False)
class Problem:
    """Cases under one scenario, as floats for speed and as fractions on demand."""

    scenario: Scenario
    rows: Ints
    score: Floats  # as the model gave it
    outcomes: Ints
    shift: Shift | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, subset: Ints) -> "Problem":
        if len(subset) == len(self):
            return self
        return replace(self, rows=self.rows[subset], score=self.score[subset], outcomes=self.outcomes[subset])

    @cached_property
    def weights(self) -> tuple[Floats, Floats]:
        """The probability of the event, and of no event."""
        return self.shift.apply_to_all(self.score) if self.shift else (self.score, complement(self.score))

    @property
    def p(self) -> Floats:
        return self.weights[0]

    @cached_property
    def segment(self) -> Ints:
        segment_of = self.scenario.segment_of
        return np.zeros(len(self), np.int8) if segment_of is None else segment_of[self.rows]

    @cached_property
    def costs(self) -> Floats:
        """Costs × cases, in the order of Matrix.costs. One fixed matrix takes no memory."""
        if fixed := self.scenario.fixed:
            return np.broadcast_to(np.array(fixed, float)[:, None], (len(fixed), len(self)))
        by_position = zip(*(matrix.costs for matrix in self.scenario.matrices), strict=True)
        # A column of costs serves every segment alike.
        return np.array([
            np.array([float(each.value) for each in costs if isinstance(each, Amount)])[self.segment]
            if isinstance(costs[0], Amount)
            else costs[0].values[self.rows]
            for costs in by_position
        ])  # fmt: skip

    @cached_property
    def expected(self) -> Floats:
        """Actions × cases."""
        return self.costs[0::2] * self.weights[0] + self.costs[1::2] * self.weights[1]

    @cached_property
    def tolerance(self) -> Floats:
        """How near two of a case's expected costs must be to need an exact comparison."""
        stretch = max(self.shift.odds_factor, 1 / self.shift.odds_factor) if self.shift else 1
        costs = self.costs[:, :1] if self.scenario.fixed else self.costs
        return np.broadcast_to(np.abs(costs).sum(axis=0) * (NEAR * float(stretch)), len(self))

    @cached_property
    def sides(self) -> Ints:
        """For each case: 1 if it is acted on from a threshold upwards, −1 if downwards, 0 if it has none.

        This is `two_action_rule` for whole columns.
        """
        if len(self.costs) > 4:
            return np.zeros(len(self), np.int8)
        tp, fp, fn, tn = self.costs[:, :1] if self.scenario.fixed else self.costs
        above, below = (fp > tn) & (fn >= tp), (fp <= tn) & (fn < tp)
        return np.broadcast_to(above.astype(np.int8) - below, len(self))

    @cached_property
    def acts_below(self) -> bool:
        """The way that a plain cut-off runs: as most of the cases' own thresholds do."""
        return bool(self.sides.sum() < 0)

    def costs_of(self, chosen: Ints) -> tuple[Floats, Floats]:
        """What the chosen actions cost if the event happens, and if not."""
        first = 2 * chosen.astype(np.intp)
        if fixed := self.scenario.fixed:
            costs = np.array(fixed, float)
            return costs.take(first), costs.take(first + 1)
        cases = np.arange(len(self))
        return self.costs[first, cases], self.costs[first + 1, cases]

    def exact_costs(self, case: int) -> tuple[Fraction, ...]:
        costs = self.scenario.matrices[self.segment[case]].costs
        return tuple(cost.value if isinstance(cost, Amount) else exact(cost.values[self.rows[case]]) for cost in costs)

    def exact_p(self, case: int) -> Fraction:
        score = exact(self.score[case])
        return self.shift.apply(score) if self.shift else score

    def alike(self, cases: Ints) -> Iterator[Ints]:
        """Groups of cases with the same score and costs, so that each is worked out exactly only once."""
        if not len(cases):
            return
        keys = np.vstack([self.score[cases], *([] if self.scenario.fixed else self.costs[:, cases])])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        yield from np.split(cases[order], starts)
