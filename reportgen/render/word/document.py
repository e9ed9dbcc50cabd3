"""The Word file as a whole: its parts, page, footer and properties."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import datetime
from typing import cast

import docx
import lxml.html
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml

from reportgen.render.word.body import Body
from reportgen.render.word.look import MARGIN, Field, Look, look_of
from reportgen.render.word.markup import Element, node, text_node
from reportgen.render.word.pictures import Pictures, with_charts_as_images
from reportgen.render.word.styles import list_kinds, styles

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_PROPERTY = 255
_KEPT_PARTS = (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.THEME, RELATIONSHIP_TYPE.FONT_TABLE)
_WORD_2013 = {"name": "compatibilityMode", "uri": "http://schemas.microsoft.com/office/word", "val": 15}


def word_file(html: str, date: datetime) -> bytes:
    parser = lxml.html.HTMLParser(remove_comments=True)
    page = lxml.html.document_fromstring(with_charts_as_images(_NOT_IN_XML.sub(" ", html)), parser)
    look = look_of("".join(style.text or "" for style in page.iter("style")))
    for element in [*look.hidden(page), *page.iterfind(".//*[@hidden]"), *page.iter("style", "script")]:
        cast(lxml.html.HtmlElement, element).drop_tree()

    document = _empty_document()
    body = Body(Pictures(document.part, look))
    document.element.body.extend([*body.blocks(page[-1], look.text_width), _page_layout(look)])
    _add_part(document, "styles", styles(look))
    _add_part(document, "numbering", [*list_kinds(), *(_list(*each) for each in enumerate(body.lists, 1))])
    _add_part(document, "settings", [node("compat", node("compatSetting", **_WORD_2013))])
    document.sections[0].footer.paragraphs[0]._p.extend(_footer(look))

    properties = document.core_properties
    properties.title = (page.findtext(".//title") or "")[:_LONGEST_PROPERTY]
    authors = [meta.get("content", "") for meta in page.iterfind(".//meta[@name='author']")]
    properties.author = properties.last_modified_by = (authors or ["reportgen"])[0][:_LONGEST_PROPERTY]
    properties.created = properties.modified = date
    return _saved(document)


def _empty_document() -> Document:
    """python-docx's blank one, less its thumbnail and 160 styles that the memo does not use."""
    document = docx.Document()
    for relations in (document.part.rels, document.part.package.rels):
        for key in [key for key, relation in relations.items() if relation.reltype not in _KEPT_PARTS]:
            del relations[key]
    document.element.body.clear()
    return document


def _add_part(document: Document, name: str, elements: Sequence[Element]) -> None:
    root = parse_xml(f"<w:{name} {nsdecls('w')}/>")
    root.extend(elements)
    content_type = getattr(CONTENT_TYPE, f"WML_{name.upper()}")
    part = XmlPart(PackURI(f"/word/{name}.xml"), content_type, root, document.part.package)
    document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, name.upper()))


def _list(number: int, kind: int) -> Element:
    restart = node("lvlOverride", node("startOverride", val=1), ilvl=0)
    return node("num", node("abstractNumId", val=kind), restart, numId=number)


def _page_layout(look: Look) -> Element:
    margins = dict.fromkeys(("top", "right", "bottom", "left"), MARGIN) | {"header": 0, "footer": 560, "gutter": 0}
    return node("sectPr", node("pgSz", w=look.paper[0], h=look.paper[1]), node("pgMar", **margins))


def _footer(look: Look) -> list[Element]:
    elements = []
    for side, pieces in look.footer.items():
        if side != "left":
            elements.append(node("r", node("tab")))
        for piece in pieces:
            if isinstance(piece, Field):
                elements.append(node("fldSimple", node("r", text_node("t", "1")), instr=piece.code))
            else:
                elements.append(node("r", text_node("t", _NOT_IN_XML.sub(" ", piece))))
    return elements


def _saved(document: Document) -> bytes:
    """python-docx stamps each part with the clock's time, so they are packed again without it."""
    stamped, plain = io.BytesIO(), io.BytesIO()
    document.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(plain, "w") as target:
        for info in source.infolist():
            packing = zipfile.ZIP_STORED if info.filename.endswith(".png") else zipfile.ZIP_DEFLATED
            target.writestr(zipfile.ZipInfo(info.filename), source.read(info), packing)
    return plain.getvalue()
