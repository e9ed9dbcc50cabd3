"""How sure the advice is, in words."""

from collections.abc import Iterator

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.evidence import CHANCE, Alternative, Bridge, Effect
from reportgen.model.past import Past
from reportgen.model.study import Counts
from reportgen.render.wording import Wording, leads_with_return

_MOST_POINTS = 4


def how_sure(conclusions: Conclusions, words: Wording) -> list[str]:
    lead, evidence = conclusions.lead, conclusions.lead.evidence
    points = [verdict(lead, words) if lead.decisions else " ".join(_without_cases(lead, words))]
    if conclusions.bridge:
        points.append(turned_out(conclusions.bridge, lead, words))
    if evidence.effect:
        points.append(effect(evidence.effect, words))
    if lead.advice == "follow":
        points.append(" ".join(repair(lead, words)))
        simple = evidence.saving
        if simple and (leads_with_return(lead) or (evidence.saving_on_current and simple.verdict != "cannot_tell")):
            points.append(words.saving(lead, simple))
    points.insert(1, " ".join(_among_models(conclusions, words)))
    return list(filter(None, points))[:_MOST_POINTS]


def _without_cases(lead: Analysis, words: Wording) -> Iterator[str]:
    if not (lead.value and lead.confusion):
        yield words.say("sure.costs_alone")
        return
    show, saving = words.show, lead.evidence.saving
    counted, margin = words.many(sum(lead.confusion)), show.money(CHANCE * lead.value.standard_error_in_use)
    yield words.say(
        "sure.counted" if saving and saving.has_enough_outcomes else "sure.few_counted", counted=counted, margin=margin
    )
    if lead.value.at_population_rate is not None:
        rates = {
            "own": show.percent(lead.value.base_rate),
            "population": show.percent(words.study.settings.population_base_rate or 0, 6),
        }
        yield words.say("sure.reweighted", None, **rates)


def verdict(analysis: Analysis, words: Wording) -> str:
    """Whether the forecast held, or why that cannot be said."""
    check, outcomes, money = analysis.evidence.forecast, analysis.outcomes, words.money(analysis)
    if analysis.fit:
        said = words.say("sure.fitted", outcomes.usable)
        return said if outcomes.stand_for_all else f"{said} {words.say('sure.but', reason=words.unfair(analysis))}"
    if not check:
        return words.say("sure.no_outcomes")
    if check.verdict == "fell_short":
        return words.say("sure.fell_short")
    if check.verdict not in ("holds", "worse", "better", "too_few"):
        return words.say("sure.no_verdict", reason=words.unfair(analysis))
    key = "nearly_holds" if check.verdict == "holds" and check.is_beyond_chance else check.verdict
    said = words.say(
        f"sure.{key}",
        check.cases,
        expected=words.result(check.expected, money),
        realised=words.result(check.realised, money),
    )
    if outcomes.stand_for_all:
        return said
    if outcomes.unfair == "selective" and outcomes.seen_range:
        low, high = map(words.show.share, outcomes.seen_range)
        return f"{said} {words.say('sure.seen_range', low=low, high=high)}"
    caveat = "sure.untouched" if outcomes.unfair == "changed_by_action" else "sure.but"
    return f"{said} {words.say(caveat, reason=words.unfair(analysis))}"


def effect(found: Effect, words: Wording) -> str:
    """What the action does to the outcome, or how to find out."""
    show, held = words.show, found.hold_out
    if held:
        measured = words.say(
            "effect.measured" if held.prevented.value >= 0 else "effect.brings_about",
            held.cases,
            share=show.share(abs(held.prevented.value)),
            low=show.share(held.prevented.low if held.prevented.value >= 0 else -held.prevented.high),
            high=show.share(held.prevented.high if held.prevented.value >= 0 else -held.prevented.low),
        )
        return f"{measured} {words.say(f'effect.{held.verdict}', assumed=show.share(found.assumed))}"
    said = [
        words.say(
            "effect.seen",
            found.acted,
            expected=show.number(found.events_expected, 0),
            seen=show.number(found.events_seen, 0),
        )
    ]
    if found.hold_out_needed:
        key = "effect.hold_out" if found.periods_needed == 1 else "effect.long_hold_out"
        said.append(words.say(key, found.hold_out_needed, periods=show.count(found.periods_needed)))
    return " ".join(said)


