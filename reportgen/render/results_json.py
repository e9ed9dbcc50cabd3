"""results.json: the figures, with no time and no path, so that equal inputs give equal bytes."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from fractions import Fraction

from reportgen.model.analysis import Analysis, Difference, Part, Rule
from reportgen.model.evidence import Bridge, Evidence, Saving
from reportgen.model.finding import Finding
from reportgen.model.study import Study, TableReading
from reportgen.render.report import Report
from reportgen.render.results_file import Json, ResultsFile
from reportgen.render.wording import Wording


def results_json(report: Report, findings: Sequence[Finding], words: Wording) -> bytes:
    study, conclusions = report.study, report.conclusions
    results = ResultsFile(
        report.job.name,
        findings,
        currency=study.terms.currency,
        changes=words.changes,
        reading=[_table(table) for table in study.tables],
        data_sha256=report.data_sha256,
    )
    if conclusions:
        pairs = zip(conclusions.analyses, conclusions.differences, strict=True)
        results = replace(
            results,
            analyses=[_analysis(*pair, study) for pair in pairs],
            lead=conclusions.analyses.index(conclusions.lead),
            claims=[asdict(claim) for claim in conclusions.claims],
            since_last_period=_bridge(conclusions.bridge),
        )
    return bytes(results)


def _exact(threshold: Fraction | None) -> Json:
    return {"threshold": threshold, "threshold_exact": None if threshold is None else str(threshold)}


def _bands(rule: Rule | None, names: Sequence[str]) -> list[Json] | None:
    if not rule or rule.kind != "bands":
        return None
    return [{"action": names[band.action], "from": band.start, "to": band.end} for band in rule.bands]


def _analysis(analysis: Analysis, difference: Difference, study: Study) -> Json:
    decisions, value, names = analysis.decisions, analysis.value, analysis.scenario.action_names
    limit = decisions.limit if decisions else None
    summary = asdict(analysis.as_past("", study))
    del summary["period"]
    return {
        "scenario": analysis.scenario.name,
        "model": analysis.model,
        "costs": analysis.matrix and analysis.matrix._asdict(),
        "rule": analysis.kind,
        **_exact(analysis.threshold),
        "acts_below": analysis.acts_below,
        "bands": _bands(analysis.rule, names),
        "cases": decisions and len(decisions),
        "positive": decisions.per_action[0] if decisions and len(names) == 2 else None,
        "actions": dict(zip(names, decisions.per_action, strict=True)) if decisions and len(names) > 2 else None,
        "expected_cost": decisions and decisions.total,
        "expected_cost_sd": decisions and decisions.sd,
        "realised_cost": decisions and decisions.realised,
        "unfair_outcomes": analysis.unfair,
        "confusion": analysis.confusion and analysis.confusion._asdict(),
        "ev_per_case": value and value.per_case,
        "ev_total": value and value.total,
        "ev_standard_error": value and value.standard_error,
        "ev_at_population_rate": value and value.at_population_rate,
        "ties": decisions and decisions.ties,
        "capacity": limit
        and {
            "places": limit.places,
            "worth_acting": limit.worth_acting,
            "cost_of_limit": limit.cost_of_limit,
            "next_place_worth": limit.next_place_worth,
        },
        "segments": None if analysis.scenario.segment_of is None else [_part(part, names) for part in analysis.parts],
        "decided_otherwise_than_lead": None if difference.changed is None else len(difference.changed),
        "extra_cost_over_best": difference.extra_cost,
        "evidence": _evidence(analysis.evidence, names),
        "history": summary,
    }


def _part(part: Part, names: Sequence[str]) -> Json:
    return {
        "segment": part.matrix.name,
        "costs": part.matrix.four and part.matrix.four._asdict(),
        "rule": part.rule.kind if part.rule else "per_case",
        **_exact(part.rule.threshold if part.rule else None),
        "bands": _bands(part.rule, names),
        "actions": dict(zip(names, part.per_action, strict=True)),
        "expected_cost": part.expected,
        "realised_cost": part.realised,
    }


def _evidence(evidence: Evidence, names: Sequence[str]) -> Json:
    def named(alternative: Json) -> Json:
        return alternative | {"action": None if alternative["action"] is None else names[alternative["action"]]}

    def saved(saving: Saving | None) -> Json | None:
        return asdict(saving) | {"is_realised": saving.is_realised, "against": named(asdict(saving.against))} if saving else None

    best = evidence.hindsight
    return {
        "saving": saved(evidence.saving),
        "saving_on_current": saved(evidence.saving_on_current),
        "alternatives": [named(asdict(each)) for each in evidence.alternatives],
        "forecast": evidence.forecast and asdict(evidence.forecast),
        "calibration": evidence.calibration and asdict(evidence.calibration),
        "hindsight": best and {key: getattr(best, key) for key in ("best_cut_off", "acts_below", "best_cost")},
        "leeways": [asdict(each) for each in evidence.leeways],
    }


def _bridge(bridge: Bridge | None) -> Json | None:
    if not bridge:
        return None
    steps = {step: getattr(bridge, step) for step in ("start", "volume", "mix", "costs", "end")}
    trend = [{"period": past.period, "z": past.z, "verdict": past.verdict} for past in bridge.trend]
    return {"period": bridge.before.period, **steps, "trend": trend}


def _table(table: TableReading) -> Json:
    return {
        "kind": table.kind,
        "range": str(table.place),
        "uses": [{"place": str(use.place), "label": use.label, "role": use.role} for use in table.uses],
        "rows_used": table.rows_used,
        "left_out": {each.reason: each.count for each in table.left_out},
        "hidden_rows": table.hidden_rows,
    }
