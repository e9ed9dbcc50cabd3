from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import analysis, study

import reportgen
from reportgen.engine.analyse import conclude
from reportgen.engine.fit import isotonic
from reportgen.model.settings import Capacity
from reportgen.model.study import Matrix, Scenario, Terms

EXAMPLES = Path(__file__).parents[2] / "input_examples"
VOUCHER = {"costs": (-300, 50, 200, 0), "counts": (56, 7, 5, 42)}


def test_german_credit():
    result = reportgen.analyse(EXAMPLES / "german_credit.xlsx").lead
    decisions, evidence = result.decisions, result.evidence
    assert (result.threshold, decisions.per_action, decisions.total, decisions.realised) == (
        F(1, 6),
        (652, 348),
        546.426056,
        556,
    )
    assert decisions.sd == pytest.approx(29.31350312487472)
    assert [(each.kind, each.realised) for each in evidence.alternatives[:3]] == [
        ("same_for_all", 1500),
        ("same_for_all", 700),
        ("half", 945),
    ]
    assert (evidence.saving.amount, evidence.saving.is_realised) == (144, True)
    assert (evidence.hindsight.best_cut_off, evidence.hindsight.best_cost, evidence.calibration.money_lost) == (
        0.192021,
        533,
        23,
    )
    assert (round(evidence.calibration.brier, 6), round(evidence.calibration.auc, 6)) == (0.164335, 0.786588)
    assert (round(evidence.forecast.z, 4), evidence.forecast.verdict) == (0.3266, "holds")


@pytest.mark.parametrize(
    ("name", "kind", "expected", "realised"),
    [
        ("costs_by_case", "per_case", 13853.83580065, 20844.05),
        ("capacity", "capacity", 299114.1234515, 295249.15),
        ("segments", "per_case", 194490.82792, 189990),
        ("three_actions", "bands", -258.92747633, -259.85),
    ],
)
def test_feature_examples(name, kind, expected, realised):
    result = reportgen.analyse(EXAMPLES / f"{name}.xlsx").lead
    assert (result.kind, result.decisions.total, result.decisions.realised) == (
        kind,
        pytest.approx(expected, rel=1e-12),
        pytest.approx(realised, rel=1e-12),
    )


def test_models_are_ranked_by_real_cost_and_never_by_their_own_forecast():
    results = reportgen.analyse(EXAMPLES / "scenarios_and_models.xlsx")
    calibrated, overconfident = results.analyses[:2]
    assert overconfident.decisions.total < calibrated.decisions.total
    assert results.lead is calibrated
    assert overconfident.evidence.forecast.verdict == "worse"


def test_without_outcomes_no_model_is_called_best():
    plain = study((0, 1, 4, 0), [0.3, 0.4])
    bold = replace(plain.cases.models[0], name="Bold", values=np.array([0.0, 1.0]))
    conclusions = conclude(replace(plain, cases=replace(plain.cases, models=(*plain.cases.models, bold))))
    assert (conclusions.lead.model, conclusions.lead_is_best) == ("Model", False)
    assert conclusions.differences[1].changed.tolist() == [0]


def test_a_bad_model_forecasts_a_saving_and_really_loses():
    result = analysis((0, 1, 4, 0), [0.01, 0.99] * 20, [1, 0] * 20)
    saving = result.evidence.saving
    assert saving.against.forecast_saving > 0
    assert (saving.is_realised, saving.amount, result.evidence.forecast.verdict) == (True, -80, "worse")


def test_a_few_early_outcomes_give_no_verdict_and_leave_the_saving_a_forecast():
    evidence = analysis((0, 1, 4, 0), [0.1, 0.6] * 50, [1, 0] + [-1] * 98).evidence
    assert (evidence.forecast.verdict, evidence.saving.is_realised) == ("too_few", False)


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [([1] * 40 + [-1] * 60, "one_sided"), ([0] * 10 + [-1] * 90, "too_few"), ([1] * 100, "one_sided")],
    ids=["only events are marked", "no rare event yet", "every outcome is known"],
)
def test_outcomes_that_are_all_alike_give_no_verdict(outcomes, verdict):
    assert analysis((0, 1, 4, 0), [0.05] * 100, outcomes).evidence.forecast.verdict == verdict


