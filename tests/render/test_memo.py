import base64
import io
import json
import re

import pypdfium2
import pytest
from rendered import EXAMPLES, built, html_text, needs_pango, pdf_pages, sheet_rows, summary
from workbooks import CASES, costs, counts, settings, workbook

from reportgen.batch.manifest import past_of
from reportgen.model.job import Period
from reportgen.model.past import Past
from reportgen.model.what_if import Changes
from reportgen.render.workbook.starter import starter_workbook

MANY = [
    ["Case ID", "Probability", "Outcome"],
    *([f"C{k}", (k % 97) / 97, int(k * 31 % 97 < k % 97)] for k in range(400)),
]


@needs_pango
def test_every_output_gives_the_same_headline_figures():
    outcome = built("german_credit")
    (figures,) = json.loads(outcome.files["results.json"])["analyses"]
    assert (figures["threshold_exact"], figures["positive"], figures["realised_cost"]) == ("1/6", 652, 556)
    sheet = summary(outcome.files["results.xlsx"])
    labels = {
        "Threshold": "threshold",
        "Cases: Decline": "positive",
        "Expected cost": "expected_cost",
        "Realised cost": "realised_cost",
    }
    assert {key: sheet[label] for label, key in labels.items()} == {key: figures[key] for key in labels.values()}
    assert sheet["Real saving"] == figures["evidence"]["saving"]["amount"] == 144
    for text in (pdf_pages(outcome)[0], html_text(outcome)):
        for figure in ("652 of 1,000", "16.67%", "Expected cost 546.43", "Real cost 556", "Real saving 144"):
            assert figure in text
    assert "652 of 1,000" in outcome.headline


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.xlsx")))
@needs_pango
def test_each_example_has_a_short_memo_whose_first_page_stands_alone(name):
    outcome = built(name, ["pdf"])
    pages = pdf_pages(outcome)
    assert 2 <= len(pages) <= (4 if len(json.loads(outcome.files["results.json"])["analyses"]) == 1 else 5)
    assert "How sure is this?" in pages[0] and "What to watch" in pages[0]
    assert not re.search(r"\b(TP|FP|FN|TN)\b|(true|false) (positive|negative)", pages[0])
    assert "Approved by" in pages[-1]


@needs_pango
def test_the_voucher_memo_says_that_sending_to_everyone_is_worth_more():
    first = pdf_pages(built("voucher", ["pdf"]))[0]
    for words in (
        "INR 140.45 a customer",
        "for every customer is worth more",
        "INR 15,850",
        "INR 15,450",
        "counted twice",
    ):
        assert words in first
    assert "INR 139.85; the other INR 1.00 is unexplained" in first


def test_the_derivation_uses_the_users_numbers_and_checks_both_thresholds():
    text = html_text(built(workbook(Costs=costs(20, 90, 210, 0)), ["html"]))
    for step in (
        "ΔFN = FN − TP = 210 − 20 = 190",
        "90 / (90 + 190) = 9/28",
        "9/28 × 20 + 19/28 × 90 = 67.50",
        "67.502",
        "67.494",
        "Costs!B4",
    ):
        assert step in text


def test_page_one_says_plainly_when_the_model_loses():
    cases = [MANY[0], *([name, p, 1 - outcome] for name, p, outcome in MANY[1:])]
    outcome = built(workbook(Costs=costs(), Cases=cases), ["html"])
    assert "Do not follow this model: acting on every case did better" in html_text(outcome)
    assert {"model_loses", "forecast_failed", "ranks_backwards"} <= {finding.code for finding in outcome.findings}


