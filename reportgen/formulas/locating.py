"""Which cells a part of a formula stands for."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from reportgen.formulas.library import SeveralValues
from reportgen.formulas.saved import height, width
from reportgen.formulas.steps import Role
from reportgen.formulas.syntax import LAST_COLUMN, LAST_ROW, Reference, is_cell
from reportgen.formulas.tree import Call, Name, Node, TableColumn
from reportgen.formulas.values import BAD_REFERENCE, Blank, Error, Text
from reportgen.model.place import Place

if TYPE_CHECKING:
    from reportgen.formulas.evaluation import Evaluation


class CellByCell(Exception):
    """A formula that is filled down cannot be calculated for all its rows at once."""


@dataclass(frozen=True)
class Filled:
    """Cells of which each row belongs to one row of a formula that is filled down."""

    place: Place


Cells = Place | Filled | Error


def locate(evaluation: "Evaluation", node: Node) -> Cells | None:
    """None where the node is no reference."""
    saved, home = evaluation.saved, evaluation.home
    is_filled_down = home is not None and not is_cell(home)
    match node:
        case Reference(place, fixed_rows):
            place = saved.located(place, home)
            if not home or not is_filled_down or all(fixed_rows):
                return place
            if any(fixed_rows) or height(place) > 1:
                raise CellByCell
            return Filled(replace(place, bottom=place.top + height(home) - 1))
        case TableColumn() if home or not node.is_this_row:
            place = saved.table_cells(node, home)
            return Filled(place) if node.is_this_row and is_filled_down else place
        case Name():
            with evaluation.workings.one_level_down():
                return locate(evaluation, saved.meaning(node, home))
        case Call(name, arguments) if name in _LOCATORS and len(arguments) in _LOCATORS[name][0]:
            cells = _LOCATORS[name][1](evaluation, arguments)
            if cells is None and is_filled_down and name != "INDEX":
                raise CellByCell
            return cells
    return None


def in_line_with(cells: Place, home: Place) -> Cells:
    """Where a cell's formula wants one value of a range, Excel takes the one in the cell's own row or column."""
    if width(cells) == 1 and cells.top <= home.top and home.bottom <= cells.bottom:
        rows = replace(cells, top=home.top, bottom=home.bottom)
        return rows if is_cell(home) else Filled(rows)
    if height(cells) == 1 and cells.left <= home.left <= cells.right:
        return replace(cells, left=home.left, right=home.left)
    raise SeveralValues


def _whole_numbers(evaluation: "Evaluation", nodes: tuple[Node, ...], defaults: tuple[int, ...]) -> list[int] | None:
    numbers = list(defaults)
    for index, node in enumerate(nodes):
        if not isinstance(node, Blank):
            try:
                with evaluation.reading(Role.KEY):
                    number = evaluation.number(node)
            except SeveralValues:
                return None
            if not isinstance(number, Fraction):
                return None
            numbers[index] = int(number)
    return numbers


def _between(evaluation: "Evaluation", arguments: tuple[Node, ...]) -> Cells | None:
    first, last = (locate(evaluation, each) for each in arguments)
    return first | last if isinstance(first, Place) and isinstance(last, Place) else None


def _index(evaluation: "Evaluation", arguments: tuple[Node, ...]) -> Cells | None:
    cells = locate(evaluation, arguments[0])
    if not isinstance(cells, Place) or not (position := _whole_numbers(evaluation, arguments[1:], (0, 0))):
        return None
    row, column = position[::-1] if height(cells) == 1 and len(arguments) == 2 else position
    if not (0 <= row <= height(cells) and 0 <= column <= width(cells)):
        return Error(BAD_REFERENCE)
    if row:
        cells = replace(cells, top=cells.top + row - 1, bottom=cells.top + row - 1)
    return replace(cells, left=cells.left + column - 1, right=cells.left + column - 1) if column else cells


def _offset(evaluation: "Evaluation", arguments: tuple[Node, ...]) -> Cells | None:
    if not isinstance(start := locate(evaluation, arguments[0]), Place):
        return None
    if not (numbers := _whole_numbers(evaluation, arguments[1:], (0, 0, height(start), width(start)))):
        return None
    down, right, rows, columns = numbers
    top, left = start.top + down, start.left + right
    cells = replace(start, top=top, left=left, bottom=top + rows - 1, right=left + columns - 1)
    is_on_sheet = 0 <= cells.top <= cells.bottom <= LAST_ROW and 0 <= cells.left <= cells.right <= LAST_COLUMN
    return cells if is_on_sheet else Error(BAD_REFERENCE)


def _indirect(evaluation: "Evaluation", arguments: tuple[Node, ...]) -> Cells | None:
    if not isinstance(address := evaluation.key(arguments[0]), Text):
        return None
    reference = Reference.parse(address.text.strip())
    return locate(evaluation, Reference(reference.place) if reference else Name(address.text))


_LOCATORS = {
    ":": (range(2, 3), _between),
    "INDEX": (range(2, 4), _index),
    "OFFSET": (range(3, 6), _offset),
    "INDIRECT": (range(1, 2), _indirect),
}
