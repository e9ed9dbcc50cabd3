""".xls through xlrd, which unlike calamine gives number formats and hidden rows and keeps far cells cheap."""

import io
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import xlrd

from reportgen.sources.formats.grid import ErrorValue, from_sparse
from reportgen.sources.limits import MAX_SHEETS, CellBudget, require_within
from reportgen.sources.sheet import Markup, Sheet, is_percent_format

_DAYS_FROM_1900_TO_1904 = 1462
_FORMATTED_ROWS = 1000


def load(data: bytes, budget: CellBudget) -> Iterator[Sheet]:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    require_within("sheets", book.nsheets, MAX_SHEETS)
    formats = [getattr(book.format_map.get(style.format_key), "format_str", None) for style in book.xf_list]
    for index in range(book.nsheets):
        yield _sheet(book.sheet_by_index(index), book.datemode, formats, budget)


def _sheet(source: Any, date_mode: int, formats: list[str | None], budget: CellBudget) -> Sheet:
    cells = {}
    for row in range(source.nrows):
        typed = enumerate(zip(source.row_types(row), source.row_values(row), strict=True))
        if values := {
            column: value if kind <= xlrd.XL_CELL_NUMBER else _special(kind, value, date_mode)
            for column, (kind, value) in typed
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
        }:
            cells[row] = values

    def format_at(row: int, column: int) -> str:
        return (formats[source.cell_xf_index(row, column)] or "").replace("General", "")

    markup = Markup(
        hidden=bool(source.visibility),
        hidden_rows=[row for row, about in source.rowinfo_map.items() if about.hidden],
        merged=[((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in source.merged_cells],
        formats={
            (row, column): code
            for row in list(cells)[:_FORMATTED_ROWS]
            for column in cells[row]
            if (code := format_at(row, column))
        },
        percent_rows=lambda at: [row for row in cells if at in cells[row] and is_percent_format(format_at(row, at))],
    )
    return from_sparse(source.name, cells, markup, budget)


def _special(kind: int, value: Any, date_mode: int) -> object:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_ERROR:
        return ErrorValue(xlrd.error_text_from_code.get(value, "#VALUE!"))
    # Excel counts a 29 February 1900 that never was.
    shift = _DAYS_FROM_1900_TO_1904 if date_mode else value < 60
    return timedelta(days=value + shift * (value >= 1))
