"""Writes a sheet's rows as XML, a column at a time, into a workbook that XlsxWriter made.

No library writes a million rows both fast and without changing some values, so this one module does.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl

from reportgen.model.column import Column, Kind
from reportgen.model.place import column_letters
from reportgen.render.workbook.book import LONGEST_LITERAL, LONGEST_TEXT
from reportgen.sources.deflate import fast_zlib

ROW = pl.col("row")  # the row's number, as text
_CELLS_PER_BLOCK = 250_000
_STORED_ERRORS = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"]
# ECMA-376 part 1, 22.9.2.19: what XML cannot hold is written _xHHHH_, and that pattern itself is escaped.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_ESCAPES |= {chr(code): f"_x{code:04X}_" for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"}
_NEEDS_CARE = r"[&<>\x00-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_|^\s|\s$"
# A longer part needs ZIP64, and Excel has refused files with Python's.
LONGEST_PART = zipfile.ZIP64_LIMIT - 1

# Pieces of XML. A function gives the piece for a block of rows.
Parts = list[pl.Expr | str | Callable[[slice], pl.Series]]
Values = Callable[[slice], pl.Series]


class TooLong(Exception):
    """The rows do not fit a sheet's part."""


def escaped(texts: pl.Series) -> pl.Series:
    texts = texts.str.slice(0, LONGEST_TEXT).str.replace_all(r"_(x[0-9A-Fa-f]{4})", "_x005F_${1}")
    return texts.str.replace_many(list(_ESCAPES), list(_ESCAPES.values()))


# One column: the parts that follow `<c r="A2"` for a block of rows. A null part skips the cell.
Cells = Callable[[slice], Parts]


def literal(values: Values) -> Values:
    """Texts as a formula holds them."""
    return lambda block: '"' + escaped(values(block).str.slice(0, LONGEST_LITERAL)).str.replace_all('"', '""') + '"'


def _value(series: pl.Series) -> pl.Expr:
    return pl.lit(series).cast(pl.String)


def numbers(values: Values, style: int, formula: Parts | None = None, gives_blanks: bool = False) -> Cells:
    """A blank leaves the cell out, unless its formula is one that `gives_blanks` itself."""

    def xml(block: slice) -> Parts:
        saved, attributes = _value(values(block)), f' s="{style}"' if style else ""
        if not (formula and gives_blanks):
            return [*_with_formula(f"{attributes}>", formula), "<v>", saved, "</v></c>"]
        kind = pl.when(saved.is_null()).then(pl.lit(' t="str"')).otherwise(pl.lit(""))
        return [kind, *_with_formula(f"{attributes}>", formula), "<v>", saved.fill_null(""), "</v></c>"]

    return xml


def texts(values: Values, formula: Parts | None = None) -> Cells:
    if formula:
        return lambda block: [*_with_formula(' t="str">', formula), "<v>", pl.lit(escaped(values(block))), "</v></c>"]
    return lambda block: _inline(values(block))


def _inline(texts: pl.Series) -> Parts:
    if not texts.str.contains(_NEEDS_CARE).any() and not (texts.str.len_bytes() > LONGEST_TEXT).any():
        return [' t="inlineStr"><is><t>', pl.lit(texts), "</t></is></c>"]
    return [' t="inlineStr"><is><t xml:space="preserve">', pl.lit(escaped(texts)), "</t></is></c>"]


def _with_formula(opening: str, formula: Parts | None) -> Parts:
    return [opening, "<f>", *formula, "</f>"] if formula else [opening]


