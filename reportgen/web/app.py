"""The page's first addresses: the list of reports, and dropped files on their way to one."""

import io
import json
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, Flask, redirect, render_template, request, send_file, send_from_directory, url_for
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import BadRequest, HTTPException, NotFound, RequestEntityTooLarge

from reportgen import batch
from reportgen.web import uploads
from reportgen.web.desk import Desk, Run
from reportgen.web.report_pages import current_desk, follow, report_pages, typed_period

page = Blueprint("page", __name__)

_TEMPLATES = Path(str(files("reportgen.templates"))) / "web"
# Not left to `mimetypes`, which on Windows asks the registry: a script served as text is blocked.
_STATIC_TYPES = {"page.js": "text/javascript", "page.css": "text/css", "mark.svg": "image/svg+xml"}


def create_app(desk: Desk) -> Flask:
    app = Flask(__name__, template_folder=_TEMPLATES, static_folder=None)
    app.config.update(
        DESK=desk,
        MAX_CONTENT_LENGTH=uploads.MAX_UPLOAD_BYTES + 2**20,
        MAX_FORM_PARTS=uploads.MAX_UPLOAD_FILES + 2,
        MAX_FORM_MEMORY_SIZE=2**24,  # The reading's form carries the plan, which may have thousands of segments.
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(uploads=uploads)
    app.jinja_env.filters.update(as_json=json.dumps, minute=lambda time: time[:16].replace("T", " "))
    app.register_blueprint(page)
    app.register_blueprint(report_pages)
    return app


def _starter(example: bool) -> io.BytesIO:
    from reportgen.render.workbook.starter import starter_workbook

    return io.BytesIO(starter_workbook(example=example))


def _run(key: str) -> Run:
    if not (found := current_desk().runs.get(key)):
        raise NotFound("There is no such run.")
    return found


def _after_their_originals(entries: list[batch.Entry]) -> list[batch.Entry]:
    return sorted(entries, key=lambda entry: ((entry.what_if_of or entry.folder).casefold(), bool(entry.what_if_of)))


@page.app_errorhandler(HTTPException)
def explain(error: HTTPException) -> Answer:
    message = uploads.TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
    return render_template("error.html", message=message), error.code or 500


@page.get("/static/<any('page.js', 'page.css', 'mark.svg'):name>")
def static(name: str) -> Answer:
    return send_from_directory(_TEMPLATES / "static", name, mimetype=_STATIC_TYPES[name])


@page.get("/")
def home() -> Answer:
    desk = current_desk()
    # Before the list is read, so that a run which ends meanwhile is in one or the other.
    unfinished = {key: run for key, run in list(desk.runs.items()) if run.unsorted or not run.ended.is_set()}
    periods = {period: _after_their_originals(entries) for period, entries in batch.list_reports(desk.out).items()}
    return render_template("home.html", periods=periods, unfinished=unfinished, out=desk.out)


@page.get("/<any(starter, example):name>.xlsx")
def workbook(name: str) -> Answer:
    return send_file(_starter(name == "example"), as_attachment=True, download_name=f"{name}.xlsx")


@page.post("/example")
def try_example() -> Answer:
    return follow(current_desk().drop([("reportgen example.xlsx", _starter(example=True))]))


@page.post("/runs")
def drop() -> Answer:
    period = typed_period() if request.form.get("period", "").strip() else None
    sent = [(file.filename, file.stream) for file in request.files.getlist("files") if file.filename]
    if not sent:
        raise BadRequest("No file was sent. Choose one or more.")
    return follow(current_desk().drop(sent, period, request.form.get("for")))


@page.get("/runs/<key>")
def run(key: str) -> Answer:
    found = _run(key)
    has_ended = found.ended.is_set()
    if has_ended and found.unsorted:
        return render_template("sorting.html", key=key, run=found, drop=found.unsorted)
    if entry := found.only_report:
        return redirect(url_for("report.recommendation", folder=entry.folder))
    # A report may have been corrected since its run.
    listed = batch.list_reports(current_desk().out).values() if has_ended else ()
    current = {entry.folder: entry for entries in listed for entry in entries}
    entries = [current.get(folder, entry) for folder, entry in list(found.entries.items())]
    if has_ended:
        entries = [entry for entry in entries if entry.folder in current or not entry.files]
    return render_template("run.html", run=found, entries=entries, has_ended=has_ended)


@page.post("/runs/<key>")
def sort(key: str) -> Answer:
    if not (drop := _run(key).unsorted):
        return follow(key)
    if "cancel" in request.form:
        current_desk().go_on(key, {})
        return redirect(url_for(".home"), 303)
    try:
        roles = {file.path: file.roles[int(request.form[str(number)])] for number, file in enumerate(drop.files)}
    except (ValueError, LookupError):
        raise BadRequest("Say what each file is, and go on again.") from None
    return follow(current_desk().go_on(key, roles))
