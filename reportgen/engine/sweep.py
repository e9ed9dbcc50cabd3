"""What every possible cut-off would cost. Equal scores move together."""

import numpy as np

from reportgen.engine.calibration import Levels
from reportgen.engine.problem import Problem
from reportgen.model.analysis import Spread
from reportgen.model.evidence import Hindsight
from reportgen.model.study import Floats

_CURVE_POINTS = 240
_HISTOGRAM_BINS = 20


def _sweep(
    levels: Levels, acting: Floats, waiting: Floats, places: int | None, reversed_rule: bool = False
) -> tuple[Floats, Floats]:
    """Cut-offs from the strictest (NaN: act on none) to the loosest that fits `places`, and their total costs."""
    step = 1 if reversed_rule else -1
    totals = waiting.sum() + np.append(0, levels.sum(acting - waiting)[::step].cumsum())
    cut_offs = np.append(np.nan, levels.scores[::step])
    fits = slice(None if places is None else 1 + int((levels.cases[::step].cumsum() <= places).sum()))
    return cut_offs[fits], totals[fits]


def hindsight(known: Problem, levels: Levels, places: int | None, reversed_rule: bool) -> Hindsight:
    event = known.outcomes == 1
    acting, waiting = (np.where(event, known.costs[k], known.costs[k + 1]) for k in (0, 2))
    cut_offs, totals = _sweep(levels, acting, waiting, places, reversed_rule)
    best = int(totals.argmin())
    shown = np.unique(np.append(np.linspace(0, len(totals) - 1, _CURVE_POINTS).astype(int), best))[1:]
    return Hindsight(float(cut_offs[best]) if best else None, float(totals[best]), (cut_offs[shown], totals[shown]))


def threshold_spread(problem: Problem, levels: Levels, places: int | None) -> Spread:
    """For two actions whose costs differ by case."""
    tp, fp, fn, tn = problem.costs
    delta_fp, delta_fn = fp - tn, fn - tp
    usual = (delta_fp > 0) & (delta_fn >= 0)
    thresholds = delta_fp[usual] / (delta_fp + delta_fn)[usual]
    cut_offs, totals = _sweep(levels, problem.expected[0], problem.expected[1], places)
    best = int(totals.argmin())
    return Spread(
        quantiles=tuple(np.quantile(thresholds, [0, 0.25, 0.5, 0.75, 1]).tolist()) if usual.any() else (),
        histogram=np.histogram(thresholds, _HISTOGRAM_BINS, (0, 1))[0],
        without_threshold=int((~usual).sum()),
        single_cut_off=float(cut_offs[best]) if best else None,
        single_cut_off_cost=float(totals[best]),
    )
