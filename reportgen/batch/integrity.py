"""Whether a report's files are as they were written."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from reportgen.batch.manifest import Kept, mark
from reportgen.model.job import Content, sha256

BAD_ZIP = (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_OFFICE_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".docx")
# SharePoint writes its own properties into an Office file as it syncs, and lists them among the file's parts.
_PROPERTIES = re.compile(r"(docProps|docMetadata|customXml|\[trash\])/.*|\[Content_Types\]\.xml|.*\.rels|.*/")


def contents_mark(name: str, content: Content, *, is_tested: bool = False) -> str | None:
    """Of an Office file's sheets or text, without its properties. It rests on the checksums that the file holds."""
    if PurePath(name).suffix.lower() not in _OFFICE_SUFFIXES:
        return None
    try:
        with zipfile.ZipFile(content if isinstance(content, Path) else io.BytesIO(content)) as package:
            if is_tested and package.testzip():
                return None
            parts = [each for each in package.infolist() if not _PROPERTIES.fullmatch(each.filename)]
            return mark(sorted((each.filename, each.file_size, each.CRC) for each in parts))
    except BAD_ZIP:
        return None


def is_restamped(kept: Kept, name: str) -> bool:
    """Only its properties differ from what was written."""
    expected = kept.manifest.contents.get(name)
    return expected is not None and contents_mark(name, kept.folder / name, is_tested=True) == expected


def changes(kept: Kept, names: Iterable[str] | None = None) -> Iterator[tuple[str, str | None]]:
    """Each file whose bytes are not as they were written, with a sentence unless it is merely restamped."""
    hashes = kept.manifest.hashes
    for name in hashes if names is None else names:
        try:
            if sha256(kept.folder / name) != hashes[name]:
                yield name, None if is_restamped(kept, name) else f"{name} has been changed."
        except FileNotFoundError:
            yield name, f"{name} is missing."
        except OSError as error:
            yield name, f"{name} cannot be read ({error.strerror})."


def damage(kept: Kept, names: Iterable[str] | None = None) -> str | None:
    """The first thing that is wrong."""
    return next((harm for _, harm in changes(kept, names) if harm), None)


def damage_to_inputs(kept: Kept) -> str | None:
    return damage(kept, [file.path for file in kept.manifest.inputs.values()])
