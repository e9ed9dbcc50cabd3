"""The headings of a table that may hold cases, and the first cells under them."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.model.place import Place
from reportgen.plan.headings import Headings
from reportgen.propose.context import Context
from reportgen.sources.sheet import Sheet, any_in_row
from reportgen.sources.view import Cell, View

_SAMPLE_ROWS = 40


def number_in(cell: Cell) -> float | None:
    return next(iter(cell.readings), None)


def shape(text: str) -> str:
    """`a-9` for `AB-104`: ids of one table tend to share it."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text))


@dataclass(eq=False)
class Header:
    view: View
    context: Context
    rows: list[int]  # top to bottom
    first_row: int
    columns: list[int]
    last_row: int | None = None  # where a setting names the sheet or the range
    is_bounded: bool = False  # where it names the last row too
    _samples: dict[int, list[Cell]] = field(default_factory=dict, init=False)

    @property
    def sheet(self) -> Sheet:
        return self.view.sheet

    @property
    def place(self) -> Place:
        top, bottom = min(self.rows, default=self.first_row), max(self.rows, default=self.first_row)
        return self.sheet.place(top, self.columns[0]) | self.sheet.place(bottom, self.columns[-1])

    @cached_property
    def labels(self) -> Headings:
        return Headings(self.view, self.rows, self.columns)

    @property
    def headings(self) -> dict[int, str]:
        return self.labels.texts

    def sample(self, column: int) -> list[Cell]:
        """The first cells of a column, as far as the first empty row."""
        if column not in self._samples:
            self._samples[column] = [cell for row in self._sample_rows if (cell := self.view[row, column])]
        return self._samples[column]

    @cached_property
    def _sample_rows(self) -> list[int]:
        block = any_in_row(self.sheet.filled[self.first_row : self.first_row + _SAMPLE_ROWS, self.columns])
        is_spaced = block[::2].all() and not block[1::2].any()
        length = len(block) if block.all() or is_spaced else int(block.argmin())
        return list(range(self.first_row, self.first_row + length))

    @cached_property
    def ignored(self) -> set[int]:
        return {column for name in self.context.settings.ignore_columns for column in self.labels.named(name)}

    @cached_property
    def depth(self) -> int:
        """How many rows the sample has."""
        return max(len(self.sample(column)) for column in self.columns[:2])
