"""The formula and the number format of any cell, found in the sheet's XML when they are asked for."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice

from reportgen.model.place import Place, column_index, column_letters
from reportgen.sources.copying import Run, moved, runs_by_column
from reportgen.sources.sheet import Address, is_percent_format

ADDRESS = rb'<c r="([A-Z]{1,3})(\d+)"'
_STYLED = re.compile(ADDRESS + rb'[^>]*? s="(\d+)"')
_FORMULA = re.compile(ADDRESS + rb"[^>]*>\s*<f(\s[^>]*?|)(?:/>|>([^<]*))")
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)""")
_KEPT_CHUNKS = 3
_PARSED_CHUNKS = 64


@cache
def index_of(letters: bytes) -> int:
    return column_index(letters.decode())


def address(letters: bytes, row: bytes) -> Address:
    return int(row) - 1, index_of(letters)


class SheetXml:
    """A sheet's XML in chunks of whole rows. Only the last are held, and the others are unzipped again when needed."""

    def __init__(self, chunks: Callable[[], Iterator[bytes]]) -> None:
        self._chunks = chunks
        self._last_rows: list[int] = []
        self._tail: dict[int, bytes] = {}
        self._stream: Iterator[bytes] = iter(())
        self._next: int | None = None

    def __iter__(self) -> Iterator[bytes]:
        return filter(None, self._chunks())

    def __len__(self) -> int:
        return len(self._last_rows)

    def note(self, chunk: bytes, last_row: int) -> None:
        self._tail[len(self)] = chunk
        self._tail.pop(len(self) - _KEPT_CHUNKS, None)
        self._last_rows.append(last_row)

    def index_of_row(self, row: int) -> int:
        return min(bisect_left(self._last_rows, row), len(self) - 1)

    def rows_in(self, index: int) -> range:
        return range(self._last_rows[index - 1] + 1 if index else 0, self._last_rows[index] + 1)

    def chunk(self, index: int) -> bytes:
        if index in self._tail:
            return self._tail[index]
        if self._next is None or self._next > index:
            self._stream, self._next = iter(self), 0
        skipped, self._next = index - self._next, index + 1
        return next(islice(self._stream, skipped, None))


class _ByChunk(Mapping[Address, str]):
    def __init__(self, xml: SheetXml) -> None:
        self._xml = xml
        self._in_chunk = lru_cache(_PARSED_CHUNKS)(self._parse)

    def _parse(self, index: int) -> Mapping[Address, str]:
        raise NotImplementedError

    def __getitem__(self, at: Address) -> str:
        return self._in_chunk(self._xml.index_of_row(at[0]))[at]

    def __iter__(self) -> Iterator[Address]:
        return (at for index in range(len(self._xml)) for at in self._in_chunk(index))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Formats(_ByChunk):
    def __init__(self, xml: SheetXml, by_style: Mapping[bytes, str]) -> None:
        super().__init__(xml)
        self._by_style = by_style

    def _parse(self, index: int) -> Mapping[Address, str]:
        codes = self._by_style
        styled = _STYLED.findall(self._xml.chunk(index)) if codes else ()
        return {address(letters, row): codes[style] for letters, row, style in styled if style in codes}

    def percent_rows(self, column: int) -> list[int]:
        styles = b"|".join(style for style, code in self._by_style.items() if is_percent_format(code))
        styled = re.compile(rb'<c r="%s(\d+)"[^>]*? s="(?:%s)"' % (column_letters(column).encode(), styles))
        return [int(row) - 1 for chunk in (self._xml if styles else ()) for row in styled.findall(chunk)]


class Formulas(_ByChunk):
    """ECMA-376 part 1, 18.3.1.40. A formula that is filled down is stored once, and so is one that fills a range."""

    def __init__(self, xml: SheetXml) -> None:
        super().__init__(xml)
        self._with_formulas: set[int] = set()
        self._arrays: list[tuple[Place, str]] = []

    def note(self, index: int, chunk: bytes) -> None:
        self._with_formulas.add(index)
        if b'"array"' not in chunk and b'"dataTable"' not in chunk:
            return
        for _, _, attributes, text in _FORMULA.findall(chunk):
            about = attributes_in(attributes) if b"ref=" in attributes else {}
            if about.get("t") == "dataTable":
                text = f"TABLE({about.get('r1', '')},{about.get('r2', '')})".encode()
            elif about.get("t") != "array" or ":" not in about["ref"]:
                continue
            if place := Place.parse(about["ref"]):
                self._arrays.append((place, _unescaped(text)))

    def _parse(self, index: int) -> Mapping[Address, str]:
        """A cell that shares another's formula gets the number of its group."""
        found = _FORMULA.findall(self._xml.chunk(index)) if index in self._with_formulas else ()
        formulas = {
            address(letters, row): "=" + _unescaped(text) if text else attributes_in(attributes).get("si", "")
            for letters, row, attributes, text in found
        }
        rows = self._xml.rows_in(index)
        for place, text in self._arrays:
            for row in range(max(place.top, rows.start), min(place.bottom + 1, rows.stop)):
                for column in range(place.left, place.right + 1):
                    formulas[row, column] = f"=INDEX({text},{row - place.top + 1},{column - place.left + 1})"
        return formulas

    def __getitem__(self, at: Address) -> str:
        formula = super().__getitem__(at)
        if formula.startswith("="):
            return formula
        (row, column), shared = self._shared.get(formula, (at, "#REF!"))
        return "=" + moved(shared, at[0] - row, at[1] - column)

    def __bool__(self) -> bool:
        return bool(self._with_formulas)

    def runs(self) -> dict[int, list[Run]]:
        stored = (each for index in range(len(self._xml)) for each in self._in_chunk(index).items())
        return runs_by_column(sorted(stored) if self._arrays else stored, self.__getitem__)

    @cached_property
    def _shared(self) -> dict[str, tuple[Address, str]]:
        first = re.compile(rb"<f\s([^>]*\bref=[^>]*)(?<!/)>([^<]+)")
        shared = {}
        for chunk in map(self._xml.chunk, sorted(self._with_formulas)):
            for formula in first.finditer(chunk):
                group = attributes_in(formula[1]).get("si")
                if group and (cell := _FORMULA.match(chunk, chunk.rfind(b"<c ", 0, formula.start()))):
                    shared[group] = address(cell[1], cell[2]), _unescaped(formula[2])
        return shared


@lru_cache(1024)
def attributes_in(text: bytes) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(text.decode()))


def _unescaped(text: bytes) -> str:
    plain = text.decode(errors="replace").replace("&gt;", ">").replace("&lt;", "<").replace("&quot;", '"')
    return html.unescape(plain) if "&#" in plain or "&apos;" in plain else plain.replace("&amp;", "&")
