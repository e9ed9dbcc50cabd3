"""reportgen.toml: settings for every workbook, and for those that match a pattern."""

import base64
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from reportgen.model.settings import CONFIG_ONLY, SettingValue, nearest_key, setting_key

CONFIG_NAME = "reportgen.toml"
_LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
_TEMPLATE_SUFFIXES = (".html", ".css", ".svg", ".toml")
_MAX_LOGO_BYTES = 5 * 2**20


class ConfigError(ValueError):
    """Says what is wrong with a configuration file, and how to mend it."""


@dataclass(frozen=True)
class Section:
    pattern: str = "*"
    settings: Mapping[str, SettingValue] = field(default_factory=dict)
    templates: Mapping[str, str] = field(default_factory=dict)
    logo: str | None = None

    def covers(self, name: str) -> bool:
        name, pattern = name.casefold(), self.pattern.casefold()
        return any(each == pattern or fnmatchcase(each, pattern) for each in (name, Path(name).stem))


@dataclass(frozen=True)
class Config:
    path: Path
    sections: tuple[Section, ...]  # a later one outranks an earlier


def load_config(path: Path, *, may_name_files: bool = True) -> Config:
    try:
        table = tomllib.loads(_text(path))
        by_pattern = table.pop("files", {})
        if not isinstance(by_pattern, dict) or not all(isinstance(each, dict) for each in by_pattern.values()):
            raise ConfigError('"files" needs a pattern, as in [files."cases*.xlsx"].')
        folder = path.parent if may_name_files else None
        tables = [("*", table), *by_pattern.items()]
        return Config(path.resolve(), tuple(_section(pattern, values, folder) for pattern, values in tables))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f'{path.name} is not valid TOML: {error}. Write each line as name = "value".') from None
    except OSError as error:
        raise ConfigError(f"{Path(error.filename or path).name} cannot be read: {error.strerror}.") from None
    except ConfigError as error:
        raise ConfigError(f"In {path.name}, {error}") from None


def merged(sections: list[Section]) -> Section:
    return Section(
        settings={key: value for each in sections for key, value in each.settings.items()},
        templates={name: source for each in sections for name, source in each.templates.items()},
        logo=next((each.logo for each in reversed(sections) if each.logo), None),
    )


def _text(path: Path) -> str:
    data = path.read_bytes()
    # Notepad and PowerShell write a byte order mark, and PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        raise ConfigError(f"the text is not UTF-8. Save {path.name} again as UTF-8.") from None


def _section(pattern: str, table: dict[str, Any], folder: Path | None) -> Section:
    settings: dict[str, SettingValue] = {}
    for name, value in table.items():
        key = _key(name, value)
        if key in settings:
            raise ConfigError(f"{key} is set twice. Remove one of the lines.")
        if key in CONFIG_ONLY and not folder:
            raise ConfigError(f"{key} names a file, which only a configuration given with --config may do.")
        settings[key] = _value(key, value)
    named = {key: folder / str(settings.pop(key)) for key in CONFIG_ONLY if folder and key in settings}
    templates = _templates(named["templates"]) if "templates" in named else {}
    return Section(pattern, settings, templates, _logo(named["logo"]) if "logo" in named else None)


def _key(name: str, value: object) -> str:
    if key := setting_key(name):
        return key
    if isinstance(value, dict):
        raise ConfigError(f'"{name}" is not a section. Put settings at the top, or under [files."cases*.xlsx"].')
    nearest = nearest_key(name)
    raise ConfigError(f'"{name}" is not a setting. ' + (f"Did you mean {nearest}?" if nearest else "Remove it."))


def _value(key: str, value: object) -> SettingValue:
    if isinstance(value, float) and not math.isfinite(value):
        raise ConfigError(f"{key} is {value}. Give an ordinary number.")
    if isinstance(value, list):
        return [_value(key, each) for each in value]
    if isinstance(value, dict):
        return {name: _value(key, each) for name, each in value.items()}
    return value if isinstance(value, str | int | float) else str(value)


def _templates(folder: Path) -> dict[str, str]:
    import jinja2

    files = [path for path in sorted(folder.rglob("*")) if path.suffix in _TEMPLATE_SUFFIXES and path.is_file()]
    if not files:
        raise ConfigError(f"templates names {folder}, which is not a folder of .html or .css files.")
    sources = {path.relative_to(folder).as_posix(): _text(path) for path in files}
    for name, source in sources.items():
        try:
            tomllib.loads(source) if name.endswith(".toml") else jinja2.Environment().parse(source)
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
