"""Work on an output folder, under its lock: skip the unchanged, build the rest, and bring the index up to date."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.batch.catalogue import Catalogue, Entry, Source
from reportgen.batch.companions import COSTS
from reportgen.batch.decisions import decided_otherwise
from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.history import History
from reportgen.batch.index import index_template, update_index
from reportgen.batch.integrity import damage
from reportgen.batch.likeness import holds_other_cases, only_adds_outcomes
from reportgen.batch.manifest import Manifest, Remark
from reportgen.batch.periods import now
from reportgen.batch.preparation import Preparation, Prepared
from reportgen.batch.record import Built, Draft, build_and_sign, not_built
from reportgen.batch.store import InTheWay, Store
from reportgen.batch.task import Task
from reportgen.batch.waiting import EARLY, held, tidy_beside
from reportgen.model.finding import Finding
from reportgen.model.job import MAIN, OUTPUT_FILES, Job
from reportgen.pipeline import NO_COSTS

_DECIDED_OTHERWISE = "decided_otherwise"


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    entry: Entry | None = None  # the report that has just finished
    is_unchanged: bool = False
    note: str | None = None
    is_building: bool = False  # workers are busy, so the next news may be a while


@dataclass
class Summary:
    entries: dict[Path, Entry] = field(default_factory=dict)  # by file, in the order given
    unchanged: int = 0
    is_indexed: bool = False
    problems: list[str] = field(default_factory=list)  # those of the run as a whole

    @property
    def succeeded(self) -> bool:
        return not self.problems and all(entry.status == "ok" for entry in self.entries.values())


Listener = Callable[[Progress], None]


@contextmanager
def opened(out: Path, summary: Summary, progress: Listener) -> Iterator["Session"]:
    """Raises OSError or InTheWay."""
    store, busy = Store(out), Progress(0, 0, note=f"Another run is writing to {out}. Waiting for it to end.")
    with store.locked(lambda: progress(busy)):
        session = Session(Catalogue(store), summary, progress)
        try:
            yield session
        finally:
            with suppress(OSError):  # The next run tries again.
                store.recover()  # Ctrl-C may come between a report's two renames.
            try:
                update_index(session.catalogue, [*summary.entries.values(), *session.unfinished()])
                summary.is_indexed = True
            finally:
                session.catalogue.save()


def why_unwritten(error: OSError | InTheWay, folder: Path) -> str:
    if isinstance(error, InTheWay):
        return f"{error} Move it away, or choose another --out."
    if isinstance(error, PermissionError):
        fix = "Close its files in Excel or any other program, check that this account may write there, and run again."
    else:
        fix = "Check the path and the free space, and run again."
    return f"{folder} could not be written: {error.strerror or error}. {fix}"


class Session:
    def __init__(self, catalogue: Catalogue, summary: Summary, progress: Listener) -> None:
        self.catalogue, self.store, self.summary, self._progress = catalogue, catalogue.store, summary, progress
        self.history = History(catalogue, self.note)
        self.preparation = Preparation(self.history)
        self._tasks: dict[Path, Task] = {}
        self._date, self._is_building = now(), False

    def note(self, text: str) -> None:
        self._tell(note=text)

    def complete(self, tasks: Sequence[Task], executor: Executor) -> None:
        """Period by period, since each is the history of the next."""
        self._tasks |= {task.path: task for task in tasks}
        self._tell()
        for task in tasks:
            self.history.expect(task.name_series, task.period, task.site)
        for period in sorted({task.period or "" for task in tasks}):
            pending = [task for task in tasks if (task.period or "") == period]
            while pending:
                pending = list(self._round(pending, executor))
        entries = self.summary.entries
        self.summary.entries = {path: entries[path] for path in self._tasks}

    def unfinished(self) -> Iterator[Entry]:
        """The files that a stopped run did not reach, whose earlier reports may be out of date."""
        headline = "The run was stopped before this file was done. Run it again."
        for path, task in self._tasks.items():
            if path not in self.summary.entries and not task.is_settled and not task.otherwise:
                yield Entry(task.name, task.period, task.folder, "failed", headline, (), self._date.isoformat())

    def _round(self, tasks: Sequence[Task], executor: Executor) -> Iterator[Task]:
        """Gives the tasks that a build has shown to need other terms."""
        sizes = {task: size for task in tasks if (size := self._size_unless_unchanged(task)) is not None}
        width = executor.width(list(sizes.values()))
        refused: list[Draft] = []
        drafts = self._drafts(sizes, refused, width.spare_core)
        for draft, job, result in each_result(executor, build_and_sign, drafts, width.jobs, self._started):
            built = not_built(job, "failed", [result.finding]) if isinstance(result, Fault) else result
            yield from self._conclude(draft, built)
        for draft in refused:
            yield from self._conclude(draft, not_built(draft.prepared.job, "refused", draft.prepared.refusal))
        if sizes:
            self.history.forget_inputs()

    def _drafts(self, tasks: Iterable[Task], refused: list[Draft], spare_core: bool) -> Iterator[tuple[Draft, Job]]:
        """The files are read again, one by one, so that they are never all in memory."""
        for task in tasks:
            prepared = self.preparation.with_history(self.preparation.prepare(task))
            draft = Draft(self.store, replace(prepared, job=replace(prepared.job, date=self._date)))
            if prepared.refusal:
                refused.append(draft)
                continue
            with suppress(OSError):  # Publishing then says what is wrong.
                draft.make_scratch()
            yield draft, replace(draft.prepared.job, spare_core=spare_core, scratch=draft.scratch)

    def _started(self, draft: Draft) -> None:
        """Only now may a progress bar start its thread, and this process do its part, at no cost to the workers."""
        if not self._is_building:
            self._is_building = True
            self._tell()
            index_template()
        with suppress(OSError):  # Publishing tries again.
            draft.keep_inputs()

    def _size_unless_unchanged(self, task: Task) -> int | None:
        if not task.is_settled:
            prepared = self.preparation.prepare(task)
            if not self._is_made_already(prepared):
                return sum(size for size, _ in prepared.stamps.values())
            self._remember_source(prepared)
        self.summary.unchanged += 1
        self._finish(task, self.catalogue.cards[task.folder].entry, is_unchanged=True)
        return None

    def _is_made_already(self, prepared: Prepared) -> bool:
        task = prepared.task
        if not (kept := self.catalogue.kept(task.folder)) or prepared.refusal or kept.manifest.status == "failed":
            return False
        manifest = kept.manifest
        if manifest.input_hashes != prepared.job.hashes or manifest.period != task.period:
            return False
        if manifest.has_remark(EARLY):
            return task.is_ahead
        if manifest.has_remark(_DECIDED_OTHERWISE):
            return False
        if manifest.recipe != prepared.recipe(manifest.has_remark(NO_COSTS)) or self._forgets(task, manifest):
            return False
        if harm := damage(kept):
            self.note(f"In {kept.folder}, {harm} The report is made again.")
        return not harm

    @staticmethod
    def _forgets(task: Task, manifest: Manifest) -> bool:
        """Something that the report took from its series."""
        taken = manifest.recipe.last_plan.values if manifest.recipe.last_plan else {}
        return any(task.options.afresh or task.options.overrides.get(key, "") is None for key in taken)

    def _conclude(self, draft: Draft, built: Built) -> Iterator[Task]:
        prepared, task, outcome = draft.prepared, draft.prepared.task, built.outcome
        if task.otherwise and not only_adds_outcomes(self.history, task, outcome.fingerprint):
            self._say_if_kept_apart(task)
            self.history.expect(task.name_series, task.period, task.otherwise.site)
            yield task.otherwise
        elif built.has_figures and self._has_another_history(prepared, outcome.series):
            yield replace(task, series=outcome.series)
        elif name := draft.changed_input():
            finding = Finding("changed", "error", f"{name} changed while it was read.", "Run again once it is whole.")
            bare = replace(prepared, job=replace(prepared.job, hashes={}))
            self._publish(Draft(self.store, bare), not_built(prepared.job, "failed", [finding]))
        elif self._is_early(prepared, built):
            waiting, refusal = held(prepared)
            self._publish(Draft(self.store, waiting), refusal)
        elif (built := self._as_decided(prepared, built)).has_figures or not task.is_refresh:
            self._publish(draft, built)
        else:
            self.note(
                f"{task.folder} stays as it was sent, without the late outcomes: {built.outcome.findings[0].message}"
            )
            self._finish(task, self.catalogue.cards[task.folder].entry, is_unchanged=True)
        draft.discard()

    def _has_another_history(self, prepared: Prepared, series: str) -> bool:
        task = prepared.task
        is_news = task.series is None and series != prepared.series
        return is_news and bool(prepared.earlier or self.history.line(series, task.site, task.period))

    def _is_early(self, prepared: Prepared, built: Built) -> bool:
        task, cases = prepared.task, built.outcome.fingerprint
        card = self.catalogue.cards.get(task.folder)
        is_reported = card and card.figures and card.figures.input_sha256 == prepared.job.hashes.get(MAIN)
        return bool(task.may_be_early and cases and not is_reported and holds_other_cases(self.history, task, cases))

    def _as_decided(self, prepared: Prepared, built: Built) -> Built:
        kept = prepared.task.kept
        if not (kept and prepared.task.keeps_decisions and kept.manifest.has_figures and built.has_figures):
            return built
        stored = json.loads((kept.folder / OUTPUT_FILES["json"]).read_bytes())
        if not decided_otherwise(stored, json.loads(built.results)):
            return built
        message = f"Made again, the report for {prepared.task.period} would not decide as it did when it was sent."
        fix = "To take the new decisions, run this folder's input with its --period. To keep the old, withdraw this."
        return not_built(prepared.job, "refused", [Finding(_DECIDED_OTHERWISE, "error", message, fix)])

    def _publish(self, draft: Draft, built: Built) -> None:
        task = draft.prepared.task
        try:
            draft.publish(built)
        except (OSError, InTheWay) as error:
            draft.discard()
            remark = Remark("not_written", "error", why_unwritten(error, self.store.root / task.folder))
            headline = "The report could not be written. Anything in its folder is out of date."
            job = draft.prepared.job
            self._finish(
                task, Entry(job.name, job.period, task.folder, "failed", headline, (remark,), job.date.isoformat())
            )
            return
        self._say_what_is_carried(draft.prepared, built)
        self._remember_source(draft.prepared)
        card = self.catalogue.refresh(task.folder)
        assert card
        if not task.kept:
            tidy_beside(self.catalogue, card)
        self._finish(task, card.entry)

    def _remember_source(self, prepared: Prepared) -> None:
        task, before = prepared.task, self.catalogue.source_of(prepared.task.folder)
        files = {role: file for role, file in before.files.items() if task.kept or prepared.refusal}
        files = {role: file for role, file in files.items() if role not in task.options.overrides}
        files |= prepared.files
        source = Source(task.home, task.arrived or before.sha256, files)
        if source != before:
            self.catalogue.sources[task.folder] = source

    def _say_if_kept_apart(self, task: Task) -> None:
        if task.otherwise and not task.otherwise.otherwise:
            self.note(
                f"{task.path} comes from another folder than the file of {task.folder}, so it gets its own report. "
                "If it corrects that file, withdraw the new report and run it with --replace."
            )

    def _say_what_is_carried(self, prepared: Prepared, built: Built) -> None:
        task, last, plan = prepared.task, prepared.job.last_plan, built.outcome.plan
        if task.kept or task.options.is_dropped or not built.has_figures:
            return
        answered = [key for key, origin in last.origins.items() if origin == "override"] if last else []
        carried = [key for key in answered if plan and plan.origins.get(key) == "last period"]
        if COSTS in prepared.legacy.files and COSTS in prepared.job.settings:
            carried.append(COSTS)
        if carried:
            self.note(f"{task.path} takes over {', '.join(carried)} from an earlier run. --set KEY= forgets one.")
        latest = self.history.site(prepared.earlier[-1]) if prepared.earlier else None
        if latest and latest.folder and task.home and not latest.is_same(task.site):
            self.note(f"{task.path} is compared with the earlier periods from {latest.folder}, by its name.")

    def _finish(self, task: Task, entry: Entry, is_unchanged: bool = False) -> None:
        self.summary.entries[task.path] = entry
        self._tell(entry, is_unchanged)

    def _tell(self, entry: Entry | None = None, is_unchanged: bool = False, note: str | None = None) -> None:
        done, total = len(self.summary.entries), len(self._tasks)
        self._progress(Progress(done, total, entry, is_unchanged, note, self._is_building))
