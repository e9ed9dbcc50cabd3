"""The sentences for rarer studies, and those that the workbook and the page ask for."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import situations
from rendered import front_text, html_text, says
from situations import drawn, history, loans, reported, with_cases, with_settings
from studies import amount, driven, study

from reportgen.engine.analyse import conclude
from reportgen.model.place import Place
from reportgen.model.study import LeftOut, Matrix, Scenario, Study, TableReading, Terms
from reportgen.render.wording import Wording

P, OUTCOMES = drawn()


def worded(given, method):
    return getattr(Wording(given), method)(conclude(given, evidence=False).lead)


def test_a_policy_of_today_that_did_better_is_an_alert():
    knows_the_outcome = with_cases(loans(), current=1 - OUTCOMES)
    says(front_text(reported(knows_the_outcome)), "today’s policy did better than this rule", "would have lost")


def test_many_kinds_of_change_from_today_are_summed():
    given = study((0, 100, 20, 20, 400, 0), P, current=np.arange(len(P)) % 3)
    moved = sum(move.cases for move in conclude(given).lead.swap.moves)
    says(front_text(reported(given)), f"This rule decides {moved:,} cases differently from today’s policy.")


def test_a_cost_is_real_only_where_the_rule_was_run():
    was_run = with_settings(with_cases(loans(), acted=P >= 1 / 6), acting_changes_outcome=False)
    says(front_text(reported(was_run)), "Real cost", "this rule saved")


def test_a_back_test_on_some_of_the_cases_gives_their_own_forecast():
    front = front_text(reported(loans(P, np.where(np.arange(len(P)) % 2, OUTCOMES, -1))))
    says(front, "on only the 1,000 whose outcome is known; their forecast was £5", "Cost on the known outcomes")


def test_the_bars_of_a_budget_agree_with_its_forecast_return():
    with_outcomes = with_cases(situations.budget(), outcomes=OUTCOMES)
    says(front_text(reported(with_outcomes)), "with $20,552 on top", "should earn This rule $20,552")


def test_an_action_that_does_less_than_the_costs_assume_is_named():
    given = situations.offers(0.3)
    hopeful = replace(given, scenarios=(Scenario("Base", (Matrix.of(list(map(Fraction, (40, 20, 200, 0)))),)),))
    says(front_text(reported(hopeful)), "less than the 90% that we assumed, so the saving is overstated")


def test_a_second_break_even_is_given_only_if_it_is_near():
    def front(postage):
        def costs(worth, call, postage):
            return 50 - worth, call + postage, 0, 0

        return front_text(reported(driven(costs, {"worth": 100, "call": 50 - postage, "postage": postage}, P)[0]))

    says(front(1), "as long as “worth” is at least", "It also needs “call” to be at most")
    assert "“postage”" not in front(1)
    one_is_far, _ = driven(lambda worth, postage: (50 - worth, 49 + postage, 0, 0), {"worth": 100, "postage": 1}, P)
    assert "It also needs" not in front_text(reported(one_is_far))


def test_drivers_without_cases_move_the_cut_off():
    given, _ = driven(lambda loss: (0, 20, loss, 0), {"loss": 80})
    says(html_text(reported(given)), "Cut-off if 25% lower", "loss Inputs!B1 80 25% 17%")


def test_three_actions_on_a_raw_score_get_bands_of_scores():
    given = study((0, 100, 60, 20, 400, 0), (P * 1000).round(), OUTCOMES, likelier="higher")
    low, middle, high = conclude(given).lead.parts[0].band_scores
    assert worded(given, "rule") == (
        f"Go by the score: “Action 2” ({low[1]:.0f} or less), “Action 1” ({middle[0]:.0f} to {middle[1]:.0f}) "
        f"and “Action 0” ({high[0]:.0f} or more)."
    )


def test_segments_with_costs_by_case_are_worked_through_a_typical_case():
    matrices = tuple(Matrix.of(list(map(amount, (0, fp, list(100 + P * 50), 0))), name=str(fp)) for fp in (10, 30))
    given = replace(loans(), scenarios=(Scenario("Base", matrices, np.arange(len(P)) % 2),))
    says(html_text(reported(given)), "10 by its own costs", "so take a typical one")
    assert worded(given, "brief_rule") == "by segment"


def test_phrases_for_studies_without_cases():
    assert worded(study((0, 40, 160, 0), counts=(56, 7, 5, 42)), "leads_to") == "the model costs 9.82 per case"
    assert worded(study((0, 100, 20, 20, 400, 0)), "leads_to") == "choose among 3 actions by the probability"
    refused = with_settings(Study(terms=Terms("fraud", "order")), positive_action="Block", negative_action="Accept")
    assert Wording(refused).outcomes()[2] == "accepting an order that is fraudulent"


def test_counts_have_a_history_too():
    before, now = (study((0, 40, 160, 0), counts=each) for each in ((56, 7, 5, 42), (112, 14, 20, 74)))
    says(html_text(reported(now, **history(before))), "The number of cases +1,080 2. The mix of outcomes +1,600")


def test_a_month_in_another_currency_is_not_compared():
    (note,) = reported(loans(), **history(replace(loans(), terms=Terms(currency="$")))).findings
    assert note.message.startswith("There is no comparison with October 2026")


@pytest.mark.parametrize(
    ("claimed", "said"),
    [
        ("0.2", "The analyst’s own threshold, 0.20, is right."),
        ("0.8", "should be 0.20. Turning the ratio of the two error costs upside down gives 0.80."),
    ],
)
def test_a_claim_is_confirmed_or_explained(claimed, said):
    (finding,) = reported(study((0, 40, 160, 0), claimed_threshold=Fraction(claimed))).findings
    assert said in finding.message


def test_rows_left_out_are_reconciled_and_rows_name_their_sheet():
    table = TableReading("cases", Place("A", 0, 0, 9, 1), (), 7, (LeftOut("blank", 3, (2, 4)),))
    assert Wording(Study()).rows_read(table) == "10 rows found = 7 used + 3 left out (3 blank: rows 3, 5, …)."
    given = with_cases(loans([0.1, 0.5]), sheets=("North", "South"), sheet_of=np.array([0, 1]))
    says(html_text(reported(given)), "North row 1", "South row 2")
