"""Raw scores, their repair of bad probabilities, and rows that stand for several cases."""

from dataclasses import asdict, replace
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulations import COSTS, month
from studies import analysis, study

from reportgen.engine import problem
from reportgen.engine.analyse import conclude
from reportgen.model.combinations import obstacles
from reportgen.model.settings import Capacity

OUTCOMES = st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 1)), min_size=2, max_size=25).filter(
    lambda cases: len({outcome for _, outcome in cases}) == 2
)


@given(OUTCOMES, st.integers(1, 9), st.integers(1, 9), st.sampled_from(["higher", "lower"]))
def test_a_raw_scores_rule_is_the_cheapest_cut_off(cases, fp, fn, likelier):
    scores, outcomes = np.array(cases).T
    ranks = scores if likelier == "higher" else -scores
    result = analysis((0, fp, fn, 0), scores, outcomes, likelier=likelier)
    costs = {cut: np.where(ranks >= cut, fp * (1 - outcomes), fn * outcomes).sum() for cut in [*ranks, 99]}
    assert result.decisions.realised == result.evidence.hindsight.best_cost == min(costs.values())
    assert result.decisions.total == pytest.approx(result.decisions.realised)
    loosest = min(cut for cut, cost in costs.items() if cost == min(costs.values()))
    assert result.score_cut_off == (None if loosest in (ranks.min(), 99) else scores[ranks == loosest][0])
    assert [row.realised_cost for row in result.strategy] == [costs[cut] for cut in sorted(costs, reverse=True)]
    assert [row.realised_cost for row in result.strategy if row.is_rule] == [result.decisions.realised]


def test_a_new_case_takes_the_fit_on_its_less_likely_side():
    scores = [700, 650, 600, 550, 900, 640, 600, 100]
    result = analysis((0, 1, 1, 0), scores, [0, 0, 1, 1, -1, -1, -1, -1], likelier="lower", current_cut_off=F(550))
    assert result.decisions.p[4:].tolist() == [0, 0, 1, 1]
    assert (result.score_cut_off, result.acts_on_low_scores, result.fit.new_per_action) == (600, True, (2, 2))
    assert (result.swap.now_acted, result.swap.today_by_row.tolist()) == (2, [1, 1, 1, 0, 1, 1, 1, 0])


def test_three_actions_get_their_bands_in_the_scores_units():
    outcomes = [0, 0, 1, 0, 1, 1]
    result = analysis((10, 0, 3, 3, 0, 10), [10, 20, 30, 40, 50, 60], outcomes, likelier="higher")
    assert result.parts[0].band_scores == ((10, 20), (30, 40), (50, 60))


def test_a_fit_is_corrected_to_the_populations_base_rate():
    rates = {"training_base_rate": F(1, 2), "population_base_rate": F(1, 10)}
    result = analysis((0, 1, 4, 0), [1, 2, 2, 3], [0, 0, 1, 1], likelier="higher", **rates)
    assert (result.decisions.p.tolist(), result.score_cut_off) == (pytest.approx([0, 0.1, 0.1, 1]), 3)
    assert result.evidence.saving.basis == "forecast"


@pytest.mark.parametrize("is_band", [False, True])
def test_noise_saves_in_hindsight_but_not_in_cross_validation(is_band):
    rng, hindsight, tested = np.random.default_rng(1), [], []
    for _ in range(25):
        if is_band:
            result = analysis((0, 1, 1, 0), sizes=[10] * 20, events=rng.binomial(10, 0.5, 20))
        else:
            result = analysis((0, 1, 1, 0), rng.random(200), rng.integers(0, 2, 200), likelier="higher")
        hindsight.append(result.decisions.realised)
        tested.append(result.fair_realised)
        assert result.evidence.saving.ours == result.fit.cross_validated_cost
    assert np.mean(hindsight) < 93 < 97 < np.mean(tested)


def test_cross_validation_is_near_the_cost_on_new_cases_whatever_the_order_of_the_rows():
    p, events = month(np.random.default_rng(2), 20_000)
    scores = p + np.arange(len(p)) % 7 * 1e-6
    results = [analysis(COSTS, scores[::step] * 1000, events[::step], likelier="higher") for step in (1, -1)]
    assert results[0].fit.cross_validated_cost == results[1].fit.cross_validated_cost
    assert results[0].fit.cross_validated_cost == pytest.approx(
        analysis(COSTS, p, events).decisions.realised, rel=0.005
    )


