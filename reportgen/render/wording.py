"""The advice and its results in plain text, for the memo, the workbook and the page alike."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from reportgen.model.analysis import Analysis
from reportgen.model.evidence import Alternative, Saving
from reportgen.model.finding import Finding
from reportgen.model.settings import COST_KEYS, Capacity
from reportgen.model.study import Amount, Cost, Counts, TableReading
from reportgen.model.what_if import Change
from reportgen.render.formats import Number, short_names
from reportgen.render.money import Money
from reportgen.render.phrases import NAME_LENGTH, Deed
from reportgen.render.rule_words import RuleWords
from reportgen.render.sentences import sentence

__all__ = ["Wording", "sentence"]

_SAMPLED = 1000
_MOST_SHARES = 4
_LONGEST_SHARES = 70


def leads_with_return(lead: Analysis) -> bool:
    """The first question about a budget is what it brings back, unless there is a policy of today to beat."""
    return lead.kind == "budget" and lead.advice == "follow" and not lead.evidence.saving_on_current


class Wording(RuleWords):
    def headline(self, analysis: Analysis) -> str:
        """The advice with its total: one line that stands for the whole report."""
        advice, money = self.advice(analysis), self.money(analysis)
        if analysis.decisions is None:
            return self.say("headline.alone", advice=advice)
        key = "headline" if analysis.advice == "follow" else "headline.against_advice"
        total = money.total(abs(analysis.decisions.total))
        return self.say(f"{key}.{money.kind}", advice=advice, action=self.action(analysis), total=total)

    def refusal(self, findings: Sequence[Finding]) -> str:
        errors = [each for each in findings if each.severity == "error"]
        return self.say(
            "headline.questions" if all(each.question for each in errors) else "headline.problems", len(errors)
        )

    def advice(self, analysis: Analysis) -> str:
        """The memo's headline."""
        saving = analysis.evidence.saving
        if saving and analysis.advice == "simple_rule":
            key = "not_as_it_stands" if analysis.evidence.repair else "not_the_model"
            return self.say(
                "advice.not_the_rule" if saving.against.kind == "highest" else f"advice.{key}",
                other=self.alternative(analysis, saving.against),
            )
        if saving and isinstance(analysis.source, Counts):
            return self._advice_on_counts(analysis, saving)
        return sentence(self.action(analysis))

    def _advice_on_counts(self, analysis: Analysis, saving: Saving) -> str:
        assert analysis.value and analysis.confusion
        is_one_of_several = len({each.model for each in self.study.counts}) > 1
        key = {
            "saves": f"saves.{self.money(analysis).kind}",
            "chance": "ahead" if saving.amount > 0 else "behind",
            "same": "same",
        }.get(saving.verdict, "too_few")
        return self.say(
            f"advice.counted.{key}",
            model=self.quoted(analysis.model or "") if is_one_of_several else self.say("advice.this_model"),
            each=self.show.money(abs(analysis.value.in_use)),
            saved=self.show.money(saving.amount / sum(analysis.confusion)),
            other=self.alternative(analysis, saving.against),
        )

    def action(self, analysis: Analysis, whom: str | None = None) -> str:
        """What to do, and to how many."""
        decisions, deeds, rule = analysis.decisions, self.actions(analysis), analysis.rule
        if decisions is None:
            if self.has_cut_off(analysis):
                return self.cut_off_order(analysis, whom)
            if rule and rule.dominant is not None:
                return deeds[rule.dominant].do(self.everyone(deeds[rule.dominant]))
            return self.say("advice.bands", len(deeds))
        everyone = self.many(decisions.cases)
        used = [(deed, count) for deed, count in zip(deeds, decisions.per_action, strict=True) if count]
        if len(used) == 1 and decisions.cases > 1:
            return used[0][0].do(self.say("whom.any" if used[0][0].is_refusal else "whom.all", all=everyone))
        if len(deeds) > 2:
            shares = self.joined([deed.do(self.show.count(count)) for deed, count in used])
            if len(used) > _MOST_SHARES or len(shares) > _LONGEST_SHARES:
                return self.say("advice.many_shares", len(used), all=everyone)
            return self.say("advice.shares", all=everyone, shares=shares)
        count, total = decisions.per_action[0], self.show.count(decisions.cases)
        if self.has_cut_off(analysis):
            return self.say("advice.cut_off", count, do=self.cut_off_order(analysis, whom), all=total)
        limited = analysis.scenario.limited_action
        if analysis.kind == "capacity":
            best = self.say("whom.best", decisions.per_action[limited])
            return self.say("advice.capacity", do=deeds[limited].do(best), all=total)
        if analysis.kind == "budget":
            some = self.say("whom.some", decisions.per_action[limited], all=everyone)
            return self.say(
                "advice.budget", do=deeds[limited].do(some), spend=self.money(analysis).total(decisions.spend or 0)
            )
        order = deeds[0].do(self.say("whom.some", count, all=everyone))
        if rule:
            return order
        return self.say(
            "advice.own_cut_offs" if analysis.scenario.segment_of is None else "advice.by_segment", do=order
        )

    def leads_to(self, analysis: Analysis) -> str:
        """What an answer to a question would lead to, in a short phrase. It needs no evidence."""
        if analysis.value and isinstance(analysis.source, Counts):
            each = self.show.money(abs(analysis.value.in_use))
            return self.say(f"advice.counted.leads_to.{self.money(analysis).kind}", each=each)
        return self.action(analysis, "whom.at")

    def caveat(self, analysis: Analysis) -> str:
        """Empty unless the outcomes speak against the model."""
        evidence, money = analysis.evidence, self.money(analysis)
        for key, saving in (("caveat.loses", evidence.saving), ("caveat.today_wins", evidence.saving_on_current)):
            if saving and saving.verdict == "loses":
                return self.say(
                    key, other=self.alternative(analysis, saving.against), amount=money.total(-saving.amount)
                )
        if (check := evidence.forecast) and check.verdict == "worse":
            return self.say("caveat.too_hopeful", gap=money.total(check.realised - check.expected))
        return ""

    def saving(self, analysis: Analysis, saving: Saving, *, names_units: bool = False) -> str:
        """What the rule saves against another, and how far that can be believed."""
        money, (low, high) = self.money(analysis), saving.bounds or (saving.amount, saving.amount)
        side = "ahead" if saving.amount > 0 else "behind" if saving.amount < 0 else "level"
        key: str = saving.verdict
        if key in ("chance", "too_few", "untested"):
            key = f"{key}.{side}"
        elif saving.is_beyond_chance and not saving.is_realised:
            key = f"bounded.{key}"
        elif key == "saves" and analysis.outcomes.rule_was_run:
            key = "saved"
        if key in ("saved", "saves", "chance.ahead", "untested.ahead"):
            key = f"{key}.{money.kind}"
        elif key == "cannot_tell" and leads_with_return(analysis) and saving.against.forecast_saving:
            key = "unconfirmed"
        amount = money.total(abs(saving.amount))
        return self.say(
            f"saving.{key}",
            other=self.alternative(analysis, saving.against),
            amount=self.say("noun.in_units", amount=amount) if names_units and not self.show.currency else amount,
            margin=money.total(saving.margin),
            least=money.total(min(abs(low), abs(high))),
            estimate=self._ahead_or_behind(saving.amount, money),
            low=self._ahead_or_behind(low, money),
            high=self._ahead_or_behind(high, money),
        )

    def _ahead_or_behind(self, amount: float, money: Money) -> str:
        return self.say("noun.behind" if amount < 0 else "noun.ahead", amount=money.total(abs(amount)))

    def result(self, cost: Number, money: Money) -> str:
        """`a cost of 556`, or `a gain of 40`."""
        return self.say("noun.gain" if cost < 0 else "noun.cost", amount=money.total(-cost if cost < 0 else cost))

    def saving_or_loss(self, amount: float, money: Money) -> str:
        return self.say("noun.loss" if amount < 0 else "noun.saving", amount=money.total(abs(amount)))

    def alternative(self, analysis: Analysis, alternative: Alternative) -> str:
        current = self.study.settings.current_cut_off
        limited = self.actions(analysis)[analysis.scenario.limited_action]
        match alternative.kind:
            case "same_for_all":
                deed = self.actions(analysis)[alternative.action or 0]
                is_idle = deed.is_refusal and alternative.action == 1
                return self.say("alternative.nothing") if is_idle else deed.doing(self.everyone(deed))
            case "random":
                return limited.doing(self.say("alternative.at_random"))
            case "highest":
                whom = "lowest" if analysis.acts_below else "likeliest" if self.describes_cases else "highest"
                return self.say("alternative.simply", doing=limited.doing(self.say(f"alternative.{whom}")))
            case "half":
                return self.say(
                    "alternative.half", cut_off=self._plain_cut_off(self.show.percent(0.5), analysis.acts_below)
                )
            case "current" if current is None or (self.study.cases and self.study.cases.current is not None):
                return self.say("alternative.current_decisions")
            case "current" if current is not None:
                shown = self.show.exact(current) if analysis.is_raw_score else self.show.percent(current, 12)
                is_reversed = analysis.acts_below and not analysis.is_raw_score
                return self.say("alternative.current", cut_off=self._plain_cut_off(shown, is_reversed))
        return self.say(f"alternative.{alternative.kind}")

    def _plain_cut_off(self, shown: str, is_reversed: bool) -> str:
        return self.side(shown, True) if is_reversed else shown

    def everyone(self, deed: Deed) -> str:
        return self.say("noun.any" if deed.is_refusal else "noun.every")

    def unfair(self, analysis: Analysis) -> str:
        """Why the known outcomes do not stand for all the cases, as a clause. Empty where they do."""
        if analysis.outcomes.stand_for_all:
            return ""
        return self.say(f"unfair.{analysis.unfair or 'fell_short'}")

    def outcome(self, analysis: Analysis, index: int) -> str:
        """One cost of the matrix, without the textbook's names."""
        return self.outcomes(analysis.scenario.action_names)[index]

    def is_gain(self, analysis: Analysis, index: int) -> bool:
        """Whether one amount of the matrix is a gain, for most cases if it differs by case."""
        cost = analysis.parts[0].matrix.costs[index]
        return bool((cost.value if isinstance(cost, Amount) else cost.values[:_SAMPLED].mean()) < 0)

    def amount_name(self, analysis: Analysis, index: int) -> str:
        """`cost of approving a loan that defaults`, or `gain from …`."""
        return self.say(
            "noun.gain_of" if self.is_gain(analysis, index) else "noun.cost_of", outcome=self.outcome(analysis, index)
        )

    def label(self, analysis: Analysis, length: int | None = None) -> str:
        """What tells an analysis from the study's others."""
        scenarios = [each.name for each in self.study.scenarios]
        named = [(analysis.scenario.name, scenarios), (analysis.model or "", self._models)]
        parts = [(name, among) for name, among in named if name in among and len(among) > 1] or named[:1]
        if length is None:
            return " · ".join(name for name, _ in parts)
        room = length * (3 - len(parts))
        return " · ".join(short_names(among, room)[among.index(name)] for name, among in parts)

    def model(self, analysis: Analysis) -> str:
        return dict(zip(self._models, short_names(self._models, NAME_LENGTH), strict=True)).get(
            analysis.model or "", ""
        )

    @cached_property
    def _models(self) -> list[str]:
        scored = [each.name for each in self.study.cases.models] if self.study.cases else []
        return [*scored, *dict.fromkeys(each.model for each in self.study.counts)]

    def source(self, cost: Cost) -> str:
        if isinstance(cost, Amount) and cost.changed_from is not None:
            return self.say("change.source", old=self.show.exact(cost.changed_from))
        if cost.place:
            return str(cost.place)
        if cost.stated or not isinstance(cost, Amount) or cost.value:
            return self.say("change.stated")
        origins = (self.study.plan.origins.get(key, "proposed") for key in (*COST_KEYS, "actions"))
        return self.say("change.not_given" if all(each == "proposed" for each in origins) else "change.zero")

    @property
    def changes(self) -> list[str]:
        return [
            self.say(
                "change.line", name=each.name, new=self._changed(each, each.new), old=self._changed(each, each.old)
            )
            for each in self.study.changes
        ]

    def _changed(self, change: Change, value: Fraction | Capacity | None) -> str:
        if not isinstance(value, Fraction):
            return self.capacity(value)
        return self.show.percent(value, 12) if change.is_percent else self.show.exact(value)

    def rows_read(self, table: TableReading) -> str:
        """Rows found = used + left out, with the reasons."""
        found, used, count = table.rows_found, table.rows_used or 0, self.show.count
        reasons = [
            self.say(
                "rows.reason",
                each.count,
                reason=each.reason,
                rows=", ".join(
                    [*(str(row + 1) for row in each.first_rows), *["…"] * (each.count > len(each.first_rows))]
                ),
            )
            for each in table.left_out
        ]
        sums = {"found": count(found), "used": count(used), "left_out": count(found - used)}
        said = self.say("rows.some_left_out" if reasons else "rows.all_used", None, reasons="; ".join(reasons), **sums)
        return f"{said} {self.say('rows.hidden', table.hidden_rows)}" if table.hidden_rows else said
