"""Settings as stated -> the values that their kinds call for."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from reportgen.model.finding import Option, Refused
from reportgen.model.place import Place
from reportgen.model.problems import Problems, as_typed, listing, quote
from reportgen.model.settings import (
    SPECS,
    WORDS_PREFIX,
    Amounts,
    Capacity,
    Settings,
    SettingValue,
    Spec,
    is_formula,
)
from reportgen.model.text import flag_of, normalise
from reportgen.sources.numbers import CURRENCY, parse_typed

LARGEST_AMOUNT = 10**15
NUMERIC_KINDS = ("number", "rate", "probability", "capacity", "money")
_COLOUR = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})")
_LONGEST_TEXT = 300
_NOTHING = ("none", "no limit", "unlimited")
_PER_PART = re.compile(r"(?i)(?:/|\b(?:per|each|je|pro|par|por)\b)(?!\s*(?:month|monat|mois|mes|period|run|cent))")

# What a formula gives, and the cell that holds it if it names just one.
Calculate = Callable[[str], tuple[SettingValue, Place | None]]


class BadValue(ValueError):
    """Carries what the setting should be instead."""


def settle(
    values: Mapping[str, SettingValue],
    places: Mapping[str, Place],
    problems: Problems,
    calculate: Calculate | None = None,
) -> Settings:
    """Without `calculate`, the numbers that formulas give are left unset."""
    parsed: dict[str, Any] = {}
    for key in sorted(values.keys() & SPECS.keys(), key=lambda key: (key != "decimal_mark", key)):
        spec, value, place = SPECS[key], values[key], places.get(key)
        try:
            if spec.kind in NUMERIC_KINDS and is_formula(value):
                if not calculate:
                    continue
                value, place = calculate(str(value))
            parsed[key] = parse_setting(spec, value, parsed.get("decimal_mark"))
        except Refused as refusal:
            problems.include(refusal.findings)
        except BadValue as wanted:
            where = f"{place} holds" if place else "The settings have"
            message = f"{where} {quote(as_typed(value))} for {spec.name}, which must be {wanted}."
            no_limit = [Option("There is no such limit", {key: "none"})] * (key in ("capacity", "budget"))
            problems.ask("bad_setting", place, message, key, no_limit or spec.choices, "Or correct the value.")
    words = {key.removeprefix(WORDS_PREFIX): as_list(values[key]) for key in values if key.startswith(WORDS_PREFIX)}
    return replace(Settings(**{key: each for key, each in parsed.items() if each is not None}), words=words)


def as_list(value: SettingValue) -> tuple[str, ...]:
    """Semicolons part the items of a text. The items of a list stay whole, and so does a formula."""
    if isinstance(value, Sequence) and not isinstance(value, str):
        return tuple(map(as_typed, value))
    parts = re.split(r";(?=\s*=)" if is_formula(value) else ";", as_typed(value))
    return tuple(part.strip() for part in parts if part.strip())


def parse_setting(spec: Spec, value: SettingValue, decimal_mark: str | None = None) -> object:
    text = as_typed(value)
    match spec.kind:
        case "text":
            if len(text) > _LONGEST_TEXT:
                raise BadValue(f"at most {_LONGEST_TEXT} characters long")
            return text or None
        case "list":
            return as_list(value)
        case "amounts":
            return _amounts(value)
        case "actions":
            return _actions(value)
        case "labels":
            return {address: as_list(labels) for address, labels in _table(value, '{"Costs!B2" = ["Miss"]}').items()}
        case "choice":
            return _choice(spec, text)
        case "choices":
            return tuple(_choice(spec, each) for each in as_list(value))
        case "flag":
            if (flag := flag_of(text)) is None:
                raise BadValue("yes or no")
            return flag
        case "colour":
            if not (colour := _COLOUR.fullmatch(text)):
                raise BadValue("a colour such as #14507A")
            return "#" + "".join(digit * (6 // len(colour[1])) for digit in colour[1].lower())
        case "locale":
            return _locale(text)
    if normalise(text) in _NOTHING:
        return None
    return _number(spec, text, decimal_mark if isinstance(value, str) else "point")


def _choice(spec: Spec, text: str) -> str:
    choices = {normalise(choice).rstrip("s"): choice for choice in spec.choices}
    chosen = choices.get(normalise({".": "point", ",": "comma"}.get(text, text)).rstrip("s"))
    if chosen is None:
        raise BadValue(listing(spec.choices, "or"))
    return chosen


def _amounts(value: SettingValue) -> Amounts:
    """A number becomes a formula, so that no decimal mark can be read into it."""
    if isinstance(value, bool | Mapping):
        raise BadValue('a number, or a formula such as "=Inputs!B7"')
    if isinstance(value, int | float):
        return (f"={as_typed(value)}",)
    if not isinstance(value, str):
        return tuple(amount for each in value for amount in _amounts(each))
    if not all(is_formula(each) or parse_typed(each) for each in as_list(value)):
        raise BadValue('a number, or a formula that starts with "=", such as "=Inputs!B7" or "=[@Amount]*0.4"')
    return as_list(value)


def _table(value: SettingValue, example: str) -> Mapping[str, SettingValue]:
    try:
        table = tomllib.loads(f"table = {value}")["table"] if isinstance(value, str) else value
    except tomllib.TOMLDecodeError:
        table = None
    if not isinstance(table, Mapping):
        raise BadValue(f"a table such as {example}")
    return table


def _actions(value: SettingValue) -> dict[str, tuple[Amounts, Amounts]]:
    example = '{Approve = ["=[@Amount]", 0], Review = [8, 8]}'
    table = _table(value, example)
    pairs = {name: pair for name, pair in table.items() if isinstance(pair, list | tuple) and len(pair) == 2}
    if len(pairs) < max(len(table), 2):
        raise BadValue(f"two or more actions, each with two amounts, as in {example}")
    return {name: (_amounts(if_event), _amounts(if_not)) for name, (if_event, if_not) in pairs.items()}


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
        # Of "1,200", only one reading can be a count or a budget, and only one a share.
        if spec.kind == "number" and abs(typed.readings[0]) >= 1:
            raise BadValue("written without a thousands separator, or with the Decimal mark setting")
        number = typed.readings[-1 if spec.kind in ("capacity", "money") and not typed.is_percent else 0]
    if abs(number) >= LARGEST_AMOUNT:
        raise BadValue("a smaller number")
    value = Fraction(number)
    if spec.kind == "capacity":
        return _capacity(value, typed.is_percent, text)
    if spec.kind == "money" and (value < 0 or typed.is_percent):
        raise BadValue("an amount of money, 0 or more")
    if spec.kind == "rate" and not 0 < value < 1:
        raise BadValue("a share above 0 and below 1, such as 0.05 or 5%")
    if spec.kind == "probability" and not 0 <= value <= 1:
        raise BadValue("a probability from 0 to 1, such as 0.3 or 30%")
    return value


def _capacity(value: Fraction, is_percent: bool, text: str) -> Capacity:
    if re.search(rf"(?<![a-z]){CURRENCY}(?![a-z])", text):
        raise BadValue("a number of cases. A limit in money is the setting Budget")
    if _PER_PART.search(text):
        raise BadValue("the number for all of these cases together")
    is_share = is_percent or 0 < value < 1
    if value < 0 or (value > 1 if is_share else value.denominator != 1):
        raise BadValue("a whole number of cases, 0 or more, or a share of them such as 10%")
    return Capacity(value, is_share)
