"""What the memo says."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest
import situations
from rendered import built, front_text, html_text, says, sheet_rows, summary
from situations import SITUATIONS, drawn, history, loans, reported, with_cases, with_settings
from workbooks import CASES, costs, counts, settings, workbook

from reportgen.engine.analyse import conclude
from reportgen.model.finding import Finding, Option, Question
from reportgen.model.job import InputFile
from reportgen.model.place import Place
from reportgen.model.settings import Capacity, Given
from reportgen.model.study import Join, Study, TableReading
from reportgen.model.what_if import Changes
from reportgen.render.wording import Wording
from reportgen.render.workbook.starter import starter_workbook

MANY = [
    ["Case ID", "Probability", "Outcome"],
    *([f"C{k}", (k % 97) / 97, int(k * 31 % 97 < k % 97)] for k in range(400)),
]
TWO_MODELS = [[*MANY[0], "Challenger probability"], *([name, p / 5, outcome, p] for name, p, outcome in MANY[1:])]


def text_of(**sheets):
    return html_text(built(workbook(**sheets), ["html"]))


def test_page_one_of_german_credit():
    outcome = built("german_credit", ["html"])
    says(
        front_text(outcome),
        "Decline loans whose chance of default is 16.67% or more: 652 of 1,000",
        "Compared with today’s cut-off of 30%, this rule would have saved 24 (in the costs’ units), give or take",
        "so the saving is not proven. This rule is still advised, because it is forecast to be the better of the two.",
        "Of the loans approved under today’s policy, 228 would be declined.",
        "Saving (not proven) 24",
        "Among the 348 approved, the default rate was 9.8%.",
        "Approving a loan that defaults costs 5 times as much as declining a loan that would not default.",
        "Defaults among those declined 224 266",
        "This rule’s past cost 556",
        "Compared with declining every loan, this rule would have saved 144",
        "would do better by only 8 (1.5% of the total)",
    )
    assert "Real" not in html_text(outcome)
    assert outcome.headline.endswith("652 of 1,000. Expected cost 546.")


def test_the_voucher_gives_both_totals_and_presses_neither_choice():
    says(
        front_text(built("voucher", ["html"])),
        "The model does no better than sending the voucher to every customer",
        "following the model brings a gain of INR 15,450",
        "every customer brings a gain of INR 15,850",
        "chance alone could make a gap of up to INR 2,327",
        "either will do for now",
        "Behind by (not proven) INR 400",
        "INR 140.45",
        "counted twice",
        "gives INR 139.85; the other INR 1.00 is unexplained",
    )


@pytest.mark.parametrize(
    ("given", "headline"),
    [
        ((560, 70, 50, 4200), "Follow the model: against doing nothing, it saves 17.79 per case"),
        ((100, 600, 500, 100), "Do not follow this model: acting on every case did better"),
        ((50, 60, 10, 45), "The model may beat acting on every case, but the counts do not prove it"),
        ((2, 1, 1, 3), "Too few cases were counted to judge the model"),
    ],
)
def test_counts_get_the_headline_that_their_evidence_bears(given, headline):
    assert built(workbook(Costs=costs(), Counts=counts(*given)), []).headline.startswith(headline)


@pytest.mark.parametrize(
    ("name", "said", "not_said"),
    [
        (
            "no outcomes",
            [
                "this rule should save",
                "the model’s own forecast",
                "Loans declined 61% against 21%",
                "Defaults expected among",
            ],
            "would have",
        ),
        ("declined have no outcome", ["this rule would have saved £48,400", "untested elsewhere"], "Do not follow"),
        ("cannot tell", ["Cannot tell", "anywhere from £158,500 behind to £31,700 ahead"], "would have saved"),
        ("outcomes not in", ["no verdict on the model", "as if the rest were not in yet"], "Do not follow"),
        (
            "too hopeful",
            ["as it stands", "use the model only to rank, and decline loans at 6.5% or more"],
            "safer choice",
        ),
        ("worthless", ["Do not follow this model", "declining every loan is the safer choice"], "holds up"),
        ("offers", ["this rule saved $26,540", "of the chosen customers alone next time"], "Do not"),
        (
            "offers with a hold-out",
            ["cuts the churn rate by 44%", "We assumed 50%, which is within that range"],
            "next time",
        ),
        ("offers unmarked", ["Either the action works, or the model overstates their risk"], "Do not"),
        (
            "scorecard",
            [
                "Decline loans that score 629 or less",
                "300 are new. Of the new ones, 194",
                "without using its own outcome",
                "looking back at only the",
            ],
            "16.7%",
        ),
        ("grades", ["390 of 5,490", "The first band to be declined is “E”"], "of 6"),
        (
            "budget",
            ["spending $8,998", "“Acceptance rate” is at least", "we assumed 30%", "A larger budget"],
            "Expected cost",
        ),
        ("payments", ["review 120", "room for 120", "only 120 can be reviewed"], "these 120"),
        ("payments without a limit", ["Amount 25.90", "Review never 17.1% to 31.6%"], "the limit"),
        ("by group", ["differs by “Region”", "Check that this is fair"], "Isles"),
        ("costs alone", ["Choose “Tier 2” for cases whose probability is 32.14% or more"], "tier 2"),
    ],
)
def test_page_one_says_what_the_outcomes_can_show_and_no_more(name, said, not_said):
    front = front_text(reported(SITUATIONS[name]()))
    says(front, *said)
    assert not_said not in front
    assert not re.search(r"\b(TP|FP|FN|TN)\b|(true|false) (positive|negative)", front)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("against today", ["Approved today, declined now 800", "Today’s cut-off of 40% 162,972"]),
        ("cannot tell", ["−158,500 to 31,700 cannot tell"]),
        ("scorecard", ["Share approved", "629 or less 35% 7.5% 90%", "cross-validated, it has a cost of £97,300"]),
        ("grades", ["24% or more (from E) 93% 5.8%"]),
        ("budget", ["What would more money buy?", "Acceptance rate Inputs!B3 30%"]),
        ("offers with a hold-out", ["among the 662 left alone", "It pays if it cuts that rate by"]),
        ("by group", ["2 small groups together 14", "a gap that chance could explain"]),
        ("payments without a limit", ["so take a typical one, row"]),
    ],
)
def test_the_later_pages_give_the_detail(name, said):
    says(html_text(reported(SITUATIONS[name]())), *said)


def test_long_names_stay_apart():
    text = html_text(reported(situations.long_names()))
    says(text, "… yes” for the 300 cases", "… north”, against 0% for “A name that somebody…", "… 1”: ", "… 2”: ")


def test_a_gain_on_page_one_is_never_negative_later():
    earlier = history(situations.budget())
    text = html_text(reported(situations.budget(), **earlier))
    assert text.count("20,552") > 4 and "−20,552" not in text
    assert "Expected cost" not in text and "= TP − FN" in text.replace("Δ FN", "")


def test_up_is_good_in_a_trend_of_costs():
    page = reported(loans(costs=(0, 100, 200, 0)), **history(loans())).files["report.html"].decode()
    trend = page.partition("period by period")[2].partition("</svg>")[0]
    before, now = map(float, re.findall(r'<circle cx="[\d.]+" cy="([\d.]+)"', trend))
    assert now < before  # cheaper, and so nearer the top


def test_an_absurd_alternative_does_not_flatten_the_chart():
    page = reported(loans(costs=(0, 100, 10**6, 0))).files["report.html"].decode()
    chart = page.partition("<svg")[2].partition("</svg>")[0]
    ours, *others = map(float, re.findall(r'<rect [^>]*width="([\d.]+)"[^>]*fill="#[1b]', chart))
    assert ours > max(others) / 6


def test_the_derivation_has_real_fractions_and_checks_both_thresholds():
    outcome = built(workbook(Costs=costs(20, 90, 210, 0)), ["html"])
    says(
        html_text(outcome), "= FN − TP = 210 − 20 = 190", "at exactly 9/28", "= 67.50", "67.502 and 67.494", "Costs!B4"
    )
    for above, below in (("90", "90 + 190"), ("9", "28"), ("19", "28")):
        assert (
            f'<span class="frac"><span>{above}</span><span>{below}</span></span>'
            in outcome.files["report.html"].decode()
        )


def test_a_model_that_runs_backwards_is_named_in_the_findings():
    p, outcomes = drawn()
    codes = {finding.code for finding in reported(loans(p, 1 - outcomes)).findings}
    assert {"model_loses", "forecast_failed", "ranks_backwards"} <= codes


def test_a_failed_forecast_is_a_caveat_even_where_the_rule_still_wins():
    p, outcomes = drawn(6000)
    given = loans((p * 0.62).round(3), outcomes)
    lead = conclude(given, evidence=False).lead
    assert lead.advice == "follow" and "Do not budget" in Wording(given).caveat(lead)
    says(front_text(reported(given)), Wording(given).caveat(lead), "forecast did not hold")
    assert Wording(loans()).caveat(conclude(loans()).lead) == ""


@pytest.mark.parametrize(("filled_in", "blank"), [(1, "no event"), (0, "event")])
def test_outcomes_of_one_class_alone_give_no_verdict_and_name_the_setting(filled_in, blank):
    p, outcomes = drawn()
    outcome = reported(loans(p, [each if each == filled_in else -1 for each in outcomes]))
    (warning,) = (finding for finding in outcome.findings if finding.severity == "warning")
    assert f"Blank outcome | {blank}" in warning.fix
    says(front_text(outcome), "There is no verdict on the model", "Forecast saving")


def test_outcomes_from_another_population_are_left_out_of_the_comparison():
    shift = settings(Training_base_rate=0.5, Population_base_rate=0.1)
    outcome = built(workbook(Costs=costs(), Cases=TWO_MODELS, Settings=shift), ["html", "xlsx"])
    says(
        html_text(outcome),
        "The 2 models cannot be ranked, because the outcomes are not known to come from the population",
        "Decided differently Expected cost Probability 20% or more 0 – 778 Challenger",
        "corrected to the 10% assumed here",
    )
    assert any("population" in str(each) for each in summary(outcome.files["results.xlsx"]).values())


def test_one_model_beats_another_only_beyond_chance():
    says(text_of(Costs=costs(), Cases=TWO_MODELS), "follows “Challenger probability”, the best of 2 models")
    alike = [TWO_MODELS[0], *([name, p, outcome, min(p + 0.03, 1)] for name, p, outcome in MANY[1:])]
    assert re.search("Its lead of .* could be chance", text_of(Costs=costs(), Cases=alike))
    says(text_of(Costs=costs(), Cases=MANY, Counts=counts()), "by their counts are not ranked against “Probability”")
    unknown = [[name, first, second] for name, first, _, second in TWO_MODELS]
    says(text_of(Costs=costs(), Cases=unknown), "cannot be ranked, because no outcomes are known")


def test_cut_offs_say_that_they_act_below_when_segments_do():
    segments = [["Segment", "TP cost", "FP cost", "FN cost", "TN cost"], *([name, 880, -120, 0, 0] for name in "AB")]
    cases = [[*MANY[0], "Segment"], *([*row, "AB"[k % 2]] for k, row in enumerate(MANY[1:]))]
    text = text_of(Costs=segments, Cases=cases)
    says(text, "Act 12% or less 12% or less", "A cut-off of 50% or less", "the best was 15.46% or less")


@pytest.mark.parametrize(
    ("p", "outcomes", "cut_off", "said"),
    [
        ([0.1, 0.25, 0.6], [0, 1, 1], "0.4", "40%, this rule is £500 ahead on the known outcomes, which are too few"),
        ([0.25], [0], "0.4", "40%, this rule is £100 behind on the known outcomes"),
        ([0.1, 0.25, 0.6], [0, 1, 1], "0.2", "20%: no loan is decided differently"),
    ],
)
def test_a_few_outcomes_give_a_saving_and_no_verdict(p, outcomes, cut_off, said):
    front = front_text(reported(loans(p, outcomes, current_cut_off=Fraction(cut_off))))
    says(front, f"today’s cut-off of {said}", "There is no verdict on the model yet")


def test_a_limit_gives_the_cut_off_that_gets_a_place():
    front = front_text(reported(loans(capacity=Capacity(Fraction(200)))))
    edge = sorted(drawn()[0])[-200]
    says(front, "Decline the 200 loans where it pays most", f"chance of default is {edge:.1%} or more")


def test_under_a_capacity_each_saving_names_its_yardstick_and_agrees_with_the_chart():
    given = situations.segments(4)
    saved = {each.against.kind: each.amount for each in conclude(given).lead.evidence.savings}
    says(
        front_text(reported(given)),
        f"Compared with simply reviewing the likeliest defaults, this rule would have saved £{saved['highest']:,.0f}",
        f"Compared with approving every loan, this rule would have saved £{saved['same_for_all']:,.0f}",
    )


def test_rows_that_a_filter_hides_are_named_on_page_one():
    given = replace(loans(), tables=(TableReading("cases", Place("Cases", 0, 0, 2000, 2), (), 2000, (), 35),))
    says(front_text(reported(given)), "35 rows that are hidden or filtered out in the workbook were counted too")


def test_a_choice_leads_to_a_short_phrase_that_needs_no_evidence():
    given = loans()
    phrase = Wording(given).leads_to(conclude(given, evidence=False).lead)
    assert phrase == "decline loans at 16.7% or more: 1,212 of 2,000"


def test_page_one_tells_how_an_earlier_months_advice_turned_out():
    outcome = reported(situations.no_outcomes(), **situations.late_outcomes())
    says(front_text(outcome), "The advice for November 2026 turned out as forecast: a cost of £107,400")
    says(html_text(outcome), "Since December 2026", "Cost of approving a loan that defaults 400 500")


def test_an_earlier_saving_against_another_choice_comes_with_the_like_figure():
    def front(now, before):
        return front_text(reported(now, **history(before)))

    savings = conclude(situations.no_outcomes()).lead.evidence.savings
    (like,) = (each.amount for each in savings if (each.against.kind, each.against.action) == ("same_for_all", 0))
    says(front(situations.no_outcomes(), loans()), f"the figure for this period is a saving of £{like:,.0f}.")
    says(front(loans(), situations.against_today()), "so the two cannot be compared")
    assert "same basis" not in (alike := front(loans(), loans())) and "cannot be compared" not in alike


def test_a_forecast_that_failed_last_time_is_an_alert_on_this_one():
    outcome = reported(situations.no_outcomes(), **history(loans(), situations.too_hopeful()))
    says(front_text(outcome), "stopped holding in November 2026. Do not budget on this one.", "worse than forecast")


def test_what_changed_shows_a_fixed_cost_beside_costs_by_case_and_moved_bands():
    p, _ = drawn()
    amounts = [100 + k % 400 for k in range(len(p))]
    text = html_text(reported(loans(p, costs=(0, 15, amounts, 0)), **history(loans(p, costs=(0, 10, amounts, 0)))))
    says(text, "Since October 2026", "declining a loan that would not default 10 15")

    def bands(review):
        return situations.study((0, 100, review, review, 400, 0), p)

    says(html_text(reported(bands(40), **history(bands(20)))), "switch at 5% and 80% switch at 10% and 60%")


@pytest.mark.parametrize(
    ("capacity", "shown"), [(Capacity(Fraction(1, 8), True), "12,5 %"), (Capacity(Fraction(1500)), "1.500")]
)
def test_the_history_shows_stored_fractions_as_figures(capacity, shown):
    before = loans(capacity=capacity, training_base_rate=Fraction("0.3"), population_base_rate=Fraction("0.037"))
    text = html_text(reported(with_settings(loans(), locale="de_DE"), **history(before)))
    says(text, f"Capacity {shown} no limit Training base rate 30 % none Population base rate 3,7 % none")


def test_the_audit_record_has_every_file_the_join_and_what_was_overridden():
    given = with_cases(loans(), join=Join(Place("Late", 0, 0, 9, 1), 1500, 500, 12))
    given = with_settings(given, given=(Given("Capacity", "30", "--set", "45 in Settings!B4"),))
    companions = {"costs_file": InputFile("finance.xlsx", b"a"), "outcomes_file": InputFile("late.csv", b"b")}
    says(
        html_text(reported(given, companions=companions)),
        "Costs file finance.xlsx SHA-256 ca978112ca1b",
        "Outcomes file late.csv SHA-256 3e23e8160039",
        "1,500 matched, 500 loans have no outcome, and 12 outcomes have no loan",
        "Capacity: 30 (--set, in place of 45 in Settings!B4)",
    )


def test_the_report_lists_the_plan():
    says(text_of(Costs=costs(), Cases=CASES), 'outcome_column = "Outcome" the files')


def test_a_what_if_says_so_in_the_locale():
    cases = [MANY[0], *([f"C{k}", 0.3, k % 2] for k in range(1200))]
    data = workbook(Costs=costs(fn=160.5), Cases=cases, Settings=settings(Locale="de_DE", Capacity=1100))
    outcome = built(data, ["html", "xlsx"], changes=Changes({"0.0.2": "1.500"}, "12.5%"))
    assert json.loads(outcome.files["results.json"])["analyses"][0]["costs"]["fn"] == 1500
    says(front_text(outcome), "the inputs were changed")
    sheets = " ".join(str(sheet_rows(outcome.files["results.xlsx"], name)) for name in ("Reading", "Costs"))
    for text in (html_text(outcome), sheets):
        says(text, "1.500 instead of 160,5", "instead of 1.100", "1.200 rows found = 1.200 used", "changed from 160,5")


def test_a_refused_workbook_gets_a_page_of_its_problems():
    outcome = built(workbook(Costs=costs(), Cases=[*CASES, ["D", 1.7, 0]]))
    assert (outcome.status, set(outcome.files)) == ("refused", {"results.json", "report.html"})
    says(html_text(outcome), "Cases!B5 holds 1.7")


def test_a_question_is_shown_as_one_with_what_each_answer_leads_to():
    options = (Option("Fraud we let through", {"fn_cost": "=Inputs!B11"}, "review orders at 4.8% or more: 61 of 300"),)
    asked = Finding("which", "error", "Which is the cost of a miss?", question=Question("fn_cost", (), options))
    outcome = reported(Study(findings=(asked,)))
    says(
        html_text(outcome),
        "One question needs an answer",
        "Which is the cost of a miss? Fraud we let through Then: review orders at 4.8% or more: 61 of 300.",
        'fn_cost = "=Inputs!B11" None of these',
    )
    assert "problem" not in html_text(outcome) and outcome.headline == "1 question to answer."
    both = reported(Study(findings=(asked, Finding("bad", "error", "Cases!B5 is blank.", "Type the value."))))
    says(html_text(both), "There is one problem to fix", "Type the value. And one question")


@pytest.mark.parametrize("example", [False, True])
def test_the_starter_runs_without_a_warning(example):
    outcome = built(starter_workbook(example), ["html"])
    assert (outcome.status, outcome.findings) == ("ok", ())
