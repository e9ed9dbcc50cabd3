"""Printing and drawing with PlutoPrint, whose wheels bring all that it needs but fonts."""

from __future__ import annotations

import base64
import io
import re
import zlib
from contextlib import suppress
from datetime import datetime
from functools import cache
from html import unescape
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plutoprint import Book

_STREAM = re.compile(rb"\nstream\r?\n(.*?)endstream", re.DOTALL)
# Cairo draws a character that no font has as a box, which its table of characters gives as U+FFFD.
_BOX = b"> <fffd>"
_MOST_MISSING = 12
_SPARE_FONTS = {"LiberationSans-Regular.ttf": 400, "LiberationSans-Bold.ttf": 700}


@cache
def loads() -> bool:
    try:
        import plutoprint  # noqa: F401
    except ImportError:  # There is no wheel for Intel Macs.
        return False
    return True


def pdf_of(html: str, date: datetime) -> tuple[bytes, str]:
    """The PDF, and the first few characters that no font can draw."""
    import plutoprint

    book = _laid_out(html, _spare_font())
    book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, f"{date:%Y-%m-%dT%H:%M:%S}")
    pdf, missing = _pdf(book), ""
    if _has_boxes(pdf):
        for character in dict.fromkeys(unescape(html)):
            if len(missing) < _MOST_MISSING and not character.isascii() and _is_box(character):
                missing += character
    return pdf, missing


def png_of(svg: str, width: int, height: int) -> bytes:
    """A picture of so many pixels."""
    import plutoprint

    book = _new_book()
    style = f"body {{ margin: 0 }} svg {{ display: block; width: {width}px; height: {height}px }}"
    book.load_html(svg, user_style=style + _spare_font())
    canvas, png = plutoprint.ImageCanvas(width, height), io.BytesIO()
    canvas.clear_surface(1, 1, 1)
    book.render_document(canvas)
    canvas.write_to_png_stream(png)
    return png.getvalue()


def _new_book() -> Book:
    import plutoprint

    class FetchNothing(plutoprint.ResourceFetcher):
        """`data:` addresses never come here."""

        def fetch_url(self, url: str) -> plutoprint.ResourceData:
            return plutoprint.ResourceData(b"")

    book = plutoprint.Book()
    book.custom_resource_fetcher = FetchNothing()
    return book


def _laid_out(html: str, style: str = "") -> Book:
    book = _new_book()
    book.load_html(html, user_style=style)
    return book


def _pdf(book: Book) -> bytes:
    pdf = io.BytesIO()
    book.write_to_pdf_stream(pdf)
    return pdf.getvalue()


def _has_boxes(pdf: bytes) -> bool:
    for stream in _STREAM.findall(pdf):
        with suppress(zlib.error):  # A JPEG is not deflated.
            if _BOX in zlib.decompress(stream):
                return True
    return False


def _is_box(character: str) -> bool:
    return _has_boxes(_pdf(_laid_out(f'<p style="font-family: sans-serif">{character}', _spare_font())))


@cache
def _spare_font() -> str:
    """A style sheet that brings a font, on a machine that has none: every page would be blank there."""
    if b"/Font" in _pdf(_laid_out("a")):
        return ""
    faces = []
    for name, weight in _SPARE_FONTS.items():
        font = base64.b64encode((files("reportgen.templates") / "fonts" / name).read_bytes()).decode()
        source = f"font-weight: {weight}; src: url(data:font/ttf;base64,{font})"
        faces += [f'@font-face {{ font-family: "{family}"; {source} }}' for family in ("Liberation Sans", "sans-serif")]
    return "".join(faces)
