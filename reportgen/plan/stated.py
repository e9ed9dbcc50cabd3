"""Settings as they were stated, and which statement of each is the one in force."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from reportgen.model.place import Place
from reportgen.model.plan import Origin
from reportgen.model.problems import Problems, as_typed, quote
from reportgen.model.settings import (
    COMPANION_FILES,
    CONFIG_ONLY,
    SPECS,
    WORDS_PREFIX,
    Given,
    SettingValue,
    nearest_key,
    setting_key,
)
from reportgen.model.text import normalise
from reportgen.plan.values import as_list
from reportgen.sources.numbers import parse_typed

KEPT = "kept from the last report"
_SOURCES = {"override": "given for this run", "last period": KEPT}


@dataclass(frozen=True)
class Stated:
    key: str
    value: SettingValue
    origin: Origin
    place: Place | None = None
    shown: str = ""  # what the cell holds, where the value points at it
    overrides: str = ""

    @property
    def text(self) -> str:
        return self.shown or as_typed(self.value)

    @property
    def source(self) -> Place | str:
        return self.place or _SOURCES.get(self.origin, self.origin)

    @property
    def given(self) -> Given:
        return Given(name_of(self.key), self.text, self.source, self.overrides)


def name_of(key: str) -> str:
    return SPECS[key].name if key in SPECS else key.replace("_", " ").capitalize()


def from_caller(values: Mapping[str, SettingValue], origin: Origin, problems: Problems) -> Iterator[Stated]:
    for name, value in values.items():
        if (key := setting_key(name)) and key not in CONFIG_ONLY:
            yield Stated(key, value, origin)
        else:
            reject_name(name, None, problems)


def reject_name(name: str, place: Place | None, problems: Problems, meant: str | None = None) -> None:
    where = f"{place} holds" if place else "The settings have"
    if setting_key(name) in (*CONFIG_ONLY, *COMPANION_FILES):
        message = f"{where} the setting {quote(name)}, but a workbook may not name a file, a template or an address."
        problems.error("forbidden_setting", place, message, "Move it to the file that you give with --config.")
        return
    near = meant or nearest_key(name)
    fix = f'Did you mean "{SPECS[near].name}"?' if near in SPECS else "Remove it, or correct its name."
    problems.error("unknown_setting", place, f"{where} {quote(name)}, which is not a setting.", fix)


def in_force(stated: Iterable[Stated], problems: Problems) -> dict[str, Stated]:
    """The strongest statement of each setting, which says what it overrides. A workbook may not contradict itself."""
    strongest: dict[str, Stated] = {}
    conflicts: dict[str, tuple[Stated, Stated]] = {}
    for each in sorted(stated, key=lambda each: get_args(Origin).index(each.origin)):
        weaker = strongest.get(each.key)
        if weaker is None:
            strongest[each.key] = each
        elif each.key.startswith(WORDS_PREFIX):
            strongest[each.key] = replace(each, value=[*as_list(weaker.value), *as_list(each.value)])
        elif _agree(weaker, each):
            strongest[each.key] = weaker if weaker.origin == each.origin else each
        elif weaker.place and each.place:
            conflicts[each.key] = weaker, each
        else:
            conflicts.pop(each.key, None)
            strongest[each.key] = replace(each, overrides=f"{weaker.text} ({weaker.source})")
    conflicts.pop("currency", None)  # "EUR" may stand beside "€", and the amounts show whether two are mixed.
    for key, (first, second) in conflicts.items():
        message = f"{name_of(key)} is given twice: {first.text} in {first.place}, and {second.text} in {second.place}."
        problems.ask("conflicting_setting", second.place, message, key, [first.text, second.text], "Or delete one.")
    return strongest


def _agree(one: Stated, other: Stated) -> bool:
    numbers = [typed.readings if (typed := parse_typed(each.text)) else None for each in (one, other)]
    return numbers[0] == numbers[1] if any(numbers) else normalise(one.text) == normalise(other.text)
