"""Settings from the caller, from a Settings table, and from labelled cells elsewhere."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.settings import (
    CONFIG_ONLY,
    SPECS,
    WORDS_PREFIX,
    Capacity,
    Given,
    Settings,
    SettingValue,
    Spec,
    nearest_key,
    setting_key,
)
from reportgen.reader.numbers import parse_typed
from reportgen.reader.problems import Problems, listing, quote, setting_line, unusable
from reportgen.reader.sheet import Sheet, is_percent_format
from reportgen.reader.view import Cell, View
from reportgen.reader.vocabulary import CONCEPTS, Vocabulary, normalise

# These change figures, so they count wherever a workbook states them.
_FOUND_ANYWHERE = (
    "currency",
    "capacity",
    "training_base_rate",
    "population_base_rate",
    "current_cut_off",
    "claimed_threshold",
    "claimed_expected_cost",
    "claimed_ev",
)
_COLOUR = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})")
_LONGEST_TEXT = 300


@dataclass(frozen=True)
class Stated:
    key: str
    value: SettingValue
    source: Place | str


class BadValue(ValueError):
    """Carries what the setting should be instead."""


def from_caller(values: Mapping[str, SettingValue], problems: Problems) -> Iterator[Stated]:
    for name, value in values.items():
        if (key := setting_key(name)) and key not in CONFIG_ONLY:
            yield Stated(key, value, "configuration")
        else:
            _reject_name(name, None, problems)


def from_settings_tables(sheets: Sequence[Sheet], words: Vocabulary, problems: Problems) -> Iterator[Stated]:
    """Rows under a `Setting` heading, and every labelled cell on a sheet that is called Settings."""
    for sheet in sheets:
        view, whole_sheet = View(sheet), words.only(sheet.name, "settings", "model")
        has_neighbour = sheet.is_label.copy()
        if not whole_sheet:
            has_neighbour[:, :-1] &= sheet.is_label[:, 1:]
        labels = sheet.searchable(has_neighbour)
        headings = [(row, column) for row, column in labels if _heads_settings(view, row, column, words)]
        rows = [each for heading in headings for each in _rows_below(view, *heading)]
        if whole_sheet and not headings:
            rows = [(row, column) for row, column in labels if not view[row, column - 1] and view[row, column + 1]]
        for row, column in rows:
            label, value = view[row, column], view[row, column + 1]
            key = setting_key(label.text)
            if key and key not in CONFIG_ONLY:
                yield from _stated(key, label, value, problems)
            elif words.outcome(label.text) is not None or not value:
                continue
            elif key or nearest_key(label.text, 0.7 if headings else 0.8):
                _reject_name(label.text, label.place, problems)
            elif headings:
                message = f"{label.place} holds {quote(label.text)}, which is not a setting, so it was not used."
                problems.add("warning", "unknown_setting", label.place, message, "Remove the row, or rename it.")
            else:
                continue
            for offset in range(3 if headings else 2):
                view.claim((row, column + offset))


def _heads_settings(view: View, row: int, column: int, words: Vocabulary) -> bool:
    text = view[row, column].text
    is_heading = len(text) < 16 and words.is_just(text, "settings") and not normalise(text).startswith("option")
    return is_heading and words.has(view[row, column + 1].text, "amount")


def _rows_below(view: View, row: int, column: int) -> Iterator[tuple[int, int]]:
    while view[row + 1, column] or setting_key(view[row + 2, column].text) or setting_key(view[row + 3, column].text):
        row += 1
        if view[row, column]:
            yield row, column


def from_labelled_cells(sheets: Sequence[Sheet], problems: Problems) -> Iterator[Stated]:
    """`Capacity | 100` among a workbook's assumptions. Call it once the cases have been claimed."""
    for sheet in sheets:
        view = View(sheet)
        for row, column in sheet.searchable(sheet.is_label) if not sheet.markup.hidden else ():
            label, value = view[row, column], view[row, column + 1] or view[row, column + 2]
            key = setting_key(re.sub(r"\(.*\)", "", label.text))
            if key == "currency":
                # A column's heading has another heading beside it, not a currency.
                if re.fullmatch(r"[A-Z]{3}|[^\w\s]", value.text) and not view[row, column + 2].is_value:
                    yield from _stated(key, label, value, problems)
            elif key in _FOUND_ANYWHERE and value.is_value:
                yield from _stated(key, label, value, problems)
                view.claim(label.at)
                view.claim(value.at)
            elif (value.is_value or key) and (near := _resembled_setting(label.text)):
                message = f"{label.place} holds {quote(label.text)}, which was not taken as a setting."
                fix = f"If it should apply, {setting_line(near, value.text if value.is_value else '…')}."
                problems.add("warning", "setting_not_applied", label.place, message, fix)


def _resembled_setting(label: str) -> str | None:
    words = normalise(label)
    if re.search(r"\b(capacity|\w*kapazitat|capacite|capacidad)\b", words):
        return "capacity"
    if re.search(r"\b(base rate|prevalence)\b", words):
        return "training_base_rate" if "train" in words else "population_base_rate" if "population" in words else None
    return None


def _stated(key: str, label: Cell, value: Cell, problems: Problems) -> Iterator[Stated]:
    if value.kind >= Kind.ERROR:
        code, complaint, fix = unusable(value.kind, value.text, "a setting's value")
        problems.error(code, value.place, f"{value.place} {complaint}.", fix)
    elif value.kind == Kind.NUMBER and is_percent_format(value.number_format):
        yield Stated(key, f"{value.number * 100:.15g}%", value.place)
    elif value.kind == Kind.NUMBER and "%" in label.text and value.number > 1:
        yield Stated(key, f"{value.text}%", value.place)
    elif value:
        yield Stated(key, value.number if value.kind == Kind.NUMBER else value.text, value.place)


def _reject_name(name: str, place: Place | None, problems: Problems) -> None:
    where = f"{place} holds" if place else "The configuration has"
    if setting_key(name) in CONFIG_ONLY:
        message = f"{where} the setting {quote(name)}, but a workbook may not name a file, a template or an address."
        problems.error("forbidden_setting", place, message, "Move it to the file that you give with --config.")
        return
    near = nearest_key(name)
    fix = f'Did you mean "{SPECS[near].name}"?' if near in SPECS else "Remove it, or correct its name."
    problems.error("unknown_setting", place, f"{where} {quote(name)}, which is not a setting.", fix)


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
    if spec.kind == "rate" and not 0 < value < 1:
        raise BadValue("a share above 0 and below 1, such as 0.05 or 5%")
    if spec.kind == "probability" and not 0 <= value <= 1:
        raise BadValue("a probability from 0 to 1, such as 0.3 or 30%")
    return value
