"""Asks, or says so, where something that was passed over may have been meant as the counts or the cases."""

from collections.abc import Collection
from dataclasses import replace

from reportgen.model.column import Kind
from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.problems import listing
from reportgen.model.settings import COUNT_KEYS
from reportgen.model.study import OUTCOME_NAMES
from reportgen.plan.ranges import range_text
from reportgen.propose.context import Context, Values
from reportgen.propose.tables.grids import find_grids
from reportgen.propose.tables.meaning import shows_money
from reportgen.sources.sheet import Sheet
from reportgen.sources.view import View

_ROWS_OF_A_LARGE_TABLE = 25
_SHORTEST_RUN = 6


def ask_about_squares(costs: Collection[Place], context: Context) -> None:
    """Where there are only costs, a labelled square of whole numbers may be the counts."""
    views = (View(sheet) for sheet in context.costs.sheets if not sheet.markup.hidden)
    for table in (grid for view in views for grid in find_grids(view, context.words, [], "columns", leniently=True)):
        cells = [entry.cell for entry in table.entries]
        are_whole = all(cell.kind == Kind.NUMBER and cell.number.is_integer() and cell.number >= 0 for cell in cells)
        are_costs = any(replace(cell.place, file="") in costs for cell in cells) or shows_money(table.entries, table)
        if len(cells) != 4 or not are_whole or are_costs:
            continue
        # Either axis may be what happened, and either of its labels the event.
        orders = ((0, 1, 2, 3), (0, 2, 1, 3), (3, 2, 1, 0), (3, 1, 2, 0))
        options = [
            Option(
                listing([f"{name} {cells[turn].text}" for name, turn in zip(OUTCOME_NAMES, order, strict=True)]),
                {key: f"={cells[turn].place.address}" for key, turn in zip(COUNT_KEYS, order, strict=True)},
            )
            for order in orders
        ]
        options.append(Option("They are no counts", {"counts_range": "none"}))
        message = f"Are the numbers at {table.place} confusion counts, and which is which?"
        context.problems.ask("counts_unclear", table.place, message, "fn_count", options)
        return


def note_unread(has_cases: bool, has_counts: bool, context: Context) -> None:
    has_only_costs = not (has_cases or has_counts or context.settings.cases_range)
    for sheet in context.main.sheets:
        if has_only_costs and not sheet.markup.hidden:
            _ask_about_unheaded(sheet, context)
            _warn_of_empty_table(sheet, context)
        rows = int((sheet.is_value & ~sheet.claimed).any(axis=1).sum())
        if rows >= _ROWS_OF_A_LARGE_TABLE and not (has_cases and len(context.main.sheets) == 1):
            message = f'The sheet "{sheet.name}" has {rows:,} rows of numbers that were not used.'
            if (
                has_only_costs
                and not sheet.markup.hidden
                and not sheet.has_formula.any()
                and not context.problems.errors
            ):
                options = [
                    Option("They are the cases", {"cases_range": sheet.name}),
                    Option("There are no cases", {"cases_range": "none"}),
                ]
                context.problems.ask(
                    "rows_not_used", None, f"{message} Are they the cases to decide?", "cases_range", options
                )
            else:
                context.note("rows_not_used", None, message)


def _ask_about_unheaded(sheet: Sheet, context: Context) -> None:
    fractions = (sheet.kinds == Kind.NUMBER) & (sheet.numbers > 0) & (sheet.numbers < 1) & ~sheet.claimed
    starts = fractions.copy()
    starts[1:] &= ~sheet.filled[:-1]
    for row, column in sheet.searchable(starts):
        if fractions[row : row + _SHORTEST_RUN, column].sum() == _SHORTEST_RUN:
            place, columns = sheet.place(row, column), sheet.filled[row].nonzero()[0]
            area = range_text(sheet.place(row, columns[0]) | sheet.place(row + 1, columns[-1])).rstrip("0123456789")
            as_cases: Values = {
                "cases_range": area,
                "heading_rows": 0,
                "probability_column": place.cell.rstrip("0123456789"),
            }
            options = [
                Option("They are the cases' probabilities", as_cases),
                Option("There are no cases", {"cases_range": "none"}),
            ]
            context.problems.ask(
                "no_headings",
                place,
                f"The numbers from {place} down have no heading. What are they?",
                "cases_range",
                options,
            )
            return


def _warn_of_empty_table(sheet: Sheet, context: Context) -> None:
    view = View(sheet)
    for row, column in sheet.searchable(sheet.is_label):
        cell = view[row, column]
        is_heading = len(cell.text.split()) < 5 and (view[row, column - 1].is_label or view[row, column + 1].is_label)
        if is_heading and not view[row + 1, column] and context.words.has(cell.text, "probability"):
            message, fix = f"There are no probabilities under {cell.place}", "Add the scored cases."
            is_only_for_cases = context.main is not context.costs or (
                not sheet.claimed.any() and len(context.main.sheets) == 1
            )
            if is_only_for_cases:
                context.problems.ask("no_cases", cell.place, f"{message}.", "cases_range", ["none"], fix)
            else:
                context.problems.add(
                    "warning", "no_cases", cell.place, f"{message}, so the report gives only the rule.", fix
                )
            return
