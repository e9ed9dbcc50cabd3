"""The font that comes with reportgen. The memo is fitted to Arial's widths, which a small Linux has no font of."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

FOLDER = Path(str(files("reportgen.templates"))) / "fonts"
WEIGHTS = {"LiberationSans-Regular.ttf": 400, "LiberationSans-Bold.ttf": 700}
SAMPLE = "<p style=\"font-family: 'Liberation Sans', Arial, Helvetica\">"
_FITTING_FONT = re.compile(rb"/FontName ?/\S*(Liberation|Arial|Helvetica)")
_STREAM = re.compile(rb"\nstream\r?\n(.*?)endstream", re.DOTALL)


@cache
def own_font_css(printed: Callable[[str], bytes]) -> str:
    """A style sheet that brings the font, unless this printer finds one of those widths on the machine."""
    if any(map(_FITTING_FONT.search, inflated(printed(SAMPLE + "a")))):
        return ""
    return "".join(
        f'@font-face {{ font-family: "Liberation Sans"; font-weight: {weight}; '
        f'src: url("{(FOLDER / name).as_uri()}") }}'
        for name, weight in WEIGHTS.items()
    )


def inflated(pdf: bytes) -> Iterator[bytes]:
    """A PDF, and then each of its packed parts."""
    yield pdf
    for stream in _STREAM.findall(pdf):
        with suppress(zlib.error):  # A JPEG is not deflated.
            yield zlib.decompress(stream)
