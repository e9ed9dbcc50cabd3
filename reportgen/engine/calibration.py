"""Whether the probabilities match the outcomes, and what to do until they are mended."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.engine.chance import enough_outcomes
from reportgen.engine.choose import choose
from reportgen.engine.decide import allocate
from reportgen.engine.fit import Steps, out_of_fold
from reportgen.engine.levels import Levels
from reportgen.engine.parts import score_cut_off
from reportgen.engine.policy import Limits, settled
from reportgen.engine.problem import Problem
from reportgen.engine.rule import derive
from reportgen.engine.totals import realised_cost
from reportgen.engine.trial import Trial
from reportgen.model.evidence import ALARM, Alternative, Bin, Calibration, Repair

_BINS = 10
_BACKWARDS = 0.4  # an AUC
_WORTH_MENDING = 0.02  # of the money at stake


def calibration(levels: Levels) -> Calibration:
    """Of cases that all have outcomes."""
    ranked, cases, events = levels.ranked, levels.ranked.cases, float(levels.events.sum())

    def sums(block: Problem) -> list[float]:
        # An outcome is 0 or 1, so it is its own square.
        return [block.sum(block.p), block.sum(block.p * (block.p - 2 * block.outcomes) + block.outcomes)]

    expected, squares = ranked.add_up(sums)
    bin_count = min(_BINS, max(2, cases // 10))
    before = levels.cases.cumsum()
    before -= levels.cases
    edges = np.unique([*np.searchsorted(before, np.ceil(np.arange(bin_count) * cases / bin_count)), len(levels)])
    rows = [*levels.starts[edges[:-1]], len(ranked)]
    bins = [_bin(ranked.take(slice(start, end))) for start, end in pairwise(rows)]
    auc, is_backwards = None, False
    if (pairs := events * (cases - events)) > 0:
        # Mann and Whitney's U, from the events' mid-ranks.
        before += levels.cases / 2
        before *= levels.events
        auc = float(before.sum() - events**2 / 2) / pairs
        is_clear = 0.5 - auc > ALARM * math.sqrt((cases + 1) / (12 * pairs))
        is_backwards = auc < _BACKWARDS and is_clear and enough_outcomes(cases, events, events)
    return Calibration(tuple(bins), expected, round(events), squares / cases, auc, None, is_backwards)


def _bin(part: Problem) -> Bin:
    expected, seen = part.add_up(lambda block: [block.sum(block.p), block.sum(block.outcomes)])
    return Bin(part.cases, expected / part.cases, seen / part.cases)


def money_lost(known: Problem, steps: Steps, limits: Limits, realised: float) -> float:
    """What the same rule would have saved on scores recalibrated in hindsight."""
    if known.scenario.fixed and not limits:
        mended = _as_rows(steps, known)
    else:
        mended = replace(known, score=steps.p_at(known.rank), shift=None)
    return max(realised - (realised_cost(*settled(mended, allocate(mended, limits).policy)) or 0.0), 0.0)


def _as_rows(steps: Steps, known: Problem) -> Problem:
    """Under one matrix, each step of a fit is a row that stands for its cases."""
    rows = np.zeros(len(steps.p), np.int32)
    return Problem(known.scenario, rows, steps.p, steps.p, counts=np.rint(steps.cases).astype(np.int64))


def is_worth_mending(gain: float, trial: Trial) -> bool:
    return trial.is_enough and gain > _WORTH_MENDING * max(trial.at_stake, abs(trial.realised))


def repair(trial: Trial, levels: Levels, steps: Steps, limits: Limits) -> Repair | None:
    """The probabilities as a raw score, if that gains out of fold."""
    pieces, p = out_of_fold(levels)
    as_it_is = Trial(pieces, allocate(pieces, limits).policy, trial.outcomes)
    mended = allocate(replace(pieces, score=p, shift=None), limits)
    loss = as_it_is.saving(Alternative("model"), mended.policy)
    if loss.verdict != "loses" or not is_worth_mending(-loss.amount, trial):
        return None
    gain = replace(loss, amount=-loss.amount, known_part=-loss.amount, ours=loss.theirs, verdict="saves")
    costs = pieces.scenario.fixed
    if not costs or (mended.limit and mended.limit.binds):
        return Repair(gain, None, None)
    actions = set(choose(_as_rows(steps, pieces))[0].tolist())
    return Repair(gain, score_cut_off(derive(costs), steps), actions.pop() if len(actions) == 1 else None)
