"""A small SVG plot. Colours and fonts are attributes, because a page's CSS does not reach an SVG in the PDF."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

INK, MUTED, GRID = "#1c2430", "#5b6573", "#dfe3e8"
FONT = "Liberation Sans, Arial, Helvetica, DejaVu Sans, sans-serif"
Point = tuple[float, float]
Ticks = Sequence[tuple[float, str]]
_WIDTH, _HEIGHT, _TOP, _BOTTOM = 340, 176, 22, 32
_SIZE, _LINE = 9.5, 11
_LETTER_WIDTH = 5.5  # a generous average
_END_LABEL_LETTERS = 15
_BAR_SIZE, _BAR_LETTER, _BAR_HEIGHT = 12.5, 7.0, 14
_OTHERS = "#b4bcc6"
_DWARFS = 4  # times the middle bar


class Bar(NamedTuple):
    label: str
    value: float
    figure: str


def nice_ticks(values: Iterable[float], label: Callable[[float], str]) -> Ticks:
    """Round steps that cover the values."""
    values = list(values)
    low, high = min(values), max(values)
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        low, high = low - (abs(low) or 1) / 2 * (low != 0), high + (abs(high) or 2) / 2
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= (high - low) / 5)
    steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return [(each * step, label(each * step)) for each in steps]


class Plot:
    def __init__(self, x: Ticks, y: Ticks, x_title: str, y_title: str, end_labels: Sequence[str] = ()) -> None:
        self._x, self._y, self._titles = x, y, (x_title, y_title)
        longest = max((len(line) for label in end_labels for line in _wrapped(label)), default=0)
        self._left = 8 + _LETTER_WIDTH * max(len(label) for _, label in y)
        self._right = _WIDTH - max(18, 8 + _LETTER_WIDTH * longest)
        self._parts: list[str] = []
        self._end_labels: list[tuple[float, list[str], str]] = []

    def _at(self, x: float, y: float) -> Point:
        (x0, _), (x1, _), (y0, _), (y1, _) = self._x[0], self._x[-1], self._y[0], self._y[-1]
        across, up = (x - x0) / (x1 - x0), (y - y0) / (y1 - y0)
        return self._left + across * (self._right - self._left), _HEIGHT - _BOTTOM - up * (_HEIGHT - _BOTTOM - _TOP)

    def line(self, points: Iterable[Point], colour: str, width: float = 1.6, dash: str = "", label: str = "") -> None:
        placed = [self._at(*point) for point in points]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)
        dashes = f' stroke-dasharray="{dash}"' if dash else ""
        self._parts.append(
            f'<polyline points="{path}" fill="none" stroke="{colour}" '
            f'stroke-width="{width}" stroke-linejoin="round"{dashes}/>'
        )
        if label and placed:
            self._end_labels.append((placed[-1][1], _wrapped(label), colour))

    def dot(self, point: Point, colour: str, hollow: bool = False) -> None:
        x, y = self._at(*point)
        fill = "#fff" if hollow else colour
        self._parts.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.8" fill="{fill}" stroke="{colour}" stroke-width="1.3"/>'
        )

    def bar(self, start: float, end: float, height: float, colour: str) -> None:
        (left, top), (right, bottom) = self._at(start, height), self._at(end, 0)
        self._parts.append(_box(left + 0.5, top, right - left - 1, bottom - top, colour))

    def marker(self, x: float, label: str, level: int = 0) -> None:
        """A vertical line, labelled at its foot, or at its head for a level below 0."""
        across = self._at(x, 0)[0]
        self.line([(x, self._y[0][0]), (x, self._y[-1][0])], MUTED, 0.8, "2 2")
        to_the_left = across + 4 + _LETTER_WIDTH * len(label) > self._right
        spot = across + (-4 if to_the_left else 4), _TOP + _LINE if level < 0 else _HEIGHT - _BOTTOM - 4 - _LINE * level
        self._parts.append(_text(*spot, label, INK, "end" if to_the_left else "start"))

    def note(self, point: Point, label: str) -> None:
        """Text that ends at a point."""
        self._parts.append(_text(*self._at(*point), label, MUTED, "end"))

    def svg(self, description: str) -> Markup:
        floor = _HEIGHT - _BOTTOM
        grid = "".join(f"M{self._left:.1f} {self._at(0, y)[1]:.1f}H{self._right:.1f}" for y, _ in self._y)
        frame = [
            f'<path d="{grid}" stroke="{GRID}" stroke-width="0.7" fill="none"/>',
            *(_text(self._left - 5, self._at(0, y)[1] + 3, label, MUTED, "end") for y, label in self._y),
            *(_text(self._at(x, 0)[0], floor + 13, label, MUTED, "middle") for x, label in self._x if label),
            _text((self._left + self._right) / 2, _HEIGHT - 5, self._titles[0], MUTED, "middle"),
            _text(0, 11, self._titles[1], MUTED),
        ]
        return _svg([*frame, *self._parts, *self._spread_end_labels()], _HEIGHT, _SIZE, description)

    def _spread_end_labels(self) -> list[str]:
        labels = sorted(self._end_labels)
        baselines, free_from = [], _LINE * 2.0
        for y, lines, _ in labels:
            baselines.append(max(y + 3 - (len(lines) - 1) * _LINE / 2, free_from))
            free_from = baselines[-1] + len(lines) * _LINE + 2
        free_to = _HEIGHT - _BOTTOM + 2.0
        for index in reversed(range(len(labels))):
            baselines[index] = min(baselines[index], free_to - (len(labels[index][1]) - 1) * _LINE)
            free_to = baselines[index] - _LINE - 2
        return [
            _text(self._right + 6, baseline + row * _LINE, line, colour)
            for baseline, (_, lines, colour) in zip(baselines, labels, strict=True)
            for row, line in enumerate(lines)
        ]


def bars(rows: Sequence[Bar], accent: str, description: str) -> Markup:
    """Each under its label, the first picked out. One that would dwarf the rest is broken off."""
    sizes = sorted(abs(row.value) for row in rows)
    usual = max(abs(rows[0].value), sizes[(len(sizes) - 1) // 2])
    longest = max((size for size in sizes if size <= _DWARFS * usual), default=0) if usual else sizes[-1]
    drawn = [math.copysign(min(abs(row.value), 1.25 * longest), row.value) for row in rows]
    low, high = min(0, *drawn), max(0, *drawn)
    room = _WIDTH - 10 - _BAR_LETTER * max(len(row.figure) for row in rows)
    scale = room / ((high - low) or 1)
    zero, parts, y = -low * scale, [], 0.0
    for index, (row, value) in enumerate(zip(rows, drawn, strict=True)):
        for line in textwrap.wrap(row.label, int(_WIDTH / _BAR_LETTER) + 3, max_lines=2, placeholder="…"):
            y += _BAR_SIZE + 2
            parts.append(_text(0, y - 2, line, INK, is_bold=not index))
        left, width = zero + min(value, 0) * scale, max(abs(value) * scale, 1)
        parts.append(_box(left, y + 2, width, _BAR_HEIGHT, _OTHERS if index else accent))
        if value != row.value:
            parts += (_box(left + width * 0.85 + gap, y + 2, 2, _BAR_HEIGHT, "#fff") for gap in (0, 4))
        parts.append(_text(max(left + width, zero) + 5, y + _BAR_HEIGHT, row.figure, INK, is_bold=not index))
        y += _BAR_HEIGHT + 8
    return _svg(parts, round(y), _BAR_SIZE, description)


def _svg(parts: Iterable[str], height: int, font_size: float, description: str) -> Markup:
    return Markup(  # Every text in it has been through _text or escape.
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'aria-label="{escape(description)}" font-family="{FONT}" font-size="{font_size}">{"".join(parts)}</svg>'
    )


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def _wrapped(label: str) -> list[str]:
    return textwrap.wrap(label, _END_LABEL_LETTERS, max_lines=2, placeholder="…")


def _text(x: float, y: float, text: str, colour: str, anchor: str = "start", is_bold: bool = False) -> str:
    look = f'fill="{colour}" text-anchor="{anchor}"' + ' font-weight="bold"' * is_bold
    return f'<text x="{x:.1f}" y="{y:.1f}" {look}>{escape(text)}</text>'
