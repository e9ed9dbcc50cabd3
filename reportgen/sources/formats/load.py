"""Tells a workbook's format from its content, and turns every way that a file can be broken into a finding."""

from reportgen.model.finding import Finding, Refused
from reportgen.model.job import MAX_FILE_BYTES
from reportgen.sources.formats import ods, xlsb, xlsx
from reportgen.sources.formats.grid import Contents
from reportgen.sources.formats.package import Package
from reportgen.sources.limits import CellBudget, require_within
from reportgen.sources.sheet import Sheet

_ZIP, _COMPOUND_FILE = b"PK", b"\xd0\xcf\x11\xe0"
_LOCKED = Finding(
    "locked",
    "error",
    "The workbook is locked with a password to open.",
    "Open it, remove the password (File > Info > Protect Workbook), and save a copy.",
)


def load_sheets(data: bytes) -> list[Sheet]:
    return [sheet for sheet in load_contents(data).sheets if sheet.kinds.size]


def load_contents(data: bytes) -> Contents:
    require_within("bytes", len(data), MAX_FILE_BYTES)
    try:
        return _contents(data, CellBudget())
    except (Refused, MemoryError):
        raise
    except Exception as error:  # Damage surfaces as whatever zip, XML or record error it happens to cause.
        if "encrypted" in str(error).lower():
            raise Refused(_LOCKED) from error
        message = f"The file is damaged or incomplete, as when a download or a save stops early ({error})."
        fix = "Fetch or save the workbook again, and check that it opens in Excel."
        raise Refused(Finding("damaged", "error", message, fix)) from error


def _contents(data: bytes, budget: CellBudget) -> Contents:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Refused(_LOCKED)
        from reportgen.sources.formats import xls

        return xls.load(data, budget)
    if data.startswith(_ZIP):
        package = Package(data)
        if xlsx.WORKBOOK in package.parts:
            return xlsx.load(package, budget)
        if xlsb.WORKBOOK in package.parts:
            return xlsb.load(package, budget)
        manifest = "meta-inf/manifest.xml"
        if "encrypted-package" in package.parts or (
            manifest in package.parts and b"encryption-data" in package.read(manifest)
        ):
            raise Refused(_LOCKED)
        if ods.CONTENT in package.parts:
            return ods.load(package, budget)
    message = f"The file is not a workbook, whatever its name says: it is {_what_it_is(data)}."
    raise Refused(Finding("not_a_workbook", "error", message, "Open it in Excel and save it as an .xlsx workbook."))


def _what_it_is(data: bytes) -> str:
    start = data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not data:
        return "empty"
    if start.startswith(b"<"):
        return "an HTML or XML page"
    if start.startswith(_ZIP):
        return "a zip archive of something else"
    return "a PDF" if start.startswith(b"%PDF") else "plain text, such as CSV, or some other format"
