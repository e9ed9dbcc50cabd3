"""From a task to its job, and whether the report in its folder is that job's already."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from reportgen.batch.catalogue import Card
from reportgen.batch.companions import OUTCOMES, Named
from reportgen.batch.config import Config
from reportgen.batch.history import History, mark_of, results_in
from reportgen.batch.inbox import workbooks_in
from reportgen.batch.inheritance import Inheritance, inherit
from reportgen.batch.jobs import LARGE_BYTES, Memory, bare_job, config_in, job_with, read_input, stated_for, unreadable
from reportgen.batch.manifest import Legacy, Recipe, StoredPlan
from reportgen.batch.series import period_in
from reportgen.batch.task import Task
from reportgen.model.finding import Finding, Refused
from reportgen.model.fingerprint import UNCHANGED_DATA
from reportgen.model.job import MAIN, MAX_TABLE_BYTES, InputFile, Job, sha256, size_of
from reportgen.model.settings import SettingValue
from reportgen.model.version import VERSION

Stamp = tuple[int, int]  # a file's size and time


def stamp_of(path: Path | str) -> Stamp:
    status = os.stat(path)  # noqa: PTH116 (quicker, for thousands of files)
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True, eq=False)
class Prepared:
    task: Task
    job: Job  # without its history until it is to be built
    series: str  # as far as it is known before the file is read
    earlier: list[Card]
    repeats: list[Card]
    legacy: Legacy
    answers: Mapping[str, SettingValue]
    files: Mapping[str, Named]  # the companions that will still be at their paths for a later run
    stamps: Mapping[str, Stamp]  # of the files as they were hashed, by role
    refusal: tuple[Finding, ...]  # why it cannot even be handed to a worker

    def recipe(self, has_no_costs: bool) -> Recipe:
        job = self.job
        neighbours = []
        for file in job.neighbours if has_no_costs else ():
            with suppress(OSError):
                neighbours.append(f"{file.name} {size_of(file.data)}")
        return Recipe(
            VERSION,
            tuple(sorted(job.outputs)),
            _as_stored(job.settings),
            job.changes,
            {name: sha256(source.encode()) for name, source in sorted(job.templates.items())},
            job.logo and sha256(job.logo.encode()),
            _as_stored(job.overrides),
            mark_of(self.earlier),
            tuple(str(card.entry.period) for card in self.repeats),
            tuple(neighbours),
            job.series,
            job.earlier,
            StoredPlan.of(job.last_plan),
            job.lead,
        )


class Preparation:
    def __init__(self, history: History) -> None:
        self.history = history
        self._hashes: dict[tuple[Path, Stamp], str] = {}
        self._inherited: dict[Task, Inheritance] = {}
        self._workbooks: dict[Path, list[InputFile]] = {}

    def hash_of(self, path: Path) -> str | None:
        """A large file is read only once for it. None where a file cannot be read, or is past all limits."""
        with suppress(OSError):
            key = path.absolute(), stamp_of(path)
            if key[1][0] <= LARGE_BYTES:
                return sha256(path)
            if key not in self._hashes and key[1][0] <= MAX_TABLE_BYTES:
                self._hashes[key] = sha256(path)
            return self._hashes.get(key)
        return None

    def prepare(self, task: Task) -> Prepared:
        content, refusal = task.in_its_place or task.path, tuple[Finding, ...]()
        try:
            config = config_in(task.path.parent, task.options)
        except Refused as bad_configuration:
            config, refusal = None, bad_configuration.findings
        beside = config.for_file(task.name, task.period) if config else None
        # Once for each task, or else it would depend on which of its series' files had been built by then.
        if task not in self._inherited:
            series = task.series or _stated_series(task, config)
            input_sha256 = task.arrived if task.arrived and not task.in_its_place else self.hash_of(content)
            self._inherited[task] = inherit(self.history, replace(task, series=series), beside, input_sha256)
        heritage = self._inherited[task]

        stated = stated_for(task.path, task.name, task.options, heritage.memory, config)
        uploaded = {*task.options.overrides, *(beside.files if beside else ())} if task.options.is_dropped else set()
        lasting = {
            role: file for role, file in stated.section.files.items() if file.is_lasting and role not in uploaded
        }
        files = self._with_kept_outcomes(task, stated.section.files)
        stamps = _stamps(content, files, task.period or period_in(task.name))
        job = replace(bare_job(task.name, task.options), settings=stated.section.settings, overrides=stated.overrides)
        if not refusal:
            try:
                stated = replace(stated, section=replace(stated.section, files=files))
                job = self._hashed(job_with(read_input(content, task.name), task.options, stated))
            except Refused as unread:
                refusal = unread.findings

        return Prepared(
            task,
            replace(job, changes=task.changes, neighbours=self._neighbours(task)),
            heritage.series,
            self.history.before(heritage.series, task.site, task.period),
            self.history.repeats(job.hashes.get(MAIN, ""), task.period),
            heritage.legacy,
            {**heritage.answers, **job.overrides},
            lasting,
            stamps,
            refusal,
        )

    def with_history(self, prepared: Prepared) -> Prepared:
        task, job = prepared.task, prepared.job
        own = self.history.periods(prepared.earlier, task.name)
        others = [card for card in prepared.repeats if card not in prepared.earlier]
        earlier = (*own, *(replace(each, analyses=(), series="") for each in self.history.periods(others, task.name)))
        then = task.kept.manifest if task.kept else None
        was_accepted = then and then.has_figures and then.period == task.period and not then.has_remark(UNCHANGED_DATA)
        if was_accepted or task.what_if_of:  # Nothing in it can be stale.
            earlier = tuple(replace(each, input_sha256="", fingerprint=None) for each in own)
        results = results_in(task.kept) if task.kept and task.keeps_decisions else None
        lead = results.pasts("")[results.lead] if results and results.lead is not None else None
        return replace(prepared, job=replace(job, earlier=earlier, lead=(lead.scenario, lead.model) if lead else None))

    def _neighbours(self, task: Task) -> tuple[InputFile, ...]:
        if task.kept or task.options.is_dropped:
            return ()
        if (folder := task.path.parent) not in self._workbooks:
            self._workbooks[folder] = workbooks_in(folder)
        return tuple(file for file in self._workbooks[folder] if file.name != task.name)

    def _with_kept_outcomes(self, task: Task, files: Mapping[str, Named]) -> Mapping[str, Named]:
        """Outcomes that have been joined stay, even if their file is cleared away."""
        file, kept = files.get(OUTCOMES), self.history.catalogue.kept(task.folder)
        if not (file and file.is_by_period and kept and kept.manifest.has_figures):
            return files
        return {**files, OUTCOMES: replace(file, paths=(*file.paths, *kept.paths(OUTCOMES)))}

    def _hashed(self, job: Job) -> Job:
        hashes = {}
        for role, file in job.files.items():
            if not (digest := self.hash_of(file.data) if isinstance(file.data, Path) else sha256(file.data)):
                raise Refused(unreadable(file.name, OSError(0, "it was taken away or locked")))
            hashes[role] = digest
        return replace(job, hashes=hashes)


def _stated_series(task: Task, beside: Config | None) -> str | None:
    stated = stated_for(task.path, task.name, task.options, Memory(), beside)
    series = stated.overrides.get("series") or stated.section.settings.get("series")
    return str(series).casefold() if series else None


def _stamps(main: Path, files: Mapping[str, Named], period: str | None) -> dict[str, Stamp]:
    stamps = {}
    for role, path in {MAIN: main, **{role: file.find(period) for role, file in files.items()}}.items():
        if path:
            with suppress(OSError):  # Reading it says what is wrong.
                stamps[role] = stamp_of(path)
    return stamps


def _as_stored(values: Mapping[str, SettingValue]) -> dict[str, object]:
    """As they read back from JSON."""
    return msgspec.json.decode(msgspec.json.encode(dict(values), order="deterministic"), type=dict[str, object])