@pytest.mark.parametrize(("filled_in", "blank"), [(1, "no event"), (0, "event")])
def test_outcomes_of_one_class_alone_give_no_verdict_and_name_the_setting(filled_in, blank):
    cases = [MANY[0], *([name, p, outcome if outcome == filled_in else None] for name, p, outcome in MANY[1:])]
    data = workbook(Costs=costs(), Cases=cases)
    outcome = built(data, ["html"])
    (warning,) = (finding for finding in outcome.findings if finding.severity == "warning")
    assert f"Blank outcome | {blank}" in warning.fix
    front = html_text(outcome).partition("What to watch")[0]
    assert "There is no verdict on the model" in front
    assert "Forecast saving" in front
    assert "Real cost" not in front

    mended, whole = built(data, [], settings={"blank_outcome": blank}), built(workbook(Costs=costs(), Cases=MANY), [])
    assert len({json.dumps(json.loads(each.files["results.json"])["analyses"]) for each in (mended, whole)}) == 1


TWO_MODELS = [[*MANY[0], "Challenger probability"], *([name, p / 5, outcome, p] for name, p, outcome in MANY[1:])]
SHIFT = {"Training_base_rate": 0.5, "Population_base_rate": 0.1}


def text_of(**sheets):
    return html_text(built(workbook(**sheets), ["html"]))


def test_outcomes_from_another_population_are_left_out_of_the_comparison():
    outcome = built(workbook(Costs=costs(), Cases=TWO_MODELS, Settings=settings(**SHIFT)), ["html", "xlsx"])
    text = html_text(outcome)
    assert "The 2 models cannot be ranked: the outcomes are not known to come from the population" in text
    assert "Decided otherwise Forecast cost Probability 20% or more 0 – 778.06 Challenger" in text
    assert "Real costs are left out: the outcomes are not known" in text
    assert "This is not what the rule is worth in use" in text
    assert "population" in summary(outcome.files["results.xlsx"])["Outcomes do not test the rule"]


def test_page_one_counts_only_the_models_that_were_compared():
    text = text_of(Costs=costs(), Cases=TWO_MODELS, Counts=counts())
    assert "Of the 2 models with probabilities, this page follows the best, “Challenger probability”" in text
    text = text_of(Costs=costs(), Cases=MANY, Counts=counts())
    assert "follows “Probability”. Models known only by their counts are not ranked against it." in text
    unknown = [[name, first, second] for name, first, _, second in TWO_MODELS]
    assert "The 2 models cannot be ranked: no outcomes are known." in text_of(Costs=costs(), Cases=unknown)


def test_cut_offs_say_that_they_act_below_when_segments_do():
    segments = [["Segment", "TP cost", "FP cost", "FN cost", "TN cost"], *([name, 880, -120, 0, 0] for name in "AB")]
    cases = [[*MANY[0], "Segment"], *([*row, "AB"[k % 2]] for k, row in enumerate(MANY[1:]))]
    text = text_of(Costs=segments, Cases=cases)
    assert "the best cut-off was 15.4639% or less, with a gain of 9,120" in text
    assert "A cut-off of 50% or less 24,215" in text
    assert "The best single cut-off, 11.3402% or less, is forecast to cost 0 more" in text


@pytest.mark.parametrize(
    ("cases", "cut_off", "said"),
    [
        (CASES, 0.4, "40%, this rule would have saved 160 on the known outcomes, which are too few to be sure."),
        ([CASES[0], ["A", 0.25, 0]], 0.4, "40%, this rule would have lost 40 on the known outcomes"),
        (CASES, 0.2, "20%, this rule would have saved nothing"),
        ([row[:2] for row in CASES], 0.4, "40%, this rule is forecast to save 10."),
    ],
)
def test_page_one_gives_the_saving_against_the_current_cut_off(cases, cut_off, said):
    text = text_of(Costs=costs(), Cases=cases, Settings=settings(Current_cut_off=cut_off))
    assert f"Against the current cut-off of {said}" in text.partition("How sure is this?")[0]


def test_class_names_are_worded_as_predictions():
    given = settings(Event="Dropped out", Positive_action="Drop out", Negative_action="Stay", Case_name="Applicant")
    text = text_of(Costs=costs(), Cases=CASES, Settings=given)
    assert "Predict “Drop out” for an applicant when" in text
    assert "Predicting “Stay” when “Dropped out” is true" in text


