"""What the records of a text table show of it: its separator, its width, and a row that has slipped."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from reportgen.model.finding import Finding, Refused
from reportgen.model.place import Place

_SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier
NUMBER = re.compile(r"\s*[-+(]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?\s?[%)€]?\s*")
_DECIMAL_COMMA = re.compile(r"-?\d[\d.]*,\d+(?:[eE][-+]?\d+)?\s?[%€]?")
_SAMPLED_ROWS = 200
_SAMPLED_FIELDS = 5000
_TAIL_RECORDS = 1000


class Record(NamedTuple):
    line: int  # from 0
    fields: list[str]


def separator_of(text: str) -> str:
    """The one that splits most lines and leaves the fewest others in the fields. `csv.Sniffer` is misled by titles."""

    def merit(separator: str) -> float:
        rows = [row for row in islice(csv.reader(io.StringIO(text, None), delimiter=separator), _SAMPLED_ROWS) if row]
        split = [row for row in rows if len(row) > 1]
        fields = [field for row in split for field in row][:_SAMPLED_FIELDS]
        clean = sum(not re.search(f"[{_SEPARATORS}]", each) or bool(NUMBER.fullmatch(each)) for each in fields)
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
    """Follows how many fields the rows have. Rows that it is not shown have nothing beyond `width`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.width = 0
        self.tail: deque[Record] = deque(maxlen=_TAIL_RECORDS)
        self.last_blank_line = -2

    def check(self, records: Sequence[Record]) -> None:
        """Raises Refused for a row that a stray separator has pushed out of its columns."""
        first_line = 0
        if not self.width:
            first_line, self.width = _table_among([each for each in records if any(each.fields)])
        for record in records:
            if not any(record.fields):
                self.last_blank_line = record.line
            elif record.line >= first_line:
                if len(record.fields) > self.width:
                    self._check_wider(record)
                self.tail.append(record)

    @property
    def usual_fields(self) -> int:
        """More than `width` where every row ends in a separator."""
        return max(self.width, min((len(each.fields) for each in islice(reversed(self.tail), 3)), default=0))

    def place(self, record: Record) -> Place:
        column = len(record.fields) - 1
        return Place(self._name, record.line, column, record.line, column, self._name)

    def _check_wider(self, record: Record) -> None:
        if not any(numbers_in(record.fields)):  # perhaps the headings of another table
            self.width = len(record.fields)
        elif self._has_slipped(record.fields[: self.width], record.fields[self.width :]):
            message = f"Line {record.line + 1} has {len(record.fields)} fields, and the table has {self.width} columns."
            fix = "Put quotation marks around a value that holds the separator, or give every column a heading."
            raise Refused(Finding("too_many_fields", "error", message, fix, self.place(record)))

    def _has_slipped(self, inside: Sequence[str], beyond: Sequence[str]) -> bool:
        """A remark or a spare separator after a row that is otherwise like the last one moves nothing."""
        above = self.tail[-1].fields if self.tail else []
        numbers, numbers_above = numbers_in(inside), numbers_in(above[: self.width])
        is_unlike_above = any(numbers_above) and numbers != numbers_above
        if not "".join(beyond).strip():
            return is_unlike_above and len(above) == self.width and bool(inside[-1])
        return is_unlike_above or any(numbers_in(beyond)) or not numbers[-1]


def _table_among(records: Sequence[Record]) -> tuple[int, int]:
    """The line of the table's headings, below any title, and how many columns it has."""
    if not records:
        return 0, 0
    usual = max(Counter(len(each.fields) for each in records).items(), key=lambda each: each[::-1])[0]
    records = records[:_SAMPLED_ROWS]
    has_numbers = [any(map(NUMBER.fullmatch, each.fields)) for each in records]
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


def numbers_in(fields: Sequence[str]) -> list[bool]:
    return [bool(NUMBER.fullmatch(field)) for field in fields]
