"""The sheets as grids: the cells that matter, with what each was taken for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.finding import Finding
from reportgen.model.place import Place, column_letters
from reportgen.model.study import Ints, Study, TableReading
from reportgen.model.text import clip
from reportgen.render.wording import Wording
from reportgen.sources.sheet import Address, Sheet
from reportgen.web.cell_text import held_at, shown_at

MAX_SHEETS, MAX_ROWS, MAX_COLUMNS = 4, 80, 30  # at first; the rest open on request
_FIRST_CASES, _LAST_CASES = 6, 2
_OPENED_AT_ONCE = 30
_LONGEST_TEXT = 120


@dataclass(frozen=True)
class Mark:
    """`kind` is a table's kind, `question`, a finding's severity, `setting` or `unused`."""

    kind: str
    label: str
    place: Place
    labelled_at: Address

    @classmethod
    def at(cls, kind: str, label: str, place: Place) -> "Mark":
        return cls(kind, label, place, (place.top, place.left))


@dataclass(frozen=True)
class ShownCell:
    id: str
    address: str
    text: str
    is_value: bool
    kinds: tuple[str, ...]  # of the marks that cover it, and `struck` or `hidden`
    labels: tuple[Mark, ...]


@dataclass(frozen=True)
class Gap:
    """Rows or columns that are not shown. `id` is the cell that opens the first of them."""

    id: str
    first: str
    last: str


@dataclass(frozen=True)
class ShownRow:
    number: int
    cells: tuple[ShownCell | None, ...]


@dataclass(frozen=True)
class Grid:
    """A sheet that is not open has no rows."""

    id: str
    name: str
    file: str
    is_hidden: bool
    notes: tuple[str, ...] = ()
    columns: tuple[str | Gap, ...] = ()
    rows: tuple[ShownRow | Gap, ...] = ()


def cell_id(sheet: int, row: int, column: int) -> str:
    """How a form names a cell. Sheets are numbered through all the files of the study."""
    return f"{sheet}.{row}.{column}"


def cell_of(id: str, sheets: Sequence[Sheet]) -> tuple[Sheet, Place] | None:
    try:
        number, row, column = map(int, id.split("."))
        sheet = sheets[number]
    except (ValueError, IndexError):
        return None
    return sheet, _place(sheet, row, column)


def is_on(sheet: Sheet, place: Place) -> bool:
    return (place.file, place.sheet) == (sheet.file, sheet.name)


def marks_of(study: Study, findings: Mapping[Finding, str], pointed_at: Sequence[Mark]) -> list[Mark]:
    """`pointed_at` are the cells that the plan's fields name, whose labels take the place of the tables' own."""
    taken = {mark.place for mark in pointed_at}
    drivers = (driver.place for scenario in study.scenarios for driver in scenario.drivers)
    of_tables = chain.from_iterable(map(_table_marks, study.tables))
    given = ((each.name, each.source) for each in study.settings.given if isinstance(each.source, Place))
    others = [
        *(Mark.at("setting", name.lower(), place) for name, place in given),
        *of_tables,
        *(Mark.at("setting", "driver", place) for place in drivers),
    ]
    return [*_finding_marks(findings), *pointed_at, *(mark for mark in others if mark.place not in taken)]


def grids(sheets: Sequence[Sheet], words: Wording, marks: Sequence[Mark], opened: Sequence[str]) -> list[Grid]:
    """Those with a question or a problem come first, and then those that were used."""
    asked_for = [found[1] for id in opened if (found := cell_of(id, sheets))]

    def rank(sheet: Sheet) -> int | None:
        kinds = {mark.kind for mark in marks if is_on(sheet, mark.place)}
        if kinds & {"question", "error"}:
            return 0
        if kinds:
            return 1 if "costs" in kinds else 2 if "cases" in kinds else 3
        return 4 if words.study.refused and not sheet.markup.hidden else None

    ranked = sorted((standing, number) for number, sheet in enumerate(sheets) if (standing := rank(sheet)) is not None)
    numbers = [number for _, number in ranked[:MAX_SHEETS]]
    numbers += [number for number, sheet in enumerate(sheets) if any(is_on(sheet, place) for place in asked_for)]
    shown = [_grid(number, sheets[number], words, marks, asked_for) for number in dict.fromkeys(numbers)]
    closed = [(number, sheet) for number, sheet in enumerate(sheets) if number not in numbers]
    return shown + [Grid(cell_id(number, 0, 0), each.name, each.file, each.markup.hidden) for number, each in closed]


def _finding_marks(findings: Mapping[Finding, str]) -> Iterator[Mark]:
    for finding, label in findings.items():
        for place in filter(None, (finding.place, *finding.more_places)):
            yield Mark.at("question" if finding.question else finding.severity, label, place)


def _table_marks(table: TableReading) -> Iterator[Mark]:
    area, has_headings = table.place, table.kind in ("cases", "outcomes")
    across = has_headings and any(use.place.left < use.place.right for use in table.uses)
    for use in table.uses:
        kind, label = (table.kind, use.role) if use.role else ("unused", "")
        if has_headings:
            heading = (use.place.top, area.left) if across else (area.top, use.place.left)
            yield Mark(kind, label, use.place | Place(area.sheet, *heading, *heading, area.file), heading)
        else:
            yield Mark.at(kind, label or "not used", use.place)
    for left_out in table.left_out:
        for line in left_out.first_rows:
            corners = (area.top, line, area.bottom, line) if across else (line, area.left, line, area.right)
            yield Mark.at("unused", f"left out: {left_out.reason}", Place(area.sheet, *corners, area.file))


def _grid(number: int, sheet: Sheet, words: Wording, all_marks: Sequence[Mark], asked_for: Sequence[Place]) -> Grid:
    marks = [mark for mark in all_marks if is_on(sheet, mark.place)]
    tables = [table for table in words.study.tables if is_on(sheet, table.place)]
    opened = [place for place in asked_for if is_on(sheet, place)]
    in_use_rows, in_use_columns = _in_use(sheet)
    rows = _lines(_rows_that_matter(in_use_rows, marks, tables), MAX_ROWS, in_use_rows, (place.top for place in opened))
    labelled = [mark.labelled_at[1] for mark in marks if mark.label]
    first_columns = range(min(in_use_columns[-1] + 1, MAX_COLUMNS))
    columns = _lines(
        chain(labelled, in_use_columns[:MAX_COLUMNS].tolist(), first_columns),
        MAX_COLUMNS,
        in_use_columns,
        (place.left for place in opened),
    )
    hidden_rows, hidden_columns = set(sheet.markup.hidden_rows), set(sheet.markup.hidden_columns)

    def shown_row(row: int) -> ShownRow:
        near = [mark for mark in marks if mark.place.top <= row <= mark.place.bottom]
        cells = (
            None
            if isinstance(at, range)
            else _cell(number, sheet, (row, at), near, row in hidden_rows or at in hidden_columns)
            for at in columns
        )
        return ShownRow(row + 1, tuple(cells))

    return Grid(
        cell_id(number, 0, 0),
        sheet.name,
        sheet.file,
        sheet.markup.hidden,
        tuple(_note(table, words) for table in tables if table.rows_used is not None),
        tuple(
            Gap(cell_id(number, 0, at[0]), column_letters(at[0]), column_letters(at[-1]))
            if isinstance(at, range)
            else column_letters(at)
            for at in columns
        ),
        tuple(
            Gap(cell_id(number, at[0], 0), f"{at[0] + 1:,}", f"{at[-1] + 1:,}")
            if isinstance(at, range)
            else shown_row(at)
            for at in rows
        ),
    )


def _note(table: TableReading, words: Wording) -> str:
    return f"{table.kind.capitalize()} in {table.place.cell}: {words.rows_read(table)}"


def _in_use(sheet: Sheet) -> tuple[Ints, Ints]:
    """The true rows and columns that hold something. A sheet of blanks shows them all."""
    filled = sheet.filled if sheet.filled.any() else ~sheet.filled
    return sheet.rows[filled.any(axis=1)], sheet.columns[filled.any(axis=0)]


def _rows_that_matter(in_use: Ints, marks: Sequence[Mark], tables: Sequence[TableReading]) -> Iterator[int]:
    """The most wanted first. A table of cases is shown by its two ends."""
    yield from (mark.labelled_at[0] for mark in marks if mark.label)
    outside = np.ones(len(in_use), bool)
    for area in (table.place for table in tables if table.rows_used is not None):
        body = range(area.top, area.bottom + 1)
        yield from (*body[: _FIRST_CASES + 1], *body[-_LAST_CASES:])
        outside &= (in_use < area.top) | (in_use > area.bottom)
    beside = (mark.labelled_at[0] + step for mark in marks for step in (-1, 1))
    yield from (row for row in beside if in_use[0] <= row <= in_use[-1])
    rest = in_use[outside]
    yield from rest[: MAX_ROWS if len(rest) <= MAX_ROWS else _OPENED_AT_ONCE // 2].tolist()


def _lines(wanted: Iterable[int], limit: int, in_use: Ints, opened: Iterable[int]) -> list[int | range]:
    """The rows or columns to show, with a range for each gap that hides something."""
    chosen = list(dict.fromkeys(wanted))[:limit]
    for start in opened:
        first = np.searchsorted(in_use, start)
        chosen += in_use[first : first + _OPENED_AT_ONCE].tolist() if start else []
    lines: list[int | range] = []
    after = 0
    for at in (*sorted(set(chosen)), None):
        gap = range(after, int(in_use[-1]) + 1 if at is None else at)
        if len(gap) <= 2:
            lines += gap
        elif np.searchsorted(in_use, gap.start) < np.searchsorted(in_use, gap.stop):
            lines.append(gap)
        if at is not None:
            lines.append(at)
            after = at + 1
    return lines


def _place(sheet: Sheet, row: int, column: int) -> Place:
    return Place(sheet.name, row, column, row, column, sheet.file)


def _cell(number: int, sheet: Sheet, at: Address, marks: Sequence[Mark], is_hidden: bool) -> ShownCell:
    place = _place(sheet, *at)
    covering = [mark for mark in marks if mark.place.left <= at[1] <= mark.place.right]
    kinds = [mark.kind for mark in covering] + ["struck"] * (at in sheet.markup.struck) + ["hidden"] * is_hidden
    return ShownCell(
        cell_id(number, *at),
        place.cell,
        clip(shown_at(sheet, place), _LONGEST_TEXT),
        held_at(sheet, place)[0] in (Kind.NUMBER, Kind.DATE),
        tuple(dict.fromkeys(kinds)),
        tuple({mark.label: mark for mark in covering if mark.label and mark.labelled_at == at}.values()),
    )
