"""The addresses of one report: its tabs, its files, and what can be done with it."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from flask import Blueprint, current_app, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue as Answer
from werkzeug.exceptions import BadRequest, Conflict

from reportgen import batch
from reportgen.batch.config import CONFIG_NAME
from reportgen.model.job import MAIN, OUTPUT_FILES, WORKBOOK_SUFFIXES
from reportgen.model.settings import COMPANION_FILES, SettingValue
from reportgen.web import worker
from reportgen.web.desk import Desk
from reportgen.web.edits import stated_by
from reportgen.web.guard import REPORT_POLICY
from reportgen.web.reports import KeptReport

if TYPE_CHECKING:
    from reportgen.web.what_if import WhatIf

report_pages = Blueprint("report", __name__)

# Kept for later months, the first would let every stale workbook through.
_FOR_ONE_RUN = ("allow_unchanged_data", *COMPANION_FILES)
_MOST_OPENED, _MOST_COST_FILES = 12, 12


@dataclass(frozen=True)
class CostFile:
    folder: str
    words: str


def current_desk() -> Desk:
    desk: Desk = current_app.config["DESK"]
    return desk


def follow(key: str) -> Answer:
    return redirect(url_for("page.run", key=key), 303)


def typed_period() -> str:
    try:
        return batch.parse_period(request.form.get("period", "").strip())
    except ValueError as error:
        raise BadRequest(str(error)) from None


def _report(folder: str) -> KeptReport:
    report = KeptReport.find(current_desk().out, folder)
    if request.method == "POST":
        report.require_reading(request.form.get("reading"))
    return report


def _to(tab: str, folder: str) -> Answer:
    return redirect(url_for(f".{tab}", folder=folder), 303)


def _draft(tab: str, report: KeptReport, typed: Mapping[str, SettingValue] | None) -> Mapping[str, SettingValue] | None:
    """Remembers what is typed on a tab, and gives it back on a later visit."""
    drafts, key = current_desk().drafts, (tab, report.folder, report.reading_id)
    if typed is not None:
        drafts[key] = typed
    return drafts.get(key)


def _answers(report: KeptReport) -> dict[str, SettingValue]:
    return {key: value for key, value in report.manifest.recipe.overrides.items() if key not in COMPANION_FILES}


def _lasting_answers(report: KeptReport) -> dict[str, SettingValue]:
    return {key: value for key, value in _answers(report).items() if key not in _FOR_ONE_RUN}


@report_pages.get("/report/<path:folder>")
def recommendation(folder: str) -> Answer:
    report = _report(folder)
    if report.manifest.status == "refused" and _can_be_edited(report):
        return reading(folder)
    listed = batch.list_reports(report.out).get(report.manifest.period, [])
    what_ifs = [each for each in listed if each.what_if_of == folder and each.files]
    return render_template("recommendation.html", report=report, what_ifs=what_ifs, answers=_lasting_answers(report))


def _can_be_edited(report: KeptReport) -> bool:
    return report.was_read and not report.is_superseded and not report.manifest.is_what_if


@report_pages.route("/reading/<path:folder>", methods=["GET", "POST"])
def reading(folder: str) -> Answer:
    """Shows what the form's statements would lead to, and keeps nothing."""
    report, form = _report(folder), request.form
    if not _can_be_edited(report):
        return _to("recommendation", folder)
    drafted = _draft("reading", report, stated_by(form) if form else None)
    stated = _answers(report) if drafted is None else drafted
    opened = [*form.get("opened", "").split(), *form.getlist("open")][-_MOST_OPENED:]
    shown = current_desk().ask(
        partial(worker.reading, report.files_id, stated, opened, form.get("cell", "")), report.job()
    )
    # The script takes only the form from the answer to a POST, so the rest is not worked out again.
    cost_files = [] if form else list(_cost_files(report))[:_MOST_COST_FILES]
    is_edited = stated != _answers(report)
    return render_template("reading.html", report=report, reading=shown, is_edited=is_edited, cost_files=cost_files)


@report_pages.post("/answers/<path:folder>")
def state(folder: str) -> Answer:
    report = _report(folder)
    current_desk().drafts.pop(("reading", folder, report.reading_id), None)
    return follow(current_desk().rerun(report, dict.fromkeys(_answers(report)) | stated_by(request.form)))


