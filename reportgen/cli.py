"""The reportgen command. Each command imports what it needs, so that `--help` starts at once."""

import dataclasses
import io
import os
import signal
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from reportgen.model.version import VERSION

if TYPE_CHECKING:
    from reportgen.batch import Executor, Options
    from reportgen.batch.config import Config

# A file that cannot be read is no wrong call: it fails alone.
_files = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path)
)
_out = click.option(
    "--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), default="reports",
    help="The folder for the reports.",
)  # fmt: skip
_config_file = click.option(
    "--config", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A reportgen.toml with settings."
)
_set = click.option(
    "--set", "assignments", metavar="KEY=VALUE", multiple=True, help="A setting that outranks all others. Repeat it."
)
_month = click.option("--period", metavar="YYYY-MM", help="The month reported on, or last-month or this-month.")
_reports = click.option(
    "--out", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Read as `run` would, with what the reports in this folder remember.",
)  # fmt: skip
_jobs = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), help="Files at once. All cores unless given, within the memory."
)
_time_limit = click.option(
    "--time-limit", metavar="SECONDS", type=click.IntRange(1), default=600, help="The most time for one file."
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a redirected stream a code page that lacks most letters, unless the user has chosen one.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="backslashreplace")
    # A scheduler stops a run with SIGTERM. It then tidies up as it does after Ctrl-C.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # On Windows, click would expand `*` and `$` in every argument, a formula given with --set among them.
    app(_with_files_for_wildcards(sys.argv[1:]) if os.name == "nt" else None, prog_name="reportgen")


def _with_files_for_wildcards(arguments: list[str]) -> list[str]:
    """As a Unix shell would have done."""
    import glob

    expanded = []
    for argument in arguments:
        path = os.path.expandvars(os.path.expanduser(argument))  # noqa: PTH111
        expanded += [argument] if "=" in argument else sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207
    return expanded


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(VERSION, prog_name="reportgen", message="%(prog)s %(version)s")
def app() -> None:
    """Cost-optimal decisions from Excel workbooks, as a memo, a report and a results workbook."""


@app.command()
@_files
@_out
@click.option("--only", metavar="KINDS", default="json,html,pdf,docx,xlsx", help="The kinds of file to write.")
@_month
@_config_file
@_set
@click.option("--afresh", is_flag=True, help="Carry nothing over from the series' earlier reports.")
@click.option("--replace", is_flag=True, help="Let each file take the place of the report of its name.")
@_jobs
@_time_limit
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
def run(
    paths: tuple[Path, ...],
    out: Path,
    only: str,
    period: str | None,
    config: Path | None,
    assignments: tuple[str, ...],
    afresh: bool,
    replace: bool,
    jobs: int | None,
    time_limit: int,
    scheduler: str | None,
) -> None:
    """Report on each workbook or file of cases, or on a folder of them."""
    from reportgen.batch import run
    from reportgen.batch.log import RunLog

    options = _options(period, config, assignments)
    options = dataclasses.replace(options, outputs=_outputs(only), afresh=afresh, replace=replace)
    with _executor(scheduler, jobs, time_limit) as executor, RunLog(out) as log:
        summary = run(paths, out, options, executor, log)
    log.conclude(summary)
    sys.exit(0 if summary.succeeded else 1)


@app.command()
@_files
@_config_file
@_set
@_month
@_reports
@click.option("--ask/--no-ask", default=None, help="Ask the questions. In a terminal unless given.")
@_jobs
@_time_limit
def check(
    paths: tuple[Path, ...],
    config: Path | None,
    assignments: tuple[str, ...],
    period: str | None,
    out: Path | None,
    ask: bool | None,
    jobs: int | None,
    time_limit: int,
) -> None:
    """Say how each file is read and what is wrong with it, and ask what is in doubt."""
    from reportgen.batch import Processes, log
    from reportgen.batch.asking import settle
    from reportgen.batch.check import Checker

    options = _options(period, config, assignments)
    is_asking = sys.stdin.isatty() and sys.stdout.isatty() if ask is None else ask
    with Processes(jobs, time_limit) as executor:
        checker = Checker(options, executor, out)
        inbox = checker.gather(paths)
        for label, texts in (("note", inbox.notes), ("error", inbox.problems)):
            for text in texts:
                log.say(label, text, to_stderr=True)
        all_usable = not inbox.problems
        readings = checker.readings(inbox.files)
        # Asking needs a worker, so all are read first.
        for number, reading in enumerate(list(readings) if is_asking else readings):
            log.show("\n" * bool(number) + (reading.text if is_asking else reading.text_with_questions))
            all_usable &= settle(reading, checker) if is_asking else reading.is_usable
    sys.exit(0 if all_usable else 1)


@app.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, readable=False, path_type=Path))
@_config_file
@_set
@_month
@_reports
@_time_limit
def plan(
    path: Path, config: Path | None, assignments: tuple[str, ...], period: str | None, out: Path | None, time_limit: int
) -> None:
    """Print the whole reading of a file as TOML, to edit and give as --config."""
    from reportgen.batch import Processes, log
    from reportgen.batch.check import Checker
    from reportgen.plan.toml import plan_text

    options = _options(period, config, assignments)
    with Processes(1, time_limit) as executor:
        (reading,) = Checker(options, executor, out).readings([path])
    if reading.plan.values:
        log.show_toml(plan_text(reading.plan))
    for finding in reading.findings:
        if finding.severity != "note" and not finding.question:
            log.say(finding.severity, f"{finding.message} {finding.fix}", to_stderr=True)
    for question in reading.questions:
        log.show(question.to_show, to_stderr=True)
    sys.exit(0 if reading.is_usable else 1)


