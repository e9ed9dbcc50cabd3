"""Decisions from costs and a DataFrame of probabilities."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.engine.decide import allocate
from reportgen.engine.decide import decide as decide_problem
from reportgen.engine.models import Model
from reportgen.engine.policy import Limits
from reportgen.engine.rule import derive
from reportgen.model.analysis import Decisions, Rule
from reportgen.model.combinations import obstacles
from reportgen.model.settings import SPECS, Capacity, Settings
from reportgen.model.study import (
    UNKNOWN,
    Amount,
    CaseAmounts,
    Cases,
    Cost,
    Floats,
    Mask,
    Matrix,
    Scenario,
    Scores,
    Study,
    exact,
)
from reportgen.sources.limits import MAX_ACTIONS

Number = int | float | Decimal | Fraction
CostValue = Number | str  # a str names a column of the cases


@dataclass(frozen=True, kw_only=True)
class CostMatrix:
    """The costs of the four outcomes. A benefit is a negative cost.

    >>> CostMatrix(tp=20, fp=90, fn=210).threshold
    Fraction(9, 28)
    """

    fp: CostValue
    fn: CostValue
    tp: CostValue = 0
    tn: CostValue = 0

    @property
    def actions(self) -> dict[str, tuple[CostValue, CostValue]]:
        return {"positive": (self.tp, self.fp), "negative": (self.fn, self.tn)}

    @property
    def rule(self) -> Rule:
        return derive([_fraction(cost, "a cost of the rule") for pair in self.actions.values() for cost in pair])

    @property
    def threshold(self) -> Fraction | None:
        """None where one action is always the cheaper. `rule.kind` says which side of it to act on."""
        return self.rule.threshold


@dataclass(frozen=True)
class Actions:
    """Named actions, each with its cost if the event happens and if not. Of two, the first is the positive one."""

    actions: Mapping[str, tuple[CostValue, CostValue]]


Costs = CostMatrix | Actions


def decide(
    costs: Costs | Mapping[Hashable, Costs],
    cases: "pd.Series | pd.DataFrame",
    *,
    probability: Hashable = "probability",
    segment: Hashable = "segment",
    capacity: Number | str | None = None,
    base_rates: tuple[Number, Number] | None = None,
    budget: Number | None = None,
    spend: CostValue | None = None,
    limited_action: str | None = None,
    count: Hashable | None = None,
    likelier: Literal["higher", "lower"] | None = None,
    outcome: Hashable | None = None,
) -> pd.DataFrame:
    """Each case's expected cost under every action, its decision and that decision's expected cost.

    `cases` is a Series of probabilities, or a DataFrame with a `probability` column. With a mapping of segments to
    costs, the `segment` column picks each case's. `capacity` is a count, or a share such as 0.1 or "10%".
    `base_rates` is (training, population). `budget` limits the sum of `spend`. Either limit is on `limited_action`.
    `count` names a column that says how many cases each row stands for.

    With `likelier`, the `probability` column is a raw score, and is fitted to the column `outcome`: 1 or 0, or with
    `count` the number of events, and missing for new cases.

    The result has the index of `cases`. Bad input raises ValueError.

    >>> decide(CostMatrix(fp=40, fn=160), pd.Series([0.10, 0.25, 0.60]))[["decision", "expected_cost"]]
       decision  expected_cost
    0  negative           16.0
    1  positive           30.0
    2  positive           16.0
    """
    frame = cases if isinstance(cases, pd.DataFrame) else pd.Series(cases).to_frame(probability)
    rates = [_fraction(rate, "a base rate") for rate in base_rates or ()]
    if len(rates) not in (0, 2) or not all(0 < rate < 1 for rate in rates):
        raise ValueError("Give a training and a population base rate, each above 0 and below 1.")
    settings = Settings(capacity=_capacity(capacity), budget=None if budget is None else _fraction(budget, "a budget"))
    if settings.budget is not None and settings.budget < 0:
        raise ValueError(f"The budget is {budget}, but it cannot be negative.")
    if rates:
        settings = replace(settings, training_base_rate=rates[0], population_base_rate=rates[1])
    scenario = _scenario(costs, frame, segment)
    scenario = replace(
        scenario,
        spend=None if spend is None else _amount(spend, frame, "the spend"),
        limited_action=_limited_action(limited_action, scenario, settings),
    )
    scores = _scores(frame, probability, likelier)
    study = Study((scenario,), _cases(frame, scores, count, outcome), settings=settings)
    if obstacle := next((each for each in obstacles(study) if each.severity == "error"), None):
        raise ValueError(f"{obstacle.message} {obstacle.fix}")
    problem = Model.of(study, scores).problem
    decisions = decide_problem(problem, allocate(problem, Limits.of(problem, settings.capacity, settings.budget)))
    return decisions_frame(decisions, scenario, scores.values, bool(rates), bool(likelier)).set_axis(frame.index)


def _require(is_good: Mask, frame: pd.DataFrame, values: Floats, rule: str) -> None:
    if len(bad := np.flatnonzero(~is_good)):
        raise ValueError(f"Row {frame.index[bad[0]]} has {values[bad[0]]:g}, but {rule}.")


def _scores(frame: pd.DataFrame, name: Hashable, likelier: Literal["higher", "lower"] | None) -> Scores:
    values = _numbers(frame, name)
    if likelier is None:
        _require((values >= 0) & (values <= 1), frame, values, "a probability lies between 0 and 1")
    elif likelier not in ("higher", "lower"):
        raise ValueError(f'likelier is {likelier!r}, but must be "higher" or "lower".')
    return Scores(str(name), values, likelier=likelier)


def _cases(frame: pd.DataFrame, scores: Scores, count: Hashable | None, outcome: Hashable | None) -> Cases:
    counts = np.ones(len(frame)) if count is None else _numbers(frame, count)
    _require((counts >= 0) & (counts % 1 == 0), frame, counts, "a count of cases is a whole number from 0")
    events = None if outcome is None else _numbers(frame, outcome, may_be_missing=True)
    if events is not None:
        rule = "an outcome is 1 or 0" if count is None else "the events are a whole number from 0 to the row's count"
        _require(np.isnan(events) | ((events >= 0) & (events <= counts) & (events % 1 == 0)), frame, events, rule)
    cases = _Rows((scores,), np.full(len(frame), UNKNOWN, np.int8), np.arange(len(frame)), labels=frame.index)
    if count is not None:
        return replace(cases, counts=counts.astype(np.int64), events=events)
    return cases if events is None else replace(cases, outcomes=np.nan_to_num(events, nan=UNKNOWN).astype(np.int8))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Rows(Cases):
    """Cases that messages name by the frame's index."""

    labels: pd.Index

    def row_of(self, index: int) -> str:
        return f"row {self.labels[index]}"


