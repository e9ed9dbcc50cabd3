"""A formula as text: the cells that it names, and the same formula on other cells."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from reportgen.model.place import Place, column_index, column_letters, quoted_sheet

LAST_ROW, LAST_COLUMN = 2**20 - 1, 2**14 - 1

_SHEET = r"(?:'(?:[^'[]|'')+'|[\w.]+)"
_LETTERS, _DIGITS = r"\$?[A-Za-z]{1,3}", r"\$?[1-9]\d{0,6}"
_AREA = rf"{_LETTERS}{_DIGITS}(?::{_LETTERS}{_DIGITS})?|{_LETTERS}:{_LETTERS}|{_DIGITS}:{_DIGITS}"
_BRACKETS = r"\[(?:'.|[^][']|\[(?:'.|[^]['])*+])*+]"
_WORD = r"[\w.\\?]"
_REFERENCE = re.compile(rf"(?:(?P<sheet>{_SHEET})!)?(?P<area>{_AREA})(?!{_WORD}|[(\[!])")
# Texts, other files' cells, columns of tables and names are matched too, so that nothing inside them passes for a cell.
_OPERAND = re.compile(
    rf"\"(?:[^\"]|\"\")*+\"|(?:'[^']*\[[^']*'|\[[^]]*]{_WORD}*)!(?:{_WORD}|[$:])+|{_REFERENCE.pattern}"
    rf"|(?:{_SHEET}!)?{_WORD}*+{_BRACKETS}|(?:{_SHEET}!)?{_WORD}++\(?",
    re.DOTALL,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)(\d+))?")


@dataclass(frozen=True)
class Reference:
    """A cell or a range as written. The sheet is empty where it names none, and a fixed edge is one with a `$`."""

    place: Place
    fixed_rows: tuple[bool, bool] = (True, True)
    fixed_columns: tuple[bool, bool] = (True, True)

    @classmethod
    def parse(cls, text: str) -> "Reference | None":
        if not (match := _REFERENCE.fullmatch(text)):
            return None
        corners = match["area"].split(":")
        rows, columns = [], []
        for corner, last_row, last_column in ((corners[0], 0, 0), (corners[-1], LAST_ROW, LAST_COLUMN)):
            column_mark, letters, row_mark, digits = _CORNER.findall(corner)[0]
            rows.append((int(digits) - 1, bool(row_mark)) if digits else (last_row, True))
            columns.append((column_index(letters), bool(column_mark)) if letters else (last_column, True))
        (top, bottom), fixed_rows = zip(*sorted(rows), strict=True)
        (left, right), fixed_columns = zip(*sorted(columns), strict=True)
        if bottom > LAST_ROW or right > LAST_COLUMN:
            return None
        return cls(Place(sheet_named(match["sheet"] or ""), top, left, bottom, right), fixed_rows, fixed_columns)

    def on(self, sheet: str) -> Place:
        return self.place if self.place.sheet else replace(self.place, sheet=sheet)

    def __str__(self) -> str:
        place = self.place
        rows = [
            f"{'$' * fixed}{row + 1}" for fixed, row in zip(self.fixed_rows, (place.top, place.bottom), strict=True)
        ]
        edges = zip(self.fixed_columns, (place.left, place.right), strict=True)
        columns = ["$" * fixed + column_letters(column) for fixed, column in edges]
        first, last = columns if place.bottom - place.top == LAST_ROW else map(str.__add__, columns, rows)
        sheet = f"{quoted_sheet(place.sheet)}!" if place.sheet else ""
        return sheet + (first if is_cell(place) else f"{first}:{last}")


def is_cell(place: Place) -> bool:
    return place.top == place.bottom and place.left == place.right


def sheet_named(text: str) -> str:
    return text[1:-1].replace("''", "'") if text.startswith("'") else text


def with_operands(formula: str, rewrite: Callable[[str], str]) -> str:
    """Each reference, name and column goes through `rewrite`, and so do numbers, texts and functions' names."""
    return _OPERAND.sub(lambda match: rewrite(match[0]), formula)


def references_in(formula: str) -> list[Reference]:
    found = (Reference.parse(match[0]) for match in _OPERAND.finditer(formula) if match["area"])
    return [reference for reference in found if reference]


@lru_cache(maxsize=20_000)
def cells_in(formula: str, sheet: str) -> tuple[Place, ...]:
    """The cells and ranges that a formula on `sheet` names, in order. Defined names are not followed."""
    return tuple(dict.fromkeys(reference.on(sheet) for reference in references_in(formula)))


def with_cells_moved(formula: str, moves: Mapping[Place, Place]) -> str:
    """Places are as `cells_in(formula, "")` gives them, but for their file and the letter case of their sheet.

    A range that is no key itself follows its first and its last cell.
    """
    targets = {replace(old, sheet=old.sheet.casefold(), file=""): new for old, new in moves.items()}

    def moved(text: str) -> str:
        if not (reference := Reference.parse(text)):
            return text
        old = replace(reference.place, sheet=reference.place.sheet.casefold())
        corners = replace(old, bottom=old.top, right=old.left), replace(old, top=old.bottom, left=old.right)
        first, last = (targets.get(old) or targets.get(corner, corner) for corner in corners)
        if (first, last) == corners or first.sheet.casefold() != last.sheet.casefold():
            return text
        new = (last | first) if first == corners[0] else (first | last)
        return str(
            replace(reference, place=replace(new, sheet=new.sheet if new.sheet != old.sheet else reference.place.sheet))
        )

    return with_operands(formula, moved)


def rewritten(formula: str, cell: Callable[[Place], str], column: Callable[[str], str]) -> str:
    """An inlined formula, with other text for each of its cells and for each of its columns, by heading."""

    def rewrite(text: str) -> str:
        if reference := Reference.parse(text):
            return cell(reference.place)
        return column(heading_named(text[3:-2])) if text.startswith("[@[") else text

    return with_operands(formula, rewrite)


def column_reference(heading: str) -> str:
    """The case's own value in the column with this heading."""
    return "[@[" + re.sub(r"([][#'@])", r"'\1", heading) + "]]"


def heading_named(text: str) -> str:
    """Undoes the escapes of `column_reference`."""
    return re.sub(r"'([][#'@])", r"\1", text)
