"""Scenarios and models side by side."""

from collections.abc import Sequence

import numpy as np

from reportgen.model.analysis import Analysis, Difference

_CENTRAL_NAMES = {"base", "base case", "baseline", "central", "expected", "most likely", "current", "basis"}


def _real_cost(analysis: Analysis) -> float | None:
    """What a model is judged by. Never its own forecast, which rewards overconfidence."""
    if analysis.decisions is not None:
        check = analysis.evidence.forecast
        return None if check and check.verdict == "other_population" else analysis.decisions.realised
    if not (value := analysis.value):
        return None
    return -float(value.per_case if value.at_population_rate is None else value.at_population_rate)


def _comparable(one: Analysis, other: Analysis) -> bool:
    return one.scenario is other.scenario and type(one.source) is type(other.source)


def choose_lead(analyses: Sequence[Analysis]) -> tuple[Analysis, bool]:
    """The central scenario, else the first, with the model that really cost least; and whether that is known."""
    first = min(analyses, key=lambda each: (each.source is None, each.scenario.name.casefold() not in _CENTRAL_NAMES))
    costs = {each: cost for each in analyses if _comparable(each, first) and (cost := _real_cost(each)) is not None}
    return (min(costs, key=costs.__getitem__), True) if len(costs) > 1 else (first, False)


def difference(analysis: Analysis, lead: Analysis) -> Difference:
    theirs, ours = analysis.decisions, lead.decisions
    changed = extra_cost = None
    if theirs is not None and ours is not None and np.array_equal(theirs.rows, ours.rows):
        names, lead_names = analysis.scenario.action_names, lead.scenario.action_names
        as_lead = np.array([lead_names.index(name) if name in lead_names else -1 for name in names], np.int8)
        changed = ours.rows[as_lead[theirs.chosen] != ours.chosen]
    their_cost, our_cost = _real_cost(analysis), _real_cost(lead)
    if _comparable(analysis, lead) and their_cost is not None and our_cost is not None:
        extra_cost = their_cost - our_cost
    return Difference(changed, extra_cost)
