"""The reading's screen: the sheets, the plan beside them, the open questions, and what follows from it all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.model.finding import Finding
from reportgen.model.place import Place, quoted_sheet
from reportgen.model.problems import as_typed
from reportgen.model.settings import SPECS
from reportgen.model.study import Study
from reportgen.model.text import clip
from reportgen.plan.files import Files
from reportgen.render.wording import Wording
from reportgen.sources.sheet import Sheet
from reportgen.web.edits import Values
from reportgen.web.fields import MAIN_ROLES, OTHER_ROLES, Panel, panel
from reportgen.web.grid import Grid, Mark, cell_id, cell_of, grids, marks_of
from reportgen.web.menu import Menu, Serves, menu
from reportgen.web.result import Result

_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Reading:
    result: Result | None
    waiting: str  # what stands in the result's place
    findings: dict[Finding, str]  # each with the label that ties it to its cells
    complaints: dict[str, str]  # about what was typed, by setting
    stated: Values
    answers: dict[str, tuple[str, str]]  # by setting: its name and its value, in words
    panel: Panel
    grids: list[Grid]
    references: dict[str, str]  # by grid: how a formula names it
    opened: Sequence[str]
    menu: Menu | None


def reading_of(
    files: Files | None, words: Wording, stated: Values, result: Result | None, opened: Sequence[str], cell: str
) -> Reading:
    """Without `files`, they could not be opened, and the findings say why."""
    study = words.study
    books = list(dict.fromkeys(filter(None, (files.costs, files.main, files.outcomes)))) if files else []
    sheets = [sheet for book in books for sheet in book.sheets]
    fields = panel(words, stated, files.costs if files else None)
    complaints = {key: each.message for each in study.findings if (key := _mistyped_setting(each, stated))}
    findings = _labelled([each for each in study.findings if not _mistyped_setting(each, stated)])
    pointed_at = [
        Mark.at(kind, clip(field.help or field.label, _LONGEST_LABEL), field.place)
        for kind, sets in (("costs", fields.costs), ("counts", fields.counts))
        for each in sets
        for field in each.fields
        if field.place
    ]
    pointed_at += _offered_cells(findings, sheets)
    chosen = cell_of(cell, sheets)
    return Reading(
        result=result,
        waiting=_waiting(findings) if files else "The files could not be opened.",
        findings=findings,
        complaints=complaints,
        stated=stated,
        answers={key: (_name(key, fields), as_typed(value)) for key, value in stated.items()},
        panel=fields,
        grids=grids(sheets, words, marks_of(study, findings, pointed_at), opened),
        references={
            cell_id(number, 0, 0): f"{quoted_sheet(sheet.name)}!"
            for number, sheet in enumerate(sheets)
            if files and sheet in files.costs.sheets
        },
        opened=opened,
        menu=menu(cell, *chosen, _serves(chosen[0], files, study), study, fields) if chosen and files else None,
    )


def _offered_cells(findings: dict[Finding, str], sheets: Sequence[Sheet]) -> Iterator[Mark]:
    """The cells and ranges that a question's choices name."""
    for finding, label in findings.items():
        options = finding.question.options if finding.question else ()
        named = (Place.parse(as_typed(value).lstrip("=-")) for each in options for value in each.settings.values())
        for place in dict.fromkeys(filter(None, named)):
            if sheet := next((each for each in sheets if each.name == place.sheet), None):
                yield Mark.at("question", label, replace(place, file=sheet.file))


def _mistyped_setting(finding: Finding, stated: Values) -> str | None:
    """The setting, where the fault is in what was typed for it and in no cell."""
    if not finding.question or finding.question.setting not in stated:
        return None
    is_about_the_text = finding.code == "bad_setting" or not (finding.place or finding.question.options)
    return finding.question.setting if is_about_the_text else None


def _labelled(findings: Sequence[Finding]) -> dict[Finding, str]:
    """`question 1`, `problem 1`, `warning 1`."""
    counts: dict[str, int] = {}
    labels = {}
    for each in dict.fromkeys(findings):
        kind = ("question" if each.question else "problem") if each.severity == "error" else each.severity
        counts[kind] = counts.get(kind, 0) + 1
        labels[each] = f"{kind} {counts[kind]}"
    return labels


def _waiting(findings: dict[Finding, str]) -> str:
    errors = [each for each in findings if each.severity == "error"]
    if not errors:
        return "Correct the marked value, and the figures return."
    if not all(each.question for each in errors):
        return "No figures yet. Correct the file, or show on the sheet what was meant."
    return (
        "One answer, and the figures follow." if len(errors) == 1 else f"{len(errors)} answers, and the figures follow."
    )


def _name(key: str, fields: Panel) -> str:
    amounts = (field for each in (*fields.costs, *fields.counts) for field in each.fields if field.key == key)
    if (field := next(amounts, None)) and field.help:
        return field.help.capitalize()
    return (MAIN_ROLES | OTHER_ROLES).get(key) or (SPECS[key].name if key in SPECS else key)


def _serves(sheet: Sheet, files: Files, study: Study) -> Serves:
    holds_cases = any((table.kind, table.place.sheet) == ("cases", sheet.name) for table in study.tables)
    is_for_outcomes = (
        sheet in (files.outcomes or files.main).sheets and study.plan.values.get("cases_range", "none") != "none"
    )
    return Serves(sheet in files.main.sheets, sheet in files.costs.sheets, is_for_outcomes and not holds_cases)
