"""The plan is the whole reading: it can be printed, edited and given back, and what is stated is final."""

import random
import tomllib

import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st
from layouts import laid_out
from readings import CASES, COSTS, FN, FP, IDS, MATRIX, P, Y, accepted, beside, errors, figures, matrices, read, table
from workbooks import settings, workbook

from reportgen.plan.toml import plan_text

STUDY = {"Costs": COSTS, "Cases": CASES}
USUAL = ([MATRIX], [P, Y], [])


def printed(sheets, given=None):
    return tomllib.loads(plan_text(accepted(sheets, given).plan))


@limits(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 2**32))
def test_the_printed_plan_gives_the_same_figures_with_nothing_inferred(seed):
    sheets = laid_out(random.Random(seed))
    plan = printed(sheets)
    assert plan["infer"] is False
    assert figures(sheets, plan) == figures(sheets)


def test_with_inference_off_nothing_is_filled_in():
    plan = printed(STUDY)
    del plan["outcome_column"]
    assert figures(STUDY, plan)[1] == [P, [-1] * len(P)]


def test_an_edited_plan_decides():
    assert figures(STUDY, printed(STUDY) | {"fn_cost": "=Costs!B4*2"})[0] == [(20, 90, 420, 5)]


@pytest.mark.parametrize(
    "moved",
    [
        {"Costs": [["Agreed in March"], [], *COSTS]},
        {"Costs": [COSTS[0], *COSTS[:0:-1]]},
        {"Costs": beside([["Notes"]], COSTS)},
        {"Cases": [["Scored in March"], [], *CASES]},
        {"Cases": [[each[0], each[2], each[1]] for each in CASES]},
    ],
)
def test_a_plan_follows_its_labels(moved):
    assert figures(STUDY | moved, printed(STUDY)) == USUAL


def test_a_plan_takes_in_more_rows_and_new_values():
    grown = {"Costs": [*COSTS[:3], [FN, 300], COSTS[4]], "Cases": [*CASES, ["C-107", 0.5, 1]]}
    assert figures(grown, printed(STUDY)) == ([(20, 90, 300, 5)], [[*P, 0.5], [*Y, 1]], [])


def test_a_label_that_is_gone_is_a_question():
    renamed = {"Costs": [*COSTS[:2], ["Postage", 90], *COSTS[3:]], "Cases": CASES}
    (finding,) = errors(renamed, printed(STUDY))
    assert (finding.code, finding.question.setting) == ("plan_changed", "fp_cost")
    assert FP in finding.message


@pytest.mark.parametrize(
    ("stated", "worth"), [(300, 300), ("1,250.50", 1250.5), ("=Costs!B2", 20), ("=Costs!B4/2+1", 106)]
)
def test_an_amount_is_a_number_a_cell_or_a_formula(stated, worth):
    assert figures(STUDY, {"fn_cost": stated})[0] == [(20, 90, worth, 5)]


def test_a_stated_amount_makes_a_bad_cell_harmless():
    sheets = {"Costs": [*COSTS[:3], [FN, "tbc"], COSTS[4]], "Cases": CASES}
    assert figures(sheets, {"fn_cost": 210}) == USUAL


def test_a_stated_range_is_not_refused_over_a_cell_outside_it():
    sheets = {"Costs": [*COSTS, ["Cost of treatment", 20]], "Cases": CASES}
    assert figures(sheets, {"costs_range": "Costs!A1:B5"}) == USUAL


def test_no_capacity_outranks_a_loose_label():
    sheets = STUDY | {"Notes": [["Max visits this week", 2]]}
    assert accepted(sheets, {"capacity": "none"}).settings.capacity is None


def test_a_budget_on_a_settings_sheet_is_no_question():
    study = accepted(STUDY | {"Settings": settings(Spend=40, Budget=80)})
    assert (study.settings.budget, study.scenarios[0].spend.value) == (80, 40)


def test_an_override_outranks_the_workbook_and_shows_what_it_replaced():
    study = read(workbook(**STUDY, Settings=settings(Capacity=4)), {"capacity": 3}, overrides={"capacity": 2})
    (shown,) = study.settings.given
    assert study.settings.capacity.amount == 2
    assert "4 (Settings!B2)" in shown.overrides


def test_all_questions_come_in_one_round_with_what_each_answer_leads_to():
    sheets = {
        "Costs": [[None, "Yes", "No"], ["Yes", 20, 210], ["No", 90, 5]],
        "Cases": table({"ID": IDS, "xgb": P, "Outcome": ["Red" if each else "Blue" for each in Y]}),
    }
    questions = {each.question.setting: each.question for each in errors(sheets)}
    assert questions.keys() == {"actual_axis", "probability_column", "event_value"}
    assert len({option.leads_to for option in questions["actual_axis"].options} - {""}) == 2
    answers = {"actual_axis": "rows", "probability_column": "xgb", "event_value": "Red"}
    assert matrices(accepted(sheets, answers)) == [MATRIX]


def test_a_table_of_the_two_errors_gives_0_for_a_correct_decision_that_is_not_stated():
    assert figures({"Costs": [COSTS[0], *COSTS[2:4]], "Cases": CASES}, {"tp_cost": 20})[0] == [(20, 90, 210, 0)]
