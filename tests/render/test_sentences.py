"""Every word is in the templates, where a house can replace it."""

import json
import re

import pytest
import situations
from rendered import html_text
from situations import SITUATIONS, history, loans, reported

from reportgen.model.finding import Refused
from reportgen.render.sentences import catalogue

BLOCKS = ["style", "header", "kicker", "front", "comparison", "history", "groups", "evidence", "derivation", "audit"]
# The studies' own names, the notation of the working, and the month.
NOT_OURS = """study xlsx decline approve review make offer loan loans customer customers payment payments default fraud
churn points amount worth accept acceptance rate inputs region north south east age band over tier sha january october
"""


def translated():
    """Each sentence with nothing left of it but its values."""
    lines = []
    for key, text in catalogue({}).items():
        if key != "language" and not key.startswith(("verbs.", "giving_verbs.")):
            name = ".".join(map(json.dumps, key.split(".")))
            lines.append(f"{name} = {json.dumps('§ ' + ' '.join(re.findall('{.*?}', text)))}")
    lines += [
        f'{table}.{verb} = "§, §, §"'
        for table in ("verbs", "giving_verbs")
        for verb in ("decline", "approve", "review", "make")
    ]
    return {"sentences.toml": "\n".join(lines)}


@pytest.mark.parametrize("name", [name for name in SITUATIONS if name not in ("long names", "outcomes not in")])
def test_a_translation_leaves_no_english(name):
    given = SITUATIONS[name]()
    outcome = reported(given, templates=translated(), **(history(given) if given.cases else {}))
    text = " ".join([html_text(outcome), outcome.headline, *(each.message + each.fix for each in outcome.findings)])
    assert set(re.findall(r"\b[a-z]{3,}\b", text.lower())) <= set(NOT_OURS.split())


def test_a_house_replaces_single_sentences_and_adds_its_words():
    house = """
    language = "pl"
    advice.cut_off = "Zalecenie: {do} ({count} z {all})"
    noun.many = { one = "{count} wniosek", few = "{count} wnioski", many = "{count} wniosków" }
    verbs.decline = "odrzucić, odrzucanie, odrzucone"
    plurals.loan = "wnioski"
    """
    outcome = reported(loans(), templates={"words/pl.toml": house})
    assert outcome.headline.startswith(
        "Zalecenie: odrzucić wnioski whose chance of default is 16.7% or more (1,212 z 2,000)"
    )
    assert "1,212 wniosków odrzucone" in html_text(outcome)
    assert b'<html lang="pl">' in outcome.files["report.html"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ('advice.cutoff = "x"', "there is no sentence advice.cutoff; the nearest is advice.cut_off"),
        ('advice.cut_off = "{amount}"', "advice.cut_off has no value {amount}"),
        ('advice.cut_off = "{do.__class__}"', "has no value"),
        ('advice.cut_off = "{do:d}"', "has no value"),
        ('advice.cut_off = "{do"', "cannot be used"),
        ("advice.cut_off = 5", "must be text"),
        ("advice.cut_off = ", "house.toml cannot be used: Invalid value"),
        ('verbs.prune = "prune"', "needs three forms"),
        ('events.leak.happens = "{pipe}"', "has no values but"),
        ('language = "xx"', "no language code"),
    ],
)
def test_a_mistake_in_a_sentence_is_named_before_it_is_needed(source, said):
    with pytest.raises(Refused, match=re.escape(said)):
        catalogue({"house.toml": source})


def test_a_template_that_cannot_be_filled_in_is_named():
    with pytest.raises(Refused, match=r"report\.html.*'nothing' is undefined"):
        reported(loans(), templates={"report.html": "{{ nothing }}"})


@pytest.mark.parametrize("block", [*BLOCKS, "other_analyses"])
def test_each_block_can_be_overridden(block):
    own = f'{{% extends "default/report.html" %}}{{% block {block} %}}Ours{{% endblock %}}'
    assert b"Ours" in reported(situations.no_outcomes(), templates={"report.html": own}).files["report.html"]
