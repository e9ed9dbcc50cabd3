"""Excel's other functions, by formualizer. It is given values alone, and never the file."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.formulas.values import ERRORS, Error, Incalculable, Plain, Value, Vector, joined, scalar
from reportgen.model.place import column_letters
from reportgen.model.study import Ints

if TYPE_CHECKING:
    from formualizer import Workbook

Tables = Sequence[tuple[str, Sequence[Vector]]]  # the columns of each, under a key that stands for one size
_ERROR_KINDS = ("Value", "Div", "Na", "Num", "Ref", "Name", "Null", "Value")
_CODES = dict(zip(_ERROR_KINDS[:-1], ERRORS, strict=False))
_NO_SUCH_NAME = Error("#NAME?")
_BATCH = 50_000
# These change by the day or by chance, or tell of more than the cells' values.
_UNSTEADY = frozenset(["RAND", "RANDARRAY", "RANDBETWEEN", "NOW", "TODAY"])
_BEYOND_VALUES = frozenset(
    [
        "AREAS",
        "CELL",
        "FORMULATEXT",
        "INDIRECT",
        "INFO",
        "ISFORMULA",
        "ISREF",
        "OFFSET",
        "ROW",
        "COLUMN",
        "SHEET",
        "SHEETS",
    ]
)


class SeveralValues(Exception):
    """A range or an array stands where one value is wanted."""

    @staticmethod
    def explained() -> Incalculable:
        return Incalculable("several_values", "gives several values", "Name one cell, or add them with SUM.")


def require_known(function: str) -> None:
    if function in _UNSTEADY:
        complaint = f"uses {function}, which gives another value each time"
        raise Incalculable("volatile_function", complaint, "Type the value that the report should use.")
    if function in _BEYOND_VALUES or not _is_known(function):
        fix = "Check its spelling, in English. If that is right, type the value, or save the file in Excel."
        raise Incalculable("unknown_function", f"uses the function {function}, which cannot be calculated here", fix)


@cache
def _is_known(function: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][A-Z\d._]*", function)) and Library().call(f"{function}()", [], []) != _NO_SUCH_NAME


class Library:
    """In a formula, `argument(i)` stands for the i-th argument, and `table(i, ...)` for the i-th table."""

    def __init__(self) -> None:
        import formualizer

        settings = formualizer.EvaluationConfig()
        settings.enable_parallel = False
        config = formualizer.WorkbookConfig(mode=formualizer.WorkbookMode.Ephemeral, eval_config=settings)
        self._book: Workbook = formualizer.Workbook(config=config)
        self._book.set_temporal_egress("serial")
        self._book.add_sheet("Calls")
        self._tables: dict[str, tuple[str, Sequence[Vector]]] = {}

    def call(self, formula: str, arguments: Sequence[Value], tables: Tables) -> Value:
        """For single values. Raises SeveralValues, as `call_rows` does."""
        return scalar(self._results(formula, [Vector.of(each) for each in arguments], tables)[0])

    def call_rows(self, formula: str, arguments: Sequence[Vector], rows: Ints, tables: Tables) -> Vector:
        results = []
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            # A workbook of its own, since thousands of formulas left behind would slow each later call.
            items = Library()._results(formula, [each.take(batch) for each in arguments], tables)
            results.append(Vector.of_items(items))
        return joined(results)

    def _results(self, formula: str, arguments: Sequence[Vector], tables: Tables) -> list[Plain]:
        size = len(arguments[0]) if arguments else 1
        sheets = [self._sheet_with(key, columns) for key, columns in tables]
        self._write("Calls", 3, arguments)
        first = formula.format(*sheets, row=1)
        (count,) = self._evaluated(1, [f"ROWS({first})*COLUMNS({first})"])
        if isinstance(count, float) and count > 1:
            raise SeveralValues
        return self._evaluated(2, [formula.format(*sheets, row=row) for row in range(1, size + 1)])

    def _evaluated(self, column: int, formulas: Sequence[str]) -> list[Plain]:
        from formualizer import ExcelEvaluationError

        try:
            self._book.set_formulas_batch("Calls", 1, column, [["=" + each] for each in formulas])
            results = self._book.evaluate_cells([("Calls", row, column) for row in range(1, len(formulas) + 1)])
        except (RuntimeError, ExcelEvaluationError):
            fix = "Split it over several cells, or type the value."
            raise Incalculable("unknown_function", "cannot be calculated here", fix) from None
        return list(map(_plain, results))

    def _sheet_with(self, key: str, columns: Sequence[Vector]) -> str:
        name, loaded = self._tables.get(key, (f"Table{len(self._tables)}_", ()))
        if list(loaded) != list(columns):
            self._book.add_sheet(name)
            self._write(name, 1, columns)
            self._tables[key] = name, columns
        return name

    def _write(self, sheet: str, left: int, columns: Sequence[Vector]) -> None:
        from formualizer import LiteralValue

        def cell(item: Plain) -> object:
            return LiteralValue.error(_ERROR_KINDS[ERRORS.index(item.code)], None) if isinstance(item, Error) else item

        if columns:
            rows = zip(*(map(cell, column.items()) for column in columns), strict=True)
            self._book.set_values_batch(sheet, 1, left, list(map(list, rows)))


def argument(index: int) -> str:
    return column_letters(index + 2) + "{row}"


def table(index: int, rows: int, columns: int) -> str:
    return f"{{{index}}}!$A$1:${column_letters(columns - 1)}${rows}"


def _plain(result: Any) -> Plain:
    if isinstance(result, dict):
        return Error(_CODES.get(result["kind"], ERRORS[0]))
    return result if isinstance(result, bool | str | None) else float(result)
