"""Finds the rows of headings that may have cases under them."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.model.place import Place
from reportgen.model.study import Mask
from reportgen.model.text import normalise
from reportgen.plan.ranges import OPEN, is_whole_sheet
from reportgen.propose.cases.extent import table_columns
from reportgen.propose.cases.header import Header, shape
from reportgen.propose.cases.sureness import Sureness, names_probability, rate_columns
from reportgen.propose.context import Context
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Sheet, any_in_row
from reportgen.sources.view import Cell, View

Rated = tuple[Header, dict[int, Sureness]]
_MAX_HEADER_ROWS = 3
_MAX_JUNK_ROWS = 12
_MAX_GAP = 4
_ROWS_SEEN = 1000


def find_headers(sheet: Sheet, context: Context, area: Place | None) -> Iterator[Rated]:
    """Every row of labels that stands over numbers, or starts a table with a plain probability heading."""
    view, over_value = View(sheet), _over_value(sheet)
    starts_run = np.ones(sheet.kinds.shape, bool, order="F")
    starts_run[1:] = ~sheet.filled[:-1]
    done = np.zeros(sheet.kinds.shape, bool, order="F")
    for row, column in sheet.searchable(sheet.is_label & (over_value | starts_run)):
        if done[row, column] or (area and sheet.place(row, column) not in area):
            continue
        if not (over_value[row, column] or _heads_missing_probabilities(view, row, column, context.words)):
            continue
        header = _header_at(view, context, row, column, area)
        if header and not done[header.rows[-1], column]:
            rated = rate_columns(header)
            done[header.rows[-1], header.columns] = True
            if max(rated.values()) > Sureness.NO:
                # A cost table may follow without a gap, but a second table of cases does not.
                done[header.rows[0] : _end_of_run(header), header.columns] = True
            yield header, rated


def _over_value(sheet: Sheet) -> Mask:
    """Cells whose next filled cell below, if near, is a value."""
    reaches_value = sheet.is_value.copy(order="F")
    for _ in range(_MAX_GAP):
        reaches_value[:-1] |= reaches_value[1:] & ~sheet.filled[:-1]
    over_value = np.zeros(sheet.kinds.shape, bool, order="F")
    over_value[:-1] = reaches_value[1:]
    return over_value


def _end_of_run(header: Header) -> int:
    length = 64
    while (filled := any_in_row(header.sheet.filled[header.first_row :][:length, header.columns])).all():
        if len(filled) < length:
            return header.first_row + len(filled)
        length *= 32
    return header.first_row + int(filled.argmin())


def _heads_missing_probabilities(view: View, row: int, column: int, words: Vocabulary) -> bool:
    beside = [view[row, column + step] for step in (-1, 1)]
    among_headings = any(cell.is_label for cell in beside) and not any(cell.is_value for cell in beside)
    return among_headings and not view[row + 2, column].is_value and words.has(view[row, column].text, "probability")


def _header_at(view: View, context: Context, row: int, column: int, area: Place | None) -> Header | None:
    words = context.words
    below = range(row + 1, row + _MAX_GAP + 2)
    first_row = next((each for each in below if any(view[each, column + step] for step in (0, -1, 1))), None)
    if first_row is None:
        return None
    columns = table_columns(view, row, column, first_row, words)
    # A label over a number may be a mistyped value in the first rows of the data.
    highest = row - _MAX_JUNK_ROWS
    while _is_data(view, row, first_row, columns, words):
        if row == highest or not view[row - 1, column]:
            return None
        row, first_row = row - 1, row
    if _is_units_row(view, first_row, column, columns):
        row, first_row = first_row, first_row + 1
    columns = table_columns(view, row, column, first_row, words)
    rows = [row]
    while len(rows) < _MAX_HEADER_ROWS and _is_upper_header(view, rows[0] - 1, columns):
        rows.insert(0, rows[0] - 1)
    return _within(Header(view, context, rows, first_row, columns), area)


def _within(header: Header, area: Place | None) -> Header | None:
    """A stated range says which columns there are, and where the rows end at the latest."""
    if not area:
        return header
    rows, window = header.sheet.window(area)
    columns = header.columns
    if not is_whole_sheet(area):
        is_used = any_in_row(
            header.sheet.filled[max(min(header.rows, default=0), rows.start) : rows.stop][:_ROWS_SEEN].T
        )
        columns = [column for column in window if is_used[column]]
    heading_rows = [row for row in header.rows if row in rows]
    if not columns or header.first_row >= rows.stop:
        return None
    return Header(
        header.view, header.context, heading_rows, header.first_row, columns, rows.stop - 1, area.bottom < OPEN
    )


def header_of_range(sheet: Sheet, context: Context, area: Place, heading_rows: int) -> Header | None:
    rows, window = sheet.window(area)
    filled = sheet.filled[rows.start : rows.stop, window.start : window.stop][:_ROWS_SEEN]
    if not filled.any():
        return None
    top = rows.start + int(any_in_row(filled).argmax())
    columns = (window.start + np.flatnonzero(filled.any(axis=0))).tolist()
    return _within(
        Header(View(sheet), context, list(range(top, top + heading_rows)), top + heading_rows, columns), area
    )


def plain_headers(sheet: Sheet, context: Context, area: Place | None = None) -> Iterator[Header]:
    """Every unbroken row of labels that is wider than the row above it and stands over more rows."""
    view = View(sheet)
    starts = sheet.is_label.copy()
    starts[:, 1:] &= ~sheet.filled[:, :-1]
    for row, left in sheet.searchable(starts):
        columns = list(range(left, left + int(np.append(sheet.filled[row, left:], False).argmin())))
        above, below = (sum(bool(view[row + step, column]) for column in columns[:_MAX_JUNK_ROWS]) for step in (-1, 1))
        are_labels = all(view[row, column].is_label for column in columns)
        is_in_area = not area or sheet.place(row, columns[-1]) in area
        if are_labels and is_in_area and 2 * above <= min(len(columns), _MAX_JUNK_ROWS) and below > 1:
            index = [left - 1] if left and view[row + 1, left - 1] else []
            if header := _within(Header(view, context, [row], row + 1, index + columns), area):
                yield header


def _is_units_row(view: View, row: int, column: int, columns: Sequence[int]) -> bool:
    cells = [view[row, each] for each in columns if view[row, each]]
    if all(cell.text.startswith(("(", "[")) for cell in cells) and any(cell.is_label for cell in cells):
        return True
    return bool(cells) and not view[row, columns[0]] and not view[row, column] and all(cell.is_label for cell in cells)


def _is_data(view: View, row: int, next_row: int, columns: Sequence[int], words: Vocabulary) -> bool:
    pairs = [(view[row, column], view[next_row, column]) for column in columns]
    over_numbers = [cell.text for cell, below in pairs if cell.is_label and below.is_value]
    if any(names_probability(text, words) or words.has(text, "score") for text in over_numbers):
        return False
    is_junk = bool(over_numbers) and all(words.is_just(text, "unknown") or not normalise(text) for text in over_numbers)
    starts_with_name = pairs[0][0].is_label and len(pairs[0][0].text) > 4
    return sum(_are_alike(*pair) for pair in pairs) >= max(len(over_numbers), 1) or (is_junk and starts_with_name)


def _are_alike(cell: Cell, below: Cell) -> bool:
    """Whether a cell is data rather than the heading of the one below it."""
    if not cell.is_label:
        return bool(cell)
    return cell.text == below.text or ("9" in shape(cell.text) and shape(cell.text) == shape(below.text))


def _is_upper_header(view: View, row: int, columns: Sequence[int]) -> bool:
    """Labels over the headings, and not a title or a line of facts."""
    cells = list(dict.fromkeys(cell for column in columns if (cell := view.spanning((row, column)))))
    if not cells or not all(cell.is_label for cell in cells) or cells[0].text.endswith(":"):
        return False
    heads_lone_column = len(columns) == 1 and len(cells[0].text.split()) < 3
    return len(cells) > 1 or cells[0].at[1] > columns[0] or heads_lone_column
