"""What a case looks like in one table, learned from its first rows. Rows count from the one under the header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.study import Ints, Mask
from reportgen.propose.cases.header import Header, number_in, shape
from reportgen.sources.sheet import any_in_row
from reportgen.sources.view import Cell

_SAMPLE = 40
_USUAL_SHARE = 0.6
_CODE = r"^\s*\S*\d\S*\s*$"


@dataclass(frozen=True)
class Row:
    index: int
    cells: list[Cell]  # those that are filled
    lead: Cell
    score: Cell
    has_id: bool


class Profile:
    def __init__(self, header: Header, scored: Sequence[int]) -> None:
        self.header, self.score_column = header, scored[0]
        sheet, top = header.sheet, header.first_row
        span = self.span = slice(top, None if header.last_row is None else header.last_row + 1)
        filled = sheet.filled[span, header.columns] & ~sheet.claimed[span, header.columns]
        self.count = filled.sum(axis=1, dtype=np.int32)
        self.holds_value = any_in_row(sheet.is_value[span, header.columns])
        is_scored = self.is_scored = any_in_row(sheet.is_value[span, scored]) & (self.count > 0)
        first_scored = np.flatnonzero(is_scored)[:_SAMPLE]
        self.is_spaced = len(first_scored) > 2 and bool((np.diff(first_scored[:4]) > 1).all())
        sample = first_scored[:4] if self.is_spaced else _before_a_gap(first_scored)
        sample = sample if len(sample) else np.flatnonzero(self.count)[:_SAMPLE]
        self._sample: list[int] = (top + sample).tolist()

        usual = filled[sample].sum(axis=0) >= _USUAL_SHARE * len(sample)
        self.full = ~any_in_row(~filled[:, usual])
        self.width = int(usual.sum())
        self.lead_column = header.columns[int(usual.argmax())]
        shapes = Counter(shape(header.view[row, self.lead_column].text) for row in self._sample)
        self._shapes = {each for each, seen in shapes.items() if "9" in each and 2 * seen >= min(len(sample), 4)}
        self.is_coded = sum(seen for each, seen in shapes.items() if "9" in each) > _USUAL_SHARE * len(sample)
        numbers = [number_in(header.view[row, self.score_column]) or 0 for row in self._sample]
        self._top = 100 if 2 * sum(number > 1 for number in numbers) > len(numbers) else 1

        scores = sheet.numbers[span, self.score_column]
        self.resembles: Mask = self.full & is_scored & (scores >= 0) & (scores <= self._top)
        self.has_code = self._has_code() & (self.count > 1)
        heading = next((text for row in header.rows[::-1] if (text := sheet.texts[scored[0]][row])), "")
        self.repeats_heading: Mask = sheet.texts[scored[0]][span].eq_missing(heading).to_numpy()

    def _has_code(self) -> Mask:
        """Rows that start with a code such as `AB-104`. A bare number may be part of any table."""
        sheet, lead = self.header.sheet, self.lead_column
        if not self.is_coded or not sheet.is_label[self._sample, lead].any():
            return np.zeros(len(self.count), bool)
        is_code = sheet.texts[lead][self.span].str.contains(_CODE).fill_null(False).to_numpy()
        has_code: Mask = is_code & sheet.is_label[self.span, lead] & self.full
        return has_code

    def row(self, index: int) -> Row:
        view, row = self.header.view, self.header.first_row + index
        cells = {column: view[row, column] for column in self.header.columns}
        lead = cells[self.lead_column]
        return Row(index, list(filter(None, cells.values())), lead, cells[self.score_column], self._is_id(lead, index))

    def _is_id(self, lead: Cell, index: int) -> bool:
        if not self.is_coded or shape(lead.text) not in self._shapes:
            return bool(self.is_coded and lead.is_label and re.match(_CODE, lead.text) and self.resembles[index])
        follows_gap = index > 0 and not self.count[index - 1]
        return lead.is_label or lead.kind == Kind.TEXT or not follows_gap or bool(self.full[index])

    def starts_further_left(self, row: Row) -> bool:
        """Whether a row that is unlike a case has a label in the margin where the cases have nothing."""
        view, margin = self.header.view, self.header.columns[0] - 1
        is_margin = not any(view[each, margin] for each in self._sample[:3])
        is_like_a_case = self.resembles[row.index] and number_in(row.score) not in (0, 1)
        has_label = view[self.header.first_row + row.index, margin].is_label
        return is_margin and has_label and not (row.has_id or is_like_a_case)

    def in_range(self, score: Cell) -> bool:
        number = number_in(score)
        return number is not None and 0 <= number <= self._top

    def usual_texts(self, cell: Cell) -> set[str]:
        """What the first cases have in a cell's column."""
        return {self.header.view[row, cell.at[1]].text for row in self._sample[:12]}


def _before_a_gap(rows: Ints) -> Ints:
    """The rows before the first gap that follows at least two of them."""
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    return rows[: gaps[gaps >= 2].min(initial=len(rows))]
