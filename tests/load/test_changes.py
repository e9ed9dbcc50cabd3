import pytest
from readings import CASES, COSTS, FN, FP, MATRIX, accepted, matrices

from reportgen.load.changes import apply_changes, changeable
from reportgen.model.what_if import Changes


@pytest.fixture(scope="module")
def study():
    return accepted({"Costs": COSTS, "Cases": CASES}, {"capacity": 2})


def test_a_changed_cost_records_what_it_was(study):
    changed = apply_changes(study, Changes({"0.0.2": "1,200", "0.0.1": "90"}))
    assert (matrices(study), matrices(changed)) == ([MATRIX], [(20, 90, 1200, 5)])
    assert changed.scenarios[0].matrices[0].costs[2].changed_from == 210
    assert [(each.old, each.new) for each in changed.changes] == [(210, 1200)]


def test_benefits_are_changed_as_the_workbook_signs_them():
    benefits = accepted({"Data": [["Outcome", "Profit"], [FP, -90], [FN, -210]]})
    assert changeable(benefits)["0.0.1"][1] == -90
    assert matrices(apply_changes(benefits, Changes({"0.0.1": "-40"}))) == [(0, 40, 210, 0)]


def test_the_capacity_can_be_changed_or_lifted(study):
    assert apply_changes(study, Changes(capacity="50%")).settings.capacity.places(6) == 3
    assert apply_changes(study, Changes(capacity="")).settings.capacity is None


@pytest.mark.parametrize(
    "changes", [Changes({"0.0.1": "lots"}), Changes({"0.0.1": "5%"}), Changes({"9.0.0": "1"}), Changes(capacity="-1")]
)
def test_a_bad_change_is_refused(study, changes):
    assert [each.code for each in apply_changes(study, changes).findings] == ["bad_change"]
