"""Page one, which must stand alone: what to do, what it is worth, how sure that is, and what to watch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.model.analysis import Analysis, Conclusions, Difference
from reportgen.model.evidence import CHANCE, Alternative, Saving
from reportgen.model.finding import Finding
from reportgen.model.study import Counts
from reportgen.render.assurance import how_sure, to_watch
from reportgen.render.wording import Wording, quoted, sentence

_ROOMY_LETTERS = 1350


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Bar:
    """Positions are percentages of the chart's width."""

    label: str
    value: str
    start: float
    width: float
    is_ours: bool


class FrontPage:
    def __init__(self, conclusions: Conclusions, findings: Sequence[Finding], words: Wording) -> None:
        self._all, self._lead = conclusions, conclusions.lead
        self.how_sure, self.to_watch = list(how_sure(self._lead, words)), to_watch(conclusions, findings, words)
        self._drift = next((each for each in findings if each.code == "drift"), None)
        self._words, self._show = words, words.show
        self._saving = self._lead.evidence.saving
        self._is_counts = isinstance(self._lead.source, Counts)
        self._loss = self._saving if self._saving and self._saving.is_loss else None
        self.headline = words.advice(self._lead)

    def _against(self, saving: Saving) -> str:
        return self._words.alternative(self._lead, saving.against)

    @property
    def _verdict(self) -> str | None:
        return self._lead.evidence.forecast.verdict if self._lead.evidence.forecast else None

    @property
    def is_short(self) -> bool:
        """Whether the page has room for larger type."""
        texts = [self.headline, *self.paragraphs, *(self.alert or ()), *self.how_sure, *self.to_watch]
        texts += [*self._words.changes, *(bar.label for bar in self.bars)]
        return sum(map(len, texts)) + 2 * len(self._words.study.settings.title or "") < _ROOMY_LETTERS

    @property
    def paragraphs(self) -> Iterator[str]:
        words, lead, show = self._words, self._lead, self._show
        if lead.confusion and self._is_counts:
            acted, cases = lead.confusion.tp + lead.confusion.fp, sum(lead.confusion)
            advice = (
                f" Unless the costs are wrong, prefer {self._against(self._loss)}."
                if self._loss and self._loss.has_enough_outcomes
                else ""
            )
            yield (
                f"The model advised {words.doing(lead.scenario.action_names[0], show.count(acted))} of "
                f"{words.many(cases)}, rightly for {show.count(lead.confusion.tp)} of them.{advice}"
            )
            yield f"If the model can give probabilities, they allow the best rule. {words.rule(lead)}"
        else:
            is_discredited = bool(self._loss and self._loss.is_beyond_chance)
            yield "If its probabilities were right, the rule would be as follows. " * is_discredited + words.rule(lead)
            yield from self._why()
        if compared := " ".join([*self._against_current(), *self._models(), *self._scenarios()]):
            yield compared

    def _why(self) -> Iterator[str]:
        words, rule = self._words, self._lead.rule
        if rule and self._lead.kind == "at_or_above" and rule.delta_fp is not None and rule.delta_fn is not None:
            acting, waiting = map(words.doing, self._lead.scenario.action_names)
            yield (
                f"The reason: {acting} by mistake loses {self._show.money(rule.delta_fp)}, and {waiting} by mistake "
                f"loses {self._show.money(rule.delta_fn)}. At that probability the two risks weigh the same."
            )

    def _caveat(self, rival: Analysis, extra: float) -> str:
        lead = self._lead
        if not (self._saving and self._saving.has_enough_outcomes):
            return " The outcomes are too few to be sure of that."
        if not (self._is_counts and lead.value and rival.value and lead.confusion and rival.confusion):
            return ""
        if (sum(lead.confusion), lead.value.base_rate) != (sum(rival.confusion), rival.value.base_rate):
            return " They were counted on different cases, so the comparison is rough."
        return " Chance could explain that gap." * (extra < CHANCE * lead.value.standard_error_in_use)

    def _against_current(self) -> Iterator[str]:
        """What a manager would gain by changing today's practice."""
        if not (saving := self._lead.evidence.saving_on_current):
            return
        amount = self._show.money(abs(saving.amount))
        if not saving.is_realised:
            effect = f"is forecast to save {amount}" if saving.amount else "is forecast to save nothing"
        elif not saving.amount:
            effect = "would have saved nothing on the known outcomes"
        else:
            effect = f"would have {'lost' if saving.is_loss else 'saved'} {amount} on the known outcomes"
            if not saving.has_enough_outcomes:
                effect += ", which are too few to be sure"
            elif not saving.is_beyond_chance:
                effect += ", though chance could explain that"
        yield f"Against {self._against(saving)}, this rule {effect}."

    @property
    def _others(self) -> list[tuple[Analysis, Difference]]:
        pairs = zip(self._all.analyses, self._all.differences, strict=True)
        return [pair for pair in pairs if pair[0] is not self._lead]

    def _models(self) -> Iterator[str]:
        lead, show, words = self._lead, self._show, self._words
        models = {each: difference.extra_cost for each, difference in self._others if each.scenario is lead.scenario}
        rivals = [each for each in models if type(each.source) is type(lead.source)]
        counted = len(models) - len(rivals)
        ours, compared = quoted(lead.model or ""), f"{len(rivals) + 1} models{' with probabilities' * bool(counted)}"
        if self._all.lead_is_best:
            runner_up = min(rivals, key=lambda each: models[each] or 0)
            extra = models[runner_up] or 0
            basis = f" {words.a_case}" if self._is_counts else " on the known outcomes"
            margin = f"{show.money(extra)} better{basis} than" if extra else "as well as"
            yield (
                f"Of the {compared}, this page follows the best, {ours}: "
                f"it did {margin} {quoted(runner_up.model or '')}.{self._caveat(runner_up, extra)}"
            )
        elif models:
            yield f"This page follows {ours}."
            if rivals:
                reason = next(filter(None, map(words.unfair, [lead, *rivals])), "no outcomes are known")
                yield f"The {compared} cannot be ranked: {reason}."
        if counted:
            yield "Models known only by their counts are not ranked against it."

    def _scenarios(self) -> Iterator[str]:
        lead, words, pairs = self._lead, self._words, self._others
        if (scenarios := len(words.study.scenarios)) > 1:
            changed = [
                len(each.changed) for other, each in pairs if each.changed is not None and other.source is lead.source
            ]
            effect = (
                f"; under the others, up to {words.many(max(changed))} would be decided otherwise"
                if any(changed)
                else ""
            )
            yield f"This is the scenario {quoted(lead.scenario.name)}, one of {scenarios}{effect}."

    @property
    def alert(self) -> tuple[str, str] | None:
        """A title and a text, where the evidence is against the model."""
        words, check, loss = self._words, self._lead.evidence.forecast, self._loss
        against_it = "The evidence is against the model."
        if loss and loss.has_enough_outcomes and loss.against.realised is not None:
            ours, theirs = loss.against.realised - loss.amount, loss.against.realised
            text = (
                f"On {'these counts' if self._is_counts else 'the known outcomes'}, {self._against(loss)} brings "
                f"{words.cost_or_gain(theirs)}, against {words.cost_or_gain(ours)} for following the model."
            )
            return against_it if loss.is_beyond_chance else "A simpler choice did better.", text
        if check and check.verdict == "worse":
            text = (
                f"It is too hopeful: it forecast {words.cost_or_gain(check.expected)} where the outcomes "
                f"brought {words.cost_or_gain(check.realised)}. Do not budget on the forecast."
            )
            return against_it, text
        if self._drift and self._verdict in (None, "too_few", "one_sided"):
            return against_it, f"{self._drift.message} Do not budget on this one."
        return None

    @property
    def figures(self) -> Iterator[Figure]:
        lead, show, words, saving = self._lead, self._show, self._words, self._saving
        if decisions := lead.decisions:
            each = f"{show.money(abs(decisions.total) / len(decisions))} {words.a_case}"
            yield Figure(f"Expected {_kind(decisions.total)}", show.money(abs(decisions.total)), each)
            if (realised := lead.fair_realised) is not None:
                known = f"on the {show.count(decisions.known)} known outcomes"
                if decisions.known < len(decisions) and lead.evidence.forecast:
                    known += f", where the forecast was {words.cost_or_gain(lead.evidence.forecast.expected)}"
                yield Figure(f"Real {_kind(realised)}", show.money(abs(realised)), known)
            else:
                yield Figure("Give or take", show.money(CHANCE * decisions.sd), "by chance, 19 times in 20")
        elif lead.value and lead.confusion:
            value, cases = lead.value.in_use, sum(lead.confusion)
            kind = "Cost" if value < 0 else "Value"
            yield Figure(f"{kind} per {words.case}", show.money(abs(value)), "following the model")
            rate = " at the population's base rate" * (lead.value.at_population_rate is not None)
            yield Figure(f"{kind} in all", show.money(abs(value * cases)), f"for {words.many(cases)}{rate}")
        elif lead.rule:
            for crossing in lead.rule.crossings[:3]:
                detail = f"exactly {show.fraction(crossing.p)}, where both bring {words.cost_or_gain(crossing.cost)}"
                yield Figure("Break-even probability", words.edge(lead, lead.rule, crossing.p), detail)
        if saving and lead.decisions and max(lead.decisions.per_action) == len(lead.decisions) and not saving.amount:
            yield Figure("The model saves", show.money(0), f"as every {words.case} gets the same action")
        elif saving:
            label = (
                "Forecast saving"
                if not saving.is_realised
                else "Real shortfall"
                if saving.amount < 0
                else "Real saving"
            )
            yield Figure(label, show.money(abs(saving.amount)), f"against {self._against(saving)}")

    @property
    def chart_title(self) -> str:
        is_real, decisions = bool(self._saving and self._saving.is_realised), self._lead.decisions
        verb = ("really earned", "is forecast to earn") if self._as_gains else ("really cost", "is forecast to cost")
        basis = " on the known outcomes" if is_real and decisions and decisions.known < len(decisions) else ""
        return f"What each choice {verb[not is_real]}{basis} ({'more' if self._as_gains else 'less'} is better)"

    @property
    def _costs(self) -> list[tuple[str, float]]:
        """Ours first."""
        if not (saving := self._saving):
            return []

        def cost(of: Alternative) -> float:
            return (of.realised if saving.is_realised else of.forecast) or 0.0

        others = sorted(self._lead.evidence.alternatives, key=cost)[:5]
        ours = "Following the model" if self._is_counts else "This rule"
        named = [(sentence(self._words.alternative(self._lead, each)), cost(each)) for each in others]
        return [(ours, cost(saving.against) - saving.amount), *named]

    @property
    def _as_gains(self) -> bool:
        return min(cost for _, cost in self._costs) < 0

    @property
    def bars(self) -> list[Bar]:
        rows = [(label, -cost if self._as_gains else cost) for label, cost in self._costs]
        values = [0, *(value for _, value in rows)]
        low, span = min(values), (max(values) - min(values)) or 1
        places = self._show.places_for(values)
        return [
            Bar(
                label,
                self._show.money(value, places),
                100 * (min(value, 0) - low) / span,
                100 * abs(value) / span,
                not index,
            )
            for index, (label, value) in enumerate(rows)
        ]


def _kind(cost: float) -> str:
    return "gain" if cost < 0 else "cost"
