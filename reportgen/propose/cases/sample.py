"""A table's columns as evidence, from rows spread over all of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.model.column import Column, Kind
from reportgen.model.study import Floats, Ints
from reportgen.model.text import flag_of, normalise
from reportgen.plan.column_values import DASHES, Categories, categories, parse, spelling
from reportgen.plan.columns import Columns
from reportgen.plan.table import Table
from reportgen.propose.cases.fit import Fit, fit
from reportgen.propose.context import Context
from reportgen.propose.vocabulary import Vocabulary
from reportgen.propose.working import rests_on

MAX_SPELLINGS = 40
_ROWS = 3000
_WIDEST_SEARCH = 200


def is_unknown(value: str, beside: Iterable[str], words: Vocabulary) -> bool:
    """A dash is a blank, but beside a plus it is a minus."""
    if value in DASHES:
        return "+" not in beside
    return not normalise(value) or words.is_just(value, "unknown")


@dataclass(frozen=True, eq=False)
class Sampled:
    """One column on the sampled rows."""

    column: Column
    words: Vocabulary

    @property
    def heading(self) -> str:
        return self.column.heading

    @cached_property
    def numbers(self) -> Floats:
        """NaN for all of a column that does not start with numbers, whose texts are then never parsed."""
        start = parse(self.column.take(np.flatnonzero(self.column.kinds)[:20]), None, True).values
        return (
            parse(self.column, None, True).values
            if np.isfinite(start).any()
            else np.full(len(self.column.kinds), np.nan)
        )

    @cached_property
    def categories(self) -> Categories:
        return categories(self.column)

    @cached_property
    def values(self) -> Counter[str] | None:
        """How often each known value stands. None for a column of dates or of many different values."""
        start = self.column.take(slice(2 * MAX_SPELLINGS))
        is_varied = len(np.unique(start.numbers)) > MAX_SPELLINGS or start.texts.n_unique() > MAX_SPELLINGS
        if is_varied or (self.column.kinds == Kind.DATE).any() or len(self.categories.names) > MAX_SPELLINGS:
            return None
        names, sizes = self.categories.names, self.categories.sizes.tolist()
        known = (
            (name, size) for name, size in zip(names, sizes, strict=True) if not is_unknown(name, names, self.words)
        )
        return Counter({name: size for name, size in known if not name.startswith("#")})

    @cached_property
    def are_flags(self) -> bool:
        values = self.values or Counter()
        return sum(size for value, size in values.items() if flag_of(value) is not None) >= 0.7 * values.total()

    @cached_property
    def two(self) -> tuple[str, str] | None:
        """The two classes that nearly all of the column has. A yes comes first."""
        spelled: Counter[str] = Counter()
        for value, size in (self.values or {}).items():
            spelled[spelling(value)] += size
        commonest = spelled.most_common(2)
        if len(commonest) < 2 or sum(size for _, size in commonest) < 0.9 * spelled.total():
            return None
        first, second = (next(value for value in self.values or () if spelling(value) == each) for each, _ in commonest)
        return (second, first) if flag_of(second) or flag_of(first) is False else (first, second)

    def classes(self, meanings: Mapping[str, int]) -> Ints:
        """By spelling, with −1 for any other value."""
        return np.array([meanings.get(spelling(name), -1) for name in self.categories.names], np.int8)[
            self.categories.codes
        ]

    def fit(self, scores: Floats, turned: bool = False) -> Fit:
        """Of the first of its two classes, or of the second."""
        if not self.two:
            return Fit()
        return fit(scores, self.classes({spelling(self.two[0]): int(not turned), spelling(self.two[1]): int(turned)}))

    def best_fit(self, scores: Floats) -> Fit:
        """Of the class that has the higher scores."""
        return self.fit(scores, self.fit(scores).separation < 0)


class Sample(Columns):
    def __init__(self, table: Table, context: Context) -> None:
        super().__init__(table, context.settings, context.problems)
        self.context, self.words = context, context.words
        self.rows: Ints = np.unique(np.linspace(0, len(table) - 1, min(len(table), _ROWS)).astype(np.int64))
        self._sampled: dict[int, Sampled] = {}
        stated = (name for key in _COLUMN_KEYS if (name := getattr(context.settings, key)))
        self._spoken_for = {
            index for name in (*context.settings.ignore_columns, *stated) for index in table.named(name)
        }

    def reporting_to(self, context: Context) -> "Sample":
        """The same columns and roles, for a proposal that is made aside."""
        other = copy(self)
        other.context, other.problems = context, context.problems
        return other

    def __getitem__(self, index: int) -> Sampled:
        if index not in self._sampled:
            column = self.table.columns[index]
            self._sampled[index] = Sampled(
                column if len(self.rows) == len(self) else column.take(self.rows), self.words
            )
        return self._sampled[index]

    @property
    def free(self) -> list[int]:
        """The columns that have no role yet. Of a very wide table, those at its two ends."""
        free = [index for index in self.table.headings if index not in self.roles and index not in self._spoken_for]
        if len(free) <= _WIDEST_SEARCH:
            return free
        named = [
            index for index in free if self.words.has(self.heading(index), "actual", "outcome", "cost", "id", "segment")
        ]
        return sorted({*free[: _WIDEST_SEARCH // 2], *free[-_WIDEST_SEARCH // 2 :], *named[:_WIDEST_SEARCH]})

    def rests_on(self, index: int, others: Iterable[int]) -> bool:
        """Whether a column's formula leads back to any of the others."""
        places = [place for other in others if other != index and (place := self.table.columns[other].place)]
        return rests_on(self.context.files.main, self.table.cell(index, min(1, len(self) - 1)), places)


_COLUMN_KEYS = (
    "id_column", "predicted_column", "count_column", "events_column", "outcome_column", "action_taken_column",
    "current_decision_column", "segment_column", "scenario_column",
)  # fmt: skip
