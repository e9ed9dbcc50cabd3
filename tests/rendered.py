"""Builds reports for the tests, and reads them back."""

import html
import io
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pypdfium2
import pytest

from reportgen.model.job import Job
from reportgen.pipeline import build
from reportgen.render import weasy

EXAMPLES = Path(__file__).parents[1] / "input_examples"
DATE = datetime(2027, 1, 4, tzinfo=UTC)

needs_libreoffice = pytest.mark.skipif(
    not shutil.which("soffice") and not os.environ.get("CI"), reason="LibreOffice is not installed"
)

needs_pango = pytest.mark.skipif(not os.environ.get("CI") and not weasy.loads(), reason="Pango is not installed")


def built(data, only=("html", "pdf", "xlsx"), **job):
    """`data` is a workbook's bytes, or the name of an example."""
    data = (EXAMPLES / f"{data}.xlsx").read_bytes() if isinstance(data, str) else data
    return build(Job("study.xlsx", data, DATE, frozenset(only), **job))


def pdf_pages(outcome):
    with pypdfium2.PdfDocument(outcome.files["report.pdf"]) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def html_text(outcome):
    body = outcome.files["report.html"].decode().partition("</head>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def front_text(outcome):
    return html_text(outcome).partition("Audit record")[0]


def says(text, *sentences):
    assert [each for each in sentences if each not in text] == [], text


def sheet_rows(data, name):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data), data_only=True)[name].values]


def summary(data):
    """The first analysis's figures, by label."""
    return {row[0]: row[1] for row in sheet_rows(data, "Summary")[4:]}


def through_libreoffice(workbooks, folder):
    """Each workbook as LibreOffice saves it again. One start serves them all."""
    for name, data in workbooks.items():
        (folder / f"{name}.xlsx").write_bytes(data)
    command = [shutil.which("soffice"), f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder / "saved", *folder.glob("*.xlsx")]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return {name: (folder / "saved" / f"{name}.xlsx").read_bytes() for name in workbooks}
