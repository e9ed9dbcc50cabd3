"""The Reading sheet: the input files, the findings, the plan, and what each cell and column was read as."""

import json
from collections.abc import Iterable, Sequence

from reportgen.model.finding import Finding
from reportgen.model.settings import SettingValue
from reportgen.model.version import VERSION
from reportgen.render.report import Report
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import Plain, Sheet, Styles


def write_reading(sheet: Sheet, styles: Styles, report: Report, findings: Sequence[Finding], words: Wording) -> None:
    study, row = report.study, 0

    def block(headings: Sequence[str], lines: Iterable[Sequence[Plain]]) -> None:
        nonlocal row
        if lines := list(lines):
            sheet.put_row(row + 2, headings, styles.heading)
            for row, line in enumerate(lines, row + 3):  # noqa: B020 (the next block goes on from here)
                sheet.put_row(row, line, styles.wrapped)

    sheet.put(0, 0, "How the files were read", styles.title)
    sheet.put(0, 3, f"By reportgen {VERSION}", styles.note_right)
    files = [("File", report.job.name, report.input_sha256)]
    files += [(sentence(each.role.replace("_", " ")), each.name, each.sha256) for each in report.inputs]
    block(["Input", "Name", "SHA-256", ""], files)
    block(["What-if", "", "Change", ""], [("Changed", None, each) for each in words.changes])
    block(
        ["Finding", "Place", "Message", "Fix"],
        [(each.severity, str(each.place or ""), each.message, each.fix) for each in findings],
    )
    block(
        ["Setting", "Source", "Value", "In place of"],
        [(each.name, str(each.source), each.text, each.overrides) for each in study.settings.given],
    )
    block(
        ["The plan", "Origin", "Value", ""],
        [(key, study.plan.origins.get(key), _plain(value)) for key, value in study.plan.values.items()],
    )
    if join := study.cases and study.cases.join:
        counts = {
            "Cases with an outcome": join.matched,
            "Cases without an outcome": join.cases_without_outcome,
            "Outcomes without a case": join.outcomes_without_case,
        }
        block(
            ["Outcomes by id", str(join.place), "", ""],
            [(words.show.count(n), None, what) for what, n in counts.items()],
        )
    for table in study.tables:
        lines = [(use.value, str(use.place), use.label, use.role or "ignored") for use in table.uses]
        if table.rows_used is not None:
            lines.append(("", str(table.place), words.rows_read(table), ""))
        block([table.kind.capitalize(), str(table.place), "Label", "Read as"], lines)
    sheet.widths(26, 30, 72, 48)
    sheet.raw.hide_gridlines(2)


def _plain(value: SettingValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
