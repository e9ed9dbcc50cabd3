"""Numbers as people type them: "$1,200.00", "1.200,50 €", "(50)", "₹1,00,000", "11,2 %", "80 per call"."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

# ISO 4217, listed here because loading Babel's data would slow every start; a test keeps the two in step.
_COMMON_CODES = """AED ARS AUD BRL CAD CHF CLP CNY COP CZK DEM DKK EGP EUR GBP HKD HUF IDR ILS INR JPY KES KRW MXN MYR
NGN NOK NZD PEN PHP PKR PLN RON SAR SEK SGD THB TRY USD ZAR"""
# Only in these letter cases, since many are also words. ALL, CUP and TOP are words even so, and are left out.
_OTHER_CODES = """AFN AMD ANG AOA AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BSD BTN BWP BYN BZD CDF CRC CVE DJF DOP
DZD ERN ETB FJD FKP GEL GHS GIP GMD GNF GTQ GYD HNL HRK HTG IQD IRR ISK JMD JOD KGS KHR KMF KPW KWD KYD KZT LAK LBP LKR
LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MZN NAD NIO NPR OMR PAB PGK PYG QAR RSD RUB RWF SBD SCR SDG SHP
SLE SOS SRD SSP STN SYP SZL TJS TMT TND TTD TWD TZS UAH UGX UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZMW ZWG RMB
NTD NIS FCFA CFA TL RM Rp Ft GH₵"""
_SIGNS = "$€£₹¥₩₽₺₦₪฿₱₫₴₵₡₲₸₭₮₼₾৳₨￥円元"
_NAMES = r"rs\.?|kr\.?|zł|fr\.|[ktu]shs?\.?|kč|lei|лв\.?|руб\.?|грн\.?|euros?|dollars?|pounds?|rupees?|shillings?"
CURRENCY = (
    rf"(?:[A-Z]{{1,2}}\$|[{_SIGNS}]|{'|'.join(_OTHER_CODES.split())}|(?i:{'|'.join(_COMMON_CODES.split())}|{_NAMES}))"
)
_PERCENT = r"(?:[%％‰]|(?i:pct\.?|per ?cent|prozent|pour ?cent|por ?ciento))"
_MINUS = r"\-−–—"
# With a \b in it, Polars would take ten times as long over texts with accents.
_UNIT = r"(?:\s*(?:/\s*[^\d]{0,24}|(?i:per|each|je|pro|par|por)(?:\W\s*[^\d]{0,24})?)|[.,]-{1,2})"
# The same pattern serves Polars, to tell labels from values.
LOOKS_NUMERIC = (
    rf"^[\s\u200b\ufeff']*(\()?\s*([+{_MINUS}])?\s*({CURRENCY}|%)?\s*(\()?([+{_MINUS}])?\s*"
    r"(\d(?:[\d.,．，'’ \u00a0\u202f\u2009]*\d)?|[.,]\d+)([eE][+-]?\d{1,3})?"
    rf"\s*([kK]|{_PERCENT})?\s*(\))?\s*({CURRENCY})?\s*([{_MINUS}])?\s*(\))?{_UNIT}?[\s\u200b]*$"
)
# "£000" says that amounts are in thousands, and is not a number.
IN_THOUSANDS = rf"^\s*\(?(?:{CURRENCY}\s*000|'?000\s*{CURRENCY}|['(]000)\)?{_UNIT}?\s*$"
_SPACING = re.compile(r"['’ \u00a0\u202f\u2009]")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_POWERS = {"k": 3, "K": 3, "‰": -3}


class Typed(NamedTuple):
    """What a text is worth if the decimal mark is a point, and if it is a comma."""

    with_point: Decimal | None
    with_comma: Decimal | None
    is_percent: bool

    @property
    def mark(self) -> str | None:
        """The decimal mark that this text proves."""
        return "point" if self.with_comma is None else "comma" if self.with_point is None else None

    @property
    def readings(self) -> list[Decimal]:
        """The smaller in size first."""
        return sorted({each for each in (self.with_point, self.with_comma) if each is not None}, key=abs)

    def value(self, mark: str | None) -> Decimal | None:
        """None where it depends on a decimal mark that is not known."""
        if self.with_point is None or self.with_comma is None or self.with_point == self.with_comma:
            return self.with_comma if self.with_point is None else self.with_point
        return {"point": self.with_point, "comma": self.with_comma}.get(mark or "")


def parse_typed(text: str) -> Typed | None:
    if not (match := re.match(LOOKS_NUMERIC, text)):  # compiled on first use, which many runs never reach
        return None
    open_1, sign_1, before, open_2, sign_2, digits, exponent, scale, close_1, after, sign_3, close_2 = match.groups()
    if bool(open_1 or open_2) != bool(close_1 or close_2):
        return None
    negative = open_1 or open_2 or sign_3 or (sign_1 or sign_2 or "+") != "+"
    if before == "%":
        before, scale = None, "%"
    power = int((exponent or "e0")[1:]) + (_POWERS.get(scale, -2) if scale else 0)
    digits = normalize("NFKC", _SPACING.sub("_", digits))  # full-width digits and marks become plain
    with_point, with_comma = (_read(digits, marks, "-" if negative else "", power) for marks in (".,", ",."))
    if with_point is None and with_comma is None:
        return None
    if with_point is not None and with_comma is not None and with_point != with_comma:
        # Money has no three decimals, and where its sign stands shows whose habits it follows.
        if before and "," in digits:
            with_comma = None
        elif after == "€" and "." in digits:
            with_point = None
    return Typed(with_point, with_comma, bool(scale) and scale not in "kK")


def _read(digits: str, marks: str, sign: str, power: int) -> Decimal | None:
    decimal_mark, group_mark = marks[0], marks[1]
    whole, _, fraction = digits.replace(group_mark, "_").partition(decimal_mark)
    if (fraction and not fraction.isdecimal()) or ("_" in whole and not _GROUPED.fullmatch(whole)):
        return None
    return Decimal(f"{sign}{whole.replace('_', '') or 0}.{fraction or 0}e{power}")


def proven_mark(texts: Iterable[Typed | None]) -> str | None:
    """The decimal mark of a table or column, where its texts agree on one."""
    marks = {typed.mark for typed in texts if typed} - {None}
    return marks.pop() if len(marks) == 1 else None
