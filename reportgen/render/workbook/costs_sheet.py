"""The input cells of the results workbook, and the rules that follow from them as formulas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.model.analysis import Analysis, Part
from reportgen.model.study import Amount, Cost, Scenario
from reportgen.render.workbook.book import Formula, Sheet, Styles, address

RULE_WORDS = {"at_or_above": "at or above", "at_or_below": "at or below", "always": "always", "never": "never"}
_FIRST_ROW = 4
_NAME, _COST, _AS_REPORTED = 2, 3, 7


@dataclass(frozen=True)
class MatrixCells:
    """Where a matrix stands. A cost that differs by case has no cell."""

    names: list[str]
    costs: list[str | None]
    rule: str | None = None
    threshold: str | None = None


class CostsSheet:
    def __init__(self, costs: Sheet, rules: Sheet, styles: Styles, analyses: Sequence[Analysis]) -> None:
        self._costs, self._rules, self._styles = costs, rules, styles
        self._row = self._rule_row = _FIRST_ROW
        self._frame()
        firsts = {analysis.scenario: analysis for analysis in reversed(analyses)}
        self.cells: dict[Scenario, list[MatrixCells]] = {
            scenario: [self._matrix(scenario, part) for part in firsts[scenario].parts]
            for scenario in dict.fromkeys(analysis.scenario for analysis in analyses)
        }

    def _frame(self) -> None:
        costs, rules, styles = self._costs, self._rules, self._styles
        costs.put(0, 0, "Costs", styles.title)
        costs.put(
            1, 0, "Change the shaded cells and the other sheets follow. A benefit is a negative cost.", styles.note
        )
        headings = ["Scenario", "Segment", "Action", "Cost if the event happens", "Cost if it does not"]
        costs.put_row(
            3,
            [*headings, "Source, event", "Source, no event", "As reported, event", "As reported, no event"],
            styles.heading,
        )
        costs.widths(18, 16, 26, 15, 15, 26, 26, 14, 14)
        rules.put(0, 0, "Rules", styles.title)
        rules.put(1, 0, "Threshold = ΔFP / (ΔFP + ΔFN), with ΔFP = FP − TN and ΔFN = FN − TP.", styles.note)
        rules.put_row(
            3, ["Scenario", "Segment", "Action", "Chosen when p is", "Threshold", "ΔFP", "ΔFN"], styles.heading
        )
        rules.widths(18, 16, 26, 44, 12, 12, 12)
        for sheet in (costs, rules):
            sheet.raw.freeze_panes(_FIRST_ROW, 0)
            sheet.raw.hide_gridlines(2)
        costs.raw.set_row(3, 32)

    @property
    def changed(self) -> str:
        """A condition that holds once any cost has been changed."""
        now, then = (
            f"{address(_FIRST_ROW, left, 'Costs')}:{address(self._row - 1, left + 1)}" for left in (_COST, _AS_REPORTED)
        )
        return f"SUMPRODUCT(--({now}<>{then}))>0"

    def _matrix(self, scenario: Scenario, part: Part) -> MatrixCells:
        sheet, styles = self._costs, self._styles
        whose = [scenario.name, None if scenario.segment_of is None else part.matrix.name]
        names, costs = [], list[str | None]()
        for action in part.matrix.actions:
            sheet.put_row(self._row, [*whose, action.name])
            names.append(address(self._row, _NAME, sheet.name))
            for side, cost in enumerate((action.if_event, action.if_not)):
                is_input = isinstance(cost, Amount)
                value = cost.value if isinstance(cost, Amount) else "by case"
                sheet.put(self._row, _COST + side, value, styles.input if is_input else styles.right)
                sheet.put(self._row, _COST + 2 + side, _source(cost), styles.note)
                sheet.put(self._row, _AS_REPORTED + side, value, styles.note)
                costs.append(address(self._row, _COST + side, sheet.name) if is_input else None)
            self._row += 1
        return MatrixCells(names, costs, *self._rule(whose, part, costs))

    def _rule(self, whose: list[str | None], part: Part, costs: list[str | None]) -> tuple[str | None, str | None]:
        sheet, rule, row, actions = self._rules, part.rule, self._rule_row, part.matrix.actions
        if not rule or rule.kind == "bands":
            lines: list[list[Any]] = [[actions[0].name, "at or above each case's own threshold"]]
            if rule:
                lines = [
                    [actions[band.action].name, "from (a value: bands do not follow the costs)", band.start]
                    for band in rule.bands
                ]
            for line in lines:
                sheet.put_row(self._rule_row, [*whose, *line])
                self._rule_row += 1
            return None, None
        tp, fp, fn, tn = costs
        d_fp, d_fn = address(row, 5), address(row, 6)
        kind = (
            f'IF(AND({d_fp}<=0,{d_fn}>=0),"always",IF(AND({d_fp}>0,{d_fn}<0),"never",IF({d_fp}>0,"at '
            'or above","at or below")))'
        )
        threshold = f'IF(LEFT({address(row, 3)},2)="at",{d_fp}/({d_fp}+{d_fn}),"none")'
        sheet.put_row(row, [*whose, actions[0].name, Formula(kind, RULE_WORDS[rule.kind])])
        sheet.put(row, 4, Formula(threshold, "none" if rule.threshold is None else rule.threshold), self._styles.share)
        sheet.put_row(row, [Formula(f"{fp}-{tn}", rule.delta_fp), Formula(f"{fn}-{tp}", rule.delta_fn)], start=5)
        self._rule_row += 1
        return address(row, 3, sheet.name), address(row, 4, sheet.name)

    def chart(self, book: Any, analysis: Analysis, accent: str) -> Any:
        """The cost lines of an analysis's first matrix, drawn from cells beside the rules."""
        matrix, cells, sheet = analysis.parts[0].matrix, self.cells[analysis.scenario][0], self._rules
        if not matrix.fixed:
            return None
        top = self._rule_row + 2
        sheet.put_row(top, ["For the chart", None, "Expected cost at p =", 0, 1], self._styles.section)
        chart = book.add_chart({"type": "scatter", "subtype": "straight"})
        for index, action in enumerate(matrix.actions):
            row = top + 1 + index
            ends = [Formula(cells.costs[2 * index + side] or "", matrix.fixed[2 * index + side]) for side in (1, 0)]
            sheet.put_row(row, [action.name, *ends], start=2)
            line = (
                {"color": accent, "width": 2}
                if not index
                else {"color": "#5B6573", "width": 2, "dash_type": _DASHES[index % 4]}
            )
            chart.add_series(
                {
                    "name": [sheet.name, row, 2],
                    "categories": [sheet.name, top, 3, top, 4],
                    "values": [sheet.name, row, 3, row, 4],
                    "line": line,
                }
            )
        chart.set_title({"name": "Expected cost of each action", "name_font": {"size": 12}})
        chart.set_x_axis(
            {"name": "Probability of the event", "min": 0, "max": 1, "num_format": "0%", "label_position": "low"}
        )
        chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#DFE3E8"}}, "num_format": "General"})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 560, "height": 340})
        return chart


_DASHES = ("dash_dot", "dash", "round_dot", "long_dash")


def _source(cost: Cost) -> str:
    if isinstance(cost, Amount) and cost.changed_from is not None:
        return f"changed from {float(cost.changed_from):.15g}"
    return str(cost.place or "not given, so 0")
