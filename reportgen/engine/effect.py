"""What an action does to the outcome, against what the costs assume of it."""

import math
from typing import Literal

import numpy as np

from reportgen.engine.chance import MIN_OUTCOMES
from reportgen.engine.outcomes import Events, follows_a_pattern
from reportgen.engine.problem import Problem
from reportgen.model.evidence import CHANCE, Effect, Estimate, HoldOut
from reportgen.model.study import Mask

_POWER = 0.84  # standard errors beyond the margin, so that a real effect shows four times in five
_LEAST_TELLING = 0.25  # the share of events prevented that a hold-out is sized to find, where the costs name none


def effect(problem: Problem, worth: Mask, touched: Mask, is_recorded: bool) -> Effect | None:
    """`worth` marks the rows that the rule acts on, and `touched` those that were, or are taken to have been."""
    wanted = problem.where(worth)
    if not wanted.cases:
        return None
    acted = Events.among(problem, touched)
    assumed, break_even = _in_the_costs(wanted)
    hold_out = _hold_out(problem, worth, touched) if is_recorded else None
    needed, periods = (None, 1) if hold_out else _hold_out_needed(wanted, assumed, break_even)
    return Effect(acted.cases, acted.expected, acted.seen, assumed, break_even, hold_out, needed, periods)


def _in_the_costs(wanted: Problem) -> tuple[float | None, float | None]:
    """If the action costs the same with the event and without, TP − FP is what is left of the event's cost, FN − TN."""

    def sums(block: Problem) -> list[float]:
        tp, fp, fn, tn = block.costs
        return [block.sum(block.p * (fn - tn)), block.sum(block.p * (tp - fp)), block.sum(fp - tn)]

    at_risk, left, outlay = wanted.add_up(sums)
    if at_risk <= 0 or not 0 <= left < at_risk:
        return None, None
    return 1 - left / at_risk, outlay / at_risk


def _hold_out(problem: Problem, worth: Mask, touched: Mask) -> HoldOut | None:
    if not (treated := worth & touched & problem.known).any():
        return None
    # Cases beyond the scores that were ever acted on were left alone by policy, and not by lot.
    scores = problem.rank[treated]
    pool = worth & problem.known & (problem.rank >= scores.min()) & (problem.rank <= scores.max())
    alone, acted = Events.among(problem, pool & ~touched), Events.among(problem, treated)
    if min(alone.cases, acted.cases) < MIN_OUTCOMES or not alone.seen:
        return None
    if follows_a_pattern(problem.where(pool), touched[pool]):
        return None
    rates = alone.seen / alone.cases, acted.seen / acted.cases
    # Agresti and Caffo's interval for the difference, and Katz's for the ratio with a half added to each count.
    padded = [((each.seen + 1) / (each.cases + 2), each.cases + 2) for each in (alone, acted)]
    middle, margin = padded[0][0] - padded[1][0], CHANCE * math.sqrt(sum(p * (1 - p) / n for p, n in padded))
    halves = [(each.seen + 0.5, each.cases + 0.5) for each in (alone, acted)]
    ratio = halves[1][0] / halves[1][1] / (halves[0][0] / halves[0][1])
    factor = math.exp(CHANCE * math.sqrt(sum(1 / seen - 1 / cases for seen, cases in halves)))
    share = 1 - rates[1] / rates[0]
    prevented = Estimate(share, 1 - ratio * factor, max(1 - ratio / factor, share))
    difference = Estimate(rates[0] - rates[1], middle - margin, middle + margin)
    verdict = _against(prevented, _in_the_costs(problem.where(worth))[0])
    return HoldOut(alone.cases, rates[0], acted.cases, rates[1], difference, prevented, verdict)


def _against(
    prevented: Estimate, assumed: float | None
) -> Literal["as_assumed", "weaker", "stronger", "has_effect", "no_clear_effect"]:
    if assumed is not None and not prevented.low <= assumed <= prevented.high:
        return "weaker" if prevented.high < assumed else "stronger"
    if prevented.low <= 0 <= prevented.high:
        return "no_clear_effect"
    return "has_effect" if assumed is None else "as_assumed"


def _hold_out_needed(wanted: Problem, assumed: float | None, break_even: float | None) -> tuple[int | None, int]:
    """The fewest cases that tell the assumed effect from one that only just pays, and the periods that they take."""
    cases = wanted.cases
    rate = wanted.add_up(lambda block: [block.sum(block.p)])[0] / cases
    share = _LEAST_TELLING if assumed is None else assumed
    telling = rate * (share - max(break_even or 0, 0))
    if telling <= 0:
        return None, 1
    most_variance = (telling / (CHANCE + _POWER)) ** 2
    alone, acted = (p * (1 - p) for p in (rate, rate * (1 - share)))
    periods = math.ceil(max(2 * (alone + acted) / most_variance, 2 * MIN_OUTCOMES) / cases)
    # The smaller root of alone / n + acted / (total − n) = most_variance.
    total = periods * cases
    needed = np.roots([most_variance, acted - alone - most_variance * total, alone * total]).real.min()
    return max(math.ceil(needed), MIN_OUTCOMES), periods
