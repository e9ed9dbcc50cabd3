"""Many files, unattended: inbox, executors, report folders, history and verification.

    from reportgen.batch import Options, Processes, run

    with Processes() as executor:  # long-lived, warm between runs, and safe to share between threads
        options = Options(period="2027-01", overrides={"amounts": "costs"})
        summary = run([Path("cases.xlsx")], Path("reports"), options, executor, progress=print)

`run` takes files or folders of them, and gives a `Summary` with an `Entry` for each report. An entry's files are
`out / entry.folder / name`, for each name in `entry.files`. `progress` is called with a `Progress` before the work and
after each report. Runs on one output folder take turns. A bad file never raises.

`rerun`, `withdraw` and `refile` work on a report that is there already, and `list_reports` lists those.

`job_for` gives the `Job` of a file, and `kept_job` that of a report. `executor.submit(function, job)` runs any
importable function on it in a worker, and `result_of(future)` gives its value, or a `Fault` if it raised, killed its
worker or ran past the time limit.

Each name loads on first use, so that a caller who needs one part does not pay for the rest.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.batch.again import CannotWithdraw as CannotWithdraw
    from reportgen.batch.again import kept_job as kept_job
    from reportgen.batch.again import refile as refile
    from reportgen.batch.again import rerun as rerun
    from reportgen.batch.again import withdraw as withdraw
    from reportgen.batch.answers import series_toml as series_toml
    from reportgen.batch.catalogue import Entry as Entry
    from reportgen.batch.config import ConfigError as ConfigError
    from reportgen.batch.config import load_config as load_config
    from reportgen.batch.executor import Executor as Executor
    from reportgen.batch.executor import Fault as Fault
    from reportgen.batch.executor import result_of as result_of
    from reportgen.batch.inbox import is_our_results as is_our_results
    from reportgen.batch.index import list_reports as list_reports
    from reportgen.batch.jobs import job_for as job_for
    from reportgen.batch.manifest import Manifest as Manifest
    from reportgen.batch.manifest import manifest_in as manifest_in
    from reportgen.batch.manifest import read_manifest as read_manifest
    from reportgen.batch.options import Options as Options
    from reportgen.batch.periods import parse_period as parse_period
    from reportgen.batch.processes import Processes as Processes
    from reportgen.batch.runner import run as run
    from reportgen.batch.series import period_in as period_in
    from reportgen.batch.series import series_of as series_of
    from reportgen.batch.session import Progress as Progress
    from reportgen.batch.session import Summary as Summary

_NAMES = {
    "again": ("CannotWithdraw", "kept_job", "refile", "rerun", "withdraw"),
    "answers": ("series_toml",),
    "catalogue": ("Entry",),
    "config": ("ConfigError", "load_config"),
    "executor": ("Executor", "Fault", "result_of"),
    "inbox": ("is_our_results",),
    "index": ("list_reports",),
    "jobs": ("job_for",),
    "manifest": ("Manifest", "manifest_in", "read_manifest"),
    "options": ("Options",),
    "periods": ("parse_period",),
    "processes": ("Processes",),
    "runner": ("run",),
    "series": ("period_in", "series_of"),
    "session": ("Progress", "Summary"),
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
