"""Every output of one study, side by side."""

import io
import json
import random
import re
import zipfile
from functools import cache

import docx
import pytest
from docx.oxml.ns import qn
from rendered import built, html_text, pdf_pages, sheet_rows, summary
from workbooks import costs, settings, workbook

from reportgen.render.printer import PRINTERS

LOADED = [name for name, printer in PRINTERS.items() if printer.loads()]


def word_text(outcome):
    document = docx.Document(io.BytesIO(outcome.files["report.docx"]))
    return " ".join(" ".join("".join(p.xpath(".//w:t/text()")) for p in document.element.iter(qn("w:p"))).split())


@cache
def outputs(data, **given):
    """The outcome, and the text of each memo with page one first."""
    outcome = built(data, ["html", "docx", "xlsx"], settings=given)
    assert outcome.status == "ok", outcome.findings
    memos = {"Word": word_text(outcome), "HTML": html_text(outcome)}
    for printer in LOADED:
        memos[printer] = " ".join(pdf_pages(built(data, ["pdf"], settings=given | {"printer": printer})))
    return outcome, memos


def figures_on_page_one(text):
    front = re.sub(r"Page 1 of \d", "", text.partition("The evidence")[0])
    return set(re.findall(r"\d(?:[\d,.]*\d)?%?", front))


def test_every_output_gives_the_same_headline_figures():
    outcome, memos = outputs("german_credit")
    (figures,) = json.loads(outcome.files["results.json"])["analyses"]
    today = figures["evidence"]["saving_on_current"]["amount"]
    assert (figures["threshold_exact"], figures["positive"], figures["realised_cost"], today) == ("1/6", 652, 556, 24)
    assert figures["expected_cost"] == pytest.approx(546.43, abs=0.005)

    sheet = summary(outcome.files["results.xlsx"])
    labels = {
        "Threshold": figures["threshold"],
        "Cases": figures["cases"],
        "Cases: Decline": figures["positive"],
        "Expected cost": figures["expected_cost"],
        "Realised cost": figures["realised_cost"],
        "Saving against today": today,
    }
    assert {label: sheet[label] for label in labels} == labels

    assert len(memos) > 2
    for name, text in memos.items():
        assert {"652", "1,000", "24"} <= figures_on_page_one(text), name
        assert re.search(r"16\.6?7%", text) and re.search(r"\b546\b", text) and re.search(r"\b556\b", text), name


@pytest.mark.parametrize("example", ["german_credit", "voucher", "capacity", "three_actions", "costs_by_case"])
def test_page_one_has_the_same_figures_in_every_memo(example):
    _, memos = outputs(example)
    found = {name: figures_on_page_one(text) for name, text in memos.items()}
    # Word's charts are pictures, whose figures are not among its text.
    assert len(found["Word"]) > 5 and found.pop("Word") <= found["HTML"]
    assert all(figures == found["HTML"] for figures in found.values()), found


def with_ids():
    chance = random.Random(3)
    rows = [[f"QQ{k:06}C", round(chance.random(), 2), chance.choice([0, 1]), 50 + k] for k in range(60)]
    rows[7][0] = rows[8][0]
    return workbook(
        Costs=[row for row in costs() if row[0] != "False negative"],
        Cases=[["Case ID", "Probability", "Outcome", "FN cost"], *rows],
        Settings=settings(Capacity=20),
    )


def test_no_id_is_in_any_memo_by_default():
    outcome, memos = outputs(with_ids())
    with zipfile.ZipFile(io.BytesIO(outcome.files["report.docx"])) as word:
        parts = b"".join(word.read(name) for name in word.namelist() if not name.endswith(".png"))
    assert not [name for name, text in memos.items() if "QQ0" in text]
    assert b"QQ0" not in parts + outcome.files["report.html"]
    assert sheet_rows(outcome.files["results.xlsx"], "Decisions")[1][0] == "QQ000000C"


def test_a_setting_shows_the_ids():
    _, memos = outputs(with_ids(), show_ids=True)
    assert not [name for name, text in memos.items() if "QQ0" not in text]
