"""A large inbox: memory as the run goes on, and the unchanged rerun against one small report.

python benchmarks/monthly.py [--workbooks 200] [--cases 2000] [--jobs N]
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measure import memory_samples
from peers.make_input import write

FLAT = 1.15  # the last quarter's peak over the first quarter's
REPEATS = 3


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def watched(command: list[str], reports: Path, workbooks: int) -> tuple[float, list[tuple[float, float]]]:
    """The time taken, and for each quarter of the workbooks the peak memory of the parent and of all processes."""
    peaks = [(0.0, 0.0)] * 4
    start = time.perf_counter()
    for parent, everything in memory_samples(command, interval=0.1):
        quarter = min(4 * len(list(reports.glob("*"))) // workbooks, 3)
        peaks[quarter] = max(peaks[quarter][0], parent), max(peaks[quarter][1], everything)
    return time.perf_counter() - start, peaks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workbooks", type=int, default=200)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--jobs")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run = [sys.executable, "-m", "reportgen", "run", *(["--jobs", options.jobs] if options.jobs else [])]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "inbox").mkdir()
        for number in range(options.workbooks):
            write(options.cases, work / "inbox" / f"branch {number}.xlsx", seed=number)
        write(20, work / "small.xlsx")
        # The first of these fills the caches, and is not counted.
        small = [timed([*run, str(work / "small.xlsx"), "--out", str(work / str(n))]) for n in range(1 + REPEATS)][1:]
        whole = [*run, str(work / "inbox"), "--out", str(work / "reports"), "--period", "2027-01"]
        seconds, peaks = watched(whole, work / "reports" / "2027-01", options.workbooks)
        rerun = statistics.median(timed(whole) for _ in range(REPEATS))

    one, growth = statistics.median(small), peaks[-1][1] / peaks[0][1]
    print(f"{platform.platform()}, Python {platform.python_version()}, {psutil.cpu_count()} cores")
    print(f"{options.workbooks} workbooks of {options.cases:,} cases, all outputs: {seconds:.1f} s")
    for quarter, (parent, everything) in enumerate(peaks, 1):
        print(f"  peak memory in quarter {quarter}: {everything:.0f} MB, of which the parent {parent:.0f} MB")
    print(f"  last quarter over first: {growth:.2f} (flat is at most {FLAT})")
    print(f"Their unchanged rerun: {rerun:.2f} s. One report on 20 cases: {one:.2f} s. Medians of {REPEATS}.")
    return int(growth > FLAT or rerun >= one)


if __name__ == "__main__":
    sys.exit(main())
