"""The Rules sheet: each matrix's rule as formulas on the costs, and the cells behind the chart."""

from collections.abc import Sequence
from typing import Any

from reportgen.model.analysis import Analysis, Part, Rule
from reportgen.model.study import Scenario
from reportgen.render.workbook.book import FIRST_ROW, Formula, Plain, Sheet, Styles, address
from reportgen.render.workbook.costs_sheet import CostsSheet, whose

_KIND, _THRESHOLD, _DELTA_FP, _DELTA_FN = range(3, 7)
_DASHES = ("solid", "dash", "round_dot", "long_dash", "dash_dot")


class RulesSheet:
    def __init__(self, sheet: Sheet, styles: Styles, costs: CostsSheet, analyses: Sequence[Analysis]) -> None:
        self._sheet, self._styles, self._costs, self._row = sheet, styles, costs, FIRST_ROW
        # For the summary: each single matrix's rule and threshold, as references to their cells here.
        self.references: dict[Scenario, tuple[Formula, Formula]] = {}
        note = "Threshold = ΔFP / (ΔFP + ΔFN), with ΔFP = FP − TN and ΔFN = FN − TP."
        if any(analysis.kind in ("capacity", "budget") for analysis in analyses):
            note += " Under the limit, only the largest savings among the worthwhile cases are taken."
        sheet.head(styles, note, costs.old_decisions)
        sheet.headings(styles, ["Scenario", "Segment", "Action", "Worthwhile when p is"])
        sheet.put_row(FIRST_ROW - 1, ["Threshold", "ΔFP", "ΔFN"], styles.heading_right, _THRESHOLD)
        sheet.widths(18, 16, 26, 44, 12, 12, 12)
        for scenario, parts in {analysis.scenario: analysis.parts for analysis in analyses}.items():
            for part, cells in zip(parts, costs.cells[scenario], strict=True):
                self._add(scenario, part, cells.costs)

    def _add(self, scenario: Scenario, part: Part, costs: Sequence[str | None]) -> None:
        rule, actions = part.rule, part.matrix.actions
        lines: list[list[Plain]] = [[actions[0].name, "past each case's own threshold: see Decisions"]]
        if len(actions) > 2:
            lines = [[action.name, "where it costs least for the case: see Decisions"] for action in actions]
        if rule and rule.kind == "bands":
            fixed = "from (a value: bands do not follow the costs)"
            lines = [[actions[band.action].name, fixed, band.start] for band in rule.bands]
        elif rule:
            lines = [[actions[0].name]]
            self.references[scenario] = self._formulas(rule, costs)
        for line in lines:
            self._sheet.put_row(self._row, [*whose(scenario, part.matrix), *line])
            self._row += 1

    def _formulas(self, rule: Rule, costs: Sequence[str | None]) -> tuple[Formula, Formula]:
        sheet, row, (tp, fp, fn, tn) = self._sheet, self._row, costs
        d_fp, d_fn = address(row, _DELTA_FP), address(row, _DELTA_FN)
        sided = f'IF({d_fp}>0,"at or above","at or below")'
        kind = f'IF(AND({d_fp}<=0,{d_fn}>=0),"always",IF(AND({d_fp}>0,{d_fn}<0),"never",{sided}))'
        threshold = f'IF(LEFT({address(row, _KIND)},2)="at",{d_fp}/({d_fp}+{d_fn}),"none")'
        saved = rule.kind.replace("_", " "), "none" if rule.threshold is None else rule.threshold
        sheet.put(row, _KIND, Formula(kind, saved[0]))
        sheet.put(row, _THRESHOLD, Formula(threshold, saved[1]), self._styles.share)
        sheet.put(row, _DELTA_FP, Formula(f"{fp}-{tn}", rule.delta_fp))
        sheet.put(row, _DELTA_FN, Formula(f"{fn}-{tp}", rule.delta_fn))
        return Formula(address(row, _KIND, sheet.name), saved[0]), Formula(
            address(row, _THRESHOLD, sheet.name), saved[1]
        )

    def chart(self, book: Any, analysis: Analysis, accent: str) -> Any:
        """The cost lines of an analysis's first matrix, unless its costs differ by case."""
        matrix, cells, name = analysis.parts[0].matrix, self._costs.cells[analysis.scenario][0], self._sheet.name
        if not matrix.fixed:
            return None
        top = self._row + 2
        self._sheet.put_row(top, ["For the chart", None, "Expected cost at p =", 0, 1], self._styles.section)
        chart = book.add_chart({"type": "scatter", "subtype": "straight"})
        for index, action in enumerate(matrix.actions):
            row = top + 1 + index
            ends = [Formula(cells.costs[2 * index + side] or "", matrix.fixed[2 * index + side]) for side in (1, 0)]
            self._sheet.put_row(row, [action.name, *ends], start=2)
            line = {"color": "#5B6573" if index else accent, "width": 2, "dash_type": _DASHES[index % len(_DASHES)]}
            points = {"categories": [name, top, 3, top, 4], "values": [name, row, 3, row, 4]}
            chart.add_series({"name": [name, row, 2], "line": line, **points})
        of_segment = "" if analysis.scenario.segment_of is None else ", in the first segment"
        chart.set_title({"name": f"Expected cost of each action{of_segment}", "name_font": {"size": 12}})
        chart.set_x_axis({"name": "Probability", "min": 0, "max": 1, "num_format": "0%", "label_position": "low"})
        chart.set_y_axis({"major_gridlines": {"visible": True, "line": {"color": "#DFE3E8"}}, "num_format": "General"})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 560, "height": 340})
        return chart
