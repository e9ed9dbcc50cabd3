"""However the cases are laid out or exported, they are the same cases."""

import pytest
from readings import (
    CASES,
    COSTS,
    IDS,
    NAMES,
    P,
    Y,
    accepted,
    edited,
    errors,
    matrices,
    read,
    scores,
    spelled,
    table,
    turned,
)
from workbooks import workbook

Q = [round(1 - p, 2) for p in P]
PERCENT = [round(100 * p) for p in P]
PREDICTED = [int(p > 0.5) for p in P]
NOISE = [0.5, 0.25, 0.75, 0.1, 0.95, 0.3]
FLAGS = [1, 1, 0, 0, 1, 0]
YES_NO = spelled("Yes", "No")


def read_cases(rows, settings=None):
    return scores(accepted({"Costs": COSTS, "Data": rows}, settings))


def untidy(rows):
    head, *body = rows
    mean = sum(P) / len(P)
    return {
        "tidy": rows,
        "titles": [["Monthly scores"], ["Run by", "Analytics"], [], *rows],
        "title without a gap": [["Probability of default by customer"], *rows],
        "offset": [[], [], *([None, None, *row] for row in rows)],
        "columns reversed": [row[::-1] for row in rows],
        "capitals": [[each.upper() for each in head], *body],
        "gap under the headings": [head, [], *body],
        "wide gap under the headings": [head, [], [], [], *body],
        "rule under the headings": [head, ["-----"] * 3, *body],
        "units row": [head, [None, "0-1", "1 = yes"], *body],
        "dashes for units": [head, [None, "-", "-"], *body],
        "full units row": [head, ["(text)", "(0 to 1)", "(1/0)"], *body],
        "group headings": [["Customer", "Model"], *rows],
        "blank row inside": [head, *body[:3], [], *body[3:]],
        "wide gap inside": [head, *body[:2], *[[]] * 9, *body[2:]],
        "blank rows between all": [each for row in rows for each in (row, [])],
        "repeated headings": [head, *body[:3], [], head, *body[3:]],
        "page breaks": [head, *body[:3], ["Page 1 of 2"], [], head, *body[3:], ["Page 2 of 2"]],
        "total": [*rows, ["Total", sum(P), 2]],
        "total of outcomes": [*rows, ["Total", None, 2]],
        "rounded average": [*rows, [], ["Average", round(mean, 2), 0.33]],
        "statistics": [*rows, ["Mean", mean, None], ["Max", 0.91, 1], ["Min", 0.04, 0], ["Count", 6, 6]],
        "average without a label": [*rows, [None, mean, None]],
        "average on top": [head, ["Average", mean, 1 / 3], *body],
        "sections": [head, ["North"], *body[:3], [], ["South"], *body[3:]],
        "subtotals": [
            *(head, *body[:3], ["North total", sum(P[:3]), 1]),
            *(*body[3:], ["South total", sum(P[3:]), 1], ["Grand total", sum(P), 2]),
        ],
        "notes": [*rows, [], ["Source: scoring run of March"], ["Prepared by", "Analytics"]],
        "row count": [*rows, ["(6 rows affected)"]],
        "figures below": [*rows, [], ["Threshold", 0.3], ["AUC", 0.81]],
        "spacer column": [[row[0], None, *row[1:]] for row in rows],
        "spacer before the outcome": [[*row[:2], None, row[2]] for row in rows],
        "across": turned(rows),
    }


@pytest.mark.parametrize("name", untidy(CASES))
@pytest.mark.parametrize("ids", [IDS, NAMES, range(1, 7)], ids=["codes", "names", "numbers"])
def test_rows(name, ids):
    assert read_cases(untidy(table({"Customer": ids, "Probability": P, "Outcome": Y}))[name]) == [P, Y]


