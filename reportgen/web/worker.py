"""What the page asks of its worker process. The worker keeps one study's files, and their last reading.

The stages are imported late, because the server imports this module only to name its functions.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from reportgen.model.finding import Refused
from reportgen.model.job import Job
from reportgen.model.settings import COMPANION_FILES
from reportgen.web.edits import Values

if TYPE_CHECKING:
    from reportgen.model.analysis import Conclusions
    from reportgen.model.study import Study
    from reportgen.plan.files import Files
    from reportgen.web.lookup import Found
    from reportgen.web.reading import Reading
    from reportgen.web.what_if import WhatIf


class _Read:
    def __init__(self, files: Files | None, job: Job, study: Study) -> None:
        self.files, self.job, self.study = files, job, study

    @cached_property
    def reported(self) -> Study:
        """With all that a run would add to the reading."""
        from reportgen.pipeline import as_reported
        from reportgen.reading import with_consequences

        study = with_consequences(self.files, self.job, self.study) if self.files else self.study
        return as_reported(self.job, study)

    @cached_property
    def conclusions(self) -> Conclusions:
        from reportgen.engine.analyse import conclude
        from reportgen.load.changes import apply_changes

        return conclude(apply_changes(self.study, self.job.changes), evidence=False, lead=self.job.lead)


_files: dict[str, Files] = {}
_readings: dict[str, _Read] = {}


def _read(files_id: str, job: Job) -> _Read:
    from reportgen.model.study import Study
    from reportgen.reading import open_files, read

    key = repr((files_id, job.settings, job.overrides, job.last_plan, job.changes, job.period, job.earlier))
    if key not in _readings:
        _readings.clear()  # before reading, so that two studies are never in memory at once
        if files_id not in _files:
            _files.clear()
            try:
                _files[files_id] = open_files(job)
            except Refused as refusal:
                return _Read(None, job, Study(findings=refusal.findings))
        _readings[key] = _Read(_files[files_id], job, read(_files[files_id], job))
    return _readings[key]


def holdings(job: Job) -> frozenset[str]:
    from reportgen.reading import contents, open_files

    try:
        return frozenset(contents(open_files(job).main))
    except Refused:
        return frozenset()


def get_ready(files_id: str, job: Job) -> None:
    reading(files_id, job.overrides, (), "", job)


def reading(files_id: str, stated: Values, opened: Sequence[str], cell: str, job: Job) -> Reading:
    from reportgen.render.wording import Wording
    from reportgen.web.reading import reading_of
    from reportgen.web.result import result_of

    companions = {key: value for key, value in job.overrides.items() if key in COMPANION_FILES}
    kept = _read(files_id, replace(job, overrides={**stated, **companions}))
    words, result = Wording(kept.reported, job.templates), None
    if not kept.reported.refused:
        result = result_of(kept.conclusions.lead, words, len(kept.conclusions.analyses) > 1)
    return reading_of(kept.files, words, stated, result, opened, cell)


def what_if(files_id: str, typed: Mapping[str, str], job: Job) -> WhatIf | None:
    """None where this release has a question about a report that an earlier one made."""
    from reportgen.web.what_if import try_out

    kept = _read(files_id, job)
    return None if kept.study.refused else try_out(kept.study, kept.conclusions, typed, job.templates)


def case(files_id: str, wanted: str, job: Job) -> Found | None:
    from reportgen.render.wording import Wording
    from reportgen.web.lookup import look_up

    kept = _read(files_id, job)
    return None if kept.study.refused else look_up(wanted, kept.conclusions, Wording(kept.reported, job.templates))
