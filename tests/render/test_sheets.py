"""What the results workbook holds for each kind of study."""

import hashlib
import io
import json
import random

import openpyxl
import pytest
from openxml_audit import OpenXmlValidator
from rendered import built, sheet_rows, summary
from workbooks import CASES, costs, workbook

from reportgen.model.job import InputFile
from reportgen.render.workbook.starter import starter_workbook

GRADES = [["Grade", "PD", "Loans", "Defaults"], ["A", 0.02, 500, 9], ["B", 0.1, 300, 33], ["C", 0.3, 150, 41]]
GRADES += [["D", 0.5, 50, 27]]
BY_GRADE = {"id_column": "Grade", "probability_column": "PD", "count_column": "Loans", "events_column": "Defaults"}


def loans(count=400, known=lambda p: True):
    chance, rows = random.Random(5), []
    for number in range(count):
        p = round(chance.random() ** 2, 3)
        outcome = int(chance.random() < p)
        region = "Isles" if number < 3 else chance.choice(["North", "=South"])
        rows.append([f"L{number}", p, outcome if known(p) else None, region, 100 + number])
    return [["Case ID", "Probability", "Outcome", "Region", "Amount"], *rows]


STUDIES = {
    "today": (workbook(Costs=costs(), Cases=loans()), {"current_cut_off": 0.5, "group_columns": ["Region"]}),
    "selective": (
        workbook(
            Costs=[["Region", "FP cost", "FN cost"], ["North", 40, 160], ["=South", 50, 150], ["Isles", 40, 160]],
            Cases=loans(known=lambda p: p < 0.3),
        ),
        {"current_cut_off": 0.5, "group_columns": ["Region"], "segment_column": "Region"},
    ),
    "grades": (workbook(Costs=costs(), Cases=GRADES), BY_GRADE),
    "split": (workbook(Costs=costs(), Cases=GRADES), BY_GRADE | {"capacity": 80}),
    "score": (
        workbook(
            Costs=costs(),
            Cases=[["Case ID", "Points", "Outcome"], *([id, round(800 - 400 * p), y] for id, p, y, *_ in loans()[1:])],
        ),
        {"probability_column": "Points", "probability_scale": "score", "probability_of": "opposite"},
    ),
    "budget": (
        workbook(Cases=loans()),
        {"tp_cost": "=[@Amount]/10", "fp_cost": "=[@Amount]/10", "fn_cost": "=[@Amount]", "tn_cost": 0}
        | {"spend": "=[@Amount]/10", "budget": 1000},
    ),
    "review": (
        workbook(Cases=loans()),
        {"actions": {"Approve": ["=[@Amount]", 0], "Review": [30, 30], "Decline": [0, "=[@Amount]/2"]}}
        | {"limited_action": "Review", "capacity": 25},
    ),
    "drivers": (
        workbook(Inputs=[["Loss given default", 0.6], ["Cost of a check", 25]], Cases=loans()),
        {"tp_cost": "=Inputs!B2", "fp_cost": "=Inputs!B2", "fn_cost": "=[@Amount]*Inputs!B1", "tn_cost": 0},
    ),
}


@pytest.fixture(scope="module")
def reports():
    outcomes = {name: built(data, ["xlsx"], settings=given) for name, (data, given) in STUDIES.items()}
    assert {name: each.findings for name, each in outcomes.items() if each.status != "ok"} == {}
    return {
        name: (each.files["results.xlsx"], json.loads(each.files["results.json"])["analyses"][0])
        for name, each in outcomes.items()
    }


def table(data, sheet, first_heading=None):
    """The columns of the table whose first heading is given, or else of the one in the first row."""
    rows = sheet_rows(data, sheet)
    heading, *rest = rows[[row[0] for row in rows].index(first_heading) if first_heading else 0 :]
    lines = rest[: next((at for at, row in enumerate(rest) if not any(each is not None for each in row[1:])), None)]
    return {name: [line[at] for line in lines] for at, name in enumerate(heading) if name}


