"""index.html and index.json: every workbook's status, for every period."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.batch.history import counts_as_history
from reportgen.batch.manifest import GENERATOR, Json, Manifest, Remark, json_bytes
from reportgen.batch.names import INDEX_HTML, INDEX_JSON
from reportgen.batch.store import InTheWay, Store
from reportgen.model.job import Status
from reportgen.model.version import VERSION

if TYPE_CHECKING:
    from jinja2 import Template

_FORMAT = 1
_MARKS = {
    INDEX_HTML: f'<meta name="generator" content="{GENERATOR}">'.encode(),
    INDEX_JSON: f'"generator": "{GENERATOR}"'.encode(),
}
_OUTDATED = Remark(
    "history_changed", "note", "An earlier period has changed since this report. Run its period again to take that in."
)


@dataclass(frozen=True)
class Entry:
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

    @classmethod
    def of(cls, folder: str, manifest: Manifest) -> "Entry":
        shared = {each.name: getattr(manifest, each.name) for each in fields(cls) if hasattr(manifest, each.name)}
        return replace(cls(**shared), folder=folder, files=tuple(manifest.hashes))


def list_reports(out: Path) -> dict[str | None, list[Entry]]:
    store = Store(out)
    return _by_period(_entries(store, store.manifests(), _unwritten_before(store)))


def update_index(store: Store, manifests: Mapping[str, Manifest], latest: Sequence[Entry]) -> None:
    """Leaves the files alone if they would not change. Raises OSError or InTheWay."""
    settled = {entry.folder for entry in latest}
    unwritten = [entry for entry in _unwritten_before(store) if entry.folder not in settled]
    periods = _by_period(_entries(store, manifests, [*unwritten, *(entry for entry in latest if not entry.files)]))
    reports = [_entry_json(entry) for entries in periods.values() for entry in entries]
    data = json_bytes({"format": _FORMAT, "generator": GENERATOR, "version": VERSION, "reports": reports})
    present = {name: path.read_bytes() for name in _MARKS if (path := store.root / name).exists()}
    foreign = [name for name, content in present.items() if _MARKS[name] not in content[:500]]
    is_current = present.get(INDEX_JSON) == data
    # The page goes first, so that a current index.json vouches for it.
    if INDEX_HTML not in foreign and not (is_current and INDEX_HTML in present):
        store.replace_file(INDEX_HTML, index_page(periods))
    if INDEX_JSON not in foreign and not is_current:
        store.replace_file(INDEX_JSON, data)
    if foreign:
        raise InTheWay(f"{store.root / foreign[0]} is in the way, and reportgen did not write it.")


@cache
def index_template() -> "Template":
    from reportgen.render.environment import environment

    return environment().get_template(INDEX_HTML)


def index_page(periods: Mapping[str | None, Sequence[Entry]], title: str = "Reports") -> bytes:
    return index_template().render(periods=periods, title=title).encode(errors="replace")


def _entries(store: Store, manifests: Mapping[str, Manifest], unwritten: Iterable[Entry]) -> list[Entry]:
    """A report that could not be replaced gives way to the news of that, so that it does not look current."""
    series: dict[str, list[Manifest]] = defaultdict(list)
    for manifest in filter(counts_as_history, manifests.values()):
        series[manifest.series].append(manifest)
    entries = {}
    for folder, manifest in manifests.items():
        entry = Entry.of(folder, manifest)
        if counts_as_history(manifest) and _history_moved(manifest, series[manifest.series]):
            entry = replace(entry, remarks=(*entry.remarks, _OUTDATED))
        entries[folder] = entry
    entries |= {entry.folder: entry for entry in unwritten}
    return [replace(entry, superseded=tuple(store.revisions(folder))) for folder, entry in entries.items()]


def _history_moved(manifest: Manifest, series: list[Manifest]) -> bool:
    then = manifest.recipe["earlier"]
    used = {(each["period"], each["input_sha256"]) for each in then if each["series"] == manifest.series}
    return used != {(each.period, each.input_sha256) for each in series if str(each.period) < str(manifest.period)}


def _by_period(entries: list[Entry]) -> dict[str | None, list[Entry]]:
    periods: dict[str | None, list[Entry]] = {}
    entries = sorted(entries, key=lambda entry: (entry.folder.casefold(), entry.folder))
    for entry in sorted(entries, key=lambda entry: entry.period or "", reverse=True):
        periods.setdefault(entry.period, []).append(entry)
    return periods


def _entry_json(entry: Entry) -> Json:
    return vars(entry) | {"remarks": [vars(remark) for remark in entry.remarks]}


def indexed(root: Path) -> list[Entry]:
    """The entries as index.json last had them."""
    try:
        reports = json.loads((root / INDEX_JSON).read_bytes())["reports"]
        return [Entry(**each | {"remarks": tuple(Remark(**one) for one in each["remarks"])}) for each in reports]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _unwritten_before(store: Store) -> list[Entry]:
    return [replace(entry, files=()) for entry in indexed(store.root) if not entry.files]
