"""What a caller asks of a run, and `--set` as it is typed."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from reportgen.batch.config import Config, ConfigError, key_of, plain_value
from reportgen.model.job import OUTPUT_FILES
from reportgen.model.settings import CONFIG_ONLY, SPECS, SettingValue

Overrides = Mapping[str, SettingValue | None]  # None forgets what the series remembers of a setting


@dataclass(frozen=True)
class Options:
    period: str | None = None
    outputs: frozenset[str] = frozenset(OUTPUT_FILES)
    config: Config | None = None  # outranks a reportgen.toml beside the file
    overrides: Overrides = field(default_factory=dict)  # outrank all else
    is_scheduled: bool = False  # the period came from the clock, so nobody has said that a file belongs to it
    is_dropped: bool = False  # on the page: the file's folder means nothing, and the overrides stay with the file
    afresh: bool = False  # nothing is carried over from the series' earlier reports
    replace: bool = False  # a file takes the place of the report of its name, whatever speaks against that


def parse_assignments(texts: Iterable[str]) -> dict[str, SettingValue | None]:
    """Each is `KEY=VALUE`, and a later one outranks an earlier. Raises ConfigError."""
    overrides: dict[str, SettingValue | None] = {}
    for text in texts:
        name, equals, typed = _without_single_quotes(text).partition("=")
        if not equals:
            raise ConfigError(f'"{text}" is not KEY=VALUE. Write it as in fp_cost=10, in quotes if it has spaces.')
        if (key := key_of(name)) in CONFIG_ONLY:
            raise ConfigError(f"{key} belongs in a file that is given with --config.")
        overrides[key] = _typed_value(key, typed.strip())
    return overrides


def _without_single_quotes(text: str) -> str:
    """cmd.exe hands them on."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def _typed_value(key: str, typed: str) -> SettingValue | None:
    if not typed:
        return None
    if key in SPECS and SPECS[key].kind in ("text", "colour"):
        return typed[1:-1] if typed[0] == typed[-1] == '"' else _without_single_quotes(typed)
    return _value(key, typed, takes_numbers=key in SPECS and SPECS[key].kind != "list")


def _value(key: str, typed: str, takes_numbers: bool) -> SettingValue:
    """TOML, or what is left of it once a Windows shell has taken its double quotes: `{Approve=[=[@Amount],0]}`."""
    is_table = typed.startswith("{")
    is_list = typed.startswith("[") and not typed.startswith("[@")
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
    except tomllib.TOMLDecodeError:
        if is_list:
            return [_value(key, item, takes_numbers) for item in _items(key, typed, "]")]
        if is_table:
            pairs = (item.partition("=") for item in _items(key, typed, "}"))
            return {name.strip(" \"'"): _value(key, item.strip(), takes_numbers) for name, _, item in pairs}
        return typed
    # `1.000` may be a thousand, and `Score #2` or `1.10` a heading, so the reader gets such text as it was typed.
    is_plain_number = takes_numbers and isinstance(value, int | float) and typed == str(value).lower()
    return plain_value(key, value) if is_plain_number or isinstance(value, str | list | dict) else typed


def _items(key: str, typed: str, closing: str) -> list[str]:
    """Split at the commas that are in no brackets."""
    items, depth = [""], 0
    for letter in typed[1:-1]:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "," and not depth:
            items.append("")
        else:
            items[-1] += letter
    if depth or not typed.endswith(closing):
        raise ConfigError(f"{key} is {typed}, whose brackets do not close. Put the whole of KEY=VALUE in quotes.")
    return [item.strip() for item in items if item.strip()]
