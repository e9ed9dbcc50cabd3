"""An edit on the page against a whole run, both through the page's own server.

python benchmarks/page.py [--cases 100000]
"""

import argparse
import json
import os
import platform
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from peers.make_input import write
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

GOAL = 1 / 5
RUNS, EDITS = 3, 10
_RUN, _OPENING = "Whole run, upload to recommendation", "Opening the reading straight after"
_direct = build_opener(ProxyHandler({}))


def fetch(request: Request | str) -> tuple[str, str]:
    """The address that was reached, and its page."""
    with _direct.open(request) as response:
        return response.url, response.read().decode()


def timed(times: list[float], work: Callable[..., str], *arguments: object) -> str:
    start = time.perf_counter()
    result = work(*arguments)
    times.append(time.perf_counter() - start)
    return result


def whole_run(address: str, workbook: Path) -> str:
    """From the upload to the recommendation, whose address is returned."""
    with workbook.open("rb") as file:
        boundary, body = encode_multipart({"files": FileStorage(file, workbook.name)})
    url, page = fetch(Request(f"{address}runs", body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}))
    while "<progress" in page:
        time.sleep(0.05)
        url, page = fetch(url)
    if "Download the memo" not in page:
        sys.exit(f"{workbook.name} gave no memo.")
    return url


def open_form(url: str) -> str:
    return re.findall(r'name="reading" value="(\w+)"', fetch(url)[1])[0]


def edit(url: str, form: dict[str, object]) -> str:
    page = fetch(Request(url, urlencode(form).encode()))[1]
    if 'class="make"' not in page:
        sys.exit(f"{form} gave no new figures.")
    return page


def measure(address: str, workbooks: list[Path], cases: int) -> dict[str, list[float]]:
    chance = random.Random(0)
    times: dict[str, list[float]] = defaultdict(list)
    for workbook in workbooks:
        report = timed(times[_RUN], whole_run, address, workbook)
        reading, what_if = (report.replace("/report/", tab) for tab in ("/reading/", "/what-if/"))
        form = {"reading": timed(times[_OPENING], open_form, reading), "plan": "{}"}
        for turn in range(EDITS):
            statements = {
                "A change of cost": {"fn_cost": chance.randrange(400, 2000)},
                "A change of role": {("outcome_column", "id_column")[turn % 2]: "none"},
            }
            for name, stated in statements.items():
                timed(times[name], edit, reading, form | {"stated": json.dumps(stated)})
        for _ in range(EDITS):
            typed = form | {"0.0.2": chance.randrange(400, 2000)}
            timed(times["A what-if on a cost"], edit, what_if, typed)
            timed(
                times["A what-if with a capacity"], edit, what_if, typed | {"capacity": chance.randrange(cases // 10)}
            )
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
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, each in times.items():
        print(f"{name:40} median {medians[name]:.3f} s, from {min(each):.3f} to {max(each):.3f}")
    share = max(median for name, median in medians.items() if name not in (_RUN, _OPENING)) / medians[_RUN]
    print(f"The slowest kind of edit took {share:.1%} of a run. The goal is under {GOAL:.0%}.")
    sys.exit(share >= GOAL)


if __name__ == "__main__":
    main()
