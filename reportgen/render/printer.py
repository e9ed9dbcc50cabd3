"""HTML -> PDF, by the printer that the settings name or else the first that loads.

WeasyPrint takes as long to load as a workbook takes to read. With a core to spare, a second process loads it meanwhile.
"""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from multiprocessing.util import Finalize
from typing import TYPE_CHECKING

from reportgen.render import pluto, weasy

if TYPE_CHECKING:
    from pebble import ProcessPool

PRINTERS = {"WeasyPrint": weasy, "PlutoPrint": pluto}
# Printing this loads the fonts and WeasyPrint's late imports.
_WARM_UP_PAGE = '<table><td>a <b>b</b></table><svg viewBox="0 0 9 9"><text>c</text></svg>'


@dataclass(frozen=True)
class Printed:
    printer: str
    pdf: bytes
    undrawable: str  # characters that no font has


def print_pdf(html: str, date: datetime, chosen: str | None = None) -> Printed | None:
    """None where the printer does not load."""
    for name in [chosen] if chosen else PRINTERS:
        if PRINTERS[name].loads():
            return Printed(name, *PRINTERS[name].pdf_of(html, date))
    return None


def start_printing(html: str, date: datetime, chosen: str | None, spare_core: bool) -> Callable[[], Printed | None]:
    """Returns what to call for the result, once there is nothing else to do."""
    if spare_core and chosen != "PlutoPrint":
        pool = warm_up()
        printing = pool.schedule(print_pdf, (html, date, chosen))
        pool.schedule(gc.collect)
        return printing.result
    return lambda: print_pdf(html, date, chosen)


@cache
def warm_up() -> "ProcessPool":
    from reportgen import pools

    pool = pools.pool_of_one(gc.disable)  # Loading and laying out make many objects and little garbage.
    pool.schedule(print_pdf, (_WARM_UP_PAGE, datetime.now(UTC)))
    pool.schedule(gc.freeze)
    # A worker runs no atexit function, and would wait for this child for ever.
    Finalize(None, pools.close, (pool,), exitpriority=1)
    return pool
