"""What goes into one build and what comes out. Both can be pickled, and neither holds a path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Literal

from reportgen.model.finding import Finding
from reportgen.model.settings import Capacity, SettingValue

OUTPUT_FILES = {"json": "results.json", "html": "report.html", "pdf": "report.pdf", "xlsx": "results.xlsx"}
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_FILE_BYTES = 250 * 2**20

Status = Literal["ok", "refused", "failed"]


@dataclass(frozen=True)
class Past:
    """What later periods need to know of one analysis. Plain values, as results.json holds them."""

    period: str
    scenario: str
    model: str | None
    rule: str
    threshold: float | None
    costs: tuple[str, ...] | None  # exact fractions, as in Matrix.costs
    cases: int | None
    positive: int | None
    mean_probability: float | None
    total: float | None  # expected cost of the cases, or the cost of the counts
    known: int
    expected_on_known: float | None
    realised: float | None
    z: float | None
    verdict: str | None
    segments: tuple[str, ...] = ()  # where `costs` holds a matrix for each
    capacity: str | None = None  # an exact fraction
    capacity_is_share: bool = False
    base_rates: tuple[str, ...] = ()  # training and population, where the scores were corrected
    currency: str | None = None

    @property
    def limit(self) -> Capacity | None:
        return Capacity(Fraction(self.capacity), self.capacity_is_share) if self.capacity else None

    @property
    def rates(self) -> tuple[Fraction, ...]:
        return tuple(map(Fraction, self.base_rates))

    @property
    def matrices(self) -> dict[str, tuple[Fraction, ...]]:
        """The costs by segment. A single matrix has an empty name, and costs by case give none."""
        if not self.costs:
            return {}
        names, costs = self.segments or ("",), tuple(map(Fraction, self.costs))
        size = len(costs) // len(names)
        return {name: costs[index * size : (index + 1) * size] for index, name in enumerate(names)}


@dataclass(frozen=True)
class Period:
    """An earlier period's report."""

    period: str
    series: str
    input_sha256: str
    data_sha256: str | None  # of the cases and counts alone; None where the workbook had neither
    analyses: tuple[Past, ...]


@dataclass(frozen=True)
class Changes:
    """A what-if. Costs are keyed by `scenario.matrix.cost` positions, as in `0.0.2`; values are as typed."""

    costs: Mapping[str, str] = field(default_factory=dict)
    capacity: str | None = None  # an empty text lifts the limit


@dataclass(frozen=True)
class Job:
    name: str  # the workbook's file name
    data: bytes
    date: datetime
    outputs: frozenset[str] = frozenset(OUTPUT_FILES)
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # the Settings sheet outranks these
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
