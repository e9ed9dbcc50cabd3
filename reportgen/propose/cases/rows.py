"""Which rows under a header are cases, and why each of the others is not."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.problems import quote
from reportgen.model.settings import setting_key
from reportgen.model.study import Ints, Mask
from reportgen.model.text import normalise
from reportgen.plan.ranges import range_text
from reportgen.propose.cases.header import number_in
from reportgen.propose.cases.profile import Profile, Row
from reportgen.propose.cases.totals import Totals
from reportgen.propose.tables.anchors import anchor_of
from reportgen.sources.view import Cell

CASE, HEADING, TOTAL, NOTE, END = "case", "heading", "total", "note", "end"
_LOOK_AHEAD = 12
_LAST_GAPS = 50
_LAST_ROWS = 30
_MANY = 2000
_FIGURES = ("threshold", "rate", "count", "cost", "benefit", "derived", "statistic", "total", "note", "probability")


@dataclass(frozen=True)
class Body:
    rows: Ints
    last_row: int
    restarts: tuple[int, ...]  # rows where the headings stand again


class RowSorter:
    """Whole columns settle the ordinary rows at once, and only the odd ones are looked at singly."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self.header, self.words = profile, profile.header, profile.header.context.words
        self.is_case = profile.count > 0
        self.totals = Totals(profile)
        self.occupied = np.flatnonzero(profile.count)
        self.has_sections = False
        self.headings = [
            {column: normalise(self.header.view[row, column].text) for column in self.header.columns}
            for row in self.header.rows
        ]

    def body(self) -> Body:
        reasons: dict[str, list[int]] = defaultdict(list)
        end = len(self.is_case)
        odd = self._odd_rows()
        for index in np.flatnonzero(odd | np.append(False, odd[:-1] & self.is_case[1:])).tolist():
            # An ordinary row is in doubt only where a note or a total stands between it and the cases.
            if not odd[index] and (self.is_case[index - 1] or index < self._near_the_end):
                continue
            if (reason := self._reason(self.profile.row(index))) == END:
                end = index
                break
            if reason != CASE:
                self.is_case[index] = False
                self.totals.leave_out(index)
                reasons[reason].append(index)
        rows = np.flatnonzero(self.is_case[:end])
        # Text after the last case and a gap belongs to whatever comes next.
        last = max([*rows[-1:].tolist(), *reasons[TOTAL], 0])
        while last + 1 < end and self.profile.count[last + 1]:
            last += 1
        top = self.header.first_row
        restarts = tuple(top + index for index in reasons[HEADING])
        return Body(top + rows, top + last, restarts)

    @property
    def _near_the_end(self) -> int:
        return int(self.occupied[-_LAST_GAPS:][0])

    def _odd_rows(self) -> Mask:
        profile = self.profile
        after_gap = np.append(False, profile.count[:-1] == 0) & self.is_case
        # Of a table with a gap after every row, only the last gaps can be its end.
        after_gap[np.flatnonzero(after_gap & (profile.is_scored | profile.full))[:-_LAST_GAPS]] = False
        unscored = ~profile.is_scored & ~profile.has_code & self.is_case
        if unscored.sum() > _MANY:
            unscored &= profile.count == 1  # The others are bad cells, which are reported as a whole.
        ends_block = np.append(profile.count[1:] == 0, True) & ~profile.full
        odd: Mask = after_gap | unscored | ends_block | profile.repeats_heading | self.totals.suspects
        odd[self.occupied[:1]] = odd[self.occupied[-_LAST_ROWS:]] = True
        odd &= self.is_case
        return odd

    def _reason(self, row: Row) -> str:
        if row.has_id and row.lead is not row.score and not self.totals.suspects[row.index]:
            return CASE
        if any(all(normalise(cell.text) == each[cell.at[1]] for cell in row.cells) for each in self.headings):
            return HEADING if row.cells[0].is_label else CASE
        if all(re.fullmatch(r"[-=_*~. ]{3,}", cell.text) for cell in row.cells):
            return NOTE
        follows_break = row.index > 0 and not self.is_case[row.index - 1]
        if follows_break and not row.has_id and self._heads_a_table(row):
            return self._new_headings(row)
        if follows_break and self.profile.starts_further_left(row) and not self._cases_follow(row):
            return END
        if self.totals.is_total(row, follows_break):
            return TOTAL
        if row.has_id:
            return CASE
        if len(row.cells) == 1 and row.cells[0].is_label:
            return self._lone_text(row, follows_break)
        return self._after_break(row) if follows_break else self._after_case(row)

    def _new_headings(self, row: Row) -> str:
        names_scores = any(self.words.has(cell.text, "probability", "score") for cell in row.cells)
        return self._ask(row) if self._cases_follow(row) and not names_scores else END

    def _lone_text(self, row: Row, follows_break: bool) -> str:
        """A note, a section's title, or a case that has nothing but its name."""
        (cell,) = row.cells
        length, more_cases = len(cell.text.split()), self._cases_follow(row)
        if ":" in cell.text or self.words.starts_with(cell.text, "note") or length > (6 if more_cases else 3):
            return NOTE
        if follows_break and not more_cases:
            return NOTE
        if cell is row.score:
            return CASE
        self.has_sections |= row.index == 0
        is_title = self.profile.is_coded or self.has_sections or follows_break
        return NOTE if is_title else CASE

    def _after_case(self, row: Row) -> str:
        if self._cases_follow(row):
            return CASE
        is_unlike = self.profile.is_coded or not self.profile.full[row.index]
        is_figure = self._is_figure(row.lead, in_part=is_unlike and not self._holds_data(row))
        is_foreign = is_figure or self._names_an_outcome(row)
        return END if is_foreign or (is_unlike and self._heads_a_table(row)) else CASE

    def _after_break(self, row: Row) -> str:
        profile, more_cases = self.profile, self._cases_follow(row)
        if self._names_an_outcome(row) and not more_cases:
            return END
        if self._is_figure(row.lead, in_part=profile.is_coded or not profile.resembles[row.index]):
            return NOTE if more_cases else END
        if more_cases:
            return CASE if row.score.is_value or self._holds_data(row) else NOTE
        if not profile.in_range(row.score):
            return CASE if profile.full[row.index] and self._holds_data(row) and not profile.is_coded else END
        if profile.is_coded and row.lead is not row.score:
            is_like_a_case = profile.width > 2 and profile.full[row.index] and number_in(row.score) not in (0, 1)
            return self._ask(row) if is_like_a_case else END
        if profile.full[row.index] and (profile.width > 2 or profile.is_spaced or not row.lead.is_label):
            return CASE
        return END if profile.width - len(row.cells) > 1 else self._ask(row)

    def _ask(self, row: Row) -> str:
        header, cell = self.header, row.cells[0]
        if header.is_bounded:
            return NOTE if self._heads_a_table(row) else CASE

        def down_to(index: int) -> Place:
            return header.place | header.sheet.place(header.first_row + index, header.columns[0])

        last_case = int(np.flatnonzero(self.is_case[: row.index]).max(initial=0))
        choices = [
            Option("The cases end above it", {"cases_range": range_text(down_to(last_case))}),
            Option("They go on to the last row", {"cases_range": range_text(down_to(int(self.occupied[-1])))}),
        ]
        message = f"{cell.place} holds {quote(cell.text)} below the cases. Do the cases go on from there?"
        header.context.problems.ask("row_unclear", cell.place, message, "cases_range", choices)
        return END

    def _cases_follow(self, row: Row) -> bool:
        start = int(np.searchsorted(self.occupied, row.index, "right"))
        ahead = self.occupied[start : start + _LOOK_AHEAD]
        if not (self.profile.resembles[ahead].any() or self.profile.has_code[ahead].any()):
            return False
        for index in ahead.tolist():
            if self.profile.has_code[index]:
                return True
            later = self.profile.row(index)
            if self._names_an_outcome(later):
                return False
            is_like_a_case = self.profile.resembles[index] and (later.has_id or not self.profile.is_coded)
            if is_like_a_case and not self._is_figure(later.lead):
                return True
        return False

    def _names_an_outcome(self, row: Row) -> bool:
        """As in a table of costs or counts. `Miss Jones` is a case, so an everyday word is not enough."""
        label = row.cells[0]
        if not label.is_label or self.words.starts_with(label.text, "actual", "predicted"):
            return label.is_label and not (self.profile.resembles[row.index] and number_in(row.score) not in (0, 1))
        anchor = anchor_of(label.text, self.words)
        return anchor is not None and (anchor.is_textbook or not self.profile.resembles[row.index])

    def _heads_a_table(self, row: Row) -> bool:
        over_values = self.profile.holds_value[row.index + 1 : row.index + 2].any()
        are_labels = len(row.cells) > 1 and all(cell.is_label for cell in row.cells)
        return bool(over_values) and are_labels and not self._holds_data(row)

    def _holds_data(self, row: Row) -> bool:
        """Whether the cells after the first have something that a heading or a note would not."""
        words = self.words
        is_missing = words.is_just(row.score.text, "unknown") and row.lead
        return bool(is_missing) or any(cell.text in self.profile.usual_texts(cell) for cell in row.cells[1:])

    def _is_figure(self, label: Cell, in_part: bool = False) -> bool:
        """`Threshold`; `in_part` also takes a label such as `Agreed threshold`, which could be a firm's name."""
        if not label.is_label or label.text.casefold() in ("max", "min"):
            return False
        if label.text.endswith(":") or setting_key(label.text):
            return True
        return self.words.has(label.text, *_FIGURES) and (in_part or not self.words.without(label.text, *_FIGURES))
