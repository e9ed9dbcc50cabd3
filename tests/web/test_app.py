"""The page's guards and unhappy paths, without a browser or a socket."""

import io
import json
import mimetypes
import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from werkzeug.test import Client
from workbooks import CASES, costs, counts, settings, workbook

from reportgen import batch
from reportgen.web.app import create_app
from reportgen.web.desk import Desk
from reportgen.web.guard import guarded
from reportgen.web.reports import KeptReport

TIDY = workbook(Costs=costs(), Cases=CASES)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Desk(tmp_path_factory.mktemp("page") / "reports", None) as desk:
        yield desk


@pytest.fixture
def app(desk):
    return create_app(desk)


@pytest.fixture
def client(app):
    return Client(guarded(app, "token"))


def send(client, files, **form):
    sent = [(io.BytesIO(data), name) for name, data in files.items()]
    return client.post("/token/runs", data={"files": sent, **form})


def finish(client, desk, started):
    assert desk.runs[started.location.rpartition("/")[2]].ended.wait(120)
    return client.get(started.location, follow_redirects=True).text


def try_out(client, desk, folder, typed):
    return client.post(f"/token/what-if/{folder}", data=form_of(desk, folder, **typed)).text


def form_of(desk, folder, stated=None, **fields):
    reading = KeptReport.find(desk.out, folder).reading_id
    return {"reading": reading, "plan": "{}", "stated": json.dumps(stated or {}), **fields}


@pytest.fixture(scope="module")
def report(desk):
    assert desk.runs[desk.drop([("kept.xlsx", io.BytesIO(TIDY))])].ended.wait(120)
    return desk.out / "kept"


@pytest.mark.parametrize("prefix", ["", "/", "/toke", "/tokens", "/tökén"])
def test_nothing_is_served_without_the_token(client, report, prefix):
    assert client.get("/token/file/kept/results.json").data == (report / "results.json").read_bytes()
    for path in ("/", "/file/kept/results.json", "/static/page.js"):
        refusal = client.get(prefix.rstrip("/") + path)
        assert refusal.status_code == 403
        assert "/token" not in refusal.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(client, headers):
    assert client.get("/token/", headers={"Origin": "http://localhost"}).status_code == 200
    assert client.get("/token/", headers=headers).status_code == 403
    assert client.post("/token/example", headers=headers).status_code == 403


def test_pages_allow_only_their_own_script_and_reports_allow_none(client, report):
    for path in ("/token/", "/token/missing", "/"):
        headers = client.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "same-origin")
    shown = client.get("/token/file/kept/report.html").headers
    assert "sandbox" in shown["Content-Security-Policy"]
    assert "script" not in shown["Content-Security-Policy"]
    assert shown["Cache-Control"] == "no-store"


def test_only_a_reports_own_files_are_served(client, desk, report):
    (report / "private.txt").write_text("private")
    assert client.get("/token/file/kept/private.txt").status_code == 404
    assert client.get("/token/file/../reports/kept/results.json").status_code == 404
    assert client.get("/token/file/../results.json").status_code == 404


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_other_accounts_cannot_enter_the_folders_that_the_page_makes(desk):
    assert [folder.stat().st_mode & 0o077 for folder in (desk.out, desk.private_folder)] == [0, 0]


