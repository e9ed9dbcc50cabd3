"""Says so where something that was passed over may have been meant as the cases, or as their outcomes."""

from reportgen.model.column import Kind
from reportgen.model.study import UNKNOWN, Study
from reportgen.propose.context import Context
from reportgen.sources.sheet import Sheet
from reportgen.sources.view import View

_ROWS_OF_A_LARGE_TABLE = 25
_SHORTEST_RUN = 6


def note_unread(study: Study, context: Context) -> None:
    has_only_costs = not (study.cases or study.counts or context.settings.cases_range)
    lacks_outcomes = study.cases and not context.settings.outcome_column and (study.cases.outcomes == UNKNOWN).all()
    for sheet in context.sheets:
        if has_only_costs and not sheet.markup.hidden:
            _ask_about_unheaded(sheet, context)
            _warn_of_empty_table(sheet, context)
        if lacks_outcomes and not sheet.markup.hidden:
            _warn_of_outcomes_apart(sheet, context)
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


def _warn_of_outcomes_apart(sheet: Sheet, context: Context) -> None:
    view, words = View(sheet), context.words
    for row, column in sheet.searchable(sheet.is_label):
        heading = view[row, column]
        if words.only(heading.text, "actual", "outcome") or words.only(heading.text, "outcome"):
            below = [view[row + step, column].text for step in range(1, _SHORTEST_RUN + 1)]
            if all(below) and len(set(below)) <= 2:
                message = f"The outcomes under {heading.place} stand apart from the cases, and were not used."
                fix = "Bring them into a column of the cases, with XLOOKUP for example."
                context.problems.add("warning", "outcomes_apart", heading.place, message, fix)
                return
