"""How the memo lies on its pages, from both printers."""

import base64
import re

import pypdfium2
import pytest
import situations
from rendered import built, needs_pango, pdf_pages
from situations import SITUATIONS, history, reported, with_settings
from workbooks import CASES, costs, settings, workbook

PRINTERS = ["PlutoPrint", pytest.param("WeasyPrint", marks=needs_pango)]
CROWDED = ("budget", "payments", "scorecard", "segments", "long names")
EXAMPLES = [
    "base_rates",
    "capacity",
    "costs_by_case",
    "german_credit",
    "itemised_costs",
    "segments",
    "three_actions",
    "voucher",
]


def check_pages(outcome, most):
    pages = pdf_pages(outcome)
    assert 2 <= len(pages) <= most
    assert "What could change it?" in pages[0]
    assert re.match("The evidence|By group|Since|Side by side", pages[1].replace("Page 2", "")), "page one spilt over"
    assert "Audit record" in pages[-1] and "Approved by" in pages[-1]
    with pypdfium2.PdfDocument(outcome.files["report.pdf"]) as pdf:
        for number, page in enumerate(pdf):
            text = page.get_textpage()
            boxes = [text.get_rect(k) for k in range(text.count_rects())]
            assert max(box[2] for box in boxes) < page.get_width() - 45
            if not number:
                assert min(box[1] for box in boxes if box[1] > 50) < page.get_height() / 4, "page one is too empty"


@pytest.mark.parametrize("name", SITUATIONS)
def test_one_analysis_takes_three_pages_and_four_with_groups(name):
    given = with_settings(SITUATIONS[name](), printer="PlutoPrint")
    check_pages(reported(given, ["pdf"]), 4 if given.cases and given.cases.groups else 3)


@pytest.mark.parametrize("printer", PRINTERS)
@pytest.mark.parametrize("name", CROWDED)
def test_the_most_crowded_take_four_pages_of_letter_with_history_and_groups(name, printer):
    given = with_settings(situations.by_group(SITUATIONS[name]()), printer=printer, paper="Letter")
    check_pages(reported(given, ["pdf"], **history(given)), 4)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_take_three_pages(name):
    check_pages(built(name, ["pdf"]), 3)


def test_sixty_scenarios_stay_bounded_and_point_to_the_workbook():
    scenarios = [["Scenario", "FP cost", "FN cost"], *([f"Plan {k}", 10 + k, 200] for k in range(60))]
    outcome = built(workbook(Costs=scenarios, Cases=CASES), ["pdf", "html"])
    check_pages(outcome, 4)
    assert "The results workbook has all 60 rows" in " ".join(pdf_pages(outcome))
    assert len(outcome.files["report.html"]) < 500_000


@pytest.mark.parametrize("printer", PRINTERS)
def test_users_text_stays_text(printer):
    markup = '<img src=x onerror=1>"</svg></style>{x}\\'
    names = {"Event": markup, "Positive_action": "=<i>Go", "Negative_action": markup, "Case_name": "<u>"}
    given = settings(Title=markup, Author=markup, Currency="<u>", Printer=printer, Show_IDs="yes", **names)
    cases = [CASES[0], ["<u>1", 0.3, 1], ["<u>2", 0.1, 0]]
    outcome = built(workbook(Costs=costs(), Cases=cases, Settings=given), ["pdf", "html"])
    page = outcome.files["report.html"].decode()
    assert "<img" not in page and "<u>" not in page and "<i>Go" not in page and page.count("</style>") == 1
    assert not re.search(r"<script|<link|url\(|@import| src=\"| href=\"[^#]", page)
    assert all(markup in each for each in pdf_pages(outcome)), "the title is in every footer"


@needs_pango
def test_paper_bookmarks_accent_logo_and_overridden_blocks():
    logo = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">ACME</text></svg>'
    override = '{% extends "default/report.html" %}{% block audit %}<p>Our own ending</p>{% endblock %}'
    data = workbook(Costs=costs(), Settings=settings(Locale="en_US", Accent_colour="#AA0055"))
    address = "data:image/svg+xml;base64," + base64.b64encode(logo).decode()
    outcome = built(data, ["pdf", "html"], logo=address, templates={"report.html": override})
    with pypdfium2.PdfDocument(outcome.files["report.pdf"]) as pdf:
        assert pdf[0].get_size() == (612, 792)
        assert "The working" in [mark.get_title() for mark in pdf.get_toc()]
    pages = pdf_pages(outcome)
    assert "ACME" in pages[0] and "Our own ending" in pages[-1] and "Audit record" not in pages[-1]
    assert b"#aa0055" in outcome.files["report.html"]
