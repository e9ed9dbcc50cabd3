"""decisions.csv or decisions.parquet: every case, where they do not fit a sheet."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import polars as pl

from reportgen.model.column import DAY_ZERO, Column, Kind
from reportgen.render.decision_table import DecisionTable, Values
from reportgen.render.reasons import Rows

_CELLS_PER_BLOCK = 3_000_000
_SECONDS_A_DAY = 86_400
# Where a cell may begin, a spreadsheet runs these as a formula. In much of Europe, Excel ends a cell at a semicolon.
_FORMULA = r"(^|[;\t\r\n])([ \"]*[=+\-@＝＋－＠])"
_PLAIN_NUMBER = r"^[+-]([\d.,]+([eE][+-]?\d+)?%?)?$"


def file_name(input_name: str) -> str:
    return "decisions.parquet" if input_name.casefold().endswith(".parquet") else "decisions.csv"


def write_decisions(table: DecisionTable, name: str, target: BinaryIO) -> None:
    for analysis in table.analyses:
        table.working(analysis)
    columns = [*map(_as_given, table.cases.columns), *(column.values for column in table.added)]
    headings = [given.heading for given in table.cases.columns] + [added.heading for added in table.added]
    is_csv = name.endswith(".csv")
    headings = _distinct(_as_text(pl.Series(headings)) if is_csv else headings)
    size = max(_CELLS_PER_BLOCK // len(columns), 1)
    blocks = (slice(start, start + size) for start in range(0, len(table.cases), size))
    frames = (
        pl.DataFrame({heading: values(rows) for heading, values in zip(headings, columns, strict=True)})
        for rows in blocks
    )
    if is_csv:
        _write_csv(frames, target)
    else:
        pl.concat(frames, rechunk=False).write_parquet(target)


def _write_csv(frames: Iterator[pl.DataFrame], target: BinaryIO) -> None:
    for index, frame in enumerate(frames):
        frame = frame.with_columns(_as_text(column) for column in frame if column.dtype == pl.String)
        # Without the byte-order mark, Excel takes UTF-8 for a Windows code page.
        frame.write_csv(target, include_header=not index, include_bom=not index, datetime_format="%Y-%m-%d %H:%M:%S")


def _as_text(texts: pl.Series) -> pl.Series:
    """With an apostrophe before whatever a spreadsheet would run."""
    if not texts.str.contains(_FORMULA).any():
        return texts
    return texts.zip_with(texts.str.contains(_PLAIN_NUMBER), texts.str.replace_all(_FORMULA, "${1}'${2}"))


def _distinct(headings: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for position, heading in enumerate(headings, 1):
        while not heading or heading in taken:
            heading = f"{heading} (column {position})".lstrip()
        taken[heading] = None
    return list(taken)


def _as_given(column: Column) -> Values:
    """A column of one kind keeps its type, and a mixed one is text."""
    kinds = [kind for kind in (Kind.NUMBER, Kind.DATE, Kind.BOOLEAN) if (column.kinds == kind).any()]
    if not kinds:
        return lambda rows: column.texts[rows]
    typed = [_of_kind(column, kind) for kind in kinds]
    if len(kinds) == 1 and not np.isin(column.kinds, (Kind.TEXT, Kind.ERROR)).any():
        return typed[0]
    return lambda rows: pl.select(
        pl.coalesce(*(each(rows).cast(pl.String) for each in typed), column.texts[rows])
    ).to_series()


def _of_kind(column: Column, kind: Kind) -> Values:
    """The cells of one kind, among blanks."""
    is_kind = column.kinds == kind
    everything = pl.Series(
        column.numbers if is_kind.all() else np.where(is_kind, column.numbers, np.nan), nan_to_null=True
    )
    is_whole = ((everything == everything.floor()) & (everything.abs() < 2**53)).all()
    is_padded = is_whole and set(column.number_format or "") == {"0"} and len(column.number_format or "") > 1

    def values(rows: Rows) -> pl.Series:
        numbers = everything[rows]
        if kind == Kind.BOOLEAN:
            return numbers != 0
        if kind == Kind.DATE:
            moments = (numbers * _SECONDS_A_DAY).round().cast(pl.Int64, strict=False) * 1000
            dates = pl.select(pl.lit(DAY_ZERO, pl.Datetime("ms")) + moments.cast(pl.Duration("ms"))).to_series()
            return dates.cast(pl.Date) if is_whole else dates
        if is_padded:
            return numbers.cast(pl.Int64).cast(pl.String).str.zfill(len(column.number_format or ""))
        return numbers.cast(pl.Int64) if is_whole else numbers

    return values
