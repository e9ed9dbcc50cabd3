"""The tables that were found as the settings that give their rows, and questions where there are more tables."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from reportgen.model.finding import Option
from reportgen.model.problems import listing, quote
from reportgen.model.text import normalise
from reportgen.plan.ranges import range_text
from reportgen.plan.table import Outline, Part, Table
from reportgen.propose.cases.find import Found, goes_on_past
from reportgen.propose.cases.header import shape
from reportgen.propose.context import Context, Values
from reportgen.sources.sheet import Sheet, any_in_row
from reportgen.sources.view import View

_ROWS_COMPARED = 5


def propose_outline(found: Sequence[Found], context: Context) -> Table | None:
    """Rows that are no cases are named by their labels, unless a case has the same label."""
    files, settings = context.files, context.settings
    areas, heading_rows = tuple(each.area for each in found), tuple(len(each.header.rows) for each in found)
    outline = Outline(areas, heading_rows, found[0].header.sheet.turned, settings.cases_end, settings.skip_rows)
    if not (everything := files.table(files.main, outline)):
        return None
    odd = [(part, *_odd_rows(part, each)) for part, each in zip(everything.parts, found, strict=True)]
    for mark in (_by_label, Part.mark):
        ends = dict.fromkeys([*settings.cases_end, *(mark(part, row) for part, own, _ in odd for row in own)])
        skips = dict.fromkeys([*settings.skip_rows, *(mark(part, row) for part, _, own in odd for row in own)])
        table = files.table(files.main, Outline(areas, heading_rows, outline.is_across, tuple(ends), tuple(skips)))
        if table and len(table) == sum(len(each.body.rows) for each in found):
            break
    context.complete(cases_range=list(map(range_text, areas)))
    context.propose(
        heading_rows=list(heading_rows) if set(heading_rows) != {1} else None, cases_across=outline.is_across or None
    )
    context.complete(**{key: list(marks) for key, marks in (("cases_end", ends), ("skip_rows", skips)) if marks})
    return table


def _odd_rows(part: Part, found: Found) -> tuple[list[int], list[int]]:
    """The row that ends the cases, if any, and the rows among them that are none."""
    inside = int(np.searchsorted(part.rows, found.body.last_row, "right"))
    ends = part.rows[inside : inside + 1].tolist()
    if not ends and part.next_row is not None and not goes_on_past(found, part.next_row):
        ends = [part.next_row]
    has_skips = inside > len(found.body.rows)
    return ends, np.setdiff1d(part.rows[:inside], found.body.rows, assume_unique=True).tolist() if has_skips else []


def _by_label(part: Part, row: int) -> str:
    cell = part.first_cell(row)
    return cell.text if cell.is_label and not cell.text[0].isdigit() else part.mark(row)


def ask_which(found: Sequence[Found], context: Context) -> None:
    """Of several tables of cases, those with no outcomes are the likelier to be waiting for a decision."""
    words = context.words

    def has_outcomes(each: Found) -> bool:
        return any(words.has(text, "actual", "outcome") for text in each.header.headings.values())

    sheets_differ = len({each.area.sheet for each in found}) == len(found)
    ranked = sorted(found, key=lambda each: (has_outcomes(each), -len(each.body.rows)))
    names = {each: each.area.sheet if sheets_differ else _closed(each) for each in ranked}
    options = [Option(f"{name}: {len(each.body.rows):,} cases", {"cases_range": name}) for each, name in names.items()]
    if len({normalise(each.header.headings[each.figures]) for each in found}) == 1:
        size = sum(len(each.body.rows) for each in found)
        options.append(
            Option(f"All of them together: {size:,} cases", {"cases_range": [names[each] for each in found]})
        )
    message = (
        f"There are scored cases in more than one place: {listing([_closed(each) for each in found])}. "
        "Which should be decided?"
    )
    context.problems.ask("several_case_tables", found[0].header.place, message, "cases_range", options)


def _closed(found: Found) -> str:
    return range_text(found.header.place | found.header.sheet.place(found.body.last_row, found.header.columns[0]))


def ask_about_continuations(found: Sequence[Found], seen_before: Collection[str], context: Context) -> None:
    """A sheet that starts with rows like the cases', and no headings."""
    sheets = list(_continuations(found[0], context))
    context.pass_over(sheet.name for sheet in sheets)
    is_final = context.is_stated("cases_range") and not context.is_carried("cases_range")
    if is_final or all(sheet.name in seen_before for sheet in sheets):
        return
    ranges, heading_rows = [range_text(each.area) for each in found], [len(each.header.rows) for each in found]
    more: Values = {
        "cases_range": ranges + [sheet.name for sheet in sheets],
        "heading_rows": heading_rows + [0] * len(sheets),
    }
    options = [
        Option("They are more of the same cases", more),
        Option("Leave them out", {"cases_range": ranges, "heading_rows": heading_rows}),
    ]
    names, first = listing([quote(sheet.name) for sheet in sheets]), quote(found[0].area.sheet)
    message = f"{names} has rows like those of {first}, with no headings. Do the cases go on there?"
    context.problems.ask("several_case_tables", sheets[0].place(0, 0), message, "cases_range", options)


def _continuations(found: Found, context: Context) -> Iterator[Sheet]:
    def pattern(view: View, row: int, left: int) -> list[object]:
        cells = [
            view.even_if_claimed((row, left + column - found.header.columns[0])) for column in found.header.columns
        ]
        figure = cells[found.header.columns.index(found.figures)]
        return [
            shape(cells[0].text) if "9" in shape(cells[0].text) else cells[0].kind,
            figure.is_value,
            figure.number <= 1,
        ]

    own = pattern(found.header.view, int(found.body.rows[-1]), found.header.columns[0])
    for sheet in context.main.sheets:
        if sheet.claimed.any() or sheet.markup.hidden or found.header.sheet.turned or not sheet.filled.any():
            continue
        top, columns = int(any_in_row(sheet.filled).argmax()), np.flatnonzero(sheet.filled.any(axis=0))
        is_as_wide = abs(len(columns) - len(found.header.columns)) <= 1 and len(columns) > 1
        rows = range(top, min(top + _ROWS_COMPARED, len(sheet.rows)))
        if is_as_wide and all(pattern(View(sheet), row, int(columns[0])) == own for row in rows):
            yield sheet


def ask_about_stacked(found: Found, table: Table, ids: int, context: Context) -> None:
    """The same cases under the same headings again, as for a second model or month."""
    header, rows = found.header, found.body.rows
    if not found.body.restarts or header.is_bounded or 3 * len(table.categories(ids).names) > 2 * len(table):
        return
    tops = [header.rows[0], *found.body.restarts]
    bottoms = rows[np.maximum(np.searchsorted(rows, [*tops[1:], rows[-1] + 1]) - 1, 0)].tolist()
    place = header.sheet.place
    parts = [
        range_text(place(top, header.columns[0]) | place(bottom, header.columns[-1]))
        for top, bottom in zip(tops, bottoms, strict=True)
    ]
    message = f"The same cases stand in several tables below each other: {listing(parts)}. Which should be decided?"
    context.problems.ask("several_case_tables", table.place, message, "cases_range", parts)
