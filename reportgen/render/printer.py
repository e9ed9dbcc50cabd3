"""HTML -> PDF, in this process or, with a core to spare, in a second one that loads WeasyPrint meanwhile.

Run as a module, this file is that second process. It ends when its input closes, so it never outlives its owner.
"""

import atexit
import gc
import io
import logging
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import cache

Printed = tuple[bytes | None, str]  # the PDF, or None without Pango; and the characters that no font can draw

_MISSING_GLYPH = re.compile(r"U\+([0-9A-F]{4,6})")
# Printing this loads the fonts and WeasyPrint's late imports while the workbook is still being read.
_WARM_UP_PAGE = '<table><td>a <b>b</b></table><svg viewBox="0 0 9 9"><text>c</text></svg>'


def print_pdf(html: str, epoch: int) -> Printed:
    try:
        # Without Pango, the import prints a banner to standard output and raises OSError.
        with redirect_stdout(io.StringIO()):
            from weasyprint import HTML
            from weasyprint.urls import URLFetcher
    except OSError:
        return None, ""
    log = io.StringIO()
    logger, handler = logging.getLogger("weasyprint"), logging.StreamHandler(log)
    logger.addHandler(handler)
    # fontTools stamps the fonts that it subsets with this time, or else with the clock's.
    set_by_user = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = str(epoch)
    try:
        pdf = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols=("data",))).write_pdf()
    finally:
        logger.removeHandler(handler)
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if set_by_user is None else {"SOURCE_DATE_EPOCH": set_by_user})
    codes = (code for line in log.getvalue().splitlines() if ".notdef" in line for code in _MISSING_GLYPH.findall(line))
    return pdf, "".join(dict.fromkeys(chr(int(code, 16)) for code in codes))


@cache
def warm_up() -> "subprocess.Popen[bytes]":
    # -P keeps the working folder, which may be anyone's inbox, off the import path.
    process = subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def start_printing(html: str, epoch: int, elsewhere: bool) -> Callable[[], Printed]:
    """Returns what to call for the result, once there is nothing else to do."""
    if not elsewhere:
        return lambda: print_pdf(html, epoch)
    process = warm_up()
    ticket = os.urandom(8)
    sent = ThreadPoolExecutor(1).submit(_send, process, (ticket, html, epoch))

    def result() -> Printed:
        assert process.stdout
        try:
            sent.result()
            # A build that failed after it had asked for a PDF has left that PDF unread.
            while (answer := pickle.load(process.stdout))[0] != ticket:
                pass
        except (EOFError, OSError):
            warm_up.cache_clear()
            raise RuntimeError("the process that prints the PDF stopped") from None
        printed: Printed = answer[1]
        return printed

    return result


def _send(process: "subprocess.Popen[bytes]", request: tuple[bytes, str, int]) -> None:
    assert process.stdin
    process.stdin.write(pickle.dumps(request))
    process.stdin.flush()


def _serve() -> None:
    gc.disable()
    print_pdf(_WARM_UP_PAGE, 0)
    gc.freeze()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            ticket, html, epoch = pickle.load(sys.stdin.buffer)
            sys.stdout.buffer.write(pickle.dumps((ticket, print_pdf(html, epoch))))
            sys.stdout.buffer.flush()
            gc.collect()


if __name__ == "__main__":
    _serve()
