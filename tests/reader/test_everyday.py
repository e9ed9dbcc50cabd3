"""Workbooks in an analyst's own words, with the analyst's own working, and the traps that they hold."""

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
    Y,
    accepted,
    confusions,
    edited,
    errors,
    figures,
    matrices,
    read,
    scores,
    table,
)  # fmt: skip
from workbooks import workbook

USUAL = ([MATRIX], [P, Y], [])


def listed(*labels, heading="Cost", amounts=MATRIX):
    return table({"What happens": labels, heading: amounts})


def likeliest(sheets, settings=None):
    """The figures after the first choice of each question, which is asked in one round."""
    answers = dict(settings or {})
    for finding in errors(sheets, settings):
        answers |= finding.question.options[0].settings
    return figures(sheets, answers)


@pytest.mark.parametrize(
    "labels",
    [
        ("Fraud we stop", "Genuine order blocked", "Fraud we let through", "Genuine order let through"),
        ("Inspected, faulty", "Inspected, not faulty", "Not inspected, faulty", "Not inspected, not faulty"),
        (
            "Trimmed, tree would have hit the line",
            "Trimmed, no threat",
            "Deferred, tree hits the line",
            "Deferred, no contact",
        ),
    ],
)
def test_four_amounts_in_plain_words_are_a_matter_of_which_is_which(labels):
    assert likeliest({"Costs": listed(*labels), "Cases": CASES}) == USUAL


def test_labels_that_say_nothing_are_asked_about_and_never_guessed():
    sheets = {"Costs": listed("Route A", "Route B", "Route C", "Route D"), "Cases": CASES}
    assert {each.question.setting for each in errors(sheets)} <= {"fn_cost", "fp_cost"}
    assert errors(sheets)


def test_counts_and_costs_under_the_same_plain_labels():
    labels = ("Sent up, a complaint", "Sent up, routine", "Kept back, a complaint", "Kept back, routine")
    rows = [["Volumes"], *listed(*labels, amounts=(56, 7, 9, 42))[1:], [], ["Cost per call"], *listed(*labels)[1:]]
    (finding,) = errors({"Pilot": rows})
    right = {f"{name}_cost": f"=Pilot!B{row}" for row, name in enumerate(("tp", "fp", "fn", "tn"), 8)}
    assert any(right.items() <= option.settings.items() for option in finding.question.options)
    assert confusions(accepted({"Pilot": rows}, right)) == [(56, 7, 9, 42)]


@pytest.mark.parametrize("heading", ["Cost (£000)", "Cost (k€)", "Cost in thousands"])
def test_a_scale_is_applied_once(heading):
    sheets = {"Costs": listed(TP, FP, FN, TN, heading=heading), "Cases": CASES}
    assert figures(sheets)[0] == [tuple(1000 * each for each in MATRIX)]


@pytest.mark.parametrize("unit", ["hours", "EUR per day", "%", "USD"])
def test_amounts_in_different_units_are_not_added_up(unit):
    costs = table({"Outcome": [TP, FP, FN, TN], "Cost": MATRIX, "Unit": ["EUR", unit, "EUR", "EUR"]})
    assert [each.place.sheet for each in errors({"Costs": costs, "Cases": CASES})] == ["Costs"]


def test_a_currency_setting_does_not_rename_typed_dollars():
    costs = listed(TP, FP, FN, TN, amounts=[f"${each}" for each in MATRIX])
    (finding,) = errors({"Costs": costs, "Cases": CASES}, {"currency": "EUR"})
    assert finding.question.setting == "currency"


@pytest.mark.parametrize("is_hidden", [True, False])
def test_hidden_or_struck_costs_are_not_used(is_hidden):
    def edit(book, _):
        sheet = book.get_worksheet_by_name("Costs")
        sheet.write_row(5, 0, [FN, 999], None if is_hidden else book.add_format({"font_strikeout": True}))
        sheet.set_row(5, options={"hidden": is_hidden})

    assert figures(edited(edit)) == USUAL


@pytest.mark.parametrize("rows", [5, 150])
def test_a_sweep_of_cut_offs_is_no_rival_input(rows):
    def edit(book, _):
        sheet = book.add_worksheet("Sweep")
        sheet.write_row(0, 0, ["Cut-off", "TP", "FP", "FN", "TN"])
        for row in range(1, rows + 1):
            sheet.write(row, 0, row / rows)
            for column, (test, outcome) in enumerate([(">=", 1), (">=", 0), ("<", 1), ("<", 0)], 1):
                formula = f'=COUNTIFS(Cases!B:B,"{test}"&A{row + 1},Cases!C:C,{outcome})'
                sheet.write_formula(row, column, formula, None, column)

    assert figures(edited(edit)) == USUAL


