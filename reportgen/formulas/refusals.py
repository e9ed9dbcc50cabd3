"""What users are told about formulas: the place, the cause and the fix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.formulas.coercion import typed_number
from reportgen.formulas.saved import Saved, cell_at
from reportgen.formulas.steps import CaseColumns, Key, Step
from reportgen.formulas.syntax import is_cell
from reportgen.formulas.values import (
    BAD_NUMBER,
    BAD_REFERENCE,
    BAD_VALUE,
    DIVISION_BY_ZERO,
    ERRORS,
    MISSING,
    NOT_FOUND,
    Error,
    Incalculable,
    Value,
    Vector,
)
from reportgen.model.column import Kind
from reportgen.model.finding import Finding
from reportgen.model.place import Place
from reportgen.model.problems import SHOWN_PLACES, Problems, listing, quote, unusable
from reportgen.model.text import clip

_CAUSES = {
    BAD_VALUE: ("text stands where a number is needed", "Type a number there"),
    DIVISION_BY_ZERO: ("it divides by 0 or by a blank", "Correct the divisor"),
    NOT_FOUND: ("a lookup finds nothing", "Add the missing entry to the table or correct its spelling"),
    BAD_NUMBER: ("a number is outside what a function takes", "Correct that number"),
    BAD_REFERENCE: ("it refers to a cell that is not there", "Correct the reference"),
}
_OTHER_CAUSE = ("a value that it needs is missing or an error", "Repair that value")


def _subject(formula: str, place: Place | None, saved: Saved) -> str:
    if place and (own := saved.formula(cell_at(place))):
        return f"The formula in {place}, {clip(own, 120)},"
    return f"The formula {clip(formula, 120)}"


def incalculable(formula: str, failure: Incalculable, saved: Saved) -> Finding:
    message = f"{_subject(formula, failure.place, saved)} {failure.complaint}."
    return Finding(failure.code, "error", message, failure.fix, failure.place)


def error_in_amount(formula: str, error: Error, saved: Saved) -> Finding:
    if error.place and not saved.formula(error.place):
        code, complaint, fix = unusable(Kind.ERROR, error.code, "a number")
        return Finding(code, "error", f"{error.place} {complaint}.", fix, error.place)
    cause, fix = _CAUSES.get(error.code, _OTHER_CAUSE)
    message = f"{_subject(formula, error.place, saved)} gives {error.code}: {cause}."
    return Finding("error_cell" if error.place else "formula_error", "error", message, f"{fix}.", error.place)


def errors_in_rows(formula: str, result: Vector, cases: CaseColumns, headings: Sequence[str]) -> list[Finding]:
    """One finding for each kind of error. A cell that is itself at fault is named, and otherwise its row."""
    problems = Problems()
    for index in np.unique(result.numbers[result.rows_with(Kind.ERROR)]).tolist():
        rows = np.flatnonzero(result.rows_with(Kind.ERROR) & (result.numbers == index))
        code, shown = ERRORS[int(index)], rows[:SHOWN_PLACES].tolist()
        culprits = [_culprit(cases, headings, row, code) for row in shown]
        if (culprit := culprits[0]) is not None:
            first = [(each[0], each[2]) for each in culprits if each]
            problems.cells(*_unusable(culprit, first, len(rows)))
            continue
        cause, fix = _CAUSES.get(code, _OTHER_CAUSE)
        values = [listing([f"{name} = {quote(cases.column(name).text_at(row))}" for name in headings]) for row in shown]
        complaint = f"gives {code} in the formula {clip(formula, 120)}, with {values[0]}: {cause}"
        first = [(cases.row_place(row), "") for row in shown]
        problems.cells(
            "formula_error", first, len(rows), complaint, f"{fix}, or say with IFERROR what such a case is worth."
        )
    return list(problems.findings)


def _unusable(
    culprit: tuple[Place, int, str], first: list[tuple[Place, str]], count: int
) -> tuple[str, list[tuple[Place, str]], int, str, str]:
    code, complaint, fix = unusable(culprit[1], culprit[2], "a number")
    return code, first, count, complaint, fix


def _culprit(cases: CaseColumns, headings: Sequence[str], row: int, code: str) -> tuple[Place, int, str] | None:
    found = []
    for column in map(cases.column, headings):
        kind, text = int(column.kinds[row]), column.text_at(row)
        is_no_number = kind in (Kind.EMPTY, Kind.UNSAVED) or (kind == Kind.TEXT and typed_number(text) is None)
        if column.place and (is_no_number if code == MISSING else kind == Kind.ERROR):
            # A column of words, such as a tier, is less likely to be the one at fault.
            has_numbers = bool((column.kinds == Kind.NUMBER).any())
            place = replace(cases.row_place(row), left=column.place.left, right=column.place.left)
            found.append((not has_numbers, kind != Kind.EMPTY, (place, kind, text)))
    return min(found)[2] if found else None


def saved_value_notes(steps: Mapping[Key | None, Step], saved: Saved) -> list[Finding]:
    findings = []
    for place, step in steps.items():
        if not isinstance(place, Place) or not step.formula:
            continue
        if because := step.kept_because:
            message = f"{_subject('', because.place, saved)} {because.complaint}. The value saved in {place} is used."
            is_doubtful = because.code == "saved_value_differs" or saved.book.may_be_stale
            fix = "Check that the value is current: press Ctrl+Alt+F9 in Excel, and save." if is_doubtful else ""
            findings.append(Finding("saved_value_used", "warning" if is_doubtful else "note", message, fix, place))
        elif step.is_new and not saved.is_unsaved(place):
            message = f"The values saved in {place} are out of date, so their formulas were calculated anew."
            if is_cell(place):
                old, new = _shown(saved.value(place)), _shown(step.value)
                message = f"{place} was saved as {old}, and its formula gives {new}, which is used."
            fix = "Press Ctrl+Alt+F9 in Excel and save, so that the workbook shows the same."
            findings.append(Finding("stale_value", "warning", message, fix, place))
    return findings[:SHOWN_PLACES]


def never_matched(formula: str, heading: str, text: str, cases: CaseColumns) -> Finding:
    column = cases.column(heading)
    held = [quote(each) for each in dict.fromkeys(column.take(slice(1000)).as_texts())]
    message = f"No case has {quote(text)} under {quote(heading)}, which the formula {clip(formula, 120)} tests for."
    return Finding(
        "never_matched", "warning", message, f"Check the spelling: the column holds {listing(held)}.", column.place
    )


def no_break_even(cells: Sequence[Place]) -> Finding:
    message = (
        f"No break-even is given for {listing(cells)}: the formula has to be calculated case by case, which is slow."
    )
    return Finding("no_break_even", "note", message, "Write it in plain arithmetic to get one.", cells[0])


def _shown(value: Value) -> str:
    item = Vector.of(value).items()[0]
    return f"{item:,.15g}" if isinstance(item, float) else item.code if isinstance(item, Error) else quote(str(item))
