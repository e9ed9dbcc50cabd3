"""Sets up .venv and then runs the examples or the tests: python quickstart.py examples | test"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MONTHS = ("2026-10", "2026-11", "2026-12")
EXAMPLES = [
    ["input_examples"],
    *([f"input_examples/monthly/scores_{month}.csv", "--period", month] for month in MONTHS),
]


def run_examples(python: str | Path, *extra: str) -> int:
    runs = ([python, "-m", "reportgen", "run", *each, "--out", "reports", *extra] for each in EXAMPLES)
    return max(subprocess.call(run, cwd=ROOT) for run in runs)


def run_tests(python: str | Path, *extra: str) -> int:
    return subprocess.call([python, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *extra], cwd=ROOT)


TASKS = {"examples": (".", run_examples), "test": (".[test]", run_tests)}


def main(task: str = "", *extra: str) -> int | str:
    if task not in TASKS:
        return __doc__
    requirement, run = TASKS[task]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    return subprocess.call(install, cwd=ROOT) or run(PYTHON, *extra)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
