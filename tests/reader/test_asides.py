"""What stands beside the costs: units, remarks and limits."""

from fractions import Fraction

import pytest
from readings import (
    CASES,
    COSTS,
    FN,
    FP,
    IDS,
    MATRIX,
    TN,
    TP,
    P,
    accepted,
    edited,
    errors,
    matrices,
    read,
    spelled,
    table,
)
from workbooks import workbook


def with_column(heading, *cells):
    return [[*row, cell] for row, cell in zip(COSTS, [heading, *cells], strict=True)]


def warnings(study):
    return [each for each in study.findings if each.severity == "warning"]


@pytest.mark.parametrize("heading", ["Currency", "Unit", None])
@pytest.mark.parametrize("units", [("EUR", "SEK"), ("€", "SEK"), ("$", "EUR"), ("£", "€")])
def test_a_column_of_different_currencies_is_refused(heading, units):
    usual, odd = units
    (error,) = errors({"Costs": with_column(heading, usual, usual, odd, usual)})
    assert error.code == "mixed_currencies"


@pytest.mark.parametrize("units", [("EUR", "EUR"), ("€", "EUR"), ("$", "CAD")])
def test_one_currency_may_be_spelled_in_two_ways(units):
    study = accepted({"Costs": with_column("Currency", *units, *units)})
    assert (matrices(study), study.terms.currency) == ([MATRIX], units[0])


def test_cell_formats_in_different_currencies_are_refused():
    def edit(book, _):
        for row, sign in ((2, "€"), (3, "£")):
            book.worksheets()[0].write(row, 1, COSTS[row][1], book.add_format({"num_format": f"[${sign}-x]#,##0"}))

    assert [each.code for each in errors(edited(edit))] == ["mixed_currencies"]


@pytest.mark.parametrize("thousands", ["£000", "£k", "£ thousands"])
def test_a_unit_scales_its_own_row(thousands):
    assert matrices(accepted({"Costs": with_column("Unit", "£", "£", thousands, "£")})) == [(20, 90, 210_000, 5)]


@pytest.mark.parametrize("unit", ["£000", "£'000", "$ 000", "k€", "000 €", "(000)"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda unit: [[unit], [], *COSTS],
        lambda unit: [["Units", unit], [], *COSTS],
        lambda unit: [*COSTS, ["Unit", unit]],
        lambda unit: [[unit, "Actual yes", "Actual no"], ["Predicted yes", 20, 90], ["Predicted no", 210, 5]],
        lambda unit: [["Scenario", TP, FP, FN, TN, "Unit"], ["Base", *MATRIX, unit]],
    ],
    ids=["title", "labelled above", "labelled below", "corner", "beside a scenario"],
)
def test_thousands_are_seen_wherever_the_unit_stands(layout, unit):
    assert matrices(accepted({"Costs": layout(unit)})) == [tuple(1000 * cost for cost in MATRIX)]


@pytest.mark.parametrize(
    ("rows", "factor"),
    [
        ([*COSTS, [], ["All amounts are shown in thousands of pounds sterling, excluding VAT"]], 1000),
        ([*COSTS, ["Total", 325], ["Current cut-off", 0.4], [], ["Amounts in £000"]], 1000),
        ([["Figures in $m"], [], ["Owner", "Finance"], ["Year", 2027], [], *COSTS], 10**6),
        ([*COSTS, [], ["These costs were measured in a trial with many thousands of our customers"]], 1),
        ([["Sales in $m"], [], ["North", 5], ["South", 7], [], *COSTS], 1),
    ],
)
def test_a_sentence_further_off_scales_the_amounts_only_if_it_is_about_them(rows, factor):
    assert matrices(accepted({"Costs": rows})) == [tuple(factor * cost for cost in MATRIX)]


def test_pence_are_converted_only_beside_pounds():
    mixed = with_column("Unit", "pence per message", "p", "£ per message", "pence")
    assert matrices(accepted({"Costs": mixed})) == [(Fraction("0.2"), Fraction("0.9"), 210, Fraction("0.05"))]
    assert matrices(accepted({"Costs": with_column("Unit", *["pence"] * 4)})) == [MATRIX]


