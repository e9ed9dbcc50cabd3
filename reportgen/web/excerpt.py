"""The part of each sheet that mattered to a reading, with what each cell was taken for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.finding import Finding
from reportgen.model.place import Place, column_letters
from reportgen.model.study import Study, TableReading
from reportgen.model.text import clip
from reportgen.sources.sheet import Address, Sheet
from reportgen.sources.view import View

MAX_ROWS, MAX_COLUMNS = 150, 40
_SHOWN_WHOLE, _FIRST, _LAST = 14, 7, 2
_LONGEST_TEXT = 120


@dataclass(frozen=True)
class Mark:
    """`kind` is a finding's severity, a table's kind, `setting` or `unused`."""

    kind: str
    label: str
    place: Place
    labelled_at: Address


@dataclass(frozen=True)
class ShownCell:
    address: str
    text: str
    is_value: bool
    kinds: tuple[str, ...]  # of the marks that cover it
    labels: tuple[Mark, ...]


@dataclass(frozen=True)
class ShownRow:
    number: int
    cells: tuple[ShownCell | None, ...]


@dataclass(frozen=True)
class Excerpt:
    """None stands for rows or columns that are not shown."""

    sheet: str
    columns: tuple[str | None, ...]
    rows: tuple[ShownRow | None, ...]
    tables: tuple[TableReading, ...]


def excerpts(sheets: Sequence[Sheet], study: Study) -> tuple[Excerpt, ...]:
    """Those with errors come first. Of a refused workbook, unused sheets are shown too."""
    marks = [*_finding_marks(study), *_setting_marks(study), *chain.from_iterable(map(_table_marks, study.tables))]
    shown = []
    for sheet in sheets:
        own = [mark for mark in marks if mark.place.sheet == sheet.name]
        tables = tuple(table for table in study.tables if table.place.sheet == sheet.name)
        if own or tables or (study.refused and not sheet.markup.hidden and sheet.filled.any()):
            shown.append(_excerpt(sheet, own, tables))
    faulty = {mark.place.sheet for mark in marks if mark.kind == "error"}
    return tuple(sorted(shown, key=lambda each: each.sheet not in faulty))


def finding_labels(findings: Sequence[Finding]) -> dict[Finding, str]:
    """`problem 1`, `question 2`: what ties a finding's text to its cells."""
    return {
        each: f"{'question' if each.question else 'problem' if each.severity == 'error' else each.severity} {number}"
        for number, each in enumerate(dict.fromkeys(findings), 1)
    }


def _at_corner(kind: str, label: str, place: Place) -> Mark:
    return Mark(kind, label, place, (place.top, place.left))


def _finding_marks(study: Study) -> Iterator[Mark]:
    for finding, label in finding_labels(study.findings).items():
        for place in filter(None, (finding.place, *finding.more_places)):
            yield _at_corner(finding.severity, label, place)


def _setting_marks(study: Study) -> Iterator[Mark]:
    for given in study.settings.given:
        if isinstance(given.source, Place):
            yield _at_corner("setting", f"setting: {given.name}", given.source)


def _table_marks(table: TableReading) -> Iterator[Mark]:
    area = table.place
    across = table.kind == "cases" and any(use.place.left < use.place.right for use in table.uses)
    for use in sorted(table.uses, key=lambda use: not use.role):
        kind, label = (table.kind, use.role) if use.role else ("unused", "not used")
        if table.kind == "cases":
            heading = (use.place.top, area.left) if across else (area.top, use.place.left)
            yield Mark(kind, label, use.place | Place(area.sheet, *heading, *heading), heading)
        else:
            yield _at_corner(kind, label, use.place)
    for left_out in table.left_out:
        for line in left_out.first_rows:
            corners = (area.top, line, area.bottom, line) if across else (line, area.left, line, area.right)
            yield _at_corner("unused", f"left out: {left_out.reason}", Place(area.sheet, *corners))


def _excerpt(sheet: Sheet, marks: Sequence[Mark], tables: tuple[TableReading, ...]) -> Excerpt:
    areas = [table.place for table in tables]
    areas += [_with_neighbours(mark.place) for mark in marks if not any(mark.place in area for area in areas)]
    areas = areas or [_filled_area(sheet)]
    rows = _lines((mark.labelled_at[0] for mark in marks), ((each.top, each.bottom) for each in areas), MAX_ROWS)
    columns = _lines((mark.labelled_at[1] for mark in marks), ((each.left, each.right) for each in areas), MAX_COLUMNS)
    view = View(sheet)

    def shown_row(row: int) -> ShownRow:
        near = [mark for mark in marks if mark.place.top <= row <= mark.place.bottom]
        return ShownRow(row + 1, tuple(None if at is None else _cell(view, row, at, near) for at in columns))

    letters = tuple(None if at is None else column_letters(at) for at in columns)
    return Excerpt(sheet.name, letters, tuple(None if at is None else shown_row(at) for at in rows), tables)


def _with_neighbours(place: Place) -> Place:
    """A lone cell means little without the labels above it and beside it."""
    return Place(place.sheet, max(place.top - 1, 0), max(place.left - 1, 0), place.bottom, place.right + 1)


def _filled_area(sheet: Sheet) -> Place:
    rows, columns = np.flatnonzero(sheet.filled.any(axis=1)), np.flatnonzero(sheet.filled.any(axis=0))
    return sheet.place(rows[0], columns[0]) | sheet.place(rows[-1], columns[-1])


def _lines(labelled: Iterable[int], spans: Iterable[tuple[int, int]], limit: int) -> list[int | None]:
    """The rows or columns to show, with None for each gap. Where not all fit, the earlier marks come first."""
    lines = [range(first, last + 1) for first, last in spans]
    starts = [line[0] for line in lines]
    context = [at for line in lines for at in (line if len(line) <= _SHOWN_WHOLE else (*line[:_FIRST], *line[-_LAST:]))]
    wanted = list(dict.fromkeys([*starts[: limit // 4], *labelled, *context]))
    shown: list[int | None] = []
    before = None
    for at in sorted(wanted[:limit]):
        if before is not None and at > before + 1:
            shown.append(None)
        shown.append(at)
        before = at
    return shown


def _cell(view: View, row: int, column: int, marks: Sequence[Mark]) -> ShownCell:
    place = Place(view.sheet.name, row, column, row, column)
    rows, columns = view.sheet.window(place)
    cell = view[rows[0], columns[0]] if rows and columns else view[-1, -1]
    text = "(not calculated)" if cell.kind == Kind.UNSAVED else clip(cell.text, _LONGEST_TEXT)
    covering = [mark for mark in marks if mark.place.left <= column <= mark.place.right]
    labels = tuple(dict.fromkeys(mark for mark in covering if mark.labelled_at == (row, column)))
    return ShownCell(place.cell, text, cell.is_value, tuple(dict.fromkeys(mark.kind for mark in covering)), labels)
