"""The memo's elements as paragraphs and tables. Tags and classes choose the styles; any other text is plain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from docx.oxml.ns import qn

from reportgen.render.word.columns import span, widths
from reportgen.render.word.markup import Element, classes, node
from reportgen.render.word.pictures import Pictures
from reportgen.render.word.runs import Marks, Piece, pieces_of, runs
from reportgen.render.word.styles import BULLETS, CELL_PADDING, NUMBERS, PARAGRAPH_STYLES

_BLOCKS = {"p", "div", "section", "header", "footer", "main", "article", "aside", "nav", "address", "blockquote", "pre"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "hr"}
_BLOCKS |= {"table", "figure", "figcaption"}
_STYLE_OF_TAG = {"h1": "Title", "h2": "Heading1", "th": "TableHeading", "figcaption": "Caption", "caption": "Caption"}
_STYLE_OF_TAG |= dict.fromkeys(("h3", "h4", "h5", "h6", "summary", "dt"), "Heading2")
_STYLE_OF_CLASS = {
    "kicker": "Kicker",
    "headline": "Headline",
    "alert": "Alert",
    "finding": "Finding",
    "lede": "Lede",
    "small": "Note",
    "what": "TableLabel",
    "logo": "Logo",
}
_TABLE_STYLES = {"figures": "Figures", "sign": "Plain"}
_SPACE_AFTER_TABLE = 110  # twips
_GUTTER = 2 * CELL_PADDING


@dataclass(frozen=True)
class _Inherited:
    room: int  # in twips
    style: str = "Normal"
    marks: Marks = frozenset()
    align: str | None = None
    is_indented: bool = False
    list_number: int | None = None


class Body:
    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._starts_page = self._follows_table = False
        self.lists: list[int] = []  # the kind of each, as each counts from 1 by itself

    def blocks(self, body: Element, room: int) -> list[Element]:
        return self._closed(self._contents(body, _Inherited(room)))

    def _closed(self, blocks: Iterator[Element]) -> list[Element]:
        """Word needs a paragraph at the end of a cell, and joins two tables that have none between them."""
        result: list[Element] = []
        for block in blocks:
            if _is_table(block) and result and _is_table(result[-1]):
                result.append(_table_end())
            result.append(block)
        self._follows_table = False
        return result if result and not _is_table(result[-1]) else [*result, _table_end()]

    def _contents(self, source: Element, inherited: _Inherited) -> Iterator[Element]:
        for is_block, pieces in groupby(pieces_of(source), _is_block):
            if not is_block:
                yield from self._paragraph(list(pieces), inherited)
                continue
            for piece in pieces:
                assert not isinstance(piece, str)
                if "half" not in classes(piece):
                    yield from self._block(piece, inherited)
                elif halves := _pair_led_by(piece):
                    yield self._pair(halves, inherited)

    def _block(self, source: Element, inherited: _Inherited) -> Iterator[Element]:
        inherited = replace(inherited, style=_style_of(source) or inherited.style)
        if source.tag == "table":
            yield from self._table(source, inherited)
        elif source.tag in ("ul", "ol"):
            kind, style = (BULLETS, "ListBullet") if source.tag == "ul" else (NUMBERS, "ListNumber")
            self.lists.append(kind)
            yield from self._contents(source, replace(inherited, style=style, list_number=len(self.lists)))
        elif "keep" in classes(source):
            yield from _on_one_page(list(self._contents(source, inherited)))
        elif source.tag == "img":
            yield from self._paragraph([source], inherited)
        else:
            yield from self._contents(source, inherited)
        self._starts_page |= "front" in classes(source)

    def _paragraph(self, pieces: Sequence[Piece], inherited: _Inherited) -> Iterator[Element]:
        if not (content := runs(pieces, lambda image: self._pictures.drawing(image, inherited.room), inherited.marks)):
            return
        needs_space = self._follows_table and not PARAGRAPH_STYLES[inherited.style].before
        properties = node(
            "pPr",
            node("pStyle", val=inherited.style),
            node("pageBreakBefore") if self._starts_page else None,
            _numbering(inherited.list_number),
            node("spacing", before=_SPACE_AFTER_TABLE) if needs_space else None,
            node("ind", left=CELL_PADDING) if inherited.is_indented else None,
            node("jc", val=inherited.align) if inherited.align else None,
        )
        self._starts_page = self._follows_table = False
        yield node("p", properties, *content)

    def _pair(self, halves: Sequence[Element], inherited: _Inherited) -> Element:
        self._follows_table = False
        width = inherited.room // 2
        inside = replace(inherited, room=width - _GUTTER)
        cells = [_cell(width, self._closed(self._block(half, inside)), margin=_GUTTER) for half in halves]
        return _table("Plain", [width] * len(cells), [_row(cells)])

    def _table(self, source: Element, inherited: _Inherited) -> Iterator[Element]:
        for caption in source.iterfind("caption"):
            yield from self._block(caption, inherited)
        own_rows = [row for row in source.iter("tr") if next(row.iterancestors("table")) is source and len(row)]
        if not own_rows:
            return
        kind = next((name for name in classes(source) if name in _TABLE_STYLES), "")
        grid = widths([list(row) for row in own_rows], inherited.room, classes(source))
        inside = _Inherited(inherited.room, "Signature" if kind == "sign" else "TableText")
        self._follows_table = False
        rows = [self._table_row(row, grid, inside) for row in own_rows]
        self._follows_table = True
        yield _table(_TABLE_STYLES.get(kind, "Ruled"), grid, rows)

    def _table_row(self, source: Element, grid: Sequence[int], inherited: _Inherited) -> Element:
        marks = frozenset(["bold"] if "ours" in classes(source) else [])
        cells, column = [], 0
        for cell in source:
            width = sum(grid[column : column + span(cell)])
            column += span(cell)
            inside = replace(
                inherited,
                room=width - CELL_PADDING,
                style=_style_of(cell) or _style_of(source) or inherited.style,
                marks=marks,
                align="right" if "n" in classes(cell) else None,
                is_indented="gap" in classes(cell),
            )
            is_working = "working" in classes(next(source.iterancestors("table")))
            level = "bottom" if cell.tag == "th" else "center" if is_working else None
            cells.append(_cell(width, self._closed(self._contents(cell, inside)), span(cell), level))
        return _row(cells, is_heading=all(cell.tag == "th" for cell in source))


def _pair_led_by(half: Element) -> list[Element]:
    """Halves stand two by two. The second of a pair leads none."""

    def run(others: Iterator[Element]) -> list[Element]:
        return list(takewhile(lambda other: "half" in classes(other), others))

    return [] if len(run(half.itersiblings(preceding=True))) % 2 else [half, *run(half.itersiblings())[:1]]


def _is_key_figure(element: Element) -> bool:
    return element.tag == "b" and any("figures" in classes(table) for table in element.iterancestors("table"))


def _is_block(piece: Piece) -> bool:
    return not isinstance(piece, str) and (piece.tag in _BLOCKS or "logo" in classes(piece) or _is_key_figure(piece))


def _style_of(source: Element) -> str | None:
    if _is_key_figure(source):
        return "KeyFigure"
    if len(source) and "chart" in classes(source[0]):
        return "Picture"
    parent = source.getparent()
    if source.tag == "p" and parent is not None and parent.tag == "header" and source.getnext() is None:
        return "Subtitle"
    by_class = next((style for name, style in _STYLE_OF_CLASS.items() if name in classes(source)), None)
    return by_class or _STYLE_OF_TAG.get(str(source.tag))


def _on_one_page(blocks: list[Element]) -> list[Element]:
    """Word keeps a run of paragraphs and table rows together where each but the last is kept with the next."""
    lines = [line for block in blocks for line in (block.findall(qn("w:tr")) or [block])]
    for properties in (each for line in lines[:-1] for each in line.iter(qn("w:pPr"))):
        if properties.find(qn("w:keepNext")) is None:
            properties.insert(1, node("keepNext"))
    return blocks


def _is_table(block: Element) -> bool:
    return bool(block.tag == qn("w:tbl"))


def _numbering(list_number: int | None) -> Element | None:
    return node("numPr", node("ilvl", val=0), node("numId", val=list_number)) if list_number else None


def _table_end() -> Element:
    return node("p", node("pPr", node("pStyle", val="TableEnd")))


def _cell(
    width: int, blocks: Sequence[Element], columns: int = 1, level: str | None = None, margin: int = 0
) -> Element:
    properties = node(
        "tcPr",
        node("tcW", w=width, type="dxa"),
        node("gridSpan", val=columns) if columns > 1 else None,
        node("tcMar", node("right", w=margin, type="dxa")) if margin else None,
        node("vAlign", val=level) if level else None,
    )
    return node("tc", properties, *blocks)


def _row(cells: Sequence[Element], is_heading: bool = False) -> Element:
    return node("tr", node("trPr", node("cantSplit"), node("tblHeader") if is_heading else None), *cells)


def _table(style: str, grid: Sequence[int], rows: Sequence[Element]) -> Element:
    size = node("tblW", w=sum(grid), type="dxa"), node("tblLayout", type="fixed")
    columns = node("tblGrid", *(node("gridCol", w=width) for width in grid))
    return node("tbl", node("tblPr", node("tblStyle", val=style), *size), columns, *rows)
