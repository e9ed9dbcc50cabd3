"""What the reader found: costs, cases and counts, each value with its cell."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.model.finding import Finding
from reportgen.model.place import Place
from reportgen.model.plan import Plan
from reportgen.model.settings import Settings
from reportgen.model.what_if import Change

if TYPE_CHECKING:
    from reportgen.model.column import Column

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]
Count = int | Fraction
T = TypeVar("T")

UNKNOWN = -1
ACTION_NAMES = ("Act", "Do not act")


class Four(NamedTuple, Generic[T]):
    """Something for each outcome of a decision between two actions."""

    tp: T
    fp: T
    fn: T
    tn: T


OUTCOME_NAMES = Four("true positive", "false positive", "false negative", "true negative")


def exact(number: float) -> Fraction:
    """The decimal that Excel holds for a number: 15 significant digits."""
    return Fraction(f"{number:.15g}")


def as_count(number: Fraction) -> Count:
    return int(number) if number.denominator == 1 else number


def complement(p: Floats) -> Floats:
    """1 − p as the decimal it is. Plain subtraction keeps only ten digits of 1 − 0.999999."""
    return np.round(1 - p, 15)


@dataclass(frozen=True)
class Amount:
    """A cost (a benefit is a negative one) or a count. Without a place it was assumed, or changed by the user."""

    value: Fraction
    place: Place | None = None
    label: str = ""
    formula: str | None = None
    items: tuple[Amount, ...] = ()
    changed_from: Fraction | None = None
    stated: str | None = None  # the plan's formula for it, with its sign as a cost; `formula` is its cell's own
    live: str | None = None  # the same on nothing but the scenario's drivers and the cases' columns


@dataclass(frozen=True, eq=False)
class CaseAmounts:
    """An amount for each row of the cases, from a column or from a formula on columns."""

    values: Floats
    place: Place | None = None
    label: str = ""
    stated: str | None = None  # as in Amount
    live: str | None = None


Cost = Amount | CaseAmounts


@dataclass(frozen=True)
class Action:
    name: str
    if_event: Cost
    if_not: Cost


@dataclass(frozen=True)
class Matrix:
    """What each action costs. Of two actions, the positive one comes first."""

    name: str
    actions: tuple[Action, ...]
    given_as_benefits: bool = False

    @classmethod
    def of(cls, costs: Sequence[Cost | Fraction], actions: Sequence[str] = ACTION_NAMES, name: str = "") -> Matrix:
        """From costs in the order of `costs` below. Actions beyond the names given go unnamed."""
        held = [Amount(cost) if isinstance(cost, Fraction) else cost for cost in costs]
        return cls(name, tuple(map(Action, chain(actions, repeat("")), held[0::2], held[1::2])))

    @property
    def costs(self) -> tuple[Cost, ...]:
        """Action by action; for two actions that is TP, FP, FN, TN."""
        return tuple(cost for action in self.actions for cost in (action.if_event, action.if_not))

    @cached_property
    def fixed(self) -> tuple[Fraction, ...] | None:
        """The costs as numbers, unless any differs by case."""
        values = tuple(cost.value for cost in self.costs if isinstance(cost, Amount))
        return values if len(values) == len(self.costs) else None

    @property
    def four(self) -> Four[Fraction] | None:
        """The fixed costs of two actions, by name."""
        return Four(*self.fixed) if self.fixed and len(self.actions) == 2 else None


@dataclass(frozen=True, eq=False)
class Driver:
    """A typed cell that the formulas of a scenario's costs rest on."""

    place: Place
    label: str
    value: Fraction
    number_format: str | None
    # The scenario with this cell at another value, or None where a formula then gives an error.
    scenario_at: Callable[[float], Scenario | None]


@dataclass(frozen=True, eq=False)
class Scenario:
    """One set of costs: a single matrix, or one for each segment with the segment of each case."""

    name: str
    matrices: tuple[Matrix, ...]
    segment_of: Ints | None = None
    spend: Cost | None = None  # what the limited action lays out on one case; it is part of the costs already
    limited_action: int = 0  # the action that a capacity or a budget limits
    drivers: tuple[Driver, ...] = ()
    is_lead: bool = False  # the one in force, which page one is about

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(action.name for action in self.matrices[0].actions)

    @property
    def fixed(self) -> tuple[Fraction, ...] | None:
        return self.matrices[0].fixed if self.segment_of is None else None

    @property
    def costs_as_text(self) -> tuple[str, ...] | None:
        """Every matrix's exact costs, as the history keeps them, unless any differs by case."""
        return tuple(str(cost) for matrix in self.matrices for cost in matrix.fixed or ()) or None


