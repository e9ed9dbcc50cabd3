import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # milliseconds


@dataclass(frozen=True)
class Served:
    address: str
    out: Path


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`reportgen serve`, as a user starts it."""
    out = tmp_path_factory.mktemp("served") / "reports"
    command = ["serve", "--port", "0", "--no-browser", "--out", str(out)]
    start = [sys.executable, "-c", "from reportgen.cli import main; main()"]
    with subprocess.Popen([*start, *command], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Served(server.stdout.readline().strip(), out)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, served):
    """A script error, a breach of the security policy or a request to anywhere else fails the test."""
    contexts, faults = [], []

    def opened(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith((served.address, "file:")) or faults.append(sent.url))
        page.goto(served.address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()
