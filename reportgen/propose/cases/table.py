"""The one table of cases in a workbook, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.model.column import Column
from reportgen.model.place import Place
from reportgen.model.problems import SHOWN_PLACES, listing, quote
from reportgen.model.settings import SPECS
from reportgen.model.study import Ints, Mask, TableReading, Use
from reportgen.propose.cases.header import Header
from reportgen.propose.cases.profile import Profile
from reportgen.propose.cases.rows import Body, RowSorter
from reportgen.propose.cases.search import Rated, find_headers
from reportgen.propose.cases.sureness import Sureness
from reportgen.propose.context import Context, is_none
from reportgen.sources.sheet import Sheet

_MAX_TURNED_ROWS = 200
_LONG_TABLE = 12
_MAX_TABLES = 30


@dataclass(eq=False)
class CaseTable:
    header: Header
    body: Body
    rated: dict[int, Sureness]
    roles: dict[int, str] = field(default_factory=dict)
    priced: set[int] = field(default_factory=set)  # the columns that give costs; one may give several

    @property
    def sureness(self) -> Sureness:
        return max(self.rated.values())

    @cached_property
    def scored(self) -> list[int]:
        """The candidates for the probability."""
        return _surest(self.rated)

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
        hidden_rows = np.array(sheet.markup.hidden_rows, int)
        hidden = 0 if sheet.turned else int(np.isin(hidden_rows, sheet.rows[self.body.rows], kind="table").sum())
        return TableReading("cases", self.place, tuple(uses), len(self.body.rows), self.body.left_out, hidden)


def find_cases(context: Context) -> CaseTable | None:
    """The table with the surest probabilities. Its cells are claimed."""
    settings = context.settings
    if is_none(settings.cases_range) or any(map(is_none, settings.probability_column)):
        return None
    area = context.area("cases_range")
    sheets = [sheet for sheet in context.sheets if not area or sheet.name == area.sheet]
    found = [each for sheet in sheets for each in find_headers(sheet, context, area)]
    if all(max(rated.values()) < Sureness.SCORE for _, rated in found):
        found += [each for sheet in sheets for each in _running_across(sheet, context, area)]
    tables = _tables(found)
    if not tables:
        if settings.probability_column or area:
            wanted = listing([quote(name) for name in settings.probability_column]) or "of probabilities"
            message = f"There is no column {wanted}{f' in {settings.cases_range}' if area else ''}."
            choices = [header.choice(column) for header, _ in found[:SHOWN_PLACES] for column in header.columns]
            context.problems.ask("bad_setting", None, message, "probability_column", choices)
        return None
    if len(tables) > 1:
        places = [str(table.place) for table in tables]
        message = f"There are scored cases in more than one place: {listing(places)}. Which should be decided?"
        sheets_differ = len({table.place.sheet for table in tables}) == len(tables)
        choices = [table.place.sheet for table in tables] if sheets_differ else places
        context.problems.ask("several_case_tables", tables[0].place, message, "cases_range", choices)
    return tables[0]


def _surest(rated: dict[int, Sureness]) -> list[int]:
    best = max(rated.values())
    return [column for column, each in rated.items() if each == best]


def _tables(found: Sequence[Rated]) -> list[CaseTable]:
    def rank(header: Header, rated: dict[int, Sureness]) -> tuple[bool, bool, Sureness]:
        sureness = max(rated.values())
        # Two lines of "Probability" among a sheet's workings do not outrank a real table of scores.
        is_slight = sureness == Sureness.PLAIN and header.depth <= 2 and has_long_table
        sureness = Sureness.MISFIT if is_slight else sureness
        return sureness >= Sureness.SCORE, not header.sheet.markup.hidden, sureness

    candidates = [(header, rated) for header, rated in found if max(rated.values()) > Sureness.NO]
    has_long_table = any(
        max(rated.values()) >= Sureness.SCORE and header.depth >= _LONG_TABLE for header, rated in candidates
    )
    best = max((rank(*each) for each in candidates), default=None)
    tables: list[CaseTable] = []
    for header, rated in candidates:
        scored = _surest(rated)
        if rank(header, rated) != best or header.sheet.claimed[header.rows[-1], scored[0]]:
            continue
        table = CaseTable(header, RowSorter(Profile(header, scored)).body(), rated)
        if len(table.body.rows):
            tables.append(table)
            header.sheet.claimed[header.rows[0] : table.body.last_row + 1, header.columns] = True
        if len(tables) > _MAX_TABLES:
            break
    return tables


def _running_across(sheet: Sheet, context: Context, area: Place | None) -> list[Rated]:
    if len(sheet.rows) > _MAX_TURNED_ROWS or len(sheet.columns) < 4:
        return []
    return [
        (header, rated)
        for header, rated in find_headers(sheet.on_its_side(), context, area)
        if any(_runs_far_enough(len(header.sample(column)), each) for column, each in rated.items())
    ]


def _runs_far_enough(cases: int, sureness: Sureness) -> bool:
    return (sureness >= Sureness.PLAIN and cases > 2) or (sureness == Sureness.SCORE and cases > 4)
