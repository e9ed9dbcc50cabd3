from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.batch import parse_period
from reportgen.batch.series import period_in, series_of


@pytest.mark.parametrize(
    "stem",
    [
        "cases", "Cases Feb", "cases_2027-02", "2027-02 cases", "cases202702", "cases_20270228", "cases 2027-02-28",
        "cases 28.02.2027", "cases 02-28-2027", "cases 2.2027", "Cases February 2027", "cases-feb27", "CasesFeb",
        "CasesFeb2027", "cases (März 2027)", "cases_Maerz", "cases fe\u0301vrier", "cases août 2026", "cases 2027",
        "cases febrero de 2027", "cases 28 Feb 2027", "cases Feb 28, 2027", "cases_2027M02", "cases_2702",
        "cases_2027-02-28T061500", "cases 28.02.27", "casesFEB27",
    ],
)  # fmt: skip
def test_dates_and_months_are_left_out(stem):
    assert series_of(stem, "2027-02") == "cases"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("branch_01", "branch_02"),
        ("branch 1 Feb", "branch 2 Feb"),
        ("branch_1_2027-02", "branch_2_2027-02"),
        ("branch 11 Feb 2027", "branch 12 Feb 2027"),
        ("shop_2001", "shop_2002"),
        ("marketing", "keting"),
        ("mayo clinic 2027-02", "clinic 2027-02"),
        ("北京 2027-02", "上海 2027-02"),
    ],
)
def test_other_numbers_and_words_tell_series_apart(one, other):
    assert series_of(one, "2027-02") != series_of(other, "2027-02")


@settings(derandomize=True, max_examples=200)
@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["%Y-%m", "%Y%m", "%Y_%m_%d", "%Y%m%d", "%B", "%b %Y", "%b%y", "%m.%Y"]),
    st.sampled_from(["credit risk", "north 7", "b 2 b"]),
    st.sampled_from(" _-"),
)
def test_any_month_of_a_series_has_its_name(day, form, name, gap):
    assert series_of(f"{name}{gap}{day.strftime(form)}", f"{day:%Y-%m}") == name


def test_last_month_crosses_the_year(fixed_date):
    assert (parse_period("last-month"), parse_period("this-month")) == ("2026-12", "2027-01")


@pytest.mark.parametrize("text", ["2027-13", "2027-1", "../2027-01", "2027-01\n", ""])
def test_a_period_is_a_month(text):
    with pytest.raises(ValueError, match="2027-01, or last-month"):
        parse_period(text)


@pytest.mark.parametrize(
    ("name", "period"),
    [
        ("cases_2027-03.csv", "2027-03"),
        ("cases 202611.xlsx", "2026-11"),
        ("ChurnJan2027.xlsx", "2027-01"),
        ("cases 05.2009.xlsx", "2009-05"),
        ("April.xlsx", "2027-04"),
        ("cases Mai.xlsx", "2026-05"),
        ("cases-dec26.xlsx", "2026-12"),
        ("cases Feb 28.xlsx", None),
        ("cases_2027-03-01.xlsx", None),
        ("branch 1 2027.xlsx", None),
        ("budget 2027.xlsx", None),
        ("cases.xlsx", None),
    ],
)
def test_the_month_that_a_file_is_named_for(name, period):
    assert period_in(name, near="2027-02") == period
