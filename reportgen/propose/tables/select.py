"""Which of the series found are the workbook's costs, and which its counts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.propose.context import Context, is_none
from reportgen.propose.tables.entry import Table
from reportgen.propose.tables.marks import MONEY, Mark
from reportgen.propose.tables.naming import name_costs, name_counts
from reportgen.propose.tables.series import Series, split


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
        counts = _best([series for series in rest if series.is_counts and _is_whole(series, rest, costs)])
        _ask_about_unmarked([series for series in rest if not series.is_counts and not series.is_money], context)
    for series in costs:
        _apply_amounts_setting(series, context)
    used = {series.table for series in costs + counts}
    for table in dict.fromkeys(series.table for series in found if series.table not in used):
        why = "is on a hidden sheet and was not used" if table.is_hidden else "was not used"
        context.problems.add("note", "table_not_used", table.place, f"The table at {table.place} {why}.")
    return name_costs(_join(costs), context, is_segment), name_counts(_join(counts), context)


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
        if _is_plausible(series) and len(_slots(series)) == 4 and not series.table.is_hidden:
            place = series.table.place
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
