"""Scores from one file, costs from another, and outcomes that arrive late."""

import hashlib
import shutil

import pytest
from batch.support import (
    Inline,
    analysis,
    bridge,
    codes,
    contents,
    index,
    load,
    month_of_cases,
    only,
    put,
    put_costs,
    put_csv,
    put_outcomes,
    report,
    statuses,
    threshold,
)

from reportgen.batch import jobs, refile, rerun, withdraw
from reportgen.batch.verify import report_folders, verify

BY_PERIOD = 'costs_file = "finance.xlsx"\noutcomes_file = "outcomes_{period}.csv"\n'
DECIDED = ("threshold_exact", "positive", "expected_cost")


@pytest.fixture
def study(inbox):
    put_costs(inbox / "finance.xlsx")
    (inbox / "reportgen.toml").write_text(BY_PERIOD)
    return put_csv(inbox / "scores.csv", month_of_cases(1))


def test_only_the_cases_get_a_report_and_every_file_is_kept_and_traced(study, inbox, out):
    put_outcomes(inbox / "outcomes_2027-01.csv", 1)
    put_outcomes(inbox / "outcomes_2019-05.csv", 2)
    assert statuses(report(inbox, out, period="2027-01", outputs=frozenset({"html"}))) == {"scores.csv": "ok"}
    folder = out / "2027-01/scores"
    page, inputs = (folder / "report.html").read_text(encoding="utf-8"), load(folder / "manifest.json")["inputs"]
    assert [each["name"] for each in inputs.values()] == ["scores.csv", "finance.xlsx", "outcomes_2027-01.csv"]
    for each in inputs.values():
        data = (inbox / each["name"]).read_bytes()
        assert ((folder / each["path"]).read_bytes(), each["sha256"]) == (data, hashlib.sha256(data).hexdigest())
        assert each["sha256"] in page
    assert not any(inbox.parent.name.encode() in data for data in contents(folder).values())
    shutil.rmtree(inbox)
    assert [(each.differences, each.is_recomputed) for each in verify(report_folders(out), Inline())] == [((), True)]


def test_a_change_to_the_costs_makes_a_new_report(study, inbox, out):
    report(inbox, out)
    assert report(inbox, out).unchanged == 1
    put_costs(inbox / "finance.xlsx", fp=160)
    assert (report(inbox, out).unchanged, threshold(out / "scores")) == (0, "1/2")


def test_a_costs_file_is_not_reported_while_it_waits_for_cases_unless_it_is_asked_for(study, inbox, out):
    study.unlink()
    assert (report(inbox, out).entries, out.exists()) == ({}, False)
    (inbox / "reportgen.toml").write_text('costs_file = "finance.xlsx"')
    assert statuses(report(inbox / "finance.xlsx", out)) == {"finance.xlsx": "ok"}


def test_cases_beside_a_workbook_of_costs_are_asked_about_and_never_paired(inbox, out, notes):
    scores = put_csv(inbox / "scores.csv", month_of_cases(1))
    assert only(report(scores, out)).needs_answer
    put_costs(inbox / "finance.xlsx")
    (inbox / "broken.xlsx").write_bytes(b"x")
    assert only(report(scores, out)).needs_answer
    (question,) = [each["question"] for each in load(out / "scores/results.json")["findings"] if each["question"]]
    assert (question["setting"], question["choices"]) == ("costs_file", ["finance.xlsx"])
    assert "20%" in question["options"][0]["leads_to"]
    assert report(scores, out).unchanged == 1
    assert "scores.csv" not in statuses(report(inbox, out, progress=notes))
    assert "costs_file" in notes.text


def test_a_costs_file_that_was_named_once_is_read_afresh_next_month(inbox, out, notes):
    put_costs(inbox / "finance.xlsx")
    put_csv(inbox / "scores.csv", month_of_cases(1))
    report(inbox, out, period="2027-01", overrides={"costs_file": "finance.xlsx"})
    put_costs(inbox / "finance.xlsx", fp=160)
    put_csv(inbox / "scores.csv", month_of_cases(2))
    assert statuses(report(inbox, out, period="2027-02", progress=notes)) == {"scores.csv": "ok"}
    assert (threshold(out / "2027-02/scores"), "takes over costs_file" in notes.text) == ("1/2", True)
    assert only(report(inbox / "scores.csv", out, period="2027-02", overrides={"costs_file": None})).status == "refused"


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"costs_file": "gone.xlsx"}, "gone.xlsx, but there is no such file"),
        ({"costs_file": "costs_{period}.xlsx"}, "--period"),
        ({"outcomes_file": "gone.csv"}, "need {period}"),
    ],
)
def test_a_missing_file_is_named(study, out, overrides, said):
    assert said in only(report(study, out, overrides=overrides)).remarks[0].text


