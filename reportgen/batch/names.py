"""The folder that each workbook's report gets."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path, PurePath

from reportgen.batch.periods import PERIOD

SUPERSEDED = "superseded"
WHAT_IF = " (what-if)"
INDEX_HTML, INDEX_JSON = "index.html", "index.json"


@dataclass(frozen=True)
class Naming:
    folder: str
    stem: str  # tells the workbook from its namesakes, whatever its format


def plain_name(name: str) -> str:
    """A file name in which bytes that are no text are replaced, so that it can be shown and stored."""
    return "".join("_" if unicodedata.category(letter) in ("Cs", "Cc") else letter for letter in name)


def name_folders(
    paths: Sequence[Path], suffix: str, owner: Callable[[str], str | None], whereabouts: str = ""
) -> dict[Path, Naming]:
    """No two paths share a folder, on any file system. `owner` gives the workbook whose report a folder holds."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[_fold(path.name)].append(path)
    namings: dict[Path, Naming] = {}
    taken = {SUPERSEDED, INDEX_HTML, INDEX_JSON}
    for path in sorted(paths, key=lambda path: (path.suffix.lower() != ".xlsx", path.absolute())):
        told_apart = path.stem + (whereabouts or _whereabouts(path, namesakes[_fold(path.name)]))
        # Windows drops a name's last dots and spaces, and a first dot hides a folder.
        stem = plain_name(told_apart).strip(". ") or "workbook"
        kind = plain_name(path.suffix[1:].lower()) or "workbook"
        for name in chain([stem, f"{stem} ({kind})"], (f"{stem} ({kind} {number})" for number in count(2))):
            folder = name + suffix
            is_free = _fold(folder) not in taken and not PERIOD.fullmatch(folder)
            if is_free and _fold(owner(folder) or path.name) == _fold(path.name):
                break
        taken.add(_fold(folder))
        namings[path] = Naming(folder, stem)
    return namings


def whereabouts_in(folder: str, workbook: str) -> str:
    """` (north)` for the folder `cases (north)` of cases.xlsx, and for its what-if."""
    name = PurePath(workbook)
    kind = rf" \({re.escape(name.suffix[1:].lower())}(?: \d+)?\)"
    found = re.fullmatch(rf"{re.escape(name.stem)}( \(.+?\))??(?:{kind})?(?:{re.escape(WHAT_IF)})?", folder)
    return (found and found[1]) or ""


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", plain_name(name)).casefold()


def _whereabouts(path: Path, namesakes: list[Path]) -> str:
    """` (north)` for north/in/cases.xlsx beside south/in/cases.xlsx."""
    if len(namesakes) == 1:
        return ""
    own = path.parent.resolve().parts[1:]
    others = [other.parent.resolve().parts for other in namesakes]
    telling = [part for part in own if not all(part in other for other in others)]
    return f" ({' '.join(telling)})" if telling else ""
