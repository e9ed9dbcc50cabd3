"""The Summary sheet: a column of figures for each analysis."""

import textwrap
from collections.abc import Mapping

from reportgen.model.analysis import Analysis, Conclusions, Decisions
from reportgen.model.study import OUTCOME_NAMES, Counts
from reportgen.render.report import Report
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import FIRST_ROW, Formula, Plain, Sheet, Styles, address, when
from reportgen.render.workbook.costs_sheet import CostsSheet, MatrixCells
from reportgen.render.workbook.decisions_sheet import Ranges
from reportgen.render.workbook.reported import Figures, as_reported
from reportgen.render.workbook.rules_sheet import RulesSheet

_WIDTH, _LINE_HEIGHT = 32, 15
_COUNTS = [f"{sentence(name)}s" for name in OUTCOME_NAMES]
_AS_REPORTED = "As reported (values)"
_UNFAIR = "Outcomes do not test the rule"
_HINDSIGHT = "Realised cost, in hindsight"


class SummarySheet:
    def __init__(
        self, sheet: Sheet, styles: Styles, report: Report, costs: CostsSheet, rules: RulesSheet, words: Wording
    ) -> None:
        self._sheet, self._styles, self._report, self._costs, self._words = sheet, styles, report, costs, words
        self._rules = rules
        self._labels: list[str] = []

    def write(self, conclusions: Conclusions, ranges: Mapping[Analysis, Ranges]) -> int:
        """Returns the first free row."""
        sheet, styles, analyses = self._sheet, self._styles, conclusions.analyses
        sheet.put(0, 0, self._report.title, styles.title)
        what_if = "What-if, with changed inputs. " * bool(self._report.study.changes)
        sheet.raw.merge_range(1, 0, 1, 3, "", styles.lede)
        sheet.put(1, 0, what_if + self._words.headline(conclusions.lead), styles.lede)
        sheet.raw.set_row(1, 36)
        warning = "A cost has been changed. The sentence above, and figures marked as values, are from before."
        sheet.put(2, 0, when(self._costs.changed, warning), styles.alert)
        sheet.put(FIRST_ROW - 1, 0, "Figure", styles.heading)

        actions = dict.fromkeys(name for each in analyses if each.decisions for name in each.scenario.action_names)
        order = ["Scenario", "Model", "Follows the Costs sheet", "Rule", "Threshold", "Cases"]
        order += [
            *(f"Cases: {name}" for name in actions),
            "Expected cost",
            "Realised cost",
            _HINDSIGHT,
            _UNFAIR,
            *_COUNTS,
        ]
        order += ["Total value", "Expected value per case", "The same, by rates", "At the population base rate"]
        # The labels in use settle the rows, which the formulas then refer to.
        self._labels = order
        used = {label for each in analyses for label in self._figures(each, ranges.get(each), 1)}
        reported = dict.fromkeys(label for each in analyses for label in as_reported(each, styles, self._words))
        self._labels = [label for label in order if label in used] + [_AS_REPORTED] * bool(reported) + list(reported)
        for row, label in enumerate(self._labels, FIRST_ROW):
            sheet.put(row, 0, label, styles.section if label == _AS_REPORTED else styles.wrapped)
        lines: dict[int, int] = {}
        for column, analysis in enumerate(analyses, 1):
            sheet.put(FIRST_ROW - 1, column, self._words.label(analysis), styles.heading_right)
            for label, (value, style) in (
                self._figures(analysis, ranges.get(analysis), column) | as_reported(analysis, styles, self._words)
            ).items():
                row = FIRST_ROW + self._labels.index(label)
                sheet.put(row, column, value, style)
                if isinstance(value, str):
                    lines[row] = max(lines.get(row, 1), len(textwrap.wrap(value, _WIDTH - 4)))
        for row, count in lines.items():
            sheet.raw.set_row(row, _LINE_HEIGHT * count)
        sheet.widths(40, *[_WIDTH] * max(len(analyses), 3))
        sheet.raw.freeze_panes(FIRST_ROW, 1)
        sheet.raw.hide_gridlines(2)
        return FIRST_ROW + len(self._labels)

    def _figures(self, analysis: Analysis, ranges: Ranges | None, column: int) -> Figures:
        styles, decisions = self._styles, analysis.decisions
        cells = self._costs.cells[analysis.scenario][0]
        reason = self._costs.why_values if decisions else None
        figures: Figures = {
            "Scenario": (analysis.scenario.name, styles.right),
            "Model": (analysis.model, styles.right),
            "Follows the Costs sheet": (f"Totals are values: {reason}" if reason else "Yes", styles.right),
        }
        # A threshold that moved would stand beside decisions that did not.
        if analysis.matrix and not reason:
            rule, threshold = self._rules.references[analysis.scenario]
            figures |= {"Rule": (rule, styles.right), "Threshold": (threshold, styles.share)}
        else:
            brief = self._words.brief_rule(analysis)
            old = when(self._costs.changed, f"Before the change: {brief}", brief)
            figures["Rule"] = old if reason or analysis.rule else brief, styles.right
            if analysis.threshold is not None:
                figures["Threshold"] = analysis.threshold, styles.share
        if decisions:
            figures |= self._totals(analysis, decisions, cells, ranges)
        if caveat := sentence(self._words.unfair(analysis)):
            figures[_UNFAIR] = f"{caveat}. So the counts and values below are no test of it.", styles.wrapped
        for index, count in enumerate(analysis.confusion or ()):
            tally = ranges and _tally(ranges, cells.names[index // 2], of_events=index % 2 == 0)
            is_input = isinstance(analysis.source, Counts) and not reason
            figures[_COUNTS[index]] = _live(tally, count), styles.input if is_input else styles.count
        return figures | self._value(analysis, cells, column, is_live=not reason)

    def _totals(self, analysis: Analysis, decisions: Decisions, cells: MatrixCells, ranges: Ranges | None) -> Figures:
        styles = self._styles
        figures: Figures = {"Cases": (decisions.cases, styles.count)}
        for name, cell, count in zip(analysis.scenario.action_names, cells.names, decisions.per_action, strict=True):
            tally = ranges and f"SUMPRODUCT(({ranges['decision']}={cell})*{ranges.get('count', 1)})"
            figures[f"Cases: {name}"] = _live(tally, count), styles.count
        figures["Expected cost"] = _live(ranges and f"SUM({ranges['cost']})", decisions.total), styles.money
        if decisions.realised is not None and analysis.outcomes.stand_for_all:
            realised = _live(ranges and f"SUM({ranges['realised']})", decisions.realised)
            figures[_HINDSIGHT if analysis.fit else "Realised cost"] = realised, styles.money
        return figures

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


def _live(formula: object, value: Plain) -> Plain | Formula:
    return Formula(formula, value) if isinstance(formula, str) else value


def _tally(ranges: Ranges, action: str, of_events: bool) -> str:
    events = ranges["events"]
    counted = events if of_events else f"ISNUMBER({events})*({ranges.get('count', 1)}-{events})"
    return f"SUMPRODUCT(({ranges['decision']}={action})*{counted})"