def test_todays_decisions_and_the_swap_set(reports):
    data, figures = reports["today"]
    rows = table(data, "Decisions")
    assert rows["Today's decision"] == ["Act" if p >= 0.5 else "Do not act" for p in rows["Probability"]]
    assert rows["Differs from today"] == ["Yes" if 0.2 <= p < 0.5 else "No" for p in rows["Probability"]]
    moves = table(data, "Against today", "From today's decision to ours")
    assert moves["Cases"] == [figures["swap"]["now_acted"]] == [rows["Differs from today"].count("Yes")]
    assert moves["Saving"] == [figures["evidence"]["saving_on_current"]["amount"]]
    assert table(data, "Against today", "Policy")["Cases: Act"][1] == figures["positive"]


def test_groups_agree_with_the_json_and_small_ones_are_not_named(reports):
    data, figures = reports["today"]
    groups = table(data, "Groups", "Region")
    for name in ("North", "=South"):
        at, wanted = groups["Region"].index(name), figures["groups"]["Region"][name]
        assert (groups["Cases"][at], groups["Cases: Act"][at]) == (wanted["cases"], wanted["positive"])
        assert groups["Expected cost"][at] == pytest.approx(wanted["expected_cost"])
    assert "Isles" not in str(sheet_rows(data, "Groups"))


def test_unfair_outcomes_give_no_realised_total_on_any_sheet(reports):
    data, figures = reports["selective"]
    assert figures["unfair_outcomes"] == "selective"
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    assert not [sheet.title for sheet in book for row in sheet.values if "Realised cost" in row]
    assert summary(data)["Outcomes do not test the rule"]
    assert summary(data)["Saving against today: at worst"] < summary(data)["Saving against today: at best"]
    for name in ("Against today", "Segments", "Groups"):
        assert "do not test the rule" in book[name]["A2"].value


def test_rows_of_several_cases_add_up_and_give_a_strategy_table(reports):
    data, figures = reports["grades"]
    assert (summary(data)["Cases"], summary(data)["Cases: Act"]) == (1000, 200)
    assert sum(table(data, "Decisions")["Expected cost of all its cases"]) == pytest.approx(figures["expected_cost"])
    strategy = table(data, "Strategy", "Cut-off")
    at = strategy["Note"].index("This rule")
    assert (strategy["Band"][at], strategy["Share: Do not act"][at]) == ("C", 0.8)
    assert strategy["Event rate: Do not act"][at] == 42 / 800


def test_a_limit_splits_a_row(reports):
    data, _ = reports["split"]
    assert table(data, "Decisions")["Cases: Act"] == [0, 0, 30, 50]
    work = table(data, "Work list")
    assert (work["Case"], work["Rank"], work["Cases to take"]) == (["D", "C"], [1, 51], [50, 30])


def test_a_raw_score_has_its_cut_off_and_no_flattering_cost(reports):
    data, figures = reports["score"]
    found, rows = summary(data), table(data, "Decisions")
    assert found["Cut-off on the score"] == figures["score_cut_off"] and "Realised cost" not in found
    assert found["Cross-validated cost"] == pytest.approx(figures["cross_validated_cost"])
    assert [each == "Act" for each in rows["Decision"]] == [each <= figures["score_cut_off"] for each in rows["Points"]]
    assert sorted(set(rows["Probability from the score"])) == pytest.approx(
        table(data, "Scores", "From score")["Probability"]
    )


def test_a_budget_gives_a_work_list_with_its_spend(reports):
    data, figures = reports["budget"]
    work, found = table(data, "Work list"), summary(data)
    assert len(work["Case"]) == figures["positive"] and found["Budget"] == 1000
    assert [work["Spend so far"][-1], found["Spend"]] == pytest.approx([figures["spend"]] * 2)
    assert sum(work["Expected saving"]) == pytest.approx(found["Expected saving of the work list"])
    assert table(data, "Decisions")["Own threshold"] == pytest.approx([0.1] * 400)


def test_a_capacity_on_one_of_several_actions(reports):
    data, figures = reports["review"]
    rows, work = table(data, "Decisions"), table(data, "Work list")
    assert {name: rows["Decision"].count(name) for name in figures["actions"]} == figures["actions"]
    assert {id for id, action in zip(rows["Case ID"], rows["Decision"], strict=True) if action == "Review"} == set(
        work["Case"]
    )
    assert "“Review” would pay, but it is 26th in line for 25 places" in rows["Reason"]


