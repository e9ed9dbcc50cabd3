"""Calculates the cells that a formula rests on, and no others, each once.

A saved value stands only where the formula cannot be calculated, or where the library differs from a spreadsheet
program that had calculated the same inputs.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

import numpy as np

from reportgen.formulas.evaluation import Evaluation
from reportgen.formulas.library import Library, SeveralValues
from reportgen.formulas.locating import CellByCell, Filled, locate
from reportgen.formulas.saved import Saved, cell_at, height
from reportgen.formulas.steps import CaseColumns, Key, Role, Step
from reportgen.formulas.syntax import Reference, is_cell
from reportgen.formulas.tree import Name, TableColumn, parse, walk
from reportgen.formulas.values import (
    Blank,
    Error,
    Incalculable,
    Text,
    Value,
    Vector,
    agree,
    held,
    joined,
    plain,
)
from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.study import Ints

Result = TypeVar("Result")
MAX_CELLS = 50_000  # that are calculated one by one
MAX_SEARCHED_CELLS = 200_000_000  # by COUNTIFS and the like, over all their calls
_MOST_CHECKED_CELLS = 2_000  # past this, a column that shows no sign of staleness is not redone row by row
_MAX_PARTS = 1_000_000
_MAX_LEVELS = 110
_RESTART_LEVEL = 12
_SHORTEST_RUN = 32  # shorter ones are calculated cell by cell, and so exactly


class _Deferred(Exception):
    """A chain of cells is too long for Python's stack. These are begun, and are taken up again from the last."""

    def __init__(self, begun: list[Place]) -> None:
        self.begun = begun


