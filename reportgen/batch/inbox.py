"""Which files are workbooks to report on."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.model.job import WORKBOOK_SUFFIXES

_TABLES_IN_OTHER_FORMATS = (".csv", ".tsv", ".numbers", ".xltx", ".xltm", ".fods", ".zip")
_LOCK_FILE_PREFIXES = ("~$", ".~lock.", "._")
# The author alone would not do: any script may sign a workbook so.
_MARKS_OF_OUR_RESULTS = (
    ("docProps/core.xml", b">reportgen</dc:creator>"),
    *(("xl/workbook.xml", b'<sheet name="%s"' % sheet) for sheet in (b"Summary", b"Rules", b"Reading")),
)


@dataclass
class Inbox:
    workbooks: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each makes the run unsuccessful
    notes: list[str] = field(default_factory=list)


def gather(paths: Iterable[Path]) -> Inbox:
    """A folder gives the workbooks directly in it. A file given twice counts once."""
    inbox = Inbox()
    found: dict[Path, Path] = {}
    for path in paths:
        for workbook in _in_folder(path, inbox) if path.is_dir() else [path]:
            if not workbook.name.startswith(_LOCK_FILE_PREFIXES):
                found.setdefault(workbook.parent.resolve() / workbook.name, workbook)
    inbox.workbooks = list(found.values())
    if not found and not inbox.problems:
        inbox.problems.append("No workbook was given, only lock files.")
    return inbox


def _in_folder(folder: Path, inbox: Inbox) -> list[Path]:
    try:
        paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", *_LOCK_FILE_PREFIXES))]
    except OSError as error:
        inbox.problems.append(f"The folder {folder} cannot be read: {error.strerror}.")
        return []
    workbooks = []
    for path in paths:
        suffix = path.suffix.lower()
        if suffix in _TABLES_IN_OTHER_FORMATS:
            inbox.notes.append(f"{path} was passed over, as it is not a workbook. To have it read, save it as .xlsx.")
        # A broken link is kept, to be refused aloud.
        elif suffix not in WORKBOOK_SUFFIXES or (path.exists() and not path.is_file()):
            continue
        elif _is_our_results(path):
            inbox.notes.append(f"{path} was passed over, as it is a results workbook that reportgen wrote.")
        else:
            workbooks.append(path)
    if not workbooks:
        inbox.problems.append(f"There is no workbook in {folder}. Put one there ({', '.join(WORKBOOK_SUFFIXES)}).")
    return workbooks


def _is_our_results(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return all(mark in _start_of(package, part) for part, mark in _MARKS_OF_OUR_RESULTS)
    except (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False  # The reader says what is wrong with it.


def _start_of(package: zipfile.ZipFile, part: str) -> bytes:
    with package.open(part) as file:
        return file.read(2**14)
