"""The Costs sheet: the input cells of the results workbook."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.model.study import Amount, Matrix, Scenario
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import FIRST_ROW, Sheet, Styles, address

_NAME, _COST, _SOURCE, _AS_REPORTED = 2, 3, 5, 7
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
)


@dataclass(frozen=True)
class MatrixCells:
    """Where a matrix stands. A cost that differs by case has no cell."""

    names: list[str]
    costs: list[str | None]


def whose(scenario: Scenario, matrix: Matrix) -> list[str | None]:
    return [scenario.name, None if scenario.segment_of is None else matrix.name]


class CostsSheet:
    def __init__(self, sheet: Sheet, styles: Styles, scenarios: Iterable[Scenario], words: Wording) -> None:
        self._sheet, self._styles, self._words, self._row = sheet, styles, words, FIRST_ROW
        note = "Change the shaded cells and the other sheets follow. A benefit is a negative cost."
        sheet.head(styles, note, _HEADINGS)
        sheet.widths(18, 16, 26, 15, 15, 26, 26, 14, 14)
        self.cells = {each: [self._matrix(each, matrix) for matrix in each.matrices] for each in scenarios}

    @property
    def changed(self) -> str:
        """A condition that holds once any cost has been changed."""
        now, then = (
            f"{address(FIRST_ROW, left, self._sheet.name)}:{address(self._row - 1, left + 1)}"
            for left in (_COST, _AS_REPORTED)
        )
        return f"SUMPRODUCT(--({now}<>{then}))>0"

    def _matrix(self, scenario: Scenario, matrix: Matrix) -> MatrixCells:
        sheet, styles, cells = self._sheet, self._styles, MatrixCells([], [])
        for action in matrix.actions:
            sheet.put_row(self._row, [*whose(scenario, matrix), action.name])
            cells.names.append(address(self._row, _NAME, sheet.name))
            for side, cost in enumerate((action.if_event, action.if_not)):
                is_input = isinstance(cost, Amount)
                value = cost.value if isinstance(cost, Amount) else "by case"
                sheet.put(self._row, _COST + side, value, styles.input if is_input else styles.right)
                sheet.put(self._row, _SOURCE + side, self._words.source(cost), styles.aside)
                sheet.put(self._row, _AS_REPORTED + side, value, styles.note)
                cells.costs.append(address(self._row, _COST + side, sheet.name) if is_input else None)
            self._row += 1
        return cells
