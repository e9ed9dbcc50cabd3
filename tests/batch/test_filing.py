"""Which period and folder a file's report gets."""

import shutil

import pytest
from batch.support import (
    Inline,
    analysis,
    bridge,
    codes,
    contents,
    index,
    month_of_cases,
    only,
    put,
    put_refused,
    report,
    threshold,
)

from reportgen.batch import CannotWithdraw, list_reports, refile, withdraw

JANUARY, FEBRUARY = month_of_cases(1, 60), month_of_cases(2, 70)


def cases_in(folder):
    return analysis(folder)["cases"]


def test_a_file_named_for_a_month_goes_to_that_month(inbox, out, daily):
    put(inbox / "cases_2027-02.xlsx", cases=FEBRUARY)
    assert only(daily("2027-02-27")).folder == "2027-02/cases_2027-02"
    put(inbox / "Cases Jan.xlsx", cases=JANUARY)
    assert daily("2027-03-01").succeeded
    assert list(index(out)) == ["2027-02/cases_2027-02", "2027-01/Cases Jan"]
    assert bridge(out / "2027-02/cases_2027-02")["period"] == "2027-01"


def test_a_file_given_by_itself_goes_where_it_is_told_and_stays_there(inbox, out, daily, notes):
    path = put(inbox / "cases_2027-02.xlsx")
    assert only(report(path, out, progress=notes, period="2027-01")).period == "2027-01"
    assert "named for 2027-02" in notes.text
    assert (daily("2027-03-01").unchanged, list(index(out))) == (1, ["2027-01/cases_2027-02"])


def test_a_past_month_is_not_made_again_with_todays_settings(inbox, out, daily):
    put(inbox / "cases_20270201.xlsx", cases=JANUARY)
    daily("2027-02-02")
    before = contents(out / "2027-01")
    put(inbox / "cases_20270301.xlsx", cases=FEBRUARY)
    assert daily("2027-03-02", overrides={"capacity": 3}).succeeded
    assert (contents(out / "2027-01"), analysis(out / "2027-02/cases_20270301")["positive"]) == (before, 3)


def test_new_cases_under_a_fixed_name_wait_for_their_month(inbox, out, daily):
    put(inbox / "cases.xlsx", cases=JANUARY)
    daily("2027-02-02")
    before = contents(out / "2027-01")
    put(inbox / "cases.xlsx", cases=FEBRUARY)
    for summary in (daily("2027-02-27"), daily("2027-02-28")):
        assert (summary.succeeded, only(summary).period, codes(only(summary))) == (False, "2027-02", ["early"])
    assert (summary.unchanged, "Waiting" in (out / "index.html").read_text(encoding="utf-8")) == (1, True)
    assert daily("2027-03-01").succeeded
    assert (contents(out / "2027-01"), cases_in(out / "2027-02/cases")) == (before, 70)


@pytest.mark.parametrize(
    ("day", "fp", "cases", "options"),
    [
        ("2027-02-28", 50, JANUARY, {}),
        ("2027-02-28", 40, [*JANUARY[:-5], *FEBRUARY[1:9]], {}),
        ("2027-02-05", 40, month_of_cases(9, 60), {}),
        ("2027-02-28", 40, FEBRUARY, {"replace": True}),
    ],
    ids=["a cost", "some rows", "scored anew", "on request"],
)
def test_a_correction_takes_its_months_place(inbox, out, daily, day, fp, cases, options):
    put(inbox / "cases.xlsx", cases=JANUARY)
    daily("2027-02-02")
    put(inbox / "cases.xlsx", fp, cases)
    assert only(daily(day, **options)).superseded == ("superseded/2027-01/cases/1",)


@pytest.mark.parametrize(("day", "is_cleared_away"), [("2027-03-01", True), ("2027-04-02", False)])
def test_a_waiting_file_gets_its_month_even_if_it_is_gone_or_the_schedule_was_down(
    inbox, out, daily, day, is_cleared_away
):
    daily("2027-02-02", put(inbox / "cases.xlsx", cases=JANUARY))
    daily("2027-02-27", put(inbox / "cases.xlsx", cases=FEBRUARY))
    if is_cleared_away:
        (inbox / "cases.xlsx").unlink()
    assert (only(daily(day)).folder, cases_in(out / "2027-02/cases")) == ("2027-02/cases", 70)


