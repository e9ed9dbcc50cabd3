"""The work behind the page: runs in the background, and questions to the worker that keeps a study."""

import secrets
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from werkzeug.exceptions import BadRequest, HTTPException, UnprocessableEntity

from reportgen import batch
from reportgen.batch.config import CONFIG_NAME, Config
from reportgen.batch.executor import Value
from reportgen.batch.periods import now
from reportgen.model.job import Job, sha256
from reportgen.model.settings import SettingValue
from reportgen.model.what_if import Changes
from reportgen.web import uploads, worker
from reportgen.web.drops import Drop, Holds, Role, Shelf
from reportgen.web.edits import Statement
from reportgen.web.reports import KeptReport

_OWN_FAULT = "The run stopped on a fault of reportgen's own. Its terminal has the details."


@dataclass(frozen=True)
class Note:
    """About a file that was left out."""

    text: str
    folder: str | None = None  # the report that it came from


@dataclass
class Run:
    title: str
    folder: Path  # of its uploads
    total: int = 1
    entries: dict[str, batch.Entry] = field(default_factory=dict)  # by folder
    doing: str | None = None
    notes: list[Note] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unsorted: Drop | None = None  # while it waits to be told what its files are
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, progress: batch.Progress) -> None:
        self.doing = progress.note

    def take(self, summary: batch.Summary) -> None:
        self.entries |= {entry.folder: entry for entry in summary.entries.values()}
        self.problems += summary.problems

    @property
    def only_report(self) -> batch.Entry | None:
        entries = list(self.entries.values())
        is_alone = self.ended.is_set() and len(entries) == 1 and not self.problems and not self.notes
        return entries[0] if is_alone and entries[0].files else None


