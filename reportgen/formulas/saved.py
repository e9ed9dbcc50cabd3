"""A workbook as it was saved: its values, formulas, names and tables, by true address."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from reportgen.formulas.syntax import LAST_COLUMN, LAST_ROW
from reportgen.formulas.tree import Name, Node, TableColumn, parse
from reportgen.formulas.values import Incalculable, Scalar, Vector, error_named, joined, scalar
from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.problems import quote
from reportgen.sources.book import Book
from reportgen.sources.copying import Run, moved
from reportgen.sources.sheet import ErrorValue, Sheet


@dataclass(frozen=True, eq=False)
class RefreshedBook(Book):
    """A book whose doubtful values were calculated anew. Formulas are still judged against what the file saved."""

    as_saved: Book = field(kw_only=True)


def cell_at(place: Place, down: int = 0, right: int = 0) -> Place:
    row, column = place.top + down, place.left + right
    return Place(place.sheet, row, column, row, column, place.file)


def height(place: Place) -> int:
    return place.bottom - place.top + 1


def width(place: Place) -> int:
    return place.right - place.left + 1


def columns_of(place: Place) -> list[Place]:
    return [replace(place, left=column, right=column) for column in range(place.left, place.right + 1)]


def _unknown(code: str, what: str, name: str, known: list[str], fix: str) -> Incalculable:
    if alike := get_close_matches(name, known, 1):
        fix = f"Did you mean {quote(alike[0])}? {fix}"
    return Incalculable(code, f"uses the {what} {quote(name)}, which the workbook does not have", fix)


class Saved:
    def __init__(self, book: Book) -> None:
        self.book = book.as_saved if isinstance(book, RefreshedBook) else book
        self._sheets = {sheet.name: sheet for sheet in self.book.sheets}
        self._names = {name.casefold(): formula for name, formula in self.book.names.items()}
        self._tables = {name.casefold(): place for name, place in self.book.tables.items()}

    def sheet(self, place: Place) -> Sheet:
        return self._sheets[place.sheet]

    def holds(self, place: Place) -> bool:
        return place.sheet in self._sheets and self.sheet(place).file == place.file

    def located(self, place: Place, home: Place | None) -> Place:
        """With its sheet and file as the book spells them."""
        name = place.sheet or (home.sheet if home else "")
        if not name and len(self._sheets) != 1:
            example = replace(place, sheet=next(iter(self._sheets), "Inputs")).address
            raise Incalculable(
                "unknown_sheet", f"does not say which sheet {place.cell} is on", f"Write it as {example}."
            )
        if not (sheet := self.book.sheet(name) if name else self.book.sheets[0]):
            raise _unknown("unknown_sheet", "sheet", name, list(self._sheets), "Correct the sheet's name.")
        return replace(place, sheet=sheet.name, file=sheet.file)

    def in_use(self, place: Place) -> Place:
        """Whole columns and rows end where the sheet does."""
        sheet = self.sheet(place)
        bottom = max(place.top, int(sheet.rows[-1])) if place.bottom == LAST_ROW else place.bottom
        right = max(place.left, int(sheet.columns[-1])) if place.right == LAST_COLUMN else place.right
        return replace(place, bottom=bottom, right=right)

    def meaning(self, name: Name, home: Place | None) -> Node:
        """A sheet's own name comes before the workbook's. From elsewhere it serves if no other sheet has it too."""
        wanted, sheet = name.name.casefold(), name.sheet or (home.sheet if home else "")
        if formula := self._names.get(f"{sheet.casefold()}!{wanted}") or self._names.get(wanted):
            # A name's relative references are stored as seen from A1.
            return parse(moved(formula, home.top, home.left) if home else formula)
        if wanted in self._tables:
            return TableColumn(name.name, "", False)
        owned = [formula for key, formula in self._names.items() if key.endswith(f"!{wanted}")]
        if len(owned) == 1 and not sheet:
            return parse(owned[0])
        fix = "Define the name in Excel, or name the cell, as in Inputs!B3. A column of the cases is written [@Amount]."
        raise _unknown("unknown_name", "name", name.name, list(self.book.names), fix)

    def table_cells(self, column: TableColumn, home: Place | None) -> Place:
        around = (table for table in self._tables.values() if home and home in table)
        if not (table := self._tables.get(column.table.casefold()) if column.table else next(around, None)):
            raise _unknown("unknown_name", "table", column.table, list(self.book.tables), "Name the cells directly.")
        table = self.located(table, None)
        rows = home if column.is_this_row and home else replace(table, top=table.top + 1)
        if not column.heading:
            return replace(table, top=rows.top, bottom=rows.bottom)
        sheet = self.sheet(table)
        for each in columns_of(table):
            if str(sheet.value_at((each.top, each.left))).casefold() == column.heading.casefold():
                return replace(each, top=rows.top, bottom=rows.bottom)
        raise _unknown("unknown_name", "column", column.heading, [], "Correct the heading.")

    def runs(self, span: Place) -> list[Run]:
        """The formulas in a stretch of one column."""
        runs = self.sheet(span).markup.formula_runs.get(span.left, [])
        first = bisect_left(runs, span.top, key=lambda run: run.bottom)
        last = bisect_right(runs, span.bottom, key=lambda run: run.top)
        return [
            Run(top := max(run.top, span.top), min(run.bottom, span.bottom), moved(run.formula, top - run.top))
            for run in runs[first:last]
        ]

    def formula(self, cell: Place) -> str | None:
        return next((run.formula for run in self.runs(cell)), None)

    def value(self, cell: Place) -> Scalar:
        value = self.sheet(cell).value_at((cell.top, cell.left))
        return scalar(error_named(value) if isinstance(value, ErrorValue) else value, cell)

    def values(self, span: Place) -> Vector:
        sheet = self.sheet(span)
        rows, columns = sheet.window(span)
        if not rows or not columns:
            return Vector.of_kind(Kind.EMPTY, np.zeros(height(span)))
        kept, column = slice(rows.start, rows.stop), columns.start
        values = Vector.of_cells(sheet.kinds[kept, column], sheet.numbers[kept, column], sheet.texts[column][kept])
        if len(rows) == height(span):
            return values
        index = np.full(height(span), len(rows))
        index[sheet.rows[kept] - span.top] = np.arange(len(rows))
        return joined([values, Vector.of_items([None])]).take(index)

    def is_unsaved(self, span: Place) -> bool:
        rows, columns = self.sheet(span).window(span)
        return Kind.UNSAVED in self.sheet(span).kinds[rows.start : rows.stop, columns.start : columns.stop]

    def is_believable(self, span: Place) -> bool:
        """A script saves 0 for every formula, so a 0 counts only in a workbook that has been calculated."""
        return not self.is_unsaved(span) and (not self.values(span).is_nothing() or self._was_calculated)

    @cached_property
    def _was_calculated(self) -> bool:
        return any(sheet.numbers[sheet.has_formula & (sheet.kinds == Kind.NUMBER)].any() for sheet in self.book.sheets)
