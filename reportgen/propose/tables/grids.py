"""Grids: what really happened along one axis, and the prediction or action along the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.model.column import Kind
from reportgen.model.text import normalise
from reportgen.propose.tables.axes import PLAINLY, AxisWords
from reportgen.propose.tables.entry import Entry, Key, Pair, Table, new_table, role_of
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.view import Cell, View

Axis = Literal["rows", "columns"]
_MAX_ROWS = 2000
_LABEL_REACH = 24
_LONGEST_CLASS_LABEL = 12


def find_grids(
    view: View, words: Vocabulary, subjects: Sequence[str], actual_axis: str | None, leniently: bool = False
) -> list[Table]:
    """`subjects` say what the event is. A turned view finds actions that run across. Leniently, any square will do."""
    sheet = view.sheet
    flags = (sheet.kinds == Kind.BOOLEAN) | (sheet.is_value & ((sheet.numbers == 0) | (sheet.numbers == 1)))
    grids, taken = [], set()
    for row, column in sorted(map(view.flip, sheet.searchable(sheet.is_label | flags))):
        if (row, column) not in taken and (grid := _Grid.at(view, row, column, words, subjects, leniently)):
            grids.append(grid)
            taken |= {(each, column + step) for each in (row, *grid.body) for step in (0, 1)}
    # Grids side by side may share their row labels, so none is claimed until all are read.
    readings = [grid.read(actual_axis) for grid in grids]
    return [reading.table() for reading in readings if reading]


@dataclass(frozen=True)
class _Reading:
    entries: list[Entry]
    cells: list[Cell]
    corner: str
    axis_unknown: bool
    is_doubtful: bool

    def table(self) -> Table:
        table = new_table(self.entries, self.cells, self.corner)
        table.axis_unknown, table.is_doubtful = self.axis_unknown, self.is_doubtful
        return table


def _is_class(cell: Cell, words: Vocabulary) -> bool:
    if cell.is_label:
        is_summary = words.only(cell.text, "total", "actual", "predicted") or normalise(cell.text) == "all"
        return len(cell.text.split()) <= _LONGEST_CLASS_LABEL and not is_summary
    return cell.kind == Kind.BOOLEAN or cell.text in ("0", "1")


def _label_column(view: View, top: int, first: int, left: int, words: Vocabulary) -> int:
    """The nearest column of text, unless that only describes the one before it or the labels are 0 and 1."""
    column = next((each for each in range(left - 1, left - _LABEL_REACH, -1) if view[first, each].is_label), left - 1)
    codes = {view[row, left - 1].text for row in (first, first + 1)}
    if codes in ({"0", "1"}, {"TRUE", "FALSE"}) and not view[top, left - 1].is_value:
        has_names = view[first + 1, column].is_label and column < left - 2
        return column if has_names else left - 1
    is_description = words.has(view[top, column].text, "description") and view[first, column - 1].is_label
    return column - is_description


def _body(view: View, first: int, label_column: int, left: int, words: Vocabulary) -> list[int]:
    def has_numbers(row: int) -> bool:
        return view[row, left].is_value or view[row, left + 1].is_value

    body: list[int] = []
    for row in range(first, first + _MAX_ROWS):
        label, cells = view[row, label_column], [view[row, left], view[row, left + 1]]
        goes_on = _is_class(view[row + 1, label_column], words) and has_numbers(row + 1)
        if not label and not any(cells):
            # Past a blank row, only a missing second class or one more action is part of the grid.
            is_action = words.has(view[row + 1, label_column].text, "predicted_hint", "passive")
            if goes_on and (len(body) == 1 or (is_action and view[row + 1, left] and view[row + 1, left + 1])):
                continue
            break
        is_rate = mark_of(label.text, words) == "rate" and all(abs(cell.number) <= 1 for cell in cells)
        is_figure = is_rate or words.only(label.text, "threshold") or words.only(label.text, "derived", "cost")
        if not _is_class(label, words) or is_figure or not (any(cells) or goes_on):
            break
        body.append(row)
    return body


@dataclass
class _Grid:
    view: View
    words: Vocabulary
    axes: AxisWords
    top: int
    left: int
    label_column: int
    body: list[int]

    @classmethod
    def at(
        cls, view: View, top: int, left: int, words: Vocabulary, subjects: Sequence[str], leniently: bool
    ) -> "_Grid | None":
        """The grid under a pair of column labels."""
        if not any(view[top + down, left + step].is_value for down in (1, 2) for step in (0, 1)):
            return None
        one, other = view[top, left], view[top, left + 1]
        if not (_is_class(one, words) and _is_class(other, words)) or normalise(one.text) == normalise(other.text):
            return None
        first = top + 1 if view[top + 1, left] or view[top + 1, left + 1] else top + 2
        if not any(view[first + down, left].is_value for down in (0, 1)):
            return None
        are_priced = all(
            mark_of(cell.text, words) in MONEY and words.has(cell.text, "actual_hint") for cell in (one, other)
        )
        if view[first, left].is_label and view[first, left + 1].is_label and not are_priced:
            return None
        label_column = _label_column(view, top, first, left, words)
        if any(not view[top, each] and not view[first, each] for each in range(label_column + 2, left - 1)):
            return None
        body = _body(view, first, label_column, left, words)
        grid = cls(view, words, AxisWords(words, subjects, view.turned), top, left, label_column, body)
        if len(body) < 2:
            return None
        is_bare_square = (
            leniently
            and len(body) == 2
            and not view[first, left + 2].is_value
            and one.is_label
            and not any(mark_of(each, words) for each in grid._column_labels)
        )
        has_axis = grid.axes.is_axis(grid._column_labels, grid._above()) or grid._has_actions_across
        if not (has_axis or grid._is_square or is_bare_square):
            return None
        if len({normalise(each) for each in grid._row_labels}) > 2 and not grid._has_just_two_states:
            return None
        # Of three headings in a row, the pair is the two that are each other's opposite.
        shifted = [other.text, view[top, left + 2].text]
        return None if grid.axes.are_opposed(shifted) and not grid.axes.are_opposed(grid._column_labels) else grid

    @property
    def _column_labels(self) -> list[str]:
        return [self.view[self.top, self.left + step].text for step in (0, 1)]

    @property
    def _row_labels(self) -> list[str]:
        return [self.view[row, self.label_column].text for row in self.body]

    @property
    def _has_actions_across(self) -> bool:
        """Such as `Take the case | Decline`, over a row for the event and one for its opposite."""
        rows, axes = self._row_labels, self.axes
        has_states = len(rows) == 2 and axes.are_opposed(rows) and axes.matches_subject(rows)
        return has_states and any(axes.lean(label) < 0 for label in self._column_labels)

    @property
    def _has_just_two_states(self) -> bool:
        """Three or more actions are a rare thing to find, and a table of drivers or items is a common one."""
        view, words, labels = self.view, self.words, self._column_labels
        is_named = (
            self.axes.are_opposed(labels) or self.axes.all_say(labels) > 0 or self.axes.any_says(self._above()) > 0
        )
        are_states = is_named or all(self.axes.matches_subject([label]) for label in labels)
        neighbours = [column for column in (self.left - 1, self.left + 2) if view[self.body[0], column].is_value]
        headings = [view[self.top, each].text for each in neighbours]
        is_derived = all(
            words.has(text, "total", "derived", "threshold", "capacity", "limit") or words.only(text, "id")
            for text in headings
        )
        return are_states and is_derived

    @property
    def _is_square(self) -> bool:
        """The same two classes along both axes."""
        rows, columns = (sorted(map(normalise, each)) for each in (self._row_labels, self._column_labels))
        return rows == columns or sorted([rows, columns]) == [["n", "p"], ["n", "y"]]

    def _above(self) -> list[Cell]:
        """Labels over the two columns. One that starts further left is a title."""
        cells = (self.view.spanning((self.top - up, self.left + step)) for up in (1, 2) for step in (0, 1))
        over = (cell for cell in cells if cell.is_label and self.view.flip(cell.at)[1] > self.label_column)
        return list(dict.fromkeys(over))

    def _beside(self) -> list[Cell]:
        """Labels left of the rows' labels, or between the corner and them."""
        cells = [self.view.spanning((row, self.label_column - 1)) for row in self.body]
        cells += [self.view[row, self.label_column] for row in range(self.top + 1, self.body[0])]
        return list(dict.fromkeys(cell for cell in cells if cell.is_label))

    def _corner(self) -> list[Cell]:
        spots = [(self.top - up, self.label_column - back) for up in (0, 1) for back in (0, 1)]
        in_frame = spots if self._above() else spots[:2]
        return list(dict.fromkeys(cell for at in in_frame if (cell := self.view.spanning(at)).is_label))

    def _actual_axis(self) -> Axis | None:
        rows, columns = self._row_labels, self._column_labels
        corner = self._corner()
        has_index_name = self.body[0] > self.top + 1 and self.view[self.top + 1, self.label_column].is_label
        nearby = range(self.top - 4, self.body[-1] + 5)
        prose = [self.view[row, self.label_column - back].text for row in nearby for back in (0, 1)]
        votes = [
            self.axes.any_says(self._beside()),
            self.axes.all_say(rows),
            -self.axes.any_says(self._above()),
            -self.axes.all_say(columns),
            # Under a corner that has the rows' own name below it, the corner names the columns.
            *(self.axes.from_prose(cell.text, is_corner=True) * (-1 if has_index_name else 1) for cell in corner[:1]),
            *(self.axes.from_prose(text, is_corner=False) for text in prose if text),
        ]
        clear = {vote > 0 for vote in votes if abs(vote) >= PLAINLY}
        if not clear:
            by_subject = self.axes.matches_subject(rows) - self.axes.matches_subject(columns)
            by_subject = by_subject or self.axes.repeats_subject(rows) - self.axes.repeats_subject(columns)
            by_subject = by_subject or self.axes.are_known_opposites(rows) - self.axes.are_known_opposites(columns)
            by_verb = any(self.axes.lean(each) < 0 for each in columns) - any(self.axes.lean(each) < 0 for each in rows)
            clear = {vote > 0 for vote in ([by_subject] if by_subject else [*votes, by_verb]) if vote}
        return ("rows" if clear.pop() else "columns") if len(clear) == 1 else None

    def read(self, setting: str | None) -> _Reading | None:
        view, words, rows, columns = self.view, self.words, self._row_labels, self._column_labels
        actual = self._actual_axis()
        if setting and len(set(rows)) == 2:
            actual = "rows" if (setting == "rows") != view.turned else "columns"
        many = len({normalise(each) for each in rows}) > 2
        if (many and actual == "rows") or (view.turned and not many):
            return None
        is_sure = self.axes.is_axis(list(dict.fromkeys(rows)), self._beside() + self._corner()) or (
            many and bool(actual)
        )
        marked = all(mark_of(each, words) in MONEY and words.has(each, "actual_hint") for each in columns)
        over = [Key(cell.text) for cell in self._above() if not self.axes.lean(cell.text) or mark_of(cell.text, words)]
        key_heading = view[self.top, self.label_column - 1].text
        entries, name = [], ""
        for row, row_label in zip(self.body, rows, strict=True):
            name = view.spanning((row, self.label_column - 1)).text or name
            is_keyed = len(set(rows)) < len(rows) or role_of(key_heading, words)
            keys = (Key(name, role_of(key_heading, words), key_heading),) if is_keyed and name else ()
            for step, column_label in enumerate(columns):
                pair = Pair(column_label, row_label) if actual == "rows" else Pair(row_label, column_label)
                headings = (Key(column_label), *over) if marked else tuple(over)
                cell = view[row, self.left + step]
                entries.append(Entry(pair, cell, f"{pair.action} / {pair.state}", 0, headings, keys))
        frame = [
            view[row, each] for row in (self.top, *self.body) for each in (self.label_column, self.left, self.left + 1)
        ]
        cells = [*frame, *self._above(), *self._beside(), *self._corner()]
        corner = " ".join(cell.text for cell in self._corner())
        return _Reading(entries, cells, corner, axis_unknown=not (many or actual), is_doubtful=not is_sure)
