"""WordprocessingML elements, in few words. Text goes in as text, so lxml escapes it."""

from functools import cache

from docx.oxml.ns import qn
from lxml import etree

Element = etree._Element
TWIPS_PER_POINT = 20

_qualified = cache(qn)


def node(tag: str, *children: Element | None, **attributes: object) -> Element:
    """`w:` is understood where a tag has no prefix, and attributes take the prefix of their tag."""
    prefix, _, name = tag.rpartition(":")
    prefix = prefix or "w"
    qualified = {_qualified(f"{prefix}:{key}"): str(value) for key, value in attributes.items()}
    element = etree.Element(_qualified(f"{prefix}:{name}"), qualified)
    element.extend(child for child in children if child is not None)
    return element


def text_node(tag: str, text: str) -> Element:
    element = node(tag)
    element.text = text
    element.set(_qualified("xml:space"), "preserve")
    return element


def classes(source: Element) -> list[str]:
    return source.get("class", "").split()
