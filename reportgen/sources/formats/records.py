"""What the records of a text table show of it: its separator, a row that has slipped, and an end that is missing."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Sequence
from itertools import islice
from statistics import median
from typing import NamedTuple

from reportgen.model.finding import Finding, Refused, Severity
from reportgen.model.place import Place
from reportgen.model.text import clip

_SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier
_NUMBER = re.compile(r"\s*[-+(]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?\s?[%)€]?\s*")
_DECIMAL_COMMA = re.compile(r"-?\d[\d.]*,\d+(?:[eE][-+]?\d+)?\s?[%€]?")
_SAMPLED_ROWS = 200
_SAMPLED_FIELDS = 5000
_TAIL_RECORDS = 1000
_FEW_ROWS = 5
_ENOUGH_TO_JUDGE = 50


class Record(NamedTuple):
    line: int  # from 0
    fields: list[str]


def separator_of(text: str) -> str:
    """The one that splits most lines and leaves the fewest others in the fields. `csv.Sniffer` is misled by titles."""

    def merit(separator: str) -> float:
        rows = [row for row in islice(csv.reader(io.StringIO(text, None), delimiter=separator), _SAMPLED_ROWS) if row]
        split = [row for row in rows if len(row) > 1]
        fields = [field for row in split for field in row][:_SAMPLED_FIELDS]
        clean = sum(not re.search(f"[{_SEPARATORS}]", each) or bool(_NUMBER.fullmatch(each)) for each in fields)
        return len(split) / max(len(rows), 1) * (1 + clean / max(len(fields), 1))

    if _is_one_column_with_decimal_commas(text):
        return ";"
    if present := [each for each in _SEPARATORS if each in text]:
        return max(present, key=merit)
    return " " if all(" " in line for line in text.splitlines()[:-1]) else ","


def _is_one_column_with_decimal_commas(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    first = next((index for index, line in enumerate(lines) if _DECIMAL_COMMA.fullmatch(line)), 0)
    return first > 0 and all(_DECIMAL_COMMA.fullmatch(line) for line in lines[first - 1 :] if "," in line)


class Shape:
    """Follows how many fields the rows have. Rows that it is not shown have no more than `width`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.width = 0
        self._tail: deque[Record] = deque(maxlen=_TAIL_RECORDS)
        self._last_blank_line = -2

    def check(self, records: Sequence[Record]) -> None:
        """Raises Refused for a row that a stray separator has pushed out of its columns."""
        first_line = 0
        if not self.width:
            first_line, self.width = _table_among([each for each in records if any(each.fields)])
        for record in records:
            count = len(record.fields)
            if count > self.width and record.line >= first_line:
                if not any(_numbers_in(record.fields)):  # perhaps the headings of another table
                    self.width = count
                elif self._has_slipped(record):
                    message = f"Line {record.line + 1} has {count} fields, and the table has {self.width} columns."
                    fix = "Put quotation marks around a value that holds the separator, or give every column a heading."
                    raise Refused(self._finding("too_many_fields", "error", message, fix, record))
            if not any(record.fields):
                self._last_blank_line = record.line
            elif record.line >= first_line:
                self._tail.append(record)

    def _has_slipped(self, record: Record) -> bool:
        """A remark after a row that is otherwise like the last one moves nothing."""
        inside, beyond = record.fields[: self.width], record.fields[self.width :]
        if not "".join(beyond).strip():
            return False
        above = _numbers_in(self._tail[-1].fields[: self.width] if self._tail else ())
        is_like_above = _numbers_in(inside) == above or not any(above)
        return any(_numbers_in(beyond)) or not is_like_above or not _numbers_in(inside)[-1]

    def check_ending(self, has_line_end: bool) -> tuple[Finding, ...]:
        """Raises Refused where the last row was cut off, and warns where it may have been."""
        if len(self._tail) < 2:
            return ()
        last = self._tail[-1]
        earlier = [each.fields for each in self._tail if each is not last and len(each.fields) > 1]
        rows = [each for each in earlier if any(_numbers_in(each))] or earlier[1:]
        if not rows or _is_footer(last.fields[0], [each[0] for each in rows], last.line == self._last_blank_line + 1):
            return ()
        count, widths = len(last.fields), [len(each) for each in rows]
        fix = "Fetch or export the file again. If the line is right as it is, "
        if count < min(widths) and (not has_line_end or len(rows) >= _FEW_ROWS):
            message = f"The file is cut short: its last line, {last.line + 1}, has {count} of {min(widths)} fields."
            raise Refused(self._finding("cut_short", "error", message, fix + "add the missing separators.", last))
        value, others = last.fields[-1].strip(), [each[count - 1].strip() for each in rows if len(each) >= count]
        if has_line_end or not others:
            return ()
        stops = (
            f"its last line, {last.line + 1}, stops at “{clip(value, 40)}”"
            if value
            else f"line {last.line + 1} stops at a separator"
        )
        fix += "add a line break after it."
        if _is_cut(value, others):
            raise Refused(self._finding("cut_short", "error", f"The file is cut short: {stops}.", fix, last))
        if len(others) >= _ENOUGH_TO_JUDGE and _may_be_cut(value, others):
            return (self._finding("may_be_cut_short", "warning", f"The file may be cut short: {stops}.", fix, last),)
        return ()

    def _finding(self, code: str, severity: Severity, message: str, fix: str, record: Record) -> Finding:
        column = len(record.fields) - 1
        place = Place(self._name, record.line, column, record.line, column, self._name)
        return Finding(code, severity, message, fix, place)


