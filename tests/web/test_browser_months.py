"""Nothing is asked twice, or lost, from one file to the next and from month to month."""

from browsing import (
    analyses,
    download,
    drop,
    drop_at_home,
    go_home,
    listed,
    open_tab,
    press,
    result,
    verdict,
)
from playwright.sync_api import expect
from workbooks import CASES, costs, workbook

from reportgen import batch


def month(seed=0, **amounts):
    """Of 100 cases, 45 are worth acting on, and all of them if the column is read the other way."""
    rows = [[f"C{number}", (0.3 if number < 45 else 0.1) + seed / 1000] for number in range(100)]
    return workbook(Costs=costs(**amounts), Cases=[["Case ID", "Probability"], *rows])


def run(folder, out, files):
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    with batch.Processes(1) as executor:
        assert batch.run([folder], out, batch.Options(outputs=frozenset({"json"})), executor).succeeded
    return {name: analyses(out, name.removesuffix(".xlsx"))[0]["positive"] for name in files if name.endswith(".xlsx")}


def answer_opposite(page):
    open_tab(page, "How it was read")
    page.get_by_label("It is the chance of").select_option("opposite")
    expect(result(page)).to_contain_text("100")
    press(page, "Make the memo")
    expect(verdict(page)).not_to_contain_text("45 of 100")


def test_an_answer_reaches_its_own_series_and_no_other(page, served, tmp_path):
    drop(page, {"churn_2027-01.xlsx": month()})
    answer_opposite(page)
    offered = {"reportgen.toml": download(page, "this reportgen.toml")}
    later = {"churn_2027-02.xlsx": month(1), "churn_business_2027-02.xlsx": month(2)}
    wanted = {"churn_2027-02.xlsx": 100, "churn_business_2027-02.xlsx": 45}
    assert run(tmp_path / "with the file", tmp_path / "elsewhere", later | offered) == wanted
    assert run(tmp_path / "without it", served.out, later) == wanted


def test_the_offered_file_follows_a_month_in_any_spelling(page, tmp_path):
    for first, second in (("LapseJan2027.xlsx", "LapseFeb2027.xlsx"), ("January.xlsx", "February.xlsx")):
        drop_at_home(page, {first: month(3)})
        answer_opposite(page)
        files = {second: month(4), "other.xlsx": month(5), "reportgen.toml": download(page, "this reportgen.toml")}
        assert run(tmp_path / first, tmp_path / f"{first} reports", files) == {second: 100, "other.xlsx": 45}


def test_next_month_takes_its_period_and_its_answers_from_the_series(page, served):
    drop_at_home(page, {"renewals 2026-03.xlsx": month(6)}, "2026-03")
    answer_opposite(page)
    drop_at_home(page, {"renewals 2026-04.xlsx": month(7)})
    expect(page.locator(".heading")).to_contain_text("Period 2026-04")
    assert analyses(served.out, "2026-04/renewals 2026-04")[0]["positive"] == 100


def test_a_fixed_name_is_asked_whether_it_is_the_next_month(page):
    drop_at_home(page, {"export.xlsx": month(8)}, "2025-12")
    expect(verdict(page)).to_be_visible()
    drop_at_home(page, {"export.xlsx": month(9)})
    page.get_by_role("radio", name="The next month, 2026-01").check()
    press(page, "Go on")
    expect(page.locator(".heading")).to_contain_text("Period 2026-01")


def test_the_settings_of_a_refused_workbook_serve_its_correction(page, served):
    faulty = workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]])
    drop(page, {"limited.xlsx": faulty, "reportgen.toml": b"capacity = 10"})
    expect(page.locator(".numbered.error")).to_be_visible()
    drop(page, {"limited.xlsx": month(10)})
    expect(verdict(page)).to_be_visible()
    assert analyses(served.out, "limited")[0]["positive"] == 10


def test_two_files_of_one_name_are_replaced_or_both_kept(page, served):
    drop(page, {"Book1.xlsx": month(11)})
    expect(verdict(page)).to_contain_text("45 of 100")
    drop_at_home(page, {"Book1.xlsx": workbook(Costs=costs(), Cases=CASES)})
    page.get_by_role("radio", name="Keep both").check()
    press(page, "Go on")
    expect(verdict(page)).to_contain_text("2 of 3")
    assert [analyses(served.out, name)[0]["cases"] for name in ("Book1", "Book1 (2)")] == [100, 3]

    drop_at_home(page, {"Book1.xlsx": workbook(Costs=costs(fn=60), Cases=CASES)})
    page.get_by_role("radio", name="Replace Book1.xlsx").check()
    press(page, "Go on")
    expect(verdict(page)).to_contain_text("1 of 3")
    page.get_by_text("Files, revisions and period").click()
    page.get_by_role("link", name="Revision 1").click()
    expect(verdict(page)).to_contain_text("45 of 100")
    expect(page.locator(".heading")).to_contain_text("Superseded")


def test_a_later_month_warns_of_a_correction_and_is_refreshed(page, served):
    for period, seed in (("2023-02", 12), ("2023-03", 13)):
        drop_at_home(page, {"arrears.xlsx": month(seed)}, period)
        expect(verdict(page)).to_be_visible()
    march, before = page.url, (served.out / "2023-03/arrears/report.html").read_bytes()
    page.goto(march.replace("2023-03", "2023-02"))
    drop(page, {"arrears.xlsx": month(40)})
    expect(page.get_by_role("link", name="Revision 1", include_hidden=True)).to_be_attached()

    page.goto(march)
    expect(page.locator(".banner")).to_contain_text("An earlier month has changed")
    press(page, "Refresh this report")
    expect(verdict(page)).to_be_visible()
    expect(page.locator(".banner")).to_have_count(0)
    assert (served.out / "2023-03/arrears/report.html").read_bytes() != before


def test_a_report_under_the_wrong_period_is_moved(page):
    drop_at_home(page, {"defaults May.xlsx": month(14)}, "2008-05")
    page.get_by_text("Files, revisions and period").click()
    page.get_by_label("The right period").fill("2009-05")
    press(page, "Move to this period")
    expect(page.locator(".heading")).to_contain_text("Period 2009-05")
    expect(verdict(page)).to_contain_text("45 of 100")
    go_home(page)
    expect(page.get_by_role("heading", name="2008-05")).to_have_count(0)


def test_once_the_mistake_is_withdrawn_the_right_month_is_no_longer_stale(page):
    data = month(15)
    drop_at_home(page, {"loans.xlsx": data}, "2010-05")
    expect(verdict(page)).to_be_visible()
    mistake = page.url
    drop_at_home(page, {"loans.xlsx": data}, "2011-05")
    expect(page.locator(".question")).to_contain_text("2010-05")

    page.goto(mistake)
    page.get_by_text("Files, revisions and period").click()
    press(page, "Withdraw")
    expect(page.get_by_role("heading", name="2011-05")).to_be_visible()
    listed(page, "loans").get_by_role("link", name="loans", exact=True).click()
    page.get_by_text("None of these").click()
    press(page, "check again")
    expect(verdict(page)).to_contain_text("45 of 100")
