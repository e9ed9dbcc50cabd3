"""Jobs in worker processes on this machine."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import count
from queue import LifoQueue
from typing import Self

from pebble import CONSTS, ProcessPool

from reportgen.batch import machine
from reportgen.batch.executor import TIME_LIMIT, Fault, Value, Width, guarded
from reportgen.model.job import Job

CONSTS.sleep_unit = 0.02  # Closing a pool waits for one such poll.
_MEMOS_PER_WORKER = 40  # Printing never gives back some of its memory, so a worker is then replaced.
_LARGE_INPUT_BYTES = 10**7
_jobs_begun = count()


@dataclass
class _Worker:
    """A pool of one: the workers of a larger pool share a pipe, which one killed in mid-message blocks for all."""

    pool: ProcessPool | None = None
    is_spoilt: bool = False
    memos: int = 0

    def start(self, function: Callable[[Job], Value], job: Job, time_limit: float) -> Future[Value | Fault]:
        if not self.pool or self.is_spoilt or self.memos >= _MEMOS_PER_WORKER or not self.pool.active:
            self.stop()
            self.pool, self.is_spoilt, self.memos = _new_pool(), False, 0
        self.memos += "pdf" in job.outputs
        return self.pool.schedule(_work, (function, job), timeout=time_limit)

    def stop(self) -> None:
        if self.pool:
            self.pool.stop()  # type: ignore[no-untyped-call]
            self.pool.join()
            self.pool = None


class Processes:
    """Workers start when first needed and stay warm. Without `jobs`, all cores are used, within the memory."""

    def __init__(self, jobs: int | None = None, time_limit: float = TIME_LIMIT) -> None:
        self.jobs, self.time_limit = jobs, time_limit
        self._workers = [_Worker() for _ in range(jobs or machine.cores())]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def width(self, sizes: Sequence[int]) -> Width:
        jobs = min(len(self._workers), len(sizes))
        if jobs > 1 and not self.jobs:
            jobs = min(jobs, machine.jobs_that_fit(sizes, machine.free_memory()))
        return Width(jobs, machine.cores() > jobs)

    def submit(
        self, function: Callable[[Job], Value], job: Job, time_limit: float | None = None
    ) -> Future[Value | Fault]:
        worker = self._idle.get()
        answer: Future[Value | Fault] = Future()

        def finish(done: Future[Value | Fault]) -> None:
            error = done.exception()
            worker.is_spoilt = error is not None
            self._idle.put(worker)  # Before the caller wakes, so that its next job finds this warm worker.
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(done.result())

        future: Future[Value | Fault]
        try:
            future = worker.start(function, job, time_limit or self.time_limit)
        except (OSError, RuntimeError) as error:  # No process could be started.
            future = Future()
            future.set_exception(error)
        future.add_done_callback(finish)
        return answer

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _new_pool() -> ProcessPool:
    # A fork starts at once, but is safe only where there are no threads, polars's own included.
    may_fork = sys.platform == "linux" and threading.active_count() == 1 and "polars" not in sys.modules
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    return ProcessPool(1, initializer=_prepare_worker, context=context)


def _work(function: Callable[[Job], Value], job: Job) -> Value | Fault:
    if earlier_jobs := next(_jobs_begun):
        gc.collect()
        if earlier_jobs == 1:
            gc.freeze()  # The libraries that the first job loaded need never be searched again.
    result = guarded(function, job)
    if len(job.data) > _LARGE_INPUT_BYTES:
        gc.collect()  # Sending the result copies it, so the columns that made it should be gone by then.
    return result


def _prepare_worker() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No matrix is multiplied, and starting its threads is slow.
    gc.set_threshold(50_000)  # Imports and page layout make many objects and little garbage.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A busy worker would outlive a killed run, with nobody left to enforce its time limit."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
