"""One workbook through the three stages. The command, every executor, the page and `verify` all call this.

The stages are imported late: a run with nothing to do never loads them, and the PDF printer can warm up meanwhile.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from reportgen.model.job import MAIN, Job, Outcome, sha256

if TYPE_CHECKING:
    from reportgen.model.study import Study
    from reportgen.render.report import Report


def build(job: Job) -> Outcome:
    if job.spare_core and "pdf" in job.outputs:
        from reportgen.render.printer import warm_up

        warm_up()
    return report_on(job, study_of(job))


def study_of(job: Job) -> Study:
    from reportgen.reading import read_job

    return read_job(job)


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
        report = replace(report, conclusions=conclude(report.study, job.period or "", pasts))
    return replace(render(report), series=series)


def _series(job: Job, study: Study) -> str:
    return (study.settings.series or job.series).casefold()


def _unconcluded(job: Job, study: Study) -> Report:
    from reportgen.load.changes import apply_changes
    from reportgen.load.staleness import data_digest, staleness
    from reportgen.render.report import Input, Report

    study = apply_changes(study, job.changes)
    hashes = job.hashes or {role: sha256(file.data) for role, file in job.files.items()}
    digests = hashes[MAIN], data_digest(study)
    study = replace(study, findings=(*staleness(job, study, _series(job, study), *digests), *study.findings))
    inputs = tuple(Input(role, file.name, hashes[role]) for role, file in job.companions.items())
    return Report(job, study, None, *digests, inputs=inputs)
