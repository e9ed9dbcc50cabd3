"""The rules that one could follow instead, and what ours saves against each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from reportgen.engine.chance import enough_outcomes
from reportgen.engine.choose import cut_at
from reportgen.engine.knapsack import take_in_order
from reportgen.engine.levels import rising
from reportgen.engine.policy import Limits, Policy, used
from reportgen.engine.problem import Problem
from reportgen.engine.totals import forecast_cost, tidy
from reportgen.engine.trial import Trial, tally
from reportgen.engine.value import expected_value
from reportgen.model.analysis import Decisions
from reportgen.model.evidence import CHANCE, Alternative, Evidence, Saving, SavingVerdict
from reportgen.model.study import Count, Four

_SIMPLE = ("same_for_all", "random", "highest")

Decide = Callable[[Problem], Policy]


@dataclass(frozen=True, eq=False)
class Rival:
    """Another rule. It decides any cut of the same cases, such as the pieces of a cross-validation."""

    alternative: Alternative
    decide: Decide


def at_cut_off(cut_off: Fraction, acts_below: bool) -> Decide:
    return lambda problem: Policy(cut_at(problem.rank, cut_off, acts_below))


def rivals(problem: Problem, limits: Limits, today: Decide | None) -> Iterator[Rival]:
    """Those that keep within the limits."""

    def for_all(action: int) -> Rival:
        return Rival(Alternative("same_for_all", action), lambda problem: Policy.for_all(problem, action))

    def is_feasible(rival: Rival) -> bool:
        return not limits or limits.allow(problem, rival.decide(problem).chosen)

    uniform = list(filter(is_feasible, map(for_all, reversed(range(problem.actions)))))
    yield from uniform
    if len(uniform) < problem.actions:
        cheapest = min(uniform, key=lambda rival: forecast_cost(problem, rival.decide(problem).chosen))
        yield from _rationing(problem, limits, cheapest)
    others = []
    if problem.actions == 2 and problem.raw is None:
        others.append(Rival(Alternative("half"), at_cut_off(Fraction(1, 2), problem.acts_below)))
    if today:
        others.append(Rival(Alternative("current"), today))
    yield from filter(is_feasible, others)


def _rationing(whole: Problem, limits: Limits, rest: Rival) -> Iterator[Rival]:
    """The limited action for cases at random, and for the likeliest, as far as the limits go."""
    action = whole.scenario.limited_action
    cases, spend = used(whole, Policy.for_all(whole, action).chosen)
    share = min(limits.most_cases / cases, limits.most_spend / spend if spend else 1)

    def at_random(problem: Problem) -> Policy:
        return Policy(Policy.for_all(problem, action).chosen, rest.decide(problem).chosen, share=share)

    def likeliest(problem: Problem) -> Policy:
        # Under two actions, the places for the second go to the other end.
        from_below = whole.acts_below != (whole.actions == 2 and action == 1)
        order = rising(problem.rank if from_below else -problem.rank)
        taken = np.empty(len(problem), np.int64)
        taken[order] = take_in_order(problem.spend[order], problem.sizes[order], limits.most_spend, limits.most_cases)
        return Policy.rationed(problem, taken, rest.decide(problem).chosen)

    if share > 0:
        yield Rival(Alternative("random", otherwise=rest.alternative.action), at_random)
        yield Rival(Alternative("highest", otherwise=rest.alternative.action), likeliest)


def compare_with_cases(plain: Trial, trial: Trial, decisions: Decisions, others: Sequence[Rival]) -> Evidence:
    """`plain` has the decisions as they are made and every known outcome, and `trial` is the fair test."""
    savings = []
    for rival in others:
        theirs = rival.decide(plain.problem)
        sums = tally(plain.problem, plain.ours, theirs)
        # Under one matrix the likeliest cases often are the rule, which is no alternative to itself.
        if rival.alternative.kind == "highest" and not sums.differing:
            continue
        # The rule minimises forecast cost, so anything below 0 is noise.
        gain = max(sums.forecast, 0.0)
        against = replace(rival.alternative, forecast=_plus(decisions.total, gain), forecast_saving=gain)
        if decisions.realised is not None:
            gain = tidy(sums.known, sums.size)
            against = replace(against, realised=_plus(decisions.realised, gain), realised_saving=gain)
        is_plain = trial.problem is plain.problem
        saving = trial.saving(against, theirs, sums) if is_plain else trial.saving(against, rival.decide(trial.problem))
        savings.append(replace(saving, amount=max(saving.amount, 0.0)) if saving.verdict == "untested" else saving)
    return _evidence(savings)


def _plus(cost: float, saving: float) -> float:
    return tidy(cost + saving, max(abs(cost), abs(saving)))


def _evidence(savings: Sequence[Saving]) -> Evidence:
    simple = [saving for saving in savings if saving.against.kind in _SIMPLE]
    return Evidence(
        savings=tuple(savings),
        saving=min(simple, key=lambda saving: (saving.verdict != "loses", saving.amount)),
        saving_on_current=next((saving for saving in savings if saving.against.kind == "current"), None),
    )


def compare_with_counts(
    counts: Four[Count], costs: Four[Fraction], population_rate: Fraction | None = None
) -> Evidence:
    """Acting on all and on none, for as many cases as were counted, at the population's base rate if one is given.

    >>> saving = compare_with_counts(Four(56, 7, 5, 42), Four(-300, 50, 200, 0)).saving
    >>> saving.against.realised, saving.amount, saving.verdict
    (-15850.0, -400.0, 'chance')
    """
    cases = sum(counts)
    ours = -expected_value(counts, costs, population_rate).in_use * cases
    savings = []
    for action in (1, 0):
        # The saving is itself an expected value, with what each outcome saves as its benefit.
        value = expected_value(counts, Four(*(costs[k] - costs[2 * action + k % 2] for k in range(4))), population_rate)
        amount = value.in_use * cases
        against = Alternative("same_for_all", action, realised=float(ours + amount), realised_saving=float(amount))
        differing = sum(counts[:2] if action else counts[2:])
        saving = counted_saving(against, float(ours), value.standard_error_in_use * cases, has_enough(counts))
        savings.append(replace(saving, differing=round(differing), verdict=saving.verdict if differing else "same"))
    return _evidence(savings)


def has_enough(counts: Four[Count]) -> bool:
    events = float(counts.tp + counts.fn)
    return enough_outcomes(float(sum(counts)), events, events)


def counted_saving(against: Alternative, ours: float, error: float, is_enough: bool) -> Saving:
    """Counts have every outcome, and no probabilities."""
    amount, margin = against.realised_saving or 0.0, CHANCE * error
    verdict: SavingVerdict = "chance" if is_enough else "too_few"
    if is_enough and abs(amount) > margin:
        verdict = "saves" if amount > 0 else "loses"
    return Saving(against, amount, "realised", verdict, error, margin, is_enough, ours, known_part=amount)
