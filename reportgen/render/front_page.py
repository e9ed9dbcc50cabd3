"""Page one, which must stand alone: what to do, what changes, what it is worth, how sure that is and what to watch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from reportgen.model.analysis import Conclusions, Decisions
from reportgen.model.evidence import CHANCE, Bridge, Saving
from reportgen.model.finding import Finding
from reportgen.model.study import Counts
from reportgen.render.assurance import how_sure, repair
from reportgen.render.privacy import band_name
from reportgen.render.remarks import drift
from reportgen.render.risks import what_could_change
from reportgen.render.wording import Wording, leads_with_return

_MOST_MOVES = 2
_PLAIN_ODDS = 20  # the largest n in "1 in n"


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    detail: str


class FrontPage:
    def __init__(self, conclusions: Conclusions, findings: Sequence[Finding], words: Wording) -> None:
        self._lead = lead = conclusions.lead
        self._words, self._say, self._show = words, words.say, words.show
        self._money, self._deeds = words.money(lead), words.actions(lead)
        self._is_counts = isinstance(lead.source, Counts)
        self.headline = words.advice(lead)
        self.alert = self._alert(conclusions.bridge)
        self.paragraphs = [" ".join(each) for each in map(list, self._paragraphs()) if each]
        self.figures = list(self._figures())
        self.how_sure = how_sure(conclusions, words)
        self.to_watch = what_could_change(conclusions, findings, words)

    def _alert(self, bridge: Bridge | None) -> str:
        """The headline has said it already where the model is advised against."""
        if self._lead.advice != "follow":
            return ""
        if caveat := self._words.caveat(self._lead):
            return caveat
        is_untested_since = bridge and bridge.failed and bridge.failed[-1] is not bridge.trend[-1]
        return (
            self._say("front.drift", drift=drift(bridge, self._words).message) if bridge and is_untested_since else ""
        )

    def _paragraphs(self) -> list[Iterable[str]]:
        lead, words = self._lead, self._words
        if self._is_counts:
            return [self._worth_of_counts(), self._rule_for_counts()]
        if lead.advice == "simple_rule":
            return [[words.caveat(lead)], repair(lead, words), [self._say("front.as_it_is", action=words.action(lead))]]
        return [self._past_and_new(), chain(self._worth(), self._moves()), self._measures(), self._rule()]

    def _past_and_new(self) -> Iterator[str]:
        lead, show = self._lead, self._show
        if lead.decisions and lead.fit and (new := sum(lead.fit.new_per_action)):
            cases = lead.decisions.cases
            counts = {"all": self._words.many(cases), "past": show.count(cases - new), "new": show.count(new)}
            yield self._say("front.new_cases", lead.fit.new_per_action[0], done=self._deeds[0].done, **counts)

    def _worth(self) -> Iterator[str]:
        lead, baseline = self._lead, self._lead.evidence.baseline
        limit = lead.decisions.limit if lead.decisions else None
        if limit and limit.binding == "budget" and limit.saving:
            yield self._say("front.return", amount=self._money.total(limit.saving))
        if not baseline or leads_with_return(lead):
            return
        yield self._words.saving(lead, baseline, names_units=True)
        if baseline.verdict == "chance" and baseline.against.forecast_saving and not self.alert:
            yield self._say("front.still_advised")
        # The baseline fills the same places another way, which leaves open what filling them is worth at all.
        if len(self._deeds) == 2 and baseline.against.kind in ("highest", "random"):
            unfilled = (each for each in lead.evidence.savings if each.against.kind == "same_for_all")
            yield from (self._words.saving(lead, each) for each in unfilled)

    def _moves(self) -> Iterator[str]:
        lead = self._lead
        moves = lead.swap.moves if lead.swap else ()
        if len(moves) > _MOST_MOVES:
            yield self._say("front.moves", sum(move.cases for move in moves))
            return
        for move in sorted(moves, key=lambda move: -move.cases):
            yield self._say(
                "front.move", move.cases, today=self._deeds[move.today].done, ours=self._deeds[move.ours].done
            )

    def _measures(self) -> Iterator[str]:
        """What the business counts: the cases acted on, the events among them, and the event rate among the rest."""
        lead, show = self._lead, self._show
        reach = lead.reach
        if not reach or len(self._deeds) > 2 or not all(reach.per_action) or reach.share_caught is None:
            return
        yield self._say(
            f"front.reach.{'seen' if reach.basis == 'realised' else 'expected'}",
            acted=self._words.many(reach.per_action[0]),
            done=self._deeds[0].done,
            caught=show.share(reach.share_caught),
            rest=show.count(reach.per_action[1]),
            rest_done=self._deeds[1].done,
            rate=show.share(reach.rate_among_rest),
        )

    def _rule(self) -> Iterator[str]:
        lead = self._lead
        if not self._words.has_cut_off(lead) or (lead.decisions and not all(lead.decisions.per_action)):
            yield self._words.rule(lead)
        yield from self._why()
        edge = next((each.row for each in lead.strategy if each.is_rule), None)
        if name := band_name(edge, self._words):
            yield self._say("front.from_band", name=self._words.quoted(name), done=self._deeds[0].done)

    def _why(self) -> Iterator[str]:
        lead, rule, show = self._lead, self._lead.rule, self._show
        if not (rule and lead.kind == "at_or_above" and rule.threshold and rule.delta_fp and rule.delta_fn):
            return
        outcomes = self._words.outcomes(lead.scenario.action_names)
        ratio = rule.delta_fn / rule.delta_fp
        has_two_costs = lead.matrix is not None and not (lead.matrix.tp or lead.matrix.tn)
        if has_two_costs and self._words.describes_cases and not show.currency and ratio != 1:
            dearer, cheaper = (outcomes[2], outcomes[1]) if ratio > 1 else (outcomes[1], outcomes[2])
            yield self._say(
                "front.why.ratio", dearer=dearer, cheaper=cheaper, times=show.significant(max(ratio, 1 / ratio))
            )
        else:
            amounts = {"saves": show.money(rule.delta_fn), "costs": show.money(rule.delta_fp)}
            doing = self._deeds[0].doing(self._words.a_case)
            yield self._say(
                f"front.why.amounts.{self._money.kind}", None, doing=doing, when=self._words.if_event, **amounts
            )
        is_plain = rule.threshold.numerator == 1 and rule.threshold.denominator <= _PLAIN_ODDS
        odds = (
            self._say("front.one_in", rule.threshold.denominator)
            if is_plain
            else self._words.edge(lead, rule.threshold)
        )
        if lead.score_cut_off is None:
            yield self._say("front.why.so", odds=odds)
        else:
            score = show.exact(lead.score_cut_off)
            yield self._say("front.why.so_score", odds=odds, score=score)

    def _worth_of_counts(self) -> Iterator[str]:
        lead, saving, money = self._lead, self._lead.evidence.saving, self._money
        if not (saving and lead.confusion):
            return
        other, counted = self._words.alternative(lead, saving.against), self._words.many(sum(lead.confusion))
        ours, theirs = self._words.result(saving.ours, money), self._words.result(saving.theirs, money)
        yield self._say("front.counted.totals", counted=counted, ours=ours, other=other, theirs=theirs)
        gap = {"gap": money.total(abs(saving.amount)), "margin": money.total(saving.margin), "other": other}
        verdict = "behind" if saving.verdict == "chance" and saving.amount <= 0 else saving.verdict
        if verdict != "same":
            yield self._say(f"front.counted.{verdict}", None, **gap)

    def _rule_for_counts(self) -> Iterator[str]:
        lead = self._lead
        if isinstance(lead.source, Counts) and lead.source.cut_off is not None:
            yield self._say("front.counted.best_row", cut_off=self._show.exact(lead.source.cut_off))
        if self._words.has_cut_off(lead):
            yield self._say("front.counted.better_rule", do=self._words.cut_off_order(lead))
        else:
            yield self._words.rule(lead)

    def _figures(self) -> Iterator[Figure]:
        lead, show, say, money = self._lead, self._show, self._say, self._money
        saving = lead.evidence.saving if lead.advice == "simple_rule" else lead.evidence.baseline
        if saving and (decisions := lead.decisions):
            if decisions.limit and leads_with_return(lead):
                yield Figure(say("figure.return"), money.total(decisions.limit.saving), say("figure.on_spend"))
            else:
                yield self._saving_figure(saving)
            each = say(
                "figure.each",
                all=self._words.many(decisions.cases),
                amount=money.each(abs(decisions.total) / decisions.cases),
                margin=money.total(CHANCE * decisions.sd),
            )
            yield Figure(say(f"figure.expected.{money.kind}"), money.total(abs(decisions.total)), each)
            yield self._third_figure(decisions)
        elif saving and lead.value and lead.confusion:
            value, cases = lead.value.in_use, sum(lead.confusion)
            margin = say("figure.margin", amount=show.money(CHANCE * lead.value.standard_error_in_use))
            yield Figure(say(f"figure.per_case.{money.kind}"), show.money(abs(value)), margin)
            key = "figure.counted" if lead.value.at_population_rate is None else "figure.counted_at_base_rate"
            yield Figure(
                say(f"figure.in_all.{money.kind}"),
                money.total(abs(value * cases)),
                say(key, all=self._words.many(cases)),
            )
            yield self._saving_figure(saving)
        elif lead.rule:
            for crossing in lead.rule.crossings[:3]:
                names = (
                    self._words.quoted(self._deeds[action].name, 24) for action in (crossing.lower, crossing.higher)
                )
                detail = say(
                    "figure.switch",
                    None,
                    exact=show.fraction(crossing.p),
                    **dict(zip(("lower", "higher"), names, strict=True)),
                )
                yield Figure(say("figure.cut_off"), self._words.edge(lead, crossing.p), detail)

    def _saving_figure(self, saving: Saving) -> Figure:
        money, other = self._money, self._words.alternative(self._lead, saving.against)
        if saving.verdict == "cannot_tell":
            return Figure(
                self._say(f"figure.saving.{money.kind}"),
                self._say("figure.cannot_tell"),
                self._say("figure.against", other=other),
            )
        kind = f"{'shortfall' if saving.amount < 0 else 'saving'}.{money.kind}"
        label = self._say(f"figure.{kind}" if saving.is_realised else f"figure.forecast_{kind}")
        if saving.amount and saving.verdict in ("chance", "too_few"):
            label = self._say("figure.unproven", label=label)
        key = "figure.against_with_margin" if saving.margin else "figure.against"
        detail = self._say(key, other=other, margin=money.total(saving.margin))
        decisions, usable = self._lead.decisions, self._lead.outcomes.usable
        if saving.is_realised and decisions and usable < decisions.cases:
            detail = self._say("figure.on_some", usable, against=detail)
        return Figure(label, money.total(abs(saving.amount)), detail)

    def _third_figure(self, decisions: Decisions) -> Figure:
        """What a budget is spent on; else the result on the outcomes; else how many get the action."""
        lead, money, say, check = self._lead, self._money, self._say, self._lead.evidence.forecast
        if decisions.spend is not None and decisions.limit and decisions.limit.budget:
            of_budget = say("figure.of_budget", amount=money.total(decisions.limit.budget.amount))
            return Figure(say("figure.spend"), money.total(decisions.spend), of_budget)
        if (realised := lead.fair_realised) is None or not check or check.verdict == "too_few":
            return self._share_figure(decisions)
        basis = "real" if lead.outcomes.rule_was_run and not lead.fit else "back_test"
        if decisions.known == decisions.cases:
            detail = say("figure.known", all=self._words.many(decisions.cases))
        elif lead.fit:
            detail = say("figure.some_known", decisions.known)
        else:
            detail = say("figure.partly_known", decisions.known, forecast=money.total(money.sign * check.expected))
        return Figure(say(f"figure.{basis}.{money.kind}"), money.total(money.sign * realised), detail)

    def _share_figure(self, decisions: Decisions) -> Figure:
        action, swap, share = self._lead.scenario.limited_action, self._lead.swap, self._show.share
        detail = self._say("whom.some", decisions.per_action[action], all=self._words.many(decisions.cases))
        if swap:
            detail = self._say("figure.today", share=share(swap.today.per_action[action] / decisions.cases))
        label = self._say("front.table.done", done=self._deeds[action].done)
        return Figure(label, share(decisions.per_action[action] / decisions.cases), detail)

    @property
    def chart_title(self) -> str:
        baseline, decisions = self._lead.evidence.baseline, self._lead.decisions
        assert baseline
        if leads_with_return(self._lead):
            basis = "forecast"
        elif not (baseline.is_realised and self._lead.outcomes.stand_for_all):
            basis = "forecast" if baseline.basis == "forecast" else "estimated"
        else:
            basis = "on_known" if decisions and decisions.known < decisions.cases else "realised"
        return self._say(f"front.chart.{basis}.{self._money.kind}")
