"""What could overturn the advice, and what a reader would not expect, for page one."""

import math
from collections.abc import Iterator, Sequence

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.breakdown import Breakdown, Group, Sensitivity
from reportgen.model.evidence import ERRORS, MATTERS
from reportgen.model.finding import Finding
from reportgen.model.study import Driver
from reportgen.model.text import clip
from reportgen.render.formats import Number
from reportgen.render.wording import Wording

_MOST_POINTS = 4
_MOST_WARNINGS = 2
_NEAR = 2
_WHOLE_FROM = 10
_LONGEST_WARNING = 260
_QUARTERS = [index for index, error in enumerate(ERRORS) if abs(error) * 4 == 1]
# These have their own sentences on the page.
_SAID_ELSEWHERE = ("model_loses", "forecast_failed", "one_sided_outcomes", "drift")


def what_could_change(conclusions: Conclusions, findings: Sequence[Finding], words: Wording) -> list[str]:
    """No warning is left out without saying so."""
    lead = conclusions.lead
    warnings = [each for each in findings if each.severity == "warning" and each.code not in _SAID_ELSEWHERE]
    one_of_each = list({each.code: each for each in reversed(warnings)}.values())[::-1][:_MOST_WARNINGS]
    warned = [clip(each.message, _LONGEST_WARNING) for each in one_of_each]
    if len(warnings) > len(warned):
        warned[-1] += " " + words.say("risk.more_warnings", len(warnings) - len(warned))
    assumption = " ".join(_drivers(lead, words)) or " ".join(_most_telling_cost(lead, words))
    if lead.advice == "simple_rule":
        assumption = words.say("risk.mended")
    others = [*_unexpected(lead, words), *_limit(lead, words), *_scenarios(conclusions, words)]
    points = list(filter(None, [assumption, *others]))[: _MOST_POINTS - len(warned)]
    points = points + warned if lead.decisions else warned + points
    real_gaps = [each for each in lead.breakdowns if each.gap and each.gap.is_beyond_chance]
    if len(points) < 2 and real_gaps:
        widest = max(real_gaps, key=lambda each: each.gap.size if each.gap else 0)
        points.append(words.say("risk.gap", gap=gap(lead, widest, words)))
    if len(points) < 2 and lead.advice == "follow":
        is_tested = lead.outcomes.usable or not lead.decisions
        points.append(
            words.say("risk.no_model" if not lead.source else "risk.the_model" if is_tested else "risk.untested")
        )
    return points


def driver_value(driver: Driver, value: Number, words: Wording) -> str:
    """As its cell shows it. A value that was worked out gets three digits."""
    is_typed = value == driver.value
    if "%" in (driver.number_format or ""):
        return words.show.percent(value, 8) if is_typed else words.show.share(value)
    if any(sign and sign in (driver.number_format or "") for sign in (*"$£€¥₹", words.show.currency)):
        return words.show.money(value, 0 if abs(float(value)) >= _WHOLE_FROM and not is_typed else None)
    return words.show.exact(value) if is_typed else words.show.significant(value)


def driver_name(driver: Driver, words: Wording) -> str:
    labels = [each.label for scenario in words.study.scenarios for each in scenario.drivers]
    return words.quoted_among(driver.label, [*labels, driver.label]) if driver.label else str(driver.place)


def _drivers(lead: Analysis, words: Wording) -> Iterator[str]:
    """The nearest break-even, and the next if that is near too.

    A limit's baseline uses the same places or money, so there the question is whether using them pays at all.
    """
    baseline, deed = lead.evidence.baseline, words.actions(lead)[lead.scenario.limited_action]
    of_acting = [] if lead.evidence.saving_on_current else [each.worthwhile for each in lead.drivers if each.worthwhile]
    nearest = sorted((each for each in of_acting or lead.drivers if each.is_reachable), key=_times_off)
    shown = nearest[:1] + [each for each in nearest[1:2] if _times_off(each) <= _NEAR]
    other = words.alternative(lead, baseline.against) if baseline else ""
    pays = of_acting or other == words.say("alternative.nothing")
    for opening, each in zip(("pays" if pays else "beats", "also"), shown, strict=False):
        yield words.say(
            f"risk.{opening}.{'at_least' if each.pays_above else 'at_most'}",
            other=other,
            doing=deed.doing(words.say("whom.these")),
            name=driver_name(each.driver, words),
            break_even=driver_value(each.driver, each.break_even or 0, words),
            value=driver_value(each.driver, each.driver.value, words),
        )
    if lead.drivers and not shown:
        yield from _swing(lead, lead.drivers[0], words)