def _limited_action(name: str | None, scenario: Scenario, settings: Settings) -> int:
    names = scenario.action_names
    if name in names:
        return names.index(name)
    is_limited = settings.capacity is not None or settings.budget is not None
    if name is not None or (is_limited and len(names) > 2):
        raise ValueError(f"Say which action the limit is on: limited_action is one of {list(names)}.")
    return 0


def _fraction(number: object, what: str) -> Fraction:
    if isinstance(number, float | np.floating) and np.isfinite(number):
        return exact(float(str(number)))
    if isinstance(number, int | np.integer | Fraction) or (isinstance(number, Decimal) and number.is_finite()):
        return Fraction(int(number) if isinstance(number, np.integer) else number)
    raise ValueError(f"{number!r} is not a finite number, as {what} must be.")


def _capacity(capacity: Number | str | None) -> Capacity | None:
    if capacity is None:
        return None
    from reportgen.plan.values import BadValue, parse_setting

    try:
        parsed = parse_setting(SPECS["capacity"], capacity if isinstance(capacity, str) else float(capacity))
    except BadValue as wanted:
        raise ValueError(f"The capacity must be {wanted}.") from None
    assert parsed is None or isinstance(parsed, Capacity)
    return parsed


def _column(frame: pd.DataFrame, name: Hashable) -> "pd.Series":
    if len(found := [column for heading, column in frame.items() if heading == name]) != 1:
        raise ValueError(f"The cases need exactly one column {name!r}, and have {list(frame.columns)}.")
    return found[0]


