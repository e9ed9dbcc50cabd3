import tomllib
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reportgen.batch.config import Section
from reportgen.batch.names import whereabouts_in
from reportgen.model.finding import Finding, Question
from reportgen.model.place import Place
from reportgen.model.settings import Given
from reportgen.web.answers import as_toml, to_ask, with_answers
from reportgen.web.uploads import safe_name


@settings(derandomize=True, max_examples=200)
@given(st.text(st.sampled_from("./\\:C \0\n<é~") | st.characters(codec="utf-8"), max_size=300))
@example("/../../etc/x")
@example(":\\Users\\..\\x")
@example("é" * 300)
def test_no_uploaded_name_can_lead_out_of_its_folder(stem):
    name = safe_name(f"a{stem}x.xlsx")
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert name.endswith(".xlsx")
    assert len(name.encode()) <= 205


@pytest.mark.parametrize("name", ["Cases Feb.xlsx", "März (final) v1.2.XLSM", "案件.ods"])
def test_an_ordinary_name_is_kept(name):
    assert safe_name(name) == name


def test_a_name_that_windows_reserves_is_changed():
    assert safe_name("CON.xlsx") == "CON_.xlsx"


@pytest.mark.parametrize(
    ("workbook", "next_month", "another"),
    [
        ("cases_2027-01.xlsx", "cases_2027-02.xlsx", "claims_2027-01.xlsx"),
        ("Prüfung Jan 2027.xlsx", "Prüfung Feb 2027.xlsx", "Kosten Jan 2027.xlsx"),
        ("branch 12 [north].xlsx", "branch 12 [north].xlsx", "branch 13 [north].xlsx"),
    ],
)
def test_answers_are_offered_for_the_same_workbook_in_other_months_only(workbook, next_month, another):
    answers = {"probability_column": 'Score "B"\\'}
    ((pattern, kept),) = tomllib.loads(as_toml(answers, workbook, "2027-01"))["files"].items()
    assert kept == answers
    assert [Section(pattern).covers(name) for name in (workbook, next_month, another)] == [True, True, False]


@pytest.mark.parametrize(
    ("folder", "workbook", "whereabouts"),
    [
        ("cases", "cases.xlsx", ""),
        ("cases (what-if)", "cases.xlsx", ""),
        ("cases (xls 2)", "cases.XLS", ""),
        ("cases (north)", "cases (north).xlsx", ""),
        ("renamed by hand", "cases.xlsx", ""),
        ("cases (north)", "cases.xlsx", " (north)"),
        ("cases (north (old)) (xls) (what-if)", "cases.xls", " (north (old))"),
    ],
)
def test_a_report_made_again_keeps_what_told_it_from_its_namesakes(folder, workbook, whereabouts):
    assert whereabouts_in(folder, workbook) == whereabouts


def test_an_answer_replaces_its_setting_but_ignored_columns_add_up():
    earlier = {"amounts": "costs", "ignore_columns": "Count"}
    form = {"amounts": "benefits", "ignore_columns": "Fee", "reading": "0a", "logo": "logo.png"}
    assert with_answers(earlier, form) == {"amounts": "benefits", "ignore_columns": ["Count", "Fee"]}


def test_a_setting_is_asked_for_once_and_not_at_all_where_the_workbook_would_outrank_the_answer():
    first, second = (Finding("unclear", "error", text, question=Question("decimal_mark")) for text in "ab")
    assert to_ask([first, second], [Given("Decimal mark", "point", "configuration")]) == [first]
    assert to_ask([first], [Given("Decimal mark", "point", Place("Settings", 1, 1, 1, 1))]) == []
