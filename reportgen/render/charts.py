"""The report's charts. Up is good in all that show money, so an axis of costs runs downwards.

Lines are labelled where they end and differ in dash, so they read in greyscale.
"""

from collections.abc import Iterable
from itertools import cycle

from markupsafe import Markup

from reportgen.model.analysis import Analysis, Budget, Limit, Part, Spread
from reportgen.model.evidence import Bridge, Calibration, Hindsight, Saving
from reportgen.model.study import Counts
from reportgen.model.text import clip
from reportgen.render.formats import short_names
from reportgen.render.money import Money, total_cost
from reportgen.render.plot import INK, MUTED, Bar, Plot, Ticks, bars, nice_ticks
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording, leads_with_return

_MOST_LINES = 6
_MOST_BARS = 5
_TREND_PERIODS = 12
_COMPARABLE = ("holds", "worse", "better", "too_few")


class Charts:
    def __init__(self, words: Wording, money: Money) -> None:
        self._words, self._say, self._show, self._money = words, words.say, words.show, money
        self._accent = words.study.settings.accent_colour
        self._shares: Ticks = [(step / 4, self._show.percent(step / 4)) for step in range(5)]

    def _worth(self, costs: Iterable[float]) -> Ticks:
        """An axis for costs, with the lowest on top and the memo's sign in its labels."""
        return nice_ticks(costs, lambda cost: self._show.short(self._money.sign * cost))[::-1]

    def _title(self, key: str) -> str:
        return self._words.in_currency(self._say(f"chart.{key}.{self._money.kind}"))

    def choices(self, analysis: Analysis) -> Markup:
        """The rule, what page one holds it against, and the best of the other choices."""
        evidence, money = analysis.evidence, self._money
        assert evidence.baseline
        named = (evidence.baseline, evidence.saving)
        others = sorted(
            evidence.savings, key=lambda each: (each not in named, each.against.kind == "half", each.amount)
        )
        ours = self._say("front.the_model" if isinstance(analysis.source, Counts) else "front.this_rule")
        # A forecast return is held against the other forecasts, so that the two agree.
        is_forecast = leads_with_return(analysis)
        rows = [(ours, total_cost(analysis) if is_forecast else evidence.baseline.ours)]
        if evidence.repair and not is_forecast and evidence.baseline.is_realised and analysis.outcomes.stand_for_all:
            rows.append((self._say("front.repaired"), evidence.repair.gain.ours))
        rows += [
            (self._choice(analysis, each, is_forecast), (each.against.forecast or 0) if is_forecast else each.theirs)
            for each in others[: _MOST_BARS - 1]
        ]
        rows[1:] = sorted(rows[1:], key=lambda row: row[1])
        drawn = [Bar(label, money.sign * cost, money.total(money.sign * cost)) for label, cost in rows]
        return bars(drawn, self._accent, "; ".join(f"{each.label}: {each.figure}" for each in drawn))

    def _choice(self, analysis: Analysis, saving: Saving, is_forecast: bool) -> str:
        label = sentence(self._words.alternative(analysis, saving.against))
        stands_out = saving.verdict == "cannot_tell" and any(each.is_realised for each in analysis.evidence.savings)
        return self._say("chart.estimate", label=label) if stands_out and not is_forecast else label

    def cost_lines(self, analysis: Analysis, part: Part) -> Markup:
        """Each action's expected cost against p, with the best of them picked out."""
        assert part.rule and part.matrix.fixed
        costs, rule = [float(cost) for cost in part.matrix.fixed], part.rule
        shown = sorted([*(band.action for band in rule.bands), *rule.never_wins][:_MOST_LINES])
        names = short_names([part.matrix.actions[action].name for action in shown], 26)
        y = self._worth(costs[2 * action + k] for action in shown for k in (0, 1))
        plot = Plot(self._shares, y, clip(self._say("chart.chance"), 46), self._title("one_case"), names)
        corners = [(0.0, costs[2 * rule.bands[0].action + 1]), (1.0, costs[2 * rule.bands[-1].action])]
        corners[1:1] = [(float(each.p), float(each.cost)) for each in rule.crossings]
        plot.line(corners, "#d3d9e0", 7)
        styles = cycle([(self._accent, ""), (INK, "5 3"), (MUTED, "1.5 2.5"), (INK, "8 2 2 2")])
        for action, name, (colour, dash) in zip(shown, names, styles, strict=False):
            plot.line([(0, costs[2 * action + 1]), (1, costs[2 * action])], colour, 1.5, dash, name)
        for level, crossing in enumerate(rule.crossings[:3]):
            plot.marker(float(crossing.p), self._words.edge(analysis, crossing.p), level)
            plot.dot((float(crossing.p), float(crossing.cost)), INK)
        return plot.svg(self._say("chart.about.lines"))

    def reliability(self, calibration: Calibration) -> Markup:
        points = [(each.mean_p, each.event_rate) for each in calibration.bins]
        ticks = nice_ticks([0, 0.01, *(each for point in points for each in point)], self._show.percent)
        plot = Plot(ticks, ticks, self._say("chart.given"), self._say("chart.happened"))
        top = ticks[-1][0]
        plot.line([(0, 0), (top, top)], MUTED, 0.9, "4 3")
        plot.note((top, top * 1.09), self._say("chart.perfect"))
        plot.line(points, self._accent)
        for point in points:
            plot.dot(point, self._accent)
        return plot.svg(self._say("chart.about.reliability"))

    def hindsight(self, analysis: Analysis, hindsight: Hindsight) -> Markup:
        cut_offs, costs = (each.tolist() for each in hindsight.curve)
        x = nice_ticks(cut_offs, self._show.short) if analysis.is_raw_score else self._shares
        plot = Plot(x, self._worth([*costs, hindsight.best_cost]), self._say("chart.cut_off"), self._title("outcome"))
        plot.line(zip(cut_offs, costs, strict=True), self._accent)
        if self._words.has_cut_off(analysis) and (rule := analysis.rule):
            own = next(
                each for each in (analysis.score_cut_off, rule.raw_threshold, rule.threshold) if each is not None
            )
            plot.marker(float(own), self._say("chart.this_rule"))
        if hindsight.best_cut_off is not None:
            plot.dot((hindsight.best_cut_off, hindsight.best_cost), INK, hollow=True)
        return plot.svg(self._say("chart.about.hindsight"))

    def capacity(self, limit: Limit) -> Markup:
        places, costs = (each.tolist() for each in limit.curve)
        x = nice_ticks([0, max(places[-1], 4)], self._show.short)
        plot = Plot(x, self._worth(costs), self._say("chart.places"), self._title("expected"))
        plot.line(zip(places, costs, strict=True), self._accent)
        taken = min(limit.places or 0, limit.worth_acting)
        plot.marker(taken, self._say("chart.limit" if limit.binds else "chart.needed", amount=self._show.count(taken)))
        return plot.svg(self._say("chart.about.capacity"))

    def budget(self, budget: Budget) -> Markup:
        amounts, savings = (each.tolist() for each in budget.curve)
        x, y = (nice_ticks([0, each], self._show.short) for each in (amounts[-1], max(savings)))
        plot = Plot(x, y, *(self._words.in_currency(self._say(key)) for key in ("chart.budget", "chart.bought")))
        plot.line(zip(amounts, savings, strict=True), self._accent)
        key, used = ("chart.limit", budget.amount) if budget.amount < budget.wanted else ("chart.needed", budget.wanted)
        plot.marker(used, self._say(key, amount=self._money.cell(used)))
        return plot.svg(self._say("chart.about.budget"))

    def thresholds(self, spread: Spread) -> Markup:
        counts = spread.histogram.tolist()
        y = nice_ticks([0, max(*counts, 4) * 1.15], self._show.short)
        plot = Plot(self._shares, y, self._say("chart.own_cut_off"), sentence(self._words.cases))
        for index, count in enumerate(counts):
            plot.bar(index / len(counts), (index + 1) / len(counts), count, self._accent)
        if spread.single_cut_off is not None:
            plot.marker(spread.single_cut_off, self._say("chart.single_cut_off"), -1)
        return plot.svg(self._say("chart.about.thresholds"))

    def trend(self, bridge: Bridge) -> Markup:
        pasts = bridge.trend[-_TREND_PERIODS:]
        forecast, seen = [], []
        for index, past in enumerate(pasts):
            is_counts = past.mean_probability is None
            if not is_counts:
                forecast.append((index, (past.total or 0) / (past.cases or 1)))
            realised = past.realised if past.realised_on_usable is None else past.realised_on_usable
            if realised is not None and is_counts:
                seen.append((index, realised / past.known))
            elif realised is not None and past.verdict in _COMPARABLE and past.unfair is None:
                # Both lines are then over the same cases: those with an outcome.
                forecast[-1] = index, (past.expected_on_known or 0) / past.known
                seen.append((index, realised / past.known))
        every = 1 + (len(pasts) - 1) // 4
        x = [(index, past.period * ((len(pasts) - 1 - index) % every == 0)) for index, past in enumerate(pasts)]
        names = self._say("chart.forecast"), self._say("chart.outcome_line")
        has_failed = any(past.verdict in ("worse", "better") for past in pasts)
        y = self._worth([0, *(cost for _, cost in forecast + seen)])
        plot = Plot([(-0.4, ""), *x], y, self._say("chart.ring") if has_failed else "", self._title("per_case"), names)
        plot.line(forecast, MUTED, 1.4, "4 3", names[0])
        plot.line(seen, self._accent, 1.6, "", names[1])
        for index, cost in seen:
            plot.dot((index, cost), self._accent, hollow=pasts[index].verdict in ("worse", "better"))
        return plot.svg(self._say("chart.about.trend"))
