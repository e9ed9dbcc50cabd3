"""Settings from the caller, from a Settings table, and from labelled cells elsewhere."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.problems import Problems, quote, unusable
from reportgen.model.settings import (
    CONFIG_ONLY,
    SPECS,
    SettingValue,
    nearest_key,
    setting_key,
)
from reportgen.plan.values import Stated
from reportgen.propose.vocabulary import Vocabulary, normalise
from reportgen.sources.sheet import Sheet, is_percent_format
from reportgen.sources.view import Cell, View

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
CAPACITY = re.compile(r"\b(capacity|\w*kapazitat|capacite|capacidad)\b")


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
            key = _key_of(label.text)
            if key and key not in CONFIG_ONLY:
                yield from _stated(key, label, value, problems)
            elif words.outcome(label.text) is not None or not value:
                continue
            elif key or nearest_key(label.text, 0.7 if headings else 0.8) or (headings and _is_a_limit(label.text)):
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
            key = _key_of(label.text)
            if key == "currency":
                # A column's heading has another heading beside it, not a currency.
                if re.fullmatch(r"[A-Z]{3}|[^\w\s]", value.text) and not view[row, column + 2].is_value:
                    yield from _stated(key, label, value, problems)
            elif key in _FOUND_ANYWHERE and value.is_value:
                yield from _stated(key, label, value, problems)
                view.claim(label.at)
                view.claim(value.at)


def _key_of(label: str) -> str | None:
    """A label may add a unit in brackets, and may word a base rate freely."""
    if key := setting_key(label) or setting_key(re.sub(r"\(.*\)", "", label)):
        return key
    words = normalise(label)
    if CAPACITY.search(words) and not Vocabulary().without(CAPACITY.sub("", words), "limited_work", "filler"):
        return "capacity"
    in_training, in_population = "train" in words, "population" in words
    if re.search(r"\b(base rate|prevalence)\b", words) and in_training != in_population and len(words.split()) < 8:
        return "training_base_rate" if in_training else "population_base_rate"
    return None


def _is_a_limit(label: str) -> bool:
    """Passing over such a setting would change the figures."""
    return bool(CAPACITY.search(normalise(label)) or re.match(r"(max|maximum|limit)\b", normalise(label)))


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
    near = "capacity" if _is_a_limit(name) else nearest_key(name)
    fix = f'Did you mean "{SPECS[near].name}"?' if near in SPECS else "Remove it, or correct its name."
    problems.error("unknown_setting", place, f"{where} {quote(name)}, which is not a setting.", fix)
