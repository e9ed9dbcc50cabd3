"""A cell or a column as one term of an amount, with its sign and the scale that its units give it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from reportgen.model.place import Place
from reportgen.model.problems import listing, quote
from reportgen.plan.cells import typed_in
from reportgen.propose.tables.entry import Entry
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.units import (
    are_mixed,
    currency_in,
    is_in_hundredths,
    is_per_many,
    scale_hidden_by,
    scale_in,
    scale_shown_by,
    states_scale,
)
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.view import Cell

_LONGEST_NOTE = 9


@dataclass(frozen=True)
class Term:
    reference: str
    place: Place
    label: str
    worth: float | None  # as typed, or a column's mean
    sign: int = 1  # −1 for a benefit, and 0 where nothing says which
    scale: Fraction = Fraction(1)
    units: tuple[str, ...] = ()  # the texts that may say what it is in, nearest first
    entry: Entry | None = None

    @property
    def cost(self) -> float:
        return (self.worth or 0) * (self.sign or 1) * float(self.scale)

    @property
    def currency(self) -> str | None:
        return next(filter(None, map(currency_in, self.units)), None)


class Doubt(NamedTuple):
    code: str
    term: Term
    message: str
    otherwise: str = ""


def formula(terms: Sequence[Term], as_benefit: bool = False) -> str:
    """`=Costs!B2+Costs!B3*1000`."""

    def spelled(term: Term) -> str:
        scale = "" if term.scale == 1 else f"*{term.scale}" if term.scale > 1 else f"/{1 / term.scale}"
        return f"{'-' if (term.sign < 0) != as_benefit else '+'}{term.reference}{scale}"

    return "=" + ("".join(map(spelled, terms)).removeprefix("+") or "0")


def worth_of(cell: Cell) -> float | None:
    typed = typed_in(cell.text) if cell.is_label else None
    return next(reversed(cell.readings), float(typed.readings[-1]) if typed else None)


def table_scale(series: Series, words: Vocabulary) -> str:
    """The text, if any, that says that all of a table's amounts are in thousands or the like."""
    first, table = series.entries[0], series.table
    headings = [*(key.name for key in first.headings if not key.role), table.corner, *table.titles[:2]]
    short_notes = [note for note in table.notes if len(note.split()) < _LONGEST_NOTE]
    statements = [each for each in (*table.titles, *table.notes, table.sheet_title) if states_scale(each, words)]
    return next((each for each in (*headings, *short_notes, *statements) if scale_in(each) > 1), "")


def cell_term(entry: Entry, series: Series, sign: int, scale_of_table: int) -> Term:
    """An amount is scaled once, by the nearest thing that speaks of it."""
    cell = entry.cell
    remarks = [each.text for each in entry.remarks if len(each.text.split()) <= 3]
    own = (entry.unit, *remarks, *_in_brackets(entry.item or entry.label))
    scale = scale_shown_by(cell.number_format) or next(
        (each for each in map(scale_in, own) if each > 1), scale_of_table
    )
    is_scaled_already = scale_hidden_by(cell.number_format) > 1 or (
        not cell.number and re.search(r"\d ?[kK]\b", entry.text or cell.text)
    )
    headings = [key.name for key in entry.headings if not key.role]
    units = (entry.text or cell.text, entry.unit, cell.number_format, *own[1:], *headings, series.table.corner)
    worth = worth_of(cell) if not entry.text else (typed := typed_in(entry.text)) and float(typed.readings[-1])
    return Term(
        cell.place.address,
        cell.place,
        entry.item or entry.label,
        worth,
        sign,
        Fraction(1 if is_scaled_already else scale),
        units,
        entry,
    )


def _in_brackets(label: str) -> list[str]:
    return [each for each in re.findall(r"[(\[]([^)\]]*)", label) if len(each.split()) <= 3]


def in_one_unit(terms: Sequence[Term]) -> list[Term]:
    """Pence beside pounds become pounds."""
    are_minor = [
        any(map(is_in_hundredths, [each for text in term.units for each in (text, *_in_brackets(text))]))
        for term in terms
    ]
    if all(is_minor or not term.worth for term, is_minor in zip(terms, are_minor, strict=True)):
        return list(terms)
    return [
        replace(term, scale=Fraction(1, 100)) if is_minor else term
        for term, is_minor in zip(terms, are_minor, strict=True)
    ]


def doubts_about_units(terms: Sequence[Term], currency: str | None, words: Vocabulary) -> Iterator[Doubt]:
    """Amounts can be added up only if each is money, of one currency, for one case."""
    terms = [term for term in terms if term.worth]
    example = 'State it in money for one case, as in "={}*2.5".'.format
    for term in terms:
        if many := next(filter(is_per_many, term.units), None):
            yield Doubt(
                "not_per_case",
                term,
                f"{term.place} is in {quote(many)}, but each amount must be for one case.",
                example(term.reference),
            )
        if "%" in "".join(term.units[:2]) or "%" in re.sub(r'"[^"]*"', "", term.units[2]):
            message = (
                f"{term.place} ({quote(term.label)}) is a percentage, where an amount of money is needed. Of what?"
            )
            yield Doubt(
                "percentage", term, message, f'Multiply it by a cell or a column, as in "=[@Amount]*{term.reference}".'
            )
    measures = [_measure(term, words) for term in terms]
    if odd := next(
        ((term, each) for term, each in zip(terms, measures, strict=True) if each and len(set(measures)) > 1), None
    ):
        message = f"{odd[0].place} ({quote(odd[0].label)}) is in {quote(odd[1])}, and the other amounts are not."
        yield Doubt("mixed_units", odd[0], message, example(odd[0].reference))
    priced = {each: term for term in terms if (each := term.currency)}
    if are_mixed(priced):
        last = list(priced.values())[-1]
        where = listing([f"{each} in {term.place}" for each, term in priced.items()])
        yield Doubt(
            "mixed_currencies", last, f"The amounts are in different currencies: {where}.", example(last.reference)
        )
    elif currency and priced and are_mixed({currency, *priced}):
        each, term = next(iter(priced.items()))
        yield Doubt(
            "other_currency",
            term,
            f"The setting Currency is {currency}, but {term.place} is in {each}. Nothing is converted.",
        )


def _measure(term: Term, words: Vocabulary) -> str:
    """`hours`, or `per day`: what a term's own unit says that makes it no plain money."""
    own = [term.units[1], *re.findall(r'"([^"]*)"', term.units[2]), *_in_brackets(term.label), term.units[0]]
    for text in own:
        is_for_a_while = words.has(text, "part_period", "whole_period")
        # In a column of units, "technician hours" are hours.
        is_measure = words.only(text, "measure", "work") or (text == own[0] and _ends_in_a_measure(text, words))
        if is_for_a_while or (is_measure and not currency_in(text)):
            return re.sub(r"^.*?(?=per\b|/)", "", text) if is_for_a_while else text
    return "per day" if words.has(term.label, "part_period") else ""


def _ends_in_a_measure(unit: str, words: Vocabulary) -> bool:
    return words.is_just(unit.rpartition(" ")[2], "measure") and not words.has(unit, "per")
