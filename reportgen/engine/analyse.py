"""Pairs each scenario with each model and works each pair out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.engine.alternatives import compare_with_cases, compare_with_counts
from reportgen.engine.bridge import bridge
from reportgen.engine.calibration import Levels, Record, calibrate, check_forecast, why_unfair
from reportgen.engine.claims import check_claims
from reportgen.engine.compare import choose_lead, differences
from reportgen.engine.decide import confusion, decide, forecast_cost, realised_cost
from reportgen.engine.leeway import leeways, moved_thresholds
from reportgen.engine.problem import Problem
from reportgen.engine.review import review
from reportgen.engine.rule import derive
from reportgen.engine.shift import Shift
from reportgen.engine.sweep import hindsight, threshold_spread
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Analysis, Conclusions, Decisions, Part
from reportgen.model.evidence import Evidence, Leeway, Outcomes
from reportgen.model.past import Past
from reportgen.model.settings import Settings
from reportgen.model.study import UNKNOWN, Counts, Scenario, Scores, Study

Records = dict[Scores, Record]


def conclude(study: Study, period: str = "", earlier: Sequence[Past] = (), *, evidence: bool = True) -> Conclusions:
    """Without `evidence`, only the rules, decisions and totals: enough for a quick what-if."""
    records: Records = {}
    analyses = []
    for scenario, source in _pairs(study):
        if isinstance(source, Scores):
            problem = _problem(study, scenario, source)
            analysis = _of_cases(problem, source, study.settings)
            if evidence:
                if study.cases and study.cases.scenario_of is not None:
                    records.clear()
                analysis = _with_evidence(analysis, problem, source, study.settings, records)
        else:
            analysis = _of_counts(scenario, source, study.settings)
        analyses.append(replace(analysis, flags=tuple(review(analysis.parts))))

    lead, is_best = choose_lead(analyses)
    lead_problem = _problem(study, lead.scenario, lead.source) if isinstance(lead.source, Scores) else None
    since = bridge(lead, lead_problem, lead.as_past(period, study), earlier) if earlier else None
    compared = {past.period for past in since.trend} if since else set()
    return Conclusions(
        tuple(analyses),
        lead,
        is_best,
        differences(analyses, lead),
        tuple(check_claims(analyses, lead, lead_problem, study.settings)),
        since,
        tuple(sorted({past.period for past in earlier if past.cases} - compared)),
    )


def _pairs(study: Study) -> Iterator[tuple[Scenario, Scores | Counts | None]]:
    cases = study.cases
    for index, scenario in enumerate(study.scenarios):
        has_cases = cases is not None and (cases.scenario_of is None or (cases.scenario_of == index).any())
        sources: list[Scores | Counts | None] = list(cases.models) if cases and has_cases else []
        sources += [counts for counts in study.counts if counts.scenario in (None, scenario.name)]
        yield from ((scenario, source) for source in sources or [None])


def _problem(study: Study, scenario: Scenario, scores: Scores) -> Problem:
    assert study.cases is not None
    rows = np.arange(len(study.cases), dtype=np.int32)
    everyone = Problem(scenario, rows, scores.values, study.cases.outcomes, Shift.declared(study.settings))
    if study.cases.scenario_of is None:
        return everyone
    return everyone.take(np.flatnonzero(study.cases.scenario_of == study.scenarios.index(scenario)))


def _parts(scenario: Scenario, shift: Shift | None) -> tuple[Part, ...]:
    return tuple(Part(matrix, derive(matrix.fixed, shift) if matrix.fixed else None) for matrix in scenario.matrices)


def _of_counts(scenario: Scenario, counts: Counts | None, settings: Settings) -> Analysis:
    """Counts, or costs alone."""
    analysis = Analysis(scenario, counts, _parts(scenario, Shift.declared(settings)))
    if not (costs := analysis.matrix):
        return analysis
    analysis = replace(analysis, acts_below=bool(analysis.rule and analysis.rule.acts_below))
    evidence = Evidence(leeways=tuple(Leeway(k, False, None, (), moved_thresholds(costs, k)) for k in range(4)))
    if not counts:
        return replace(analysis, evidence=evidence)
    alternatives, saving = compare_with_counts(counts.confusion, costs, settings.population_base_rate)
    return replace(
        analysis,
        confusion=counts.confusion,
        value=expected_value(counts.confusion, costs, settings.population_base_rate),
        evidence=replace(evidence, savings=alternatives, saving=saving),
    )


def _of_cases(problem: Problem, scores: Scores, settings: Settings) -> Analysis:
    decisions = decide(problem, settings.capacity)
    parts = _parts(problem.scenario, problem.shift)
    if problem.scenario.segment_of is not None:
        order = np.argsort(problem.segment, kind="stable")
        members = np.split(order, np.bincount(problem.segment, minlength=len(parts)).cumsum()[:-1])
        parts = tuple(_with_totals(part, problem, decisions, each) for part, each in zip(parts, members, strict=True))
    analysis = Analysis(
        problem.scenario,
        scores,
        parts,
        decisions,
        confusion(problem, decisions.chosen),
        acts_below=problem.acts_below,
        outcomes=Outcomes(decisions.known, decisions.known, why_unfair(problem, settings.outcomes_from_population)),
    )
    if analysis.matrix and analysis.confusion:
        return replace(analysis, value=expected_value(analysis.confusion, analysis.matrix))
    return analysis


def _with_totals(part: Part, problem: Problem, decisions: Decisions, members: np.ndarray) -> Part:
    segment, chosen = problem.take(members), decisions.chosen[members]
    per_action = tuple(np.bincount(chosen, minlength=len(part.matrix.actions)).tolist())
    return Part(part.matrix, part.rule, per_action, forecast_cost(segment, chosen), realised_cost(segment, chosen))


def _with_evidence(
    analysis: Analysis, problem: Problem, scores: Scores, settings: Settings, records: Records
) -> Analysis:
    ours = analysis.decisions
    assert ours is not None
    two_actions = len(ours.per_action) == 2
    places = ours.limit.places if ours.limit else None
    check = calibration = best_cut_off = None
    if ours.realised is not None:
        subset = np.flatnonzero(problem.outcomes != UNKNOWN)
        known = problem.take(subset)
        check = check_forecast(known, ours.chosen[subset], analysis.unfair)
        if not analysis.unfair:
            if scores not in records:
                records[scores] = Record(Levels.of(known.score), known.p, known.outcomes)
            # The known cases get their share of the places, and never fewer than the rule gave them.
            taken = int((ours.chosen[subset] == 0).sum())
            share = None if places is None else max(places * len(known) // len(problem), taken)
            calibration = calibrate(known, records[scores], ours.realised, share)
            best_cut_off = hindsight(problem, known, records[scores].levels, share) if two_actions else None
    has_verdict = bool(check and check.verdict != "too_few" and not analysis.unfair)
    # A handful of early outcomes says less about all the cases than the forecast does.
    is_realised = analysis.fair_realised is not None and (has_verdict or 2 * ours.known >= len(problem))
    evidence = replace(
        compare_with_cases(problem, ours, settings.current_cut_off, is_realised, has_verdict),
        forecast=check,
        calibration=calibration,
        hindsight=best_cut_off,
        leeways=leeways(problem, ours),
    )
    spread = None
    if two_actions and not problem.scenario.fixed:
        all_known = scores in records and ours.known == len(problem)
        spread = threshold_spread(problem, records[scores].levels if all_known else Levels.of(problem.score), places)
    return replace(analysis, evidence=evidence, spread=spread)
