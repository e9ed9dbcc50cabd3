from datetime import date
from decimal import Decimal

import pytest
from babel.core import get_global
from babel.numbers import get_territory_currencies

from reportgen.sources.numbers import parse_typed

TYPED = {
    "$1,200.00": "1200",
    "1.200,50 €": "1200.5",
    "1 200,5": "1200.5",
    "CHF 1'200": "1200",
    "₹1,00,000": "100000",
    "(50)": "-50",
    "−50": "-50",
    "50-": "-50",
    "11,2 %": "0.112",
    "0,125": "0.125",
    "2.5k": "2500",
    "80 per call": "80",
    "KSh 1,200": "1200",
    "UGX 45,000": "45000",
    "350 Kč": "350",
    "RM12.50": "12.5",
    "１，２００．５": "1200.5",
    "1e-3": "0.001",
}


@pytest.mark.parametrize("text", TYPED)
def test_a_number_as_typed(text):
    assert parse_typed(text).value(None) == Decimal(TYPED[text])


@pytest.mark.parametrize("text", ["", "80-100", "about 80", "(50", "1,2,3", "1.2.2024", "<0.01", "TOP 10", "Bob 2"])
def test_no_number(text):
    assert parse_typed(text) is None


def test_every_currency_in_use_is_known():
    lands = get_global("territory_currencies")
    codes = {code for land in lands for code in get_territory_currencies(land, date(2026, 6, 1))}
    assert {code for code in codes if not parse_typed(f"{code} 5")} == {"ALL", "CUP", "TOP"}


def test_an_ambiguous_number_needs_its_decimal_mark():
    assert [parse_typed("1.250").value(mark) for mark in (None, "point", "comma")] == [None, Decimal("1.25"), 1250]