def _numbers(frame: pd.DataFrame, name: Hashable, may_be_missing: bool = False) -> Floats:
    column = _column(frame, name)
    if column.dtype.kind in "Mm":
        raise ValueError(f"The column {name!r} holds dates or times, where numbers are needed.")
    numbers = pd.to_numeric(column, errors="coerce")
    values: Floats = numbers.to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(values) & ~(column.isna().to_numpy() & may_be_missing))):
        raise ValueError(
            f"Row {frame.index[bad[0]]} of {name!r} has {column.iloc[bad[:1]].tolist()[0]!r}, where a number is needed."
        )
    # A model's 32-bit 0.18 is 0.18000000715 as a 64-bit float, and would miss a tie.
    return values.astype(np.float32).astype(str).astype(float) if str(numbers.dtype).lower() == "float32" else values


def _scenario(costs: Costs | Mapping[Hashable, Costs], frame: pd.DataFrame, segment: Hashable) -> Scenario:
    by_segment = costs if isinstance(costs, Mapping) else {"": costs}
    layouts = {
        tuple((name, *map(_column_name, pair)) for name, pair in each.actions.items()) for each in by_segment.values()
    }
    if len(layouts) != 1 or len(next(iter(layouts))) < 2:
        raise ValueError("Give two or more actions, and the same actions and cost columns for every segment.")
    if (count := len(next(iter(layouts)))) > MAX_ACTIONS:
        raise ValueError(f"There are {count} actions, and the limit is {MAX_ACTIONS}.")

    @cache
    def cost(value: CostValue) -> Cost:
        return _amount(value, frame, "a cost")

    matrices = tuple(
        Matrix.of([cost(value) for pair in each.actions.values() for value in pair], list(each.actions), str(name))
        for name, each in by_segment.items()
    )
    if not isinstance(costs, Mapping):
        return Scenario("", matrices)
    segments = _column(frame, segment)
    segment_of = pd.Index(list(by_segment)).get_indexer(pd.Index(segments))
    if len(bad := np.flatnonzero(segment_of < 0)):
        raise ValueError(f"Row {frame.index[bad[0]]} is in the segment {segments.iloc[bad[0]]!r}, which has no costs.")
    return Scenario("", matrices, segment_of)


def _amount(value: CostValue, frame: pd.DataFrame, what: str) -> Cost:
    return (
        CaseAmounts(_numbers(frame, value), label=value) if isinstance(value, str) else Amount(_fraction(value, what))
    )


def _column_name(value: CostValue) -> str | None:
    return value if isinstance(value, str) else None


def decisions_frame(
    decisions: Decisions, scenario: Scenario, scores: Floats, is_shifted: bool, is_raw: bool = False
) -> pd.DataFrame:
    names: Sequence[str] = scenario.action_names
    frame = pd.DataFrame({"score" if is_raw else "probability": scores})
    if is_raw or is_shifted:
        frame["corrected_probability" if is_shifted else "probability"] = decisions.p
    if decisions.counts is not None:
        frame["count"] = decisions.counts
    if decisions.thresholds is not None and not scenario.fixed:
        frame["threshold"] = decisions.thresholds
    for name, costs in zip(names, decisions.expected, strict=True):
        frame[f"cost_if_{name}"] = costs
    frame["decision"] = pd.Categorical.from_codes(decisions.chosen, pd.Index(names))
    frame["expected_cost"] = decisions.cost
    if limit := decisions.limit:
        frame["rank"] = pd.Series(limit.rank, dtype="Int64").mask(limit.rank == 0)
        if decisions.counts is not None:
            frame["taken"] = limit.taken
        if spend := scenario.spend:
            frame["spend"] = limit.taken * (
                float(spend.value) if isinstance(spend, Amount) else spend.values[decisions.rows]
            )
    return frame
