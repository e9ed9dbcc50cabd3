"""The other columns that play a part: ids, costs by case, and segments or scenarios."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.study import OUTCOME_NAMES, CaseAmounts, Ints
from reportgen.reader.cases.table import CaseTable
from reportgen.reader.cases.values import categories, numbers, report_unusable, sampled_values
from reportgen.reader.problems import SHOWN_PLACES, listing, quote
from reportgen.reader.sheet import is_percent_format
from reportgen.reader.tables.amounts import LARGEST_AMOUNT
from reportgen.reader.tables.anchors import anchor_of
from reportgen.reader.tables.entry import Key, Slot
from reportgen.reader.tables.marks import MONEY, currency_in, mark_of, scale_in
from reportgen.reader.vocabulary import Vocabulary, normalise

_ID_SAMPLE = 30
_COST_SETTINGS = ("tp_cost_column", "fp_cost_column", "fn_cost_column", "tn_cost_column")


def read_ids(table: CaseTable) -> Column | None:
    """Ids reach the memo, so a column of names or addresses is never taken for them."""
    chosen = table.chosen_by("id_column")
    if chosen is None:
        claims = {index: claim for index in table.free if (claim := _claim_to_be_ids(table, index))}
        chosen = sorted(claims, key=lambda index: -claims[index])
    if not chosen:
        _refuse_grouped_rows(table)
        return None
    table.roles[chosen[0]] = "id"
    return table.columns[chosen[0]]


def _claim_to_be_ids(table: CaseTable, index: int) -> int:
    """2 for a column headed as ids, 1 for codes among the first columns."""
    words, column = table.context.words, table.columns[index]
    values = sampled_values(column, _ID_SAMPLE)
    varies = 2 * len(values) > min(_ID_SAMPLE, len(table.body.rows))
    are_measures = column.kinds[0] == Kind.DATE or any(re.fullmatch(r"-?\d*\.\d+", value) for value in values)
    is_personal = words.has(column.heading, "personal") or any("@" in value for value in values)
    if not varies or are_measures or is_personal or mark_of(column.heading, words):
        return 0
    are_codes = all(re.fullmatch(r"\S*\d\S*|[^\W\d]+ \d+", value) for value in values)
    if words.has(column.heading, "id") and (are_codes or not any(" " in value for value in values)):
        return 2
    first_columns = table.header.columns[: 2 if column.kinds[0] == Kind.TEXT else 1]
    return int(are_codes and index in first_columns)


def _refuse_grouped_rows(table: CaseTable) -> None:
    for index in table.free:
        column = table.columns[index]
        if table.context.words.is_just(column.heading, "weight") and column.numbers.max() > 1:
            message = (
                f"{quote(column.heading)} suggests that each row stands for several cases, "
                "but a row is one case here. Give each case a row."
            )
            table.ask("grouped_rows", message, "ignore_columns", [index])


def check_repeats(table: CaseTable, ids: Column, scenario_of: Ints | None) -> None:
    frame = pl.DataFrame(
        {"text": ids.texts, "number": ids.numbers, "scenario": scenario_of if scenario_of is not None else 0}
    )
    repeats = np.flatnonzero(~frame.hash_rows().is_first_distinct().to_numpy() & (ids.kinds != Kind.EMPTY))
    if not len(repeats):
        return
    index = next(index for index, column in table.columns.items() if column is ids)
    if table.body.restarts and 3 * len(repeats) >= len(ids.kinds) and not table.header.is_bounded:
        edges = [table.header.rows[0], *table.body.restarts, table.body.last_row + 1]
        sheet, columns = table.header.sheet, table.header.columns
        parts = [str(sheet.place(top, columns[0]) | sheet.place(end - 1, columns[-1])) for top, end in pairwise(edges)]
        message = f"The same cases stand in several tables below each other: {listing(parts)}. Which should be decided?"
        table.context.problems.ask("several_case_tables", table.place, message, "cases_range", parts)
        return
    first = [
        f"{quote(ids.text_at(case))} in {table.cell(index, case).cell}" for case in repeats[:SHOWN_PLACES].tolist()
    ]
    rows = "1 row repeats an id" if len(repeats) == 1 else f"{len(repeats):,} rows repeat an id"
    message = (
        f"{rows} in {ids.place}: {', '.join(first)}{', …' if len(repeats) > SHOWN_PLACES else '.'} Each row counts."
    )
    table.context.problems.add(
        "warning", "repeated_ids", table.cell(index, repeats[0]), message, "Delete any duplicates."
    )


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
    values = parsed.values * scale_in(column.heading)
    return CaseAmounts(0 - values if is_benefit else values, column.place, column.heading)


def column_named_in(table: CaseTable, text: str, is_benefit: bool) -> CaseAmounts | None:
    """A cost cell may hold a column's heading in place of a number: `Loan amount`, `see column Amount`."""
    words = table.context.words
    gist = words.without(text, "by_case", "filler", "count_hint")
    found = [index for index in table.free if gist and words.without(table.heading(index), "filler") == gist]
    return case_amounts(table, found[0], is_benefit) if len(found) == 1 and "%" not in text else None


