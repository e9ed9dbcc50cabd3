"""The Word file, from small pages and from whole reports."""

import base64
import io
import shutil
import subprocess
import time
import zipfile
from html import escape

import docx
import pypdfium2
import pytest
from docx.oxml.ns import qn
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from openxml_audit import OpenXmlValidator
from rendered import DATE, built, needs_libreoffice
from workbooks import CASES, costs, settings, workbook

from reportgen.render import pluto
from reportgen.render.word.document import word_file

CHART = '<svg viewBox="0 0 350 100" aria-label="A &amp; B" font-family="Inter"><text y="20">Label</text></svg>'
FRACTION = '<span class="frac"><span>Δ<sub>FP</sub></span><span><i>a</i> + 5</span></span>'
EVERYTHING = f"""<h1>Title</h1><section class="front"><p>One</p></section><h2>Two</h2>
    <table><caption>Costs</caption><tr><th colspan="2">Both<th class="n">Sum
    <tr class="ours"><td>a<td><td class="n">1</table>
    <table><tr><td><table><tr><td>inner</table></table><table></table>
    <div class="pair"><div class="half">{CHART}</div><div class="half"><ol><li>first<li>second</ol></div></div>
    <div class="keep"><ul><li>point<br>more<li>last</ul></div>
    <p>t = {FRACTION} x<sup>2</sup> <b><i>both</i></b>
    <span class="small"><b>aside</b></span>"""


def converted(body, style=""):
    return word_file(f"<html><head><style>{style}</style></head><body>{body}</body></html>", DATE)


def opened(data):
    return docx.Document(io.BytesIO(data))


def paragraphs(data):
    return [(paragraph.style.name, paragraph.text) for paragraph in opened(data).paragraphs]


def all_text(data):
    return " ".join("".join(p.xpath(".//w:t/text()")) for p in opened(data).element.iter(qn("w:p")))


def media(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name.rpartition(".")[2]: package.read(name) for name in package.namelist() if "/media/" in name}


def test_headings_and_paragraphs_have_named_styles():
    body = '<h1>T</h1><h2>A</h2><h3>B</h3><p class="lede">L</p><p class="own">\n P <b> q </b> r </p>loose<ul><li>x</ul>'
    assert paragraphs(converted(body)) == [
        ("Title", "T"),
        ("Heading 1", "A"),
        ("Heading 2", "B"),
        ("Lede", "L"),
        ("Normal", "P q r"),
        ("Normal", "loose"),
        ("List Bullet", "x"),
    ]


def test_tables_are_tables_with_a_repeated_heading_row():
    document = opened(converted(EVERYTHING))
    table = document.tables[0]
    assert [[cell.text for cell in row.cells] for row in table.rows] == [["Both", "Both", "Sum"], ["a", "", "1"]]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [True, False]
    assert table.cell(1, 2).paragraphs[0].alignment == docx.enum.text.WD_ALIGN_PARAGRAPH.RIGHT
    assert document.tables[1].cell(0, 0).tables[0].cell(0, 0).text == "inner"
    assert [p.text for p in document.paragraphs if p.paragraph_format.page_break_before] == ["Two"]


def test_what_belongs_together_stays_on_one_page():
    document = opened(converted('<div class="keep"><p>a<table><tr><td>b<tr><td>c</table></div><p>d'))
    kept = document.element.xpath("//w:p[w:pPr/w:keepNext]//w:t/text()")
    assert kept == ["a", "b"]


def test_a_fraction_is_an_equation():
    (fraction,) = opened(converted(f"<p>t = {FRACTION}")).element.iter(qn("m:f"))
    assert [[text.text for text in part.iter(qn("m:t"))] for part in fraction] == [["Δ", "FP"], ["a", " + 5"]]
    assert fraction[0][0].tag == qn("m:sSub")


@pytest.mark.parametrize("can_draw", [True, False])
def test_a_chart_is_lines_with_a_picture_for_other_programs(can_draw, monkeypatch):
    if not can_draw:
        monkeypatch.setattr(pluto, "loads", lambda: False)
    data = converted(CHART)
    (shape,) = opened(data).inline_shapes
    assert shape.width.cm == pytest.approx(17.4 / 2, abs=0.1) and shape._inline.docPr.get("descr") == "A & B"
    assert (
        b'viewBox="0 0 350 100"' in media(data)["svg"] and b'xmlns="http://www.w3.org/2000/svg"' in media(data)["svg"]
    )
    assert docx.image.image.Image.from_blob(media(data)["png"]).px_width == (617 if pluto.loads() else 1)


