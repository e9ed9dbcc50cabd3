"""Tells a file's format from its content, and turns every way that it can be broken into a finding."""

import io
from pathlib import Path, PurePath
from typing import BinaryIO

from reportgen.model.finding import Finding, Refused
from reportgen.model.job import MAX_FILE_BYTES, MAX_TABLE_BYTES, InputFile
from reportgen.sources.formats import delimited, ods, parquet, xlsx
from reportgen.sources.formats.grid import Contents
from reportgen.sources.formats.package import Package
from reportgen.sources.limits import CellBudget, require_within

_ZIP, _COMPOUND_FILE, _PARQUET = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0", b"PAR1"
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"ARROW1": "an Arrow file",
    b"SQLite format": "a database",
    b"{\\rtf": "a Word document",
}
# Many systems export text under the name .xls, which Excel opens. It opens none under these names.
_NEVER_TEXT = (".xlsx", ".xlsm", ".xlsb", ".ods", ".parquet")
_LOCKED = Finding(
    "locked",
    "error",
    "The workbook is locked with a password to open.",
    "Open it, remove the password (File > Info > Protect Workbook), and save a copy.",
)
_LABELLED = Finding(
    "locked",
    "error",
    "The workbook is encrypted by a sensitivity label or by restricted access, so only Office can open it.",
    "In Excel, choose a label that does not encrypt (Home > Sensitivity), or ask its owner to, and save a copy.",
)


def load_contents(file: InputFile) -> Contents:
    with file.data.open("rb") if isinstance(file.data, Path) else io.BytesIO(file.data) as stream:
        try:
            return _contents(file, stream)
        except (Refused, MemoryError):
            raise
        except Exception as error:  # Damage surfaces as whatever zip, XML or record error it happens to cause.
            if "encrypted" in str(error).lower():
                raise Refused(_LOCKED) from error
            message = f"The file is damaged or incomplete, as when a download or a save stops early ({error})."
            raise Refused(Finding("damaged", "error", message, "Fetch or save the file again.")) from error


def _contents(file: InputFile, stream: BinaryIO) -> Contents:
    start, size = stream.read(1024), stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if start.startswith((*_ZIP, _COMPOUND_FILE)):
        require_within("bytes", size, MAX_FILE_BYTES)
        data = stream.read()
        return _zipped(Package(data)) if start.startswith(_ZIP) else _compound(data)
    require_within("bytes", size, MAX_TABLE_BYTES)
    suffix = PurePath(file.name).suffix.lower()
    if start.startswith(_PARQUET) and (suffix == ".parquet" or b"\x15" in start):
        return parquet.load(file.data, file.name)
    if other := _what_else(start):
        raise _not_a_workbook(other)
    if suffix in _NEVER_TEXT:
        raise _not_a_workbook("plain text or some other format", "If it is a CSV file, end its name with .csv.")
    return delimited.load(stream, file.name)


def _compound(data: bytes) -> Contents:
    if "DRMEncrypted".encode("utf-16-le") in data:
        raise Refused(_LABELLED)
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Refused(_LOCKED)
    from reportgen.sources.formats import xls

    return xls.load(data, CellBudget())


def _zipped(package: Package) -> Contents:
    if package.main_part.endswith(".bin"):
        from reportgen.sources.formats import xlsb

        return xlsb.load(package, CellBudget())
    if package.main_part and package.xml(package.main_part).tag.endswith("workbook"):
        return xlsx.load(package, CellBudget())
    manifest = "meta-inf/manifest.xml"
    is_encrypted = manifest in package.parts and b"encryption-data" in package.read(manifest)
    if is_encrypted or "encrypted-package" in package.parts:
        raise Refused(_LOCKED)
    if ods.CONTENT in package.parts:
        return ods.load(package, CellBudget())
    raise _not_a_workbook("a zip archive of something else", "Unpack it, or save the table as .xlsx or CSV.")


def _what_else(start: bytes) -> str | None:
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if not text:
        return "empty"
    if text.startswith((b"<!", b"<?", b"<html", b"<table", b"<meta", b"<head", b"<style", b"<div", b"mime-version")):
        return "an HTML or XML page"
    if text.startswith((b'{"', b"[{", b"{\n", b"{\r", b"[\n", b"[\r")):
        return "JSON"
    return next((what for mark, what in _OTHER_FORMATS.items() if start.startswith(mark)), None)


def _not_a_workbook(what: str, fix: str = "Open it in Excel and save it as an .xlsx workbook.") -> Refused:
    if what == "empty":
        return Refused(Finding("not_a_workbook", "error", "The file is empty.", "Fetch or export it again."))
    message = f"The file is not a workbook or a table, whatever its name says: it is {what}."
    return Refused(Finding("not_a_workbook", "error", message, fix))