@dataclass(frozen=True, eq=False)
class Scores:
    """One model's probability of the event for each row, or its raw scores, which only rank the cases."""

    name: str
    values: Floats
    place: Place | None = None
    likelier: Literal["higher", "lower"] | None = None  # set for raw scores, which stay in their own units
    from_outcomes: bool = False  # the rows' own rates of events, which those outcomes cannot test


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column that the results are broken down by."""

    heading: str
    names: tuple[str, ...]
    group_of: Ints
    place: Place | None = None


@dataclass(frozen=True)
class Join:
    """How outcomes that were kept apart met the cases."""

    place: Place
    matched: int
    cases_without_outcome: int
    outcomes_without_case: int


@dataclass(frozen=True, eq=False)
class Cases:
    """Columns with one value for each row. A row is one case, unless `counts` says how many it stands for."""

    models: tuple[Scores, ...]
    outcomes: Ints  # 1, 0 or UNKNOWN; all UNKNOWN where `events` is given
    source_rows: Ints
    ids: Column | None = None
    columns: tuple[Column, ...] = ()
    scenario_of: Ints | None = None
    counts: Ints | None = None
    events: Floats | None = None  # how many of a row's cases had the event; NaN where that is not known
    current: Ints | None = None  # today's action for each row, as a position among the actions
    acted: Mask | None = None  # whether the positive action was really taken
    groups: tuple[Grouping, ...] = ()
    join: Join | None = None
    sheets: tuple[str, ...] = ()  # with `sheet_of`, where the rows come from several sheets
    sheet_of: Ints | None = None

    def __len__(self) -> int:
        return len(self.outcomes)

    def row_of(self, index: int) -> str:
        sheet = "" if self.sheet_of is None else f"{self.sheets[self.sheet_of[index]]} "
        return f"{sheet}row {self.source_rows[index] + 1}"

    def name_of(self, index: int) -> str:
        return (self.ids and self.ids.text_at(index)) or self.row_of(index)


@dataclass(frozen=True)
class Counts:
    """One model's confusion counts, which need not be whole."""

    model: str
    amounts: Four[Amount]
    scenario: str | None = None
    cut_off: float | None = None  # where they are the cheapest row, in hindsight, of a table of counts by cut-off

    @property
    def confusion(self) -> Four[Count]:
        return Four(*(as_count(amount.value) for amount in self.amounts))


@dataclass(frozen=True)
class Use:
    """A cell or column and what it was taken to mean. An ignored one has no `role`."""

    place: Place
    label: str
    role: str | None
    value: str = ""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    count: int
    first_rows: tuple[int, ...]


@dataclass(frozen=True)
class TableReading:
    """How one table was read."""

    kind: str
    place: Place
    uses: tuple[Use, ...]
    rows_used: int | None = None
    left_out: tuple[LeftOut, ...] = ()
    hidden_rows: int = 0

    @property
    def rows_found(self) -> int:
        return (self.rows_used or 0) + sum(each.count for each in self.left_out)


@dataclass(frozen=True)
class Terms:
    """The business's own words, where the workbook or the settings give them."""

    event: str | None = None
    case: str = "case"
    currency: str | None = None


@dataclass(frozen=True)
class Study:
    """A workbook as read. A refused one keeps its findings and the tables that were found."""

    scenarios: tuple[Scenario, ...] = ()
    cases: Cases | None = None
    counts: tuple[Counts, ...] = ()
    settings: Settings = field(default_factory=Settings)
    terms: Terms = field(default_factory=Terms)
    tables: tuple[TableReading, ...] = ()
    findings: tuple[Finding, ...] = ()
    changes: tuple[Change, ...] = ()
    plan: Plan = field(default_factory=Plan)

    @property
    def refused(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)
