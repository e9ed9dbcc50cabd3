"""Rewrites a sheet's XML without its long empty stretches, so that a stray far cell costs no memory."""

import re
from collections.abc import Callable, Iterator

from reportgen.model.place import column_letters
from reportgen.reader.formats.grid import keep_near
from reportgen.reader.formats.xlsx_scan import index_of
from reportgen.reader.limits import CellBudget

_TAG = re.compile(rb"<(c|row)(\s[^>]*|/|)>")
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)["']""")
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")

Rename = Callable[[int, int], bytes]


class Squeezed:
    def __init__(self, chunks: Callable[[], Iterator[bytes]], budget: CellBudget) -> None:
        self._chunks = chunks
        filled = 0
        for chunk in self._plain():
            filled += chunk.count(b"</c>")
            budget.check(filled)
        rows: set[int] = set()
        columns: set[int] = set()

        def note(row: int, column: int) -> bytes:
            rows.add(row)
            columns.add(column)
            return b""

        for _ in self._rewritten(note):
            budget.check(len(rows) * len(columns))
        self.kept = keep_near(rows), keep_near(columns)
        self.cells = len(self.kept[0]) * len(self.kept[1])

    def with_true_addresses(self) -> Iterator[bytes]:
        letters = {column: column_letters(column).encode() for column in self.kept[1].tolist()}
        return self._rewritten(lambda row, column: b"%s%d" % (letters[column], row + 1))

    def squeezed(self) -> Iterator[bytes]:
        numbers = {row: position for position, row in enumerate(self.kept[0].tolist(), 1)}
        letters = {column: column_letters(position).encode() for position, column in enumerate(self.kept[1].tolist())}
        return self._rewritten(lambda row, column: b"%s%d" % (letters[column], numbers[row]))

    def _plain(self) -> Iterator[bytes]:
        prefix = None
        for chunk in self._chunks():
            prefix = prefix or _PREFIX.search(chunk, 0, 4096)
            yield chunk.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</") if prefix else chunk

    def _rewritten(self, rename: Rename) -> Iterator[bytes]:
        """Every row and filled cell gets an address as its first attribute; cells with only a format go."""
        row = column = -1

        def rewrite(tag: re.Match[bytes]) -> bytes:
            nonlocal row, column
            name, attributes = tag.groups()
            if reference := _REFERENCE.search(attributes):
                attributes = attributes.replace(reference[0], b"")
            attributes = attributes.replace(b"'", b'"')
            if name == b"row":
                row, column = int(reference[2]) - 1 if reference else row + 1, -1
                return b'<row r="%d"%s>' % (row + 1, attributes)
            row, column = (int(reference[2]) - 1, index_of(reference[1])) if reference else (row, column + 1)
            return b"" if attributes.endswith(b"/") else b'<c r="%s"%s>' % (rename(row, column), attributes)

        return (_TAG.sub(rewrite, chunk) for chunk in self._plain())