class Workings:
    def __init__(
        self,
        saved: Saved,
        read_cell: Callable[[Place], Fraction],
        most_searched: int = MAX_SEARCHED_CELLS,
        most_cells: int = MAX_CELLS,
    ) -> None:
        self.saved, self.read_cell = saved, read_cell
        self.steps: dict[Key, Step] = {}  # each comes after those that it read
        self._most_searched, self._most_cells = most_searched, most_cells
        self._changed: Mapping[Place, float] = {}
        self._begun: dict[Place, None] = {}
        self._case_rows: dict[tuple[CaseColumns, Place], Ints] = {}
        self._level = self._parts = self._cells = self._searched = 0

    @cached_property
    def library(self) -> Library:
        return Library()

    def with_changes(self, changed: Mapping[Place, float]) -> "Workings":
        """It shares the steps that rest on none of the changed cells."""
        other = copy(self)
        other._changed, other.steps = changed, {}
        for key, step in self.steps.items():
            is_changed = isinstance(key, Place) and any(cell in key for cell in changed)
            if not is_changed and all(each in other.steps for each in step.reads):
                other.steps[key] = step
        return other

    def run(self, task: Callable[[], Result], afresh: bool = True) -> Result:
        """The way in for every calculation. Unless it starts afresh, it shares the limits with those before it."""
        if afresh:
            self._parts = self._cells = self._searched = 0
        waiting: dict[Place, None] = {}
        while True:
            try:
                self._begun = dict(waiting)
                if not waiting:
                    return task()
                self._begun.popitem()
                self.step(next(reversed(waiting)))
                waiting.popitem()
            except _Deferred as deferred:
                waiting = dict.fromkeys(deferred.begun)

    @contextmanager
    def one_level_down(self) -> Iterator[None]:
        self._parts += 1
        if self._level > _MAX_LEVELS or self._parts > _MAX_PARTS:
            fix = "Look for a name that refers to itself, or type the value."
            raise Incalculable("formula_too_large", "rests on too many other formulas", fix)
        self._level += 1
        try:
            yield
        finally:
            self._level -= 1

    def allow_search(self, cells: int) -> None:
        if self._searched + cells > self._most_searched:
            raise Incalculable("formula_too_large", "goes through too many cells", "Paste its results as values.")
        self._searched += cells

    def rows_of(self, cases: CaseColumns, span: Place) -> Ints:
        """Where in a column of the sheet each case stands."""
        if height(span) == len(cases):
            return np.arange(len(cases))
        if (cases, span) not in self._case_rows:
            self._case_rows[cases, span] = np.array([cases.row_place(at).top for at in range(len(cases))]) - span.top
        return self._case_rows[cases, span]

    def require_not_begun(self, rows: Place) -> None:
        """Rows that rest on earlier rows, as a running balance does, cannot be calculated at once."""
        alongside = (each for each in self._begun if each.sheet == rows.sheet and rows.left <= each.left <= rows.right)
        if any(each.top <= rows.bottom and rows.top <= each.bottom for each in alongside):
            raise CellByCell

    def remembered(self, key: Key, fill: Callable[[Step], None]) -> Step:
        if key not in self.steps:
            fill(step := Step())
            self.steps[key] = step
        return self.steps[key]

    def step(self, place: Place) -> Step:
        """For a cell, or a stretch of one column."""
        if place in self.steps:
            return self.steps[place]
        if place in self._begun:
            begun = list(self._begun)
            cycle = " → ".join(each.address for each in [*begun[begun.index(place) :][:8], place])
            raise Incalculable("circular_formula", f"rests on itself: {cycle}", "Type a value in one of them.", place)
        if self._level > _RESTART_LEVEL and self.saved.runs(place):
            raise _Deferred([*self._begun, place])
        self._begun[place] = None
        try:
            return self.remembered(place, lambda step: (self._cell if is_cell(place) else self._span)(place, step))
        finally:
            del self._begun[place]

    def _cell(self, cell: Place, step: Step) -> None:
        if cell in self._changed:
            step.value, step.is_new = held(self._changed[cell]), True
        elif formula := self.saved.formula(cell):
            self._calculate(cell, formula, step)
        else:
            step.value = self.saved.value(cell)

    def _span(self, span: Place, step: Step) -> None:
        runs = self.saved.runs(span)
        changed = [cell for cell in self._changed if cell in span]
        parts = [replace(span, top=run.top, bottom=run.bottom) for run in runs]
        if parts == [span] and height(span) >= _SHORTEST_RUN and not changed:
            with suppress(CellByCell):
                return self._calculate(span, runs[0].formula, step)
            step.clear()
        whole = [part for part in parts if height(part) >= _SHORTEST_RUN and part != span]
        split = [part for part in parts if part not in whole]
        if sum(map(height, split)) > _MOST_CHECKED_CELLS and not changed and self._is_trusted(span):
            self._read_references(cell_at(split[0]), runs[parts.index(split[0])].formula, step)
            if not self._rests_on_new_values(step):
                step.formula = runs[0].formula
                because = Incalculable("formula_too_large", "would have to be calculated row by row", "", split[0])
                return self._keep(self.saved.values(span), because, step)
            step.clear()
        self._require_room(sum(map(height, split)), span)
        cells = (cell_at(part, row) for part in split for row in range(height(part)))
        step.value = self._overlaid(span, [*whole, *sorted({*cells, *changed})], step)

    def _require_room(self, cells: int, place: Place) -> None:
        if self._cells + cells > self._most_cells:
            complaint = f"is one of more than {self._most_cells:,} that would have to be calculated one by one"
            fix = "Let Excel recalculate the workbook (Ctrl+Alt+F9) and save it, or paste the results as values."
            raise Incalculable("formula_too_large", complaint, fix, place)

    def _overlaid(self, span: Place, parts: Sequence[Place], step: Step) -> Vector:
        """The saved values, with those of the parts in their place."""
        saved = self.saved.values(span)
        index, size = np.arange(height(span)), height(span)
        cells: list[tuple[Place, Value]] = []
        runs: list[tuple[Place, Value]] = []
        for part in parts:
            below = self.step(part)
            step.note(part, Role.AMOUNT)
            step.is_new |= below.is_new
            (cells if is_cell(part) else runs).append((part, below.value))
        if not parts:
            return saved
        for part, _ in runs:
            index[part.top - span.top : part.bottom - span.top + 1] = np.arange(size, size := size + height(part))
        index[[cell.top - span.top for cell, _ in cells]] = size + np.arange(len(cells))
        single = Vector.of_items([plain(value) for _, value in cells if not isinstance(value, Vector)])
        return joined([saved, *(Vector.of(value) for _, value in runs), single]).take(index)

    def _calculate(self, place: Place, formula: str, step: Step) -> None:
        saved = self.saved.value(place) if is_cell(place) else self.saved.values(place)
        step.formula = formula
        try:
            step.value = self._result(place, formula, step)
        except Incalculable as failure:
            # A cell below has failed for want of a believable value, and then the one saved here is no better.
            arose_below, failure.place = failure.place is not None, failure.place or place
            if arose_below or not self.saved.is_believable(place):
                raise
            self._read_references(place, formula, step)
            if self._rests_on_new_values(step):
                raise
            return self._keep(saved, failure, step)
        step.is_new = self.saved.is_unsaved(place) or not agree(step.value, saved)
        may_be_our_fault = step.used_library or Vector.of(step.value).has(Kind.ERROR)
        if step.is_new and may_be_our_fault and self._is_trusted(place) and not self._rests_on_new_values(step):
            fix = "Check the value in Excel, after Ctrl+Alt+F9."
            self._keep(saved, Incalculable("saved_value_differs", "gives another value here", fix, place), step)

    def _result(self, place: Place, formula: str, step: Step) -> Value:
        if is_cell(place):
            self._require_room(1, place)
            self._cells += 1
        evaluation = Evaluation(self, step, place)
        try:
            value = evaluation.value(parse(formula))
        except SeveralValues:
            if not is_cell(place):
                raise CellByCell from None
            raise SeveralValues.explained() from None
        if isinstance(value, Blank) or (isinstance(value, Vector) and value.has(Kind.EMPTY)):
            value = evaluation.coerce.blanks_as_zero(value)
        if not is_cell(place):
            return replace(Vector.of(value), place_of=None).spread(height(place))
        if isinstance(value, Error | Text):
            return replace(value, place=place if isinstance(value, Text) else value.place or place)
        return held(value) if isinstance(value, Fraction) else value

    def _read_references(self, place: Place, formula: str, step: Step) -> None:
        """So that a change below a saved value is noticed."""
        evaluation = Evaluation(self, step, place)
        nodes, located = [], []
        with suppress(Incalculable):
            nodes = [node for node in walk(parse(formula)) if isinstance(node, Reference | Name | TableColumn)]
        for node in nodes:
            with suppress(Incalculable, CellByCell):
                located.append(locate(evaluation, node))
        for cells in located:
            if isinstance(cells, Place):
                evaluation.columns(cells)
            elif isinstance(cells, Filled):
                evaluation.rows(cells)

    def _rests_on_new_values(self, step: Step) -> bool:
        return any(self.steps[key].is_new for key in step.reads)

    def _is_trusted(self, place: Place) -> bool:
        """The saved values show no sign of being stale or placeholders."""
        saved = self.saved
        return not (saved.book.may_be_stale or saved.is_unsaved(place) or saved.values(place).is_nothing())

    @staticmethod
    def _keep(saved: Value, because: Incalculable, step: Step) -> None:
        step.value, step.kept_because, step.is_new = saved, because, False
        step.reads, step.gaps = dict.fromkeys(step.reads, Role.FROZEN), []
