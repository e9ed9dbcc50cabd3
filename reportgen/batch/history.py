"""Which earlier reports a report goes by, and their figures, read from their folders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any

import msgspec

from reportgen.batch.catalogue import Card, Catalogue
from reportgen.batch.manifest import Kept, history_mark, kept_in, mark
from reportgen.batch.sites import Site, site_of
from reportgen.model.job import OUTPUT_FILES, Period, sha256
from reportgen.model.past import Past


@dataclass(frozen=True)
class _Analysis:
    history: dict[str, Any]


@dataclass(frozen=True)
class Results:
    """What later periods take from results.json."""

    analyses: tuple[_Analysis, ...]
    lead: int | None
    data_sha256: str | None

    @classmethod
    def of(cls, data: bytes) -> "Results":
        return msgspec.json.decode(data, type=cls)

    @property
    def mark(self) -> str:
        return mark([self.data_sha256, [each.history for each in self.analyses]])

    def pasts(self, period: str) -> tuple[Past, ...]:
        pasts = [each.history | {"period": period} for each in self.analyses]
        return msgspec.convert(pasts, tuple[Past, ...], strict=False)


def results_in(kept: Kept) -> Results | None:
    """Unless they are missing or were changed."""
    try:
        data = (kept.folder / OUTPUT_FILES["json"]).read_bytes()
    except OSError:
        return None
    return Results.of(data) if sha256(data) == kept.manifest.outputs.get(OUTPUT_FILES["json"]) else None


def period_of(kept: Kept) -> Period | None:
    if not (results := results_in(kept)):
        return None
    from reportgen.batch import format_1

    manifest, pasts = kept.manifest, results.pasts(kept.manifest.period or "")
    fingerprint = manifest.fingerprint or format_1.fingerprint(results.data_sha256, pasts)
    return Period(manifest.period or "", manifest.series, str(manifest.input_sha256), fingerprint, pasts)


def mark_of(cards: Iterable[Card]) -> str:
    return history_mark(
        (card.entry.period, card.figures.mark + ("" if card.entry.last_good is None else " not current"))
        for card in cards
        if card.figures
    )


class History:
    def __init__(self, catalogue: Catalogue, note: Callable[[str], None] = lambda _: None) -> None:
        self.catalogue, self._note = catalogue, note
        self._expected: dict[str, set[tuple[str | None, Site]]] = defaultdict(set)
        self._left_out: set[str] = set()
        self._periods_by_input: dict[str, list[Card]] = {}

    def site(self, card: Card) -> Site:
        source = self.catalogue.sources.get(card.entry.folder)
        return site_of(source and source.folder, card.entry.period, card.label)

    def expect(self, series: str, period: str | None, site: Site) -> None:
        """A report that this run has yet to write shows already that a series has several sites."""
        self._expected[series].add((period, site))

    def line(self, series: str, site: Site, period: str | None) -> list[Card]:
        """The reports of a series, the earliest first. Once a period has had two sites, each site has its own."""
        cards = sorted(self.catalogue.related_to(series), key=_in_order)
        sites = [self.site(card) for card in cards]
        known: dict[str | None, Site] = {}
        seen = [
            *zip((card.entry.period for card in cards), sites, strict=True),
            *self._expected[series],
            (period, site),
        ]
        is_divided = any(not known.setdefault(when, where).is_same(where) for when, where in seen if where.is_known)
        return [card for card, where in zip(cards, sites, strict=True) if not is_divided or where.is_same(site)]

    def before(self, series: str, site: Site, period: str | None) -> list[Card]:
        return earlier_in(self.line(series, site, period), series, period)

    def repeats(self, input_sha256: str, period: str | None) -> list[Card]:
        """The earlier reports, of any series, that had the very same file."""
        if not self._periods_by_input:
            for card in self.catalogue.cards.values():
                if card.figures and card.entry.period and card.entry.what_if_of is None:
                    self._periods_by_input.setdefault(card.figures.input_sha256, []).append(card)
        same = self._periods_by_input.get(input_sha256, [])
        return sorted((card for card in same if period and str(card.entry.period) < period), key=_in_order)

    def forget_inputs(self) -> None:
        """Once a period's reports are written."""
        self._periods_by_input.clear()

    def periods(self, cards: Sequence[Card], workbook: str) -> tuple[Period, ...]:
        """Where a series has several reports in one period, one gives the figures. All show that a file is stale."""
        periods = []
        for _, group in groupby(cards, lambda card: card.entry.period):
            rivals: dict[Period, Card] = {}  # A copy of a folder is no rival.
            for card in group:
                if period := self._period(card):
                    rivals.setdefault(period, card)
            speaker = _speaker(list(rivals.values()), workbook)
            periods += [each if card is speaker else replace(each, analyses=()) for each, card in rivals.items()]
        return tuple(periods)

    def _period(self, card: Card) -> Period | None:
        assert card.figures
        folder = self.catalogue.store.root / card.figures.folder
        kept = kept_in(folder)
        if period := kept and period_of(kept):
            return replace(period, is_current=card.entry.last_good is None)
        if card.figures.folder not in self._left_out:
            self._left_out.add(card.figures.folder)
            self._note(f"{folder} is left out of the history: its results.json is missing or was changed.")
        return None


def earlier_in(line: Sequence[Card], series: str, period: str | None) -> list[Card]:
    if not period:
        return []
    return [card for card in line if card.figures and card.series == series and (card.entry.period or period) < period]


def _in_order(card: Card) -> tuple[str, str, str]:
    return card.entry.period or "", card.entry.created, card.entry.folder


def _speaker(rivals: list[Card], workbook: str) -> Card | None:
    """The last one sent. Of several sent together, only a namesake."""
    times = [datetime.fromisoformat(card.figures.created) for card in rivals if card.figures]
    chosen = [card for card, time in zip(rivals, times, strict=True) if time == max(times)]
    if len(chosen) > 1:
        chosen = [card for card in chosen if card.entry.workbook.casefold() == workbook.casefold()]
    return chosen[0] if len(chosen) == 1 else None