def test_certain_scores_have_no_z():
    check = analysis((0, 1, 4, 0), [0, 1] * 20, [0, 1] * 20).evidence.forecast
    assert (check.z, check.verdict) == (None, "holds")


@pytest.mark.parametrize(("declared", "verdict"), [(False, "other_population"), (True, "worse")])
def test_after_a_shift_outcomes_count_only_if_they_are_from_the_population(declared, verdict):
    rates = {"training_base_rate": F(1, 2), "population_base_rate": F(1, 20), "outcomes_from_population": declared}
    evidence = analysis((0, 1, 4, 0), [0.5] * 60, [0, 1] * 30, **rates).evidence
    assert (evidence.forecast.verdict, evidence.saving.is_realised) == (verdict, declared)


SHIFT = {"training_base_rate": F(1, 2), "population_base_rate": F(1, 10)}


@pytest.mark.parametrize("evidence", [True, False])
@pytest.mark.parametrize(
    ("outcomes", "given_settings", "reason"),
    [([0, 1] * 30, SHIFT, "other_population"), ([0] * 30 + [-1] * 30, {}, "one_sided")],
)
def test_unfair_outcomes_rank_no_model(evidence, outcomes, given_settings, reason):
    plain = study((0, 1, 4, 0), [0.9] * 60, outcomes, **given_settings)
    (first,) = plain.cases.models
    models = (first, *(replace(first, name=str(p), values=np.full(60, p)) for p in (0.01, 0.02)))
    conclusions = conclude(replace(plain, cases=replace(plain.cases, models=models)), evidence=evidence)
    lead = conclusions.lead
    assert (lead.model, conclusions.lead_is_best, lead.unfair, lead.fair_realised) == ("Model", False, reason, None)
    assert [each.extra_cost for each in conclusions.differences] == [None] * 3


def test_unfair_outcomes_are_never_enough():
    assert not analysis((0, 1, 4, 0), [0.1, 0.3, 0.6], [0, 1, 1], **SHIFT).evidence.saving.has_enough_outcomes


@pytest.mark.parametrize("form", ["one matrix", "by case", "by segment"])
@pytest.mark.parametrize("limit", [{}, {"capacity": Capacity(F(3))}])
def test_a_reversed_rule_has_the_same_evidence_however_its_costs_are_given(form, limit):
    costs = ([880] * 4 if form == "by case" else 880, -120, 0, 0)
    given_study = study(costs, [0.05, 0.1, 0.4, 0.9], [0, 0, 1, 1], **limit)
    if form == "by segment":
        scenario = Scenario("Base", given_study.scenarios[0].matrices * 2, np.array([0, 1, 0, 1]))
        given_study = replace(given_study, scenarios=(scenario,))
    result = conclude(given_study).lead
    best, others = result.evidence.hindsight, {each.kind: each.realised for each in result.evidence.alternatives}
    assert (result.acts_below, best.acts_below, best.best_cut_off, best.best_cost) == (True, True, 0.1, -240)
    assert others["half"] == others.get("highest", 640) == 640
    if form != "one matrix":
        spread = result.spread
        assert (spread.quantiles, spread.acting_below, spread.without_threshold) == ((0.12,) * 5, 4, 0)
        assert (spread.single_cut_off, spread.single_cut_off_cost) == (0.1, pytest.approx(-90))


def test_where_rules_run_both_ways_the_best_single_cut_off_takes_the_cheaper_way():
    result = analysis(([880, 0, 0], [-120, 1, 1], [0, 4, 4], 0), [0.05, 0.1, 0.15])
    spread = result.spread
    assert (result.acts_below, spread.single_cut_off_acts_below, spread.single_cut_off) == (False, True, 0.05)
    assert spread.single_cut_off_cost == pytest.approx(-70 + 0.4 + 0.6)


def test_the_best_single_cut_off_is_on_the_scale_of_the_thresholds():
    assert analysis((0, 1, [4, 4], 0), [0.2, 0.8], **SHIFT).spread.single_cut_off == pytest.approx(4 / 13)


