"""The vectorised engine against plain Fraction arithmetic."""

from fractions import Fraction as F
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import analysis, fraction

from reportgen.model.settings import Capacity

# Few distinct values make ties common.
AMOUNTS = st.one_of(st.integers(-4, 6), st.integers(-50, 90).map(lambda tenths: tenths / 10), st.integers(0, 10**9))
PROBABILITIES = st.one_of(st.integers(0, 20).map(lambda k: k / 20), st.integers(0, 10**6).map(lambda k: k / 10**6))
RATES = st.sampled_from([{}, {"training_base_rate": F(1, 2), "population_base_rate": F(1, 5)}])


@st.composite
def problems(draw, actions=2, most=12, by_case=True):
    p = draw(st.lists(PROBABILITIES, min_size=1, max_size=most))
    cost = st.one_of(AMOUNTS, st.lists(AMOUNTS, min_size=len(p), max_size=len(p))) if by_case else AMOUNTS
    return [draw(cost) for _ in range(2 * actions)], p


def exact_costs(costs, p, rates=None):
    """Cases × actions."""
    table = []
    for case, score in enumerate(map(fraction, p)):
        own = [fraction(cost[case] if isinstance(cost, list) else cost) for cost in costs]
        chance = score / (score + 4 * (1 - score)) if rates else score
        table.append([chance * own[k] + (1 - chance) * own[k + 1] for k in range(0, len(own), 2)])
    return table


def sides(costs, p):
    """For each case, 1 if acting starts to pay as p rises, −1 if it stops, and 0 if neither."""
    never, surely = (exact_costs(costs, [end] * len(p)) for end in (0, 1))
    return [(high[0] <= high[1]) - (low[0] <= low[1]) for low, high in zip(never, surely, strict=True)]


@given(problems(), RATES)
def test_two_actions(problem, rates):
    table = exact_costs(*problem, rates)
    decisions = analysis(*problem, **rates).decisions
    assert decisions.chosen.tolist() == [int(acting > waiting) for acting, waiting in table]
    assert decisions.ties == sum(acting == waiting for acting, waiting in table)
    # A shifted probability is no short decimal, so its float error scales with the costs.
    noise = 1e-13 * float(sum(abs(cost) for row in table for cost in row) + 1) if rates else 0
    assert decisions.total == pytest.approx(float(sum(map(min, table))), rel=1e-12, abs=noise)


@given(st.integers(3, 5).flatmap(lambda actions: problems(actions, by_case=False)))
def test_many_actions_follow_their_bands(problem):
    result = analysis(*problem)
    for score, row, chosen in zip(problem[1], exact_costs(*problem), result.decisions.chosen, strict=True):
        assert row[chosen] == min(row)
        assert chosen == [band.action for band in result.rule.bands if band.start <= fraction(score)][-1]


@given(problems(most=7), st.integers(0, 8), RATES)
def test_capacity_is_the_best_of_every_subset(problem, places, rates):
    table = exact_costs(*problem, rates)
    cases = range(len(table))

    def cost(acted):
        return sum(row[case not in acted] for case, row in enumerate(table))

    decisions = analysis(*problem, capacity=Capacity(F(places)), **rates).decisions
    acted = [case for case in cases if decisions.chosen[case] == 0]
    assert cost(acted) == min(cost(subset) for size in range(places + 1) for subset in combinations(cases, size))
    worth = sorted(
        (case for case in cases if table[case][0] <= table[case][1]), key=lambda k: table[k][0] - table[k][1]
    )
    assert acted == sorted(worth[:places])


@given(problems(), st.data())
def test_realised_cost_and_hindsight(problem, data):
    costs, p = problem
    outcomes = data.draw(
        st.lists(st.sampled_from([0, 1, -1]), min_size=len(p), max_size=len(p)).filter(lambda each: max(each) >= 0)
    )
    result = analysis(costs, p, outcomes)
    real = exact_costs(costs, [max(each, 0) for each in outcomes])
    known = [case for case, outcome in enumerate(outcomes) if outcome >= 0]
    assert result.decisions.realised == pytest.approx(
        float(sum(real[k][result.decisions.chosen[k]] for k in known)), rel=1e-12
    )
    if result.unfair:
        assert result.evidence.hindsight is None
        return
    sweep = [
        sum(real[k][sign * p[k] < cut_off] for k in known)
        for sign in set(sides(costs, p)) - {0} or {1}
        for cut_off in [2, *(sign * each for each in p)]
    ]
    assert result.evidence.hindsight.best_cost == pytest.approx(float(min(sweep)), abs=1e-5)


@given(problems())
def test_each_alternative_costs_what_its_own_decisions_cost(problem):
    costs, p = problem
    table, sign = exact_costs(costs, p), -1 if sum(sides(costs, p)) < 0 else 1
    decided = {
        ("same_for_all", 0): [0] * len(p),
        ("same_for_all", 1): [1] * len(p),
        ("half", None): [sign * each < sign * 0.5 for each in p],
        ("current", None): [sign * each < sign * 0.3 for each in p],
    }
    wanted = {
        key: float(sum(row[action] - min(row) for row, action in zip(table, chosen, strict=True)))
        for key, chosen in decided.items()
    }
    alternatives = analysis(costs, p, current_cut_off=F(3, 10)).evidence.alternatives
    assert {(each.kind, each.action): each.forecast_saving for each in alternatives} == pytest.approx(wanted, abs=1e-3)


@given(problems(by_case=False, most=8), st.none() | st.integers(1, 4), st.integers(0, 3))
def test_decisions_hold_inside_a_costs_leeway_and_change_outside_it(problem, places, index):
    costs, p = problem
    limit = {} if places is None else {"capacity": Capacity(F(places))}
    result = analysis(costs, p, **limit)

    def regret(value):
        moved = [*costs[:index], value, *costs[index + 1 :]]
        table, best = exact_costs(moved, p), analysis(moved, p, **limit).decisions.chosen
        return sum(
            row[ours] - row[ideal] for row, ours, ideal in zip(table, result.decisions.chosen, best, strict=True)
        )

    leeway = result.evidence.leeways[index]
    step = 1e-3 * (1 + max(map(abs, costs)))
    for end, outwards in zip(leeway.stable, (-1, 1), strict=True):
        if end is None:
            assert regret(round(costs[index] + outwards * 1e6 * step)) == 0
        else:
            assert regret(round((end + costs[index]) / 2, 9)) <= 1e-6 * step
            assert regret(round(end + outwards * (step + abs(end) * 1e-6), 6)) > 0
    assert leeway.regrets[3] == pytest.approx(float(regret(round(costs[index] * 1.5, 6))), abs=1e-6 * step)


def test_a_total_that_all_but_cancels_is_still_exact():
    total = analysis((0, [1e6 + 0.1, -1e6, 0.2], 0, 2e6), [0, 0, 0]).decisions.total
    assert total == 0.3


def test_a_realised_total_that_all_but_cancels_is_still_exact():
    result = analysis((0, [1e6 + 0.1, -1e6, 0.2, 7], 0, 2e6), [0, 0, 0, 0], [0, 0, 0, -1])
    assert result.decisions.realised == 0.3
