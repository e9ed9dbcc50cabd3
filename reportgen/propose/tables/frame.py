"""The columns beside a list's labels, and the rows of headings over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from reportgen.propose.tables.anchors import Anchor
from reportgen.propose.tables.entry import Key, Slot, role_of
from reportgen.propose.tables.marks import MONEY, is_pure, mark_of
from reportgen.propose.vocabulary import OUTCOME_CONCEPTS, Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import Cell, View

MAX_GAP = 2
HEADER_REACH = 40
_MAX_HEADER_ROWS = 8


@dataclass
class Frame:
    view: View
    column: int
    slots: Mapping[int, Slot]  # by row
    anchors: Mapping[Address, Anchor]
    words: Vocabulary

    @property
    def top(self) -> int:
        return next(iter(self.slots))

    def columns(self, step: int) -> tuple[list[int], list[int]]:
        """The columns of numbers and of text on one side of the labels."""
        view, values, sides, gap = self.view, list[int](), list[int](), 0
        for column in count(self.column + step, step):
            cells = [view.spanning((row, column)) if step < 0 else view[row, column] for row in self.slots]
            heading = view[self.top - 1, column]
            if any(cells):
                if self._starts_another_table(column, cells, heading, bool(values), gap):
                    break
                (values if self._holds_amounts(cells, heading, bool(values)) else sides).append(column)
                gap = 0
            elif step > 0 and not values and not gap and mark_of(heading.text, self.words) in MONEY:
                values.append(column)  # left blank, which is then reported
            else:
                gap += not heading
                if step < 0 or gap > (MAX_GAP if view.turned or not values else 0):
                    break
        return values, sides

    def _starts_another_table(self, column: int, cells: list[Cell], heading: Cell, has_values: bool, gap: int) -> bool:
        named = {row: anchor for row in self.slots if (anchor := self.anchors.get((row, column)))}
        strangers = sum(anchor.is_textbook and anchor.slot != self.slots[row] for row, anchor in named.items())
        if 2 * strangers >= len(cells):
            return True
        if not has_values:
            return False
        has_numbers = any(cell.is_value for cell in cells)
        is_a_fact = self.words.outcome(heading.text) is not None or (len(cells) > 2 and not any(cells[1:]))
        if gap and (any(cell.is_label for cell in cells) or not has_numbers or not heading or is_a_fact):
            return True
        # Where rows are scenarios, a row of text under a name is a mistyped scenario, and any other ends them.
        return self.view.turned and not has_numbers and (not heading or bool(named))

    def _holds_amounts(self, cells: list[Cell], heading: Cell, has_values: bool) -> bool:
        if any(cell.is_value for cell in cells):
            return True
        if all(mark_of(cell.text, self.words) for cell in cells if cell):
            return False
        if has_values:
            return self.view.turned and len(cells) > 1 and all(cell.is_label for cell in cells)
        return is_pure(heading.text, self.words) and mark_of(heading.text, self.words) is not None

    def corner(self, row: int) -> Cell:
        """The cell that names a row of headings. Over outcomes that run across, it may stand with their groups."""
        own = self.view.spanning((row, self.column))
        return own or (self.view[row, self.column - 1] if self.view.turned else own)

    def header_rows(self, lines: Sequence[int]) -> list[int]:
        """The rows that head the numbers, nearest first. Other facts may stand between them and the outcomes."""
        view, header, gap = self.view, list[int](), 0
        for row in range(self.top - 1, self.top - HEADER_REACH, -1):
            own = self.corner(row)
            over = [cell for line in lines[:HEADER_REACH] if (cell := view.spanning((row, line))) and cell is not own]
            if not view.turned and any(self.words.has(cell.text, *OUTCOME_CONCEPTS) for cell in over):
                break  # the headings of a table that runs across
            if (
                over
                and gap
                and not own
                and not header
                and view[row + 1, self.column].is_label
                and view[row + 1, lines[0]].is_value
            ):
                break  # the top of a grid further up
            if over and self._is_header(own, over, is_first=not header):
                header.append(row)
            elif header and not (view.turned and (over or own)):
                break
            elif not over and not own:
                gap += 1
            if len(header) == _MAX_HEADER_ROWS or gap > (0 if view.turned else 1):
                break
        return header

    def _is_header(self, own: Cell, over: Sequence[Cell], is_first: bool) -> bool:
        """Numbers head lines, as years do, unless the label beside them makes them a fact."""
        words = self.words
        if not own or any(cell.is_label for cell in over):
            return True
        is_amount = mark_of(own.text, words) is not None
        names_lines = self.view.turned and is_first and words.has(own.text, "fact", "threshold", "id")
        numbers = [cell.number for cell in over]
        names_lines |= self.view.turned and len(over) > 1 and numbers == list(range(1, len(over) + 1)) and not is_amount
        return names_lines or bool(role_of(own.text, words)) or words.has(own.text, "actual_hint")

    def headings(self, lines: Sequence[int], header: Sequence[int]) -> dict[int, tuple[Key, ...]]:
        found: dict[int, list[Key]] = {line: [] for line in lines}
        for row in header:
            title, last = self.corner(row).text, ""
            # Over labels that run down, the corner names the labels and not the columns beside it.
            role = role_of(title, self.words) if self.view.turned or self.words.only(title, "scenario") else ""
            for line in lines:
                last = self.view.spanning((row, line)).text or (last if row != header[0] else "")
                is_no_unit = last == "-" and len(header) > 1  # in a row of units
                if last and last != title and not is_no_unit:
                    found[line].append(Key(last, role, title))
        return {line: tuple(keys) for line, keys in found.items()}

    def is_marked(self, headings: Sequence[Key]) -> bool:
        return any(mark_of(key.name, self.words) or self.words.has(key.name, "amount") for key in headings)

    def is_numbering(self, line: int) -> bool:
        numbers = [self.view[row, line].number for row in self.slots]
        return numbers == list(range(1, len(numbers) + 1)) and self.words.only(self.view[self.top - 1, line].text, "id")
