"""How far a table of cases reaches to the left and right."""

import numpy as np

from reportgen.model.study import Mask
from reportgen.propose.tables.anchors import anchor_of
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.view import View

_DEPTH = 1000
_LONGEST_LIST = 12
_FEW_ROWS = 5


def table_columns(view: View, row: int, start: int, first_row: int, words: Vocabulary) -> list[int]:
    """The table's columns on both sides of one of them. A narrow gap is crossed if the same rows go on beyond it."""
    span = slice(first_row, first_row + _DEPTH)
    own = view.sheet.filled[span, start] & ~view.sheet.claimed[span, start]
    unbroken = own | np.append(own[1:], False)
    span = slice(first_row, first_row + max(len(own) if unbroken.all() else int(unbroken.argmin()), 1))
    body = view.sheet.filled[span] & ~view.sheet.claimed[span]
    extent = _Extent(view, row, body[body.any(axis=1)] if body.any() else body, words)
    columns = [*reversed(extent.beside(start, -1)), start, *extent.beside(start, 1)]
    return extent.without_amounts_of_a_list(columns, start)


class _Extent:
    def __init__(self, view: View, row: int, body: Mask, words: Vocabulary) -> None:
        self.view, self.row, self.words = view, row, words
        self.depth = len(body)
        self.filled: list[int] = body.sum(axis=0).tolist()

    def beside(self, start: int, step: int) -> list[int]:
        columns, gap = list[int](), 0
        for column in range(start + step, -1 if step < 0 else len(self.filled), step):
            has_heading = self.view.spanning((self.row, column)) or (
                self.view[self.row - 1, column] and self.filled[column]
            )
            if not has_heading and (gap or 2 * self.filled[column] <= self.depth):
                gap += 1
                if gap > 1:
                    break
            elif self._lists_outcomes(column) or (gap and not self._goes_on(start, column, step)):
                break
            else:
                columns.append(column)
                gap = 0
        return columns

    def _lists_outcomes(self, column: int) -> bool:
        """Whether a column holds the labels of a table of costs or counts."""
        filled = self.filled[column]
        if filled >= _LONGEST_LIST:
            return False
        labels = [self.view[self.row + down, column] for down in range(7)]
        slots = [anchor.slot for cell in labels if cell.is_label and (anchor := anchor_of(cell.text, self.words))]
        is_short = filled < self.depth or self.depth <= 4
        return len(set(slots)) > 1 and is_short

    def _goes_on(self, start: int, column: int, step: int) -> bool:
        """Whether the column beyond a gap belongs to the same rows."""
        view, words, filled = self.view, self.words, self.filled[column]
        beyond = [each for each in range(column, column + 4 * step, step) if 0 <= each < len(self.filled)]
        if any(self._names_outcomes(each) for each in (start - 1, *beyond)):
            return False
        heading, first = view[self.row, column].text, view[self.row + 1, column].text
        if any(view[self.row, each].text == view[self.row, start].text for each in beyond):
            return False
        if words.has(heading, "scenario", "segment", "item") and filled < self.depth:
            return False
        is_flag = len(first.split()) == 1 and words.class_of(first) is not None
        is_outcome = words.has(heading, "actual", "outcome") and is_flag and filled >= _FEW_ROWS
        return is_outcome or filled == self.depth > _FEW_ROWS

    def _names_outcomes(self, column: int) -> bool:
        """As in a cost table that happens to be as long as the cases."""
        if self.depth >= _LONGEST_LIST:
            return False
        labels = [self.view[self.row + down, column].text for down in range(_LONGEST_LIST)]
        named = (self.words.outcome(text) is not None or self.words.starts_with(text, "predicted") for text in labels)
        return sum(named) > 1

    def without_amounts_of_a_list(self, columns: list[int], start: int) -> list[int]:
        """A cost list may end right before the cases start."""
        labels = columns[0] - 1
        if labels >= 0 and self._lists_outcomes(labels):
            while columns[0] < start and self.filled[columns[0]] <= self.filled[labels] < self.depth:
                columns = columns[1:]
        return columns
