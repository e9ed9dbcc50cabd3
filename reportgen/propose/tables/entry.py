"""What every layout of a small table comes down to: numbers, each with the labels that explain it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

from reportgen.model.place import Place
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import any_in_row
from reportgen.sources.view import Cell, View

Role = Literal["scenario", "segment", "model", "item", ""]
_ROLES: tuple[Role, ...] = ("scenario", "segment", "model", "item")
_COMMENT = re.compile(r"# ?\w+:")  # "# Exported: today" is no title, and its sign counts nothing
_TITLE_REACH = 4
_FACTS_REACH = 12


class Pair(NamedTuple):
    """An outcome in the workbook's own words, before it is known which side is the positive one."""

    action: str
    state: str


class Key(NamedTuple):
    """What tells one set of numbers from another in the same table: `Base`, under the heading `Scenario`."""

    name: str
    role: Role = ""
    heading: str = ""


class Plain(NamedTuple):
    """A label in everyday words, before it is known which outcome it is."""

    label: str


Slot = int | Pair | Plain  # an int is a position in TP, FP, FN, TN


@dataclass(frozen=True, eq=False)
class Entry:
    slot: Slot
    cell: Cell
    label: str
    line: int = 0  # entries of one line stand under the same headings
    headings: tuple[Key, ...] = ()  # nearest first
    keys: tuple[Key, ...] = ()
    section: str = ""
    item: str = ""
    is_total: bool = False
    unit: str = ""  # from a column of units or currencies
    remarks: tuple[Cell, ...] = ()  # any other text on its row
    is_count: bool = False  # known from the arithmetic, whatever its heading
    text: str | None = None  # the number, where it shares a cell with its label


@dataclass(eq=False)
class Table:
    place: Place
    entries: list[Entry]
    corner: str = ""
    titles: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sheet_title: str = ""
    runs_across: bool = False
    is_hidden: bool = False
    is_doubtful: bool = False  # used only where the workbook has nothing better
    axis_unknown: bool = False
    unexplained: list[tuple[Cell, Cell]] = field(default_factory=list)  # label and number


def role_of(heading: str, words: Vocabulary) -> Role:
    return next((role for role in _ROLES if words.has(heading, role)), "")


def span(cells: Iterable[Cell]) -> Place:
    return reduce(or_, (cell.place for cell in cells))


def new_table(entries: list[Entry], cells: list[Cell], corner: str = "") -> Table:
    """Claims the cells, and picks up the lines of text above and below them."""
    sheet = cells[0].sheet
    rows, columns = ([cell.at[axis] for cell in cells if cell] for axis in (0, 1))
    view, reach = View(sheet), range(min(columns), max(columns) + 1)
    above = _lines(view, range(min(rows) - 1, min(rows) - 1 - _TITLE_REACH, -1), reach)
    # Totals and other facts may stand between a table and its notes.
    following = sheet.is_value[max(rows) + 1 :][:_FACTS_REACH, reach.start : reach.stop]
    end = max(rows) + 1 + [*any_in_row(following), False].index(False)
    below = _lines(view, range(end, end + _TITLE_REACH), reach)
    for cell in filter(None, cells):
        sheet.claimed[cell.at] = True
    return Table(
        span(filter(None, cells)), entries, corner, above, below, _sheet_title(view), is_hidden=sheet.markup.hidden
    )


def _sheet_title(view: View) -> str:
    """Text alone on the sheet's first row, which speaks for tables side by side too."""
    filled = view.sheet.filled[:_TITLE_REACH]
    row = int(filled.any(axis=1).argmax())
    cell = view[row, int(filled[row].argmax())]
    return cell.text if cell.is_label and filled[row].sum() == 1 else ""


def _lines(view: View, rows: range, columns: range) -> tuple[str, ...]:
    """Text that stands alone on its row, nearest first. Text that heads the next table is no note of this one."""
    lines = []
    for row in rows:
        cells = [view[row, column] for column in columns if view[row, column]]
        if view.sheet.claimed[max(row, 0) : row + 1, columns.start : columns.stop].any():
            break
        if not cells and (margin := view[row, columns.start - 1]) and not view[row, columns.start - 2]:
            cells = [margin]
        if len(cells) > 2 or not all(cell.is_label for cell in cells):
            break
        if rows.step > 0 and cells and (len(cells) > 1 or _heads_a_table(view, row, columns)):
            break
        lines += [" ".join(cell.text for cell in cells)] if cells else []
    return tuple(line for line in lines if not _COMMENT.match(line))


def _heads_a_table(view: View, row: int, columns: range) -> bool:
    below = view.sheet.filled[row + 1 : row + 2, columns.start : columns.stop + 1]
    return bool(below.sum() > 1 or below[:, 1:].any())
