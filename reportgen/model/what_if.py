"""A what-if, as it is asked for and as it was applied."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Literal

from reportgen.model.settings import Capacity


@dataclass(frozen=True)
class Changes:
    """What is asked for, with the values as typed. `Changes(**stored)` reads back what any release stored."""

    costs: Mapping[str, str] = field(default_factory=dict)  # by `scenario.matrix.cost` positions, as in `0.0.2`
    capacity: str | None = None  # an empty text lifts the limit
    budget: str | None = None  # likewise
    drivers: Mapping[str, str] = field(default_factory=dict)  # by cell, as in `Inputs!B3`
    name: str = field(default="", compare=False)  # a few words for a folder and a list, as in `FN 10, capacity 5`

    @property
    def typed(self) -> dict[str, str]:
        """Every text by its key, where a limit's key is its name."""
        limits = {"capacity": self.capacity, "budget": self.budget}
        return {**self.drivers, **self.costs, **{key: text for key, text in limits.items() if text is not None}}

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Change:
    """One input that a what-if changed. A cost has the workbook's sign, and a limit of None is no limit."""

    name: str
    old: Fraction | Capacity | None
    new: Fraction | Capacity | None
    kind: Literal["cost", "driver", "capacity", "budget"] = "cost"
    scenarios: tuple[str, ...] = ()  # those whose costs it moved; page one is about one of them
    is_percent: bool = False  # of a driver, as its cell shows it
