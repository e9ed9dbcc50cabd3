"""The report's charts. Lines are labelled where they end and differ in dash, so they read in greyscale."""

from itertools import cycle

from markupsafe import Markup

from reportgen.model.analysis import Analysis, Limit, Part, Spread
from reportgen.model.evidence import UNFAIR_SAMPLE, Bridge, Calibration, Hindsight
from reportgen.model.text import clip
from reportgen.render.plot import INK, MUTED, Plot, Ticks, nice_ticks
from reportgen.render.wording import Wording, sentence

_MOST_LINES = 6
_TREND_PERIODS = 12


class Charts:
    def __init__(self, words: Wording) -> None:
        self._words, self._show, self._accent = words, words.show, words.study.settings.accent_colour
        self._shares: Ticks = [(step / 4, self._show.percent(step / 4)) for step in range(5)]
        self._unit = f" ({self._show.currency})" if self._show.currency else ""

    def cost_lines(self, analysis: Analysis, part: Part) -> Markup:
        """Each action's expected cost against p, with the lower envelope picked out."""
        assert part.rule and part.matrix.fixed
        costs, rule = [float(cost) for cost in part.matrix.fixed], part.rule
        shown = [*(band.action for band in rule.bands), *rule.never_wins][:_MOST_LINES]
        names = [part.matrix.actions[action].name for action in shown]
        ends = [costs[2 * action + k] for action in shown for k in (0, 1)]
        # Headroom keeps the thresholds' labels clear of the lines.
        y = nice_ticks([*ends, max(ends) + (max(ends) - min(ends)) * 0.12 * len(rule.crossings[:3])], self._show.short)
        x_title = clip(sentence(self._words.probability), 46)
        plot = Plot(self._shares, y, x_title, f"Expected cost of one {self._words.case}{self._unit}", names)
        corners = [(0.0, costs[2 * rule.bands[0].action + 1]), (1.0, costs[2 * rule.bands[-1].action])]
        corners[1:1] = [(float(each.p), float(each.cost)) for each in rule.crossings]
        plot.line(corners, "#d3d9e0", 7)
        styles = cycle([(self._accent, ""), (INK, "5 3"), (MUTED, "1.5 2.5"), (INK, "8 2 2 2")])
        for action, (colour, dash) in zip(sorted(shown), styles, strict=False):
            plot.line(
                [(0, costs[2 * action + 1]), (1, costs[2 * action])],
                colour,
                1.5,
                dash,
                part.matrix.actions[action].name,
            )
        for level, crossing in enumerate(rule.crossings[:3]):
            plot.marker(float(crossing.p), self._words.edge(analysis, rule, crossing.p), level)
            plot.dot((float(crossing.p), float(crossing.cost)), INK)
        return plot.svg("The expected cost of each action against the probability")

    def reliability(self, calibration: Calibration) -> Markup:
        points = [(each.mean_p, each.event_rate) for each in calibration.bins]
        ticks = nice_ticks([0, 0.01, *(each for point in points for each in point)], self._show.percent)
        plot = Plot(ticks, ticks, "Probability given by the model", "How often it happened")
        top = ticks[-1][0]
        plot.line([(0, 0), (top, top)], MUTED, 0.9, "4 3")
        plot.note((top, top * 1.04), "dashed: a perfect model")
        plot.line(points, self._accent)
        for point in points:
            plot.dot(point, self._accent)
        return plot.svg("How often the event happened against the probability given")

    def hindsight(self, analysis: Analysis, hindsight: Hindsight) -> Markup:
        cut_offs, costs = (each.tolist() for each in hindsight.curve)
        realised = analysis.decisions.realised if analysis.decisions else None
        values = [*costs, hindsight.best_cost, realised or 0]
        y = nice_ticks([*values, max(values) + (max(values) - min(values)) * 0.15], self._show.short)
        plot = Plot(self._shares, y, "Cut-off on the model's scores", f"Real cost{self._unit}")
        plot.line(zip(cut_offs, costs, strict=True), self._accent)
        if analysis.threshold is not None and analysis.rule:
            raw = analysis.rule.raw_threshold
            plot.marker(float(analysis.threshold if raw is None else raw), "this rule")
        if hindsight.best_cut_off is not None:
            plot.dot((hindsight.best_cut_off, hindsight.best_cost), INK, hollow=True)
        plot.note((1, y[-1][0] + (y[-1][0] - y[0][0]) * 0.04), "ring: best in hindsight")
        return plot.svg("The real cost of every cut-off")

    def capacity(self, limit: Limit) -> Markup:
        places, costs = (each.tolist() for each in limit.curve)
        x = nice_ticks([0, max(places[-1], 4)], self._show.short)
        plot = Plot(x, nice_ticks(costs, self._show.short), "Places", f"Total expected cost{self._unit}")
        plot.line(zip(places, costs, strict=True), self._accent)
        taken = min(limit.places, limit.worth_acting)
        plot.marker(taken, f"{'limit' if limit.binds else 'needed'}: {self._show.count(taken)}")
        plot.dot((taken, costs[places.index(taken)]), INK)
        return plot.svg("The total expected cost against the capacity")

    def thresholds(self, spread: Spread) -> Markup:
        counts = spread.histogram.tolist()
        y = nice_ticks([0, max(*counts, 4) * 1.15], self._show.short)
        plot = Plot(self._shares, y, "Own threshold", sentence(self._words.cases))
        for index, count in enumerate(counts):
            plot.bar(index / len(counts), (index + 1) / len(counts), count, self._accent)
        if spread.single_cut_off is not None:
            plot.marker(spread.single_cut_off, "best single cut-off")
        return plot.svg("How the cases' own thresholds are spread")

    def trend(self, bridge: Bridge) -> Markup:
        pasts = bridge.trend[-_TREND_PERIODS:]
        forecast = [
            (
                index,
                past.expected_on_known / past.known
                if past.expected_on_known is not None and past.verdict not in UNFAIR_SAMPLE
                else (past.total or 0) / (past.cases or 1),
            )
            for index, past in enumerate(pasts)
            if past.mean_probability is not None
        ]
        real = [
            (index, past.realised / past.known)
            for index, past in enumerate(pasts)
            if past.realised is not None and past.verdict not in UNFAIR_SAMPLE
        ]
        every = 1 + (len(pasts) - 1) // 4
        x = [(index, past.period * ((len(pasts) - 1 - index) % every == 0)) for index, past in enumerate(pasts)]
        y = nice_ticks([0, *(cost for _, cost in forecast + real)], self._show.short)
        plot = Plot(
            [(-0.4, ""), *x],
            y,
            "A ring marks a forecast that did not hold",
            f"Cost per {self._words.case}{self._unit}",
            ["Forecast"],
        )
        plot.line(forecast, MUTED, 1.4, "4 3", "Forecast")
        plot.line(real, self._accent, 1.6, "", "Real")
        for index, cost in real:
            plot.dot((index, cost), self._accent, hollow=pasts[index].verdict in ("worse", "better"))
        return plot.svg("Forecast and real cost per case, period by period")