COLUMNS = {
    "scikit-learn": {"y_true": Y, "y_pred": PREDICTED, "y_proba": P},
    "SAS": {"BAD": Y, "P_BAD0": Q, "P_BAD1": P, "I_BAD": PREDICTED},
    "H2O": {"predict": PREDICTED, "p0": Q, "p1": P, "label": Y},
    "KNIME": {"P (Churn=No)": Q, "P (Churn=Yes)": P, "Prediction (Churn)": PREDICTED, "Churn": YES_NO},
    "Azure": {"Actual": spelled(True, False), "Scored Labels": PREDICTED, "Scored Probabilities": P},
    "Alteryx": {"Responded": YES_NO, "Score_No": Q, "Score_Yes": P},
    "tidymodels": {".pred_no": Q, ".pred_yes": P, ".pred_class": PREDICTED, "truth": spelled("yes", "no")},
    "DataRobot": {"bad_1_PREDICTION": P, "bad_0_PREDICTION": Q, "THRESHOLD": [0.5] * 6, "bad": Y},
    "PyCaret": {"target": Y, "prediction_label": PREDICTED, "prediction_score": list(map(max, P, Q))},
    "only the other class": {"P(no)": Q, "Outcome": Y},
    "named classes": {"P(stay)": Q, "P(churn)": P, "Status": spelled("Churned", "Stayed")},
    "German": {"Ausfallwahrscheinlichkeit": [f"{p}".replace(".", ",") for p in P], "Ausfall": spelled("Ja", "Nein")},
    "French": {"Probabilité": [f"{each} %" for each in PERCENT], "Résultat": spelled("Oui", "Non")},
    "Spanish": {"Probabilidad (%)": PERCENT, "Resultado": spelled("Sí", "No")},
    "percent heading": {"Risk %": PERCENT, "Outcome": Y},
    "percent scale": {"Probability (0-100)": PERCENT, "Outcome": Y},
    "event and percent": {"Churn %": PERCENT, "Churned": YES_NO},
    "mixed spellings": {"Probability": ["12%", 0.57, "0.33", " 91 % ", ".04", "68pct"], "Outcome": Y},
    "rates beside": {"Interest rate": NOISE, "Utilisation": NOISE[::-1], "PD": P, "Defaulted": Y},
    "scores beside": {"Credit score": [300, 640, 720, 810, 555, 690], "Probability": P, "Outcome": Y},
    "bands beside": {"Probability band": list("ABCABC"), "Probability": P, "Outcome": Y},
    "the same in percent": {"Probability": P, "Probability (%)": PERCENT, "Outcome": Y},
    "flags beside": {"Newsletter": FLAGS, "Previous default": FLAGS, "Default probability": P, "Default": Y},
    "decision beside": {"Probability": P, "Decision": PREDICTED, "Actual": Y},
    "action taken beside": {"Probability": P, "Actually contacted": FLAGS, "Outcome": Y},
    "actual amount beside": {"Probability": P, "Actual loss": spelled(500, 0), "Outcome": Y},
    "flag on the event beside": {"Fraud probability": P, "Fraud alert": PREDICTED, "Confirmed fraud": Y},
    "opposite outcome": {"Churn probability": P, "Renewed": spelled("No", "Yes")},
    "outcome in words": {"Default probability": P, "Outcome": spelled("Defaulted", "Repaid")},
    "negated outcome": {"Probability": P, "Outcome": spelled("Fraud", "Not fraud")},
    "outcome spelled unevenly": {"Probability": P, "Outcome": ["no", "YES", "N", True, 0, " No "]},
    "outcome as minus one": {"Probability": P, "y": spelled(1, -1)},
    "legend on the outcome": {"Churn probability": P, "Churned (Yes/No)": YES_NO},
    "codes on the outcome": {"Churn probability": P, "Churned (1 = yes, 0 = no)": Y},
    "codes that name the opposite": {"Default probability": P, "Outcome (1 = repaid, 0 = default)": spelled(0, 1)},
    "codes that name the event": {"Default probability": P, "Outcome (0 = repaid, 1 = default)": Y},
    "legend on the probability": {"Churn probability (0-100)": PERCENT, "Churned": Y},
    "version on the probability": {"Churn probability v2.0": P, "Churned": Y},
    "unit on the probability": {"Probability (n)": P, "Outcome": Y},
    "no unit on the probability": {"Churn probability (-)": P, "Churned": Y},
    "probability of a loss": {"Loss probability": P, "Loss": Y},
    "outcome in other words": {"Probability of readmission": P, "Readmitted within 30 days": YES_NO},
    "outcome unrelated in wording": {"Probability of default": P, "Actual status": spelled("Default", "No default")},
    "outcome with a result": {"P(pass)": P, "Result": spelled("Pass", "Fail")},
    "outcome of a failure": {"Failure probability": P, "Inspection result": spelled("Fail", "Pass")},
    "outcome good or bad": {"PD": P, "Outcome": spelled("Bad", "Good")},
    "no-show": {"No-show probability": P, "Attended": spelled("No", "Yes")},
    "non-payment": {"Probability of non-payment": P, "Paid": spelled("No", "Yes")},
    "non-compliance": {"Probability of non-compliance": P, "Outcome": spelled("Non-compliant", "Compliant")},
    "outcome code and word": {"Probability": P, "Outcome": spelled("1 - Yes", "0 - No")},
    "predicted and actual class": {"Probability": P, "Predicted class": PREDICTED, "Actual class": Y},
    "predicted outcome": {"Probability": P, "Predicted outcome": PREDICTED, "Outcome": Y},
    "class probabilities": {"Prob class 0": Q, "Prob class 1": P, "Target": Y},
    "bounds beside": {"Probability": P, "Probability lower": NOISE, "Probability upper": NOISE, "Outcome": Y},
    "odd headings beside": {"P value": NOISE, "P/E": NOISE, "PR agency": list("ABCABC"), "Probability": P, "y": Y},
    "test result beside": {"Rapid test result": FLAGS, "Probability of infection": P, "Infected": Y},
    "outcome as a question": {"Probability of late payment": P, "Paid late?": YES_NO},
    "probability of a missed payment": {"Probability of missed payment": P, "Missed payment": YES_NO},
}