@pytest.mark.parametrize(("heading", "unit"), [("Unit", "£ per 1,000"), ("Basis", "per 100 stems")])
def test_a_unit_for_many_cases_is_refused(heading, unit):
    (error,) = errors({"Costs": with_column(heading, "per box", unit, "per box", "per box")})
    assert error.code == "not_per_case"


def test_the_currency_may_come_from_the_cases_cost_columns():
    cases = table({"ID": IDS, "Probability": P, "FP cost (€)": [5] * 6, "FN cost (€)": range(10, 16)})
    assert accepted({"Cases": cases}).terms.currency == "€"


@pytest.mark.parametrize(
    "rows",
    [with_column("Comment", None, "Agreed in May", "Placeholder, ask Finance", None), [*COSTS, [], ["Not agreed yet"]]],
)
def test_a_cost_marked_as_provisional_is_a_question(rows):
    (error,) = errors({"Costs": rows})
    assert error.code == "provisional_cost"
    assert matrices(accepted({"Costs": rows}, error.question.options[0].settings)) == [MATRIX]


def with_notes(*rows):
    return {"Read me": list(rows), "Costs": COSTS, "Cases": CASES}


@pytest.mark.parametrize("label", ["Capacity", "Review capacity", "Team capacity per month"])
def test_a_named_capacity_is_applied_unless_a_setting_says_none(label):
    assert accepted(with_notes([label, 2])).settings.capacity.amount == 2
    study = read(workbook(**with_notes([label, 2])), overrides={"capacity": "none"})
    assert study.settings.capacity is None
    assert [each.overrides for each in study.settings.given] == ["2 ('Read me'!B1)"]


@pytest.mark.parametrize(
    "rows",
    [
        [["Max calls per week", 2]],
        [["Maximum number of home visits this month", 2]],
        [["Máximo de inspecciones al mes", 2]],
        [["Höchstzahl Prüfungen", 2]],
        [["Crew capacity (zones)", 2]],
        [["Mentoring places available", 2]],
        [["Max calls per day", 2]],
        [["Capacity", 2, "per day"]],
        [["Most digs the crews can do this month", 2]],
        [*COSTS, ["Scanner capacity", 2, "containers"]],
        [["In 2027 we can only do 2 inspections a quarter."]],
        [["Max visits", 2], ["Max calls", 2]],
    ],
)
def test_any_other_limit_that_might_bind_is_a_question(rows):
    (error,) = errors(with_notes(*rows))
    first, *_, last = error.question.options
    assert accepted(with_notes(*rows), first.settings).settings.capacity.amount == 2
    assert "the 2 cases" in first.leads_to
    assert accepted(with_notes(*rows), last.settings).settings.capacity is None


@pytest.mark.parametrize(
    "row",
    [
        ["Capacity", 2, "tonnes"],
        ["Max calls per customer", 2],
        ["Max calls", 2, "per customer"],
        ["Max call length", 2],
        ["Max hours per week", 2],
        ["We make up to 2 calls per customer."],
    ],
)
def test_a_limit_on_something_else_is_no_capacity(row):
    assert accepted(with_notes(row)).settings.capacity is None


@pytest.mark.parametrize("typed", ["$2", "2 per day", 1e30])
def test_a_capacity_is_a_number_of_cases(typed):
    (error,) = errors({"Costs": COSTS, "Cases": CASES}, {"capacity": typed})
    assert error.question.setting == "capacity"


def test_a_budget_that_might_bind_is_a_question():
    sheets = with_notes(["Campaign budget", 200], ["Spend per offer", 90])
    (error,) = errors(sheets)
    study = accepted(sheets, error.question.options[0].settings)
    assert (study.settings.budget, study.scenarios[0].spend.value) == (200, 90)
    assert accepted(with_notes(["Training budget", 200_000], ["Spend per offer", 90])).settings.budget is None


