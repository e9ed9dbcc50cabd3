"""What goes into one build and what comes out. Both can be pickled."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from reportgen.model.finding import Finding
from reportgen.model.fingerprint import Fingerprint
from reportgen.model.past import Past
from reportgen.model.plan import Plan
from reportgen.model.settings import SettingValue
from reportgen.model.what_if import Changes

OUTPUT_FILES = {
    "json": "results.json",
    "html": "report.html",
    "pdf": "report.pdf",
    "docx": "report.docx",
    "xlsx": "results.xlsx",
}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
INPUT_SUFFIXES = (*WORKBOOK_SUFFIXES, *TABLE_SUFFIXES)
MAX_FILE_BYTES = 250 * 2**20  # of a workbook
MAX_TABLE_BYTES = 2 * 2**30
MAIN = "main"  # the role of the file that a report is named after; a companion's role is its setting

Status = Literal["ok", "refused", "failed"]
Content = bytes | Path  # a large file stays on its disk


def bytes_of(content: Content) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content


def size_of(content: Content) -> int:
    return content.stat().st_size if isinstance(content, Path) else len(content)


def sha256(content: Content) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Period:
    """An earlier period's report."""

    period: str
    series: str
    input_sha256: str
    fingerprint: Fingerprint | None  # None where there were neither cases nor counts
    analyses: tuple[Past, ...]
    is_current: bool = True  # or else a later file for that period gave no figures, and this is its last good report


@dataclass(frozen=True)
class InputFile:
    name: str
    data: Content

    def in_memory(self) -> Self:
        return replace(self, data=bytes_of(self.data))


@dataclass(frozen=True)
class Job:
    name: str  # of the main file
    data: Content
    date: datetime
    outputs: frozenset[str] = frozenset(OUTPUT_FILES)
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # the Settings sheet outranks these
    overrides: Mapping[str, SettingValue] = field(default_factory=dict, kw_only=True)  # these outrank the workbook
    last_plan: Plan | None = field(default=None, kw_only=True)  # the series' latest, which yields to all that is stated
    companions: Mapping[str, InputFile] = field(default_factory=dict, kw_only=True)  # by costs_file or outcomes_file
    changes: Changes = field(default_factory=Changes)
    period: str | None = None
    series: str = ""  # from the file's name; a Series setting outranks it
    earlier: tuple[Period, ...] = ()  # of any series; the build picks its own
    templates: Mapping[str, str] = field(default_factory=dict)
    logo: str | None = None  # a data: URL
    spare_core: bool = False  # print the PDF in a second process; the bytes are the same
    scratch: Path | None = None  # an empty folder, where large outputs may be written and given back as paths
    lead: tuple[str, str | None] | None = None  # the scenario and model that page one was about, and must stay about
    hashes: Mapping[str, str] = field(default_factory=dict)  # of `files`, where the caller has worked them out
    neighbours: tuple[InputFile, ...] = ()  # workbooks beside the main file, to offer if it has no costs

    @property
    def file(self) -> InputFile:
        return InputFile(self.name, self.data)

    @property
    def files(self) -> dict[str, InputFile]:
        """By role."""
        return {MAIN: self.file, **self.companions}

    @property
    def size(self) -> int:
        return sum(size_of(file.data) for file in self.files.values())

    def in_memory(self) -> Self:
        """For a worker that shares no disk. Raises OSError."""
        neighbours = []
        for file in self.neighbours:
            with suppress(OSError):
                neighbours.append(file.in_memory())
        return replace(
            self,
            data=bytes_of(self.data),
            companions={role: file.in_memory() for role, file in self.companions.items()},
            neighbours=tuple(neighbours),
            scratch=None,
        )


@dataclass(frozen=True)
class Outcome:
    """`failed` means that the figures may be right but a file that was asked for is missing."""

    status: Status
    headline: str
    findings: tuple[Finding, ...]
    files: Mapping[str, Content]  # any path is in the job's `scratch`
    series: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)  # all that applied, by name
    plan: Plan | None = None
    printer: str | None = None  # what printed the PDF
    fingerprint: Fingerprint | None = None
