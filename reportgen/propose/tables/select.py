"""Which of the series found are the workbook's costs, and which its counts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.problems import listing, quote
from reportgen.model.settings import is_none
from reportgen.plan.ranges import required_area
from reportgen.propose.context import Context
from reportgen.propose.scenarios import years_in
from reportgen.propose.setting_sources import is_current
from reportgen.propose.tables.entry import Entry, Plain, Table, span
from reportgen.propose.tables.marks import MONEY, Mark
from reportgen.propose.tables.series import Series, split
from reportgen.propose.working import rests_on

_MOST_COMPARED = 12


def current_series(tables: Iterable[Table], made_from: Sequence[Place], context: Context) -> list[Series]:
    """Less what is hidden or struck through, and what is worked out from the columns in `made_from`."""
    found = []
    for table in tables:
        current = [entry for entry in table.entries if is_current(entry.cell) and not _has_struck_label(entry)]
        if current and len(current) < len(table.entries):
            gone = span(entry.cell for entry in set(table.entries).difference(current))
            context.note("not_current", gone, f"Amounts in {gone} are hidden or struck through, and were not used.")
        table.entries, table.is_hidden = current or table.entries, table.is_hidden or not current
        own = _without_past_periods(split(table, context.words), context)
        found += [series for series in own if not context.words.has(series.name, "for_reference")] or own
    return [
        each
        for each in found
        if not any(rests_on(context.costs, entry.cell.place, made_from) for entry in each.entries[:4])
    ]


def _without_past_periods(found: list[Series], context: Context) -> list[Series]:
    """Last year's costs are no scenario where they are called so, or where another year's are marked as in force."""
    words = context.words
    dated = [series for series in found if not series.is_counts and years_in(series.name)]
    in_force = [series for series in dated if words.has(series.name, "in_force")]
    past = [
        series
        for series in found
        if (words.has(series.name, "past_period") and not series.is_counts)
        or (len(in_force) == 1 and series in dated and years_in(series.name) < years_in(in_force[0].name))
    ]
    current = [series for series in found if series not in past]
    if not past or all(series.is_counts for series in current):
        return found
    names = listing([quote(series.name) for series in past])
    context.note("not_current", past[0].place, f"The amounts for {names} are of the past, and were not used.")
    return current


def _has_struck_label(entry: Entry) -> bool:
    struck, place = entry.cell.sheet.markup.struck, entry.cell.place
    return (
        bool(struck)
        and (place.top, place.left - 1) in struck
        and not entry.cell.sheet.is_value[entry.cell.at[0], entry.cell.at[1] - 1]
    )


def _area(text: str | None, key: str, context: Context) -> Place | None:
    return required_area(context.costs, text, key, context.problems) if text and not is_none(text) else None


def stated_counts(found: Sequence[Series], context: Context) -> list[Series]:
    counts: list[Series] = []
    for text in context.settings.counts_range:
        area = _area(text, "counts_range", context)
        inside = _within(found, area, lambda series: series.is_counts, context) if area else []
        if area and not inside:
            message = f"There are no confusion counts in {text}."
            context.problems.ask(
                "bad_setting",
                None,
                message,
                "counts_range",
                ["none"],
                "Or take in their labels, or state tp_count and the others.",
            )
        counts += inside
    for series in counts:
        series.marks = dict.fromkeys(series.marks, "count")
    return counts


def select_costs(found: Sequence[Series], context: Context) -> list[Series]:
    if area := _area(context.settings.costs_range, "costs_range", context):
        costs = _within(
            [each for each in found if not each.is_counts or not context.settings.counts_range],
            area,
            lambda series: not series.is_counts,
            context,
        )
    else:
        others = [series for series in found if not series.is_counts and (series.is_money or _is_plausible(series))]
        costs = _best(_without_drivers(others, context), context)
        costs += [
            series for series in others if series not in costs and _is_plausible(series) and _completes(series, costs)
        ]
    for series in costs:
        _apply_amounts_setting(series, context)
    return _join(costs)


def _without_drivers(found: Sequence[Series], context: Context) -> list[Series]:
    """A table that another's amounts are worked out from is no rival to it."""
    if len({series.table for series in found}) < 2:
        return list(found)
    whole = [series for series in found[:_MOST_COMPARED] if len(_slots(series)) > 2 and not series.table.is_doubtful]

    def is_drivers(series: Series) -> bool:
        is_named = all(isinstance(slot, int) for slot in _slots(series)) and len(_slots(series)) > 1
        users = [entry.cell.place for each in whole if each.table is not series.table for entry in each.marks]
        return not is_named and any(rests_on(context.costs, cell, [series.table.place]) for cell in users)

    return [series for series in found if not is_drivers(series)] or list(found)


def other_than(taken: Sequence[Series], found: Sequence[Series]) -> list[Series]:
    entries = {entry for series in taken for entry in series.marks}
    return [series for series in found if series.entries[0] not in entries]


def select_counts(found: Sequence[Series], costs: Sequence[Series], context: Context) -> list[Series]:
    rest = other_than(costs, found)
    for series in (each for each in rest if _are_counts_beside(each, costs)):
        series.marks = dict.fromkeys(series.marks, "count")
    _ask_about_unmarked([series for series in rest if not series.is_counts and not series.is_money], context)
    counts = _best([series for series in rest if series.is_counts and _is_whole(series, rest, costs)], context)
    # Last year's counts are no rival model, but an "old model" is one.
    current = [each for each in counts if not context.words.has(each.name, "past_period")]
    return _join(current or counts)