class Desk:
    """No workbook is read in this process, so none can bring the server down."""

    def __init__(self, out: Path, config: Path | None) -> None:
        self.out, self._config = out.absolute(), config
        if config:
            batch.load_config(config)
        self.out.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.runs: dict[str, Run] = {}
        # What was last typed on each tab of a report, by the tab, the folder and the reading that it was typed on.
        self.drafts: dict[tuple[str, str, str], Mapping[str, SettingValue]] = {}
        self.private_folder = Path(tempfile.mkdtemp(prefix="reportgen-"))
        self._builders, self._keeper = batch.Processes(), batch.Processes(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._builders.close()
        self._keeper.close()
        shutil.rmtree(self.private_folder, ignore_errors=True)

    def drop(self, files: Sequence[uploads.Upload], period: str | None = None, on: str | None = None) -> str:
        """Gives the run's key in `runs`, as do the next three. `on` is the report that the files were dropped on."""
        config = self._fresh_config()
        key, run = self._new_run(files[0][0] if len(files) == 1 else f"{len(files)} files")
        try:
            paths, strays = uploads.save(files, run.folder)
        except Exception:
            shutil.rmtree(run.folder)
            raise
        kinds = ", ".join(uploads.SUFFIXES)
        run.notes += [Note(f"“{name}” was left out, as it is not a workbook or a table ({kinds}).") for name in strays]
        return self._start(key, run, partial(self._look_at, run, paths, Shelf.of(self.out, period, on), config))

    def go_on(self, key: str, roles: Mapping[Path, Role]) -> str:
        run, config = self.runs[key], self._fresh_config()
        run.unsorted, run.notes = None, []  # The notes were shown with the question.
        run.ended.clear()
        return self._start(key, run, partial(self._make, run, roles, config))

    def rerun(self, report: KeptReport, overrides: Statement | None = None, changes: Changes | None = None) -> str:
        again = partial(batch.rerun, overrides=overrides, changes=changes or Changes(), config=self._fresh_config())
        key, run = self._new_run(report.manifest.workbook)
        return self._start(
            key, run, lambda: run.take(again(self.out, report.folder, self._builders, progress=run.advance))
        )

    def refile(self, report: KeptReport, period: str) -> str:
        move = partial(batch.refile, self.out, report.folder, period, self._builders, self._fresh_config())
        key, run = self._new_run(report.manifest.workbook)
        return self._start(key, run, lambda: run.take(move(progress=run.advance)))

    def ask(self, question: Callable[[Job], Value], job: Job) -> Value:
        answer = batch.result_of(self._keeper.submit(question, job))
        if isinstance(answer, batch.Fault):
            raise UnprocessableEntity(f"{answer.finding.message} {answer.finding.fix}")
        return answer

    def _fresh_config(self) -> Config | None:
        """Read each time, so that an edit needs no restart."""
        try:
            return batch.load_config(self._config) if self._config else None
        except batch.ConfigError as error:
            raise BadRequest(str(error)) from None

    def _new_run(self, title: str) -> tuple[str, Run]:
        key = secrets.token_hex(8)
        (self.private_folder / key).mkdir()
        return key, Run(title, self.private_folder / key)

    def _start(self, key: str, run: Run, work: Callable[[], None]) -> str:
        self.runs[key] = run
        threading.Thread(target=self._complete, args=(run, work), daemon=True).start()
        return key

    def _complete(self, run: Run, work: Callable[[], None]) -> None:
        try:
            work()
        except batch.CannotWithdraw as error:
            run.problems.append(str(error))
        except Exception:
            run.problems.append(_OWN_FAULT)
            raise
        finally:
            if not run.unsorted:
                shutil.rmtree(run.folder, ignore_errors=True)
            run.ended.set()
        if (entry := run.only_report) and entry.status == "ok" and not entry.what_if_of:
            # While the user reads the report, get ready for the other tabs. Any fault shows when one is opened.
            with suppress(HTTPException):
                report = KeptReport.find(self.out, entry.folder)
                self.ask(partial(worker.get_ready, report.files_id), report.job())

    def _look_at(self, run: Run, paths: list[Path], shelf: Shelf, config: Config | None) -> None:
        ours = [path for path in paths if batch.is_our_results(path)]
        run.notes += [self._about_our_results(path) for path in ours]
        paths = [path for path in paths if path not in ours]
        if not paths:
            run.notes = run.notes or [
                Note(f"A {CONFIG_NAME} is read with the files that it is for. Drop them together.")
            ]
            return
        run.doing = "Looking at what the files hold."
        holdings = self._holdings(paths) if shelf.must_look_inside(paths) else {paths[0]: Holds()}
        run.doing = None
        drop = shelf.sort(holdings)
        if drop.is_clear:
            self._make(run, {file.path: file.roles[0] for file in drop.files}, config)
        else:
            run.unsorted = drop

    def _holdings(self, paths: list[Path]) -> dict[Path, Holds]:
        """A file that cannot be opened holds nothing, and its own report will say why."""
        jobs = {path: Job(path.name, path, now(), frozenset()) for path in paths}
        asked = {path: self._builders.submit(worker.holdings, job) for path, job in jobs.items()}
        answers = {path: batch.result_of(future) for path, future in asked.items()}
        return {path: Holds() if isinstance(answer, batch.Fault) else answer for path, answer in answers.items()}

    def _about_our_results(self, path: Path) -> Note:
        digest = sha256(path)
        listed = (entry.folder for entries in batch.list_reports(self.out).values() for entry in entries if entry.files)
        source = (folder for folder in listed if digest in KeptReport.find(self.out, folder).manifest.hashes.values())
        text = (
            f"“{path.name}” was left out, as it is a results workbook that reportgen wrote. Drop the files behind it."
        )
        return Note(text, next(source, None))

    def _make(self, run: Run, roles: Mapping[Path, Role], config: Config | None) -> None:
        companions: dict[Path | str, dict[str, SettingValue]] = defaultdict(dict)
        for path, role in roles.items():
            if role.kind in ("costs_file", "outcomes_file"):
                for served in role.serves or [str(role.folder)]:
                    companions[served][role.kind] = str(path)
        studies = {path: role for path, role in roles.items() if role.kind == "report"}
        earlier = [each for each in companions if isinstance(each, str)]
        run.total = len(studies) + len(earlier)

        def advance(progress: batch.Progress) -> None:
            run.advance(progress)
            if progress.entry:
                run.entries[progress.entry.folder] = progress.entry

        def report_on(paths: list[Path], period: str | None, overrides: Mapping[str, SettingValue]) -> None:
            options = batch.Options(period, config=config, overrides=overrides, is_dropped=True)
            run.take(batch.run(paths, self.out, options, self._builders, advance))

        # Earlier months go first, so that the later ones can tell how they turned out.
        for folder in earlier:
            again = partial(batch.rerun, overrides=companions[folder], config=config, progress=run.advance)
            run.take(again(self.out, folder, self._builders))
        together: dict[str | None, list[Path]] = defaultdict(list)
        for dropped, role in studies.items():
            path = dropped.rename(dropped.with_name(role.name)) if role.name else dropped
            if role.folder:
                report_on([path], role.period, self._taken_over(role.folder, path) | companions[dropped])
                self._withdraw_if_replaced(role.folder, path, run)
            elif companions[dropped]:
                report_on([path], role.period, companions[dropped])
            else:
                together[role.period].append(path)
        for period in sorted(together, key=lambda each: each or ""):
            report_on(together[period], period, {})

    def _taken_over(self, folder: str, path: Path) -> dict[str, SettingValue]:
        """A correction under another name is of another series, so it is handed all that the report was told."""
        report = KeptReport.find(self.out, folder)
        recipe, beside = report.manifest.recipe, path.with_name(CONFIG_NAME)
        settings = {key: value for key, value in recipe.settings.items() if key not in report.companions}
        if settings and not beside.exists():
            beside.write_text(batch.series_toml(path.name, settings), encoding="utf-8")
        return {**recipe.overrides, **report.companions}

    def _withdraw_if_replaced(self, folder: str, path: Path, run: Run) -> None:
        """A report with figures never gives way to one without."""
        made = (each for each in run.entries.values() if each.workbook == path.name and each.files)
        has_figures = KeptReport.find(self.out, folder).manifest.has_figures
        if any(each.status == "ok" or not has_figures for each in made):
            batch.withdraw(self.out, folder)
