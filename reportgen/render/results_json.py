"""results.json: the figures, with no time and no path, so that equal inputs give equal bytes."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from fractions import Fraction

from reportgen.model.analysis import Analysis, Difference, Limit, Part, Rule
from reportgen.model.breakdown import Breakdown, Group, Reach, Sensitivity, Swap
from reportgen.model.evidence import Alternative, Bridge, Leeway, Saving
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
        "cases": decisions and decisions.cases,
        "positive": decisions.per_action[0] if decisions and len(names) == 2 else None,
        "actions": dict(zip(names, decisions.per_action, strict=True)) if decisions and len(names) > 2 else None,
        "expected_cost": decisions and decisions.total,
        "expected_cost_sd": decisions and decisions.sd,
        "realised_cost": decisions and decisions.realised,
        "advice": analysis.advice,
        "unfair_outcomes": analysis.unfair,
        "outcomes": decisions and asdict(analysis.outcomes),
        "score_cut_off": analysis.score_cut_off,
        "cross_validated_cost": analysis.fit and analysis.fit.cross_validated_cost,
        "fit": [asdict(step) for step in analysis.fit.steps] if analysis.fit and analysis.fit.steps else None,
        "confusion": analysis.confusion and analysis.confusion._asdict(),
        "ev_per_case": value and value.per_case,
        "ev_total": value and value.total,
        "ev_standard_error": value and value.standard_error,
        "ev_at_population_rate": value and value.at_population_rate,
        "ties": decisions and decisions.ties,
        "capacity": _capacity(limit) if limit and limit.places is not None else None,
        "budget": limit and _budget(limit),
        "limited_action": limit and names[analysis.scenario.limited_action],
        "spend": decisions and decisions.spend,
        "segments": None if analysis.scenario.segment_of is None else [_part(part, names) for part in analysis.parts],
        "typical_cases": [_part(each.part, names) | {"share_below": each.share_below} for each in analysis.typical]
        or None,
        "swap": analysis.swap and _swap(analysis.swap, names),
        "groups": {each.grouping.heading: _groups(each, names) for each in analysis.breakdowns} or None,
        "group_summary": {each.grouping.heading: _group_summary(each, names) for each in analysis.breakdowns} or None,
        "strategy": _strategy(analysis) or None,
        "drivers": dict(map(_driver, analysis.drivers)) or None,
        "decided_otherwise_than_lead": difference.changed_cases,
        "extra_cost_over_best": difference.extra_cost,
        "behind_best": _saving(difference.behind_best, names),
        "evidence": _evidence(analysis, names),
        "history": summary,
    }


def _part(part: Part, names: Sequence[str]) -> Json:
    return {
        "segment": part.matrix.name,
        "costs": part.matrix.four and part.matrix.four._asdict(),
        "rule": part.rule.kind if part.rule else "per_case",
        **_exact(part.rule.threshold if part.rule else None),
        "bands": _bands(part.rule, names),
        "actions": dict(zip(names, part.per_action, strict=True)) if part.per_action else None,
        "expected_cost": part.expected,
        "realised_cost": part.realised,
        "score_cut_off": part.score_cut_off,
    }


def _fields(record: object, *keys: str) -> Json:
    return {key: getattr(record, key) for key in keys}


def _capacity(limit: Limit) -> Json:
    return _fields(limit, "places", "worth_acting", "cost_of_limit", "next_place_worth")


def _budget(limit: Limit) -> Json | None:
    if not limit.budget:
        return None
    money = _fields(limit.budget, "amount", "wanted", "least_return", "next_unit_worth", "shortfall")
    return money | _fields(limit, "worth_acting", "saving", "cost_of_limit")


def _alternative(alternative: Alternative, names: Sequence[str]) -> Json:
    actions = _fields(alternative, "action", "otherwise")
    return asdict(alternative) | {key: None if action is None else names[action] for key, action in actions.items()}


def _saving(saving: Saving | None, names: Sequence[str]) -> Json | None:
    if not saving:
        return None
    return asdict(saving) | {"against": _alternative(saving.against, names), "is_realised": saving.is_realised}


def _leeway(leeway: Leeway, as_factor: bool) -> Json:
    """Unless one matrix serves every case, `stable` is in multiples of the cost. `stable_amounts` is in money."""
    amounts = None if leeway.is_factor else leeway.stable
    stable = leeway.stable
    if as_factor and amounts:
        low, high = (end / float(leeway.value) if leeway.value and end is not None else None for end in amounts)
        stable = (high, low) if (leeway.value or 0) < 0 else (low, high)
    return asdict(leeway) | {"is_factor": as_factor, "stable": stable, "stable_amounts": amounts}


def _evidence(analysis: Analysis, names: Sequence[str]) -> Json:
    evidence, repair = analysis.evidence, analysis.evidence.repair
    return {
        "saving": _saving(evidence.saving, names),
        "saving_on_current": _saving(evidence.saving_on_current, names),
        "alternatives": [
            _alternative(each.against, names) | _fields(each, "amount", "basis", "verdict", "margin", "bounds")
            for each in evidence.savings
        ],
        "forecast": evidence.forecast and asdict(evidence.forecast),
        "effect": evidence.effect and asdict(evidence.effect),
        "calibration": evidence.calibration and asdict(evidence.calibration),
        "repair": repair
        and {
            "cut_off": repair.cut_off,
            "action_for_all": None if repair.action_for_all is None else names[repair.action_for_all],
            "cross_validated_cost": repair.gain.ours,
            "gain": repair.gain.amount,
            "margin": repair.gain.margin,
        },
        "hindsight": evidence.hindsight and _fields(evidence.hindsight, "best_cut_off", "acts_below", "best_cost"),
        "leeways": [_leeway(each, not analysis.scenario.fixed) for each in evidence.leeways],
    }


def _reach(reach: Reach) -> Json:
    return _fields(reach, "share_acted", "events_caught", "rate_among_rest", "basis")


def _swap(swap: Swap, names: Sequence[str]) -> Json:
    moves = [
        {"today": names[move.today], "ours": names[move.ours], "saving": _saving(move.saving, names)}
        | _fields(move, "cases", "events_expected")
        for move in swap.moves
    ]
    policies = {"today": _reach(swap.today), "ours": _reach(swap.ours)}
    return _fields(swap, "now_acted", "no_longer_acted") | policies | {"moves": moves}


def _group(group: Group, names: Sequence[str]) -> Json:
    return {
        "cases": group.cases,
        "positive": group.per_action[0] if len(names) == 2 else None,
        "actions": dict(zip(names, group.per_action, strict=True)) if len(names) > 2 else None,
        "expected_cost": group.expected_cost,
        "saving": _fields(group.saving, "amount", "basis", "verdict", "margin", "bounds"),
        "forecast": group.forecast and asdict(group.forecast),
    }


def _groups(breakdown: Breakdown, names: Sequence[str]) -> Json:
    return {group.name: _group(group, names) for group in breakdown.groups if not group.pooled}


def _group_summary(breakdown: Breakdown, names: Sequence[str]) -> Json:
    """The pool stands apart from the groups, so that it can take no group's name."""
    gap, pool = breakdown.gap, next((group for group in breakdown.groups if group.pooled), None)
    return {
        "largest_gap": gap
        and {"highest": gap.highest.name, "lowest": gap.lowest.name} | _fields(gap, "size", "is_beyond_chance"),
        "pool": pool and _group(pool, names) | {"groups": pool.pooled},
        "withheld_cases": breakdown.withheld,
    }


def _strategy(analysis: Analysis) -> list[Json]:
    keys = "cut_off", "expected_cost", "realised_cost", "is_rule", "is_feasible"
    return [_fields(row, *keys) | _reach(row.reach) for row in analysis.strategy]


def _driver(sensitivity: Sensitivity) -> tuple[str, Json]:
    driver, swings = sensitivity.driver, _fields(sensitivity, "lower", "higher")
    figures = _fields(driver, "label", "value") | _fields(sensitivity, "break_even", "pays_above", "saving", "at_stake")
    figures["break_even_of_acting"] = sensitivity.worthwhile and sensitivity.worthwhile.break_even
    return f"{driver.place.sheet}!{driver.place.cell}", figures | {
        key: end and asdict(end) for key, end in swings.items()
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
