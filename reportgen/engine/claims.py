"""Checking an analyst's own figure, and finding the mistake that reproduces it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from reportgen.engine.choose import cut_at
from reportgen.engine.decide import least_cost
from reportgen.engine.policy import settled
from reportgen.engine.rule import two_action_rule
from reportgen.engine.totals import forecast_cost
from reportgen.engine.value import by_rates, expected_value
from reportgen.engine.work import Work
from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Cause, ClaimCheck, Figure
from reportgen.model.settings import Settings
from reportgen.model.study import Four, Matrix, exact

Candidates = list[tuple[Cause, Fraction | None]]


def check_claims(
    analyses: Sequence[Analysis], lead: Analysis, work: Work | None, settings: Settings
) -> Iterator[ClaimCheck]:
    """A claim that is right for any analysis is right. Otherwise it is held against the lead one."""
    claims: dict[Figure, tuple[Fraction | None, Callable[[], Candidates]]] = {
        "threshold": (settings.claimed_threshold, lambda: _thresholds(lead)),
        "expected_cost": (settings.claimed_expected_cost, lambda: _totals(lead, work)),
        "ev": (settings.claimed_ev, lambda: _values(lead, settings)),
    }
    for figure, (claimed, mistakes) in claims.items():
        if claimed is None:
            continue
        check = _judge(figure, claimed, _figure(lead, figure, settings), mistakes())
        others = (
            replace(_judge(figure, claimed, _figure(each, figure, settings), []), analysis=index)
            for index, each in enumerate(analyses)
        )
        yield check if check.agrees else next((each for each in others if each.agrees), check)


def _figure(analysis: Analysis, figure: Figure, settings: Settings) -> Fraction | None:
    if figure == "threshold":
        return analysis.rule.threshold if analysis.rule else None
    if figure == "ev":
        if not (analysis.confusion and analysis.matrix):
            return None
        return expected_value(analysis.confusion, analysis.matrix, _rate_in_use(analysis, settings)).in_use
    return None if analysis.decisions is None else exact(analysis.decisions.total)


def _rate_in_use(analysis: Analysis, settings: Settings) -> Fraction | None:
    """The population's base rate, where the counts come from a sample with another."""
    is_sample = analysis.decisions is None or analysis.unfair == "other_population"
    return settings.population_base_rate if is_sample else None


def _judge(figure: Figure, claimed: Fraction, ours: Fraction | None, wrong: Candidates) -> ClaimCheck:
    if ours is None:
        return ClaimCheck(figure, claimed, None, False)
    # A claim is right to the digits that it shows; 0.3 is read as 0.30, as a cell drops the 0.
    decimals = -int(Decimal(f"{float(claimed):.12g}").as_tuple().exponent)
    slack = Fraction(1, 2) / 10 ** max(decimals, 2 if figure == "threshold" or decimals > 0 else 0)
    # But 0.01 is no fair rounding of 0.005, nor 4 of 4.44.
    slack = min(slack, abs(ours) / (10 if decimals > 0 else 100))
    if abs(claimed - ours) <= slack:
        return ClaimCheck(figure, claimed, ours, True)
    candidates = [(cause, value) for cause, value in wrong if value is not None]
    for cause, value in candidates:
        if abs(claimed - value) <= slack:
            return ClaimCheck(figure, claimed, ours, False, cause, value)
    # Early rounding is the one mistake that is commonly found together with a slip.
    for cause, value in candidates:
        if cause == "rounded_rates" and abs(claimed - value) < abs(claimed - ours) <= abs(ours) / 20:
            return ClaimCheck(figure, claimed, ours, False, cause, value, claimed - value)
    return ClaimCheck(figure, claimed, ours, False, unexplained=claimed - ours)


def _mistaken(costs: Four[Fraction]) -> Mapping[Cause, Four[Fraction]]:
    return {
        "correct_left_out": costs._replace(tp=Fraction(0), tn=Fraction(0)),
        "swapped": costs._replace(fp=costs.fn, fn=costs.fp),
    }


def _thresholds(analysis: Analysis) -> Candidates:
    if not (analysis.matrix and analysis.rule) or (threshold := analysis.rule.threshold) is None:
        return []
    mistaken = _mistaken(analysis.matrix).items()
    return [("upside_down", 1 - threshold), *((cause, two_action_rule(costs)[1]) for cause, costs in mistaken)]


def _totals(analysis: Analysis, work: Work | None) -> Candidates:
    if not analysis.matrix or work is None:
        return []
    problem = work.problem
    found: Candidates = []
    cut_offs: dict[Cause, Fraction] = {"half_cut_off": Fraction(1, 2)}
    if analysis.threshold is not None:
        cut_offs["upside_down"] = 1 - analysis.threshold
    for cause, cut_off in reversed(cut_offs.items()):
        found.append((cause, exact(forecast_cost(problem, cut_at(problem.p, cut_off, problem.acts_below)))))
    for cause, costs in _mistaken(analysis.matrix).items():
        mistaken = replace(problem, scenario=replace(problem.scenario, matrices=(Matrix.of(costs),)))
        found.append((cause, exact(least_cost(mistaken, work.limits))))
        found.append((cause, exact(forecast_cost(*settled(mistaken, work.ours)))))
    return found


def _values(analysis: Analysis, settings: Settings) -> Candidates:
    costs, counts, value = analysis.matrix, analysis.confusion, analysis.value
    if not (costs and counts and value):
        return []
    in_use = _rate_in_use(analysis, settings)
    found: Candidates = [("sample_base_rate", value.per_case)] if in_use else []
    found += [(cause, expected_value(counts, each, in_use).in_use) for cause, each in _mistaken(costs).items()]
    for scale in (100, 1000):
        base_rate, *rates = (
            Fraction(int((rate or 0) * scale + Fraction(1, 2)), scale)
            for rate in (in_use or value.base_rate, *value.rates)
        )
        found.append(("rounded_rates", by_rates(base_rate, rates, value.benefits)))
    return found
