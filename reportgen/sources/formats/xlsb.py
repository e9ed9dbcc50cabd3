""".xlsb: calamine reads the values, after one walk over the records for what it does not tell. See [MS-XLSB] 2.3."""

import struct
from collections import defaultdict
from collections.abc import Iterator

from python_calamine import SheetTypeEnum, SheetVisibleEnum

from reportgen.sources.formats.grid import Contents, from_calamine, keep_near
from reportgen.sources.formats.package import Package
from reportgen.sources.formats.tokens import SHARED, UNREADABLE, Decoder, Formulas
from reportgen.sources.formats.xlsx import BUILT_IN_FORMATS
from reportgen.sources.limits import MAX_SHEETS, SHEET_COLUMNS, CellBudget, require_within
from reportgen.sources.sheet import Address, Markup, is_percent_format

_STYLES = "xl/styles.bin"
_ROW, _FONT, _FORMAT, _STYLE, _COLUMNS, _SHEET, _MERGE, _BEGIN_CELL_STYLES = 0, 43, 44, 47, 60, 156, 176, 617
_NAME, _CALCULATION, _THIS_FILE, _LINKED_SHEETS, _SHARED_FORMULA = 39, 157, 357, 362, 427
_LINKED_FILES = (355, _THIS_FILE, 358, 667)
_FILLED_CELLS = range(2, 12)
_SAVED_VALUE_BYTES = {8: None, 9: 8, 10: 1, 11: 1}  # by the type of a formula's record; a text says its own length
_ROW_IS_HIDDEN, _COLUMNS_ARE_HIDDEN, _FONT_IS_STRUCK = 0x10, 0x01, 0x08
_RECALCULATES = 0x01
_KEPT_FORMATS = 20_000


def load(package: Package, budget: CellBudget) -> Contents:
    listing, targets = package.read(package.main_part), package.targets(package.main_part)
    parts = [targets[_text(listing, start + 8)] for kind, start in _records(listing) if kind == _SHEET]
    require_within("sheets", len(parts), MAX_SHEETS)
    formats, struck = _styles(package.read(_STYLES) if _STYLES in package.parts else b"")
    bodies = {part: bytearray().join(package.chunks(part)) for part in parts}
    planned = CellBudget()
    decoder, names, may_be_stale = _calculation(listing)
    walks = [_walk(bodies[part], formats, struck, Formulas(decoder), planned) for part in parts]
    book = package.workbook({part: [bytes(body)] for part, body in bodies.items()})
    sheets = []
    for index, (about, (markup, rows, columns)) in enumerate(zip(book.sheets_metadata, walks, strict=True)):
        if about.typ == SheetTypeEnum.WorkSheet:
            markup.hidden = about.visible != SheetVisibleEnum.Visible
            markup.may_be_stale = may_be_stale
            source = book.get_sheet_by_index(index, load_merged_cells=False)
            sheets.append(from_calamine(source, markup, budget, (keep_near(rows), keep_near(columns))))
    return Contents(sheets, names)


def _calculation(listing: bytes) -> tuple[Decoder, dict[str, str], bool]:
    """What reads the workbook's formulas, its defined names, and whether its saved values may be stale."""
    sheets, is_own, linked, names, may_be_stale = [], [], list[tuple[int, ...]](), [], False
    for kind, start in _records(listing):
        if kind == _SHEET:
            sheets.append(_text(listing, _after_text(listing, start + 8)))
        elif kind in _LINKED_FILES:
            is_own.append(kind == _THIS_FILE)
        elif kind == _LINKED_SHEETS:
            (count,) = struct.unpack_from("<I", listing, start)
            linked += struct.iter_unpack("<Iii", listing[start + 4 : start + 4 + 12 * count])
        elif kind == _NAME:
            (scope,) = struct.unpack_from("<i", listing, start + 5)
            names.append((scope, _text(listing, start + 9), _tokens(listing, _after_text(listing, start + 9))))
        elif kind == _CALCULATION:
            version, is_automatic, flags = struct.unpack_from("<II16xB", listing, start)
            may_be_stale = not (version and is_automatic) or bool(flags & _RECALCULATES)
    own = [sheets[first] if is_own[file] and 0 <= first == last else None for file, first, last in linked]
    decoder = Decoder(True, own, [name for _, name, _ in names])
    formulas = {
        (f"{sheets[scope]}!" if scope >= 0 else "") + name: formula
        for scope, name, tokens in names
        if (formula := decoder.text(tokens)) != UNREADABLE
    }
    return decoder, formulas, may_be_stale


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
    return data[start + 4 : _after_text(data, start)].decode("utf-16-le")


def _after_text(data: bytes | bytearray, start: int) -> int:
    return start + 4 + 2 * int.from_bytes(data[start : start + 4], "little")


def _tokens(data: bytes | bytearray, start: int) -> bytes:
    return bytes(data[start + 4 : start + 4 + int.from_bytes(data[start : start + 4], "little")])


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


def _note_formula(body: bytearray, kind: int, start: int, at: Address, formulas: Formulas) -> None:
    size = _SAVED_VALUE_BYTES[kind]
    start = (start + 8 + size if size else _after_text(body, start + 8)) + 2
    tokens = formulas.tokens[at] = _tokens(body, start)
    if tokens.startswith(SHARED):
        formulas.shares[at] = struct.unpack_from("<5xI4xI", body, start)


def _walk(
    body: bytearray, formats: list[str | None], struck: set[int], formulas: Formulas, budget: CellBudget
) -> tuple[Markup, set[int], set[int]]:
    """Notes the markup, then renumbers rows and columns in place to close the long empty stretches."""
    percent: dict[int, list[int]] = defaultdict(list)
    percent_styles = {style for style, code in enumerate(formats) if is_percent_format(code)}
    formatted: dict[Address, str] = {}
    markup, row = Markup(formats=formatted, formulas=formulas, percent_rows=lambda column: percent[column]), 0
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
            if kind in _SAVED_VALUE_BYTES:
                _note_formula(body, kind, start, (row, column), formulas)
            if style in struck:
                markup.struck.add((row, column))
            if len(formatted) < _KEPT_FORMATS and style < len(formats) and (code := formats[style]):
                formatted[row, column] = code
        elif kind == _SHARED_FORMULA:
            formulas.shared[next(reversed(formulas.tokens))] = _tokens(body, start + 16)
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
