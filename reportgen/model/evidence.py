"""How far an analysis can be trusted, as figures and verdicts. A renderer words these and decides nothing."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from reportgen.model.past import Past
from reportgen.model.study import Floats

CHANCE = 2  # the standard errors in a margin, which holds the truth 19 times in 20
ALARM = 3.5  # the standard errors that an alarm needs, because it has a new chance to go off every month
MATTERS = 0.05  # the share of the money at stake by which a forecast must miss to have failed

Advice = Literal["follow", "simple_rule"]
# "model" is another model under the same costs, or the probabilities as they are beside their repair.
AlternativeKind = Literal["same_for_all", "half", "current", "random", "highest", "model"]
# Why the known outcomes do not stand for all the cases.
Unfair = Literal["other_population", "one_sided", "selective", "changed_by_action"]
# "fell_short": the cases acted on had too few events while the rest held. The action works, or the model is wrong.
Verdict = Literal["holds", "worse", "better", "too_few", "fell_short", Unfair]
# "realised": from outcomes. "partly_known": outcomes for some of the cases and a forecast for the rest.
Basis = Literal["realised", "partly_known", "forecast"]
SavingVerdict = Literal[
    "saves",  # beyond chance, whichever way any missing outcomes went
    "loses",  # likewise
    "chance",  # realised, but too small to be sure of
    "too_few",  # realised, on too few outcomes to judge by
    "cannot_tell",  # it hangs on outcomes that are missing, and not at random: show the bounds
    "untested",  # a forecast, with no outcomes to speak of
    "same",  # the two rules decide every case alike
]
Figure = Literal["threshold", "expected_cost", "ev"]
Cause = Literal["upside_down", "correct_left_out", "swapped", "rounded_rates", "half_cut_off", "sample_base_rate"]


@dataclass(frozen=True)
class Outcomes:
    """What the known outcomes can show. Those that may test a rule or a probability are called usable."""

    known: int = 0
    usable: int = 0
    unfair: Unfair | None = None
    fell_short: bool = False  # as the Verdict; the outcomes of the cases acted on are then not usable
    only_events: bool = False  # where one-sided: whether it is the events that are filled in
    seen_range: tuple[float, float] | None = None  # of the usable cases' scores, where they do not stand for all
    rule_was_run: bool = False  # the actions really taken are the rule's. Otherwise it only "would have" cost so much

    @property
    def stand_for_all(self) -> bool:
        return self.unfair is None and not self.fell_short


@dataclass(frozen=True)
class Alternative:
    """Another rule that could be followed. Savings are its cost less ours.

    The realised figures cover the known outcomes, fair or not. To show a cost, use `Saving.ours` and `Saving.theirs`.
    """

    kind: AlternativeKind
    action: int | None = None  # for "same_for_all"
    forecast: float | None = None
    forecast_saving: float | None = None
    realised: float | None = None
    realised_saving: float | None = None
    otherwise: int | None = None  # for "random" and "highest": the action of the cases that get no place


@dataclass(frozen=True)
class Saving:
    """What the rule saves against one alternative, from the cases where the two differ and no others.

    A realised amount covers the usable outcomes, unscaled. The other two bases cover every case.
    """

    against: Alternative
    amount: float
    basis: Basis
    verdict: SavingVerdict
    standard_error: float
    margin: float  # give or take, by chance
    has_enough_outcomes: bool = False
    ours: float = 0.0  # what the rule costs, on one footing for all the savings of an analysis
    differing: int = 0  # the cases that the two rules decide differently
    unknown: int = 0  # those of them without a usable outcome
    known_part: float = 0.0  # the saving on the others
    forecast_part: float = 0.0  # the forecast saving on the unknown ones
    bounds: tuple[float, float] | None = None  # if every unknown outcome went against the rule, and for it

    @property
    def theirs(self) -> float:
        return self.ours + self.amount

    @property
    def is_realised(self) -> bool:
        return self.basis == "realised"

    @property
    def is_loss(self) -> bool:
        """Whether the other rule did better, by chance or not."""
        return self.verdict == "loses" or (self.is_realised and self.amount < 0)

    @property
    def is_beyond_chance(self) -> bool:
        return self.verdict in ("saves", "loses")


@dataclass(frozen=True)
class ForecastCheck:
    """Forecast against realised cost, over the usable outcomes, or over the known ones where none is usable."""

    expected: float
    realised: float
    sd: float
    z: float | None
    verdict: Verdict
    cases: int = 0
    is_beyond_chance: bool = False  # with "holds": the gap is real, but under MATTERS of the money at stake
    events_expected: float = 0.0
    events_seen: float = 0.0


@dataclass(frozen=True)
class Bin:
    cases: int
    mean_p: float
    event_rate: float


@dataclass(frozen=True)
class Calibration:
    """Over the usable outcomes."""

    bins: tuple[Bin, ...]
    events_expected: float
    events_seen: int
    brier: float
    auc: float | None
    money_lost: float | None  # in hindsight, so chance alone makes it positive: `Evidence.repair` is what to show
    ranks_backwards: bool = False  # the higher the probability the rarer the event, beyond chance


@dataclass(frozen=True)
class Repair:
    """Using the probabilities as a raw score until they are mended. It exists only if that gains, out of fold, beyond
    chance and enough to matter. The decisions are never switched to it.
    """

    gain: Saving  # `ours` is the cross-validated cost of the repair, and `theirs` the cost as it is
    cut_off: float | None  # on the model's own probabilities, where one matrix of two actions serves and no limit binds
    action_for_all: int | None  # where the repair gives every case one action


@dataclass(frozen=True)
class Hindsight:
    """The realised cost of every cut-off. `best_cut_off` is None where acting on no case was best."""

    best_cut_off: float | None  # in the score's own units, like the curve's
    best_cost: float
    curve: tuple[Floats, Floats]
    acts_below: bool


@dataclass(frozen=True)
class Leeway:
    """How wrong one cost may be. An open end is None. A cost that differs by case or segment moves by a factor."""

    cost: int  # its position in Matrix.costs
    is_factor: bool
    stable: tuple[float | None, float | None] | None  # None where it is not worked out
    regrets: tuple[float, ...]  # for each of ERRORS
    thresholds: tuple[Fraction | None, ...]
    value: Fraction | None = None  # the cost, unless it moves by a factor


ERRORS = (Fraction(-1, 2), Fraction(-1, 4), Fraction(1, 4), Fraction(1, 2))


@dataclass(frozen=True)
class Estimate:
    """A figure, and the interval that holds the truth 19 times in 20."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class HoldOut:
    """Cases worth acting on that were left alone, with no pattern in their scores, beside like ones acted on."""

    cases: int
    event_rate: float
    acted: int
    acted_event_rate: float
    difference: Estimate  # the first rate less the second
    prevented: Estimate  # the share of events that the action prevents; negative where it brings them about
    verdict: Literal["as_assumed", "weaker", "stronger", "has_effect", "no_clear_effect"]  # the last two assume nothing


