"""The name that links a workbook to other months: its own, less any date or month."""

import re
import unicodedata

_MONTH_NAMES = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    januar janner februar marz maerz mai juni juli oktober dezember mrz okt dez
    janvier fevrier mars avril juin juillet aout septembre octobre novembre decembre janv fev fevr avr juil
    enero febrero marzo abril mayo junio julio agosto septiembre setiembre octubre noviembre diciembre ene abr ago dic
"""
_NAME = f"(?:{'|'.join(_MONTH_NAMES.split())})"
_YEAR = r"(?:19|20)\d\d"
_MONTH, _MM = r"(?:0?[1-9]|1[0-2])", r"(?:0[1-9]|1[0-2])"
_DAY, _DD = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0[1-9]|[12]\d|3[01])"
_LAST_DAY = r"(?:2[89]|3[01])"
_TIME = r"(?: (?:t )?(?:\d{6}|\d\d \d\d \d\d)(?: z)?)?"


def series_of(stem: str, period: str) -> str:
    """`cases_2027-01`, `Cases Feb` and `cases (März 2027)` are all `cases`.

    A number that may as well name a branch stays: linking two branches is worse than linking nothing.
    """
    words = " ".join(_words(stem))
    for form in _date_forms(period):
        if date := re.search(rf"(?<!\S)(?:{form})(?!\S)", words):
            return " ".join((words[: date.start()] + words[date.end() :]).split())
    return words


def _words(stem: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", stem))
    month_set_off = re.sub(rf"(?<=[a-z])(?=[A-Z])(?=(?i:{_NAME})(?![a-z]))", " ", unaccented)
    return re.findall(r"\d+|[^\W\d_]+", month_set_off.casefold())


def _date_forms(period: str) -> list[str]:
    """The fullest first. A year alone, or of two digits, counts only within a year of the period."""
    near = range(int(period[:4]) - 1, int(period[:4]) + 2)
    near_year = f"(?:{'|'.join(map(str, near))})"
    yy = f"(?:{'|'.join(f'{year % 100:02}' for year in near)})"
    own_yy, own_mm = period[2:4], period[5:]
    return [
        rf"(?:{_YEAR} {_MONTH} {_DAY}|{_YEAR}{_MM}{_DD}){_TIME}|{_YEAR}{_MM}{_DD}\d{{6}}",
        rf"{_YEAR} {_NAME}(?: {_DD})?|{_NAME} {_DAY} {_YEAR}|(?:{_LAST_DAY} (?:de )?)?{_NAME} (?:de )?{_YEAR}",
        rf"(?:{_DD} {_MM}|{_MM} {_DD}) {_YEAR}|(?:{_DD}{_MM}|{_MM}{_DD}){_YEAR}",
        rf"{_YEAR} (?:m )?{_MONTH}|{near_year}{_MM}",
        rf"{_MONTH} {_YEAR}|{_MM}{near_year}",
        rf"{_NAME} {yy}",
        rf"{_DD} {own_mm} {own_yy}|{own_yy} ?{own_mm}(?: ?{_DD})?|{own_mm} ?{own_yy}",
        rf"{_NAME}(?!.* {_NAME}(?!\S))",
        near_year,
    ]
