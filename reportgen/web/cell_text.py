"""A cell as its spreadsheet shows it."""

import re
from functools import cache, lru_cache
from typing import Any

from reportgen.model.column import Kind, cell_text
from reportgen.model.place import Place
from reportgen.sources.sheet import Sheet

_CURRENCY = re.compile(r"\[\$([^\]-]*)(?:-[^\]]*)?]")
# TEXT() would show these as plain decimals, and 1E-05 as 0.00.
_NOT_APPLIED = re.compile(r"(?i)general|\dE[+-]|\?/|^@$")


def held_at(sheet: Sheet, place: Place) -> tuple[int, float, str]:
    """The kind, the number and the unformatted text of a cell."""
    rows, columns = sheet.window(place)
    if not rows or not columns:
        return Kind.EMPTY, 0.0, ""
    row, column = rows[0], columns[0]
    kind, number = int(sheet.kinds[row, column]), float(sheet.numbers[row, column])
    text = sheet.texts[column][row] if kind in (Kind.TEXT, Kind.ERROR) else None
    return kind, number, cell_text(kind, number, text).strip()


def shown_at(sheet: Sheet, place: Place) -> str:
    kind, number, text = held_at(sheet, place)
    if kind == Kind.UNSAVED:
        return sheet.markup.formulas.get((place.top, place.left)) or "(not calculated)"
    number_format = sheet.markup.formats.get((place.top, place.left))
    if kind in (Kind.NUMBER, Kind.DATE) and number_format and not _NOT_APPLIED.search(number_format):
        return _formatted(number, number_format) or text
    return text


@lru_cache(maxsize=20_000)
def _formatted(number: float, number_format: str) -> str | None:
    book = _scratch_book()
    book.set_value("Sheet", 1, 1, number)
    book.set_value("Sheet", 1, 2, _CURRENCY.sub(r'"\1"', number_format))
    text = book.evaluate_cell("Sheet", 1, 3)
    return text.strip() if isinstance(text, str) else None


@cache
def _scratch_book() -> Any:
    import formualizer

    book = formualizer.Workbook()
    book.add_sheet("Sheet")
    book.set_formula("Sheet", 1, 3, "=TEXT(A1,B1)")
    return book