def test_drivers_are_listed_with_their_break_evens(reports):
    data, figures = reports["drivers"]
    drivers = table(data, "Drivers", "Driver")
    assert "the costs follow" in sheet_rows(data, "Drivers")[1][0]
    found = dict(
        zip(
            drivers["Source"], zip(drivers["Driver"], drivers["Value"], drivers["Break-even"], strict=True), strict=True
        )
    )
    assert found == {
        cell: (each["label"], each["value"], pytest.approx(each["break_even"]))
        for cell, each in figures["drivers"].items()
    }


@pytest.mark.parametrize("formula", ["LET(own,[@Amount],own*2)", "[@Typed]"])
def test_drivers_that_cannot_be_carried_over_are_no_inputs(formula):
    heading, *rows = loans(30)
    data = workbook(Inputs=[["Share lost", 0.6]], Cases=[[*heading, "Typed"], *([*row, "1.200,50"] for row in rows)])
    given = {"tp_cost": 0, "fp_cost": 25, "tn_cost": 0, "fn_cost": f"=Inputs!B1*{formula}"}
    results = built(data, ["xlsx"], settings=given).files["results.xlsx"]
    book = openpyxl.load_workbook(io.BytesIO(results))
    assert "do not follow" in book["Drivers"]["A2"].value and book["Drivers"]["B5"].fill.fill_type is None
    assert "Drivers!" not in str(list(book["Decisions"].values))


def test_a_work_list_may_be_empty():
    data = built(workbook(Costs=costs(), Cases=CASES), ["xlsx"], settings={"capacity": 0}).files["results.xlsx"]
    assert table(data, "Work list")["Case"] == []


def test_rows_from_several_sheets_name_their_sheet():
    data = workbook(Costs=costs(), North=CASES, South=[CASES[0], ["D", 0.9, 1]])
    outcome = built(data, ["xlsx"], settings={"cases_range": ["North", "South"]})
    rows = table(outcome.files["results.xlsx"], "Decisions")
    assert (rows["Source sheet"], rows["Source row"]) == (["North"] * 3 + ["South"], [2, 3, 4, 2])


def test_the_reading_has_every_files_hash_and_the_plan():
    cases, finance = workbook(Cases=CASES), workbook(Costs=costs())
    companions = {"costs_file": InputFile("finance.xlsx", finance)}
    outcome = built(cases, ["xlsx"], settings={"costs_file": "finance.xlsx"}, companions=companions)
    data = outcome.files["results.xlsx"]
    assert table(data, "Reading", "Input")["SHA-256"] == [hashlib.sha256(each).hexdigest() for each in (cases, finance)]
    assert table(data, "Reading", "The plan")["The plan"] == list(outcome.plan.values) != []


def test_the_reading_reconciles_outcomes_that_were_joined():
    data = workbook(Costs=costs(), Cases=[row[:2] for row in CASES], Later=[["Case ID", "Outcome"], ["A", 0], ["B", 1]])
    given = {"cases_range": "Cases", "outcomes_range": "Later", "id_column": "Case ID", "outcome_column": "Outcome"}
    joined = table(built(data, ["xlsx"], settings=given).files["results.xlsx"], "Reading", "Outcomes by id")
    assert joined["Outcomes by id"] == ["2", "1", "0"]


def test_many_actions_are_values():
    actions = {f"Tier {k}": [(9 - k) ** 2, k**2] for k in range(9)}
    data = built(workbook(Cases=CASES), ["xlsx"], settings={"actions": actions}).files["results.xlsx"]
    assert table(data, "Decisions")["Decision"] == ["Tier 1", "Tier 2", "Tier 5"]
    assert "more than 8 actions" in summary(data)["Follows the Costs sheet"]


def test_the_starter_does_not_rename_typed_money():
    book = openpyxl.load_workbook(io.BytesIO(starter_workbook()))
    assert [len(sheet.data_validations.dataValidation) for sheet in book] == [3, 2, 1]
    for row in range(2, 6):
        book["Costs"].cell(row, 2).value = f"${book['Costs'].cell(row, 2).value}"
    book.save(data := io.BytesIO())
    results = json.loads(built(data.getvalue(), ["json"]).files["results.json"])
    assert (results["status"], results["currency"]) == ("ok", "$")


def test_every_kind_of_workbook_keeps_to_the_schemas(reports, tmp_path):
    validator = OpenXmlValidator()
    for name in ("selective", "split", "drivers"):
        (path := tmp_path / f"{name}.xlsx").write_bytes(reports[name][0])
        assert validator.validate(path).errors == []
