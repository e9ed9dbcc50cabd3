"""Calculates the formulas whose saved values are missing or in doubt, so that the reader sees what Excel would show."""

from contextlib import suppress
from dataclasses import fields
from fractions import Fraction
from functools import partial

import numpy as np
import polars as pl

from reportgen.formulas.saved import RefreshedBook, Saved, height
from reportgen.formulas.values import ERRORS, MISSING, Incalculable, Vector
from reportgen.formulas.workings import Workings
from reportgen.model.column import Column, Kind
from reportgen.model.place import Place
from reportgen.sources.book import Book
from reportgen.sources.sheet import Sheet

# Enough for a few totals over the cases. A sweep of cut-offs is working that no figure rests on, and stays as saved.
_MAX_SEARCHED_CELLS = 300_000
_MAX_SINGLE_CELLS = 5_000


def with_values(book: Book) -> Book:
    """The same book where no formula is in doubt. A cell that cannot be calculated stays as it was saved."""
    doubtful = {sheet: _doubtful_runs(sheet, book.may_be_stale) for sheet in book.sheets}
    if not any(doubtful.values()):
        return book
    workings = Workings(Saved(book), _never_read, _MAX_SEARCHED_CELLS, _MAX_SINGLE_CELLS)
    columns: dict[Sheet, list[Column]] = {sheet: [] for sheet in book.sheets}
    runs = [(sheet, run) for sheet, own in doubtful.items() for run in own]
    # The limits are shared, so the few cells that state costs go before a sheet of working.
    for sheet, run in sorted(runs, key=lambda each: (len(doubtful[each[0]]), height(each[1]))):
        with suppress(Incalculable):
            step = workings.run(partial(workings.step, run), afresh=False)
            if step.is_new:
                columns[sheet].append(_as_column(Vector.of(step.value), run))
    sheets = tuple(sheet.with_values(columns[sheet]) if columns[sheet] else sheet for sheet in book.sheets)
    parts = {each.name: getattr(book, each.name) for each in fields(Book)}
    return RefreshedBook(**{**parts, "sheets": sheets}, as_saved=book)


def _doubtful_runs(sheet: Sheet, may_be_stale: bool) -> list[Place]:
    doubtful, unsaved = [], set(sheet.markup.unsaved)
    for column, runs in sheet.markup.formula_runs.items():
        # Of more different formulas than could be calculated, only those with no saved value are tried.
        has_too_many = len(runs) > _MAX_SINGLE_CELLS
        for run in (each for each in runs if not has_too_many or (each.top, column) in unsaved):
            rows, columns = sheet.window(place := Place(sheet.name, run.top, column, run.bottom, column, sheet.file))
            cells = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
            is_placeholder = (sheet.kinds[cells] == Kind.NUMBER).all() and not sheet.numbers[cells].any()
            if rows and columns and (may_be_stale or is_placeholder or Kind.UNSAVED in sheet.kinds[cells]):
                doubtful.append(place)
    return doubtful


def _as_column(values: Vector, place: Place) -> Column:
    kinds = np.broadcast_to(values.kinds, len(values)).copy()
    numbers, texts = values.numbers, values.text_series()
    if len(errors := np.flatnonzero(kinds == Kind.ERROR)):
        codes = np.array(ERRORS)[numbers[errors].astype(int)]
        texts = texts.clone().scatter(errors, pl.Series(codes))
        kinds[errors[codes == MISSING]] = Kind.UNSAVED
        numbers = np.where(kinds >= Kind.ERROR, 0, numbers)
    return Column(kinds, numbers, texts, place=place)


def _never_read(place: Place) -> Fraction:
    raise AssertionError("Only a stated formula reads a cell in this way.")
