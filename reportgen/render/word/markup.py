"""WordprocessingML elements, in few words. Text goes in as text, so lxml escapes it."""

from functools import cache

from docx.oxml.ns import qn
from lxml import etree

Element = etree._Element
TWIPS_PER_POINT = 20


@cache
def _qualified(name: str, beside: str = "") -> str:
    """A name without a prefix takes that of the tag that it is beside, or else `w:`."""
    return qn(name if ":" in name else f"{beside.rpartition(':')[0] or 'w'}:{name}")


def node(tag: str, *children: Element | None, **attributes: object) -> Element:
    element = etree.Element(_qualified(tag))
    for name, value in attributes.items():
        element.set(_qualified(name, tag), str(value))
    for child in children:
        if child is not None:
            element.append(child)
    return element


def text_node(tag: str, text: str) -> Element:
    element = node(tag)
    element.text = text
    element.set(_qualified("xml:space"), "preserve")
    return element


def classes(source: Element) -> list[str]:
    return source.get("class", "").split()
