"""What outcomes can show, on data whose truth is known."""

from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
import simulations
from simulations import COSTS, OFFER, campaign, cost_of, month
from studies import analysis, study

from reportgen.engine.analyse import conclude
from reportgen.model.settings import Capacity


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_a_calibrated_model_seldom_raises_an_alarm():
    in_months, _ = simulations.false_alarms(12)
    assert in_months <= 1 / 200


def test_margins_hold_the_truth_as_often_as_they_claim():
    assert all(0.92 <= rate <= 0.99 for rate in simulations.margins(150).values())


def test_bounds_hold_the_truth_and_a_good_model_survives_declined_cases():
    assert simulations.declined_cases(40) == {"bounds hold": 1, "found selective": 1, "advised against": 0}


def test_a_working_offer_is_measured_and_never_advised_against():
    rates = simulations.working_offers(60)
    assert (rates["advised against"], rates["shortfall found"]) == (0, 1)
    assert min(rates["share covered"], rates["difference covered"]) >= 0.9


def test_models_that_differ_by_noise_are_seldom_told_apart():
    assert simulations.equal_models(80) <= 0.075


def test_a_far_better_model_leads_beyond_chance(rng):
    p, events = month(rng)
    conclusions = conclude(study(COSTS, rng.permutation(p), events, rivals=[p]))
    behind = conclusions.differences[0]
    assert (conclusions.lead.model, conclusions.lead_is_best, behind.behind_best.verdict) == ("Rival 1", True, "saves")
    assert behind.extra_cost == conclusions.analyses[0].decisions.realised - conclusions.lead.decisions.realised


def test_a_month_that_is_rebuilt_keeps_its_lead(rng):
    p, events = month(rng)
    conclusions = conclude(study(COSTS, rng.permutation(p), events, rivals=[p]), lead=("Base", "Model"))
    assert (conclusions.lead.model, conclusions.lead_is_best) == ("Model", False)


def test_models_that_differ_where_outcomes_are_withheld_are_not_ranked(rng):
    p, events = month(rng)
    conclusions = conclude(study(COSTS, p, np.where(p > 0.3, -1, events), rivals=[p * 0.8]))
    assert (conclusions.lead_is_best, conclusions.differences[1].behind_best.verdict) == (False, "cannot_tell")


def test_counted_models_differ_beyond_chance_only_with_enough_cases():
    def verdict(scale):
        plain = study(COSTS, counts=[scale * each for each in (50, 10, 10, 50)])
        other = study(COSTS, counts=[scale * each for each in (48, 12, 12, 48)]).counts[0]
        conclusions = conclude(replace(plain, counts=(*plain.counts, replace(other, model="Other"))))
        return conclusions.differences[1].behind_best.verdict

    assert (verdict(1), verdict(100)) == ("chance", "saves")


def test_with_blanks_above_todays_cut_off_only_the_saving_against_today_is_known(rng):
    p, events = month(rng)
    result = analysis((0, 1, 4, 0), p, np.where(p >= 0.5, -1, events), current_cut_off=F(1, 2))
    today, none = result.evidence.baseline, result.evidence.savings[0]
    ours = cost_of((0, 1, 4, 0), result.decisions.chosen, events)
    assert (today.basis, today.amount) == ("realised", cost_of((0, 1, 4, 0), (p < 0.5) * 1, events) - ours)
    assert (none.basis, none.unknown, none.known_part) == ("partly_known", (p >= 0.5).sum(), today.amount)
    assert none.bounds == (today.amount - none.unknown, today.amount + 4 * none.unknown)
    assert none.forecast_part == pytest.approx((5 * p[p >= 0.5] - 1).sum())
    assert (result.fair_realised, result.evidence.hindsight) == (None, None)
    assert result.outcomes.seen_range[1] == p[p < 0.5].max()


def test_where_only_the_cases_left_alone_have_outcomes_the_saving_cannot_be_told(rng):
    p, events = month(rng)
    saving = analysis(COSTS, p, np.where(p >= 9 / 28, -1, events)).evidence.saving
    assert (saving.against.action, saving.basis, saving.verdict) == (1, "forecast", "cannot_tell")
    assert saving.amount > 0 > saving.bounds[0]


