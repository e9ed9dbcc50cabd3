"""What runs jobs, here or on a cluster, and what becomes of a job that gives no result."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from reportgen.model.finding import Finding, Refused
from reportgen.model.job import Job

Key = TypeVar("Key")
Value = TypeVar("Value")

TIME_LIMIT = 600.0
_LOOK_UP_SECONDS = 0.2  # On Windows, a wait without a timeout ignores Ctrl-C.


class NoWorker(Exception):
    """Says why nothing could take a job. The file is not to blame."""


@dataclass(frozen=True)
class Fault:
    """A job raised, killed its worker or ran out of time."""

    finding: Finding


class Width(NamedTuple):
    jobs: int  # at once
    spare_core: bool


class Executor(Protocol):
    def width(self, sizes: Sequence[int]) -> Width:
        """How many workbooks of these sizes, in bytes, to work on at once."""

    def warm_up(self) -> None:
        """A job is likely, and the caller will be busy for a moment first."""

    def submit(self, function: Callable[[Job], Value], job: Job) -> Future[Value | Fault]:
        """May wait for a free worker. Read the future with `result_of`."""


def guarded(function: Callable[[Job], Value], job: Job) -> Value | Fault:
    """Runs in the worker. An exception stays there, since unpickling it would load its library in the parent."""
    try:
        return function(job)
    except Refused as refusal:
        return Fault(refusal.findings[0])
    except MemoryError:
        message = "There was not enough memory for this workbook."
        return Fault(Finding("out_of_memory", "error", message, "Run it alone with --jobs 1, or split it."))
    except BaseException as error:  # A panic in a compiled library is no Exception.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {str(error)[:300]}"
        message = f"reportgen met a fault of its own on this workbook ({cause})."
        return Fault(Finding("internal_error", "error", message, "Report it with this message."))


def result_of(future: Future[Value | Fault]) -> Value | Fault:
    try:
        return future.result()
    except TimeoutError:
        message = "The workbook ran past the time limit and was stopped."
        return Fault(Finding("time_limit", "error", message, "Raise --time-limit, or split the workbook."))
    except NoWorker as error:
        message = f"The file was not read, and is not to blame: {error}."
        return Fault(Finding("no_worker", "error", message, "Run again once that is mended."))
    except Exception as error:  # Each executor has its own ways to say that a worker is lost.
        message = f"The worker was lost while it worked on this workbook ({str(error) or type(error).__name__})."
        fix = "Run again. If it recurs, the file is damaged or too large for the memory: save it afresh, or split it."
        return Fault(Finding("worker_died", "error", message, fix))


def each_result(
    executor: Executor,
    function: Callable[[Job], Value],
    jobs: Iterable[tuple[Key, Job]],
    at_once: int,
    on_start: Callable[[Key], None] = lambda _: None,
) -> Iterator[tuple[Key, Job, Value | Fault]]:
    """In the order of finishing. Jobs are drawn only as workers come free, so memory stays flat."""
    waiting = iter(jobs)
    running: dict[Future[Value | Fault], tuple[Key, Job]] = {}

    def start(number: int) -> None:
        started = {executor.submit(function, job): (key, job) for key, job in islice(waiting, number)}
        running.update(started)
        for key, _ in started.values():
            on_start(key)

    start(at_once)
    while running:
        if done := wait(running, _LOOK_UP_SECONDS, FIRST_COMPLETED).done:
            future = done.pop()
            key, job = running.pop(future)
            start(1)
            yield key, job, result_of(future)
