"""Every workbook format and spelling gives the same cells, and a broken or oversized file gives a finding."""

import re

import numpy as np
import pytest
from books import opened, refusal, rewritten, saved_as, unzipped, values, written, zipped

from reportgen.model.column import Kind
from reportgen.model.job import InputFile
from reportgen.model.place import column_letters
from reportgen.sources import limits
from reportgen.sources.book import open_book
from reportgen.sources.formats import xlsx

CELLS = [["Case", "Probability", "Outcome"], ["Zoë", 0.18, True], ["007", 0.5, False]]
SHEET = "xl/worksheets/sheet1.xml"


def tidy(book, sheet):
    for row, cells in enumerate(CELLS):
        sheet.write_row(row, 0, cells)


def with_more(fill):
    return written(lambda book, sheet: (tidy(book, sheet), fill(book, sheet)))


TIDY = written(tidy)


def as_utf16(xml):
    return xml.decode().replace('encoding="UTF-8"', 'encoding="UTF-16"').encode("utf-16")


def strict(xml):
    xml = xml.replace(b"schemas.openxmlformats.org/spreadsheetml/2006/", b"purl.oclc.org/ooxml/spreadsheetml/")
    return xml.replace(b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/")


SPELLINGS = {
    "prefixed": (lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="), SHEET),
    "without addresses": (lambda xml: re.sub(rb' r="\w+"', b"", xml), SHEET),
    "address last": (lambda xml: re.sub(rb'<c( r="\w+")([^>]*)>', rb"<c\2\1>", xml), SHEET),
    "single quotes": (lambda xml: xml.replace(b'"', b"'"), SHEET),
    "indented": (lambda xml: re.sub(rb"(</c>|</row>|<row [^>]*>)", rb"\1\n  ", xml), SHEET),
    "wrong dimension": (lambda xml: re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1"', xml), SHEET),
    "strict": (strict, None),
    "UTF-16": (as_utf16, None),
    "backslashes": (lambda xml: xml.replace(b"worksheets/", b"worksheets\\"), "xl/_rels/workbook.xml.rels"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_other_spellings_of_the_xml(name):
    assert values(opened(rewritten(TIDY, *SPELLINGS[name]))) == CELLS
    unsaved = with_more(lambda _, sheet: sheet.write_formula("B3", "=1/4"))
    markup = opened(rewritten(unsaved, *SPELLINGS[name])).sheets[0].markup
    assert (markup.unsaved, dict(markup.formulas)) == ([(2, 1)], {(2, 1): "=1/4"})


@pytest.mark.parametrize(
    ("old", "new"),
    [("workbook.xml", "book2.xml"), ("xl/", "book/"), ("worksheets/", "tabs/"), ("sharedStrings.xml", "words.xml")],
)
def test_a_part_may_have_any_name(old, new):
    parts = unzipped(rewritten(TIDY, lambda xml: xml.replace(old.encode(), new.encode())))
    renamed = zipped({name.replace(old, new): part for name, part in parts.items()})
    assert values(opened(renamed)) == CELLS


@pytest.mark.parametrize("kind", ["xlMacrosheet", "dialogsheet"])
def test_a_sheet_of_another_kind_is_passed_over(kind):
    def retyped(xml):
        return xml.replace(b'worksheet" Target="worksheets/sheet2', f'{kind}" Target="macrosheets/sheet2'.encode())

    parts = unzipped(rewritten(with_more(lambda book, _: book.add_worksheet().write("A1", 1)), retyped))
    book = opened(
        zipped({name.replace("worksheets/sheet2", "macrosheets/sheet2"): part for name, part in parts.items()})
    )
    assert [sheet.name for sheet in book.sheets] == ["Costs"]


def test_charts_and_old_macro_sheets_are_passed_over():
    def chart(book, _):
        bars = book.add_chart({"type": "bar"})
        bars.add_series({"values": "=Costs!$B$2:$B$3"})
        book.add_chartsheet().set_chart(bars)

    macros = b'<sheets><sheet name="Module1" sheetId="9" state="veryHidden" r:id=""/>'
    book = opened(rewritten(with_more(chart), lambda xml: xml.replace(b"<sheets>", macros)))
    assert ([sheet.name for sheet in book.sheets], values(book)) == (["Costs"], CELLS)


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(("column", "index"), [("A", 0), ("Z", 25), ("XFD", 16_383)])
def test_a_stray_far_cell_takes_no_room(column, index, is_large, monkeypatch):
    monkeypatch.setattr(xlsx, "_LARGE_SHEET_BYTES", 0 if is_large else 2**24)
    data = with_more(lambda _, sheet: sheet.write(f"{column}1048576", "=1+1", None, 2))
    (sheet,) = opened(data).sheets
    assert (sheet.value_at((1_048_575, index)), sheet.markup.formulas[1_048_575, index]) == (2, "=1+1")
    assert [sheet.value_at((1, k)) for k in range(3)] == CELLS[1]
    assert sheet.kinds.size < 100


def test_a_large_sheet_is_parsed_during_the_pass(monkeypatch):
    monkeypatch.setattr(xlsx, "_LARGE_SHEET_BYTES", 0)
    assert values(opened(TIDY)) == CELLS


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_every_kind_of_cell_in_every_format(suffix, tmp_path):
    def marked_up(book, sheet):
        day, percent = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd hh:mm", "0%"))
        sheet.write("B2", 0.18, percent)
        sheet.write_row("A4", [46023.5, 0.25], day)
        sheet.write_formula("C4", "=NA()", None, "#N/A")
        sheet.merge_range("A5:B5", "two  words\nand more")
        sheet.write("C5", 0.75, book.add_format({"num_format": "[h]:mm"}))
        sheet.set_row(2, options={"hidden": True})
        sheet.insert_textbox("A1", "Check with finance")
        sheet.write_comment("B1", "From the model")
        hidden = book.add_worksheet("Orders")
        hidden.write("Z60000", 4_500_817_263, day if suffix == "xls" else None)
        hidden.hide()

    book = opened(saved_as(with_more(marked_up), suffix, tmp_path))
    sheet, orders = book.sheets
    assert values(book) == [*CELLS, [46023.5, 0.25, "#N/A"], ["two  words\nand more", None, 0.75]]
    assert sheet.kinds[3].tolist() == [Kind.DATE, Kind.DATE, Kind.ERROR]
    assert np.flatnonzero(sheet.percent_cells(1)).tolist() == [1]
    assert (sheet.markup.hidden_rows, sheet.merged_into[4, 1]) == ([2], (4, 0))
    assert (sheet.markup.hidden, orders.markup.hidden, orders.value_at((59_999, 25))) == (False, True, 4_500_817_263)


def test_content_tells_the_format():
    assert values(opened(TIDY, "scores.csv")) == CELLS
    assert values(opened("id\tp\n007\t0,5\n".encode("utf-16"), "export.xls")) == [["id", "p"], ["007", 0.5]]


def test_the_places_of_a_companion_name_their_file():
    book = open_book(InputFile("finance.xlsx", TIDY), is_companion=True)
    assert str(book.sheet(" costs").place(1, 1)) == "[finance.xlsx]Costs!B2"


def compound(*streams):
    return b"\xd0\xcf\x11\xe0" + "".join(streams).encode("utf-16-le")


BROKEN = {
    "empty.csv": (b"", "not_a_workbook", "empty"),
    "text.xlsx": (b"id,probability\n1,0.5\n", "not_a_workbook", ".csv"),
    "page.xls": (b"\r\n<html><table></table></html>", "not_a_workbook", "HTML"),
    "reply.csv": (b'{"error": "expired"}', "not_a_workbook", "JSON"),
    "packed.csv": (b"\x1f\x8b\x08", "not_a_workbook", "gzip"),
    "mixed.txt": ("a,b\n".encode("utf-16") + b"\0\xdc\0\xdc", "damaged", "encoding"),
    "letter.xlsx": (zipped({"word/document.xml": "<a/>"}), "not_a_workbook", "archive"),
    "truncated.xlsx": (TIDY[:3000], "damaged", "incomplete"),
    "truncated sheet.xlsx": (rewritten(TIDY, lambda xml: xml.partition(b'<row r="3"')[0], SHEET), "damaged", "again"),
    "locked.xlsx": (compound("EncryptedPackage"), "locked", "password"),
    "locked.ods": (zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "locked", "password"),
    "labelled.xlsx": (compound("DRMEncryptedTransform", "EncryptedPackage"), "locked", "sensitivity label"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file(name):
    data, code, word = BROKEN[name]
    finding = refusal(data, name)
    assert finding.code == code
    assert word in finding.message + finding.fix


def test_too_many_sheets():
    assert (
        refusal(written(lambda book, _: [book.add_worksheet() for _ in range(limits.MAX_SHEETS)])).code == "too_large"
    )


def test_too_many_cells_are_refused_before_they_are_held():
    cells = (f'<row r="{k + 1}"><c r="{column_letters(k)}{k + 1}"><v>1</v></c></row>' for k in range(5000))
    diagonal = f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>"
    assert f"{limits.MAX_CELLS:,} cells" in refusal(rewritten(TIDY, lambda _: diagonal, SHEET)).message
