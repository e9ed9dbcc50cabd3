"""Dropping files and editing their reading, in a real browser against a real server."""

import io
import re
import zipfile

from browsing import (
    analyses,
    cell,
    download,
    drop,
    drop_at_home,
    first_page,
    go_home,
    listed,
    open_tab,
    press,
    result,
    settle,
    use_cell,
    verdict,
)
from playwright.sync_api import expect
from workbooks import CASES, costs, workbook

from reportgen.batch.store import Store
from reportgen.web.server import launch_page

TIDY = workbook(Costs=costs(), Cases=CASES)
BAD_CELL = workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]])
NO_AXES = workbook(Costs=[["Cost", "Positive", "Negative"], ["Positive", 0, 160], ["Negative", 40, 0]], Cases=CASES)
TWO_COLUMNS = [["Case ID", "Probability", "Second opinion"], ["A", 0.1, 0.9], ["B", 0.25, 0.8], ["C", 0.6, 0.7]]
SCORES = b"Case ID,Probability\nA,0.1\nB,0.25\nC,0.6\n"
OUTCOMES = b"Case ID,Outcome\nC,1\nA,0\nB,1\n"
MARKUP = "<img src=x onerror=alert(1)>"
TP, FP, FN, TN = range(4)


def test_a_dropped_workbook_gives_its_recommendation_report_and_downloads(page, served):
    drop(page, {"März plan.xlsx": TIDY})
    expect(verdict(page)).to_contain_text("2 of 3")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("2 of 3")
    assert "2 of 3" in first_page(page)
    assert download(page, "Results workbook") == (served.out / "März plan" / "results.xlsx").read_bytes()
    assert b"2 of 3" in zipfile.ZipFile(io.BytesIO(download(page, "Memo for Word"))).read("word/document.xml")


def test_a_clicked_cell_becomes_a_cost_and_the_memo_follows(page, served):
    drop(page, {"pointed.xlsx": workbook(Costs=costs(), Cases=CASES, Notes=[["Quote from the supplier", 60]])})
    open_tab(page, "How it was read")
    expect(result(page)).to_contain_text("20% or more")
    page.get_by_role("button", name="Notes").click()
    use_cell(page, "Notes", "B1", FN, "Use as the amount")
    expect(result(page)).to_contain_text("40% or more")
    expect(page.get_by_label("false negative").first).to_have_value("=Notes!B1")
    assert analyses(served.out, "pointed")[0]["costs"]["fn"] == 160

    open_tab(page, "Recommendation")
    open_tab(page, "How it was read")
    press(page, "Make the memo")
    expect(verdict(page)).to_contain_text("1 of 3")
    assert analyses(served.out, "pointed")[0]["costs"] == {"tp": 0, "fp": 40, "fn": 60, "tn": 0}

    open_tab(page, "How it was read")
    page.get_by_role("button", name="Take back False negative").click()
    expect(result(page)).to_contain_text("20% or more")
    press(page, "Make the memo")
    expect(verdict(page)).to_contain_text("2 of 3")


def test_a_formula_is_typed_and_takes_a_clicked_cell(page):
    drop(page, {"formula.xlsx": TIDY})
    open_tab(page, "How it was read")
    missed = page.get_by_label("false negative").first
    missed.fill("=3*")
    expect(missed).to_have_attribute("aria-invalid", "true")
    cell(page, "Costs", "B3").click()
    expect(missed).to_have_value("=3*Costs!B3")
    expect(result(page)).to_contain_text("25% or more")
    expect(missed).to_be_focused()


