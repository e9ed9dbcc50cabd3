"""The evidence and the breakdowns that change no verdict, and that a quick what-if leaves out."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.engine.breakdown import by_group, reach, swap
from reportgen.engine.calibration import calibration, is_worth_mending, money_lost, repair
from reportgen.engine.drivers import Stakes, sensitivities
from reportgen.engine.fit import Steps
from reportgen.engine.leeway import leeways
from reportgen.engine.levels import Levels
from reportgen.engine.parts import typical_cases
from reportgen.engine.policy import settled
from reportgen.engine.problem import Problem
from reportgen.engine.sweep import hindsight, strategy, threshold_spread
from reportgen.engine.work import Work
from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Evidence
from reportgen.model.study import Grouping


def in_full(analysis: Analysis, work: Work, groupings: Sequence[Grouping]) -> Analysis:
    assert analysis.decisions is not None
    problem, limits, trial, limit = work.problem, work.limits, work.trial, analysis.decisions.limit
    analysis = _with_sweeps(analysis, work)
    pieces, chosen = settled(work.usable, work.ours)
    if problem.counts is not None:
        has_cases = pieces.sizes > 0
        pieces, chosen = pieces.where(has_cases), chosen[has_cases]
    if problem.actions == 2 and (analysis.fit or problem.counts is not None):
        table = strategy(pieces, chosen, analysis.fair_realised is not None, limits, work.scale)
        analysis = replace(analysis, strategy=table)
    if problem.scenario.drivers:
        stakes = Stakes.of_cases(problem, limits, work.ours, work.baseline.decide(problem), limit)
        analysis = replace(analysis, drivers=sensitivities(problem.scenario, stakes))
    our_reach = reach(pieces, chosen)
    return replace(
        analysis,
        evidence=replace(analysis.evidence, leeways=leeways(pieces, chosen, limits)),
        reach=our_reach,
        swap=swap(work.usable, work.ours, our_reach, trial, work.today) if work.today else None,
        breakdowns=tuple(by_group(grouping, work.plain, trial, work.baseline) for grouping in groupings),
        typical=typical_cases(pieces, chosen, work.scale, limit),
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
