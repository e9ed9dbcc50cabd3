"""A what-if against a whole run, both through the page's own server.

python benchmarks/page.py [--cases 100000]
"""

import argparse
import os
import platform
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from peers.make_input import write
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

GOAL = 1 / 5
RUNS, WHAT_IFS = 3, 20
_direct = build_opener(ProxyHandler({}))


def fetch(request: Request | str) -> tuple[str, str]:
    """The address that was reached, and its page."""
    with _direct.open(request) as response:
        return response.url, response.read().decode()


def timed(work: Callable[..., str], *arguments: object) -> tuple[float, str]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def whole_run(address: str, workbook: Path) -> str:
    """From the upload to the recommendation, whose address is returned."""
    with workbook.open("rb") as file:
        boundary, body = encode_multipart({"workbooks": FileStorage(file, workbook.name)})
    url, page = fetch(Request(f"{address}runs", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}))
    while "<progress" in page:
        time.sleep(0.05)
        url, page = fetch(url)
    if "Download the memo" not in page:
        sys.exit(f"{workbook.name} gave no memo.")
    return url


def open_form(url: str) -> str:
    return re.findall(r'name="reading" value="(\w+)"', fetch(url)[1])[0]


def what_if(url: str, typed: dict[str, object]) -> str:
    page = fetch(f"{url}?{urlencode(typed)}")[1]
    if 'class="moved"' not in page:
        sys.exit(f"{typed} moved no figure.")
    return page


def measure(address: str, workbooks: list[Path], cases: int) -> dict[str, list[float]]:
    chance = random.Random(0)
    times: dict[str, list[float]] = {"run": [], "opening": [], "cost": [], "capacity": []}
    for workbook in workbooks:
        seconds, report = timed(whole_run, address, workbook)
        times["run"].append(seconds)
        url = report.replace("/report/", "/what-if/")
        seconds, reading = timed(open_form, url)
        times["opening"].append(seconds)
        for _ in range(WHAT_IFS):
            typed = {"reading": reading, "0.0.2": chance.randrange(400, 2000)}
            times["cost"].append(timed(what_if, url, typed)[0])
            times["capacity"].append(timed(what_if, url, typed | {"capacity": chance.randrange(cases // 10)})[0])
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    cases = parser.parse_args().cases
    with tempfile.TemporaryDirectory() as folder:
        workbooks = [Path(folder, f"cases {seed}.xlsx") for seed in range(RUNS)]
        for seed, workbook in enumerate(workbooks):
            write(cases, workbook, seed)
        command = [sys.executable, "-c", "from reportgen.cli import main; main()", "serve", "--port", "0"]
        with subprocess.Popen([*command, "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                times = measure(server.stdout.readline().strip(), workbooks, cases)
            finally:
                server.terminate()

    print(f"{cases:,} cases; {platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    names = {
        "run": "Whole run, upload to recommendation",
        "opening": "Opening What if straight after the run",
        "cost": "What-if on a cost",
        "capacity": "What-if on a cost and the capacity",
    }
    for key, each in times.items():
        print(f"{names[key]:40} median {statistics.median(each):.3f} s, from {min(each):.3f} to {max(each):.3f}")
    share = max(times["cost"] + times["capacity"]) / min(times["run"])
    print(f"The slowest what-if took {share:.1%} of the fastest run. The goal is under {GOAL:.0%}.")
    sys.exit(share >= GOAL)


if __name__ == "__main__":
    main()
