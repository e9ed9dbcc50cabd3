"""Columns that give each case a cost of its own."""

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.study import OUTCOME_NAMES, CaseAmounts
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import numbers
from reportgen.propose.tables.amounts import LARGEST_AMOUNT
from reportgen.propose.tables.anchors import anchor_of
from reportgen.propose.tables.entry import Slot
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.units import currency_in, scale_in
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import is_percent_format

_COST_SETTINGS = ("tp_cost_column", "fp_cost_column", "fn_cost_column", "tn_cost_column")


def cost_columns(table: CaseTable) -> dict[int, CaseAmounts]:
    """Columns headed like `FN cost`, or named by a setting, by position in TP, FP, FN, TN."""
    words, found = table.context.words, {}
    default = "benefit" if table.context.settings.amounts == "benefits" else "cost"
    slots = {index: _outcome_priced(table.heading(index), words) for index in table.free if index not in table.scored}
    for position, key in enumerate(_COST_SETTINGS):
        columns = table.chosen_by(key)
        if columns is None:
            columns = [index for index, slot in slots.items() if slot == position]
        if len(columns) > 1:
            table.ask("conflicting_costs", f"Several columns give the {OUTCOME_NAMES[position]} cost.", key, columns)
        if columns:
            is_benefit = (mark_of(table.heading(columns[0]), words) or default) == "benefit"
            found[position] = case_amounts(table, columns[0], is_benefit, f"{OUTCOME_NAMES[position]} ")
    return found


def _outcome_priced(heading: str, words: Vocabulary) -> Slot | None:
    if not (anchor := anchor_of(heading, words)) or anchor.is_derived:
        return None
    is_money = mark_of(heading, words) in MONEY or (anchor.is_textbook and currency_in(heading))
    return anchor.slot if is_money else None


def case_amounts(table: CaseTable, index: int, is_benefit: bool, what: str = "") -> CaseAmounts:
    column = table.columns[index]
    parsed = numbers(table, index, "an amount")
    is_percent = parsed.typed_as_percent | (is_percent_format(column.number_format) & (column.kinds == Kind.NUMBER))
    if len(bad := np.flatnonzero(is_percent | (np.abs(parsed.values) >= LARGEST_AMOUNT))):
        table.reject(
            index, bad, "not_an_amount", f"holds {column.text_at(bad[0])}, which is no amount of money", "Correct it."
        )
    table.roles[index] = f"{what}{'benefit' if is_benefit else 'cost'} by case"
    table.priced.add(index)
    values = parsed.values * scale_in(column.heading)
    return CaseAmounts(0 - values if is_benefit else values, column.place, column.heading)


def column_named_in(table: CaseTable, text: str, is_benefit: bool) -> CaseAmounts | None:
    """A cost cell may hold a column's heading in place of a number: `Loan amount`, `see column Amount`."""
    words = table.context.words
    gist = words.without(text, "by_case", "filler", "count_hint")
    columns = [*table.free, *table.priced]
    found = [index for index in columns if gist and words.without(table.heading(index), "filler") == gist]
    return case_amounts(table, found[0], is_benefit) if len(found) == 1 and "%" not in text else None


def hint_at_columns(table: CaseTable) -> str:
    """For a workbook without costs, whose cases have columns that may be them."""
    words = table.context.words
    headings = [quote(table.heading(index)) for index in table.free if mark_of(table.heading(index), words) in MONEY]
    if not headings:
        return ""
    return (
        f' To take costs from {listing(headings)}, name the columns in the settings "TP cost column", '
        '"FP cost column", "FN cost column" and "TN cost column", and give any other cost in the table.'
    )
