"""Values as numbers and as conditions. Whatever is no number, and is taken for one, is noted as a gap."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from reportgen.formulas.arithmetic import Number
from reportgen.formulas.steps import CaseColumns, Step
from reportgen.formulas.values import (
    BAD_VALUE,
    MISSING,
    Blank,
    Error,
    Plain,
    Text,
    Value,
    Vector,
    distinct_rows,
    where,
)
from reportgen.model.column import Kind
from reportgen.model.finding import Refused
from reportgen.model.place import Place
from reportgen.model.problems import SHOWN_PLACES
from reportgen.model.study import Mask
from reportgen.sources.numbers import parse_typed

_AWAITED = re.compile(r"(?i)\W*(t\.?b\.?[acd]\.?|\?+|x{2,}|pending|unknown|to (be|come|follow)\b.*|awaiting\b.*)\W*")


def typed_number(text: str) -> Fraction | None:
    """None too where it depends on the decimal mark."""
    typed = parse_typed(text)
    number = typed.value(None) if typed else None
    return Fraction(number) if number is not None and math.isfinite(number) else None


def stands_for_a_number(text: str) -> bool:
    return bool(parse_typed(text) or _AWAITED.fullmatch(text))


def is_case_column(value: Value) -> bool:
    return isinstance(value, Vector) and value.heading is not None


def has_written_amounts(value: Value) -> bool:
    """Judged by a column's first text: "$1,200" is an amount, and "007" is a code."""
    if not isinstance(value, Vector) or not value.has(Kind.TEXT):
        return False
    first = value.text_series()[int(value.rows_with(Kind.TEXT).argmax())]
    return bool(parse_typed(first)) and not first.strip().isdecimal()


@dataclass(frozen=True)
class Coercion:
    step: Step
    cases: CaseColumns | None = None
    # For a stated formula: the worth of a blank or text cell that it names itself.
    read_cell: Callable[[Place], Fraction] | None = None

    def number(self, value: Value) -> Number:
        match value:
            case Vector():
                return self._numbers(value)
            case bool():
                return Fraction(value)
            case Blank(place) | Text(_, place) if place and self.read_cell:
                return self.read_cell(place)
            case Blank(place):
                self.step.gaps += [place] if place else []
                return Fraction(0)
            case Text(text, place):
                if (number := typed_number(text)) is not None:
                    return number
                self.step.gaps += [place] if place else []
                return Error(BAD_VALUE)
        return value

    def condition(self, value: Value) -> Number:
        """Not 0 where it holds. A blank switch is off, and no gap."""
        if isinstance(value, Vector):
            return self._numbers(where(value.rows_with(Kind.EMPTY), False, value) if value.has(Kind.EMPTY) else value)
        if isinstance(value, Text):
            return {"true": Fraction(1), "false": Fraction(0)}.get(value.text.lower(), Error(BAD_VALUE))
        return Fraction(0) if isinstance(value, Blank) else self.number(value)

    def blanks_as_zero(self, value: Blank | Vector) -> Value:
        """A formula that gives a blank cell shows 0."""
        if isinstance(value, Blank):
            return self.number(value)
        self._note_blanks(value)
        return where(value.rows_with(Kind.EMPTY), Fraction(0), value)

    def for_rows(self, value: Value) -> Value:
        """A branch's value, ready to be mixed with another's, after which its place or column is no longer known."""
        if isinstance(value, Blank) or (isinstance(value, Text) and value.place and stands_for_a_number(value.text)):
            return self.number(value)
        if not isinstance(value, Vector) or value.heading is None:
            return value
        value = Vector.of(self.with_typed_numbers(value)) if has_written_amounts(value) else value
        return where(value.rows_with(Kind.EMPTY), Error(MISSING), value) if value.has(Kind.EMPTY) else value

    def with_typed_numbers(self, value: Value) -> Value:
        """A column of the cases with "$1,200" as 1200, and all else as it is."""
        if not isinstance(value, Vector) or value.heading is None or not value.has(Kind.TEXT):
            return value
        numbers = self._numbers(value)
        is_word = numbers.rows_with(Kind.ERROR) & ~(value.rows_with(Kind.TEXT) & self._looks_numeric(value))
        return where(is_word, value, numbers)

    def _numbers(self, vector: Vector) -> Vector:
        if not vector.has(Kind.TEXT) and not vector.has(Kind.EMPTY):
            is_error = vector.kinds == Kind.ERROR
            return Vector(np.where(is_error, vector.kinds, np.uint8(Kind.NUMBER)), vector.numbers)
        if self.cases is not None and vector.heading is not None:
            try:
                return Vector.of_kind(Kind.NUMBER, self.cases.numbers(vector.heading))
            except Refused:
                pass  # The bad cells may be in rows whose branch of an IF does not need them.
        self._note_blanks(vector)
        numbers = where(vector.rows_with(Kind.EMPTY), Error(MISSING) if is_case_column(vector) else Fraction(0), vector)
        if vector.has(Kind.TEXT):
            bad = Error(MISSING if is_case_column(vector) else BAD_VALUE)
            typed = _for_each_text(vector, lambda text: bad if (n := typed_number(text)) is None else float(n))
            numbers = where(vector.rows_with(Kind.TEXT), typed, numbers)
        return self._numbers(replace(numbers, texts=None))

    def _note_blanks(self, vector: Vector) -> None:
        if vector.place_of:
            self.step.gaps += map(vector.place_of, np.flatnonzero(vector.rows_with(Kind.EMPTY))[:SHOWN_PLACES].tolist())

    @staticmethod
    def _looks_numeric(vector: Vector) -> Mask:
        return _for_each_text(vector, lambda text: bool(parse_typed(text))).numbers > 0


def _for_each_text(vector: Vector, rule: Callable[[str], Plain]) -> Vector:
    texts = vector.text_series().fill_null("")
    first_rows, index = distinct_rows([Vector(np.array([Kind.TEXT], np.uint8), vector.numbers, texts)])
    return Vector.of_items([rule(text) for text in texts.gather(first_rows)]).take(index)
