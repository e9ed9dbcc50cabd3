"""Answers in reportgen.toml, in a section that reaches one series and no other."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePath

import tomlkit

from reportgen.batch.config import BY_SERIES, CONFIG_NAME, ConfigError, config_text, key_of
from reportgen.batch.inheritance import ONE_OFF
from reportgen.batch.series import series_of, words_in
from reportgen.model.settings import COMPANION_FILES, SettingValue


def series_toml(name: str, settings: Mapping[str, SettingValue], period: str | None = None) -> str:
    """For the series of the file called `name`. It is empty where there is nothing to keep."""
    return _with_answers("", series_of(PurePath(name).stem, period), settings)


def save_answers(path: Path, settings: Mapping[str, SettingValue], period: str | None) -> Path:
    """Beside the file, with all else that is there left as it is. Raises ConfigError or OSError."""
    config = path.with_name(CONFIG_NAME)
    files = {role: _within(path.parent, str(settings[role])) for role in COMPANION_FILES if role in settings}
    text = config_text(config) if config.exists() else ""
    text = _with_answers(text, series_of(path.stem, period), {**settings, **files})
    unfinished = config.with_name(f".{CONFIG_NAME}.new")
    unfinished.write_bytes(text.encode())
    unfinished.replace(config)
    return config


def _within(folder: Path, text: str) -> str:
    if not Path(text).is_absolute():
        return text
    if not (path := Path(os.path.normpath(text))).is_relative_to(own := os.path.abspath(folder)):  # noqa: PTH100
        raise ConfigError(f"{CONFIG_NAME} may not name {path}, which is outside its folder. Give it with --set.")
    return path.relative_to(own).as_posix()


def _with_answers(text: str, series: str, settings: Mapping[str, SettingValue]) -> str:
    if not (lasting := {key: value for key, value in settings.items() if key != ONE_OFF}):
        return text
    document = tomlkit.parse(text)
    sections = document.setdefault(BY_SERIES, tomlkit.table(is_super_table=True))
    name = next((each for each in sections if " ".join(words_in(each)) == series), series)
    section = sections.setdefault(name, tomlkit.table())
    for spelling in [each for each in section if key_of(each) in lasting]:
        del section[spelling]
    section.update(lasting)
    return tomlkit.dumps(document)