def test_a_claim_from_a_cut_off_of_one_half_follows_a_reversed_rule():
    (claim,) = conclude(study((880, -120, 0, 0), [0.05, 0.4, 0.7, 0.95], claimed_expected_cost=F(210))).claims
    assert claim.cause == "half_cut_off"


def test_under_a_capacity_only_feasible_rules_are_compared():
    result = analysis((1, 1, [10, 1000, 10, 10], 0), [0.9, 0.2, 0.8, 0.7], capacity=Capacity(F(1)))
    forecasts = {each.kind: each.forecast for each in result.evidence.alternatives}
    assert forecasts == pytest.approx({"same_for_all": 224, "random": 224 * 0.75 + 1, "highest": 216})
    assert result.evidence.saving.amount == pytest.approx(169 - 25)


def test_the_current_cut_off_acts_at_a_tie():
    result = analysis((0, 1, 4, 0), [0.3, 0.29], [1, 1], current_cut_off=F(3, 10))
    assert [each.realised for each in result.evidence.alternatives if each.kind == "current"] == [4]


def test_standard_error_of_a_value_is_that_of_the_cases_mean():
    benefits = np.repeat([300, -50, -200, 0], VOUCHER["counts"])
    assert analysis(**VOUCHER).value.standard_error == pytest.approx(benefits.std() / np.sqrt(110))


@pytest.mark.parametrize(
    ("costs", "codes"),
    [
        ((20, 90, 210, 0), []),
        ((50, 30, 20, 0), ["never_wins", "correct_costs_more"]),
        ((880, -120, 0, 0), ["reversed_rule"]),
        ((-300, 50, 200, 0), ["double_counting"]),
    ],
)
def test_matrix_review(costs, codes):
    assert [flag.code for flag in analysis(costs).flags] == codes


@pytest.mark.parametrize(
    ("inputs", "agrees", "cause", "unexplained"),
    [
        ({"costs": (20, 90, 210, 0), "claimed_threshold": F("0.32")}, True, None, 0),
        ({"costs": (0, 80, 320, 0), "claimed_threshold": F("0.8")}, False, "upside_down", 0),
        ({"costs": (20, 90, 210, 0), "claimed_threshold": F("0.3")}, False, "correct_left_out", 0),
        ({"costs": (20, 90, 210, 0), "claimed_threshold": F("0.75")}, False, "swapped", 0),
        ({"costs": (0, 80, 320, 0), "claimed_threshold": F("0.5")}, False, None, F("0.3")),
        ({"costs": (0, 40, 160, 0), "p": [0.1, 0.25, 0.6], "claimed_expected_cost": F(62)}, True, None, 0),
        ({"costs": (0, 40, 160, 0), "p": [0.1, 0.25, 0.6], "claimed_expected_cost": F(152)}, False, "upside_down", 0),
        ({"costs": (0, 1, 199, 0), "claimed_threshold": F("0.01")}, False, None, F("0.005")),
        ({"costs": (0, 1, 4, 0), "p": [0.5], "capacity": Capacity(F(0)), "claimed_threshold": F("0.2")}, True, None, 0),
        ({"costs": (0, 12, 0, 0), "counts": (0, 37, 0, 63), "claimed_ev": F(-4)}, False, None, F("0.44")),
        (VOUCHER | {"claimed_ev": F("140.45"), "population_base_rate": F(1, 10)}, False, "sample_base_rate", 0),
        (VOUCHER | {"claimed_ev": F("19.47"), "population_base_rate": F(1, 10)}, True, None, 0),
        (VOUCHER | {"claimed_ev": F("140.45")}, True, None, 0),
        (VOUCHER | {"claimed_ev": F("139.85")}, False, "rounded_rates", 0),
        (VOUCHER | {"claimed_ev": F("138.85")}, False, "rounded_rates", -1),
    ],
)
def test_claims(inputs, agrees, cause, unexplained):
    (claim,) = conclude(study(**inputs)).claims
    assert (claim.agrees, claim.cause, claim.unexplained) == (agrees, cause, unexplained)


def past(*inputs, **settings):
    earlier = study(*inputs, **settings)
    return conclude(earlier).lead.as_past("2027-01", earlier)


