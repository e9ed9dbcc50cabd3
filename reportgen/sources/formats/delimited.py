"""CSV, TSV and other delimited text.

The csv module reads the first lines, where titles stand, and any block that Polars' stricter and far faster parser
turns down. A row's true address is the line on which it starts.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import zip_longest
from typing import BinaryIO

import numpy as np
import polars as pl

from reportgen.model.finding import Finding, Refused
from reportgen.model.place import Place
from reportgen.model.study import Ints
from reportgen.sources.formats.columns import Table
from reportgen.sources.formats.decoding import TextFile, with_plain_line_ends
from reportgen.sources.formats.ending import check_ending
from reportgen.sources.formats.fields import Fields
from reportgen.sources.formats.grid import Contents
from reportgen.sources.formats.records import Record, Shape, separator_of
from reportgen.sources.limits import MAX_LINE_BYTES, SHEET_COLUMNS
from reportgen.sources.sheet import matching

_SEPARATOR_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*\r?\n', re.IGNORECASE)
_FIELDS_AT_ONCE = 50_000
_TAIL_BYTES = 2**16


def load(stream: BinaryIO, name: str) -> Contents:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        return _Reader(TextFile(stream), name, threads).read()


class _Reader:
    def __init__(self, file: TextFile, name: str, threads: ThreadPoolExecutor) -> None:
        self._file, self._blocks, self._name, self._threads = file, file.blocks(), name, threads
        self._table = Table(file.most_lines)
        self._rows = np.empty(file.most_lines, np.int64)
        self._top = self._height = self._line = 0
        self._typing: list[tuple[slice, Future[Fields]]] = []
        self._proven = np.zeros(SHEET_COLUMNS, np.uint8)
        self._first = next(self._blocks, b"")
        if stated := _SEPARATOR_LINE.match(self._first):
            self._first, self._line = self._first[stated.end() :], 1
        self._separator = stated[1].decode() if stated else separator_of(self._first.decode(errors="replace"))
        self._shape = Shape(name)
        self._is_ended = True

    def read(self) -> Contents:
        self._read_by_record(self._first)
        for block in self._blocks:
            # The last lines show whether the file was cut off, so they are read by record.
            body, tail = _split(block, max(_TAIL_BYTES - self._file.bytes_left, 0))
            self._read_by_record(tail if body and self._read_at_once(body) else block)
        self._put_typed()
        findings = check_ending(self._shape, self._is_ended)
        return Contents([self._table.sheet(self._name, self._rows[: self._height])], findings=findings)

    def _read_at_once(self, block: bytes) -> bool:
        separator, names = self._separator.encode(), [f"c{index}" for index in range(self._shape.usual_fields)]
        has_quotes = b'"' in block
        if b"\0" in block or not names or (has_quotes and separator + b' "' in block):
            return False
        # The heading tells Polars how many fields there are, and keeps it from taking the text for an archive.
        source = self._separator.join(names).encode() + b"\n" + block
        try:
            frame = pl.read_csv(source, separator=self._separator, infer_schema=False, raise_if_empty=False)
        except pl.exceptions.PolarsError:
            return False
        if any(spare.null_count() < len(frame) for spare in frame.get_columns()[self._shape.width :]):
            return False
        lines = np.ones(len(frame), np.int64)
        if has_quotes and len(frame) != block.count(b"\n"):
            if not _is_well_quoted(block, separator):  # Polars lets a stray quote swallow the lines up to the next
                return False
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
            lines += frame.select(breaks).to_series().to_numpy()
            frame = frame.select(pl.all().str.replace_all("\r\n", "\n", literal=True))
        self._add(frame.get_columns(), self._line + np.cumsum(lines) - lines)
        self._line += int(lines.sum())
        return True

    def _read_by_record(self, block: bytes) -> None:
        records = list(self._records(block))
        self._shape.check(records)
        self._table.widen(max((len(record.fields) for record in records), default=0))
        columns = list(zip_longest(*(record.fields for record in records), fillvalue="")) or [("",) * len(records)]
        self._add([pl.Series(each, dtype=pl.String) for each in columns], np.array([each.line for each in records]))

    def _records(self, block: bytes) -> Iterator[Record]:
        """Reads on into the next blocks while a quote is open."""
        waiting, taken = self._lines(block), list[str]()

        def lines() -> Iterator[str]:
            while waiting:
                taken.append(waiting.popleft())
                yield taken[-1]
                if taken and not waiting:
                    waiting.extend(self._lines(next(self._blocks, b"")))

        reader = csv.reader(lines(), delimiter=self._separator, skipinitialspace=True, strict=True)
        while waiting:
            try:
                fields = next(reader)
            except csv.Error as error:
                if len(taken) > 1 or "end of data" in str(error):
                    raise Refused(self._open_quote()) from error
                # Text after a closing quote, as in `"Best" shop`, is part of the field.
                fields = next(csv.reader(taken, delimiter=self._separator, skipinitialspace=True))
            yield Record(self._line, fields)
            self._line, self._is_ended = self._line + len(taken), taken[-1].endswith("\n")
            taken.clear()

    def _lines(self, block: bytes) -> deque[str]:
        if b"\0" in block:
            line = self._line + block.count(b"\n", 0, block.index(b"\0"))
            message = (
                f"The file is damaged or was not copied in full: line {line + 1} holds zero bytes in place of text."
            )
            raise Refused(Finding("damaged", "error", message, "Fetch or export the file again.", self._place(line)))
        return deque(io.StringIO(with_plain_line_ends(block).decode(errors="replace")))

    def _open_quote(self) -> Finding:
        message = f"A quotation mark opens a field on line {self._line + 1} and is not closed where the field ends."
        fix = 'If the file was cut off, fetch it again. Otherwise close the quote, and write a " inside a field as "".'
        return Finding("cut_short", "error", message, fix, self._place(self._line))

    def _place(self, line: int) -> Place:
        return Place(self._name, line, 0, line, 0, self._name)

    def _add(self, columns: Sequence[pl.Series], lines: Ints) -> None:
        """The fields are typed in other threads while the next block is parsed."""
        if not len(lines):
            return
        step = max(_FIELDS_AT_ONCE // len(lines), 1)
        spans = [slice(left, min(left + step, len(columns))) for left in range(0, len(columns), step)]
        typing = [(span, self._threads.submit(_stacked, columns[span])) for span in spans]
        self._put_typed()
        self._typing, self._top = typing, self._height
        self._rows[self._height : self._height + len(lines)] = lines
        self._height += len(lines)

    def _put_typed(self) -> None:
        groups = [(span, future.result()) for span, future in self._typing]
        for span, fields in groups:
            self._proven[span] |= fields.proven
        proven_in_file = int(np.bitwise_or.reduce(self._proven))
        for span, fields in groups:
            self._table.put(self._top, span.start, fields.columns(self._proven[span], proven_in_file, self._separator))


def _stacked(columns: Sequence[pl.Series]) -> Fields:
    return Fields(pl.concat(columns, rechunk=True), len(columns))


def _is_well_quoted(block: bytes, separator: bytes) -> bool:
    mark = rf"\x{ord(separator):02x}"
    fields = rf'^(?:(?:"(?:[^"]|"")*"\r?|[^"\n{mark}]*)[\n{mark}])*$'
    return bool(matching(pl.Series([block]).cast(pl.String), fields)[0])


def _split(block: bytes, tail_bytes: int) -> tuple[bytes, bytes]:
    """Between two lines and, if the quotes are in order, outside any."""
    cut = block.rfind(b"\n", 0, max(len(block) - tail_bytes, 0)) + 1
    is_inside = b'"' in block and block.count(b'"', 0, cut) % 2
    while is_inside and cut:
        earlier = block.rfind(b"\n", 0, cut - 1) + 1
        is_inside, cut = is_inside ^ block.count(b'"', earlier, cut) % 2, earlier
    return block[:cut], block[cut:]
