"""What the engine noticed, as findings. The wording suits page one: no TP or FP."""

from collections.abc import Iterator

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.evidence import Bridge, ClaimCheck, Flag
from reportgen.model.finding import Finding
from reportgen.model.settings import setting_line
from reportgen.model.text import joined
from reportgen.render.formats import Number
from reportgen.render.wording import Wording, quoted, sentence

_MOST_OF_A_KIND = 6
_CAUSES = {
    "upside_down": "the ratio of the two error costs upside down",
    "correct_left_out": "the costs of correct decisions left out",
    "swapped": "the costs of the two kinds of error swapped",
    "rounded_rates": "the rates rounded before they were multiplied",
    "half_cut_off": "a cut-off of one half in place of the threshold",
}
_FIGURES = {"threshold": "threshold", "expected_cost": "expected cost", "ev": "expected value"}


def remarks(conclusions: Conclusions, words: Wording) -> list[Finding]:
    found = [_claim(claim, conclusions, words) for claim in conclusions.claims]
    for analysis in sorted(conclusions.analyses, key=lambda each: each is not conclusions.lead):
        whose = f"{quoted(words.label(analysis))}: " if len(conclusions.analyses) > 1 else ""
        found += _evidence(analysis, whose, words)
        found += (_flag(flag, analysis, words) for flag in analysis.flags[:_MOST_OF_A_KIND])
    if conclusions.bridge:
        found += _drift(conclusions.bridge)
    if periods := conclusions.uncompared_periods:
        message = f"There is no comparison with {joined(periods[-6:])}: another currency, or no matching analysis."
        found.append(Finding("period_not_compared", "note", message))
    if words.study.settings.current_cut_off is not None and not conclusions.lead.evidence.saving_on_current:
        message = "The current cut-off is not compared: that needs scored cases, two actions, and room for its cases."
        found.append(Finding("cut_off_not_compared", "note", message))
    unique, seen = [], dict[str, int]()
    for finding in dict.fromkeys(found):
        seen[finding.code] = seen.get(finding.code, 0) + 1
        if seen[finding.code] <= _MOST_OF_A_KIND:
            unique.append(finding)
    return unique


def _evidence(analysis: Analysis, whose: str, words: Wording) -> Iterator[Finding]:
    evidence, show = analysis.evidence, words.show
    if (saving := evidence.saving) and saving.is_loss:
        other, gap = words.alternative(analysis, saving.against), show.money(-saving.amount)
        message = whose + sentence(f"on the known outcomes, {other} did better than the model, by {gap}.")
        fix = (
            "Do not rely on the model until it beats that." if saving.is_beyond_chance else "Chance could explain that."
        )
        yield Finding("model_loses", "warning" if saving.has_enough_outcomes else "note", message, fix)
    if (check := evidence.forecast) and check.verdict in ("worse", "better"):
        message = (
            f"the forecast did not hold: it was {words.cost_or_gain(check.expected)}, "
            f"and the outcomes brought {words.cost_or_gain(check.realised)}."
        )
        yield Finding(
            "forecast_failed", "warning", whose + sentence(message), "Have the model's probabilities recalibrated."
        )
    if check and check.verdict == "one_sided" and analysis.decisions and (cases := words.study.cases):
        are_events = bool((cases.outcomes[analysis.decisions.rows] == 1).any())
        message = f"Outcomes are filled in only where the event {'happened' if are_events else 'did not happen'}."
        fix = setting_line("blank_outcome", "no event" if are_events else "event")
        yield Finding(
            "one_sided_outcomes",
            "warning",
            f"{message} A blank counts as not known, so the model cannot be judged.",
            f"If a blank means that it {'did not' if are_events else 'did'}, {fix}.",
        )
    calibration = evidence.calibration
    if check and check.verdict != "too_few" and calibration and calibration.auc is not None and calibration.auc < 0.4:
        message = "the higher the probability, the rarer the event. It may be the probability of the opposite event."
        place = getattr(analysis.source, "place", None)
        yield Finding(
            "ranks_backwards",
            "warning",
            whose + sentence(message),
            'Check the settings "Probability of" and "Event value".',
            place,
        )
    if (limit := analysis.decisions and analysis.decisions.limit) and limit.tied_at_edge:
        message = (
            f"{words.many(limit.tied_at_edge)} save the same at the edge of the capacity; earlier rows went first."
        )
        yield Finding("equal_savings", "note", whose + message)


