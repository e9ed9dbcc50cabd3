"""What the reading's screen shows of the sheets, and offers for a cell."""

from datetime import date, datetime

import pytest
from books import opened, written
from workbooks import CASES, costs, workbook

from reportgen.model.job import Job, sha256
from reportgen.model.place import Place
from reportgen.web import worker
from reportgen.web.cell_text import shown_at
from reportgen.web.grid import MAX_COLUMNS, MAX_ROWS, Gap


def reading(stated=None, opened=(), cell="", **sheets):
    data = workbook(**sheets)
    return worker.reading(sha256(data), stated or {}, opened, cell, Job("book.xlsx", data, datetime(2027, 1, 1)))


def grid(shown, name):
    return next(each for each in shown.grids if each.name == name)


def rows(shown, name):
    return [(row.first, row.last) if isinstance(row, Gap) else row.number for row in grid(shown, name).rows]


def cells(shown, name):
    shown_rows = (row for row in grid(shown, name).rows if not isinstance(row, Gap))
    return {cell.address: cell for row in shown_rows for cell in row.cells if cell}


def choices(shown):
    return {choice.label: choice.statement for group in shown.menu.groups.values() for choice in group}


def many(count):
    return [CASES[0], *([f"C{number}", number / count, number % 2] for number in range(count))]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.125, "0.0%", "12.5%"),
        (-1234.5, '"£"#,##0.00;("£"#,##0.00)', "(£1,234.50)"),
        (1234.5, "#,##0.00 [$€-407]", "1,234.50 €"),
        (7, "00000", "00007"),
        (date(2027, 3, 15), "dd/mm/yyyy", "15/03/2027"),
        (0.00001, "0.00E+00", "1e-05"),
        (0.25, "General", "0.25"),
        ("text", "0.00", "text"),
    ],
)
def test_a_cell_is_shown_in_its_number_format(value, number_format, text):
    data = written(lambda book, sheet: sheet.write(2, 1, value, book.add_format({"num_format": number_format})))
    assert shown_at(opened(data).sheets[0], Place("Costs", 2, 1, 2, 1)) == text


def test_a_long_table_shows_its_ends_its_faults_and_the_rows_asked_for():
    cases = many(500)
    assert rows(reading(Costs=costs(), Cases=cases), "Cases") == [*range(1, 8), ("8", "499"), 500, 501]
    gap = grid(reading(Costs=costs(), Cases=cases), "Cases").rows[7]
    assert rows(reading(opened=[gap.id], Costs=costs(), Cases=cases), "Cases")[36:38] == [37, ("38", "499")]
    cases[300][1] = 1.7
    shown = reading(Costs=costs(), Cases=cases)
    assert shown.grids[0].name == "Cases"
    assert [mark.label for mark in cells(shown, "Cases")["B301"].labels] == ["problem 1"]


def test_a_row_that_is_left_out_says_why():
    shown = reading(Costs=costs(), Cases=[*CASES, ["Total", 0.95, 2]])
    assert [mark.label for mark in cells(shown, "Cases")["A5"].labels if "left out" in mark.label]


def test_a_formula_without_a_saved_value_is_shown_as_written():
    data = written(lambda _, sheet: sheet.write_formula("A1", "=NOSUCH(2)"))
    assert shown_at(opened(data).sheets[0], Place("Costs", 0, 0, 0, 0)) == "=NOSUCH(2)"


def test_a_wide_and_far_flung_sheet_stays_small_and_keeps_the_columns_in_use():
    cases = [[*(f"Note {number}" for number in range(200)), *CASES[0]], *(["x"] * 200 + row for row in CASES[1:])]
    shown = reading(Costs=[*[[]] * 5000, *costs()], Cases=cases)
    assert rows(shown, "Costs") == list(range(5001, 5006))
    assert len(grid(shown, "Cases").columns) <= MAX_COLUMNS + 4
    assert len(grid(shown, "Cases").rows) <= MAX_ROWS
    assert cells(shown, "Cases")["GT1"].labels


def test_sheets_that_play_no_part_open_on_request():
    sheets = {"Costs": costs(), "Cases": CASES, "Notes": [["Read me"]], "Blank": [[" "]]}
    closed = [each for each in reading(**sheets).grids if not each.rows]
    assert [each.name for each in closed] == ["Notes", "Blank"]
    shown = reading(opened=[each.id for each in closed] + ["9.9.9", "nonsense"], **sheets)
    assert [cells(shown, name)["A1"].text for name in ("Notes", "Blank")] == ["Read me", ""]


def test_each_choice_for_a_column_is_read_as_it_says():
    cases = [[*CASES[0], "Loss [#1]", "Rival"], *([*row, 100, 0.5] for row in CASES[1:])]
    sheets = {"Costs": costs(), "Cases": cases}
    offered = reading(cell="1.0.3", **sheets).menu.groups["Use as each case’s amount for"]
    assert reading(offered[2].statement, **sheets).panel.costs[0].fields[2].value == "by case"

    rival = choices(reading(cell="1.0.4", **sheets))["Another model, to compare"]
    assert rival == {"probability_column": ["Probability", "Rival"]}
    assert choices(reading(rival, cell="1.0.4", **sheets))["Not used"] == {"probability_column": ["Probability"]}
    assert choices(reading(cell="1.0.2", **sheets))["Not used"] == {"outcome_column": "none"}
    assert choices(reading(cell="1.1.2", **sheets))["“0” means that the event happened"] == {"event_value": "0"}


def test_cases_that_run_across_are_given_roles_by_their_rows():
    across = [list(line) for line in zip(*many(8), strict=True)]
    shown = reading(cell="1.2.0", Costs=costs(), Cases=across)
    assert [mark.label for mark in cells(shown, "Cases")["A3"].labels] == ["outcome"]
    assert choices(shown)["Not used"] == {"outcome_column": "none"}


def test_outcomes_on_another_sheet_are_pointed_at():
    sheets = {"Costs": costs(), "Cases": [row[:2] for row in CASES], "Later": [["Case ID", "Zed"], ["A", 0], ["B", 1]]}
    statement = choices(reading(cell="2.0.1", **sheets))["What happened is under this heading"]
    assert (statement["outcomes_range"], statement["outcome_column"]) == ("Later!A1:B", "Zed")
    shown = reading({key: value for key, value in statement.items() if value}, **sheets)
    assert [mark.label for mark in cells(shown, "Later")["B1"].labels] == ["outcome"]


@pytest.mark.parametrize(
    "table",
    [
        [["Scenario", "FP cost", "FN cost"], ["Base", 40, 160], ["Downturn", 40, 360]],
        [["Action", "Cost if event", "Cost if no event"], ["Approve", 100, 0], ["Review", 8, 8], ["Decline", 0, 30]],
    ],
    ids=["scenarios", "actions"],
)
def test_a_cell_can_take_the_place_of_any_one_amount(table):
    sheets = {"Costs": table, "Cases": CASES, "Notes": [["Quote", 77]]}

    def amounts(shown):
        return [field.value for each in shown.panel.costs for field in each.fields]

    before = reading(cell="2.0.1", **sheets)
    offered = [choice for title, group in before.menu.groups.items() if "amount for" in title for choice in group]
    assert len(offered) == len(amounts(before)) > 4
    for position, choice in enumerate(offered):
        wanted = [*amounts(before)[:position], "77", *amounts(before)[position + 1 :]]
        assert amounts(reading(choice.statement, **sheets)) == wanted
