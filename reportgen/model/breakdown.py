"""An analysis taken apart: against today's policy, by group, by cut-off and by driver."""

from dataclasses import dataclass
from fractions import Fraction

from reportgen.model.evidence import Basis, ForecastCheck, Saving
from reportgen.model.study import Driver, Grouping, Ints

SMALLEST_GROUP = 10  # fewer cases are not published on their own


@dataclass(frozen=True)
class Reach:
    """What one policy does. Events are those seen where outcomes are usable, and those expected elsewhere."""

    per_action: tuple[int, ...]
    events: tuple[float, ...]  # among the cases of each action
    basis: Basis

    @property
    def share_acted(self) -> float:
        return self.per_action[0] / sum(self.per_action)

    @property
    def events_caught(self) -> float:
        return self.events[0]

    @property
    def share_caught(self) -> float | None:
        return self.events[0] / sum(self.events) if any(self.events) else None

    @property
    def rate_among_rest(self) -> float | None:
        """The event rate among the cases not acted on, such as the bad rate of the loans approved."""
        rest = sum(self.per_action[1:])
        return sum(self.events[1:]) / rest if rest else None


@dataclass(frozen=True)
class Move:
    """The cases that get one action today and another under the rule."""

    today: int
    ours: int
    cases: int
    events_expected: float
    saving: Saving


@dataclass(frozen=True)
class Swap:
    """Today's policy beside the rule."""

    moves: tuple[Move, ...]  # only those with cases
    today: Reach
    ours: Reach
    today_by_row: Ints  # as Decisions.chosen

    @property
    def now_acted(self) -> int:
        return sum(move.cases for move in self.moves if move.ours == 0)

    @property
    def no_longer_acted(self) -> int:
        return sum(move.cases for move in self.moves if move.today == 0)


@dataclass(frozen=True)
class Group:
    name: str  # empty for the pool of small groups
    per_action: tuple[int, ...]
    expected_cost: float
    saving: Saving  # against `Evidence.baseline`'s rule
    forecast: ForecastCheck | None
    pooled: int = 0  # how many groups the pool holds

    @property
    def cases(self) -> int:
        return sum(self.per_action)

    @property
    def share_acted(self) -> float:
        return self.per_action[0] / self.cases


@dataclass(frozen=True)
class Gap:
    """The groups with the highest and the lowest share of the first action."""

    highest: Group
    lowest: Group
    is_beyond_chance: bool  # allowing for their being the extremes of several

    @property
    def size(self) -> float:
        return self.highest.share_acted - self.lowest.share_acted


@dataclass(frozen=True)
class Breakdown:
    """The results by one column."""

    grouping: Grouping
    groups: tuple[Group, ...]  # largest first, and the pool last
    gap: Gap | None
    withheld: int = 0  # the cases of small groups, where even together they are too few to publish


@dataclass(frozen=True)
class StrategyRow:
    """One cut-off of a strategy table: act on this score and on all that are further to the acting side."""

    cut_off: float | None  # in the score's own units; None acts on no case
    row: int | None  # a row of the study's cases with that score, which names a band
    reach: Reach  # a lender's share accepted is 1 − share_acted, and its bad rate is rate_among_rest
    expected_cost: float
    realised_cost: float | None  # where the outcomes stand for the cases; it is hindsight
    is_rule: bool  # it decides as the rule does
    is_feasible: bool  # it keeps within the limits


@dataclass(frozen=True)
class Swing:
    """The analysis with one driver at another value, and its decisions made again."""

    value: float
    saving: float | None  # forecast, against the baseline kept as it is; None with costs alone
    changed: int | None  # the cases decided otherwise; None without cases
    threshold: Fraction | None


@dataclass(frozen=True)
class Sensitivity:
    """How much one driver matters. A swing is None where a formula then gives an error."""

    driver: Driver
    saving: float | None  # forecast, at today's value
    lower: Swing | None  # 25% less
    higher: Swing | None  # 25% more, but a percentage stops at 100%
    at_stake: float  # the widest gap between the three savings
    break_even: float | None  # where the decisions, kept as they are, cost the same as the baseline
    pays_above: bool = False  # the decisions pay above the break-even, and not below it
    is_reachable: bool = False  # the break-even has today's sign, is not 0, and is at most 100% of a percentage
    # Under a limit that binds: the saving and the break-even against giving no case the limited action, with no swings.
    worthwhile: "Sensitivity | None" = None
