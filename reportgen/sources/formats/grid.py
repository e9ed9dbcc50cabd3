"""Rows of Python values -> a Sheet, a block at a time so that few Python objects live at once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import chain, islice, repeat
from types import NoneType
from typing import cast

import numpy as np
import polars as pl
from python_calamine import CalamineSheet, CellError

from reportgen.model.column import DAY_ZERO, Kind
from reportgen.model.finding import Finding
from reportgen.model.place import Place
from reportgen.model.study import Ints
from reportgen.sources.formats.columns import joined, no_texts
from reportgen.sources.limits import CellBudget
from reportgen.sources.sheet import Markup, Sheet, split_value

Row = Sequence[object]
_CELLS_PER_BLOCK = 30_000
_HEAD_ROWS = 32
_FEWEST_ROWS = 250


@dataclass(frozen=True)
class Contents:
    """What a format's reader finds; `Book` says what each field means."""

    sheets: list[Sheet]
    names: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, Place] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()


def keep_near(used: Collection[int]) -> Ints:
    """The used rows or columns, with up to three of the empty ones after each, so that gaps stay gaps."""
    indexes = np.fromiter(used, np.int64, len(used))
    near = np.unique(indexes[:, None] + np.arange(4))
    return np.extract(near <= indexes.max(initial=-1), near)


def from_sparse(name: str, cells: Mapping[int, Mapping[int, object]], markup: Markup, budget: CellBudget) -> Sheet:
    rows = keep_near({*cells, *(row for row, _ in markup.unsaved)})
    columns = keep_near(set().union(*cells.values(), (column for _, column in markup.unsaved)))
    wanted = columns.tolist()
    values = (list(map(cells.get(row, {}).get, wanted)) for row in rows.tolist())
    return _assemble(name, values, 0, rows, columns, markup, budget)


def from_calamine(
    source: CalamineSheet, markup: Markup, budget: CellBudget, kept: tuple[Ints, Ints] | None = None
) -> Sheet:
    """`kept` gives the true rows and columns of a sheet that was squeezed before calamine saw it."""
    if kept is None:
        corners = np.array([source.end or (-1, -1), *markup.unsaved]).max(axis=0)
        kept = np.arange(corners[0] + 1), np.arange(corners[1] + 1)
    # iter_rows keeps the empty rows above the first cell but drops the empty columns before it.
    values = source.iter_rows(preserve_errors=True, empty_as_none=True) if source.start else iter(())
    return _assemble(source.name, values, source.start[1] if source.start else 0, *kept, markup, budget)


def _assemble(
    name: str,
    values: Iterator[Row],
    left: int,
    rows: Ints,
    columns: Ints,
    markup: Markup,
    budget: CellBudget,
) -> Sheet:
    budget.spend(len(rows) * len(columns))
    kinds = np.zeros((len(rows), len(columns)), np.uint8, order="F")
    numbers = np.zeros(kinds.shape, order="F")
    pieces: list[list[tuple[int, pl.Series]]] = [[] for _ in columns]
    top = 0
    # The headings go in a block of their own, which leaves most other blocks with one kind of cell a column.
    for size in chain([_HEAD_ROWS], repeat(max(_CELLS_PER_BLOCK // max(len(columns), 1), _FEWEST_ROWS))):
        if (first := next(values, None)) is None:
            break
        # One flat list spares the garbage collector a list for each row.
        block, width = [*first, *chain.from_iterable(islice(values, size - 1))], len(first)
        span = slice(top, top + len(block) // max(width, 1))
        for index in range(left, left + width):
            cells = block[index - left :: width]
            if (texts := _fill(cells, kinds[span, index], numbers[span, index])) is not None:
                pieces[index].append((top, texts))
        top = span.stop
    if markup.unsaved:
        unsaved = np.array(markup.unsaved)
        kinds[np.searchsorted(rows, unsaved[:, 0]), np.searchsorted(columns, unsaved[:, 1])] = Kind.UNSAVED
    no_text = no_texts(len(rows))
    return Sheet(name, rows, columns, kinds, numbers, [joined(each, no_text) for each in pieces], markup)


def _fill(cells: Row, kinds: np.ndarray, numbers: np.ndarray) -> pl.Series | None:
    """Sets the kinds and numbers of one column's cells, and returns their texts if there are any."""
    types = set(map(type, cells)) - {NoneType}
    if not types:
        return None
    if types == {str}:
        texts = pl.Series(cells, dtype=pl.String)
        kinds[:] = texts.is_not_null().to_numpy() * Kind.TEXT
        return texts
    if types in ({float}, {bool}, {date}):
        is_date = date in types
        plain = [day and day.toordinal() for day in cast(Sequence[date], cells)] if is_date else cells
        values = np.array(plain, np.float64)
        kind = Kind.DATE if is_date else Kind.BOOLEAN if bool in types else Kind.NUMBER
        kinds[:] = np.isfinite(values) * kind
        np.copyto(numbers, values - DAY_ZERO.toordinal() * is_date, where=kinds > 0)
        return None
    kinds[:], numbers[:], mixed_texts = zip(*map(_split, cells), strict=True)
    return pl.Series(mixed_texts, dtype=pl.String)


def _split(cell: object) -> tuple[int, float, str | None]:
    match cell:
        case None | str() | float() | int():
            return split_value(cell)
        case CellError():
            return Kind.ERROR, 0, cell.value
        case datetime():
            return _split(cell.replace(tzinfo=None) - DAY_ZERO)
        case date():
            return _split(cell - DAY_ZERO.date())
        case time():
            return _split(datetime.combine(DAY_ZERO, cell))
        case timedelta():
            return Kind.DATE, cell / timedelta(days=1), None
    raise TypeError(f"a cell cannot hold {type(cell)}")
