"""Writes a stated formula with the formulas under it inlined, so that it needs only its drivers and the cases."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from reportgen.formulas.arithmetic import AGGREGATES
from reportgen.formulas.coercion import stands_for_a_number
from reportgen.formulas.evaluation import Evaluation
from reportgen.formulas.library import SeveralValues
from reportgen.formulas.locating import Filled, locate
from reportgen.formulas.saved import cell_at, columns_of, height, width
from reportgen.formulas.steps import CaseColumns, Step
from reportgen.formulas.syntax import Reference, column_reference, is_cell
from reportgen.formulas.trace import rests_on
from reportgen.formulas.tree import MAX_LENGTH, Array, Call, Name, Node, TableColumn, literal, parse, written
from reportgen.formulas.values import Scalar, Text, Vector
from reportgen.formulas.workings import Workings
from reportgen.model.place import Place

_MAX_CELLS = 250  # CHOOSE takes no more
_MAX_CHAIN = 25


class NotInlinable(Exception):
    pass


@dataclass(frozen=True)
class Inlining:
    """Raises NotInlinable. `home` is as in Evaluation."""

    workings: Workings
    drivers: Collection[Place]
    cases: CaseColumns | None
    home: Place | None = None
    chain: int = 0

    def text(self, node: Node) -> str:
        if isinstance(node, Scalar):
            return literal(node)
        if isinstance(node, Array):
            return _array([[self.text(each) for each in row] for row in node.rows])
        if isinstance(node, TableColumn) and node.is_this_row and not self.home:
            return self._case_column(node.heading)
        if (constant := self._constant(node)) is not None:
            return constant
        if isinstance(node, Name):
            return self.text(self.workings.saved.meaning(node, self.home))
        if not isinstance(node, Call):
            return self._cells(locate(self._evaluation(), node))
        text = self._over_ranges(node) or written(node.name, [self.text(each) for each in node.arguments])
        if len(text) > MAX_LENGTH:
            raise NotInlinable
        return text

    def _evaluation(self) -> Evaluation:
        return Evaluation(self.workings, Step(), self.home, self.cases)

    def _follows_a_driver(self, step: Step) -> bool:
        return any(rests_on([step], driver, self.workings.steps) for driver in self.drivers)

    def _constant(self, node: Node) -> str | None:
        evaluation = self._evaluation()
        with suppress(SeveralValues):
            value = evaluation.value(node)
            if isinstance(value, Text) and value.place and stands_for_a_number(value.text):
                value = evaluation.coerce.number(value)
            if not isinstance(value, Vector) and not self._follows_a_driver(evaluation.step):
                return literal(value) or "0"
        return None

    def _formula_in(self, place: Place) -> str:
        runs = self.workings.saved.runs(place)
        if [(run.top, run.bottom) for run in runs] != [(place.top, place.bottom)] or self.chain > _MAX_CHAIN:
            raise NotInlinable
        return replace(self, home=place, chain=self.chain + 1).text(parse(runs[0].formula))

    def _case_column(self, heading: str) -> str:
        evaluation = self._evaluation()
        evaluation.value(TableColumn("", heading, True))
        if not self._follows_a_driver(evaluation.step):
            return column_reference(heading)
        (span,) = evaluation.step.reads
        assert isinstance(span, Place)
        return self._formula_in(span)

    def _cells(self, cells: object) -> str:
        if isinstance(cells, Filled) and width(cells.place) == 1 and self.cases is not None:
            heading = self.workings.saved.value(cell_at(cells.place, -1))
            if isinstance(heading, Text) and self.cases.column(heading.text.strip()).place == cells.place:
                return replace(self, home=None)._case_column(heading.text.strip())
        if not isinstance(cells, Place):
            raise NotInlinable
        if is_cell(cells):
            return cells.address if cells in self.drivers else self._formula_in(cells)
        rows = self._rows(cells)
        evaluation = self._evaluation()
        evaluation.columns(cells)
        if self._follows_a_driver(evaluation.step):
            raise NotInlinable  # An array holds only constants.
        return _array([[self._in_array(cell) for cell in row] for row in rows])

    def _in_array(self, cell: Place) -> str:
        value = self.workings.step(cell).value
        assert not isinstance(value, Vector)
        return literal(value) or '""'

    def _rows(self, cells: Place) -> list[list[Place]]:
        cells = self.workings.saved.in_use(cells)
        if height(cells) * width(cells) > _MAX_CELLS:
            raise NotInlinable
        return [[cell_at(cells, row, column) for column in range(width(cells))] for row in range(height(cells))]

    def _each_cell(self, cells: Place) -> list[str]:
        return [self.text(Reference(cell)) for row in self._rows(cells) for cell in row]

    def _over_ranges(self, call: Call) -> str | None:
        """Sums and lookups, with their ranges written out cell by cell."""
        located = [locate(self._evaluation(), each) for each in call.arguments]
        ranges = [each if isinstance(each, Place) and not is_cell(each) else None for each in located]
        if call.name in (*AGGREGATES, "AVERAGE", "PRODUCT"):
            terms = [
                term for node, cells in zip(call.arguments, located, strict=True) for term in self._terms(node, cells)
            ]
            return written(call.name, terms or ["0"])
        if call.name == "SUMPRODUCT" and all(ranges):
            products = zip(*(self._each_cell(each) for each in ranges if each), strict=False)
            return written("+", [written("*", factors) for factors in products])
        match call.name, ranges:
            case "VLOOKUP" | "HLOOKUP", [_, Place() as table, _, *rest]:
                if not isinstance(at := self._evaluation().value(call.arguments[2]), Fraction):
                    return None
                is_down = call.name == "VLOOKUP"
                lines = columns_of(table) if is_down else [row[0] | row[-1] for row in self._rows(table)]
                kind = f"IF({self.text(call.arguments[3]) or 0},1,0)" if rest else "1"
                return self._lookup(call.arguments[0], lines[0], lines[int(at) - 1], kind)
            case "XLOOKUP" | "LOOKUP", [_, Place() as keys, Place() as values]:
                return self._lookup(call.arguments[0], keys, values, "0" if call.name == "XLOOKUP" else "1")
            case "INDEX", [Place() as values, _]:
                return written("CHOOSE", [self.text(call.arguments[1]), *self._each_cell(values)])
        return None

    def _terms(self, node: Node, cells: object) -> list[str]:
        if isinstance(cells, Filled):
            return [self._cells(Filled(column)) for column in columns_of(cells.place)]
        if not isinstance(cells, Place):
            return [self.text(node)]
        every = (cell for row in self._rows(cells) for cell in row)
        return [self.text(Reference(cell)) for cell in every if isinstance(self.workings.step(cell).value, Fraction)]

    def _lookup(self, key: Node, keys: Place, values: Place, kind: str) -> str:
        return written(
            "CHOOSE", [written("MATCH", [self.text(key), self._cells(keys), kind]), *self._each_cell(values)]
        )


def _array(rows: Sequence[Sequence[str]]) -> str:
    return "{" + ";".join(map(",".join, rows)) + "}"