@pytest.mark.parametrize(
    "changed", [{"capacity": Capacity(F(1))}, {"training_base_rate": F(1, 2), "population_base_rate": F(1, 10)}]
)
def test_the_bridge_does_not_blame_the_scores_for_a_new_setting(changed):
    inputs = (0, 40, 160, 0), [0.3, 0.6]
    bridge = conclude(study(*inputs, **changed), "2027-02", [past(*inputs)]).bridge
    assert (bridge.volume, bridge.mix) == (0, 0)
    assert bridge.costs == bridge.end - bridge.start != 0


def test_the_bridge_follows_each_segments_costs():
    def segmented(cost):
        plain = study((0, 40, 160, 0), [0.5, 0.5])
        matrices = tuple(Matrix.of([F(0), F(fp), F(160), F(0)], name=name) for name, fp in (("A", 40), ("B", cost)))
        return replace(plain, scenarios=(Scenario("Base", matrices, np.array([0, 1])),))

    before = conclude(segmented(40)).lead.as_past("2027-01", segmented(40))
    bridge = conclude(segmented(60), "2027-02", [before]).bridge
    assert (bridge.mix, bridge.costs, bridge.changed_costs) == (0, 10, [("B", 1, 40, 60)])


def test_periods_in_another_currency_are_not_compared():
    now = replace(study((0, 40, 160, 0), [0.3]), terms=Terms(currency="JPY"))
    conclusions = conclude(now, "2027-02", [replace(past((0, 40, 160, 0), [0.2]), currency="EUR")])
    assert (conclusions.bridge, conclusions.uncompared_periods) == (None, ("2027-01",))


def test_advice_on_counts_rests_on_the_population_base_rate():
    inputs = {"costs": (0, 40, 160, 0), "counts": (35, 15, 15, 35)}
    assert analysis(**inputs).evidence.saving.against.action == 0
    saving = analysis(**inputs, population_base_rate=F(1, 50)).evidence.saving
    assert (saving.against.action, saving.against.realised, saving.amount) == (1, 320, pytest.approx(320 - 1272))


def test_the_bridge_takes_volume_then_mix_then_costs():
    before = past((0, 40, 160, 0), [0.1, 0.6])
    bridge = conclude(study((0, 50, 160, 0), [0.1, 0.25, 0.6]), "2027-02", [before]).bridge
    assert (bridge.start, bridge.volume, bridge.mix, bridge.costs, bridge.end) == (32, 16, 14, F("11.5"), F("73.5"))
    assert bridge.changed_costs == [("", 1, 40, 50)]


@given(*[st.lists(st.floats(0, 1), min_size=1, max_size=9)] * 2, st.integers(1, 99))
def test_the_bridges_steps_are_those_of_separate_runs(old, new, cost):
    def total(tp, fp, scores):
        return sum(min(p * tp + (1 - p) * fp, p * 160) for p in scores)

    start, on_old_costs, end = total(0, 40, old), total(0, 40, new), total(3, cost, new)
    at_new_volume = start / len(old) * len(new)
    bridge = conclude(study((3, cost, 160, 0), new), "2027-02", [past((0, 40, 160, 0), old)]).bridge
    steps = bridge.start, bridge.volume, bridge.mix, bridge.costs, bridge.end
    wanted = start, at_new_volume - start, on_old_costs - at_new_volume, end - on_old_costs, end
    assert tuple(map(float, steps)) == pytest.approx(wanted, abs=1e-9)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=30))
def test_isotonic_fit_equals_the_max_min_formula(events):
    size = len(events)
    wanted = [
        max(min(np.mean(events[i : j + 1]) / 3 for j in range(k, size)) for i in range(k + 1)) for k in range(size)
    ]
    starts, _, rates = isotonic(np.array(events, float), np.full(size, 3.0))
    assert np.repeat(rates, np.diff(starts, append=size)).tolist() == pytest.approx(wanted)


def test_a_fixed_cost_beside_costs_by_case_moves_by_an_amount():
    tp, _, fn, _ = analysis((0, 10, [100, 400], 0), [0.2, 0.01]).evidence.leeways
    assert (tp.is_factor, tp.value, tp.stable) == (False, 0, pytest.approx((-590, 60)))
    assert (fn.is_factor, fn.value, fn.stable) == (True, None, pytest.approx((0.4, 2.475)))


