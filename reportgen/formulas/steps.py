"""The record of a calculation: each cell's value, and what was read to get it."""

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Protocol

from reportgen.formulas.tree import Call
from reportgen.formulas.values import Blank, Incalculable, Value
from reportgen.model.column import Column
from reportgen.model.place import Place
from reportgen.model.study import Floats

MAX_VARIED_ROWS = 5_000  # a break-even takes dozens of calculations


class CaseColumns(Protocol):
    """The cases that `[@...]` refers to. Both lookups raise Refused. It must be hashable."""

    def __len__(self) -> int: ...

    def column(self, name: str) -> Column: ...

    def numbers(self, name: str) -> Floats:
        """With typed numbers such as "$1,200" parsed."""

    def row_place(self, index: int) -> Place: ...


# A cell or a stretch of one column, or a slow part of a stated formula.
Key = Place | tuple[Call, CaseColumns | None]


class Role(Flag):
    """What a formula reads a cell for."""

    AMOUNT = auto()
    CASES = auto()  # a column of the cases
    KEY = auto()  # it only chooses: a scenario's number, a lookup's key, the digits to round to
    TABLE = auto()  # a lookup may give it
    FROZEN = auto()  # the formula could not be calculated, and does not follow it


@dataclass(eq=False)
class Step:
    """A cell, a stretch of one column, or a part of a stated formula."""

    value: Value = field(default_factory=Blank)
    formula: str | None = None
    reads: dict[Key, Role] = field(default_factory=dict)
    gaps: list[Place] = field(default_factory=list)
    keys: list[Place] = field(default_factory=list)  # the edge of a table that VLOOKUP or HLOOKUP searches
    unmatched: list[tuple[str, str]] = field(default_factory=list)  # a heading, and a text that no case has there
    used_library: bool = False
    library_rows: int = 0  # for which the library was called, one by one
    is_new: bool = False  # the value is not the saved one
    kept_because: Incalculable | None = None  # why the saved value stands

    @property
    def is_too_slow_to_vary(self) -> bool:
        return self.library_rows > MAX_VARIED_ROWS

    def clear(self) -> None:
        """Forgets an attempt that was given up."""
        self.formula, self.reads, self.gaps, self.keys = None, {}, [], []

    def note(self, key: Key, role: Role) -> None:
        self.reads[key] = self.reads.get(key, role) | role
