"""Scenarios and models side by side."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.model.analysis import Analysis, Difference
from reportgen.model.study import Ints

_CENTRAL = re.compile(r"(?i)(?:^|\()(?:base|base case|baseline|central|expected|most likely|current|basis)\)?$")
_OUTDATED = re.compile(r"(?i)\b(?:superseded|obsolete|outdated|previous|old)\b")


def _real_costs(analyses: Sequence[Analysis]) -> dict[Analysis, float]:
    """What models are judged by. Never their own forecasts, which reward overconfidence."""
    # The models of a scenario share its outcomes, so those that are unfair to one rank none.
    unfair = {each.scenario for each in analyses if each.unfair}
    costs = {}
    for each in analyses:
        if each.decisions is None:
            if each.value:
                costs[each] = -float(each.value.in_use)
        elif each.decisions.realised is not None and each.scenario not in unfair:
            costs[each] = each.decisions.realised
    return costs


def _comparable(one: Analysis, other: Analysis) -> bool:
    return one.scenario is other.scenario and type(one.source) is type(other.source)


def choose_lead(analyses: Sequence[Analysis]) -> tuple[Analysis, bool]:
    """The central scenario, else the first, with the model that really cost least; and whether that is known."""

    def standing(analysis: Analysis) -> tuple[bool, ...]:
        name = analysis.scenario.name
        return analysis.source is None, not _CENTRAL.search(name), bool(_OUTDATED.search(name))

    first = min(analyses, key=standing)
    costs = {each: cost for each, cost in _real_costs(analyses).items() if _comparable(each, first)}
    return (min(costs, key=costs.__getitem__), True) if len(costs) > 1 else (first, False)


def differences(analyses: Sequence[Analysis], lead: Analysis) -> tuple[Difference, ...]:
    costs = _real_costs(analyses)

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
