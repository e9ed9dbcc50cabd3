"""Outcomes that arrive after their period was reported."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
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
from reportgen.batch.session import EARLY, Session
from reportgen.batch.sites import site_of
from reportgen.batch.task import Task, task_from
from reportgen.model.finding import Refused
from reportgen.model.job import OUTPUT_FILES

# They say how to read the outcomes, and so could not be known before. None of them changes a decision.
_OF_OUTCOMES = (
    "id_column", "outcomes_range", "outcomes_id_column", "outcome_column", "event_value", "no_event_value",
    "unknown_value", "blank_outcome", "action_taken_column", "acting_changes_outcome", "outcomes_from_population",
)  # fmt: skip


def late_tasks(session: Session, inbox: Inbox, arrivals: Sequence[Task], options: Options) -> list[Task]:
    """A new revision for each report whose outcomes have come or changed, and for the latest report after it."""
    busy = {task.folder for task in arrivals if not task.is_settled}
    tasks: dict[str, Task] = {}
    for card, stated, file in _awaiting(session, inbox, arrivals, options):
        folder = card.entry.folder
        is_due = folder not in busy and folder not in tasks and _is_new(session, card, file)
        if is_due and (task := _with_outcomes(session, card, stated, file, options)):
            tasks[folder] = task
    for task in list(tasks.values()):
        line = session.history.line(session.catalogue.cards[task.folder].series, task.site, task.period)
        latest = next((card for card in reversed(line) if card.figures), None)
        is_free = latest and latest.entry.folder not in {*busy, *tasks} and latest.entry.last_good is None
        if latest and is_free and (kept := _whole(session, latest.entry.folder)):
            tasks[latest.entry.folder] = replace(
                _as_it_was(session, kept, latest.entry.folder, options), is_refresh=True
            )
    return list(tasks.values())


def _awaiting(
    session: Session, inbox: Inbox, arrivals: Sequence[Task], options: Options
) -> Iterator[tuple[Card, Stated, Named]]:
    """The reports of this run's series and folders that name their outcomes by period."""
    catalogue, history = session.catalogue, session.history

    @cache
    def config_of(folder: Path) -> Config | None:
        with suppress(Refused):  # The folder's own files are refused for it.
            return config_in(folder, options)
        return None

    folders = {*inbox.folders, *(task.path.parent for task in arrivals if not task.kept)}
    configs = filter(None, [options.config, *map(config_of, folders)])
    is_stated = options.overrides.get(OUTCOMES) or any(
        OUTCOMES in each.files for config in configs for each in config.sections
    )
    if not is_stated and not any(OUTCOMES in source.files for source in catalogue.sources.values()):
        return
    reports = {
        card.entry.folder: (card, task.path.parent)
        for task in arrivals
        for card in history.line(task.name_series, task.site, task.period)
    }
    for folder in inbox.folders:
        site = site_of(plain_name(str(folder.resolve())), options.period)
        reports |= {name: (card, folder) for name, card in catalogue.cards.items() if history.site(card).is_same(site)}
    for name, (card, folder) in reports.items():
        entry = card.entry
        if entry.period and entry.what_if_of is None:
            own_options = replace(options, period=entry.period)
            stated = stated_for(folder / entry.workbook, entry.workbook, own_options, Memory(), config_of(folder))
            files = (stated.section.files.get(OUTCOMES), catalogue.source_of(name).files.get(OUTCOMES))
            if file := next((each for each in files if each and each.is_by_period and each.find(entry.period)), None):
                yield card, stated, file


def _is_new(session: Session, card: Card, file: Named) -> bool:
    path = file.find(card.entry.period)
    if not (path and card.outcomes) or card.entry.status == "failed":
        return True
    with suppress(OSError):
        if stamp_of(path) == stamp_of(session.store.root / card.entry.folder / card.outcomes.path):
            return False
    return session.preparation.hash_of(path) != card.outcomes.sha256


def _with_outcomes(session: Session, card: Card, stated: Stated, file: Named, options: Options) -> Task | None:
    folder, figures = card.entry.folder, card.figures
    current = session.catalogue.kept(folder)
    awaits_its_file = card.input_sha256 is None or (figures and figures.input_sha256 != card.input_sha256)
    if awaits_its_file or not current or current.manifest.has_remark("stale", EARLY):
        return None
    if OUTCOMES in current.manifest.legacy.answers or not (
        kept := _whole(session, figures.folder if figures else folder)
    ):
        return None
    task = _as_it_was(session, kept, folder, options)
    assert task.memory
    settings = {key: value for key, value in stated.section.settings.items() if key in _OF_OUTCOMES}
    overrides = {key: value for key, value in stated.overrides.items() if key in _OF_OUTCOMES}
    memory = replace(
        task.memory,
        settings={**task.memory.settings, **settings},
        overrides={**task.memory.overrides, **overrides},
        files={**task.memory.files, OUTCOMES: file},
    )
    session.note(f"The outcomes of {folder} have come in {file.name_in(card.entry.period)}.")
    return replace(task, memory=memory)


def _as_it_was(session: Session, kept: Kept, folder: str, options: Options) -> Task:
    manifest, memory = kept.manifest, Memory.of(kept)
    if manifest.has_figures and manifest.plan:
        memory = replace(memory, plan=without_one_offs(manifest.plan))
    as_then = Options(outputs=frozenset(manifest.recipe.outputs), config=options.config)
    return replace(task_from(kept, folder, session.catalogue, as_then), memory=memory, keeps_decisions=True)


def _whole(session: Session, folder: str) -> Kept | None:
    kept = session.catalogue.kept(folder)
    if kept and (harm := damage(kept, [*(file.path for file in kept.manifest.inputs.values()), OUTPUT_FILES["json"]])):
        session.summary.problems.append(f"{kept.folder} cannot take in late outcomes: {harm} Run its file again.")
        return None
    return kept
