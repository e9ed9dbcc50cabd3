"""The operators and the commonest functions: exact on single values, and vectorised on columns."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from reportgen.formulas.tree import NEGATE
from reportgen.formulas.values import (
    BAD_NUMBER,
    DIVISION_BY_ZERO,
    Error,
    Scalar,
    Value,
    Vector,
    held,
    where,
    with_errors_of,
)
from reportgen.model.column import Kind
from reportgen.model.study import Floats

Number = Fraction | Error | Vector
_MAX_EXACT_BITS = 4000
# Floats that agree to about 15 digits are the same number to Excel.
_NOISE = 2e-15


@dataclass(frozen=True)
class Operation:
    counts: range  # of arguments
    on_arrays: Callable[..., Floats]
    exactly: Callable[..., Fraction | None] = lambda *numbers: None
    divides_by: int | None = None  # the argument whose 0 gives #DIV/0!


def _both(least: int, most: int, rule: Callable[..., Any], divides_by: int | None = None) -> Operation:
    return Operation(range(least, most + 1), rule, rule, divides_by)


def _folded(on_arrays: Callable[[Floats, Floats], Floats], exactly: Callable[..., Any]) -> Operation:
    return Operation(range(1, 2**31), lambda *each: reduce(on_arrays, each), lambda *each: reduce(exactly, each))


def _without_noise(numbers: Floats) -> Floats:
    nearest = np.rint(numbers * 2) / 2
    return np.where(np.abs(numbers - nearest) <= _NOISE * np.abs(nearest), nearest, numbers)


def _rounding(to_whole: Callable[[Any], Any], least: int = 2) -> Operation:
    """`to_whole` rounds a size, and the sign is kept."""

    def on_arrays(numbers: Floats, digits: Floats | float = 0.0) -> Floats:
        scale = 10 ** np.clip(np.trunc(digits), -30, 30)
        return np.asarray(np.sign(numbers) * to_whole(_without_noise(np.abs(numbers) * scale)) / scale)

    def exactly(number: Fraction, digits: Fraction = Fraction(0)) -> Fraction | None:
        scale, size = Fraction(10) ** max(-30, min(int(digits), 30)), held(abs(number))
        return None if isinstance(size, Error) else Fraction(to_whole(size * scale)) / scale * (-1 if number < 0 else 1)

    return Operation(range(least, 3), on_arrays, exactly)


def _whole_power(base: Fraction, power: Fraction) -> Fraction | None:
    is_small = abs(power) * max(base.numerator.bit_length(), base.denominator.bit_length()) <= _MAX_EXACT_BITS
    return base ** int(power) if power.denominator == 1 and base and is_small else None


def _floor(numbers: Floats) -> Floats:
    return np.floor(_without_noise(numbers))


def _annuity(rate: Floats, periods: Floats, in_advance: Floats | float) -> tuple[Floats, Floats]:
    """What 1 now, and what 1 in each period, have grown to by the end."""
    growth = (1 + rate) ** periods
    return growth, np.where(rate == 0, periods, (1 + rate * (in_advance != 0)) * (growth - 1) / rate)


def _present_value(
    rate: Floats, periods: Floats, payment: Floats, end: Floats | float = 0, in_advance: Floats | float = 0
) -> Floats:
    growth, annuity = _annuity(rate, periods, in_advance)
    return -(end + payment * annuity) / growth


def _payment(
    rate: Floats, periods: Floats, start: Floats, end: Floats | float = 0, in_advance: Floats | float = 0
) -> Floats:
    growth, annuity = _annuity(rate, periods, in_advance)
    return -(end + start * growth) / annuity


_ONE, _TWO = range(1, 2), range(2, 3)
_POWER = Operation(_TWO, lambda base, power: np.where((base == 0) & (power == 0), np.nan, base**power), _whole_power)
_SUM = _folded(np.add, operator.add)
OPERATIONS = {
    "+": _SUM,
    NEGATE: _both(1, 1, operator.neg),
    "*": _both(2, 2, operator.mul),
    "/": _both(2, 2, operator.truediv, divides_by=1),
    "%": _both(1, 1, lambda number: number / 100),
    "^": _POWER,
    "POWER": _POWER,
    "ABS": _both(1, 1, abs),
    "SIGN": Operation(_ONE, np.sign),
    "INT": Operation(_ONE, _floor, lambda number: Fraction(math.floor(number))),
    "MOD": Operation(_TWO, lambda number, by: number - by * _floor(number / by), operator.mod, divides_by=1),
    "ROUND": _rounding(lambda size: (2 * size + 1) // 2),
    "ROUNDUP": _rounding(lambda size: -(-size // 1)),
    "ROUNDDOWN": _rounding(lambda size: size // 1),
    "TRUNC": _rounding(lambda size: size // 1, least=1),
    "PV": Operation(range(3, 6), _present_value),
    "PMT": Operation(range(3, 6), _payment),
    "SQRT": Operation(_ONE, np.sqrt),
    "EXP": Operation(_ONE, np.exp),
    "LN": Operation(_ONE, np.log),
    "LOG10": Operation(_ONE, np.log10),
    "LOG": Operation(range(1, 3), lambda number, base=10: np.log10(number) / np.log10(base)),
}
# These take ranges too, and pass over blanks and text in cells.
AGGREGATES = {"SUM": _SUM, "MIN": _folded(np.minimum, min), "MAX": _folded(np.maximum, max)}
COMPARISONS: dict[str, Callable[[Any, int], Any]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def calculate(operation: Operation, numbers: Sequence[Number]) -> Number:
    exact = [each for each in numbers if isinstance(each, Fraction)]
    is_defined = operation.divides_by is None or numbers[operation.divides_by] != 0
    if len(exact) == len(numbers) and is_defined and (result := operation.exactly(*exact)) is not None:
        is_small = max(result.numerator.bit_length(), result.denominator.bit_length()) <= 1000
        return result if is_small else held(result)
    if not any(isinstance(each, Vector) for each in numbers):
        if errors := [each for each in numbers if isinstance(each, Error)]:
            return errors[0]
        single = _on_vectors(operation, [Vector.of(each) for each in numbers]).item(0)
        assert isinstance(single, Fraction | Error)
        return single
    return _on_vectors(operation, [Vector.of(each) for each in numbers])


def _on_vectors(operation: Operation, vectors: Sequence[Vector]) -> Vector:
    with np.errstate(all="ignore"):
        result = Vector.of_kind(Kind.NUMBER, operation.on_arrays(*(each.numbers for each in vectors)))
    if not (is_finite := np.isfinite(result.numbers)).all():
        result = where(is_finite, result, Error(BAD_NUMBER))
        if operation.divides_by is not None:
            result = where(vectors[operation.divides_by].numbers == 0, Error(DIVISION_BY_ZERO), result)
    return with_errors_of(vectors, result)


def compare(name: str, left: Value, right: Value) -> Value:
    """As in Excel: letter case does not count, a blank equals 0 and "", and numbers sort before text before TRUE."""
    if not isinstance(left, Vector) and not isinstance(right, Vector):
        return _compare_single(name, left, right)
    return _compare_rows(name, Vector.of(left), Vector.of(right))


def _compare_single(name: str, left: Scalar, right: Scalar) -> Scalar:
    if errors := [each for each in (left, right) if isinstance(each, Error)]:
        return errors[0]
    return _compare_rows(name, Vector.of(left), Vector.of(right)).item(0)


def _compare_rows(name: str, left: Vector, right: Vector) -> Vector:
    difference = left.numbers - right.numbers
    order = np.sign(difference) * (np.abs(difference) > _NOISE * np.abs(left.numbers))
    if left.has(Kind.TEXT) or right.has(Kind.TEXT):
        first, second = (
            (each if each.has(Kind.TEXT) else Vector.of_items([""])).text_series().fill_null("").str.to_lowercase()
            for each in (left, right)
        )
        by_text = (first > second).to_numpy().astype(np.int8) - (first < second).to_numpy()
        order = np.where((left.kinds == Kind.TEXT) | (right.kinds == Kind.TEXT), by_text, order)
    is_mixed = (left.kinds != right.kinds) & (left.kinds != Kind.EMPTY) & (right.kinds != Kind.EMPTY)
    if is_mixed.any():
        order = np.where(is_mixed, np.where(left.kinds > right.kinds, 1, -1), order)
    return with_errors_of((left, right), Vector.of_kind(Kind.BOOLEAN, COMPARISONS[name](order, 0)))
