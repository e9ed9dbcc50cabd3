"""The fields of a text table as cells. A field becomes a number or a date only where nothing is lost or guessed."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.model.column import Column, Kind
from reportgen.model.study import Floats, Ints, Mask
from reportgen.sources.formats.columns import LONGEST_NUMBER, days_of, no_texts
from reportgen.sources.sheet import matching

# Codes such as 007, +4420 and 12E3 would not survive as numbers, and 1.200 may be a thousand and two hundred.
_NOT_PLAIN = r"^(?:-?0\d|\+|-?\d+[eE]\d+$|-?[1-9]\d{0,2}\.\d{3}$)"
_MAY_BE_MORE_THAN_TEXT = r'^(?:[-\d#]|="|[TtFf][A-Za-z]{3,4}$)'
_EITHER_MARK = r"^-?[1-9]\d{0,2}[.,]\d{3}$"
_WITH_POINT = r"^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$"
_WITH_COMMA = r"^-?(?:(?:0|[1-9]\d*),\d+(?:[eE][-+]?\d+)?|[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+(?:,\d+)?)$"
_TRUTHS = ["TRUE", "True", "true", "FALSE", "False", "false"]
_DAY = r"^\d{4}-\d\d-\d\d$"
_MOMENT = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d$"
_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"]
_POINT, _COMMA = 1, 2


class _Doubts(NamedTuple):
    """Fields such as 1,200, whose one mark may be for decimals or for thousands."""

    at: Ints
    marks: NDArray[np.uint8]
    as_decimals: Floats


class Fields:
    """Some columns of equal length, one below the other, so that a wide table takes as few steps as a narrow one."""

    def __init__(self, texts: pl.Series, columns: int) -> None:
        self._height = len(texts) // columns
        self.proven = np.zeros(columns, np.uint8)  # the decimal marks that each column's fields prove
        self._numbers = np.zeros(len(texts))
        self._doubts: _Doubts | None = None
        # Most columns are all words or all numbers, and need few of the steps.
        are_words = str(texts.min()) >= "A"
        parsed = None if are_words else texts.cast(pl.Float64, strict=False)
        are_numbers = parsed is not None and parsed.null_count() == texts.null_count()
        self._texts = texts if are_numbers else texts.str.strip_chars()
        lengths = self._texts.str.len_bytes().fill_null(0).to_numpy()
        self._kinds = (lengths > 0).view(np.uint8) * np.uint8(Kind.TEXT)
        if not are_numbers and self._texts.str.len_bytes().sum() != texts.str.len_bytes().sum():
            parsed = self._texts.cast(pl.Float64, strict=False)
        if parsed is not None and parsed.null_count() < len(parsed):
            self._take_plain_numbers(parsed, lengths)
        may_be_more = parsed is not None or self._texts.is_in(_TRUTHS).any()
        if may_be_more and (self._kinds == Kind.TEXT).any():
            self._take_others(lengths)

    def _take_plain_numbers(self, parsed: pl.Series, lengths: NDArray[np.uint32]) -> None:
        values = parsed.to_numpy()
        sizes = np.abs(values)
        is_plain = sizes < LONGEST_NUMBER
        may_be_code = is_plain & (lengths > 1) & ((sizes >= 1) | (sizes == 0))
        if may_be_code.any():
            is_plain &= ~(may_be_code & matching(self._texts, _NOT_PLAIN))
        np.copyto(self._numbers, values, where=is_plain)
        np.copyto(self._kinds, np.uint8(Kind.NUMBER), where=is_plain)
        has_fraction = self._numbers != np.floor(self._numbers)
        self.proven[has_fraction.reshape(-1, self._height).any(axis=1)] |= _POINT

    def _take_others(self, lengths: NDArray[np.uint32]) -> None:
        at: Ints = np.flatnonzero((self._kinds == Kind.TEXT) & (lengths == len("2026-01-31")))
        if len(at):
            self._take(at, Kind.DATE, days_of(self._at(at, _DAY).str.to_date("%F", strict=False)))
        at = np.flatnonzero(self._kinds == Kind.TEXT)
        at = at[matching(self._at(at), _MAY_BE_MORE_THAN_TEXT)]
        for step in (self._take_doubts, self._take_with_comma, self._take_with_point, self._take_rare):
            if len(at):
                at = step(at)

    def _take_doubts(self, at: Ints) -> Ints:
        is_doubt = matching(self._at(at), _EITHER_MARK)
        if is_doubt.any():
            texts = self._at(at[is_doubt])
            marks = np.where(matching(texts, ","), _COMMA, _POINT).astype(np.uint8)
            self._doubts = _Doubts(at[is_doubt], marks, _numbers(texts.str.replace(",", ".", literal=True)))
        return at[~is_doubt]

    def _take_with_comma(self, at: Ints) -> Ints:
        texts = self._at(at, _WITH_COMMA)
        self._prove(at[matching(texts, r"[.,]")], _COMMA)
        # Ids are often written as 123.456.789 or 123 456 789, and so keep their text.
        texts = _only(texts, ~matching(texts, r"^[\d. ]+$"))
        plain = texts.str.replace_many({".": "", " ": "", "\u00a0": "", "\u202f": "", ",": "."})
        return self._take(at, Kind.NUMBER, _numbers(plain))

    def _take_with_point(self, at: Ints) -> Ints:
        texts = self._at(at, _WITH_POINT)
        self._prove(at[texts.is_not_null().to_numpy()], _POINT)
        return self._take(at, Kind.NUMBER, _numbers(texts.str.replace_all(",", "", literal=True)))

    def _take_rare(self, at: Ints) -> Ints:
        truths = self._at(at, f"^(?:{'|'.join(_TRUTHS)})$").str.len_bytes() == len("true")
        at = self._take(at, Kind.BOOLEAN, truths.cast(pl.Float64).to_numpy())
        moments = self._at(at, _MOMENT).str.replace("T", " ", literal=True).str.to_datetime("%F %T", strict=False)
        at = self._take(at, Kind.DATE, days_of(moments))
        texts = self._at(at)
        self._kinds[at[texts.is_in(_ERRORS).to_numpy()]] = Kind.ERROR
        # Exports write ="007" so that Excel keeps the zeros.
        if (is_guarded := matching(texts, '^=".+"$')).any():
            self._texts = self._texts.scatter(at[is_guarded], texts.filter(is_guarded).str.slice(2).str.head(-1))
        return at

    def _at(self, at: Ints, pattern: str | None = None) -> pl.Series:
        """These fields, with null for those that do not match."""
        texts = self._texts if len(at) == len(self._texts) else self._texts.gather(at)
        return texts if pattern is None else _only(texts, matching(texts, pattern))

    def _take(self, at: Ints, kind: Kind, numbers: Floats) -> Ints:
        """Returns the fields that have no number here."""
        found = np.abs(numbers) < LONGEST_NUMBER
        if len(at) == len(self._kinds) and found.all():
            self._kinds[:], self._numbers[:] = kind, numbers
        else:
            self._kinds[at[found]], self._numbers[at[found]] = kind, numbers[found]
        return at[~found]

    def _prove(self, at: Ints, mark: int) -> None:
        self.proven[at // self._height] |= mark

    def columns(self, proven: NDArray[np.uint8], proven_in_file: int, separator: str) -> list[Column]:
        """A doubt goes by what its column proves, and otherwise by the rest of the file.

        Other columns can show that a mark is for thousands. That 1.200 has three decimals they show only in a file with
        commas between its fields, where no decimal comma is seen; in any other it stays text.
        """
        if self._doubts:
            at, marks, as_decimals = self._doubts
            own, other = proven[at // self._height], marks ^ (_POINT | _COMMA)
            is_grouped = (own == other) | ((own == 0) & (proven_in_file == other))
            points_are_usual = separator == "," and not proven_in_file & _COMMA
            has_decimals = (own == marks) | ((marks == _POINT) & points_are_usual)
            numbers = np.select([is_grouped, has_decimals], [np.round(as_decimals * 1000), as_decimals], np.nan)
            self._take(at, Kind.NUMBER, numbers)
        texts = _only(self._texts, (self._kinds == Kind.TEXT) | (self._kinds == Kind.ERROR))
        whole = Column(self._kinds, self._numbers, texts)
        return [whole.take(slice(top, top + self._height)) for top in range(0, len(texts), self._height)]


def _only(texts: pl.Series, wanted: Mask) -> pl.Series:
    if wanted.all():
        return texts
    return texts.set(pl.Series(~wanted), None) if wanted.any() else no_texts(len(texts))


def _numbers(texts: pl.Series) -> Floats:
    return texts.cast(pl.Float64, strict=False).to_numpy()
