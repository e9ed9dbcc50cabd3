"""Pairs each scenario with each model and works each pair out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.engine.alternatives import compare_with_counts
from reportgen.engine.bridge import bridge
from reportgen.engine.claims import check_claims
from reportgen.engine.compare import side_by_side
from reportgen.engine.drivers import Stakes, sensitivities
from reportgen.engine.further import in_full
from reportgen.engine.leeway import moved_thresholds
from reportgen.engine.models import Model
from reportgen.engine.parts import Scale, parts_of
from reportgen.engine.review import review
from reportgen.engine.shift import Shift
from reportgen.engine.value import expected_value
from reportgen.engine.work import Work, work_out
from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.breakdown import Reach
from reportgen.model.evidence import Evidence, Leeway
from reportgen.model.past import Past
from reportgen.model.settings import Settings
from reportgen.model.study import Count, Counts, Four, Scenario, Scores, Study


def conclude(
    study: Study,
    period: str = "",
    earlier: Sequence[Past] = (),
    *,
    evidence: bool = True,
    lead: tuple[str, str | None] | None = None,
) -> Conclusions:
    """Without `evidence`, only the decisions, their savings and the verdicts: enough for a quick what-if.

    `lead` names the scenario and the model that page one was about before, where it must stay so.
    """
    models = {scores: Model.of(study, scores) for scores in (study.cases.models if study.cases else ())}
    groupings = study.cases.groups if study.cases else ()
    analyses: list[Analysis] = []
    works: dict[Analysis, Work] = {}
    for scenario, source in _pairs(study):
        work = None
        if isinstance(source, Scores):
            analysis, work = work_out(models[source].under(scenario, study), study)
            analysis = in_full(analysis, work, groupings) if evidence else analysis
        else:
            analysis = _of_counts(scenario, source, study.settings, evidence)
        analyses.append(replace(analysis, flags=tuple(review(analysis.parts))))
        if work:
            works[analyses[-1]] = work

    kept = next((each for each in analyses if (each.scenario.name, each.model) == lead), None)
    leader, is_best, differences = side_by_side(analyses, works, kept)
    work = works.get(leader)
    since = bridge(leader, work.problem if work else None, leader.as_past(period, study), earlier) if earlier else None
    compared = {past.period for past in since.trend} if since else set()
    return Conclusions(
        tuple(analyses),
        leader,
        is_best,
        differences,
        tuple(check_claims(analyses, leader, work, study.settings)),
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


def _of_counts(scenario: Scenario, counts: Counts | None, settings: Settings, with_drivers: bool) -> Analysis:
    """Counts, or costs alone."""
    analysis = Analysis(scenario, counts, parts_of(scenario, Scale(Shift.declared(settings))))
    if not (costs := analysis.matrix):
        return analysis
    confusion, rate = counts.confusion if counts else None, settings.population_base_rate
    evidence = compare_with_counts(confusion, costs, rate) if confusion else Evidence()
    leeways = tuple(Leeway(k, False, None, (), moved_thresholds(costs, k), costs[k]) for k in range(4))
    stakes = Stakes.of_counts(confusion, evidence.saving.against.action if evidence.saving else None, rate)
    return replace(
        analysis,
        confusion=confusion,
        value=expected_value(confusion, costs, rate) if confusion else None,
        evidence=replace(evidence, leeways=leeways),
        acts_below=bool(analysis.rule and analysis.rule.acts_below),
        reach=_reach(confusion) if confusion else None,
        drivers=sensitivities(scenario, stakes) if with_drivers else (),
    )


def _reach(counts: Four[Count]) -> Reach:
    cases = round(counts.tp + counts.fp), round(counts.fn + counts.tn)
    return Reach(cases, (float(counts.tp), float(counts.fn)), "realised")
