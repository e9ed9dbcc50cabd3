"""From a path, the caller's options and what its series remembers, to a Job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TypeVar

from reportgen.batch.companions import COSTS, OUTCOMES, PERIOD_MARK, Named, comparable, named
from reportgen.batch.config import CONFIG_NAME, Config, ConfigError, Section, load_config, merged
from reportgen.batch.manifest import Kept, kept_at
from reportgen.batch.names import plain_name
from reportgen.batch.options import Options
from reportgen.batch.periods import now
from reportgen.batch.series import period_in, series_of
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import MAX_FILE_BYTES, MAX_TABLE_BYTES, TABLE_SUFFIXES, InputFile, Job
from reportgen.model.plan import Plan
from reportgen.model.settings import COMPANION_FILES, SettingValue, setting_key

Value = TypeVar("Value")

LARGE_BYTES = 2 * 2**20  # A larger file is handed on by its path.


@dataclass(frozen=True)
class Memory:
    """What earlier reports bring to a reading."""

    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # any configuration outranks these
    overrides: Mapping[str, SettingValue] = field(default_factory=dict)
    files: Mapping[str, Named] = field(default_factory=dict)  # where the files that those two name are
    pinned: frozenset[str] = frozenset()  # the roles for which no configuration may name another file
    plan: Plan | None = None

    @classmethod
    def of(cls, kept: Kept) -> "Memory":
        """All that a report was made with."""
        recipe = kept.manifest.recipe
        stated = {**recipe.settings, **recipe.overrides}
        files = {role: Named(str(stated[role]), kept.paths(role)) for role in COMPANION_FILES if role in stated}
        pinned = frozenset(role for role, file in files.items() if file.paths)
        return cls(recipe.settings, recipe.overrides, files, pinned, recipe.last_plan)


@dataclass(frozen=True)
class Stated:
    """All that is set for a file from outside it."""

    section: Section  # with the files that the overrides name too
    overrides: Mapping[str, SettingValue]
    plan: Plan | None


def job_for(source: Path | InputFile, options: Options) -> Job:
    """Without history. A report's kept input brings what it had then. Raises Refused."""
    if isinstance(source, InputFile):
        return job_with(source, options, stated_for(Path(source.name), source.name, options, Memory(), None))
    kept = kept_at(source)
    name = kept.manifest.workbook if kept else plain_name(source.name)
    stated = stated_for(source, name, options, Memory.of(kept) if kept else Memory(), config_in(source.parent, options))
    return job_with(read_input(source, name), options, stated)


def bare_job(name: str, options: Options) -> Job:
    """What is known of a job before any file is read."""
    series = series_of(PurePath(name).stem, options.period)
    return Job(name, b"", now(), options.outputs | {"json"}, period=options.period, series=series)


def job_with(main: InputFile, options: Options, stated: Stated) -> Job:
    bare, section = bare_job(main.name, options), stated.section
    period = options.period or period_in(main.name)
    found = {role: _companion(role, file, period) for role, file in section.files.items() if not file.is_none}
    return Job(
        main.name,
        main.data,
        bare.date,
        bare.outputs,
        section.settings,
        overrides=stated.overrides,
        last_plan=stated.plan,
        companions={role: file for role, file in found.items() if file},
        period=bare.period,
        series=bare.series,
        templates=section.templates,
        logo=section.logo,
    )


def stated_for(path: Path, name: str, options: Options, memory: Memory, beside: Config | None) -> Stated:
    given = {setting_key(key) or key: value for key, value in options.overrides.items()}
    forgotten = {key for key, value in given.items() if value is None}
    configured = [config.for_file(name, options.period) for config in (beside, options.config) if config]
    remembered = Section(settings=_without(memory.settings, forgotten), files=_without(memory.files, forgotten))
    pinned = {role: file for role, file in remembered.files.items() if role in (*memory.pinned, *memory.overrides)}
    overrides = _without(memory.overrides, forgotten) | {key: each for key, each in given.items() if each is not None}
    files = {role: named(str(given[role]), Path(), path.parent) for role in COMPANION_FILES if given.get(role)}
    section = merged([remembered, *configured, Section(files=pinned), Section(files=files)])

    # A file that the top of a configuration names is no companion of itself.
    files = {role: file for role, file in section.files.items() if not _is_itself(file, path)}
    settings = _without(section.settings, set(COMPANION_FILES))
    for role in COMPANION_FILES:
        source = overrides if overrides.pop(role, None) else settings
        if role in files and not files[role].is_none:
            source[role] = files[role].name
    plan = memory.plan and Plan(_without(memory.plan.values, forgotten), _without(memory.plan.origins, forgotten))
    section = Section(settings=settings, files=files, templates=section.templates, logo=section.logo)
    return Stated(section, overrides, plan)


def config_in(folder: Path, options: Options) -> Config | None:
    """Raises Refused."""
    path = folder / CONFIG_NAME
    if not path.is_file() or (options.config and options.config.path == path.resolve()):
        return None
    try:
        return load_config(path, is_trusted=False)
    except ConfigError as error:
        raise Refused(Finding("bad_configuration", "error", str(error))) from None


def read_input(path: Path, name: str) -> InputFile:
    """Raises Refused."""
    limit = MAX_TABLE_BYTES if PurePath(name).suffix.lower() in TABLE_SUFFIXES else MAX_FILE_BYTES
    try:
        with path.open("rb") as file:
            if (size := path.stat().st_size) <= limit:
                return InputFile(name, path.absolute() if size > LARGE_BYTES else file.read())
    except OSError as error:
        raise Refused(unreadable(name, error)) from None
    message = f"{name} is too large: it has {size / 2**20:,.0f} MB, and the limit is {limit // 2**20:,} MB."
    raise Refused(Finding("too_large", "error", message, "Split the file, or delete what is not needed."))


def unreadable(name: str, error: OSError) -> Finding:
    fix = "Close it in other programs, check that this account may read it, and run again."
    return Finding("unreadable", "error", f"{name} cannot be read: {error.strerror}.", fix)


def _without(values: Mapping[str, Value], keys: set[str]) -> dict[str, Value]:
    return {key: value for key, value in values.items() if key not in keys}


def _is_itself(file: Named, path: Path) -> bool:
    found = file.find(None)
    return found is not None and found.name.casefold() == path.name.casefold() and comparable(found) == comparable(path)


def _companion(role: str, file: Named, period: str | None) -> InputFile | None:
    if path := file.find(period):
        return read_input(path, file.name_in(period))
    if role == OUTCOMES and (file.is_by_period or not file.paths):
        return None
    if role == COSTS and file.is_by_period and not period:
        message = f"{role} holds {PERIOD_MARK}, but this run has no period."
        raise Refused(Finding("missing_file", "error", message, "Give one with --period."))
    message = f"{role} names {file.name_in(period)}, but there is no such file."
    fix = "Put the file in place, or correct the path. In a configuration file, it starts from that file's folder."
    if role == OUTCOMES:
        fix += f" Outcomes that arrive late need {PERIOD_MARK} in their path."
    raise Refused(Finding("missing_file", "error", message, fix))
