"""The Summary sheet: a column of figures for each analysis."""

from collections.abc import Mapping
from typing import Any

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.study import OUTCOME_NAMES, Counts
from reportgen.render.report import Report
from reportgen.render.wording import Wording, sentence
from reportgen.render.workbook.book import FIRST_ROW, Formula, Plain, Sheet, Styles, address
from reportgen.render.workbook.costs_sheet import CostsSheet, MatrixCells
from reportgen.render.workbook.decisions_sheet import Ranges, why_not_live
from reportgen.render.workbook.rules_sheet import RulesSheet

_COUNTS = [f"{sentence(name)}s" for name in OUTCOME_NAMES]
_AS_REPORTED = "As reported (values)"
_UNFAIR = "Outcomes do not test the rule"
Figures = dict[str, tuple[Plain | Formula, Any]]


class SummarySheet:
    def __init__(
        self, sheet: Sheet, styles: Styles, report: Report, costs: CostsSheet, rules: RulesSheet, words: Wording
    ) -> None:
        self._sheet, self._styles, self._report, self._costs, self._words = sheet, styles, report, costs, words
        self._rules = rules
        self._labels: list[str] = []

    def write(self, conclusions: Conclusions, ranges: Mapping[Analysis, Ranges | None]) -> int:
        """Returns the first free row."""
        sheet, styles, analyses = self._sheet, self._styles, conclusions.analyses
        sheet.put(0, 0, self._report.title, styles.title)
        what_if = "What-if, with changed inputs. " * bool(self._report.study.changes)
        sheet.raw.merge_range(1, 0, 1, 3, "", styles.lede)
        sheet.put(1, 0, what_if + self._words.headline(conclusions.lead), styles.lede)
        sheet.raw.set_row(1, 36)
        warning = (
            "A cost has been changed. The sentence above, and figures marked as values, are still those of the report."
        )
        sheet.put(2, 0, Formula(f'IF({self._costs.changed},"{warning}"," ")', " "), styles.alert)
        sheet.put(FIRST_ROW - 1, 0, "Figure", styles.heading)

        actions = dict.fromkeys(name for each in analyses if each.decisions for name in each.scenario.action_names)
        order = ["Scenario", "Model", "Follows the Costs sheet", "Rule", "Threshold", "Cases"]
        order += [*(f"Cases: {name}" for name in actions), "Expected cost", "Realised cost", _UNFAIR, *_COUNTS]
        order += ["Total value", "Expected value per case", "The same, by rates", "At the population base rate"]
        # The labels in use settle the rows, which the formulas then refer to.
        self._labels = order
        used = {label for each in analyses for label in self._figures(each, ranges.get(each), 1)}
        reported = dict.fromkeys(label for each in analyses for label in self._reported(each))
        self._labels = [label for label in order if label in used] + [_AS_REPORTED] * bool(reported) + list(reported)
        for row, label in enumerate(self._labels, FIRST_ROW):
            sheet.put(row, 0, label, styles.section if label == _AS_REPORTED else styles.wrapped)
        for column, analysis in enumerate(analyses, 1):
            sheet.put(FIRST_ROW - 1, column, self._words.label(analysis), styles.heading_right)
            for label, (value, style) in (
                self._figures(analysis, ranges.get(analysis), column) | self._reported(analysis)
            ).items():
                sheet.put(FIRST_ROW + self._labels.index(label), column, value, style)
        sheet.widths(36, *[26] * max(len(analyses), 3))
        sheet.raw.freeze_panes(FIRST_ROW, 1)
        sheet.raw.hide_gridlines(2)
        return FIRST_ROW + len(self._labels)

    def _figures(self, analysis: Analysis, ranges: Ranges | None, column: int) -> Figures:
        styles, decisions, cases = self._styles, analysis.decisions, self._report.study.cases
        cells = self._costs.cells[analysis.scenario][0]
        reason = why_not_live(analysis, cases, self._words.show) if decisions and cases else None
        figures: Figures = {
            "Scenario": (analysis.scenario.name, styles.right),
            "Model": (analysis.model, styles.right),
            "Follows the Costs sheet": (f"Totals are values: {reason}" if reason else "Yes", styles.right),
            "Rule": (self._words.brief_rule(analysis), styles.right),
        }
        if analysis.matrix and analysis.kind != "capacity":
            rule, threshold = self._rules.references[analysis.scenario]
            figures |= {"Rule": (rule, styles.right), "Threshold": (threshold, styles.share)}

        def live(formula: object, value: Plain) -> Plain | Formula:
            return Formula(formula, value) if isinstance(formula, str) else value

        if decisions:
            figures["Cases"] = len(decisions), styles.count
            for name, cell, count in zip(
                analysis.scenario.action_names, cells.names, decisions.per_action, strict=True
            ):
                figures[f"Cases: {name}"] = (
                    live(ranges and f"SUMPRODUCT(--({ranges.decision}={cell}))", count),
                    styles.count,
                )
            figures["Expected cost"] = live(ranges and f"SUM({ranges.cost})", decisions.total), styles.money
            if decisions.realised is not None:
                figures["Realised cost"] = live(ranges and f"SUM({ranges.realised})", decisions.realised), styles.money
            if analysis.unfair:
                figures[_UNFAIR] = sentence(self._words.unfair(analysis)), styles.wrapped
        for index, count in enumerate(analysis.confusion or ()):
            tally = ranges and (
                f"SUMPRODUCT(({ranges.decision}={cells.names[index // 2]})"
                f"*ISNUMBER({ranges.outcome})*({ranges.outcome}={1 - index % 2}))"
            )
            figures[_COUNTS[index]] = (
                live(tally, count),
                styles.input if isinstance(analysis.source, Counts) else styles.count,
            )
        return figures | self._value(analysis, cells, column, is_live=not reason)

    def _value(self, analysis: Analysis, cells: MatrixCells, column: int, is_live: bool) -> Figures:
        if not (value := analysis.value):
            return {}
        tp, fp, fn, tn = counts = [address(FIRST_ROW + self._labels.index(label), column) for label in _COUNTS]
        earned = [f"{count}*{cost}" for count, cost in zip(counts, cells.costs, strict=True)]
        cases = f"SUM({tp}:{tn})"

        def by_rates(base_rate: str) -> str:
            events = f"IF({tp}+{fn}=0,0,({earned[0]}+{earned[2]})/({tp}+{fn}))"
            others = f"IF({fp}+{tn}=0,0,({earned[1]}+{earned[3]})/({fp}+{tn}))"
            return f"-({base_rate}*{events}+(1-{base_rate})*{others})"

        formulas = {
            "Total value": (f"-({'+'.join(earned)})", value.total),
            "Expected value per case": (f"-({'+'.join(earned)})/{cases}", value.per_case),
            "The same, by rates": (by_rates(f"({tp}+{fn})/{cases}"), value.by_rates),
        }
        if value.at_population_rate is not None:
            rate = float(self._report.study.settings.population_base_rate or 0)
            formulas["At the population base rate"] = by_rates(repr(rate)), value.at_population_rate
        return {
            label: (
                Formula(text, saved) if is_live else saved,
                self._styles.money if label == "Total value" else self._styles.fine,
            )
            for label, (text, saved) in formulas.items()
        }

    def _reported(self, analysis: Analysis) -> Figures:
        styles, evidence, decisions = self._styles, analysis.evidence, analysis.decisions
        figures: Figures = {}
        if analysis.threshold is not None:
            figures["Exact threshold"] = str(analysis.threshold), styles.right
        if decisions:
            figures["Standard deviation of the cost"] = decisions.sd, styles.money
        if saving := evidence.saving:
            figures["Real saving" if saving.is_realised else "Forecast saving"] = saving.amount, styles.money
            figures["Saving measured against"] = (
                sentence(self._words.alternative(analysis, saving.against)),
                styles.right,
            )
        if evidence.forecast and evidence.forecast.z is not None:
            figures["z of realised against forecast"] = evidence.forecast.z, styles.money
        if decisions and decisions.limit:
            figures["Cost of the limit"] = decisions.limit.cost_of_limit, styles.money
            figures["Worth of one more place"] = decisions.limit.next_place_worth, styles.money
        return figures
