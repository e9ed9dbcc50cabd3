"""manifest.json: what a report was made from, and what was written."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from reportgen.model.finding import Severity
from reportgen.model.fingerprint import Fingerprint
from reportgen.model.job import MAIN, InputFile, Job, Period, Status, sha256
from reportgen.model.plan import Origin, Plan
from reportgen.model.what_if import Changes

MANIFEST = "manifest.json"
FORMAT = 2
GENERATOR = "reportgen"
INPUT_FOLDER = "input"

Json = dict[str, Any]


class BadManifest(ValueError):
    """Says why a manifest cannot be used."""


@dataclass(frozen=True)
class Remark:
    """An error or a warning, as the index and the log show it."""

    code: str
    severity: Severity
    text: str
    is_question: bool = False


@dataclass(frozen=True)
class KeptFile:
    name: str  # as it came
    path: str  # within the report's folder
    sha256: str


@dataclass(frozen=True)
class StoredPlan(Plan):
    """A plan, in types that a decoder can follow."""

    values: Mapping[str, Any] = field(default_factory=dict)
    origins: Mapping[str, Origin] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan | None) -> "StoredPlan | None":
        return cls(plan.values, plan.origins) if plan else None


@dataclass(frozen=True)
class Recipe:
    """All that shapes a report besides its files and its date. Of the same files, equal recipes need no new report."""

    version: str
    outputs: tuple[str, ...]
    settings: Mapping[str, Any]
    changes: Changes
    templates: Mapping[str, str]  # the SHA-256 of each, as of the logo
    logo: str | None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    history: str = ""  # see `history_mark`
    repeats: tuple[str, ...] = ()  # the earlier periods that had the very same file
    neighbours: tuple[str, ...] = ()  # the name and size of each workbook that was tried for a file without costs
    series: str = field(default="", compare=False)
    earlier: tuple[Period, ...] = field(default=(), compare=False)
    last_plan: StoredPlan | None = field(default=None, compare=False)
    lead: tuple[str, str | None] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Legacy:
    """What a report hands on to its series besides its plan, since no later run may be given it again."""

    beside: Mapping[str, Any] = field(default_factory=dict)  # the settings of the reportgen.toml in its inbox
    dropped: Mapping[str, Any] = field(default_factory=dict)  # those of one that was dropped on the page
    answers: tuple[str, ...] = ()  # the overrides that stay with this very file
    files: tuple[str, ...] = ()  # the roles of the files that no configuration names


@dataclass(frozen=True)
class Manifest:
    workbook: str
    folder: str  # within the output folder, where it was first put
    period: str | None
    series: str
    created: str
    status: Status
    headline: str
    remarks: tuple[Remark, ...]
    input_sha256: str | None  # None where the file could not be read
    inputs: Mapping[str, KeptFile]  # by role
    outputs: Mapping[str, str]  # the SHA-256 of each file
    settings: Mapping[str, str]  # all that applied, the workbook's own too
    recipe: Recipe
    versions: Mapping[str, str]  # empty where no build came to its end
    printer: str | None = None
    contents: Mapping[str, str] = field(default_factory=dict)  # of each Office file; see `integrity.contents_mark`
    plan: StoredPlan | None = None  # of a report without figures, only the answers that it was given
    legacy: Legacy = Legacy()
    fingerprint: Fingerprint | None = None
    figures: str = ""  # a hash of all that later periods take from it
    what_if_of: str | None = None  # a folder

    @property
    def created_at(self) -> datetime:
        return datetime.fromisoformat(self.created)

    @property
    def hashes(self) -> dict[str, str]:
        """Of every file in the folder, by its path there."""
        return {**{file.path: file.sha256 for file in self.inputs.values()}, **self.outputs}

    @property
    def input_hashes(self) -> dict[str, str]:
        return {role: file.sha256 for role, file in self.inputs.items()}

    @property
    def has_figures(self) -> bool:
        """A report that only lacks its PDF has them."""
        return bool(self.versions) and self.status != "refused"

    @property
    def is_what_if(self) -> bool:
        return self.what_if_of is not None

    @property
    def basis(self) -> str:
        """A hash of the files and of all that was stated. A what-if has that of the report that it was made from."""
        return mark([self.input_hashes, self.recipe.settings, self.recipe.overrides])

    def has_remark(self, *codes: str) -> bool:
        return any(remark.code in codes for remark in self.remarks)

    def to_bytes(self) -> bytes:
        return json_bytes({"format": FORMAT, "generator": GENERATOR, **vars(self)})


@dataclass(frozen=True)
class Kept:
    """A report on the disk."""

    folder: Path
    manifest: Manifest

    def paths(self, role: str) -> tuple[str, ...]:
        """The kept copy of an input, if there is one."""
        file = self.manifest.inputs.get(role)
        return (str(self.folder.absolute() / file.path),) if file else ()

    @property
    def main(self) -> Path:
        return self.folder / self.manifest.inputs[MAIN].path

    def job(self) -> Job:
        """The job that the report was made by, for its results.json alone."""
        manifest, recipe = self.manifest, self.manifest.recipe
        files = {role: InputFile(file.name, Path(*self.paths(role))) for role, file in manifest.inputs.items()}
        return Job(
            manifest.workbook,
            files.pop(MAIN).data,
            manifest.created_at,
            frozenset({"json"}),
            recipe.settings,
            recipe.changes,
            manifest.period,
            recipe.series,
            recipe.earlier,
            overrides=recipe.overrides,
            last_plan=recipe.last_plan,
            companions=files,
            lead=recipe.lead,
            hashes=manifest.input_hashes,
        )


def json_bytes(value: object) -> bytes:
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return msgspec.json.format(text.encode(errors="replace"), indent=2) + b"\n"


def mark(value: object) -> str:
    """A short hash, by which plain values are compared later."""
    return sha256(json.dumps(value, sort_keys=True).encode())[:16]


def history_mark(figures: Iterable[tuple[str | None, str]]) -> str:
    """Of each earlier period of the series with its `figures`."""
    return sha256(repr(sorted(set(figures))).encode())[:16]


@dataclass(frozen=True)
class _Head:
    format: int
    generator: str


def read_manifest(folder: Path) -> Manifest:
    damaged = BadManifest(f"{MANIFEST} is damaged, or is not reportgen's")
    try:
        data = (folder / MANIFEST).read_bytes()
        head = msgspec.json.decode(data, type=_Head)
        if head.generator != GENERATOR:
            raise damaged
        if head.format > FORMAT:
            raise BadManifest(f"{MANIFEST} comes from a later release of reportgen")
        if head.format < FORMAT:
            from reportgen.batch.format_1 import upgraded

            data = upgraded(data)
        manifest = msgspec.json.decode(data, type=Manifest)
        manifest.created_at  # noqa: B018 (shows now, and not in the midst of a run, that it is a time)
    except BadManifest:
        raise
    except OSError as error:
        raise BadManifest(f"{MANIFEST} cannot be read ({error.strerror})") from None
    except (ValueError, KeyError, TypeError):
        raise damaged from None
    if not all(map(_stays_inside, [manifest.workbook, manifest.folder, manifest.what_if_of or "", *manifest.hashes])):
        raise damaged
    return manifest


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except BadManifest:
        return None


def kept_in(folder: Path) -> Kept | None:
    manifest = manifest_in(folder)
    return Kept(folder, manifest) if manifest else None


def kept_at(path: Path) -> Kept | None:
    """The report whose main input this is."""
    path = path.absolute()
    kept = kept_in(path.parent.parent) if path.parent.name == INPUT_FOLDER else None
    return kept if kept and MAIN in kept.manifest.inputs and kept.main == path else None


def _stays_inside(name: str) -> bool:
    return not PurePosixPath(name).anchor and not Path(name).anchor and ".." not in name.replace("\\", "/").split("/")