@app.command()
@click.argument("path", metavar="FILE.xlsx", type=click.Path(path_type=Path))
def new(path: Path) -> None:
    """Write a starter workbook that runs as it is."""
    from reportgen.batch.log import show
    from reportgen.render.workbook.starter import starter_workbook

    if path.suffix.lower() != ".xlsx":
        raise click.BadParameter(f"{path} must end in .xlsx.", param_hint="FILE.xlsx")
    if path.exists():
        _fail(f"{path} exists already, and is left as it is. Give another name.")
    data = starter_workbook()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        _fail(f"{path} could not be written: {error.strerror}.")
    show(f'Wrote {path}. Put in your own figures, then run: reportgen run "{path}"')


@app.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@_jobs
@_time_limit
def verify(folder: Path, jobs: int | None, time_limit: int) -> None:
    """Check the reports' hashes and recompute their figures."""
    from reportgen.batch import Processes, log
    from reportgen.batch.verify import report_folders, verify

    if not (folders := report_folders(folder)):
        _fail(f"There is no report in {folder}.")
    differing = otherwise = 0
    with Processes(jobs, time_limit) as executor:
        for verdict in verify(folders, executor):
            log.say_verdict(verdict)
            differing += bool(verdict.differences)
            otherwise += bool(verdict.otherwise and not verdict.differences)
    intact = f" {otherwise} intact, but this release reads or decides otherwise." if otherwise else ""
    log.show(f"{len(folders) - differing - otherwise} of {len(folders)} verified.{intact}")
    sys.exit(1 if differing else 0)


@app.command()
@click.argument("folder", metavar="REPORT", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--refile", "period", metavar="YYYY-MM", help="Make the report again under this period.")
@_config_file
@_time_limit
def withdraw(folder: Path, period: str | None, config: Path | None, time_limit: int) -> None:
    """Take a report's folder out of the index and the history. Nothing is deleted."""
    from reportgen import batch
    from reportgen.batch.log import RunLog, show
    from reportgen.batch.names import SUPERSEDED
    from reportgen.batch.periods import PERIOD

    _require_clock()
    period, look, folder = _period(period, "--refile"), _config(config), folder.resolve()
    out = folder.parents[1] if PERIOD.fullmatch(folder.parent.name) else folder.parent
    name = folder.relative_to(out).as_posix()
    is_revision = folder.name.isdecimal() and SUPERSEDED in folder.parts[-4:-2]
    if is_revision or not batch.manifest_in(folder):
        _fail(f"{folder} is not a current report. Give a folder such as reports/2027-01/cases.")
    try:
        if not period:
            show(f"Withdrawn. It now lies in {out / batch.withdraw(out, name)}.")
        else:
            with batch.Processes(1, time_limit) as executor, RunLog(out) as log:
                summary = batch.refile(out, name, period, executor, look, log)
            log.conclude(summary)
    except batch.CannotWithdraw as error:
        _fail(str(error))
    if folder.exists():
        show(f"The report that it had displaced is current again in {folder}.")
    sys.exit(1 if period and not summary.succeeded else 0)


@app.command()
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=8765, help="The port; 0 takes a free one.")
@_out
@_config_file
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int, out: Path, config: Path | None, no_browser: bool) -> None:
    """Serve a page to drop workbooks on, to this machine only."""
    from reportgen.web.server import serve

    _require_clock()
    _config(config)
    try:
        serve(port, out, config, not no_browser)
    except OSError as error:
        _fail(
            f"The page could not start ({error.filename or f'port {port}'}): {error.strerror}. Check --port and --out."
        )


def _fail(message: str) -> NoReturn:
    from reportgen.batch.log import say

    say("error", message, to_stderr=True)
    sys.exit(1)


def _require_clock() -> None:
    from reportgen.batch.periods import now

    try:
        now()
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _options(period: str | None, config: Path | None, assignments: tuple[str, ...]) -> "Options":
    from reportgen.batch import ConfigError, Options
    from reportgen.batch.options import parse_assignments
    from reportgen.batch.periods import BY_THE_CLOCK

    _require_clock()
    try:
        overrides = parse_assignments(assignments)
    except ConfigError as error:
        raise click.BadParameter(str(error), param_hint="--set") from None
    return Options(
        _period(period, "--period"), config=_config(config), overrides=overrides, is_scheduled=period in BY_THE_CLOCK
    )


def _period(text: str | None, flag: str) -> str | None:
    from reportgen.batch import parse_period

    try:
        return None if text is None else parse_period(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=flag) from None


def _outputs(only: str) -> frozenset[str]:
    from reportgen.model.job import OUTPUT_FILES

    # PowerShell hands `json,pdf` on as `json pdf`.
    kinds = frozenset(only.lower().replace(",", " ").split())
    if not kinds or not kinds <= OUTPUT_FILES.keys():
        raise click.BadParameter(f'"{only}" is not a list of {", ".join(OUTPUT_FILES)}.', param_hint="--only")
    return kinds


def _config(path: Path | None) -> "Config | None":
    from reportgen.batch import ConfigError, load_config

    try:
        return load_config(path) if path else None
    except ConfigError as error:
        raise click.BadParameter(str(error), param_hint="--config") from None


def _executor(scheduler: str | None, jobs: int | None, time_limit: float) -> "AbstractContextManager[Executor]":
    from reportgen.batch import Processes

    if scheduler is None:
        return Processes(jobs, time_limit)
    try:
        from reportgen.batch.cluster import Cluster, ClusterError
    except ModuleNotFoundError:
        raise click.BadParameter(
            'It needs Dask. In a clone: pip install ".[cluster]"', param_hint="--scheduler"
        ) from None
    try:
        return Cluster(scheduler, jobs, time_limit)
    except ClusterError as error:
        _fail(str(error))
