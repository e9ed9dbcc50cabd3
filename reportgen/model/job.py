"""What goes into one build and what comes out. Both can be pickled, and neither holds a path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from reportgen.model.finding import Finding
from reportgen.model.past import Past
from reportgen.model.plan import Plan
from reportgen.model.settings import SettingValue
from reportgen.model.what_if import Changes

OUTPUT_FILES = {"json": "results.json", "html": "report.html", "pdf": "report.pdf", "xlsx": "results.xlsx"}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_FILE_BYTES = 250 * 2**20

Status = Literal["ok", "refused", "failed"]


@dataclass(frozen=True)
class Period:
    """An earlier period's report."""

    period: str
    series: str
    input_sha256: str
    data_sha256: str | None  # of the cases and counts alone; None where the workbook had neither
    analyses: tuple[Past, ...]


@dataclass(frozen=True)
class InputFile:
    name: str
    data: bytes | Path  # a large file stays on its disk


@dataclass(frozen=True)
class Job:
    name: str  # the workbook's file name
    data: bytes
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


@dataclass(frozen=True)
class Outcome:
    """`failed` means that the figures may be right but a file that was asked for is missing."""

    status: Status
    headline: str
    findings: tuple[Finding, ...]
    files: Mapping[str, bytes]
    series: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)  # all that applied, by name
    plan: Plan | None = None
