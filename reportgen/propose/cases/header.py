"""The headings of a table that may hold cases."""

import re
from dataclasses import dataclass
from functools import cached_property

from reportgen.model.place import Place, column_letters
from reportgen.propose.context import Context
from reportgen.propose.vocabulary import normalise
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
    last_row: int | None  # where a setting names the sheet or the range
    is_bounded: bool  # where it names the range

    @property
    def sheet(self) -> Sheet:
        return self.view.sheet

    @property
    def place(self) -> Place:
        return self.sheet.place(self.rows[0], self.columns[0]) | self.sheet.place(self.rows[-1], self.columns[-1])

    @cached_property
    def headings(self) -> dict[int, str]:
        """Each column's labels from top to bottom, joined."""
        labels = [self._labels(row) for row in self.rows]
        # A dash in a row of units means that there is none, and is no minus sign.
        stacks = {
            column: dict.fromkeys(row[column] for row in labels if row[column].text.strip("-−–—"))
            for column in self.columns
        }
        return {column: " ".join(" ".join(cell.text for cell in cells).split()) for column, cells in stacks.items()}

    def _labels(self, row: int) -> dict[int, Cell]:
        """Where nothing is merged, the label of a group stands for the blank cells after it."""
        labels = {column: self.view.spanning((row, column)) for column in self.columns}
        lowest = {column: self.view[self.rows[-1], column] for column in self.columns}
        is_merged = any(first[0] == self.sheet.rows[self.rows[0]] for first, _ in self.sheet.markup.merged)
        if is_merged or sum(map(bool, labels.values())) >= sum(map(bool, lowest.values())):
            return labels
        group = None
        for column, cell in labels.items():
            if cell:
                group = cell if lowest[column] else None
            elif group and lowest[column] and self._is_measured(column) == self._is_measured(group.at[1]):
                labels[column] = group
            else:
                group = None
        return labels

    def _is_measured(self, column: int) -> bool:
        """As a probability is, and an outcome is not."""
        return any(number_in(cell) not in (None, 0, 1) for cell in self.sample(column))

    def parts(self, column: int) -> list[str]:
        """The labels in a column's own cells, from the lowest up."""
        return [cell.text for row in self.rows[::-1] if (cell := self.view.even_if_claimed((row, column)))]

    def sample(self, column: int) -> list[Cell]:
        """The first cells of a column, as far as the first empty row."""
        return [cell for row in self._sample_rows if (cell := self.view[row, column])]

    @cached_property
    def _sample_rows(self) -> list[int]:
        block = any_in_row(self.sheet.filled[self.first_row : self.first_row + _SAMPLE_ROWS, self.columns])
        is_spaced = block[::2].all() and not block[1::2].any()
        length = len(block) if block.all() or is_spaced else int(block.argmin())
        return list(range(self.first_row, self.first_row + length))

    def named(self, name: str) -> list[int]:
        """The columns that a setting names, by heading or else by letter."""
        for spelling in (str.strip, normalise):
            wanted = spelling(name)
            whole = [column for column, heading in self.headings.items() if spelling(heading) == wanted]
            in_part = [column for column in self.columns if wanted in map(spelling, self.parts(column))]
            if wanted and (whole or in_part):
                return whole or in_part
        return [column for column in self.columns if self.letter(column) == name.strip().upper()]

    def letter(self, column: int) -> str:
        place = self.sheet.place(self.rows[-1], column)
        return str(place.top + 1) if self.sheet.turned else column_letters(place.left)

    def choice(self, column: int) -> str:
        """How a setting would name this column."""
        heading = self.headings[column]
        return heading if self.named(heading) == [column] and ";" not in heading else self.letter(column)

    @cached_property
    def ignored(self) -> set[int]:
        return {column for name in self.context.settings.ignore_columns for column in self.named(name)}

    @cached_property
    def depth(self) -> int:
        """How many rows the sample has."""
        return max(len(self.sample(column)) for column in self.columns[:2])
