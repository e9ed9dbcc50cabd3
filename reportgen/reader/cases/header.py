"""Finds the rows of headings that have a column of probabilities under them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.place import Place, column_letters
from reportgen.reader.context import Context
from reportgen.reader.numbers import parse_typed
from reportgen.reader.sheet import Sheet
from reportgen.reader.tables.anchors import anchor_of
from reportgen.reader.tables.marks import MONEY, mark_of
from reportgen.reader.view import Cell, View
from reportgen.reader.vocabulary import Vocabulary, normalise

_SAMPLE_ROWS = 40
_MAX_HEADER_ROWS = 3
_MAX_JUNK_ROWS = 12
_MIN_ROWS_UNLESS_PLAIN = 3
_MIN_ROWS_OF_A_GUESS = 5
_LONGEST_HEADING = 16
_P_PREFIX = re.compile(r"(?i)^\s*\.?(?:p̂|pr?\s*[(\[_]|p\s*\d?\s*(?:\(%\)|%)?$|p[ .-]\w{2})|[ _]p$|\(p\)")


class Sureness(IntEnum):
    """How sure it is that a column holds the probabilities."""

    NO = 0
    UNNAMED = 1  # numbers from 0 to 1 under a heading that says nothing
    MISFIT = 2  # the heading fits, but not the values
    SCORE = 3
    PLAIN = 4
    CHOSEN = 5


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
    last_row: int | None = None

    @property
    def sheet(self) -> Sheet:
        return self.view.sheet

    @property
    def place(self) -> Place:
        return self.sheet.place(self.rows[0], self.columns[0]) | self.sheet.place(self.rows[-1], self.columns[-1])

    @cached_property
    def headings(self) -> dict[int, str]:
        """Each column's labels from top to bottom, joined. A group's label stands for the blank cells after it."""
        parts: dict[int, list[Cell]] = {column: [] for column in self.columns}
        is_merged = any(first[0] == self.sheet.rows[self.rows[0]] for first, _ in self.sheet.markup.merged)
        for row in self.rows:
            group = None
            for column in self.columns:
                cell = self.view.spanning((row, column))
                below = self.view[self.rows[-1], column]
                if row != self.rows[-1] and not cell and below and group is not None and not is_merged:
                    cell = group
                elif cell:
                    group = cell if below and len(self._filled(self.rows[-1])) > len(self._filled(row)) else None
                if cell and cell not in parts[column]:
                    parts[column].append(cell)
        return {column: " ".join(" ".join(cell.text for cell in cells).split()) for column, cells in parts.items()}

    def own_heading(self, column: int) -> str:
        return next((cell.text for row in self.rows[::-1] if (cell := self.view.even_if_claimed((row, column)))), "")

    def _filled(self, row: int) -> list[int]:
        return [column for column in self.columns if self.sheet.filled[row, column]]

    def sample(self, column: int) -> list[Cell]:
        """The first cells of a column, as far as the first empty row."""
        block = self.sheet.filled[self.first_row : self.first_row + _SAMPLE_ROWS, self.columns].any(axis=1)
        spaced = block[::2].all() and not block[1::2].any()
        length = len(block) if block.all() or spaced else int(block.argmin())
        return [cell for row in range(length) if (cell := self.view[self.first_row + row, column])]

    def named(self, name: str) -> list[int]:
        """The columns that a setting names, by heading or else by letter."""
        for spelling in (str.strip, normalise):
            wanted = spelling(name)
            for headings in (self.headings, {column: self.own_heading(column) for column in self.columns}):
                if found := [column for column, heading in headings.items() if wanted and spelling(heading) == wanted]:
                    return found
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
    def sureness(self) -> dict[int, Sureness]:
        if names := self.context.settings.probability_column:
            chosen = {column for name in names for column in self.named(name)}
            return {column: Sureness.CHOSEN if column in chosen else Sureness.NO for column in self.columns}
        return {column: Sureness.NO if column in self.ignored else self._sureness(column) for column in self.columns}

    def _sureness(self, column: int) -> Sureness:
        words, heading = self.context.words, self.headings[column]
        if len(heading.split()) > _LONGEST_HEADING:
            return Sureness.NO
        # In "probability of high cost", what follows "of" is the event and says nothing against it.
        head = re.split(r"(?i)\b(?:of|that|de|für)\b|[(\[]", heading, maxsplit=1)[0]
        is_plain = words.has(heading, "probability") or bool(_P_PREFIX.search(self.own_heading(column)))
        about = head if is_plain and (words.has(head, "probability") or _P_PREFIX.search(heading)) else heading
        if words.has(about, "not_probability", "threshold", "statistic") or mark_of(about, words) in MONEY:
            return Sureness.NO
        if not is_plain and not words.has(heading, "score") and words.has(heading, "rate", "id", "fact", "amount"):
            return Sureness.NO
        cells = self.sample(column)
        numbers = [number for cell in cells if (number := _number(cell)) is not None]
        has_values = sum(cell.is_value for cell in cells) * 2 >= len(cells) > 0
        if is_plain:
            return (
                Sureness.PLAIN
                if has_values
                else Sureness.MISFIT
                if self._depth >= _MIN_ROWS_UNLESS_PLAIN
                else Sureness.NO
            )
        if len(numbers) < _MIN_ROWS_UNLESS_PLAIN - words.only(heading, "score") or not has_values or self._is_summary:
            return Sureness.NO
        top = 100 if words.has(heading, "rate") and "%" in heading else 1
        inside = sum(0 <= number <= top for number in numbers) >= 0.8 * len(numbers)
        fits = inside and any(number not in (0, 1) for number in numbers)
        if not words.has(heading, "score") or words.has(heading.replace("%", ""), "rate"):
            return Sureness.UNNAMED if fits and len(numbers) >= _MIN_ROWS_OF_A_GUESS else Sureness.NO
        if fits:
            return Sureness.SCORE
        is_a_score = len(set(numbers)) > 2 and len(numbers) >= _MIN_ROWS_OF_A_GUESS
        return Sureness.MISFIT if is_a_score and words.class_of(heading) is None else Sureness.NO

    @cached_property
    def _depth(self) -> int:
        return max(len(self.sample(column)) for column in self.columns[:2])

    @cached_property
    def _is_summary(self) -> bool:
        """A table of counts or rates, with a row for each model, class or cut-off."""
        words = self.context.words
        outcomes = sum(
            words.outcome(heading) is not None and not mark_of(heading, words) for heading in self.headings.values()
        )
        first = self.view[self.first_row, self.columns[0]].text
        return outcomes > 2 or words.has(first, "actual", "predicted") or words.outcome(first) is not None


def _number(cell: Cell) -> float | None:
    if cell.kind == Kind.NUMBER:
        return cell.number
    typed = parse_typed(cell.text) if cell.is_value and cell.kind == Kind.TEXT else None
    return float(typed.readings[0]) if typed else None


def find_headers(sheet: Sheet, context: Context, area: Place | None) -> Iterator[Header]:
    """Every row of labels that stands over numbers, or starts a table with a plain probability heading."""
    view, words = View(sheet), context.words
    over_value = np.zeros(sheet.kinds.shape, bool, order="F")
    over_value[:-1] = sheet.is_value[1:]
    over_value[:-2] |= sheet.is_value[2:] & ~sheet.filled[1:-1]
    starts_run = np.ones(sheet.kinds.shape, bool, order="F")
    starts_run[1:] = ~sheet.filled[:-1]
    done = np.zeros(sheet.kinds.shape, bool, order="F")
    for row, column in sheet.searchable(sheet.is_label & (over_value | starts_run)):
        cell = view[row, column]
        if done[row, column] or (area and cell.place not in area):
            continue
        if not over_value[row, column] and not (
            _stands_among_headings(view, row, column) and words.has(cell.text, "probability")
        ):
            continue
        header = _header_at(view, context, row, column, area)
        if header and not done[header.rows[-1], column]:
            filled = sheet.filled[header.first_row :, header.columns].any(axis=1)
            end = header.first_row + (len(filled) if filled.all() else int(filled.argmin()))
            # A cost table may follow without a gap, but a second table of cases does not.
            done[header.rows[0] : end, header.columns] = max(header.sureness.values()) > Sureness.NO
            done[header.rows[-1], header.columns] = True
            yield header


def _stands_among_headings(view: View, row: int, column: int) -> bool:
    beside = [view[row, column + step] for step in (-1, 1)]
    below = view[row + 2, column]
    return any(cell.is_label for cell in beside) and not any(cell.is_value for cell in beside) and not below.is_value


def _header_at(view: View, context: Context, row: int, column: int, area: Place | None) -> Header | None:
    words = context.words
    first_row = row + 1 if view[row + 1, column] or any(view[row + 1, column + step] for step in (-1, 1)) else row + 2
    if first_row >= len(view.sheet.rows):
        return None
    columns = _columns(view, row, column, first_row, words)
    # A label over a number may be a mistyped value in the first rows of the data.
    for _ in range(_MAX_JUNK_ROWS):
        if not _is_data(view, row, first_row, columns, words) or not view[row - 1, column]:
            break
        row, first_row = row - 1, row
    else:
        return None
    if _is_data(view, row, first_row, columns, words):
        return None
    if not view[first_row, column] and _is_units_row(view, first_row, columns, words):
        row, first_row = first_row, first_row + 1
    columns = _columns(view, row, column, first_row, words)
    if area:
        columns = [each for each in columns if view.sheet.place(row, each) in area]
    rows = [row]
    while len(rows) < _MAX_HEADER_ROWS and _is_upper_header(view, rows[0] - 1, columns):
        rows.insert(0, rows[0] - 1)
    last_row = view.sheet.window(area)[0].stop - 1 if area else None
    return Header(view, context, rows, first_row, columns, last_row) if columns else None


def _is_units_row(view: View, row: int, columns: Sequence[int], words: Vocabulary) -> bool:
    cells = [view[row, column] for column in columns if view[row, column]]
    return bool(cells) and not view[row, columns[0]] and all(cell.is_label for cell in cells)


def _is_data(view: View, row: int, next_row: int, columns: Sequence[int], words: Vocabulary) -> bool:
    pairs = [(view[row, column], view[next_row, column]) for column in columns]
    alike = sum(
        bool(cell) and (not cell.is_label or ("9" in shape(cell.text) and shape(cell.text) == shape(below.text))
                        or (cell.text == below.text))
        for cell, below in pairs
    )  # fmt: skip
    over_numbers = [cell for cell, below in pairs if cell.is_label and below.is_value]
    is_junk = bool(over_numbers) and all(
        words.is_just(cell.text, "unknown") or not normalise(cell.text) for cell in over_numbers
    )
    is_named = any(words.has(cell.text, "probability", "score") or _P_PREFIX.search(cell.text) for cell in over_numbers)
    return not is_named and (
        alike >= max(len(over_numbers), 1) or (is_junk and pairs[0][0].is_label and len(pairs[0][0].text) > 4)
    )


def _is_upper_header(view: View, row: int, columns: Sequence[int]) -> bool:
    """Labels over the headings, and not a title or a line of facts."""
    cells = list(dict.fromkeys(cell for column in columns if (cell := view.spanning((row, column)))))
    if not cells or not all(cell.is_label for cell in cells) or cells[0].text.endswith(":"):
        return False
    return len(cells) > 1 or cells[0].at[1] > columns[0] or len(columns) == 1 and len(cells[0].text.split()) < 3


def _columns(view: View, row: int, start: int, first_row: int, words: Vocabulary) -> list[int]:
    """The table's columns on both sides of one of them. A narrow gap is crossed if the same rows go on beyond it."""
    sheet = view.sheet
    body = (
        sheet.filled[first_row : first_row + 25 * _SAMPLE_ROWS]
        & ~sheet.claimed[first_row : first_row + 25 * _SAMPLE_ROWS]
    )
    own = body[:, start] | np.roll(body[:, start], -1)
    body = body[: max(len(own) if own.all() else int(own.argmin()), 1)]
    columns = [start]
    for step in (-1, 1):
        column, gap = start + step, 0
        while 0 <= column < body.shape[1] and gap < 2:
            has_heading = bool(view.spanning((row, column)) or (view[row - 1, column] and body[:, column].any()))
            filled = int(body[:, column].sum())
            if not has_heading and (2 * filled <= len(body) or gap):
                gap += 1
            elif _starts_another_table(view, row, column, filled, len(body), words):
                break
            elif gap and not _goes_on(view, row, column, body, words):
                break
            else:
                columns.append(column)
                gap = 0
            column += step
    return _without_neighbours(view, row, sorted(columns), start, body, words)