def test_a_bad_model_is_caught_on_selective_outcomes_too(rng):
    p, _ = month(rng)
    result = analysis(COSTS, p, np.where(p >= 9 / 28, -1, rng.random(len(p)) < 0.7))
    assert (result.unfair, result.advice, result.evidence.saving.against.action) == ("selective", "simple_rule", 0)


def test_blanks_that_follow_todays_decisions_are_selective(rng):
    p, events = month(rng)
    declined = rng.random(len(p)) < 0.3
    assert analysis(COSTS, p, np.where(declined, -1, events)).unfair is None
    assert analysis(COSTS, p, np.where(declined, -1, events), current=1 - declined).unfair == "selective"


@pytest.mark.parametrize("kind", ["still all 0", "events and a stray 0", "events and several strays"])
def test_outcomes_that_are_not_yet_in_judge_nothing(rng, kind):
    p, events = month(rng)
    given = np.zeros(len(p)) if kind == "still all 0" else np.where(events, 1, -1)
    given[: 8 if "several" in kind else 1] = 0
    result = analysis(COSTS, p, given)
    assert (result.unfair, result.outcomes.only_events) == ("one_sided", kind != "still all 0")
    assert (result.advice, result.evidence.saving.verdict, result.evidence.calibration) == ("follow", "untested", None)


def test_a_forecast_that_is_slightly_off_on_many_cases_holds(rng):
    p, _ = month(rng, 150_000)
    result = analysis((90, 90, 210, 0), p, rng.random(len(p)) < p * 1.04)
    check = result.evidence.forecast
    assert (check.verdict, check.is_beyond_chance, result.evidence.repair) == ("holds", True, None)


def test_a_model_that_is_too_high_throughout_is_no_working_action(rng):
    p, _ = month(rng, 3000)
    result = analysis(COSTS, p, rng.random(len(p)) < p / 3)
    assert (result.outcomes.fell_short, result.advice) == (False, "simple_rule")


def test_a_shortfall_among_the_acted_on_is_blamed_on_the_model_only_if_the_action_changes_nothing(rng):
    p, events, _ = campaign(rng)
    unsaid, said = analysis(OFFER, p, events), analysis(OFFER, p, events, acting_changes_outcome=False)
    assert (unsaid.unfair, unsaid.evidence.forecast.verdict, unsaid.advice) == (None, "fell_short", "follow")
    assert unsaid.evidence.effect.events_seen == events[p >= 2 / 7].sum()
    assert said.advice == "simple_rule"


def test_an_offer_that_prevents_every_event_is_not_one_sided(rng):
    p = np.repeat([0.001, 0.5], 500)
    assert analysis(OFFER, p, [0] * 1000, acted=p > 0.1, acting_changes_outcome=True).unfair == "changed_by_action"


@pytest.mark.parametrize(("prevented", "verdict"), [(0.7, "as_assumed"), (0.2, "weaker"), (0.95, "stronger")])
def test_a_hold_out_sets_the_effect_against_the_costs(rng, prevented, verdict):
    p, events, acted = campaign(rng, prevented, held_out=0.3)
    effect = analysis(OFFER, p, events, acted=acted, acting_changes_outcome=True).evidence.effect
    assert (effect.assumed, effect.hold_out.verdict) == (pytest.approx(0.7), verdict)
    assert effect.break_even == pytest.approx(40 / 200 / p[p >= 2 / 7].mean())


@pytest.mark.parametrize(("prevented", "verdict"), [(0.7, "has_effect"), (0, "no_clear_effect")])
def test_costs_that_show_no_effect_assume_none(rng, prevented, verdict):
    p, events, acted = campaign(rng, prevented, held_out=0.3)
    effect = analysis((-100, 40, 0, 0), p, events, acted=acted, acting_changes_outcome=True).evidence.effect
    assert (effect.assumed, effect.hold_out.verdict) == (None, verdict)


def test_cases_left_alone_by_their_score_are_no_hold_out(rng):
    p, events = month(rng, 3000)
    result = analysis(OFFER, p, events, acted=rng.random(len(p)) < p * (p >= 2 / 7), acting_changes_outcome=True)
    assert (result.evidence.effect.hold_out, result.outcomes.rule_was_run) == (None, False)


