"""Jobs on a Dask cluster. Workbooks and reports travel as bytes, so no disk is shared."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Self

import dask
from distributed import Client, Worker, WorkerPlugin, get_worker
from distributed.comm.addressing import get_address_host_port

from reportgen.batch.executor import TIME_LIMIT, Fault, NoWorker, Value, Width, result_of
from reportgen.batch.jobs import unreadable
from reportgen.batch.processes import Processes
from reportgen.model.finding import Finding
from reportgen.model.job import Job
from reportgen.model.version import VERSION

_MOST_AT_ONCE = 64
_CONNECT_SECONDS = 10


class ClusterError(NoWorker):
    """The cluster cannot take work."""


class _Shelter(WorkerPlugin):
    """Gives each Dask worker processes of its own, so that a crash or a time limit costs one job and no worker."""

    name = "reportgen"
    idempotent = True

    def setup(self, worker: Worker) -> None:
        # A nanny's worker is a daemon, which may have no children lest it orphan them. These end with their parent.
        multiprocessing.current_process().daemon = False
        self.processes = Processes(worker.state.nthreads)

    def teardown(self, worker: Worker) -> None:
        self.processes.close()


def _in_shelter(function: Callable[[Job], Value], job: Job, time_limit: float, version: str) -> Value | Fault:
    if version != VERSION:
        message = f"A worker of the cluster has reportgen {VERSION}, but this run has {version}."
        return Fault(Finding("other_version", "error", message, "Install the same release on every worker."))
    shelter = get_worker().plugins[_Shelter.name]
    assert isinstance(shelter, _Shelter)
    return result_of(shelter.processes.submit(function, job, time_limit))


class Cluster:
    """Dask itself gives a lost worker's jobs to another. `patience` is how long to wait while there is none."""

    def __init__(
        self, address: str, jobs: int | None = None, time_limit: float = TIME_LIMIT, patience: float = 60
    ) -> None:
        self.address, self.jobs, self.time_limit, self.patience = address, jobs, time_limit, patience
        self._is_deserted = False
        self._waiters = ThreadPoolExecutor(jobs or _MOST_AT_ONCE)
        # Dask advises scattering large data, but scattered data is lost with its worker.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
        try:
            get_address_host_port(address)  # A client takes long to give up on an address that makes no sense.
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ClusterError(f"The scheduler at {address} cannot be reached: {error}") from None
        try:
            self._require_worker()
            self._client.register_plugin(_Shelter())
            self._threads: int = sum(self._client.nthreads().values())  # type: ignore[no-untyped-call]
        except Exception as error:  # Whatever the scheduler or a worker raised.
            self.close()
            hint = "" if self._is_deserted else " Install reportgen[cluster] on the scheduler and on every worker."
            raise ClusterError(f"The cluster cannot take work: {error}.{hint}") from None

    def width(self, sizes: Sequence[int]) -> Width:
        return Width(min(self.jobs or min(max(self._threads, 1), _MOST_AT_ONCE), len(sizes)), spare_core=False)

    def warm_up(self) -> None:
        """Any worker may get the job."""

    def submit(self, function: Callable[[Job], Value], job: Job) -> Future[Value | Fault]:
        return self._waiters.submit(self._compute, function, job)

    def _compute(self, function: Callable[[Job], Value], job: Job) -> Value | Fault:
        try:
            task = partial(_in_shelter, function, job.in_memory(), self.time_limit, VERSION)
        except OSError as error:
            return Fault(unreadable(job.name, error))
        try:
            return self._result(task)
        except Exception as error:  # Dask has many ways to say that it has lost its scheduler.
            if self._client.status == "running":
                raise
            raise ClusterError(f"the scheduler at {self.address} was lost") from error

    def _result(self, task: Callable[[], Value | Fault]) -> Value | Fault:
        self._require_worker()
        future = self._client.submit(task, pure=False)
        while True:
            with suppress(TimeoutError):
                result: Value | Fault = future.result(timeout=self.patience)
                return result
            self._require_worker()

    def _require_worker(self) -> None:
        """Dask would wait for ever, and an unattended run has to end."""
        if not self._is_deserted:
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, timeout=self.patience)
                return
        self._is_deserted = True
        raise ClusterError(f"{self.address} has had no worker for {self.patience:g} seconds")

    def close(self) -> None:
        self._client.close()
        self._waiters.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
