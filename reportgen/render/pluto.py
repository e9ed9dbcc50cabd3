"""Printing and drawing with PlutoPrint, whose wheels bring all that it needs."""

from __future__ import annotations

import io
from datetime import datetime
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

from reportgen.render import fonts

if TYPE_CHECKING:
    from plutoprint import Book

# Cairo draws a character that no font has as a box, which its table of characters gives as U+FFFD.
_BOX = b"> <fffd>"
_MOST_MISSING = 12


@cache
def loads() -> bool:
    try:
        import plutoprint  # noqa: F401
    except ImportError:  # It is installed only where it has a wheel.
        return False
    return True


def pdf_of(html: str, date: datetime) -> tuple[bytes, str]:
    """The PDF, and the first few characters that no font can draw."""
    import plutoprint

    book = _laid_out(html, fonts.own_font_css(_printed))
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

    style = f"body {{ margin: 0 }} svg {{ display: block; width: {width}px; height: {height}px }}"
    book = _laid_out(svg, style + fonts.own_font_css(_printed))
    canvas, png = plutoprint.ImageCanvas(width, height), io.BytesIO()
    canvas.clear_surface(1, 1, 1)
    book.render_document(canvas)
    canvas.write_to_png_stream(png)
    return png.getvalue()


def _laid_out(html: str, style: str) -> Book:
    import plutoprint

    class OwnFontOnly(plutoprint.ResourceFetcher):
        """`data:` addresses never come here."""

        def fetch_url(self, url: str) -> plutoprint.ResourceData:
            name = url.rpartition("/")[2]
            return plutoprint.ResourceData((fonts.FOLDER / name).read_bytes() if name in fonts.WEIGHTS else b"")

    book = plutoprint.Book()
    book.custom_resource_fetcher = OwnFontOnly()
    book.load_html(html, user_style=style)
    return book


def _pdf(book: Book) -> bytes:
    pdf = io.BytesIO()
    book.write_to_pdf_stream(pdf)
    return pdf.getvalue()


def _has_boxes(pdf: bytes) -> bool:
    return any(_BOX in part for part in fonts.inflated(pdf))


def _is_box(character: str) -> bool:
    return _has_boxes(_pdf(_laid_out(fonts.SAMPLE + character, fonts.own_font_css(_printed))))


def _printed(html: str) -> bytes:
    return _pdf(_laid_out(html, ""))
