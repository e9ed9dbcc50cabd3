"""What an output folder holds: a card for each current report, and where its files came from."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TypeVar

import msgspec

from reportgen.batch.companions import OUTCOMES, Named
from reportgen.batch.manifest import Kept, KeptFile, Manifest, Remark, json_bytes, kept_in
from reportgen.batch.names import SUPERSEDED, label_in
from reportgen.batch.periods import PERIOD
from reportgen.batch.series import series_of
from reportgen.batch.store import Store, folders_in
from reportgen.model.job import Status
from reportgen.model.version import VERSION

Record = TypeVar("Record")

_CARDS, _SOURCES = f"cards-{VERSION}.json", "sources.json"
_WORTH_SAVING = 100  # Fewer manifests are read in no time.


@dataclass(frozen=True)
class Entry:
    """A report, as the index lists it."""

    workbook: str
    period: str | None
    folder: str  # within the output folder, with forward slashes
    status: Status
    headline: str
    remarks: tuple[Remark, ...]
    created: str
    files: tuple[str, ...] = ()  # within `folder`; none where the report could not be written
    series: str = ""
    superseded: tuple[str, ...] = ()  # the folders of earlier revisions, the oldest first
    inputs: Mapping[str, str] = field(default_factory=dict)  # each file's name, by role
    needs_answer: bool = False  # it is refused, but only by questions
    last_good: str | None = None  # of a report without figures, the revision that the history goes by
    what_if_of: str | None = None  # a folder
    what_if: str = ""  # its name
    is_outdated: bool = False  # its original has changed since, or an earlier period has


@dataclass(frozen=True)
class Figures:
    """The report whose figures stand for a folder: the current one, or else its last good revision."""

    folder: str
    input_sha256: str
    created: str
    mark: str


@dataclass(frozen=True)
class Card:
    """All that a run needs to know of a report that it does not touch."""

    entry: Entry
    series: str  # of its figures
    name_series: str  # the series that its file's name gives
    label: str  # `north` for `cases (north)`
    input_sha256: str | None
    outcomes: KeptFile | None
    basis: str
    history: str
    figures: Figures | None
    stamp: tuple[int, int] | None = None  # when its folder and that of its revisions last changed


@dataclass(frozen=True)
class Source:
    """Paths on this machine, which therefore stay out of the report's own folder."""

    folder: str | None = None
    sha256: str | None = None  # of the file that was last taken from there
    files: Mapping[str, Named] = field(default_factory=dict)


class Catalogue:
    """The report folders are the truth. Saved cards only spare reading those that have not changed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.cards: dict[str, Card] = {}
        self._by_series: dict[str, dict[str, Card]] = defaultdict(dict)
        self._kept: dict[str, Kept | None] = {}
        self._saved_cards = self._load(_CARDS, Card)
        self._saved_sources = self._load(_SOURCES, Source)
        self.sources = dict(self._saved_sources)
        revised = {folder: _changed_at(each) for folder, each in _report_folders(store.root / SUPERSEDED)}
        for folder, each in _report_folders(store.root):
            stamp, saved = (_changed_at(each), revised.get(folder, 0)), self._saved_cards.get(folder)
            if card := saved if saved and saved.stamp == stamp else self._read(folder, stamp):
                self._add(card)
        self._revised = set(revised)

    def kept(self, folder: str) -> Kept | None:
        if folder not in self._kept:
            self._kept[folder] = kept_in(self.store.root / folder)
        return self._kept[folder]

    def related_to(self, series: str) -> list[Card]:
        """The reports that have this series or whose file's name gives it, without what-ifs."""
        return list(self._by_series[series].values())

    def source_of(self, folder: str) -> Source:
        return self.sources.get(folder) or Source()

    def withdrawn(self) -> list[str]:
        """The last revision of each report that is no longer there."""
        last = (self.store.revisions(folder)[-1:] for folder in sorted(self._revised - self.cards.keys()))
        return [revision for each in last for revision in each if self.store.is_withdrawn(revision)]

    def refresh(self, folder: str) -> Card | None:
        """After a folder has been written or moved."""
        for stale in [each for each in self._kept if each == folder or each.startswith(f"{SUPERSEDED}/{folder}/")]:
            del self._kept[stale]
        if card := self.cards.pop(folder, None):
            for series in {card.series, card.name_series}:
                self._by_series[series].pop(folder, None)
        self._revised.add(folder)
        stamp = _changed_at(self.store.root / folder), _changed_at(self.store.root / SUPERSEDED / folder)
        if card := self._read(folder, stamp):
            self._add(card)
        return card

    def save(self) -> None:
        """Raises OSError."""
        if self.sources != self._saved_sources:
            self.store.replace_file(self.store.work / _SOURCES, json_bytes(dict(sorted(self.sources.items()))))
        if len(self.cards) >= _WORTH_SAVING and self.cards != self._saved_cards:
            self.store.replace_file(self.store.work / _CARDS, msgspec.json.encode(self.cards))

    def _load(self, name: str, kind: type[Record]) -> dict[str, Record]:
        with suppress(OSError, ValueError):
            return msgspec.json.decode((self.store.work / name).read_bytes(), type=dict[str, kind])  # type: ignore[valid-type]
        return {}

    def _add(self, card: Card) -> None:
        self.cards[card.entry.folder] = card
        if card.entry.what_if_of is None:
            for series in {card.series, card.name_series}:
                self._by_series[series][card.entry.folder] = card

    def _read(self, folder: str, stamp: tuple[int, int]) -> Card | None:
        if not (kept := kept_in(self.store.root / folder)):
            return None
        manifest, revisions = kept.manifest, tuple(self.store.revisions(folder) if stamp[1] else ())
        good_folder, good = next(self.good_revisions([*revisions, folder], manifest), (None, None))
        errors = [remark for remark in manifest.remarks if remark.severity == "error"]
        entry = Entry(
            manifest.workbook,
            manifest.period,
            folder,
            manifest.status,
            manifest.headline,
            manifest.remarks,
            manifest.created,
            tuple(manifest.hashes),
            manifest.series,
            revisions,
            {role: file.name for role, file in manifest.inputs.items()},
            needs_answer=manifest.status == "refused" and all(remark.is_question for remark in errors),
            last_good=None if manifest.has_figures else good_folder,
            what_if_of=manifest.what_if_of,
            what_if=manifest.recipe.changes.name,
        )
        figures = Figures(str(good_folder), str(good.input_sha256), good.created, good.figures) if good else None
        return Card(
            entry,
            (good or manifest).series,
            series_of(PurePath(manifest.workbook).stem, manifest.period or manifest.created[:7]),
            label_in(manifest.folder, manifest.workbook),
            manifest.input_sha256,
            manifest.inputs.get(OUTCOMES),
            manifest.basis,
            manifest.recipe.history,
            figures,
            stamp,
        )

    def good_revisions(self, folders: list[str], last: Manifest | None = None) -> Iterator[tuple[str, Manifest]]:
        """Those with figures, the latest first, back to a withdrawal. `last` spares reading the latest again."""
        if last and last.has_figures:
            yield folders[-1], last
        for folder in reversed(folders[:-1] if last else folders):
            if self.store.is_withdrawn(folder):
                return
            if (kept := kept_in(self.store.root / folder)) and kept.manifest.has_figures:
                yield folder, kept.manifest


def _report_folders(root: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for top in folders_in(root):
        if PERIOD.fullmatch(top.name):
            yield from ((f"{top.name}/{each.name}", each) for each in folders_in(top.path))
        elif top.name != SUPERSEDED:
            yield top.name, top


def _changed_at(folder: Path | os.DirEntry[str]) -> int:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return 0
