"""Which of the series found are the workbook's costs, and which its counts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.model.place import Place
from reportgen.reader.context import Context, is_none
from reportgen.reader.problems import listing
from reportgen.reader.tables.entry import Key, Table
from reportgen.reader.tables.marks import MONEY, Mark, is_pure
from reportgen.reader.tables.series import Series, split
from reportgen.reader.vocabulary import Vocabulary, normalise

_PARTS = re.compile(r"\s[-–—]\s|[:(),]|(?i:\b(?:costs?|segment|for|customers|clients|accounts)\b)")
_LONGEST_NAME = 10


def select(
    tables: Sequence[Table], context: Context, is_segment: Callable[[str], bool]
) -> tuple[list[Series], list[Series]]:
    """The costs and the counts. `is_segment` tells whether a name is one that the cases carry."""
    found = [series for table in tables for series in split(table, context.words)]
    costs_area, counts_area = context.area("costs_range"), context.area("counts_range")
    counts = _within(found, counts_area, lambda series: series.is_counts) if counts_area else []
    if counts_area and not counts:
        message = f"There are no confusion counts in {context.settings.counts_range}."
        context.problems.error("bad_setting", None, message, "Name the range that holds them, with their labels.")
    for series in counts:
        series.marks = dict.fromkeys(series.marks, "count")
    rest = [series for series in found if series not in counts]
    if costs_area:
        costs = _within(rest, costs_area, lambda series: not series.is_counts)
    else:
        costs = _best([series for series in rest if series.is_money])
        unmarked = [series for series in rest if not series.is_money and not series.is_counts and _is_plausible(series)]
        costs = costs or _best(unmarked)
        costs += [series for series in unmarked if series not in costs and _completes(series, costs)]
    rest = [series for series in rest if series not in costs]
    if not counts_area and not is_none(context.settings.counts_range):
        counts = _best([series for series in rest if series.is_counts and _is_whole(series, rest)])
        _ask_about_unmarked([series for series in rest if not series.is_counts and not series.is_money], context)
    for series in costs:
        _apply_amounts_setting(series, context)
    for table in dict.fromkeys(series.table for series in found if series not in costs + counts):
        if not any(series.table is table for series in costs + counts):
            why = "is on a hidden sheet and was not used" if table.is_hidden else "was not used"
            context.problems.add("note", "table_not_used", table.place, f"The table at {table.place} {why}.")
    return _name_tables(_join(costs), context, is_segment), _name_counts(_join(counts), context)


def _within(found: Sequence[Series], area: Place, preferred: Callable[[Series], bool]) -> list[Series]:
    inside = [
        replace(series, marks=marks) if len(marks) < len(series.marks) else series
        for series in found
        if (marks := {entry: mark for entry, mark in series.marks.items() if entry.cell.place in area})
    ]
    return _best([series for series in inside if preferred(series)] or inside)


def _best(found: Sequence[Series]) -> list[Series]:
    """Visible, clearly labelled tables put hidden and doubtful ones aside."""
    ranks = [(series.table.is_doubtful, series.table.is_hidden) for series in found]
    best = min(ranks, default=None)
    return [series for series, rank in zip(found, ranks, strict=True) if rank == best]


def _slots(series: Series) -> set[object]:
    return {entry.slot for entry in series.marks}


def _is_plausible(series: Series) -> bool:
    return not series.table.is_doubtful and len(_slots(series)) > 1


def _is_whole(series: Series, others: Sequence[Series]) -> bool:
    """A stray "Missed calls: 12" is no confusion matrix, nor is a table of counts by region."""
    beside = [each for each in others if each.is_counts and each.table.place.sheet == series.table.place.sheet]
    return not series.table.is_doubtful and len(set().union(*map(_slots, beside))) > 2 and len(_slots(series)) <= 4


def _completes(series: Series, costs: Sequence[Series]) -> bool:
    beside = [each for each in costs if each.table.place.sheet == series.table.place.sheet]
    return len(_slots(series)) < 4 and bool(beside) and not any(_slots(series) & _slots(each) for each in beside)


def _ask_about_unmarked(unmarked: Sequence[Series], context: Context) -> None:
    for series in unmarked:
        if _is_plausible(series) and len(_slots(series)) == 4 and not series.table.is_hidden:
            place = series.table.place
            message = f"Nothing says what the numbers at {place} are. Are they confusion counts?"
            context.problems.ask("unmarked_table", place, message, "counts_range", [str(place), "none"])


def _apply_amounts_setting(series: Series, context: Context) -> None:
    if context.settings.amounts:
        mark: Mark = "cost" if context.settings.amounts == "costs" else "benefit"
        is_mixed = set(series.marks.values()) >= set(MONEY) and not any("-" in each.cell.text for each in series.marks)
        series.marks = {entry: own if is_mixed and own in MONEY else mark for entry, own in series.marks.items()}
    else:
        series.marks = {entry: own if own in MONEY else None for entry, own in series.marks.items()}


def _join(found: Sequence[Series]) -> list[Series]:
    """Parts of one matrix that stand apart, such as a table of gains and one of losses."""
    joined: list[Series] = []
    for series in found:
        part_of = (each for each in joined if each.name == series.name and not _slots(each) & _slots(series))
        whole = next((each for each in part_of if len(_slots(each) | _slots(series)) <= 4), None)
        if whole is None:
            joined.append(series)
            continue
        marks = whole.marks | series.marks
        said = set(marks.values()) - {None}
        whole.marks = {entry: mark or (next(iter(said)) if len(said) == 1 else None) for entry, mark in marks.items()}
        if series.table.place.sheet == whole.table.place.sheet:
            whole.table.place |= series.table.place
    return joined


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


def _name_tables(costs: list[Series], context: Context, is_segment: Callable[[str], bool]) -> list[Series]:
    """Several tables of costs are scenarios or segments only if they say so. A mere copy is passed over."""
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


def _name_counts(counts: list[Series], context: Context) -> list[Series]:
    if len({series.table for series in counts}) > 1:
        for series in counts:
            if not series.keys or sum(each.name == series.name for each in counts) > 1:
                caption = next(iter(_captions(series, counts, context)), str(series.table.place))
                series.keys = (Key(caption), *series.keys)
    return counts
