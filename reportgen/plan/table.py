"""The rows and columns that a plan's ranges give. It is the same table for proposing and for loading."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.place import Place
from reportgen.model.problems import SHOWN_PLACES
from reportgen.model.settings import is_formula, is_none
from reportgen.model.study import Ints, LeftOut, Mask
from reportgen.plan.column_values import Categories, Parsed, categories, parse
from reportgen.plan.headings import Headings
from reportgen.plan.ranges import is_whole_sheet
from reportgen.sources.sheet import Sheet, any_in_row
from reportgen.sources.view import Cell, View

BLANK, HEADING, TOTAL, NOTE = "blank", "repeated heading", "total or average", "note or title"
REPEATED = "repeated whole"
_BY_NUMBER = re.compile(r"(?s)(\d+)(?:: (.*))?")


@dataclass(frozen=True)
class Outline:
    """Where a table stands. A mark names rows by their first cell, `Total`, or one row by number, `57` or `57: Sum`."""

    areas: tuple[Place, ...]
    heading_rows: tuple[int, ...] = ()
    is_across: bool = False
    end_marks: tuple[str, ...] = ()
    skip_marks: tuple[str, ...] = ()


class Part:
    """One range of a table. Rows and columns are positions in its sheet."""

    def __init__(self, sheet: Sheet, area: Place, heading_rows: int, outline: Outline) -> None:
        self.sheet, self.view = sheet, View(sheet)
        rows, self._window = sheet.window(area)
        occupied = any_in_row(sheet.filled[:, self._window.start : self._window.stop])
        top = rows.start + int(occupied[rows.start :].argmax()) if is_whole_sheet(area) else rows.start
        self.first_row = min(top + heading_rows, rows.stop)
        ends = self.marked(outline.end_marks)
        stop = min([rows.stop, *ends[ends >= self.first_row][:1].tolist()])
        is_row = occupied.copy()
        is_row[: self.first_row] = is_row[stop:] = False
        skipped = self.marked(outline.skip_marks)
        self._skipped = skipped[is_row[skipped]]
        is_row[self._skipped] = False
        self.rows: Ints = np.flatnonzero(is_row).astype(np.int32)
        self._last_row = max([self.first_row, *self.rows[-1:].tolist(), *self._skipped[-1:].tolist()])
        self._blank = self.first_row + np.flatnonzero(~occupied[self.first_row : self._last_row])
        is_used = any_in_row(sheet.filled[top : self._last_row + 1, self._window.start : self._window.stop].T)
        columns = [column for column, used in zip(self._window, is_used, strict=True) if used]
        self.headings = Headings(self.view, range(top, self.first_row), columns)
        self.place = sheet.place(top, min(columns, default=0)) | sheet.place(self._last_row, max(columns, default=0))
        # The row just past a closed range, unless the plan says what that is.
        self.next_row = stop if occupied[stop : stop + 1].any() and stop not in ends and stop not in skipped else None

    def first_cell(self, row: int) -> Cell:
        cells = (self.view.even_if_claimed((row, column)) for column in self._window)
        return next(filter(None, cells), self.view[row, -1])

    def mark(self, row: int) -> str:
        """The mark that names this row and no other."""
        return f"{self.sheet.rows[row] + 1}: {self.first_cell(row).text}"

    def marked(self, marks: Sequence[str]) -> Ints:
        sheet, numbered = self.sheet, {mark: _BY_NUMBER.fullmatch(mark) for mark in marks}
        found = []
        for number, text in (each.groups() for each in numbered.values() if each):
            row = int(np.searchsorted(sheet.rows, int(number) - 1))
            if sheet.rows[row : row + 1].tolist() == [int(number) - 1] and text in (None, self.first_cell(row).text):
                found.append(row)
        if labels := [mark for mark, each in numbered.items() if not each]:
            is_first = np.ones(len(sheet.rows), bool)
            for column in self._window:
                rows = np.flatnonzero(is_first & (sheet.kinds[:, column] == Kind.TEXT))
                found += rows[sheet.texts[column].gather(rows).str.strip_chars().is_in(labels).to_numpy()].tolist()
                is_first &= ~sheet.filled[:, column]
        return np.unique(np.array(found, np.int64))

    @cached_property
    def left_out(self) -> tuple[LeftOut, ...]:
        sheet, headings = self.sheet, {self.first_cell(row).text for row in self.headings.rows}
        rows: dict[str, list[int]] = {BLANK: self._blank.tolist(), HEADING: [], TOTAL: [], NOTE: []}
        holds_value = any_in_row(sheet.is_value[self._skipped][:, self.headings.columns])
        for row, has_figures in zip(self._skipped.tolist(), holds_value, strict=True):
            rows[TOTAL if has_figures else HEADING if self.first_cell(row).text in headings else NOTE].append(row)
        # A sheet keeps only the first few of a long run of empty rows.
        unkept = int(sheet.rows[self._last_row] - sheet.rows[self.first_row]) - (self._last_row - self.first_row)
        return tuple(
            LeftOut(reason, len(each) + unkept * (reason == BLANK), tuple(sheet.rows[each[:SHOWN_PLACES]].tolist()))
            for reason, each in rows.items()
            if each
        )

    def column(self, index: int | None, heading: str) -> Column:
        if index is not None:
            return self.sheet.column(index, self.rows, heading)
        size = len(self.rows)
        return Column(np.zeros(size, np.uint8), np.zeros(size), pl.Series(dtype=pl.String).clear(size), heading)


@dataclass(frozen=True, eq=False)
class Table:
    """Its columns are keyed as in the first part. Later parts are matched by heading, or else by position."""

    parts: tuple[Part, ...]
    _kept: dict[tuple[object, ...], Parsed | Categories] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self._starts[-1])

    @property
    def place(self) -> Place:
        return self.parts[0].place

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *(len(part.rows) for part in self.parts)])

    @cached_property
    def part_of(self) -> Ints:
        return np.repeat(np.arange(len(self.parts), dtype=np.int16), np.diff(self._starts))

    @cached_property
    def _matching(self) -> tuple[dict[int, str], list[dict[int, int]]]:
        """The headings of all parts, and for each part its own column under each."""
        first = self.parts[0].headings
        headings, own = dict(first.texts), [{column: column for column in first.columns}]
        for part in self.parts[1:]:
            if not part.headings.rows:
                own.append(dict(zip(first.columns, part.headings.columns, strict=False)))
                continue
            own.append({})
            for column, text in part.headings.texts.items():
                alike = (index for index, each in headings.items() if each.casefold() == text.casefold())
                index = next((each for each in alike if each not in own[-1]), max(headings) + 1)
                headings.setdefault(index, text)
                own[-1][index] = column
        return headings, own

    @property
    def headings(self) -> dict[int, str]:
        return self._matching[0]

    def _pieces(self, index: int) -> list[tuple[Part, int | None]]:
        return [(part, own.get(index)) for part, own in zip(self.parts, self._matching[1], strict=True)]

    @cached_property
    def columns(self) -> dict[int, Column]:
        return {index: self._column(index, heading) for index, heading in self.headings.items()}

    def _column(self, index: int, heading: str) -> Column:
        pieces = [part.column(own, heading) for part, own in self._pieces(index)]
        if len(pieces) == 1:
            return pieces[0]
        return replace(
            next(piece for piece in pieces if piece.place),
            kinds=np.concatenate([piece.kinds for piece in pieces]),
            numbers=np.concatenate([piece.numbers for piece in pieces]),
            texts=pl.concat([piece.texts for piece in pieces]),
        )

    def without(self, cases: Ints) -> "Table":
        """The same table less some rows, which are then listed as repeated."""
        parts = []
        for part, start in zip(self.parts, self._starts.tolist(), strict=False):
            own = cases[(cases >= start) & (cases < start + len(part.rows))] - start
            parts.append(fewer := copy(part))
            fewer.rows = np.delete(part.rows, own)
            first = tuple(part.sheet.rows[part.rows[own[:SHOWN_PLACES]]].tolist())
            fewer.left_out = part.left_out + (LeftOut(REPEATED, len(own), first),) * bool(len(own))
        return Table(tuple(part for part in parts if len(part.rows)))

    def named(self, name: str) -> list[int]:
        return self.parts[0].headings.named(name, self.headings)

    def name_of(self, index: int) -> str:
        """How a setting names this column."""
        heading = self.headings[index]
        is_plain = self.named(heading) == [index] and not (is_formula(heading) or is_none(heading))
        return heading if is_plain else self.parts[0].headings.letter(index)

    def heading_place(self, index: int) -> Place:
        part, own = next((part, own) for part, own in self._pieces(index) if own is not None)
        return part.sheet.place(max(part.headings.rows, default=part.first_row), own)

    def cell(self, index: int, case: int) -> Place:
        turn = int(np.searchsorted(self._starts, case, "right")) - 1
        part, own = self._pieces(index)[turn]
        return part.sheet.place(
            int(part.rows[case - self._starts[turn]]), part.headings.columns[0] if own is None else own
        )

    def filled(self, index: int) -> Mask:
        return np.concatenate([
            np.zeros(len(part.rows), bool) if own is None else part.sheet.filled[:, own][part.rows]
            for part, own in self._pieces(index)
        ])  # fmt: skip

    def shown_as_percent(self, index: int) -> Mask:
        return np.concatenate([part.sheet.percent_cells(own or 0)[part.rows] for part, own in self._pieces(index)])

    def parsed(self, index: int, decimal_mark: str | None, are_probabilities: bool = False) -> Parsed:
        if not isinstance(found := self._kept.get(key := (index, decimal_mark, are_probabilities)), Parsed):
            found = self._kept[key] = parse(self.columns[index], decimal_mark, are_probabilities)
        return found

    def categories(self, index: int) -> Categories:
        if not isinstance(found := self._kept.get((index,)), Categories):
            found = self._kept[(index,)] = categories(self.columns[index])
        return found
