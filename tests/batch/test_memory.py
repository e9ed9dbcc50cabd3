"""What a series remembers, what reaches no other, and what-ifs."""

import pytest
from batch.support import (
    Inline,
    analysis,
    codes,
    index,
    load,
    month_of_cases,
    only,
    put,
    put_refused,
    report,
    threshold,
)
from workbooks import settings

from reportgen.batch import kept_job, list_reports, load_config, rerun, series_toml
from reportgen.model.finding import Refused
from reportgen.model.what_if import Changes

OPPOSITE = {"probability_of": "opposite"}


def acted(rows, is_opposite=False):
    return sum(round(1 - p if is_opposite else p, 4) >= 0.2 for _, p in rows[1:])


@pytest.fixture
def drop(tmp_path, out):
    """As the page does: each file comes in a new folder."""
    numbers = iter(range(99))

    def drop(name, toml=None, write=put, period=None, overrides=(), **contents):
        path = write(tmp_path / f"upload {next(numbers)}" / name, **contents)
        if toml:
            path.with_name("reportgen.toml").write_text(toml)
        return out / only(report(path, out, period=period, is_dropped=True, overrides=dict(overrides))).folder

    return drop


@pytest.mark.parametrize("periods", [("2027-01", "2027-02"), (None, None)])
@pytest.mark.parametrize(
    ("first", "second", "other"),
    [
        ("churn_2027-01", "churn_2027-02", "churn_business_2027-02"),
        ("ChurnJan2027", "ChurnFeb2027", "ChurnBusinessFeb2027"),
        ("January", "February", "loans"),
    ],
)
def test_an_answer_reaches_the_next_month_and_no_other_series(inbox, out, tmp_path, periods, first, second, other):
    report(put(inbox / f"{first}.xlsx", cases=month_of_cases(1)), out, period=periods[0], overrides=OPPOSITE)
    rows = {second: month_of_cases(2), other: month_of_cases(3)}
    paths = [put(inbox / f"{name}.xlsx", cases=cases) for name, cases in rows.items()]
    found = [
        analysis(out / entry.folder)["positive"] for entry in report(paths, out, period=periods[1]).entries.values()
    ]
    assert found == [acted(rows[second], is_opposite=True), acted(rows[other])]
    assert report(paths, out, period=periods[1]).unchanged == 2

    (tmp_path / "saved.toml").write_text(series_toml(f"{first}.xlsx", OPPOSITE | {"allow_unchanged_data": "yes"}))
    config = load_config(tmp_path / "saved.toml")
    assert [config.for_file(path.name, periods[1]).settings for path in paths] == [OPPOSITE, {}]


@pytest.mark.parametrize("forgetting", [{"afresh": True}, {"overrides": {"probability_of": None}}])
def test_an_answer_can_be_forgotten(inbox, out, forgetting):
    rows = month_of_cases(1)
    report(put(inbox / "a.xlsx", cases=rows), out, overrides=OPPOSITE)
    report(inbox, out)
    assert analysis(out / "a")["positive"] == acted(rows, is_opposite=True)
    report(inbox, out, **forgetting)
    assert analysis(out / "a")["positive"] == acted(rows)
    assert report(inbox, out, **forgetting).unchanged == report(inbox, out).unchanged == 1


def test_answers_to_a_file_that_is_still_refused_are_kept(inbox, out):
    report(put_refused(inbox / "a.xlsx"), out, overrides=OPPOSITE)
    report(inbox, out, overrides={"title": "Mended"})
    (inbox / "a.xlsx").write_bytes(b"PK")
    report(inbox, out)
    report(put(inbox / "a.xlsx", cases=(rows := month_of_cases(1))), out)
    assert analysis(out / "a")["positive"] == acted(rows, is_opposite=True)
    assert load(out / "a/manifest.json")["settings"]["Title"] == "Mended"


def test_answers_follow_a_stated_series_and_not_the_name(inbox, out):
    report(put(inbox / "one.xlsx"), out, period="2027-01", overrides=OPPOSITE | {"series": "Loans"})
    for month, name, series in ((2, "two", "loans"), (3, "one", "cards")):
        rows, period = month_of_cases(month), f"2027-0{month}"
        report(put(inbox / f"{name}.xlsx", cases=rows), out, period=period, overrides={"series": series})
        assert analysis(out / period / name)["positive"] == acted(rows, is_opposite=series == "loans")


def test_a_new_column_takes_over_no_role(inbox, out):
    report(put(inbox / "a.xlsx", cases=[("Case ID", "Risk"), *month_of_cases(1)[1:]]), out, period="2027-01")
    rows = [(*row, n / 100) for n, row in enumerate(month_of_cases(2)[1:])]
    report(put(inbox / "a.xlsx", cases=[("Case ID", "Risk", "Email open probability"), *rows]), out, period="2027-02")
    assert [each["model"] for each in load(out / "2027-02/a/results.json")["analyses"]] == ["Risk"]


