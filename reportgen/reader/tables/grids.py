"""Grids: what really happened along one axis, and the prediction or action along the other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from reportgen.model.column import Kind
from reportgen.reader.tables.entry import Entry, Key, Pair, Table, new_table, role_of
from reportgen.reader.tables.marks import MONEY, mark_of
from reportgen.reader.view import Cell, View
from reportgen.reader.vocabulary import Vocabulary, normalise

Axis = Literal["rows", "columns"]
_CLAUSE_BREAK = re.compile(r"[,;.\\/|\n]|\b(?:and|und|et|vs|by)\b|(?<=\))|(?<=\w.[↓→])|\s{2,}")
_MAX_ROWS = 2000
_LABEL_REACH = 24
_LONGEST_AXIS_LABEL = 7
_LONGEST_CLASS_LABEL = 12


def find_grids(view: View, words: Vocabulary, subjects: Sequence[str], actual_axis: str | None) -> list[Table]:
    """`subjects` are the headings that say what the event is. A turned view finds actions that run across."""
    sheet = view.sheet
    flags = (sheet.kinds == Kind.BOOLEAN) | (sheet.is_value & ((sheet.numbers == 0) | (sheet.numbers == 1)))
    grids, taken = [], set()
    for row, column in sorted(map(view.flip, sheet.searchable(sheet.is_label | flags))):
        if (row, column) not in taken and (grid := _Grid.at(view, row, column, words, subjects)):
            grids.append(grid)
            taken |= {(each, column + step) for each in (row, *grid.body) for step in (0, 1)}
    # Grids side by side may share their row labels, so none is claimed until all are read.
    read = [(grid, grid.entries(actual_axis)) for grid in grids]
    return [grid.table(*parts) for grid, parts in read if parts]


def _is_class(cell: Cell, words: Vocabulary) -> bool:
    if cell.is_label:
        is_summary = words.only(cell.text, "total", "actual", "predicted") or normalise(cell.text) == "all"
        return len(cell.text.split()) <= _LONGEST_CLASS_LABEL and not is_summary
    return cell.kind == Kind.BOOLEAN or cell.text in ("0", "1")


@dataclass
class _Grid:
    view: View
    words: Vocabulary
    subjects: Sequence[str]
    top: int
    left: int
    label_column: int
    body: list[int]

    @classmethod
    def at(cls, view: View, top: int, left: int, words: Vocabulary, subjects: Sequence[str]) -> "_Grid | None":
        """The grid under a pair of column labels."""
        if not any(view[top + down, left + step].is_value for down in (1, 2) for step in (0, 1)):
            return None
        one, other = view[top, left], view[top, left + 1]
        if not (_is_class(one, words) and _is_class(other, words)) or normalise(one.text) == normalise(other.text):
            return None
        first = top + 1 if view[top + 1, left] or view[top + 1, left + 1] else top + 2
        if not (view[first, left].is_value or view[first + 1, left].is_value):
            return None
        reach = range(left - 1, left - _LABEL_REACH, -1)
        label_column = next((each for each in reach if view[first, each].is_label), left - 1)
        codes = {view[row, left - 1].text for row in (first, first + 1)}
        if codes in ({"0", "1"}, {"TRUE", "FALSE"}) and not view[top, left - 1].is_value:
            has_names = view[first, label_column].is_label and view[first + 1, label_column].is_label
            label_column = label_column if has_names and label_column < left - 2 else left - 1
        if any(not view[top, each] and not view[first, each] for each in range(label_column + 2, left - 1)):
            return None
        body = []
        for row in count(first):
            is_row = _is_class(view[row, label_column], words) and (view[row, left] or view[row, left + 1])
            if not is_row or len(body) == _MAX_ROWS or mark_of(view[row, label_column].text, words) == "rate":
                break
            body.append(row)
        grid = cls(view, words, subjects, top, left, label_column, body)
        if len(body) < 2 or not grid._is_axis(grid._column_labels, grid._above()):
            return None
        # Of three headings in a row, the pair is the two that are each other's opposite.
        shifted = [other.text, view[top, left + 2].text]
        return None if grid._are_opposed(shifted) and not grid._are_opposed(grid._column_labels) else grid

    @property
    def _column_labels(self) -> list[str]:
        return [self.view[self.top, self.left + step].text for step in (0, 1)]

    @property
    def _row_labels(self) -> list[str]:
        return [self.view[row, self.label_column].text for row in self.body]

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

    def _are_opposed(self, labels: Sequence[str]) -> bool:
        one, other = labels
        words = self.words
        return bool(other) and (
            {words.class_of(one), words.class_of(other)} == {True, False}
            or (words.is_negated(one) != words.is_negated(other))
            or words.relation(one, other) == -1
        )

    def _is_axis(self, labels: Sequence[str], around: Sequence[Cell]) -> bool:
        named = (
            self._any_says(around) or any(self._from_prose(cell.text, True) for cell in around) or self._all_say(labels)
        )
        return bool(named or self._matches_subject(labels) or (len(labels) == 2 and self._are_opposed(labels)))

    def _matches_subject(self, labels: Sequence[str]) -> bool:
        return any(self.words.relation(subject, label) for subject in self.subjects for label in labels)

    def _lean(self, text: str) -> int:
        """Above 0 where a label speaks of what happened, below where of a prediction; 10 for a plain word."""
        if len(text.split()) > _LONGEST_AXIS_LABEL:
            return 0
        has = self.words.has
        strong = has(text, "actual") - has(self.words.without(text, "model") or text, "predicted")
        is_flag = self.words.is_just(text, "yes")
        return 10 * strong or (has(text, "actual_hint") and not is_flag) - has(text, "predicted_hint")

    def _any_says(self, cells: Sequence[Cell]) -> int:
        return max((self._lean(cell.text) for cell in cells), key=abs, default=0)

    def _all_say(self, labels: Sequence[str]) -> int:
        leans = [self._lean(label) for label in labels]
        return min(leans, key=abs) if min(leans) > 0 or max(leans) < 0 else 0

    def _from_prose(self, text: str, is_corner: bool) -> int:
        """`Actual \\ Predicted`, or `Rows are actual, columns are predicted`. Above 0 where the rows are actual."""
        clauses = _CLAUSE_BREAK.split(text)
        words, total = self.words, 0
        for clause in clauses:
            down, across = words.has(clause, "rows"), words.has(clause, "columns")
            total += (down - across) * self._lean(" ".join(clause.split()[-_LONGEST_AXIS_LABEL:]))
        if total:
            return total * (-1 if self.view.turned else 1)
        leans = [lean for each in clauses if not mark_of(each, words) and (lean := self._lean(each))]
        if not is_corner or not leans or (len(leans) > 1 and leans[0] * leans[-1] > 0):
            return 0
        # The first name in a corner is that of the sheet's rows; a lone one heads the labels under it.
        return leans[0] * (-1 if self.view.turned and len(leans) > 1 else 1)

    def _actual_axis(self) -> Axis | None:
        rows, columns = self._row_labels, self._column_labels
        corner = self._corner()
        has_index_name = self.body[0] > self.top + 1 and self.view[self.top + 1, self.label_column].is_label
        nearby = range(self.top - 4, self.body[-1] + 5)
        prose = [self.view[row, self.label_column - back].text for row in nearby for back in (0, 1)]
        votes = [
            self._any_says(self._beside()),
            self._all_say(rows),
            -self._any_says(self._above()),
            -self._all_say(columns),
            # Under a corner that has the rows' own name below it, the corner names the columns.
            *(self._from_prose(cell.text, True) * (-1 if has_index_name else 1) for cell in corner[:1]),
            *(self._from_prose(text, False) for text in prose if text),
        ]
        clear = {vote > 0 for vote in votes if abs(vote) >= 10}
        if not clear:
            by_subject = self._matches_subject(rows) - self._matches_subject(columns)
            by_verb = any(self._lean(each) < 0 for each in columns) - any(self._lean(each) < 0 for each in rows)
            clear = {vote > 0 for vote in (*votes, by_subject, by_verb) if vote}
        return ("rows" if clear.pop() else "columns") if len(clear) == 1 else None

    def entries(self, setting: str | None) -> tuple[list[Entry], list[Cell], str, Axis | None, bool] | None:
        view, words, rows, columns = self.view, self.words, self._row_labels, self._column_labels
        actual = self._actual_axis()
        if setting and len(set(rows)) == 2 and not actual:
            actual = "rows" if (setting == "rows") != view.turned else "columns"
        many = len({normalise(each) for each in rows}) > 2
        if (many and actual == "rows") or (view.turned and not many):
            return None
        is_sure = self._is_axis(list(dict.fromkeys(rows)), self._beside() + self._corner()) or (many and bool(actual))
        marked = all(mark_of(each, words) in MONEY and words.has(each, "actual_hint") for each in columns)
        over = [Key(cell.text) for cell in self._above() if not self._lean(cell.text) or mark_of(cell.text, words)]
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
        return entries, cells, corner, "columns" if many else actual, is_sure

    def table(self, entries: list[Entry], cells: list[Cell], corner: str, actual: Axis | None, is_sure: bool) -> Table:
        table = new_table(entries, cells, corner)
        table.axis_unknown, table.is_doubtful = actual is None, not is_sure
        return table
