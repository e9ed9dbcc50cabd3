"""One workbook through the three stages. The command, every executor, the page and `verify` all call this.

The stages are imported late: a run with nothing to do never loads them, and the PDF printer can warm up meanwhile.
"""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING

from reportgen.model.job import Job, Outcome

if TYPE_CHECKING:
    from reportgen.model.study import Study


def build(job: Job) -> Outcome:
    if job.spare_core and "pdf" in job.outputs:
        from reportgen.render.printer import warm_up

        warm_up()
    return report_on(job, study_of(job))


def study_of(job: Job) -> Study:
    from reportgen.propose.read import read

    return read(job.data, job.settings)


def report_on(job: Job, study: Study) -> Outcome:
    from reportgen.engine.analyse import conclude
    from reportgen.load.changes import apply_changes
    from reportgen.load.staleness import data_digest, staleness
    from reportgen.render.outputs import render
    from reportgen.render.report import Report

    study = apply_changes(study, job.changes)
    series = (study.settings.series or job.series).casefold()
    digests = hashlib.sha256(job.data).hexdigest(), data_digest(study)
    study = replace(study, findings=(*staleness(job, study, series, *digests), *study.findings))
    earlier = sorted((each for each in job.earlier if each.series == series), key=lambda each: each.period)
    pasts = [past for each in earlier for past in each.analyses]
    conclusions = None if study.refused else conclude(study, job.period or "", pasts)
    return replace(render(Report(job, study, conclusions, *digests)), series=series)
