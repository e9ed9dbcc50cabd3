"""A what-if as it is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Changes:
    """A what-if. Costs are keyed by `scenario.matrix.cost` positions, as in `0.0.2`; values are as typed."""

    costs: Mapping[str, str] = field(default_factory=dict)
    capacity: str | None = None  # an empty text lifts the limit
