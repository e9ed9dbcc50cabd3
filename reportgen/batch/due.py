"""Work that falls due on reports whose files are not in the inbox: late outcomes, and files that came early."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from reportgen.batch.catalogue import Card
from reportgen.batch.companions import OUTCOMES, Named
from reportgen.batch.config import Config
from reportgen.batch.inbox import Inbox
from reportgen.batch.inheritance import without_one_offs
from reportgen.batch.integrity import damage
from reportgen.batch.jobs import Memory, Stated, config_in, stated_for
from reportgen.batch.manifest import Kept
from reportgen.batch.names import plain_name
from reportgen.batch.options import Options
from reportgen.batch.preparation import stamp_of
from reportgen.batch.session import Session
from reportgen.batch.sites import site_of
from reportgen.batch.task import Task, task_from
from reportgen.batch.waiting import EARLY, is_waiting
from reportgen.model.finding import Refused
from reportgen.model.fingerprint import STALE
from reportgen.model.job import OUTPUT_FILES

# They say how to read the outcomes, and so could not be known before. None of them changes a decision.
_OF_OUTCOMES = (
    "id_column", "outcomes_range", "outcomes_id_column", "outcome_column", "event_value", "no_event_value",
    "unknown_value", "blank_outcome", "action_taken_column", "acting_changes_outcome", "outcomes_from_population",
)  # fmt: skip


@dataclass(frozen=True)
class _Found:
    """The file that a report's period gives, and what is set for that report today."""

    card: Card
    file: Named
    path: Path
    stated: Stated


def late_tasks(session: Session, inbox: Inbox, arrivals: Sequence[Task], options: Options) -> list[Task]:
    """A new revision for each report whose outcomes have come or changed, and for the latest report after it."""
    busy = {task.folder for task in arrivals if not task.is_settled}
    tasks, latest_ones = {}, {}
    for found in _found(session, inbox, arrivals, options):
        folder = found.card.entry.folder
        if folder not in busy and _is_due(session, found) and (task := _with_outcomes(session, found)):
            tasks[folder] = task
            line = session.history.line(found.card.series, task.site, task.period)
            latest = next((card for card in reversed(line) if card.figures), None)
            if latest and latest.entry.last_good is None:
                latest_ones[latest.entry.folder] = found.stated
    for folder, stated in latest_ones.items():
        if folder not in busy and folder not in tasks and (kept := _whole(session, folder)):
            tasks[folder] = replace(_as_it_was(session, kept, folder, stated), is_refresh=True)
    return list(tasks.values())


def waited_tasks(session: Session, inbox: Inbox, arrivals: Sequence[Task], options: Options) -> Iterator[Task]:
    """Each file whose period has come, but which has been cleared from the inbox meanwhile."""
    catalogue, busy = session.catalogue, {task.folder for task in arrivals}
    waiting = {folder: card for folder, card in catalogue.cards.items() if is_waiting(card) and folder not in busy}
    due = {folder for folder, card in waiting.items() if str(card.entry.period) <= (options.period or "")}
    for card, _ in _of_this_run(session, inbox, arrivals, options.period) if due else ():
        if card.entry.folder in due and (kept := _whole(session, card.entry.folder)):
            yield task_from(kept, card.entry.folder, catalogue, Options(outputs=options.outputs, config=options.config))


def _found(session: Session, inbox: Inbox, arrivals: Sequence[Task], options: Options) -> Iterator[_Found]:
    @cache
    def config_of(folder: Path) -> Config | None:
        with suppress(Refused):  # The folder's own files are refused for it.
            return config_in(folder, options)
        return None

    @cache
    def stated(folder: Path, name: str, period: str) -> Stated:
        return stated_for(folder / name, name, replace(options, period=period), Memory(), config_of(folder))

    find = cache(Named.find)
    folders = {*inbox.folders, *(task.path.parent for task in arrivals)}
    sections = [
        section for config in (options.config, *map(config_of, folders)) if config for section in config.sections
    ]
    is_stated = bool(options.overrides.get(OUTCOMES)) or any(OUTCOMES in section.files for section in sections)
    if not is_stated and not any(OUTCOMES in source.files for source in session.catalogue.sources.values()):
        return
    for card, folder in _of_this_run(session, inbox, arrivals, options.period):
        entry = card.entry
        if entry.period and entry.what_if_of is None:
            today = stated(folder, entry.workbook, entry.period)
            for file in (
                today.section.files.get(OUTCOMES),
                session.catalogue.source_of(entry.folder).files.get(OUTCOMES),
            ):
                if file and file.is_by_period and (path := find(file, entry.period)):
                    yield _Found(card, file, path, today)
                    break


