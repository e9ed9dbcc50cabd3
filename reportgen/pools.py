"""A second process, which starts as quickly as is safe and ends with this one."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.util import is_exiting

from pebble import CONSTS, ProcessPool

CONSTS.sleep_unit = 0.01  # Closing a pool waits for one such poll.
_WATCHER = "end with parent"


def pool_of_one(prepare: Callable[[], None]) -> ProcessPool:
    """The process calls `prepare` before its first task."""
    context = multiprocessing.get_context("fork" if _may_fork() else "spawn")
    return ProcessPool(1, initializer=_start, initargs=(prepare,), context=context)


def close(pool: ProcessPool) -> None:
    pool.stop()  # type: ignore[no-untyped-call]
    pool.join()


def _may_fork() -> bool:
    """A fork starts at once, but is safe only where no other thread holds a lock, polars's own included."""
    busy_threads = [thread for thread in threading.enumerate() if thread.name != _WATCHER]
    return sys.platform == "linux" and len(busy_threads) == 1 and "polars" not in sys.modules


def _start(prepare: Callable[[], None]) -> None:
    threading.Thread(target=_end_with_parent, name=_WATCHER, daemon=True).start()
    # Pebble closes a worker's pipe and then signals it. The signal must not cut short the tidying that the first began.
    end = signal.getsignal(signal.SIGTERM)
    assert callable(end)
    signal.signal(signal.SIGTERM, lambda number, frame: is_exiting() or end(number, frame))
    prepare()


def _end_with_parent() -> None:
    """A busy worker would outlive a killed run, with nobody left to enforce its time limit."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
