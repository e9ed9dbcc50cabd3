"""One run: find the workbooks, skip the unchanged, build the rest, and bring the index up to date."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.history import History, bearing_on
from reportgen.batch.inbox import gather
from reportgen.batch.index import Entry, index_template, update_index
from reportgen.batch.jobs import Options, bare_job, job_for
from reportgen.batch.manifest import Manifest, Remark, damage, manifest_in, recipe_of, sha256
from reportgen.batch.names import WHAT_IF, name_folders, plain_name
from reportgen.batch.periods import now
from reportgen.batch.record import Built, build_and_sign, not_built, record
from reportgen.batch.series import series_of
from reportgen.batch.store import InTheWay, Store
from reportgen.model.finding import Refused
from reportgen.model.job import Job
from reportgen.model.what_if import Changes


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    entry: Entry | None = None  # the workbook that has just finished
    is_unchanged: bool = False
    note: str | None = None
    is_building: bool = False  # workers are busy, so the next news may be a while


@dataclass
class Summary:
    entries: dict[Path, Entry] = field(default_factory=dict)  # by workbook, in the order given
    unchanged: int = 0
    is_indexed: bool = False
    problems: list[str] = field(default_factory=list)  # those of the run as a whole

    @property
    def succeeded(self) -> bool:
        return not self.problems and all(entry.status == "ok" for entry in self.entries.values())


def run(
    paths: Iterable[Path],
    out: Path,
    options: Options,
    executor: Executor,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Summary:
    inbox, store = gather(paths), Store(out)
    summary = Summary(problems=inbox.problems)

    def note(text: str) -> None:
        progress(Progress(len(summary.entries), len(inbox.workbooks), note=text))

    for text in inbox.notes:
        note(text)
    if not inbox.workbooks:
        return summary
    try:
        with store.locked(lambda: note(f"Another run is writing to {out}. Waiting for it to end.")):
            work = _Run(inbox.workbooks, store, options, summary, progress)
            for text in work.history.notes:
                note(text)
            try:
                work.complete(executor)
            finally:
                update_index(store, work.manifests, [*summary.entries.values(), *work.unfinished()])
                summary.is_indexed = True
    except (OSError, InTheWay) as error:
        summary.problems.append(_why_unwritten(error, out))
    summary.entries = {path: summary.entries[path] for path in inbox.workbooks if path in summary.entries}
    return summary


class _Run:
    def __init__(
        self, paths: list[Path], store: Store, options: Options, summary: Summary, progress: Callable[[Progress], None]
    ) -> None:
        self.paths, self.store, self.options, self.summary, self.progress = paths, store, options, summary, progress
        self.date, self.is_building = now(), False
        self.manifests = store.manifests()
        self.history = History(store.root, self.manifests, options.period)
        self.prefix = f"{options.period}/" if options.period else ""
        suffix = "" if options.changes == Changes() else WHAT_IF
        self.namings = name_folders(paths, suffix, self._owner, options.whereabouts)

    def complete(self, executor: Executor) -> None:
        self._tell()
        sizes = {path: len(job.data) for path, job in self._jobs(self.paths) if not self._skip(path, job)}
        width = executor.width(list(sizes.values()))
        # The files are read again, one by one, so that they are never all in memory.
        jobs = ((path, replace(job, spare_core=width.spare_core)) for path, job in self._jobs(sizes))
        for path, job, built in each_result(executor, build_and_sign, jobs, width.jobs, self._started):
            self._publish(path, job, not_built(job, "failed", [built.finding]) if isinstance(built, Fault) else built)

    def unfinished(self) -> Iterator[Entry]:
        """The workbooks that a stopped run did not reach, whose earlier reports may be out of date."""
        headline, created = "The run was stopped before this workbook was done. Run it again.", self.date.isoformat()
        for path in self.paths:
            if path not in self.summary.entries:
                yield Entry(
                    plain_name(path.name), self.options.period, self._folder(path), "failed", headline, (), created
                )

    def _started(self) -> None:
        """Only now may a progress bar start its thread, and the index's template load, at no cost to the workers."""
        self.is_building = True
        self._tell()
        index_template()

    def _owner(self, name: str) -> str | None:
        manifest = manifest_in(self.store.root / self.prefix / name)
        return manifest.workbook if manifest else None

    def _folder(self, path: Path) -> str:
        return self.prefix + self.namings[path].folder

    def _jobs(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Job]]:
        """A workbook that cannot even be handed to a worker is refused here."""
        for path in paths:
            try:
                job = job_for(path, self.options)
            except Refused as refusal:
                job = replace(bare_job(path, self.options), date=self.date)
                self._publish(path, job, not_built(job, "refused", refusal.findings))
                continue
            series = series_of(self.namings[path].stem, job.period) if job.period else ""
            yield path, replace(job, date=self.date, series=series, earlier=self.history.before(job.name))

    def _skip(self, path: Path, job: Job) -> bool:
        folder, input_sha256 = self._folder(path), sha256(job.data)
        manifest = self.manifests.get(folder)
        if not manifest or manifest.status == "failed" or manifest.input_sha256 != input_sha256:
            return False
        recipe = recipe_of(job, bearing_on(job.earlier, manifest.series, input_sha256))
        if (manifest.period, manifest.recipe) != (job.period, recipe):
            return False
        if harm := next(damage(self.store.root / folder, manifest), None):
            self._tell(note=f"In {self.store.root / folder}, {harm} The report is made again.")
            return False
        self.summary.unchanged += 1
        self._finish(path, Entry.of(folder, manifest), is_unchanged=True)
        return True

    def _publish(self, path: Path, job: Job, built: Built) -> None:
        manifest, files = record(self._folder(path), job, built)
        entry = Entry.of(manifest.folder, manifest)
        if revision := self._goes_back_to(manifest):
            self._tell(note=f"{path} is the same file as in {revision}, and takes the place of a later one.")
        try:
            self.store.publish(manifest, files)
            self.manifests[manifest.folder] = manifest
        except (OSError, InTheWay) as error:
            remark = Remark("not_written", "error", _why_unwritten(error, self.store.root / manifest.folder))
            headline = "The report could not be written. Anything in its folder is out of date."
            entry = replace(entry, status="failed", headline=headline, remarks=(remark,), files=())
        self._finish(path, entry)

    def _goes_back_to(self, manifest: Manifest) -> Path | None:
        """As when a scheduled run finds the first file still in the inbox, after late outcomes were sent apart."""
        current = self.manifests.get(manifest.folder)
        if not current or current.input_sha256 == manifest.input_sha256:
            return None
        earlier = ((each, manifest_in(self.store.root / each)) for each in self.store.revisions(manifest.folder))
        same = (folder for folder, old in earlier if old and old.input_sha256 == manifest.input_sha256)
        return next((self.store.root / folder for folder in same), None)

    def _finish(self, path: Path, entry: Entry, is_unchanged: bool = False) -> None:
        self.summary.entries[path] = entry
        self._tell(entry, is_unchanged)

    def _tell(self, entry: Entry | None = None, is_unchanged: bool = False, note: str | None = None) -> None:
        self.progress(Progress(len(self.summary.entries), len(self.paths), entry, is_unchanged, note, self.is_building))


def _why_unwritten(error: OSError | InTheWay, folder: Path) -> str:
    if isinstance(error, InTheWay):
        return f"{error} Move it away, or choose another --out."
    if isinstance(error, PermissionError):
        fix = "Close its files in Excel or any other program, check that this account may write there, and run again."
    else:
        fix = "Check the path and the free space, and run again."
    return f"{folder} could not be written: {error.strerror or error}. {fix}"