@dataclass(frozen=True)
class Effect:
    """What an action that changes the outcome does to it."""

    acted: int  # the cases acted on whose outcome is known
    events_expected: float  # among them, without the action
    events_seen: float
    assumed: float | None  # the share of events that the costs take it to prevent, where they show one
    break_even: float | None  # the share at which acting on the rule's cases just pays
    hold_out: HoldOut | None = None
    hold_out_needed: int | None = None  # without one: how many cases worth acting on to leave alone at random
    periods_needed: int = 1  # more where that is over half of one period's


@dataclass(frozen=True)
class Evidence:
    """The first five are there in a quick what-if too."""

    savings: tuple[Saving, ...] = ()  # against every feasible alternative
    saving: Saving | None = None  # against the best simple rule, on which the advice rests
    saving_on_current: Saving | None = None  # against today's policy, if it is known and keeps within the limits
    forecast: ForecastCheck | None = None
    effect: Effect | None = None
    calibration: Calibration | None = None
    repair: Repair | None = None
    hindsight: Hindsight | None = None
    leeways: tuple[Leeway, ...] = ()

    @property
    def alternatives(self) -> tuple[Alternative, ...]:
        return tuple(saving.against for saving in self.savings)

    @property
    def baseline(self) -> Saving | None:
        """What page one leads with, and what groups and drivers are measured against."""
        return self.saving_on_current or self.saving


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
    mix: Fraction  # the scores, and any amounts that come with the cases
    costs: Fraction | None  # None where last period's costs cannot be put on these cases; `mix` then holds both
    end: Fraction
    trend: tuple[Past, ...]  # every period, this one last

    @property
    def changed_costs(self) -> list[tuple[str, int, Fraction, Fraction]]:
        """The segment, the position, the old value and the new value of each fixed cost that changed."""
        old = self.before.matrices
        return [
            (segment, index, was, now)
            for segment, costs in self.trend[-1].matrices.items()
            for index, (was, now) in enumerate(zip(old.get(segment, ()), costs, strict=False))
            if was is not None and now is not None and was != now
        ]

    @property
    def last_with_outcomes(self) -> Past | None:
        """The latest earlier period that shows how its advice turned out."""
        return next((past for past in reversed(self.trend[:-1]) if past.known), None)

    @property
    def failed(self) -> tuple[Past, ...]:
        """The periods in which the forecast has failed since it last held, oldest first."""
        judged = [past for past in self.trend if past.verdict in ("holds", "worse", "better")]
        held = [index for index, past in enumerate(judged) if past.verdict == "holds"]
        return tuple(judged[held[-1] + 1 :] if held else judged)
