"""What the worker hands to the what-if page. Plain values, ready to show."""

from dataclasses import dataclass

from reportgen.model.finding import Finding
from reportgen.model.what_if import Changes

CAPACITY = "capacity"


@dataclass(frozen=True)
class Field:
    key: str
    name: str
    given: str  # by the workbook
    typed: str

    @property
    def is_changed(self) -> bool:
        return self.typed != self.given


@dataclass(frozen=True)
class Figure:
    name: str
    before: str
    after: str
    change: str


@dataclass(frozen=True)
class Stretch:
    """The probabilities that lead to one action."""

    action: int
    start: float
    width: float


@dataclass(frozen=True)
class Effect:
    """On one analysis."""

    title: str
    rule: str
    figures: list[Figure]
    decided_otherwise: str | None
    actions: tuple[str, ...]
    stretches: tuple[list[Stretch], list[Stretch]]  # before and after


@dataclass(frozen=True)
class WhatIf:
    costs: list[Field]
    capacity: Field | None
    changes: Changes
    notes: tuple[str, ...]
    findings: list[Finding]  # those that the changes brought
    refused: bool
    effects: list[Effect]
    not_shown: int
