"""The worth of a stated formula, and what it rests on."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from threading import RLock
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from reportgen.formulas.evaluation import Evaluation
from reportgen.formulas.inlining import Inlining, NotInlinable
from reportgen.formulas.library import SeveralValues
from reportgen.formulas.locating import CellByCell
from reportgen.formulas.refusals import (
    error_in_amount,
    errors_in_rows,
    incalculable,
    never_matched,
    no_break_even,
    saved_value_notes,
)
from reportgen.formulas.saved import Saved
from reportgen.formulas.steps import CaseColumns, Role, Step
from reportgen.formulas.syntax import Reference
from reportgen.formulas.trace import MAX_RANGE_DRIVERS, rests_on, steps_below, typed_cells
from reportgen.formulas.tree import Name, Node, TableColumn, parse, walk
from reportgen.formulas.values import Error, Incalculable, Scalar, Vector, agree
from reportgen.formulas.workings import Workings
from reportgen.model.column import Kind
from reportgen.model.finding import Finding, Refused
from reportgen.model.place import Place
from reportgen.model.study import Floats
from reportgen.sources.book import Book

__all__ = ["Calculator", "CaseColumns", "References"]

_FOLLOWED = Role.AMOUNT | Role.CASES
_UNCHANGED: Mapping[Place, float] = MappingProxyType({})


class References(NamedTuple):
    cells: tuple[Place, ...]  # and ranges
    columns: tuple[str, ...]


def _another_value(value: Scalar) -> float:
    return float(value) * 0.9 if isinstance(value, Fraction) and value else 0.5


class Calculator:
    """`read_cell` gives the worth of a blank or text cell that a stated formula names itself. Methods raise Refused.

    What was calculated is kept, for each object of cases, so pass the same one each time.
    """

    def __init__(self, book: Book, read_cell: Callable[[Place], Fraction]) -> None:
        self._saved = Saved(book)
        self._workings = Workings(self._saved, read_cell)
        self._calculated: set[tuple[str, CaseColumns | None]] = set()
        self._latest: dict[tuple[str, CaseColumns | None], Step] = {}  # several questions in a row are about one
        self._lock = RLock()

    def amount(
        self, formula: str, cases: CaseColumns | None = None, changed: Mapping[Place, float] = _UNCHANGED
    ) -> Fraction | Floats:
        """Exact, unless it takes a value from the cases. `changed` gives cells other values for this call."""
        with self._refusing(formula):
            if cases is None and (columns := self.references(formula).columns):
                fix = "Add the cases, or state the amount without [@...]."
                raise Incalculable("no_cases", f'uses the column "{columns[0]}" of the cases, and there are none', fix)
            value = self._step(formula, cases, changed).value
        if isinstance(value, Error):
            raise Refused(error_in_amount(formula, value, self._saved))
        if isinstance(value, Fraction):
            return value
        assert isinstance(value, Vector) and cases is not None
        if value.has(Kind.ERROR):
            raise Refused(*errors_in_rows(formula, value, cases, self.references(formula).columns))
        return value.numbers + 0.0 if np.signbit(value.numbers[value.numbers == 0]).any() else value.numbers

    def references(self, formula: str) -> References:
        """What the formula names itself, or by a defined name."""
        with self._refusing(formula):
            nodes = self._with_names_resolved(parse(formula))
            cells, columns = [], []
            for node in nodes:
                if isinstance(node, Reference):
                    cells.append(self._saved.located(node.place, None))
                elif isinstance(node, TableColumn) and node.is_this_row:
                    columns.append(node.heading)
                elif isinstance(node, TableColumn):
                    cells.append(self._saved.table_cells(node, None))
        return References(tuple(dict.fromkeys(cells)), tuple(dict.fromkeys(columns)))

    def drivers(self, formula: str, cases: CaseColumns | None = None) -> tuple[Place, ...]:
        """The typed numbers that the amount follows. Of a short lookup table, those that are looked up."""
        with self._refusing(formula):
            root, steps = self._step(formula, cases), self._workings.steps
            rigid = [
                step for step in steps_below(root, steps).values() if step.kept_because or step.is_too_slow_to_vary
            ]
            direct, every = (
                [cell for cell in typed_cells(root, steps, self._saved, roles) if not rests_on(rigid, cell, steps)]
                for roles in (_FOLLOWED, _FOLLOWED | Role.TABLE)
            )
            in_tables = [cell for cell in every if cell not in direct][: 5 * MAX_RANGE_DRIVERS]
            looked_up = [cell for cell in in_tables if self._matters(cell, formula, cases, root)]
        return (*direct, *(looked_up if len(looked_up) <= MAX_RANGE_DRIVERS else ()))

    def gaps(self, formula: str, cases: CaseColumns | None = None) -> tuple[Place, ...]:
        """Blank and text cells that the workbook's formulas under it take for numbers."""
        with self._refusing(formula):
            root, steps = self._step(formula, cases), self._workings.steps
            sure = steps_below(root, steps, _FOLLOWED | Role.KEY)
            gaps = dict.fromkeys(gap for step in sure.values() for gap in step.gaps)
            others = dict.fromkeys(gap for step in steps_below(root, steps).values() for gap in step.gaps)
            in_tables = [gap for gap in others if gap not in gaps][:MAX_RANGE_DRIVERS]
            return (*gaps, *(gap for gap in in_tables if self._matters(gap, formula, cases, root)))

    def inlined(self, formula: str, drivers: Collection[Place], cases: CaseColumns | None = None) -> str | None:
        """The same amount, with no references but to these drivers and to the cases. None where that cannot be done."""
        inlining = Inlining(self._workings, drivers, cases)
        with self._lock, suppress(NotInlinable, CellByCell, SeveralValues, Incalculable, Refused):
            text = "=" + self._workings.run(lambda: inlining.text(parse(formula)))
            # Excel treats a blank or a text otherwise in a cell than in a formula, so the result is put to the test.
            shifted = {cell: _another_value(self._saved.value(cell)) for cell in drivers}
            trials = ((self._step(text, cases, each), self._step(formula, cases, each)) for each in ({}, shifted))
            return text if all(agree(new.value, old.value) for new, old in trials) else None
        return None

    def findings(self, formula: str, cases: CaseColumns | None = None) -> list[Finding]:
        """What users must be told: saved values that were stale or had to be trusted, and tests that never hold."""
        with self._refusing(formula):
            root, steps = self._step(formula, cases), self._workings.steps
        below = steps_below(root, steps)
        slow = [step for step in below.values() if step.is_too_slow_to_vary]
        fixed = [cell for cell in typed_cells(root, steps, self._saved, _FOLLOWED) if rests_on(slow, cell, steps)]
        unmatched = dict.fromkeys(each for step in below.values() for each in step.unmatched)
        return [
            *saved_value_notes(below, self._saved),
            *(never_matched(formula, heading, text, cases) for heading, text in unmatched if cases is not None),
            *([no_break_even(fixed)] if fixed else []),
        ]

    @contextmanager
    def _refusing(self, formula: str) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Incalculable as failure:
                raise Refused(incalculable(formula, failure, self._saved)) from None

    def _step(self, formula: str, cases: CaseColumns | None, changed: Mapping[Place, float] = _UNCHANGED) -> Step:
        workings = self._workings
        if not changed and (formula, cases) in self._latest:
            return self._latest[formula, cases]
        if changed:
            if (formula, cases) not in self._calculated:
                self._step(formula, cases)
            workings = workings.with_changes(changed)

        def evaluated() -> Step:
            step = Step(formula=formula)
            step.value = Evaluation(workings, step, None, cases).number(parse(formula))
            return step

        try:
            step = workings.run(evaluated)
        except SeveralValues:
            raise SeveralValues.explained() from None
        self._calculated.add((formula, cases))
        if not changed:
            self._latest = {(formula, cases): step}
        return step

    def _matters(self, cell: Place, formula: str, cases: CaseColumns | None, root: Step) -> bool:
        other = _another_value(self._saved.value(cell))
        with suppress(Incalculable):
            return not agree(self._step(formula, cases, {cell: other}).value, root.value)
        return False

    def _with_names_resolved(self, tree: Node) -> list[Node]:
        nodes, seen, waiting = [], set(), walk(tree)[::-1]
        while waiting:
            nodes.append(node := waiting.pop())
            if isinstance(node, Name) and node not in seen:
                seen.add(node)
                with suppress(Incalculable):  # LET may give the name, and if not, `amount` says so
                    waiting += walk(self._saved.meaning(node, None))[::-1]
        return nodes