def test_a_fit_leaves_out_the_cases_whose_outcome_the_action_changed():
    inputs = (0, 1, 1, 0), [1, 2, 3, 4], [0, 1, 0, 0]
    result = analysis(*inputs, likelier="higher", acted=[0, 0, 1, 1], acting_changes_outcome=True)
    assert (result.decisions.p.tolist(), result.unfair) == ([0, 1, 1, 1], "changed_by_action")


@pytest.mark.parametrize("limit", [{}, {"capacity": Capacity(F(1500))}])
def test_bad_probabilities_get_a_repair_and_keep_their_decisions(limit):
    p, events = month(np.random.default_rng(3), 4000)
    result, as_score = (analysis(COSTS, p**3, events, likelier=each, **limit) for each in (None, "higher"))
    repair = result.evidence.repair
    assert result.decisions.per_action[0] == (p**3 >= 9 / 28).sum()
    assert (repair.cut_off, repair.gain.ours) == (as_score.score_cut_off, as_score.fit.cross_validated_cost)
    assert (repair.gain.theirs, repair.gain.verdict) == (result.decisions.realised, "saves")


def test_a_repair_may_be_one_action_for_all():
    rng = np.random.default_rng(4)
    repair = analysis((0, 1, 9, 0), rng.random(500) ** 8, rng.random(500) < 0.8).evidence.repair
    assert (repair.cut_off, repair.action_for_all) == (None, 0)


def figures(result):
    """All that must not depend on how the cases are laid out in rows."""
    decisions, evidence = result.decisions, result.evidence
    limit = decisions.limit
    found = [decisions.per_action, decisions.total, decisions.sd, decisions.ties, decisions.known, decisions.realised]
    found += [result.kind, result.confusion, result.outcomes, result.fit, result.score_cut_off, decisions.spend]
    found += [evidence.savings, evidence.forecast, evidence.calibration, evidence.leeways, result.reach]
    found += [limit and (limit.worth_acting, limit.cost_of_limit, limit.next_place_worth, limit.tied_at_edge)]
    found += [evidence.hindsight and evidence.hindsight.best_cost, result.swap and result.swap.moves]
    found += [result.spread and (result.spread.quantiles, result.spread.single_cut_off_cost)]
    return list(flat([*found, [each.groups for each in result.breakdowns]]))


def flat(value):
    if hasattr(value, "__dataclass_fields__"):
        value = list(asdict(value).values())
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from flat(each)
    else:
        yield float(value) if isinstance(value, F) else value


BANDS = st.lists(
    st.tuples(st.integers(0, 10), st.integers(0, 30), st.sampled_from([0, 1, -1]), st.integers(1, 9)),
    min_size=1,
    max_size=6,
).filter(lambda rows: sum(row[1] for row in rows))


@given(BANDS, st.none() | st.integers(0, 60), st.booleans())
def test_bands_give_the_figures_of_their_expanded_rows(rows, places, by_case):
    tenths, sizes, outcomes, amounts = np.array(rows).T
    groups = np.array(["odd", "even"])[amounts % 2]
    settings = {"current_cut_off": F(2, 5), "capacity": None if places is None else Capacity(F(places))}
    events = np.where(outcomes < 0, np.nan, outcomes * sizes)
    banded = analysis(
        (1, 2, amounts if by_case else 7, 0), tenths / 10, sizes=sizes, events=events, groups=groups, **settings
    )
    tenths, outcomes, amounts, groups = (np.repeat(each, sizes) for each in (tenths, outcomes, amounts, groups))
    expanded = analysis((1, 2, amounts if by_case else 7, 0), tenths / 10, outcomes, groups=groups, **settings)
    assert figures(banded) == pytest.approx(figures(expanded), abs=1e-6)


def test_bands_of_a_raw_score_are_cross_validated_as_their_expanded_rows_are():
    scores, sizes, events = [500, 550, 600, 650, 700], [40, 70, 90, 120, 30], [25, 20, 30, 11, np.nan]
    banded = analysis(COSTS, scores, sizes=sizes, events=events, likelier="lower")
    outcomes = [
        -1 if bad != bad else int(k < bad) for size, bad in zip(sizes, events, strict=True) for k in range(size)
    ]
    expanded = analysis(COSTS, np.repeat(scores, sizes), outcomes, likelier="lower")
    assert figures(banded) == pytest.approx(figures(expanded), abs=1e-6)


