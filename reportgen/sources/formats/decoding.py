"""A text file in any encoding as blocks of whole lines in UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import BinaryIO

import numpy as np

from reportgen.model.finding import Finding, Refused
from reportgen.sources.limits import MAX_LINE_BYTES, MAX_ROWS, require_within

_FIRST_BLOCK_BYTES = 2**16
_BLOCK_BYTES = 2**23
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What Excel saves as "CSV" in each region, and as "CSV (MS-DOS)" and "CSV (Macintosh)" in the West.
_WESTERN = "cp1252"
_LEAST_CONFIDENCE = 0.015  # a lone £ or accent scores less than this in every code page
_CODE_PAGES = [*(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949, 850)), "gb18030", "big5", "mac-roman"]
_BEYOND_ASCII = re.compile(rb"(?<![^,;\t\r\n])[^,;\t\r\n\x80-\xff]*[\x80-\xff][^,;\t\r\n]*")
_LINE_END = re.compile(rb"\r+\n|\r")


class TextFile:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        start, self._size = stream.read(_FIRST_BLOCK_BYTES), stream.seek(0, io.SEEK_END)
        marked = (encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if start.startswith(mark))
        self._encoding = next(marked, "") or (_wide_encoding(start) if b"\0" in start[:64] else "utf-8")
        try:
            self.most_lines = self._count_lines()
        except UnicodeDecodeError as error:
            if self._encoding != "utf-8":
                raise _undecodable(error) from error
            self._encoding = _code_page(error.object)
            try:
                self.most_lines = self._count_lines()
            except UnicodeDecodeError as error:
                raise _undecodable(error) from error

    def _count_lines(self) -> int:
        """Also raises UnicodeDecodeError."""
        lines = 1
        for chunk in self._chunks(is_checked=False):
            codes = np.frombuffer(chunk, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n")))
            if b"\r" in chunk:  # a return alone ends a line too
                lines += int(np.count_nonzero((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n")))) + 1
            require_within("lines", lines - 1, MAX_ROWS)
        return lines

    def _chunks(self, is_checked: bool = True) -> Iterator[bytes]:
        self._stream.seek(0)
        decoder = codecs.getincrementaldecoder(self._encoding)()
        for size in chain([_FIRST_BLOCK_BYTES], repeat(_BLOCK_BYTES)):
            if not (chunk := self._stream.read(size)):
                break
            if self._encoding != "utf-8":
                chunk = decoder.decode(chunk).encode()
            elif not is_checked and (decoder.getstate()[0] or not chunk.isascii()):
                decoder.decode(chunk)
            yield chunk.removeprefix(codecs.BOM_UTF8) if size == _FIRST_BLOCK_BYTES else chunk
        if decoder.getstate()[0] and self._encoding != "utf-8":  # the file stops inside a letter
            yield "\ufffd".encode()

    @property
    def bytes_left(self) -> int:
        return self._size - self._stream.tell()

    def blocks(self) -> Iterator[bytes]:
        """The first is small. Only the last may lack its line end."""
        rest, has_odd_ends = b"", None
        for chunk in self._chunks():
            if has_odd_ends is None:
                has_odd_ends = bool(re.search(rb"\r[^\n]", chunk))
            # A return at the very end may be the first half of a line end.
            if not (end := chunk.rfind(b"\n") + 1 or chunk.rstrip(b"\r").rfind(b"\r") + 1):
                rest += chunk
                require_within("bytes in one line", len(rest), MAX_LINE_BYTES)
                continue
            block, rest = b"".join((rest, memoryview(chunk)[:end])), chunk[end:]
            yield with_plain_line_ends(block) if has_odd_ends else block
        if rest := rest.removesuffix(b"\x1a"):  # the mark with which DOS ends a file
            yield with_plain_line_ends(rest)


def with_plain_line_ends(text: bytes) -> bytes:
    return _LINE_END.sub(b"\n", text)


def _wide_encoding(start: bytes) -> str:
    import chardet

    return (
        chardet.detect(start, include_encodings=["utf-8", "utf-16-le", "utf-16-be"], no_match_encoding="utf-8")[
            "encoding"
        ]
        or "utf-8"
    )


def _code_page(text: bytes) -> str:
    """Only fields with letters beyond ASCII are shown to chardet, since a table's digits would drown them."""
    import chardet

    fields = b" ".join(dict.fromkeys(_BEYOND_ASCII.findall(text)))
    found = chardet.detect(fields, include_encodings=_CODE_PAGES)
    return (found["confidence"] >= _LEAST_CONFIDENCE and found["encoding"]) or _WESTERN


def _undecodable(error: UnicodeDecodeError) -> Refused:
    message = f"The file is not text in any one encoding: parts of it are not {error.encoding}."
    return Refused(
        Finding("damaged", "error", message, 'Export it again, or open it in Excel and save it as "CSV UTF-8".')
    )
