"""What a formula works with: one exact value, or a value for each of many rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.study import Floats, Ints, Mask

# The last is ours: a row lacks a number that it needs. Excel would take 0, so IFERROR must not hide it.
ERRORS = ("#VALUE!", "#DIV/0!", "#N/A", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#MISSING")
BAD_VALUE, DIVISION_BY_ZERO, NOT_FOUND, BAD_NUMBER, BAD_REFERENCE, *_, MISSING = ERRORS


class Incalculable(Exception):
    """Excel may know the value, and we cannot. The complaint follows "The formula ..."."""

    def __init__(self, code: str, complaint: str, fix: str, place: Place | None = None) -> None:
        super().__init__(complaint)
        self.code, self.complaint, self.fix, self.place = code, complaint, fix, place


@dataclass(frozen=True)
class Blank:
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Text:
    text: str
    place: Place | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Error:
    code: str
    place: Place | None = field(default=None, compare=False)  # where it first arose


Scalar = Fraction | bool | Blank | Text | Error
Plain = float | bool | str | Error | None


def held(number: float | Fraction) -> Fraction | Error:
    """What a cell holds: 15 significant digits."""
    try:
        return Fraction(f"{float(number):.15g}")
    except (OverflowError, ValueError):
        return Error(BAD_NUMBER)


def error_named(text: str | None) -> Error:
    return Error(text if text in ERRORS else BAD_VALUE)


def scalar(value: Plain, place: Place | None = None) -> Scalar:
    if value is None:
        return Blank(place)
    if isinstance(value, str):
        return Text(value, place)
    if isinstance(value, Error):
        return Error(value.code, place)
    return value if isinstance(value, bool) else held(value)


def plain(value: Scalar) -> Plain:
    if isinstance(value, Text):
        return value.text
    if isinstance(value, Fraction):
        return float(value)
    return None if isinstance(value, Blank) else value


@dataclass(frozen=True, eq=False)
class Vector:
    """A value for each row. An array of one item stands for every row, and an error's number is its index in ERRORS."""

    kinds: NDArray[np.uint8]
    numbers: Floats
    texts: pl.Series | None = None
    place_of: Callable[[int], Place] | None = None  # where the values are cells
    heading: str | None = None  # where they are a column of the cases

    @classmethod
    def of_kind(cls, kind: Kind, numbers: Floats | Mask) -> "Vector":
        return cls(np.array([kind], np.uint8), numbers.astype(float, copy=False))

    @classmethod
    def of(cls, value: "Value") -> "Vector":
        return value if isinstance(value, Vector) else cls.of_items([plain(value)])

    @classmethod
    def of_items(cls, items: Sequence[Plain]) -> "Vector":
        kinds = np.array([_KINDS[type(item)] for item in items], np.uint8)
        numbers = np.array([_number(item) for item in items], float)
        if Kind.TEXT not in kinds:
            return cls(kinds, numbers)
        return cls(kinds, numbers, pl.Series([item if isinstance(item, str) else None for item in items]))

    @classmethod
    def of_cells(cls, kinds: NDArray[np.uint8], numbers: Floats, texts: pl.Series) -> "Vector":
        if (kinds == Kind.NUMBER).all():
            return cls.of_kind(Kind.NUMBER, numbers)
        kinds = np.where(kinds == Kind.DATE, np.uint8(Kind.NUMBER), kinds)
        numbers = np.where((kinds == Kind.NUMBER) | (kinds == Kind.BOOLEAN), numbers, 0.0)
        if len(errors := np.flatnonzero(kinds == Kind.ERROR)):
            codes = {code: index for index, code in enumerate(ERRORS)}
            numbers[errors] = texts.gather(errors).cast(pl.String).replace_strict(codes, default=0).to_numpy()
        numbers[kinds == Kind.UNSAVED] = ERRORS.index(MISSING)
        return cls(np.minimum(kinds, np.uint8(Kind.ERROR)), numbers, texts.cast(pl.String))

    def __len__(self) -> int:
        return len(self.numbers)

    def has(self, kind: Kind) -> bool:
        return bool((self.kinds == kind).any())

    def rows_with(self, kind: Kind) -> Mask:
        return np.broadcast_to(self.kinds == kind, len(self))

    def is_nothing(self) -> bool:
        """Only 0 and "", as programs save that do not calculate."""
        return not self.numbers.any() and not self.has(Kind.ERROR) and not (self.text_series() != "").any()

    def text_series(self) -> pl.Series:
        return pl.repeat(None, len(self), dtype=pl.String, eager=True) if self.texts is None else self.texts

    def take(self, rows: Ints) -> "Vector":
        if len(self) == 1:
            rows = np.zeros_like(rows)
        kinds = self.kinds if len(self.kinds) == 1 else self.kinds[rows]
        return Vector(kinds, self.numbers[rows], None if self.texts is None else self.texts.gather(rows))

    def spread(self, size: int) -> "Vector":
        """With a number of its own for each row."""
        return self if len(self) == size else self.take(np.zeros(size, int))

    def items(self) -> list[Plain]:
        items: list[Plain] = self.numbers.tolist()
        kinds = np.broadcast_to(self.kinds, len(self))
        others = np.flatnonzero(kinds != Kind.NUMBER)
        texts = self.texts.gather(others).to_list() if self.texts is not None else [None] * len(others)
        for row, kind, text in zip(others.tolist(), kinds[others].tolist(), texts, strict=True):
            if kind == Kind.ERROR:
                items[row] = Error(ERRORS[int(self.numbers[row])])
            else:
                items[row] = bool(items[row]) if kind == Kind.BOOLEAN else text if kind == Kind.TEXT else None
        return items

    def item(self, row: int) -> Scalar:
        return scalar(self.take(np.array([row])).items()[0], self.place_of(row) if self.place_of else None)


