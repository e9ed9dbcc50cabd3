import pytest

from reportgen.render.grammar import common_noun, plural, reads_as_noun, same_words, with_article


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
    assert (with_article(common_noun(typed)), plural(common_noun(typed))) == (one, many)


def test_only_nouns_can_follow_without():
    names = ["fraud", "an order", "late payment", "defective", "readmitted", "order is late", "Donates"]
    assert list(filter(reads_as_noun, names)) == ["fraud", "an order", "late payment"]


def test_names_are_the_same_but_for_their_endings():
    assert same_words("Drop out", "Dropped out") and same_words("Leave", "leaves")
    assert not same_words("Call", "Cancels") and not same_words("Fraud check", "fraud")
