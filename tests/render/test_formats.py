from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.render.formats import Show, places_to_separate, rounded, short_names


@pytest.mark.parametrize(
    ("show", "number", "text"),
    [
        (Show(), 2.675, "2.68"),
        (Show(), -2.665, "−2.67"),
        (Show(), 0.1 + 0.2 + 1.705, "2.01"),
        (Show(), -1e-9, "0"),
        (Show(None, "INR"), F(1545, 11), "INR 140.45"),
        (Show("en_IN", "₹"), 1234567, "₹12,34,567"),
        (Show("de_DE", "€"), -1200.5, "−1.200,50 €"),
        (Show("en_GB", "£"), -5, "−£5"),
        (Show(None, "dollars"), 145, "145 dollars"),
        (Show(None, "€"), 0.62, "€0.62"),
        (Show(None, "£"), 0.873, "£0.87"),
        (Show(None, "£"), F(1, 20), "£0.05"),
        (Show(None, "£"), -0.04321, "−£0.043"),
        (Show(None, "£"), 0.00012, "£0.00012"),
    ],
)
def test_money_rounds_half_away_from_zero_in_the_locale(show, number, text):
    assert show.money(number).replace("\u00a0", " ") == text


def test_a_threshold_gains_digits_until_the_cases_beside_it_are_on_their_own_sides():
    assert Show().threshold(F(9, 28), np.array([0.1, 0.5])) == "32.1%"
    assert Show().threshold(F(9, 28), np.array([0.3214, 0.5])) == "32.143%"
    assert Show().threshold(F(9, 28), np.array([0.3214, 0.321428571428571])) == "32.142857%"
    assert Show().threshold(F(1, 10**7)) == "0.00001%"


@given(st.fractions(0, 1, max_denominator=500), st.lists(st.integers(-300, 300), min_size=1, max_size=5), st.booleans())
def test_no_case_seems_to_be_on_the_wrong_side(threshold, offsets, acts_below):
    cases = [F(min(max(round(threshold * 10**6) + offset, 0), 10**6), 10**6) for offset in offsets]
    places = places_to_separate(threshold, np.array(cases, float), acts_below)
    sign, shown = -1 if acts_below else 1, F(rounded(threshold, places))
    for p in cases:
        assert (
            (sign * p >= sign * threshold)
            == (sign * p >= sign * shown)
            == (sign * F(rounded(p, places)) >= sign * shown)
        )


@pytest.mark.parametrize(
    ("share", "text"), [(0.348, "35%"), (0.0977, "9.8%"), (0.0004, "0.04%"), (0.9997, "99.97%"), (0, "0%"), (1, "100%")]
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert Show().share(share) == text


@given(st.lists(st.text("ab ", max_size=50).map(" ".join).map(lambda text: " ".join(text.split())), unique=True))
def test_names_are_never_cut_until_they_are_the_same(names):
    shortened = short_names(names, 24)
    assert len(set(shortened)) == len(names)
    assert all(len(each) <= 30 for each in shortened)


def test_long_names_keep_the_part_that_differs():
    names = [f"Commercial property lending, {region}" for region in ("north", "south")]
    assert short_names(names, 24) == ["Commercial… north", "Commercial… south"]
