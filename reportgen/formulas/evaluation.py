"""Evaluates one formula: a stated one, a cell's, or one that is filled down a column."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reportgen.formulas.arithmetic import AGGREGATES, COMPARISONS, OPERATIONS, Number, calculate, compare
from reportgen.formulas.branches import BRANCHES
from reportgen.formulas.coercion import Coercion, is_case_column, stands_for_a_number
from reportgen.formulas.library import SeveralValues
from reportgen.formulas.library_call import LibraryCall
from reportgen.formulas.locating import Filled, in_line_with, locate
from reportgen.formulas.saved import cell_at, columns_of, height, width
from reportgen.formulas.steps import CaseColumns, Role, Step
from reportgen.formulas.syntax import Reference, is_cell
from reportgen.formulas.tree import Array, Call, Name, Node, Outside, TableColumn
from reportgen.formulas.values import Error, Incalculable, Text, Value, Vector, scalar, where
from reportgen.model.column import Kind
from reportgen.model.place import Place

if TYPE_CHECKING:
    from reportgen.formulas.workings import Workings

_MAX_EXACT_CELLS = 500


class Evaluation:
    """`home` is the cell or the run of cells that holds the formula, and None for a stated one."""

    def __init__(self, workings: "Workings", step: Step, home: Place | None, cases: CaseColumns | None = None) -> None:
        self.workings, self.step, self.home, self.cases = workings, step, home, cases
        self.saved = workings.saved
        self.coerce = Coercion(step, cases, None if home else workings.read_cell)
        self._role = Role.AMOUNT
        self._wants_arrays = False

    @contextmanager
    def reading(self, role: Role) -> Iterator[None]:
        outer, self._role = self._role, role if self._role == Role.AMOUNT or role == Role.KEY else self._role
        try:
            yield
        finally:
            self._role = outer

    @contextmanager
    def _taking_arrays(self) -> Iterator[None]:
        outer, self._wants_arrays = self._wants_arrays, True
        try:
            yield
        finally:
            self._wants_arrays = outer

    def value(self, node: Node) -> Value:
        """Raises SeveralValues for a range or an array."""
        if not isinstance(node, Reference | Name | TableColumn | Outside | Array | Call):
            return node
        with self.workings.one_level_down():
            if isinstance(node, TableColumn) and node.is_this_row and not self.home:
                return self._case_column(node.heading)
            if (cells := locate(self, node)) is not None:
                return self._value_of(cells)
            match node:
                case Name():
                    return self.value(self.saved.meaning(node, self.home))
                case Call():
                    return self._call(node)
                case Outside(text):
                    complaint = f"refers to {text}, which is in another file or cannot be followed"
                    raise Incalculable("external_link", complaint, "Put the value in a cell of this workbook.")
            raise SeveralValues

    def number(self, node: Node) -> Number:
        return self.coerce.number(self.value(node))

    def key(self, node: Node) -> Value:
        with self.reading(Role.KEY):
            return self.value(node)

    def compare(self, name: str, left: Value, right: Value) -> Value:
        """Excel takes a blank for 0, and any text for more than any number. A case that has either is refused."""
        for column, text in ((left, right), (right, left)):
            if isinstance(column, Vector) and column.heading is not None and isinstance(text, Text):
                return self._compare_with_text(name, left, right, (column.heading, text.text))
        prepared = self.coerce.with_typed_numbers if name in ("=", "<>") else self.coerce.number
        return compare(name, *(prepared(each) if is_case_column(each) else each for each in (left, right)))

    def _compare_with_text(self, name: str, left: Value, right: Value, test: tuple[str, str]) -> Value:
        """Spaces around a case's text do not count. A text that no case has may be misspelt."""
        sides = (Vector.of(each) for each in (left, right))
        result = compare(name, *(replace(each, texts=each.text_series().str.strip_chars()) for each in sides))
        if name in ("=", "<>") and test[1] and (Vector.of(result).numbers == (name == "<>")).all():
            self.step.unmatched.append(test)
        return result

    def read(self, place: Place) -> Value:
        """A cell, or a stretch of one column."""
        value = self.workings.step(place).value
        self.step.note(place, self._role)
        return value

    def columns(self, place: Place) -> list[Vector]:
        return [Vector.of(self.read(column)) for column in columns_of(self.saved.in_use(place))]

    def rows(self, cells: Filled) -> list[Vector]:
        self.workings.require_not_begun(cells.place)
        return [
            replace(Vector.of(self.read(span)), place_of=partial(cell_at, span)) for span in columns_of(cells.place)
        ]

    def _value_of(self, cells: Place | Filled | Error) -> Value:
        if isinstance(cells, Error):
            return cells
        if isinstance(cells, Filled) and width(cells.place) == 1:
            return self.rows(cells)[0]
        if isinstance(cells, Place) and is_cell(cells):
            return self.read(cells)
        if isinstance(cells, Place) and self.home and not self._wants_arrays:
            return self._value_of(in_line_with(cells, self.home))
        raise SeveralValues

    def _case_column(self, heading: str) -> Vector:
        if self.cases is None:
            return Vector.of_items([])
        column = self.cases.column(heading)
        if (span := column.place) and self._has_formulas(span, self.cases):
            step = self.workings.step(span)
            self.step.note(span, Role.CASES if self._role == Role.AMOUNT else self._role)
            if step.is_new:
                return Vector.of(step.value).take(self.workings.rows_of(self.cases, span))
        return replace(Vector.of_cells(column.kinds, column.numbers, column.texts), heading=heading)

    def _has_formulas(self, span: Place, cases: CaseColumns) -> bool:
        """Only a column that runs down one sheet of this workbook is followed."""
        if not (self.saved.holds(span) and width(span) == 1 and self.saved.runs(span)):
            return False
        return cases.row_place(len(cases) - 1).sheet == span.sheet

    def _call(self, call: Call) -> Value:
        name, arguments = call.name, call.arguments
        if name in OPERATIONS:
            self.require_count(call, OPERATIONS[name].counts)
            only_chooses = name.startswith(("ROUND", "TRUNC"))
            numbers = [self.number(arguments[0])]
            with self.reading(Role.KEY if only_chooses else Role.AMOUNT):
                numbers += map(self.number, arguments[1:])
            return calculate(OPERATIONS[name], numbers)
        if name in COMPARISONS:
            is_slow = any(isinstance(each, Text) for each in arguments)
            return self._kept(call, Evaluation._comparison) if is_slow else self._comparison(call)
        if name in ("ROW", "COLUMN"):
            return self._position(call)
        if name in BRANCHES:
            counts, branch = BRANCHES[name]
            self.require_count(call, counts)
            if name not in ("AND", "OR"):
                return branch(self, arguments)
            return self._or_by_library(call, lambda: branch(self, arguments))
        if name in AGGREGATES:
            return self._or_by_library(call, lambda: self._aggregate(name, arguments))
        return self._by_library(call)

    @staticmethod
    def require_count(call: Call, counts: range) -> None:
        if len(call.arguments) not in counts:
            complaint = f"gives {call.name} too {'few' if len(call.arguments) < counts.start else 'many'} arguments"
            raise Incalculable("formula_syntax", complaint, 'Correct it. Decimals take a ".", as "," parts arguments.')

    def _comparison(self, call: Call) -> Value:
        with self.reading(Role.KEY if call.name in ("=", "<>") else Role.AMOUNT):
            left, right = map(self.value, call.arguments)
        return self.compare(call.name, left, right)

    def _position(self, call: Call) -> Value:
        own = self.home and (self.home if is_cell(self.home) else Filled(self.home))
        cells = locate(self, call.arguments[0]) if call.arguments else own
        if isinstance(cells, Filled) and call.name == "ROW":
            return Vector.of_kind(Kind.NUMBER, np.arange(cells.place.top + 1, cells.place.bottom + 2, dtype=float))
        if isinstance(cells, Place) and is_cell(cells):
            return Fraction(1 + (cells.top if call.name == "ROW" else cells.left))
        raise SeveralValues

    def _aggregate(self, name: str, arguments: Sequence[Node]) -> Number:
        nothing = {"SUM": Fraction(0), "MIN": Fraction(10) ** 300, "MAX": -(Fraction(10) ** 300)}[name]
        numbers: list[Number] = [nothing]
        for argument in arguments:
            if (cells := locate(self, argument)) is None or isinstance(cells, Error):
                numbers.append(self.number(argument))
            elif isinstance(cells, Filled):
                for column in self.rows(cells):
                    is_counted = column.rows_with(Kind.NUMBER) | column.rows_with(Kind.ERROR)
                    numbers.append(where(is_counted, column, nothing))
            else:
                numbers += self._numbers_in(cells)
        result = calculate(AGGREGATES[name], numbers)
        if isinstance(result, Vector):
            return where(result.numbers == float(nothing), Fraction(0), result) if nothing else result
        return Fraction(0) if result == nothing else result

    def _numbers_in(self, cells: Place) -> list[Number]:
        cells = self.saved.in_use(cells)
        if height(cells) * width(cells) > _MAX_EXACT_CELLS:
            raise SeveralValues
        numbers: list[Number] = []
        for span in columns_of(cells):
            for row, item in enumerate(Vector.of(self.read(span)).items()):
                value = scalar(item, cell := cell_at(span, row))
                if isinstance(value, Fraction | Error):
                    numbers.append(value)
                elif isinstance(value, Text) and stands_for_a_number(value.text):
                    if self.home:
                        self.step.gaps.append(cell)
                    else:
                        numbers.append(self.workings.read_cell(cell))
        return numbers

    def _or_by_library(self, call: Call, natively: Callable[[], Value]) -> Value:
        try:
            with self._taking_arrays():
                return natively()
        except SeveralValues:
            return self._by_library(call)

    def _by_library(self, call: Call) -> Value:
        self.step.used_library = True
        with self._taking_arrays():
            return self._kept(call, lambda evaluation, call: LibraryCall(evaluation).value(call))

    def _kept(self, call: Call, evaluate: Callable[["Evaluation", Call], Value]) -> Value:
        """A break-even asks for a stated formula hundreds of times, and most of its slow parts do not change."""
        if self.home:
            return evaluate(self, call)

        def fill(step: Step) -> None:
            step.value = evaluate(Evaluation(self.workings, step, None, self.cases), call)

        value = self.workings.remembered((call, self.cases), fill).value
        self.step.note((call, self.cases), self._role)
        return value
