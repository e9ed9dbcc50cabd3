"""Text tables, as programs export them and people save them, give the clean file's cells or a message."""

import csv
import io

import pytest
from books import opened, refusal, values
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.model.column import Kind
from reportgen.sources.formats import columns, decoding, delimited

CLEAN = "Case,Région,Amount,Probability\nC1,Île-de-France,1200.5,0.18\nC2,Côte d’Azur,80,3e-05\nC3,Nord,,1\n"
CELLS = [
    ["Case", "Région", "Amount", "Probability"],
    ["C1", "Île-de-France", 1200.5, 0.18],
    ["C2", "Côte d’Azur", 80, 3e-05],
    ["C3", "Nord", None, 1],
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, name="scores.csv"):
    return opened(text.encode() if isinstance(text, str) else text, name)


def cells(text):
    return values(read(text))


def column(*fields, separator=";", beside="x"):
    lines = [f'"{field}"{separator}"{beside}"\n' for field in fields]
    return [row[0] for row in cells(f"a{separator}b\n" + "".join(lines))[1:]]


def in_small_blocks(patch):
    """Sends all but the ends of a small file down the path that large ones take."""
    patch.setattr(decoding, "_FIRST_BLOCK_BYTES", 256)
    patch.setattr(decoding, "_BLOCK_BYTES", 101)
    patch.setattr(delimited, "_TAIL_BYTES", 60)


@pytest.fixture(params=["at once", "in blocks"])
def any_size(request, monkeypatch):
    if request.param == "in blocks":
        in_small_blocks(monkeypatch)


SAME = {
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN[:-1],
    "the DOS end mark": CLEAN + "\x1a",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and points": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "points for thousands": EUROPEAN.replace("1200,5", "1.200,50"),
    "spaces for thousands": EUROPEAN.replace("1200,5", "1\u202f200,50"),
    "commas for thousands": CLEAN.replace("1200.5", '"1,200.50"'),
    "space after separators": CLEAN.replace(",", ", ").replace("Nord", '"Nord"'),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "a stated separator": "sep=^\n" + CLEAN.replace(",", "^"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "mac-roman")},
}


@pytest.mark.parametrize("name", SAME)
def test_other_ways_to_write_one_table(name):
    assert cells(SAME[name]) == CELLS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "£40"),
        ("cp1252", "12 €"),
        ("cp1252", "Müller Núñez O’Neil Zoë"),
        ("cp1252", "Køge"),
        ("cp1250", "Prawdopodobieństwo spłaty"),
        ("cp1251", "Вероятность"),
        ("cp1254", "Müşteri olasılığı"),
        ("cp932", "顧客の確率"),
    ],
)
def test_excels_code_pages_are_told_far_down_a_file(encoding, text, any_size):
    assert cells(("a,b\n" + "1,0.5\n" * 300 + f"2,{text}\n").encode(encoding))[-1] == [2, text]


def test_a_file_is_one_sheet_whose_rows_are_its_lines(tmp_path):
    (tmp_path / "kept").write_bytes(b'sep=;\nQ3 review\n\nid;note;p\n1;"a\r\nb";0.5\n2;;0.25\n')
    (sheet,) = opened(tmp_path / "kept", "scores.csv").sheets
    assert sheet.rows.tolist() == [1, 2, 3, 4, 6]
    assert (sheet.value_at((4, 1)), str(sheet.place(4, 2))) == ("a\nb", "scores.csv line 7, column C")


@pytest.mark.parametrize(
    "title", ["Scores, March, final\nBy A, for B\n", "Exported;2026\n\n", "```csv\n", "A,B\nPeriod,2026,3,1\n\n"]
)
@pytest.mark.parametrize("table", [CLEAN, EUROPEAN])
def test_a_title_does_not_mislead(title, table):
    assert cells(title + table)[-4:] == CELLS


def test_one_column_with_decimal_commas():
    assert cells("March, final\nProbability\n0,18\n1\n0,5\n")[1:] == [["Probability"], [0.18], [1], [0.5]]


