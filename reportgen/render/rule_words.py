"""A rule in words: its cut-offs, in the units that its user sees."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from reportgen.model.analysis import Analysis, Limit, Part, Rule
from reportgen.model.settings import Capacity
from reportgen.model.study import Study
from reportgen.render.formats import Number, places_to_separate
from reportgen.render.money import Money
from reportgen.render.phrases import Deed, Phrases

_SHOWN_BANDS = 5


class RuleWords(Phrases):
    def __init__(self, study: Study, templates: Mapping[str, str] | None = None) -> None:
        super().__init__(study, templates)
        self._places: dict[tuple[Analysis, Fraction, bool], int] = {}

    def money(self, analysis: Analysis) -> Money:
        return Money.of(analysis, self.show)

    def actions(self, analysis: Analysis) -> list[Deed]:
        return self.deeds(analysis.scenario.action_names)

    def capacity(self, limit: Capacity | None) -> str:
        if limit is None:
            return self.say("brief.no_limit")
        return self.show.percent(limit.amount, 12) if limit.is_share else self.show.exact(limit.amount)

    def places(self, analysis: Analysis) -> int:
        """The decimals at which this analysis's probabilities are shown."""
        return (
            max((self._edge_places(analysis, each.p) for each in analysis.rule.crossings), default=4)
            if analysis.rule
            else 4
        )

    def edge(self, analysis: Analysis, threshold: Fraction) -> str:
        return self.show.percent(threshold, self._edge_places(analysis, threshold))

    def _edge_places(self, analysis: Analysis, threshold: Fraction) -> int:
        """Remembered, because it takes a pass over every case. A threshold that serves only some of them gets none."""
        if not analysis.rule or threshold not in (each.p for each in analysis.rule.crossings):
            return 3 + (threshold < Fraction(1, 100))
        key = analysis, threshold, analysis.rule.acts_below
        if key not in self._places:
            p = None if analysis.decisions is None else analysis.decisions.p
            self._places[key] = places_to_separate(threshold, p, key[2])
        return self._places[key]

    def score(self, analysis: Analysis, value: Number) -> str:
        """A value of the model's own column."""
        return self.show.significant(value, 6) if analysis.is_raw_score else self._probability(value)

    def _probability(self, value: Number) -> str:
        return self.show.percent(value, min(places_to_separate(Fraction(value), None), 12))

    def side(self, shown: str, acts_below: bool) -> str:
        return self.say("range.up_to", high=shown) if acts_below else self.say("range.from", low=shown)

    def range_of(self, analysis: Analysis, part: Part, action: int) -> str:
        """The probabilities, or the raw scores, at which one matrix chooses an action."""
        rule = part.rule
        if not rule:
            return self.say("brief.by_case")
        at = next((index for index, band in enumerate(rule.bands) if band.action == action), None)
        if analysis.is_raw_score and at is not None and len(rule.bands) > 1:
            return self._score_range(analysis, part, at)
        if rule.threshold is not None and action == 0:
            return self.side(self.edge(analysis, rule.threshold), rule.acts_below)
        if rule.dominant is not None or at is None:
            return self.say("range.always" if rule.dominant == action else "range.never")
        low, high = (self.edge(analysis, end) for end in (rule.bands[at].start, rule.bands[at].end))
        return self.say(
            "range.below" if at == 0 else "range.from" if at == len(rule.bands) - 1 else "range.between",
            low=low,
            high=high,
        )

    def _score_range(self, analysis: Analysis, part: Part, at: int) -> str:
        held = [index for index, scores in enumerate(part.band_scores) if scores]
        if not (scores := part.band_scores[at] if part.band_scores else None):
            return self.say("range.never")
        if len(held) == 1:
            return self.say("range.always")
        low, high = (self.show.exact(each) for each in sorted(scores))
        if at not in (held[0], held[-1]):
            return self.say("range.between", low=low, high=high)
        is_lowest = min(scores) == min(min(each) for each in part.band_scores if each)
        return self.side(high if is_lowest else low, is_lowest)

    def condition(self, analysis: Analysis, rule: Rule | None) -> str:
        """One matrix's rule in a few words."""
        if not rule:
            return self.say("brief.by_case")
        if rule.kind != "bands":
            part = next(each for each in analysis.parts if each.rule is rule)
            return self.range_of(analysis, part, 0)
        edges = [self.edge(analysis, each.p) for each in rule.crossings]
        return self.say("brief.bands", edges=self.joined(edges)) if edges else self.say("brief.one_action")

    def brief_rule(self, analysis: Analysis) -> str:
        if (limit := analysis.decisions and analysis.decisions.limit) and limit.binds:
            if limit.binding == "budget" and limit.budget:
                return self.say("brief.budget", budget=self.show.money(limit.budget.amount))
            return self.say("brief.capacity", limit.places)
        if analysis.scenario.segment_of is not None:
            return self.say("brief.by_segment")
        return self.condition(analysis, analysis.rule)

    def has_cut_off(self, analysis: Analysis) -> bool:
        """Whether one cut-off, in the model's own units, is the whole rule."""
        return (analysis.score_cut_off if analysis.is_raw_score else analysis.threshold) is not None

    def cut_off_order(self, analysis: Analysis, whom: str | None = None) -> str:
        """`decline loans whose chance of default is 16.7% or more`."""
        key = whom or ("whom.by_score" if analysis.is_raw_score else "whom.by_chance")
        return self.actions(analysis)[0].do(self.say(key, range=self.condition(analysis, analysis.rule)))

    def rule(self, analysis: Analysis) -> str:
        rule = analysis.rule
        if (limit := analysis.decisions and analysis.decisions.limit) and limit.binds:
            return " ".join(self._rule_of_limit(analysis, limit))
        if analysis.scenario.segment_of is not None:
            return self.say("rule.by_segment", len(analysis.parts))
        if not rule:
            return self.say("rule.by_case")
        if self.has_cut_off(analysis):
            return self.say("rule.cut_off", do=self.cut_off_order(analysis))
        if rule.dominant is not None:
            return self.say("rule.dominant", doing=self.actions(analysis)[rule.dominant].doing(self.a_case))
        return self._bands(analysis, analysis.parts[0])

    def _bands(self, analysis: Analysis, part: Part) -> str:
        assert part.rule
        deeds = self.actions(analysis)
        bands = [
            self.say("rule.band", name=self.quoted(deeds[action].name), range=self.range_of(analysis, part, action))
            for action in (band.action for band in part.rule.bands)
        ]
        key = "rule.score_bands" if analysis.is_raw_score else "rule.bands"
        return self.say(key, bands=self.joined(bands, _SHOWN_BANDS))

    def _rule_of_limit(self, analysis: Analysis, limit: Limit) -> Iterator[str]:
        money, limited = self.money(analysis), analysis.scenario.limited_action
        order = self.actions(analysis)[limited].do(self.many(limit.worth_acting))
        if limit.binding == "budget" and limit.budget:
            wanted, budget = money.total(limit.budget.wanted), money.total(limit.budget.amount)
            yield self.say("rule.budget", do=order, wanted=wanted, budget=budget)
        elif limit.places:
            yield self.say("rule.capacity", limit.places, do=order, least=money.each(limit.least_saving))
        else:
            yield self.say("rule.no_room", do=order)
        if analysis.rule and (part := analysis.parts[0].within_limit) and part.rule:
            if part.rule.threshold is not None and limited == 0:
                whom = "whom.by_score" if analysis.is_raw_score else "whom.by_chance"
                yield self.say("rule.in_practice", whom=self.say(whom, range=self.range_of(analysis, part, 0)))
            elif part.rule.kind == "bands":
                yield self._bands(analysis, part)
