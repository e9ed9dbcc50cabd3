"""The text inside one paragraph: emphasis, indices, line breaks and fractions."""

import re
from collections.abc import Callable, Iterable, Iterator

from reportgen.render.word.markup import Element, classes, node, text_node

Piece = str | Element
Marks = frozenset[str]
_MARKS = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "var": "italic", "sub": "sub", "sup": "sup"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_MATHS_FONT = "Cambria Math"
_FRACTION_HALF_POINTS = 22  # Word shrinks a fraction that stands in a line of text.


def pieces_of(source: Element) -> Iterator[Piece]:
    """An element's texts and children, in order."""
    if source.text:
        yield source.text
    for child in source:
        yield child
        if child.tail:
            yield child.tail


def runs(pieces: Iterable[Piece], draw: Callable[[Element], Element | None], marks: Marks) -> list[Element]:
    """Spaces collapse as in HTML, so that pieces with nothing to show give no run."""
    result = []
    for piece, own_marks in _collapsed(_flattened(pieces, marks)):
        if isinstance(piece, str):
            result.append(node("r", _properties(own_marks), text_node("t", piece)))
        elif piece.tag == "br":
            result.append(node("r", node("br")))
        elif piece.tag != "img":
            result.append(_fraction(piece))
        elif (drawing := draw(piece)) is not None:
            result.append(node("r", drawing))
    return result


def _flattened(pieces: Iterable[Piece], marks: Marks) -> Iterator[tuple[Piece, Marks]]:
    for piece in pieces:
        if isinstance(piece, str) or piece.tag in ("br", "img") or _is_fraction(piece):
            yield piece, marks
        else:
            own = {_MARKS.get(str(piece.tag), ""), "small" * ("small" in classes(piece) or piece.tag == "small")}
            yield from _flattened(pieces_of(piece), marks | own - {""})


def _is_fraction(element: Element) -> bool:
    return "frac" in classes(element) and len(element) == 2


def _collapsed(pieces: Iterable[tuple[Piece, Marks]]) -> list[tuple[Piece, Marks]]:
    kept: list[tuple[Piece, Marks]] = []
    follows_space = True
    for piece, marks in pieces:
        if not isinstance(piece, str):
            follows_space = piece.tag == "br"
            kept.append((piece, marks))
        elif text := _SPACES.sub(" ", piece).lstrip(" " * follows_space):
            follows_space = text.endswith(" ")
            kept.append((text, marks))
    if kept and isinstance(last := kept[-1][0], str):
        kept[-1] = last.rstrip(" "), kept[-1][1]
    return kept


def _properties(marks: Marks) -> Element | None:
    if not marks:
        return None
    styles = {"small": "Aside", "bold": "Strong", "italic": "Emphasis"}
    first, *others = [mark for mark in styles if mark in marks] or [""]
    position = "subscript" if "sub" in marks else "superscript" if "sup" in marks else None
    return node(
        "rPr",
        node("rStyle", val=styles[first]) if first else None,
        node("b") if "bold" in others else None,
        node("i") if "italic" in others else None,
        node("vertAlign", val=position) if position else None,
    )


def _fraction(source: Element) -> Element:
    above, below = (_maths(part) for part in source)
    return node("m:oMath", node("m:f", node("m:num", *above), node("m:den", *below)))


def _maths(source: Element) -> list[Element]:
    terms: list[Element] = []
    for piece, marks in _collapsed(_flattened(pieces_of(source), frozenset())):
        text = piece if isinstance(piece, str) else " ".join(map(str, piece.itertext()))
        slant = node("m:rPr", node("m:sty", val="i" if "italic" in marks else "p"))
        letters = node(
            "rPr", node("rFonts", ascii=_MATHS_FONT, hAnsi=_MATHS_FONT), node("sz", val=_FRACTION_HALF_POINTS)
        )
        term = node("m:r", slant, letters, text_node("m:t", text))
        if terms and (index := next((name for name in ("sub", "sup") if name in marks), None)):
            term = node(f"m:s{index.capitalize()}", node("m:e", terms.pop()), node(f"m:{index}", term))
        terms.append(term)
    return terms
