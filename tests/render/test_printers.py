"""What both printers must do, and how one is chosen."""

import json
import os
import re
import shutil
import subprocess
import sys

import pypdfium2
import pytest
from rendered import DATE, EXAMPLES, built, needs_pango, pdf_pages
from workbooks import costs, counts, settings, workbook

from reportgen.render import fonts, pluto, weasy
from reportgen.render.printer import print_pdf

needs_plutoprint = pytest.mark.skipif(not pluto.loads(), reason="PlutoPrint has no wheel for this machine")
each_printer = pytest.mark.parametrize(
    "printer", [pytest.param("WeasyPrint", marks=needs_pango), pytest.param("PlutoPrint", marks=needs_plutoprint)]
)
WIDE_FONTS = "<dir>/usr/share/fonts/truetype/dejavu</dir>"
WITHOUT_PANGO = """
print("A banner about Pango")
raise OSError("cannot load library 'libpango-1.0-0'")
"""


def text_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return " ".join(page.get_textpage().get_text_range() for page in document)


def run(folder, *options, **environment):
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        shutil.copy(EXAMPLES / "voucher.xlsx", folder),
        "--out",
        folder / "out",
        *options,
    ]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and all(line.startswith("warning:") for line in done.stderr.splitlines()), done.stderr
    return done.stdout, (folder / "out/voucher" / "report.pdf").read_bytes()


@each_printer
def test_no_file_is_fetched(printer, tmp_path, capfd):
    (note := tmp_path / "note.txt").write_text("note")
    (style := tmp_path / "style.css").write_text("p::after { content: 'fetched' }")
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">{}</text></svg>'
    (logo := tmp_path / "logo.svg").write_text(picture.format("fetched"))
    html = f"""<link rel=attachment href="{note.as_uri()}"><link rel=stylesheet href="{style.as_uri()}">
        <style>@import "{style.as_uri()}";</style><p>own <img src="{logo.as_uri()}">
        <img src='data:image/svg+xml,{picture.format("embedded")}'>"""
    pdf = print_pdf(html, DATE, printer).pdf
    assert text_of(pdf).split() == ["own", "embedded"]
    with pypdfium2.PdfDocument(pdf) as document:
        assert document.count_attachments() == 0
    assert capfd.readouterr().out == ""


@each_printer
def test_characters_that_no_font_has_are_named(printer):
    assert print_pdf("<p>é \U0010fffd − \U0010fffc", DATE, printer).undrawable == "\U0010fffd\U0010fffc"
    assert print_pdf("<p>é − Δ", DATE, printer).undrawable == ""
    outcome = built(workbook(Costs=costs(), Settings=settings(Title="Review \U0010fffd", Printer=printer)), ["pdf"])
    assert "missing_glyphs" in [finding["code"] for finding in json.loads(outcome.files["results.json"])["findings"]]


@each_printer
def test_pages_have_their_paper_title_and_numbers(printer):
    given = settings(Title='A "quoted" </style> title', Locale="en_US", Printer=printer)
    outcome = built(workbook(Costs=costs(), Counts=counts(), Settings=given), ["pdf"])
    pages = pdf_pages(outcome)
    assert outcome.printer == printer
    assert f"Page 2 of {len(pages)}" in pages[1] and 'A "quoted" </style> title' in pages[1]
    with pypdfium2.PdfDocument(outcome.files["report.pdf"]) as pdf:
        assert pdf[0].get_size() == (612, 792)
        assert pdf.get_metadata_value("Title") == 'A "quoted" </style> title'
        assert pdf.get_metadata_value("CreationDate").removeprefix("D:").startswith("20270104")


@each_printer
def test_a_second_process_prints_the_same_bytes(printer):
    chosen = {"printer": printer}
    assert built("voucher", settings=chosen, spare_core=True).files == built("voucher", settings=chosen).files


@needs_pango
def test_weasyprint_prints_where_it_loads():
    assert built("voucher", ["pdf"]).printer == "WeasyPrint"


@needs_plutoprint
def test_without_pango_plutoprint_prints_and_no_banner_shows(tmp_path):
    (tmp_path / "weasyprint.py").write_text(WITHOUT_PANGO)
    output, pdf = run(tmp_path, PYTHONPATH=str(tmp_path))
    assert "banner" not in output and "15,450" in text_of(pdf)
    assert json.loads((tmp_path / "out/voucher" / "manifest.json").read_text("utf-8"))["printer"] == "PlutoPrint"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have Arial")
@pytest.mark.parametrize(
    ("installed", "printer"),
    [
        pytest.param("", None, marks=needs_plutoprint),
        pytest.param(WIDE_FONTS, "PlutoPrint", marks=needs_plutoprint),
        pytest.param(WIDE_FONTS, "WeasyPrint", marks=needs_pango),
    ],
)
def test_a_linux_with_no_font_or_a_wide_one_gets_our_own(printer, installed, tmp_path):
    (config := tmp_path / "fonts.conf").write_text(
        f"<fontconfig>{installed}<cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    (tmp_path / "printer.toml").write_text(f'printer = "{printer}"' if printer else "")
    _, pdf = run(tmp_path, "--config", tmp_path / "printer.toml", FONTCONFIG_FILE=str(config))
    assert "15,450" in text_of(pdf) and "Page 1 of" in text_of(pdf)
    assert set(re.findall(rb"/FontName /\w+\+(Liberation|DejaVu)", b"".join(fonts.inflated(pdf)))) == {b"Liberation"}


@pytest.mark.parametrize(("chosen", "fix"), [(None, "pango"), ("WeasyPrint", "pango"), ("PlutoPrint", "Printer")])
def test_without_the_printer_the_other_files_are_written(chosen, fix, monkeypatch):
    monkeypatch.setattr(weasy, "loads", lambda: chosen == "PlutoPrint")
    monkeypatch.setattr(pluto, "loads", lambda: chosen == "WeasyPrint")
    outcome = built(workbook(Costs=costs(), Counts=counts(), Settings=settings(Printer=chosen)))
    assert (outcome.status, set(outcome.files)) == ("failed", {"results.json", "report.html", "results.xlsx"})
    assert outcome.findings[0].code == "no_printer" and fix in outcome.findings[0].fix
