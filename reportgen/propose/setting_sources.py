"""Settings that a workbook states: in a Settings table, or in labelled cells elsewhere."""

import re
from collections.abc import Iterator, Sequence

from reportgen.model.column import Kind
from reportgen.model.problems import Problems, as_typed, quote, unusable
from reportgen.model.settings import COMPANION_FILES, CONFIG_ONLY, SPECS, is_formula, nearest_key, setting_key
from reportgen.model.text import normalise
from reportgen.plan.cells import setting_in
from reportgen.plan.stated import Stated, reject_name
from reportgen.plan.values import NUMERIC_KINDS
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Sheet
from reportgen.sources.view import Cell, View

# These change figures, so they count wherever a workbook states them by name. Limits are found with their units.
_FOUND_ANYWHERE = (
    "training_base_rate",
    "population_base_rate",
    "current_cut_off",
    "claimed_threshold",
    "claimed_expected_cost",
    "claimed_ev",
)
_NEVER_IN_A_WORKBOOK = (*CONFIG_ONLY, *COMPANION_FILES)
_REACH = 8  # a long label runs on over the empty cells after it
_NOT_FOR_A_SHEET = ("infer", "labels", "passed_over")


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
        has_spend = any(_key_of(view[at].text) == "spend" for at in rows)
        for row, column in rows:
            label, value = view[row, column], view[row, column + 1]
            key = _key_of(label.text)
            # A budget with nothing that spends it may be a mere remark, and is asked about if it might bind.
            is_remark = key == "budget" and value.is_value and not has_spend
            if not value or is_remark or _is_left_to_others(key, label, value, view[row, column + 2], words):
                continue
            if key and key not in (*_NEVER_IN_A_WORKBOOK, *_NOT_FOR_A_SHEET):
                yield from stated_in(key, label, value, problems)
            elif key or nearest_key(label.text, 0.75 if headings else 0.85):
                reject_name(label.text, label.place, problems)
            else:
                if headings:
                    message = f"{label.place} holds {quote(label.text)}, which is not a setting."
                    problems.add("warning", "unknown_setting", label.place, message, "Remove the row, or rename it.")
                continue
            for offset in range(3 if headings else 2):
                view.claim((row, column + offset))


def _is_left_to_others(key: str | None, label: Cell, value: Cell, unit: Cell, words: Vocabulary) -> bool:
    """Typed costs and counts are read as a table, with its units; and so are limits that are not plainly named."""
    if key in ("capacity", "budget"):
        has_unit = words.has(f"{label.text} {unit.text}", "part_period", "measure") and len(unit.text.split()) < 4
        return value.is_value and has_unit
    if words.outcome(label.text) is not None and not (key or "").endswith("_column"):
        return not is_formula(value.text)
    return key is None and words.has(label.text, "limit", "capacity")


def _heads_settings(view: View, row: int, column: int, words: Vocabulary) -> bool:
    text = view[row, column].text
    is_heading = len(text) < 16 and words.is_just(text, "settings") and not normalise(text).startswith("option")
    return is_heading and words.has(view[row, column + 1].text, "amount")


def _rows_below(view: View, row: int, column: int) -> Iterator[tuple[int, int]]:
    while view[row + 1, column] or setting_key(view[row + 2, column].text) or setting_key(view[row + 3, column].text):
        row += 1
        if view[row, column]:
            yield row, column


def labelled_cells(sheets: Sequence[Sheet]) -> Iterator[tuple[Cell, Cell, Cell]]:
    """Each unclaimed label in view, with the two cells after it: perhaps its value and its unit."""
    for sheet in sheets:
        view = View(sheet)
        for row, column in sheet.searchable(sheet.is_label) if not sheet.markup.hidden else ():
            step = next(
                (step for step in range(1, _REACH) if sheet.filled[row, column + step : column + step + 1].any()), 1
            )
            if view[row, column] and is_current(view[row, column]):
                yield view[row, column], view[row, column + step], view[row, column + step + 1]


def is_current(cell: Cell) -> bool:
    """Struck-through or hidden is not."""
    markup, place = cell.sheet.markup, cell.place
    is_hidden = place.left in markup.hidden_columns or place.top in markup.hidden_rows[:1000]
    return not is_hidden and (place.top, place.left) not in markup.struck


def from_labelled_cells(sheets: Sequence[Sheet], problems: Problems) -> Iterator[Stated]:
    """`Current cut-off | 0.3` among a workbook's assumptions. Call it once the cases have been claimed."""
    for label, value, after in labelled_cells(sheets):
        key = _key_of(label.text) if value else None
        # A column's heading has another heading beside it, not a currency.
        if key == "currency" and re.fullmatch(r"[A-Z]{3}|[^\w\s]", value.text) and not after.is_value:
            yield from stated_in(key, label, value, problems)
        elif key in _FOUND_ANYWHERE and value.is_value and not after.is_value:
            yield from stated_in(key, label, value, problems)
            label.sheet.claimed[label.at] = label.sheet.claimed[value.at] = True


def _key_of(label: str) -> str | None:
    """A label may add a unit in brackets, and may word a base rate freely."""
    if key := setting_key(label) or setting_key(re.sub(r"\(.*\)", "", label)):
        return key
    words = normalise(label)
    in_training, in_population = "train" in words, "population" in words
    if re.search(r"\b(base rate|prevalence)\b", words) and in_training != in_population and len(words.split()) < 8:
        return "training_base_rate" if in_training else "population_base_rate"
    return None


def stated_in(key: str, label: Cell, value: Cell, problems: Problems) -> Iterator[Stated]:
    """A number is stated as its cell, so that a plan follows it."""
    if value.kind >= Kind.ERROR:
        code, complaint, fix = unusable(value.kind, value.text, "a setting's value")
        problems.error(code, value.place, f"{value.place} {complaint}.", fix)
        return
    held = setting_in(value)
    is_percent = isinstance(held, float) and held > 1 and "%" in label.text
    shown = as_typed(held) + "%" * is_percent
    if value.is_value and key in SPECS and SPECS[key].kind in (*NUMERIC_KINDS, "amounts"):
        yield Stated(key, f"={value.place.address}" + "/100" * is_percent, "workbook", value.place, shown)
    else:
        yield Stated(key, shown, "workbook", value.place)
