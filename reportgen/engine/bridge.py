"""Why the total moved since the last period."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from reportgen.engine.decide import least_cost
from reportgen.engine.policy import Limits
from reportgen.engine.problem import Problem
from reportgen.engine.shift import Shift
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Bridge
from reportgen.model.past import Past
from reportgen.model.study import Amount, CaseAmounts, Matrix, Scenario, exact


def bridge(analysis: Analysis, problem: Problem | None, now: Past, earlier: Sequence[Past]) -> Bridge | None:
    """Volume at the old cost per case; then the new scores under the old costs and settings; then the new ones."""
    trend = [match for _, pasts in groupby(earlier, lambda past: past.period) if (match := _match(list(pasts), now))]
    if not trend or not now.cases or now.total is None:
        return None
    before = trend[-1]
    start, end = exact(before.total or 0), exact(now.total)
    at_new_volume = start * now.cases / (before.cases or 1)
    as_before = end if _terms(before) == _terms(now) else _under_old_terms(analysis, problem, before)
    mix = (end if as_before is None else as_before) - at_new_volume
    costs = None if as_before is None else end - as_before
    return Bridge(before, start, at_new_volume - start, mix, costs, end, (*trend, now))


def _terms(past: Past) -> tuple[object, ...]:
    return past.matrices, past.limit, past.budget, past.spend_on_each, past.limited_action, past.rates


def _under_old_terms(analysis: Analysis, problem: Problem | None, before: Past) -> Fraction | None:
    """This period's total with the last one's fixed costs, limits and base rates, if they fit these cases."""
    if (scenario := _old_scenario(analysis.scenario, before)) is None:
        return None
    if problem is None:
        costs = scenario.matrices[0].four
        return -expected_value(analysis.confusion, costs).total if analysis.confusion and costs else None
    old = replace(problem, scenario=scenario, shift=Shift.between(*before.rates) if before.rates else None)
    budget = None if before.budget is None else Fraction(before.budget)
    return exact(least_cost(old, Limits.of(old, before.limit, budget)))


def _old_scenario(now: Scenario, before: Past) -> Scenario | None:
    """Amounts that come with the cases are this period's, as the scores are."""
    old, matrices = before.matrices, []
    if before.segments and now.segment_of is None:
        return None
    for matrix in now.matrices:
        fixed = old.get(matrix.name if before.segments else "", ())
        # A cost that came by case then must come by case now.
        by_case = {k: cost for k, cost in enumerate(matrix.costs) if isinstance(cost, CaseAmounts)}
        costs = [by_case.get(k) if cost is None else cost for k, cost in enumerate(fixed)]
        if not costs or None in costs:
            return None
        matrices.append(Matrix.of([cost for cost in costs if cost is not None]))
    spend = now.spend if before.spend_on_each is None else Amount(Fraction(before.spend_on_each))
    if before.budget is not None and spend is None:
        return None
    return Scenario("", tuple(matrices), now.segment_of, spend, before.limited_action)


def _match(period: Sequence[Past], now: Past) -> Past | None:
    """The same scenario and model; or the only analysis, whatever its headings were called then."""
    alike = [
        past for past in period if past.cases and (past.mean_probability is None) == (now.mean_probability is None)
    ]
    alike = [past for past in alike if not (past.currency and now.currency) or past.currency == now.currency]
    named = [past for past in alike if (past.scenario, past.model) == (now.scenario, now.model)]
    return named[0] if named else alike[0] if len(alike) == 1 else None
