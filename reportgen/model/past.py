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
    # The first release stored none of the rest.
    fixed_costs: tuple[str | None, ...] = ()  # in place of `costs` where some differ by case, which are None
    actions: tuple[str, ...] = ()
    per_action: tuple[int, ...] = ()
    band_actions: tuple[int, ...] = ()  # of three or more actions, in rising p
    band_edges: tuple[float, ...] = ()  # between them
    score_cut_off: float | None = None
    budget: str | None = None  # an exact fraction, like the next
    spend_on_each: str | None = None
    limited_action: int = 0
    advice: str | None = None
    unfair: str | None = None
    realised_on_usable: float | None = None  # what `expected_on_known` was held against
    baseline: str | None = None  # page one's saving, and the kind of alternative that it was against
    baseline_action: int | None = None
    saving: float | None = None
    saving_margin: float | None = None
    saving_basis: str | None = None
    saving_verdict: str | None = None

    @property
    def limit(self) -> Capacity | None:
        return Capacity(Fraction(self.capacity), self.capacity_is_share) if self.capacity else None

    @property
    def rates(self) -> tuple[Fraction, ...]:
        return tuple(map(Fraction, self.base_rates))

    @property
    def matrices(self) -> dict[str, tuple[Fraction | None, ...]]:
        """The costs by segment, with None for one that differs by case. A single matrix has an empty name."""
        costs = tuple(None if text is None else Fraction(text) for text in self.costs or self.fixed_costs)
        names = self.segments or ("",)
        size = len(costs) // len(names)
        return {name: costs[index * size : (index + 1) * size] for index, name in enumerate(names) if costs}
