"""What the engine noticed, as findings. The wording suits page one: no TP or FP."""

from collections import Counter
from collections.abc import Iterator

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.evidence import Bridge, ClaimCheck, Flag
from reportgen.model.finding import Finding, Severity
from reportgen.model.place import Place
from reportgen.model.settings import setting_line
from reportgen.render.formats import Number, short_names
from reportgen.render.phrases import NAME_LENGTH
from reportgen.render.wording import Wording

_MOST_OF_A_KIND = 6


def remarks(conclusions: Conclusions, words: Wording) -> list[Finding]:
    found = [_claim(claim, conclusions, words) for claim in conclusions.claims]
    for analysis in sorted(conclusions.analyses, key=lambda each: each is not conclusions.lead):
        found += _evidence(analysis, words.label(analysis, NAME_LENGTH) if len(conclusions.analyses) > 1 else "", words)
        found += (_flag(flag, analysis, words) for flag in analysis.flags[:_MOST_OF_A_KIND])
    if conclusions.bridge and conclusions.bridge.failed:
        found.append(drift(conclusions.bridge, words))
    if periods := conclusions.uncompared_periods:
        months = words.joined([words.show.month(each) for each in periods[-6:]])
        found.append(Finding("period_not_compared", "note", words.say("remark.period_not_compared", months=months)))
    study = words.study
    knows_today = study.settings.current_cut_off is not None or (study.cases and study.cases.current is not None)
    if knows_today and not conclusions.lead.evidence.saving_on_current:
        found.append(Finding("cut_off_not_compared", "note", words.say("remark.cut_off_not_compared")))
    unique, seen = [], Counter[str]()
    for finding in dict.fromkeys(found):
        seen[finding.code] += 1
        if seen[finding.code] <= _MOST_OF_A_KIND:
            unique.append(finding)
    return unique


def _about(whose: str, message: str, words: Wording) -> str:
    return words.say("remark.about", name=words.say("noun.quoted", name=whose), message=message) if whose else message


def _evidence(analysis: Analysis, whose: str, words: Wording) -> Iterator[Finding]:
    evidence, money, say = analysis.evidence, words.money(analysis), words.say

    def finding(code: str, severity: Severity, message: str, fix: str = "", place: Place | None = None) -> Finding:
        return Finding(code, severity, _about(whose, message, words), fix, place)

    if (saving := evidence.saving) and saving.is_loss:
        other, amount = words.alternative(analysis, saving.against), money.total(-saving.amount)
        severity: Severity = "warning" if saving.has_enough_outcomes else "note"
        fix = say("remark.model_loses.fix" if saving.is_beyond_chance else "remark.model_loses.by_chance")
        yield finding("model_loses", severity, say("remark.model_loses.message", other=other, amount=amount), fix)
    if (check := evidence.forecast) and check.verdict in ("worse", "better"):
        expected, realised = words.result(check.expected, money), words.result(check.realised, money)
        message = say("remark.forecast_failed.message", expected=expected, realised=realised)
        yield finding("forecast_failed", "warning", message, say("remark.forecast_failed.fix"))
    if analysis.unfair == "one_sided":
        side, blank = ("events", "no event") if analysis.outcomes.only_events else ("no_events", "event")
        has_blanks = analysis.decisions and analysis.decisions.known < analysis.decisions.cases
        fix = say(
            f"remark.one_sided.fix_{side}" if has_blanks else "remark.one_sided.wait",
            setting=setting_line("blank_outcome", blank),
        )
        yield Finding("one_sided_outcomes", "warning", say(f"remark.one_sided.{side}"), fix)
    if evidence.calibration and evidence.calibration.ranks_backwards:
        message, fix = say("remark.ranks_backwards.message"), say("remark.ranks_backwards.fix")
        yield finding("ranks_backwards", "warning", message, fix, getattr(analysis.source, "place", None))
    if (limit := analysis.decisions and analysis.decisions.limit) and limit.tied_at_edge:
        yield finding("equal_savings", "note", say("remark.equal_savings", limit.tied_at_edge))


def _flag(flag: Flag, analysis: Analysis, words: Wording) -> Finding:
    matrix, deeds = analysis.parts[flag.part].matrix, words.actions(analysis)
    is_named = analysis.scenario.segment_of is not None or len(words.study.scenarios) > 1
    key, cost, fix = f"remark.{flag.code}", flag.index, words.say("remark.check_costs")
    if flag.code == "never_wins":
        message, cost = words.say(key, doing=deeds[flag.index].doing(words.a_case)), 2 * flag.index
    elif flag.code == "reversed_rule":
        message = words.say(key, doing=deeds[0].doing(words.a_case))
    else:
        other = (cost + 2) % 4  # the other action, with the same outcome
        right, wrong = words.outcome(analysis, cost), words.outcome(analysis, other)
        gain, loss = (words.show.money(abs(matrix.fixed[index])) if matrix.fixed else "" for index in (cost, other))
        message = words.say(key, right=right, wrong=wrong, gain=gain, loss=loss)
        fix = words.say("remark.count_once") if flag.code == "double_counting" else fix
    names = [each.name for scenario in words.study.scenarios for each in scenario.matrices]
    whose = short_names([matrix.name, *names], NAME_LENGTH)[0] if is_named else ""
    return Finding(flag.code, "warning", _about(whose, message, words), fix, matrix.costs[cost].place)


def _claim(claim: ClaimCheck, conclusions: Conclusions, words: Wording) -> Finding:
    def shown(number: Number) -> str:
        if claim.figure == "threshold":
            return words.show.number(number, 4, 2)
        return words.show.money(number, 2 if abs(float(number)) >= 1 else 4)

    def said(key: str, **values: str) -> str:
        return words.say(
            f"claim.{key}",
            None,
            figure=words.say(f"claim.figure.{claim.figure}"),
            claimed=shown(claim.claimed),
            **values,
        )

    if claim.ours is None:
        return Finding("claim_unchecked", "warning", said("unchecked"))
    if claim.agrees:
        whose = (
            ""
            if claim.analysis is None
            else words.quoted(words.label(conclusions.analyses[claim.analysis], NAME_LENGTH))
        )
        is_exact = shown(claim.ours) == shown(claim.claimed)
        key = "right_for" if whose else "right" if is_exact else "right_rounded"
        return Finding("claim_agrees", "note", said(key, name=whose, ours=shown(claim.ours)))
    values = {"ours": shown(claim.ours), "rest": shown(abs(claim.unexplained))}
    if not claim.cause or claim.with_cause is None:
        return Finding("claim_differs", "warning", said("unexplained", **values))
    values |= {"cause": words.say(f"claim.cause.{claim.cause}"), "with_cause": shown(claim.with_cause)}
    return Finding("claim_differs", "warning", said("partly_explained" if claim.unexplained else "explained", **values))


def drift(bridge: Bridge, words: Wording) -> Finding:
    held_before = any(past.verdict == "holds" for past in bridge.trend)
    key = "remark.drift.stopped" if held_before else "remark.drift.never_held"
    message = words.say(key, len(bridge.failed), month=words.show.month(bridge.failed[0].period))
    return Finding("drift", "warning", message, words.say("remark.drift.fix"))
