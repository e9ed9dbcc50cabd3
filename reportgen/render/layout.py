"""How a memo will lie on its pages, estimated from its HTML, because asking a printer takes a hundred times as long.

The measures are those of base.css and report.css, with the letter widths of Arial. Lengths are in points.
"""

import math
import re
from dataclasses import dataclass, field
from itertools import repeat

TYPE_SIZE = 8.6
_PAPER = {"A4": (493, 740), "Letter": (510, 690)}  # inside the margins
_LETTER, _LETTER_IN_CELL, _DIGIT = 0.455, 0.52, 0.54  # of the type size; a short text does not average out
_LINE_END, _WORD, _FIGURE_LETTERS = (
    3,
    8,
    22,
)  # in letters: what a line break wastes, a long word, a label and its figure
_LEADING = 1.4
_HALF = 0.478
_FRACTION = 1.15  # the lines that one adds
_CELL_PADDING, _CELL_GAP, _TABLE_SIZE, _TABLE_MARGINS = 0.47, 0.75, 0.95, 1.0
# By class or tag: the size of its type, and the space around it in that size.
_STYLES = {
    "headline": (2.0, 1.15),
    "lede": (1.12, 0.55),
    "small": (0.9, 0.55),
    "alert": (1.0, 2.6),
    "h1": (1.6, 0.3),
    "h2": (1.4, 1.6),
    "h3": (1.08, 1.1),
    "p": (1.0, 0.55),
    "li": (1.0, 0.3),
}
_LABEL_SHARES = {"working": 0.31, "facts": 0.17}
_TOKEN = re.compile(r'<svg [^>]*viewBox="0 0 (\d+) (\d+)".*?</svg>|<(/?)(\w+)([^>]*)>|([^<]+)', re.DOTALL)
_CLASSES = re.compile(r'class="([^"]*)"')
_ENTITY_OR_SPACE = re.compile(r"&#?\w+;|\s+")
_INLINE = {"b", "i", "span", "sub", "sup", "a", "img", "thead", "tbody"}


@dataclass
class _Box:
    names: list[str]  # its classes, and then its tag
    children: list["_Box"] = field(default_factory=list)
    lines: list[int] = field(default_factory=lambda: [0])  # the letters between line breaks
    lines_with_fractions: set[int] = field(default_factory=set)
    aspect: float = 0.0  # of a chart: its height over its width


class Pages:
    def __init__(self, html: str, paper: str) -> None:
        self._width, self._height = _PAPER[paper]
        blocks = _parsed(html).children
        end = next((index + 1 for index, block in enumerate(blocks) if "front" in block.names), 0)
        self._front, self._rest = blocks[:end], blocks[end:]

    def front_share(self, scale: float) -> float:
        """The share of its page that page one takes, with its type so many times the usual size."""
        sizes = (TYPE_SIZE * (scale if "front" in block.names else 1) for block in self._front)
        return (
            sum(_height(block, self._width, size) for block, size in zip(self._front, sizes, strict=True))
            / self._height
        )

    def after_front(self) -> float:
        """The pages that follow, with the share of the last, where no block is split that fits on one."""
        pages, used, heading = 0, 0.0, 0.0
        for block in self._rest:
            height = heading + _height(block, self._width, TYPE_SIZE)
            heading = height if block.names[-1] in ("h2", "h3") else 0.0
            if not heading:
                pages, used = (pages + 1, height) if used + height > self._height else (pages, used + height)
        return pages + used / self._height


def _parsed(html: str) -> _Box:
    path = [_Box(["body"])]
    for width, height, closes, tag, attributes, text in _TOKEN.findall(html.partition("<body")[2]):
        box = path[-1]
        if width:
            box.children.append(_Box(["svg"], aspect=int(height) / int(width)))
        elif text:
            box.lines[-1] += len(_ENTITY_OR_SPACE.sub(" ", text.strip("\n") if text.strip() else ""))
        elif tag == "br":
            box.lines.append(0)
        elif tag in _INLINE:
            if "frac" in attributes:
                box.lines_with_fractions.add(len(box.lines))
        elif not closes:
            classes = _CLASSES.search(attributes)
            box.children.append(_Box([*(classes[1].split() if classes else ()), tag]))
            path.append(box.children[-1])
        elif len(path) > 1:
            path.pop()
    return path[0]


def _height(box: _Box, width: float, size: float) -> float:
    if box.aspect:
        return width * box.aspect + size / 2
    if box.names[-1] == "table":
        return _table_height(box, width, size)
    scale, margins = next((_STYLES[name] for name in box.names if name in _STYLES), (1.0, 0.0))
    if "headline" in box.names:
        scale *= 0.825 if "long" in box.names else 1
        width /= 1.13  # it is bold
    halves = [_height(each, width * _HALF, size) for each in box.children if "half" in each.names]
    whole = (_height(each, width, size) for each in box.children if "half" not in each.names)
    leading = 1.2 if box.names[-1] in ("h1", "h2", "h3") else _LEADING
    own = (_line_count(box, width, size * scale) * leading + margins) * size * scale
    return own + sum(whole) + max(halves, default=0)


def _line_count(box: _Box, width: float, size: float) -> float:
    room = width / (_LETTER * size)
    wrapped = (
        1 if letters <= room else math.ceil(letters / max(room - _LINE_END, 4)) for letters in box.lines if letters
    )
    return sum(wrapped) + _FRACTION * len(box.lines_with_fractions)


def _table_height(table: _Box, width: float, size: float) -> float:
    rows = [row.children for row in table.children if row.children]
    if "figures" in table.names:
        room = (width / len(rows[0]) - size) / 0.9
        details = max(math.ceil((cell.lines[-1] - _FIGURE_LETTERS) * _LETTER * size / room) for cell in rows[0])
        return size * (6.8 + _LEADING * max(details, 1))
    size *= _TABLE_SIZE
    widths = _column_widths(table, rows, width, size)
    is_prose = any(name in _LABEL_SHARES for name in table.names)
    padding = _CELL_PADDING + 0.18 * ("working" in table.names)
    height = _TABLE_MARGINS + 2.5 * ("sign" in table.names)
    for row in rows:
        rooms = widths if len(row) == len(widths) else [width / len(row)] * len(row)
        rooms = rooms if is_prose else [each * _LETTER / _LETTER_IN_CELL for each in rooms]
        height += _LEADING * max(1, *map(_line_count, row, rooms, repeat(size))) + padding
    return size * height


def _column_widths(table: _Box, rows: list[list[_Box]], width: float, size: float) -> list[float]:
    """Figures get the room that they need, and the columns share the rest by their longest texts."""
    if share := next((_LABEL_SHARES[name] for name in table.names if name in _LABEL_SHARES), None):
        return [width * share - 1.4 * size, width * (1 - share)]
    count = max(map(len, rows), default=0)
    least, most = [], []
    for column in zip(*(row for row in rows if len(row) == count), strict=True):
        figures = max((max(cell.lines) for cell in column if cell.names == ["n", "td"]), default=0)
        text = max(max(cell.lines) for cell in column)
        indent = 1.2 * ("gap" in column[0].names)
        least.append(size * (indent + max(_DIGIT * figures, _LETTER_IN_CELL * min(text, _WORD))))
        most.append(max(least[-1], size * (indent + _LETTER_IN_CELL * text)) + 0.01)
    spare = max(width - count * _CELL_GAP * size - sum(least), 0)
    stretch = min(spare / ((sum(most) - sum(least)) or 1), 1)
    return [low + (high - low) * stretch for low, high in zip(least, most, strict=True)]
