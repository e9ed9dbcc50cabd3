"""Decisions from costs and a DataFrame of probabilities."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd

from reportgen.engine.decide import decide as decide_problem
from reportgen.engine.problem import Problem
from reportgen.engine.rule import derive
from reportgen.engine.shift import Shift
from reportgen.model.analysis import Decisions, Rule
from reportgen.model.settings import SPECS, Capacity
from reportgen.model.study import UNKNOWN, CaseAmounts, Cost, Floats, Matrix, Scenario, exact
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
) -> pd.DataFrame:
    """Each case's expected cost under every action, its decision and that decision's expected cost.

    `cases` is a Series of probabilities, or a DataFrame with a `probability` column. With a mapping of segments to
    costs, the `segment` column picks each case's. `capacity` is a count, or a share such as 0.1 or "10%".
    `base_rates` is (training, population). The result has the index of `cases`. Bad input raises ValueError.

    >>> decide(CostMatrix(fp=40, fn=160), pd.Series([0.10, 0.25, 0.60]))[["decision", "expected_cost"]]
       decision  expected_cost
    0  negative           16.0
    1  positive           30.0
    2  positive           16.0
    """
    frame = cases if isinstance(cases, pd.DataFrame) else pd.Series(cases).to_frame(probability)
    p = _numbers(frame, probability)
    if len(outside := np.flatnonzero((p < 0) | (p > 1))):
        raise ValueError(
            f"Row {frame.index[outside[0]]} has {p[outside[0]]:g}, but a probability lies between 0 and 1."
        )
    scenario = _scenario(costs, frame, segment)
    limit = _capacity(capacity)
    if limit and len(scenario.action_names) > 2:
        raise ValueError(
            "A capacity and three or more actions cannot be combined: there is no exact method for that here."
        )
    rates = [_fraction(rate, "a base rate") for rate in base_rates or ()]
    if len(rates) not in (0, 2) or not all(0 < rate < 1 for rate in rates):
        raise ValueError("Give a training and a population base rate, each above 0 and below 1.")
    shift = Shift.between(*rates) if rates else None
    problem = Problem(scenario, np.arange(len(p)), p, np.full(len(p), UNKNOWN, np.int8), shift)
    decisions = decide_problem(problem, limit)
    return decisions_frame(decisions, scenario, p, shift is not None).set_axis(frame.index)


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


def _numbers(frame: pd.DataFrame, name: Hashable) -> Floats:
    column = _column(frame, name)
    if column.dtype.kind in "Mm":
        raise ValueError(f"The column {name!r} holds dates or times, where numbers are needed.")
    numbers = pd.to_numeric(column, errors="coerce")
    values: Floats = numbers.to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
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

    def cost(value: CostValue) -> Cost | Fraction:
        return (
            CaseAmounts(_numbers(frame, value), label=value) if isinstance(value, str) else _fraction(value, "a cost")
        )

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


def _column_name(value: CostValue) -> str | None:
    return value if isinstance(value, str) else None


def decisions_frame(decisions: Decisions, scenario: Scenario, scores: Floats, is_shifted: bool) -> pd.DataFrame:
    names: Sequence[str] = scenario.action_names
    frame = pd.DataFrame({"probability": scores} | ({"corrected_probability": decisions.p} if is_shifted else {}))
    for name, costs in zip(names, decisions.expected, strict=True):
        frame[f"cost_if_{name}"] = costs
    frame["decision"] = pd.Categorical.from_codes(decisions.chosen, pd.Index(names))
    frame["expected_cost"] = decisions.cost
    if decisions.limit:
        frame["rank"] = pd.Series(decisions.limit.rank, dtype="Int64").mask(decisions.limit.rank == 0)
    return frame
