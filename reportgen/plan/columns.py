"""A table's columns by the names that settings give them, with every bad name or cell reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.model.column import Column, Kind
from reportgen.model.finding import Option, Refused
from reportgen.model.place import Place
from reportgen.model.problems import SHOWN_PLACES, Problems, quote, unusable
from reportgen.model.settings import SPECS, Settings, is_none
from reportgen.model.study import Floats, Ints, Mask
from reportgen.plan.column_values import Parsed
from reportgen.plan.table import Table
from reportgen.plan.values import LARGEST_AMOUNT


@dataclass(eq=False)
class Columns:
    """It also serves a formula as its cases."""

    table: Table
    settings: Settings
    problems: Problems
    roles: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table)

    def heading(self, index: int) -> str:
        return self.table.headings[index]

    def chosen(self, key: str, role: str = "") -> int | None:
        """The column that a setting names. None where it is unset, "none" or wrong."""
        name = getattr(self.settings, key)
        return self.find(name, key, role) if name and not is_none(name) else None

    def find(self, name: str, key: str, role: str = "") -> int | None:
        found = self.table.named(name)
        if len(found) != 1:
            what = "names more than one column" if found else "is no column"
            message = f"The setting {SPECS[key].name} is {quote(name)}, which {what} of {self.table.place}."
            self.ask(
                "bad_setting", message, key, found or [each for each in self.table.headings if each not in self.roles]
            )
            return None
        if role:
            self.roles.setdefault(found[0], role)
        return found[0]

    def ask(self, code: str, message: str, key: str, columns: Sequence[int], *more: str | Option) -> None:
        place = self.table.heading_place(columns[0]) if columns else self.table.place
        self.problems.ask(code, place, message, key, [*map(self.table.name_of, columns), *more])

    def reject(self, index: int, cases: Ints, code: str, complaint: str, fix: str) -> None:
        column = self.table.columns[index]
        first = [(self.table.cell(index, case), column.text_at(case)) for case in cases[:SHOWN_PLACES].tolist()]
        self.problems.cells(code, first, len(cases), complaint, fix)

    def reject_unusable(self, index: int, bad: Mask, wanted: str) -> None:
        if not bad.any():
            return
        column = self.table.columns[index]
        kinds = np.where(column.kinds >= Kind.ERROR, column.kinds, self.table.filled(index) * Kind.TEXT)
        for kind in np.unique(kinds[bad]).tolist():
            cases = np.flatnonzero(bad & (kinds == kind))
            code, complaint, fix = unusable(kind, column.text_at(cases[0]), wanted)
            row = self.table.cell(index, cases[0]).top + 1
            self.reject(index, cases, code, complaint, f"{fix} If the row is no case, set skip_rows = [{row}].")

    def checked(self, index: int, wanted: str, are_probabilities: bool = False, may_be_blank: bool = False) -> Parsed:
        parsed = self.table.parsed(index, self.settings.decimal_mark, are_probabilities)
        if parsed.ambiguous.any():
            case = int(parsed.ambiguous.argmax())
            place, text = self.table.cell(index, case), self.table.columns[index].text_at(case)
            message = f"{place} holds {quote(text)}, where the mark may be for decimals or for thousands."
            self.problems.ask("ambiguous_number", place, message, "decimal_mark")
        missing = np.isnan(parsed.values) & ~parsed.ambiguous
        self.reject_unusable(index, missing & self.table.filled(index) if may_be_blank else missing, wanted)
        return parsed

    def index_in_formula(self, name: str) -> int:
        if len(found := self.table.named(name)) == 1:
            self.roles.setdefault(found[0], "used in a formula")
            return found[0]
        headings = ", ".join(quote(each) for each in list(self.table.headings.values())[: 3 * SHOWN_PLACES])
        what = "more than one column" if found else "no column"
        problems = Problems()
        message = f"A formula names {quote(name)}, which is {what} of the cases at {self.table.place}."
        problems.error("unknown_column", self.table.place, message, f"Use one of their headings: {headings}.")
        raise Refused(*problems.findings)

    def column(self, name: str) -> Column:
        return self.table.columns[self.index_in_formula(name)]

    def numbers(self, name: str) -> Floats:
        index, own = self.index_in_formula(name), Columns(self.table, self.settings, Problems())
        values = own.checked(index, "a number").values
        if len(bad := np.flatnonzero(np.abs(values) >= LARGEST_AMOUNT)):
            complaint = f"holds {self.table.columns[index].text_at(bad[0])}, which is beyond any real amount"
            own.reject(index, bad, "not_an_amount", complaint, "Correct it.")
        if own.problems.errors:
            raise Refused(*own.problems.findings)
        return values

    def row_place(self, index: int) -> Place:
        return self.table.cell(next(iter(self.table.headings)), index)
