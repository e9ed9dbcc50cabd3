"""The Word file's named styles. Changing one in Word changes every paragraph or table that has it."""

from dataclasses import dataclass

from reportgen.render.word.look import Look
from reportgen.render.word.markup import TWIPS_PER_POINT, Element, node

_INK, _MUTED, _RULE, _WARNING, _ALERT_FILL = "1C2430", "5B6573", "DFE3E8", "9A6200", "FBF3E6"
_ACCENT = "accent"
BODY_POINTS, TABLE_POINTS = 9, 8.5
CELL_PADDING = 110  # twips, on the right
BULLETS, NUMBERS = 0, 1  # the two kinds of list


@dataclass(frozen=True)
class Style:
    """Sizes and spaces are in points."""

    name: str
    size: float = BODY_POINTS
    colour: str = _INK
    bold: bool = False
    before: float = 0
    after: float = 4.5
    keeps_with_next: bool = False
    outline_level: int | None = None
    border: tuple[str, float, str] | None = None  # side, width and colour
    fill: str | None = None
    align: str | None = None


PARAGRAPH_STYLES = {
    "Normal": Style("Normal"),
    "Title": Style("Title", 14, bold=True, after=3, keeps_with_next=True),
    "Kicker": Style("Kicker", 8, _ACCENT, bold=True, after=2, keeps_with_next=True),
    "Subtitle": Style("Subtitle", 8, _MUTED, border=("bottom", 2, _ACCENT)),
    "Headline": Style("Headline", 17, bold=True, before=10, after=6, keeps_with_next=True, outline_level=0),
    "Heading1": Style("heading 1", 12, _ACCENT, True, 13, 5, True, outline_level=0, border=("bottom", 1, _ACCENT)),
    "Heading2": Style("heading 2", 9.5, bold=True, before=9, after=3, keeps_with_next=True, outline_level=1),
    "Lede": Style("Lede", 10.5, after=6),
    "Note": Style("Note", 8, _MUTED),
    "Caption": Style("caption", 8, _MUTED),
    "Alert": Style("Alert", before=5, after=6, border=("left", 2.25, _WARNING), fill=_ALERT_FILL),
    "Finding": Style("Finding", after=3, border=("left", 2.25, _RULE)),
    "ListBullet": Style("List Bullet", after=2.5),
    "ListNumber": Style("List Number", after=2.5),
    "Picture": Style("Picture", after=3),
    "Logo": Style("Logo", after=0, align="right"),
    "TableText": Style("Table Text", TABLE_POINTS, after=0),
    "TableHeading": Style("Table Heading", TABLE_POINTS, _MUTED, after=0, keeps_with_next=True),
    "TableLabel": Style("Table Label", TABLE_POINTS, _MUTED, after=0),
    "KeyFigure": Style("Key Figure", 17, _ACCENT, bold=True, after=0),
    "Signature": Style("Signature", TABLE_POINTS, _MUTED, before=22, after=0, border=("top", 0.5, _INK)),
    "TableEnd": Style("Table End", 4, after=0),
    "Footer": Style("footer", 7.5, _MUTED, after=0),
}


def styles(look: Look) -> list[Element]:
    fonts = node("rFonts", ascii=look.font, hAnsi=look.font, cs=look.font)
    defaults = node("docDefaults", node("rPrDefault", node("rPr", fonts, node("lang", val="en-GB"))))
    rule = [node(side, val="single", sz=4, space=0, color=_RULE) for side in ("bottom", "insideH")]
    frame = [node(side, val="single", sz=4, space=0, color=_MUTED) for side in ("top", "bottom")]
    return [
        defaults,
        *(_paragraph_style(key, style, look) for key, style in PARAGRAPH_STYLES.items()),
        _style("character", "Strong", "Strong", node("rPr", node("b"))),
        _style("character", "Emphasis", "Emphasis", node("rPr", node("i"))),
        _style("character", "Aside", "Aside", node("rPr", node("color", val=_MUTED), node("sz", val=16))),
        _table_style("Ruled", rule, 35),
        _table_style("Figures", frame, 90),
        _table_style("Plain", [], 20),
    ]


def _style(kind: str, key: str, name: str, *parts: Element | None, **attributes: object) -> Element:
    return node("style", node("name", val=name), *parts, type=kind, styleId=key, **attributes)


def _paragraph_style(key: str, style: Style, look: Look) -> Element:
    def colour(name: str) -> str:
        return look.accent if name == _ACCENT else name

    layout = node("pPr", node("keepNext") if style.keeps_with_next else None, node("widowControl"))
    if style.border:
        side, width, name = style.border
        layout.append(node("pBdr", node(side, val="single", sz=round(width * 8), space=3, color=colour(name))))
    if style.fill:
        layout.append(node("shd", val="clear", color="auto", fill=style.fill))
    if key == "Footer":
        stops = {"center": look.text_width // 2} if "center" in look.footer else {}
        stops["right"] = look.text_width
        layout.append(node("tabs", *(node("tab", val=side, pos=at) for side, at in stops.items())))
    before, after = (round(points * TWIPS_PER_POINT) for points in (style.before, style.after))
    layout.append(node("spacing", before=before, after=after, line=264, lineRule="auto"))
    if style.align:
        layout.append(node("jc", val=style.align))
    if style.outline_level is not None:
        layout.append(node("outlineLvl", val=style.outline_level))
    size = node("sz", val=round(style.size * 2))
    letters = node("rPr", node("b") if style.bold else None, node("color", val=colour(style.colour)), size)
    if key == "Normal":
        return _style("paragraph", key, style.name, node("qFormat"), layout, letters, default=1)
    follower = node("next", val="Normal") if style.outline_level is not None else None
    parts = node("basedOn", val="Normal"), follower, node("qFormat"), layout, letters
    return _style("paragraph", key, style.name, *parts)


def _table_style(name: str, borders: list[Element], padding: int) -> Element:
    margins = {"top": padding, "left": 0, "bottom": padding, "right": CELL_PADDING}
    cell_margins = node("tblCellMar", *(node(side, w=twips, type="dxa") for side, twips in margins.items()))
    return _style("table", name, f"Memo {name}", node("tblPr", node("tblBorders", *borders), cell_margins))


def list_kinds() -> list[Element]:
    def kind(number: int, shape: str, mark: str) -> Element:
        marks = node("start", val=1), node("numFmt", val=shape), node("lvlText", val=mark)
        level = node("lvl", *marks, node("pPr", node("ind", left=260, hanging=260)), ilvl=0)
        return node("abstractNum", level, abstractNumId=number)

    return [kind(BULLETS, "bullet", "•"), kind(NUMBERS, "decimal", "%1.")]