def _starts_another_table(view: View, row: int, column: int, filled: int, depth: int, words: Vocabulary) -> bool:
    labels = [view[row + down, column] for down in range(7)]
    named = [anchor.slot for cell in labels if cell.is_label and (anchor := anchor_of(cell.text, words))]
    return len(named) == len(set(named)) > 1 and (filled < depth or depth <= 4) and filled < 12


def _goes_on(view: View, row: int, column: int, body: np.ndarray, words: Vocabulary) -> bool:
    heading = view[row, column].text
    if words.has(heading, "scenario", "segment", "item") and body[:, column].sum() < len(body):
        return False
    is_full = body[:, column].all() and len(body) > _MIN_ROWS_OF_A_GUESS
    is_outcome = words.has(heading, "actual", "outcome") and words.class_of(view[row + 1, column].text) is not None
    return bool(is_full or (is_outcome and len(view[row + 1, column].text.split()) == 1 and body[:, column].sum() > 4))


def _without_neighbours(
    view: View, row: int, columns: list[int], start: int, body: np.ndarray, words: Vocabulary
) -> list[int]:
    """The amounts of a cost list that ends right before the cases start."""
    before = columns[0] - 1
    if before >= 0 and _starts_another_table(view, row, before, int(body[:, before].sum()), len(body), words):
        while columns[0] < start and body[:, columns[0]].sum() <= body[:, before].sum() < len(body):
            columns = columns[1:]
    return columns