def repair(analysis: Analysis, words: Wording) -> Iterator[str]:
    """What to do until the probabilities are mended."""
    found, simple, money = analysis.evidence.repair, analysis.evidence.saving, words.money(analysis)
    deeds, is_advised_against = words.actions(analysis), analysis.advice == "simple_rule"
    is_best = bool(found and simple and found.gain.amount + simple.amount > found.gain.margin)
    if simple and is_advised_against and not is_best:
        yield words.say("repair.simple_rule", other=words.alternative(analysis, simple.against))
    if not found:
        return
    if is_advised_against and not is_best and found.action_for_all is not None:
        yield words.say("repair.no_better", mended=words.result(found.gain.ours, money))
        return
    if found.action_for_all is not None:
        order = deeds[found.action_for_all].do(words.everyone(deeds[found.action_for_all]))
    elif found.cut_off is not None:
        cut_off = words.side(words.score(analysis, found.cut_off), analysis.acts_below)
        order = words.say("repair.by_cut_off", do=deeds[0].do(words.say("whom.at", range=cut_off)))
    else:
        order = words.say("repair.as_raw_score")
    yield words.say("repair.also" if is_advised_against and not is_best else "repair.until_mended", do=order)
    results = {"mended": words.result(found.gain.ours, money), "amount": money.total(found.gain.amount)}
    yield words.say("repair.gain", None, margin=money.total(found.gain.margin), **results)


def turned_out(bridge: Bridge, lead: Analysis, words: Wording) -> str:
    """How the advice of the latest earlier period with outcomes turned out."""
    past = bridge.last_with_outcomes
    if not past or past.mean_probability is None or past.expected_on_known is None:
        return ""
    money, month = words.money(lead), words.show.month(past.period)
    realised = past.realised if past.realised_on_usable is None else past.realised_on_usable
    if past.verdict not in ("holds", "worse", "better") or realised is None:
        reason = words.say(f"unfair.{past.verdict or 'too_few'}")
        return words.say("turned_out.no_verdict", month=month, reason=reason)
    results = {"expected": words.result(past.expected_on_known, money), "realised": words.result(realised, money)}
    said = words.say(f"turned_out.{past.verdict}", None, month=month, **results)
    if past.saving is None or past.saving_basis != "realised" or past.saving_verdict == "same":
        return said
    other = words.say("alternative.earlier_policy" if past.baseline == "current" else "alternative.earlier")
    if past.baseline == "same_for_all" and past.actions == lead.scenario.action_names:
        other = words.alternative(lead, Alternative("same_for_all", past.baseline_action))
    amounts = {"result": words.saving_or_loss(past.saving, money), "margin": money.total(past.saving_margin or 0)}
    return " ".join([said, words.say("turned_out.saving", None, other=other, **amounts), *_likewise(past, lead, words)])


def _likewise(past: Past, lead: Analysis, words: Wording) -> Iterator[str]:
    """Where an earlier saving was held against another choice than page one's is, the present one against that."""
    alike = (
        each
        for each in lead.evidence.savings
        if (each.against.kind, each.against.action) == (past.baseline, past.baseline_action)
    )
    same = next(alike, None) if past.actions == lead.scenario.action_names else None
    if same is lead.evidence.baseline:
        return
    if same and same.verdict != "cannot_tell":
        yield words.say("turned_out.likewise", result=words.saving_or_loss(same.amount, words.money(lead)))
    else:
        yield words.say("turned_out.other_yardstick")


def _among_models(conclusions: Conclusions, words: Wording) -> Iterator[str]:
    lead = conclusions.lead
    pairs = zip(conclusions.analyses, conclusions.differences, strict=True)
    others = {each: found.behind_best for each, found in pairs if each.scenario is lead.scenario and each is not lead}
    rivals = [each for each in others if type(each.source) is type(lead.source)]
    ours = words.quoted(words.model(lead))
    gaps = {each: gap for each in rivals if (gap := others[each])}
    if conclusions.lead_is_best and gaps:
        runner_up = min(gaps, key=lambda each: gaps[each].amount)
        gap, money = gaps[runner_up], words.money(lead)
        yield words.say(
            "models.best" if gap.verdict == "saves" else "models.level" if not gap.amount else "models.by_chance",
            len(rivals) + 1,
            ours=ours,
            rival=words.quoted(words.model(runner_up)),
            amount=money.total(gap.amount),
        )
    elif rivals:
        reason = next(filter(None, map(words.unfair, [lead, *rivals])), words.say("unfair.unknown"))
        yield words.say("models.unranked", len(rivals) + 1, ours=ours, reason=reason)
    if any(isinstance(each.source, Counts) for each in others if each not in rivals):
        yield words.say("models.counted_apart", ours=ours)
