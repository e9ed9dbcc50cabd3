"""How sure the advice is, and what to watch, in words for page one."""

from collections.abc import Iterator, Sequence

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.evidence import CHANCE, ERRORS
from reportgen.model.finding import Finding
from reportgen.model.text import clip
from reportgen.render.wording import Wording

_WATCHED = 4
_LONGEST_POINT = 230
# These have their own sentences on the page.
_SAID_ELSEWHERE = ("model_loses", "forecast_failed", "one_sided_outcomes")


def how_sure(lead: Analysis, words: Wording) -> Iterator[str]:
    show, saving = words.show, lead.evidence.saving
    if lead.decisions:
        yield verdict(lead, words)
    elif lead.value and lead.confusion and saving:
        counted, spread = words.many(sum(lead.confusion)), show.money(CHANCE * lead.value.standard_error_in_use)
        if saving.has_enough_outcomes:
            yield f"With {counted} counted, chance alone could move the figure by {spread} {words.a_case} either way."
        else:
            yield f"There is no verdict on the model yet: {counted}, or the events among them, are too few to judge by."
        if lead.value.at_population_rate is not None:
            own_rate, own = show.percent(lead.value.base_rate), words.cost_or_gain(-lead.value.per_case)
            yield f"At the counts' own base rate of {own_rate}, the model brings {own} {words.a_case}."
    else:
        yield "The rule follows exactly from the costs. With no cases or outcomes, there is no verdict on any model."
    if saving and saving.is_realised and saving.amount and saving.has_enough_outcomes:
        what = "shortfall" if saving.is_loss else "saving"
        judged = "is more than chance would explain" if saving.is_beyond_chance else "is small enough to be chance"
        yield f"The {what} of {show.money(abs(saving.amount))} {judged} (up to {show.money(saving.margin)} either way)."
    elif saving and not saving.is_realised:
        yield "The saving is the model's own forecast, which can never show a loss. Only outcomes can confirm it."


def to_watch(conclusions: Conclusions, findings: Sequence[Finding], words: Wording) -> list[str]:
    lead, show = conclusions.lead, words.show
    warnings = [each for each in findings if each.severity == "warning" and each.code not in _SAID_ELSEWHERE]
    points = [clip(each.message, _LONGEST_POINT) for each in warnings]
    if len(points) >= _WATCHED:
        more = len(points) - _WATCHED + 2
        points[_WATCHED - 2 :] = [f"{more} more warnings are listed at the end."]
    if (limit := lead.decisions and lead.decisions.limit) and limit.binds:
        points.insert(
            0,
            f"The limit costs an expected {show.money(limit.cost_of_limit)}. One more place "
            f"would save {show.money(limit.next_place_worth)}.",
        )
    if bridge := conclusions.bridge:
        points.append(
            f"In {bridge.before.period} the {'forecast' if lead.decisions else 'total'} was "
            f"{words.cost_or_gain(bridge.start)}, for {words.many(bridge.before.cases or 0)}."
        )
    return [*points, *_most_telling_cost(lead, words)][:_WATCHED] or ["The advice holds only as long as the costs do."]


def verdict(analysis: Analysis, words: Wording) -> str:
    """Whether the forecast held."""
    check, decisions = analysis.evidence.forecast, analysis.decisions
    if not check or not decisions:
        return (
            "No outcomes are known yet, so there is no verdict on the model: the "
            "figures hold if its probabilities are right."
        )
    known = f"{words.show.count(decisions.known)} known outcome{'s' * (decisions.known != 1)}"
    if analysis.unfair:
        return f"There is no verdict on the model: {words.unfair(analysis)}."
    if check.verdict == "too_few":
        return f"There is no verdict on the model yet: {known}, or the events among them, are too few to judge by."
    gap = words.show.money(abs(check.realised - check.expected))
    side = "worse" if check.realised > check.expected else "better"
    if check.realised == check.expected:
        return f"The forecast held. On the {known} the result was exactly as forecast."
    if check.verdict == "holds":
        return f"The forecast held. On the {known} the result was {gap} {side} than forecast, which chance explains."
    return (
        f"The forecast did not hold. On the {known} the result was {gap} "
        f"{side} than forecast, more than chance explains."
    )


def _most_telling_cost(analysis: Analysis, words: Wording) -> Iterator[str]:
    quarters = [index for index, error in enumerate(ERRORS) if abs(error) * 4 == 1]
    leeways, show = analysis.evidence.leeways, words.show
    if analysis.decisions and leeways:
        regret, cost = max((max(each.regrets[index] for index in quarters), each.cost) for each in leeways)
        if regret > 0:
            yield (
                f"Above all, check the amount for {words.outcome(analysis, cost)}. If it is off by "
                f"a quarter, this rule wastes up to {show.money(regret)}."
            )
        else:
            yield "No decision changes if any one cost is off by a quarter."
    elif analysis.threshold is not None:
        moved = [
            (sorted(ends), each.cost)
            for each in leeways
            if len(ends := [t for k in quarters if (t := each.thresholds[k]) is not None]) == 2
        ]
        if moved:
            (low, high), cost = max(moved, key=lambda each: each[0][1] - each[0][0])
            yield (
                f"If the amount for {words.outcome(analysis, cost)} is off by a quarter, the cut-off "
                f"lies between {show.percent(low)} and {show.percent(high)}."
            )
