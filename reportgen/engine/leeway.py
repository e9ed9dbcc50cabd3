"""How wrong each cost may be before a decision changes, and what it would cost to have it wrong."""

from fractions import Fraction

import numpy as np

from reportgen.engine.problem import Problem
from reportgen.engine.rule import Costs, two_action_rule
from reportgen.model.analysis import Decisions
from reportgen.model.evidence import ERRORS, Leeway
from reportgen.model.study import Floats, Mask

_FAR = 1e30


def moved_thresholds(costs: Costs | None, index: int) -> tuple[Fraction | None, ...]:
    """The threshold when one cost is off by each of ERRORS."""
    if not costs or len(costs) != 4:
        return ()
    moved = ([cost * (1 + error * (k == index)) for k, cost in enumerate(costs)] for error in ERRORS)
    return tuple(two_action_rule(each)[1] for each in moved)


def leeways(problem: Problem, ours: Decisions) -> tuple[Leeway, ...]:
    fixed = problem.scenario.fixed
    places = ours.limit.places if ours.limit and ours.limit.places < len(problem) else None
    found, noise = [], float(problem.tolerance.sum())
    for action, own in enumerate(problem.expected):
        takes = ours.chosen == action
        # What each case saves by this action over the best of the others.
        lead = np.delete(problem.expected, action, 0).min(axis=0) - own
        for index in (2 * action, 2 * action + 1):
            weight = problem.weights[index % 2]
            share = weight * problem.costs[index]
            # One matrix moves by an amount. Costs that differ by case move together, by a factor.
            pull, origin = (weight, float(fixed[index])) if fixed else (share, 1.0)
            if places is None:
                steps = _free_steps(lead, pull, takes)
                regrets = [_free_regret(lead - float(error) * share, takes) for error in ERRORS]
            else:
                sign, acts = 1 - 2 * action, ours.chosen == 0
                steps = _rationed_steps(sign * lead, sign * pull, acts, places)
                regrets = [_rationed_regret(sign * (lead - float(error) * share), acts, places) for error in ERRORS]
            low, high = (origin + step if abs(step) < _FAR else None for step in steps)
            found.append(
                Leeway(
                    index,
                    not fixed,
                    (low, high),
                    tuple(each * (each > noise) for each in regrets),
                    moved_thresholds(fixed, index),
                )
            )
    return tuple(found)


def _free_steps(lead: Floats, pull: Floats, takes: Mask) -> tuple[float, float]:
    """The steps down and up at which `lead − step·pull` first changes sign for some case."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        flips_at = lead / pull
    upwards = takes == (pull > 0)
    down = flips_at[~upwards & (pull != 0)].max(initial=-_FAR)
    up = flips_at[upwards & (pull != 0)].min(initial=_FAR)
    return min(float(down), 0.0), max(float(up), 0.0)


def _free_regret(lead: Floats, takes: Mask) -> float:
    return float(np.maximum(lead - 2 * lead * takes, 0).sum())


def _rationed_steps(saving: Floats, pull: Floats, acts: Mask, places: int) -> tuple[float, float]:
    """With every place taken, the list also changes when a case outside overtakes one inside."""
    if acts.sum() < places:
        return _free_steps(saving, pull, acts)
    if not places:
        return -_FAR, _FAR
    # An empty place, which saves 0, competes too.
    inside, outside = (saving[acts], pull[acts]), (np.append(saving[~acts], 0), np.append(pull[~acts], 0))
    noise = 1e-12 * np.abs(saving).max()

    def first_change(step: float) -> float:
        # The margin is concave in the step, so moving to where the worst pair cross converges from outside.
        while True:
            worst, best = (inside[0] - step * inside[1]).argmin(), (outside[0] - step * outside[1]).argmax()
            gap, closing = max(inside[0][worst] - outside[0][best], 0), inside[1][worst] - outside[1][best]
            if gap - step * closing >= -noise or abs(gap / closing) >= abs(step):
                return step
            step = float(gap / closing)

    return first_change(-_FAR), first_change(_FAR)


def _rationed_regret(saving: Floats, acts: Mask, places: int) -> float:
    best = np.partition(np.maximum(saving, 0), -places)[len(saving) - places :]
    return max(float(best.sum() - saving[acts].sum()), 0.0)
