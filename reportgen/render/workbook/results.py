"""results.xlsx: costs are input cells, and the rule, the decisions and the totals are formulas on them."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import xlsxwriter

from reportgen.model.analysis import Conclusions
from reportgen.model.finding import Finding
from reportgen.model.job import OUTPUT_FILES, Content
from reportgen.render import decisions_file
from reportgen.render.decision_table import DecisionTable
from reportgen.render.report import Report
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import MOST_ROWS, Sheet, Styles
from reportgen.render.workbook.breakdown_sheets import BreakdownSheets
from reportgen.render.workbook.costs_sheet import CostsSheet
from reportgen.render.workbook.decisions_sheet import DecisionsSheet, why_not_live
from reportgen.render.workbook.reading_sheet import write_reading
from reportgen.render.workbook.rows import Cells, TooLong, with_rows
from reportgen.render.workbook.rules_sheet import RulesSheet
from reportgen.render.workbook.summary_sheet import SummarySheet
from reportgen.render.workbook.work_list import write_work_list


def results_files(
    report: Report, conclusions: Conclusions, findings: Sequence[Finding], words: Wording
) -> dict[str, Content]:
    """The workbook, and a file of the decisions where they do not fit in it."""
    cases, folder, name = report.study.cases, report.job.scratch, OUTPUT_FILES["xlsx"]
    if not cases or len(cases) < MOST_ROWS:
        with suppress(TooLong):
            return {name: _written(folder, name, lambda file: _workbook(report, conclusions, findings, words, file))}
    assert cases
    apart, table = decisions_file.file_name(report.job.name), DecisionTable(cases, conclusions, words)
    return {
        name: _written(folder, name, lambda file: _workbook(report, conclusions, findings, words, file, apart)),
        apart: _written(folder, apart, lambda file: decisions_file.write_decisions(table, apart, file)),
    }


def _written(folder: Path | None, name: str, write: Callable[[BinaryIO], None]) -> Content:
    if folder is None:
        write(data := io.BytesIO())
        return data.getvalue()
    with (folder / name).open("wb") as file:
        write(file)
    return folder / name


def _workbook(
    report: Report,
    conclusions: Conclusions,
    findings: Sequence[Finding],
    words: Wording,
    target: BinaryIO,
    decisions_apart: str | None = None,
) -> None:
    study, lead, data = report.study, conclusions.lead, io.BytesIO()
    book = xlsxwriter.Workbook(data, {"in_memory": True, "use_future_functions": True})
    book.set_properties({"title": report.title, "author": "reportgen", "created": report.job.date})
    styles = Styles(book, study.settings.accent_colour)
    table = study.cases and DecisionTable(study.cases, conclusions, words)
    why_values = None
    if table:
        apart = decisions_apart and f"the cases do not fit a sheet, and are in {decisions_apart}"
        why_values = apart or why_not_live(table.analyses, table.cases, words)

    summary = Sheet(book, "Summary")
    costs = CostsSheet(book, styles, [lead, *conclusions.analyses], words, why_values)
    rules = RulesSheet(Sheet(book, "Rules"), styles, costs, conclusions.analyses)
    long_sheets: dict[str, tuple[list[Cells], int]] = {}
    ranges = {}
    if table:
        sheet = Sheet(book, "Decisions")
        if decisions_apart:
            sheet.head(styles, f"The cases do not fit a sheet. Every one is in {decisions_apart}, beside this file.")
        else:
            decisions = DecisionsSheet(sheet, table, costs, words)
            long_sheets[sheet.part], ranges = decisions.write(styles), decisions.ranges
        if lead.decisions and lead.decisions.limit:
            sheet = Sheet(book, "Work list")
            long_sheets[sheet.part] = write_work_list(
                sheet, styles, lead, table.cases, table.prefix(lead), costs.changed
            )
    BreakdownSheets(book, styles, conclusions, costs.changed, words).write()
    write_reading(Sheet(book, "Reading"), styles, report, findings, words)
    free_row = SummarySheet(summary, styles, report, costs, rules, words).write(conclusions, ranges)
    if chart := rules.chart(book, lead, study.settings.accent_colour):
        # Beside the figures while they are few enough to leave it in view.
        beside = len(conclusions.analyses) < 3
        summary.raw.insert_chart(
            *((4, len(conclusions.analyses) + 1) if beside else (free_row + 1, 1)), chart, {"x_offset": 24 * beside}
        )
    book.close()
    with_rows(data.getvalue(), long_sheets, target)
