"""The month that a run reports on, and the time that its reports bear."""

import os
import re
from datetime import UTC, datetime

PERIOD = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")
BY_THE_CLOCK = {"this-month": 0, "last-month": -1}


def now() -> datetime:
    """SOURCE_DATE_EPOCH stands in for the clock, so that a report can be made again byte for byte."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now().astimezone().replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        raise ValueError(f'SOURCE_DATE_EPOCH is "{epoch}", but it must be whole seconds since 1970.') from None


def this_month() -> str:
    return f"{now():%Y-%m}"


def parse_period(text: str) -> str:
    if text in BY_THE_CLOCK:
        return months_after(this_month(), BY_THE_CLOCK[text])
    if not PERIOD.fullmatch(text):
        raise ValueError(f'"{text}" is not a period. Give a month such as 2027-01, or last-month or this-month.')
    return text


def months_after(period: str, months: int) -> str:
    year, month = divmod(int(period[:4]) * 12 + int(period[5:]) - 1 + months, 12)
    return f"{year:04}-{month + 1:02}"
