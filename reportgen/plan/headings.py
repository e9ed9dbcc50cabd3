"""The headings of a table's columns, which may stand in several rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.model.place import column_letters
from reportgen.model.text import normalise
from reportgen.sources.view import Cell, View

_SAMPLE_ROWS = 40


@dataclass(frozen=True, eq=False)
class Headings:
    view: View
    rows: Sequence[int]  # top to bottom
    columns: Sequence[int]

    @cached_property
    def texts(self) -> dict[int, str]:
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
        sheet = self.view.sheet
        labels = {column: self.view.spanning((row, column)) for column in self.columns}
        lowest = {column: self.view[self.rows[-1], column] for column in self.columns}
        is_merged = any(first[0] == sheet.rows[self.rows[0]] for first, _ in sheet.markup.merged)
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
        below = (self.view[self.rows[-1] + down, column] for down in range(1, _SAMPLE_ROWS))
        return any(number not in (0, 1) for cell in below for number in cell.readings[:1])

    def parts(self, column: int) -> list[str]:
        """The labels in a column's own cells, from the lowest up."""
        return [cell.text for row in self.rows[::-1] if (cell := self.view.even_if_claimed((row, column)))]

    def letter(self, column: int) -> str:
        place = self.view.sheet.place(0, column)
        return str(place.top + 1) if self.view.sheet.turned else column_letters(place.left)

    def named(self, name: str, among: Mapping[int, str] | None = None) -> list[int]:
        """The columns that a setting names, by heading or else by letter."""
        for spelling in (str.strip, normalise):
            wanted = spelling(name)
            whole = [column for column, text in (among or self.texts).items() if spelling(text) == wanted]
            if wanted and (
                found := whole or [each for each in self.columns if wanted in map(spelling, self.parts(each))]
            ):
                return found
        return [column for column in self.columns if self.letter(column) == name.strip().upper()]