@pytest.mark.parametrize(("capacity", "shown"), [("12.5%", "12,5 %"), (1500, "1.500")])
def test_the_history_shows_stored_fractions_as_figures(capacity, shown):
    rates = {"Training_base_rate": 0.3, "Population_base_rate": 0.037}
    before = built(workbook(Costs=costs(), Cases=MANY, Settings=settings(Capacity=capacity, **rates)), [])
    past = past_of(json.loads(before.files["results.json"])["analyses"][0]["history"], "2026-12")
    data = workbook(Costs=costs(), Cases=MANY, Settings=settings(Locale="de_DE"))
    outcome = built(data, ["html"], period="2027-01", earlier=(Period("2026-12", "", "", None, (past,)),))
    rows = f"Capacity {shown} no limit Training base rate 30 % none Population base rate 3,7 % none"
    assert rows in html_text(outcome)


def test_changes_and_row_counts_follow_the_locale():
    cases = [MANY[0], *([f"C{k}", 0.3, k % 2] for k in range(1200))]
    data = workbook(Costs=costs(fn=160.5), Cases=cases, Settings=settings(Locale="de_DE", Capacity=1100))
    outcome = built(data, ["html", "xlsx"], changes=Changes({"0.0.2": "1.500"}, "12.5%"))
    assert json.loads(outcome.files["results.json"])["analyses"][0]["costs"]["fn"] == 1500
    sheets = " ".join(str(sheet_rows(outcome.files["results.xlsx"], name)) for name in ("Reading", "Costs"))
    for said in ("1.500 instead of 160,5", "instead of 1.100", "1.200 rows found = 1.200 used", "changed from 160,5"):
        assert said in html_text(outcome) and said in sheets


def test_too_few_outcomes_give_no_verdict():
    assert "There is no verdict on the model yet" in html_text(built(workbook(Costs=costs(), Cases=CASES), ["html"]))


@needs_pango
def test_the_most_crowded_memo_for_one_analysis_has_four_pages():
    segments = [
        ["Segment", "TP cost", "FP cost", "FN cost", "TN cost"],
        *([f"Region {k}", -k, 40, 160 + k, 0] for k in range(30)),
    ]
    cases = [[*MANY[0], "Segment"], *([*row, f"Region {k % 30}"] for k, row in enumerate(MANY[1:]))]
    given = settings(
        Capacity=50, Current_cut_off=0.95, Currency="EUR", Paper="Letter", Claimed_expected_cost=5, Author="Risk"
    )
    past = Past(
        "2026-12", "Base", "Probability", "per_case", None, None, 300, 40, 0.4, 900.0, 300, 900.0, 2000.0, 5.0, "worse"
    )
    earlier = (Period("2026-12", "", "", None, (past,)),)
    pages = pdf_pages(
        built(workbook(Costs=segments, Cases=cases, Settings=given), ["pdf"], period="2027-01", earlier=earlier)
    )
    assert len(pages) == 4
    assert "What to watch" in pages[0] and "Since last month" in pages[1]


@needs_pango
def test_very_long_names_stay_on_the_page():
    long = "A name that somebody typed without a thought for the layout " * 3
    given = settings(
        Title=long, Event=long, Positive_action=long, Negative_action="W" * 90, Currency="CHF", Capacity="10%"
    )
    cases = [MANY[0], *([name + "X" * 60, *rest] for name, *rest in MANY[1:])]
    outcome = built(workbook(Costs=costs(-1e6, 3.5e7, 9e8, 0), Cases=cases, Settings=given), ["pdf"])
    with pypdfium2.PdfDocument(outcome.files["report.pdf"]) as pdf:
        assert len(pdf) <= 4
        for page in pdf:
            text = page.get_textpage()
            assert max(text.get_rect(k)[2] for k in range(text.count_rects())) < page.get_width() - 40


