"""The what-if's chart: where the cases lie by probability, and what is done with them."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.analysis import Analysis

_BARS = 40


@dataclass(frozen=True)
class Box:
    """In percent of the chart, from its top left."""

    action: int
    left: float
    width: float
    top: float = 0
    height: float = 100


@dataclass(frozen=True)
class Chart:
    actions: tuple[str, ...]
    bars: list[Box]  # the same boxes at every change, so that the browser can move them
    end: float  # the probability at the right edge
    before: list[Box]
    after: list[Box]


def chart(before: Analysis, after: Analysis) -> Chart:
    decisions, actions = after.decisions, after.scenario.action_names
    if decisions is None:
        return Chart(actions, [], 1, _stretches(before, 1), _stretches(after, 1))
    # Rare events would leave most of the chart empty.
    end = next(each for each in (0.02, 0.1, 0.2, 0.5, 1) if decisions.p.max() <= each)
    bar_of = np.minimum((decisions.p * (_BARS / end)).astype(int), _BARS - 1)
    cases = np.bincount(bar_of * len(actions) + decisions.chosen, decisions.counts, _BARS * len(actions))
    heights = cases.reshape(_BARS, len(actions))
    heights = 100 * heights / heights.sum(axis=1).max()
    tops = 100 - heights.cumsum(axis=1)
    bars = [
        Box(action, 100 * bar / _BARS, 88 / _BARS, float(tops[bar, action]), float(heights[bar, action]))
        for bar, action in np.ndindex(heights.shape)
    ]
    return Chart(actions, bars, end, _stretches(before, end), _stretches(after, end))


def _stretches(analysis: Analysis, end: float) -> list[Box]:
    """The probabilities that lead to each action. Empty where the probability alone does not settle it."""
    is_limited = analysis.kind in ("capacity", "budget")
    bands = analysis.rule.bands if analysis.rule and not is_limited else ()
    return [
        Box(band.action, float(100 * band.start / end), float(100 * (band.end - band.start) / end)) for band in bands
    ]