def test_the_bridge_shows_a_fixed_cost_beside_costs_by_case():
    before = past((0, 10, [100, 400], 0), [0.2, 0.5])
    bridge = conclude(study((0, 12, [100, 400], 0), [0.2, 0.5]), "2027-02", [before]).bridge
    assert (bridge.mix, bridge.costs, bridge.changed_costs) == (0, F("2.6"), [("", 1, 10, 12)])


@pytest.mark.parametrize("old", [{"fixed_costs": ()}, {"segments": ("A",)}, {"budget": "5"}])
def test_old_terms_that_do_not_fit_these_cases_leave_one_step_for_scores_and_costs(old):
    before = replace(past((0, 10, [100, 400], 0), [0.2, 0.5]), **old)
    bridge = conclude(study((0, 12, [100, 400], 0), [0.2, 0.5]), "2027-02", [before]).bridge
    assert (bridge.mix, bridge.costs) == (F("2.6"), None)


def test_the_bridge_puts_a_new_budget_among_the_settings():
    inputs = (0, 40, 160, 0), [0.3, 0.6]
    bridge = conclude(study(*inputs, spend=40, budget=F(80)), "2027-02", [past(*inputs, spend=40, budget=F(79))]).bridge
    assert (bridge.mix, bridge.costs) == (0, -20)


def test_the_bridge_for_counts_takes_the_new_counts_under_the_old_costs():
    before = past((0, 10, 50, 0), None, None, (10, 10, 10, 70))
    bridge = conclude(study((0, 10, 60, 0), counts=(30, 30, 10, 130)), "2027-02", [before]).bridge
    assert (bridge.start, bridge.volume, bridge.mix, bridge.costs, bridge.end) == (600, 600, -400, 100, 900)


def test_a_period_keeps_its_bands_and_how_its_advice_turned_out():
    january = past((10, 0, 3, 3, 0, 10), [0.01, 0.99] * 20, [1, 0] * 20)
    assert (january.band_actions, january.band_edges) == ((0, 1, 2), (0.3, 0.7))
    assert (january.advice, january.saving, january.saving_verdict) == ("simple_rule", -280, "loses")
    bridge = conclude(study((10, 0, 3, 3, 0, 10), [0.5]), "2027-02", [january]).bridge
    assert (bridge.last_with_outcomes, bridge.failed) == (january, (january,))


def test_segments_have_their_own_totals_and_may_share_a_column_of_costs():
    plain = study((0, 40, [100, 200, 300], 0), [0.5, 0.1, 0.5], [1, -1, 0])
    matrices = plain.scenarios[0].matrices[0], Matrix.of([F(0), F(10), F(20), F(0)])
    parts = conclude(replace(plain, scenarios=(Scenario("Base", matrices, np.array([0, 1, 0])),))).lead.parts
    assert [(part.per_action, part.expected, part.realised) for part in parts] == [((2, 0), 40, 40), ((0, 1), 2, None)]


def test_a_probability_of_the_opposite_event_is_noticed():
    assert analysis((0, 1, 4, 0), [0.1, 0.9] * 20, [1, 0] * 20).evidence.calibration.ranks_backwards


def test_rows_that_name_their_scenario_are_decided_under_that_one_alone():
    plain = study((0, 1, 4, 0), [1, 2, 3, 4], [0, 0, 1, 1], likelier="higher")
    scenarios = plain.scenarios[0], replace(plain.scenarios[0], name="Other", is_lead=True)
    given = replace(plain, scenarios=scenarios, cases=replace(plain.cases, scenario_of=np.array([0, 1, 1, 0])))
    conclusions = conclude(given)
    assert [each.decisions.rows.tolist() for each in conclusions.analyses] == [[0, 3], [1, 2]]
    assert (conclusions.lead.scenario.name, conclusions.lead.decisions.p.tolist()) == ("Other", [0, 1])


def test_a_claim_of_a_figure_that_does_not_exist_is_not_judged():
    claims = {"claimed_threshold": F(1, 2), "claimed_expected_cost": F(3), "claimed_ev": F(3)}
    assert [(each.ours, each.agrees) for each in conclude(study((0, 1, 2, 3, 4, 5), **claims)).claims] == [
        (None, False)
    ] * 3