@pytest.mark.parametrize("name", COLUMNS)
def test_columns(name):
    assert read_cases(table({"ID": IDS, **COLUMNS[name]})) == [P, Y]


@pytest.mark.parametrize("name", ["Max Weber", "Media Markt", "Seguros Total", "MIN-104", "Miss Jones", "Page & Sons"])
@pytest.mark.parametrize("others", [["Ann", "Bo", "Cy", "Di"], IDS[:4]])
def test_no_case_is_dropped_for_its_name(name, others):
    p = [0.1, 0.3, 0.25 if "Total" in name else 0.2, 0.7, 0.9]
    assert read_cases(table({"Customer": [*others[:2], name, *others[2:]], "Probability": p}))[0] == p


def test_a_bare_column_of_probabilities():
    assert read_cases(table({"p": P})) == [P, [-1] * 6]


def test_headings_without_cases_are_a_warning():
    study = accepted({"Costs": COSTS, "Cases": CASES[:1]})
    assert [(each.code, each.severity, each.place.cell) for each in study.findings] == [("no_cases", "warning", "B1")]


def test_a_single_case():
    assert read_cases([["Customer", "Probability"], ["A", 0.3]]) == [[0.3], [-1]]


@pytest.mark.parametrize("headings", [("Champion probability", "Challenger probability"), ("p_logit", "p_forest")])
def test_several_probabilities_are_several_models(headings):
    assert read_cases(table({"ID": IDS, headings[0]: P, headings[1]: NOISE, "Outcome": Y})) == [P, NOISE, Y]


def test_a_group_heading_does_not_make_the_outcome_a_model():
    rows = table({"ID": IDS, "Logistic": P, "Forest": NOISE, "Churned": Y})
    assert read_cases([[None, "Probability of churn"], *rows]) == [P, NOISE, Y]


def test_a_calibration_table_is_not_taken_for_cases():
    deciles = table({"Decile": range(1, 7), "Predicted probability": sorted(P), "Observed rate": sorted(NOISE)})
    assert scores(accepted({"Costs": COSTS, "Cases": CASES, "Calibration": deciles})) == [P, Y]


def test_a_blank_outcome_is_unknown():
    assert read_cases(table({"Probability": P, "Outcome": [None, 1, "pending", 1, "", 0]}))[1] == [-1, 1, -1, 1, -1, 0]


def test_a_percent_format_outranks_the_heading():
    def as_percent(book, sheet):
        sheet.write_column(1, 1, P, book.add_format({"num_format": "0%"}))

    assert scores(accepted(edited(as_percent, table({"ID": IDS, "Probability %": P, "Outcome": Y})))) == [P, Y]


def test_hidden_rows_count_and_are_reported():
    study = accepted(edited(lambda book, sheet: sheet.set_row(2, options={"hidden": True})))
    assert scores(study) == [P, Y]
    assert study.tables[-1].hidden_rows == 1


def test_rows_found_are_used_or_left_out_with_a_reason():
    reading = accepted({"Costs": COSTS, "Cases": [*CASES[:3], [], *CASES[3:], ["Total", sum(P)]]}).tables[-1]
    assert (reading.rows_found, reading.rows_used) == (8, 6)
    assert {each.reason: each.first_rows for each in reading.left_out} == {"blank": (3,), "total or average": (8,)}