@pytest.mark.parametrize("row", [["Max cost of a call", 25], ["Credit limit", 25], ["Offers are worth up to £25"]])
def test_other_limits_are_no_capacity(row):
    assert not warnings(accepted(with_notes(row)))


def test_a_bad_cost_and_a_missing_one_are_reported_together():
    found = errors({"Costs": [COSTS[0], [TP, 2], [FP, "ask"], [FN, 5]]})
    assert sorted(each.code for each in found) == ["missing_cost", "not_a_number"]


def test_two_actions_may_not_share_a_name():
    assert [each.code for each in errors({"Costs": COSTS}, {"positive_action": "do not act"})] == ["bad_setting"]


def test_several_scenarios_may_name_one_column():
    costs = [["Scenario", *(f"{name} cost" for name in (TP, FP, FN, TN))]]
    costs += [["Low", 1, 2, "Amount", 0], ["High", 3, 4, "Amount", 0]]
    amounts = [10, 20, 30, 40, 50, 60]
    study = accepted({"Costs": costs, "Cases": table({"ID": IDS, "Amount": amounts, "Probability": P})})
    assert matrices(study) == [(1, 2, amounts, 0), (3, 4, amounts, 0)]


def test_without_costs_the_cases_money_columns_are_named():
    found = errors({"Cases": table({"ID": IDS, "Probability": P, "Cost to expedite": range(10, 16)})})
    assert [each.question.choices for each in found] == [("=[@[Cost to expedite]]",)] * 2


@pytest.mark.parametrize(
    "legend",
    [
        "Negative = loss",
        "Losses are shown in brackets",
        "Negative values are costs",
        "Positive = saving; negative = cost.",
    ],
)
def test_a_legend_for_the_sign_says_that_the_rest_are_gains(legend):
    rows = [[legend], [], ["Outcome", "Value"], *([name, -cost] for name, cost in COSTS[1:])]
    assert matrices(accepted({"Sheet": rows})) == [MATRIX]


@pytest.mark.parametrize("headings", [("Qty", "Rate", "Amount"), ("Hours", "Unit cost", "Total cost")])
def test_priced_items_count_with_their_quantities(headings):
    rows = [["Outcome", "Item", *headings], [TP, "Test", 3, 120, 360], [None, "Repair", 1, 1400, 1400]]
    rows += [[FP, "Test", 3, 120, 360], [FN, "Delay", 2, 1500, 3000], [TN, "None", 0, 0, 0]]
    assert matrices(accepted({"Costing": rows})) == [(1760, 360, 3000, 0)]


@pytest.mark.parametrize("saved", [(5, 2, 9, 0), (0, 0, 0, 0)])
def test_totals_are_calculated_whatever_was_saved(saved):
    def edit(book, _):
        sheet = book.worksheets()[0]
        for row, cells in enumerate([["Cost item", TP, FP, FN, TN], ["Staff", 2, 2], ["Parts", 3, None, 9], ["Total"]]):
            sheet.write_row(row, 0, cells)
        sheet.write_row(4, 0, [" ", " "])
        for letter, value in zip("BCDE", saved, strict=True):
            sheet.write_formula(f"{letter}4", f"=SUM({letter}2:{letter}3)", None, value)

    assert matrices(accepted(edited(edit))) == [(5, 2, 9, 0)]


def test_a_column_of_flags_that_is_not_read_is_pointed_out():
    cases = table({"ID": IDS, "Probability": P, "Seen": ["pending", *spelled("Y", "N")[1:]]})
    assert [each.code for each in warnings(accepted({"Costs": COSTS, "Cases": cases}))] == ["no_outcome_column"]


def test_the_currency_may_come_from_a_note_on_the_amounts():
    assert accepted({"Costs": [*COSTS, [], ["Amounts in EUR"]]}).terms.currency == "EUR"


def test_a_number_under_a_currency_heading_may_be_a_cost():
    rows = [["Item", "£"], ["False positive cost", 60], ["False negative cost", 900], ["Diver", 140]]
    assert [each.code for each in errors({"Costs": rows})] == ["unexplained_number"]
