"""The page in a real browser, against a real server."""

import json
import re
import tomllib

import pypdfium2
from playwright.sync_api import expect
from rendered import needs_pango
from workbooks import CASES, costs, workbook

from reportgen import batch
from reportgen.web.server import launch_page

pytestmark = needs_pango

TIDY = workbook(Costs=costs(), Cases=CASES)
BAD_CELL = workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]])
NO_AXES = workbook(Costs=[["Cost", "Positive", "Negative"], ["Positive", 0, 160], ["Negative", 40, 0]], Cases=CASES)
MARKUP = "<img src=x onerror=alert(1)>"

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of Object.entries(files)) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector(".zone").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop(page, files):
    page.evaluate(DROP, {name: list(data) for name, data in files.items()})


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path().read_bytes()


def memo_text(page):
    with pypdfium2.PdfDocument(download(page, "Download the memo")) as memo:
        return " ".join(memo[0].get_textpage().get_text_range().split())


def lead(served, folder):
    return json.loads((served.out / folder / "results.json").read_bytes())["analyses"][0]


def figures(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True)).locator("td")


def test_a_dropped_workbook_gives_its_recommendation_report_and_downloads(page, served):
    drop(page, {"März plan.xlsx": TIDY})
    expect(page.locator(".headline")).to_contain_text("Act on 2 of 3 cases (probability 20% or more)")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Act on 2 of 3 cases")
    assert "Act on 2 of 3 cases" in memo_text(page)
    assert download(page, "results workbook") == (served.out / "März plan" / "results.xlsx").read_bytes()

    page.get_by_role("link", name="How it was read").click()
    expect(page.get_by_label("Cells of Costs").locator("[data-cell=B4]")).to_have_text("160 false negative: cost")
    expect(page.get_by_label("Cells of Cases").locator("[data-cell=B1]")).to_have_text("Probability probability")


def test_a_refusal_highlights_its_cell_and_takes_the_corrected_workbook(page):
    drop(page, {"faulty.xlsx": BAD_CELL})
    expect(page.locator(".numbered.error")).to_contain_text("Cases!B5 holds 1.7")
    cell, neighbour = (page.get_by_label("Cells of Cases").locator(f"[data-cell={at}]") for at in ("B5", "B4"))
    expect(cell).to_have_text("1.7 problem 1")
    expect(cell).not_to_have_css(
        "background-color", neighbour.evaluate("cell => getComputedStyle(cell).backgroundColor")
    )
    expect(page.get_by_role("link", name="Download the memo")).to_have_count(0)

    page.wait_for_load_state()
    drop(page, {"faulty.xlsx": TIDY})
    expect(page.locator(".headline")).to_contain_text("Act on 2 of 3 cases")