def test_repeated_ids_are_a_warning():
    study = accepted({"Costs": COSTS, "Cases": [*CASES, [IDS[0], 0.5, 1]]})
    assert len(study.cases) == 7
    assert [(each.code, each.severity, each.place.cell) for each in study.findings] == [
        ("repeated_ids", "warning", "A8")
    ]


def test_names_are_not_taken_for_ids():
    assert accepted({"Costs": COSTS, "Cases": table({"Name": NAMES, "Probability": P})}).cases.ids is None


def test_added_words_are_understood():
    rows = table({"ID": IDS, "Kans": P, "Uitkomst": spelled("wel", "nee")})
    words = {"probability": "kans", "outcome": "uitkomst", "yes": "wel", "no": "nee"}
    assert read_cases(rows, {f"Words for {concept}": word for concept, word in words.items()}) == [P, Y]


@pytest.mark.parametrize(
    ("probability", "outcome"),
    [("Damage probability", "Damage found"), ("Propensity to buy", "Bought"), ("Write-off probability", "Written off")],
)
def test_the_outcome_may_be_another_form_of_the_events_word(probability, outcome):
    rows = [["Case ID", probability, outcome], *map(list, zip(IDS, P, YES_NO, strict=True))]
    assert read_cases(rows) == read_cases(CASES)


def test_an_unexplained_flag_that_follows_the_scores_is_a_question():
    lines = [[f"C{k}", k / 20, "Yes" if k in (7, 11, 14, 16, 17, 19) else "No"] for k in range(20)]
    data = workbook(Costs=COSTS, Cases=[["Case ID", "Probability", "Capsized"], *lines])
    assert read(data).findings[0].question.choices == ("Capsized", "none")
    assert read(data, {"outcome_column": "Capsized"}).cases.outcomes.sum() == 6


def test_a_column_of_other_events_gives_way_to_the_one_that_is_predicted():
    rows = [
        ["Case ID", "Event", "Fraud probability", "is_fraud"],
        *map(list, zip(IDS, spelled("Final", "Tour")[::-1], P, Y, strict=True)),
    ]
    assert read_cases(rows) == read_cases(CASES)


@pytest.mark.parametrize("unmarked", [None, "-", " "])
@pytest.mark.parametrize("mark", [1, "Yes", "x", "X", "✓", "Fraud"])
def test_unmarked_outcomes_are_unknown_unless_a_setting_says_otherwise(mark, unmarked):
    rows = table({"Case ID": IDS, "Fraud probability": P, "Fraud": spelled(mark, unmarked)})
    assert read_cases(rows) == [P, spelled(1, -1)]
    assert read_cases(rows, {"blank_outcome": "no event"}) == [P, Y]


@pytest.mark.parametrize(
    ("cells", "outcomes"),
    [([None] * 6, [-1] * 6), ([1, "pending", None, 1, None, 0], [1, -1, 0, 1, 0, 0])],
    ids=["none has arrived", "one is pending"],
)
def test_the_blank_outcome_setting_invents_no_outcome_that_is_yet_to_come(cells, outcomes):
    rows = table({"Case ID": IDS, "Probability": P, "Outcome": cells})
    assert read_cases(rows, {"blank_outcome": "no event"}) == [P, outcomes]


GRID = [["Cost", "Donates", "Does not donate"], ["Mail", 1, 2], ["Do not mail", 9, 0]]


@pytest.mark.parametrize("heading", ["Donated", "Donation", "Donor", "Gave"])
def test_another_form_of_the_events_word_is_not_its_opposite(heading):
    rows = table({"Case ID": IDS, "Likelihood": P, heading: YES_NO})
    assert scores(accepted({"Costs": GRID, "Data": rows})) == [P, Y]


@pytest.mark.parametrize(
    ("score", "outcome"), [("Probability", "Did not donate"), ("Probability of not donating", "Donated")]
)
def test_a_reversal_that_the_data_contradict_is_a_question(score, outcome):
    rising = [(k / 60) ** 1.1 for k in range(60)]
    contradicting = table({score: rising, outcome: ["Yes" if p > 0.5 else "No" for p in rising]})
    agreeing = table({score: rising, outcome: ["No" if p > 0.5 else "Yes" for p in rising]})
    assert [each.question.setting for each in errors({"Costs": GRID, "Data": contradicting})] == ["probability_of"]
    assert not errors({"Costs": GRID, "Data": agreeing})