Value = Scalar | Vector
_KINDS = {float: Kind.NUMBER, bool: Kind.BOOLEAN, str: Kind.TEXT, Error: Kind.ERROR, type(None): Kind.EMPTY}


def _number(item: Plain) -> float:
    if isinstance(item, Error):
        return ERRORS.index(item.code)
    return item if isinstance(item, float | bool) else 0


def where(condition: Mask, chosen: Value, otherwise: Value) -> Vector:
    first, second = Vector.of(chosen), Vector.of(otherwise)
    numbers = np.where(condition, first.numbers, second.numbers)
    is_one_kind = len(first.kinds) == len(second.kinds) == 1 and first.kinds[0] == second.kinds[0]
    kinds = first.kinds if is_one_kind else np.where(condition, first.kinds, second.kinds)
    if first.texts is None and second.texts is None:
        return Vector(kinds, numbers)
    size = len(numbers)
    mask = pl.Series(np.broadcast_to(condition, size))
    return Vector(kinds, numbers, first.spread(size).text_series().zip_with(mask, second.spread(size).text_series()))


def joined(parts: Sequence[Vector]) -> Vector:
    kinds = np.concatenate([np.broadcast_to(part.kinds, len(part)) for part in parts])
    texts = pl.concat([part.text_series() for part in parts]) if Kind.TEXT in kinds else None
    return Vector(kinds, np.concatenate([part.numbers for part in parts]), texts)


def agree(first: Value, second: Value) -> bool:
    """But for the last digits, in which two programs' sums differ."""
    one, other = Vector.of(first), Vector.of(second)
    # OpenDocument saves TRUE as 1.
    kinds, other_kinds = (np.where(each.kinds == Kind.BOOLEAN, Kind.NUMBER, each.kinds) for each in (one, other))
    if (kinds != other_kinds).any() or not np.allclose(one.numbers, other.numbers, rtol=1e-9, atol=1e-12):
        return False
    return not one.has(Kind.TEXT) or not (one.text_series() != other.text_series()).any()


def with_errors_of(operands: Sequence[Vector], result: Vector) -> Vector:
    """In each row the first error among the operands takes the result's place."""
    for operand in reversed(operands):
        if operand.has(Kind.ERROR):
            result = where(operand.rows_with(Kind.ERROR), Vector.of_kind(Kind.ERROR, operand.numbers), result)
    return result


def distinct_rows(vectors: Sequence[Vector]) -> tuple[Ints, Ints]:
    """The first row of each distinct set of values, and each row's index among those."""
    size = max(map(len, vectors))
    keys = []
    for vector in (each for each in vectors if len(each) == size):
        keys += [pl.Series(vector.numbers)] if not vector.rows_with(Kind.TEXT).all() else []
        keys += [pl.Series(vector.kinds)] if len(vector.kinds) > 1 else []
        keys += [vector.texts] if vector.texts is not None else []
    frame = pl.DataFrame({str(index): key for index, key in enumerate(keys)})
    first_alike = frame.with_row_index().select(pl.col("index").first().over(frame.columns)).to_series().to_numpy()
    is_first = first_alike == np.arange(size, dtype=first_alike.dtype)
    return np.flatnonzero(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[first_alike]
