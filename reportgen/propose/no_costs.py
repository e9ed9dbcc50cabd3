"""Asks for the costs where no table gives them, and offers the amounts that the files do hold."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reportgen.model.finding import Option
from reportgen.model.problems import quote
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Context, Values
from reportgen.propose.setting_sources import labelled_cells
from reportgen.propose.tables.by_case import column_term, money_columns
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.plain import FN, FP, Witnesses, clues
from reportgen.propose.tables.terms import formula
from reportgen.propose.tables.units import currency_in
from reportgen.sources.view import View

_MOST_OFFERED = 8
_MOST_WEIGHED = 40
_ERRORS = {
    FN: ("fn_cost", "missing a case in which the event happens"),
    FP: ("fp_cost", "acting on a case in which it does not"),
}


class _Candidate(NamedTuple):
    shown: str
    label: str
    formula: str
    size: float


def ask_for_costs(cases: Sample | None, scored: Sequence[int], witnesses: Witnesses, context: Context) -> None:
    """Any labelled amount or column of money may be one, the likeliest by its words."""
    money = money_columns(cases, scored) if cases else []
    amounts = _cells(context, len(money)) + _columns(cases, money)
    if cases and len(amounts) < 2:  # What is at stake may be in a column that does not say so.
        others = [index for index in cases.free if index not in (*money, *scored) and cases[index].values is None]
        amounts += [each for each in _columns(cases, others[-_MOST_OFFERED:]) if each.size > 1]
    where = f"in {context.settings.costs_range or context.files.costs.name}"
    is_open = not context.is_stated("fp_cost", "fn_cost")
    opening = f"No table of costs was found {where}. " * is_open
    otherwise = "Give a number, a cell or a formula; or a workbook of costs as costs_file."
    is_a_pair = len(amounts) == 2 and all(each.label for each in amounts)
    if is_open and is_a_pair and not context.is_stated("tp_cost", "amounts"):
        small, large = sorted(amounts, key=lambda each: each.size)
        options = list(_stories(small, large, context))
        message = f"{opening}What does acting cost, and what does it bring?"
        context.problems.ask("no_costs", None, message, "fn_cost", options, otherwise)
        return
    for slot, (key, what) in _ERRORS.items():
        if not context.is_stated(key):
            fits = {each: sum(clues([each.label], witnesses, context.words)[0].agreement(slot)) for each in amounts}
            ranked = sorted(fits, key=fits.__getitem__, reverse=True)[:_MOST_OFFERED]
            options = [Option(f"It is {each.shown}", {key: each.formula}) for each in ranked]
            if slot == FP and ranked and not context.is_stated("tp_cost"):
                always = {key: ranked[0].formula, "tp_cost": ranked[0].formula}
                options.insert(1, Option(f"It is {ranked[0].shown}, and a hit costs the same", always))
            context.problems.ask("no_costs", None, f"{opening}What is the cost of {what}?", key, options, otherwise)
            opening = ""


def _stories(small: _Candidate, large: _Candidate, context: Context) -> Iterator[Option]:
    """Of two amounts, the smaller is the price of acting and the larger is what is at stake."""
    price: Values = {"fp_cost": small.formula, "tn_cost": 0}
    avoids = Option(
        f"Acting always costs {small.shown}, and avoids the loss of {large.shown} if the event happens",
        {**price, "tp_cost": small.formula, "fn_cost": large.formula},
    )
    earns = Option(
        f"Acting always costs {small.shown}, and earns {large.shown} if the event happens",
        {**price, "tp_cost": f"{small.formula}-{large.formula.removeprefix('=')}", "fn_cost": 0},
    )
    yield from (earns, avoids) if mark_of(large.label, context.words) == "benefit" else (avoids, earns)
    yield Option(
        f"Only errors cost: a false alarm {small.shown}, and a miss {large.shown}",
        {**price, "tp_cost": 0, "fn_cost": large.formula},
    )


def _columns(cases: Sample | None, indexes: Sequence[int]) -> list[_Candidate]:
    terms = [column_term(cases, index, 1) for index in indexes] if cases else []
    return [_Candidate(f"the column {quote(term.label)}", term.label, formula([term]), term.cost) for term in terms]


def _cells(context: Context, columns: int) -> list[_Candidate]:
    """Those labelled as money. Where they and the `columns` of money are too few, any that belong to no table."""
    sheets = context.costs.sheets
    labelled = [(label.text, cell) for label, cell, _ in labelled_cells(sheets) if cell.readings and cell.readings[-1]]
    priced = [
        (label, cell)
        for label, cell in labelled
        if mark_of(label, context.words) in MONEY or currency_in(f"{label} {cell.text} {cell.number_format}")
    ]
    numbers = (View(sheet)[at] for sheet in sheets for at in sheet.searchable(sheet.is_value))
    bare = (("", cell) for cell in numbers if cell.readings)
    found = priced if priced or columns > 1 else labelled if labelled or columns else bare
    return [
        _Candidate(
            f"{cell.text} in {cell.place}" + f" ({quote(label)})" * bool(label),
            label,
            f"={cell.place.address}",
            cell.readings[-1],
        )
        for label, cell in islice(found, _MOST_WEIGHED)
    ]
