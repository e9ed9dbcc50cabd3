"""Printing with WeasyPrint, which needs the Pango library from the system."""

import io
import logging
import os
import re
import warnings
from contextlib import redirect_stdout
from datetime import datetime
from functools import cache

from reportgen.render import fonts

_MISSING_GLYPH = re.compile(r"U\+([0-9A-F]{4,6})")


@cache
def loads() -> bool:
    try:
        # Without Pango, the import prints a banner to standard output and raises OSError.
        with redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.filterwarnings("error", ".*Expect ugly output")  # There is no font at all, and Pango would crash.
            import weasyprint  # noqa: F401
    except (OSError, ImportError, UserWarning):
        return False
    return True


def pdf_of(html: str, date: datetime) -> tuple[bytes, str]:
    """The PDF, and the characters that no font can draw."""
    own_font, log = fonts.own_font_css(_printed), io.StringIO()
    logger, handler = logging.getLogger("weasyprint"), logging.StreamHandler(log)
    logger.addHandler(handler)
    # fontTools stamps the fonts that it subsets with this time, or else with the clock's.
    set_by_user = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = str(int(date.timestamp()))
    try:
        pdf = _printed(html, own_font)
    finally:
        logger.removeHandler(handler)
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if set_by_user is None else {"SOURCE_DATE_EPOCH": set_by_user})
    codes = (code for line in log.getvalue().splitlines() if ".notdef" in line for code in _MISSING_GLYPH.findall(line))
    return pdf, "".join(dict.fromkeys(chr(int(code, 16)) for code in codes))


def _printed(html: str, own_font: str = "") -> bytes:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher

    known_fonts = FontConfiguration()
    style = CSS(string=own_font, url_fetcher=URLFetcher(allowed_protocols=("file",)), font_config=known_fonts)
    page = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols=("data",)))
    pdf: bytes = page.write_pdf(stylesheets=[style], font_config=known_fonts)
    return pdf
