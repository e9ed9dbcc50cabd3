"""Sheets, ranges and cells as settings write them."""

import re
from dataclasses import replace

from reportgen.model.place import Place
from reportgen.model.problems import Problems, listing, quote
from reportgen.model.settings import SPECS
from reportgen.sources.book import Book
from reportgen.sources.sheet import Sheet

OPEN = 2**31  # the bottom of a range that runs to the table's end
_ENDS_IN_A_COLUMN = re.compile(r"(?P<start>(?:.+!)?\$?[A-Za-z]{1,3})(?P<row>\$?\d+)?(?P<end>:\$?[A-Za-z]{1,3})")


def whole(sheet: Sheet) -> Place:
    return Place(sheet.name, 0, 0, OPEN, OPEN, sheet.file)


def is_whole_sheet(area: Place) -> bool:
    return area.right == OPEN


def area_in(book: Book, text: str) -> Place | None:
    """Reads `Data`, `Data!A1:C9` or `Data!A1:C`. A file of one sheet needs no sheet's name."""
    if sheet := book.sheet(text) or book.sheet(text.strip("' ")):
        return whole(sheet)
    is_open = _ENDS_IN_A_COLUMN.fullmatch(text.strip())
    closed = f"{is_open['start']}{is_open['row'] or 1}{is_open['end']}{is_open['row'] or 1}" if is_open else text
    if not (place := Place.parse(closed)):
        return None
    sheet = book.sheet(place.sheet) if place.sheet or len(book.sheets) != 1 else book.sheets[0]
    bottom = OPEN if is_open else place.bottom
    return replace(place, sheet=sheet.name, file=sheet.file, bottom=bottom) if sheet else None


def required_area(book: Book, text: str, key: str, problems: Problems) -> Place | None:
    if not (area := area_in(book, text)):
        names = [sheet.name for sheet in book.sheets]
        message = f"The setting {SPECS[key].name} is {quote(text)}, which is no sheet or range of {book.name}."
        otherwise = f"Name a sheet ({listing([quote(name) for name in names])}) or a range, as in Data!A1:C."
        problems.ask("bad_setting", None, message, key, names, otherwise)
    return area


def range_text(area: Place) -> str:
    """The inverse of `area_in`. A CSV's range has no sheet, since that is named after the month's file."""
    if is_whole_sheet(area):
        return area.sheet
    is_open = area.bottom == OPEN
    closed = replace(area, bottom=area.top + 1) if is_open else area
    text = closed.cell if area.file == area.sheet else closed.address
    return text.rstrip("0123456789") if is_open else text


def sheet_of(book: Book, place: Place) -> Sheet:
    sheet = book.sheet(place.sheet)
    assert sheet is not None
    return sheet
