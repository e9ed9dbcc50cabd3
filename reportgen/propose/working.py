"""What a cell rests on. One whose formula leads back to the scores or the outcomes is the analyst's working."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.formulas.syntax import cells_in
from reportgen.model.place import Place
from reportgen.sources.book import Book

_MOST_CELLS = 300
_LONG_COLUMN = 100


def _overlap(one: Place, other: Place) -> bool:
    share_rows = one.top <= other.bottom and other.top <= one.bottom
    return (
        one.sheet.casefold() == other.sheet.casefold()
        and share_rows
        and one.left <= other.right
        and other.left <= one.right
    )


def precedents(book: Book, cells: Iterable[Place]) -> Iterator[Place]:
    """The cells and ranges that these rest on, at any depth. A range is followed through its first cell."""
    waiting = list(cells)
    seen = set(waiting)
    while waiting and len(seen) < _MOST_CELLS:
        cell = waiting.pop()
        sheet = book.sheet(cell.sheet)
        if not sheet or not (formula := sheet.markup.formulas.get((cell.top, cell.left))):
            continue
        for place in _named_in(book, formula, cell):
            if place not in seen:
                seen.add(place)
                # The top of a whole column is its heading.
                waiting.append(replace(place, top=place.top + 1) if place.top == 0 < place.bottom else place)
                yield replace(place, file=sheet.file)


def _named_in(book: Book, formula: str, cell: Place) -> Iterator[Place]:
    yield from cells_in(formula, cell.sheet)
    folded = formula.casefold()
    for name, target in book.names.items():
        if name.rpartition("!")[2].casefold() in folded:
            yield from cells_in(target, cell.sheet)
    for name, table in book.tables.items():
        sheet = book.sheet(table.sheet)
        if sheet and "[" in formula and (name.casefold() in folded or _overlap(table, cell)):
            columns = range(table.left, table.right + 1)
            named = (each for each in columns if f"{sheet.value_at((table.top, each))}]".casefold() in folded)
            yield from (replace(table, top=table.top + 1, left=each, right=each) for each in named)


def rests_on(book: Book, cell: Place, areas: Sequence[Place]) -> bool:
    return any(_overlap(place, area) for place in precedents(book, [cell]) for area in areas)


def claim_sweeps(book: Book, areas: Sequence[Place]) -> None:
    """Long columns that are worked out from these areas, with their headings, need not be searched for tables."""
    for sheet in (each for each in book.sheets if each.markup.formulas and len(each.kinds) > _LONG_COLUMN):
        free = sheet.is_value & ~sheet.claimed
        for column in np.flatnonzero(free.sum(axis=0) > _LONG_COLUMN).tolist():
            edges = np.flatnonzero(np.diff(free[:, column], prepend=False, append=False)).reshape(-1, 2)
            for start, end in edges[edges[:, 1] - edges[:, 0] > _LONG_COLUMN].tolist():
                if all(rests_on(book, sheet.place(row, column), areas) for row in (start, end - 1)):
                    sheet.claimed[max(start - 1, 0) : end, column] = True