def names_in_columns(table: CaseTable) -> dict[int, set[str]]:
    """The values of each column that could name a segment."""
    values = {index: sampled_values(table.columns[index]) for index in table.free if index not in table.scored}
    return {index: {normalise(each) for each in names} for index, names in values.items()}


def grouping_column(table: CaseTable, keys: Sequence[Key]) -> int | None:
    """The column that says which of the named cost matrices each case takes."""
    if (chosen := table.chosen_by("segment_column")) is not None:
        return chosen[0] if chosen else None
    words, key = table.context.words, keys[0]
    wanted = {normalise(each.name) for each in keys}
    values = names_in_columns(table)
    is_outcome_list = words.only(key.heading, "outcome")

    # Scenarios called Low and High have nothing to do with a risk band that is Low or High.
    sound_like_scenarios = not key.role and all(words.has(each.name, "scenario_name") for each in keys)
    values_may_tell = key.role != "scenario" and not sound_like_scenarios and not all(map(str.isdigit, wanted))

    def claim(index: int) -> int:
        heading, shared = table.heading(index), len(values[index] & wanted)
        has_same_heading = bool(key.heading) and normalise(heading) == normalise(key.heading) and not is_outcome_list
        has_same_role = any(words.only(heading, role) for role in (key.role, "scenario") if role)
        if has_same_heading or has_same_role or (shared and words.has(heading, "segment")):
            return 2 + bool(shared)
        return int(values_may_tell and 2 * shared >= len(values[index]) > 0)

    claims = {index: claim(index) for index in values}
    best = [index for index, each in claims.items() if each == max(claims.values()) > 0]
    if len(best) > 1 or (not best and key.role == "segment"):
        names = listing([each.name for each in keys])
        message = f"The costs differ by segment ({names}). Which column of the cases says which?"
        table.ask("segment_unclear", message, "segment_column", best or table.free, "none")
    return best[0] if best else None


def group_of_each(table: CaseTable, index: int, groups: Sequence[str], what: str) -> Ints:
    column = table.columns[index]
    table.roles[index] = what
    names, codes = categories(column)
    exactly = {name.strip().casefold(): position for position, name in enumerate(groups)}
    loosely = {normalise(name): position for position, name in enumerate(groups)}
    if len(loosely) < len(exactly):
        loosely = {}
    group_of: Ints = np.array([exactly.get(name.casefold(), loosely.get(normalise(name), -1)) for name in names])[codes]
    is_missing = ~table.filled(index) | (column.kinds >= Kind.ERROR)
    report_unusable(table, index, is_missing, f"a {what}")
    if len(bad := np.flatnonzero((group_of < 0) & ~is_missing)):
        complaint = f"holds {quote(column.text_at(bad[0]))}, a {what} that has no costs"
        table.reject(index, bad, f"unknown_{what}", complaint, f"Add its costs, or use {listing(groups, 'or')}.")
    return group_of
