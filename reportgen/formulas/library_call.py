"""Hands one call of a function to the library, with the values of its arguments and of its ranges."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from reportgen.formulas import library
from reportgen.formulas.coercion import has_written_amounts, stands_for_a_number
from reportgen.formulas.functions import LOOKUPS, SEARCHES, TAKES_ANYTHING, takes_array
from reportgen.formulas.library import SeveralValues
from reportgen.formulas.locating import CellByCell, Filled, locate
from reportgen.formulas.saved import cell_at, columns_of, height, width
from reportgen.formulas.steps import Role
from reportgen.formulas.syntax import Reference, is_cell
from reportgen.formulas.tree import Array, Call, Name, Node, is_function, literal, walk, written
from reportgen.formulas.values import (
    BAD_VALUE,
    ERRORS,
    MISSING,
    Blank,
    Error,
    Incalculable,
    Scalar,
    Text,
    Value,
    Vector,
    distinct_rows,
    where,
)
from reportgen.model.column import Kind
from reportgen.model.place import Place

if TYPE_CHECKING:
    from reportgen.formulas.evaluation import Evaluation

_MAX_RANGE_CELLS = 5_000_000


class _ArrayText(str):
    """A part of a formula that may give several values."""


class LibraryCall:
    def __init__(self, evaluation: "Evaluation") -> None:
        self._evaluation = evaluation
        self._arguments: list[Value] = []
        self._tables: list[tuple[str, list[Vector]]] = []
        self._own_names: set[str] = set()  # those that LET and LAMBDA give
        self._cells_searched = 0

    def value(self, call: Call) -> Value:
        formula, workings = self._call(call), self._evaluation.workings
        self._merge_keys(call, formula)
        if any(isinstance(each, Vector) for each in self._arguments):
            result = self._for_each_row(formula)
        else:
            workings.allow_search(self._cells_searched)
            result = workings.library.call(formula, self._arguments, self._tables)
        for each in self._arguments:
            if isinstance(each, Vector) and each.has(Kind.ERROR):
                is_missing = each.rows_with(Kind.ERROR) & (each.numbers == ERRORS.index(MISSING))
                result = where(is_missing, Error(MISSING), result)
        # An error is reported where it first arose.
        return next((each for each in self._arguments if isinstance(each, Error) and each == result), result)

    def _for_each_row(self, formula: str) -> Value:
        vectors, evaluation = [Vector.of(each) for each in self._arguments], self._evaluation
        if not all(map(len, vectors)):
            return Vector.of_items([])
        first_rows, index = distinct_rows(vectors)
        evaluation.workings.allow_search(self._cells_searched * len(first_rows))
        evaluation.step.library_rows += len(first_rows)
        return evaluation.workings.library.call_rows(formula, vectors, first_rows, self._tables).take(index)

    def _merge_keys(self, call: Call, formula: str) -> None:
        """Numbers between the same two entries of a table are looked up alike, so one of them stands for all."""
        if call.name not in SEARCHES or not formula.startswith(f"{call.name}({library.argument(0)},"):
            return
        keys = self._arguments[0]
        if (
            not isinstance(keys, Vector)
            or not len(keys)
            or not keys.rows_with(Kind.NUMBER).all()
            or len(call.arguments) < 2
        ):
            return
        searched = call.arguments[1]
        if isinstance(searched, Array):
            entries = [Vector.of(self._evaluation.value(each)).numbers for row in searched.rows for each in row]
        elif isinstance(locate(self._evaluation, searched), Place) and self._tables:
            entries = [column.numbers for column in self._tables[0][1]]
        else:
            return
        edges = np.unique(np.concatenate(entries))
        band = np.searchsorted(edges, keys.numbers)
        band = 2 * band + (edges[np.minimum(band, len(edges) - 1)] == keys.numbers)
        standing_for = np.zeros(2 * len(edges) + 1)
        standing_for[band] = keys.numbers
        self._arguments[0] = Vector.of_kind(Kind.NUMBER, standing_for[band])

    def _call(self, call: Call) -> str:
        name, count = call.name, len(call.arguments)
        if name == ":":
            raise Incalculable("unknown_function", "has a range whose ends cannot be found", "Name the range directly.")
        if is_function(name) and name.casefold() not in self._own_names:
            library.require_known(name)
        if name in ("LET", "LAMBDA"):
            given = call.arguments[:-1:2] if name == "LET" else call.arguments[:-1]
            self._own_names |= {each.name.casefold() for each in given if isinstance(each, Name)}
        parts = []
        for index, argument in enumerate(self._with_whole_sum_range(call)):
            gives_value = name not in LOOKUPS or index in LOOKUPS[name] or index - count in LOOKUPS[name]
            with self._evaluation.reading(Role.AMOUNT if gives_value else Role.KEY):
                parts.append(self._part(argument, name))
        return self._lifted(name, parts) if is_function(name) else written(name, parts)

    def _lifted(self, function: str, parts: list[str]) -> str:
        """Given an array for a single value, Excel takes each item in turn, and the library often only the first."""
        arrays = {index: part for index, part in enumerate(parts) if isinstance(part, _ArrayText)}
        items = {index: part for index, part in arrays.items() if not takes_array(function, index)}
        if not items:
            return written(function, parts)
        is_known = all(takes_array(function, index) is False for index in items)
        is_single = not self._own_names and not any(isinstance(each, Vector) for each in self._arguments)
        if not (is_known and is_single) or len(shapes := set(map(self._shape, items.values()))) > 1:
            complaint = f"gives {function} a range, which cannot be calculated here"
            raise Incalculable("unknown_function", complaint, "Work it out in a column of cells, or type the value.")
        (rows, columns), workings = shapes.pop(), self._evaluation.workings
        workings.allow_search(rows * columns * max(self._cells_searched, 1))
        position = [library.argument(len(self._arguments) + each) for each in (0, 1)]
        each_part = [
            written("INDEX", [part, *position]) if index in items else part for index, part in enumerate(parts)
        ]
        formula, down = written(function, each_part), np.arange(rows)
        results = []
        for column in range(columns):
            arguments = [
                *self._arguments,
                Vector.of_kind(Kind.NUMBER, np.arange(1, rows + 1, dtype=float)),
                Fraction(column + 1),
            ]
            results.append(workings.library.call_rows(formula, list(map(Vector.of, arguments)), down, self._tables))
        self._tables.append((f"{len(self._tables)}: {rows} by {columns}", results))
        return library.table(len(self._tables) - 1, rows, columns)

    def _shape(self, array: str) -> tuple[int, int]:
        call = self._evaluation.workings.library.call
        rows, columns = (call(written(each, [array]), self._arguments, self._tables) for each in ("ROWS", "COLUMNS"))
        return (int(rows), int(columns)) if isinstance(rows, Fraction) and isinstance(columns, Fraction) else (1, 1)

    def _with_whole_sum_range(self, call: Call) -> Sequence[Node]:
        """SUMIF takes only the first cell of its last range, and the size of its first."""
        if call.name in ("SUMIF", "AVERAGEIF") and len(call.arguments) == 3:
            tested, summed = (locate(self._evaluation, each) for each in call.arguments[::2])
            if isinstance(tested, Filled) != isinstance(summed, Filled):
                raise CellByCell
            if isinstance(tested, Place) and isinstance(summed, Place):
                used = self._evaluation.saved.in_use(tested)
                whole = cell_at(summed) | cell_at(summed, height(used) - 1, width(used) - 1)
                return (*call.arguments[:2], Reference(whole))
        return call.arguments

    def _part(self, node: Node, function: str) -> str:
        if isinstance(node, Scalar):
            return literal(node).replace("{", "{{").replace("}", "}}")
        if isinstance(node, Array):
            rows = (",".join(map(self._constant, row)) for row in node.rows)
            return _ArrayText("{{" + ";".join(rows) + "}}")
        if any(isinstance(each, Name) and each.name.casefold() in self._own_names for each in walk(node)):
            text = node.name if isinstance(node, Name) else self._whole(node, function)
            return _ArrayText(text) if self._tables else text
        cells = locate(self._evaluation, node)
        if isinstance(cells, Place) and not is_cell(cells):
            return _ArrayText(self._table(cells, function))
        if isinstance(cells, Filled) and width(cells.place) > 1:
            first = len(self._arguments)
            self._arguments += self._evaluation.rows(cells)
            return _ArrayText(f"{library.argument(first)}:{library.argument(len(self._arguments) - 1)}")
        try:
            self._arguments.append(self._prepared(self._evaluation.value(node), function))
        except SeveralValues:
            return _ArrayText(self._whole(node, function))
        return library.argument(len(self._arguments) - 1)

    def _constant(self, node: Node) -> str:
        value = self._evaluation.value(node)
        return self._part(Error(BAD_VALUE) if isinstance(value, Vector) else value, "")

    def _whole(self, node: Node, function: str) -> str:
        with self._evaluation.workings.one_level_down():
            if isinstance(node, Call):
                return self._call(node)
            assert isinstance(node, Name)
            return self._part(self._evaluation.saved.meaning(node, self._evaluation.home), function)

    def _prepared(self, value: Value, function: str) -> Value:
        coerce = self._evaluation.coerce
        if function == "PRODUCT" and isinstance(value, Blank | Text) and value.place:
            self._evaluation.step.gaps.append(value.place)  # Excel leaves the factor out.
        if function in LOOKUPS or TAKES_ANYTHING.fullmatch(function):
            return value if function[0] == "I" or not has_written_amounts(value) else coerce.with_typed_numbers(value)
        if isinstance(value, Vector):
            return coerce.number(value) if value.heading is not None or value.has(Kind.EMPTY) else value
        is_cell_without_number = isinstance(value, Blank | Text) and value.place is not None
        return coerce.number(value) if is_cell_without_number and not _is_word(value) else value

    def _table(self, cells: Place, function: str) -> str:
        evaluation = self._evaluation
        used = evaluation.saved.in_use(cells)
        if height(used) * width(used) > _MAX_RANGE_CELLS:
            complaint = f"uses {cells.address}, which has more than {_MAX_RANGE_CELLS:,} cells"
            raise Incalculable("formula_too_large", complaint, "Use a smaller range, or type the value.")
        if function in ("SUBTOTAL", "AGGREGATE"):
            _require_plain_rows(evaluation, used, function)
        if function not in (*SEARCHES, "INDEX"):
            self._cells_searched += height(used) * width(used)
            evaluation.workings.allow_search(height(used) * width(used))
        with evaluation.reading(Role.TABLE if function in LOOKUPS else Role.AMOUNT):
            columns = evaluation.columns(used)
        if function in ("VLOOKUP", "HLOOKUP"):
            evaluation.step.keys.append(_edge(used, function))
        self._tables.append((used.address, columns))
        return library.table(len(self._tables) - 1, height(used), width(used))


def _edge(table: Place, function: str) -> Place:
    return replace(table, right=table.left) if function == "VLOOKUP" else replace(table, bottom=table.top)


def _is_word(value: Value) -> bool:
    return isinstance(value, Text) and not stands_for_a_number(value.text)


def _require_plain_rows(evaluation: "Evaluation", cells: Place, function: str) -> None:
    """These pass over hidden rows and other subtotals, which values alone do not show."""
    formulas = (run.formula for column in columns_of(cells) for run in evaluation.saved.runs(column))
    is_hidden = (cells.top <= row <= cells.bottom for row in evaluation.saved.sheet(cells).markup.hidden_rows)
    if any(re.search("(?i)SUBTOTAL|AGGREGATE", each) for each in formulas) or any(is_hidden):
        complaint = f"uses {function} over hidden rows or other subtotals"
        raise Incalculable("unknown_function", complaint, "Use SUM on the rows that count, or type the value.")