def _is_cut(value: str, others: Sequence[str]) -> bool:
    if re.search(r"^-$|\ufffd$|^-?\d+[.,]$|^-?\d[.,]\d+[eE][-+]?$", value) and value not in others:
        return True
    if value and not _NUMBER.fullmatch(value) and value not in others:
        repeated = (other for other, times in Counter(others).items() if times > 1)
        if any(other.startswith(value) for other in repeated):
            return True
    if len(others) < _ENOUGH_TO_JUDGE:
        return False
    if not value:
        return all(others)
    filled = list(filter(None, others))
    if _NUMBER.fullmatch(value):
        return len(filled) >= _ENOUGH_TO_JUDGE and _digits(value) < min(map(_digits, filled))
    return len(set(map(len, filled))) == 1 and len(value) < len(filled[0]) and len(set(filled)) >= _ENOUGH_TO_JUDGE


def _may_be_cut(value: str, others: Sequence[str]) -> bool:
    return bool(_NUMBER.fullmatch(value)) and _digits(value) < median(map(_digits, others))


def _digits(number: str) -> int:
    """How far a number runs: its decimals count before the digits of its whole part."""
    whole, decimals = re.fullmatch(r"(.*?)(?:[.,](\d*\D*))?", number, re.DOTALL).groups("")  # type: ignore[union-attr]
    return 100 * len(decimals) or len(whole)


def _table_among(records: Sequence[Record]) -> tuple[int, int]:
    """The line of the table's headings, below any title, and how many columns it has."""
    if not records:
        return 0, 0
    usual = max(Counter(len(each.fields) for each in records).items(), key=lambda each: each[::-1])[0]
    records = records[:_SAMPLED_ROWS]
    has_numbers = [any(map(_NUMBER.fullmatch, each.fields)) for each in records]
    rows = "".join(
        "r" if len(each.fields) == usual and has else " " for each, has in zip(records, has_numbers, strict=True)
    )
    # A line of a title may chance to look like a row, but hardly three in a run.
    first = next((rows.find(run) for run in ("rrr", "rr", "r") if run in rows), 0)
    above = [each for each, has in zip(records[:first], has_numbers, strict=False) if not has and len(each.fields) > 1]
    if not above:
        return records[first].line, usual
    width = len(above[-1].fields)
    return above[-1].line, max(width, usual) if any(len(each.fields) == usual for each in above) else width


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


def _numbers_in(fields: Sequence[str]) -> list[bool]:
    return [bool(_NUMBER.fullmatch(field)) for field in fields]
