"""Rows of totals and averages. A firm called Total Energies is a case, and so is a man called Max."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.study import Floats, Mask
from reportgen.model.text import normalise
from reportgen.propose.cases.profile import Profile, Row

_SUMMARY = ("total", "statistic")
_LABEL_COLUMNS = 3
_EXACTLY, _AS_ROUNDED = 1e-9, 0.0051


class Totals:
    """Asked about rows from top to bottom, and told of each one that is left out."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.sheet, self.words = profile, profile.header.sheet, profile.header.context.words
        self._left_out = np.zeros(2)
        self._section_start = 0
        self._last_total = -2

    @cached_property
    def suspects(self) -> Mask:
        """Rows with a label that the vocabulary should look at."""
        profile, sieve = self.profile, self.words.sieve(*_SUMMARY)
        suspects = np.zeros(len(profile.count), bool)
        for column in {profile.lead_column, *profile.header.columns[:_LABEL_COLUMNS]}:
            is_label = self.sheet.is_label[profile.span, column]
            in_doubt = is_label if column == profile.lead_column else is_label & ~profile.full
            if in_doubt.any():
                texts = self.sheet.texts[column][profile.span]
                suspects |= in_doubt & texts.str.contains(sieve).fill_null(False).to_numpy()
        return suspects

    @cached_property
    def _running(self) -> Floats:
        """The sum and the number of the scores above each row."""
        at = self.profile.span, self.profile.score_column
        is_number = self.sheet.kinds[at] == Kind.NUMBER
        each = np.column_stack([np.where(is_number, self.sheet.numbers[at], 0), is_number])
        return np.vstack([np.zeros(2), each.cumsum(axis=0)])

    def leave_out(self, index: int) -> None:
        self._left_out += self._running[index + 1] - self._running[index]
        self._section_start = index + 1

    def is_total(self, row: Row, follows_break: bool) -> bool:
        is_total = self._is_labelled_total(row, follows_break) or self._is_bare_total(row)
        self._last_total = row.index if is_total else self._last_total
        return is_total

    def _is_labelled_total(self, row: Row, follows_break: bool) -> bool:
        profile, words = self.profile, self.words
        labels = (cell for cell in row.cells[:_LABEL_COLUMNS] if cell.is_label and words.has(cell.text, *_SUMMARY))
        if (label := next(labels, None)) is None or (label is not row.lead and profile.full[row.index]):
            return False
        adds_up = words.has(label.text, "total", "average")
        if row.has_id:
            return words.has(label.text, "total") and self._sums_up(row, _EXACTLY)
        if self._is_amid_cases(row) and not self._sums_up(row, _AS_ROUNDED / 10) and not row.score.formula:
            return False
        if profile.is_coded and not profile.resembles[row.index]:
            return True
        if normalise(label.text) in ("max", "min") and not profile.is_coded:
            return self._last_total == row.index - 1 or (follows_break and self._next_is_suspect(row))
        if not words.without(label.text, *_SUMMARY, "probability", "score", "filler", "count_hint"):
            return True
        return adds_up and self._is_unlike_a_name(row, label.text)

    def _is_amid_cases(self, row: Row) -> bool:
        """And like them, where cases go by their names."""
        around = self.profile.resembles[max(row.index - 1, 0) : row.index + 2]
        return not self.profile.is_coded and bool(around.all()) and row.index + 1 < len(self.profile.resembles)

    def _is_unlike_a_name(self, row: Row, label: str) -> bool:
        """Whether the rest of the row, or its place, shows `North total` to be one."""
        profile, ends_block = self.profile, self._ends_block(row)
        if self._sums_up(row, _AS_ROUNDED if ends_block else _EXACTLY) or profile.width - len(row.cells) > 1:
            return True
        is_plain_case = profile.resembles[row.index] and row.score.kind == Kind.NUMBER
        if self.words.is_just(normalise(label).split()[-1], "total"):
            return ends_block or not is_plain_case
        is_beyond_a_case = row.score.kind == Kind.NUMBER and not profile.in_range(row.score)
        return ends_block and (is_beyond_a_case or profile.is_coded)

    def _is_bare_total(self, row: Row) -> bool:
        """A sum or a mean that has no label."""
        if row.lead or not self._ends_block(row) or any(cell.is_label for cell in row.cells):
            return False
        return self._sums_up(row, _EXACTLY) or (not row.score and self.profile.width > 2)

    def _ends_block(self, row: Row) -> bool:
        after = slice(row.index + 1, row.index + 2)
        return not self.profile.resembles[after].any() or self._next_is_suspect(row)

    def _next_is_suspect(self, row: Row) -> bool:
        return bool(self.suspects[row.index + 1 : row.index + 2].any())

    def _sums_up(self, row: Row, tolerance: float) -> bool:
        return row.score.kind == Kind.NUMBER and any(
            math.isclose(row.score.number, each, rel_tol=1e-9, abs_tol=tolerance) for each in self._sums(row.index)
        )

    def _sums(self, index: int) -> Iterator[float]:
        """The sum and the mean of all cases above a row, of those in its section, and of those below it."""
        above = self._running[index]
        below = self._running[-1] - self._running[index + 1]
        for total, cases in (above - self._left_out, above - self._running[self._section_start], below):
            if cases > 1:
                yield from (total, total / cases)
