"""One series of amounts as the terms of each cost, with every doubt about them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reportgen.model.problems import listing, quote
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Context
from reportgen.propose.tables.by_case import as_share_of, column_named_in, column_term
from reportgen.propose.tables.entry import Entry, span
from reportgen.propose.tables.layout import Layout, lay_out
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.tables.terms import Doubt, Term, cell_term, table_scale
from reportgen.propose.tables.units import scale_in

_SIGNS = {"cost": 1, "benefit": -1}
_FLOAT_NOISE = 1e-9


@dataclass(frozen=True)
class Rival:
    """Two things give one cost. `terms` are the second."""

    code: str
    position: int
    message: str
    names: tuple[str, str]
    terms: list[Term]


@dataclass
class Draft:
    series: Series | None
    layout: Layout
    terms: dict[int, list[Term]]
    rivals: list[Rival] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def cost(self, position: int) -> float:
        return sum(term.cost for term in self.terms.get(position, ()))

    @property
    def every_term(self) -> list[Term]:
        return [term for terms in self.terms.values() for term in terms]

    def with_terms(self, terms: Sequence[Term]) -> "Draft":
        """In the order of `every_term`."""
        changed = iter(terms)
        return replace(self, terms={position: [next(changed) for _ in own] for position, own in self.terms.items()})


def draft_of(
    series: Series, cases: Sample | None, by_case: Mapping[int, Term], sides: Sides, context: Context
) -> Draft | None:
    """None where the layout had to be asked about."""
    words, scale_text = context.words, table_scale(series, context.words)
    if scale_text:
        context.note(
            "scaled",
            series.table.place,
            f"The amounts at {series.table.place} are in {scale_in(scale_text):,}s, as {quote(scale_text)} says.",
        )
    terms, doubts = {}, list[Doubt]()
    for entry, mark in series.marks.items():
        term = cell_term(entry, series, _SIGNS.get(mark or "", 0), scale_in(scale_text))
        if (
            cases
            and entry.cell.is_label
            and term.worth is None
            and (index := column_named_in(cases, entry.cell.text)) is not None
        ):
            term = replace(column_term(cases, index, term.sign or None), entry=entry)
            doubts += _doubts_about_sign(term, context)
        terms[entry] = as_share_of(term, cases) if cases else term
    terms = _with_totals_signed(terms, context)
    if not (layout := lay_out(series, {entry: term.cost for entry, term in terms.items()}, sides, context)):
        return None
    by_position = defaultdict(list)
    for entry, term in terms.items():
        is_left_to_column = (
            layout.positions[entry] in by_case
            and term.worth is None
            and (not entry.cell or words.has(entry.cell.text, "by_case"))
        )
        if not is_left_to_column:
            by_position[layout.positions[entry]].append(term)
    draft = Draft(series, layout, {}, [], [*doubts, *_provisional(terms, series, context)])
    for position, own in by_position.items():
        draft.terms[position] = _combined(own, position, draft)
    return draft


def _doubts_about_sign(term: Term, context: Context) -> Iterator[Doubt]:
    """A margin is earned, though it stands in a table of costs."""
    said = _SIGNS.get(mark_of(term.label, context.words) or "")
    if said and said != term.sign and (term.worth or 0) > 0:
        kind, own = ("costs", "earned") if term.sign > 0 else ("benefits", "lost")
        yield Doubt(
            "sign_unclear",
            term,
            f"The column {quote(term.label)} stands among {kind}, but sounds like money that is {own}. Which is it?",
        )


def _provisional(terms: Mapping[Entry, Term], series: Series, context: Context) -> Iterator[Doubt]:
    table = series.table
    for text in (each for each in (*table.titles[:1], *table.notes[:1]) if context.words.has(each, "provisional")):
        message = f"The text by the costs at {table.place} says {quote(text)}. Are they the ones to use?"
        yield Doubt("provisional_cost", next(iter(terms.values())), message)
    for entry, term in terms.items():
        for remark in (each for each in entry.remarks if context.words.has(each.text, "provisional")):
            yield Doubt(
                "provisional_cost",
                term,
                f"{remark.place} says {quote(remark.text)} of {term.place}. Is that amount the one to use?",
            )


def _with_totals_signed(terms: dict[Entry, Term], context: Context) -> dict[Entry, Term]:
    """Beside items that are each a gain or a cost, a bare "Net" may be counted either way round."""
    if not {1, -1} <= {term.sign for term in terms.values()}:
        return terms
    totals = [entry for entry in terms if entry.is_total and not context.words.has(entry.item, *MONEY)]

    def agreement(total: Entry) -> float:
        return terms[total].cost * sum(
            term.cost for entry, term in terms.items() if entry.slot == total.slot and not entry.is_total
        )

    sign = -1 if sum(map(agreement, totals)) < 0 else 1
    return terms | {entry: replace(terms[entry], sign=(terms[entry].sign or 1) * sign) for entry in totals}


def _combined(terms: Sequence[Term], position: int, draft: Draft) -> list[Term]:
    """The items of one cost, or else the first of the cells that each give all of it."""
    items = [term for term in terms if term.entry and term.entry.item and not term.entry.is_total]
    wholes, name = [term for term in terms if term not in items], draft.layout.describe(position)
    chosen = items or wholes[:1]
    total = sum(term.cost for term in chosen)
    for other in wholes if items else wholes[1:]:
        if other.worth is None or abs(other.cost - total) <= _FLOAT_NOISE * sum(abs(term.cost) for term in chosen):
            continue
        if items:
            places = span(term.entry.cell for term in items if term.entry)
            message = (
                f"{other.place} gives the {name} a total of {other.worth:.15g}, "
                f"but its items in {places} add up to {abs(total):.15g}."
            )
            draft.rivals.append(Rival("total_disagrees", position, message, ("The items", "The total"), [other]))
        else:
            names = [
                f"{term.worth:.15g} in {term.place}" if term.worth is not None else str(term.place)
                for term in (chosen[0], other)
            ]
            draft.rivals.append(
                Rival(
                    "conflicting_values",
                    position,
                    f"The {name} amount is given twice: {listing(names)}.",
                    (names[0], names[1]),
                    [other],
                )
            )
    return chosen


def add_columns(draft: Draft, headed: Mapping[int, Term], stated: Mapping[int, Term]) -> None:
    for position, column in (headed if not draft.layout.actions else {}).items():
        given = draft.terms.setdefault(position, [column])
        if (
            given[0].reference != column.reference
            and abs(draft.cost(position) - column.cost) > _FLOAT_NOISE
            and position not in stated
        ):
            message = (
                f"The {draft.layout.describe(position)} cost is given twice: in {given[0].place}, "
                f"and by case in {column.place}."
            )
            draft.terms[position] = [column]
            draft.rivals.append(
                Rival(
                    "conflicting_costs",
                    position,
                    message,
                    (f"The column {quote(column.label)}", str(given[0].place)),
                    given,
                )
            )
    draft.terms |= {position: [column] for position, column in stated.items()}
