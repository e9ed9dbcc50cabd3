"""Work on a report that is there already: make it again, make a what-if of it, withdraw it or refile it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from reportgen.batch.catalogue import Card, Source
from reportgen.batch.companions import OUTCOMES
from reportgen.batch.config import Config
from reportgen.batch.executor import Executor
from reportgen.batch.history import period_of
from reportgen.batch.integrity import damage_to_inputs
from reportgen.batch.jobs import Memory
from reportgen.batch.manifest import Kept, kept_in
from reportgen.batch.names import fold, folder_in, what_if_folders
from reportgen.batch.options import Options, Overrides
from reportgen.batch.periods import now
from reportgen.batch.session import Listener, Session, Summary, opened, why_unwritten
from reportgen.batch.store import InTheWay
from reportgen.batch.task import task_from
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import MAIN, Job
from reportgen.model.what_if import Changes


class CannotWithdraw(Exception):
    """Says why. Nothing has been moved."""


def kept_job(out: Path, folder: str) -> Job:
    """The job that a report was made by. Raises Refused."""
    return _readable(kept_in(out / folder), folder).job()


def rerun(
    out: Path,
    folder: str,
    executor: Executor,
    *,
    overrides: Overrides | None = None,
    changes: Changes = Changes(),  # noqa: B008 (it is frozen)
    config: Config | None = None,
    progress: Listener = lambda _: None,
) -> Summary:
    """From the kept inputs, against today's history. `overrides` are answers, laid over those that were kept.

    With `changes` it gives a what-if, in a folder of its own. A what-if is made again from its original as it is now.
    """

    def work(session: Session) -> None:
        cards = session.catalogue.cards
        original, wanted = folder, changes
        if (own := session.catalogue.kept(folder)) and own.manifest.what_if_of:
            original, wanted = own.manifest.what_if_of, own.manifest.recipe.changes if changes == Changes() else changes
        kept = _readable(session.catalogue.kept(original), original)
        options = Options(config=config, overrides=overrides or {}, is_dropped=True)
        task = task_from(kept, original, session.catalogue, options)
        if wanted != Changes():
            in_use = {fold(name): name for name in cards}
            for candidate in what_if_folders(original, wanted.name):
                there = session.catalogue.kept(in_use.get(fold(candidate), candidate))
                if not there or (there.manifest.what_if_of, there.manifest.recipe.changes) == (original, wanted):
                    break
            is_own = own and own.manifest.is_what_if and own.manifest.recipe.changes == wanted
            what_if = folder if is_own else in_use.get(fold(candidate), candidate)
            task = replace(task, folder=what_if, changes=wanted, what_if_of=original)
        session.complete([task], executor)

    return _in_session(out, progress, work)


def withdraw(out: Path, folder: str) -> str:
    """Takes a report out of the index and the history, and gives the folder where it then lies.

    If it had taken the place of a good report on other cases, that one is current again.
    """
    revisions = []

    def work(session: Session) -> None:
        revisions.append(_withdraw(session, _card(session, folder), "Withdrawn"))

    if problems := _in_session(out, lambda _: None, work).problems:
        raise CannotWithdraw(problems[0])
    return revisions[0]


def refile(
    out: Path,
    folder: str,
    period: str,
    executor: Executor,
    config: Config | None = None,
    progress: Listener = lambda _: None,
) -> Summary:
    """Withdraws a report, and makes it again under another period."""

    def work(session: Session) -> None:
        catalogue, card = session.catalogue, _card(session, folder)
        target = folder_in(period, folder.rpartition("/")[2])
        if card.entry.what_if_of is not None:
            raise CannotWithdraw("A what-if has the period of its original. Refile that, and make the what-if again.")
        if card.entry.period == period:
            raise CannotWithdraw(f"{folder} is filed under {period} already.")
        if (there := catalogue.cards.get(target)) and there.figures and there.input_sha256 != card.input_sha256:
            raise CannotWithdraw(f"{target} holds the report of another file. Withdraw or refile that one first.")
        try:
            outputs = frozenset(_readable(catalogue.kept(folder), folder).manifest.recipe.outputs)
        except Refused as refusal:
            raise CannotWithdraw(str(refusal)) from None
        catalogue.sources[target] = source = catalogue.source_of(folder)
        kept = _readable(catalogue.kept(_withdraw(session, card, f"Refiled under {period}")), folder)
        memory = Memory.of(kept)
        if OUTCOMES in memory.files and memory.files[OUTCOMES].is_by_period:  # They were the other period's.
            outcomes = source.files.get(OUTCOMES) or replace(memory.files[OUTCOMES], paths=())
            memory = replace(memory, files={**memory.files, OUTCOMES: outcomes})
        task = task_from(kept, target, catalogue, Options(outputs=outputs, config=config))
        session.complete([replace(task, options=replace(task.options, period=period), memory=memory)], executor)

    return _in_session(out, progress, work)


def _in_session(out: Path, progress: Listener, work: Callable[[Session], None]) -> Summary:
    summary = Summary()
    try:
        with opened(out, summary, progress) as session:
            work(session)
    except (OSError, InTheWay) as error:
        summary.problems.append(why_unwritten(error, out))
    except Refused as refusal:
        summary.problems.append(str(refusal))
    return summary


def _readable(kept: Kept | None, folder: str) -> Kept:
    if not kept or MAIN not in kept.manifest.inputs:
        raise Refused(Finding("not_kept", "error", f"{folder} has no report with a kept input.", "Run its file again."))
    if harm := damage_to_inputs(kept):
        raise Refused(Finding("not_kept", "error", f"In {folder}, {harm}", "Run its file again."))
    return kept


def _card(session: Session, folder: str) -> Card:
    if not (card := session.catalogue.cards.get(folder)):
        raise CannotWithdraw(f"{session.store.root / folder} is not a current report.")
    return card


def _withdraw(session: Session, card: Card, what: str) -> str:
    catalogue, folder = session.catalogue, card.entry.folder
    displaced = _displaced(session, card)
    revision = session.store.withdraw(folder, f"{what} on {now():%Y-%m-%d at %H:%M}. It was {folder}.")
    if displaced:
        session.store.reinstate(displaced, folder)
    current, source = catalogue.refresh(folder), catalogue.sources.pop(folder, Source())
    if current:
        catalogue.sources[folder] = replace(source, sha256=current.input_sha256)
    return revision


def _displaced(session: Session, card: Card) -> str | None:
    """The latest good revision that is no mere version of the current report."""
    if card.entry.last_good or not card.figures:
        return card.entry.last_good
    current = session.catalogue.kept(card.entry.folder)
    period = current and period_of(current)
    cases = period and period.fingerprint
    for folder, manifest in session.catalogue.good_revisions(list(card.entry.superseded)):
        before = period_of(Kept(session.store.root / folder, manifest))
        if cases and before and before.fingerprint and not cases.is_version_of(before.fingerprint):
            return folder
    return None
