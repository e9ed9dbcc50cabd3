"""From a path and the caller's options to a Job."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from reportgen.batch.config import CONFIG_NAME, Config, ConfigError, Section, load_config, merged
from reportgen.batch.manifest import INPUT_FOLDER, manifest_in
from reportgen.batch.names import plain_name
from reportgen.batch.periods import now
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import MAX_FILE_BYTES, OUTPUT_FILES, Job
from reportgen.model.settings import SettingValue, setting_key
from reportgen.model.what_if import Changes


@dataclass(frozen=True)
class Options:
    period: str | None = None
    outputs: frozenset[str] = frozenset(OUTPUT_FILES)
    config: Config | None = None  # outranks a reportgen.toml beside the workbook
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # outrank both
    changes: Changes = field(default_factory=Changes)
    whereabouts: str = ""  # ` (north)`, to run the workbook of `cases (north)` again without its namesakes


def bare_job(path: Path, options: Options) -> Job:
    """What is known of a job before any file is read."""
    return Job(
        plain_name(path.name), b"", now(), options.outputs | {"json"}, changes=options.changes, period=options.period
    )


def job_for(path: Path, options: Options) -> Job:
    job, chosen = bare_job(path, options), configured(path, options)
    return replace(job, data=_read(path), settings=chosen.settings, templates=chosen.templates, logo=chosen.logo)


def configured(path: Path, options: Options) -> Section:
    """All that is set for a workbook from outside it."""
    name = plain_name(path.name)
    sections = [section for config in _configs(path, options) for section in config.sections if section.covers(name)]
    extra = Section(settings={setting_key(name) or name: value for name, value in options.settings.items()})
    return merged([_as_before(path), *sections, extra])


def _as_before(path: Path) -> Section:
    """A report's kept input has no reportgen.toml beside it, so it brings the settings that it had then."""
    folder = path.absolute().parent
    manifest = manifest_in(folder.parent) if folder.name == INPUT_FOLDER else None
    return Section(settings=manifest.recipe["settings"] if manifest and manifest.workbook == path.name else {})


def _configs(path: Path, options: Options) -> list[Config]:
    given = [options.config] if options.config else []
    beside = path.with_name(CONFIG_NAME)
    if not beside.is_file() or (options.config and options.config.path == beside.resolve()):
        return given
    try:
        # Whoever can drop a workbook in the inbox can drop this file there too.
        return [load_config(beside, may_name_files=False), *given]
    except ConfigError as error:
        raise Refused(Finding("bad_configuration", "error", str(error))) from None


def _read(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) <= MAX_FILE_BYTES:
            return path.read_bytes()
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}."
        fix = "Close it in other programs, check that this account may read it, and run again."
        raise Refused(Finding("unreadable", "error", message, fix)) from None
    message = f"The file is too large: it has {size / 2**20:,.0f} MB, and the limit is {MAX_FILE_BYTES // 2**20} MB."
    raise Refused(Finding("too_large", "error", message, "Split the workbook, or delete what is not needed."))
