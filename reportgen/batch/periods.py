"""The month that a run reports on, and the time that its reports bear."""

import os
import re
from datetime import UTC, datetime, timedelta

PERIOD = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")


def now() -> datetime:
    """SOURCE_DATE_EPOCH stands in for the clock, so that a report can be made again byte for byte."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now().astimezone().replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        raise ValueError(f'SOURCE_DATE_EPOCH is "{epoch}", but it must be whole seconds since 1970.') from None


def parse_period(text: str) -> str:
    if text == "this-month":
        return f"{now():%Y-%m}"
    if text == "last-month":
        return f"{now().replace(day=1) - timedelta(days=1):%Y-%m}"
    if not PERIOD.fullmatch(text):
        raise ValueError(f'"{text}" is not a period. Give a month such as 2027-01, or last-month or this-month.')
    return text