def test_the_page_writes_the_same_folder_as_a_run(client, desk, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    finish(client, desk, send(client, {"same.xlsx": TIDY}, period="2020-01"))
    (tmp_path / "same.xlsx").write_bytes(TIDY)
    with batch.Processes(1) as executor:
        assert batch.run([tmp_path / "same.xlsx"], tmp_path, batch.Options("2020-01"), executor).succeeded
    # The manifest holds the hash of every other file.
    ours, theirs = ((out / "2020-01/same/manifest.json").read_text("utf-8") for out in (desk.out, tmp_path))
    assert ours == theirs
    assert not any(desk.private_folder.iterdir())


def test_a_first_visit_offers_the_starter_and_an_example_that_runs(tmp_path, client, desk):
    with Desk(tmp_path, None) as unused:
        first_visit = Client(guarded(create_app(unused), "token")).get("/token/").text
    assert "/token/starter.xlsx" in first_visit
    assert "Run the example" in first_visit
    assert "Download the memo" in finish(client, desk, client.post("/token/example"))
    starter = client.get("/token/starter.xlsx").data
    assert "Download the memo" in finish(client, desk, send(client, {"starter.xlsx": starter}))


@pytest.mark.parametrize(
    ("files", "form", "message"),
    [
        ({}, {}, "No file was sent"),
        ({"a.xlsx": TIDY}, {"period": "../2027"}, "is not a period"),
    ],
)
def test_a_bad_upload_is_explained_and_leaves_nothing(client, desk, files, form, message):
    refusal = send(client, files, **form)
    assert refusal.status_code == 400
    assert message in refusal.text
    assert not any(desk.private_folder.iterdir())


def test_too_large_an_upload_is_explained(client):
    refusal = client.post(
        "/token/runs", content_type="multipart/form-data; boundary=x", environ_overrides={"CONTENT_LENGTH": str(2**28)}
    )
    assert refusal.status_code == 413
    assert "the limit is 250 MB" in refusal.text


def test_a_file_that_is_no_workbook_is_explained(client, desk):
    assert "not a workbook or a table" in finish(client, desk, send(client, {"text.xlsx": b"a,b"}))


class Fatal:
    """Ends the process that unpickles it, as a crash in a compiled library would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_the_page_outlives_its_worker(client, desk, report, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("reportgen.web.worker.reading", partial(print, Fatal()))
        lost = client.get("/token/reading/kept")
    assert (lost.status_code, "worker" in lost.text) == (422, True)
    assert "=Costs!B4" in client.get("/token/reading/kept").text


def test_a_form_left_open_is_not_applied_to_a_later_workbook(client, desk):
    finish(client, desk, send(client, {"twice.xlsx": TIDY}))
    form = {"reading": KeptReport.find(desk.out, "twice").reading_id, "0.0.1": "10"}
    assert "10 instead of 40" in client.post("/token/what-if/twice", data=form).text
    finish(client, desk, send(client, {"twice.xlsx": workbook(Costs=costs(fp=70), Cases=CASES)}, **{"for": "twice"}))
    assert client.post("/token/what-if/twice", data=form).status_code == 409
    assert client.post("/token/answers/twice", data=form).status_code == 409
    assert "10 instead of 70" in try_out(client, desk, "twice", {"0.0.1": "10"})

    (desk.out / "twice/input/twice.xlsx").write_bytes(TIDY)
    assert "has been changed" in client.get("/token/what-if/twice").text


def test_the_reading_counts_rows_as_the_report_does(client, desk):
    finish(client, desk, send(client, {"rows.xlsx": workbook(Costs=costs(fp=43), Cases=CASES)}))
    assert "Cases in A1:C4: 3 rows found = 3 used + 0 left out." in client.get("/token/reading/rows").text


def test_a_what_if_speaks_the_workbooks_decimal_mark_and_sign(client, desk):
    data = workbook(Costs=costs(100, -1.234, 0, 0, "Benefit"), Counts=counts(), Settings=settings(Decimal_mark="comma"))
    finish(client, desk, send(client, {"comma.xlsx": data}))
    shown = try_out(client, desk, "comma", {"0.0.0": "99,5", "0.0.1": "-1,234"})
    assert "99.5 instead of 100" in shown
    assert shown.count("instead of") == 1
    assert "no single cases to look up" in client.get("/token/case/comma").text
    assert "Total gain</th><td>5,591</td><td>5,563</td><td>−28</td>" in shown


def test_a_stale_workbook_can_be_let_through_once_but_not_for_good(client, desk):
    data = workbook(Costs=costs(fp=41), Cases=CASES)
    finish(client, desk, send(client, {"again.xlsx": data}, period="2026-01"))
    assert "allow_unchanged_data" in finish(client, desk, send(client, {"again.xlsx": data}, period="2026-02"))
    form = form_of(desk, "2026-02/again", {"allow_unchanged_data": "yes"})
    shown = finish(client, desk, client.post("/token/answers/2026-02/again", data=form))
    assert "Download the memo" in shown
    assert "reportgen.toml" not in shown


def test_a_dropped_configuration_applies(client, desk):
    files = {"limited.xlsx": TIDY, "reportgen.toml": b"capacity = 1"}
    assert "the one case" in finish(client, desk, send(client, files))


def test_the_pages_configuration_applies_and_is_not_taken_for_answers(tmp_path):
    (tmp_path / "own.toml").write_text("capacity = 1")
    with Desk(tmp_path / "reports", tmp_path / "own.toml") as desk:
        client = Client(guarded(create_app(desk), "token"))
        shown = finish(client, desk, send(client, {"limited.xlsx": TIDY}))
    assert "the one case" in shown
    assert "Your answers are kept" not in shown


def test_a_changed_scenario_is_shown_first_however_many_there_are(client, desk):
    scenarios = [["Scenario", "FP cost", "FN cost"], *([f"Plan {number}", 40, 100 + number] for number in range(15))]
    finish(client, desk, send(client, {"plans.xlsx": workbook(Costs=scenarios, Cases=CASES)}))
    shown = try_out(client, desk, "plans", {"14.0.1": "5"}).partition('id="effect"')[2]
    assert shown.index("Plan 14") < shown.index("Plan 0")
    assert "3 more analyses" in shown


def test_the_script_is_served_as_one_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    types = [
        client.get(f"/token/static/{name}", buffered=True).mimetype for name in ("page.js", "page.css", "mark.svg")
    ]
    assert types == ["text/javascript", "text/css", "image/svg+xml"]


def test_a_drop_that_is_cancelled_makes_nothing_and_leaves_nothing(client, desk, report):
    before = (report / "manifest.json").read_bytes()
    started = send(client, {"kept.xlsx": workbook(Costs=costs(fp=1), Cases=CASES)})
    assert "Keep both" in finish(client, desk, started)
    assert "Needs an answer" in client.get("/token/").text
    assert client.post(started.location, data={"0": "9"}).status_code == 400
    client.post(started.location, data={"cancel": ""})
    assert "No report was made" in finish(client, desk, started)
    assert (report / "manifest.json").read_bytes() == before
    assert not any(desk.private_folder.iterdir())


def test_a_study_can_do_without_a_file_again(client, desk):
    scores = workbook(Costs=costs(), Cases=[row[:2] for row in CASES])
    finish(client, desk, send(client, {"apart.xlsx": scores}))
    finish(client, desk, send(client, {"known.csv": b"Case ID,Outcome\nA,0\nB,1\nC,1\n"}, **{"for": "apart"}))
    assert "outcomes_file" in KeptReport.find(desk.out, "apart").companions
    finish(client, desk, client.post("/token/refresh/apart", data=form_of(desk, "apart", without="outcomes_file")))
    assert KeptReport.find(desk.out, "apart").companions == {}


def test_the_reports_of_the_first_release_open_on_every_tab(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "batch/kept/format-1", tmp_path / "reports")
    with Desk(tmp_path / "reports", None) as desk:
        client = Client(guarded(create_app(desk), "token"))
        for tab in ("report", "reading", "what-if", "case"):
            assert client.get(f"/token/{tab}/2027-02/cases").status_code == 200


def test_next_months_scores_keep_the_costs_file_and_a_corrected_one_is_offered_to_them(client, desk):
    def scores(top):
        return b"Case ID,Probability\nA,0.1\nB,0.25\nC,%s\n" % top

    started = send(
        client, {"risk_2021-01.csv": scores(b"0.6"), "tariff.xlsx": workbook(Costs=costs())}, period="2021-01"
    )
    assert "one study" in finish(client, desk, started)
    finish(client, desk, client.post(started.location, data={"0": "0", "1": "0"}))
    assert "20% or more" in finish(client, desk, send(client, {"risk_2021-02.csv": scores(b"0.7")}))

    started = send(client, {"tariff.xlsx": workbook(Costs=costs(fn=60))})
    assert "The costs for risk_2021-02.csv (2021-02)" in finish(client, desk, started)
    assert "40% or more" in finish(client, desk, client.post(started.location, data={"0": "0"}))


def test_a_good_report_stays_when_its_correction_under_another_name_is_refused(client, desk):
    finish(client, desk, send(client, {"good.xlsx": TIDY}))
    started = send(client, {"worse.xlsx": workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]])}, **{"for": "good"})
    finish(client, desk, started)
    assert "holds 1.7" in finish(client, desk, client.post(started.location, data={"0": "0"}))
    assert KeptReport.find(desk.out, "good").manifest.has_figures


def test_what_cannot_be_done_is_explained(client, desk, report):
    assert "Drop them together" in finish(client, desk, send(client, {"reportgen.toml": b"capacity = 1"}))
    finish(client, desk, send(client, {"filed.xlsx": TIDY}, period="2019-01"))
    moved = client.post("/token/move/2019-01/filed", data=form_of(desk, "2019-01/filed", period="2019-01"))
    assert "filed under 2019-01 already" in finish(client, desk, moved)
    assert client.post("/token/what-if-memo/kept", data=form_of(desk, "kept")).location == "/token/what-if/kept"
    assert client.get("/token/runs/unknown").status_code == 404