def _are_counts_beside(series: Series, costs: Sequence[Series]) -> bool:
    """Unmarked whole numbers under the very labels that the costs have, in the business's own words."""

    def is_part(whole: Series) -> bool:
        amounts = {entry.slot: abs(entry.cell.number) for entry in whole.marks}
        return all(entry.cell.number <= amounts[entry.slot] for entry in series.marks)

    are_whole = all(entry.cell.number.is_integer() and entry.cell.number > 0 for entry in series.marks)
    alike = _alike(series, costs)
    return bool(alike) and are_whole and not series.is_money and not series.table.is_hidden and not is_part(alike[0])


def _alike(series: Series, costs: Sequence[Series]) -> list[Series]:
    is_in_own_words = not any(isinstance(slot, int) for slot in _slots(series))
    return [each for each in costs if is_in_own_words and _slots(each) == _slots(series)]


def _within(
    found: Sequence[Series], area: Place, preferred: Callable[[Series], bool], context: Context
) -> list[Series]:
    inside = [
        replace(series, marks=marks) if len(marks) < len(series.marks) else series
        for series in found
        if (marks := {entry: mark for entry, mark in series.marks.items() if entry.cell.place in area})
    ]
    return _best([series for series in inside if preferred(series)] or inside, context)


def _best(found: Sequence[Series], context: Context) -> list[Series]:
    """Visible, clearly labelled tables put hidden, doubtful and outdated ones aside."""
    ranks = [
        (
            series.table.is_doubtful,
            series.table.is_doubtful and len(_slots(series)) < 2,
            not series.is_money,
            series.table.is_hidden,
            is_outdated(series, context),
        )
        for series in found
    ]
    best = min(ranks, default=None)
    return [series for series, rank in zip(found, ranks, strict=True) if rank == best]


def is_outdated(series: Series, context: Context) -> bool:
    table = series.table
    return any(context.words.has(text, "outdated") for text in (*table.titles[:1], table.corner, table.place.sheet))


def _slots(series: Series) -> set[object]:
    return {entry.slot for entry in series.marks}


def _is_plausible(series: Series) -> bool:
    return not series.table.is_doubtful and len(_slots(series)) > 1


def is_whole_but_doubtful(series: Series) -> bool:
    return series.table.is_doubtful and len(_slots(series)) == 4 and not series.is_counts


def _is_whole(series: Series, others: Sequence[Series], costs: Sequence[Series]) -> bool:
    """A stray "Missed calls: 12" is no confusion matrix, nor is a table of counts by region."""
    if len(_slots(series)) == 4 and any(_slots(series) == _slots(each) for each in costs):
        return True
    beside = [each for each in others if each.is_counts and each.table.place.sheet == series.table.place.sheet]
    return not series.table.is_doubtful and len(set().union(*map(_slots, beside))) > 2 and len(_slots(series)) <= 4


def _completes(series: Series, costs: Sequence[Series]) -> bool:
    beside = [each for each in costs if each.table.place.sheet == series.table.place.sheet]
    return len(_slots(series)) < 4 and bool(beside) and not any(_slots(series) & _slots(each) for each in beside)


def _ask_about_unmarked(unmarked: Sequence[Series], context: Context) -> None:
    for series in unmarked:
        if (
            _is_plausible(series)
            and len(_slots(series)) == 4
            and not series.table.is_hidden
            and not any(isinstance(slot, Plain) for slot in _slots(series))
        ):
            shares_its_table = len(series.marks) < len(series.table.entries)
            place = series.place if shares_its_table else series.table.place
            message = f"Nothing says what the numbers at {place} are. Are they confusion counts?"
            context.problems.ask("unmarked_table", place, message, "counts_range", [str(place), "none"])


def _apply_amounts_setting(series: Series, context: Context) -> None:
    if context.settings.amounts:
        mark: Mark = "cost" if context.settings.amounts == "costs" else "benefit"
        is_mixed = set(series.marks.values()) >= set(MONEY) and not any("-" in each.cell.text for each in series.marks)
        series.marks = {entry: own if is_mixed and own in MONEY else mark for entry, own in series.marks.items()}
    elif _is_signed(series):
        series.marks = dict.fromkeys(series.marks, "benefit")
    else:
        series.marks = {entry: own if own in MONEY else None for entry, own in series.marks.items()}


def _is_signed(series: Series) -> bool:
    """Benefits typed above 0 and costs below it are already on one scale."""
    signs = {(mark, entry.cell.number > 0) for entry, mark in series.marks.items() if entry.cell.number}
    are_numbers = all(entry.cell.kind == Kind.NUMBER and not entry.item for entry in series.marks)
    return are_numbers and signs == {("benefit", True), ("cost", False)}


def _join(found: Sequence[Series]) -> list[Series]:
    """Parts of one matrix that stand apart, such as a table of gains and one of losses."""
    joined: list[Series] = []
    by_name: dict[str, list[Series]] = defaultdict(list)
    for series in found:
        part_of = (each for each in by_name[series.name] if not _slots(each) & _slots(series))
        whole = next((each for each in part_of if len(_slots(each) | _slots(series)) <= 4), None)
        if whole is None:
            joined.append(series)
            by_name[series.name].append(series)
            continue
        marks = whole.marks | series.marks
        said = set(marks.values()) - {None}
        whole.marks = {entry: mark or (next(iter(said)) if len(said) == 1 else None) for entry, mark in marks.items()}
        if series.table.place.sheet == whole.table.place.sheet:
            whole.table.place |= series.table.place
    return joined
