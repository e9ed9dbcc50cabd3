"""What the rule saves against the rules that one could follow instead."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from reportgen.engine.calibration import enough_outcomes
from reportgen.engine.choose import is_tie
from reportgen.engine.decide import forecast_cost, realised_cost
from reportgen.engine.problem import NEAR, Problem
from reportgen.engine.totals import spread
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Decisions
from reportgen.model.evidence import Alternative, AlternativeKind, Evidence, Saving
from reportgen.model.study import UNKNOWN, Floats, Four, Ints

_SIMPLE = ("same_for_all", "random", "highest")


def cut_at(score: Floats, cut_off: Fraction, acts_below: bool) -> Ints:
    """The decisions of a plain cut-off, which acts at a tie like the rule itself."""
    acts = score <= float(cut_off) if acts_below else score >= float(cut_off)
    for near in np.unique(score[np.abs(score - float(cut_off)) < NEAR]):
        acts |= (score == near) & is_tie(near, cut_off)
    return (~acts).astype(np.int8)


def compare_with_cases(
    problem: Problem, ours: Decisions, current: Fraction | None, is_realised: bool, has_enough_outcomes: bool
) -> Evidence:
    """Every feasible alternative, and the savings against the best simple one and against the current cut-off."""
    alternatives: dict[Alternative, tuple[Ints, float]] = {}
    for kind, action, chosen, share in _feasible(problem, ours, current):
        forecast, realised = forecast_cost(problem, chosen), realised_cost(problem, chosen)
        if share < 1:
            nobody = next(iter(alternatives))
            forecast = share * forecast + (1 - share) * (nobody.forecast or 0)
            realised = None if realised is None else share * realised + (1 - share) * (nobody.realised or 0)
        realised_saving = None if realised is None or ours.realised is None else realised - ours.realised
        # The rule minimises forecast cost, so anything below 0 is float noise.
        alternative = Alternative(kind, action, forecast, max(forecast - ours.total, 0.0), realised, realised_saving)
        alternatives[alternative] = chosen, share

    def amount(other: Alternative) -> float:
        return (other.realised_saving if is_realised else other.forecast_saving) or 0.0

    def saving(other: Alternative) -> Saving:
        noise = _noise(problem, ours, *alternatives[other], is_realised)
        return _saving(other, amount(other), is_realised, noise, has_enough_outcomes)

    return Evidence(
        savings=tuple(map(saving, alternatives)),
        saving=saving(min((each for each in alternatives if each.kind in _SIMPLE), key=amount)),
        saving_on_current=next((saving(each) for each in alternatives if each.kind == "current"), None),
    )


def _feasible(
    problem: Problem, ours: Decisions, current: Fraction | None
) -> Iterator[tuple[AlternativeKind, int | None, Ints, float]]:
    """Each rule's decisions, and the share of the cases that it follows them for. Acting on none comes first."""
    cases, actions = len(problem), len(problem.expected)
    places = ours.limit.places if ours.limit else cases
    for action in reversed(range(actions)):
        if action or places >= cases:
            yield "same_for_all", action, np.full(cases, action, np.int8), 1.0
    if actions > 2:
        return
    if 0 < places < cases:
        yield "random", None, np.zeros(cases, np.int8), places / cases
        highest = np.ones(cases, np.int8)
        highest[np.argsort(problem.score if problem.acts_below else -problem.score, kind="stable")[:places]] = 0
        # Under one matrix the likeliest cases often are the rule, which is no alternative to itself.
        if (highest != ours.chosen).any():
            yield "highest", None, highest, 1.0
    cut_offs: dict[AlternativeKind, Fraction | None] = {"half": Fraction(1, 2), "current": current}
    for kind, cut_off in cut_offs.items():
        if cut_off is not None:
            chosen = cut_at(problem.score, cut_off, problem.acts_below)
            if (chosen == 0).sum() <= places:
                yield kind, None, chosen, 1.0


def _noise(problem: Problem, ours: Decisions, theirs: Ints, share: float, is_realised: bool) -> float:
    """The saving's standard error: from the cases' own savings where it is realised, else from the probabilities."""
    their_costs, our_costs = problem.costs_of(theirs), problem.costs_of(ours.chosen)
    if_event, if_not = (share * their_costs[k] + (1 - share) * problem.costs[2 + k] - our_costs[k] for k in (0, 1))
    if not is_realised:
        return spread(problem.weights, (if_event, if_not))
    savings = np.where(problem.outcomes == 1, if_event, if_not)[problem.outcomes != UNKNOWN]
    return float(savings.std() * math.sqrt(len(savings)))


def compare_with_counts(
    counts: Four[int], costs: Four[Fraction], population_rate: Fraction | None = None
) -> tuple[tuple[Saving, ...], Saving]:
    """Acting on all and on none, for as many cases as were counted, at the population's base rate if one is given.

    >>> saving = compare_with_counts(Four(56, 7, 5, 42), Four(-300, 50, 200, 0))[1]
    >>> saving.against.realised, saving.amount
    (-15850.0, -400.0)
    """
    cases, events = sum(counts), counts.tp + counts.fn
    ours = -expected_value(counts, costs, population_rate).in_use * cases
    savings = []
    for action in (1, 0):
        # The saving is itself an expected value, with what each outcome saves as its benefit.
        value = expected_value(counts, Four(*(costs[k] - costs[2 * action + k % 2] for k in range(4))), population_rate)
        amount = value.in_use * cases
        alternative = Alternative("same_for_all", action, realised=float(ours + amount), realised_saving=float(amount))
        noise = value.standard_error_in_use * cases
        savings.append(_saving(alternative, float(amount), True, noise, enough_outcomes(cases, events, events)))
    return tuple(savings), min(savings, key=lambda saving: saving.amount)


def _saving(other: Alternative, amount: float, is_realised: bool, noise: float, is_enough: bool) -> Saving:
    ours = ((other.realised if is_realised else other.forecast) or 0.0) - amount
    if not is_realised:
        return Saving(other, amount, "forecast", "untested", noise, 2 * noise, is_enough, ours)
    if not is_enough or abs(amount) <= 2 * noise:
        return Saving(other, amount, "realised", "chance" if is_enough else "too_few", noise, 2 * noise, is_enough, ours)
    return Saving(other, amount, "realised", "saves" if amount > 0 else "loses", noise, 2 * noise, is_enough, ours)
