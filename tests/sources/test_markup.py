"""What a workbook says beside its values: formulas, names, staleness, and what is hidden or struck through."""

import pytest
from books import opened, rewritten, saved_as, values, written
from formula_books import column_of

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.sources.copying import moved
from reportgen.sources.sheet import ErrorValue

SHEET = "xl/worksheets/sheet1.xml"


def marked_up(book, sheet):
    sheet.write_row("A1", ["Postage", 4, 5, 6])
    sheet.write_row("A2", ["Old fee", 9], book.add_format({"font_strikeout": True}))
    sheet.write_formula("B3", "=IF(A1=\"a;[b]\",0,SUM(B1:B2)*'Q1 rates'!$A$1)", None, 26)
    sheet.set_column("C:D", options={"hidden": True})
    sheet.write("A4", 3, book.add_format({"num_format": 'General" days"'}))
    book.add_worksheet("Q1 rates").write("A1", 2)
    book.define_name("Rate", "='Q1 rates'!$A$1")
    book.define_name("Costs!Fees", "=Costs!$B$1:$B$2")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_markup_in_every_format(suffix, tmp_path):
    book = opened(saved_as(written(marked_up), suffix, tmp_path))
    markup = book.sheets[0].markup
    assert markup.hidden_columns == [2, 3]
    assert markup.struck == {(1, 0), (1, 1)}
    if suffix != "ods":
        assert markup.formats[3, 0] == 'General" days"'
    assert dict(markup.formulas) == {(2, 1): "=IF(A1=\"a;[b]\",0,SUM(B1:B2)*'Q1 rates'!$A$1)"}
    assert book.names == {"Rate": "='Q1 rates'!$A$1", "Costs!Fees": "=Costs!$B$1:$B$2"}


@pytest.mark.parametrize(
    ("formula", "copied"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(Z9:AA10,C:$D,2:$3)", "SUM(AA11:AB12,D:$D,4:$3)"),
        ("LOG10(A1)&\"A1\"&'A1 b'!A1&Q1!A1", "LOG10(B3)&\"A1\"&'A1 b'!B3&Q1!B3"),
        ("T1[A1]*Rate_A1*1E5*1.5E3", "T1[A1]*Rate_A1*1E5*1.5E3"),
    ],
)
def test_a_formula_copied_two_down_and_one_right(formula, copied):
    assert moved(formula, 2, 1) == copied


def test_every_formula_of_a_long_sheet_is_in_reach():
    count = 30_000

    def long(book, sheet):
        for row in range(count):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, "=A1*2" if row == 0 else "=SHARED", None, 2)
        sheet.write_formula(count, 1, f"=SUM(B1:B{count})", book.add_format({"num_format": "0%"}), 1)

    def shared(xml):
        xml = xml.replace(b"<f>A1*2", b'<f t="shared" ref="B1:B30000" si="0">A1*2')
        return xml.replace(b"<f>SHARED</f>", b'<f t="shared" si="0"/>')

    (sheet,) = opened(rewritten(written(long), shared, SHEET)).sheets
    for row in (count - 1, 12_345, 0, 20_000, 1):
        assert sheet.markup.formulas[row, 1] == f"=A{row + 1}*2"
        assert (row, 0) not in sheet.markup.formulas
    assert sheet.markup.formulas[count, 1] == "=SUM(B1:B30000)"
    assert dict(sheet.markup.formats) == {(count, 1): "0%"}
    assert sheet.markup.formula_runs == {1: [(0, count - 1, "=A1*2"), (count, count, "=SUM(B1:B30000)")]}
    assert sheet.has_formula.sum(axis=0).tolist() == [0, count + 1]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_formulas_that_were_filled_down_are_one_run(suffix, tmp_path):
    formulas = ["=A1*5%", "=A2*5%", "=A3*5%", "=A3*5%", None, "=A5*5%", "=A6*5%"]
    book = opened(saved_as(written(lambda _, sheet: sheet.write_column("B1", formulas)), suffix, tmp_path))
    assert book.sheets[0].markup.formula_runs == {1: [(0, 2, "=A1*5%"), (3, 3, "=A3*5%"), (5, 6, "=A5*5%")]}


def test_each_cell_of_an_array_has_a_formula():
    book = opened(written(lambda _, sheet: sheet.write_array_formula("B1:B2", "{=A1:A2*2}", None, 1)))
    assert dict(book.sheets[0].markup.formulas) == {(0, 1): "=INDEX(A1:A2*2,1,1)", (1, 1): "=INDEX(A1:A2*2,2,1)"}


def test_the_cells_of_a_data_table_are_no_typed_values():
    data = written(lambda _, sheet: [sheet.write_formula("B2", "=X", None, 1), sheet.write("B3", 2)])
    book = opened(rewritten(data, lambda xml: xml.replace(b"<f>X</f>", b'<f t="dataTable" ref="B2:B3" r1="A1"/>')))
    assert book.sheets[0].markup.formulas[2, 1] == "=INDEX(TABLE(A1,),2,1)"


def test_tables_are_named():
    book = opened(written(lambda _, sheet: sheet.add_table("B2:C5", {"name": "Fees"})))
    assert {name: str(place) for name, place in book.tables.items()} == {"Fees": "Costs!B2:C5"}


@pytest.mark.parametrize(
    ("in_workbook", "in_sheet", "may_be_stale", "zero"),
    [
        ('calcId="191029"', "", False, 0),
        ('calcId="191029" calcMode="manual"', "", True, 0),
        ('calcId="191029" calcCompleted="0"', "", True, 0),
        ('calcId="0"', "", True, 0),
        ('calcId="191029" fullCalcOnLoad="1"', "", True, None),
        ('calcId="191029"', '<sheetCalcPr fullCalcOnLoad="1"/>', True, None),
    ],
)
def test_signs_of_stale_values(in_workbook, in_sheet, may_be_stale, zero):
    def flagged(xml):
        xml = xml.replace(b'calcId="124519" fullCalcOnLoad="1"', in_workbook.encode())
        return xml.replace(b"</sheetData>", b"</sheetData>" + in_sheet.encode())

    data = written(lambda _, sheet: [sheet.write_formula(0, k, "=1+1", None, 5 * k) for k in (0, 1)])
    book = opened(rewritten(data, flagged))
    assert (book.may_be_stale, values(book)) == (may_be_stale, [[zero, 5]])


def test_other_values_go_into_a_copy():
    book = opened(written(lambda _, sheet: sheet.write_row("A1", ["a", 1, "=1+1", True])))
    (sheet,) = book.sheets
    new = {"A1": 7.0, "B1": ErrorValue("#N/A"), "C1": "two"}
    copy = sheet.with_values(column_of([value], Place.parse(cell)) for cell, value in new.items())
    assert [copy.value_at((0, k)) for k in range(5)] == [7, "#N/A", "two", True, None]
    assert copy.kinds.tolist() == [[Kind.NUMBER, Kind.ERROR, Kind.TEXT, Kind.BOOLEAN]]
    assert (copy.markup.unsaved, sheet.markup.unsaved) == ([], [(0, 2)])
    assert values(book) == [["a", 1, None, True]]
