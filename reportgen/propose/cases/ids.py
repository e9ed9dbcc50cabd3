"""The column that names each case."""

import re

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.problems import SHOWN_PLACES, listing, quote
from reportgen.model.study import Ints
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import sampled_values
from reportgen.propose.tables.marks import mark_of
from reportgen.propose.vocabulary import normalise

_ID_SAMPLE = 30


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
    if len(values) < min(2, len(table.body.rows)) or are_measures or is_personal or mark_of(column.heading, words):
        return 0
    are_codes = all(re.fullmatch(r"\S*\d\S*|[^\W\d]+ \d+", value) for value in values)
    is_named = words.has(column.heading, "id") and (are_codes or not any(" " in value for value in values))
    if is_named and (varies or index == table.header.columns[0]):
        # A tariff code or a product code varies too, but names no case.
        return 1 if "code" in normalise(column.heading).split() else 2
    first_columns = table.header.columns[: 2 if column.kinds[0] == Kind.TEXT else 1]
    return int(are_codes and varies and index in first_columns)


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
        _ask_which_part(table)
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


def _ask_which_part(table: CaseTable) -> None:
    sheet, columns, rows = table.header.sheet, table.header.columns, table.body.rows
    tops = [table.header.rows[0], *table.body.restarts]
    bottoms = rows[np.maximum(np.searchsorted(rows, [*tops[1:], rows[-1] + 1]) - 1, 0)].tolist()
    edges = zip(tops, bottoms, strict=True)
    parts = [str(sheet.place(top, columns[0]) | sheet.place(bottom, columns[-1])) for top, bottom in edges]
    message = f"The same cases stand in several tables below each other: {listing(parts)}. Which should be decided?"
    table.context.problems.ask("several_case_tables", table.place, message, "cases_range", parts)