def as_given(column: Column, number_style: int, date_style: int) -> Cells:
    """A column of the user's, each cell of the kind that it was."""
    is_duration = "[" in re.sub(r"\[(?![hms]+])[^]]*]", "", column.number_format or "")

    def of_kind(kind: int, part: Column) -> Parts:
        if kind == Kind.TEXT:
            return _inline(part.texts)
        if kind == Kind.ERROR:
            stored = (
                pl.when(pl.lit(part.texts).is_in(_STORED_ERRORS)).then(pl.lit(part.texts)).otherwise(pl.lit("#VALUE!"))
            )
            return [' t="e"><v>', stored, "</v></c>"]
        values = part.numbers * (part.kinds == kind)
        if kind == Kind.DATE and not is_duration:
            # Excel counts a 29 February 1900 that never was, so the days before it are numbered one lower.
            values = values - ((values >= 2) & (values < 61))
        is_whole = bool((np.abs(values) < 2**53).all() and (values == np.rint(values)).all())
        style = {Kind.NUMBER: number_style, Kind.DATE: date_style}.get(Kind(kind), 0)
        opening = ' t="b"' if kind == Kind.BOOLEAN else f' s="{style}"' if style else ""
        return [f"{opening}><v>", _value(pl.Series(values.astype(np.int64) if is_whole else values)), "</v></c>"]

    def xml(block: slice) -> Parts:
        part = column.take(block)
        present = np.flatnonzero(np.bincount(part.kinds)).tolist()
        kinds = [kind for kind in present if kind not in (Kind.EMPTY, Kind.UNSAVED)]
        if len(present) == len(kinds) == 1:
            return of_kind(kinds[0], part)
        each = [
            pl.when(pl.lit(pl.Series(part.kinds == kind))).then(_joined(of_kind(kind, part), block)) for kind in kinds
        ]
        return [pl.coalesce([*each, pl.lit(None, pl.String)])]

    return xml


def _joined(parts: Parts, block: slice) -> pl.Expr:
    merged: list[pl.Expr | str] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part if isinstance(part, str | pl.Expr) else pl.lit(part(block)))
    return pl.concat_str([pl.lit(part) if isinstance(part, str) else part for part in merged])


def _blocks(columns: Sequence[Cells], count: int) -> Iterator[bytes]:
    size = max(_CELLS_PER_BLOCK // len(columns), 1)
    for start in range(0, count, size):
        block = slice(start, min(start + size, count))
        rows = pl.DataFrame({"row": pl.int_range(block.start + 2, block.stop + 2, eager=True).cast(pl.String)})
        cells = [
            _joined([f'<c r="{column_letters(index)}', ROW, '"', *column(block)], block).alias(str(index))
            for index, column in enumerate(columns)
        ]
        frame = rows.select(
            _joined(['<row r="', ROW, '">'], block).alias("start"), *cells, pl.lit("</row>").alias("end")
        )
        text = io.BytesIO()
        # The CSV writer joins the cells on all cores; the spaces that it puts between them mean nothing in XML.
        frame.write_csv(text, include_header=False, separator=" ", quote_style="never", line_terminator="\n")
        yield text.getvalue()


def with_rows(workbook: bytes, sheets: Mapping[str, tuple[Sequence[Cells], int]], result: BinaryIO) -> None:
    """Writes the workbook with rows under the headings of some sheets: for each one's part, its columns and length."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(result, "w") as target:
        for info in source.infolist():
            if info.filename not in sheets:
                target.writestr(info, source.read(info), zipfile.ZIP_DEFLATED)
                continue
            columns, count = sheets[info.filename]
            head, tail = source.read(info).split(b"</sheetData>")
            head = re.sub(rb'(<dimension ref="A1:[A-Z]+)1"', rb'\g<1>%d"' % (count + 1), head)
            info.compress_type = zipfile.ZIP_DEFLATED
            with target.open(info, "w") as stream, ThreadPoolExecutor(1) as background:
                # zipfile has no option for another deflater, and ISA-L's is four times as fast as zlib's.
                stream._compressor = fast_zlib.compressobj(1, wbits=-15)  # type: ignore[attr-defined]
                writing, length = background.submit(stream.write, head), len(head)
                for block in chain(_blocks(columns, count), [b"</sheetData>" + tail]):
                    writing.result()
                    if (length := length + len(block)) > LONGEST_PART:
                        raise TooLong
                    writing = background.submit(stream.write, block)
                writing.result()