@pytest.mark.parametrize(
    "models", [("PD champion", "PD challenger"), ("Bureau model probability", "Branch model probability")]
)
def test_the_names_of_models_are_not_taken_for_the_event(models):
    costs = [["Profit", "Defaults", "Repays"], ["Decline", 0, 0], ["Approve", -2600, 640]]
    study = accepted({"Costs": costs, "Data": table({"ID": IDS, models[0]: P, models[1]: NOISE, "Default flag": Y})})
    assert (matrices(study), scores(study)) == ([(0, 0, 2600, -640)], [P, NOISE, Y])


def test_non_compliance_is_the_event_where_it_has_the_probability():
    costs = [["Cost", "Non-compliant", "Compliant"], ["Inspect", 9, 3], ["Do not inspect", 32, 0]]
    rows = table({"ID": IDS, "Probability non-compliant": P, "Result": spelled("Non-compliant", "Compliant")})
    study = accepted({"Costs": costs, "Data": rows})
    assert (matrices(study), scores(study)) == ([(9, 3, 32, 0)], [P, Y])


def inspections(event, other):
    return [["Cost", other, event], ["Inspect", 2, 1], ["Do not inspect", 0, 9]]


@pytest.mark.parametrize(
    ("event", "other", "score", "outcome", "cells"),
    [
        ("Insolvent", "Solvent", "Probability of insolvency", "Insolvency", YES_NO),
        ("Inactive", "Active", "Probability inactive", "Still active", spelled("No", "Yes")),
        ("Defective", "Good", "P(defect)", "Defect-free", spelled("No", "Yes")),
        ("Fraud", "Genuine", "Fraud score", "Fraud ruled out", spelled("No", "Yes")),
        ("Slips", "Does not slip", "Risk", "Slipped", YES_NO),
        ("Unsafe", "Safe", "Risk", "Found unsafe", YES_NO),
    ],
)
def test_the_event_and_its_outcomes_keep_their_direction(event, other, score, outcome, cells):
    study = accepted({"Costs": inspections(event, other), "Data": table({"ID": IDS, score: P, outcome: cells})})
    assert (matrices(study), scores(study)) == ([(1, 2, 9, 0)], [P, Y])


@pytest.mark.parametrize("states", [("Unstable", "Stable"), ("Not compliant", "Compliant")])
def test_a_bare_risk_is_not_taken_for_that_of_the_cheaper_state(states):
    (error,) = errors({"Costs": inspections(*states), "Data": table({"ID": IDS, "Risk": P})})
    assert error.question.setting == "event"


def test_what_was_found_is_the_outcome_and_a_tariff_code_is_no_id():
    codes = ["0114", "0524", "0153", "0990", "0114", "0547"]
    study = accepted(
        {
            "Costs": COSTS,
            "Data": table({"MRN": IDS, "HS code": codes, "Contraband risk": P, "Contraband found": YES_NO}),
        }
    )
    assert (scores(study), study.cases.ids.heading) == ([P, Y], "MRN")


@pytest.mark.parametrize("heading", ["Email confirmed", "Receipt found", "Previous fraud confirmed"])
def test_something_else_that_was_confirmed_is_not_the_outcome(heading):
    assert read_cases(table({"ID": IDS, heading: YES_NO, "Fraud probability": P})) == [P, [-1] * 6]


def test_what_was_confirmed_after_the_scores_and_follows_them_is_the_outcome():
    outcomes = [0, 1, 1, 1, 0, 0]
    assert read_cases(table({"ID": IDS, "Probability": P, "Confirmed abuse": outcomes})) == [P, outcomes]


@pytest.mark.parametrize("text", ["Not returned yet", "Result pending", "In progress", "noch offen", "Awaiting lab"])
def test_an_outcome_that_is_yet_to_come_is_unknown(text):
    assert read_cases(table({"ID": IDS, "Probability": P, "Outcome": [text, *YES_NO[1:]]})) == [P, [-1, *Y[1:]]]


@pytest.mark.parametrize("heading", ["Risk score (1-25)", "Score (0 to 999)"])
def test_a_score_with_its_range_in_the_heading_is_never_taken_for_percentages(heading):
    rows = table({"Asset": IDS, heading: [15, 2, 12, 8, 6, 1], "Failed": Y})
    (error,) = errors({"Costs": COSTS, "Data": rows})
    assert error.question.choices == ("score",)
