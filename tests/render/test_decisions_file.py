"""Cases that do not fit a sheet."""

import csv
import io
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
from rendered import DATE, built, sheet_rows, summary
from workbooks import costs, settings, workbook

from reportgen.model.job import Job
from reportgen.pipeline import build
from reportgen.render import decisions_file
from reportgen.render.workbook import decisions_sheet, results, rows, work_list

HEADINGS = ["Case ID", "Probability", "=Note", "Mixed", "Opened", "Seen", "Flag", "Mixed"]
CASES = [
    ["007", 0.1, "=1+1", 5, date(2026, 3, 1), datetime(2026, 3, 2, 9, 30), True, 1],
    ["008", 0.25, "@SUM(A1)", "five", date(2026, 3, 2), None, False, 2],
    ["009", 0.6, 'a;=b "é"\nc', None, None, None, True, 3],
    ["010", 0.7, "+44 20", "-2,5", None, None, True, 4],
]


@pytest.fixture
def short_sheets(monkeypatch):
    monkeypatch.setattr(results, "MOST_ROWS", 4)
    monkeypatch.setattr(decisions_file, "_CELLS_PER_BLOCK", 40)


def lines(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_csv_has_every_case_and_runs_nothing(short_sheets):
    files = built(workbook(Costs=costs(), Cases=[HEADINGS, *CASES]), ["xlsx"]).files
    heading, *found = lines(files["decisions.csv"])
    assert heading[:9] == ["Case ID", "Probability", "'=Note", *HEADINGS[3:7], "Mixed (column 8)", "Source row"]
    assert [row[:8] for row in found] == [
        ["007", "0.1", "'=1+1", "5", "2026-03-01", "2026-03-02 09:30:00", "true", "1"],
        ["008", "0.25", "'@SUM(A1)", "five", "2026-03-02", "", "false", "2"],
        ["009", "0.6", 'a;\'=b "é"\nc', "", "", "", "true", "3"],
        ["010", "0.7", "'+44 20", "-2,5", "", "", "true", "4"],
    ]
    assert found[0][8:] == ["2", "36.0", "16.0", "Do not act", "below its threshold of 20%", "16.0"]
    assert "decisions.csv" in sheet_rows(files["results.xlsx"], "Decisions")[1][0]
    assert summary(files["results.xlsx"])["Expected cost"] == 16 + 30 + 16 + 12


def test_a_sheet_that_is_just_full_needs_no_file(short_sheets):
    assert "decisions.csv" not in built(workbook(Costs=costs(), Cases=[HEADINGS, *CASES[:3]]), ["xlsx"]).files


def test_parquet_comes_back_as_parquet_by_path(short_sheets, tmp_path):
    frame = pl.DataFrame({"id": [1, 2, 3, 4, 5], "probability": [0.1, 0.2, 0.3, 0.4, 0.05], "note": ["=1"] * 5})
    frame.write_parquet(data := io.BytesIO())
    given = {"fp_cost": 40, "fn_cost": 160}
    job = Job("cases.parquet", data.getvalue(), DATE, frozenset(["xlsx"]), given, scratch=tmp_path)
    assert build(job).files["decisions.parquet"] == tmp_path / "decisions.parquet"
    found = pl.read_parquet(tmp_path / "decisions.parquet")
    assert found.select(frame.columns).equals(frame)
    assert found["Decision"].to_list() == ["Do not act", "Act", "Act", "Act", "Do not act"]


@pytest.mark.parametrize(
    ("module", "limit", "value"), [(decisions_sheet, "MOST_COLUMNS", 12), (rows, "LONGEST_PART", 4000)]
)
def test_too_many_columns_or_too_much_text_goes_to_the_file_too(module, limit, value, monkeypatch):
    monkeypatch.setattr(module, limit, value)
    files = built(workbook(Costs=costs(), Cases=[HEADINGS, *CASES]), ["xlsx"]).files
    assert len(lines(files["decisions.csv"])) == 5 and summary(files["results.xlsx"])["Cases"] == 4


def test_a_work_list_that_fills_its_sheet_says_where_the_rest_is(short_sheets, monkeypatch):
    monkeypatch.setattr(work_list, "MOST_ROWS", 3)
    files = built(workbook(Costs=costs(), Cases=[HEADINGS, *CASES], Settings=settings(Capacity=3)), ["xlsx"]).files
    heading, *listed = sheet_rows(files["results.xlsx"], "Work list")
    assert [row[1] for row in listed] == ["010", "009"] and "ranks the rest" in heading[-1]
    assert [row[-1] for row in lines(files["decisions.csv"])] == ["Rank", "", "3", "2", "1"]


def test_padded_ids_and_errors_come_through_the_sheet_and_the_file(monkeypatch):
    cases = [["Case ID", "Probability", "Note"], [7, 0.5, "#N/A"], [8, 0.1, 2]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(Costs=costs(), Cases=cases)))
    book["Cases"]["C2"] = "#N/A"  # openpyxl makes an error of it
    book["Cases"]["A2"].number_format = book["Cases"]["A3"].number_format = "00000"
    book.save(source := io.BytesIO())
    in_sheet = openpyxl.load_workbook(io.BytesIO(built(source.getvalue(), ["xlsx"]).files["results.xlsx"]))
    assert (in_sheet["Decisions"]["C2"].data_type, in_sheet["Decisions"]["C2"].value) == ("e", "#N/A")
    monkeypatch.setattr(results, "MOST_ROWS", 2)
    found = lines(built(source.getvalue(), ["xlsx"]).files["decisions.csv"])
    assert [row[:3] for row in found[1:]] == [["00007", "0.5", "#N/A"], ["00008", "0.1", "2"]]
