"""Small workbooks with formulas, and cases for `[@...]`."""

import io
from fractions import Fraction

import numpy as np
import polars as pl
import xlsxwriter

from reportgen.formulas.calculator import Calculator
from reportgen.model.column import Column, Kind
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import InputFile
from reportgen.model.place import Place
from reportgen.sources.book import open_book
from reportgen.sources.numbers import parse_typed
from reportgen.sources.sheet import split_value

at = Place.parse


def column_of(values, place):
    kinds, numbers, texts = zip(*map(split_value, values), strict=True)
    return Column(np.array(kinds, np.uint8), np.array(numbers, float), pl.Series(texts, dtype=pl.String), place=place)


def book(names=None, tables=(), by_excel=False, **sheets):
    """A formula is "=..." and is saved as a script's 0, or is ("=...", its saved value)."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as written:
        written.calc_on_load = not by_excel
        for name, rows in sheets.items():
            sheet = written.add_worksheet(name.replace("_", " "))
            for table in tables:
                if table["sheet"] == name:
                    columns = [{"header": heading} for heading in rows[0]]
                    sheet.add_table(table["range"], {"name": table["name"], "columns": columns})
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, tuple):
                        sheet.write_formula(row, column, cell[0], None, cell[1])
                    elif cell is not None:
                        sheet.write(row, column, cell)
        for name, formula in (names or {}).items():
            written.define_name(name, formula)
    return open_book(InputFile("book.xlsx", file.getvalue()))


def down(*cells):
    """Rows for cells A1, A2, ..."""
    return [[cell] for cell in cells]


def calculator(opened=None, **parts):
    opened = opened or book(**(parts or {"S": [[1]]}))

    def read_cell(place):
        text = opened.sheet(place.sheet).value_at((place.top, place.left))
        if text and (typed := parse_typed(text)):
            return Fraction(typed.value("point"))
        raise Refused(Finding("read_cell", "error", "No number.", place=place))

    return Calculator(opened, read_cell)


class Cases:
    """Columns from A2 of the sheet Cases."""

    def __init__(self, **columns):
        self.columns = {name.replace("_", " "): list(values) for name, values in columns.items()}

    def __len__(self):
        return len(next(iter(self.columns.values())))

    def column(self, name):
        if name not in self.columns:
            raise Refused(Finding("unknown_column", "error", name))
        index = list(self.columns).index(name)
        return column_of(self.columns[name], Place("Cases", 1, index, len(self), index))

    def numbers(self, name):
        column = self.column(name)
        typed = [parse_typed(text or "") for text in column.texts]
        if any(kind != Kind.NUMBER and not each for kind, each in zip(column.kinds, typed, strict=True)):
            raise Refused(Finding("not_a_number", "error", name))
        return np.array([float(t.value("point")) if t else n for t, n in zip(typed, column.numbers, strict=True)])

    def row_place(self, index):
        return Place("Cases", index + 1, 0, index + 1, len(self.columns) - 1)


def cases_of(opened):
    sheet = opened.sheet("Cases")
    headings = [sheet.value_at((0, column)) for column in range(len(sheet.columns))]
    rows = range(1, len(sheet.rows))
    return Cases(**{name: [sheet.value_at((row, index)) for row in rows] for index, name in enumerate(headings)})


def refusal(call, *arguments):
    try:
        result = call(*arguments)
    except Refused as refused:
        return refused.findings[0]
    raise AssertionError(f"It gave {result}.")
