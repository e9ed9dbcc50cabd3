"""manifest.json: what a report was made from, and what was written."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.model.finding import Severity
from reportgen.model.job import Job, Period, Status
from reportgen.model.past import Past
from reportgen.model.version import VERSION
from reportgen.model.what_if import Changes

MANIFEST = "manifest.json"
FORMAT = 1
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
    outputs: Mapping[str, str]  # the SHA-256 of each file
    settings: Mapping[str, str]  # all that applied, the workbook's own too
    recipe: Json
    versions: Mapping[str, str]  # empty where no build came to its end

    @property
    def created_at(self) -> datetime:
        return datetime.fromisoformat(self.created)

    @property
    def input_file(self) -> str:
        return f"{INPUT_FOLDER}/{self.workbook}"

    @property
    def hashes(self) -> dict[str, str]:
        return {**({self.input_file: self.input_sha256} if self.input_sha256 else {}), **self.outputs}

    @property
    def has_figures(self) -> bool:
        """A report that only lacks its PDF has them."""
        return bool(self.versions) and self.status != "refused"

    @property
    def is_what_if(self) -> bool:
        return Changes(**self.recipe["changes"]) != Changes()

    def to_bytes(self) -> bytes:
        return json_bytes({"format": FORMAT, "generator": GENERATOR, **asdict(self)})

    def job(self, data: bytes) -> Job:
        """The job that gives this report's figures again."""
        return Job(
            self.workbook,
            data,
            self.created_at,
            frozenset({"json"}),
            self.recipe["settings"],
            Changes(**self.recipe["changes"]),
            self.period,
            self.recipe["series"],
            tuple(
                Period(**each | {"analyses": tuple(past_of(past, each["period"]) for past in each["analyses"])})
                for each in self.recipe["earlier"]
            ),
        )


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def json_bytes(value: Json) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"


def past_of(stored: Json, period: str) -> Past:
    values: Json = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    values["period"] = period
    return Past(**values)


def recipe_of(job: Job, earlier: Sequence[Period]) -> Json:
    """All that shapes a report besides its input and its date, as it reads back from JSON."""
    recipe = {
        "version": VERSION,
        "outputs": sorted(job.outputs),
        "settings": dict(sorted(job.settings.items())),
        "changes": {"costs": dict(job.changes.costs), "capacity": job.changes.capacity},
        "series": job.series,
        "templates": {name: sha256(source.encode()) for name, source in sorted(job.templates.items())},
        "logo": job.logo and sha256(job.logo.encode()),
        "earlier": [vars(each) | {"analyses": [vars(past) for past in each.analyses]} for each in earlier],
    }
    return dict(json.loads(json.dumps(recipe)))


def read_manifest(folder: Path) -> Manifest:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["generator"] != GENERATOR:
            raise KeyError("generator")
        if stored["format"] > FORMAT:
            raise BadManifest(f"{MANIFEST} comes from a later release of reportgen")
        values = {each.name: stored[each.name] for each in fields(Manifest)}
        manifest = replace(Manifest(**values), remarks=tuple(Remark(**each) for each in stored["remarks"]))
        manifest.job(b"")  # Shows now, and not in the midst of a run, that the recipe is whole.
        if not all(map(_stays_inside, [manifest.folder, *manifest.hashes])):
            raise KeyError("outputs")
    except BadManifest:
        raise
    except OSError as error:
        raise BadManifest(f"{MANIFEST} cannot be read ({error.strerror})") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadManifest(f"{MANIFEST} is damaged, or is not reportgen's") from None
    return manifest


def manifest_in(folder: Path) -> Manifest | None:
    try:
        return read_manifest(folder)
    except BadManifest:
        return None


def damage(folder: Path, manifest: Manifest) -> Iterator[str]:
    """A sentence for each file that is not as it was written."""
    for name, expected in manifest.hashes.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                    yield f"{name} has been changed."
        except FileNotFoundError:
            yield f"{name} is missing."
        except OSError as error:
            yield f"{name} cannot be read ({error.strerror})."


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in (*Path(name).parts, *PurePosixPath(name).parts)
