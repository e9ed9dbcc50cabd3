"""The one table of cases in a workbook, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.model.column import Column
from reportgen.model.place import Place
from reportgen.model.settings import SPECS
from reportgen.model.study import Ints, Mask, TableReading, Use
from reportgen.reader.cases.header import Header, Sureness, find_headers
from reportgen.reader.cases.rows import Body, RowSorter
from reportgen.reader.context import Context, is_none
from reportgen.reader.problems import SHOWN_PLACES, listing, quote
from reportgen.reader.sheet import Sheet

_MAX_TURNED_ROWS = 200


@dataclass(eq=False)
class CaseTable:
    header: Header
    body: Body
    scored: list[int]  # the candidates for the probability
    sureness: Sureness
    roles: dict[int, str] = field(default_factory=dict)

    @property
    def context(self) -> Context:
        return self.header.context

    @property
    def place(self) -> Place:
        return self.header.place | self.header.sheet.place(self.body.last_row, self.header.columns[0])

    @cached_property
    def columns(self) -> dict[int, Column]:
        sheet = self.header.sheet
        return {index: sheet.column(index, self.body.rows, heading) for index, heading in self.header.headings.items()}

    @property
    def free(self) -> list[int]:
        """The columns that have no role yet."""
        return [index for index in self.columns if index not in self.roles and index not in self.header.ignored]

    def heading(self, index: int) -> str:
        return self.header.headings[index]

    def filled(self, index: int) -> Mask:
        return self.header.sheet.filled[:, index][self.body.rows]

    def chosen_by(self, key: str) -> list[int] | None:
        """The column that a setting names: none for "none", and None where it is not set."""
        if not (name := getattr(self.context.settings, key)):
            return None
        found = [] if is_none(name) else self.header.named(name)
        if len(found) != 1 and not is_none(name):
            what = "names more than one column" if found else "is no column"
            message = f"The setting {SPECS[key].name} is {quote(name)}, which {what} of the cases at {self.place}."
            self.ask("bad_setting", message, key, found or self.free)
            return []
        return found

    def ask(self, code: str, message: str, key: str, columns: Sequence[int], *more: str) -> None:
        place = self.header.sheet.place(self.header.rows[-1], columns[0]) if columns else self.header.place
        self.context.problems.ask(code, place, message, key, [*map(self.header.choice, columns), *more])

    def cell(self, index: int, case: int) -> Place:
        return self.header.sheet.place(int(self.body.rows[case]), index)

    def reject(self, index: int, cases: Ints, code: str, complaint: str, fix: str) -> None:
        first = [(self.cell(index, case), self.columns[index].text_at(case)) for case in cases[:SHOWN_PLACES].tolist()]
        self.context.problems.cells(code, first, len(cases), complaint, fix)

    def reading(self) -> TableReading:
        sheet = self.header.sheet
        uses = (
            Use(column.place, column.heading, self.roles.get(index))
            for index, column in self.columns.items()
            if column.place
        )
        hidden = 0 if sheet.turned else int(np.isin(sheet.markup.hidden_rows, sheet.rows[self.body.rows]).sum())
        return TableReading("cases", self.place, tuple(uses), len(self.body.rows), self.body.left_out, hidden)


def find_cases(context: Context) -> CaseTable | None:
    """The table with the surest probabilities. Its cells are claimed."""
    settings = context.settings
    if is_none(settings.cases_range) or any(map(is_none, settings.probability_column)):
        return None
    area = context.area("cases_range")
    sheets = [sheet for sheet in context.sheets if not area or sheet.name == area.sheet]
    headers = [header for sheet in sheets for header in find_headers(sheet, context, area)]
    if max((max(header.sureness.values()) for header in headers), default=0) < Sureness.SCORE:
        headers += [header for sheet in sheets for header in _running_across(sheet, context, area)]
    tables = _tables([header for header in headers if not _weighs_scenarios(header)])
    if not tables:
        if settings.probability_column or area:
            wanted = listing([quote(name) for name in settings.probability_column]) or "of probabilities"
            message = f"There is no column {wanted}{f' in {settings.cases_range}' if area else ''}."
            choices = [header.choice(column) for header in headers for column in header.columns]
            context.problems.ask("bad_setting", None, message, "probability_column", choices)
        return None
    if len(tables) > 1:
        places = [str(table.place) for table in tables]
        message = f"There are scored cases in more than one place: {listing(places)}. Which should be decided?"
        sheets_differ = len({table.place.sheet for table in tables}) == len(tables)
        choices = [table.place.sheet for table in tables] if sheets_differ else places
        context.problems.ask("several_case_tables", tables[0].place, message, "cases_range", choices)
    return tables[0]


def _tables(headers: Sequence[Header]) -> list[CaseTable]:
    def rank(header: Header) -> tuple[bool, bool, Sureness]:
        sureness = max(header.sureness.values())
        return sureness >= Sureness.SCORE, not header.sheet.markup.hidden, sureness

    candidates = [header for header in headers if max(header.sureness.values()) > Sureness.NO]
    best = max(map(rank, candidates), default=None)
    tables: list[CaseTable] = []
    for header in candidates:
        sheet, sureness = header.sheet, max(header.sureness.values())
        scored = [column for column, each in header.sureness.items() if each == sureness]
        if rank(header) != best or sheet.claimed[header.rows[-1], scored[0]]:
            continue
        table = CaseTable(header, RowSorter(header, scored).body(), scored, sureness)
        if len(table.body.rows):
            tables.append(table)
            sheet.claimed[header.rows[0] : table.body.last_row + 1, header.columns] = True
    # A line or two of "Probability" among a sheet's workings does not compete with a real table.
    longest = max((len(table.body.rows) for table in tables), default=0)
    for table in tables:
        if len(table.body.rows) <= 2 < longest // 4:
            table.header.sheet.claimed[table.header.rows[0] : table.body.last_row + 1, table.header.columns] = False
    return [table for table in tables if not len(table.body.rows) <= 2 < longest // 4]


def _running_across(sheet: Sheet, context: Context, area: Place | None) -> list[Header]:
    if len(sheet.rows) > _MAX_TURNED_ROWS or len(sheet.columns) < 4:
        return []
    return [
        header
        for header in find_headers(sheet.on_its_side(), context, area)
        if any(each >= Sureness.PLAIN and len(header.sample(column)) > 2 for column, each in header.sureness.items())
    ]


def _weighs_scenarios(header: Header) -> bool:
    """A table of costs in which each scenario has a probability, and these add up to 1."""
    words = header.context.words
    if sum(words.outcome(heading) is not None for heading in header.headings.values()) < 2:
        return False
    scored = [column for column, each in header.sureness.items() if each > Sureness.NO]
    adds_up = all(abs(sum(cell.number for cell in header.sample(column)) - 1) < 1e-6 for column in scored)
    return adds_up and (header.sheet.turned or words.has(" ".join(header.headings.values()), "scenario"))
