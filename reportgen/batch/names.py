"""The names of a report's folder and of its kept inputs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path, PurePath

from reportgen.batch.periods import PERIOD

SUPERSEDED = "superseded"
INDEX_HTML, INDEX_JSON = "index.html", "index.json"
# A name stands twice in a kept input's path, and Windows allows a path 260 characters.
_LONGEST_KEPT_STEM = 40
_LONGEST_ADDITION = 40
_NOT_ON_WINDOWS = re.compile(r'[<>:"/\\|?*]')


def plain_name(name: str) -> str:
    """A file name in which bytes that are no text are replaced, so that it can be shown and stored."""
    if name.isprintable():
        return name
    return "".join("_" if unicodedata.category(letter) in ("Cs", "Cc") else letter for letter in name)


def fold(name: str) -> str:
    """Two names that any file system takes for one fold alike."""
    return unicodedata.normalize("NFC", plain_name(name)).casefold()


def folder_in(period: str | None, name: str) -> str:
    return f"{period}/{name}" if period else name


def folders_for(workbook: str, period: str | None, label: str = "") -> Iterator[str]:
    """Without end, the plainest first: `cases (north)`, `cases (north) (xls)`, `cases (north) (xls 2)`."""
    file = PurePath(workbook)
    # Windows drops a name's last dots and spaces, and a first dot hides a folder.
    stem = (f"{file.stem} ({label})" if label else file.stem).strip(". ") or "workbook"
    kind = file.suffix[1:].lower() or "workbook"
    if fold(stem) not in (SUPERSEDED, INDEX_HTML, INDEX_JSON) and not PERIOD.fullmatch(stem):
        yield folder_in(period, stem)
    yield folder_in(period, f"{stem} ({kind})")
    yield from (folder_in(period, f"{stem} ({kind} {number})") for number in count(2))


def what_if_folders(original: str, name: str) -> Iterator[str]:
    """Without end: `cases (what-if FN 10)`, `cases (what-if FN 10) (2)`."""
    words = " ".join(["what-if", *_NOT_ON_WINDOWS.sub(" ", plain_name(name)).split()])[:_LONGEST_ADDITION].strip()
    yield f"{original} ({words})"
    yield from (f"{original} ({words}) ({number})" for number in count(2))


def label_for(folder: Path, rivals: Sequence[Path]) -> str:
    """`north` for north/in beside south/in."""
    telling = [part for part in folder.parts[1:] if not all(part in rival.parts for rival in rivals)]
    return plain_name(" ".join(telling))[-_LONGEST_ADDITION:].strip()


def label_in(folder: str, workbook: str) -> str:
    """`north` for the folder `2027-01/cases (north)` of cases.xlsx."""
    file = PurePath(workbook)
    added = folder.rpartition("/")[2][len(file.stem) :]
    if not added.startswith(" ("):
        return ""
    kind = rf" \({re.escape(file.suffix[1:].lower())}(?: \d+)?\)"
    found = re.fullmatch(rf"(?: \((.+?)\))??(?:{kind})?(?: \(what-if.*)?", added)
    return (found and found[1]) or ""


def kept_name(name: str) -> str:
    file = PurePath(name)
    return name if len(file.stem) <= _LONGEST_KEPT_STEM else file.stem[:_LONGEST_KEPT_STEM].rstrip() + file.suffix
