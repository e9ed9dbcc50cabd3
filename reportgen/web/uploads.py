"""Dropped files, put into a private folder under names that cannot lead out of it."""

import shutil
from collections.abc import Collection, Sequence
from itertools import chain, count
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO

from pathvalidate import sanitize_filename

from reportgen.batch.config import CONFIG_NAME
from reportgen.model.job import INPUT_SUFFIXES, MAX_FILE_BYTES

Upload = tuple[str, IO[bytes]]

SUFFIXES = INPUT_SUFFIXES
MAX_UPLOAD_BYTES = MAX_FILE_BYTES
MAX_UPLOAD_FILES = 500
TOO_LARGE = (
    f"That is too much at once: the limit is {MAX_UPLOAD_BYTES // 2**20} MB and {MAX_UPLOAD_FILES} files. "
    "Drop fewer files at a time, or give a larger one to reportgen run."
)
_LONGEST_STEM = 200  # bytes; leaves room for what a report folder's name adds


def safe_name(name: str) -> str | None:
    """None for a kind of file that is not read. An ordinary name stays, and gets the same folder as in `run`."""
    last_part = PureWindowsPath(name)  # knows both kinds of slash
    if last_part.suffix.lower() not in SUFFIXES:
        return None
    stem = sanitize_filename(last_part.stem, "_", platform="universal", max_len=_LONGEST_STEM)
    return (stem.lstrip(". ") or "workbook") + last_part.suffix


def free_name(name: str, taken: Collection[str]) -> str:
    """`Book1 (2).xlsx` beside `Book1.xlsx`."""
    path, folded = PurePath(name), {each.casefold() for each in taken}
    names = chain([name], (f"{path.stem} ({number}){path.suffix}" for number in count(2)))
    return next(each for each in names if each.casefold() not in folded)


def save(uploads: Sequence[Upload], folder: Path) -> tuple[list[Path], list[str]]:
    """The files that can be read, and the names of the strays. A reportgen.toml lies beside them, and is neither."""
    paths: list[Path] = []
    strays = []
    for sent, content in uploads:
        if sent == CONFIG_NAME:
            path = folder / CONFIG_NAME
        elif name := safe_name(sent):
            paths.append(path := folder / free_name(name, [each.name for each in paths]))
        else:
            strays.append(sent)
            continue
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    return paths, strays
