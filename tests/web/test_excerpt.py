from hypothesis import given, settings
from hypothesis import strategies as st
from readings import read
from workbooks import CASES, costs, workbook

from reportgen.model.place import column_letters
from reportgen.sources.formats.load import load_sheets
from reportgen.web.excerpt import MAX_COLUMNS, MAX_ROWS, excerpts


def shown(**sheets):
    data = workbook(**sheets)
    return {each.sheet: each for each in excerpts(load_sheets(data), read(data))}


def cells(excerpt):
    return {cell.address: cell for row in excerpt.rows if row for cell in row.cells if cell}


def labels(excerpt):
    return {at: [mark.label for mark in cell.labels] for at, cell in cells(excerpt).items() if cell.labels}


def scored(count):
    return [["Case ID", "Probability"], *([f"C{index}", 0.5] for index in range(count))]


def test_costs_are_labelled_in_their_cells_and_columns_at_their_headings():
    sheets = shown(Costs=costs(), Cases=[[*row, "Remark"] for row in CASES])
    assert labels(sheets["Costs"])["B3"] == ["false positive: cost"]
    assert labels(sheets["Cases"]) == {"A1": ["id"], "B1": ["probability"], "C1": ["outcome"], "D1": ["not used"]}
    assert cells(sheets["Cases"])["B3"].kinds == ("cases",)


def test_cases_that_run_across_are_labelled_at_their_row_headings():
    across = list(zip(*scored(5), strict=True))
    assert labels(shown(Costs=costs(), Cases=across)["Cases"]) == {"A1": ["id"], "A2": ["probability"]}


def test_a_row_that_was_left_out_says_why():
    sheet = shown(Costs=costs(), Cases=[*CASES, ["Total", 0.95, 2]])["Cases"]
    assert labels(sheet)["A5"] == ["left out: total or average"]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 40), st.integers(0, 30), st.integers(0, 299))
def test_a_problem_cell_is_shown_at_its_true_address_wherever_it_is(down, right, bad):
    rows = scored(300)
    rows[bad + 1][1] = 1.7
    sheets = shown(Costs=costs(), Cases=[[]] * down + [[None] * right + row for row in rows])
    (cell,) = (cell for cell in cells(sheets["Cases"]).values() if "error" in cell.kinds)
    assert (cell.address, cell.text) == (f"{column_letters(right + 1)}{down + bad + 2}", "1.7")
    assert next(iter(sheets)) == "Cases"
    assert None in sheets["Cases"].rows


def test_a_wide_and_long_table_is_cut_short_but_keeps_the_columns_that_count():
    rows = [[f"Feature {k}" for k in range(200)] + ["Probability"], *([*range(200), 0.5] for _ in range(200))]
    sheet = shown(Costs=costs(), Cases=rows)["Cases"]
    assert labels(sheet)["GS1"] == ["probability"]
    assert len(list(filter(None, sheet.columns))) <= MAX_COLUMNS
    assert len(list(filter(None, sheet.rows))) <= MAX_ROWS


def test_a_sheet_that_played_no_part_is_shown_only_when_the_workbook_is_refused():
    notes = [[], [None, "Ask finance"]]
    assert "Notes" not in shown(Costs=costs(), Notes=notes)
    assert cells(shown(Notes=notes)["Notes"])["B2"].text == "Ask finance"
