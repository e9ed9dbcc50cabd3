"""Settings as stated -> the values that their kinds call for."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from reportgen.model.place import Place
from reportgen.model.problems import Problems, listing, quote
from reportgen.model.settings import (
    SPECS,
    WORDS_PREFIX,
    Capacity,
    Given,
    Settings,
    SettingValue,
    Spec,
)
from reportgen.propose.vocabulary import CONCEPTS, Vocabulary, normalise
from reportgen.sources.numbers import parse_typed

_COLOUR = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})")
_LONGEST_TEXT = 300


class BadValue(ValueError):
    """Carries what the setting should be instead."""


@dataclass(frozen=True)
class Stated:
    key: str
    value: SettingValue
    source: Place | str


def settle(stated: Sequence[Stated], problems: Problems) -> Settings:
    """The workbook outranks the configuration, but may not contradict itself."""
    values: dict[str, Any] = {}
    sources: dict[str, Stated] = {}
    words: dict[str, tuple[str, ...]] = {}
    for each in sorted(stated, key=lambda each: each.key != "decimal_mark"):
        place = each.source if isinstance(each.source, Place) else None
        try:
            if each.key.startswith(WORDS_PREFIX):
                concept = _concept(each.key)
                words[concept] = words.get(concept, ()) + _as_list(each.value)
                sources[each.key] = each
                continue
            value = parse_setting(SPECS[each.key], each.value, values.get("decimal_mark"))
        except BadValue as wanted:
            where = f"{place} holds" if place else "The configuration has"
            message = f"{where} {quote(_as_text(each.value))} for {_name(each.key)}, which must be {wanted}."
            problems.error("bad_setting", place, message, "Correct the value, or remove the setting.")
            continue
        earlier = sources.get(each.key)
        if earlier and isinstance(earlier.source, Place) and values[each.key] != value:
            if each.key != "currency":
                message = f"{_name(each.key)} is given twice, differently: in {earlier.source} and in {place}."
                problems.error("conflicting_setting", place, message, "Keep one of them.")
            continue
        values[each.key], sources[each.key] = value, each
    given = tuple(Given(_name(key), _as_text(each.value), each.source) for key, each in sources.items())
    return replace(Settings(**values), words=words, given=given)


def _name(key: str) -> str:
    return SPECS[key].name if key in SPECS else key.replace("_", " ").capitalize()


def _concept(key: str) -> str:
    if (concept := key.removeprefix(WORDS_PREFIX)) not in CONCEPTS:
        nearest = difflib.get_close_matches(concept, CONCEPTS, 1, 0)[0]
        raise BadValue(f'a part of the vocabulary, such as "{_name(WORDS_PREFIX + nearest)}"')
    return concept


def _as_text(value: SettingValue) -> str:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _as_list(value: SettingValue) -> tuple[str, ...]:
    return tuple(part.strip() for part in _as_text(value).split(";") if part.strip())


def parse_setting(spec: Spec, value: SettingValue, decimal_mark: str | None = None) -> object:
    text = _as_text(value)
    match spec.kind:
        case "text":
            if len(text) > _LONGEST_TEXT:
                raise BadValue(f"at most {_LONGEST_TEXT} characters long")
            return text or None
        case "list":
            return _as_list(value)
        case "choice":
            choices = {normalise(choice).rstrip("s"): choice for choice in spec.choices}
            chosen = choices.get(normalise({".": "point", ",": "comma"}.get(text, text)).rstrip("s"))
            if chosen is None:
                raise BadValue(listing(spec.choices, "or"))
            return chosen
        case "flag":
            if (flag := Vocabulary().class_of(text)) is None:
                raise BadValue("yes or no")
            return flag
        case "colour":
            if not (colour := _COLOUR.fullmatch(text)):
                raise BadValue("a colour such as #14507A")
            return "#" + "".join(digit * (6 // len(colour[1])) for digit in colour[1].lower())
        case "locale":
            return _locale(text)
        case "capacity" if normalise(text) in ("none", "no limit", "unlimited"):
            return None
    return _number(spec, text, decimal_mark if isinstance(value, str) else "point")


def _locale(text: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(text.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise BadValue("a locale such as en_GB or de_DE") from None


def _number(spec: Spec, text: str, decimal_mark: str | None) -> Fraction | Capacity:
    if not (typed := parse_typed(text)):
        raise BadValue("a number")
    number = typed.value(decimal_mark)
    if number is None:
        # Of "1,200", only one reading can be a count, and only one a share.
        if spec.kind == "number":
            raise BadValue("written without a thousands separator, or with the Decimal mark setting")
        number = typed.readings[-1 if spec.kind == "capacity" and not typed.is_percent else 0]
    value = Fraction(number)
    if spec.kind == "capacity":
        is_share = typed.is_percent or 0 < value < 1
        if value < 0 or (value > 1 if is_share else value.denominator != 1):
            raise BadValue("a whole number of cases, 0 or more, or a share of them such as 10%")
        return Capacity(value, is_share)
    if spec.kind == "money" and value < 0:
        raise BadValue("an amount of money, 0 or more")
    if spec.kind == "rate" and not 0 < value < 1:
        raise BadValue("a share above 0 and below 1, such as 0.05 or 5%")
    if spec.kind == "probability" and not 0 <= value <= 1:
        raise BadValue("a probability from 0 to 1, such as 0.3 or 30%")
    return value
