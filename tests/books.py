"""Files for the tests of `reportgen.sources`, and their cells as plain lists."""

import io
import shutil
import subprocess
import zipfile

import pytest
import xlsxwriter

from reportgen.model.finding import Refused
from reportgen.model.job import InputFile
from reportgen.sources.book import open_book


def opened(data, name="book.xlsx"):
    return open_book(InputFile(name, data))


def refusal(data, name="book.xlsx"):
    with pytest.raises(Refused) as raised:
        opened(data, name)
    (finding,) = raised.value.findings
    return finding


def values(book, index=0):
    sheet = book.sheets[index]
    return [[sheet.value_at((row, column)) for column in sheet.columns] for row in sheet.rows]


def written(fill):
    """`fill` gets an XlsxWriter workbook and its first sheet."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        fill(book, book.add_worksheet("Costs"))
    return data.getvalue()


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(data, change, only=None):
    return zipped({name: change(part) if only in (None, name) else part for name, part in unzipped(data).items()})


def saved_as(data, suffix, folder):
    """An .xlsx as LibreOffice saves it in another format."""
    if suffix == "xlsx":
        return data
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    (folder / "book.xlsx").write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "book.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    return (folder / f"book.{suffix}").read_bytes()
