"""Every file format gives the same study, and a broken or oversized file gives a finding."""

import io
import re
import shutil
import struct
import subprocess
import zipfile

import pytest
from readings import CASES, COSTS, MATRIX, P, Y, accepted, edited, errors, figures, table
from workbooks import workbook

from reportgen.model.place import column_letters
from reportgen.sources import limits

TIDY = workbook(Costs=COSTS, Cases=CASES)
EXPECTED = ([MATRIX], [P, Y], [])
CASES_PART = "xl/worksheets/sheet2.xml"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def rewritten(data, change, only=None):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({name: change(part) if only in (None, name) else part for name, part in parts.items()})


def strict(xml):
    xml = xml.replace(b"schemas.openxmlformats.org/spreadsheetml/2006/", b"purl.oclc.org/ooxml/spreadsheetml/")
    return xml.replace(b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/")


SPELLINGS = {
    "prefixed": (lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="), CASES_PART),
    "without addresses": (lambda xml: re.sub(rb' r="\w+"', b"", xml), CASES_PART),
    "address last": (lambda xml: re.sub(rb'<c( r="\w+")([^>]*)>', rb"<c\2\1>", xml), CASES_PART),
    "single quotes": (lambda xml: xml.replace(b'"', b"'"), CASES_PART),
    "indented": (lambda xml: re.sub(rb"(</c>|</row>|<row [^>]*>)", rb"\1\n  ", xml), CASES_PART),
    "wrong dimension": (lambda xml: re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1"', xml), CASES_PART),
    "strict": (strict, None),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_other_spellings_of_the_xml(name):
    assert figures(rewritten(TIDY, *SPELLINGS[name])) == EXPECTED
    unsaved = edited(lambda book, sheet: sheet.write_formula("B3", "=1/4"))
    assert [str(each.place) for each in errors(rewritten(unsaved, *SPELLINGS[name]))] == ["Cases!B3"]


@pytest.mark.parametrize("column", ["A", "B", "Z", "XFD"])
@pytest.mark.parametrize(
    "value", ['t="inlineStr"><is><t xml:space="preserve"> </t></is>', "><v>1</v>", 't="e"><v>#REF!</v>']
)
@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", CASES_PART])
def test_a_stray_far_cell_changes_nothing(part, column, value):
    stray = f'<row r="1048576"><c r="{column}1048576" {value}</c></row></sheetData>'.encode()
    study = accepted(rewritten(TIDY, lambda xml: xml.replace(b"</sheetData>", stray), part))
    assert study.cases.models[0].values.tolist() == P
    assert [str(each.place) for each in study.tables] == ["Costs!A1:B5", "Cases!A1:C7"]


def test_a_table_far_down_keeps_its_addresses():
    def moved(xml):
        return re.sub(rb'( r="[A-Z]*)(\d)"', rb'\g<1>90000\2"', xml).replace(b'<c r="', b'<c r="Z')

    data = rewritten(workbook(Costs=COSTS, Cases=[*CASES, ["C-107", 7, 0]]), moved, CASES_PART)
    assert [str(each.place) for each in errors(data)] == ["Cases!ZB900008"]


def test_a_formula_with_a_saved_value_is_read_and_kept():
    data = edited(lambda book, _: book.get_worksheet_by_name("Costs").write_formula("B3", "=9*10", None, 90))
    cost = accepted(data).scenarios[0].matrices[0].costs[1]
    assert (cost.value, cost.formula) == (90, "=9*10")


def marked_up(book, sheet):
    sheet.write_column(1, 1, P, book.add_format({"num_format": "0%"}))
    sheet.set_row(2, options={"hidden": True})
    sheet.write("Z60000", "x")


PERCENT_CASES = table({"ID": [row[0] for row in CASES[1:]], "Probability %": P, "Outcome": Y})


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_files_saved_by_libreoffice(suffix, tmp_path):
    (tmp_path / "good.xlsx").write_bytes(edited(marked_up, PERCENT_CASES))
    (tmp_path / "bad.xlsx").write_bytes(edited(lambda book, sheet: sheet.write_formula("B3", "=NA()", None, "#N/A")))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "good.xlsx", "bad.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    good, bad = ((tmp_path / f"{name}.{suffix}").read_bytes() for name in ("good", "bad"))
    assert figures(good) == EXPECTED
    assert accepted(good).tables[-1].hidden_rows == 1
    assert [(each.code, str(each.place)) for each in errors(bad)] == [("error_cell", "Cases!B3")]


def record(kind, body=b""):
    def seven_bits(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])

    return seven_bits(kind) + seven_bits(len(body)) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def binary_sheet(rows, percent_column=None, hidden_row=None):
    """`rows` maps a row to its cells by column. See [MS-XLSB] 2.4 for the records."""
    records = [record(129), record(148, struct.pack("<4I", 0, max(rows), 0, 3)), record(145)]
    for row, cells in rows.items():
        records.append(record(0, struct.pack("<IIHBBBI", row, 0, 300, 0, 0x10 * (row == hidden_row), 0, 0)))
        for column, value in cells.items():
            start = struct.pack("<II", column, column == percent_column)
            is_text = isinstance(value, str)
            records.append(record(6, start + wide(value)) if is_text else record(5, start + struct.pack("<d", value)))
    return b"".join([*records, record(146), record(130)])


@pytest.mark.parametrize("stray", [{}, {1_048_575: {16_383: "x"}}])
def test_a_binary_workbook(stray):
    costs, cases = ({row: dict(enumerate(cells)) for row, cells in enumerate(each)} for each in (COSTS, PERCENT_CASES))
    listed = (record(156, struct.pack("<II", 0, k) + wide(f"rId{k}") + wide(f"Sheet{k}")) for k in (1, 2))
    links = "".join(f'<Relationship Id="rId{k}" Type="worksheet" Target="worksheets/sheet{k}.bin"/>' for k in (1, 2))
    styles = (record(47, struct.pack("<HH12x", 0, number_format)) for number_format in (0, 9))
    data = zipped(
        {
            "xl/workbook.bin": b"".join([record(131), record(143), *listed, record(144), record(157), record(132)]),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
            "xl/styles.bin": b"".join([record(278), record(617, struct.pack("<I", 2)), *styles, record(618)]),
            "xl/worksheets/sheet1.bin": binary_sheet(costs),
            "xl/worksheets/sheet2.bin": binary_sheet(cases | stray, percent_column=1, hidden_row=2),
        }
    )
    assert figures(data) == EXPECTED
    assert accepted(data).tables[-1].hidden_rows == 1


BROKEN = {
    "empty": (b"", "not_a_workbook"),
    "CSV": (b"id,probability\n1,0.5\n", "not_a_workbook"),
    "HTML": (b"<html><table></table></html>", "not_a_workbook"),
    "another archive": (zipped({"word/document.xml": "<a/>"}), "not_a_workbook"),
    "truncated": (TIDY[:3000], "damaged"),
    "truncated sheet": (rewritten(TIDY, lambda xml: xml[: xml.index(b'<row r="5"')], CASES_PART), "damaged"),
    "locked": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file(name):
    data, code = BROKEN[name]
    assert [each.code for each in errors(data)] == [code]


def test_too_many_sheets():
    sheets = {f"S{number}": [] for number in range(limits.MAX_SHEETS + 1)}
    assert [each.code for each in errors(sheets)] == ["too_large"]


def test_too_many_cells_are_refused_before_they_are_held():
    cells = (f'<row r="{k + 1}"><c r="{column_letters(k)}{k + 1}"><v>1</v></c></row>' for k in range(5000))
    diagonal = f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>"
    (finding,) = errors(rewritten(TIDY, lambda _: diagonal, CASES_PART))
    assert f"{limits.MAX_CELLS:,} cells" in finding.message
