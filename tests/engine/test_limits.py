"""Budgets, and limits on one of several actions, against every possible set of decisions."""

from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import analysis

from reportgen.model.settings import Capacity


@st.composite
def limited_problems(draw):
    actions, cases = draw(st.integers(2, 3)), draw(st.integers(1, 6))

    def column(most):
        return st.lists(st.integers(0, most), min_size=cases, max_size=cases)

    return {
        "costs": [draw(st.integers(-5, 30) | column(60)) for _ in range(2 * actions)],
        "p": [tenths / 10 for tenths in draw(column(10))],
        "limited": draw(st.integers(0, actions - 1)),
        "spend": draw(st.integers(0, 6) | column(12)),
        "budget": draw(st.none() | st.integers(0, 25).map(F)),
        "capacity": draw(st.none() | st.integers(0, 5).map(lambda places: Capacity(F(places)))),
    }


def least_cost(inputs, moved=None):
    """Over every way to decide the cases; and each case's expected cost under each action."""
    p = np.array(inputs["p"])
    costs = np.array([np.broadcast_to(each, len(p)) for each in inputs["costs"]], float)
    if moved:
        costs[moved[0]] *= moved[1]
    expected = costs[0::2] * p + costs[1::2] * (1 - p)
    ways = np.array(list(product(range(len(expected)), repeat=len(p))))
    gets = ways == inputs["limited"]
    fits = gets.sum(axis=1) <= (inputs["capacity"].amount if inputs["capacity"] else np.inf)
    fits &= (gets * inputs["spend"]).sum(axis=1) <= (np.inf if inputs["budget"] is None else inputs["budget"])
    return expected[ways[fits.astype(bool)], np.arange(len(p))].sum(axis=1).min(), expected


@settings(max_examples=200)
@given(limited_problems())
def test_limits_give_the_best_of_every_set_of_decisions(inputs):
    result = analysis(**inputs)
    decisions = result.decisions
    assert decisions.total == pytest.approx(least_cost(inputs)[0], abs=1e-9)
    assert inputs["budget"] is None or decisions.spend <= inputs["budget"]
    assert not inputs["capacity"] or decisions.per_action[inputs["limited"]] <= inputs["capacity"].amount
    if limit := decisions.limit:
        free = least_cost(inputs | {"budget": None, "capacity": None})[0]
        assert limit.cost_of_limit == pytest.approx(decisions.total - free, abs=1e-9)
    assert all(each.against.forecast >= decisions.total for each in result.evidence.savings)


@given(limited_problems(), st.integers(0, 3))
def test_the_regret_under_a_capacity_is_against_the_best_decisions_for_the_true_cost(inputs, index):
    inputs |= {"budget": None}
    result = analysis(**inputs)
    best, expected = least_cost(inputs, (index, 1.5))
    kept = expected[result.decisions.chosen, np.arange(len(inputs["p"]))].sum()
    assert result.evidence.leeways[index].regrets[3] == pytest.approx(kept - best, abs=1e-6)


def offers(savings, spend, budget, **more):
    return analysis((0, 0, savings, 0), [1] * len(spend), spend=spend, budget=F(str(budget)), **more)


def best_saving(savings, spend, budget):
    best = np.zeros(budget + 1)
    for saving, cost in zip(savings, spend, strict=True):
        best[cost:] = np.maximum(best[cost:], best[: len(best) - cost] + saving)
    return best[-1]


@pytest.mark.parametrize(("cases", "budget"), [(40, 400), (200, 150), (400, 900), (3000, 500), (3000, 20_000)])
def test_a_budget_is_within_a_thousandth_of_the_best_and_its_bound_holds(cases, budget):
    rng = np.random.default_rng(cases)
    spend = rng.integers(20, 100, cases)
    savings = (spend * rng.uniform(1, 1.3, cases)).round(2)
    decisions, best = offers(savings, spend, budget).decisions, best_saving(savings, spend, budget)
    limit = decisions.limit
    assert best * 0.999 <= limit.saving <= best + 1e-6 <= limit.saving + limit.budget.shortfall + 2e-6
    assert decisions.spend <= budget and limit.budget.shortfall <= 0.001 * best


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 9), st.integers(0, 5)), min_size=1, max_size=5), st.data())
def test_a_budget_on_bands_saves_what_it_does_on_their_expanded_rows(rows, data):
    savings, spend, sizes = np.array([*rows, (1, 1, 1)]).T
    budget = data.draw(st.integers(9, 60))
    best = best_saving(np.repeat(savings, sizes), np.repeat(spend, sizes), budget)
    assert offers(savings, spend, budget, sizes=sizes).decisions.limit.saving == best


