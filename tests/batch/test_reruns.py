import hashlib
import shutil
from dataclasses import replace

import pytest
from batch.support import (
    Inline,
    bridge,
    contents,
    index,
    load,
    month_of_cases,
    put,
    put_refused,
    report,
    stamps,
    threshold,
)

from reportgen.batch import catalogue, load_config, manifest, preparation, record
from reportgen.model.finding import Finding
from reportgen.model.job import OUTPUT_FILES


def test_an_unchanged_run_builds_and_touches_nothing(inbox, out):
    put(inbox / "good.xlsx")
    put_refused(inbox / "bad.xlsx")
    first, before, executor = report(inbox, out), stamps(out), Inline()
    second = report(inbox, out, executor)
    assert (executor.built, second.unchanged, stamps(out)) == ([], 2, before)
    assert second.entries == first.entries
    assert not second.succeeded


def test_a_changed_workbook_keeps_each_earlier_revision(inbox, out):
    report(put(inbox / "a.xlsx", fp=40), out)
    first = contents(out / "a")
    report(put(inbox / "a.xlsx", fp=160), out)
    report(put(inbox / "a.xlsx", fp=480), out)
    assert contents(out / "superseded/a/1") == first
    assert (threshold(out / "superseded/a/2"), threshold(out / "a")) == ("1/2", "3/4")
    assert index(out)["a"]["superseded"] == ["superseded/a/1", "superseded/a/2"]


@pytest.mark.parametrize("change", ["settings", "outputs", "version", "template", "logo"])
def test_whatever_shapes_a_report_makes_it_again(inbox, out, tmp_path, monkeypatch, change):
    css, logo, toml = tmp_path / "look" / "base.css", tmp_path / "logo.svg", tmp_path / "own.toml"
    css.parent.mkdir()
    css.write_text("h1 {}")
    logo.write_text("<svg/>")
    toml.write_text('templates = "look"\nlogo = "logo.svg"')
    report(put(inbox / "a.xlsx"), out, config=load_config(toml))
    assert report(inbox, out, config=load_config(toml)).unchanged == 1
    options = {"settings": {"overrides": {"title": "New"}}, "outputs": {"outputs": frozenset({"html"})}}.get(change, {})
    if change == "version":
        monkeypatch.setattr(preparation, "VERSION", "999")
    if changed := {"template": css, "logo": logo}.get(change):
        changed.write_text(changed.read_text() + "\n")
    summary = report(inbox, out, config=load_config(toml), **options)
    assert (summary.succeeded, summary.unchanged) == (True, 0)


def test_a_refusal_neither_destroys_a_good_report_nor_leaves_it_current(inbox, out):
    report(put(inbox / "a.xlsx"), out, outputs=frozenset({"xlsx"}))
    good = contents(out / "a")
    report(put_refused(inbox / "a.xlsx"), out, outputs=frozenset({"xlsx"}))
    assert contents(out / "superseded/a/1") == good
    assert not (out / "a" / "results.xlsx").exists()
    assert index(out)["a"]["status"] == load(out / "a" / "results.json")["status"] == "refused"


def test_edits_and_added_files_are_kept(inbox, out):
    report(put(inbox / "a.xlsx"), out)
    (out / "a" / "notes.txt").write_text("mine")
    assert report(inbox, out).unchanged == 1
    (out / "a" / "results.json").write_text("edited")
    assert report(inbox, out).unchanged == 0
    assert threshold(out / "a") == "1/5"
    assert {b"mine", b"edited"} <= set(contents(out / "superseded/a/1").values())


@pytest.mark.parametrize("name", ["a/notes.txt", "a/manifest.json", "a", "index.html", "index.json"])
def test_what_reportgen_did_not_write_stays(inbox, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text('{"mine": 1}')
    put(inbox / "a.xlsx")
    put(inbox / "b.xlsx")
    summary = report(inbox, out)
    assert not summary.succeeded
    assert "in the way" in str(summary)
    assert (out / name).read_text() == '{"mine": 1}'
    assert threshold(out / "b") == "1/5"


def test_a_report_that_lacks_a_file_is_tried_again_without_piling_up_revisions(inbox, out, monkeypatch):
    build, finding = record.build, Finding("no_printer", "error", "No PDF.")
    with monkeypatch.context() as patch:
        patch.setattr(record, "build", lambda job: replace(build(job), status="failed", findings=(finding,)))
        put(inbox / "a.xlsx")
        for _ in range(2):
            summary = report(inbox, out)
            assert (summary.succeeded, summary.unchanged, threshold(out / "a")) == (False, 0, "1/5")
    assert report(inbox, out).succeeded
    assert not (out / "superseded").exists()


def test_the_same_input_and_date_give_the_same_bytes_and_the_manifest_has_their_hashes(inbox, tmp_path, fixed_date):
    path = put(inbox / "a.xlsx")
    for name in ("one", "two"):
        assert report(path, tmp_path / name, outputs=frozenset(OUTPUT_FILES), overrides={"title": "T"}).succeeded
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    files, stored = contents(tmp_path / "one" / "a"), load(tmp_path / "one" / "a" / "manifest.json")
    assert stored["outputs"] == {name: hashlib.sha256(files[name]).hexdigest() for name in OUTPUT_FILES.values()}
    assert files["input/a.xlsx"] == path.read_bytes()
    assert stored["input_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (stored["format"], stored["created"]) == (2, "2027-01-15T08:00:00+00:00")
    assert "T" in stored["settings"].values()


def test_an_unchanged_run_reads_no_report_of_another_period(inbox, out, monkeypatch):
    monkeypatch.setattr(catalogue, "_WORTH_SAVING", 2)
    for month in (1, 2, 3):
        report(put(inbox / "a.xlsx", cases=month_of_cases(month)), out, period=f"2027-0{month}")
    read, real = set(), manifest.read_manifest
    monkeypatch.setattr(manifest, "read_manifest", lambda folder: read.add(folder) or real(folder))
    assert (report(inbox, out, period="2027-03").unchanged, read) == (1, {out / "2027-03/a"})
    shutil.rmtree(out / "2027-02/a")
    assert report(inbox, out, period="2027-03").unchanged == 0
    assert (bridge(out / "2027-03/a")["period"], len(index(out))) == ("2027-01", 2)
