from fractions import Fraction as F

import pytest
from studies import analysis

from reportgen.engine.shift import Shift
from reportgen.model.settings import Capacity

POSITIVE, NEGATIVE = 0, 1


@pytest.mark.parametrize(
    ("costs", "threshold", "p", "acting", "waiting", "decision", "ties"),
    [
        ((0, 80, 320, 0), F(1, 5), 0.18, 65.6, 57.6, NEGATIVE, 0),
        ((0, 80, 320, 0), F(1, 5), 0.27, 58.4, 86.4, POSITIVE, 0),
        ((0, 80, 320, 0), F(1, 5), 0.30, 56, 96, POSITIVE, 0),
        ((20, 90, 210, 0), F(9, 28), 0.30, 69, 63, NEGATIVE, 0),
        ((20, 90, 210, 0), F(9, 28), 9 / 28, 67.5, 67.5, POSITIVE, 1),
        ((20, 90, 210, 0), F(9, 28), 0.321428571428571, 67.5, 67.5, POSITIVE, 1),
        ((20, 90, 210, 0), F(9, 28), 0.3214, 67.502, 67.494, NEGATIVE, 0),
        ((40, 150, 360, 10), F(7, 23), 0.35, 111.5, 132.5, POSITIVE, 0),
        ((40, 150, 360, 10), F(7, 23), 0.304347826086957, 2680 / 23, 2680 / 23, POSITIVE, 1),
        ((40, 150, 360, 10), F(7, 23), 0.3043478260869565, 2680 / 23, 2680 / 23, POSITIVE, 1),
        ((40, 150, 360, 10), F(7, 23), 0.30434782608695654, 2680 / 23, 2680 / 23, POSITIVE, 1),
        ((40, 150, 360, 10), F(7, 23), 0.304347826086955, 2680 / 23, 2680 / 23, NEGATIVE, 0),
        ((0, 50, 250, 0), F(1, 6), 0.14, 43, 35, NEGATIVE, 0),
        ((0, 120, 280, 0), F(3, 10), 0.30, 84, 84, POSITIVE, 1),
        ((25, 100, 175, 5), F(19, 49), 0.40, 70, 73, POSITIVE, 0),
        ((0, 90, 410, 0), F(9, 50), 0.18, 73.8, 73.8, POSITIVE, 1),
        ((0, 350, 650, 0), F(7, 20), 0.35, 227.5, 227.5, POSITIVE, 1),
        ((0, 1.1, 8.9, 0), F(11, 100), 0.11, 0.979, 0.979, POSITIVE, 1),
        ((0, 2.2, 7.8, 0), F(11, 50), 0.22, 1.716, 1.716, POSITIVE, 1),
        ((50, 30, 20, 0), None, 0.5, 40, 10, NEGATIVE, 0),
    ],
)
def test_worked_examples(costs, threshold, p, acting, waiting, decision, ties):
    result = analysis(costs, [p])
    assert result.threshold == threshold
    assert result.decisions.expected[:, 0].tolist() == pytest.approx([acting, waiting], rel=1e-12)
    assert (result.decisions.chosen[0], result.decisions.ties) == (decision, ties)


def test_the_total_is_the_sum_of_the_chosen_costs():
    decisions = analysis((0, 40, 160, 0), [0.10, 0.25, 0.60]).decisions
    assert (decisions.chosen.tolist(), decisions.total) == ([NEGATIVE, POSITIVE, POSITIVE], 62)


@pytest.mark.parametrize(
    ("costs", "kind", "threshold", "acts_at_0_half_1"),
    [
        ((5, 10, 5, 0), "at_or_above", 1, [False, False, True]),
        ((50, 30, 20, 0), "never", None, [False, False, False]),
        ((9, 0, 5, 0), "at_or_below", 0, [True, False, False]),
        ((0, 0, 0, 0), "always", None, [True, True, True]),
        ((15, 15, 400, 25), "always", None, [True, True, True]),
        ((10, -10, 0, 0), "at_or_below", F(1, 2), [True, True, False]),
    ],
)
def test_every_kind_of_rule(costs, kind, threshold, acts_at_0_half_1):
    result = analysis(costs, [0, 0.5, 1])
    assert (result.kind, result.threshold) == (kind, threshold)
    assert (result.decisions.chosen == POSITIVE).tolist() == acts_at_0_half_1