def test_a_budget_says_what_it_buys_and_what_more_would():
    result = offers([30, 8, 20, 3], [10, 4, 5, 3], 15)
    limit = result.decisions.limit
    budget = limit.budget
    assert (result.kind, result.decisions.spend, limit.saving, limit.rank.tolist()) == ("budget", 15, 50, [2, 3, 1, 4])
    assert (budget.wanted, budget.next_unit_worth, budget.least_return, budget.shortfall) == (22, 2, 3, 0)
    assert np.interp([0, 15, 22], *budget.curve).tolist() == [0, 50, 61]


@pytest.mark.parametrize(("spend", "budget"), [([0.1, 0.2, 5], 0.3), (0.1, 0.2)])
def test_decimal_spend_fits_a_budget_exactly(spend, budget):
    result = analysis((0, 0, [9, 9, 1], 0), [1, 1, 1], spend=spend, budget=F(str(budget)))
    assert (result.decisions.chosen.tolist(), result.decisions.spend) == ([0, 0, 1], budget)


@pytest.mark.parametrize(("places", "budget", "kind"), [(1, 99, "capacity"), (3, 12, "budget"), (3, 99, "per_case")])
def test_the_rule_is_named_for_the_limit_that_binds(places, budget, kind):
    assert offers([30, 8, 20], [10, 4, 5], budget, capacity=Capacity(F(places))).kind == kind


def test_a_case_without_a_place_falls_back_on_its_cheapest_other_action():
    amounts = np.array([1000, 400, 300])
    costs = amounts, 0, 8, 8, 0, 0.15 * amounts
    result = analysis(costs, [0.2, 0.05, 0.5], limited=1, capacity=Capacity(F(1)))
    assert (result.decisions.chosen.tolist(), result.decisions.limit.least_saving) == ([1, 0, 2], 112)
    assert [(each.kind, each.action, each.otherwise) for each in result.evidence.alternatives] == [
        ("same_for_all", 2, None),
        ("same_for_all", 0, None),
        ("random", None, 2),
        ("highest", None, 2),
    ]


def test_costs_by_case_give_each_threshold_and_the_rule_at_typical_amounts():
    result = analysis((0, 10, [0, 10, 30, 90, 190], 0), [0.3] * 5)
    assert result.decisions.thresholds.tolist() == [1, 0.5, 0.25, 0.1, 0.05]
    assert [(each.row, each.cost, each.part.rule.threshold) for each in result.typical[1:3]] == [
        (1, 2, F(1, 2)),
        (2, 2, F(1, 4)),
    ]


def test_under_a_limit_the_rule_that_gets_a_place_is_stricter():
    (part,) = analysis((0, 1, 4, 0), [0.3, 0.4, 0.7], capacity=Capacity(F(2))).parts
    assert (part.rule.threshold, part.within_limit.rule.threshold) == (F(1, 5), pytest.approx(0.4))


def test_under_a_budget_a_typical_cases_rule_agrees_with_its_decision():
    rng = np.random.default_rng(0)
    p, amounts, spend = rng.random(2000), rng.uniform(10, 200, 2000), rng.integers(1, 20, 2000)
    result = analysis((spend, spend, amounts, 0), p, spend=spend, budget=F(4000))
    rules = {each.row: each.part.within_limit.rule for each in result.typical}
    acts = {row: rule.threshold is not None and p[row] >= rule.threshold for row, rule in rules.items()}
    assert acts == {row: result.decisions.chosen[row] == 0 for row in rules} and len(set(acts.values())) == 2


def test_under_a_limit_typical_cases_are_mostly_those_that_get_a_place():
    result = analysis((0, 1, list(range(10, 110)), 0), [0.5] * 100, capacity=Capacity(F(10)))
    assert [(each.row, each.share_below) for each in result.typical] == [
        (49, 0.5),
        (90, 0.9),
        (94, 0.94),
        (97, 0.97),
        (98, 0.98),
    ]


def test_a_budget_and_a_capacity_are_both_used_up_where_every_case_pays_alike():
    spend = np.random.default_rng(0).uniform(20, 100, 5000).round(2)
    limit = offers(spend + 10, spend, 5000, capacity=Capacity(F(60))).decisions.limit
    assert limit.saving >= 0.999 * (5000 + 60 * 10)
