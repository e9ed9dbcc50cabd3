"""A sheet's cells as arrays. Long empty stretches are left out, and `rows` and `columns` give the true addresses."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.model.column import Column, Kind
from reportgen.model.place import Place
from reportgen.model.study import Floats, Ints, Mask
from reportgen.sources.copying import Run, runs_by_column
from reportgen.sources.numbers import IN_THOUSANDS, LOOKS_NUMERIC

Address = tuple[int, int]
_BLANK = r"^[\s\u200b\ufeff]*$"
_LONG_RUN = 1000
_RUN_ENDS = 60
_MAX_SEARCHED_ROWS = 6000


class ErrorValue(str):
    """A cell that shows an error such as #N/A."""


Value = float | bool | str | None


def split_value(value: Value) -> tuple[int, float, str | None]:
    """A value's kind, number and text."""
    match value:
        case None:
            return Kind.EMPTY, 0, None
        case bool():
            return Kind.BOOLEAN, value, None
        case ErrorValue():
            return Kind.ERROR, 0, str(value)
        case str():
            return Kind.TEXT, 0, value
    return (Kind.NUMBER, value, None) if math.isfinite(value) else (Kind.ERROR, 0, "#NUM!")


def is_percent_format(number_format: str | None) -> bool:
    """A quoted or escaped % is only shown; a bare one also multiplies by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format or "")


def matching(texts: pl.Series, pattern: str) -> Mask:
    return texts.str.contains(pattern).fill_null(False).to_numpy()


def any_in_row(cells: Mask) -> Mask:
    return np.asarray(cells.any(axis=1))


@dataclass
class Markup:
    """What a file says of its cells beside their values, by true address."""

    hidden: bool = False
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    struck: set[Address] = field(default_factory=set)  # in a font that is struck through
    merged: list[tuple[Address, Address]] = field(default_factory=list)
    unsaved: list[Address] = field(default_factory=list)
    may_be_stale: bool = False  # the file says that its formulas' saved values need not be current
    formats: Mapping[Address, str] = field(default_factory=dict)
    formulas: Mapping[Address, str] = field(default_factory=dict)  # in Excel's syntax, from the "="
    percent_rows: Callable[[int], Collection[int]] = lambda column: ()
    find_runs: Callable[[], Mapping[int, list[Run]]] | None = None  # a quicker way than through `formulas`

    @cached_property
    def formula_runs(self) -> Mapping[int, list[Run]]:
        """For each column that has formulas."""
        return self.find_runs() if self.find_runs else runs_by_column(self.formulas.items(), self.formulas.__getitem__)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    rows: Ints
    columns: Ints
    kinds: NDArray[np.uint8]
    numbers: Floats
    texts: Sequence[pl.Series]
    markup: Markup
    turned: bool = False
    file: str = ""  # as in Place

    def on_its_side(self) -> "Sheet":
        """For cases that run across. Both sheets share what is claimed."""
        texts = pl.DataFrame({str(k): each for k, each in enumerate(self.texts)}).transpose().get_columns()
        merged = [(first[::-1], last[::-1]) for first, last in self.markup.merged]
        markup = replace(self.markup, merged=merged)
        turned = Sheet(self.name, self.columns, self.rows, self.kinds.T, self.numbers.T, texts, markup, True, self.file)
        turned.__dict__["claimed"] = self.claimed.T
        return turned

    def position(self, at: Address) -> Address | None:
        """Where a true address stands in the arrays, unless it is in an empty stretch."""
        rows, columns = self.window(Place(self.name, *at, *at))
        return (rows.start, columns.start) if rows and columns else None

    def value_at(self, at: Address) -> Value:
        """By true address. A date is its number of days, and a formula without a saved value is None."""
        if (position := self.position(at)) is None:
            return None
        kind, number = self.kinds[position], float(self.numbers[position])
        if kind in (Kind.TEXT, Kind.ERROR):
            text: str = self.texts[position[1]][position[0]]
            return ErrorValue(text) if kind == Kind.ERROR else text
        return bool(number) if kind == Kind.BOOLEAN else number if kind in (Kind.NUMBER, Kind.DATE) else None

    def with_values(self, columns: Iterable[Column]) -> "Sheet":
        """A copy with other values. Each column's place is a run of true rows. A date that gets a number stays one."""
        kinds, numbers, texts = self.kinds.copy("F"), self.numbers.copy("F"), list(self.texts)
        for column in columns:
            assert column.place is not None
            rows, (index,) = self.window(column.place)
            span = slice(rows.start, rows.stop)
            new = column if len(rows) == len(column.kinds) else column.take(self.rows[span] - column.place.top)
            if new.texts.null_count() < len(rows) or np.isin(kinds[span, index], (Kind.TEXT, Kind.ERROR)).any():
                texts[index] = pl.concat([texts[index][: span.start], new.texts, texts[index][span.stop :]])
            stays_date = (kinds[span, index] == Kind.DATE) & (new.kinds == Kind.NUMBER)
            kinds[span, index], numbers[span, index] = np.where(stays_date, Kind.DATE, new.kinds), new.numbers
        still_unsaved = np.argwhere(kinds == Kind.UNSAVED).tolist() if self.markup.unsaved else []
        markup = copy(self.markup)
        markup.unsaved = [(int(self.rows[row]), int(self.columns[index])) for row, index in still_unsaved]
        return replace(self, kinds=kinds, numbers=numbers, texts=texts, markup=markup)

    @cached_property
    def has_formula(self) -> Mask:
        cells = np.zeros(self.kinds.shape, bool, order="F")
        for column, runs in self.markup.formula_runs.items():
            for run in runs:
                rows, columns = self.window(Place(self.name, run.top, column, run.bottom, column))
                cells[rows.start : rows.stop, columns.start : columns.stop] = True
        return cells

    def percent_cells(self, column: int) -> Mask:
        at = int(self.columns[column])
        if self.turned:
            return np.array([is_percent_format(self.markup.formats.get((at, each))) for each in self.rows.tolist()])
        return np.isin(self.rows, np.array(self.markup.percent_rows(at), int), kind="table")

    def _matching(self, pattern: str, among: Mask) -> Mask:
        matches = np.zeros(self.kinds.shape, bool, order="F")
        # Most columns have such cells only in their first rows, if at all. Short stretches are searched together.
        is_long = among[_RUN_ENDS:].any(axis=0)
        for index in np.flatnonzero(is_long).tolist():
            matches[:, index] = matching(self.texts[index], pattern)
        if short := np.flatnonzero(among[:_RUN_ENDS].any(axis=0) & ~is_long).tolist():
            texts = pl.concat([self.texts[index].head(_RUN_ENDS) for index in short])
            matches[:_RUN_ENDS, short] = matching(texts, pattern).reshape(len(short), -1).T
        matches &= among
        return matches

    @cached_property
    def _blank_or_typed(self) -> Mask:
        """One search of every text leaves few for the others."""
        return self._matching(f"{_BLANK}|{LOOKS_NUMERIC}", self.kinds == Kind.TEXT)

    @cached_property
    def filled(self) -> Mask:
        filled: Mask = self.kinds != Kind.EMPTY
        if self._blank_or_typed.any():
            filled &= ~self._matching(_BLANK, self._blank_or_typed)
        return filled

    @cached_property
    def is_value(self) -> Mask:
        """Numbers, text that looks like one, and cells that were meant to hold one."""
        values: Mask = self.kinds == Kind.NUMBER
        values |= self.kinds >= Kind.ERROR
        if self._blank_or_typed.any():
            typed = self._blank_or_typed & self.filled
            values |= typed & ~self._matching(IN_THOUSANDS, typed)
        return values

    @cached_property
    def is_label(self) -> Mask:
        labels: Mask = (self.kinds == Kind.TEXT) & self.filled & ~self.is_value
        return labels

    @cached_property
    def claimed(self) -> Mask:
        """Cells of the tables found so far, which later searches pass over."""
        return np.zeros(self.kinds.shape, bool, order="F")

    def searchable(self, wanted: Mask) -> list[Address]:
        """The wanted, unclaimed cells where a table can start: anywhere but deep inside a long run of rows."""
        free = self.filled > self.claimed  # filled and not claimed, in one pass
        in_reach = any_in_row(free)
        edges = np.flatnonzero(np.diff(in_reach, prepend=False, append=False)).reshape(-1, 2)
        for start, end in edges[edges[:, 1] - edges[:, 0] > _LONG_RUN]:
            in_reach[start + _RUN_ENDS : end - _RUN_ENDS] = False
        rows = np.flatnonzero(in_reach)
        if len(rows) > _MAX_SEARCHED_ROWS:
            rows = np.delete(rows, slice(_MAX_SEARCHED_ROWS // 2, -_MAX_SEARCHED_ROWS // 2))
        found_rows, found_columns = np.nonzero(wanted[rows] & free[rows])
        return list(zip(rows[found_rows].tolist(), found_columns.tolist(), strict=True))

    @cached_property
    def merged_into(self) -> Mapping[Address, Address]:
        """The first cell of each merged range, for the cells along the range's top and left edges."""
        first_of = {}
        for first, last in self.markup.merged:
            rows, columns = self._window(first, last)
            for row in rows[:_LONG_RUN]:
                for column in columns[:_RUN_ENDS] if row < rows.start + 3 else columns[:1]:
                    first_of[row, column] = rows.start, columns.start
        return first_of

    def window(self, place: Place) -> tuple[range, range]:
        """The positions that a true range covers."""
        step = -1 if self.turned else 1
        return self._window((place.top, place.left)[::step], (place.bottom, place.right)[::step])

    def _window(self, first: Sequence[int], last: Sequence[int]) -> tuple[range, range]:
        rows = np.searchsorted(self.rows, [first[0], last[0] + 1]).tolist()
        columns = np.searchsorted(self.columns, [first[1], last[1] + 1]).tolist()
        return range(*rows), range(*columns)

    def place(self, row: int, column: int) -> Place:
        true_row, true_column = _true_index(self.rows, row), _true_index(self.columns, column)
        if self.turned:
            true_row, true_column = true_column, true_row
        return Place(self.name, true_row, true_column, true_row, true_column, self.file)

    def column(self, index: int, rows: Ints, heading: str) -> Column:
        first, last = self.place(rows[0], index), self.place(rows[-1], index)
        unbroken = rows[-1] - rows[0] + 1 == len(rows)
        whole = Column(self.kinds[:, index], self.numbers[:, index], self.texts[index])
        part = whole.take(slice(int(rows[0]), int(rows[-1]) + 1) if unbroken else rows)
        sample = rows[:_RUN_ENDS][np.isin(part.kinds[:_RUN_ENDS], (Kind.NUMBER, Kind.DATE))]
        formatted = self.place(sample[0], index) if len(sample) else first
        number_format = self.markup.formats.get((formatted.top, formatted.left))
        return Column(part.kinds, part.numbers, part.texts, heading, number_format, first | last)


def _true_index(kept: Ints, position: int) -> int:
    inside = min(max(position, 0), len(kept) - 1)
    return int(kept[inside] + position - inside)
