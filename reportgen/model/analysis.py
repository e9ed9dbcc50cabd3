"""What the engine worked out, with its working."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from reportgen.model.breakdown import Breakdown, Reach, Sensitivity, StrategyRow, Swap
from reportgen.model.evidence import Advice, Bridge, ClaimCheck, Evidence, Flag, Outcomes, Saving, Unfair
from reportgen.model.past import Past
from reportgen.model.study import Amount, Cost, Count, Counts, Floats, Four, Ints, Matrix, Scenario, Scores, Study

RuleKind = Literal["at_or_above", "at_or_below", "always", "never", "per_case", "bands", "capacity", "budget"]


@dataclass(frozen=True)
class Band:
    """The probabilities at which one action is the cheapest."""

    action: int
    start: Fraction
    end: Fraction


@dataclass(frozen=True)
class Crossing:
    """Where two actions cost the same: p = `if_not` / (`if_not` + `if_event`)."""

    lower: int
    higher: int
    if_not: Fraction
    if_event: Fraction
    p: Fraction
    cost: Fraction
    rounded_p: Fraction
    rounded_costs: tuple[Fraction, Fraction]  # of the lower and the higher action


@dataclass(frozen=True)
class Rule:
    """The summary of one fixed matrix."""

    kind: RuleKind
    bands: tuple[Band, ...]
    crossings: tuple[Crossing, ...]
    never_wins: tuple[int, ...]
    threshold: Fraction | None = None
    delta_fp: Fraction | None = None
    delta_fn: Fraction | None = None
    raw_threshold: Fraction | None = None  # on the scores before a base-rate shift

    @property
    def acts_below(self) -> bool:
        return self.kind == "at_or_below"

    @property
    def dominant(self) -> int | None:
        """The action that is chosen at every probability, if one is."""
        if self.kind == "always":
            return 0
        return self.bands[0].action if self.threshold is None and len(self.bands) == 1 else None


@dataclass(frozen=True)
class Budget:
    """A limit in money and what it buys. What is laid out is `Decisions.spend`."""

    amount: float
    wanted: float  # what every case worth acting on would take
    next_unit_worth: float  # what one more unit of money would save
    least_return: float  # the least expected saving for each unit spent, of the cases that get the action
    shortfall: float  # the best set of cases saves at most this much more
    curve: tuple[Floats, Floats]  # budgets from 0 to `wanted`, and the expected saving with each


@dataclass(frozen=True)
class Limit:
    """A capacity or a budget, or both, on the scenario's limited action. Savings are over each case's fallback."""

    binding: Literal["capacity", "budget"] | None
    places: int | None  # None with a budget alone
    worth_acting: int
    saving: float  # expected, of the cases that get the action: the return on what is spent
    cost_of_limit: float
    least_saving: float  # of the cases that get the action
    next_place_worth: float
    tied_at_edge: int
    rank: Ints  # each row's first place on the work list, from 1; 0 where the action is not worth it
    fallback: Ints  # each row's cheapest other action
    taken: Ints  # how many of each row's cases get the action. A row is split where this is not all or none
    curve: tuple[Ints, Floats]  # places, and the total expected cost with so many
    prices: tuple[float, float] = (0.0, 0.0)  # what a case must save for its place, and for each unit that it spends
    budget: Budget | None = None

    @property
    def binds(self) -> bool:
        return self.binding is not None


@dataclass(frozen=True, eq=False)
class Decisions:
    """Columns have a value for each row, and so has `len`. Money in them is for one case. Totals count cases."""

    rows: Ints  # which of the study's rows these are
    p: Floats  # after any fit and base-rate shift
    expected: Floats  # actions × rows
    chosen: Ints  # a row that a limit splits has the limited action: see `Limit.taken`
    cost: Floats  # the mean over a row's cases, like `real_cost`
    real_cost: Floats  # NaN where the outcome is not known
    per_action: tuple[int, ...]
    total_per_action: tuple[float, ...]
    total: float
    sd: float
    ties: int
    known: int
    realised: float | None  # on the known outcomes, fair or not: show `Analysis.fair_realised`
    limit: Limit | None
    counts: Ints | None = None  # where rows stand for several cases
    spend: float | None = None
    thresholds: Floats | None = None  # of two actions: each row's own, NaN where it has none
    sides: Ints | None = None  # 1 where a row is acted on from its threshold up, −1 down, 0 where it has none

    def __len__(self) -> int:
        return len(self.chosen)

    @property
    def cases(self) -> int:
        return sum(self.per_action)


@dataclass(frozen=True)
class Step:
    """Known scores that the fit gives one probability, from the least likely of them to the likeliest."""

    first: float
    last: float
    cases: int
    p: float  # before any base-rate shift


@dataclass(frozen=True)
class Fit:
    """Probabilities that were made from the outcomes: a raw score's, or the event rates of bands.

    The cost on those outcomes flatters, so every saving and verdict decides each case without its own outcome.
    """

    cross_validated_cost: float  # over the usable outcomes
    new_per_action: tuple[int, ...] = ()  # the decisions for the cases without an outcome
    steps: tuple[Step, ...] = ()  # a raw score's, in rising p


@dataclass(frozen=True)
class Value:
    """Expected value from confusion counts, as a benefit, in both forms."""

    benefits: Four[Fraction]
    total: Fraction
    per_case: Fraction
    base_rate: Fraction
    rates: Four[Fraction | None]  # TPR, FPR, FNR, TNR
    by_rates: Fraction
    standard_error: float
    at_population_rate: Fraction | None
    standard_error_in_use: float

    @property
    def in_use(self) -> Fraction:
        """Per case where the model is used, which is what advice rests on."""
        return self.per_case if self.at_population_rate is None else self.at_population_rate


@dataclass(frozen=True)
class Part:
    """One matrix of a scenario with its rule and its share of the totals."""

    matrix: Matrix
    rule: Rule | None
    per_action: tuple[int, ...] = ()
    expected: float | None = None
    realised: float | None = None
    # For a raw score: each band's least likely and likeliest known score, or None where none falls in it.
    band_scores: tuple[tuple[float, float] | None, ...] = ()
    score_cut_off: float | None = None  # the known score nearest the threshold that is acted on, unless all or none is
    # Under a limit that binds: the same with `Limit.prices` added to the limited action's costs, so the rule that gets
    # a place. Cases at its very edge may fall either way. None where no case gets one, or the spend differs by case.
    within_limit: "Part | None" = None


@dataclass(frozen=True)
class Typical:
    """A real case that stands for others, where costs differ by case. Its `part` has its own costs and rule."""

    row: int  # of the study's cases
    share_below: float  # its place among the cases: 0.5 is the median
    cost: int  # the position in Matrix.costs of the amount that the cases were ordered by
    part: Part


@dataclass(frozen=True)
class Spread:
    """The cases' own thresholds, and the best that one cut-off for all could do."""

    quantiles: tuple[float, ...]  # least, lower quartile, median, upper quartile, greatest
    histogram: Ints
    without_threshold: int
    acting_below: int  # the cases that are acted on at or below their threshold
    single_cut_off: float | None  # on the thresholds' scale, so after any base-rate shift
    single_cut_off_acts_below: bool
    single_cut_off_cost: float


