import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from batch.support import (
    Inline,
    Sabotaged,
    analysis,
    bridge,
    codes,
    contents,
    index,
    load,
    month_of_cases,
    only,
    put,
    put_refused,
    report,
    scored,
)

from reportgen.batch import Options, Processes, list_reports, rerun
from reportgen.batch.check import Checker
from reportgen.batch.verify import report_folders, verify
from reportgen.model.what_if import Changes

# Each was written by the release that brought in its format. Add to them, and never write one again.
KEPT = Path(__file__).parent / "kept"
KEPT_SAMPLES = sorted(KEPT.glob("format-?"))


def differences(root, executor=None):
    verdicts = verify(report_folders(root), executor or Inline())
    return {verdict.folder.relative_to(root).as_posix(): " ".join(verdict.differences) for verdict in verdicts}


def forge(folder, name, data):
    """Change a file, and its hash in the manifest to match."""
    old = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / name).write_bytes(data)
    manifest = folder / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(old.encode(), hashlib.sha256(data).hexdigest().encode()))


def test_every_kind_of_report_verifies_from_its_folder_alone(inbox, out, tmp_path):
    report(put(inbox / "a.xlsx"), out, period="2027-01")
    report(inbox, out, period="2027-02")
    report(put(inbox / "a.xlsx", 50, scored(9, 3)), out, period="2027-02", overrides={"capacity": 2})
    rerun(out, "2027-02/a", Inline(), changes=Changes({"0.0.1": "7"}, name="FP 7"))
    report(put_refused(inbox / "bad.xlsx"), out)
    folders = ["2027-01/a", "2027-02/a", "2027-02/a (what-if FP 7)", "bad", "superseded/2027-02/a/1"]
    assert differences(out) == dict.fromkeys(folders, "")
    assert differences(shutil.copytree(out / "2027-02/a", tmp_path / "sent")) == {".": ""}


@pytest.mark.parametrize("name", ["results.json", "report.html", "input/a.xlsx", "manifest.json"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"[1]")])
def test_a_changed_or_missing_file_is_named(inbox, out, name, harm):
    report(put(inbox / "a.xlsx"), out, outputs=frozenset({"html"}))
    harm(out / "a" / name)
    assert name in differences(out)["a"]


def test_a_missing_folder_is_named(inbox, out):
    report(put(inbox / "a.xlsx"), out)
    shutil.rmtree(out / "a")
    assert "missing" in differences(out)["a"]


def test_a_figure_changed_along_with_its_hash_is_named(inbox, out):
    report(put(inbox / "a.xlsx"), out)
    results = load(out / "a" / "results.json")
    results["analyses"][0]["expected_cost"] = 62.01
    forge(out / "a", "results.json", json.dumps(results).encode())
    assert "analyses[0].expected_cost is 62.01 in results.json, but the kept input gives 62" in differences(out)["a"]


def test_an_input_changed_along_with_its_hash_is_found_out(inbox, out):
    report(put(inbox / "a.xlsx"), out)
    forge(out / "a", "input/a.xlsx", put(inbox / "b.xlsx", fp=160).read_bytes())
    assert '"1/5" in results.json, but the kept input gives "1/2"' in differences(out)["a"]


@pytest.mark.parametrize(("edit", "said"), [({"format": 99}, "later release"), ({"workbook": "../../x"}, "damaged")])
def test_a_manifest_that_cannot_be_trusted_is_neither_followed_nor_replaced(inbox, out, edit, said):
    report(put(inbox / "a.xlsx"), out)
    (out / "a/manifest.json").write_text(json.dumps(load(out / "a/manifest.json") | edit))
    assert said in differences(out)["a"]
    assert said in str(report(inbox, out))


def test_verify_and_check_outlive_a_workbook_that_kills_its_worker(inbox, out):
    paths = [put(inbox / "crash.xlsx"), put(inbox / "good.xlsx")]
    report(inbox, out)
    with Processes(2) as executor:
        found = differences(out, Sabotaged(executor))
        readings = list(Checker(Options(), Sabotaged(executor)).readings(paths))
    assert ("could not be recomputed" in found["crash"], found["good"]) == (True, "")
    assert [(each.is_usable, "worker was lost" in each.text) for each in readings] == [(False, True), (True, False)]