def test_the_check_at_the_rounded_threshold_is_no_tie():
    (crossing,) = analysis((20, 90, 210, 0)).rule.crossings
    assert (crossing.cost, crossing.rounded_p) == (F("67.5"), F("0.3214"))
    assert crossing.rounded_costs == (F("67.494"), F("67.502"))


def test_voucher_value_in_both_forms():
    result = analysis((-300, 50, 200, 0), counts=(56, 7, 5, 42))
    assert result.value.per_case == result.value.by_rates == F(1545, 11)
    assert result.value.total == 15450
    assert result.evidence.saving.against.realised == -15850
    assert round(float(analysis((-350, 50, 200, 0), counts=(56, 7, 5, 42)).value.per_case), 4) == 165.9091


def test_value_without_events_has_no_rate_but_has_a_value():
    value = analysis((-300, 50, 200, 0), counts=(0, 2, 0, 8), population_base_rate=F(1, 10)).value
    assert (value.rates.tp, value.per_case, value.by_rates, value.at_population_rate) == (None, -10, -10, None)


def test_value_at_another_base_rate():
    value = analysis((-100, 10, 0, 0), counts=(40, 20, 10, 30), population_base_rate=F(1, 10)).value
    assert value.at_population_rate == F(1, 10) * F(4, 5) * 100 - F(9, 10) * F(2, 5) * 10


def test_three_actions_switch_at_exact_edges_and_the_higher_band_wins():
    result = analysis((0, 0, 0.24, -0.45, 0.4, -0.5, 9, 9), [0, 5 / 21, 0.5, 15 / 23, 1])
    assert [(band.action, band.end) for band in result.rule.bands] == [(2, F(5, 21)), (1, F(15, 23)), (0, 1)]
    assert result.rule.never_wins == (3,)
    assert result.decisions.chosen.tolist() == [2, 1, 1, 0, 0]


def test_base_rate_shift_is_exact_at_a_tie():
    assert Shift.between(F(1, 2), F(1, 10)).apply(F(4, 5)) == F(4, 13)
    rates = {"training_base_rate": F(1, 2), "population_base_rate": F(1, 10)}
    decisions = analysis((0, 4, 9, 0), [0.8, 0.799999], **rates).decisions
    assert (decisions.chosen.tolist(), decisions.ties) == ([POSITIVE, NEGATIVE], 1)


def test_one_base_rate_alone_corrects_nothing():
    assert analysis((0, 4, 9, 0), [0.8], population_base_rate=F(1, 10)).decisions.p[0] == 0.8


def test_capacity_takes_the_largest_savings_and_equal_ones_in_row_order():
    # The savings are 8, 29, 29 and 29; floats get the three equal ones in another order.
    result = analysis((1, 1, [10, 300, 100, 50], 0), [0.9, 0.1, 0.3, 0.6], capacity=Capacity(F(2)))
    limit = result.decisions.limit
    assert (result.kind, result.decisions.chosen.tolist()) == ("capacity", [NEGATIVE, POSITIVE, POSITIVE, NEGATIVE])
    assert (limit.tied_at_edge, limit.next_place_worth, limit.cost_of_limit) == (
        3,
        pytest.approx(29),
        pytest.approx(37),
    )


def test_a_capacity_that_does_not_bind_leaves_the_rule():
    result = analysis((0, 40, 160, 0), [0.1, 0.6, 0.7], capacity=Capacity(F(7, 10), is_share=True))
    assert (result.kind, result.threshold, result.decisions.limit.places) == ("at_or_above", F(1, 5), 2)
