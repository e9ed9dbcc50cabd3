"""Why the total moved since the last period."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from reportgen.engine.decide import decide
from reportgen.engine.problem import Problem
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Bridge
from reportgen.model.job import Past
from reportgen.model.settings import Capacity
from reportgen.model.study import Four, Matrix, Scenario, exact


def bridge(
    analysis: Analysis, problem: Problem | None, capacity: Capacity | None, now: Past, earlier: Sequence[Past]
) -> Bridge | None:
    """Volume at the old cost per case, then the new scores under the old costs, then the new costs."""
    trend = [match for _, pasts in groupby(earlier, lambda past: past.period) if (match := _match(list(pasts), now))]
    if not trend or not now.cases or now.total is None:
        return None
    before = trend[-1]
    start, end = exact(before.total or 0), exact(now.total)
    at_new_volume = start * now.cases / (before.cases or 1)
    at_old_costs = None
    if before.costs and now.costs and len(before.costs) == len(now.costs):
        old_costs = tuple(map(Fraction, before.costs))
        if before.costs == now.costs:
            at_old_costs = end
        elif problem is not None:
            old = replace(problem, scenario=Scenario("", (Matrix.of(old_costs),)))
            at_old_costs = exact(decide(old, capacity).total)
        elif analysis.confusion:
            at_old_costs = -expected_value(analysis.confusion, Four(*old_costs)).total
    mix = (end if at_old_costs is None else at_old_costs) - at_new_volume
    costs = None if at_old_costs is None else end - at_old_costs
    return Bridge(before, start, at_new_volume - start, mix, costs, end, (*trend, now))


def _match(period: Sequence[Past], now: Past) -> Past | None:
    """The same scenario and model; or the only analysis, whatever its headings were called then."""
    alike = [
        past for past in period if past.cases and (past.mean_probability is None) == (now.mean_probability is None)
    ]
    named = [past for past in alike if (past.scenario, past.model) == (now.scenario, now.model)]
    return named[0] if named else alike[0] if len(alike) == 1 else None
