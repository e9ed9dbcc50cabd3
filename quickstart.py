"""Sets up .venv and then runs the examples or the tests: python quickstart.py examples | test"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "examples": (".", ["reportgen", "run", "input_examples", "--out", "reports"]),
    "test": (".[test]", ["pytest", "-n", "auto", "--dist", "loadfile"]),
}


def main(task: str = "", *extra: str) -> int | str:
    if task not in TASKS:
        return __doc__
    requirement, command = TASKS[task]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    return subprocess.call(install, cwd=ROOT) or subprocess.call([PYTHON, "-m", *command, *extra], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
