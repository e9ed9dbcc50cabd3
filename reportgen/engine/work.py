"""One model's cases under one scenario: the decisions, their fair test, and then all the further evidence."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.alternatives import Decide, Rival, at_cut_off, compare_with_cases, rivals
from reportgen.engine.breakdown import basis_of, by_group, reach, swap
from reportgen.engine.calibration import calibration, is_worth_mending, money_lost, repair
from reportgen.engine.decide import allocate, confusion, decide
from reportgen.engine.drivers import Stakes, sensitivities
from reportgen.engine.effect import effect
from reportgen.engine.fit import Steps
from reportgen.engine.leeway import leeways
from reportgen.engine.levels import Levels
from reportgen.engine.models import Model
from reportgen.engine.outcomes import Process, screen
from reportgen.engine.parts import Scale, parts_of, typical_cases, with_totals, within_limit
from reportgen.engine.policy import Limits, Policy, settled
from reportgen.engine.problem import Problem
from reportgen.engine.sweep import hindsight, strategy, threshold_spread
from reportgen.engine.trial import Trial, check_forecast
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis, Fit, Step
from reportgen.model.evidence import Alternative, Evidence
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
        evidence = replace(evidence, effect=effect(problem, ours.chosen == 0, touched, acted is not None))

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
    fitted = zip(*(vars(scale.steps).values() if scale.steps else ()), strict=True)
    steps = tuple(Step(scale.own(first), scale.own(last), round(cases), float(p)) for first, last, cases, p in fitted)
    return Fit(cross_validated.realised, pieces.per_action(chosen), steps)


def in_full(analysis: Analysis, work: Work, study: Study) -> Analysis:
    """With the evidence and the breakdowns that change no verdict."""
    assert study.cases is not None and analysis.decisions is not None
    decisions = analysis.decisions
    problem, limits, trial = work.problem, work.limits, work.trial
    analysis = _with_sweeps(analysis, work)
    pieces, chosen = settled(work.usable, work.ours)
    if problem.counts is not None:
        has_cases = pieces.sizes > 0
        pieces, chosen = pieces.where(has_cases), chosen[has_cases]
    if problem.actions == 2 and (analysis.fit or problem.counts is not None):
        is_realised = analysis.fair_realised is not None
        analysis = replace(
            analysis, strategy=strategy(pieces, chosen, basis_of(pieces), is_realised, limits, work.scale)
        )
    if groups := study.cases.groups:
        against, theirs = work.baseline.alternative, work.baseline.decide(trial.problem)
        analysis = replace(
            analysis, breakdowns=tuple(by_group(by, work.plain, trial, against, theirs) for by in groups)
        )
    if problem.scenario.drivers:
        stakes = Stakes.of_cases(problem, limits, work.ours, work.baseline.decide(problem))
        analysis = replace(analysis, drivers=sensitivities(problem.scenario, stakes))
    our_reach = reach(pieces, chosen)
    return replace(
        analysis,
        reach=our_reach,
        evidence=replace(analysis.evidence, leeways=leeways(pieces, chosen, limits)),
        swap=swap(work.usable, work.ours, our_reach, trial, work.today) if work.today else None,
        typical=typical_cases(pieces, work.scale, decisions.limit),
    )


def _with_sweeps(analysis: Analysis, work: Work) -> Analysis:
    """All that needs the cases in the order of their scores."""
    problem, levels = work.problem, None
    if analysis.outcomes.usable:
        known, steps = work.usable.where(work.usable.known), work.scale.steps
        rows_matter = not known.scenario.fixed or work.limits.budget is not None
        levels = Levels.of(known) if rows_matter else Levels.of_alike(known, steps.p_at if steps else None)
        analysis = replace(analysis, evidence=_looking_back(analysis, work, known, levels))
    if problem.actions > 2 or problem.scenario.fixed:
        return analysis
    if levels is None or len(levels.ranked) < len(problem):
        levels = Levels.of(problem)
    assert analysis.decisions is not None
    return replace(analysis, spread=threshold_spread(problem, levels, analysis.decisions, work.limits))


def _looking_back(analysis: Analysis, work: Work, known: Problem, levels: Levels) -> Evidence:
    """Calibration on any usable outcomes. Other cut-offs are tried only on outcomes that stand for all the cases."""
    assert analysis.decisions is not None
    evidence, summary = analysis.evidence, calibration(levels)
    if analysis.fit:
        # Only the ranking is the model's own. The probabilities are judged out of fold.
        tried = work.trial.problem
        fair = calibration(Levels.of_alike(replace(tried.where(tried.known), raw=None)))
        summary = replace(fair, auc=summary.auc, ranks_backwards=summary.ranks_backwards)
    if not analysis.outcomes.stand_for_all:
        return replace(evidence, calibration=summary)
    limits = work.limits.for_known(*settled(work.problem, work.ours))
    if not analysis.fit:
        steps = Steps.of(levels)
        lost = money_lost(known, steps, limits, work.trial.realised)
        summary = replace(summary, money_lost=lost)
        if is_worth_mending(lost, work.trial):
            # Under a limit equal savings go in row order, so the rows matter.
            in_rows = Levels.of(known) if limits and levels.order is None else levels
            evidence = replace(evidence, repair=repair(work.trial, in_rows, steps, limits))
    if known.actions == 2:
        best = hindsight(levels, analysis.decisions, analysis.acts_below, limits, work.scale)
        evidence = replace(evidence, hindsight=best)
    return replace(evidence, calibration=summary)
