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
# Cases in each workbook, workbooks, and the peers that finish in reasonable time.
JOBS = {
    "20": (20, 1, ("usual", "tuned", "fastest")),
    "20x2000": (2000, 20, ("usual", "tuned", "fastest")),
    "100000": (100_000, 1, ("usual", "tuned", "fastest")),
    "1000000": (1_000_000, 1, ("tuned", "fastest")),
}


def plain_input(cases: int, seed: int = 0) -> Path:
    path = WORK / f"cases_{cases}_{seed}.xlsx"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        subprocess.run([sys.executable, HERE / "peers" / "make_input.py", str(cases), path, str(seed)], check=True)
    return path


def run_reportgen(*inputs: Path, status: int = 0) -> Measure:
    shutil.rmtree(WORK / "out", ignore_errors=True)
    return measure([sys.executable, "-m", "reportgen", "run", *inputs, "--out", WORK / "out"], status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", nargs="*", default=list(JOBS), help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--peers-python", required=True)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)
    run_reportgen(plain_input(20))  # compiles the templates
    for name in options.work:
        cases, workbooks, peers = JOBS[name]
        inputs = [plain_input(cases, seed) for seed in range(workbooks)]
        script = [options.peers_python, HERE / "peers" / "script.py"]
        runs = {peer: partial(measure, [*script, peer, WORK / "peers", *inputs]) for peer in peers}
        medians = side_by_side({"reportgen": partial(run_reportgen, *inputs), **runs}, options.repeats)
        ours = medians.pop("reportgen")
        theirs = (f"{peer} {each} ({each.seconds / ours.seconds:.2f}×)" for peer, each in medians.items())
        print(f"{name}: reportgen {ours}; {'; '.join(theirs)}", flush=True)


if __name__ == "__main__":
    main()
