"""Analysts' workbooks, from the acceptance sets beside the checkout, taken to their figures on the page."""

import json
from pathlib import Path

import pytest
from browsing import analyses, drop, drop_at_home, open_tab, press, settle, use_cell, verdict
from playwright.sync_api import expect

from reportgen.model.job import Job
from reportgen.model.place import Place
from reportgen.model.problems import as_typed
from reportgen.model.settings import COST_KEYS
from reportgen.reading import read_job

SET = Path(__file__).parents[3] / "shared" / "analysts"
EXPECTED = json.loads((SET / "expected.json").read_bytes()) if SET.is_dir() else {}
READABLE = [name for name, wanted in EXPECTED.items() if wanted["status"] == "ok"]

pytestmark = pytest.mark.skipif(not EXPECTED, reason="there is no ../shared/analysts")


def assert_figures(served, name):
    found = analyses(served.out, Path(name).stem)
    for wanted, analysis in zip(EXPECTED[name]["analyses"], found, strict=True):
        for key, value in wanted.items():
            assert analysis[key] == pytest.approx(value), key


def is_right(settings, answers):
    """An amount that names a cell is right where the reference gives that amount at all, as it may give the value."""
    given = [(as_typed(value), as_typed(answers[key])) for key, value in settings.items() if key in answers]
    return bool(given) and all(ours == theirs or (ours[0] == "=" and theirs.isdecimal()) for ours, theirs in given)


def answer_by_clicks(page, name):
    drop_at_home(page, {name: (SET / name).read_bytes()})
    expect(page.locator(".heading")).to_contain_text("Needs an answer")
    page.wait_for_load_state()
    while options := page.locator(".question").first.locator(".option").all():
        next(
            each for each in options if is_right(json.loads(each.get_attribute("value")), EXPECTED[name]["answers"])
        ).click()
        settle(page)
    press(page, "Make the memo")
    expect(verdict(page)).to_be_visible()


def test_every_workbook_that_asks_reaches_its_figures_by_clicks(page, served):
    asking = [name for name in READABLE if read_job(Job(name, SET / name, None)).refused]
    assert asking
    for name in asking:
        answer_by_clicks(page, name)
        assert_figures(served, name)


def test_a_whole_reading_can_be_clicked_together_where_nothing_was_found(page, served):
    name = "Gearbox alerts 2026.xlsx"
    blank = b'cases_range = "none"\noutcomes_range = "none"\n' + b"".join(
        b"%s = 0\n" % key.encode() for key in COST_KEYS
    )
    drop(page, {name: (SET / name).read_bytes(), "reportgen.toml": blank})
    open_tab(page, "How it was read")
    for sheet in ("Economics", "Model output", "Follow-up"):
        page.locator(".closed").get_by_role("button", name=sheet).or_(page.get_by_role("heading", name=sheet)).click()
        settle(page)
    for position, key in enumerate(COST_KEYS):
        place = Place.parse(EXPECTED[name]["answers"][key][1:])
        use_cell(page, place.sheet, place.cell, position, "Use as the amount")
    use_cell(page, "Model output", "A1", "The cases are under")
    use_cell(page, "Follow-up", "C1", "What happened is under")
    press(page, "Make the memo")
    expect(verdict(page)).to_be_visible()
    assert_figures(served, name)


@pytest.mark.parametrize(
    ("name", "choice", "typed", "threshold"),
    [
        ("Pest callbacks.xlsx", "Costs (2)", {}, "17/41"),
        ("Vessel vetting.xlsx", "less likely", {}, "1/7"),
        ("Flower import QC.xlsx", None, {"false positive": "=Costs!B4/140", "false negative": "610"}, "26/453"),
        ("Sea lice treatment.xlsx", None, {"true positive": "6300", "false positive": "6300"}, "3/20"),
    ],
)
def test_a_workbook_that_only_its_owner_can_settle_has_a_way_forward(name, choice, typed, threshold, page, served):
    drop(page, {name: (SET / name).read_bytes()})
    expect(page.locator(".question").first).to_be_visible()
    page.wait_for_load_state()
    if choice:
        page.locator(".option", has_text=choice).click()
    for outcome, text in typed.items():
        page.get_by_role("group", name="costs").get_by_label(outcome).fill(text)
    settle(page)
    press(page, "Make the memo")
    expect(verdict(page)).to_be_visible()
    assert analyses(served.out, Path(name).stem)[0]["threshold_exact"] == threshold
