"""What the engine worked out, with its working."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from reportgen.model.evidence import Bridge, ClaimCheck, Evidence, Flag, Unfair
from reportgen.model.past import Past
from reportgen.model.study import Counts, Floats, Four, Ints, Matrix, Scenario, Scores, Study

RuleKind = Literal["at_or_above", "at_or_below", "always", "never", "per_case", "bands", "capacity"]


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
class Limit:
    """A capacity and what it does."""

    places: int
    worth_acting: int
    cost_of_limit: float
    next_place_worth: float
    tied_at_edge: int
    rank: Ints  # from 1, by falling saving; 0 where acting is not worth it
    curve: tuple[Ints, Floats]  # places, and the total expected cost with so many

    @property
    def binds(self) -> bool:
        return self.worth_acting > self.places


@dataclass(frozen=True, eq=False)
class Decisions:
    rows: Ints  # which of the study's cases these are
    p: Floats  # after any base-rate shift
    expected: Floats  # actions × cases
    chosen: Ints
    cost: Floats
    real_cost: Floats  # NaN where the outcome is not known
    per_action: tuple[int, ...]
    total_per_action: tuple[float, ...]
    total: float
    sd: float
    ties: int
    known: int
    realised: float | None
    limit: Limit | None

    def __len__(self) -> int:
        return len(self.chosen)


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
    confusion: Four[int] | None = None
    value: Value | None = None
    spread: Spread | None = None
    evidence: Evidence = Evidence()  # noqa: RUF009 (it is frozen)
    flags: tuple[Flag, ...] = ()
    acts_below: bool = False  # for most cases, acting pays at low probabilities; plain cut-offs then run that way too
    unfair: Unfair | None = None  # why the known outcomes judge neither the model nor the rule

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
        return None if self.unfair or self.decisions is None else self.decisions.realised

    @property
    def kind(self) -> RuleKind:
        if self.decisions is not None and self.decisions.limit and self.decisions.limit.binds:
            return "capacity"
        return self.rule.kind if self.rule else "per_case"

    @property
    def threshold(self) -> Fraction | None:
        return self.rule.threshold if self.rule and self.kind != "capacity" else None

    def as_past(self, period: str, study: Study) -> Past:
        """What a later period compares itself with."""
        decisions, check, matrices = self.decisions, self.evidence.forecast, self.scenario.matrices
        capacity, rates = study.settings.capacity, study.settings.base_rates
        cases = positive = mean_probability = total = realised = None
        known = 0
        if decisions is not None:
            cases, known, total, realised = len(decisions), decisions.known, decisions.total, decisions.realised
            positive = decisions.per_action[0] if len(decisions.per_action) == 2 else None
            mean_probability = float(decisions.p.mean())
        elif self.confusion and self.value:
            cases = known = sum(self.confusion)
            positive = self.confusion.tp + self.confusion.fp
            total = realised = float(-self.value.total)
        return Past(
            period=period,
            scenario=self.scenario.name,
            model=self.model,
            rule=self.kind,
            threshold=None if self.threshold is None else float(self.threshold),
            costs=self.scenario.costs_as_text,
            cases=cases,
            positive=positive,
            mean_probability=mean_probability,
            total=total,
            known=known,
            expected_on_known=check.expected if check else None,
            realised=realised,
            z=check.z if check else None,
            verdict=check.verdict if check else None,
            segments=() if self.scenario.segment_of is None else tuple(matrix.name for matrix in matrices),
            capacity=str(capacity.amount) if capacity else None,
            capacity_is_share=bool(capacity and capacity.is_share),
            base_rates=tuple(map(str, rates or ())),
            currency=study.terms.currency,
        )


@dataclass(frozen=True)
class Difference:
    """One analysis beside the lead one."""

    changed: Ints | None  # the cases decided otherwise, where both decide the same cases
    extra_cost: float | None  # over the best model under the same costs: realised in all, or per case for counts


@dataclass(frozen=True)
class Conclusions:
    """All analyses of a study. The lead one is the one that page one is about."""

    analyses: tuple[Analysis, ...]
    lead: Analysis
    lead_is_best: bool
    differences: tuple[Difference, ...]
    claims: tuple[ClaimCheck, ...] = ()
    bridge: Bridge | None = None
    uncompared_periods: tuple[str, ...] = ()
