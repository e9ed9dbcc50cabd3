"""index.html and index.json: every report's status, for every period."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from reportgen.batch.catalogue import Card, Catalogue, Entry
from reportgen.batch.history import History, earlier_in, mark_of
from reportgen.batch.manifest import GENERATOR, Remark
from reportgen.batch.names import INDEX_HTML, INDEX_JSON
from reportgen.batch.sites import Site
from reportgen.batch.store import InTheWay, Store
from reportgen.model.version import VERSION

if TYPE_CHECKING:
    from jinja2 import Template

Periods = dict[str | None, list[Entry]]

_MARKS = {
    INDEX_HTML: f'<meta name="generator" content="{GENERATOR}">'.encode(),
    INDEX_JSON: f'"generator": "{GENERATOR}"'.encode(),
}
_HISTORY_CHANGED = Remark(
    "history_changed", "note", "An earlier period has changed since this report. Run its period again to take that in."
)
_ORIGINAL_CHANGED = Remark(
    "original_changed", "warning", "The report that this what-if was made from has changed, so it is outdated."
)


@dataclass(frozen=True, kw_only=True)
class _Index:
    format: int = 1
    generator: str = GENERATOR
    version: str = VERSION
    reports: Sequence[Entry]
    withdrawn: Sequence[str] = ()  # folders


def list_reports(out: Path) -> Periods:
    """The latest period first, and `None` (no period) last."""
    return _by_period(Catalogue(Store(out)), _unwritten_before(out))


def indexed(root: Path) -> Sequence[Entry]:
    """The entries as index.json last had them."""
    try:
        return msgspec.json.decode((root / INDEX_JSON).read_bytes(), type=_Index).reports
    except (OSError, ValueError):
        return []


def update_index(catalogue: Catalogue, latest: Sequence[Entry]) -> None:
    """Leaves the files alone if they would not change. Raises OSError or InTheWay."""
    store, settled = catalogue.store, {entry.folder for entry in latest}
    unwritten = [entry for entry in _unwritten_before(store.root) if entry.folder not in settled]
    periods = _by_period(catalogue, [*unwritten, *(entry for entry in latest if not entry.files)])
    index = _Index(reports=[entry for each in periods.values() for entry in each], withdrawn=catalogue.withdrawn())
    data = msgspec.json.format(msgspec.json.encode(index), indent=2) + b"\n"
    present = {name: path.read_bytes() for name in _MARKS if (path := store.root / name).exists()}
    foreign = [name for name, content in present.items() if _MARKS[name] not in content[:500]]
    is_current = present.get(INDEX_JSON) == data
    files = {}
    # The page goes first, so that a current index.json vouches for it.
    if INDEX_HTML not in foreign and not (is_current and INDEX_HTML in present):
        files[store.root / INDEX_HTML] = index_page(periods, withdrawn=index.withdrawn)
    if INDEX_JSON not in foreign and not is_current:
        files[store.root / INDEX_JSON] = data
    _replace(store, files)
    if foreign:
        raise InTheWay(f"{store.root / foreign[0]} is in the way, and reportgen did not write it.")


@cache
def index_template() -> "Template":
    from reportgen.render.environment import environment

    return environment().get_template(INDEX_HTML)


def index_page(
    periods: Mapping[str | None, Sequence[Entry]], title: str = "Reports", withdrawn: Sequence[str] = ()
) -> bytes:
    return index_template().render(periods=periods, title=title, withdrawn=withdrawn).encode(errors="replace")


def _replace(store: Store, files: Mapping[Path, bytes]) -> None:
    try:
        for path, data in files.items():
            store.replace_file(path, data)
    except OSError:
        # No index is better than one that is out of date. On a full disk, this may also make room for the new one.
        for path in files:
            path.unlink(missing_ok=True)
        for path, data in files.items():
            store.replace_file(path, data)


def _by_period(catalogue: Catalogue, unwritten: Iterable[Entry]) -> Periods:
    """A report that could not be replaced gives way to the news of that, so that it does not look current."""
    entries = {entry.folder: entry for entry in (*_entries(catalogue), *unwritten)}
    periods: Periods = {}
    for folder in sorted(entries, key=lambda folder: (folder.casefold(), folder)):
        periods.setdefault(entries[folder].period, []).append(entries[folder])
    return {period: periods[period] for period in sorted(periods, key=lambda period: period or "", reverse=True)}


def _entries(catalogue: Catalogue) -> Iterator[Entry]:
    history = History(catalogue)
    lines: dict[tuple[str, Site], list[Card]] = {}
    for card in catalogue.cards.values():
        entry, remark = card.entry, None
        if entry.what_if_of is not None:
            original = catalogue.cards.get(entry.what_if_of)
            remark = None if original and original.basis == card.basis else _ORIGINAL_CHANGED
        elif entry.period and card.figures and entry.last_good is None:
            if (key := (card.series, history.site(card))) not in lines:
                lines[key] = history.line(*key, entry.period)
            is_as_it_was = mark_of(earlier_in(lines[key], card.series, entry.period)) == card.history
            remark = None if is_as_it_was else _HISTORY_CHANGED
        yield replace(entry, remarks=(*entry.remarks, remark), is_outdated=True) if remark else entry


def _unwritten_before(root: Path) -> list[Entry]:
    return [entry for entry in indexed(root) if not entry.files]