def test_a_saved_capacity_does_not_outlive_the_workbooks(inbox, out):
    report(put(inbox / "a.xlsx", cases=month_of_cases(1)), out, period="2027-01", overrides={"capacity": 30})
    report(put(inbox / "a.xlsx", cases=month_of_cases(2), Settings=settings(Capacity=35)), out, period="2027-02")
    assert analysis(out / "2027-02/a")["positive"] == 35


def test_accepting_one_stale_file_accepts_no_other(inbox, out):
    report(put(inbox / "a.xlsx"), out, period="2027-01")
    assert report(inbox, out, period="2027-02", overrides={"allow_unchanged_data": True}).succeeded
    assert report(inbox, out, period="2027-02").unchanged == 1
    assert codes(only(report(inbox, out, period="2027-03"))) == ["stale"]


def test_dropped_settings_outlast_a_refusal_on_the_page_and_in_the_command(drop, inbox, out):
    drop("a.xlsx", "capacity = 10", put_refused)
    assert analysis(drop("a.xlsx", cases=month_of_cases(1)))["positive"] == 10
    assert analysis(drop("b.xlsx", cases=month_of_cases(1)))["positive"] > 10
    report(put(inbox / "a.xlsx", cases=month_of_cases(2)), out, period="2027-02")
    assert analysis(out / "2027-02/a")["positive"] == 10


def test_a_setting_that_is_taken_out_of_the_inbox_is_gone(drop, inbox, out):
    (inbox / "reportgen.toml").write_text("capacity = 10")
    report(put(inbox / "a.xlsx", cases=month_of_cases(1)), out)
    assert analysis(drop("a.xlsx", cases=month_of_cases(2)))["positive"] == 10
    (inbox / "reportgen.toml").unlink()
    report(inbox, out)
    assert analysis(out / "a")["positive"] == acted(month_of_cases(2))


def test_the_schedule_leaves_an_answer_from_the_page_alone(inbox, out):
    everything = {"outputs": frozenset({"json", "html", "pdf", "docx", "xlsx"})}
    report(put(inbox / "a.xlsx", cases=month_of_cases(1), Settings=settings(Capacity=20)), out)
    rerun(out, "a", Inline(), overrides={"capacity": 5})
    assert (report(inbox, out, **everything).unchanged, analysis(out / "a")["positive"]) == (1, 5)
    assert kept_job(out, "a").overrides == {"capacity": 5}
    rerun(out, "a", Inline(), overrides={"capacity": None})
    assert analysis(out / "a")["positive"] == 20


def test_what_ifs_are_each_kept_and_outdated_by_a_correction(drop, out):
    drop("a.xlsx")
    for value, name in (("160", "FP 160"), ("480", "FP: 480?"), ("60", "FP 160"), ("160", "again")):
        rerun(out, "a", Inline(), changes=Changes({"0.0.1": value}, name=name))
    expected = {"a": "1/5", "a (what-if FP 160)": "1/2", "a (what-if FP 160) (2)": "3/11", "a (what-if FP 480)": "3/4"}
    assert {folder: threshold(out / folder) for folder in index(out)} == expected | {"a (what-if again)": "1/2"}
    assert {(each.what_if_of, each.is_outdated) for each in list_reports(out)[None][1:]} == {("a", False)}
    drop("a.xlsx", cases=month_of_cases(1))
    assert all(each.is_outdated for each in list_reports(out)[None][1:])
    rerun(out, "a (what-if FP 160) (2)", Inline())
    assert not index(out)["a (what-if FP 160) (2)"]["is_outdated"]
    assert analysis(out / "a (what-if FP 160) (2)")["cases"] == 60


def test_a_what_if_with_last_months_cost_is_not_stale(drop, out):
    drop("a.xlsx", period="2027-01", fp=40)
    drop("a.xlsx", period="2027-02", fp=50)
    assert rerun(out, "2027-02/a", Inline(), changes=Changes({"0.0.1": "40"})).succeeded


def test_a_later_month_is_marked_when_an_earlier_one_changes_until_it_is_refreshed(drop, out):
    for period, fp in (("2027-02", 40), ("2027-03", 40), ("2027-02", 50)):
        drop("a.xlsx", period=period, fp=fp, cases=month_of_cases(period))
    assert [entry["is_outdated"] for entry in index(out).values()] == [True, False]
    rerun(out, "2027-03/a", Inline())
    assert [entry["is_outdated"] for entry in index(out).values()] == [False, False]


def test_a_kept_input_that_was_changed_is_not_read(drop, out):
    put(drop("a.xlsx") / "input/a.xlsx", fp=1)
    with pytest.raises(Refused, match="has been changed"):
        kept_job(out, "a")
    assert "has been changed" in rerun(out, "a", Inline()).problems[0]
    assert "no report" in rerun(out, "b", Inline()).problems[0]