def test_a_limit_splits_a_row_of_any_size_and_its_events_with_it():
    billion = 10**9
    given = study((0, 1, 4, 0), [0.5, 0.3], sizes=[billion, 4 * billion], events=[billion / 2, billion + 1])
    limited = replace(given, settings=replace(given.settings, capacity=Capacity(F(2 * billion))))
    result = conclude(limited).lead
    assert (result.decisions.limit.taken.tolist(), result.decisions.limit.rank.tolist()) == (
        [billion, billion],
        [1, billion + 1],
    )
    assert (result.confusion.tp, result.decisions.cost[1]) == (F(3 * billion + 1, 4), pytest.approx(0.175 + 0.9))
    assert [row.is_feasible for row in result.strategy] == [True, True, False]


def test_cases_of_a_split_row_that_two_models_decide_otherwise_are_counted():
    given = study((0, 1, 4, 0), [0.5, 0.3], sizes=[10, 40], rivals=[[0.3, 0.5]], capacity=Capacity(F(25)))
    difference = conclude(given).differences[1]
    assert (difference.changed_cases, difference.changed.tolist()) == (20, [0, 1])


def test_the_strategy_table_gives_what_each_cut_off_accepts():
    result = analysis((0, 150, 1000, 0), sizes=[600, 300, 100], events=[12, 30, 40])
    table = [
        (row.row, row.reach.per_action[1], row.reach.rate_among_rest, row.expected_cost) for row in result.strategy
    ]
    assert table == [(None, 1000, 0.082, 82000), (2, 900, 42 / 900, 51000), (1, 600, 0.02, 61500), (0, 0, None, 137700)]
    assert [row.is_rule for row in result.strategy] == [False, True, False, False]


def test_counts_need_not_be_whole():
    result = analysis((-300, 50, 200, 0), counts=(55.66, 6.93, 4.84, 42.57))
    assert (result.value.per_case, result.advice, result.evidence.saving.is_loss) == (F("139.85"), "follow", True)


@pytest.mark.parametrize("limit", [{}, {"capacity": Capacity(F(100))}, {"budget": F(500), "spend": [3, 4, 5] * 300}])
@pytest.mark.parametrize("likelier", [None, "higher"])
def test_long_columns_give_the_same_figures_block_by_block(monkeypatch, limit, likelier):
    rng = np.random.default_rng(5)
    p, events = month(rng, 900)
    inputs = (5, 5, rng.integers(1, 60, 900), 0), p, np.where(p > 0.6, -1, events)
    whole = analysis(*inputs, likelier=likelier, current_cut_off=F(1, 2), **limit)
    monkeypatch.setattr(problem, "_SHORT", 100)
    monkeypatch.setattr(problem, "_BLOCK", 64)
    assert figures(analysis(*inputs, likelier=likelier, current_cut_off=F(1, 2), **limit)) == pytest.approx(
        figures(whole)
    )


RAW = {"costs": COSTS, "p": [1, 2], "likelier": "higher"}
SHIFT = {"training_base_rate": F(1, 2), "population_base_rate": F(1, 10)}


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        (RAW, "outcomes of both kinds, and none is known"),
        (RAW | {"p": range(99), "outcomes": [0] + [1] * 48 + [-1] * 50}, "48 of the 49 known outcomes are events"),
        (RAW | {"outcomes": [0, 1], "acting_changes_outcome": True}, "an action that changes the outcome"),
        (RAW | {"outcomes": [0, 1], "acting_changes_outcome": True, "current": [1, 0]}, "among the cases not acted on"),
        (RAW | SHIFT | {"outcomes": [0, 1], "outcomes_from_population": True}, "base-rate correction"),
        ({"costs": COSTS, "p": [0.1], "current_cut_off": F(650)}, "cut-off is 650"),
        ({"costs": COSTS, "p": [0.1], "sizes": [0]}, "0 cases"),
        ({"costs": COSTS, "p": [0.1], "budget": F(5)}, "nothing says what acting on one case lays out"),
        ({"costs": COSTS, "p": [0.1, 0.2], "spend": [1, -2]}, "in row 2 is -2"),
        ({"costs": COSTS, "counts": (1, 2, 3, 4), "budget": F(5)}, "counts and a budget"),
        ({"costs": (*COSTS, 1, 1), "counts": (1, 2, 3, 4)}, "three or more actions"),
        ({"costs": (0, 1, [2], 0), "p": [0.1], "counts": (1, 2, 3, 4)}, "costs by case"),
        ({"costs": COSTS, "capacity": Capacity(F(1))}, "no cases to rank"),
        ({"costs": COSTS, "training_base_rate": F(1, 2)}, "without a population base rate"),
        ({"costs": COSTS, "p": [0.1], "population_base_rate": F(1, 2)}, "without a training base rate"),
    ],
)
def test_what_has_no_sound_method_is_named(inputs, said):
    (obstacle,) = obstacles(study(**inputs))
    assert said in obstacle.message
