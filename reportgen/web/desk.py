"""The work behind the page: runs in the background, and questions to the worker that keeps a study."""

import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from werkzeug.exceptions import BadRequest, HTTPException, UnprocessableEntity

from reportgen import batch
from reportgen.batch.config import Config, merged
from reportgen.batch.executor import Value
from reportgen.model.job import Job
from reportgen.model.settings import SettingValue
from reportgen.web import uploads, worker
from reportgen.web.reports import KeptReport


@dataclass
class Run:
    names: list[str]
    entries: list[batch.Entry] = field(default_factory=list)
    note: str | None = None
    problems: Sequence[str] = ("The run stopped on a fault of reportgen's own. Its terminal has the details.",)
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, progress: batch.Progress) -> None:
        self.note = progress.note
        if progress.entry:
            self.entries.append(progress.entry)

    @property
    def only_report(self) -> batch.Entry | None:
        is_alone = self.ended.is_set() and len(self.entries) == 1 and not self.problems
        return self.entries[0] if is_alone and self.entries[0].files else None


class Desk:
    """No workbook is read in this process, so none can bring the server down."""

    def __init__(self, out: Path, config: Path | None) -> None:
        self.out, self._config = out.absolute(), config
        if config:
            batch.load_config(config)
        self.out.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.runs: dict[str, Run] = {}
        self.private_folder = Path(tempfile.mkdtemp(prefix="reportgen-"))
        self._builders, self._keeper = batch.Processes(), batch.Processes(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._builders.close()
        self._keeper.close()
        shutil.rmtree(self.private_folder, ignore_errors=True)

    def start(self, files: Sequence[uploads.Upload], options: batch.Options) -> str:
        """Gives the run's key in `runs`."""
        options = replace(options, config=self._fresh_config())
        key = secrets.token_hex(8)
        folder = self.private_folder / key
        folder.mkdir()
        try:
            paths = uploads.save(files, folder)
        except Exception:
            shutil.rmtree(folder)
            raise
        self.runs[key] = run = Run([path.name for path in paths])
        threading.Thread(target=self._complete, args=(run, paths, options, folder), daemon=True).start()
        return key

    def ask(self, question: Callable[[Job], Value], job: Job) -> Value:
        answer = batch.result_of(self._keeper.submit(question, job))
        if isinstance(answer, batch.Fault):
            raise UnprocessableEntity(f"{answer.finding.message} {answer.finding.fix}")
        return answer

    def answers_in(self, report: KeptReport) -> dict[str, SettingValue]:
        """The settings of a report that neither its workbook nor the page's configuration gives."""
        config, manifest = self._fresh_config(), report.manifest
        sections = [each for each in config.sections if each.covers(manifest.workbook)] if config else []
        configured = merged(sections).settings
        return {key: value for key, value in manifest.recipe["settings"].items() if configured.get(key) != value}

    def _fresh_config(self) -> Config | None:
        """Read each time, so that an edit needs no restart."""
        try:
            return batch.load_config(self._config) if self._config else None
        except batch.ConfigError as error:
            raise BadRequest(str(error)) from None

    def _complete(self, run: Run, paths: list[Path], options: batch.Options, folder: Path) -> None:
        try:
            summary = batch.run(paths, self.out, options, self._builders, run.advance)
            run.entries, run.problems = list(summary.entries.values()), summary.problems
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            run.ended.set()
        if (entry := run.only_report) and entry.status == "ok":
            # While the user reads the report, get ready for a what-if. Any fault shows when one is asked for.
            with suppress(HTTPException):
                self.ask(worker.what_if, KeptReport.find(self.out, entry.folder).job())
