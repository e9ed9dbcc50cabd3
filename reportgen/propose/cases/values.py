"""A column of cases as numbers or as categories."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.problems import quote, unusable
from reportgen.model.study import Floats, Ints, Mask
from reportgen.propose.cases.table import CaseTable
from reportgen.sources.numbers import Typed, parse_typed, proven_mark


@dataclass(frozen=True)
class Parsed:
    values: Floats  # NaN where the cell holds no number
    typed_as_percent: Mask
    ambiguous: Mask


def distinct(texts: pl.Series) -> tuple[list[str], Ints]:
    """The different texts in order of appearance, and each cell's position among them."""
    found = texts.unique(maintain_order=True)
    codes = texts.replace_strict(found, pl.int_range(len(found), eager=True), return_dtype=pl.Int64)
    return found.to_list(), codes.to_numpy()


def parse(column: Column, decimal_mark: str | None, are_probabilities: bool = False) -> Parsed:
    values = np.where(column.kinds == Kind.NUMBER, column.numbers, np.nan)
    percent, ambiguous = np.zeros(len(values), bool), np.zeros(len(values), bool)
    if len(rows := np.flatnonzero(column.kinds == Kind.TEXT)):
        texts, codes = distinct(column.texts.gather(rows))
        typed = list(map(parse_typed, texts))
        mark = decimal_mark or proven_mark(typed)

        def value(each: Typed | None, text: str) -> float:
            if each is None:
                return 0.0 if not are_probabilities and text.strip() in ("-", "–", "—") else np.nan
            # No probability has a thousands separator.
            number = each.readings[0] if are_probabilities else each.value(mark)
            return np.nan if number is None else float(number)

        values[rows] = np.array(list(map(value, typed, texts)))[codes]
        percent[rows] = np.array([bool(each and each.is_percent) for each in typed])[codes]
        ambiguous[rows] = np.array([each is not None for each in typed])[codes] & np.isnan(values[rows])
    return Parsed(values, percent, ambiguous)


def numbers(table: CaseTable, index: int, wanted: str, are_probabilities: bool = False) -> Parsed:
    """As `parse`, with every cell that holds no number reported."""
    column = table.columns[index]
    parsed = parse(column, table.context.decimal_mark, are_probabilities)
    if parsed.ambiguous.any():
        case = int(parsed.ambiguous.argmax())
        place = table.cell(index, case)
        message = f"{place} holds {quote(column.text_at(case))}, where the mark may be for decimals or for thousands."
        table.context.problems.ask("ambiguous_number", place, message, "decimal_mark")
    report_unusable(table, index, np.isnan(parsed.values) & ~parsed.ambiguous, wanted)
    return parsed


def report_unusable(table: CaseTable, index: int, bad: Mask, wanted: str) -> None:
    if not bad.any():
        return
    column = table.columns[index]
    kinds = np.where(np.isin(column.kinds, (Kind.ERROR, Kind.UNSAVED)), column.kinds, table.filled(index) * Kind.TEXT)
    for kind in np.unique(kinds[bad]).tolist():
        cases = np.flatnonzero(bad & (kinds == kind))
        code, complaint, fix = unusable(kind, column.text_at(cases[0]), wanted)
        table.reject(index, cases, code, complaint, fix if kind else "Type the value, or delete the row.")


def categories(column: Column) -> tuple[list[str], Ints]:
    """The different values as text, and each cell's position among them. A blank is the empty text."""
    is_text = np.isin(column.kinds, (Kind.TEXT, Kind.ERROR))
    names, codes = list[str](), np.zeros(len(is_text), np.int64)
    if len(rows := np.flatnonzero(is_text)):
        names, codes[rows] = distinct(column.texts.gather(rows).str.strip_chars())
    for kind in np.flatnonzero(np.bincount(column.kinds[~is_text])).tolist():
        rows = np.flatnonzero(column.kinds == kind)
        _, first, inverse = np.unique(column.numbers[rows], return_index=True, return_inverse=True)
        codes[rows] = len(names) + inverse
        names += [column.text_at(row) for row in rows[first].tolist()]
    return names, codes


def sampled_values(column: Column, size: int = 300) -> list[str]:
    """The different values that the first filled cells have."""
    names, _ = categories(column.take(np.flatnonzero(column.kinds)[:size]))
    return [name for name in names if name]
