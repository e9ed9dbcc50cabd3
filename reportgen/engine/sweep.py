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
    problem: Problem, levels: Levels, acting: Floats, waiting: Floats, places: int | None
) -> tuple[Floats, Floats, bool]:
    """Cut-offs from the strictest (NaN: act on none) to the loosest that fits `places`, their total costs, and
    whether they act below. Where the cases' own thresholds run both ways, it is the way that gets cheaper.
    """
    extra = levels.sum(acting - waiting)

    def one_way(acts_below: bool) -> tuple[Floats, Floats, bool]:
        step = 1 if acts_below else -1
        totals = waiting.sum() + np.append(0, extra[::step].cumsum())
        cut_offs = np.append(np.nan, levels.scores[::step])
        fits = slice(None if places is None else 1 + int((levels.cases[::step].cumsum() <= places).sum()))
        return cut_offs[fits], totals[fits], acts_below

    usual = problem.acts_below
    ways = (usual, not usual) if problem.sides.min() < 0 < problem.sides.max() else (usual,)
    return min(map(one_way, ways), key=lambda sweep: sweep[1].min())


def hindsight(problem: Problem, known: Problem, levels: Levels, places: int | None) -> Hindsight:
    """`known` is the part of `problem` that has outcomes."""
    event = known.outcomes == 1
    acting, waiting = (np.where(event, known.costs[k], known.costs[k + 1]) for k in (0, 2))
    cut_offs, totals, acts_below = _sweep(problem, levels, acting, waiting, places)
    best = int(totals.argmin())
    shown = np.unique(np.append(np.linspace(0, len(totals) - 1, _CURVE_POINTS).astype(int), best))[1:]
    curve = cut_offs[shown], totals[shown]
    return Hindsight(float(cut_offs[best]) if best else None, float(totals[best]), curve, acts_below)


def threshold_spread(problem: Problem, levels: Levels, places: int | None) -> Spread:
    """For two actions whose costs differ by case."""
    tp, fp, fn, tn = problem.costs
    delta_fp, delta_fn = fp - tn, fn - tp
    has_one = problem.sides != 0
    thresholds = delta_fp[has_one] / (delta_fp + delta_fn)[has_one]
    cut_offs, totals, acts_below = _sweep(problem, levels, problem.expected[0], problem.expected[1], places)
    if problem.shift:
        cut_offs = problem.shift.apply_to_all(cut_offs)[0]
    best = int(totals.argmin())
    return Spread(
        quantiles=tuple(np.quantile(thresholds, [0, 0.25, 0.5, 0.75, 1]).tolist()) if has_one.any() else (),
        histogram=np.histogram(thresholds, _HISTOGRAM_BINS, (0, 1))[0],
        without_threshold=int((~has_one).sum()),
        acting_below=int((problem.sides < 0).sum()),
        single_cut_off=float(cut_offs[best]) if best else None,
        single_cut_off_acts_below=acts_below,
        single_cut_off_cost=float(totals[best]),
    )
