"""Rewrites a sheet's XML without its long empty stretches, so that a stray far cell costs no memory."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from reportgen.model.place import column_letters
from reportgen.sources.formats.grid import keep_near
from reportgen.sources.formats.xlsx_cells import index_of
from reportgen.sources.limits import CellBudget

_TAG = re.compile(rb"<(c|row)(\s[^>]*|/|)>")
_UNUSUAL_TAG = re.compile(rb'<(?:c|row)(?! r=")[\s>/]')
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)["']""")
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


class Squeezed:
    def __init__(self, chunks: Callable[[], Iterator[bytes]], budget: CellBudget) -> None:
        self._chunks = chunks
        filled, self._is_unusual = 0, False
        for chunk in self._without_prefixes():
            filled += chunk.count(b"</c>")
            budget.check(filled)
            self._is_unusual = self._is_unusual or bool(_UNUSUAL_TAG.search(chunk))
        rows: set[int] = set()
        columns: set[int] = set()
        self._corners = []  # each chunk's last row and last column
        for chunk in self.with_true_addresses():
            cells = _FILLED.findall(chunk)
            own_rows = {int(row) - 1 for row in {row for _, row in cells}}
            own_columns = set(map(index_of, {letters for letters, _ in cells}))
            self._corners.append((max(own_rows, default=-1), max(own_columns, default=-1)))
            rows |= own_rows
            columns |= own_columns
            budget.check(len(rows) * len(columns))
        # With the first row and column kept, a table near the corner keeps its addresses and needs no rewriting.
        self.kept = keep_near(rows | {0}), keep_near(columns | {0})
        self.cells = len(self.kept[0]) * len(self.kept[1])

    def squeezed(self) -> Iterator[bytes]:
        unmoved_rows, unmoved_columns = (int((kept == np.arange(len(kept))).sum()) for kept in self.kept)
        numbers = {row: position for position, row in enumerate(self.kept[0].tolist(), 1)}
        letters = {column: column_letters(position).encode() for position, column in enumerate(self.kept[1].tolist())}

        def moved(cell: re.Match[bytes]) -> bytes:
            rest = cell.string[cell.end(2) : cell.end()]
            return b'<c r="%s%d%s' % (letters[index_of(cell[1])], numbers[int(cell[2]) - 1], rest)

        for chunk, (row, column) in zip(self.with_true_addresses(), self._corners, strict=True):
            yield chunk if row < unmoved_rows and column < unmoved_columns else _FILLED.sub(moved, chunk)

    def with_true_addresses(self) -> Iterator[bytes]:
        """Every row and cell has its address as its first attribute."""
        row = column = -1

        def addressed(tag: re.Match[bytes]) -> bytes:
            nonlocal row, column
            name, attributes = tag.groups()
            if reference := _REFERENCE.search(attributes):
                attributes = attributes.replace(reference[0], b"")
            attributes = attributes.replace(b"'", b'"')
            if name == b"row":
                row, column = int(reference[2]) - 1 if reference else row + 1, -1
                return b'<row r="%d"%s>' % (row + 1, attributes)
            row, column = (int(reference[2]) - 1, index_of(reference[1])) if reference else (row, column + 1)
            return b'<c r="%s%d"%s>' % (column_letters(column).encode(), row + 1, attributes)

        return (_TAG.sub(addressed, chunk) if self._is_unusual else chunk for chunk in self._without_prefixes())

    def _without_prefixes(self) -> Iterator[bytes]:
        prefix = None
        for chunk in self._chunks():
            prefix = prefix or _PREFIX.search(chunk, 0, 4096)
            yield chunk.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</") if prefix else chunk