def test_late_outcomes_revise_their_month_as_it_was_decided_and_reach_the_latest_memo(study, inbox, out):
    report(inbox, out, period="2027-01")
    as_sent = analysis(out / "2027-01/scores")
    put_costs(inbox / "finance.xlsx", fp=160)
    (inbox / "reportgen.toml").write_text(f"{BY_PERIOD}capacity = 5")
    report(put_csv(study, month_of_cases(2)), out, period="2027-02")
    study.unlink()
    put_outcomes(inbox / "outcomes_2027-01.csv", 1)

    assert [entry.period for entry in report(inbox, out, period="2027-03").entries.values()] == ["2027-01", "2027-02"]
    january = analysis(out / "2027-01/scores")
    assert [january[key] for key in DECIDED] == [as_sent[key] for key in DECIDED]
    rows = month_of_cases(1, with_outcomes=True)[1:]
    assert january["realised_cost"] == sum(40 * (1 - event) if p >= 0.2 else 160 * event for _, p, event in rows)
    assert bridge(out / "2027-02/scores")["trend"][0]["z"] is not None
    assert not any(entry["is_outdated"] for entry in index(out).values())
    (inbox / "outcomes_2027-01.csv").touch()
    assert report(inbox, out, period="2027-03").entries == {}


def test_late_outcomes_that_are_refused_lose_nothing_and_can_be_mended(study, inbox, out):
    report(inbox, out, period="2027-01")
    put_csv(study, month_of_cases(2))
    put_outcomes(inbox / "outcomes_2027-01.csv", "other ids")
    assert not report(inbox, out, period="2027-02").succeeded
    assert bridge(out / "2027-02/scores")["period"] == "2027-01"
    put_outcomes(inbox / "outcomes_2027-01.csv", 1)
    assert report(inbox, out, period="2027-02").succeeded
    assert analysis(out / "2027-01/scores")["realised_cost"] is not None


def test_a_question_about_late_outcomes_is_answered_by_a_setting(study, inbox, out):
    report(inbox, out, period="2027-01")
    put_csv(study, month_of_cases(2))
    rows = [(name, "PQ"[number % 2]) for number, (name, _) in enumerate(month_of_cases(1)[1:])]
    put_csv(inbox / "outcomes_2027-01.csv", [("Case ID", "Outcome"), *rows])
    for _ in range(2):
        summary = report(inbox, out, period="2027-02")
        assert (summary.succeeded, index(out)["2027-01/scores"]["needs_answer"]) == (False, True)
    assert summary.unchanged == 2
    assert report(inbox, out, period="2027-02", overrides={"event_value": "Q"}).succeeded
    assert analysis(out / "2027-01/scores")["realised_cost"] is not None


def test_late_outcomes_never_change_the_decisions_unasked(inbox, out):
    rows = month_of_cases(1, 200)
    put_csv(inbox / "scores.csv", [("Case ID", "Score"), *((name, round(1000 * p)) for name, p in rows[1:])])
    put_costs(inbox / "finance.xlsx")
    (inbox / "reportgen.toml").write_text(f'{BY_PERIOD}probability_scale = "score"\nprobability_column = "Score"')
    put_outcomes(inbox / "outcomes_2027-01.csv", 1, 100)
    assert report(inbox, out, period="2027-01").succeeded
    (inbox / "scores.csv").unlink()
    put_outcomes(inbox / "outcomes_2027-01.csv", 1, 200)
    entry = only(report(inbox, out, period="2027-02"))
    assert (codes(entry), entry.last_good) == (["decided_otherwise"], "superseded/2027-01/scores/1")
    withdraw(out, "2027-01/scores")
    assert (report(inbox, out, period="2027-02").entries, index(out)["2027-01/scores"]["status"]) == ({}, "ok")
    put_outcomes(inbox / "outcomes_2027-01.csv", 1, 190)
    report(inbox, out, period="2027-02")
    assert report(out / "2027-01/scores/input", out, period="2027-01").succeeded


