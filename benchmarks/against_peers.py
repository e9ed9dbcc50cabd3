"""reportgen, with all outputs, beside the scripts that an analyst would write.

    python benchmarks/against_peers.py --peers-python PYTHON [WORK ...]

PYTHON is that of an environment with benchmarks/peers/requirements.txt installed.
"""

import argparse
import compileall
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from measure import Measure, measure, side_by_side

import reportgen

HERE = Path(__file__).parent
WORK = HERE / "work"
PRINTERS = ("WeasyPrint", "PlutoPrint")
CSV_COSTS = [f"--set={name}_cost={cost}" for name, cost in {"tp": 40, "fp": 150, "fn": 360, "tn": 10}.items()]
# Cases in each file, files, their kind, and the peers that finish in reasonable time.
JOBS = {
    "20": (20, 1, "xlsx", ("usual", "tuned", "fastest")),
    "20x2000": (2000, 20, "xlsx", ("usual", "tuned", "fastest")),
    "100000": (100_000, 1, "xlsx", ("usual", "tuned", "fastest")),
    "1000000": (1_000_000, 1, "xlsx", ("fastest",)),
    "3000000": (3_000_000, 1, "csv", ("tuned", "fastest")),
    "10000000": (10_000_000, 1, "csv", ("tuned", "fastest")),
}


def plain_input(cases: int, seed: int = 0, kind: str = "xlsx") -> Path:
    path = WORK / f"cases_{cases}_{seed}.{kind}"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        subprocess.run([sys.executable, HERE / "peers" / "make_input.py", str(cases), path, str(seed)], check=True)
    return path


def run_reportgen(*arguments: Path | str, status: int = 0) -> Measure:
    shutil.rmtree(WORK / "out", ignore_errors=True)
    return measure([sys.executable, "-m", "reportgen", "run", *arguments, "--out", WORK / "out"], status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", nargs="*", default=list(JOBS), help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--peers-python", required=True)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)
    run_reportgen(plain_input(20))  # compiles the templates
    for name in options.work:
        cases, files, kind, peers = JOBS[name]
        inputs = [plain_input(cases, seed, kind) for seed in range(files)]
        arguments = [*inputs, *(CSV_COSTS if kind == "csv" else ())]
        ours = {each: partial(run_reportgen, *arguments, f"--set=printer={each}") for each in PRINTERS}
        script = [options.peers_python, HERE / "peers" / "script.py"]
        theirs = {peer: partial(measure, [*script, peer, WORK / "peers", *inputs]) for peer in peers}
        medians = side_by_side(ours | theirs, options.repeats)
        print(f"{name}: {'; '.join(f'{peer} {medians[peer]}' for peer in peers)}")
        for printer in PRINTERS:
            ratios = (f"{medians[peer].seconds / medians[printer].seconds:.2f}× {peer}" for peer in peers)
            print(f"  reportgen with {printer}: {medians[printer]}; {', '.join(ratios)}", flush=True)


if __name__ == "__main__":
    main()
