"""What changed since an earlier period, as rows of a table."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Bridge
from reportgen.model.past import Past
from reportgen.model.text import clip
from reportgen.render.formats import short_name
from reportgen.render.wording import Wording, sentence

Row = tuple[str, str, str]  # what, then and now

_MOST_COSTS = 4


def what_changed(bridge: Bridge, lead: Analysis, words: Wording) -> Iterator[Row]:
    before, now, show, say = bridge.before, bridge.trend[-1], words.show, words.say

    def row(label: str, shown: Callable[[Past], str]) -> Row:
        return label, shown(before), shown(now)

    yield from _costs(bridge, lead, words)
    if before.limit or now.limit:
        yield row(say("history.capacity"), lambda past: words.capacity(past.limit))
    if before.budget or now.budget:
        yield row(
            say("history.budget"),
            lambda past: show.exact(Fraction(past.budget)) if past.budget else words.capacity(None),
        )
    if before.spend_on_each and now.spend_on_each and before.spend_on_each != now.spend_on_each:
        yield row(say("history.spend"), lambda past: show.exact(Fraction(past.spend_on_each or 0)))
    if before.rates or now.rates:
        yield row(say("history.training_rate"), lambda past: _rate(past, 0, words))
        yield row(say("history.population_rate"), lambda past: _rate(past, 1, words))
    yield row(say("history.rule"), lambda past: _rule(past, lead, words))
    yield row(say("history.cases"), lambda past: show.count(past.cases or 0))
    deeds = words.actions(lead)
    if before.positive is not None and now.positive is not None:
        yield row(say("front.table.done", done=deeds[0].done), lambda past: show.count(past.positive or 0))
    elif before.per_action and before.actions == now.actions:
        for deed, then, this in list(zip(deeds, before.per_action, now.per_action, strict=True))[:_MOST_COSTS]:
            yield say("front.table.done", done=deed.done), show.count(then), show.count(this)
    if before.mean_probability is not None and now.mean_probability is not None:
        yield row(say("history.mean"), lambda past: show.percent(past.mean_probability or 0, 3, 1))


def _costs(bridge: Bridge, lead: Analysis, words: Wording) -> Iterator[Row]:
    before, now, say = bridge.before, bridge.trend[-1], words.say
    changed = bridge.changed_costs
    for segment, index, old, new in changed[:_MOST_COSTS]:
        label, sign = clip(sentence(words.amount_name(lead, index)), 80), -1 if words.is_gain(lead, index) else 1
        label = say("remark.about", name=short_name(segment, 20), message=label) if segment else label
        yield label, words.show.exact(sign * old), words.show.exact(sign * new)
    if len(changed) > _MOST_COSTS:
        yield say("history.more_costs", len(changed) - _MOST_COSTS), "", ""
    if changed:
        return
    has_fixed_costs = any(cost is not None for costs in now.matrices.values() for cost in costs)
    if before.matrices and before.matrices != now.matrices:
        yield say("history.costs"), "", say("history.new_layout")
    elif before.matrices and has_fixed_costs:
        yield say("history.costs" if now.costs else "history.fixed_costs"), "", say("history.unchanged")
    if not now.costs:
        yield say("history.costs_by_case"), "", say("history.in_the_mix")


def _rate(past: Past, index: int, words: Wording) -> str:
    return words.show.percent(past.rates[index], 6) if past.rates else words.say("history.none")


def _rule(past: Past, lead: Analysis, words: Wording) -> str:
    show = words.show
    if past.score_cut_off is not None:
        return words.side(show.exact(past.score_cut_off), lead.acts_on_low_scores)
    if past.threshold is not None:
        return words.side(show.percent(past.threshold, 4), past.rule == "at_or_below")
    if past.rule == "bands" and past.band_edges:
        return clip(words.say("brief.bands", edges=words.joined([show.percent(each) for each in past.band_edges])), 40)
    return words.say(f"history.rules.{'by_segment' if past.rule == 'per_case' and past.segments else past.rule}")
