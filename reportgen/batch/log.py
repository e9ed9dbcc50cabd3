"""What a run says: plain lines always, with colour and a progress bar on a terminal."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

from reportgen.batch.names import INDEX_HTML

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

    from reportgen.batch.catalogue import Entry
    from reportgen.batch.session import Progress, Summary
    from reportgen.batch.verify import Verdict

# Text from a workbook must not steer the terminal.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NOT_ASCII = re.compile("[^\n -~]")
_COLOURS = {"ok": "green", "unchanged": "cyan", "note": "cyan", "warning": "yellow"}


def show(text: str, *, to_stderr: bool = False) -> None:
    _print(_CONTROLS.sub(" ", text.rstrip("\n")), sys.stderr if to_stderr else sys.stdout)


def show_toml(text: str) -> None:
    """What a stream might garble is written as TOML's escapes. PowerShell's `>` garbles all that is not ASCII."""
    is_garbled = not sys.stdout.isatty() and (os.name == "nt" or sys.stdout.encoding != "utf-8")
    unsafe = _NOT_ASCII if is_garbled else _CONTROLS
    show(unsafe.sub(lambda letter: f"\\U{ord(letter[0]):08X}", text))


def _print(text: str, stream: TextIO) -> None:
    """A log on a full disk, or a pipe that has closed, must not stop the reports."""
    try:
        print(text, file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(label: str, text: str, *, to_stderr: bool = False) -> None:
    """One line, whatever the text holds."""
    stream = sys.stderr if to_stderr else sys.stdout
    line = _CONTROLS.sub(" ", " ".join(text.splitlines()))
    if stream.isatty():
        from rich.console import Console
        from rich.text import Text

        styled = Text.assemble((f"{label}:", f"bold {_COLOURS.get(label, 'red')}"), " ", line)
        Console(file=stream).print(styled, soft_wrap=True)
    else:
        _print(f"{label}: {line}", stream)


def say_verdict(verdict: Verdict) -> None:
    for label, texts in (("differs", verdict.differences), ("warning", verdict.otherwise), ("note", verdict.notes)):
        for text in texts:
            say(label, f"{verdict.folder}: {text}")
    if not verdict.differences and not verdict.otherwise:
        say("ok", f"{verdict.folder}{'' if verdict.is_recomputed else ' (it has no figures to recompute)'}")


class RunLog:
    """The `progress` of a run. Results go to standard output, and all else to standard error."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._bar: Bar | None = None

    def __call__(self, progress: Progress) -> None:
        self._hide_bar()
        if progress.note:
            say("note", progress.note, to_stderr=True)
        if progress.entry:
            self._say_entry(progress.entry, progress.is_unchanged)
        if progress.is_building and sys.stderr.isatty():
            self._show_bar(progress)

    def conclude(self, summary: Summary) -> None:
        for problem in summary.problems:
            say("error", problem, to_stderr=True)
        if statuses := Counter(entry.status for entry in summary.entries.values()):
            tally = ", ".join(f"{statuses[each]} {each}" for each in ("ok", "refused", "failed") if statuses[each])
            unchanged = f" ({summary.unchanged} unchanged)" if summary.unchanged else ""
            index = f" Index: {self.out / INDEX_HTML}" if summary.is_indexed else ""
            show(f"{tally}{unchanged}.{index}")

    def _say_entry(self, entry: Entry, is_unchanged: bool) -> None:
        label = "unchanged" if is_unchanged and entry.status == "ok" else entry.status
        say(label, f"{entry.workbook}: {entry.headline}" + (f" -> {self.out / entry.folder}" if entry.files else ""))
        for remark in entry.remarks:
            say(remark.severity, f"{entry.workbook}: {remark.text}", to_stderr=True)

    def _show_bar(self, progress: Progress) -> None:
        from rich import progress as bars
        from rich.console import Console

        if not self._bar:
            self._bar = bars.Progress(
                bars.SpinnerColumn(),
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("", total=progress.total)
        self._bar.update(self._bar.task_ids[0], completed=progress.done)
        self._bar.start()

    def _hide_bar(self) -> None:
        if self._bar:
            self._bar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hide_bar()
