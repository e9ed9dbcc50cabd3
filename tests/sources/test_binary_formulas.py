"""The formulas of .xls and .xlsb files read as they were typed."""

import struct

from books import opened, saved_as, values, written, zipped

from reportgen.sources.formats.tokens import UNREADABLE

TYPED = [
    "=A1-(A2-A3)/-$A$2^2*5%",
    '=IF(AND(A1>=0.25,A2<>70000),"a ""b""","€")&"é"',
    "=CHOOSE(A1,SUM(A1:A$3),ROUND(PI(),2),Rate)",
    "=VLOOKUP(A1,'Q1 rates'!$A$1:B9,2,0)*PV(0.1,3,,A1)",
    '=IF(ISERROR(A1),TRUE,COUNTIF(A1:A3,">1"))',
    "=#N/A",
]


def test_an_xls(tmp_path):
    def fill(book, sheet):
        sheet.write_column("A1", [1, 2, 3])
        sheet.write_column("B1", [*TYPED, "=SUM({1,2})"])
        sheet.write_column("C1", [f"=A{row}*$A$1+'Q1 rates'!B{row + 1}" for row in range(1, 9)])
        book.add_worksheet("Q1 rates").write("A1", 2)
        book.define_name("Rate", "=Costs!$A$3")

    markup = opened(saved_as(written(fill), "xls", tmp_path)).sheets[0].markup
    assert [run.formula for run in markup.formula_runs[1]] == [*TYPED, UNREADABLE]
    assert markup.formula_runs[2] == [(0, 7, "=A1*$A$1+'Q1 rates'!B2")]
    assert not markup.may_be_stale


def record(kind, body=b""):
    def seven_bits(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])

    return seven_bits(kind) + seven_bits(len(body)) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def formula(tokens, extra=b""):
    return struct.pack("<I", len(tokens)) + tokens + struct.pack("<I", len(extra)) + extra


def row(index, is_hidden=False):
    return record(0, struct.pack("<IIHBBBI", index, 0, 300, 0, 0x10 * is_hidden, 0, 0))


def xlsb(stray=b""):
    """LibreOffice reads this format but does not write it. See [MS-XLSB] 2.4 for the records."""
    shares = struct.pack("<IIdH", 1, 0, 6, 0) + formula(struct.pack("<BI", 1, 0), struct.pack("<I", 1))
    left_times_rate = struct.pack("<BIH", 0x4C, 0, 0xFFFF) + struct.pack("<BIB", 0x43, 1, 5)
    joined = b"\x17\1\0x\0" + struct.pack("<BHIHB", 0x5A, 0, 0, 0xC000, 8)
    sheet = [
        *(record(129), record(148, struct.pack("<4I", 0, 2, 0, 1))),
        *(record(390), record(60, struct.pack("<4IH", 2, 3, 2000, 0, 1)), record(391), record(145)),
        *(row(0), record(5, struct.pack("<IId", 0, 1, 2)), record(9, shares)),
        record(427, struct.pack("<4I", 0, 1, 1, 1) + formula(left_times_rate)),
        *(row(1, is_hidden=True), record(5, struct.pack("<IId", 0, 2, 3)), record(9, shares)),
        *(row(2), record(8, bytes(8) + wide("x2") + bytes(2) + formula(joined)), stray, record(146)),
        *(record(177, struct.pack("<I", 1)), record(176, struct.pack("<4I", 2, 2, 0, 1)), record(178), record(130)),
    ]
    rate = formula(struct.pack("<BHIH", 0x3A, 0, 1, 0))
    workbook = [
        *(record(131), record(143), record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Costs")), record(144)),
        *(record(353), record(357), record(362, struct.pack("<IIii", 1, 0, 0, 0)), record(354)),
        record(39, struct.pack("<IBi", 0, 0, -1) + wide("Rate") + rate + b"\xff" * 4),
        *(record(157, struct.pack("<IIIdiH", 191029, 0, 100, 0.001, 1, 0x6A)), record(132)),
    ]
    styles = [
        *(record(278), *(record(43, struct.pack("<HH", 220, flags)) for flags in (0, 8))),
        record(617, struct.pack("<I", 3)),
        *(
            record(47, struct.pack("<HHH10x", 0, number_format, font))
            for number_format, font in ((0, 0), (9, 0), (0, 1))
        ),
        record(618),
    ]
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    link = f'<Relationship Id="rId1" Type="{kinds}/{{}}" Target="{{}}"/>'
    return zipped(
        {
            "_rels/.rels": links.format(link.format("officeDocument", "xl/workbook.bin")),
            "xl/workbook.bin": b"".join(workbook),
            "xl/_rels/workbook.bin.rels": links.format(link.format("worksheet", "worksheets/sheet1.bin")),
            "xl/styles.bin": b"".join(styles),
            "xl/worksheets/sheet1.bin": b"".join(sheet),
        }
    )


def test_an_xlsb():
    book = opened(xlsb())
    markup = book.sheets[0].markup
    assert values(book) == [[2, 6], [3, 6], ["x2", None]]
    assert dict(markup.formulas) == {(0, 1): "=A1*Rate", (1, 1): "=A2*Rate", (2, 0): '="x"&Costs!A1'}
    assert (book.names, book.may_be_stale) == ({"Rate": "=Costs!$A$2"}, True)
    assert (markup.hidden_rows, markup.hidden_columns, markup.struck) == ([1], [2, 3], {(1, 0)})
    assert (markup.merged, book.sheets[0].percent_cells(0).tolist()) == ([((2, 0), (2, 1))], [True, False, False])


def test_a_far_cell_of_an_xlsb_keeps_its_address():
    (sheet,) = opened(xlsb(row(1_048_575) + record(5, struct.pack("<IId", 16_383, 0, 7)))).sheets
    assert (sheet.value_at((1_048_575, 16_383)), sheet.value_at((0, 0))) == (7, 2)
    assert sheet.kinds.size < 100
