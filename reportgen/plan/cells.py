"""What one cell that a plan points at is worth, however it was typed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.settings import SettingValue
from reportgen.model.text import normalise
from reportgen.sources.book import Book
from reportgen.sources.numbers import Typed, parse_typed
from reportgen.sources.sheet import is_percent_format
from reportgen.sources.view import Cell, View

_ZERO = ("", "nil", "none", "zero", "free", "no cost", "nothing", "keine", "null", "neant", "aucun", "cero", "ninguno")
_LABEL_AND_NUMBER = (
    re.compile(r"(?s)(?P<label>.*?[^\W\d].*?)\s*(?:[:=\n]|\s(?=\S*\d))\s*(?P<number>[^:=\n]+)"),
    re.compile(r"(?s)(?P<label>.*\S)\s*[:=]\s*(?P<number>[^:=]+)"),
    re.compile(r"(?s)(?P<number>[^(\n]+?)\s*[(\s](?P<label>[^\W\d].*)"),
)
_MONEY_FORMAT = re.compile(r"[€£₹¥]|(?<!\[)\$|\[\$[^-\]]")


def cell_at(book: Book, place: Place) -> Cell | None:
    """None where the sheet does not reach that far."""
    sheet = book.sheet(place.sheet)
    rows, columns = sheet.window(place) if sheet else ((), ())
    return View(sheet).even_if_claimed((rows[0], columns[0])) if sheet and rows and columns else None


def label_and_number(text: str) -> Iterator[tuple[str, str]]:
    """The ways to part a cell that holds both: `FP cost: $80`, `56 (TP)`."""
    matches = (pattern.fullmatch(text) for pattern in _LABEL_AND_NUMBER)
    return ((each["label"].rstrip(")"), each["number"]) for each in matches if each and parse_typed(each["number"]))


@lru_cache(maxsize=20_000)
def typed_in(text: str, more_words_for_zero: tuple[str, ...] = ()) -> Typed | None:
    """The number in a text cell. A dash or "nil" is 0."""
    is_dash = bool(text.strip()) and not text.strip("-–— $€£")
    if is_dash or (normalise(text) and normalise(text) in (*_ZERO, *map(normalise, more_words_for_zero))):
        return parse_typed("0")
    return parse_typed(text) or next((parse_typed(number) for _, number in label_and_number(text)), None)


def setting_in(cell: Cell) -> SettingValue:
    """A cell as a setting's value. A format that makes it a share or money is part of it."""
    if cell.kind != Kind.NUMBER:
        return cell.text
    if is_percent_format(cell.number_format):
        return f"{cell.number * 100:.15g}%"
    return f"${cell.number:.2f}" if _MONEY_FORMAT.search(cell.number_format) and cell.number >= 1 else cell.number
