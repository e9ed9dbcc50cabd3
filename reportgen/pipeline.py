"""One workbook through the three stages. The command, every executor, the page and `verify` all call this.

The stages are imported late: a run with nothing to do never loads them, and the PDF printer can warm up meanwhile.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from reportgen.model.finding import Finding, Option, Question, Refused
from reportgen.model.job import MAIN, InputFile, Job, Outcome, sha256
from reportgen.model.text import joined

if TYPE_CHECKING:
    from reportgen.model.study import Study
    from reportgen.render.report import Report

NO_COSTS = "no_costs"


def build(job: Job) -> Outcome:
    if job.spare_core and "pdf" in job.outputs:
        from reportgen.render.printer import warm_up

        warm_up()
    return report_on(job, study_or_question(job))


def study_of(job: Job) -> Study:
    from reportgen.reading import read_job

    return read_job(job)


def study_or_question(job: Job) -> Study:
    """Cases without costs are never paired with a workbook beside them unasked."""
    study = study_of(job)
    lacking = [each for each in study.findings if each.code == NO_COSTS]
    offered = (choice for each in lacking if each.question for choice in each.question.choices)
    has_amounts_of_its_own = any(choice.startswith("=") and "[@" not in choice for choice in offered)
    if not lacking or has_amounts_of_its_own or job.companions.get("costs_file"):
        return study
    if not (options := [option for file in job.neighbours if (option := _as_costs(job, file))]):
        return study
    options.sort(key=lambda option: not option.leads_to)
    names = tuple(str(option.settings["costs_file"]) for option in options)
    message = f"{job.name} holds no costs. Are they those in {joined(names, 'or')}, beside it?"
    fix = f'Name the workbook, as in --set "costs_file={names[0]}", or give the costs: --set fp_cost=… --set fn_cost=…'
    asked = Finding(NO_COSTS, "error", message, fix, question=Question("costs_file", names, tuple(options)))
    return replace(study, findings=(asked, *(each for each in study.findings if each.code != NO_COSTS)))


def as_reported(job: Job, study: Study) -> Study:
    """With the job's changes, and what its earlier periods show."""
    return _unconcluded(job, study).study


def report_on(job: Job, study: Study) -> Outcome:
    from reportgen.engine.analyse import conclude
    from reportgen.render.outputs import render

    report, series = _unconcluded(job, study), _series(job, study)
    if not report.study.refused:
        earlier = sorted((each for each in job.earlier if each.series == series), key=lambda each: each.period)
        pasts = [past for each in earlier for past in each.analyses]
        report = replace(report, conclusions=conclude(report.study, job.period or "", pasts, lead=job.lead))
    return replace(render(report), series=series, fingerprint=report.fingerprint)


def _as_costs(job: Job, file: InputFile) -> Option | None:
    from reportgen import reading
    from reportgen.sources.book import open_book

    try:
        if "costs" not in reading.contents(open_book(file)):
            return None
    except (Refused, OSError):
        return None
    answer = {"costs_file": file.name}
    paired = replace(job, overrides={**job.overrides, **answer}, companions={**job.companions, "costs_file": file})
    return reading.leading_to(Option(f"The costs in {file.name}", answer), study_of(paired), job)


def _series(job: Job, study: Study) -> str:
    return (study.settings.series or job.series).casefold()


def _unconcluded(job: Job, study: Study) -> Report:
    from reportgen.load.changes import apply_changes
    from reportgen.load.staleness import against_history, fingerprint
    from reportgen.render.report import Input, Report

    study = apply_changes(study, job.changes)
    hashes = job.hashes or {role: sha256(file.data) for role, file in job.files.items()}
    cases = fingerprint(study)
    from_history = against_history(job, study, _series(job, study), hashes[MAIN], cases)
    inputs = tuple(Input(role, file.name, hashes[role]) for role, file in job.companions.items())
    return Report(job, replace(study, findings=(*from_history, *study.findings)), None, hashes[MAIN], cases, inputs)
