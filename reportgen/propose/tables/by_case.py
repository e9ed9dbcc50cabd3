"""Columns that give each case an amount of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from reportgen.formulas.syntax import column_reference
from reportgen.model.problems import listing
from reportgen.model.settings import COST_KEYS
from reportgen.model.study import OUTCOME_NAMES
from reportgen.propose.cases.sample import Sample
from reportgen.propose.tables.anchors import anchor_of
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.plain import shared_words
from reportgen.propose.tables.terms import Doubt, Term
from reportgen.propose.tables.units import are_mixed, currency_in, scale_hidden_by, scale_in

_MOST_COLUMNS = 60


def column_term(sample: Sample, index: int, sign: int | None = None) -> Term:
    """Without a `sign`, as its heading or the setting Amounts says."""
    column, words = sample.table.columns[index], sample.words
    default = "benefit" if sample.settings.amounts == "benefits" else "cost"
    mark = mark_of(column.heading, words)
    sign = sign or (-1 if (mark if mark in MONEY else default) == "benefit" else 1)
    parsed = sample.table.parsed(index, sample.settings.decimal_mark)
    numbers = parsed.values[sample.rows]
    mean = float(np.nanmean(numbers)) if np.isfinite(numbers).any() else None
    scale = Fraction(1 if scale_hidden_by(column.number_format or "") > 1 else scale_in(column.heading))
    shown = column.text_at(int(parsed.typed_as_percent.argmax()))
    units = (shown, "", column.number_format or "", column.heading)
    assert column.place is not None
    return Term(column_reference(sample.table.name_of(index)), column.place, column.heading, mean, sign, scale, units)


def money_columns(sample: Sample, scored: Sequence[int]) -> list[int]:
    """Those that are inputs. An expected or a realised cost is worked out from the scores or the outcomes."""
    words = sample.words

    def is_money(index: int) -> bool:
        heading = sample.heading(index)
        is_named = mark_of(heading, words) in MONEY or bool(currency_in(heading))
        return (
            is_named
            and not words.has(heading, "derived", "total", "cumulative", "threshold")
            and not words.says_percent(heading)
        )

    free = [index for index in sample.free if index not in scored]
    named = list(filter(is_money, free)) or _four_outcomes(sample, free)
    return [index for index in named if not sample.rests_on(index, scored)]


def _four_outcomes(sample: Sample, free: Sequence[int]) -> list[int]:
    """Columns of numbers in a row that are headed as two actions crossed with two states."""
    for start in range(min(len(free), _MOST_COLUMNS) - 3):
        headings = [sample.heading(index) for index in free[start : start + 4]]
        is_crossed = len(shared_words(headings, sample.words)) >= 4
        if is_crossed and all(np.isfinite(sample[index].numbers).any() for index in free[start : start + 4]):
            return list(free[start : start + 4])
    return []


def named_for_outcomes(sample: Sample, scored: Sequence[int]) -> tuple[dict[int, Term], dict[int, Term]]:
    """By position in TP, FP, FN, TN: the columns headed like `FN cost`, and those that the settings name."""
    words, headed, stated = sample.words, dict[int, Term](), dict[int, Term]()
    anchors = {index: anchor_of(sample.heading(index), words) for index in money_columns(sample, scored)}
    # Beside running counts, a cost for each outcome is a running total.
    counts = [
        text
        for text in sample.table.headings.values()
        if words.outcome(text) is not None and mark_of(text, words) not in MONEY and not currency_in(text)
    ]
    for position, key in enumerate(COST_KEYS):
        columns = [index for index, anchor in anchors.items() if anchor and anchor.slot == position and len(counts) < 2]
        if sample.context.is_stated(f"{key}_column"):
            if (index := sample.chosen(f"{key}_column")) is not None:
                stated[position] = column_term(sample, index)
        elif len(columns) > 1 and not sample.context.is_stated(key):
            sample.ask(
                "conflicting_costs",
                f"Several columns give the {OUTCOME_NAMES[position]} cost. Which applies?",
                f"{key}_column",
                columns,
            )
        elif columns:
            headed[position] = column_term(sample, columns[0])
    return headed, stated


def column_named_in(sample: Sample, text: str) -> int | None:
    """A cost's cell or unit may name a column: `Loan amount`, `see column Amount`, `% of exposure`."""
    words = sample.words
    gist = words.without(text, "by_case", "filler", "count_hint", "percent")
    found = [
        index for index in sample.free if gist and words.without(sample.heading(index).split("(")[0], "filler") == gist
    ]
    found = found or [index for index in sample.free if gist and words.without(sample.heading(index), "filler") == gist]
    return found[0] if len(found) == 1 else None


def as_share_of(term: Term, sample: Sample) -> Term:
    """`40` with the unit `% of exposure`."""
    unit = term.units[1]
    if "%" not in unit or (index := column_named_in(sample, unit)) is None:
        return term
    column, scale = column_term(sample, index), Fraction(1, 1 if "%" in term.units[0] + term.units[2] else 100)
    worth = (column.worth or 0) * (term.worth or 0)
    return replace(
        term,
        reference=f"{column.reference}*{term.reference}",
        worth=worth,
        scale=scale * column.scale,
        units=column.units,
    )


def doubts_about_currency(sample: Sample, terms: Sequence[Term]) -> Iterator[Doubt]:
    """A column may say that each case's amounts are in a currency of its own."""
    by_case = [term for term in terms if "[@" in term.reference and not term.currency]
    for index in (each for each in sample.free if by_case and sample.words.only(sample.heading(each), "unit")):
        found = {each for value in sample.table.categories(index).commonest(20) if (each := currency_in(value))}
        if are_mixed(found | {each for term in terms if (each := term.currency)}):
            message = (
                f"{sample.table.columns[index].place} says that the amounts by case are in {listing(sorted(found))}."
            )
            name = column_reference(sample.heading(index))
            otherwise = f'Convert them in a formula, as in ={by_case[0].reference}*IF({name}="{max(found)}",0.8,1).'
            yield Doubt("mixed_currencies", by_case[0], message, otherwise)
