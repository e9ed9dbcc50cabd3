"""Which rows under a header are cases, and why each of the others is not."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.model.column import Kind
from reportgen.model.settings import setting_key
from reportgen.model.study import Ints, LeftOut, Mask
from reportgen.reader.cases.header import Header, shape
from reportgen.reader.problems import SHOWN_PLACES, quote
from reportgen.reader.tables.anchors import anchor_of
from reportgen.reader.view import Cell
from reportgen.reader.vocabulary import normalise

BLANK, HEADING, TOTAL, NOTE, END = "blank", "repeated heading", "total or average", "note or title", "end"
_SAMPLE = 200
# A quick sieve for labels that the vocabulary should look at.
_MAY_BE_SUMMARY = (
    r"(?i)tota|sum|som|aver|avg|mean|medi|\bmin|\bmax|st.?d|count|gesamt|mittel|durch|anzahl|moyen|overall"
)


@dataclass(frozen=True)
class Body:
    rows: Ints
    last_row: int
    left_out: tuple[LeftOut, ...]
    restarts: tuple[int, ...]  # rows where the headings stand again


class RowSorter:
    """Whole columns settle the ordinary rows at once, and only the odd ones are looked at singly."""

    def __init__(self, header: Header, scored: Sequence[int]) -> None:
        self.header, self.scored, self.view, self.words = header, scored, header.view, header.context.words
        sheet = self.sheet = header.sheet
        self.top = header.first_row
        span = slice(self.top, None if header.last_row is None else header.last_row + 1)
        self.filled = sheet.filled[span, header.columns] & ~sheet.claimed[span, header.columns]
        self.count = self.filled.sum(axis=1, dtype=np.int32)
        self.valued = sheet.is_value[span, scored].any(axis=1) & (self.count > 0)
        sample = self.top + np.flatnonzero(self.valued)[:_SAMPLE]
        sample = sample[: _first_gap(sample)] if len(sample) else np.array([self.top])
        usual = sheet.filled[sample][:, header.columns].mean(axis=0) >= 0.6
        self.full = self.filled[:, usual].all(axis=1)
        self.width = int(usual.sum())
        self.lead = header.columns[int(usual.argmax())]
        shapes = Counter(shape(self.view[row, self.lead].text) for row in sample[:40].tolist())
        self.shapes = set(list(shapes)[:1]) | {each for each, seen in shapes.items() if seen > 1}
        self.coded = all("9" in each for each in self.shapes)
        self.odd = self._odd_rows(span)

    def _odd_rows(self, span: slice) -> Mask:
        sheet, lead = self.sheet, self.lead
        after_gap = np.append(False, self.count[:-1] == 0)
        odd = ~sheet.filled[span, lead] | (self.count == 1) & (self.width > 1)
        odd |= sheet.is_label[span, self.scored[0]] & (after_gap | (self.width == 1))
        odd |= sheet.texts[self.scored[0]][span].eq_missing(self._raw_heading()).to_numpy()
        texts = sheet.texts[lead][span]
        wordy = texts.str.contains(r"^\D*$|\s") if self.coded else pl.Series(after_gap | ~self.full | ~self.valued)
        odd |= (wordy | texts.str.contains(_MAY_BE_SUMMARY)).fill_null(False).to_numpy() & sheet.is_label[span, lead]
        for column in self.header.columns[:3]:
            odd |= ~self.full & sheet.texts[column][span].str.contains(_MAY_BE_SUMMARY).fill_null(False).to_numpy()
        return odd & (self.count > 0)  # type: ignore[no-any-return]

    def _raw_heading(self) -> str | None:
        texts = self.sheet.texts[self.scored[0]]
        return next((texts[row] for row in self.header.rows[::-1] if texts[row]), None)

    def body(self) -> Body:
        is_case = self.count > 0
        reasons: dict[str, list[int]] = defaultdict(list)
        end = len(is_case)
        self.is_case = is_case
        self.last_plain = int(np.flatnonzero(self.valued & ~self.odd).max(initial=-1))
        for index in np.flatnonzero(self.odd).tolist():
            reason = self._reason(index)
            if reason == END:
                end = index
                break
            if reason:
                is_case[index] = False
                reasons[reason].append(index)
        rows = np.flatnonzero(is_case[:end])
        # Text after the last case and a gap belongs to whatever comes next.
        last = max([*rows[-1:].tolist(), *reasons[TOTAL], 0])
        while last + 1 < end and self.count[last + 1]:
            last += 1
        true_rows = self.sheet.rows[self.top :]
        blank = np.flatnonzero(self.count[: last + 1] == 0)
        skipped = int(true_rows[last] - true_rows[0]) - last
        left_out = [LeftOut(BLANK, len(blank) + skipped, tuple(true_rows[blank[:SHOWN_PLACES]].tolist()))]
        for reason, indexes in reasons.items():
            inside = [index for index in indexes if index <= last]
            left_out.append(LeftOut(reason, len(inside), tuple(true_rows[inside[:SHOWN_PLACES]].tolist())))
        restarts = tuple(self.top + index for index in reasons[HEADING])
        return Body(self.top + rows, self.top + last, tuple(each for each in left_out if each.count), restarts)

    def _reason(self, index: int) -> str | None:
        row, view = self.top + index, self.view
        lead, score = view[row, self.lead], view[row, self.scored[0]]
        if lead.text and shape(lead.text) in self.shapes and self.full[index] and score.is_value and self.coded:
            return None
        cells = [view[row, column] for column in self.header.columns if view[row, column]]
        if any(all(normalise(cell.text) == normalise(view[top, cell.at[1]].text) for cell in cells) and cells[0].is_label
               for top in self.header.rows):  # fmt: skip
            return HEADING
        if self._is_total(index, lead, score, cells):
            return TOTAL
        after_gap = index > 0 and not self.count[index - 1]
        like_a_case = bool(lead) and shape(lead.text) in self.shapes
        if len(cells) == 1 and cells[0].is_label and cells[0] is not score or (self.width == 1 and score.is_label):
            is_prose = len(cells[0].text.split()) > 3 or cells[0].text.endswith(":")
            is_prose |= bool(self.words.pattern("note").match(normalise(cells[0].text)))
            is_apart = after_gap and index > self.last_plain and not self.coded
            is_lone_case = score.is_label or like_a_case or (self.coded and re.fullmatch(r"\S*\d\S*", cells[0].text))
            return NOTE if is_prose or is_apart or not is_lone_case else None
        if like_a_case and self.coded:
            return None
        follows_text = index > 0 and not self.is_case[index - 1]
        if any(anchor_of(cell.text, self.words) for cell in cells[:2] if cell.is_label) and (
            follows_text or index > self.last_plain
        ):
            return END
        if all(cell.is_label for cell in cells) and (
            follows_text or len(cells) < self.width and index > self.last_plain
        ):
            heads_a_table = len(cells) > 1 and index + 1 < len(self.count) and self.valued[index + 1 : index + 3].any()
            is_note = self.words.has(cells[0].text, "note") or cells[0].text.endswith(":")
            return NOTE if is_note or (not heads_a_table and index < self.last_plain) else END
        if (
            index > self.last_plain
            and lead.is_label
            and (self.coded or not self.full[index] or self._is_a_figure(lead))
        ):
            if self._is_a_figure(lead) or (follows_text and not self.full[index]):
                return END
            if follows_text and self.width < 3:
                message = f"{lead.place} holds {quote(lead.text)} below the cases. Is that row a case?"
                above = self.header.place | self.sheet.place(row - 1, self.lead)
                with_it = self.header.place | self.sheet.place(self.top + len(self.count) - 1, self.lead)
                if self.header.last_row is None or not self.header.context.settings.cases_range.count("!"):  # type: ignore[union-attr]
                    self.header.context.problems.ask(
                        "row_unclear", lead.place, message, "cases_range", [str(above), str(with_it)]
                    )
                    return END
        return None

    def _is_a_figure(self, label: Cell) -> bool:
        about = (
            "threshold",
            "rate",
            "count",
            "cost",
            "benefit",
            "derived",
            "statistic",
            "total",
            "note",
            "probability",
        )
        return self.words.has(label.text, *about) or label.text.endswith(":") or setting_key(label.text) is not None

    def _is_total(self, index: int, lead: Cell, score: Cell, cells: Sequence[Cell]) -> bool:
        """A firm called Total Energies is a case, and so is a man called Max, unless the number gives them away."""
        words = self.words
        label = cells[0] if cells[0].is_label else None
        if label is None:
            # A sum or mean without a label.
            return (
                not lead
                and index >= self.last_plain
                and (self._sums_up(index, score) or (not score and self.width > 2))
            )
        if not words.has(label.text, "total", "statistic"):
            return False
        if not self.full[index] or not score.is_value or self._sums_up(index, score):
            return label.at[1] <= self.lead or not lead
        is_bare = words.only(label.text, "total", "statistic", "probability") or words.only(
            label.text, "statistic", "probability"
        )
        is_name = normalise(label.text) in ("max", "min") and not self.coded
        return (is_bare and not is_name and (self.coded or index > self.last_plain)) or (
            self.coded and "9" not in shape(label.text)
        )

    def _sums_up(self, index: int, score: Cell) -> bool:
        if score.kind != Kind.NUMBER:
            return False
        above = np.flatnonzero(self.is_case[:index] & self.valued[:index])
        since_last = above[above > np.flatnonzero(~self.is_case[:index] & (self.count[:index] > 0)).max(initial=-1)]
        for rows in (above, since_last):
            numbers = self.sheet.numbers[self.top + rows, score.at[1]]
            if len(rows) > 1 and any(
                math.isclose(score.number, each, rel_tol=1e-9) for each in (numbers.sum(), numbers.mean())
            ):
                return True
        return False


def _first_gap(rows: Ints) -> int:
    """How many of these rows come before the first gap that follows at least three of them."""
    gaps = np.flatnonzero(np.diff(rows) > 1) + 1
    return int(gaps[gaps >= 2].min(initial=len(rows)))
