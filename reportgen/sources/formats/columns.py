"""Columns that arrive a block of rows at a time -> a Sheet, with no second copy of the whole."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import polars as pl

from reportgen.model.column import DAY_ZERO, Column
from reportgen.model.study import Floats, Ints
from reportgen.sources.limits import MAX_TABLE_CELLS, SHEET_COLUMNS, require_within
from reportgen.sources.sheet import Markup, Sheet

LONGEST_NUMBER = 1e15  # from here on a float, like Excel, may lose an id's last digits
_NULLS = 2**17
_UNIX_DAY_ZERO = (np.datetime64("1970-01-01") - np.datetime64(DAY_ZERO, "D")).astype(int)
_MICROSECONDS_A_DAY = 86_400e6


def days_of(moments: pl.Series) -> Floats:
    """Dates or times as `Kind.DATE` counts them, with NaN for null."""
    if moments.dtype == pl.Date:
        days = moments.to_physical().cast(pl.Float64)
    elif moments.dtype == pl.Datetime:
        days = moments.dt.replace_time_zone(None).dt.epoch("us") / _MICROSECONDS_A_DAY
    else:
        return (moments.cast(pl.Duration("us")).to_physical() / _MICROSECONDS_A_DAY).to_numpy()
    return np.asarray(days.to_numpy() + _UNIX_DAY_ZERO)


def no_texts(count: int) -> pl.Series:
    """Nulls take as much memory as short texts, so one stretch of them serves over and over."""
    whole, rest = divmod(count, _NULLS)
    return pl.concat([*[_nulls()] * whole, _nulls().head(rest)], rechunk=False) if whole else _nulls().head(rest)


@cache
def _nulls() -> pl.Series:
    return pl.Series(dtype=pl.String).clear(_NULLS)


def joined(pieces: Iterable[tuple[int, pl.Series]], no_text: pl.Series) -> pl.Series:
    """A column's texts, from the pieces that have any and the row at which each starts."""
    parts, end = [], 0
    for top, texts in pieces:
        parts += [no_text[end:top], texts]
        end = top + len(texts)
    return pl.concat([*parts, no_text[end:]], rechunk=False) if parts else no_text


class Table:
    def __init__(self, most_rows: int) -> None:
        self._kinds = np.zeros((most_rows, 0), np.uint8, order="F")
        self._numbers = np.zeros((most_rows, 0), order="F")
        self._texts: list[list[tuple[int, pl.Series]]] = []

    def widen(self, width: int) -> None:
        if (more := width - len(self._texts)) <= 0:
            return
        require_within("columns", width, SHEET_COLUMNS)
        require_within("cells", len(self._kinds) * width, MAX_TABLE_CELLS)
        # Memory that is never written, such as the numbers of a column of text, is never taken.
        kinds, numbers = (np.zeros((len(self._kinds), width), each, order="F") for each in (np.uint8, float))
        if self._texts:
            kinds[:, :-more] = self._kinds
            np.copyto(numbers[:, :-more], self._numbers, where=self._numbers != 0)
        self._kinds, self._numbers = kinds, numbers
        self._texts += [[] for _ in range(more)]

    def put(self, top: int, left: int, columns: Sequence[Column]) -> None:
        for index, column in enumerate(columns, left):
            span = slice(top, top + len(column.kinds))
            self._kinds[span, index] = column.kinds
            if column.numbers.any():
                self._numbers[span, index] = column.numbers
            if column.texts.null_count() < len(column.texts):
                self._texts[index].append((top, column.texts))

    def sheet(self, name: str, rows: Ints) -> Sheet:
        no_text = no_texts(len(rows))
        texts = [joined(each, no_text) for each in self._texts]
        kinds, numbers = self._kinds[: len(rows)], self._numbers[: len(rows)]
        return Sheet(name, rows, np.arange(len(texts)), kinds, numbers, texts, Markup(), file=name)
