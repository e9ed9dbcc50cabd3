"""What a file takes over from the earlier reports of its series, and what its own report hands on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from reportgen.batch.catalogue import Card
from reportgen.batch.companions import COSTS, OUTCOMES, Named
from reportgen.batch.config import Section
from reportgen.batch.history import History
from reportgen.batch.jobs import Memory
from reportgen.batch.manifest import Kept, Legacy
from reportgen.batch.task import Task
from reportgen.model.plan import Origin, Plan
from reportgen.model.settings import COMPANION_FILES, SettingValue

ONE_OFF = "allow_unchanged_data"  # Kept for later months, this answer would let every stale file through.
_NOT_IN_A_PLAN = (*COMPANION_FILES, ONE_OFF)  # The files are carried over with their paths.


@dataclass(frozen=True)
class Inheritance:
    memory: Memory
    legacy: Legacy
    series: str  # as it is stated, or else as the line's latest report had it
    answers: Mapping[str, SettingValue]  # given since the folder last had figures


def inherit(history: History, task: Task, beside: Section | None, input_sha256: str | None) -> Inheritance:
    """`beside` is what a reportgen.toml beside the file sets for it."""
    options, catalogue = task.options, history.catalogue
    series = task.series or task.name_series
    cards = [] if options.afresh or task.kept else _latest_first(history, task, series)
    latest = task.kept or (catalogue.kept(cards[0].entry.folder) if cards else None)
    is_own = bool(task.kept or (cards and cards[0].entry.folder == task.folder))
    before = latest.manifest.legacy if latest else Legacy()
    is_same_file = bool(task.kept or (latest and is_own and latest.manifest.input_sha256 == input_sha256))
    forgotten = {key for key, value in options.overrides.items() if value is None}
    legacy = _handed_on(task, before, beside, forgotten, is_same_file)
    if not latest:
        return Inheritance(Memory(), legacy, series, {})

    manifest = latest.manifest
    given = manifest.plan.values if is_own and manifest.plan and not manifest.has_figures else {}
    answers = {key: value for key, value in given.items() if key not in forgotten}
    if task.kept:
        return Inheritance(task.memory or Memory.of(task.kept), legacy, task.series or manifest.series, answers)
    is_at_home = task.arrived is not None
    sticking = [key for key in before.answers if is_same_file and key in manifest.recipe.overrides]
    roles = before.files if is_at_home else COMPANION_FILES
    files = {role: file for role in roles if (file := _companion(history, task, cards, role))}
    files |= {
        role: Named(manifest.recipe.overrides[role], latest.paths(role)) for role in sticking if role in COMPANION_FILES
    }
    # A configuration that is dropped on the page comes without the files that it names.
    missing = [role for role, file in beside.files.items() if not file.find(task.period)] if beside else []
    memory = Memory(
        {**({} if is_at_home else legacy.beside), **legacy.dropped},
        {key: manifest.recipe.overrides[key] for key in sticking},
        files,
        frozenset(missing if options.is_dropped else ()),
        _last_plan(history, cards),
    )
    return Inheritance(memory, legacy, task.series or cards[0].series, answers)


def answers_plan(answers: Mapping[str, SettingValue]) -> Plan:
    origin: Origin = "override"
    return without_one_offs(Plan(answers, dict.fromkeys(answers, origin)))


def without_one_offs(plan: Plan) -> Plan:
    values = {key: value for key, value in plan.values.items() if key not in _NOT_IN_A_PLAN}
    return Plan(values, {key: origin for key, origin in plan.origins.items() if key in values})


def _latest_first(history: History, task: Task, series: str) -> list[Card]:
    """The folder's own report, then those of its period and before it, and only then those of later periods."""
    line = history.line(series, task.site, task.period)
    earlier = [card for card in reversed(line) if not task.period or (card.entry.period or "") <= task.period]
    own = history.catalogue.cards.get(task.folder)
    return [*filter(None, [own]), *(card for card in earlier or line if card is not own)]


def _handed_on(task: Task, before: Legacy, beside: Section | None, forgotten: set[str], is_same_file: bool) -> Legacy:
    options, legacy = task.options, before
    if task.arrived is not None:
        legacy = replace(legacy, beside=beside.settings if beside else {})
    elif beside and options.is_dropped:
        legacy = replace(legacy, dropped=beside.settings)
    staying = [key for key in options.overrides if options.is_dropped or key == ONE_OFF]
    answers = {*(before.answers if is_same_file else ()), *staying}
    files = {*before.files, *(role for role in COMPANION_FILES if role in options.overrides or role in legacy.dropped)}
    return Legacy(
        {key: value for key, value in legacy.beside.items() if key not in forgotten or task.arrived},
        {key: value for key, value in legacy.dropped.items() if key not in forgotten},
        tuple(sorted(answers - forgotten)),
        tuple(sorted(files - forgotten)),
    )


def _reports(history: History, cards: list[Card]) -> Iterator[tuple[Card, Kept]]:
    """Back to the latest that has figures."""
    for card in cards:
        for folder in filter(None, (card.entry.folder, card.entry.last_good)):
            if kept := history.catalogue.kept(folder):
                yield card, kept
        if card.figures:
            return


def _companion(history: History, task: Task, cards: list[Card], role: str) -> Named | None:
    """Where it was named, so that it is read as it is now; or else the copy that was kept of it."""
    for card, kept in _reports(history, cards):
        is_own = card.entry.folder == task.folder
        if file := history.catalogue.source_of(card.entry.folder).files.get(role):
            return file if role == COSTS or is_own or file.is_by_period else None
        if role in kept.manifest.inputs and (is_own or role != OUTCOMES):
            return Named(kept.manifest.inputs[role].name, kept.paths(role))
    return None


def _last_plan(history: History, cards: list[Card]) -> Plan | None:
    """The latest that gave figures, with the answers that were given since."""
    plans = [kept.manifest.plan for _, kept in _reports(history, cards) if kept.manifest.plan][::-1]
    values = {key: value for plan in plans for key, value in plan.values.items()}
    origins = {key: origin for plan in plans for key, origin in plan.origins.items()}
    return without_one_offs(Plan(values, origins)) if values else None
