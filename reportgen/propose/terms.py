"""The business's own words for the event, a case and the currency."""

import re
from collections.abc import Iterable, Sequence

from reportgen.model.settings import COST_KEYS
from reportgen.plan.cells import cell_at
from reportgen.plan.labels import Labels
from reportgen.plan.pins import cells_of
from reportgen.propose.context import Context
from reportgen.propose.tables.matrices import Draft
from reportgen.propose.tables.units import currency_in

_PER = re.compile(r"(?i)\bper ([a-z]{3,14})\b(?! [a-z])")
_EVENT = re.compile(r"(?i)^(?:predicted )?(?:probability of ([a-z -]{3,30})|([a-z-]{3,20}) probability)(?: \(%\))?$")
_NOT_A_CASE = ("fact", "per", "outcome", "actual", "predicted", "measure")
_NOT_AN_EVENT = ("predicted", "model", "score", "filler", "scenario_name", "qualifier")


def propose_terms(drafts: Sequence[Draft], event: str | None, headings: Sequence[str], context: Context) -> None:
    """`headings` are those of the columns that hold the event's own probability."""
    words, terms = context.words, [term for draft in drafts[:1] for term in draft.every_term]
    tables = [draft.series.table for draft in drafts[:1] if draft.series]
    texts = [key.name for term in terms[:1] if term.entry for key in term.entry.headings if not key.role]
    texts += [text for table in tables for text in (table.corner, *table.titles)]
    notes = [text for table in tables for text in table.notes if words.has(text, "amount", "figures", "cost")]
    units = [*(text for term in terms for text in (*term.units, term.label)), *_around_stated_cells(context)]
    nouns = (found[1].lower() for text in texts if (found := _PER.search(text)))
    events = (found[1] or found[2].lower() for text in headings if (found := _EVENT.match(text)))
    context.propose(
        event=event or _first(each for each in events if len(headings) == 1 and words.without(each, *_NOT_AN_EVENT)),
        case_name=_first(each for each in nouns if not words.has(each, *_NOT_A_CASE)),
        currency=_first(map(currency_in, [*texts, *units, *notes])),
    )


def _around_stated_cells(context: Context) -> Iterable[str]:
    labels = Labels(context.files.costs)
    stated = [context.stated[key].value for key in (*COST_KEYS, "actions") if key in context.stated]
    for place in cells_of(stated)[:8]:
        if cell := cell_at(context.files.costs, place):
            yield from (cell.text, cell.number_format, *labels.of(cell.place))


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, texts), None)
