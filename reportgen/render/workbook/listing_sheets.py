"""The sheets of the results workbook that hold values only: the reading, the segments and the work list."""

from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.model.analysis import Analysis
from reportgen.model.finding import Finding
from reportgen.model.study import Cases
from reportgen.model.version import VERSION
from reportgen.render.reading_text import rows_sentence
from reportgen.render.report import Report
from reportgen.render.wording import Wording
from reportgen.render.workbook import rows
from reportgen.render.workbook.book import Plain, Sheet, Styles


def write_reading(sheet: Sheet, styles: Styles, report: Report, findings: Sequence[Finding], words: Wording) -> None:
    study, row = report.study, 0

    def block(headings: Sequence[str], lines: Iterable[Sequence[Plain]]) -> None:
        nonlocal row
        if lines := list(lines):
            sheet.put_row(row + 2, headings, styles.heading)
            for row, line in enumerate(lines, row + 3):  # noqa: B020 (the next block goes on from here)
                sheet.put_row(row, line, styles.wrapped)

    sheet.put(0, 0, "How the workbook was read", styles.title)
    facts = {"File": report.job.name, "SHA-256": report.input_sha256, "Program": f"reportgen {VERSION}"}
    block(
        ["Input", "", "", ""],
        [(name, None, text) for name, text in [*facts.items(), *(("Changed", each) for each in words.changes)]],
    )
    block(
        ["Finding", "Place", "Message", "Fix"],
        [(each.severity, str(each.place or ""), each.message, each.fix) for each in findings],
    )
    block(
        ["Setting", "Source", "Value", ""], [(each.name, str(each.source), each.text) for each in study.settings.given]
    )
    for table in study.tables:
        lines = [(use.value, str(use.place), use.label, use.role or "ignored") for use in table.uses]
        if table.rows_used is not None:
            lines.append(("", str(table.place), rows_sentence(table, words.show), ""))
        block([table.kind.capitalize(), str(table.place), "Label", "Read as"], lines)
    sheet.widths(22, 26, 72, 48)
    sheet.raw.hide_gridlines(2)


def write_segments(sheet: Sheet, styles: Styles, analyses: Sequence[Analysis], words: Wording) -> None:
    headings = [
        "Analysis",
        "Segment",
        "Worthwhile at, as reported",
        "Cases",
        f"Cases: {analyses[0].scenario.action_names[0]}",
    ]
    sheet.put_row(0, [*headings, "Expected cost as reported", "Realised cost as reported"], styles.heading)
    parts = ((analysis, part) for analysis in analyses for part in analysis.parts)
    for row, (analysis, part) in enumerate(parts, 1):
        sheet.put_row(row, [words.label(analysis), part.matrix.name, words.condition(analysis, part.rule)])
        sheet.put_row(row, [sum(part.per_action), part.per_action[0]], styles.count, 3)
        sheet.put_row(row, [part.expected, part.realised], styles.money, 5)
    sheet.widths(22, 26, 26, 10, 16, 16, 16)
    sheet.raw.set_row(0, 32)
    sheet.raw.freeze_panes(1, 0)


def work_list(
    sheet: Sheet, styles: Styles, analysis: Analysis, cases: Cases, prefix: str
) -> tuple[list[rows.Cells], int]:
    """Writes the headings, and returns the rows to go under them: the cases that get a place, best first."""
    decisions = analysis.decisions
    assert decisions is not None and decisions.limit
    acted = np.flatnonzero(decisions.chosen == 0)
    queue = acted[np.argsort(decisions.limit.rank[acted])]
    money = styles.money_index(decisions.expected)
    columns = {f"{prefix}Rank": rows.numbers(decisions.limit.rank[queue], 0)}
    if cases.ids:
        columns["Case"] = rows.as_given(cases.ids.take(decisions.rows[queue]), styles.index(cases.ids.number_format), 0)
    columns["Source row"] = rows.numbers(cases.source_rows[decisions.rows[queue]] + 1, 0)
    columns["Probability"] = rows.numbers(decisions.p[queue], 0)
    columns["Expected saving"] = rows.numbers(decisions.expected[1, queue] - decisions.expected[0, queue], money)
    sheet.put_row(0, list(columns), styles.heading)
    sheet.widths(8, *[17] * 4)
    sheet.raw.freeze_panes(1, 0)
    return list(columns.values()), len(queue)
