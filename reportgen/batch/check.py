"""How files are read, with nothing written."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.batch.catalogue import Catalogue
from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.filing import Filing
from reportgen.batch.history import History
from reportgen.batch.inbox import Inbox, gather
from reportgen.batch.options import Options, Overrides
from reportgen.batch.preparation import Preparation, Prepared
from reportgen.batch.series import period_in
from reportgen.batch.store import Store
from reportgen.model.finding import Finding
from reportgen.model.job import Job
from reportgen.model.plan import Plan
from reportgen.pipeline import study_or_question


@dataclass(frozen=True)
class Question:
    finding: Finding
    to_ask: str
    to_show: str  # with the flags that answer it


@dataclass(frozen=True)
class Reading:
    text: str  # without the questions
    findings: tuple[Finding, ...]
    questions: tuple[Question, ...] = ()
    plan: Plan = field(default_factory=Plan)
    path: Path = Path()

    @property
    def is_usable(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    @property
    def text_with_questions(self) -> str:
        return "\n\n".join([self.text, *(question.to_show for question in self.questions)])


class Checker:
    """With an output folder, a file is read by what its series remembers, as `run` would read it."""

    def __init__(self, options: Options, executor: Executor, out: Path | None = None) -> None:
        self.options, self._executor = replace(options, replace=True), executor
        nowhere = Path(os.devnull)  # holds no reports
        self._history = History(Catalogue(Store(out or nowhere)))
        self._preparation = Preparation(self._history)

    def gather(self, paths: Iterable[Path]) -> Inbox:
        return gather(paths, self.options, self._history.catalogue)

    def readings(self, paths: Sequence[Path], answers: Overrides | None = None) -> Iterator[Reading]:
        """In the order given."""
        options = replace(self.options, overrides={**self.options.overrides, **(answers or {})})
        tasks = Filing(self._history, options, self._preparation.hash_of, lambda _: None).tasks(Inbox(list(paths)))
        readings: dict[Path, Reading] = {}

        def jobs() -> Iterator[tuple[Prepared, Job]]:
            for task in tasks:
                if (prepared := self._preparation.prepare(task)).refusal:
                    readings[task.path] = _unread(prepared, prepared.refusal)
                else:
                    yield prepared, prepared.job

        waiting = list(paths)
        width = self._executor.width([path.stat().st_size if path.exists() else 0 for path in paths])
        for prepared, _, result in each_result(self._executor, _read, jobs(), width.jobs):
            reading = _unread(prepared, [result.finding]) if isinstance(result, Fault) else _located(result, prepared)
            readings[prepared.task.path] = reading
            while waiting and waiting[0] in readings:
                yield readings.pop(waiting.pop(0))
        yield from (readings[path] for path in waiting)


def _read(job: Job) -> Reading:
    from reportgen.render.reading_text import question_text, reading_text

    study = study_or_question(job)
    questions = tuple(
        Question(each, question_text(each, is_asked_now=True), question_text(each, is_asked_now=False))
        for each in study.findings
        if each.question
    )
    return Reading(reading_text(job.name, study), study.findings, questions, study.plan)


def _located(reading: Reading, prepared: Prepared) -> Reading:
    """A plan names its other files by their whole paths, so that it serves wherever it is saved."""
    period = prepared.task.period or period_in(prepared.task.name)
    paths: Mapping[str, str] = {
        role: next((path for path in file.paths if replace(file, paths=(path,)).find(period)), file.paths[-1])
        for role, file in prepared.files.items()
        if file.paths and reading.plan.values
    }
    plan = replace(reading.plan, values={**reading.plan.values, **paths})
    return replace(reading, plan=plan, path=prepared.task.path)


def _unread(prepared: Prepared, findings: Sequence[Finding]) -> Reading:
    lines = [f"  {each.severity}: {each.message} {each.fix}".rstrip() for each in findings]
    text = "\n".join([f"{prepared.task.name} could not be read.", *lines])
    return Reading(text, tuple(findings), path=prepared.task.path)
