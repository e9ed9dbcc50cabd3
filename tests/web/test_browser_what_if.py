"""Trying other inputs, and looking up a case."""

import re

from browsing import (
    analyses,
    drop,
    drop_at_home,
    figures,
    first_page,
    go_home,
    listed,
    open_tab,
    press,
    result,
    verdict,
)
from driven import with_drivers
from playwright.sync_api import expect
from workbooks import CASES, costs, workbook

TIDY = workbook(Costs=costs(), Cases=CASES)


def try_out(page, label, text):
    open_tab(page, "What if")
    page.get_by_label(label).fill(text)


def test_the_figures_and_the_chart_move_and_the_typed_values_outlast_a_change_of_tab(page):
    drop(page, {"tried.xlsx": TIDY})
    try_out(page, "false negative cost", "60")
    expect(figures(page, "Threshold")).to_have_text(["20% or more", "40% or more", "+20.0 points"])
    expect(figures(page, "Act")).to_have_text(["2", "1", "−1"])
    # 0.1 × 160 + 0.75 × 40 + 0.4 × 40, and then 0.1 × 60 + 0.25 × 60 + 0.4 × 40
    expect(figures(page, "Expected cost")).to_have_text(["62.00", "37.00", "−25.00"])
    expect(page.locator(".bars .action-0:not([height='0.00%'])")).to_have_count(1)
    expect(page.get_by_label("false negative cost")).to_be_focused()

    open_tab(page, "Recommendation")
    open_tab(page, "What if")
    expect(page.get_by_label("false negative cost")).to_have_value("60")
    page.get_by_role("button", name="Go back to the workbook’s values").click()
    expect(page.get_by_label("false negative cost")).to_have_value("160")
    expect(page.locator(".bars .action-0:not([height='0.00%'])")).to_have_count(2)


def test_two_what_ifs_are_both_kept_each_named_and_linked(open_page):
    first, second = open_page(), open_page()
    drop(first, {"twice.xlsx": TIDY})
    expect(verdict(first)).to_be_visible()
    second.goto(first.url)
    for page, amount in ((first, "10"), (second, "3")):
        try_out(page, "false negative cost", amount)
        expect(page.locator(".changes")).to_contain_text(f"{amount} instead of 160")
        press(page, "Make a memo")
        expect(page.locator("h1")).to_have_text(f"twice.xlsx · what if FN {amount}")
    assert "10 instead of 160" in first_page(first)
    assert "3 instead of 160" in first_page(second)

    first.get_by_role("link", name="the workbook’s own report").click()
    expect(verdict(first)).to_contain_text("2 of 3")
    expect(first.locator(".what-ifs a")).to_have_text(["FN 10", "FN 3"])


def test_a_what_if_is_marked_once_its_workbook_is_corrected(page, served):
    drop(page, {"mended.xlsx": TIDY})
    try_out(page, "false negative cost", "60")
    press(page, "Make a memo")
    expect(verdict(page)).to_be_visible()
    what_if = page.url
    page.get_by_role("link", name="the workbook’s own report").click()
    drop(page, {"mended.xlsx": workbook(Costs=costs(fp=15), Cases=CASES)})
    expect(page.locator(".what-ifs")).to_contain_text("Outdated")
    go_home(page)
    expect(listed(page, "mended (what-if FN 60)")).to_contain_text("Outdated")

    page.goto(what_if)
    expect(page.locator(".banner")).to_contain_text("The workbook has changed")
    open_tab(page, "What if")
    expect(page.get_by_label("false positive cost")).to_have_value("15")
    expect(page.get_by_label("false negative cost")).to_have_value("60")
    page.goto(what_if)
    press(page, "Refresh this report")
    expect(page.locator(".heading")).to_contain_text("Ready")
    assert analyses(served.out, "mended (what-if FN 60)")[0]["threshold_exact"] == "1/5"


def test_last_months_cost_can_be_tried(page):
    drop_at_home(page, {"prices.xlsx": workbook(Costs=costs(fn=61), Cases=CASES)}, "2022-01")
    expect(verdict(page)).to_be_visible()
    drop_at_home(page, {"prices.xlsx": workbook(Costs=costs(fn=161), Cases=CASES)}, "2022-02")
    try_out(page, "false negative cost", "61")
    press(page, "Make a memo")
    assert "61 instead of 161" in first_page(page)