@report_pages.get("/answers/<path:folder>")
def answers_file(folder: str) -> Answer:
    report = _report(folder)
    toml = batch.series_toml(report.manifest.workbook, _lasting_answers(report))
    return send_file(io.BytesIO(toml.encode()), "application/toml", as_attachment=True, download_name=CONFIG_NAME)


def _cost_files(report: KeptReport) -> Iterator[CostFile]:
    """The latest use of each file that gave another report its costs."""
    seen = set()
    for entries in batch.list_reports(report.out).values():
        for entry in sorted(entries, key=lambda each: each.created, reverse=True):
            name = entry.inputs.get("costs_file", entry.workbook)
            is_usable = entry.status == "ok" and not entry.what_if_of and entry.folder != report.folder
            if is_usable and name not in seen and name.lower().endswith(WORKBOOK_SUFFIXES):
                seen.add(name)
                yield CostFile(entry.folder, f"{name}, as used {f'for {entry.period}' if entry.period else 'before'}")


@report_pages.post("/costs/<path:folder>")
def take_costs(folder: str) -> Answer:
    report, source = _report(folder), KeptReport.find(current_desk().out, request.form["source"])
    path = source.companions.get("costs_file") or str(source.file(source.manifest.inputs[MAIN].path))
    return follow(current_desk().rerun(report, {"costs_file": path}))


@report_pages.route("/what-if/<path:folder>", methods=["GET", "POST"])
def what_if(folder: str) -> Answer:
    report = _report(folder)
    if report.manifest.is_what_if and (original := report.entry.what_if_of):
        # Changes are always tried on the workbook as it is now.
        _draft("what_if", _report(original), report.manifest.recipe.changes.typed)
        return _to("what_if", original)
    if not (tried := _tried(report)):
        return _to("reading", folder)
    return render_template("what_if.html", report=report, tried=tried)


@report_pages.post("/what-if-memo/<path:folder>")
def what_if_memo(folder: str) -> Answer:
    report = _report(folder)
    tried = _tried(report)
    if not (tried and tried.result and tried.notes):
        return _to("what_if", folder)
    return follow(current_desk().rerun(report, changes=tried.changes))


def _tried(report: KeptReport) -> "WhatIf | None":
    if not (report.manifest.has_figures and _can_be_edited(report)):
        return None
    form = request.form
    typed = _draft("what_if", report, ({} if "reset" in form else form.to_dict()) if form else None) or {}
    texts = {key: str(text) for key, text in typed.items()}
    return current_desk().ask(partial(worker.what_if, report.files_id, texts), report.job())


@report_pages.route("/case/<path:folder>", methods=["GET", "POST"])
def case(folder: str) -> Answer:
    report, wanted = _report(folder), request.form.get("wanted", "").strip()
    has_figures = report.manifest.has_figures and not report.is_superseded
    found = current_desk().ask(partial(worker.case, report.files_id, wanted), report.job()) if has_figures else None
    if not found:
        return _to("reading", folder)
    return render_template("case.html", report=report, found=found, wanted=wanted)


@report_pages.post("/refresh/<path:folder>")
def refresh(folder: str) -> Answer:
    """Makes the report again, without the file whose role is given as `without`."""
    without = [role for role in COMPANION_FILES if role == request.form.get("without")]
    return follow(current_desk().rerun(_report(folder), dict.fromkeys(without)))


@report_pages.post("/move/<path:folder>")
def move(folder: str) -> Answer:
    return follow(current_desk().refile(_report(folder), typed_period()))


@report_pages.post("/withdraw/<path:folder>")
def withdraw(folder: str) -> Answer:
    try:
        batch.withdraw(current_desk().out, _report(folder).folder)
    except batch.CannotWithdraw as error:
        raise Conflict(str(error)) from None
    return redirect(url_for("page.home"), 303)


@report_pages.get("/file/<path:folder>/<name>")
def file(folder: str, name: str) -> Answer:
    # Read whole, because on Windows an open file would keep the next run from replacing the folder.
    content = io.BytesIO(_report(folder).file(name).read_bytes())
    is_page = name == OUTPUT_FILES["html"]
    saved_as = f"{folder.replace('/', ' ')} {name}"
    kind = "text/html" if is_page else "application/octet-stream"
    response = send_file(content, kind, as_attachment=not is_page, download_name=saved_as)
    if is_page:
        response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
