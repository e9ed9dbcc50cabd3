"""How wrong each cost may be before a decision changes, and what it would cost to have it wrong."""

from fractions import Fraction
from functools import reduce

import numpy as np

from reportgen.engine.knapsack import Items, ranked_saving, take_in_order
from reportgen.engine.policy import Limits
from reportgen.engine.problem import Problem
from reportgen.engine.rule import Costs, two_action_rule
from reportgen.model.evidence import ERRORS, Leeway
from reportgen.model.study import Amount, Floats, Ints, Mask, Scenario

_FAR = 1e30
_ERRORS = tuple(map(float, ERRORS))

Steps = tuple[float, float]
Found = tuple[Steps | None, list[float]]  # the steps down and up that change a decision, and the regrets


def moved_thresholds(costs: Costs | None, index: int) -> tuple[Fraction | None, ...]:
    """The threshold when one cost is off by each of ERRORS."""
    if not costs or len(costs) != 4:
        return ()
    moved = ([cost * (1 + error * (k == index)) for k, cost in enumerate(costs)] for error in ERRORS)
    return tuple(two_action_rule(each)[1] for each in moved)


def leeways(problem: Problem, chosen: Ints, limits: Limits) -> tuple[Leeway, ...]:
    """A cost that is the same for every case moves by an amount. Others move together, by a factor."""
    values = [_common_value(problem.scenario, index) for index in range(2 * problem.actions)]
    is_free = limits.allow(problem, np.full(len(problem), problem.scenario.limited_action, np.int8))
    results = _free(problem, chosen, values) if is_free else _rationed(problem, chosen, values, limits)
    (noise,) = problem.add_up(lambda block: [block.sum(block.tolerance)])
    found = []
    for index, (value, (steps, regrets)) in enumerate(zip(values, results, strict=True)):
        stable = None
        if steps:
            low, high = (float(1 if value is None else value) + step if abs(step) < _FAR else None for step in steps)
            stable = low, high
        regrets = [regret * (regret > noise) + 0.0 for regret in regrets]
        thresholds = moved_thresholds(problem.scenario.fixed, index)
        found.append(Leeway(index, value is None, stable, tuple(regrets), thresholds, value))
    return tuple(found)


def _common_value(scenario: Scenario, index: int) -> Fraction | None:
    """No factor moves a column of zeros, so that counts as a cost of 0."""
    costs = {id(cost): cost for cost in (matrix.costs[index] for matrix in scenario.matrices)}.values()
    values = {cost.value if isinstance(cost, Amount) else None if cost.values.any() else Fraction(0) for cost in costs}
    return values.pop() if len(values) == 1 else None


def _share_and_pull(block: Problem, index: int, value: Fraction | None) -> tuple[Floats, Floats]:
    """What a cost adds to its action's expected cost, and how fast that moves with the cost."""
    weight = block.weights[index % 2]
    share = weight * block.costs[index]
    return share, share if value is None else weight


def _cheapest_other(block: Problem, action: int) -> Floats:
    cheapest: Floats = reduce(np.minimum, (own for other, own in enumerate(block.expected) if other != action))
    return cheapest


def _free(problem: Problem, chosen: Ints, values: list[Fraction | None]) -> list[Found]:
    steps, regrets = np.tile([-_FAR, _FAR], (len(values), 1)), np.zeros((len(values), len(ERRORS)))
    for block, part in problem.blocks(chosen):
        for action, own in enumerate(block.expected):
            sign = 2.0 * (part == action) - 1
            # How far each case is from gaining or losing this action.
            slack = np.maximum(sign * (_cheapest_other(block, action) - own), 0)
            for index in (2 * action, 2 * action + 1):
                share, pull = _share_and_pull(block, index, values[index])
                down, up = _free_steps(slack, sign * pull)
                steps[index] = max(steps[index, 0], down), min(steps[index, 1], up)
                if values[index] != 0:
                    share = sign * share
                    regrets[index] += [block.sum(np.maximum(error * share - slack, 0)) for error in _ERRORS]
    return [((down, up), own) for (down, up), own in zip(steps.tolist(), regrets.tolist(), strict=True)]


def _free_steps(slack: Floats, pull: Floats) -> Steps:
    """The steps down and up at which `slack − step·pull` first falls below 0 for some case."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        rates = pull / abs(slack)
    fastest_down, fastest_up = float(np.fmin.reduce(rates, initial=0)), float(np.fmax.reduce(rates, initial=0))
    return max(1 / fastest_down, -_FAR) if fastest_down else -_FAR, min(1 / fastest_up, _FAR) if fastest_up else _FAR


def _rationed(problem: Problem, chosen: Ints, values: list[Fraction | None], limits: Limits) -> list[Found]:
    """The range is worked out only for places among two actions."""
    limited, places = problem.scenario.limited_action, limits.as_places(problem)
    acts = chosen == limited
    found: list[Found] = []
    for index, value in enumerate(values):
        steps = None
        if places is not None and problem.actions == 2:
            steps = _rationed_steps(problem, index, value, acts, places)
        regrets = [0.0 if value == 0 else _regret(problem, chosen, index, error, limits) for error in _ERRORS]
        found.append((steps, regrets))
    return found


def _rationed_steps(problem: Problem, index: int, value: Fraction | None, acts: Mask, places: int) -> Steps:
    """With every place taken, the list also changes when a case outside overtakes one inside."""
    limited = problem.scenario.limited_action

    def lines(block: Problem) -> tuple[Floats, Floats]:
        pull = _share_and_pull(block, index, value)[1]
        return block.expected[1 - limited] - block.expected[limited], pull if index // 2 == limited else -pull

    if not places:
        return -_FAR, _FAR
    saving, pull = problem.columns(lines)
    if problem.count(acts) < places:
        return _free_steps(saving, np.where(acts, pull, -pull))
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


def _regret(problem: Problem, chosen: Ints, index: int, error: float, limits: Limits) -> float:
    """What the best decisions under a cost that is off by `error` would save over these."""
    limited, kept = problem.scenario.limited_action, 0.0
    worthwhile = []
    for block, part in problem.blocks(chosen):
        expected = list(block.expected)
        expected[index // 2] = expected[index // 2] + error * _share_and_pull(block, index, None)[0]
        fallback = reduce(np.minimum, expected[:limited] + expected[limited + 1 :])
        kept += sum(block.sum((fallback - own) * (part == action)) for action, own in enumerate(expected))
        saving = fallback - expected[limited]
        worth = np.flatnonzero(saving > 0)
        worthwhile.append((saving[worth], block.spend[worth], block.sizes[worth]))
    items = Items(*map(np.concatenate, zip(*worthwhile, strict=True)))
    return _most_saved(items, limits, limits.as_places(problem), problem.counts is None) - kept


def _most_saved(items: Items, limits: Limits, places: int | None, are_single: bool) -> float:
    if places is None:
        return ranked_saving(items, limits.most_spend, limits.most_cases)
    if are_single:
        left_out = max(len(items.saving) - places, 0)
        return float(np.partition(items.saving, left_out - 1)[left_out:].sum() if left_out else items.saving.sum())
    best = items.take(np.argsort(-items.saving))
    return float((best.saving * take_in_order(best.spend, best.counts, np.inf, places)).sum())
