import re
from pathlib import Path

import pytest
from readings import CASES, COSTS, accepted, errors
from workbooks import settings

from reportgen.model.settings import SPECS
from reportgen.propose.vocabulary import CONCEPTS

DOCS = Path(__file__).parents[2] / "docs"
STUDY = {"Costs": COSTS, "Cases": CASES}


def test_the_docs_list_every_setting_as_the_schema_has_it():
    rows = re.findall(r"(?m)^\| (.+?) \| `(\w+)` \| (.+?) \| (.+) \|$", (DOCS / "settings.md").read_text("utf-8"))
    assert {(name, key, meaning) for name, key, _, meaning in rows} == {
        (spec.name, key, spec.help) for key, spec in SPECS.items()
    }
    assert [tuple(re.findall(r"`([\w ]+)`", row[2])) for row in rows] == [spec.choices for spec in SPECS.values()]


def test_the_docs_name_only_real_parts_of_the_vocabulary():
    section = (DOCS / "workbooks.md").read_text("utf-8").partition("The most useful parts:")[2].partition("\n")[0]
    named = set(re.findall(r"`(\w+)`", section))
    assert named
    assert named <= set(CONCEPTS)


def test_the_workbook_outranks_the_configuration():
    found = accepted({**STUDY, "Settings": settings(Title="Own")}, {"title": "Shared", "currency": "EUR"}).settings
    assert (found.title, found.currency) == ("Own", "EUR")
    assert {each.name: str(each.source) for each in found.given} == {
        "Title": "Settings!B2",
        "Currency": "configuration",
    }


@pytest.mark.parametrize("name", ["Current cut-off", "current_cut_off", "CURRENT CUTOFF", "Current threshold"])
def test_a_name_may_be_spelled_freely(name):
    assert accepted({**STUDY, "Settings": [[name, "25%"]]}).settings.current_cut_off == 0.25


def test_a_misspelt_name_gets_a_suggestion():
    (finding,) = errors(STUDY, {"outcome_colum": "Outcome"})
    assert '"Outcome column"' in finding.fix


@pytest.mark.parametrize("key", ["probability_column", "outcome_column", "id_column", "fn_cost_column"])
def test_a_column_that_does_not_exist_is_refused(key):
    assert any("Missing" in each.message for each in errors(STUDY, {key: "Missing"}))


def test_a_column_may_be_named_by_its_letter_or_switched_off():
    cases = accepted(STUDY, {"probability_column": "B", "outcome_column": "none", "id_column": "none"}).cases
    assert ([model.name for model in cases.models], set(cases.outcomes), cases.ids) == (["Probability"], {-1}, None)
