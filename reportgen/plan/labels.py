"""A plan points at a cell by the labels around it, so that tables may move and grow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, takewhile

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.text import clip, normalise
from reportgen.plan.cells import label_and_number, typed_in
from reportgen.sources.book import Book
from reportgen.sources.sheet import Address, Sheet, any_in_row
from reportgen.sources.view import Cell, View

_REACH = 30
_GAP = 2
_MONTHS = (
    "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|july|august|september|"
    "october|november|december"
)
_DATE = re.compile(rf"\b(?:(?:{_MONTHS})(?: \d{{2}}\b)?|(?:19|20)\d\d(?: \d\d\b){{0,2}}|q [1-4])\b")
_TURN = re.compile(r"(\d+) of (\d+)")


def undated(text: str) -> str:
    """What `Score Jan 2027` and `Score Feb 2027` share."""
    return " ".join(_DATE.sub(" ", normalise(text)).split())


@dataclass
class Labels:
    """The labels of a book's cells: the one beside, the one above, and `2 of 3` where several cells share them."""

    book: Book
    _sheets: dict[str, "_SheetLabels"] = field(default_factory=dict)

    def _on(self, sheet: Sheet) -> "_SheetLabels":
        if sheet.name not in self._sheets:
            self._sheets[sheet.name] = _SheetLabels(sheet)
        return self._sheets[sheet.name]

    def _locate(self, place: Place) -> tuple["_SheetLabels", Address] | None:
        sheet = self.book.sheet(place.sheet)
        rows, columns = sheet.window(place) if sheet else ((), ())
        return (self._on(sheet), (rows[0], columns[0])) if sheet and rows and columns else None

    def name(self, place: Place) -> str:
        """What to call a cell in a sentence."""
        found = self._locate(place)
        return next(filter(None, found[0].of(found[1])), "") if found else ""

    def heading(self, place: Place) -> str:
        found = self._locate(place)
        return found[0].of(found[1])[1] if found else ""

    def of(self, place: Place, is_heading: bool = False) -> list[str]:
        """Nothing for a cell that has no labels. A heading is its own label."""
        if not (found := self._locate(place)):
            return []
        sheet, at = found
        labels = [sheet.view[at].text] if is_heading else list(sheet.of(at))
        alike = sheet.bearing(labels)
        if at not in alike:
            return []
        return [*labels, f"{alike.index(at) + 1} of {len(alike)}"] if len(alike) > 1 else labels

    def find(self, labels: Sequence[str], was: Place) -> Place | None:
        """The one cell that now bears the labels: on the same sheet, or on any if that is gone."""
        turn = _TURN.fullmatch(labels[-1]) if len(labels) > 1 else None
        wanted, (position, among) = labels[:-1] if turn else labels, map(int, turn.groups() if turn else "11")
        own = self.book.sheet(was.sheet)
        sheets = [self._on(sheet) for sheet in ([own] if own else self.book.sheets)]
        for is_exact in (True, False):
            if alike := [each.sheet.place(*at) for each in sheets for at in each.bearing(wanted, is_exact)]:
                return alike[position - 1] if len(alike) == among >= position else None
        return None


class _SheetLabels:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.view = sheet, View(sheet)
        self._known: dict[Address, tuple[str, str]] = {}
        self._nearby: dict[tuple[str, str], dict[Address, tuple[str, str]]] = {}
        self._texts: dict[str, list[Address]] = defaultdict(list)

    def of(self, at: Address) -> tuple[str, str]:
        if at not in self._known:
            cell = self.view[at]
            own = next(label_and_number(cell.text), None) if cell.is_label else None
            self._known[at] = (own[0], "") if own else (self._beside(at), self._above(at))
        return self._known[at]

    def _beside(self, at: Address) -> str:
        """The nearest run of labels, as in `Bid / Win`."""
        left = [self.view[at[0], column] for column in range(at[1] - 1, max(at[1] - _REACH, -1), -1)]
        start = next((index for index, cell in enumerate(left) if _is_name(cell)), len(left))
        return " / ".join(clip(cell.text, 120) for cell in list(takewhile(_is_name, left[start:]))[::-1])

    def _above(self, at: Address) -> str:
        """The column's heading, within the same block of rows. A year or a date may be one."""
        is_filled = any_in_row(self.sheet.filled[max(at[0] - _REACH, 0) : at[0], : at[1] + 1])[::-1].tolist()
        block = range(at[0] - 1, -1, -1)[: [*is_filled, False].index(False)]
        labelled = (self.view[row, at[1]] for row in block if self.sheet.is_label.item(row, at[1]))
        tops = (self.view[row, at[1]] for row in block[-2:])
        dated = (cell for cell in tops if cell.kind == Kind.DATE or re.fullmatch(r"20[1-4]\d", cell.text))
        return next((clip(cell.text, 120) for cell in chain(filter(_is_name, labelled), dated)), "")

    def bearing(self, labels: Sequence[str], is_exact: bool = True) -> list[Address]:
        """One label is a heading's own text."""
        spelling = normalise if is_exact else undated
        wanted = list(map(spelling, labels))
        if len(labels) == 1:
            return [at for at in self._with_text(labels[0]) if spelling(self.view[at].text) == wanted[0]]
        if (nearest := (labels[0], "" if labels[0] else labels[1])) not in self._nearby:
            self._nearby[nearest] = {at: self.of(at) for at in self._near(*nearest)}
        # A list with no heading may have gained one, or a line of text above.
        compared = 2 if is_exact or wanted[1] else 1
        return sorted(
            at for at, own in self._nearby[nearest].items() if list(map(spelling, own[:compared])) == wanted[:compared]
        )

    def _near(self, beside: str, above: str) -> Iterator[Address]:
        """The cells after each such label, up to a gap."""
        step = (0, 1) if beside else (1, 0)
        for row, column in self._with_text(beside.split(" / ")[-1] if beside else above):
            if self.of((row, column)) == (beside, "") and next(label_and_number(self.view[row, column].text), None):
                yield row, column
            gap = 0
            for distance in count(1):
                at = row + distance * step[0], column + distance * step[1]
                gap = 0 if self.view[at] else gap + 1
                if gap > _GAP or distance >= _REACH:
                    break
                if not gap:
                    yield at

    def _with_text(self, text: str) -> list[Address]:
        if not self._texts:
            for at in self.sheet.searchable(self.sheet.is_label):
                own = self.view[at].text
                parts = [own.split(" / ")[-1], *(label for label, _ in label_and_number(own))]
                for each in {undated(clip(each, 120)) for each in (own, *parts)}:
                    self._texts[each].append(at)
        return self._texts.get(undated(text), []) if text else []


def _is_name(cell: Cell) -> bool:
    """A dash or "nil" is an amount."""
    typed = typed_in(cell.text) if cell.is_label and len(cell.text) < 9 else None
    return cell.is_label and not (typed and typed.readings == [0])
