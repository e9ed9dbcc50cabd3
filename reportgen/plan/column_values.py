"""A column of cases as numbers or as categories."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.study import Floats, Ints, Mask
from reportgen.model.text import flag_of, normalise
from reportgen.sources.numbers import Typed, parse_typed, proven_mark

DASHES = ("-", "–", "—")


@dataclass(frozen=True)
class Parsed:
    values: Floats  # NaN where the cell holds no number
    typed_as_percent: Mask
    ambiguous: Mask


@dataclass(frozen=True)
class Categories:
    """The different values as text, and each cell's position among them. A blank is the empty text."""

    names: list[str]
    codes: Ints

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.names))

    def commonest(self, most: int) -> list[str]:
        """Of the values that are not blank."""
        names = (self.names[code] for code in np.argsort(-self.sizes, kind="stable")[: most + 1].tolist())
        return [name for name in names if name][:most]


def spelling(value: str) -> str:
    """What the ways to write one outcome share: `Y`, `yes` and `1`, or `No-show` and `no show`."""
    if value in DASHES:
        return "-"
    if (flag := flag_of(value)) is not None:
        return "yes" if flag else "no"
    value = value.strip()
    return "-" * value.startswith("-") + normalise(value) if normalise(value) else value


def _distinct(texts: pl.Series) -> tuple[list[str], Ints]:
    found = texts.unique(maintain_order=True)
    codes = texts.replace_strict(found, pl.int_range(len(found), eager=True), return_dtype=pl.Int32)
    return found.to_list(), codes.to_numpy()


def parse(column: Column, decimal_mark: str | None, are_probabilities: bool = False) -> Parsed:
    is_number = column.kinds == Kind.NUMBER
    percent, ambiguous = np.zeros(len(is_number), bool), np.zeros(len(is_number), bool)
    if is_number.all():
        return Parsed(column.numbers, percent, ambiguous)
    values = np.where(is_number, column.numbers, np.nan)
    if len(rows := np.flatnonzero(column.kinds == Kind.TEXT)):
        texts, codes = _distinct(column.texts.gather(rows))
        typed = list(map(parse_typed, texts))
        mark = decimal_mark or proven_mark(typed)

        def value(each: Typed | None, text: str) -> float:
            if each is None:
                return 0.0 if not are_probabilities and text.strip() in DASHES else np.nan
            # No probability has a thousands separator.
            number = each.readings[0] if are_probabilities else each.value(mark)
            return np.nan if number is None else float(number)

        values[rows] = np.array(list(map(value, typed, texts)))[codes]
        percent[rows] = np.array([bool(each and each.is_percent) for each in typed])[codes]
        ambiguous[rows] = np.array([each is not None for each in typed])[codes] & np.isnan(values[rows])
    return Parsed(values, percent, ambiguous)


def categories(column: Column) -> Categories:
    names, codes = list[str](), np.zeros(len(column.kinds), np.int32)
    for kind in Kind:
        is_kind = column.kinds == kind
        if not is_kind.any():
            continue
        rows = slice(None) if is_kind.all() else np.flatnonzero(is_kind)
        own = column.take(rows)
        if kind in (Kind.TEXT, Kind.ERROR):
            found, own_codes = _distinct(own.texts)
        else:
            firsts = pl.Series(own.numbers).arg_unique().to_numpy()
            firsts = firsts[np.argsort(own.numbers[firsts])]
            found = [own.text_at(row) for row in firsts.tolist()]
            own_codes = np.searchsorted(own.numbers[firsts], own.numbers)
        codes[rows] = len(names) + own_codes
        names += [name.strip() for name in found]
    positions = {name: position for position, name in enumerate(dict.fromkeys(names))}
    if len(positions) < len(names):
        codes = np.array([positions[name] for name in names], np.int32)[codes]
    return Categories(list(positions), codes)


def id_texts(column: Column) -> pl.Series:
    """Ids as they are matched: as text, so that 7 is "7". A blank is null."""
    texts = column.texts.str.strip_chars()
    if (is_number := column.kinds == Kind.NUMBER).any():
        numbers = pl.Series(column.numbers)
        whole = numbers.cast(pl.Int64, strict=False)
        shown = whole.cast(pl.String).zip_with((whole == numbers).fill_null(False), numbers.cast(pl.String))
        if set(column.number_format or "") == {"0"}:
            shown = shown.str.zfill(len(column.number_format or ""))
        texts = shown.zip_with(pl.Series(is_number), texts)
    return texts.replace("", None)
