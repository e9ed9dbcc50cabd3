"""The Costs sheet: the input cells of the results workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.model.analysis import Analysis
from reportgen.model.study import Amount, Cost, Matrix, Scenario
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import FIRST_ROW, Formula, Sheet, Styles, address, when
from reportgen.render.workbook.drivers_sheet import DriversSheet
from reportgen.render.workbook.stated import on_drivers

_NAME, _COST, _SOURCE, _AS_REPORTED, _IS_CHANGED = 2, 3, 5, 7, 9
_ROUNDING = "1E-12"  # A formula on the drivers gives its cost only to so much of its size.
_HEADINGS = (
    "Scenario",
    "Segment",
    "Action",
    "Cost if the event happens",
    "Cost if it does not",
    "Source, event",
    "Source, no event",
    "As reported, event",
    "As reported, no event",
    "Changed",
)


@dataclass(frozen=True)
class MatrixCells:
    """Where a matrix stands. A cost that differs by case has no cell."""

    names: list[str]
    costs: list[str | None]


def whose(scenario: Scenario, matrix: Matrix) -> list[str | None]:
    return [scenario.name, None if scenario.segment_of is None else matrix.name]


class CostsSheet:
    """With any Drivers sheet. `changed` is a condition that holds once an input of either is changed."""

    def __init__(
        self, book: Any, styles: Styles, analyses: Sequence[Analysis], words: Wording, why_values: str | None
    ) -> None:
        """The first analysis is the lead one."""
        self._sheet, self._styles, self._words, self._row = Sheet(book, "Costs"), styles, words, FIRST_ROW
        self.why_values = why_values  # the decisions are values, and not formulas
        sheet, scenarios = self._sheet, words.study.scenarios
        has_drivers = any(scenario.drivers for scenario in scenarios)
        columns = words.study.cases.columns if words.study.cases else ()
        drivers = DriversSheet(Sheet(book, "Drivers"), styles, analyses, columns) if has_drivers else None
        self.drivers: Mapping[Scenario, Mapping[str, str]] = drivers.cells if drivers else {}
        self.cells = {each: [self._matrix(each, matrix) for matrix in each.matrices] for each in scenarios}

        total = self._row + 1
        count = f"SUM({address(FIRST_ROW, _IS_CHANGED)}:{address(self._row - 1, _IS_CHANGED)})"
        sheet.put(total, _IS_CHANGED - 1, "Inputs changed", styles.note)
        sheet.put(total, _IS_CHANGED, Formula(f"{count}+{drivers.changed}" if drivers else count, 0), styles.note)
        self.changed = f"{address(total, _IS_CHANGED, sheet.name)}>0"

        followers = "the Rules sheet follows" if why_values else "the other sheets follow"
        where = " here or in Drivers" if self.drivers else ""
        note = f"Change the shaded cells{where}, and {followers}. A benefit is a negative cost."
        self.old_decisions = None
        if why_values:
            alert = f"The decisions and totals are still those from before the change, because {why_values}."
            self.old_decisions = when(self.changed, alert)
        sheet.head(styles, note, self.old_decisions)
        sheet.headings(styles, _HEADINGS)
        sheet.widths(18, 16, 26, 15, 15, 26, 26, 14, 14, 10)

    def _matrix(self, scenario: Scenario, matrix: Matrix) -> MatrixCells:
        sheet, styles, cells = self._sheet, self._styles, MatrixCells([], [])
        for action in matrix.actions:
            sheet.put_row(self._row, [*whose(scenario, matrix), action.name])
            cells.names.append(address(self._row, _NAME, sheet.name))
            tests = []
            for side, cost in enumerate((action.if_event, action.if_not)):
                cells.costs.append(self._cost(scenario, cost, side))
                now, then = address(self._row, _COST + side), address(self._row, _AS_REPORTED + side)
                is_typed_over = f"IFERROR(ABS({now}-{then})>{_ROUNDING}*MAX(1,ABS({then})),TRUE)"
                tests.append(is_typed_over if isinstance(cost, Amount) else f"{now}<>{then}")
            sheet.put(self._row, _IS_CHANGED, Formula(f"IF(OR({','.join(tests)}),1,0)", 0), styles.note)
            self._row += 1
        return cells

    def _cost(self, scenario: Scenario, cost: Cost, side: int) -> str | None:
        """Returns its cell, unless it differs by case."""
        sheet, styles, row = self._sheet, self._styles, self._row
        value = cost.value if isinstance(cost, Amount) else "by case"
        sheet.put(row, _SOURCE + side, self._words.source(cost), styles.aside)
        sheet.put(row, _AS_REPORTED + side, value, styles.note_right)
        if not isinstance(cost, Amount):
            sheet.put(row, _COST + side, value, styles.right)
            return None
        if pieces := on_drivers(cost, self.drivers.get(scenario, {})):
            sheet.put(row, _COST + side, Formula(str(pieces[0]), value))
        else:
            sheet.put(row, _COST + side, value, styles.input)
        return address(row, _COST + side, sheet.name)
