"""Says so where something that was passed over may have been meant as the cases, or as a capacity."""

import re

from reportgen.model.column import Kind
from reportgen.model.settings import setting_line
from reportgen.model.study import Study
from reportgen.reader.context import Context
from reportgen.reader.problems import quote
from reportgen.reader.setting_sources import CAPACITY
from reportgen.reader.sheet import Sheet
from reportgen.reader.tables.marks import mark_of
from reportgen.reader.view import View
from reportgen.reader.vocabulary import normalise

_ROWS_OF_A_LARGE_TABLE = 25
_SHORTEST_RUN = 6
_COUNT_IN_PROSE = re.compile(r"(?<![\w$€£.,])(?!(?:19|20)\d\d\b)\d+(?:,\d{3})*(?: ?%)?(?![\w$€£]|[.,]\d)")


def note_unread(study: Study, context: Context) -> None:
    has_only_costs = not (study.cases or study.counts or context.settings.cases_range)
    for sheet in context.sheets:
        if has_only_costs and not sheet.markup.hidden:
            _ask_about_unheaded(sheet, context)
            _warn_of_empty_table(sheet, context)
        if study.cases and not (study.settings.capacity or sheet.markup.hidden):
            _warn_of_limits(sheet, context)
        rows = int((sheet.is_value & ~sheet.claimed).any(axis=1).sum())
        if rows >= _ROWS_OF_A_LARGE_TABLE:
            message = f'The sheet "{sheet.name}" has {rows:,} rows of numbers that were not used.'
            if study.cases:
                context.problems.add("note", "rows_not_used", None, message)
            else:
                fix = 'If they are scored cases, head their probabilities "Probability".'
                context.problems.add("warning", "rows_not_used", None, message, fix)


def _ask_about_unheaded(sheet: Sheet, context: Context) -> None:
    fractions = (sheet.kinds == Kind.NUMBER) & (sheet.numbers > 0) & (sheet.numbers < 1) & ~sheet.claimed
    starts = fractions.copy()
    starts[1:] &= ~sheet.filled[:-1]
    for row, column in sheet.searchable(starts):
        if fractions[row : row + _SHORTEST_RUN, column].sum() == _SHORTEST_RUN:
            place = sheet.place(row, column)
            message = f'The numbers from {place} down have no heading. If they are probabilities, add "Probability".'
            context.problems.ask("no_headings", place, message, "cases_range", ["none"])
            return


def _warn_of_empty_table(sheet: Sheet, context: Context) -> None:
    view = View(sheet)
    for row, column in sheet.searchable(sheet.is_label):
        cell = view[row, column]
        is_heading = len(cell.text.split()) < 5 and (view[row, column - 1].is_label or view[row, column + 1].is_label)
        if is_heading and not view[row + 1, column] and context.words.has(cell.text, "probability"):
            message = f"There are no probabilities under {cell.place}, so the report gives only the rule."
            context.problems.add("warning", "no_cases", cell.place, message, "Add the scored cases.")
            return


def _warn_of_limits(sheet: Sheet, context: Context) -> None:
    """`Max calls per week | 25`, or `We can only do 50 inspections`. The cases may be for another span of time, so such
    a limit is never applied unasked.
    """
    view, words = View(sheet), context.words
    for row, column in sheet.searchable(sheet.is_label):
        label, beside = view[row, column], view[row, column + 1] or view[row, column + 2]
        is_limit = words.has(label.text, "limit") and words.has(label.text, "work") and not mark_of(label.text, words)
        if not (is_limit or CAPACITY.search(normalise(label.text))):
            continue
        in_prose = _COUNT_IN_PROSE.search(label.text)
        if number := beside.text if beside.is_value else in_prose and in_prose[0]:
            message = f"A limit of {number} was not applied: {label.place} says {quote(label.text.rstrip('.'))}."
            fix = f"If no more of these cases can be acted on, {setting_line('capacity', number)}."
            context.problems.add("warning", "setting_not_applied", label.place, message, fix)
