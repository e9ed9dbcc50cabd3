"""Executors, workbooks and faults for the tests of unattended runs."""

import json
import os
import random
import signal
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import psutil
from workbooks import CASES, costs, workbook

from reportgen.batch import Options, run
from reportgen.batch.executor import Width, guarded

JSON_ONLY = frozenset({"json"})


class Inline:
    """Builds in the test's own process, and remembers what it built."""

    def __init__(self):
        self.built = []

    def width(self, sizes):
        return Width(1, False)

    def warm_up(self):
        pass

    def submit(self, function, job):
        self.built.append(job.name)
        future = Future()
        future.set_result(guarded(function, job))
        return future


class Sabotaged:
    """A real executor whose jobs do what their file's name says."""

    def __init__(self, executor, signals=None):
        self.executor, self.signals, self.warm_up = executor, signals, executor.warm_up

    def width(self, sizes):
        return self.executor.width(sizes)

    def submit(self, function, job):
        return self.executor.submit(partial(misbehave, function, self.signals), job)


def misbehave(function, signals, job):
    if job.name.startswith("crash"):
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    if job.name.startswith("raise"):
        raise ZeroDivisionError("on purpose")
    if job.name.startswith("hang"):
        time.sleep(60)
    if job.name.startswith("pause") and not (signals / "paused").exists():
        (signals / "pid").write_text(str(os.getpid()))
        (signals / "pid").rename(signals / "paused")
        time.sleep(60)
    return function(job)


def paused_process(signals):
    wait_until((signals / "paused").exists)
    return psutil.Process(int((signals / "paused").read_text()))


def process_id(_job):
    return os.getpid()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def put(path, fp=40, cases=CASES, **sheets):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(workbook(Costs=costs(fp=fp), Cases=cases, **sheets))
    return path


def put_refused(path):
    return put(path, cases=[["Case ID", "Probability"], ["A", 0.1], ["B", "#N/A"], ["C", 0.6]])


def scored(count, events, p=0.3):
    """`count` cases of one probability, of which the first `events` had the event; None leaves outcomes blank."""
    return [CASES[0], *([f"C{n}", p, None if events is None else int(n < events)] for n in range(count))]


def month_of_cases(seed, count=60, with_outcomes=False):
    """Calibrated, and unlike those of any other seed."""
    draw = random.Random(seed)
    rows = [(f"{seed}-{n}", p := round(draw.random(), 4), int(draw.random() < p)) for n in range(count)]
    return [row[: 2 + with_outcomes] for row in (CASES[0], *rows)]


def put_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def put_outcomes(path, seed, count=60):
    return put_csv(path, [(name, outcome) for name, _, outcome in month_of_cases(seed, count, with_outcomes=True)])


def put_costs(path, fp=40):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(workbook(Costs=costs(fp=fp)))
    return path


def report(paths, out, executor=None, progress=lambda _: None, **options):
    paths = paths if isinstance(paths, list) else [paths]
    return run(paths, out, Options(**{"outputs": JSON_ONLY} | options), executor or Inline(), progress)


def statuses(summary):
    return {entry.workbook: entry.status for entry in summary.entries.values()}


def codes(entry):
    return [remark.code for remark in entry.remarks]


def load(path):
    return json.loads(path.read_bytes())


def analysis(folder):
    return load(folder / "results.json")["analyses"][0]


def threshold(folder):
    return analysis(folder)["threshold_exact"]


def bridge(folder):
    return load(folder / "results.json")["since_last_period"]


def only(summary):
    (entry,) = summary.entries.values()
    return entry


def index(out):
    return {entry["folder"]: entry for entry in load(out / "index.json")["reports"]}


def contents(root, read=Path.read_bytes):
    """Every file but the lock."""
    files = (path for path in root.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(root).as_posix(): read(path) for path in files}


def stamps(root):
    return contents(root, lambda path: (path.stat().st_ino, path.stat().st_mtime_ns))
