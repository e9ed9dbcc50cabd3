"""The words of every report: whole sentences with named values, from `templates/sentences/`.

A house's own `.toml` files replace any of them, key by key.
"""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from string import Formatter
from typing import Any

from babel import localedata

from reportgen.model.finding import Finding, Refused

COMMON_VALUES = frozenset({"case", "cases", "a_case", "event", "events", "chance", "event_rate"})
_VERB_LISTS = ("verbs", "giving_verbs")
_NOUN_LISTS = ("events", "plurals")
_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


class Values(dict[str, object]):
    """`{Name}` is `{name}` with a capital, for a value that opens a sentence."""

    def __missing__(self, name: str) -> str:
        if name.lower() not in self:
            raise KeyError(name)
        return sentence(str(self[name.lower()]))


def catalogue(templates: Mapping[str, str]) -> Mapping[str, str]:
    """Every sentence by its dotted key, with those that `templates` replace."""
    return _catalogue(tuple(sorted(each for each in templates.items() if each[0].endswith(".toml"))))


@cache
def _packaged() -> dict[str, str]:
    sources = (each.read_text("utf-8") for each in (files("reportgen.templates") / "sentences").iterdir())
    return {key: text for source in sources for key, text in _flattened(tomllib.loads(source))}


@lru_cache(maxsize=4)
def _catalogue(own_files: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """A mistake is refused now, and not in the month that first needs its sentence."""
    sentences = dict(_packaged())
    for name, source in own_files:
        try:
            for key, text in _flattened(tomllib.loads(source)):
                _check(key, text)
                sentences[key] = text
        except ValueError as error:
            message = f"The configured sentences in {name} cannot be used: {error}."
            raise Refused(Finding("bad_template", "error", message, "Correct the file, and run again.")) from None
    return sentences


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
        else:
            raise ValueError(f"{prefix}{key} must be text in quotes")


def _check(key: str, text: str) -> None:
    table = key.partition(".")[0]
    if table in _VERB_LISTS and text.count(", ") != 2:
        raise ValueError(f'{key} needs three forms, as in "approve, approving, approved"')
    if table in _NOUN_LISTS and _names(text) - {"case", "cases", "a_case"}:
        raise ValueError(f"{key} has no values but case, cases and a_case")
    if table in (*_VERB_LISTS, *_NOUN_LISTS):
        return
    if key == "language" and not localedata.exists(text.replace("-", "_")):
        raise ValueError(f"{text} is no language code, such as en or de")
    packaged, (stem, _, form) = _packaged(), key.rpartition(".")
    is_plural_form = form in _PLURAL_FORMS
    originals = (f"{stem}.other", stem, key) if is_plural_form else (key,)
    original = next((packaged[each] for each in originals if each in packaged), None)
    if original is None:
        nearest = difflib.get_close_matches(key, packaged, 1, 0)[0]
        raise ValueError(f"there is no sentence {key}; the nearest is {nearest}")
    allowed = _names(original) | COMMON_VALUES | ({"count"} if is_plural_form else set())
    if unknown := _names(text) - allowed:
        raise ValueError(f"{key} has no value {{{min(unknown)}}}, only {', '.join(sorted(allowed))}")


def _names(text: str) -> set[str]:
    """A format or a conversion counts as part of the name, so none is allowed."""
    return {
        name[:1].lower() + name[1:] + (spec or "") + (conversion or "")
        for _, name, spec, conversion in Formatter().parse(text)
        if name is not None
    }