def _flag(flag: Flag, analysis: Analysis, words: Wording) -> Finding:
    matrix = analysis.parts[flag.part].matrix
    is_named = analysis.scenario.segment_of is not None or len(words.study.scenarios) > 1
    whose = f"{quoted(matrix.name)}: " if is_named and matrix.name else ""
    place, fix = matrix.costs[flag.index * (2 if flag.code == "never_wins" else 1)].place, "Check the costs."
    match flag.code:
        case "never_wins":
            message = (
                f"{words.doing(matrix.actions[flag.index].name)} never wins: at every "
                "probability, another choice costs no more."
            )
        case "reversed_rule":
            message = (
                f"the rule runs backwards: {words.doing(matrix.actions[0].name)} pays when "
                f"{words.event} is unlikely. Costs and benefits may be mixed up."
            )
        case "correct_costs_more":
            message = (
                f"a right decision costs more than the wrong one: {words.outcome(analysis, flag.index)} "
                f"costs more than {words.outcome(analysis, flag.index ^ 2)}."
            )
        case _:
            gain, loss = (abs(float(list(matrix.fixed or ())[index])) for index in (flag.index, flag.index ^ 2))
            message = (
                f"the gain of {words.show.money(gain)} for {words.outcome(analysis, flag.index)} and the loss of "
                f"{words.show.money(loss)} for "
                f"{words.doing(matrix.actions[1 - flag.index // 2].name)} then may be the same money, counted twice."
            )
            fix = "If the loss is only the missed gain, set it to 0."
    return Finding(flag.code, "warning", whose + sentence(message), fix, place)


def _claim(claim: ClaimCheck, conclusions: Conclusions, words: Wording) -> Finding:
    def shown(number: Number) -> str:
        return (
            words.show.number(number, 4, 2)
            if claim.figure == "threshold"
            else words.show.money(number, 2 if abs(float(number)) >= 1 else 4)
        )

    claimed = f"The claimed {_FIGURES[claim.figure]} of {shown(claim.claimed)}"
    if claim.ours is None:
        return Finding("claim_unchecked", "warning", f"{claimed} cannot be checked: this analysis has no such figure.")
    if claim.agrees:
        whose = "" if claim.analysis is None else f" for {quoted(words.label(conclusions.analyses[claim.analysis]))}"
        return Finding("claim_agrees", "note", f"{claimed} is right{whose}.")
    message = f"{claimed} should be {shown(claim.ours)}."
    if claim.cause and claim.with_cause is not None:
        message += f" With {_CAUSES[claim.cause]}, it comes to {shown(claim.with_cause)}"
        message += f"; the other {shown(abs(claim.unexplained))} is unexplained." if claim.unexplained else "."
    else:
        message += f" None of the usual mistakes gives it; {shown(abs(claim.unexplained))} is unexplained."
    return Finding("claim_differs", "warning", message)


def _drift(bridge: Bridge) -> Iterator[Finding]:
    """The latest run of periods in which the forecast failed."""
    failed = []
    for past in reversed([each for each in bridge.trend if each.verdict in ("holds", "worse", "better")]):
        if past.verdict == "holds":
            break
        failed.append(past.period)
    if failed:
        since = "" if len(failed) == 1 else ", and has not held since"
        held_before = any(past.verdict == "holds" for past in bridge.trend)
        message = f"The forecast {'stopped holding' if held_before else 'did not hold'} in {failed[-1]}{since}."
        yield Finding("drift", "warning", message, "The model may have drifted: have it recalibrated or refitted.")
