"""Parquet as one sheet: the columns' names in its first row, and the records below."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.job import MAX_TABLE_BYTES
from reportgen.sources.formats.columns import LONGEST_NUMBER, Table, days_of, no_texts
from reportgen.sources.formats.grid import Contents
from reportgen.sources.limits import MAX_ROWS, require_within

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")  # as pandas stores one
_CELLS_AT_ONCE = 2_000_000


def load(source: bytes | Path, name: str) -> Contents:
    records = pl.scan_parquet(source, glob=False, hive_partitioning=False)
    headings = records.collect_schema().names()
    height = records.select(pl.len()).collect().item() + 1
    require_within("rows", height, MAX_ROWS)
    table = Table(height)
    table.widen(len(headings))
    named = _texts(pl.Series([_UNNAMED_INDEX.sub("", each) for each in headings], dtype=pl.String))
    table.put(0, 0, [named.take(slice(index, index + 1)) for index in range(len(headings))])
    top, size = 1, 0
    for block in records.collect_batches(chunk_size=_CELLS_AT_ONCE // max(len(headings), 1)):
        size += int(block.select(pl.col(pl.String)).estimated_size())
        require_within("bytes of text", size, MAX_TABLE_BYTES)
        table.put(top, 0, [_cells(values) for values in block.get_columns()])
        top += len(block)
    return Contents([table.sheet(name, np.arange(height))])


def _cells(values: pl.Series) -> Column:
    kind = values.dtype
    if kind == pl.Boolean:
        return _numbers(Kind.BOOLEAN, values.cast(pl.Float64))
    if kind.is_temporal():
        return _numbers(Kind.DATE, pl.Series(days_of(values)))
    if kind.is_numeric():
        # Through its shortest text, a 32-bit 0.18 stays 0.18 and does not become 0.18000000715.
        is_exact = kind == pl.Float64 or kind.is_integer()
        column = _numbers(Kind.NUMBER, (values if is_exact else values.cast(pl.String)).cast(pl.Float64))
        if not kind.is_float() and (is_long := np.abs(column.numbers) >= LONGEST_NUMBER).any():
            column.kinds[is_long], column.numbers[is_long] = Kind.TEXT, 0
            return Column(column.kinds, column.numbers, values.cast(pl.String).set(pl.Series(~is_long), None))
        return column
    if kind == pl.Binary:
        try:
            return _texts(values.cast(pl.String))
        except pl.exceptions.PolarsError:
            return _texts(values.bin.encode("hex"))
    if kind.is_nested():
        as_json = values.to_frame("v").to_struct().struct.json_encode().str.slice(len('{"v":')).str.head(-1)
        return _texts(as_json.set(values.is_null(), None))
    return _texts(values.cast(pl.String))


def _numbers(kind: Kind, values: pl.Series) -> Column:
    """NaN is how pandas says that a value is missing."""
    numbers, texts = values.to_numpy(), no_texts(len(values))
    is_finite, is_infinite = np.isfinite(numbers), np.isinf(numbers)
    kinds = is_finite.view(np.uint8) * np.uint8(kind)
    if is_infinite.any():
        kinds[is_infinite], texts = Kind.ERROR, texts.set(pl.Series(is_infinite), "#NUM!")
    return Column(kinds, np.where(is_finite, numbers, 0), texts)


def _texts(texts: pl.Series) -> Column:
    return Column(texts.is_not_null().to_numpy() * np.uint8(Kind.TEXT), np.zeros(len(texts)), texts)
