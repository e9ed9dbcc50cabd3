"""The business's own words for the event, a case and the currency."""

import re
from collections.abc import Iterable, Sequence

from reportgen.model.column import Column
from reportgen.model.study import Terms
from reportgen.propose.context import Context
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.units import currency_in

_PER = re.compile(r"(?i)\bper ([a-z]{3,14})\b(?! [a-z])")
_EVENT = re.compile(r"(?i)^(?:predicted )?(?:probability of ([a-z -]{3,30})|([a-z-]{3,20}) probability)(?: \(%\))?$")
_NOT_A_CASE = ("fact", "per", "outcome", "actual", "predicted")
_NOT_AN_EVENT = ("predicted", "model", "score", "filler", "scenario_name", "qualifier")


def find_terms(
    costs: Sequence[Series], by_case: Sequence[Column], event: str | None, headings: Sequence[str], context: Context
) -> Terms:
    """`headings` are those of the columns that hold the event's own probability."""
    words, settings = context.words, context.settings
    entries = [entry for series in costs[:1] for entry in series.marks]
    texts = [key.name for entry in entries[:1] for key in entry.headings if not key.role]
    texts += [text for series in costs[:1] for text in (series.table.corner, *series.table.titles)]
    cells = [text for entry in entries for text in (entry.cell.text, entry.cell.number_format, entry.label)]
    cells += [entry.unit for entry in entries]
    cells += [text for series in costs[:1] for text in series.table.notes if words.has(text, "amount", "figures")]
    cells += [text for column in by_case for text in (column.heading, column.number_format or "", column.text_at(0))]
    nouns = (found[1].lower() for text in texts if (found := _PER.search(text)))
    events = (found[1] or found[2].lower() for text in headings if (found := _EVENT.match(text)))
    return Terms(
        event=event or _first(each for each in events if len(headings) == 1 and words.without(each, *_NOT_AN_EVENT)),
        case=settings.case_name or _first(each for each in nouns if not words.has(each, *_NOT_A_CASE)) or "case",
        currency=settings.currency or _first(map(currency_in, [*texts, *cells])),
    )


def _first(texts: Iterable[str | None]) -> str | None:
    return next(filter(None, texts), None)