@pytest.mark.parametrize("sample", KEPT_SAMPLES, ids=lambda path: path.name)
def test_folders_of_earlier_releases_verify_and_serve_as_history(sample, inbox, out):
    shutil.copytree(sample, out)
    assert {"2027-01/cases", "2027-02/cases"} <= differences(out).keys()
    assert not any(each.differences or each.otherwise for each in verify(report_folders(out), Inline()))
    assert report(put(inbox / "cases.xlsx", cases=scored(50, 15)), out, period="2027-03").succeeded
    trend = load(out / "2027-03/cases/results.json")["since_last_period"]["trend"]
    assert [each["period"] for each in trend] == list(list_reports(out))[::-1] == ["2027-01", "2027-02", "2027-03"]


def test_a_report_verifies_by_its_plan_whatever_would_be_proposed_now(inbox, out, monkeypatch):
    report(put(inbox / "a.xlsx"), out)
    monkeypatch.setattr("reportgen.reading.propose", pytest.fail)
    assert differences(out) == {"a": ""}


def rewritten(path, **parts):
    """As SharePoint does it: packed anew, with parts of its own."""
    with zipfile.ZipFile(path) as package:
        old = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(path, "w") as package:
        for name, data in (old | {"customXml/item1.xml": b"<p/>", "docProps/core.xml": b"<p/>"} | parts).items():
            package.writestr(name, data)


def test_office_files_that_sharepoint_has_stamped_are_no_damage(inbox, out):
    outputs = frozenset({"xlsx", "docx"})
    report(put(inbox / "a.xlsx"), out, outputs=outputs)
    for name in ("input/a.xlsx", "results.xlsx", "report.docx"):
        rewritten(out / "a" / name)
    assert (report(inbox, out, outputs=outputs).unchanged, differences(out)) == (1, {"a": ""})
    stamped = (out / "a/report.docx").read_bytes()
    (out / "a/report.docx").write_bytes(stamped.replace(b"<w:body>", b"<w:BODY>"))  # Its checksums are as they were.
    assert differences(out) == {"a": "report.docx has been changed."}
    (out / "a/report.docx").write_bytes(stamped)
    rewritten(out / "a/results.xlsx", **{"xl/worksheets/sheet1.xml": b"<worksheet/>"})
    assert differences(out) == {"a": "results.xlsx has been changed."}


@pytest.fixture
def first_release(out):
    """It read `misread` and `doubtful` wrongly, and `outcomes` without half of its outcomes."""
    return shutil.copytree(KEPT / "format-1-varied", out)


def test_where_this_release_differs_from_the_first_it_says_how_and_finds_no_damage(first_release, out):
    verdicts = {each.folder.relative_to(out).as_posix(): each for each in verify(report_folders(out), Inline())}
    assert [each for each in verdicts.values() if each.differences] == []
    said = {name: " ".join(each.otherwise) for name, each in verdicts.items() if each.otherwise}
    assert list(said) == ["doubtful", "misread"]
    assert ("would ask" in said["doubtful"], "higher = safer" in said["doubtful"]) == (True, True)
    assert ('was "1/9" and is "1/5"' in said["misread"], "Costs!C5" in said["misread"]) == (True, True)
    assert "The decisions are the same" in verdicts["outcomes"].notes[0]
    (out / "misread/results.json").write_bytes((out / "outcomes/results.json").read_bytes())
    assert "has been changed" in differences(out)["misread"]


def test_the_first_releases_namesakes_and_what_ifs_go_on_as_they_were(first_release, out, tmp_path):
    before = contents(out / "2027-01")
    what_if = next(each for each in list_reports(out)[None] if each.what_if_of)
    assert (what_if.what_if_of, what_if.is_outdated) == ("outcomes", False)
    for site in ("south", "north"):
        entry = only(
            report(put(tmp_path / site / "cases.xlsx", cases=month_of_cases(site + "!")), out, period="2027-02")
        )
        assert entry.folder == f"2027-02/cases ({site})"
        assert bridge(out / entry.folder)["start"] == pytest.approx(
            analysis(out / f"2027-01/cases ({site})")["expected_cost"]
        )
    assert (contents(out / "2027-01"), index(out)["2027-01/cases (north)"]["is_outdated"]) == (before, False)
    rows = month_of_cases("north")
    resorted = put(tmp_path / "north/cases.xlsx", cases=[rows[0], *rows[:0:-1]])
    assert codes(only(report(resorted, out, period="2027-03"))) == ["stale"]