def test_only_embedded_pictures_are_taken(tmp_path):
    (path := tmp_path / "logo.png").write_bytes(png := media(converted(CHART))["png"])
    assert not media(converted(f'<img src="{path.as_uri()}"><img src="{path}"><img src="data:image/webp,x">'))
    data = converted(f'<img class="logo" src="data:image/png;base64,{base64.b64encode(png).decode()}">')
    assert media(data) == {"png": png} and opened(data).inline_shapes[0].height.cm < 1


@examples(max_examples=25, deadline=None)
@given(st.text(st.sampled_from("<>&\"'\x01\x0b\uffffé😀{}a"), min_size=1, max_size=12))
def test_any_text_stays_text(text):
    shown = "".join(" " if each in "\x01\x0b\uffff" else each for each in text)
    assert all_text(converted(f"<p>{escape(text)}")).split() == shown.split()


def test_a_house_style_carries_over():
    house = """{% extends "default/report.html" %}{% block kicker %}Committee paper{% endblock %}
        {% block style %}body { font-family: Palatino Linotype, serif } .secret, h2#working { display: none }
        @media screen { h1 { display: none } } @page { @bottom-center { content: "Internal" } }{% endblock %}
        {% block audit %}<p>Our own ending</p><p class="secret">Draft</p>{% endblock %}"""
    markup = '</w:t><b>{ PAGE } & "more"'
    given_settings = settings(Title=markup, Author="Risk", Locale="en_US", Accent_colour="#AA0055")
    data = workbook(Costs=costs(), Cases=CASES, Settings=given_settings)
    memo = built(data, ["docx"], templates={"report.html": house}).files["report.docx"]
    document, found = opened(memo), paragraphs(memo)
    assert found[:2] == [("Kicker", "Committee paper"), ("Title", markup)]
    assert found[-1] == ("Normal", "Our own ending") and "Draft" not in all_text(memo)
    assert document.styles.element.xpath("//w:rFonts/@w:ascii") == ["Palatino Linotype"]
    assert str(document.styles["Heading 1"].font.color.rgb) == "AA0055"
    assert document.sections[0].page_width.inches == 8.5
    assert (document.core_properties.title, document.core_properties.author) == (markup, "Risk")
    footer = document.sections[0].footer.paragraphs[0]
    assert footer.text.split("\t")[:2] == [markup, "Internal"]
    assert footer._p.xpath("w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]


@pytest.mark.parametrize(
    "data",
    ["svg+xml,", "svg+xml,words", "svg+xml,<svg viewBox='0 0 0'/>", "png;base64,iVBORw0KGgoAAAAN", "png;base64,a"],
)
def test_a_damaged_picture_is_left_out(data):
    assert paragraphs(converted(f'<p>text<img src="data:image/{data}">')) == [("Normal", "text")]


def test_style_rules_that_word_has_no_use_for_change_nothing():
    own = '@page { @bottom-left { content: "Ours" } }'
    others = "@page :first { @bottom-left { content: none } } p:unknown(1), p { display: none }"
    others += ":root { --accent: currentColor }"
    assert converted("<p>text", own + others) == converted("<p>text", own)


def test_the_bytes_do_not_follow_the_clock(monkeypatch):
    first, now = converted(EVERYTHING), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 90_000)
    assert converted(EVERYTHING) == first


def test_it_keeps_to_the_schemas(tmp_path):
    (path := tmp_path / "memo.docx").write_bytes(converted(EVERYTHING))
    assert OpenXmlValidator().validate(path).errors == []


@needs_libreoffice
def test_libreoffice_lays_it_out_with_page_one_on_one_page(tmp_path):
    (tmp_path / "memo.docx").write_bytes(built("german_credit", ["docx"]).files["report.docx"])
    command = [shutil.which("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    subprocess.run(
        [*command, "--convert-to", "pdf", "memo.docx"], cwd=tmp_path, check=True, capture_output=True, timeout=300
    )
    with pypdfium2.PdfDocument(tmp_path / "memo.pdf") as pdf:
        pages = [page.get_textpage().get_text_range() for page in pdf]
    assert len(pages) <= 4 and f"Page 2 of {len(pages)}" in pages[1]
    assert "652" in pages[0] and pages[1].startswith("The evidence")
