"""Whether a text table was cut off. CSV has no mark at its end, so the last row is judged by the rows above it."""

import re
from collections import Counter
from collections.abc import Sequence

from reportgen.model.finding import Finding, Refused
from reportgen.sources.formats.records import NUMBER, Shape, numbers_in

_FEW_ROWS = 5
_ENOUGH_TO_REFUSE = 50
_RARE = 0.05
_UNFINISHED = re.compile(r"^-$|\ufffd$|^-?\d+[.,]$|^-?\d[.,]\d+[eE][-+]?$")
_FIX = "Fetch or export the file again. If the line is right as it is, {}."


def check_ending(shape: Shape, has_line_end: bool) -> tuple[Finding, ...]:
    """Raises Refused where the last row was cut off, and warns where it may have been."""
    earlier = [each.fields for each in list(shape.tail)[:-1] if len(each.fields) > 1]
    if not (rows := [each for each in earlier if any(numbers_in(each))] or earlier[1:]):
        return ()
    last = shape.tail[-1]
    if _is_footer(last.fields[0], [each[0] for each in rows], stands_apart=last.line == shape.last_blank_line + 1):
        return ()
    count, fewest, place = len(last.fields), min(map(len, rows)), shape.place(last)
    if count < fewest and (not has_line_end or len(rows) >= _FEW_ROWS):
        message = f"The file is cut short: its last line, {last.line + 1}, has {count} of {fewest} fields."
        raise Refused(Finding("cut_short", "error", message, _FIX.format("add the missing separators"), place))
    value, others = last.fields[-1].strip(), [each[count - 1].strip() for each in rows if len(each) >= count]
    if has_line_end or not others:
        return ()
    stops = f"its last line, {last.line + 1}, has no line break, and its last value is shorter than those above it"
    fix = _FIX.format("add a line break after it")
    if _is_cut(value, others):
        raise Refused(Finding("cut_short", "error", f"The file is cut short: {stops}.", fix, place))
    as_short = sum(_length(other) <= _length(value) for other in others if other)
    if len(others) >= _FEW_ROWS and NUMBER.fullmatch(value) and as_short < _RARE * sum(map(bool, others)):
        return (Finding("may_be_cut_short", "warning", f"The file may be cut short: {stops}.", fix, place),)
    return ()


def _is_footer(field: str, others: Sequence[str], stands_apart: bool) -> bool:
    """Whether a last line that begins so is a remark such as "End of report" and not the start of a row."""
    if any(other.startswith(field) for other in others):
        return False
    if not field[0].isalnum() and not any(other.startswith(field[0]) for other in others):
        return True
    if " " in field.strip() and not any(" " in other.strip() for other in others):
        return True
    is_a_word = not re.search(r"\d|^[a-f]+$", field)
    others_are_codes = all(re.search(r"\d", other) for other in others if other)
    others_repeat = 3 * len(set(others)) < len(others)
    return is_a_word and (stands_apart or others_are_codes or others_repeat)


def _is_cut(value: str, others: Sequence[str]) -> bool:
    if value in others:
        return False
    if not value:
        return len(others) >= _ENOUGH_TO_REFUSE
    if _UNFINISHED.search(value):
        return True
    filled = list(filter(None, others))
    if NUMBER.fullmatch(value):
        return len(filled) >= _ENOUGH_TO_REFUSE and _length(value) < min(map(_length, filled))
    times = Counter(filled)
    begins_a_category = any(other.startswith(value) for other in times if times[other] > 1)
    are_codes_of_one_length = len(times) >= _ENOUGH_TO_REFUSE and len(set(map(len, times))) == 1
    return begins_a_category or (are_codes_of_one_length and len(value) < len(filled[0]))


def _length(number: str) -> int:
    """How far a number runs. Any decimal counts for more than the digits of a whole number."""
    decimals = re.search(r"[.,](\d+\D*)$", number)
    return 100 * len(decimals[1]) if decimals else len(number)