def test_spaces_separate_only_where_every_line_has_them():
    assert cells('"id" "p"\n"C 1" 0.5\n') == [["id", "p"], ["C 1", 0.5]]
    assert cells("Default risk\n0.5\n0.25\n") == [["Default risk"], [0.5], [0.25]]


def test_what_a_number_would_spoil_stays_text():
    codes = ["007", "00", "12345678901234567", "4111111111111111", "12E3", "+4420", "NA", "nan", "inf", "12%", "$5"]
    codes += ["123 456 789", "123.456.789"]
    assert column(*codes, "2026-02-30", "01/02/2026") == [*codes, "2026-02-30", "01/02/2026"]
    assert cells('id,p\n="007",1\n')[1] == ["007", 1]


def test_truths_dates_and_errors_are_as_in_a_sheet():
    book = read("a,b,c,d,e\nTRUE,false,2026-01-01,2026-01-01T12:00:00,#N/A\n")
    assert values(book)[1] == [True, False, 46023, 46023.5, "#N/A"]
    assert book.sheets[0].kinds[1].tolist() == [Kind.BOOLEAN] * 2 + [Kind.DATE] * 2 + [Kind.ERROR]


@pytest.mark.parametrize(
    ("fields", "beside", "separator", "first"),
    [
        (["1,200", "950"], "x", ",", "1,200"),
        (["1.200", "950"], "x", ";", "1.200"),
        (["1.200", "950"], "0.5", ";", "1.200"),
        (["1,200", "950"], "0,5", ";", "1,200"),
        (["1,200", "0.5", "0,5"], "x", ";", "1,200"),
        (["1.200", "950"], "x", ",", 1.2),
        (["1.200", "0.5"], "x", ";", 1.2),
        (["1,200", "0,5"], "x", ";", 1.2),
        (["1.200", "9,50"], "x", ",", 1200),
        (["1.200", "950"], "0,5", ",", 1200),
        (["-1,205", "950"], "0.5", ",", -1205),
    ],
)
def test_one_mark_before_three_digits_needs_evidence(fields, beside, separator, first):
    assert column(*fields, separator=separator, beside=beside)[0] == first


LONG = "id,amount,p,region\n" + "".join(f"C{k},{100 + k},0.{1000 + k},North\n" for k in range(80))


@pytest.mark.parametrize("row", ["C,1,200,0.5,North", "C,9,0.5,Smith, J", "C,9,0,5,North", "C,1,200,0.5,"])
def test_a_row_pushed_out_of_its_columns_is_refused(row, any_size):
    finding = refusal((LONG + row + "\n" + LONG.partition("\n")[2]).encode(), "a.csv")
    assert (finding.code, finding.place.top) == ("too_many_fields", 81)


def test_unquoted_decimal_commas_between_commas_are_refused():
    assert refusal(b"id,p\nC1,0,18\nC2,0,27\n", "a.csv").code == "too_many_fields"
    assert refusal(b"By A, B, C and D\nid,p\nC1,0,18\nC2,1\nC3,0\n", "a.csv").code == "too_many_fields"


def test_a_wider_table_further_down_is_read(any_size):
    rows = cells(LONG + "\nCost,Low,Usual,High,Source\nMiss,1,2,3,4\n")
    assert (rows[1], rows[-1]) == (["C0", 100, 0.1, "North", None], ["Miss", 1, 2, 3, 4])


def test_a_separator_at_the_end_of_every_row_but_the_headings(any_size):
    rows = LONG.replace("North", "North,")
    assert [row[:4] for row in cells(rows)] == cells(LONG)
    assert refusal(rows.replace("C40,140,0.1040,North,", "C40,1,400,0.1,North").encode(), "a.csv").place.top == 41


def test_a_large_file_with_space_after_its_separators():
    rows = cells(LONG.replace(",", ", ") + 'C, 1, 0.5, "a, b"\n' * 9000)
    assert (rows[1], rows[5000]) == (["C0", 100, 0.1, "North"], ["C", 1, 0.5, "a, b"])


