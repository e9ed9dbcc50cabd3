"""The zip archive behind .xlsx, .xlsm, .xlsb and .ods files."""

import codecs
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from reportgen.sources.deflate import fast_zlib
from reportgen.sources.limits import MAX_TEXT_BYTES, MAX_UNZIPPED_BYTES, require_within

_MAX_SMALL_PART_BYTES = 64 * 2**20
_DECLARATION = re.compile(r"^<\?xml[^>]*>")
_CHUNK_BYTES = 2**19
_FIRST_CHUNK_BYTES = 2**17


def _part_name(path: str) -> str:
    """Part names ignore letter case, and some writers use backslashes."""
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/").lower()


class Package:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self.parts = {_part_name(info.filename): info for info in self._zip.infolist()}
        require_within("bytes when unzipped", sum(info.file_size for info in self.parts.values()), MAX_UNZIPPED_BYTES)
        usual = (part for part in ("xl/workbook.xml", "xl/workbook.bin") if part in self.parts)
        self.main_part = self.target("", "officeDocument") or next(usual, "")
        texts = self.target(self.main_part, "sharedStrings")
        require_within("bytes of text", self.parts[texts].file_size if texts else 0, MAX_TEXT_BYTES)

    def read(self, part: str) -> bytes:
        require_within(f"bytes in {part}", self.parts[part].file_size, _MAX_SMALL_PART_BYTES)
        return self._zip.read(self.parts[part])

    def xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.read(part))

    def chunks(self, part: str) -> Iterator[bytes]:
        """XML comes as UTF-8."""
        if not self._is_utf16(part):
            return self._stored_chunks(part)
        texts = codecs.iterdecode(self._stored_chunks(part), "utf-16")
        return (text.encode() for text in chain([_DECLARATION.sub("", next(texts))], texts))

    def _is_utf16(self, part: str) -> bool:
        with self._zip.open(self.parts[part]) as stream:
            return part.endswith((".xml", ".rels")) and stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

    def _stored_chunks(self, part: str) -> Iterator[bytes]:
        with self._zip.open(self.parts[part]) as stream:
            if self.parts[part].compress_type == zipfile.ZIP_DEFLATED:
                # zipfile has no option for another inflater.
                stream._decompressor = fast_zlib.decompressobj(-15)  # type: ignore[attr-defined]
            yield stream.read(_FIRST_CHUNK_BYTES)
            yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")

    def targets(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts that a part refers to, by relationship id. `kind` is the last word of a relationship's type."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get("Id", ""): _part_name(posixpath.join(folder, link.get("Target", "").replace("\\", "/")))
            for link in (self.xml(links) if links in self.parts else ())
            if not kind or link.get("Type", "").rpartition("/")[2] == kind
        }

    def target(self, part: str, kind: str) -> str | None:
        return next((each for each in self.targets(part, kind).values() if each in self.parts), None)

    def _usual_names(self) -> dict[str, str]:
        """Calamine looks for the shared strings and the styles by name, though a writer may name them freely."""
        folder, suffix = posixpath.dirname(self.main_part), posixpath.splitext(self.main_part)[1]
        names = {
            self.target(self.main_part, kind): posixpath.join(folder, kind + suffix)
            for kind in ("sharedStrings", "styles")
        }
        return {part: name for part, name in names.items() if part and _part_name(name) not in self.parts}

    def workbook(self, replaced: Mapping[str, Iterable[bytes]] | None = None) -> CalamineWorkbook:
        """The workbook for calamine, with any replaced parts in place of the file's own."""
        renamed = self._usual_names()
        if not replaced and not renamed and not any(map(self._is_utf16, self.parts)):
            return CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, info in self.parts.items():
                with archive.open(renamed.get(name, info.filename), "w") as stream:
                    stream._compressor = fast_zlib.compressobj(1, wbits=-15)  # type: ignore[attr-defined]
                    stream.writelines((replaced or {}).get(name) or self.chunks(name))
        copy.seek(0)
        return CalamineWorkbook.from_filelike(copy)
