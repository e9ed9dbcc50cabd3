"""The reportgen command. Each command imports what it needs, so that `--help` starts at once."""

import io
import signal
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from reportgen.model.version import VERSION

if TYPE_CHECKING:
    from reportgen.batch import Executor
    from reportgen.batch.config import Config

# A workbook that cannot be read is no wrong call: it fails alone.
_workbooks = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path)
)
_out = click.option(
    "--out", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), default="reports",
    help="The folder for the reports.",
)  # fmt: skip
_config_file = click.option(
    "--config", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A reportgen.toml with settings."
)
_jobs = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), help="Workbooks at once. All cores unless given, within the memory."
)
_time_limit = click.option(
    "--time-limit", metavar="SECONDS", type=click.IntRange(1), default=600, help="The most time for one workbook."
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A scheduler's log is often not UTF-8.
    # A scheduler stops a run with SIGTERM. It then tidies up as it does after Ctrl-C.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(prog_name="reportgen")


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(VERSION, prog_name="reportgen", message="%(prog)s %(version)s")
def app() -> None:
    """Cost-optimal decisions from Excel workbooks, as a memo, a report and a results workbook."""


@app.command()
@_workbooks
@_out
@click.option("--only", metavar="KINDS", default="json,html,pdf,docx,xlsx", help="The kinds of file to write.")
@click.option("--period", metavar="YYYY-MM", help="The month reported on, or last-month or this-month.")
@_config_file
@_jobs
@_time_limit
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
def run(
    paths: tuple[Path, ...],
    out: Path,
    only: str,
    period: str | None,
    config: Path | None,
    jobs: int | None,
    time_limit: int,
    scheduler: str | None,
) -> None:
    """Report on each workbook, or folder of workbooks."""
    from reportgen import batch
    from reportgen.batch.log import RunLog

    _require_clock()
    options = batch.Options(_period(period), _outputs(only), _config(config))
    with _executor(scheduler, jobs, time_limit) as executor, RunLog(out) as log:
        summary = batch.run(paths, out, options, executor, log)
    log.conclude(summary)
    sys.exit(0 if summary.succeeded else 1)


@app.command()
@_workbooks
@_config_file
@_jobs
@_time_limit
def check(paths: tuple[Path, ...], config: Path | None, jobs: int | None, time_limit: int) -> None:
    """Say how each workbook is read and what is wrong with it."""
    from reportgen.batch import Options, Processes, log
    from reportgen.batch.check import check
    from reportgen.batch.inbox import gather

    _require_clock()
    options, inbox = Options(config=_config(config)), gather(paths)
    for label, texts in (("note", inbox.notes), ("error", inbox.problems)):
        for text in texts:
            log.say(label, text, to_stderr=True)
    all_usable = not inbox.problems
    with Processes(jobs, time_limit) as executor:
        for number, reading in enumerate(check(inbox.workbooks, options, executor)):
            log.show(f"\n{reading.text}" if number else reading.text)
            all_usable &= reading.is_usable
    sys.exit(0 if all_usable else 1)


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
    differing = 0
    with Processes(jobs, time_limit) as executor:
        for verdict in verify(folders, executor):
            log.say_verdict(verdict)
            differing += bool(verdict.differences)
    log.show(f"{len(folders) - differing} of {len(folders)} verified.")
    sys.exit(1 if differing else 0)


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


def _period(text: str | None) -> str | None:
    from reportgen.batch import parse_period

    try:
        return None if text is None else parse_period(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--period") from None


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
