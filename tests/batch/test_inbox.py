import shutil
import sys

import openpyxl
import pytest
from batch.support import codes, index, load, only, put, put_refused, report, statuses, threshold

from reportgen.batch import jobs, list_reports


def test_lock_files_and_our_own_output_are_passed_over(inbox, out):
    report(put(inbox / "a.XLSX"), out, outputs=frozenset({"xlsx"}))
    shutil.copy(out / "a" / "results.xlsx", inbox / "sent on.xlsx")
    for name in ("~$a.XLSX", "._a.XLSX", "scores.csv", "readme.txt"):
        (inbox / name).write_bytes(b"x")
    notes = []
    summary = report(inbox, inbox, progress=lambda progress: notes.append(progress.note or ""))
    assert statuses(summary) == statuses(report(inbox, inbox)) == {"a.XLSX": "ok"}
    assert "scores.csv" in "".join(notes)
    assert "sent on.xlsx" in "".join(notes)


def test_an_input_that_names_reportgen_as_its_author_is_still_read(inbox, out):
    book = openpyxl.load_workbook(put(inbox / "a.xlsx"))
    book.properties.creator = "reportgen"
    book.save(inbox / "a.xlsx")
    assert statuses(report(inbox, out)) == {"a.xlsx": "ok"}


def test_an_empty_inbox_is_no_success(inbox, out):
    (inbox / "~$a.xlsx").write_bytes(b"x")
    for given in (inbox, inbox / "~$a.xlsx"):
        assert not report(given, out).succeeded
    assert not out.exists()


def test_an_empty_folder_does_not_stop_the_others(inbox, out, tmp_path):
    summary = report([inbox, put(tmp_path / "a.xlsx")], out)
    assert (summary.succeeded, statuses(summary)) == (False, {"a.xlsx": "ok"})


def test_a_bad_workbook_fails_alone(inbox, out):
    put(inbox / "good.xlsx")
    put_refused(inbox / "bad.xlsx")
    (inbox / "empty.xlsx").touch()
    summary = report(inbox, out)
    assert statuses(summary) == {"bad.xlsx": "refused", "empty.xlsx": "refused", "good.xlsx": "ok"}
    assert not summary.succeeded
    assert "B3" in index(out)["bad"]["remarks"][0]["text"]


def test_a_file_past_the_limit_is_refused_unread(inbox, out, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_FILE_BYTES", 100)
    for _ in range(2):
        (entry,) = report(put(inbox / "a.xlsx"), out, outputs=frozenset({"html"})).entries.values()
    assert (codes(entry), entry.files) == (["too_large"], ("report.html", "results.json"))
    assert "too large" in (out / "a" / "report.html").read_text(encoding="utf-8")
    assert not (out / "superseded").exists()


def test_namesakes_get_a_folder_each_in_any_order(tmp_path, out):
    paths = [put(tmp_path / "north/in/cases.xlsx", fp=40), put(tmp_path / "south/in/Cases.xlsx", fp=160)]
    report(paths, out)
    assert (threshold(out / "cases (north)"), threshold(out / "Cases (south)")) == ("1/5", "1/2")
    assert report([*paths[::-1], paths[0].parent], out).unchanged == 2


def test_one_name_in_two_formats_keeps_two_folders_across_runs(inbox, out):
    report(put(inbox / "cases.xlsm", fp=160), out)
    report(put(inbox / "cases.xlsx", fp=40), out)
    assert (threshold(out / "cases"), threshold(out / "cases (xlsx)")) == ("1/2", "1/5")
    assert report(inbox, out).unchanged == 2


@pytest.mark.parametrize("name", ["2027-01.xlsx", "superseded.xlsx", "index.html.xlsx", "...xlsx", ".reportgen.xlsx"])
def test_no_name_reaches_the_output_folders_own_parts(inbox, out, name):
    (entry,) = report(put(inbox / name), out).entries.values()
    assert entry.folder not in ("2027-01", "superseded", "index.html", ".reportgen")
    assert list_reports(out) == {None: [entry]}
    assert (out / entry.folder).resolve().parent == out.resolve()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not allow these names.")
def test_names_stay_text(inbox, out):
    put(inbox / "<b>x&y #1?.xlsx")
    put(inbox / "m\udce4rz\x1b.xlsx")
    assert report(inbox, out).succeeded
    page = (out / "index.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert 'href="./%3Cb%3Ex%26y%20%231%3F/results.json"' in page
    assert load(out / "m_rz_" / "results.json")["workbook"] == "m_rz_.xlsx"


def test_a_long_name_stands_once_in_any_path(inbox, out):
    name = "Customers at risk, " * 6 + "all.xlsx"
    entry = only(report(put(inbox / name), out))
    assert max(map(len, entry.files)) < 60
    again = report(out / entry.folder / "input", out)
    assert (again.unchanged, only(again).workbook) == (1, name)


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_a_file_that_cannot_be_read_is_refused_aloud(inbox, out):
    (inbox / "a.xlsx").symlink_to("gone.xlsx")
    assert codes(only(report(inbox, out))) == ["unreadable"]
