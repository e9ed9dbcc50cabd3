""".xlsb: calamine reads the values, after one walk over the records for what it does not tell. See [MS-XLSB] 2.3."""

import struct
from collections import defaultdict
from collections.abc import Iterator

from python_calamine import SheetTypeEnum, SheetVisibleEnum

from reportgen.sources.formats.grid import Contents, from_calamine, keep_near
from reportgen.sources.formats.package import Package
from reportgen.sources.formats.xlsx import BUILT_IN_FORMATS
from reportgen.sources.limits import MAX_SHEETS, SHEET_COLUMNS, CellBudget, require_within
from reportgen.sources.sheet import Address, Markup, is_percent_format

_STYLES = "xl/styles.bin"
_ROW, _FONT, _FORMAT, _STYLE, _COLUMNS, _SHEET, _MERGE, _BEGIN_CELL_STYLES = 0, 43, 44, 47, 60, 156, 176, 617
_FILLED_CELLS = range(2, 12)
_ROW_IS_HIDDEN, _COLUMNS_ARE_HIDDEN, _FONT_IS_STRUCK = 0x10, 0x01, 0x08
_KEPT_FORMATS = 20_000


def load(package: Package, budget: CellBudget) -> Contents:
    listing, targets = package.read(package.main_part), package.targets(package.main_part)
    parts = [targets[_text(listing, start + 8)] for kind, start in _records(listing) if kind == _SHEET]
    require_within("sheets", len(parts), MAX_SHEETS)
    formats, struck = _styles(package.read(_STYLES) if _STYLES in package.parts else b"")
    bodies = {part: bytearray().join(package.chunks(part)) for part in parts}
    planned = CellBudget()
    walks = [_walk(bodies[part], formats, struck, planned) for part in parts]
    book = package.workbook({part: [bytes(body)] for part, body in bodies.items()})
    sheets = []
    for index, (about, (markup, rows, columns)) in enumerate(zip(book.sheets_metadata, walks, strict=True)):
        if about.typ == SheetTypeEnum.WorkSheet:
            markup.hidden = about.visible != SheetVisibleEnum.Visible
            source = book.get_sheet_by_index(index, load_merged_cells=False)
            sheets.append(from_calamine(source, markup, budget, (keep_near(rows), keep_near(columns))))
    return Contents(sheets)


def _records(data: bytes | bytearray) -> Iterator[tuple[int, int]]:
    """Each record's type and where its body starts. Type and size are written seven bits to a byte."""
    position = 0
    while position < len(data):
        header = []
        for _ in range(2):
            number = shift = 0
            while data[position] & 0x80:
                number |= (data[position] & 0x7F) << shift
                position, shift = position + 1, shift + 7
            header.append(number | data[position] << shift)
            position += 1
        yield header[0], position
        position += header[1]


def _text(data: bytes, start: int) -> str:
    (length,) = struct.unpack_from("<I", data, start)
    return data[start + 4 : start + 4 + 2 * length].decode("utf-16-le")


def _styles(data: bytes) -> tuple[list[str | None], set[int]]:
    """Each style's number format, and the styles that are struck through."""
    codes, styles, is_struck = dict(BUILT_IN_FORMATS), list[tuple[int, ...]](), dict[int, int]()
    for kind, start in _records(data):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", data, start)[0]] = _text(data, start + 2)
        elif kind == _FONT:
            is_struck[len(is_struck)] = data[start + 2] & _FONT_IS_STRUCK
        elif kind == _BEGIN_CELL_STYLES:
            styles.clear()
        elif kind == _STYLE:
            styles.append(struct.unpack_from("<HH", data, start + 2))
    struck = {index for index, (_, font) in enumerate(styles) if is_struck.get(font)}
    return [codes.get(number_format) for number_format, _ in styles], struck


def _walk(
    body: bytearray, formats: list[str | None], struck: set[int], budget: CellBudget
) -> tuple[Markup, set[int], set[int]]:
    """Notes the markup, then renumbers rows and columns in place to close the long empty stretches."""
    percent: dict[int, list[int]] = defaultdict(list)
    percent_styles = {style for style, code in enumerate(formats) if is_percent_format(code)}
    formatted: dict[Address, str] = {}
    markup, row = Markup(formats=formatted, percent_rows=lambda column: percent[column]), 0
    rows: set[int] = set()
    columns: set[int] = set()
    for kind, start in _records(body):
        if kind == _ROW:
            budget.check(len(rows) * len(columns))
            (row,) = struct.unpack_from("<I", body, start)
            if body[start + 11] & _ROW_IS_HIDDEN:
                markup.hidden_rows.append(row)
        elif kind in _FILLED_CELLS:
            column, style = struct.unpack_from("<IH", body, start)
            rows.add(row)
            columns.add(column)
            if style in percent_styles:
                percent[column].append(row)
            if style in struck:
                markup.struck.add((row, column))
            if len(formatted) < _KEPT_FORMATS and style < len(formats) and (code := formats[style]):
                formatted[row, column] = code
        elif kind == _COLUMNS:
            first, last, _, _, flags = struct.unpack_from("<4IH", body, start)
            if flags & _COLUMNS_ARE_HIDDEN:
                markup.hidden_columns += range(first, min(last + 1, SHEET_COLUMNS))
        elif kind == _MERGE:
            top, bottom, left, right = struct.unpack_from("<4I", body, start)
            markup.merged.append(((top, left), (bottom, right)))
    new_row, new_column = ({old: new for new, old in enumerate(keep_near(each).tolist())} for each in (rows, columns))
    budget.spend(len(new_row) * len(new_column))
    if any(new and max(new) >= len(new) for new in (new_row, new_column)):
        for kind, start in _records(body):
            if kind == _ROW or kind in _FILLED_CELLS:
                (old,) = struct.unpack_from("<I", body, start)
                struct.pack_into("<I", body, start, (new_row if kind == _ROW else new_column).get(old, 0))
    return markup, rows, columns
