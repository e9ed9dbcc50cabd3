"""The name that links a file to other months, which is its own less any date, and the month that it names."""

import re
import unicodedata
from functools import lru_cache
from pathlib import PurePath

from reportgen.batch.periods import months_after, this_month

# In English, German, French and Spanish, without accents.
_MONTH_NAMES = """
    january jan januar janner janvier janv enero ene
    february feb februar fevrier fev fevr febrero
    march mar marz maerz mrz mars marzo
    april apr avril avr abril abr
    may mai mayo
    june jun juni juin junio
    july jul juli juillet juil julio
    august aug aout agosto ago
    september sep sept septembre septiembre setiembre
    october oct oktober okt octobre octubre
    november nov novembre noviembre
    december dec dezember dez decembre diciembre dic
"""
_MONTHS = {name: month for month, line in enumerate(_MONTH_NAMES.strip().splitlines(), 1) for name in line.split()}
_YEAR = r"(?:19|20)\d\d"
_MONTH, _MM = r"(?:0?[1-9]|1[0-2])", r"(?:0[1-9]|1[0-2])"
_DAY, _DD = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0[1-9]|[12]\d|3[01])"
_LAST_DAY = r"(?:2[89]|3[01])"
_TIME = r"(?: (?:t )?(?:\d{6}|\d\d \d\d \d\d)(?: z)?)?"
_MONTH_WITH_YEAR = (
    rf"(?P<year>{_YEAR}) ?(?:m )?(?P<month>{_MM}|[a-z]+)",
    rf"(?P<month>{_MM}|[a-z]+) ?(?:de )?(?P<year>{_YEAR})",
)
_MOST_MONTHS_EARLY = 2
_FEWEST_DIGITS = 4


def series_of(stem: str, period: str | None) -> str:
    """`cases_2027-01`, `Cases Feb` and `cases (März 2027)` are all `cases`.

    A number that may as well name a branch stays: linking two branches is worse than linking nothing.
    """
    return _split(stem, period or this_month())[0]


def has_date(name: str, period: str) -> bool:
    return bool(_split(PurePath(name).stem, period)[1])


def period_in(name: str, near: str | None = None) -> str | None:
    """The month that a file is named for. A day, as in `2027-02-01`, says when a file was made, and names no month.

    A month without a year is the one from nine months before `near` to two months after it.
    """
    near = near or this_month()
    date = _split(PurePath(name).stem, near)[1]
    for form in _MONTH_WITH_YEAR:
        if found := re.fullmatch(form, date):
            return f"{found['year']}-{_MONTHS.get(found['month']) or int(found['month']):02}"
    month, _, short_year = date.partition(" ")
    if month not in _MONTHS:
        return None
    latest = months_after(near, _MOST_MONTHS_EARLY)
    period = months_after(latest, -((int(latest[5:]) - _MONTHS[month]) % 12))
    return period if short_year in ("", period[2:4]) else None


@lru_cache(maxsize=2**14)
def _split(stem: str, period: str) -> tuple[str, str]:
    """The words that last, and those of the date."""
    words = " ".join(words_in(stem))
    # The forms are slow to compile, so they get only the names that are there, and are not tried on what is no date.
    names = "|".join(sorted(_MONTHS.keys() & words.split()))
    may_have_date = names or sum(map(str.isdigit, words)) >= _FEWEST_DIGITS
    for form in _date_forms(period, f"(?:{names or '(?!)'})") if may_have_date else ():
        if date := re.search(rf"(?<!\S)(?:{form})(?!\S)", words):
            return " ".join((words[: date.start()] + words[date.end() :]).split()), date[0]
    return words, ""


def words_in(stem: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", stem))
    month_set_off = re.sub(r"(?<=[a-z])(?:[A-Z][a-z]+|[A-Z]+(?![a-z]))", _set_off_if_month, unaccented)
    return re.findall(r"\d+|[^\W\d_]+", month_set_off.casefold())


def _set_off_if_month(word: re.Match[str]) -> str:
    return f" {word[0]} " if word[0].casefold() in _MONTHS else word[0]


def _date_forms(period: str, name: str) -> list[str]:
    """The fullest first. A year alone, or of two digits, counts only within a year of the period."""
    near = range(int(period[:4]) - 1, int(period[:4]) + 2)
    near_year = f"(?:{'|'.join(map(str, near))})"
    yy = f"(?:{'|'.join(f'{year % 100:02}' for year in near)})"
    own_yy, own_mm = period[2:4], period[5:]
    return [
        rf"(?:{_YEAR} {_MONTH} {_DAY}|{_YEAR}{_MM}{_DD}){_TIME}|{_YEAR}{_MM}{_DD}\d{{6}}",
        rf"{_YEAR} {name}(?: {_DD})?|{name} {_DAY} {_YEAR}|(?:{_LAST_DAY} (?:de )?)?{name} (?:de )?{_YEAR}",
        rf"(?:{_DD} {_MM}|{_MM} {_DD}) {_YEAR}|(?:{_DD}{_MM}|{_MM}{_DD}){_YEAR}",
        rf"{_YEAR} (?:m )?{_MONTH}|{near_year}{_MM}",
        rf"{_MONTH} {_YEAR}|{_MM}{near_year}",
        rf"{name} {yy}",
        rf"{_DD} {own_mm} {own_yy}|{own_yy} ?{own_mm}(?: ?{_DD})?|{own_mm} ?{own_yy}",
        rf"{name}(?!.* {name}(?!\S))",
        near_year,
    ]