def test_an_early_file_that_is_refused_gives_the_month_its_report_back(inbox, out, daily):
    daily("2027-02-02", put(inbox / "cases.xlsx", cases=JANUARY))
    daily("2027-02-27", put_refused(inbox / "cases.xlsx"))
    assert only(daily("2027-03-01")).folder == "2027-02/cases"
    assert (index(out)["2027-01/cases"]["status"], cases_in(out / "2027-01/cases")) == ("ok", 60)


def test_a_waiting_file_can_be_made_a_correction(inbox, out, daily):
    put(inbox / "cases.xlsx", cases=JANUARY)
    daily("2027-02-02")
    daily("2027-02-20", put(inbox / "cases.xlsx", cases=FEBRUARY))
    assert report(inbox / "cases.xlsx", out, period="2027-01").succeeded
    assert (only(daily("2027-02-21")).period, cases_in(out / "2027-01/cases")) == ("2027-01", 70)
    assert list(index(out)) == ["2027-01/cases"]


def test_a_late_correction_is_warned_of_and_gives_way_to_the_months_own_file(inbox, out, daily):
    put(inbox / "cases.xlsx", cases=JANUARY)
    daily("2027-02-02")
    put(inbox / "cases.xlsx", cases=JANUARY[:-1])
    assert "unchanged_data" in codes(only(daily("2027-03-02")))
    put(inbox / "cases.xlsx", cases=FEBRUARY)
    assert (daily("2027-03-20").succeeded, cases_in(out / "2027-02/cases")) == (True, 70)


@pytest.mark.parametrize(
    "cases", [[JANUARY[0], *sorted(JANUARY[1:], key=lambda row: row[1])], month_of_cases(1, 60, True)]
)
def test_last_months_cases_are_stale_when_sorted_or_given_outcomes(inbox, out, cases):
    report(put(inbox / "cases.xlsx", cases=JANUARY), out, period="2027-01")
    assert codes(only(report(put(inbox / "cases.xlsx", cases=cases), out, period="2027-02"))) == ["stale"]


def test_outcomes_sent_from_elsewhere_outlast_the_schedule(inbox, out, tmp_path, daily):
    put(inbox / "cases.xlsx", cases=JANUARY)
    (inbox / "reportgen.toml").write_text("capacity = 7")
    daily("2027-02-02")
    late = put(tmp_path / "late" / "cases.xlsx", cases=month_of_cases(1, 60, with_outcomes=True))
    assert only(report(late, out, period="2027-01")).folder == "2027-01/cases"
    assert daily("2027-02-10").unchanged == report(late, out, period="2027-01").unchanged == 1
    assert analysis(out / "2027-01/cases")["positive"] == 7
    assert analysis(out / "2027-01/cases")["realised_cost"] is not None
    daily("2027-02-11", replace=True)
    assert analysis(out / "2027-01/cases")["realised_cost"] is None


def test_an_earlier_file_that_is_put_back_in_the_inbox_counts_again(inbox, out):
    first = put(inbox / "cases.xlsx").read_bytes()
    report(inbox, out)
    report(put(inbox / "cases.xlsx", fp=160), out)
    (inbox / "cases.xlsx").write_bytes(first)
    assert (report(inbox, out).unchanged, threshold(out / "cases")) == (0, "1/5")


@pytest.mark.parametrize("layout", ["{site}", "{period}/{site}"])
@pytest.mark.parametrize("order", [("north", "south"), ("south", "north")])
def test_namesakes_in_separate_runs_keep_their_own_reports_and_history(tmp_path, out, layout, order):
    def send(site, period, cases):
        path = put(tmp_path / layout.format(site=site, period=period) / "cases.xlsx", cases=cases)
        return out / only(report(path, out, period=period)).folder

    january = {"north": send("north", "2027-01", JANUARY), "south": send("south", "2027-01", FEBRUARY)}
    february = {site: send(site, "2027-02", month_of_cases(site)) for site in order}
    assert [january[site].name for site in ("north", "south")] == ["cases", "cases (south)"]
    for site in order:
        assert february[site].name == january[site].name
        assert bridge(february[site])["start"] == pytest.approx(analysis(january[site])["expected_cost"])
    assert not any(entry["is_outdated"] for entry in index(out).values())


def test_a_namesake_that_is_late_lists_nobody_twice(tmp_path, out):
    folders = [put(tmp_path / "north/cases.xlsx", cases=JANUARY).parent, tmp_path / "south"]
    folders[1].mkdir()
    report(folders, out, period="2027-01")
    put(tmp_path / "south/cases.xlsx", cases=FEBRUARY)
    assert report(folders, out, period="2027-01").unchanged == 1
    assert list(index(out)) == ["2027-01/cases", "2027-01/cases (south)"]


