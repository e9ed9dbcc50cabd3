"""A real scheduler and two workers on loopback, each in a folder of its own."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from batch.support import (
    Sabotaged,
    codes,
    contents,
    load,
    only,
    paused_process,
    put,
    put_refused,
    report,
    scored,
    wait_until,
)
from distributed import Client

from reportgen.batch import Processes
from reportgen.batch.cluster import Cluster, ClusterError
from reportgen.model.job import OUTPUT_FILES

SCHEDULER = """
import asyncio, pathlib, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as it:
        pathlib.Path("starting").write_text(it.address)
        pathlib.Path("starting").rename("address")
        await it.finished()
asyncio.run(serve())
"""
WORKER = ["-m", "distributed.cli.dask_worker", "--host", "127.0.0.1", "--nthreads", "1", "--no-dashboard"]


@pytest.fixture
def start(tmp_path):
    started = []
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    environment.pop("SOURCE_DATE_EPOCH", None)

    def start(name, *arguments):
        (tmp_path / name).mkdir()
        started.append(psutil.Popen([sys.executable, *arguments], cwd=tmp_path / name, env=environment))

    yield start
    for process in reversed(started):
        children = process.children(recursive=True) if process.poll() is None else []
        for each in (process, *children):
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()


@pytest.fixture
def address(start, tmp_path):
    start("scheduler", "-c", SCHEDULER)
    wait_until((tmp_path / "scheduler" / "address").exists)
    return (tmp_path / "scheduler" / "address").read_text()


def test_a_cluster_gives_the_same_files_as_one_process_through_crashes(start, address, inbox, tmp_path, fixed_date):
    start("one", *WORKER, "--dashboard-address", "127.0.0.1:0", address)
    start("two", *WORKER, "--dashboard-address", "127.0.0.1:0", address)
    for number, name in enumerate(("a", "pause", "z"), 5):
        put(inbox / f"{name}.xlsx", cases=scored(number, 2))
    put_refused(inbox / "bad.xlsx")
    options = {"outputs": frozenset(OUTPUT_FILES), "period": "2027-01"}
    with Processes(1) as executor:
        report(inbox, tmp_path / "local", executor, **options)
    assert load(tmp_path / "local/2027-01/pause/manifest.json")["status"] == "ok"

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        workers = set(client.run(os.getpid).values())
    command = [sys.executable, "-m", "reportgen", "run", inbox, "--period", "2027-01", "--scheduler", address]
    assert subprocess.run([*command, "--out", tmp_path / "calm"], capture_output=True).returncode == 1
    assert contents(tmp_path / "calm") == contents(tmp_path / "local")

    with Cluster(address) as cluster, ThreadPoolExecutor(1) as background:
        running = background.submit(report, inbox, tmp_path / "stormy", Sabotaged(cluster, tmp_path), **options)
        (busy,) = workers & {each.pid for each in paused_process(tmp_path).parents()}
        psutil.Process(busy).kill()
        running.result()
        assert contents(tmp_path / "stormy") == contents(tmp_path / "local")

        cluster.time_limit = 1
        faulty = [put(tmp_path / "crash.xlsx"), put(tmp_path / "hang.xlsx")]
        summary = report(faulty, tmp_path / "faulty", Sabotaged(cluster))
    assert [codes(entry) for entry in summary.entries.values()] == [["worker_died"], ["time_limit"]]


def test_a_cluster_without_workers_is_not_waited_on_for_ever(address):
    with pytest.raises(ClusterError, match="no worker"):
        Cluster(address, patience=0.2)


def test_a_lost_scheduler_is_not_blamed_on_the_file(start, address, inbox, out, tmp_path):
    start("one", *WORKER, "--dashboard-address", "127.0.0.1:0", address)
    with Client(address, set_as_default=False) as client:
        scheduler = psutil.Process(client.run_on_scheduler(os.getpid))
    with Cluster(address) as cluster, ThreadPoolExecutor(1) as background:
        running = background.submit(report, put(inbox / "pause.xlsx"), out, Sabotaged(cluster, tmp_path))
        paused_process(tmp_path)
        scheduler.kill()
        assert codes(only(running.result())) == ["no_worker"]
