"""Page one, which must stand alone: what to do, what it is worth, how sure that is, and what to watch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.model.analysis import Conclusions
from reportgen.model.evidence import Alternative, Saving
from reportgen.model.finding import Finding
from reportgen.model.study import Counts
from reportgen.render.assurance import CHANCE, how_sure, to_watch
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
        self._words, self._show = words, words.show
        self._saving = self._lead.evidence.saving
        self._is_counts = isinstance(self._lead.source, Counts)
        self._loss = self._saving if self._saving and self._saving.is_realised and self._saving.amount < 0 else None

    def _against(self, saving: Saving) -> str:
        return self._words.alternative(self._lead, saving.against)

    @property
    def headline(self) -> str:
        words, loss = self._words, self._loss
        if self._is_counts and loss:
            better = "is worth more" if (loss.against.realised or 0) < 0 else "costs less"
            return sentence(f"{words.worth(self._lead)}, but {self._against(loss)} {better}")
        if self._is_counts:
            return sentence(
                f"{words.worth(self._lead)}{', so follow it' if self._saving and self._saving.amount else ''}"
            )
        if loss and self._is_discredited:
            return f"Do not follow this model: {self._against(loss)} did better"
        return sentence(words.action(self._lead))

    @property
    def _is_discredited(self) -> bool:
        """A simple rule did better, and by more than chance."""
        loss = self._loss
        return bool(loss and -loss.amount > CHANCE * loss.standard_error and self._verdict != "too_few")

    @property
    def _verdict(self) -> str | None:
        return self._lead.evidence.forecast.verdict if self._lead.evidence.forecast else None

    @property
    def is_short(self) -> bool:
        """Whether the page has room for larger type."""
        texts = [self.headline, *self.paragraphs, self.alert or "", *self.how_sure, *self.to_watch]
        texts += [*self._words.study.changes, *(bar.label for bar in self.bars)]
        return sum(map(len, texts)) + 2 * len(self._words.study.settings.title or "") < _ROOMY_LETTERS

    @property
    def paragraphs(self) -> Iterator[str]:
        words, lead, show = self._words, self._lead, self._show
        if lead.confusion and self._is_counts:
            acted, cases = lead.confusion.tp + lead.confusion.fp, sum(lead.confusion)
            advice = f" Unless the costs are wrong, prefer {self._against(self._loss)}." if self._loss else ""
            yield (
                f"The model advised {words.doing(lead.scenario.action_names[0], show.count(acted))} of "
                f"{words.many(cases)}, and was right about {show.count(lead.confusion.tp)} of them.{advice}"
            )
            yield f"If the model can give probabilities, the best rule is this. {words.rule(lead)}"
        else:
            yield "Its probabilities alone would give this rule. " * self._is_discredited + words.rule(lead)
            yield from self._why()
        if compared := " ".join(self._compared()):
            yield compared

    def _why(self) -> Iterator[str]:
        words, rule = self._words, self._lead.rule
        if rule and self._lead.kind == "at_or_above" and rule.delta_fp is not None and rule.delta_fn is not None:
            acting, waiting = map(words.doing, self._lead.scenario.action_names)
            yield (
                f"The reason: {acting} by mistake loses {self._show.money(rule.delta_fp)}, and {waiting} by mistake "
                f"loses {self._show.money(rule.delta_fn)}. At that probability the two risks weigh the same."
            )

    def _compared(self) -> Iterator[str]:
        conclusions, lead, show, words = self._all, self._lead, self._show, self._words
        pairs = [
            pair for pair in zip(conclusions.analyses, conclusions.differences, strict=True) if pair[0] is not lead
        ]
        rivals = [(each, difference.extra_cost) for each, difference in pairs if each.scenario is lead.scenario]
        if conclusions.lead_is_best:
            runner_up, extra = min(
                ((each, cost) for each, cost in rivals if cost is not None), key=lambda pair: pair[1]
            )
            basis = f" {words.a_case}" if self._is_counts else " on the known outcomes"
            margin = f"{show.money(extra)} better{basis} than" if extra else "as well as"
            yield (
                f"Of the {len(rivals) + 1} models, use {quoted(lead.model or '')}: it "
                f"did {margin} {quoted(runner_up.model or '')}."
            )
        elif rivals:
            yield (
                f"This page follows {quoted(lead.model or '')}. The {len(rivals) + 1} models "
                "cannot be ranked without outcomes that they share."
            )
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
    def alert(self) -> str | None:
        """Said plainly where the evidence is against the model."""
        words, check, value = self._words, self._lead.evidence.forecast, self._lead.value
        if (loss := self._loss) and loss.against.realised is not None:
            ours, theirs = loss.against.realised - loss.amount, loss.against.realised
            basis = "these counts" if value and self._is_counts else "the known outcomes"
            return (
                f"On {basis}, {self._against(loss)} brings {words.cost_or_gain(theirs)}, "
                f"against {words.cost_or_gain(ours)} for following the model."
            )
        if check and check.verdict == "worse":
            return (
                f"The model is too hopeful: it forecast {words.cost_or_gain(check.expected)} where the outcomes "
                f"brought {words.cost_or_gain(check.realised)}. Do not budget on the forecast."
            )
        return None

    @property
    def figures(self) -> Iterator[Figure]:
        lead, show, words, saving = self._lead, self._show, self._words, self._saving
        if decisions := lead.decisions:
            each = f"{show.money(abs(decisions.total) / len(decisions))} {words.a_case}"
            yield Figure(f"Expected {_kind(decisions.total)}", show.money(abs(decisions.total)), each)
            if decisions.realised is not None and self._verdict != "other_population":
                known = f"on the {show.count(decisions.known)} known outcomes"
                yield Figure(f"Real {_kind(decisions.realised)}", show.money(abs(decisions.realised)), known)
            else:
                yield Figure("Give or take", show.money(CHANCE * decisions.sd), "by chance, 19 times in 20")
        elif lead.value and lead.confusion:
            kind = "Cost" if lead.value.per_case < 0 else "Value"
            yield Figure(f"{kind} per {words.case}", show.money(abs(lead.value.per_case)), "following the model")
            yield Figure(f"{kind} in all", show.money(abs(lead.value.total)), f"for {words.many(sum(lead.confusion))}")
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
        is_real = bool(self._saving and self._saving.is_realised)
        if self._as_gains:
            return f"What each choice {'really earned' if is_real else 'is forecast to earn'} (more is better)"
        return f"What each choice {'really cost' if is_real else 'is forecast to cost'} (less is better)"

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
