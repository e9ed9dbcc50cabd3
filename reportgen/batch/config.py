"""reportgen.toml: settings for every file, for those that match a pattern, and for a series."""

import base64
import math
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Any

from reportgen.batch.companions import Named, named
from reportgen.batch.series import series_of, words_in
from reportgen.model.settings import COMPANION_FILES, CONFIG_ONLY, SettingValue, nearest_key, setting_key

CONFIG_NAME = "reportgen.toml"
BY_SERIES = "every_month"
_LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
_TEMPLATE_SUFFIXES = (".html", ".css", ".svg", ".toml")
_MAX_LOGO_BYTES = 5 * 2**20


class ConfigError(ValueError):
    """Says what is wrong with a configuration file, and how to mend it."""


@dataclass(frozen=True)
class Section:
    pattern: str = "*"
    series: str | None = None  # in place of a pattern
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # a file is here by its bare name
    files: Mapping[str, Named] = field(default_factory=dict)
    templates: Mapping[str, str] = field(default_factory=dict)
    logo: str | None = None

    def covers(self, name: str, period: str | None) -> bool:
        stem, pattern = PurePath(name).stem, self.pattern.casefold()
        if self.series is not None:
            return self.series == series_of(stem, period)
        return any(each == pattern or fnmatchcase(each, pattern) for each in (name.casefold(), stem.casefold()))


@dataclass(frozen=True)
class Config:
    path: Path
    sections: tuple[Section, ...]  # a later one outranks an earlier

    def for_file(self, name: str, period: str | None) -> Section:
        return merged([section for section in self.sections if section.covers(name, period)])


def load_config(path: Path, *, is_trusted: bool = True) -> Config:
    """Whoever can drop a file in an inbox can drop a configuration there too, so that one is not trusted."""
    try:
        top = tomllib.loads(config_text(path))
        by_pattern = _sections(top.pop("files", {}), '"files" needs a pattern, as in [files."cases*.xlsx"].')
        by_series = _sections(top.pop(BY_SERIES, {}), f'"{BY_SERIES}" needs a name, as in [{BY_SERIES}.loans].')
        folder = _Folder(path.absolute().parent, is_trusted)
        sections = [_section(table, folder, pattern) for pattern, table in [("*", top), *by_pattern.items()]]
        sections += [_section(table, folder, series=" ".join(words_in(name))) for name, table in by_series.items()]
        return Config(path.resolve(), tuple(sections))
    except tomllib.TOMLDecodeError as error:
        fix = """Write each line as name = "value", and a path with backslashes as 'C:\\folder\\file'."""
        raise ConfigError(f"{path.name} is not valid TOML: {error}. {fix}") from None
    except OSError as error:
        raise ConfigError(f"{Path(error.filename or path).name} cannot be read: {error.strerror}.") from None
    except ConfigError as error:
        raise ConfigError(f"In {path.name}, {error}") from None


def merged(sections: Sequence[Section]) -> Section:
    return Section(
        settings={key: value for each in sections for key, value in each.settings.items()},
        files={role: file for each in sections for role, file in each.files.items()},
        templates={name: source for each in sections for name, source in each.templates.items()},
        logo=next((each.logo for each in reversed(sections) if each.logo), None),
    )


def config_text(path: Path) -> str:
    data = path.read_bytes()
    # Notepad and PowerShell write a byte order mark, and PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        raise ConfigError(f"the text is not UTF-8. Save {path.name} again as UTF-8.") from None


def key_of(name: str) -> str:
    if key := setting_key(name):
        return key
    nearest = nearest_key(name)
    raise ConfigError(f'"{name}" is not a setting. ' + (f"Did you mean {nearest}?" if nearest else "Remove it."))


def plain_value(key: str, value: object) -> SettingValue:
    """As JSON can hold it."""
    if isinstance(value, float) and not math.isfinite(value):
        raise ConfigError(f"{key} is {value}. Give an ordinary number.")
    if isinstance(value, list):
        return [plain_value(key, each) for each in value]
    if isinstance(value, dict):
        return {name: plain_value(key, each) for name, each in value.items()}
    return value if isinstance(value, str | int | float) else str(value)


@dataclass(frozen=True)
class _Folder:
    """Where a configuration's paths start from."""

    path: Path
    is_trusted: bool

    def check(self, key: str, paths: Sequence[Path]) -> None:
        if self.is_trusted:
            return
        if key == "templates":
            raise ConfigError("templates can run code, so only a configuration given with --config may name them.")
        if not all(map(self._holds, paths)):
            raise ConfigError(f"{key} names a file outside its folder, which only --config and --set may do.")

    def _holds(self, path: Path) -> bool:
        """By its text first, since on Windows even looking at a path may reach another machine."""
        is_below = Path(os.path.normpath(path)).is_relative_to(os.path.normpath(self.path))
        return is_below and path.resolve().is_relative_to(self.path.resolve())


def _sections(tables: object, complaint: str) -> dict[str, dict[str, Any]]:
    if not isinstance(tables, dict) or not all(isinstance(each, dict) for each in tables.values()):
        raise ConfigError(complaint)
    return tables


def _section(table: dict[str, Any], folder: _Folder, pattern: str = "*", series: str | None = None) -> Section:
    settings: dict[str, SettingValue] = {}
    for name, value in table.items():
        if isinstance(value, dict) and not setting_key(name):
            raise ConfigError(f'"{name}" is not a section. Put settings at the top, or under [files."cases*.xlsx"].')
        if (key := key_of(name)) in settings:
            raise ConfigError(f"{key} is set twice. Remove one of the lines.")
        settings[key] = plain_value(key, value)
    look = {key: folder.path / str(settings.pop(key)) for key in CONFIG_ONLY if key in settings}
    files = {role: named(str(settings[role]), folder.path) for role in COMPANION_FILES if role in settings}
    for key, path in look.items():
        folder.check(key, [path])
    for role, file in files.items():
        folder.check(role, [Path(each) for each in file.paths])
        settings[role] = file.name
    templates = _templates(look["templates"]) if "templates" in look else {}
    return Section(pattern, series, settings, files, templates, _logo(look["logo"]) if "logo" in look else None)


def _templates(folder: Path) -> dict[str, str]:
    import jinja2

    files = [path for path in sorted(folder.rglob("*")) if path.suffix in _TEMPLATE_SUFFIXES and path.is_file()]
    if not files:
        raise ConfigError(f"templates names {folder}, which is not a folder of .html, .css or .toml files.")
    sources = {path.relative_to(folder).as_posix(): config_text(path) for path in files}
    for name, source in sources.items():
        parse = tomllib.loads if name.endswith(".toml") else jinja2.Environment().parse
        try:
            parse(source)
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"the sentences in {name} are not valid TOML: {error}.") from None
        except jinja2.TemplateSyntaxError as error:
            raise ConfigError(f"the template {name} has a mistake on line {error.lineno}: {error.message}") from None
    return sources


def _logo(path: Path) -> str:
    if not (kind := _LOGO_TYPES.get(path.suffix.lower())):
        raise ConfigError(f"logo names {path.name}, but a logo is a PNG, JPEG or SVG file.")
    if path.stat().st_size > _MAX_LOGO_BYTES:
        raise ConfigError(f"the logo {path.name} is over {_MAX_LOGO_BYTES // 2**20} MB. Use a smaller picture.")
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