def _of_this_run(
    session: Session, inbox: Inbox, arrivals: Sequence[Task], period: str | None
) -> list[tuple[Card, Path]]:
    """The reports of its files' series and those that came from its folders, each with that folder."""
    history = session.history
    lines = ((history.line(task.name_series, task.site, task.period), task.path.parent) for task in arrivals)
    reports = {card.entry.folder: (card, folder) for line, folder in lines for card in line}
    for folder in inbox.folders:
        site = site_of(plain_name(str(folder.resolve())), period)
        cards = session.catalogue.cards
        reports |= {name: (card, folder) for name, card in cards.items() if history.site(card).is_same(site)}
    return list(reports.values())


def _is_due(session: Session, found: _Found) -> bool:
    """A revision that gave no figures is tried again, since a setting may have come that mends it."""
    entry, kept = found.card.entry, found.card.outcomes
    if kept and entry.status != "failed" and not entry.last_good:
        with suppress(OSError):
            if stamp_of(found.path) == stamp_of(f"{session.store.root}/{entry.folder}/{kept.path}"):
                return False
        if session.preparation.hash_of(found.path) == kept.sha256:
            return False
    withdrawn = (session.catalogue.kept(each) for each in entry.superseded if session.store.is_withdrawn(each))
    unwanted = {
        each.manifest.input_hashes.get(OUTCOMES) for each in withdrawn if each and not each.manifest.has_figures
    }
    return not unwanted or session.preparation.hash_of(found.path) not in unwanted


def _with_outcomes(session: Session, found: _Found) -> Task | None:
    card, figures, stated = found.card, found.card.figures, found.stated
    current = session.catalogue.kept(card.entry.folder)
    awaits_its_file = card.input_sha256 is None or (figures and figures.input_sha256 != card.input_sha256)
    if awaits_its_file or not current or current.manifest.has_remark(STALE, EARLY):
        return None
    has_outcomes_from_the_page = OUTCOMES in current.manifest.legacy.answers
    if has_outcomes_from_the_page or not (kept := _whole(session, figures.folder if figures else card.entry.folder)):
        return None
    task = _as_it_was(session, kept, card.entry.folder, stated)
    assert task.memory
    settings = {key: value for key, value in stated.section.settings.items() if key in _OF_OUTCOMES}
    overrides = {key: value for key, value in stated.overrides.items() if key in _OF_OUTCOMES}
    memory = replace(
        task.memory,
        settings={**task.memory.settings, **settings},
        overrides={**task.memory.overrides, **overrides},
        files={**task.memory.files, OUTCOMES: found.file},
    )
    session.note(f"{found.path} has outcomes for {card.entry.folder}.")
    return replace(task, memory=memory)


def _as_it_was(session: Session, kept: Kept, folder: str, today: Stated) -> Task:
    """But for its logo and templates, which are not kept."""
    manifest, memory = kept.manifest, Memory.of(kept)
    if manifest.has_figures and manifest.plan:
        memory = replace(memory, plan=without_one_offs(manifest.plan))
    options = Options(outputs=frozenset(manifest.recipe.outputs), config=Config(Path(), (today.section,)))
    return replace(task_from(kept, folder, session.catalogue, options), memory=memory, keeps_decisions=True)


def _whole(session: Session, folder: str) -> Kept | None:
    kept = session.catalogue.kept(folder)
    if kept and (harm := damage(kept, [*(file.path for file in kept.manifest.inputs.values()), OUTPUT_FILES["json"]])):
        session.summary.problems.append(f"{kept.folder} cannot be made again: {harm} Run its file again.")
        return None
    return kept
