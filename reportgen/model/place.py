"""Where in a workbook something stands."""

import re
from dataclasses import dataclass

_CELL = r"\$?([A-Za-z]{1,3})\$?([1-9]\d{0,6})"
_RANGE = re.compile(rf"(?:(.+)!)?{_CELL}(?::{_CELL})?")


def column_letters(index: int) -> str:
    """The letters of a column counted from 0."""
    rest, last = divmod(index, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    """The inverse of `column_letters`."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1


def quoted_sheet(name: str) -> str:
    """A sheet's name as a formula writes it."""
    return name if re.fullmatch(r"\w+", name) else "'" + name.replace("'", "''") + "'"


@dataclass(frozen=True, order=True)
class Place:
    """A cell or a range. Rows and columns count from 0, and both ends are included.

    `file` is empty for the workbook that is reported on. A CSV or Parquet file is one sheet that bears the file's name.
    """

    sheet: str
    top: int
    left: int
    bottom: int
    right: int
    file: str = ""

    @classmethod
    def parse(cls, text: str) -> "Place | None":
        """Read `Costs!B2:C3`. The sheet is empty where the text names none."""
        if not (match := _RANGE.fullmatch(text.strip())):
            return None
        sheet, first_letters, first_row, last_letters, last_row = match.groups()
        top, bottom = sorted(int(row) - 1 for row in (first_row, last_row or first_row))
        left, right = sorted(map(column_index, (first_letters, last_letters or first_letters)))
        return cls((sheet or "").strip("'").replace("''", "'"), top, left, bottom, right)

    @property
    def cell(self) -> str:
        first = f"{column_letters(self.left)}{self.top + 1}"
        last = f"{column_letters(self.right)}{self.bottom + 1}"
        return first if first == last else f"{first}:{last}"

    @property
    def address(self) -> str:
        """As a formula in the same file would write it."""
        return f"{quoted_sheet(self.sheet)}!{self.cell}"

    def __str__(self) -> str:
        if self.file != self.sheet:
            return f"[{self.file}]{self.address}" if self.file else self.address
        top, bottom, left, right = self.top + 1, self.bottom + 1, column_letters(self.left), column_letters(self.right)
        line = "row" if self.file.lower().endswith(".parquet") else "line"
        lines = f"{line} {top}" if top == bottom else f"{line}s {top} to {bottom}"
        return f"{self.file} {lines}, " + (f"column {left}" if left == right else f"columns {left} to {right}")

    def __or__(self, other: "Place") -> "Place":
        """The smallest range that holds both."""
        return Place(
            self.sheet,
            min(self.top, other.top),
            min(self.left, other.left),
            max(self.bottom, other.bottom),
            max(self.right, other.right),
            self.file,
        )

    def __contains__(self, other: "Place") -> bool:
        return (self.file, self.sheet) == (other.file, other.sheet) and self | other == self
