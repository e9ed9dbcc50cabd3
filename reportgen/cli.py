"""The reportgen command. Each command imports what it needs, so that `--help` starts at once."""

import io
import signal
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from reportgen.model.version import VERSION

if TYPE_CHECKING:
    from reportgen.batch import Executor
    from reportgen.batch.config import Config

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

Workbooks = Annotated[
    list[Path], typer.Argument(metavar="PATH", exists=True, readable=False, help="Workbooks, or folders of them.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for the reports.")]
ConfigFile = Annotated[
    Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="A reportgen.toml with settings.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Workbooks at once.  [default: all cores, within the memory]")
]
TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", min=0.1, help="The most time for one workbook.")]

_REPORTS = Path("reports")
_TIME_LIMIT = 600


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A scheduler's log is often not UTF-8.
    # A scheduler stops a run with SIGTERM. It then tidies up as it does after Ctrl-C.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(prog_name="reportgen")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Cost-optimal decisions from Excel workbooks, as a memo, a report and a results workbook."""


@app.command()
def run(
    paths: Workbooks,
    out: Out = _REPORTS,
    only: Annotated[
        str | None, typer.Option(metavar="KINDS", help="Any of json,html,pdf,xlsx.  [default: all]")
    ] = None,
    period: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="The month reported on, or last-month or this-month.")
    ] = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    time_limit: TimeLimit = _TIME_LIMIT,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
) -> None:
    """Report on each workbook."""
    from reportgen import batch
    from reportgen.batch.log import RunLog

    _require_clock()
    options = batch.Options(_period(period), _outputs(only), _config(config))
    with _executor(scheduler, jobs, time_limit) as executor, RunLog(out) as log:
        summary = batch.run(paths, out, options, executor, log)
    log.conclude(summary)
    raise typer.Exit(0 if summary.succeeded else 1)


@app.command()
def check(paths: Workbooks, config: ConfigFile = None, jobs: Jobs = None, time_limit: TimeLimit = _TIME_LIMIT) -> None:
    """Say how each workbook is read and what is wrong with it. Writes nothing."""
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
    raise typer.Exit(0 if all_usable else 1)


@app.command()
def new(path: Annotated[Path, typer.Argument(metavar="FILE.xlsx", help="The workbook to write.")]) -> None:
    """Write a starter workbook that runs as it is."""
    from reportgen.batch.log import show
    from reportgen.render.workbook.starter import starter_workbook

    if path.suffix.lower() != ".xlsx":
        raise typer.BadParameter(f"{path} must end in .xlsx.", param_hint="FILE.xlsx")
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
def verify(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", exists=True, file_okay=False, help="An output folder, or one report.")
    ],
    jobs: Jobs = None,
    time_limit: TimeLimit = _TIME_LIMIT,
) -> None:
    """Check every report against its manifest, and recompute its figures."""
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
    raise typer.Exit(1 if differing else 0)


@app.command()
def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port, or 0 for any free one.")] = 8765,
    out: Out = _REPORTS,
    config: ConfigFile = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Serve a page to drop workbooks on, to this machine only."""
    from reportgen.web.server import serve

    _require_clock()
    _config(config)
    try:
        serve(port, out, config, browser)
    except OSError as error:
        _fail(f"The page could not be served on port {port}: {error.strerror or error}. Try another --port.")


def _fail(message: str) -> NoReturn:
    from reportgen.batch.log import say

    say("error", message, to_stderr=True)
    raise typer.Exit(1)


def _require_clock() -> None:
    from reportgen.batch.periods import now

    try:
        now()
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _period(text: str | None) -> str | None:
    from reportgen.batch import parse_period

    try:
        return None if text is None else parse_period(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--period") from None


def _outputs(only: str | None) -> frozenset[str]:
    from reportgen.model.job import OUTPUT_FILES

    # PowerShell hands `json,pdf` on as `json pdf`.
    kinds = frozenset(OUTPUT_FILES if only is None else only.lower().replace(",", " ").split())
    if not kinds or not kinds <= OUTPUT_FILES.keys():
        raise typer.BadParameter(f'"{only}" is not a list of {", ".join(OUTPUT_FILES)}.', param_hint="--only")
    return kinds


def _config(path: Path | None) -> "Config | None":
    from reportgen.batch import ConfigError, load_config

    try:
        return load_config(path) if path else None
    except ConfigError as error:
        raise typer.BadParameter(str(error), param_hint="--config") from None


def _executor(scheduler: str | None, jobs: int | None, time_limit: float) -> "AbstractContextManager[Executor]":
    from reportgen.batch import Processes

    if scheduler is None:
        return Processes(jobs, time_limit)
    try:
        from reportgen.batch.cluster import Cluster, ClusterError
    except ModuleNotFoundError:
        raise typer.BadParameter('It needs Dask: pip install "reportgen[cluster]"', param_hint="--scheduler") from None
    try:
        return Cluster(scheduler, jobs, time_limit)
    except ClusterError as error:
        _fail(str(error))
