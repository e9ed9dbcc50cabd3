"""What the Word file takes from the memo's style sheet, so that a house style carries over."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import tinycss2
from tinycss2.color3 import parse_color

from reportgen.render.word.markup import Element

_PAPER = {"a4": (11906, 16838), "letter": (12240, 15840)}  # in twips
MARGIN = 1020
# Word takes one font and no list, and the memo's first choice does not come with it.
_STAND_INS = {"Liberation Sans": "Arial", "sans-serif": "Arial", "serif": "Times New Roman"}
_FIELDS = {"page": "PAGE", "pages": "NUMPAGES"}

Tokens = Sequence[Any]


@dataclass(frozen=True)
class Field:
    """A number that Word keeps up to date."""

    code: str


@dataclass(frozen=True)
class Look:
    font: str
    accent: str  # RRGGBB
    paper: tuple[int, int]
    footer: Mapping[str, list[str | Field]]  # by side, from the left; an empty side is left out
    displays: tuple[tuple[str, bool], ...]  # each selector that sets `display`, and whether it hides

    @property
    def text_width(self) -> int:
        return self.paper[0] - 2 * MARGIN

    def hidden(self, page: Element) -> Iterator[Element]:
        if not any(hides for _, hides in self.displays):
            return
        import cssselect2

        matcher = cssselect2.Matcher()
        for selectors, hides in self.displays:
            with suppress(cssselect2.SelectorError):  # The printers pass over such a rule too.
                for selector in cssselect2.compile_selector_list(selectors):
                    matcher.add_selector(selector, hides)
        for element in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
            verdicts = [hides for *_, pseudo_element, hides in matcher.match(element) if not pseudo_element]
            if verdicts and verdicts[-1]:
                yield element.etree_element


@lru_cache(maxsize=4)
def look_of(css: str) -> Look:
    declared = list(_declarations(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)))
    last: Mapping[tuple[str, str], Tokens] = {(where, name): value for where, name, value in declared}
    font = _first_family(last.get(("body", "font-family"), ()))
    colour = parse_color(tinycss2.serialize(last.get((":root", "--accent"), ())))
    size = tinycss2.serialize(last.get(("@page", "size"), ())).lower()
    footer = {
        side: _content(last.get((f"@page @bottom-{side}", "content"), ())) for side in ("left", "center", "right")
    }
    return Look(
        font=_STAND_INS.get(font, font),
        accent="".join(f"{round(part * 255):02X}" for part in colour[:3]) if isinstance(colour, tuple) else "000000",
        paper=_PAPER.get(size, _PAPER["a4"]),
        footer={side: pieces for side, pieces in footer.items() if pieces},
        displays=tuple(
            (where, tinycss2.serialize(value) == "none") for where, name, value in declared if name == "display"
        ),
    )


def _declarations(items: Sequence[Any], where: str = "") -> Iterator[tuple[str, str, Tokens]]:
    """The selector or at-rule, the property and the value of all that applies in print."""
    for item in items:
        if item.type == "declaration":
            yield where, item.lower_name, [token for token in item.value if token.type != "whitespace"]
        elif item.type != "error" and item.content:
            prelude = tinycss2.serialize(item.prelude).strip()
            name = f"@{item.lower_at_keyword} {prelude}".strip() if item.type == "at-rule" else prelude
            if not name.startswith("@media") or "print" in prelude:
                inside = tinycss2.parse_blocks_contents(item.content, skip_comments=True, skip_whitespace=True)
                yield from _declarations(inside, f"{where} {name}" if where.startswith("@page") else name)


def _first_family(families: Tokens) -> str:
    first = tinycss2.serialize(families).partition(",")[0]
    words = [token.value for token in tinycss2.parse_component_value_list(first) if token.type in ("ident", "string")]
    return " ".join(words) or "sans-serif"


def _content(tokens: Tokens) -> list[str | Field]:
    pieces: list[str | Field] = []
    for token in tokens:
        if token.type == "string":
            pieces.append(token.value)
        elif token.type == "function" and (code := _FIELDS.get(tinycss2.serialize(token.arguments).strip())):
            pieces.append(Field(code))
    return pieces