def test_ragged_rows_that_move_nothing_are_read():
    rows = cells('Outcome,Cost\nTP,4,\nFP,9,with postage\nFN\n"Best" shop,5" pipe\nTN,0\n')
    assert rows[1:5] == [["TP", 4, None], ["FP", 9, "with postage"], ["FN", None, None], ["Best shop", '5" pipe', None]]


@pytest.mark.parametrize("copies", [0, 150])
def test_a_cut_anywhere_in_the_last_line_is_refused(copies):
    whole, line = LONG + LONG.partition("\n")[2] * copies, "C80,180,0.1080,North"
    for length in range(1, len(line)):
        finding = refusal((whole + line[:length]).encode(), "a.csv")
        assert (finding.code, finding.place.top) == ("cut_short", 81 + 80 * copies), line[:length]
        assert str(82 + 80 * copies) in finding.message
    assert not read(whole + line).findings


def test_a_cut_inside_a_last_number():
    fixed = "id,p\n" + "".join(f"C{k},0.{1000 + k}\n" for k in range(80))
    assert refusal((fixed + "C80,0.10").encode(), "a.csv").code == "cut_short"
    assert [each.code for each in read(fixed + "C80,0.5\nC81,0.10").findings] == ["may_be_cut_short"]
    assert refusal(b"id,p\nA,0.18\nB,0.", "a.csv").code == "cut_short"
    assert not read(fixed + "C80,0.10\n").findings
    assert not read("id,p\nA,0.18\nB,0.27\nC,0.35\nD,0.5").findings


@pytest.mark.parametrize(
    "footer", ["End of report", "(80 rows affected)", "Total,11160", "```", "Total,1,", ",,,", "\nChecked"]
)
def test_a_footer_is_no_cut(footer):
    assert len(cells(LONG + footer)) >= 82


@pytest.mark.parametrize(
    ("data", "code", "line"),
    [
        (LONG + 'C80,1,0.5,"Nor', "cut_short", 82),
        (LONG.replace("C7,", '"C7,').replace("C30,", '"C30",'), "cut_short", 9),
        (LONG.replace("C27,127", 'C27,"').replace("C28,128", 'C28,"1"'), "cut_short", 29),
        (LONG + "9a9b-8c,1,0.5", "cut_short", 82),
        (LONG + "C80,1,0.5\n", "cut_short", 82),
        (LONG + "\0" * 500, "damaged", 82),
    ],
)
def test_a_broken_file_names_its_line(data, code, line, any_size):
    finding = refusal(data.encode(), "a.csv")
    assert (finding.code, finding.place.top + 1) == (code, line)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_cut_inside_a_letter(encoding):
    assert refusal((LONG + "C80,1,0.5,Î").encode(encoding)[:-1], "a.csv").code == "cut_short"


@pytest.mark.parametrize(("module", "limit"), [(decoding, "MAX_ROWS"), (columns, "MAX_TABLE_CELLS")])
def test_past_a_limit(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 50)
    assert refusal(LONG.encode(), "a.csv").code == "too_large"


WORDS = st.text('ab é,;"\n', max_size=6).map(lambda text: f"x{text}x")
NUMBERS = st.floats(-1e9, 1e9).map(lambda number: round(number, 2))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORDS, NUMBERS | st.none(), WORDS), min_size=30), st.sampled_from(",;\t"), st.booleans())
def test_what_is_written_is_read_back_on_its_own_line(rows, separator, on_windows):
    text, lines = io.StringIO(), []
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n" if on_windows else "\n")
    for row in [("id", "amount", "note"), *rows]:
        lines.append(text.getvalue().count("\n"))
        writer.writerow(row)
    with pytest.MonkeyPatch.context() as patch:
        in_small_blocks(patch)
        book = read(text.getvalue())
    assert values(book)[1:] == list(map(list, rows))
    assert book.sheets[0].rows.tolist() == lines
