"""How far an analysis can be trusted, as figures."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from reportgen.model.past import Past
from reportgen.model.study import Floats

CHANCE = 2  # the standard errors within which chance explains a difference

AlternativeKind = Literal["same_for_all", "half", "current", "random", "highest"]
# Why the known outcomes do not stand for the cases.
Unfair = Literal["other_population", "one_sided"]
UNFAIR_SAMPLE: tuple[Unfair, ...] = get_args(Unfair)
Verdict = Literal["holds", "worse", "better", "too_few", Unfair]
Figure = Literal["threshold", "expected_cost", "ev"]
Cause = Literal["upside_down", "correct_left_out", "swapped", "rounded_rates", "half_cut_off"]


@dataclass(frozen=True)
class Alternative:
    """Another rule that could be followed. Savings are its cost less ours."""

    kind: AlternativeKind
    action: int | None = None
    forecast: float | None = None
    forecast_saving: float | None = None
    realised: float | None = None
    realised_saving: float | None = None


@dataclass(frozen=True)
class Saving:
    """What the rule saves against one alternative. The headline is against the best simple one."""

    against: Alternative
    amount: float
    is_realised: bool
    standard_error: float
    has_enough_outcomes: bool = False

    @property
    def margin(self) -> float:
        return CHANCE * self.standard_error

    @property
    def is_loss(self) -> bool:
        return self.is_realised and self.amount < 0

    @property
    def is_beyond_chance(self) -> bool:
        return self.is_realised and self.has_enough_outcomes and abs(self.amount) > self.margin


@dataclass(frozen=True)
class ForecastCheck:
    """Forecast against realised cost, over the cases with known outcomes."""

    expected: float
    realised: float
    sd: float
    z: float | None
    verdict: Verdict


@dataclass(frozen=True)
class Bin:
    cases: int
    mean_p: float
    event_rate: float


@dataclass(frozen=True)
class Calibration:
    bins: tuple[Bin, ...]
    events_expected: float
    events_seen: int
    brier: float
    auc: float | None
    money_lost: float


@dataclass(frozen=True)
class Hindsight:
    """The realised cost of every cut-off. `best_cut_off` is None where acting on no case was best."""

    best_cut_off: float | None
    best_cost: float
    curve: tuple[Floats, Floats]
    acts_below: bool


@dataclass(frozen=True)
class Leeway:
    """How wrong one cost may be. An open end is None. A cost that differs by case moves by a factor."""

    cost: int  # its position in Matrix.costs
    is_factor: bool
    stable: tuple[float | None, float | None] | None
    regrets: tuple[float, ...]  # for each of ERRORS
    thresholds: tuple[Fraction | None, ...]


ERRORS = (Fraction(-1, 2), Fraction(-1, 4), Fraction(1, 4), Fraction(1, 2))


@dataclass(frozen=True)
class Evidence:
    alternatives: tuple[Alternative, ...] = ()
    saving: Saving | None = None
    saving_on_current: Saving | None = None
    forecast: ForecastCheck | None = None
    calibration: Calibration | None = None
    hindsight: Hindsight | None = None
    leeways: tuple[Leeway, ...] = ()


@dataclass(frozen=True)
class Flag:
    """Something odd about a matrix."""

    code: Literal["correct_costs_more", "reversed_rule", "never_wins", "double_counting"]
    part: int
    index: int = 0  # of the cost or the action concerned


@dataclass(frozen=True)
class ClaimCheck:
    figure: Figure
    claimed: Fraction
    ours: Fraction | None
    agrees: bool
    cause: Cause | None = None  # the mistake that reproduces the claim, or the one that comes nearest
    with_cause: Fraction | None = None
    unexplained: Fraction = Fraction(0)
    analysis: int | None = None  # where the claim is right for another analysis than the lead one


@dataclass(frozen=True)
class Bridge:
    """From the last period's total to this one's. The three steps sum exactly to the difference."""

    before: Past
    start: Fraction
    volume: Fraction
    mix: Fraction
    costs: Fraction | None  # None where last period's costs cannot be put on these cases; `mix` then holds both
    end: Fraction
    trend: tuple[Past, ...]  # every period, this one last

    @property
    def changed_costs(self) -> list[tuple[str, int, Fraction, Fraction]]:
        """The segment, the position, the old value and the new value of each cost that changed."""
        old = self.before.matrices
        return [
            (segment, index, was, now)
            for segment, costs in self.trend[-1].matrices.items()
            for index, (was, now) in enumerate(zip(old.get(segment, ()), costs, strict=False))
            if was != now
        ]
