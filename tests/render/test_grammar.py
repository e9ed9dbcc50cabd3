import pytest

from reportgen.model.study import Study, Terms
from reportgen.render.grammar import reads_as_noun, same_words
from reportgen.render.phrases import Phrases


@pytest.mark.parametrize(
    ("typed", "one", "many"),
    [
        ("Applicant", "an applicant", "applicants"),
        ("umbrella", "an umbrella", "umbrellas"),
        ("user", "a user", "users"),
        ("unit", "a unit", "units"),
        ("uninsured driver", "an uninsured driver", "uninsured drivers"),
        ("hour", "an hour", "hours"),
        ("SME", "an SME", "SMEs"),
        ("UK firm", "a UK firm", "UK firms"),
        ("LOAN", "a LOAN", "LOANs"),
        ("premises", "a premises", "premises"),
        ("business", "a business", "businesses"),
        ("bus", "a bus", "buses"),
        ("diagnosis", "a diagnosis", "diagnoses"),
        ("Policy", "a policy", "policies"),
        ("journey", "a journey", "journeys"),
        ("insured person", "an insured person", "insured people"),
    ],
)
def test_a_case_name_gets_its_article_and_plural(typed, one, many):
    words = Phrases(Study(terms=Terms(case=typed)))
    assert (words.a_case, words.cases) == (one, many)


def test_only_nouns_can_follow_without():
    names = ["fraud", "an order", "late payment", "defective", "readmitted", "order is late", "Donates"]
    assert list(filter(reads_as_noun, names)) == ["fraud", "an order", "late payment"]


def test_names_are_the_same_but_for_their_endings():
    assert same_words("Drop out", "Dropped out") and same_words("Leave", "leaves")
    assert not same_words("Call", "Cancels") and not same_words("Fraud check", "fraud")


@pytest.mark.parametrize(
    ("names", "orders"),
    [
        (("Decline", "Approve"), ["decline X", "approve X"]),
        (("Act", "Do not act"), ["act on X", "do not act on X"]),
        (("Send Voucher", "No voucher"), ["send the voucher to X", "do not send the voucher to X"]),
        (("Don't mail", "Mail"), ["do not mail X", "mail X"]),
        (("Call the customer", "Do nothing"), ["call X", "do not call X"]),
        (("Send to review", "Pay without referral"), ["send X to review", "pay X without referral"]),
        (("Voucher", "No voucher"), ["choose “Voucher” for X", "choose “No voucher” for X"]),
        (
            ("Tier 2", "Block card", "Send"),
            ["choose “Tier 2” for X", "choose “Block card” for X", "choose “Send” for X"],
        ),
        (("Drop out", "Stay"), ["predict “Drop out” for X", "predict “Stay” for X"]),
    ],
)
def test_only_an_action_that_is_a_verb_is_used_as_one(names, orders):
    words = Phrases(Study(terms=Terms("Dropped out", "customer")))
    assert [deed.do("X") for deed in words.deeds(names)] == orders


@pytest.mark.parametrize(
    ("event", "chance", "miss"),
    [
        (None, "probability", "not acting on a case when the event happens"),
        ("Defaulted", "chance of default", "not acting on a case that defaults"),
        ("an order", "chance of an order", "not acting on a case that then orders"),
        ("a claim", "chance of a claim", "not acting on a case when there is a claim"),
        ("late payment", "chance of late payment", "not acting on a case when there is late payment"),
        ("Order is late", "chance of “Order is late”", "not acting on a case when the outcome is “Order is late”"),
    ],
)
def test_any_name_of_an_event_makes_a_sentence(event, chance, miss):
    words = Phrases(Study(terms=Terms(event)))
    assert (words.say("chart.chance").lower(), words.outcomes()[2]) == (chance.lower(), miss)
