"""One run: find the files, file each under its period, and add any outcomes that have come late."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from reportgen.batch.due import late_tasks, waited_tasks
from reportgen.batch.executor import Executor
from reportgen.batch.filing import Filing
from reportgen.batch.inbox import Inbox, gather
from reportgen.batch.options import Options
from reportgen.batch.session import Listener, Progress, Session, Summary, opened, why_unwritten
from reportgen.batch.store import InTheWay

_SLOW_TO_HASH_BYTES = 20 * 2**20


def run(
    paths: Iterable[Path], out: Path, options: Options, executor: Executor, progress: Listener = lambda _: None
) -> Summary:
    paths, summary = list(paths), Summary()
    # An output folder that is not there remembers nothing, and is not made for nothing.
    inbox = None if out.exists() else gather(paths, options)
    if inbox and not inbox.files:
        _tell(inbox, summary, progress)
        return summary
    try:
        with opened(out, summary, progress) as session:
            inbox = inbox or gather(paths, options, session.catalogue)
            _tell(inbox, summary, progress)
            _complete(session, inbox, options, executor)
    except (OSError, InTheWay) as error:
        summary.problems.append(why_unwritten(error, out))
    return summary


def _tell(inbox: Inbox, summary: Summary, progress: Listener) -> None:
    summary.problems += inbox.problems
    for text in inbox.notes:
        progress(Progress(0, len(inbox.files), note=text))


def _complete(session: Session, inbox: Inbox, options: Options, executor: Executor) -> None:
    with suppress(OSError):
        if any(path.stat().st_size > _SLOW_TO_HASH_BYTES for path in inbox.files):
            executor.warm_up()
    arrivals = Filing(session.history, options, session.preparation.hash_of, session.note).tasks(inbox)
    arrivals += list(waited_tasks(session, inbox, arrivals, options))
    late = {task.folder: task for task in late_tasks(session, inbox, arrivals, options)}
    session.complete([*(task for task in arrivals if task.folder not in late), *late.values()], executor)