def test_a_new_namesake_does_not_take_over_the_others_history(tmp_path, out):
    report(put(tmp_path / "north/cases.xlsx", cases=JANUARY), out, period="2027-01")
    paths = [put(tmp_path / site / "cases.xlsx", cases=month_of_cases(site)) for site in ("east", "north")]
    east, north = report(paths, out, period="2027-02").entries.values()
    assert (bridge(out / east.folder), bridge(out / north.folder)["period"]) == (None, "2027-01")


def test_a_correction_from_another_folder_replaces_on_request_or_once_the_inbox_has_moved(tmp_path, inbox, out):
    report(put(inbox / "cases.xlsx"), out)
    assert only(report(put(tmp_path / "mended/cases.xlsx", fp=160), out, replace=True)).folder == "cases"
    assert (report(inbox, out).unchanged, threshold(out / "cases")) == (1, "1/2")
    shutil.move(inbox, tmp_path / "moved")
    assert only(report(put(tmp_path / "moved/cases.xlsx", fp=480), out)).folder == "cases"


def test_the_last_good_report_stays_in_the_history_marked_as_not_current(inbox, out):
    whole = put(inbox / "cases.xlsx", cases=JANUARY).read_bytes()
    report(inbox, out, period="2027-01")
    (inbox / "cases.xlsx").write_bytes(whole[: len(whole) // 2])
    assert only(report(inbox, out, period="2027-01")).last_good == "superseded/2027-01/cases/1"
    assert "Last good report" in (out / "index.html").read_text(encoding="utf-8")
    february = only(report(put(inbox / "cases.xlsx", cases=FEBRUARY), out, period="2027-02"))
    assert (bridge(out / february.folder)["period"], "history_not_current" in codes(february)) == ("2027-01", True)
    withdraw(out, "2027-01/cases")
    assert cases_in(out / "2027-01/cases") == 60
    assert "history_not_current" not in codes(only(report(inbox, out, period="2027-02")))


def test_a_report_under_the_wrong_period_is_refiled_with_nothing_deleted(inbox, out):
    path = put(inbox / "may.xlsx", cases=JANUARY)
    report(path, out, period="2008-05", overrides={"capacity": 4})
    wrong = contents(out / "2008-05/may")
    assert "stale" in codes(only(report(path, out, period="2009-05")))
    assert refile(out, "2008-05/may", "2009-05", Inline()).succeeded
    assert (list(list_reports(out)), analysis(out / "2009-05/may")["positive"]) == (["2009-05"], 4)
    assert wrong.items() <= contents(out / "superseded/2008-05/may/1").items()
    assert 'href="./superseded/2008-05/may/1/"' in (out / "index.html").read_text(encoding="utf-8")


def test_refiling_gives_a_month_its_own_report_back(inbox, out, daily):
    for fp, cases in ((40, JANUARY), (50, FEBRUARY), (60, FEBRUARY)):
        report(put(inbox / "cases.xlsx", fp, cases), out, period="2027-01")
    refile(out, "2027-01/cases", "2027-02", Inline())
    assert (cases_in(out / "2027-01/cases"), cases_in(out / "2027-02/cases")) == (60, 70)
    assert (daily("2027-02-28").unchanged, daily("2027-03-01").succeeded) == (1, True)
    assert cases_in(out / "2027-01/cases") == 60


def test_the_schedule_does_not_put_back_what_was_withdrawn(inbox, out, daily, notes):
    put(inbox / "cases.xlsx", cases=JANUARY)
    daily("2027-02-02")
    assert withdraw(out, "2027-01/cases") == "superseded/2027-01/cases/1"
    assert (daily("2027-02-03", progress=notes).entries, index(out), "withdrawn" in notes.text) == ({}, {}, True)
    assert only(report(put_refused(inbox / "cases.xlsx"), out, period="2027-01")).last_good is None


@pytest.mark.parametrize(
    ("folder", "period", "said"),
    [("2027-01/cases", "2027-02", "another file"), ("2027-01/cases", "2027-01", "already"), ("x", "2027-03", "not a")],
)
def test_a_refiling_that_would_do_harm_moves_nothing(inbox, out, folder, period, said):
    for month, cases in (("2027-01", JANUARY), ("2027-02", FEBRUARY)):
        report(put(inbox / "cases.xlsx", cases=cases), out, period=month)
    before = contents(out)
    with pytest.raises(CannotWithdraw, match=said):
        refile(out, folder, period, Inline())
    assert contents(out) == before
