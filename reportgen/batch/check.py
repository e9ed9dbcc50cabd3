"""How workbooks are read, with nothing written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.jobs import Options, job_for
from reportgen.batch.names import plain_name
from reportgen.batch.record import remarks_of
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import Job
from reportgen.pipeline import study_of


@dataclass(frozen=True)
class Reading:
    text: str
    is_usable: bool


def check(paths: Sequence[Path], options: Options, executor: Executor) -> Iterator[Reading]:
    """In the order given."""
    readings: dict[Path, Reading] = {}

    def jobs() -> Iterator[tuple[Path, Job]]:
        for path in paths:
            try:
                yield path, job_for(path, options)
            except Refused as refusal:
                readings[path] = _unread(path, refusal.findings)

    waiting = list(paths)
    width = executor.width([path.stat().st_size if path.exists() else 0 for path in paths])
    for path, _, result in each_result(executor, _read, jobs(), width.jobs):
        readings[path] = _unread(path, [result.finding]) if isinstance(result, Fault) else result
        while waiting and waiting[0] in readings:
            yield readings.pop(waiting.pop(0))
    yield from (readings[path] for path in waiting)


def _read(job: Job) -> Reading:
    from reportgen.render.reading_text import reading_text

    study = study_of(job)
    return Reading(reading_text(job.name, study), not study.refused)


def _unread(path: Path, findings: Sequence[Finding]) -> Reading:
    lines = [f"  {remark.severity}: {remark.text}" for remark in remarks_of(findings)]
    return Reading("\n".join([f"{plain_name(path.name)} could not be read.", *lines]), is_usable=False)
