import pytest
from driven import with_drivers
from workbooks import CASES, costs, settings, workbook

from reportgen.engine.analyse import conclude
from reportgen.load.changes import apply_changes, inputs
from reportgen.model.job import Job
from reportgen.model.what_if import Changes
from reportgen.pipeline import study_of


def read(data, **stated):
    study = study_of(Job("book.xlsx", data, None, settings=stated))
    assert not study.refused, study.findings
    return study


def matrices(study):
    return [matrix.fixed for scenario in study.scenarios for matrix in scenario.matrices]


@pytest.fixture(scope="module")
def study():
    return read(workbook(Costs=costs(), Cases=CASES), capacity=2)


def test_a_changed_cost_records_what_it_was(study):
    changed = apply_changes(study, Changes({"0.0.2": "1,200", "0.0.1": "40"}))
    assert (matrices(study), matrices(changed)) == ([(0, 40, 160, 0)], [(0, 40, 1200, 0)])
    assert changed.scenarios[0].matrices[0].costs[2].changed_from == 160
    assert [(each.old, each.new) for each in changed.changes] == [(160, 1200)]


def test_a_what_if_reads_back_as_the_first_release_stored_it(study):
    stored = {"costs": {"0.0.2": "60"}, "capacity": ""}
    changed = apply_changes(study, Changes(**stored))
    assert (matrices(changed), changed.settings.capacity) == ([(0, 40, 60, 0)], None)


def test_benefits_are_changed_as_the_workbook_signs_them():
    benefits = read(workbook(Data=costs(0, -90, -210, 0, "Profit")))
    assert inputs(benefits)["0.0.1"].value == -90
    assert matrices(apply_changes(benefits, Changes({"0.0.1": "-40"}))) == [(0, 40, 210, 0)]


def test_the_capacity_can_be_changed_or_lifted(study):
    assert apply_changes(study, Changes(capacity="50%")).settings.capacity.places(6) == 3
    assert apply_changes(study, Changes(capacity="none")).settings.capacity is None
    assert apply_changes(study, Changes(capacity="2")).changes == ()


@pytest.mark.parametrize(
    "changes",
    [
        Changes({"0.0.1": "lots"}),
        Changes({"0.0.1": "5%"}),
        Changes({"9.0.0": "1"}),
        Changes(capacity="-1"),
        Changes(capacity="1e30"),
        Changes(budget="100"),
        Changes(drivers={"Costs!B3": "1"}),
    ],
)
def test_a_bad_change_is_refused(study, changes):
    assert [each.code for each in apply_changes(study, changes).findings if each.severity == "error"] == ["bad_change"]


def test_claims_about_the_workbook_are_not_held_against_other_inputs():
    claimed = read(workbook(Costs=costs(), Cases=CASES, Settings=settings(Claimed_threshold=0.2)))
    assert [claim.agrees for claim in conclude(claimed).claims] == [True]
    assert conclude(apply_changes(claimed, Changes({"0.0.2": "60"}))).claims == ()


def test_drivers_change_in_turn_and_a_typed_cost_no_longer_follows_them():
    changes = Changes({"0.0.1": "7"}, drivers={"Inputs!B1": "2", "Inputs!B2": "100", "Inputs!B3": "20%"})
    changed = apply_changes(read(with_drivers()), changes)
    (scenario,) = changed.scenarios
    assert scenario.fixed == (82, 7, 100, 0)
    assert [cost.changed_from for cost in scenario.matrices[0].costs] == [70, 10, None, None]
    assert [each.name for each in changed.changes if each.kind == "driver"] == ["Offer cost", "Acceptance rate"]
    offer = next(driver for driver in scenario.drivers if driver.label == "Offer cost")
    assert offer.scenario_at(5).fixed == (85, 7, 100, 0)


def test_a_driver_that_breaks_a_formula_is_refused():
    study = read(with_drivers(), fn_cost="=Inputs!B2/Inputs!B3")
    changed = apply_changes(study, Changes(drivers={"Inputs!B3": "0"}))
    assert [(each.code, each.place.cell) for each in changed.findings if each.severity == "error"] == [
        ("bad_change", "B3")
    ]


def test_the_budget_can_be_changed_where_acting_has_a_spend():
    study = read(workbook(Costs=costs(tp=40), Cases=CASES), spend=40, budget=80)
    acted = [conclude(apply_changes(study, Changes(budget=text))).lead.decisions.per_action[0] for text in ("40", "")]
    assert acted == [1, 2]


def test_the_scenario_that_was_changed_leads():
    study = read(
        workbook(Costs=[["Scenario", "FP cost", "FN cost"], ["Base", 40, 160], ["Downturn", 40, 360]], Cases=CASES)
    )
    leads = [conclude(apply_changes(study, Changes({key: "50"}))).lead.scenario.name for key in ("0.0.2", "1.0.2")]
    assert leads == ["Base", "Downturn"]
