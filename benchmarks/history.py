"""An unchanged rerun with a long history, against one small report.

python benchmarks/history.py [--workbooks 200] [--months 24] [--keep FOLDER]

One series is really run, month by month. The others are copies of it under other names.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from monthly import REPEATS, timed
from peers.make_input import write

FIRST = "branch 0"


def build(work: Path, run: list[str], workbooks: int, months: int) -> list[str]:
    """Gives the command that finds nothing to do."""
    inbox, reports = work / "inbox", work / "reports"
    inbox.mkdir(parents=True)
    for month in range(months):
        period = f"{2025 + month // 12}-{month % 12 + 1:02}"
        write(2000, inbox / f"{FIRST}.xlsx", seed=month)
        command = [*run, str(inbox), "--out", str(reports), "--period", period]
        timed(command if month == months - 1 else [*command, "--only", "json"])
    for name in (f"branch {number}" for number in range(1, workbooks)):
        shutil.copyfile(inbox / f"{FIRST}.xlsx", inbox / f"{name}.xlsx")
        for first in reports.glob(f"*/{FIRST}"):
            copy = shutil.copytree(first, first.with_name(name), copy_function=os.link)
            (copy / "input" / f"{FIRST}.xlsx").rename(copy / "input" / f"{name}.xlsx")
            (copy / "manifest.json").unlink()
            manifest = (first / "manifest.json").read_bytes()
            (copy / "manifest.json").write_bytes(manifest.replace(FIRST.encode(), name.encode()))
    return command


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workbooks", type=int, default=200)
    parser.add_argument("--months", type=int, default=24)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is then kept")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run = [sys.executable, "-m", "reportgen", "run"]
    with tempfile.TemporaryDirectory() as folder:
        work = options.keep or Path(folder)
        command = build(work, run, options.workbooks, options.months)
        write(20, work / "small.xlsx")
        # The first of each fills the caches, and is not counted.
        small = [timed([*run, str(work / "small.xlsx"), "--out", str(work / str(n))]) for n in range(1 + REPEATS)][1:]
        reruns = [timed(command) for _ in range(1 + REPEATS)][1:]
        assert not (work / "reports" / "superseded").exists(), "The reruns made reports again."
    one, rerun = statistics.median(small), statistics.median(reruns)
    print(f"An unchanged rerun with {options.months} months of {options.workbooks} workbooks: {rerun:.2f} s.")
    print(f"One report on 20 cases: {one:.2f} s. Medians of {REPEATS}.")
    return int(rerun >= one)


if __name__ == "__main__":
    sys.exit(main())