def test_the_hold_out_that_is_asked_for_settles_it_four_times_in_five(rng):
    p, events, acted = campaign(rng)
    result = analysis(OFFER, p, events, acted=acted, acting_changes_outcome=True)
    effect, rate, worth = result.evidence.effect, p[acted].mean(), acted.sum()
    alone = rng.binomial(effect.hold_out_needed, rate, 4000) / effect.hold_out_needed
    treated = rng.binomial(worth - effect.hold_out_needed, 0.3 * rate, 4000) / (worth - effect.hold_out_needed)
    error = np.sqrt(rate * (1 - rate) / effect.hold_out_needed + treated * (1 - treated) / worth)
    assert np.mean(alone - treated - 2 * error > effect.break_even * rate) == pytest.approx(0.8, abs=0.04)
    assert (effect.periods_needed, result.outcomes.rule_was_run) == (1, True)


def test_a_quick_what_if_has_the_memos_verdicts(rng):
    p, events, _ = campaign(rng)
    given = study(OFFER, p, events, current_cut_off=F(2, 5))
    quick, full = conclude(given, evidence=False).lead, conclude(given).lead
    assert (quick.outcomes, quick.evidence.savings) == (full.outcomes, full.evidence.savings)
    assert (quick.evidence.forecast, quick.evidence.effect) == (full.evidence.forecast, full.evidence.effect)


def test_the_swap_set_runs_both_ways():
    result = analysis((0, 1, 4, 0), [0.1, 0.1, 0.3, 0.3, 0.6], [0, 1, 1, 1, 0], current=[0, 1, 1, 1, 0])
    swap = result.swap
    assert (swap.now_acted, swap.no_longer_acted, result.evidence.baseline.amount) == (2, 1, 9)
    assert [(move.cases, move.events_expected, move.saving.amount) for move in swap.moves] == [(1, 0.1, 1), (2, 0.6, 8)]
    assert (swap.today.share_acted, swap.today.events_caught, swap.today.rate_among_rest) == (0.4, 0, 1)
    assert (swap.ours.share_acted, swap.ours.share_caught, swap.ours.rate_among_rest) == (0.6, 2 / 3, 0.5)


def test_todays_policy_is_no_baseline_where_it_breaks_the_limit():
    result = analysis((0, 1, 4, 0), [0.3, 0.6, 0.7], current_cut_off=F(1, 2), capacity=Capacity(F(1)))
    assert (result.evidence.saving_on_current, result.swap.no_longer_acted) == (None, 1)


def test_groups_add_up_and_small_ones_are_pooled(rng):
    p, events = month(rng)
    groups = np.where(p > 0.3, "North", "South").astype(object)
    groups[:12] = ["Isle"] * 6 + ["Reef"] * 6
    result = analysis(COSTS, p, events, groups=groups, current_cut_off=F(1, 2))
    (breakdown,) = result.breakdowns
    assert [(group.name, group.pooled) for group in breakdown.groups] == [("South", 0), ("North", 0), ("", 2)]
    assert sum(group.expected_cost for group in breakdown.groups) == pytest.approx(result.decisions.total)
    assert sum(group.saving.amount for group in breakdown.groups) == result.evidence.baseline.amount
    assert sum(group.forecast.realised for group in breakdown.groups) == result.decisions.realised
    gap = breakdown.gap
    assert (gap.highest.name, gap.lowest.name, gap.is_beyond_chance) == ("North", "South", True)


def test_a_pool_too_small_to_publish_is_withheld_and_a_gap_among_many_groups_is_chance(rng):
    p, events = month(rng)
    (breakdown,) = analysis(COSTS, p, events, groups=["Isle"] * 3 + [f"{k % 20}" for k in range(997)]).breakdowns
    assert (len(breakdown.groups), breakdown.withheld, breakdown.gap.is_beyond_chance) == (20, 3, False)


@pytest.mark.parametrize(("costs", "acted"), [((300, 300, 200, 0), True), (OFFER, False)])
def test_there_is_no_hold_out_without_cases_that_are_both_worth_acting_on_and_acted_on(rng, costs, acted):
    p, events = month(rng)
    effect = analysis(costs, p, events, acted=[acted] * len(p), acting_changes_outcome=True).evidence.effect
    assert effect is None if acted else (effect.acted, effect.hold_out) == (0, None)