def test_a_question_is_answered_by_keyboard_and_the_answer_serves_next_month(page, served, tmp_path):
    drop(page, {"grid_2027-01.xlsx": NO_AXES})
    page.get_by_role("radio", name="rows").focus()
    for key in ("Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".headline")).to_contain_text("20% or more")
    assert lead(served, "grid_2027-01")["costs"] == {"tp": 0, "fp": 40, "fn": 160, "tn": 0}

    toml = download(page, "Download reportgen.toml")
    assert tomllib.loads(toml.decode()) == {"files": {"grid_*.xlsx": {"actual_axis": "rows"}}}
    (tmp_path / "reportgen.toml").write_bytes(toml)
    (tmp_path / "grid_2027-02.xlsx").write_bytes(NO_AXES)
    assert batch.job_for(tmp_path / "grid_2027-02.xlsx", batch.Options()).settings == {"actual_axis": "rows"}

    page.get_by_role("button", name="Forget the answers").click()
    page.get_by_role("radio", name="columns").check()
    page.get_by_role("button", name="Answer").click()
    expect(page.locator(".headline")).to_contain_text("80% or more")


def test_a_what_if_moves_the_figures_and_its_memo_stands_beside_the_real_one(page, served):
    drop(page, {"tried.xlsx": TIDY})
    page.get_by_role("link", name="What if").click()
    page.wait_for_load_state()
    missed = page.get_by_label("false negative cost")
    missed.fill("lots")
    expect(page.locator("#effect .error")).to_contain_text('"lots", which must be a number')
    expect(page.locator("#effect table")).to_have_count(0)

    missed.fill("60")
    expect(figures(page, "Threshold")).to_have_text(["20% or more", "40% or more", "+20.0 points"])
    expect(figures(page, "Cases: Act")).to_have_text(["2", "1", "−1"])
    # 0.1 × 160 + 0.75 × 40 + 0.4 × 40, and then 0.1 × 60 + 0.25 × 60 + 0.4 × 40
    expect(figures(page, "Expected cost")).to_have_text(["62", "37", "−25"])
    expect(missed).to_be_focused()
    page.get_by_label("Capacity").fill("0")
    expect(figures(page, "Expected cost")).to_have_text(["62", "57", "−5"])

    page.get_by_role("button", name="Make a memo").click()
    expect(page.locator(".heading")).to_contain_text("Changed inputs")
    text = memo_text(page)
    assert "60 instead of 160" in text
    assert "changed" in text.casefold()
    assert (lead(served, "tried")["expected_cost"], lead(served, "tried (what-if)")["expected_cost"]) == (62, 57)
    page.get_by_role("link", name="What if").click()
    expect(missed).to_have_value("60")


def test_markup_in_file_sheet_and_column_names_stays_text(page):
    first, second = f"Score {MARKUP}", "Score <b>two</b>"
    cases = [["Case ID", first, second], [MARKUP, 0.1, 0.3], ["B", 0.7, 0.6], ["C", 0.4, 0.5]]
    drop(page, {f"{MARKUP}&amp;'#%.xlsx": workbook(Costs=costs(), **{MARKUP: cases})})

    def assert_stays_text(scope):
        expect(scope).to_contain_text(MARKUP)
        expect(scope.locator("img[src=x]")).to_have_count(0)

    expect(page.locator("h1")).to_have_text("_img src=x onerror=alert(1)_&amp;'#%.xlsx")
    expect(page.locator(".sheet h2").first).to_have_text(f"Sheet {MARKUP}")
    expect(page.locator("[data-cell=C1]")).to_contain_text(second)
    assert_stays_text(page.locator("main"))
    page.get_by_role("radio", name=first).check()
    page.get_by_role("button", name="Answer").click()
    assert_stays_text(page.locator(".answers"))
    assert_stays_text(page.frame_locator("iframe").locator("body"))

    page.get_by_role("link", name="All reports").click()
    page.wait_for_load_state()
    drop(page, {f"{MARKUP}.csv": b"1,2"})
    assert_stays_text(page.locator(".finding.error", has_text="is not a workbook"))


def test_several_workbooks_are_listed_under_their_period_and_a_broken_one_fails_alone(page):
    page.get_by_label("Period").fill("2026-11")
    drop(page, {"north.xlsx": TIDY, "cut short.xlsx": TIDY[:500]})
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("h1")).to_have_text("1 of 2 reported")
    page.get_by_role("link", name="All reports").click()
    listed = page.locator("section", has=page.get_by_role("heading", name="2026-11")).get_by_role("listitem")
    expect(listed).to_have_text([re.compile("Refused.*cut short.*damaged", re.S), re.compile("north.*Act on 2", re.S)])


def test_a_workbook_is_picked_by_keyboard_and_no_page_is_wider_than_a_phone(open_page):
    page = open_page(viewport={"width": 320, "height": 640})

    def assert_fits():
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    assert_fits()
    with page.expect_file_chooser() as chooser:
        for key in ("Tab", "Tab", "Tab", "Space"):
            page.keyboard.press(key)
    chooser.value.set_files({"name": "long_name_" * 9 + ".xlsx", "mimeType": "application/zip", "buffer": TIDY})
    for tab in ("How it was read", "What if", "Recommendation"):
        page.get_by_role("link", name=tab).first.press("Enter")
        expect(page.locator("[aria-current]")).to_have_text(tab)
        assert_fits()


def test_it_works_without_scripts(open_page):
    page = open_page(java_script_enabled=False)
    page.set_input_files("[type=file]", {"name": "plain.xlsx", "mimeType": "application/zip", "buffer": TIDY})
    page.get_by_role("button", name="Make the report").click()
    page.get_by_role("link", name="What if").click()
    page.get_by_label("false negative cost").fill("60")
    page.get_by_role("button", name="Show the effect").click()
    expect(figures(page, "Cases: Act")).to_have_text(["2", "1", "−1"])


def test_too_large_a_drop_is_explained_before_it_is_sent(page):
    page.locator("form.drop").evaluate("form => form.dataset.limit = 100")
    drop(page, {"large.xlsx": TIDY})
    expect(page.get_by_role("alert")).to_contain_text("the limit is 250 MB")


def test_the_launch_file_opens_the_page_and_no_cookie_holds_the_token(page, served, tmp_path):
    page.goto(launch_page(served.address, tmp_path).as_uri(), wait_until="commit")
    expect(page).to_have_url(served.address)
    expect(page.locator("h1")).to_have_text("From workbook to decision")
    assert page.context.cookies() == []