def test_a_heading_is_given_a_role_by_keyboard(page):
    drop(page, {"roles.xlsx": workbook(Costs=costs(), Cases=TWO_COLUMNS)})
    open_tab(page, "How it was read")
    cell(page, "Cases", "A2").focus()
    for key in ("ArrowUp", "End", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog").get_by_role("button", name="Probability or score")).to_be_focused()
    page.keyboard.press("Escape")
    expect(cell(page, "Cases", "C1")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Probability or score", exact=True)).to_have_value("Second opinion")
    expect(result(page)).to_contain_text(re.compile("all 3|3 of 3"))
    expect(cell(page, "Cases", "C1")).to_be_focused()
    expect(page.locator(".grid button[tabindex='0']")).to_have_count(page.get_by_role("grid").count())


def test_another_table_is_chosen_on_its_sheet(page):
    draft = [["For next week"], [], ["Ref", "Probability"], ["X", 0.9], ["Y", 0.05]]
    drop(
        page,
        {"tables.xlsx": workbook(Costs=costs(), Cases=CASES, Draft=draft), "reportgen.toml": b'cases_range="Cases"'},
    )
    open_tab(page, "How it was read")
    if not cell(page, "Draft", "B3").count():
        page.get_by_role("button", name="Draft").click()
    use_cell(page, "Draft", "B3", "The cases are under the headings")
    expect(result(page)).to_contain_text("1 of 2")


def test_a_question_is_a_step_that_is_answered_by_keyboard(page, served):
    drop(page, {"grid.xlsx": NO_AXES})
    expect(page.locator(".heading")).to_contain_text("Needs an answer")
    go_home(page)
    expect(listed(page, "grid")).to_contain_text("Needs an answer")
    page.get_by_role("link", name="grid", exact=True).click()
    page.wait_for_load_state()
    page.locator(".option", has_text="20%").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Make the memo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(verdict(page)).to_contain_text("2 of 3")
    assert analyses(served.out, "grid")[0]["costs"] == {"tp": 0, "fp": 40, "fn": 160, "tn": 0}


def test_a_question_can_be_answered_none_of_these(page):
    drop(page, {"neither.xlsx": NO_AXES})
    page.get_by_text("None of these").click()
    for outcome, address in ((TP, "B2"), (FP, "C2"), (FN, "C2"), (TN, "C3")):
        use_cell(page, "Costs", address, outcome, "Use as the amount")
    expect(result(page)).to_contain_text("50% or more")
    expect(page.locator(".question")).to_have_count(0)


def test_an_answer_that_is_typed_counts_only_once_it_is_whole(page):
    drop(page, {"room.xlsx": workbook(Costs=[*costs(), [], ["Maximum visits we can make", 1]], Cases=CASES)})
    page.get_by_text("None of these").click()
    page.locator(".question").get_by_label("Capacity").press_sequentially("10", delay=600)
    page.keyboard.press("Enter")
    expect(page.locator(".answers")).to_contain_text("Capacity: 10")
    expect(result(page)).to_contain_text("2 of 3")


def test_a_field_keeps_the_keyboard_while_its_text_is_not_yet_valid(page):
    drop(page, {"slowly.xlsx": TIDY})
    open_tab(page, "How it was read")
    page.get_by_text("All other settings").click()
    field = page.get_by_label("Cases range", exact=True)
    field.fill("Ca")
    expect(field).to_have_attribute("aria-invalid", "true")
    page.keyboard.type("ses")
    expect(result(page)).to_contain_text("2 of 3")
    expect(field).to_have_value("Cases")


def test_a_refusal_marks_its_cell_and_no_list_says_refused_once_it_is_corrected(page):
    drop(page, {"faulty.xlsx": BAD_CELL, "sound.xlsx": TIDY})
    expect(listed(page, "faulty")).to_contain_text("Refused")
    of_the_run = page.url
    page.get_by_role("link", name="faulty", exact=True).click()
    expect(page.locator(".numbered.error")).to_contain_text("Cases!B5 holds 1.7")
    expect(cell(page, "Cases", "B5")).to_have_text("1.7 problem 1")

    drop(page, {"faulty.xlsx": TIDY})
    expect(verdict(page)).to_contain_text("2 of 3")
    page.goto(of_the_run)
    expect(listed(page, "faulty")).to_contain_text("Ready")


def test_a_correction_under_another_name_takes_the_reports_place_and_its_settings(page, served):
    drop_at_home(page, {"first try.xlsx": BAD_CELL, "reportgen.toml": b"capacity = 1"}, "2025-03")
    expect(page.locator(".numbered.error")).to_be_visible()
    drop(page, {"mended.xlsx": TIDY})
    expect(page.get_by_role("radio", name="A correction. Replace first try.xlsx")).to_be_checked()
    press(page, "Go on")
    expect(verdict(page)).to_contain_text("the one case")
    assert analyses(served.out, "2025-03/mended")[0]["rule"] == "capacity"
    go_home(page)
    expect(listed(page, "first try")).to_have_count(0)


def test_scores_costs_and_outcomes_are_offered_as_one_study_despite_a_stray(page, served):
    finance = workbook(Costs=costs())
    drop(page, {"scores.csv": SCORES, "finance.xlsx": finance, "known.csv": OUTCOMES, "notes.pdf": b"%PDF"})
    expect(page.locator("h1")).to_have_text("These files look like one study")
    expect(page.locator(".finding", has_text="“notes.pdf” was left out")).to_be_visible()
    press(page, "Go on")
    expect(verdict(page)).to_contain_text("2 of 3")
    assert analyses(served.out, "scores")[0]["confusion"] == {"tp": 2, "fp": 0, "fn": 0, "tn": 1}
    assert not (served.out / "finance").exists()

    open_tab(page, "How it was read")
    use_cell(page, "Costs", "B3", FN, "Use as the amount")
    expect(result(page)).to_contain_text("50% or more")


def test_cases_alone_take_typed_costs_or_those_of_a_file_used_before(page, served):
    drop(page, {"typed.csv": SCORES})
    page.get_by_label("false positive").first.fill("10")
    page.get_by_label("false negative").first.fill("10")
    expect(result(page)).to_contain_text("50% or more")
    press(page, "Make the memo")
    expect(verdict(page)).to_contain_text("1 of 3")

    drop_at_home(page, {"tariff.xlsx": workbook(Costs=costs(fp=1, fn=99), Cases=CASES)})
    expect(verdict(page)).to_be_visible()
    drop_at_home(page, {"borrowed.csv": SCORES})
    page.get_by_label("A file used before").select_option(label="tariff.xlsx, as used before")
    press(page, "Use its costs")
    expect(verdict(page)).to_be_visible()
    assert analyses(served.out, "borrowed")[0]["threshold_exact"] == "1/100"


def test_outcomes_that_come_later_go_to_their_month(page, served):
    for month, last in (("2024-01", 0.6), ("2024-02", 0.7)):
        cases = [["Case ID", "Probability"], ["A", 0.1], ["B", 0.25], ["C", last]]
        drop_at_home(page, {f"late_{month}.xlsx": workbook(Costs=costs(), Cases=cases)}, month)
        expect(verdict(page)).to_be_visible()
    drop_at_home(page, {"outcomes_2024-01.csv": OUTCOMES})
    expect(page.get_by_role("radio", name="The outcomes for late_2024-01.xlsx")).to_be_checked()
    press(page, "Go on")
    expect(page.locator(".heading")).to_contain_text("Period 2024-01")
    known = [analyses(served.out, f"{month}/late_{month}")[0]["realised_cost"] for month in ("2024-01", "2024-02")]
    assert known == [0, None]


def test_a_results_workbook_is_known_as_ours_and_leads_to_its_report(page):
    drop(page, {"origin.xlsx": TIDY})
    drop_at_home(page, {"results.xlsx": download(page, "Results workbook")})
    expect(page.locator("main")).to_contain_text("a results workbook that reportgen wrote")
    page.get_by_role("link", name="Open its report").click()
    expect(page.locator("h1")).to_have_text("origin.xlsx")


def test_the_list_shows_a_run_in_progress_and_then_its_report(page, served):
    with Store(served.out).locked(lambda: None):
        drop(page, {"slow.xlsx": TIDY})
        expect(page.get_by_role("progressbar")).to_be_visible()
        go_home(page)
        expect(listed(page, "slow.xlsx")).to_contain_text("In progress")
    expect(listed(page, "slow")).to_contain_text("Ready")
    expect(listed(page, "slow.xlsx")).to_have_count(0)


def test_markup_in_file_sheet_and_column_names_stays_text(page):
    heading = f"Probability {MARKUP}"
    cases = [["Case ID", heading], [MARKUP, 0.1], ["B", 0.7], ["C", 0.4]]
    data = workbook(Costs=costs(), **{MARKUP: cases})
    drop(page, {f"{MARKUP}&amp;'#%.xlsx": data, "reportgen.toml": b'id_column = "Case ID"'})

    def assert_stays_text(scope):
        expect(scope).to_contain_text(MARKUP)
        expect(page.locator("img[src=x]")).to_have_count(0)

    expect(page.locator("h1")).to_have_text("_img src=x onerror=alert(1)_&amp;'#%.xlsx")
    open_tab(page, "How it was read")
    cell(page, MARKUP, "B1").click()
    assert_stays_text(page.get_by_role("dialog"))
    page.get_by_role("dialog").get_by_role("button", name="Probability or score").click()
    assert_stays_text(page.locator(".answers"))
    open_tab(page, "Find a case")
    page.get_by_label("ID").fill(MARKUP)
    assert_stays_text(page.locator(".case h2"))
    drop_at_home(page, {f"{MARKUP}.pdf": b"1,2"})
    assert_stays_text(page.locator(".finding", has_text="was left out"))


def test_several_workbooks_are_listed_under_their_period_and_a_broken_one_fails_alone(page):
    drop_at_home(
        page, {"north.xlsx": workbook(Costs=costs(fp=41), Cases=CASES), "cut short.xlsx": TIDY[:500]}, "2026-11"
    )
    expect(page.locator("h1")).to_have_text("1 of 2 reported")
    go_home(page)
    entries = page.locator("section", has=page.get_by_role("heading", name="2026-11")).get_by_role("listitem")
    expect(entries).to_have_text([re.compile("Refused.*cut short.*damaged", re.S), re.compile("north.*2 of 3", re.S)])


def test_a_workbook_is_picked_by_keyboard_and_no_page_is_wider_than_a_phone(open_page):
    page = open_page(viewport={"width": 320, "height": 640})
    too_wide = "[document, ...Array.from(frames, each => each.document)].some(each => each.body.scrollWidth > 320)"
    assert not page.evaluate(too_wide)
    with page.expect_file_chooser() as chooser:
        for key in ("Tab", "Tab", "Tab", "Space"):
            page.keyboard.press(key)
    chooser.value.set_files({"name": "long_name_" * 9 + ".xlsx", "mimeType": "application/zip", "buffer": TIDY})
    for tab in ("How it was read", "What if", "Find a case", "Recommendation"):
        open_tab(page, tab)
        assert not page.evaluate(too_wide)


def test_it_works_without_scripts(open_page):
    page = open_page(java_script_enabled=False)
    page.set_input_files("[type=file]", {"name": "plain.xlsx", "mimeType": "application/zip", "buffer": TIDY})
    page.get_by_role("button", name="Make the report").click()
    open_tab(page, "How it was read")
    use_cell(page, "Costs", "B3", FN, "Use as the amount")
    expect(result(page)).to_contain_text("50% or more")
    open_tab(page, "What if")
    page.get_by_label("false negative cost").fill("60")
    page.get_by_role("button", name="Show the effect").click()
    expect(result(page)).to_contain_text("40% or more")


def test_a_form_left_open_says_so_when_its_workbook_is_replaced(open_page):
    page, other = open_page(), open_page()
    drop(page, {"moved on.xlsx": TIDY})
    open_tab(page, "How it was read")
    other.goto(page.url)
    drop(other, {"moved on.xlsx": workbook(Costs=costs(fp=70), Cases=CASES)})
    expect(verdict(other)).to_be_visible()
    cell(page, "Costs", "B3").click()
    settle(page)
    expect(page.locator("#live-fault")).to_contain_text("made anew since the page was opened")


def test_too_large_a_drop_is_explained_before_it_is_sent(page):
    page.locator("form.drop").evaluate("form => form.dataset.limit = 100")
    page.set_input_files("[type=file]", {"name": "large.xlsx", "mimeType": "application/zip", "buffer": TIDY})
    expect(page.get_by_role("alert")).to_contain_text("the limit is 250 MB")


def test_the_launch_file_opens_the_page_and_no_cookie_holds_the_token(page, served, tmp_path):
    page.goto(launch_page(served.address, tmp_path).as_uri(), wait_until="commit")
    expect(page).to_have_url(served.address)
    expect(page.locator("h1")).to_have_text("From your files to a decision")
    assert page.context.cookies() == []
