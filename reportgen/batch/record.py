"""From what a build gave, or why it gave nothing, to a report folder."""

import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from reportgen.batch.catalogue import Entry
from reportgen.batch.companions import OUTCOMES
from reportgen.batch.history import Results
from reportgen.batch.index import index_page
from reportgen.batch.inheritance import answers_plan
from reportgen.batch.integrity import contents_mark
from reportgen.batch.manifest import INPUT_FOLDER, KeptFile, Manifest, Remark, StoredPlan
from reportgen.batch.names import kept_name
from reportgen.batch.preparation import Prepared, stamp_of
from reportgen.batch.store import Store, discard, flush, write
from reportgen.model.finding import Finding
from reportgen.model.job import MAIN, OUTPUT_FILES, Content, Job, Outcome, Status, bytes_of, sha256
from reportgen.model.version import VERSION
from reportgen.pipeline import NO_COSTS, build
from reportgen.render.results_file import ResultsFile

_LIBRARIES = ("babel", "formualizer", "jinja2", "numpy", "polars", "python-calamine", "python-docx", "xlsxwriter")


@dataclass(frozen=True)
class Built:
    outcome: Outcome
    versions: Mapping[str, str]

    @property
    def has_figures(self) -> bool:
        return bool(self.versions) and self.outcome.status != "refused"

    @property
    def results(self) -> bytes:
        return bytes_of(self.outcome.files[OUTPUT_FILES["json"]])


def build_and_sign(job: Job) -> Built:
    """Runs in the worker, which on a cluster may have other libraries than the caller."""
    outcome = build(job)
    return Built(outcome, _versions(outcome.printer))


@cache
def _versions(printer: str | None) -> dict[str, str]:
    import platform
    from importlib.metadata import version

    libraries = sorted([*_LIBRARIES, printer.lower()] if printer else _LIBRARIES)
    return {"reportgen": VERSION, "python": platform.python_version(), **{name: version(name) for name in libraries}}


def not_built(
    job: Job, status: Status, findings: Sequence[Finding], headline: str = "No report could be made."
) -> Built:
    """The files of a report that has no build behind it."""
    files = {OUTPUT_FILES["json"]: bytes(ResultsFile(job.name, findings))}
    if "html" in job.outputs:
        entry = Entry(job.name, job.period, "", status, headline, remarks_of(findings), job.date.isoformat())
        files[OUTPUT_FILES["html"]] = index_page({job.period: [entry]}, f"Not reported: {job.name}")
    return Built(Outcome(status, headline, tuple(findings), files, job.series), {})


def remarks_of(findings: Sequence[Finding]) -> tuple[Remark, ...]:
    return tuple(
        Remark(each.code, each.severity, f"{each.message} {each.fix}".strip(), each.question is not None)
        for each in findings
        if each.severity != "note"
    )


class Draft:
    """A report folder while it is put together. Whatever writes may raise OSError."""

    def __init__(self, store: Store, prepared: Prepared) -> None:
        self.prepared, self._store = prepared, store
        job = prepared.job
        self._inputs = {
            role: KeptFile(file.name, _kept_path(role, file.name), job.hashes[role])
            for role, file in job.files.items()
            if role in job.hashes
        }
        self._staged: Path | None = None
        self.scratch: Path | None = None

    def make_scratch(self) -> None:
        if any(isinstance(file.data, Path) for file in self.prepared.job.files.values()):
            self.scratch = self._store.stage().absolute()

    def keep_inputs(self) -> Path:
        """Best while a worker builds, since a large file takes a while."""
        if self._staged:
            return self._staged
        staged = self._store.stage()
        try:
            for role, kept in self._inputs.items():
                _put(staged / kept.path, self.prepared.job.files[role].data)
                if role == OUTCOMES and (stamp := self.prepared.stamps.get(role)):
                    os.utime(staged / kept.path, ns=(stamp[1], stamp[1]))  # Later runs then need not read the file.
        except OSError:
            discard(staged)
            raise
        self._staged = staged
        return staged

    def changed_input(self) -> str | None:
        """A large file that is no longer as it was hashed."""
        for role, file in self.prepared.job.files.items():
            if isinstance(file.data, Path) and role in self._inputs:
                is_as_it_was = file.data.exists() and stamp_of(file.data) == self.prepared.stamps.get(role)
                if not is_as_it_was:
                    return file.name
        return None

    def publish(self, built: Built) -> None:
        """Raises InTheWay too."""
        staged, files = self.keep_inputs(), dict(sorted(built.outcome.files.items()))
        large = {name: content.replace(staged / name) for name, content in files.items() if isinstance(content, Path)}
        with ThreadPoolExecutor(1) as beside:
            flushed = beside.map(flush, large.values())
            for name, content in files.items():
                if isinstance(content, bytes):
                    write(staged / name, content)
            manifest = self._manifest(built, files | large, staged)
            list(flushed)
        self._staged = None
        self._store.publish(staged, manifest)

    def discard(self) -> None:
        for folder in filter(None, (self._staged, self.scratch)):
            discard(folder)

    def _manifest(self, built: Built, files: Mapping[str, Content], staged: Path) -> Manifest:
        prepared, outcome, job = self.prepared, built.outcome, self.prepared.job
        plan = outcome.plan if built.has_figures else answers_plan(prepared.answers)
        everything = {**{kept.path: staged / kept.path for kept in self._inputs.values()}, **files}
        return Manifest(
            workbook=job.name,
            folder=prepared.task.folder,
            period=job.period,
            series=outcome.series if built.has_figures else prepared.series,
            created=job.date.isoformat(),
            status=outcome.status,
            headline=outcome.headline,
            remarks=remarks_of(outcome.findings),
            input_sha256=job.hashes.get(MAIN),
            inputs=self._inputs,
            outputs={name: sha256(content) for name, content in files.items()},
            settings=dict(outcome.settings),
            recipe=prepared.recipe(any(finding.code == NO_COSTS for finding in outcome.findings)),
            versions=built.versions,
            printer=outcome.printer,
            contents={name: found for name, content in everything.items() if (found := contents_mark(name, content))},
            plan=StoredPlan.of(plan),
            legacy=prepared.legacy,
            fingerprint=outcome.fingerprint,
            figures=Results.of(bytes_of(files[OUTPUT_FILES["json"]])).mark,
            what_if_of=prepared.task.what_if_of,
        )


def _kept_path(role: str, name: str) -> str:
    """Companions lie in folders of their own, so that `input` as a whole is the main file."""
    subfolders = [] if role == MAIN else [role.removesuffix("_file")]
    return "/".join([INPUT_FOLDER, *subfolders, kept_name(name)])


def _put(path: Path, content: Content) -> None:
    if isinstance(content, bytes):
        write(path, content)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        flush(shutil.copyfile(content, path))
