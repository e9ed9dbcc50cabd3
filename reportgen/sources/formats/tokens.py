"""The formulas of .xls and .xlsb files, which are stored as tokens in reverse Polish order, as text.

See [MS-XLS] 2.5.198 and [MS-XLSB] 2.5.97. xlrd's own decompiler drops brackets, and so changes what a formula means.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xlrd import error_text_from_code
from xlrd.formula import func_defs

from reportgen.model.place import column_letters, quoted_sheet
from reportgen.sources.sheet import Address

UNREADABLE = "=UNREADABLE()"  # no such function exists, so only the cell's saved value can serve
SHARED = b"\x01"  # the first token of a cell whose formula is stored with another cell
_BINARY = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 0x03))
_UNARY = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_MISSING, _TEXT, _ATTRIBUTE, _ERROR, _BOOLEAN, _INTEGER, _NUMBER = 0x16, 0x17, 0x19, 0x1C, 0x1D, 0x1E, 0x1F
_FUNCTION, _FUNCTION_OF_ANY, _NAME = 0x21, 0x22, 0x23
_CELL, _RANGE, _NEAR_CELL, _NEAR_RANGE, _FAR_CELL, _FAR_RANGE = 0x24, 0x25, 0x2C, 0x2D, 0x3A, 0x3B
_HINT_BYTES = {0x26: 6, 0x27: 6, 0x28: 6, 0x29: 2}
_CHOOSE, _SUM = 0x04, 0x10
_COLUMN_MOVES, _ROW_MOVES = 0x4000, 0x8000
_NAMED_BY_FIRST_ARGUMENT = 255
_FUNCTIONS: dict[int, tuple[str, int]] = {number: about[:2] for number, about in func_defs.items()} | {
    449: ("EDATE", 2),
    450: ("EOMONTH", 2),
    451: ("YEARFRAC", 2),
    480: ("IFERROR", 2),
    481: ("COUNTIFS", 2),
    482: ("SUMIFS", 3),
    483: ("AVERAGEIF", 2),
    484: ("AVERAGEIFS", 3),
}


@dataclass(frozen=True)
class Decoder:
    is_xlsb: bool
    sheets: Sequence[str | None]  # by the number that references give them; None for one in another file
    names: Sequence[str]

    def text(self, tokens: bytes, at: Address = (0, 0), is_shared: bool = False) -> str:
        try:
            (text,) = _Decoding(self, tokens, at, is_shared).stack()
        except (LookupError, ValueError, struct.error):
            return UNREADABLE
        return f"={text}"


class Formulas(Mapping[Address, str]):
    """One sheet's formulas, decoded when they are asked for."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.tokens: dict[Address, bytes] = {}
        self.shares: dict[Address, Address] = {}
        self.shared: dict[Address, bytes] = {}

    def __getitem__(self, at: Address) -> str:
        if at in self.shares:
            return self._decoder.text(self.shared.get(self.shares[at], b""), at, is_shared=True)
        return self._decoder.text(self.tokens[at], at)

    def __iter__(self) -> Iterator[Address]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)


class _Decoding:
    def __init__(self, book: Decoder, tokens: bytes, at: Address, is_shared: bool) -> None:
        self._book, self._tokens, self._at, self._is_shared = book, tokens, at, is_shared
        self._position = 0
        self._stack: list[str] = []

    def stack(self) -> list[str]:
        while self._position < len(self._tokens):
            (token,) = self._read("B")
            # Two bits of an operand say whether its value or its place is wanted, which the text does not show.
            token = token if token < 0x20 else token & 0x1F | 0x20
            if token in _HINT_BYTES:
                self._position += _HINT_BYTES[token]
            elif token == _ATTRIBUTE:
                self._attribute()
            else:
                self._stack.append(self._term(token))
        return self._stack

    def _read(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._tokens, self._position)
        self._position += struct.calcsize(f"<{layout}")
        return values

    def _popped(self, count: int) -> list[str]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _attribute(self) -> None:
        kind, count = self._read("BH")
        if kind & _CHOOSE:
            self._position += 2 * (count + 1)
        elif kind & _SUM:
            self._stack.append(f"SUM({self._stack.pop()})")

    def _term(self, token: int) -> str:
        if token in _BINARY:
            return _BINARY[token].join(self._popped(2))
        if token in _UNARY:
            return _UNARY[token].format(self._stack.pop())
        if token in (_FUNCTION, _FUNCTION_OF_ANY):
            return self._call(self._read("B")[0] if token == _FUNCTION_OF_ANY else None)
        if token == _NAME:
            return self._book.names[int(self._read("I")[0]) - 1]
        if token in (_CELL, _RANGE, _NEAR_CELL, _NEAR_RANGE):
            return self._reference(token in (_RANGE, _NEAR_RANGE), token in (_NEAR_CELL, _NEAR_RANGE))
        if token in (_FAR_CELL, _FAR_RANGE) and (sheet := self._book.sheets[self._read("H")[0]]):
            return f"{quoted_sheet(sheet)}!{self._reference(token == _FAR_RANGE, self._is_shared)}"
        return self._constant(token)

    def _constant(self, token: int) -> str:
        if token == _TEXT:
            length, is_wide = (*self._read("H"), True) if self._book.is_xlsb else self._read("BB")
            (letters,) = self._read(f"{length * (2 if is_wide else 1)}s")
            text: str = letters.decode("utf-16-le" if is_wide else "latin-1")
            return '"' + text.replace('"', '""') + '"'
        if token in (_INTEGER, _NUMBER):
            return repr(self._read("H" if token == _INTEGER else "d")[0]).removesuffix(".0")
        if token == _BOOLEAN:
            return "TRUE" if self._read("B")[0] else "FALSE"
        if token == _ERROR:
            return str(error_text_from_code[self._read("B")[0]])
        return {_MISSING: ""}[token]

    def _call(self, count: int | None) -> str:
        (number,) = self._read("H")
        if number == _NAMED_BY_FIRST_ARGUMENT:
            name, *arguments = self._popped(count or 0)
            name = name.removeprefix("_xlfn.")  # marks a function that is newer than the format
        else:
            name, fewest = _FUNCTIONS[number]
            arguments = self._popped(fewest if count is None else count)
        return f"{name}({','.join(arguments)})"

    def _reference(self, is_range: bool, is_offset: bool) -> str:
        ends = 2 if is_range else 1
        row_layout, height, width = ("I", 2**20, 2**14) if self._book.is_xlsb else ("H", 2**16, 2**8)
        rows, columns = self._read(row_layout * ends), self._read("H" * ends)
        down, right = self._at if is_offset else (0, 0)
        cells = []
        for row, column in zip(rows, columns, strict=True):
            row_moves, column_moves = bool(column & _ROW_MOVES), bool(column & _COLUMN_MOVES)
            letters, number = column_letters((column + right * column_moves) % width), (row + down * row_moves) % height
            cells.append(f"{'' if column_moves else '$'}{letters}{'' if row_moves else '$'}{number + 1}")
        return ":".join(cells)
