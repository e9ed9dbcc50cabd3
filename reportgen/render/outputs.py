"""Report -> the files that were asked for."""

import sys

from reportgen.model.finding import Finding, by_severity
from reportgen.model.job import OUTPUT_FILES, Content, Outcome, Status
from reportgen.render.page import memo_page, report_page
from reportgen.render.printer import start_printing
from reportgen.render.remarks import remarks
from reportgen.render.report import Report
from reportgen.render.results_json import results_json
from reportgen.render.wording import Wording

_INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "install MSYS2, and in its shell run: pacman -S mingw-w64-ucrt-x86_64-pango",
}.get(
    sys.platform,
    "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 (Fedora: sudo dnf install pango)",
)


def render(report: Report) -> Outcome:
    """results.json is always among the files: history and `verify` rest on it."""
    job, study, conclusions = report.job, report.study, report.conclusions
    words = Wording(study, job.templates)
    findings = by_severity([*study.findings, *(remarks(conclusions, words) if conclusions else ())])
    files: dict[str, Content] = {}
    wanted = job.outputs if conclusions else {"html"}
    printing = None
    if conclusions and wanted & {"pdf", "docx"}:
        memo = memo_page(report, findings, words)
        if "pdf" in wanted:
            printing = start_printing(memo, job.date, study.settings.printer, job.spare_core)
        if "docx" in wanted:
            from reportgen.render.word.document import word_file

            files[OUTPUT_FILES["docx"]] = word_file(memo, job.date)
    if conclusions and "xlsx" in wanted:
        from reportgen.render.workbook.results import results_files

        files |= results_files(report, conclusions, findings, words)

    def write_text_files() -> None:
        files[OUTPUT_FILES["json"]] = results_json(report, findings, words)
        if "html" in wanted:
            files[OUTPUT_FILES["html"]] = report_page(report, findings, words).encode(errors="replace")

    write_text_files()
    status: Status = "ok" if conclusions else "refused"
    printed = printing() if printing else None
    if printed:
        files[OUTPUT_FILES["pdf"]] = printed.pdf
        if printed.undrawable:
            findings = by_severity([*findings, _missing_glyphs(printed.undrawable)])
            write_text_files()
    elif printing:
        status, findings = "failed", [_no_printer(study.settings.printer), *findings]
    return Outcome(
        status,
        words.headline(conclusions.lead) if conclusions else words.refusal(findings),
        tuple(findings),
        files,
        settings={each.name: each.text for each in study.settings.given},
        plan=study.plan,
        printer=printed.printer if printed else None,
    )


def _no_printer(chosen: str | None) -> Finding:
    cause = "WeasyPrint needs the Pango library and a font, and one of them is not installed"
    fix = f"Install Pango and run again: {_INSTALL_PANGO}"
    if chosen == "PlutoPrint":
        cause, fix = "PlutoPrint is not installed", "Remove the Printer setting, and run again."
    elif chosen:
        fix = f"Remove the Printer setting, or install Pango: {_INSTALL_PANGO}"
    message = f"The PDF memo was not written, because {cause}. The other files are complete."
    return Finding("no_printer", "error", message, fix)


def _missing_glyphs(characters: str) -> Finding:
    message = (
        f"No installed font can draw some characters ({' '.join(characters[:12])}), so the PDF shows boxes for them."
    )
    return Finding(
        "missing_glyphs", "warning", message, "Install a font for that script, such as one of the Noto fonts."
    )
