"""What tells several tables of costs, or of counts, from each other."""

import re
from collections.abc import Callable, Sequence

from reportgen.model.problems import listing
from reportgen.model.text import normalise
from reportgen.propose.context import Context
from reportgen.propose.tables.entry import Key
from reportgen.propose.tables.marks import is_pure
from reportgen.propose.tables.series import Series
from reportgen.propose.vocabulary import Vocabulary

_PARTS = re.compile(r"\s[-–—]\s|[:(),]|(?i:\b(?:costs?|segment|for|customers|clients|accounts)\b)")
_LONGEST_NAME = 10


def _captions(series: Series, others: Sequence[Series], context: Context) -> list[str]:
    """The texts around a table that the other tables do not share."""

    def around(each: Series) -> list[str]:
        table, first = each.table, each.entries[0]
        return [
            *(key.name for key in first.headings[-1:]),
            first.section,
            *table.titles,
            table.corner,
            table.place.sheet,
        ]

    elsewhere = {text for other in others if other.table is not series.table for text in around(other)}
    return [text for text in around(series) if text and text not in elsewhere and not is_pure(text, context.words)]


def name_costs(costs: list[Series], context: Context, is_segment: Callable[[str], bool]) -> list[Series]:
    """Several tables of costs are scenarios or segments only if they say so. A mere copy is passed over."""
    if len({series.table for series in costs}) < 2:
        return costs
    unique = [each for index, each in enumerate(costs) if not any(_is_copy(each, other) for other in costs[:index])]
    if len({series.table for series in unique}) < 2:
        return unique
    words = context.words
    captions = [_captions(series, costs, context) for series in costs]
    titles = [
        next((text for text in own if text in series.table.titles[:1] and _is_name(text, words)), None)
        for series, own in zip(costs, captions, strict=True)
    ]
    for series, own, title in zip(costs, captions, titles, strict=True):
        parts = [part.strip() for text in own for part in (text, *_PARTS.split(text))]
        scenario = next((text for text in own if words.has(text, "scenario", "scenario_name")), None)
        if segment := next(filter(is_segment, parts), None):
            series.keys = (Key(segment, "segment"), *series.keys)
        elif scenario:
            series.keys = (Key(scenario, "scenario"), *series.keys)
        elif title and all(titles):
            series.keys = (Key(title), *series.keys)
    names = [normalise(series.name) for series in costs]
    if all(names) and len(set(names)) == len(names):
        return costs
    places = list(dict.fromkeys(str(series.table.place) for series in unique))
    message = f"There are costs in more than one place, and they differ: {listing(places)}. Which apply?"
    context.problems.ask("conflicting_costs", unique[-1].table.place, message, "costs_range", places)
    return []


def _is_name(title: str, words: Vocabulary) -> bool:
    """`Winter` names a scenario. `Old costs` and `Costs 2023` may only be out of date."""
    is_dated = words.has(title, "earlier", "version") or re.search(r"\b(19|20)\d\d\b", title)
    return not is_dated and len(title.split()) <= _LONGEST_NAME


def _is_copy(series: Series, original: Series) -> bool:
    def numbers(each: Series) -> set[object]:
        return {(entry.slot, entry.text or entry.cell.text, mark) for entry, mark in each.marks.items()}

    return series.table is not original.table and series.name == original.name and numbers(series) <= numbers(original)


def name_counts(counts: list[Series], context: Context) -> list[Series]:
    if len({series.table for series in counts}) > 1:
        for series in counts:
            if not series.keys or sum(each.name == series.name for each in counts) > 1:
                caption = next(iter(_captions(series, counts, context)), str(series.table.place))
                series.keys = (Key(caption), *series.keys)
    return counts