def test_the_latest_report_stays_as_it_was_sent_if_it_cannot_be_made_again(study, inbox, out, notes):
    class FailingInFebruary(Inline):
        def submit(self, function, job):
            return super().submit(pytest.fail if job.period == "2027-02" else function, job)

    for month in (1, 2):
        report(put_csv(study, month_of_cases(month)), out, period=f"2027-0{month}")
    before = contents(out / "2027-02")
    study.unlink()
    put_outcomes(inbox / "outcomes_2027-01.csv", 1)
    report(inbox, out, FailingInFebruary(), notes, period="2027-03")
    assert (contents(out / "2027-02"), "stays as it was sent" in notes.text) == (before, True)
    assert index(out)["2027-02/scores"]["is_outdated"]


def test_outcomes_stay_when_their_file_is_cleared_away(study, inbox, out):
    outcomes = put_outcomes(inbox / "outcomes_2027-01.csv", 1)
    report(inbox, out, period="2027-01")
    outcomes.unlink()
    assert report(inbox, out, period="2027-01").unchanged == 1


def test_a_damaged_report_takes_in_no_outcomes(study, inbox, out):
    report(inbox, out, period="2027-01")
    (out / "2027-01/scores/input/costs/finance.xlsx").write_bytes(b"")
    put_outcomes(inbox / "outcomes_2027-01.csv", 1)
    (problem,) = report(put_csv(study, month_of_cases(2)), out, period="2027-02").problems
    assert "finance.xlsx has been changed" in problem


def test_a_refiled_report_takes_the_outcomes_of_its_new_period(study, inbox, out):
    put_outcomes(inbox / "outcomes_2027-02.csv", 1)
    report(inbox, out, period="2027-01")
    assert only(refile(out, "2027-01/scores", "2027-02", Inline())).inputs["outcomes_file"] == "outcomes_2027-02.csv"


def test_files_dropped_on_the_page_serve_on_from_their_kept_copies(tmp_path, out):
    uploads = tmp_path / "uploads"
    files = {"costs_file": str(put_costs(uploads / "finance.xlsx", fp=160))}
    report(put_csv(uploads / "scores.csv", month_of_cases(1)), out, period="2027-01", is_dropped=True, overrides=files)
    rerun(out, "2027-01/scores", Inline(), overrides={"outcomes_file": str(put_outcomes(uploads / "late.csv", 1))})
    shutil.rmtree(uploads)
    assert analysis(out / "2027-01/scores")["realised_cost"] is not None
    for period, is_dropped in (("2027-02", True), ("2027-03", False)):
        path = put_csv(tmp_path / period / "scores.csv", month_of_cases(period))
        entry = only(report(path, out, period=period, is_dropped=is_dropped))
        assert (threshold(out / entry.folder), list(entry.inputs)) == ("1/2", ["main", "costs_file"])


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(jobs, "LARGE_BYTES", 10)


def test_files_by_path_give_the_same_report_as_bytes(study, inbox, tmp_path, fixed_date, request):
    outputs = frozenset({"html", "xlsx"})
    report(inbox, tmp_path / "bytes", outputs=outputs)
    request.getfixturevalue("all_large")
    report(inbox, tmp_path / "paths", outputs=outputs)
    assert contents(tmp_path / "paths") == contents(tmp_path / "bytes")
    job = jobs.job_for(study, jobs.Options())
    assert (job.data, job.in_memory().data) == (study, study.read_bytes())


def test_a_large_file_that_changes_while_it_is_read_gives_no_figures(inbox, out, all_large):
    class Overwriting(Inline):
        def submit(self, function, job):
            put(inbox / "a.xlsx", cases=month_of_cases(1))
            return super().submit(function, job)

    entry = only(report(put(inbox / "a.xlsx"), out, Overwriting()))
    assert (entry.status, codes(entry), entry.inputs) == ("failed", ["changed"], {})
    assert report(inbox, out).succeeded
