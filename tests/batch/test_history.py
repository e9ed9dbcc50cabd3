import shutil

import pytest
from batch.support import Inline, codes, index, load, only, put, report, scored
from workbooks import costs, settings, workbook

from reportgen.batch import list_reports, rerun, withdraw
from reportgen.model.what_if import Changes


@pytest.fixture
def month(tmp_path, out):
    def send(number, cases, name="cases.xlsx", fp=40, options=(), **sheets):
        path = put(tmp_path / str(number) / name, fp, cases, **sheets)
        return report(path, out, period=f"2027-{number:02}", **dict(options)).entries[path]

    return send


@pytest.fixture
def since(out):
    return lambda entry: load(out / entry.folder / "results.json")["since_last_period"]


def test_months_are_linked_by_name_and_the_bridge_sums(month, since, out):
    month(1, scored(100, 30), "cases_2027-01.xlsx")
    month(1, scored(7, 2), "other.xlsx")
    bridge = since(month(2, scored(200, 80, p=0.4), "Cases Feb.xlsx", fp=50))
    steps = [bridge[step] for step in ("start", "volume", "mix", "costs", "end")]
    assert steps == pytest.approx([2800, 2800, -800, 1200, 6000])
    assert list(list_reports(out)) == ["2027-02", "2027-01"]


def test_a_series_setting_links_other_names(month, since):
    month(1, scored(100, 30), "one.xlsx", Settings=settings(Series="Loans"))
    assert since(month(2, scored(90, 30), "two.xlsx")) is None
    assert since(month(2, scored(80, 30), "three.xlsx", Settings=settings(Series="loans")))["period"] == "2027-01"


def test_drift_is_flagged_in_the_index(month, out):
    month(1, scored(300, 90))
    month(2, scored(301, 20))
    assert index(out)["2027-01/cases"]["remarks"] == []
    assert "drift" in [remark["code"] for remark in index(out)["2027-02/cases"]["remarks"]]
    assert "stopped holding in February 2027" in (out / "index.html").read_text(encoding="utf-8")


def test_late_outcomes_update_the_history(month, since, out, tmp_path):
    month(1, scored(300, None))
    assert since(month(2, scored(200, None)))["trend"][0]["z"] is None
    assert month(1, scored(300, 90)).status == "ok"
    assert "history_changed" in codes(list_reports(out)["2027-02"][0])
    (february,) = report(tmp_path / "2", out, period="2027-02").entries.values()
    assert since(february)["trend"][0]["verdict"] == "holds"
    assert "history_changed" not in codes(list_reports(out)["2027-02"][0])


def test_late_outcomes_under_another_name_count_too(month, since, monkeypatch):
    for epoch, name, events in ((1800000000, "cases.xlsx", None), (1801000000, "cases Jan.xlsx", 90)):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(epoch))
        month(1, scored(300, events), name)
    assert since(month(2, scored(200, None)))["trend"][0]["verdict"] == "holds"


def test_of_two_sent_together_in_one_series_only_a_namesake_is_compared(month, since, fixed_date):
    for name, cases in (("a.xlsx", 10), ("b.xlsx", 20)):
        month(1, scored(cases, None), name, Settings=settings(Series="s"))
    assert since(month(2, scored(30, None), "b.xlsx", Settings=settings(Series="s")))["start"] == pytest.approx(560)
    assert since(month(2, scored(30, None), "c.xlsx", Settings=settings(Series="s"))) is None


def test_a_copy_of_a_report_folder_does_not_confuse_the_history(month, since, out):
    month(1, scored(10, 3))
    shutil.copytree(out / "2027-01/cases", out / "2027-01/cases - Copy")
    assert since(month(2, scored(11, 3)))["period"] == "2027-01"


def test_other_series_and_later_periods_do_not_make_a_report_again(month, out, tmp_path):
    month(1, scored(10, 3))
    month(2, scored(11, 3))
    month(1, scored(12, 3), "other.xlsx")
    month(3, scored(13, 3))
    assert report(tmp_path / "2", out, period="2027-02").unchanged == 1


def test_last_months_file_is_stale_unless_allowed(inbox, out):
    report(put(inbox / "cases.xlsx"), out, period="2027-01")
    shutil.copy(inbox / "cases.xlsx", inbox / "renamed.xlsx")
    assert [codes(entry) for entry in report(inbox, out, period="2027-02").entries.values()] == [["stale"]] * 2
    assert report(inbox, out, period="2027-02", overrides={"allow_unchanged_data": True}).succeeded


def test_costs_alone_are_never_stale(inbox, out):
    (inbox / "costs.xlsx").write_bytes(workbook(Costs=costs()))
    assert all(report(inbox, out, period=period).succeeded for period in ("2027-01", "2027-02"))


def test_what_ifs_and_altered_results_are_no_history(month, since, out):
    month(1, scored(10, 3))
    month(2, scored(11, 3))
    rerun(out, "2027-02/cases", Inline(), changes=Changes(capacity="1"))
    withdraw(out, "2027-02/cases")
    month(3, scored(12, 3))
    (out / "2027-03/cases/results.json").write_text("{}")
    notes = []
    entry = month(4, scored(13, 3), options={"progress": lambda news: notes.append(news.note or "")})
    assert [each["period"] for each in since(entry)["trend"]] == ["2027-01", "2027-04"]
    assert "left out of the history" in "".join(notes)


def test_last_months_counts_are_stale(inbox, out):
    found = []
    for period, true_positives in (("2027-01", 30), ("2027-02", 30), ("2027-03", 30.5), ("2027-04", 31)):
        counts = [["Outcome", "Count"], ["TP", true_positives], ["FP", 10], ["FN", 5], ["TN", 55]]
        (inbox / "a.xlsx").write_bytes(workbook(Costs=costs(), Counts=counts, Notes=[[f"Sent in {period}"]]))
        found.append(only(report(inbox, out, period=period)))
    assert ["stale" in codes(entry) for entry in found] == [False, True, False, False]
    assert load(out / "2027-04/a/results.json")["since_last_period"]["period"] == "2027-03"
