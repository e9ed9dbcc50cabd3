"""The rule and its results in the business's words."""

from fractions import Fraction

from reportgen.model.analysis import Analysis, Rule
from reportgen.model.evidence import Alternative
from reportgen.model.settings import Capacity
from reportgen.model.study import ACTION_NAMES, Amount, Cost, Counts, Study
from reportgen.model.text import clip, joined
from reportgen.render.formats import Number, Show, places_to_separate, short_name
from reportgen.render.grammar import common_noun, plural, reads_as_noun, same_words, with_article

_SHOWN_BANDS = 5
_NAME_LENGTH = 44
_UNFAIR = {
    "other_population": (
        "the outcomes are not known to come from the population that the probabilities were corrected for"
    ),
    "one_sided": "the known outcomes are all alike, and the other cases have none",
}


def quoted(name: str) -> str:
    return f"“{short_name(name, _NAME_LENGTH)}”"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


class Wording:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.show = Show(study.settings.locale, study.terms.currency)
        self.case = common_noun(clip(study.terms.case, 24))
        self.cases, self.a_case = plural(self.case), with_article(self.case)
        event = study.terms.event
        self.event = "the event" if not event else clip(event, _NAME_LENGTH) if reads_as_noun(event) else quoted(event)
        # A grid labelled with its classes names no action: its two "actions" are predictions.
        self._predictions = {
            name
            for names in (scenario.action_names for scenario in study.scenarios)
            if event and len(names) == 2 and any(same_words(each, event) for each in names)
            for name in names
        }
        self.is_shifted = study.settings.base_rates is not None
        self._places: dict[tuple[Analysis, Fraction, bool], int] = {}
        self.probability = f"{'corrected ' * self.is_shifted}probability of {self.event}"

    @property
    def changes(self) -> list[str]:
        def shown(value: Fraction | Capacity | None) -> str:
            return self.show.exact(value) if isinstance(value, Fraction) else self.capacity(value)

        return [f"{each.name}: {shown(each.new)} instead of {shown(each.old)}" for each in self.study.changes]

    def capacity(self, limit: Capacity | None) -> str:
        if limit is None:
            return "no limit"
        return self.show.percent(limit.amount, 12) if limit.is_share else self.show.exact(limit.amount)

    def many(self, count: int) -> str:
        return f"{self.show.count(count)} {self.case if count == 1 else self.cases}"

    def do(self, action: str, whom: str) -> str:
        """`act on the rest`, or `choose “Decline” for the rest`."""
        if action in ACTION_NAMES:
            return f"{action.lower()} on {whom}"
        return f"{'predict' if action in self._predictions else 'choose'} {quoted(action)} for {whom}"

    def doing(self, action: str, whom: str = "") -> str:
        plain = {ACTION_NAMES[0]: "acting", ACTION_NAMES[1]: "not acting"}.get(action)
        named = "predicting " * (action in self._predictions) + quoted(action)
        return (plain or named) + (f" {'on' if plain else 'for'} {whom}" if whom else "")

    def cost_or_gain(self, cost: Number) -> str:
        return f"{'a gain' if cost < 0 else 'a cost'} of {self.show.money(-cost if cost < 0 else cost)}"

    def label(self, analysis: Analysis, length: int | None = None) -> str:
        """What tells an analysis from the study's others."""
        cases = self.study.cases
        models = len(cases.models if cases else ()) + len({each.model for each in self.study.counts})
        parts = [analysis.scenario.name] * (len(self.study.scenarios) > 1) + [analysis.model or ""] * (models > 1)
        parts = list(filter(None, parts)) or [analysis.scenario.name]
        return " · ".join(short_name(part, length * (3 - len(parts))) if length else part for part in parts)

    def outcome(self, analysis: Analysis, index: int) -> str:
        """One cost of the matrix, without the textbook's names."""
        action = self.doing(analysis.scenario.action_names[index // 2])
        if not self.study.terms.event:
            return f"{action} when the event {'does not happen' if index % 2 else 'happens'}"
        if not reads_as_noun(self.study.terms.event):
            return f"{action} when {self.event} is {'false' if index % 2 else 'true'}"
        return f"{action} {'without' if index % 2 else 'in case of'} {self.event}"

    def source(self, cost: Cost) -> str:
        if isinstance(cost, Amount) and cost.changed_from is not None:
            return f"changed from {self.show.exact(cost.changed_from)}"
        return str(cost.place or "not given, so 0")

    def places(self, analysis: Analysis) -> int:
        """The decimals at which this analysis's probabilities and thresholds are shown."""
        rules = [part.rule for part in analysis.parts[:12] if part.rule]
        return max((self._edge_places(analysis, rule, each.p) for rule in rules for each in rule.crossings), default=4)

    def _edge_places(self, analysis: Analysis, rule: Rule, threshold: Fraction) -> int:
        """Remembered, because it takes a pass over every case."""
        key = analysis, threshold, rule.acts_below
        if key not in self._places:
            p = None if analysis.decisions is None else analysis.decisions.p
            self._places[key] = places_to_separate(threshold, p, key[2])
        return self._places[key]

    def edge(self, analysis: Analysis, rule: Rule, threshold: Fraction) -> str:
        return self.show.percent(threshold, self._edge_places(analysis, rule, threshold))

    def cut_off(self, share: Number, acts_below: bool, places: int = 6) -> str:
        return self.show.percent(share, places) + " or less" * acts_below

    def unfair(self, analysis: Analysis) -> str:
        """Why the known outcomes judge nothing, as a clause."""
        return _UNFAIR[analysis.unfair] if analysis.unfair else ""

    def condition(self, analysis: Analysis, rule: Rule | None) -> str:
        """A rule in a few words, for tables."""
        if not rule:
            return "by its own costs"
        if rule.threshold is not None:
            return f"{self.edge(analysis, rule, rule.threshold)} or {'less' if rule.acts_below else 'more'}"
        if rule.kind != "bands":
            return rule.kind
        return (
            "switch at " + joined([self.edge(analysis, rule, each.p) for each in rule.crossings])
            if rule.crossings
            else "one action"
        )

    def brief_rule(self, analysis: Analysis) -> str:
        if analysis.kind == "capacity" and analysis.decisions and analysis.decisions.limit:
            return f"best {self.show.count(analysis.decisions.limit.places)}"
        if analysis.scenario.segment_of is not None:
            return "by segment"
        return self.condition(analysis, analysis.rule)

    def rule(self, analysis: Analysis) -> str:
        names, rule, limit = (
            analysis.scenario.action_names,
            analysis.rule,
            analysis.decisions and analysis.decisions.limit,
        )
        if limit and limit.binds:
            return (
                f"{sentence(self.doing(names[0]))} is worthwhile for "
                f"{self.many(limit.worth_acting)}, but there is room for "
                f"{self.show.count(limit.places)}. Take those with the largest expected saving, "
                "which the results workbook lists in order."
            )
        if analysis.scenario.segment_of is not None:
            if len(analysis.parts) <= _SHOWN_BANDS and len(names) == 2 and analysis.parts[0].rule:
                own = [
                    f"{short_name(each.matrix.name, 24)}, {self.condition(analysis, each.rule)}"
                    for each in analysis.parts
                ]
                return (
                    f"{sentence(self.do(names[0], self.a_case))} by its segment and "
                    f"its {self.probability}: {'; '.join(own)}."
                )
            return (
                f"Each of the {len(analysis.parts)} segments has its own costs, and so its own cut-off. "
                f"Every {self.case} gets the action that is expected to cost least in its segment."
            )
        if not rule:
            return (
                f"Each {self.case} has its own costs, so there is no single cut-off. "
                f"{sentence(self.do(names[0], self.a_case))} when that is expected "
                f"to cost no more than {self.doing(names[1])}."
            )
        if rule.threshold is not None:
            whom = f"{self.a_case} when its {self.probability} is {self.condition(analysis, rule)}"
            side = "Above" if rule.acts_below else "Below"
            return f"{sentence(self.do(names[0], whom))}. {side} that, {self.doing(names[1])} is the better choice."
        if rule.dominant is not None:
            return f"At these costs nothing beats {self.doing(names[rule.dominant])}, whatever the {self.probability}."
        first, *rest = rule.bands[:_SHOWN_BANDS]
        steps = [f"{quoted(names[first.action])} below {self.edge(analysis, rule, first.end)}"]
        steps += [f"{quoted(names[band.action])} from {self.edge(analysis, rule, band.start)}" for band in rest]
        more = ", with more bands above" * (len(rule.bands) > _SHOWN_BANDS)
        return f"Go by the {self.probability}: choose {joined(steps)}{more}."

    def alternative(self, analysis: Analysis, alternative: Alternative) -> str:
        names, limit = analysis.scenario.action_names, analysis.decisions and analysis.decisions.limit
        places = self.show.count(limit.places) if limit else ""
        match alternative.kind:
            case "same_for_all":
                name = names[alternative.action or 0]
                return (
                    self.doing(ACTION_NAMES[0], f"no {self.case}")
                    if name == ACTION_NAMES[1]
                    else self.doing(name, f"every {self.case}")
                )
            case "random":
                return f"picking {places} {self.cases} at random"
            case "highest":
                return f"picking the {places} {'least likely' if analysis.acts_below else 'likeliest'} {self.cases}"
            case "half":
                return f"a cut-off of {self.cut_off(0.5, analysis.acts_below)}"
        current = self.study.settings.current_cut_off or 0
        return f"the current cut-off of {self.cut_off(current, analysis.acts_below, 12)}"

    def action(self, analysis: Analysis) -> str:
        """What to do, and to how many."""
        decisions, names, rule = analysis.decisions, analysis.scenario.action_names, analysis.rule
        if decisions is None:
            if rule and rule.threshold is not None:
                return self.do(names[0], f"{self.cases} with a probability of {self.condition(analysis, rule)}")
            if rule and rule.dominant is not None:
                best = names[rule.dominant]
                return self.do(best, f"{'any' if best == ACTION_NAMES[1] else 'every'} {self.case}")
            return f"choose among {len(names)} actions by the {self.probability}"
        used = [(name, count) for name, count in zip(names, decisions.per_action, strict=True) if count]
        if len(used) == 1 and len(decisions) > 1:
            whom = "any of the" if used[0][0] == ACTION_NAMES[1] else "all"
            return self.do(used[0][0], f"{whom} {self.many(len(decisions))}")
        if len(names) == 2:
            return self.do(names[0], f"{self.show.count(decisions.per_action[0])} of {self.many(len(decisions))}")
        if len(used) > 3 or sum(len(name) for name, _ in used) > 60:
            return f"share the {self.many(len(decisions))} among {len(used)} actions"
        shares = joined([f"{quoted(name)} for {self.show.count(count)}" for name, count in used])
        return f"of {self.many(len(decisions))}, choose {shares}"

    def _worth(self, analysis: Analysis) -> str:
        """Of a model that is known by its counts."""
        assert analysis.value and analysis.evidence.saving
        value, saving = analysis.value.in_use, analysis.evidence.saving
        model = quoted(analysis.model or "") if len({each.model for each in self.study.counts}) > 1 else "the model"
        worth = f"{'costs' if value < 0 else 'is worth'} {self.show.money(abs(value))} {self.a_case}"
        if analysis.value.at_population_rate is not None:
            worth += f" at a base rate of {self.show.percent(self.study.settings.population_base_rate or 0, 6)}"
        other = self.alternative(analysis, saving.against)
        if saving.is_loss:
            return (
                f"{model} {worth}, but {other} "
                f"{'is worth more' if (saving.against.realised or 0) < 0 else 'costs less'}"
            )
        if saving.amount and saving.has_enough_outcomes:
            return f"follow {model}: it {worth}, which beats {other}"
        return f"{model} {worth}"

    def advice(self, analysis: Analysis) -> str:
        """The memo's headline."""
        saving = analysis.evidence.saving
        if isinstance(analysis.source, Counts):
            return sentence(self._worth(analysis))
        if saving and saving.is_loss and saving.is_beyond_chance:
            return (
                f"Do not follow this {'rule' if saving.against.kind == 'highest' else 'model'}: "
                f"{self.alternative(analysis, saving.against)} did better"
            )
        return sentence(self.action(analysis))

    def headline(self, analysis: Analysis) -> str:
        """The advice with its figures: one line that stands for the whole report."""
        advice, decisions = self.advice(analysis), analysis.decisions
        if decisions is None:
            return advice + "."
        action = sentence(self.action(analysis))
        if analysis.threshold is not None:
            rule = f" ({'corrected ' * self.is_shifted}probability {self.condition(analysis, analysis.rule)})"
        else:
            rule = ""
        total = f"expected {'gain' if decisions.total < 0 else 'cost'} {self.show.money(abs(decisions.total))}"
        return (
            f"{action}{rule}: {total}."
            if advice == action
            else f"{advice}. It would {self.action(analysis)}{rule}: {total}."
        )
