"""What the page asks of its worker process. The worker keeps one study, the last that was asked about.

The stages are imported late, because the server imports this module only to name its functions.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from reportgen.model.finding import Finding, Refused
from reportgen.model.job import Job
from reportgen.model.place import Place
from reportgen.pipeline import report_on, study_of
from reportgen.web.answers import to_ask
from reportgen.web.views import CAPACITY, WhatIf

if TYPE_CHECKING:
    from reportgen.model.analysis import Conclusions
    from reportgen.web.excerpt import Excerpt


@dataclass(frozen=True)
class Reading:
    findings: dict[Finding, str]  # each with its label
    questions: list[Finding]
    excerpts: tuple[Excerpt, ...]
    rows: dict[Place, str]  # for each table of cases, how many rows were used


class _Kept:
    def __init__(self, job: Job) -> None:
        self.study = study_of(job)

    @cached_property
    def as_given(self) -> Conclusions:
        from reportgen.engine.analyse import conclude

        return conclude(self.study, evidence=False)


_kept: dict[tuple[bytes, str], _Kept] = {}


def _kept_for(job: Job) -> _Kept:
    key = job.data, repr(job.settings)
    if key not in _kept:
        _kept.clear()  # before reading, so that two studies are never in memory at once
        _kept[key] = _Kept(job)
    return _kept[key]


def reading(job: Job) -> Reading:
    from reportgen.render.formats import Show
    from reportgen.render.reading_text import rows_sentence
    from reportgen.sources.formats.load import load_sheets
    from reportgen.web.excerpt import excerpts, finding_labels

    study = _kept_for(job).study
    study = replace(study, findings=report_on(job, study).findings)
    try:
        sheets = load_sheets(job.data)
    except Refused:  # The findings say why.
        sheets = []
    questions = to_ask(study.findings, study.settings.given)
    show = Show(study.settings.locale)
    rows = {table.place: rows_sentence(table, show) for table in study.tables if table.rows_used is not None}
    return Reading(finding_labels(study.findings), questions, excerpts(sheets, study), rows)


def what_if(job: Job, typed: Mapping[str, str] | None = None) -> WhatIf:
    """With nothing typed, the job's own changes."""
    from reportgen.web.what_if import try_out

    kept = _kept_for(job)
    if typed is None:
        capacity = job.changes.capacity
        typed = {**job.changes.costs, **({} if capacity is None else {CAPACITY: capacity})}
    return try_out(kept.study, kept.as_given, typed)