def test_page_one_shows_the_scenario_that_was_changed(page):
    scenarios = [["Scenario", "FP cost", "FN cost"], ["Base", 40, 160], ["Downturn", 40, 360]]
    drop(page, {"outlook.xlsx": workbook(Costs=scenarios, Cases=CASES)})
    try_out(page, "Downturn, false negative cost", "40")
    expect(result(page)).to_contain_text("Downturn")
    press(page, "Make a memo")
    expect(verdict(page)).to_contain_text("1 of 3")
    assert "50% or more" in first_page(page)


def test_a_model_that_is_advised_against_is_so_on_every_tab(page):
    # It calls a third of the cases safe, and half of those have the event.
    rows = [[f"C{number}", (0.05, 0.6, 0.7)[number % 3], number // 3 % 2] for number in range(900)]
    drop(page, {"doubted.xlsx": workbook(Costs=costs(), Cases=[CASES[0], *rows])})
    expect(verdict(page)).to_contain_text("Do not follow this model")
    for tab in ("What if", "How it was read"):
        open_tab(page, tab)
        expect(result(page).locator(".headline")).to_contain_text("Do not follow this model")
        expect(result(page).locator(".caveat")).to_be_visible()


def test_a_value_that_cannot_be_read_gets_its_message_beside_the_field(page):
    drop(page, {"huge.xlsx": TIDY})
    for tab in ("What if", "How it was read"):
        open_tab(page, tab)
        capacity = page.get_by_role("textbox", name="Capacity")
        capacity.fill("1e30")
        expect(capacity).to_have_accessible_description(re.compile("1e30.*must be"))
        expect(page.get_by_role("button", name=re.compile("Make (a|the) memo"))).to_have_count(0)
        capacity.fill("1")
        expect(result(page)).to_contain_text("the one case")


def test_a_driver_moves_every_cost_that_rests_on_it(page, served):
    drop(page, {"offer.xlsx": with_drivers()})
    try_out(page, "Acceptance rate", "20")
    expect(figures(page, "Threshold")).to_have_text(["25% or more", "50% or more", "+25.0 points"])
    expect(page.get_by_label("true positive cost")).to_have_accessible_description("Now 90, from the assumptions.")
    page.locator(".field", has_text="Offer cost").locator("[type=range]").fill("2")
    expect(page.get_by_label("Offer cost")).to_have_value("2")
    expect(figures(page, "Threshold")).to_have_text(["25% or more", "10% or more", "−15.0 points"])
    press(page, "Make a memo")
    assert "20% instead of 40%" in first_page(page)
    (folder,) = served.out.glob("offer (what-if*")
    assert analyses(served.out, folder.name)[0]["costs"] == {"tp": 82, "fp": 2, "fn": 100, "tn": 0}


def test_the_budget_can_be_changed(page):
    drop(
        page, {"budgeted.xlsx": workbook(Costs=costs(tp=40), Cases=CASES), "reportgen.toml": b"spend = 40\nbudget = 80"}
    )
    try_out(page, "Budget", "40")
    expect(figures(page, "Act")).to_have_text(["2", "1", "−1"])


def test_on_a_phone_the_result_stays_in_view_and_no_figure_is_cut(open_page):
    page = open_page(viewport={"width": 360, "height": 640})
    drop(page, {"pocket.xlsx": workbook(Costs=costs(fp=40_000_000, fn=160_000_000), Cases=CASES)})
    try_out(page, "Capacity", "1")
    expect(result(page)).to_contain_text("the one case")
    expect(result(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Capacity")).to_be_in_viewport()
    is_cut = "cell => cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > innerWidth"
    assert [each.evaluate(is_cut) for each in figures(page, "Expected cost").all()] == [False] * 3


def test_a_case_is_found_by_its_id_with_its_decision_and_the_reason(page):
    drop(page, {"asked.xlsx": workbook(Costs=costs(), Cases=[*CASES, [7, 0.15, 0], ["AB-7", 0.5, 1]])})
    open_tab(page, "Find a case")
    page.get_by_label("ID").fill("7")
    expect(page.locator(".case .headline")).to_have_text(["Do not act"])
    expect(page.locator(".case .reason")).to_contain_text("20%")
    page.get_by_label("ID").fill("ab-")
    expect(page.locator("#case")).to_contain_text("These come close: AB-7")
    page.get_by_label("ID").fill("row 6")
    expect(page.locator(".case .headline")).to_have_text(["Act"])
    assert "?" not in page.url
