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
_SAMPLED_FIELDS = 5000
_TAIL_RECORDS = 1000
_ENOUGH_TO_JUDGE = 50


class Record(NamedTuple):
    line: int  # from 0
    fields: list[str]


def separator_of(text: str) -> str:
    """The one that splits most lines and leaves the fewest others in the fields. `csv.Sniffer` is misled by titles."""

    def merit(separator: str) -> tuple[bool, float]:
        rows = [row for row in islice(csv.reader(io.StringIO(text, None), delimiter=separator), 200) if row]
        split = [row for row in rows if len(row) > 1]
        fields = [field for row in split for field in row][:_SAMPLED_FIELDS]
        clean = sum(not re.search(f"[{_SEPARATORS}]", each) or bool(_NUMBER.fullmatch(each)) for each in fields)
        return bool(split), len(split) / max(len(rows), 1) * (1 + clean / max(len(fields), 1))

    with_commas = [line.strip() for line in text.splitlines() if "," in line]
    heading, _, _ = text.partition("\n")
    if "," not in heading and all(map(_DECIMAL_COMMA.fullmatch, with_commas)) and with_commas:
        return ";"  # one column, with decimal commas
    return max((each for each in _SEPARATORS if each in text), key=merit, default=",")


class Shape:
    """Follows how many fields the rows have. Rows that it is not shown have no more than `width`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.width = 0
        self._has_begun = False  # the table, that is, below any title
        self._tail: deque[Record] = deque(maxlen=_TAIL_RECORDS)

    def check(self, records: Sequence[Record]) -> None:
        """Raises Refused for a row that a stray separator has pushed out of its columns."""
        usual = 0 if self._has_begun else _most_common([len(each.fields) for each in records if any(each.fields)])
        for record in records:
            count = len(record.fields)
            if not self._has_begun and count == usual and any(_numbers_in(record.fields)):
                self._has_begun = True
                self.width = self.width if self.width > 1 else count
            if count > self.width:
                if not self._has_begun or not any(_numbers_in(record.fields)):
                    self.width = count
                elif self._has_slipped(record):
                    message = f"Line {record.line + 1} has {count} fields, and the table has {self.width} columns."
                    fix = "Put quotation marks around a value that holds the separator, or give every column a heading."
                    raise Refused(self._finding("too_many_fields", "error", message, fix, record))
            if any(record.fields):
                self._tail.append(record)

    def _has_slipped(self, record: Record) -> bool:
        """A remark after a row that is otherwise like the last one moves nothing."""
        inside, beyond = record.fields[: self.width], record.fields[self.width :]
        if not "".join(beyond).strip():
            return False
        above = _numbers_in(self._tail[-1].fields[: self.width])
        is_like_above = _numbers_in(inside) == above or not any(above)
        return any(_numbers_in(beyond)) or not is_like_above or not _numbers_in(inside)[-1]

    def check_ending(self, has_line_end: bool) -> tuple[Finding, ...]:
        """Raises Refused where the last row was cut off, and warns where it may have been."""
        if len(self._tail) < 2:
            return ()
        last = self._tail[-1]
        earlier = [each.fields for each in self._tail if each is not last and len(each.fields) > 1]
        rows = [each for each in earlier if any(_numbers_in(each))] or earlier[1:]
        if not rows or not _begins_like(last.fields[0], [each[0] for each in rows]):
            return ()
        count, widths = len(last.fields), [len(each) for each in rows]
        fix = "Fetch or export the file again. If the line is right as it is, "
        if count < min(widths) and (not has_line_end or len(rows) >= _ENOUGH_TO_JUDGE):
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


def _begins_like(field: str, others: Sequence[str]) -> bool:
    """Tells the start of a row from a footer such as "End of report"."""

    def pattern(text: str) -> str:
        return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text.strip()))

    if any(other.startswith(field) for other in others):
        return True
    is_a_word = pattern(field) == "a"
    return any(pattern(other) == "a" if is_a_word else pattern(other).startswith(pattern(field)) for other in others)


def _numbers_in(fields: Sequence[str]) -> list[bool]:
    return [bool(_NUMBER.fullmatch(field)) for field in fields]


def _most_common(counts: Sequence[int]) -> int:
    return max(Counter(counts).items(), key=lambda each: each[::-1], default=(0, 0))[0]