@dataclass(frozen=True, eq=False)
class Analysis:
    """One scenario paired with one model."""

    scenario: Scenario
    source: Scores | Counts | None
    parts: tuple[Part, ...]
    decisions: Decisions | None = None
    confusion: Four[Count] | None = None
    value: Value | None = None
    spread: Spread | None = None
    evidence: Evidence = Evidence()  # noqa: RUF009 (it is frozen)
    flags: tuple[Flag, ...] = ()
    acts_below: bool = False  # for most cases, acting pays at low probabilities; plain cut-offs then run that way too
    outcomes: Outcomes = Outcomes()  # noqa: RUF009
    fit: Fit | None = None
    # A quick what-if leaves out the rest, and `spread`.
    reach: Reach | None = None  # of the decisions, or of the counts to the nearest case
    swap: Swap | None = None
    breakdowns: tuple[Breakdown, ...] = ()
    strategy: tuple[StrategyRow, ...] = ()  # for bands and raw scores, from acting on none to acting on all
    typical: tuple[Typical, ...] = ()
    drivers: tuple[Sensitivity, ...] = ()  # the most at stake first

    @property
    def unfair(self) -> Unfair | None:
        return self.outcomes.unfair

    @property
    def advice(self) -> Advice:
        saving = self.evidence.saving
        return "simple_rule" if saving and saving.verdict == "loses" else "follow"

    @property
    def is_raw_score(self) -> bool:
        return isinstance(self.source, Scores) and self.source.likelier is not None

    @property
    def acts_on_low_scores(self) -> bool:
        """The way that a cut-off runs in the score's own units."""
        return self.acts_below != (isinstance(self.source, Scores) and self.source.likelier == "lower")

    @property
    def score_cut_off(self) -> float | None:
        return self.parts[0].score_cut_off if self.threshold is not None else None

    @property
    def model(self) -> str | None:
        return self.source.model if isinstance(self.source, Counts) else self.source.name if self.source else None

    @property
    def rule(self) -> Rule | None:
        """The rule, where one matrix serves every case."""
        return self.parts[0].rule if self.scenario.fixed else None

    @property
    def matrix(self) -> Four[Fraction] | None:
        """The four costs, where one 2×2 matrix serves every case."""
        return self.scenario.matrices[0].four if self.scenario.fixed else None

    @property
    def fair_realised(self) -> float | None:
        """The real cost of the decisions, where the known outcomes stand for the cases."""
        if self.decisions is None or not self.outcomes.stand_for_all:
            return None
        return self.fit.cross_validated_cost if self.fit else self.decisions.realised

    @property
    def kind(self) -> RuleKind:
        if self.decisions is not None and self.decisions.limit and self.decisions.limit.binding:
            return self.decisions.limit.binding
        return self.rule.kind if self.rule else "per_case"

    @property
    def threshold(self) -> Fraction | None:
        return self.rule.threshold if self.rule and self.kind == self.rule.kind else None

    def as_past(self, period: str, study: Study) -> Past:
        """What a later period compares itself with."""
        decisions, check, scenario, settings = self.decisions, self.evidence.forecast, self.scenario, study.settings
        capacity, saving = settings.capacity, self.evidence.baseline
        cases = positive = mean_probability = total = realised = None
        known = 0
        if decisions is not None:
            cases, known, total, realised = decisions.cases, decisions.known, decisions.total, decisions.realised
            positive = decisions.per_action[0] if len(decisions.per_action) == 2 else None
            mean_probability = float(np.average(decisions.p, weights=decisions.counts))
        elif self.confusion and self.value:
            cases = known = round(sum(self.confusion))
            positive = round(self.confusion.tp + self.confusion.fp)
            total = realised = float(-self.value.total)
        bands = self.rule.bands if self.rule and self.rule.kind == "bands" else ()
        costs = [cost for matrix in scenario.matrices for cost in matrix.costs]
        return Past(
            period=period,
            scenario=scenario.name,
            model=self.model,
            rule=self.kind,
            threshold=None if self.threshold is None else float(self.threshold),
            costs=scenario.costs_as_text,
            cases=cases,
            positive=positive,
            mean_probability=mean_probability,
            total=total,
            known=known,
            expected_on_known=check.expected if check else None,
            realised=realised,
            z=check.z if check else None,
            verdict=check.verdict if check else None,
            segments=() if scenario.segment_of is None else tuple(matrix.name for matrix in scenario.matrices),
            capacity=str(capacity.amount) if capacity else None,
            capacity_is_share=bool(capacity and capacity.is_share),
            base_rates=tuple(map(str, settings.base_rates or ())),
            currency=study.terms.currency,
            fixed_costs=() if scenario.costs_as_text else tuple(map(_fixed_text, costs)),
            actions=scenario.action_names,
            per_action=decisions.per_action if decisions else (),
            band_actions=tuple(band.action for band in bands),
            band_edges=tuple(float(band.end) for band in bands[:-1]),
            score_cut_off=self.score_cut_off,
            budget=None if settings.budget is None else str(settings.budget),
            spend_on_each=_fixed_text(scenario.spend),
            limited_action=scenario.limited_action,
            advice=self.advice,
            unfair=self.unfair,
            realised_on_usable=check.realised if check else None,
            baseline=saving.against.kind if saving else None,
            baseline_action=saving.against.action if saving else None,
            saving=saving.amount if saving else None,
            saving_margin=saving.margin if saving else None,
            saving_basis=saving.basis if saving else None,
            saving_verdict=saving.verdict if saving else None,
        )


def _fixed_text(cost: Cost | None) -> str | None:
    return str(cost.value) if isinstance(cost, Amount) else None


@dataclass(frozen=True)
class Difference:
    """One analysis beside the lead one."""

    changed: Ints | None  # the rows decided otherwise, where both decide the same ones
    extra_cost: float | None  # over the best model under the same costs: realised in all, or per case for counts
    changed_cases: int | None = None
    # What the best model under the same costs saves against this one; None for itself. Where the models cannot be
    # ranked, it is the first model's. The verdict is "saves" only beyond the chance of their paired difference.
    behind_best: Saving | None = None


@dataclass(frozen=True)
class Conclusions:
    """All analyses of a study. The lead one is the one that page one is about."""

    analyses: tuple[Analysis, ...]
    lead: Analysis
    lead_is_best: bool  # it did best on the outcomes, which `Difference.behind_best` may put down to chance
    differences: tuple[Difference, ...]
    claims: tuple[ClaimCheck, ...] = ()
    bridge: Bridge | None = None
    uncompared_periods: tuple[str, ...] = ()
