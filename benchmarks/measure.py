"""Times whole processes, with the peak memory of each and its children together."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]


class Measure(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def memory_samples(command: Command, status: int = 0, interval: float = 0.01) -> Iterator[tuple[float, float]]:
    """Runs a command. Until it ends, gives the megabytes of its process, and of that with all its children."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    family, listed = [process], time.perf_counter()
    while process.poll() is None:
        # Listing the children is slow enough to disturb a short run, so it is done less often.
        with suppress(psutil.Error):
            if time.perf_counter() - listed > 0.25:
                family, listed = [process, *process.children(recursive=True)], time.perf_counter()
            sizes = [each.memory_info().rss / 1e6 for each in family]
            yield sizes[0], sum(sizes)
        time.sleep(interval)
    if process.returncode != status:
        raise RuntimeError(f"{command} ended with status {process.returncode}")


def measure(command: Command, status: int = 0) -> Measure:
    start = time.perf_counter()
    peak = max((everything for _, everything in memory_samples(command, status)), default=0)
    return Measure(time.perf_counter() - start, peak)


def side_by_side(runs: Mapping[str, Callable[[], Measure]], repeats: int) -> dict[str, Measure]:
    """Medians. The runs take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {name: Measure(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))) for name in runs}
