"""Dropped files, put into a private folder under names that cannot lead out of it."""

import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from pathvalidate import sanitize_filename
from werkzeug.exceptions import BadRequest

from reportgen.batch.config import CONFIG_NAME
from reportgen.model.job import MAX_FILE_BYTES, WORKBOOK_SUFFIXES

Upload = tuple[str, IO[bytes]]

MAX_UPLOAD_BYTES = MAX_FILE_BYTES
MAX_UPLOAD_FILES = 500
TOO_LARGE = (
    f"That is too much at once: the limit is {MAX_UPLOAD_BYTES // 2**20} MB and {MAX_UPLOAD_FILES} files. "
    "Drop fewer workbooks at a time, or delete the sheets that the decision does not need."
)
_LONGEST_STEM = 200  # bytes; leaves room for what a report folder's name adds


def safe_name(name: str) -> str:
    """An ordinary name stays as it is, so that its report gets the folder that `reportgen run` would give it."""
    last_part = PureWindowsPath(name)  # knows both kinds of slash
    if last_part.suffix.lower() not in WORKBOOK_SUFFIXES:
        raise BadRequest(
            f'"{name}" is not a workbook ({", ".join(WORKBOOK_SUFFIXES)}), so nothing was run. '
            "Open it in Excel and save it as .xlsx, or leave it out."
        )
    stem = sanitize_filename(last_part.stem, "_", platform="universal", max_len=_LONGEST_STEM)
    return (stem.lstrip(". ") or "workbook") + last_part.suffix


def save(uploads: Sequence[Upload], folder: Path) -> list[Path]:
    """Each workbook gets a folder of its own, as two may share a name. A dropped reportgen.toml goes beside each."""
    config = next((content.read() for name, content in uploads if name == CONFIG_NAME), None)
    workbooks = [(safe_name(name), content) for name, content in uploads if name != CONFIG_NAME]
    if not workbooks:
        raise BadRequest("No workbook was sent. Choose one or more.")
    paths = []
    for number, (name, content) in enumerate(workbooks, 1):
        path = folder / str(number) / name
        path.parent.mkdir()
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        if config is not None:
            path.with_name(CONFIG_NAME).write_bytes(config)
        paths.append(path)
    return paths
