import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from reportgen.web.edits import stated_by, text_at

PLAN = {"fp_cost": "=Costs!B3", "fn_cost": 160.0, "amounts": "benefits", "probability_column": ["A", "B"]}


def stated(fields=(), before=None, plan=PLAN, choose=None):
    form = MultiDict({"plan": json.dumps(plan), "stated": json.dumps(before or {}), "choose": json.dumps(choose or {})})
    for path, text in fields:
        form.add(json.dumps(path), text)
    return stated_by(form)


def test_fields_that_are_left_as_shown_state_nothing():
    assert stated([(["fp_cost"], " =Costs!B3"), (["fn_cost"], "160"), (["probability_column"], "A; B")]) == {}


def test_an_amount_is_stated_with_the_sign_that_it_was_shown_under():
    assert stated([(["fn_cost"], "12")]) == {"fn_cost": "12", "amounts": "benefits"}


def test_the_sign_can_be_changed_together_with_an_amount():
    changed = [(["amounts"], "costs"), (["fn_cost"], "12")]
    assert stated(changed) == stated(changed[::-1]) == {"fn_cost": "12", "amounts": "costs"}


def test_one_scenarios_amount_leaves_the_others_as_they_were():
    plan = {"scenario_names": ["Base", "Downturn"], "fn_cost": ["=C!B2", "=C!B3"]}
    assert stated([(["fn_cost", 1], "9")], plan=plan) == {**plan, "fn_cost": ["=C!B2", "9"]}


def test_one_actions_amount_leaves_the_others_as_they_were():
    plan = {"actions": {"Approve": [5, 0], "Review": [1, 1]}}
    assert stated([(["actions", "Review", 0], "2")], plan=plan) == {"actions": {"Approve": [5, 0], "Review": ["2", 1]}}


def test_an_emptied_field_or_a_null_takes_a_statement_back():
    before = {"fp_cost": "=Costs!B3", "capacity": "2", "event": "churn"}
    assert stated([(["fp_cost"], "")], before, choose={"capacity": None}) == {"event": "churn"}


def test_of_two_fields_for_one_setting_the_edited_one_counts():
    assert stated([(["capacity"], "3"), (["capacity"], "")]) == {"capacity": "3"}


def test_a_form_that_is_not_whole_is_explained():
    with pytest.raises(BadRequest, match="not whole"):
        stated_by(MultiDict({"plan": "{", "stated": "{}"}))


@given(st.text(min_size=1).map(str.strip).filter(bool), st.integers(0, 2))
def test_what_is_typed_is_shown_again(text, position):
    plan = {"fn_cost": ["a", "b", "c"]}
    assert text_at(plan | stated([(["fn_cost", position], text)], plan=plan), ("fn_cost", position)) == text
