"""A sheet cell by cell, as it stands or turned on its side, so that one search finds tables that run either way."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.model.column import Kind, cell_text
from reportgen.model.place import Place
from reportgen.sources.numbers import parse_typed
from reportgen.sources.sheet import Address, Sheet


@dataclass(eq=False)  # Never changed, but a frozen one takes three times as long to make.
class Cell:
    sheet: Sheet
    at: Address
    kind: int = Kind.EMPTY
    number: float = 0.0
    text: str = ""
    is_value: bool = False
    is_label: bool = False

    def __bool__(self) -> bool:
        return self.kind != Kind.EMPTY

    @cached_property
    def place(self) -> Place:
        return self.sheet.place(*self.at)

    @property
    def readings(self) -> list[float]:
        """What it may be worth, the smaller in size first: "1,200" has two readings."""
        if self.kind == Kind.NUMBER:
            return [self.number]
        typed = parse_typed(self.text) if self.is_value and self.kind == Kind.TEXT else None
        return list(map(float, typed.readings)) if typed else []

    @property
    def number_format(self) -> str:
        return self.sheet.markup.formats.get((self.place.top, self.place.left), "")

    @property
    def formula(self) -> str | None:
        return self.sheet.markup.formulas.get((self.place.top, self.place.left))


class View:
    """Claimed cells, and those beyond the sheet's edges, are empty."""

    def __init__(self, sheet: Sheet, turned: bool = False) -> None:
        self.sheet, self.turned = sheet, turned
        self._cells: dict[Address, Cell] = {}

    def flip(self, at: Address) -> Address:
        """A position in the sheet as one in this view, and the other way round."""
        return (at[1], at[0]) if self.turned else at

    def __getitem__(self, position: Address) -> Cell:
        cell = self.even_if_claimed(position)
        return Cell(self.sheet, cell.at) if cell.kind and self.sheet.claimed.item(cell.at) else cell

    def even_if_claimed(self, position: Address) -> Cell:
        if (cell := self._cells.get(position)) is None:
            cell = self._cells[position] = self._cell(self.flip(position))
        return cell

    def _cell(self, at: Address) -> Cell:
        sheet = self.sheet
        height, width = sheet.kinds.shape
        if not (0 <= at[0] < height and 0 <= at[1] < width and sheet.filled.item(at)):
            return Cell(sheet, at)
        kind, number = sheet.kinds.item(at), sheet.numbers.item(at)
        text = sheet.texts[at[1]].item(at[0]) if kind in (Kind.TEXT, Kind.ERROR) else None
        shown = cell_text(kind, number, text).strip()
        return Cell(sheet, at, kind, number, shown, sheet.is_value.item(at), sheet.is_label.item(at))

    def spanning(self, position: Address) -> Cell:
        """The cell, or the first cell of the merged range that covers it."""
        first = self.sheet.merged_into.get(self.flip(position))
        return self[position] or (self[self.flip(first)] if first else self[position])

    def claim(self, position: Address) -> None:
        if self[position]:
            self.sheet.claimed[self.flip(position)] = True