def _times_off(found: Sensitivity) -> float:
    """By what factor the assumption must be wrong to reach its break-even."""
    ratio = abs((found.break_even or 0) / float(found.driver.value)) if found.driver.value else 0
    return max(ratio, 1 / ratio) if ratio else math.inf


def _swing(lead: Analysis, most: Sensitivity, words: Wording) -> Iterator[str]:
    savings = [each.saving for each in (most.lower, most.higher) if each and each.saving is not None]
    if len(savings) == 2 and most.at_stake:
        low, high = map(words.money(lead).total, sorted(savings))
        value = driver_value(most.driver, most.driver.value, words)
        yield words.say("risk.swing", name=driver_name(most.driver, words), value=value, low=low, high=high)


def _most_telling_cost(lead: Analysis, words: Wording) -> Iterator[str]:
    leeways, show = lead.evidence.leeways, words.show
    if lead.decisions and leeways:
        regret, cost = max((max(each.regrets[index] for index in _QUARTERS), each.cost) for each in leeways)
        total, amount = abs(lead.decisions.total), words.money(lead).total(regret)
        if not regret:
            yield words.say("risk.no_change")
        elif regret < MATTERS * total:
            yield words.say(
                "risk.robust", what=words.amount_name(lead, cost), amount=amount, share=show.share(regret / total)
            )
        else:
            yield words.say("risk.rests_on", what=words.amount_name(lead, cost), amount=amount)
    elif lead.threshold is not None:
        moved = [
            (sorted(ends), each.cost)
            for each in leeways
            if len(ends := [end for index in _QUARTERS if (end := each.thresholds[index]) is not None]) == 2
        ]
        if moved:
            (low, high), cost = max(moved, key=lambda each: each[0][1] - each[0][0])
            yield words.say(
                "risk.cut_off_moves", what=words.amount_name(lead, cost), low=show.percent(low), high=show.percent(high)
            )


def _limit(lead: Analysis, words: Wording) -> Iterator[str]:
    if (limit := lead.decisions and lead.decisions.limit) and limit.binds:
        yield limit_costs(lead, words)


def limit_costs(analysis: Analysis, words: Wording) -> str:
    """What a capacity or a budget forgoes, and what a little more would buy."""
    assert analysis.decisions and analysis.decisions.limit
    limit, money, show = analysis.decisions.limit, words.money(analysis), words.show
    if not limit.binds:
        return words.say("limit.slack", limit.worth_acting)
    if limit.binding == "budget" and limit.budget:
        worth = show.money(100 * limit.budget.next_unit_worth)
        return words.say("limit.budget", amount=money.total(limit.cost_of_limit), unit=show.money(100), worth=worth)
    return words.say(
        "limit.capacity", amount=money.total(limit.cost_of_limit), worth=money.each(limit.next_place_worth)
    )


def _scenarios(conclusions: Conclusions, words: Wording) -> Iterator[str]:
    lead = conclusions.lead
    if (scenarios := len(words.study.scenarios)) > 1:
        pairs = zip(conclusions.analyses, conclusions.differences, strict=True)
        most = max((found.changed_cases or 0 for each, found in pairs if each.source is lead.source), default=0)
        key = "risk.scenarios_differ" if most else "risk.scenarios"
        name = words.quoted_among(lead.scenario.name, [each.name for each in words.study.scenarios])
        yield words.say(key, scenarios, name=name, changed=words.many(most))


def _unexpected(lead: Analysis, words: Wording) -> Iterator[str]:
    study, show = words.study, words.show
    if hidden := sum(table.hidden_rows for table in study.tables):
        yield words.say("risk.hidden_rows", hidden)
    if lead.decisions and (rates := study.settings.base_rates):
        yield words.say("risk.shifted", training=show.percent(rates[0], 6), population=show.percent(rates[1], 6))


def group_name(group: Group, words: Wording) -> str:
    return words.say("groups.pool", group.pooled) if group.pooled else group.name or words.say("groups.blank")


def gap(analysis: Analysis, breakdown: Breakdown, words: Wording) -> str:
    """Between the groups that get the first action most and least often."""
    assert breakdown.gap
    highest, lowest = breakdown.gap.highest, breakdown.gap.lowest
    names = [group_name(each, words) for each in (highest, lowest)]
    return words.say(
        "groups.gap" if breakdown.gap.is_beyond_chance else "groups.chance_gap",
        column=words.quoted(breakdown.grouping.heading),
        done=words.actions(analysis)[0].done,
        high=words.show.share(highest.share_acted),
        highest=words.quoted_among(group_name(highest, words), names),
        low=words.show.share(lowest.share_acted),
        lowest=words.quoted_among(group_name(lowest, words), names),
    )
