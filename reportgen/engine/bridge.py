"""Why the total moved since the last period."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from reportgen.engine.decide import decide
from reportgen.engine.problem import Problem
from reportgen.engine.shift import Shift
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Bridge
from reportgen.model.past import Past
from reportgen.model.study import Four, Matrix, Scenario, exact


def bridge(analysis: Analysis, problem: Problem | None, now: Past, earlier: Sequence[Past]) -> Bridge | None:
    """Volume at the old cost per case; then the new scores under the old costs and settings; then the new ones."""
    trend = [match for _, pasts in groupby(earlier, lambda past: past.period) if (match := _match(list(pasts), now))]
    if not trend or not now.cases or now.total is None:
        return None
    before = trend[-1]
    start, end = exact(before.total or 0), exact(now.total)
    at_new_volume = start * now.cases / (before.cases or 1)
    as_before = end if _terms(before) == _terms(now) and now.costs else _under_old_terms(analysis, problem, before, now)
    mix = (end if as_before is None else as_before) - at_new_volume
    costs = None if as_before is None else end - as_before
    return Bridge(before, start, at_new_volume - start, mix, costs, end, (*trend, now))


def _terms(past: Past) -> tuple[object, ...]:
    return past.matrices, past.limit, past.rates


def _under_old_terms(analysis: Analysis, problem: Problem | None, before: Past, now: Past) -> Fraction | None:
    """This period's total with the last one's costs, capacity and base rates. None where costs came by case."""
    old = before.matrices
    if not old or (before.segments and not (now.segments and set(now.segments) <= set(old))):
        return None
    if problem is None:
        return -expected_value(analysis.confusion, Four(*old[""])).total if analysis.confusion else None
    if before.segments:
        scenario = Scenario("", tuple(Matrix.of(old[name]) for name in now.segments), problem.scenario.segment_of)
    else:
        scenario = Scenario("", (Matrix.of(old[""]),))
    shift = Shift.between(*before.rates) if before.rates else None
    return exact(decide(replace(problem, scenario=scenario, shift=shift), before.limit).total)


def _match(period: Sequence[Past], now: Past) -> Past | None:
    """The same scenario and model; or the only analysis, whatever its headings were called then."""
    alike = [
        past for past in period if past.cases and (past.mean_probability is None) == (now.mean_probability is None)
    ]
    alike = [past for past in alike if not (past.currency and now.currency) or past.currency == now.currency]
    named = [past for past in alike if (past.scenario, past.model) == (now.scenario, now.model)]
    return named[0] if named else alike[0] if len(alike) == 1 else None
