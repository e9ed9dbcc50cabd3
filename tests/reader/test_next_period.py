"""The next file of a series is read by the last plan: roles carry over, and values and row counts do not."""

from readings import CASES, COSTS, FN, IDS, MATRIX, P, Y, matrices, read, scores, table
from workbooks import settings, workbook

JANUARY = {"Costs": COSTS, "Cases": CASES}
NOISE = [0.5, 0.25, 0.75, 0.1, 0.95, 0.3]


def next_period(february, january=JANUARY, answers=None):
    last = read(workbook(**january), overrides=answers or {})
    assert not last.refused
    return read(workbook(**(january | february)), last_plan=last.plan)


def asked(study):
    return [each.question.setting for each in study.findings if each.severity == "error"]


def warned(study):
    return " ".join(each.message for each in study.findings if each.severity == "warning")


def test_an_answer_is_given_once():
    january = {"Costs": COSTS, "Cases": table({"ID": IDS, "xgb": P, "Outcome": Y})}
    study = next_period({}, january, {"probability_column": "xgb"})
    third = read(workbook(**january), last_plan=study.plan)
    assert scores(study) == scores(third) == [P, Y]


def test_a_new_column_takes_over_no_role():
    january = {"Costs": COSTS, "Cases": table({"ID": IDS, "Score": P, "Outcome": Y})}
    february = table({"ID": IDS, "Email open probability": NOISE, "Score": P, "Outcome": Y})
    study = next_period({"Cases": february}, january)
    assert scores(study) == [P, Y]
    assert "Email open probability" in warned(study)


def test_a_saved_range_drops_no_new_rows():
    study = next_period({"Cases": [*CASES, ["C-107", 0.5, 1]]}, answers={"cases_range": "Cases!A1:C7"})
    assert scores(study) == [[*P, 0.5], [*Y, 1]]


def test_the_workbooks_new_capacity_outranks_the_saved_one():
    study = next_period({"Settings": settings(Capacity=4)}, answers={"capacity": 3})
    assert study.settings.capacity.amount == 4


def test_a_capacity_that_was_a_cell_follows_the_cell():
    january = JANUARY | {"Notes": [["Max visits", 3]]}
    study = next_period({"Notes": [["Team", "North"], ["Max visits", 4]]}, january, {"capacity": "=Notes!B1"})
    assert study.settings.capacity.amount == 4


def test_a_typed_figure_is_carried_over_with_a_warning():
    study = next_period({}, answers={"capacity": 3})
    assert study.settings.capacity.amount == 3
    assert "Capacity is 3" in warned(study)


def test_a_typed_capacity_does_not_outlive_a_limit_in_the_workbook():
    january = JANUARY | {"Notes": [["Max visits", 3]]}
    assert asked(next_period({"Notes": [["Max visits", 4]]}, january, {"capacity": 3})) == ["capacity"]
    assert asked(next_period({}, january, {"capacity": 3})) == []


def test_costs_are_this_periods():
    study = next_period({"Costs": [["Agreed"], [], *COSTS[:3], [FN, 300], COSTS[4]]})
    assert matrices(study) == [(20, 90, 300, 5)]


def test_a_new_table_of_costs_takes_no_place():
    study = next_period({"Proposal": [[label, amount if label == "Outcome" else 1] for label, amount in COSTS]})
    assert matrices(study) == [MATRIX]
    assert "Proposal" in warned(study)


def test_a_new_sheet_of_cases_takes_no_place():
    study = next_period({"Validation": table({"Case ID": IDS, "Probability": NOISE, "Outcome": Y})})
    assert scores(study) == [P, Y]
    assert "Validation" in warned(study)


def test_a_heading_may_bear_the_new_date():
    january = {"Costs": COSTS, "Cases": table({"ID": IDS, "Probability Jan 2027": NOISE, "Outcome": Y})}
    study = next_period({"Cases": table({"ID": IDS, "Probability Feb 2027": P, "Outcome": Y})}, january)
    assert scores(study) == [P, Y]


def test_a_role_that_has_gone_to_another_column_is_a_question():
    study = next_period({"Cases": table({"Case ID": IDS, "Risk score": P, "Outcome": Y})})
    assert asked(study) == ["probability_column"]


def test_outcomes_that_arrive_later_are_taken_in():
    january = {"Costs": COSTS, "Cases": table({"Case ID": IDS, "Probability": P})}
    assert scores(next_period({"Cases": CASES}, january)) == [P, Y]


def test_a_column_that_was_left_before_is_not_raised_again():
    january = {"Costs": COSTS, "Cases": table({"ID": IDS, "Probability A": P, "Probability B": NOISE, "Outcome": Y})}
    study = next_period({}, january, {"probability_column": "Probability A"})
    assert (scores(study), warned(study)) == ([P, Y], "")


def test_no_limit_holds_until_the_workbook_mentions_a_new_one():
    january, answer = JANUARY | {"Notes": [["Max visits", 3]]}, {"capacity": "none"}
    assert asked(next_period({}, january, answer)) == []
    assert asked(next_period({"Notes": [["We can call at most 2 customers."]]}, january, answer)) == ["capacity"]


def more_cases(letter):
    return [[f"{letter}-{row}", p, y] for row, (p, y) in enumerate(zip(P, Y, strict=True))]


def test_a_new_sheet_that_goes_on_with_the_cases_is_a_question():
    assert asked(next_period({"More": more_cases("D")})) == ["cases_range"]


def test_a_sheet_that_went_on_with_the_cases_does_so_again():
    january = JANUARY | {"More": more_cases("D")}
    take_in, leave_out = read(workbook(**january)).findings[0].question.options
    assert scores(next_period({"More": more_cases("D")[:3]}, january, take_in.settings))[0] == P + P[:3]
    assert scores(next_period({}, january, leave_out.settings))[0] == P
    assert asked(next_period({"Yet more": more_cases("E")}, january, take_in.settings)) == ["cases_range"]


def test_bands_of_goods_and_bads_are_read_again():
    bands = table({"Band": ["A", "B", "C"], "Goods": [900, 400, 100], "Bads": [10, 40, 90]})
    study = next_period({}, {"Costs": COSTS, "Scorecard": bands})
    assert (asked(study), study.cases.counts.sum()) == ([], 1540)
