"""The page's addresses."""

import io
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Flask, current_app, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, RequestEntityTooLarge

from reportgen import batch
from reportgen.batch.config import CONFIG_NAME
from reportgen.batch.names import whereabouts_in
from reportgen.model.job import OUTPUT_FILES, WORKBOOK_SUFFIXES
from reportgen.model.settings import SPECS, SettingValue
from reportgen.model.what_if import Changes
from reportgen.render.environment import environment
from reportgen.web import uploads, worker
from reportgen.web.answers import as_toml, with_answers
from reportgen.web.desk import Desk
from reportgen.web.guard import REPORT_POLICY
from reportgen.web.reports import KeptReport

page = Blueprint("page", __name__)


def create_app(desk: Desk) -> Flask:
    templates = Path(str(files("reportgen.templates"))) / "web"
    app = Flask(__name__, template_folder=templates, static_folder=templates / "static")
    app.config.update(
        DESK=desk, MAX_CONTENT_LENGTH=uploads.MAX_UPLOAD_BYTES + 2**20, MAX_FORM_PARTS=uploads.MAX_UPLOAD_FILES + 1
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(uploads=uploads, SPECS=SPECS, SUFFIXES=WORKBOOK_SUFFIXES)
    app.register_blueprint(page)
    return app


def _desk() -> Desk:
    desk: Desk = current_app.config["DESK"]
    return desk


def _report(folder: str) -> KeptReport:
    return KeptReport.find(_desk().out, folder)


def _follow(key: str) -> Answer:
    return redirect(url_for(".run", key=key), 303)


def _run_again(report: KeptReport, settings: Mapping[str, SettingValue], changes: Changes) -> Answer:
    job = report.job()
    options = batch.Options(
        job.period, settings=settings, changes=changes, whereabouts=whereabouts_in(report.path.name, job.name)
    )
    return _follow(_desk().start([(job.name, io.BytesIO(job.data))], options))


def _starter(example: bool) -> io.BytesIO:
    from reportgen.render.workbook.starter import starter_workbook

    return io.BytesIO(starter_workbook(example=example))


@page.app_errorhandler(HTTPException)
def explain(error: HTTPException) -> Answer:
    message = uploads.TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
    return render_template("error.html", message=message), error.code or 500


@page.get("/base.css")
def report_look() -> Answer:
    return environment().get_template("base.css").render(), {"Content-Type": "text/css; charset=utf-8"}


@page.get("/")
def home() -> Answer:
    return render_template("home.html", periods=batch.list_reports(_desk().out), out=_desk().out)


@page.get("/<any(starter, example):name>.xlsx")
def workbook(name: str) -> Answer:
    return send_file(_starter(name == "example"), as_attachment=True, download_name=f"{name}.xlsx")


@page.post("/example")
def try_example() -> Answer:
    return _follow(_desk().start([("reportgen example.xlsx", _starter(example=True))], batch.Options()))


@page.post("/runs")
def drop() -> Answer:
    typed = request.form.get("period", "").strip()
    try:
        period = batch.parse_period(typed) if typed else None
    except ValueError as error:
        raise BadRequest(str(error)) from None
    sent = [(file.filename, file.stream) for file in request.files.getlist("workbooks") if file.filename]
    return _follow(_desk().start(sent, batch.Options(period)))


@page.get("/runs/<key>")
def run(key: str) -> Answer:
    if not (found := _desk().runs.get(key)):
        raise NotFound("There is no such run.")
    has_ended = found.ended.is_set()
    if entry := found.only_report:
        return redirect(url_for(".recommendation", folder=entry.folder))
    return render_template("run.html", run=found, has_ended=has_ended)


@page.get("/report/<path:folder>")
def recommendation(folder: str) -> Answer:
    report = _report(folder)
    if report.manifest.status == "refused" and report.was_read:
        return reading(folder)
    return render_template("recommendation.html", report=report, **_answers(report))


@page.get("/reading/<path:folder>")
def reading(folder: str) -> Answer:
    report = _report(folder)
    if not report.was_read:
        return recommendation(folder)
    found = _desk().ask(worker.reading, report.job())
    return render_template("reading.html", report=report, reading=found, **_answers(report))


def _answers(report: KeptReport) -> dict[str, object]:
    answers = {} if report.manifest.is_what_if else _desk().answers_in(report)
    return {"answers": answers, "toml": as_toml(answers, report.manifest.workbook, report.manifest.period)}


@page.post("/answers/<path:folder>")
def answer(folder: str) -> Answer:
    report = _report(folder)
    report.require_reading(request.form.get("reading"))
    job = report.manifest.job(b"")
    return _run_again(report, {} if "forget" in request.form else with_answers(job.settings, request.form), job.changes)


@page.get("/answers/<path:folder>")
def answers_file(folder: str) -> Answer:
    toml = io.BytesIO(str(_answers(_report(folder))["toml"]).encode())
    return send_file(toml, "application/toml", as_attachment=True, download_name=CONFIG_NAME)


@page.route("/what-if/<path:folder>", methods=["GET", "POST"])
def what_if(folder: str) -> Answer:
    """A GET shows the effect. A POST makes a memo of it, if there is one."""
    report, typed = _report(folder), request.values.to_dict() or None
    if not report.manifest.has_figures:
        return redirect(url_for(".recommendation", folder=folder))
    if typed:
        report.require_reading(typed.get("reading"))
    job = report.job()
    tried = _desk().ask(partial(worker.what_if, typed=typed), job)
    if request.method == "POST" and tried.notes and not tried.refused:
        return _run_again(report, job.settings, tried.changes)
    return render_template("what_if.html", report=report, tried=tried)


@page.get("/file/<path:folder>/<name>")
def file(folder: str, name: str) -> Answer:
    report = _report(folder)
    # Read whole, because on Windows an open file would keep the next run from replacing the folder.
    content = io.BytesIO(report.file(name).read_bytes())
    is_page = name == OUTPUT_FILES["html"]
    saved_as = f"{folder.replace('/', ' ')} {name}"
    response = send_file(content, as_attachment=not is_page, download_name=saved_as)
    if is_page:
        response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
