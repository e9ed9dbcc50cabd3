"""The Decisions rows against three readers."""

import io
import random
import re
import zipfile
from datetime import date, datetime, time

import numpy as np
import openpyxl
import polars as pl
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook
from rendered import built, needs_libreoffice, sheet_rows, through_libreoffice
from workbooks import costs, workbook

from reportgen.model.column import Column, Kind
from reportgen.render.decision_table import numbers_of
from reportgen.render.workbook import rows

AWKWARD = [
    "=1+1",
    "007",
    " pad ",
    "<r>a&b</r>",
    "_x0041_",
    "_x0041_x0042_",
    "a\nb",
    "\x01",
    "#N/A",
    "é😀",
    "]]>",
    '"q"',
    "a\rb",
    "\uffff",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=8)
CELLS = (
    st.none()
    | st.booleans()
    | TEXTS
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(-(10**15), 10**15).map(float)
)


def written(table):
    def column(cells):
        kinds = [
            {type(None): Kind.EMPTY, bool: Kind.BOOLEAN, str: Kind.TEXT, float: Kind.NUMBER}[type(cell)]
            for cell in cells
        ]
        numbers = [cell if isinstance(cell, bool | float) else 0 for cell in cells]
        texts = pl.Series([cell if isinstance(cell, str) else None for cell in cells], dtype=pl.String)
        return rows.as_given(Column(np.array(kinds, np.uint8), np.array(numbers, float), texts), 0, 0)

    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet("S").write_row(0, 0, ["a", "b", "end"])
    columns = [*map(column, zip(*table, strict=True)), rows.numbers(numbers_of(np.ones(len(table))), 0)]
    rows.with_rows(data.getvalue(), {"xl/worksheets/sheet1.xml": (columns, len(table))}, whole := io.BytesIO())
    return whole.getvalue()


def by_calamine(data, name="S"):
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(empty_as_none=True)


def typed(table):
    return [[(isinstance(cell, bool), cell) for cell in row[:2]] for row in table]


@settings(max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6))
def test_every_cell_reads_back(table):
    data = written(table)
    assert typed(by_calamine(data)[1:]) == typed(table)
    # openpyxl leaves the _xHHHH_ escapes of inline text to its caller.
    read = [[unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet_rows(data, "S")[1:]]
    assert typed(read) == typed(table)


@needs_libreoffice
def test_libreoffice_reads_the_same(tmp_path):
    chance = random.Random(1)
    texts = [
        text for text in AWKWARD if text not in ("a\rb", "\uffff", "_x0041_x0042_")
    ]  # It rewrites these on saving.
    table = [(chance.choice([*texts, None, True]), round(chance.uniform(-1e6, 1e6), 6)) for _ in range(300)]
    assert typed(by_calamine(through_libreoffice({"rows": written(table)}, tmp_path)["rows"])[1:]) == typed(table)


def test_rows_keep_their_order_across_blocks(monkeypatch):
    monkeypatch.setattr(rows, "_CELLS_PER_BLOCK", 7)
    table = [(float(k), None if k % 3 else f"t{k}") for k in range(25)]
    assert typed(by_calamine(written(table))[1:]) == typed(table)


def test_the_users_columns_come_through_untouched():
    heading = ["Case ID", "Note", "Note", "Opened", "Probability"]
    cases = [
        ["007", "=SUM(A1)", 0.1 + 0.25, date(2026, 3, 1), "25%"],
        ["008", None, True, datetime(2026, 3, 2, 9, 30), 0.1],
        ["009", "<b>&", "x", date(1900, 1, 2), 0.5],
        ["010", "NA", 12345678901234.5, time(9, 30), 0.5],
    ]
    source = workbook(Costs=costs(), Cases=[heading, *cases])
    data = built(source, ["xlsx"]).files["results.xlsx"]
    assert [row[:5] for row in by_calamine(data, "Decisions")] == by_calamine(source, "Cases")
    assert openpyxl.load_workbook(io.BytesIO(data))["Decisions"]["B2"].data_type == "s"


def test_number_formats_are_kept():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(Costs=costs(), Cases=[["Case ID", "Probability"], [7, 0.5], [8, 0.1]]))
    )
    for row in (2, 3):
        book["Cases"].cell(row, 1).number_format, book["Cases"].cell(row, 2).number_format = "00000", "0.0%"
    book.save(source := io.BytesIO())
    outcome = built(source.getvalue(), ["xlsx", "html"], settings={"show_ids": True})
    sheet = openpyxl.load_workbook(io.BytesIO(outcome.files["results.xlsx"]))["Decisions"]
    assert [sheet["A3"].number_format, sheet["B3"].number_format] == ["00000", "0.0%"]
    assert b">00007<" in outcome.files["report.html"]


def test_a_number_that_is_no_date_keeps_its_value_under_a_date_format():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Costs=costs(), Cases=[["Case ID", "Probability", "Due"]])))
    for row, days in enumerate([-3.5, 46_000, 1e9], 2):
        book["Cases"].append([f"C{row}", 0.5, days])
        book["Cases"].cell(row, 3).number_format = "yyyy-mm-dd"
    book.save(source := io.BytesIO())
    with zipfile.ZipFile(io.BytesIO(built(source.getvalue(), ["xlsx"]).files["results.xlsx"])) as results:
        sheet = results.read("xl/worksheets/sheet4.xml").decode()
    assert [float(each) for each in re.findall(r'<c r="C[234]"[^>]*><v>([^<]*)', sheet)] == [-3.5, 46_000, 1e9]