def test_a_column_worked_out_from_the_scores_is_no_other_model():
    def edit(_, sheet):
        sheet.write(0, 3, "Likelihood")
        for row, (p, y) in enumerate(zip(P, Y, strict=True), 1):
            sheet.write_formula(row, 3, f"=IF(C{row + 1}=1,B{row + 1},1-B{row + 1})", None, p if y else 1 - p)

    assert figures(edited(edit)) == USUAL


def test_bands_stand_for_their_cases():
    bands = table({"Band": ["A", "B", "C"], "Probability": [0.1, 0.4, 0.8], "Number of customers": [500, 120, 30]})
    study = accepted({"Costs": COSTS, "Cases": bands}, {"count_column": "Number of customers"})
    assert study.cases.counts.tolist() == [500, 120, 30]
    assert likeliest({"Costs": COSTS, "Cases": bands})[1][0] == [0.1, 0.4, 0.8]


def test_a_table_pasted_twice_is_a_question():
    sheets = {"Costs": COSTS, "Cases": [*CASES, *CASES[1:]]}
    assert [each.question.setting for each in errors(sheets)] == ["repeated_rows"]
    assert figures(sheets, {"repeated_rows": "once"}) == USUAL
    assert figures(sheets, {"repeated_rows": "each"})[1] == [P * 2, Y * 2]


def test_cases_that_go_on_in_another_sheet_are_a_question():
    sheets = {
        "Costs": COSTS,
        "Cases": CASES,
        "Cases (2)": [[f"D-{row}", p, y] for row, (p, y) in enumerate(zip(P, Y, strict=True))],
    }
    assert errors(sheets)
    assert likeliest(sheets)[1] == [P * 2, Y * 2]


def test_outcomes_on_another_sheet_are_joined_by_id():
    sheets = {
        "Costs": COSTS,
        "Scores": table({"Case ID": IDS, "Probability": P}),
        "Results": table({"Case ID": IDS[::-1], "Outcome": Y[::-1]}),
    }
    assert figures(sheets) == USUAL


def test_outcomes_that_run_against_the_scores_are_a_question():
    rows = [[f"C-{row}", row / 100, int(row < 40)] for row in range(1, 100)]
    sheets = {"Costs": COSTS, "Cases": [CASES[0], *rows]}
    assert [each.question.setting for each in errors(sheets)] == ["probability_of"]
    assert likeliest(sheets)[1][0][0] == 0.99


def test_equal_scores_run_no_way():
    rows = [[f"C-{row}", 0.3, int(row < 40)] for row in range(100)]
    assert scores(accepted({"Costs": COSTS, "Cases": [CASES[0], *rows]}))[0] == [0.3] * 100


def test_an_export_with_headings_and_no_rows_is_refused():
    study = read(b"Case ID,Probability,Outcome\r\n", {"fp_cost": 90, "fn_cost": 210}, name="march.csv")
    assert [each.code for each in study.findings if each.severity == "error"] == ["no_cases"]


def test_costs_alone_give_the_rule():
    assert matrices(read(workbook(Costs=COSTS))) == [MATRIX]


PLAIN = ("Replaced, dying", "Replaced, not dying", "Not replaced, dying", "Not replaced, not dying")
VOLUMES = (842, 1960, 57, 19_714)


def test_a_second_amount_below_a_plain_list_is_a_question():
    sheets = {"Costs": [*listed(*PLAIN), [], [PLAIN[2], 410]], "Cases": CASES}
    assert "conflicting_values" in [each.code for each in errors(sheets)]


def test_counts_times_costs_are_no_scenario():
    totals = [count * cost for count, cost in zip(VOLUMES, MATRIX, strict=True)]
    rows = [[None, TP, FP, FN, TN], ["Patients", *VOLUMES], ["Cost per patient", *MATRIX], ["Cost", *totals]]
    assert figures({"Audit": rows}) == ([MATRIX], None, [VOLUMES])


def test_units_too_many_for_one_case_are_the_counts():
    rows = table({"Bin": [TP, FP, FN, TN], "Units": VOLUMES, "Unit cost": MATRIX})
    assert figures({"Screen": rows}) == ([MATRIX], None, [VOLUMES])


