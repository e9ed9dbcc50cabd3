"""One model's cases under one scenario: the decisions and their fair test."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.alternatives import Decide, Rival, at_cut_off, compare_with_cases, rivals
from reportgen.engine.decide import allocate, confusion, decide
from reportgen.engine.effect import effect
from reportgen.engine.models import Model
from reportgen.engine.outcomes import Process, screen
from reportgen.engine.parts import Scale, parts_of, with_totals, within_limit
from reportgen.engine.policy import Limits, Policy, settled
from reportgen.engine.problem import Problem
from reportgen.engine.trial import Trial, check_forecast
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis, Fit, Step
from reportgen.model.evidence import Alternative
from reportgen.model.study import Study


@dataclass(frozen=True, eq=False)
class Work:
    """The working behind an analysis of cases."""

    problem: Problem
    usable: Problem  # the same, with only the outcomes that may test it
    ours: Policy
    limits: Limits
    scale: Scale
    plain: Trial  # the decisions on every known outcome
    trial: Trial  # the fair test: on the usable outcomes, and cross-validated if the probabilities are fitted
    today: Rival | None
    baseline: Rival


def work_out(model: Model, study: Study) -> tuple[Analysis, Work]:
    """The decisions and every verdict on them, which is all that a quick what-if needs."""
    problem, scale, settings, cases = model.problem, model.scale, study.settings, study.cases
    assert cases is not None
    limits = Limits.of(problem, settings.capacity, settings.budget)
    allocation = allocate(problem, limits)
    ours, decisions = allocation.policy, decide(problem, allocation)
    today = _today(problem, study, scale)
    acted = None if cases.acted is None else cases.acted[problem.rows]
    process = Process(ours.chosen, today(problem).chosen if today else None, acted)
    outcomes, hidden = screen(problem, process, settings)
    if seen := outcomes.seen_range:
        low, high = sorted(map(scale.own, seen))
        outcomes = replace(outcomes, seen_range=(low, high))

    usable = problem if hidden is None else problem.hiding(hidden)
    plain = Trial(problem, ours, outcomes)
    trial = plain if hidden is None else Trial(usable, ours, outcomes)
    fit = None
    if (tried := model.cross_validated) is not None:
        fair = Trial(tried, allocate(tried, limits).policy, outcomes)
        fit = _fit(problem, ours, fair, scale)
        if outcomes.usable:
            trial = replace(fair, footing_of_whole="realised" if outcomes.stand_for_all else "partly_known")

    others = list(rivals(problem, limits, today))
    evidence = replace(compare_with_cases(plain, trial, decisions, others), forecast=check_forecast(trial, plain))
    if problem.actions == 2 and (settings.acting_changes_outcome or outcomes.fell_short):
        touched = hidden if outcomes.fell_short and hidden is not None else process.touched[0]
        acts, limit = ours.chosen == 0, allocation.limit
        worth = limit.rank > 0 if limit and not problem.scenario.limited_action else acts
        evidence = replace(evidence, effect=effect(problem, acts, worth, touched, acted is not None))

    pieces, chosen = settled(problem, ours)
    parts = tuple(
        within_limit(part, problem.scenario, allocation.limit, scale) for part in parts_of(problem.scenario, scale)
    )
    analysis = Analysis(
        problem.scenario,
        model.scores,
        parts if problem.scenario.segment_of is None else with_totals(parts, pieces, chosen),
        decisions,
        confusion(pieces, chosen),
        evidence=evidence,
        acts_below=problem.acts_below,
        outcomes=outcomes,
        fit=fit,
    )
    if analysis.matrix and analysis.confusion:
        analysis = replace(analysis, value=expected_value(analysis.confusion, analysis.matrix))
    assert evidence.baseline is not None
    against = evidence.baseline.against
    baseline = next(r for r in others if (r.alternative.kind, r.alternative.action) == (against.kind, against.action))
    today_rival = Rival(Alternative("current"), today) if today else None
    return analysis, Work(problem, usable, ours, limits, scale, plain, trial, today_rival, baseline)


def _today(problem: Problem, study: Study, scale: Scale) -> Decide | None:
    cut_off = study.settings.current_cut_off
    if study.cases and (column := study.cases.current) is not None:
        return lambda part: Policy(column[part.rows].astype(np.int8))
    if cut_off is None or problem.actions > 2:
        return None
    return at_cut_off(scale.sign * cut_off, problem.acts_below)


def _fit(problem: Problem, ours: Policy, cross_validated: Trial, scale: Scale) -> Fit:
    new = np.flatnonzero(~problem.known)
    pieces, chosen = settled(problem.take(new), ours.take(new))
    fit = scale.steps
    fitted = zip(fit.first, fit.last, fit.cases, fit.p, strict=True) if fit else ()
    steps = tuple(Step(scale.own(first), scale.own(last), round(cases), float(p)) for first, last, cases, p in fitted)
    return Fit(cross_validated.realised, pieces.per_action(chosen), steps)
