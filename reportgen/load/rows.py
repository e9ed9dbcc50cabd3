"""Checks on the rows themselves: that none is missed, and that none is a total or a copy."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.finding import Option
from reportgen.model.problems import SHOWN_PLACES, quote
from reportgen.model.study import Ints, Scores
from reportgen.plan.columns import Columns
from reportgen.plan.ranges import OPEN, area_in, range_text
from reportgen.sources.book import Book

_FEWEST_FOR_A_COPY = 10
_FEWEST_FOR_A_TOTAL = 4


def check_ends(cases: Columns, book: Book, figures: int) -> None:
    """`figures` is the column whose number makes a row a case."""
    settings = cases.settings
    for turn, part in enumerate(cases.table.parts):
        if part.next_row is None or not part.sheet.is_value[part.next_row, figures]:
            continue
        area, text = area_in(book, settings.cases_range[turn]), settings.cases_range[turn]
        assert area is not None
        opened = [
            *settings.cases_range[:turn],
            range_text(replace(area, bottom=OPEN)),
            *settings.cases_range[turn + 1 :],
        ]
        options = [
            Option("Take the rows below it too", {"cases_range": [area.sheet] if settings.cases_across else opened}),
            Option("Stop there", {"cases_end": [*settings.cases_end, part.mark(part.next_row)]}),
        ]
        place = part.sheet.place(part.next_row, figures)
        message = f"The range {text} ends inside a table: {place} goes on from it. Are the rows from there on cases?"
        cases.problems.ask("range_too_short", place, message, "cases_range", options)


def check_last_row(cases: Columns, model: Scores) -> None:
    """A total that came after the plan was made."""
    table, values = cases.table, model.values
    if len(values) <= _FEWEST_FOR_A_TOTAL or values[:-1].min() == values[:-1].max():
        return
    has_blanks = any(column.kinds[-1] == Kind.EMPTY != column.kinds[-2] for column in table.columns.values())
    if has_blanks and any(
        math.isclose(values[-1], each, rel_tol=1e-11) for each in (values[:-1].sum(), values[:-1].mean())
    ):
        part, place = table.parts[-1], cases.row_place(len(table) - 1)
        option = Option("It is no case", {"skip_rows": [*cases.settings.skip_rows, part.mark(int(part.rows[-1]))]})
        message = f"The row at {place} holds the sum or the average of the rows above it."
        cases.problems.ask("row_unclear", place, message, "skip_rows", [option])


def _hashes(columns: list[Column], *more: Ints) -> pl.Series:
    parts: list[pl.Series | np.ndarray] = list(more)
    for column in columns:
        parts += [column.texts] * bool(column.texts.count()) + [column.numbers] * bool(column.numbers.any())
    return pl.DataFrame({str(turn): part for turn, part in enumerate(parts)}).hash_rows()


def repeated_whole(cases: Columns, ids: int | None, scenario_of: Ints | None) -> Ints:
    """The rows that repeat an earlier one, id and all. Without ids, only a whole table pasted twice counts."""
    table, size = cases.table, len(cases.table)
    columns, scenario = list(table.columns.values()), [] if scenario_of is None else [scenario_of]
    if ids is None:
        half = size // 2
        if size % 2 or half < _FEWEST_FOR_A_COPY or any(each.text_at(0) != each.text_at(half) for each in columns):
            return np.arange(0)
        hashes = _hashes(columns, *scenario)
        is_copy = hashes[:half].equals(hashes[half:]) and hashes.n_unique() >= _FEWEST_FOR_A_COPY
        return np.arange(half, size if is_copy else half)
    has_id = table.columns[ids].kinds != Kind.EMPTY
    if not has_id.any() or (hashes := _hashes([table.columns[ids]], has_id, *scenario)).n_unique() == size:
        return np.arange(0)
    is_copy = ~_hashes(columns, *scenario).is_first_distinct().to_numpy() & has_id
    _warn_of_ids(cases, ids, np.flatnonzero(~hashes.is_first_distinct().to_numpy() & has_id & ~is_copy))
    return np.flatnonzero(is_copy)


def _warn_of_ids(cases: Columns, ids: int, repeats: Ints) -> None:
    """By cell, since a warning reaches the memo and an id may be personal."""
    if len(repeats):
        cells = [cases.table.cell(ids, case) for case in repeats[:SHOWN_PLACES].tolist()]
        rows = "1 row repeats an id" if len(repeats) == 1 else f"{len(repeats):,} rows repeat an id"
        shown = ", ".join(cell.cell for cell in cells) + (", …" if len(repeats) > SHOWN_PLACES else ".")
        message = f"{rows} in {cases.table.columns[ids].place} with other values: {shown} Each row counts."
        cases.problems.add("warning", "repeated_ids", cells[0], message, "Delete any duplicates.")


def ask_about_repeats(cases: Columns, repeats: Ints) -> None:
    place, size = cases.row_place(repeats[0]), len(cases)
    rows = "1 row" if len(repeats) == 1 else f"{len(repeats):,} rows"
    message = f"An earlier row is repeated whole in {rows} of {quote(place.sheet)}, from {place} on. Are they copies?"
    options = [
        Option(f"Count each once: {size - len(repeats):,} cases", {"repeated_rows": "once"}),
        Option(f"Count every row: {size:,} cases", {"repeated_rows": "each"}),
    ]
    cases.problems.ask("repeated_rows", place, message, "repeated_rows", options)
