"""Many workbooks, unattended: inbox, executors, report folders, history and verification.

    from reportgen.batch import Options, Processes, job_for, list_reports, run

    with Processes() as executor:  # long-lived, warm between runs, and safe to share between threads
        options = Options(period="2027-01", settings={"amounts": "costs"})
        summary = run([Path("cases.xlsx")], Path("reports"), options, executor, progress=print)

`run` takes workbooks or folders of them, and gives a `Summary` with an `Entry` for each workbook. An entry's files
are `out / entry.folder / name`, for each name in `entry.files`. `progress` is called with a `Progress` before the
work and after each workbook. Runs on one output folder take turns. A bad workbook never raises. A report with
`Options.changes` gets a folder of its own, `<name> (what-if)`, and is no part of the history.

`list_reports(out)` gives the entries of an output folder by period, the latest first and `None` (no period) last.

`job_for(path, options)` gives the `Job` of one workbook, without history, or raises `Refused`.
`executor.submit(function, job)` runs any importable function on it in a worker, and `result_of(future)` gives its
value, or a `Fault` if it raised, killed its worker or ran past the time limit.

`Options(config=load_config(path))` applies a `--config` file; a bad one raises `ConfigError`.
`parse_period(text)` checks a typed period, and raises `ValueError`.
"""

from reportgen.batch.config import ConfigError, load_config
from reportgen.batch.executor import Executor, Fault, result_of
from reportgen.batch.index import Entry, list_reports
from reportgen.batch.jobs import Options, job_for
from reportgen.batch.periods import parse_period
from reportgen.batch.processes import Processes
from reportgen.batch.runner import Progress, Summary, run

__all__ = [
    "ConfigError",
    "Entry",
    "Executor",
    "Fault",
    "Options",
    "Processes",
    "Progress",
    "Summary",
    "job_for",
    "list_reports",
    "load_config",
    "parse_period",
    "result_of",
    "run",
]
