"""Charts and logos. Word draws an SVG as lines, and programs that cannot are given a PNG of it."""

import base64
import io
import re
from html import escape
from itertools import count
from urllib.parse import unquote_to_bytes

from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.parts.document import DocumentPart
from docx.shared import Emu
from lxml import etree

from reportgen.render import pluto
from reportgen.render.word.look import Look
from reportgen.render.word.markup import Element, classes, node

_SVG_TYPE = "image/svg+xml"
_INLINE_SVG = re.compile(r"(?<!,)<svg\b.*?</svg>", re.DOTALL)  # After a comma, it is inside a data: address.
_SVG_EXTENSION = "{96DAC541-7B7A-43D3-8B79-37D633B846F1}"
_SVG_BLIP = "{http://schemas.microsoft.com/office/drawing/2016/SVG/main}svgBlip"
_DAMAGED = (
    InvalidImageStreamError,
    UnexpectedEndOfFileError,
    UnrecognizedImageError,
    ValueError,
    ZeroDivisionError,
    etree.XMLSyntaxError,
)
_CHART_UNITS_ACROSS = 700  # A chart so wide fills the page's text.
_LOGO_BOX = 1940, 560  # twips
_TWIPS_PER_PIXEL, _EMUS_PER_TWIP = 15, 635
_TWIPS_PER_DOT = 1440 / 180  # 180 dots an inch are sharp on a screen, and packing more is slow.
_BLANK_PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mP4DwABAQEAHLCMmQAAAABJRU5ErkJggg=="
)


def with_charts_as_images(body: str) -> str:
    """An HTML parser would put the names in an SVG into lower case, which spoils them."""

    def image(svg: re.Match[str]) -> str:
        label = _parsed(svg[0].encode()).get("aria-label", "")
        data = base64.b64encode(svg[0].encode()).decode()
        return f'<div><img class="chart" alt="{escape(label)}" src="data:{_SVG_TYPE};base64,{data}"></div>'

    return _INLINE_SVG.sub(image, body)


class Pictures:
    def __init__(self, part: DocumentPart, look: Look) -> None:
        self._part, self._look, self._numbers = part, look, count(1)

    def drawing(self, image: Element, room: int) -> Element | None:
        """None for a picture that is damaged or not embedded, as in the PDF, or of a kind that Word lacks."""
        kind, _, payload = image.get("src", "").partition(",")
        if not kind.startswith("data:"):
            return None
        try:
            data = base64.b64decode(payload) if kind.endswith(";base64") else unquote_to_bytes(payload)
            svg = _parsed(data) if _SVG_TYPE in kind else None
            width, height = self._fitted(image, *(_bitmap_size(data) if svg is None else _svg_size(svg)), room)
        except _DAMAGED:
            return None
        bitmap = data if svg is None else _drawn(svg, width, height)
        number, (relation, _) = next(self._numbers), self._part.get_or_add_image(io.BytesIO(bitmap))
        size = Emu(width * _EMUS_PER_TWIP), Emu(height * _EMUS_PER_TWIP)
        inline: Element = CT_Inline.new_pic_inline(number, relation, f"Picture {number}", *size)
        next(inline.iter(qn("wp:docPr"))).set("descr", image.get("alt", ""))
        if svg is not None:
            next(inline.iter(qn("a:blip"))).append(self._as_lines(svg, number))
        return node("drawing", inline)

    def _fitted(self, image: Element, width: float, height: float, room: int) -> tuple[int, int]:
        scale = self._look.text_width / _CHART_UNITS_ACROSS if "chart" in classes(image) else _TWIPS_PER_PIXEL
        if "logo" in classes(image):
            scale = min(scale, _LOGO_BOX[0] / width, _LOGO_BOX[1] / height)
        scale = min(scale, room / width)
        return round(width * scale), round(height * scale)

    def _as_lines(self, svg: Element, number: int) -> Element:
        if "font-family" in svg.attrib:
            svg.set("font-family", self._look.font)
        name = PackURI(f"/word/media/lines{number}.svg")
        part = Part(name, _SVG_TYPE, etree.tostring(svg, encoding="utf-8"), self._part.package)
        extension = node("a:ext")
        extension.set("uri", _SVG_EXTENSION)
        etree.SubElement(extension, _SVG_BLIP, {qn("r:embed"): self._part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)})
        return node("a:extLst", extension)


def _parsed(svg: bytes) -> Element:
    root = etree.fromstring(svg, etree.XMLParser(recover=True, resolve_entities=False))
    if root is None:
        raise ValueError("no SVG")
    if not root.nsmap:  # Inside HTML it needs none.
        root.set("xmlns", "http://www.w3.org/2000/svg")
    return root


def _bitmap_size(data: bytes) -> tuple[float, float]:
    image = Image.from_blob(data)
    return image.px_width, image.px_height


def _svg_size(svg: Element) -> tuple[float, float]:
    """Gives it a view box too, without which it would not scale."""
    stated = svg.get("viewBox") or f"0 0 {svg.get('width', '300')} {svg.get('height', '150')}"
    box = re.findall(r"-?[\d.]+", stated)
    svg.set("viewBox", " ".join(box))
    _, _, width, height = map(float, box)
    return width, height


def _drawn(svg: Element, width: int, height: int) -> bytes:
    if not pluto.loads():
        return _BLANK_PNG
    dots = (max(round(twips / _TWIPS_PER_DOT), 1) for twips in (width, height))
    return pluto.png_of(etree.tostring(svg, encoding="unicode"), *dots)
