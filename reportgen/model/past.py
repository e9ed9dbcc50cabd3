"""What a period keeps of an analysis."""

from dataclasses import dataclass
from fractions import Fraction

from reportgen.model.settings import Capacity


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