def test_a_note_of_doubt_settles_no_axis():
    note = ["The slide did not say whether rows are the alarm"]
    counts = [["Confusion counts"], note, [], [None, "Yes", "No"], ["Yes", 41, 27], ["No", 9, 163]]
    assert [each.question.setting for each in errors({"Costs": COSTS, "Trial": counts})] == ["actual_axis"]


def test_a_note_of_doubt_about_the_probability_is_a_question():
    rows = [["Not sure if this is the chance that they come or cancel"], [], *table({"ID": IDS, "Probability": P})]
    assert [each.question.setting for each in errors({"Costs": COSTS, "Cases": rows})] == ["probability_of"]


@pytest.mark.parametrize("years", [("2025 (last year)", "2026"), ("FY25", "FY26 (use these)")])
def test_past_years_costs_are_no_scenario(years):
    costs = table({"Cost": [TP, FP, FN, TN], years[0]: (1, 2, 3, 0), years[1]: MATRIX})
    assert figures({"Costs": costs, "Cases": CASES}) == USUAL


def test_comment_lines_do_not_turn_old_costs_into_counts():
    def grid(tp, fp, fn, tn):
        return [[None, "Cancels", "Stays"], ["Offer", tp, fp], ["No offer", fn, tn]]

    old = [["Last year's costs"], ["# Exported: today"], ["# Source: finance"], *grid(150, 25, 210, 0)]
    assert figures({"Costs": [*old, [], [], ["Current costs (£)"], *grid(*MATRIX)]}) == ([MATRIX], None, [])


def test_not_yet_beside_only_events_is_a_question():
    cases = table({"ID": IDS, "Probability": P, "Outcome": ["Yes" if each else "Not yet" for each in Y]})
    sheets = {"Costs": COSTS, "Cases": cases}
    assert likeliest(sheets) == USUAL
    assert figures(sheets, {"unknown_value": "Not yet"})[1] == [P, [each or -1 for each in Y]]


def test_a_limit_may_be_worded_after_its_number():
    sheets = {"Costs": COSTS, "Cases": CASES, "Notes": [["The van is booked for", 2, "surveys, no more"]]}
    assert [each.question.setting for each in errors(sheets)] == ["capacity"]


def test_a_square_of_whole_numbers_beside_costs_alone_is_a_question():
    tally = [[None, "First: flawed", "First: good"], ["Second: flawed", 56, 7], ["Second: good", 9, 42]]
    assert likeliest({"Costs": COSTS, "Tally": tally}) == ([MATRIX], None, [(56, 7, 9, 42)])


def test_an_outline_of_two_actions_with_two_states_each():
    acting = [["If we swap it"], ["it was failing", 20], ["it was not failing", 90]]
    waiting = [["If we do not swap it"], ["it was failing", 210], ["it was not failing", 5]]
    assert likeliest({"Costs": [*acting, [], *waiting], "Cases": CASES}) == USUAL


def test_four_columns_in_plain_words_are_costs_by_case():
    by_case = {label: [cost + row for row in range(6)] for label, cost in zip(PLAIN, MATRIX, strict=True)}
    sheets = {"Cases": table({"ID": IDS, "Probability": P, **by_case, "Outcome": Y})}
    assert likeliest(sheets)[:2] == ([tuple(by_case.values())], [P, Y])


def test_a_column_that_sums_the_others_is_the_cost_whatever_its_name():
    def edit(book, _):
        sheet = book.get_worksheet_by_name("Costs")
        sheet.write_row(0, 1, ["Tank", "Freshness", "All in"])
        for row, cost in enumerate(MATRIX, 1):
            sheet.write_row(row, 1, [cost - 2, 2])
            sheet.write_formula(row, 3, f"=SUM(B{row + 1}:C{row + 1})", None, cost)

    assert figures(edited(edit)) == USUAL


def test_hours_beside_money_are_a_question_however_they_are_worded():
    units = ["technician hours", "technician hours", "dollars refunded", "dollars"]
    costs = table({"Outcome": [TP, FP, FN, TN], "Cost": MATRIX, "Unit": units})
    assert [each.code for each in errors({"Costs": costs, "Cases": CASES})] == ["mixed_units"]


def test_a_part_of_each_cost_is_no_count():
    costs = table({"Outcome": PLAIN, "EUR": MATRIX, "of which labour": (10, 40, 100, 2)})
    assert likeliest({"Costs": costs, "Cases": CASES}) == USUAL


def test_a_limit_whose_sentence_ends_in_a_unit_is_still_a_question():
    notes = [["Most lifts possible if we get the barge for one week", 2]]
    assert [each.question.setting for each in errors({"Costs": COSTS, "Cases": CASES, "Plan": notes})] == ["capacity"]


