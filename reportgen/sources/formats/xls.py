""".xls through xlrd, which unlike calamine gives number formats and hidden rows and keeps far cells cheap."""

import io
import struct
from datetime import timedelta
from typing import Any

import xlrd
from xlrd.formula import get_externsheet_local_range

from reportgen.sources.formats.grid import Contents, from_sparse
from reportgen.sources.formats.tokens import SHARED, UNREADABLE, Decoder, Formulas
from reportgen.sources.limits import MAX_SHEETS, CellBudget, require_within
from reportgen.sources.sheet import ErrorValue, Markup, Sheet, is_percent_format

_DAYS_FROM_1900_TO_1904 = 1462
_LAST_DAY = 2_958_465
_FORMATTED_ROWS = 1000
_FORMULA, _END, _CALCULATION, _NOT_CALCULATED, _SHARED_FORMULA = 0x06, 0x0A, 0x0D, 0x5E, 0x4BC  # [MS-XLS] 2.3
_EXCEL_97 = 80


def load(data: bytes, budget: CellBudget) -> Contents:
    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    require_within("sheets", book.nsheets, MAX_SHEETS)
    formats = [getattr(book.format_map.get(style.format_key), "format_str", None) for style in book.xf_list]
    struck = {index for index, style in enumerate(book.xf_list) if book.font_list[style.font_index].struck_out}
    sheets = [_sheet(each, book.datemode, formats, struck, budget) for each in map(book.get_sheet, range(book.nsheets))]
    if book.biff_version < _EXCEL_97:
        return Contents(sheets)
    decoder = Decoder(False, _linked_sheets(book), [each.name for each in book.name_obj_list])
    for sheet, start in zip(sheets, book._sh_abs_posn, strict=True):
        _note_formulas(book.mem, start, sheet.markup, Formulas(decoder))
    names = {
        (f"{sheets[each.scope].name}!" if each.scope >= 0 else "") + each.name: formula
        for each in book.name_obj_list
        if not (each.builtin or each.macro)
        and (formula := decoder.text(each.raw_formula[: each.basic_formula_len])) != UNREADABLE
    }
    return Contents(sheets, names)


def _linked_sheets(book: Any) -> list[str | None]:
    spans = (get_externsheet_local_range(book, link) for link in range(len(book._externsheet_info)))
    return [book.sheet_names()[first] if 0 <= first == last else None for first, last in spans]


def _note_formulas(stream: bytes, position: int, markup: Markup, formulas: Formulas) -> None:
    """xlrd keeps only a formula's value, so the sheet's records are walked again."""
    markup.formulas, kind, at = formulas, None, (0, 0)
    while kind != _END:
        kind, size = struct.unpack_from("<HH", stream, position)
        start, position = position + 4, position + 4 + size
        if kind == _FORMULA:
            row, column, length = struct.unpack_from("<HH16xH", stream, start)
            at = row, column
            tokens = formulas.tokens[at] = stream[start + 22 : start + 22 + length]
            if tokens.startswith(SHARED):
                formulas.shares[at] = struct.unpack_from("<HH", tokens, 1)
        elif kind == _SHARED_FORMULA:
            (length,) = struct.unpack_from("<H", stream, start + 8)
            formulas.shared[at] = stream[start + 10 : start + 10 + length]
        elif kind == _NOT_CALCULATED or (kind == _CALCULATION and not stream[start]):
            markup.may_be_stale = True


def _sheet(source: Any, date_mode: int, formats: list[str | None], struck: set[int], budget: CellBudget) -> Sheet:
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
        code = formats[source.cell_xf_index(row, column)] or ""
        return "" if code.lower() == "general" else code

    markup = Markup(
        hidden=bool(source.visibility),
        hidden_rows=[row for row, about in source.rowinfo_map.items() if about.hidden],
        hidden_columns=[column for column, about in source.colinfo_map.items() if about.hidden],
        struck={
            (row, column)
            for row in (cells if struck else ())
            for column in cells[row]
            if source.cell_xf_index(row, column) in struck
        },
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
    if not 0 <= value <= _LAST_DAY:  # Excel shows it as ####
        return value
    # Excel counts a 29 February 1900 that never was.
    shift = _DAYS_FROM_1900_TO_1904 if date_mode else value < 60
    return timedelta(days=value + shift * (value >= 1))
