"""Scenarios and models side by side."""

from collections.abc import Sequence

import numpy as np

from reportgen.model.analysis import Analysis, Difference
from reportgen.model.evidence import UNFAIR_SAMPLE
from reportgen.model.study import Ints

_CENTRAL_NAMES = {"base", "base case", "baseline", "central", "expected", "most likely", "current", "basis"}


def _real_cost(analysis: Analysis) -> float | None:
    """What a model is judged by. Never its own forecast, which rewards overconfidence."""
    if analysis.decisions is not None:
        check = analysis.evidence.forecast
        return None if check and check.verdict in UNFAIR_SAMPLE else analysis.decisions.realised
    return -float(analysis.value.in_use) if analysis.value else None


def _comparable(one: Analysis, other: Analysis) -> bool:
    return one.scenario is other.scenario and type(one.source) is type(other.source)


def choose_lead(analyses: Sequence[Analysis]) -> tuple[Analysis, bool]:
    """The central scenario, else the first, with the model that really cost least; and whether that is known."""
    first = min(analyses, key=lambda each: (each.source is None, each.scenario.name.casefold() not in _CENTRAL_NAMES))
    costs = {each: cost for each in analyses if _comparable(each, first) and (cost := _real_cost(each)) is not None}
    return (min(costs, key=costs.__getitem__), True) if len(costs) > 1 else (first, False)


def differences(analyses: Sequence[Analysis], lead: Analysis) -> tuple[Difference, ...]:
    costs = {each: cost for each in analyses if (cost := _real_cost(each)) is not None}

    def extra_cost(analysis: Analysis) -> float | None:
        rivals = [cost for each, cost in costs.items() if _comparable(each, analysis)]
        return costs[analysis] - min(rivals) if analysis in costs and len(rivals) > 1 else None

    return tuple(Difference(decided_otherwise(each, lead), extra_cost(each)) for each in analyses)


def decided_otherwise(analysis: Analysis, lead: Analysis) -> Ints | None:
    theirs, ours = analysis.decisions, lead.decisions
    if theirs is None or ours is None or not np.array_equal(theirs.rows, ours.rows):
        return None
    names, lead_names = analysis.scenario.action_names, lead.scenario.action_names
    as_lead = np.array([lead_names.index(name) if name in lead_names else -1 for name in names], np.int8)
    changed: Ints = ours.rows[as_lead[theirs.chosen] != ours.chosen]
    return changed
