"""Step one of a decision: what each action costs for each case."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.engine.rule import side
from reportgen.engine.shift import Shift
from reportgen.model.study import UNKNOWN, Amount, CaseAmounts, Floats, Ints, Mask, Scenario, complement, exact

# Floats that differ by less than this share of the costs involved are compared again as fractions.
NEAR = 1e-13
# Long columns are worked through in blocks, whose temporaries stay in the processor's cache and take no memory.
_BLOCK = 2**15
_SHORT = 2**17

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows of cases under one scenario, as floats for speed and as fractions on demand.

    What is derived is cached, so ask a long problem for it only block by block, through `add_up` and `columns`.
    """

    scenario: Scenario
    rows: Ints  # of the study's cases. A row that was cut into pieces comes several times
    score: Floats  # the probability, as given or as fitted, before any shift
    outcomes: Array  # the share of the row's cases that had the event, or UNKNOWN
    shift: Shift | None = None
    counts: Ints | None = None
    raw: Floats | None = None  # a raw score, signed so that higher is likelier

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, subset: Ints | slice) -> "Problem":
        counts = None if self.counts is None else self.counts[subset]
        raw = None if self.raw is None else self.raw[subset]
        rows, score, outcomes = self.rows[subset], self.score[subset], self.outcomes[subset]
        return Problem(self.scenario, rows, score, outcomes, self.shift, counts, raw)

    def where(self, mask: Mask) -> "Problem":
        return self if mask.all() else self.take(np.flatnonzero(mask))

    def hiding(self, mask: Mask | bool) -> "Problem":
        """Without the outcomes of these rows."""
        return replace(self, outcomes=np.where(mask, np.int8(UNKNOWN), self.outcomes))

    def blocks(self, *columns: Array) -> Iterator[tuple[Any, ...]]:
        """Each block of rows, followed by its part of each column."""
        if len(self) <= _SHORT:
            yield self, *columns
            return
        for start in range(0, len(self), _BLOCK):
            part = slice(start, start + _BLOCK)
            yield self.take(part), *(column[part] for column in columns)

    def add_up(self, sums: Callable[..., ArrayLike], *columns: Array) -> list[Any]:
        """The sums that a function takes of each block, over all blocks."""
        parts = np.array([sums(*block) for block in self.blocks(*columns)], float)
        return list(np.ascontiguousarray(np.moveaxis(parts, 0, -1)).sum(axis=-1).tolist())

    def columns(self, derive: Callable[..., Sequence[Array]], *columns: Array) -> list[Array]:
        """The columns that a function derives for each block, at full length."""
        if len(self) <= _SHORT:
            return list(derive(self, *columns))
        whole: list[Array] = []
        for index, block in enumerate(self.blocks(*columns)):
            parts = derive(*block)
            whole = whole or [np.empty((*part.shape[:-1], len(self)), part.dtype) for part in parts]
            for column, part in zip(whole, parts, strict=True):
                column[..., index * _BLOCK : (index + 1) * _BLOCK] = part
        return whole

    def weighted(self, values: Array) -> Array:
        """A value for one case of each row, as one for all of the row's cases."""
        return values if self.counts is None else values * self.counts

    def sum(self, values: Array) -> float:
        return float(self.weighted(values).sum())

    def count(self, mask: Mask) -> int:
        return int(np.count_nonzero(mask) if self.counts is None else self.counts[mask].sum())

    def per_action(self, chosen: Ints) -> tuple[int, ...]:
        return tuple(self.count(chosen == action) for action in range(self.actions))

    @property
    def cases(self) -> int:
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    def sizes(self) -> Ints:
        return np.broadcast_to(np.int64(1), len(self)) if self.counts is None else self.counts

    @property
    def actions(self) -> int:
        return len(self.scenario.matrices[0].actions)

    @property
    def rank(self) -> Floats:
        """What the cases are ordered and cut off by."""
        return self.score if self.raw is None else self.raw

    @cached_property
    def known(self) -> Mask:
        known: Mask = self.outcomes != UNKNOWN
        return known

    @cached_property
    def weights(self) -> tuple[Floats, Floats]:
        """The probability of the event, and of no event."""
        return self.shift.apply_to_all(self.score) if self.shift else (self.score, complement(self.score))

    @property
    def p(self) -> Floats:
        return self.weights[0] if self.shift else self.score

    @property
    def events(self) -> Floats:
        """Seen where the outcome is known, and expected elsewhere."""
        return np.where(self.known, self.outcomes, self.p)

    @cached_property
    def segment(self) -> Ints:
        segment_of = self.scenario.segment_of
        return np.zeros(len(self), np.int8) if segment_of is None else segment_of[self.rows]

    @cached_property
    def costs(self) -> Floats:
        """Costs × rows, in the order of Matrix.costs. One fixed matrix takes no memory."""
        table, columns = _prices(self.scenario)
        if self.scenario.fixed:
            return np.broadcast_to(table, (len(table), len(self)))
        costs = table.repeat(len(self), axis=1) if table.shape[1] == 1 else table.take(self.segment, axis=1)
        for (position, amounts), serves in columns.items():
            np.copyto(costs[position], amounts.values[self.rows], where=True if serves.all() else serves[self.segment])
        return costs

    @property
    def distinct_costs(self) -> Floats:
        """The costs, or a single column of them where every row has the same."""
        return self.costs[:, :1] if self.scenario.fixed else self.costs

    @property
    def spend(self) -> Floats:
        spend = self.scenario.spend
        if isinstance(spend, CaseAmounts):
            return spend.values[self.rows]
        return np.broadcast_to(float(spend.value) if spend else 0.0, len(self))

    @cached_property
    def expected(self) -> Floats:
        """Actions × rows."""
        return self.costs[0::2] * self.weights[0] + self.costs[1::2] * self.weights[1]

    @cached_property
    def tolerance(self) -> Floats:
        """How near two of a case's expected costs must be to need an exact comparison."""
        stretch = max(self.shift.odds_factor, 1 / self.shift.odds_factor) if self.shift else 1
        return np.broadcast_to(np.abs(self.distinct_costs).sum(axis=0) * (NEAR * float(stretch)), len(self))

    @cached_property
    def acts_below(self) -> bool:
        """The way that a plain cut-off runs: as most of the cases' own thresholds do."""
        return self.actions == 2 and self.add_up(lambda block: [block.sum(block.own_thresholds()[1])])[0] < 0

    def own_thresholds(self) -> tuple[Floats, Ints]:
        """Of two actions: each row's threshold or NaN, and its `side`."""
        tp, fp, fn, tn = self.distinct_costs
        delta_fp, delta_fn = fp - tn, fn - tp
        sides = side(delta_fp, delta_fn)
        thresholds = np.divide(delta_fp, delta_fp + delta_fn, out=np.full(len(sides), np.nan), where=sides != 0)
        return np.broadcast_to(thresholds, len(self)), np.broadcast_to(sides, len(self))

    def costs_of(self, chosen: Ints) -> tuple[Floats, Floats]:
        """What the chosen actions cost if the event happens, and if not."""
        index = chosen.astype(np.intp)
        if self.scenario.fixed:
            table = _prices(self.scenario)[0]
            return table[0::2, 0].take(index), table[1::2, 0].take(index)
        index = index * (2 * len(self)) + np.arange(len(self))
        return self.costs.take(index), self.costs.take(index + len(self))

    def forecast(self, if_event: Floats, if_not: Floats) -> Floats:
        return if_event * self.weights[0] + if_not * self.weights[1]

    def realised(self, if_event: Floats, if_not: Floats) -> Floats:
        """0 where the outcome is not known."""
        amounts: Floats = if_event * np.maximum(self.outcomes, 0) + if_not * ((1 - self.outcomes) * self.known)
        return amounts

    def variance(self, if_event: Floats, if_not: Floats) -> Floats:
        """p(1 − p)·(the amount with the event − the amount without)²."""
        return self.weights[0] * self.weights[1] * (if_event - if_not) ** 2

    def exact_costs(self, case: int) -> tuple[Fraction, ...]:
        row, segment_of = self.rows[case], self.scenario.segment_of
        costs = self.scenario.matrices[0 if segment_of is None else segment_of[row]].costs
        return tuple(cost.value if isinstance(cost, Amount) else exact(cost.values[row]) for cost in costs)

    def exact_p(self, case: int) -> Fraction:
        score = exact(self.score[case])
        return self.shift.apply(score) if self.shift else score

    def alike(self, cases: Ints) -> Iterator[Ints]:
        """Groups of rows with the same score and costs, so that each is worked out exactly only once."""
        if not len(cases):
            return
        keys = np.vstack([self.score[cases], *([] if self.scenario.fixed else self.take(cases).costs)])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        yield from np.split(cases[order], starts)


_Prices = tuple[Floats, dict[tuple[int, CaseAmounts], Mask]]
_PRICES: WeakKeyDictionary[Scenario, _Prices] = WeakKeyDictionary()


def _prices(scenario: Scenario) -> _Prices:
    """The fixed costs × segments; and each column of costs, by its position, with the segments that it serves."""
    if scenario not in _PRICES:
        segments = len(scenario.matrices)
        table = np.zeros((len(scenario.matrices[0].costs), segments))
        columns: dict[tuple[int, CaseAmounts], Mask] = {}
        for segment, matrix in enumerate(scenario.matrices):
            for position, cost in enumerate(matrix.costs):
                if isinstance(cost, Amount):
                    table[position, segment] = cost.value
                else:
                    columns.setdefault((position, cost), np.zeros(segments, bool))[segment] = True
        _PRICES[scenario] = table, columns
    return _PRICES[scenario]