@needs_pango
def test_sixty_scenarios_stay_bounded_and_point_to_the_workbook():
    scenarios = [["Scenario", "FP cost", "FN cost"], *([f"Plan {k}", 10 + k, 200] for k in range(60))]
    outcome = built(workbook(Costs=scenarios, Cases=MANY), ["pdf", "html"])
    assert len(pdf_pages(outcome)) <= 5
    assert "The results workbook has all 60 rows" in " ".join(pdf_pages(outcome))
    assert len(outcome.files["report.html"]) < 500_000


@needs_pango
def test_reports_hold_ids_and_none_of_the_other_columns():
    cases = [
        ["Customer name", "Account no", "Address", "Probability"],
        ["Secret Name", "A-1", "9 Hidden Road", 0.3],
        ["Other Name", "A-2", "1 Far Lane", 0.1],
    ]
    outcome = built(workbook(Costs=costs(), Cases=cases))
    for text in (" ".join(pdf_pages(outcome)), html_text(outcome), outcome.files["results.json"].decode()):
        assert "Secret" not in text and "Hidden Road" not in text
    assert "A-1" in html_text(outcome)


@needs_pango
def test_users_text_stays_text():
    markup = '<img src=x onerror=1>"</svg></style>'
    given = settings(
        Title=markup,
        Author=markup,
        Event=markup,
        Positive_action="=<i>Go",
        Negative_action=markup,
        Currency="<i>",
        Case_name="<i>",
    )
    outcome = built(workbook(Costs=costs(), Cases=[CASES[0], ["<i>1", 0.3, 1], ["<i>2", 0.1, 0]], Settings=given))
    page = outcome.files["report.html"].decode()
    assert "<img" not in page and "<i>" not in page
    assert not re.search(r"<script|<link|url\(|@import| src=\"| href=\"[^#]", page)
    assert markup in pdf_pages(outcome)[0]
    assert sheet_rows(outcome.files["results.xlsx"], "Costs")[4][2] == "=<i>Go"


@needs_pango
def test_paper_bookmarks_accent_logo_and_overridden_blocks():
    logo = (
        "data:image/svg+xml;base64,"
        + base64.b64encode(
            b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20"><text y="15">ACME</text></svg>'
        ).decode()
    )
    override = '{% extends "default/report.html" %}{% block audit %}<p>Our own ending</p>{% endblock %}'
    data = workbook(Costs=costs(), Settings=settings(Locale="en_US", Accent_colour="#AA0055"))
    outcome = built(data, ["pdf", "html"], logo=logo, templates={"report.html": override})
    with pypdfium2.PdfDocument(io.BytesIO(outcome.files["report.pdf"])) as pdf:
        assert pdf[0].get_size() == (612, 792)
        assert "The working" in [mark.get_title() for mark in pdf.get_toc()]
    pages = pdf_pages(outcome)
    assert "ACME" in pages[0] and "Our own ending" in pages[-1] and "Audit record" not in pages[-1]
    assert b"#aa0055" in outcome.files["report.html"]


def test_a_memo_from_changed_inputs_says_so():
    text = html_text(built(workbook(Costs=costs(), Cases=CASES), ["html"], changes=Changes({"0.0.2": "40"})))
    assert "the inputs were changed" in text and "changed from 160" in text


def test_a_refused_workbook_gets_a_page_of_its_problems():
    outcome = built(workbook(Costs=costs(fn="lots"), Cases=[*CASES, ["D", 1.7, 0]]))
    assert (outcome.status, set(outcome.files)) == ("refused", {"results.json", "report.html"})
    assert "Costs!B4" in html_text(outcome) and "Cases!B5 holds 1.7" in html_text(outcome)


@pytest.mark.parametrize("example", [False, True])
def test_the_starter_runs_without_a_warning(example):
    outcome = built(starter_workbook(example), ["html"])
    assert (outcome.status, outcome.findings) == ("ok", ())
