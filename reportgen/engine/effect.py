"""What an action does to the outcome, against what the costs assume of it."""

import math
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from reportgen.engine.chance import MIN_OUTCOMES
from reportgen.engine.outcomes import Events, follows_a_pattern
from reportgen.engine.problem import Problem
from reportgen.engine.totals import tidy
from reportgen.model.evidence import CHANCE, Effect, Estimate, HoldOut
from reportgen.model.study import Mask

_POWER = 0.84  # standard errors beyond the margin, so that a real effect shows four times in five
_LEAST_TELLING = 0.25  # the share of events prevented that a hold-out is sized to find, where the costs name none


def effect(problem: Problem, ours: Mask, worth: Mask, touched: Mask, is_recorded: bool) -> Effect | None:
    """The masks mark the rows that the rule acts on, those that it would without a limit, and those that were acted on
    or are taken to have been.
    """
    wanted = problem.where(ours)
    if not wanted.cases:
        return None
    acted = Events.among(problem, touched)
    assumed, break_even = _in_the_costs(wanted)
    hold_out = _hold_out(problem, worth, touched, assumed) if is_recorded else None
    needed, periods = (None, 1) if hold_out else _hold_out_needed(wanted, assumed, break_even)
    return Effect(acted.cases, acted.expected, acted.seen, assumed, break_even, hold_out, needed, periods)


class _Stake(NamedTuple):
    """Expected sums over the cases acted on."""

    at_risk: float  # what their events cost without the action: FN − TN
    left: float  # and with it: TP − FP
    outlay: float  # FP − TN

    @classmethod
    def of(cls, wanted: Problem) -> "_Stake":
        def sums(block: Problem) -> list[float]:
            tp, fp, fn, tn = block.costs
            return [block.sum(block.p * (fn - tn)), block.sum(block.p * (tp - fp)), block.sum(fp - tn)]

        return cls(*wanted.add_up(sums))

    @property
    def gain(self) -> float:
        return self.at_risk - self.left - self.outlay


def _in_the_costs(wanted: Problem) -> tuple[float | None, float | None]:
    """The share of events that the costs take the action to prevent, and the share at which it just pays.

    That is the driver which, at 100% or at 0, leaves nothing of the events' cost. Without one, the action is taken to
    cost the same with the event and without.
    """
    today = _Stake.of(wanted)
    if today.at_risk <= 0 or not 0 <= today.left < today.at_risk:
        return None, None
    shares = [driver for driver in wanted.scenario.drivers if 0 < driver.value < 1]
    for driver, end in product(shares, (1, 0)):
        if scenario := driver.scenario_at(end):
            perfect = _Stake.of(replace(wanted, scenario=scenario))
            is_cure = math.isclose(perfect.at_risk, today.at_risk) and abs(perfect.left) <= 1e-9 * today.at_risk
            if is_cure and perfect.gain > today.gain:
                missed = abs(end - float(driver.value))
                return tidy(1 - missed), 1 - missed * perfect.gain / (perfect.gain - today.gain)
    return tidy(1 - today.left / today.at_risk), today.outlay / today.at_risk


def _hold_out(problem: Problem, worth: Mask, touched: Mask, assumed: float | None) -> HoldOut | None:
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
    verdict = _against(prevented, assumed)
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
