"""Jobs in worker processes on this machine."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from queue import LifoQueue
from typing import TYPE_CHECKING, Self

from reportgen.batch import machine
from reportgen.batch.executor import TIME_LIMIT, Fault, NoWorker, Value, Width, guarded
from reportgen.model.job import Job

if TYPE_CHECKING:
    from pebble import ProcessPool

_MEMOS_PER_WORKER = 40  # Printing never gives back some of its memory, so a worker is then replaced.
_jobs_begun = count()


@dataclass
class _Worker:
    """A pool of one: the workers of a larger pool share a pipe, which one killed in mid-message blocks for all."""

    pool: ProcessPool | None = None
    is_spoilt: bool = False
    memos: int = 0

    def start(self, function: Callable[..., Value], *arguments: object, time_limit: float) -> Future[Value]:
        from reportgen import pools

        try:
            if not self.pool or self.is_spoilt or self.memos >= _MEMOS_PER_WORKER or not self.pool.active:
                self.stop()
                self.pool, self.is_spoilt, self.memos = pools.pool_of_one(_prepare_worker), False, 0
            return self.pool.schedule(function, arguments, timeout=time_limit)
        except (OSError, RuntimeError) as error:  # No process could be started.
            never_begun: Future[Value] = Future()
            never_begun.set_exception(BrokenExecutor(error.__cause__ or error))
            return never_begun

    def stop(self) -> None:
        if self.pool:
            from reportgen import pools

            pools.close(self.pool)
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

    def warm_up(self) -> None:
        worker = self._idle.get()
        worker.start(_load_libraries, time_limit=self.time_limit)
        self._idle.put(worker)

    def submit(
        self, function: Callable[[Job], Value], job: Job, time_limit: float | None = None
    ) -> Future[Value | Fault]:
        worker = self._idle.get()
        answer: Future[Value | Fault] = Future()

        def attempt(is_first: bool) -> None:
            started = worker.start(_work, function, job, time_limit=time_limit or self.time_limit)
            worker.memos += "pdf" in job.outputs
            started.add_done_callback(lambda done: finish(done, is_first))

        def finish(done: Future[Value | Fault], is_first: bool) -> None:
            error = done.exception()
            worker.is_spoilt = error is not None
            was_never_begun = isinstance(error, BrokenExecutor)
            if was_never_begun and is_first:
                # The worker died while it was idle. This thread is its pool's, and so cannot close it.
                threading.Thread(target=attempt, args=(False,), daemon=True).start()
                return
            self._idle.put(worker)  # Before the caller wakes, so that its next job finds this warm worker.
            if was_never_begun:
                answer.set_exception(NoWorker(f"no worker process could be started on this machine ({error})"))
            elif error:
                answer.set_exception(error)
            else:
                answer.set_result(done.result())

        attempt(is_first=True)
        return answer

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _work(function: Callable[[Job], Value], job: Job) -> Value | Fault:
    if earlier_jobs := next(_jobs_begun):
        gc.collect()
        if earlier_jobs == 1:
            gc.freeze()  # The libraries that the first job loaded need never be searched again.
    return guarded(function, job)


def _load_libraries() -> None:
    for name in ("numpy", "polars"):
        import_module(name)


def _prepare_worker() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No matrix is multiplied, and starting its threads is slow.
    gc.set_threshold(50_000)  # Imports and page layout make many objects and little garbage.
