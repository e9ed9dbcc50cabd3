"""Asks, or says so, where something that was passed over may have been meant as the costs or the cases."""

from collections.abc import Sequence
from itertools import islice

from reportgen.formulas.syntax import column_reference
from reportgen.model.column import Kind
from reportgen.model.finding import Option
from reportgen.model.problems import listing, quote
from reportgen.model.settings import COUNT_KEYS
from reportgen.model.study import OUTCOME_NAMES
from reportgen.model.text import clip
from reportgen.plan.ranges import range_text
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Context, Values
from reportgen.propose.setting_sources import labelled_cells
from reportgen.propose.tables.by_case import money_columns
from reportgen.propose.tables.grids import find_grids
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.plain import FN, FP, Witnesses, clues
from reportgen.propose.tables.units import currency_in
from reportgen.sources.sheet import Sheet
from reportgen.sources.view import Cell, View

_ROWS_OF_A_LARGE_TABLE = 25
_SHORTEST_RUN = 6
_AMOUNTS_OFFERED = 8
_ERRORS = {
    FN: ("fn_cost", "missing a case in which the event happens"),
    FP: ("fp_cost", "acting on a case in which it does not"),
}


def ask_for_costs(cases: Sample | None, scored: Sequence[int], witnesses: Witnesses, context: Context) -> None:
    """Any labelled amount or column of money may be one, the likeliest by its words."""
    words = context.words
    labelled = [
        (label.text, value)
        for label, value, _ in labelled_cells(context.costs.sheets)
        if value.readings and value.readings[-1]
    ]
    priced = [
        each
        for each in labelled
        if mark_of(each[0], words) in MONEY or currency_in(f"{each[0]} {each[1].text} {each[1].number_format}")
    ]
    amounts = [
        (f"{clip(text)}: {cell.text} in {cell.place}", text, f"={cell.place.address}")
        for text, cell in (priced or labelled)[:40]
    ]
    amounts = amounts or [(f"{cell.text} in {cell.place}", "", f"={cell.place.address}") for cell in _bare(context)]
    for index in money_columns(cases, scored) if cases else ():
        assert cases is not None
        amounts.append(
            (
                f"The column {quote(cases.heading(index))}",
                cases.heading(index),
                f"={column_reference(cases.table.name_of(index))}",
            )
        )
    where = f"in {context.settings.costs_range}" if context.settings.costs_range else f"in {context.files.costs.name}"
    opening = "" if context.is_stated("fp_cost", "fn_cost") else f"No table of costs was found {where}. "
    for slot, (key, what) in _ERRORS.items():
        if not context.is_stated(key):
            fits = {each: sum(clues([each[1]], witnesses, words)[0].agreement(slot)) for each in amounts}
            ranked = sorted(fits, key=fits.__getitem__, reverse=True)
            options = [Option(label, {key: formula}) for label, _, formula in ranked[:_AMOUNTS_OFFERED]]
            if slot == FP and ranked and not context.is_stated("tp_cost"):
                label, _, formula = ranked[0]
                options.insert(1, Option(f"{label}, and a hit costs the same", {key: formula, "tp_cost": formula}))
            otherwise = "Give a number, a cell or a formula; or a workbook of costs as costs_file."
            context.problems.ask("no_costs", None, f"{opening}What is the cost of {what}?", key, options, otherwise)
            opening = ""


def _bare(context: Context) -> list[Cell]:
    """The first numbers that belong to no table."""
    cells = (View(sheet)[at] for sheet in context.costs.sheets for at in sheet.searchable(sheet.is_value))
    return list(islice((cell for cell in cells if cell.readings), _AMOUNTS_OFFERED))


def ask_about_squares(context: Context) -> None:
    """Where there are only costs, a labelled square of whole numbers may be the counts."""
    views = (View(sheet) for sheet in context.costs.sheets if not sheet.markup.hidden)
    for table in (grid for view in views for grid in find_grids(view, context.words, [], "columns", leniently=True)):
        cells = [entry.cell for entry in table.entries]
        are_whole = all(cell.kind == Kind.NUMBER and cell.number.is_integer() and cell.number >= 0 for cell in cells)
        if len(cells) != 4 or not are_whole:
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