def test_amounts_may_stand_before_their_labels():
    assert likeliest({"Costs": table({"Cost": MATRIX, "When": PLAIN}), "Cases": CASES}) == USUAL


def test_numbers_without_labels_are_offered_as_the_costs():
    miss, _ = errors({"Sheet2": [[20, 90], [210, 5]], "Cases": CASES})
    assert "=Sheet2!A2" in miss.question.choices


def test_a_price_and_a_prize_are_one_question():
    profits, prices = [900, 400, 700, 800, 500, 600], [90, 40, 70, 80, 50, 60]
    cases = table({"ID": IDS, "Account profit": profits, "Pitch cost": prices, "Win probability": P})
    assert len(errors({"Pipeline": cases})) == 1
    net = [price - profit for price, profit in zip(prices, profits, strict=True)]
    assert likeliest({"Pipeline": cases})[0] == [(net, prices, 0, 0)]


def test_labels_that_never_name_the_scores_event_are_a_question():
    labels = ("Printed, trays fit", "Printed, trays do not fit", "Rescanned, trays fit", "Rescanned, trays do not fit")
    cases = table({"ID": IDS, "Misfit probability": P})
    (finding,) = errors({"Costs": listed(*labels, amounts=(0, 265, 48, 48)), "Cases": cases})
    assert "=Costs!B3" in finding.question.choices


def test_what_someone_can_do_may_be_a_limit():
    sheets = {"Costs": COSTS, "Cases": CASES, "Plan": [["Stops the truck can make", 2]]}
    assert [each.question.setting for each in errors(sheets)] == ["capacity"]


def test_the_axis_that_repeats_the_scores_heading_is_what_happened():
    grid = [["Profit per block", "Block is flawed", "Block is sound"], ["Buy", -1700, 1250], ["Pass", 0, 0]]
    cases = table({"ID": IDS, "Chance block is sound": P})
    assert figures({"Margins": grid, "Offers": cases})[0] == [(-1250, 1700, 0, 0)]


@pytest.mark.parametrize(("limit", "asked"), [("2 second interviews", ["capacity"]), ("2 hours of calls", [])])
def test_a_limit_in_a_sentence_counts_cases_unless_it_has_a_unit(limit, asked):
    sheets = {"Costs": COSTS, "Cases": CASES, "Plan": [[f"We can do at most {limit}."]]}
    assert [each.question.setting for each in errors(sheets)] == asked


@pytest.mark.parametrize("states", [("Defaults", "Does not default"), ("Silts up", "Stays deep")])
def test_a_corner_in_thousands_for_each_case_scales_the_grid(states):
    grid = [["£000 per case", *states], ["Act now", 20, 90], ["Leave it", 210, 5]]
    cases = table({"ID": IDS, f"Chance that it {states[0].lower()}": P})
    assert likeliest({"Sheet1": grid, "Cases": cases})[0] == [tuple(1000 * each for each in MATRIX)]


def test_a_price_per_thing_shows_which_column_counts_the_things():
    rows = table({"Class": [TP, FP, FN, TN], "Shifts": (26, 91, 7, 171), "€ per shift": MATRIX})
    assert likeliest({"Alarm": rows}) == ([MATRIX], None, [(26, 91, 7, 171)])


def test_the_change_on_last_year_is_no_scenario():
    costs = table(
        {"Cost": [TP, FP, FN, TN], "Last year": (10, 80, 200, 5), "This year": MATRIX, "Change": (10, 10, 10, 0)}
    )
    assert figures({"Costs": costs, "Cases": CASES}) == USUAL


def test_a_column_named_for_the_event_holds_the_states():
    costs = table({"action": ["bench_test"] * 2 + ["resell"] * 2, "hidden_fault": [1, 0, 1, 0], "usd": MATRIX})
    assert likeliest({"unit_costs": costs, "Cases": table({"id": IDS, "p_hidden_fault": P})})[0] == [MATRIX]


@pytest.mark.parametrize(("at", "row"), [(1, [None, "-", "$"]), (2, []), (3, []), (4, [])])
def test_a_row_of_units_or_a_blank_one_does_not_break_a_plain_list(at, row):
    rows = table({"What happened": PLAIN, "Cows": (31, 22, 9, 198), "Cost per cow": MATRIX})
    rows.insert(at, row)
    assert likeliest({"Trial": rows}) == ([MATRIX], None, [(31, 22, 9, 198)])
