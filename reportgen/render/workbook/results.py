"""results.xlsx: costs are input cells, and the rule, the decisions and the totals are formulas on them."""

import io
from collections.abc import Sequence

import xlsxwriter

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.finding import Finding
from reportgen.render.report import Report
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import Sheet, Styles
from reportgen.render.workbook.costs_sheet import CostsSheet
from reportgen.render.workbook.decisions_sheet import DecisionsSheet, Ranges, why_not_live
from reportgen.render.workbook.listing_sheets import work_list, write_reading, write_segments
from reportgen.render.workbook.rows import Cells, with_rows
from reportgen.render.workbook.rules_sheet import RulesSheet
from reportgen.render.workbook.summary_sheet import SummarySheet


def results_workbook(report: Report, conclusions: Conclusions, findings: Sequence[Finding], words: Wording) -> bytes:
    study, lead, data = report.study, conclusions.lead, io.BytesIO()
    book = xlsxwriter.Workbook(data, {"in_memory": True})
    book.set_properties({"title": report.title, "author": "reportgen", "created": report.job.date})
    styles = Styles(book, study.settings.accent_colour)
    summary = Sheet(book, "Summary")
    costs = CostsSheet(Sheet(book, "Costs"), styles, study.scenarios, words)
    rules = RulesSheet(Sheet(book, "Rules"), styles, costs, conclusions.analyses)
    long_sheets: dict[str, tuple[list[Cells], int]] = {}
    ranges: dict[Analysis, Ranges | None] = {}
    if study.cases:
        decided = [analysis for analysis in conclusions.analyses if analysis.decisions]
        sheet = Sheet(book, "Decisions")
        decisions = DecisionsSheet(sheet, styles, study.cases, costs.cells, words)
        prefixes = {analysis: f"{words.label(analysis)}: " * (len(decided) > 1) for analysis in decided}
        ranges = {analysis: decisions.add(analysis, prefix) for analysis, prefix in prefixes.items()}
        reason = why_not_live(decided[0], study.cases, words.show)
        decisions.finish(
            reason and f"This sheet holds values, not formulas, because {reason}. It does not follow the Costs sheet."
        )
        long_sheets[sheet.part] = decisions.columns, len(study.cases)
        if lead.decisions and lead.decisions.limit:
            sheet = Sheet(book, "Work list")
            long_sheets[sheet.part] = work_list(sheet, styles, lead, study.cases, prefixes[lead])
        if segmented := [analysis for analysis in decided if analysis.scenario.segment_of is not None]:
            write_segments(Sheet(book, "Segments"), styles, segmented, words)
    write_reading(Sheet(book, "Reading"), styles, report, findings, words)
    free_row = SummarySheet(summary, styles, report, costs, rules, words).write(conclusions, ranges)
    if chart := rules.chart(book, lead, study.settings.accent_colour):
        # Beside the figures while they are few enough to leave it in view.
        beside = len(conclusions.analyses) < 3
        summary.raw.insert_chart(
            *((4, len(conclusions.analyses) + 1) if beside else (free_row + 1, 1)), chart, {"x_offset": 24 * beside}
        )
    book.close()
    return with_rows(data.getvalue(), long_sheets)
