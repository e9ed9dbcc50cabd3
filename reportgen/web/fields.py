"""The plan as the fields of a form, beside the grid."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from reportgen.model.place import Place
from reportgen.model.settings import COMPANION_FILES, COST_KEYS, COUNT_KEYS, SPECS, SettingValue
from reportgen.model.study import OUTCOME_NAMES, Amount, Matrix, Study
from reportgen.plan.values import as_list
from reportgen.render.wording import Wording
from reportgen.sources.book import Book
from reportgen.web.cell_text import shown_at
from reportgen.web.edits import FieldPath, Values, text_at

NONE = "none"
MAIN_ROLES = {
    "probability_column": "Probability or score",
    "outcome_column": "What happened",
    "id_column": "ID",
}
OTHER_ROLES = {
    "segment_column": "Segment, with its own costs",
    "group_columns": "Break results down by",
    "current_decision_column": "Today’s decision",
    "action_taken_column": "Action really taken",
    "predicted_column": "A model’s yes or no",
    "count_column": "Cases in each row",
    "events_column": "Events in each row",
}
_READ_AS = {"probability_of": "It is the chance of", "probability_scale": "It is given as"}
_WORDS = ("positive_action", "negative_action", "event", "case_name", "currency")
_LIMITS = ("capacity", "budget", "spend")
_CHOICE_WORDS = {
    "amounts": {"costs": "Costs: higher is worse", "benefits": "Gains: higher is better"},
    "probability_of": {"event": "The event", "opposite": "The opposite", "prediction": "The predicted class"},
    "probability_scale": {"fraction": "0 to 1", "percent": "0 to 100", "score": "A score that only ranks"},
}
_NO_FIELD = (*COMPANION_FILES, *COST_KEYS, *COUNT_KEYS, "actions", "labels", "passed_over", "infer")
_MOST_HEADINGS, _MOST_SETS = 300, 24


@dataclass(frozen=True)
class Field:
    path: FieldPath
    label: str
    text: str
    help: str = ""
    choices: tuple[tuple[str, str], ...] = ()  # each value with its words
    value: str = ""  # what an amount comes to
    place: Place | None = None  # the one cell that an amount names

    @property
    def key(self) -> str:
        return str(self.path[0])

    @property
    def name(self) -> str:
        return json.dumps(self.path)


@dataclass(frozen=True)
class AmountSet:
    """The amounts of one scenario or segment, or the counts of one model."""

    title: str
    fields: list[Field]


@dataclass(frozen=True)
class Panel:
    plan: Values
    costs: list[AmountSet]
    sets_not_shown: int
    counts: list[AmountSet]
    settings: dict[str, Field]  # every setting that is no amount of an outcome
    words: Sequence[str]  # these four hold keys of `settings`
    columns: list[str]
    limits: list[str]
    others: list[str]


def panel(words: Wording, stated: Values, costs_book: Book | None) -> Panel:
    study = words.study
    plan = {key: value for key, value in {**study.plan.values, **stated}.items() if key != "labels"}
    if study.scenarios:
        plan.setdefault("amounts", "costs")
    plan = _spread(_spread(plan, (*COST_KEYS, "actions")), COUNT_KEYS)
    headings = {key: headings_for(key, study) for key in (*MAIN_ROLES, *OTHER_ROLES)}
    settings = {key: _setting(key, plan, headings.get(key, ())) for key in SPECS if key not in _NO_FIELD}
    costs = list(islice(_cost_sets(words, plan, costs_book), _MOST_SETS))
    columns = []
    if headings["probability_column"]:
        columns = ["probability_column", *_READ_AS, "outcome_column"]
        columns += ["event_value"] * (text_at(plan, ("outcome_column",)) not in ("", NONE))
        columns += ["id_column", *(key for key in OTHER_ROLES if text_at(plan, (key,)) not in ("", NONE))]
    limits = list(_LIMITS) if columns else []
    others = [key for key in settings if key not in ("amounts", *_WORDS, *columns, *limits)]
    counts = list(islice(_count_sets(words, plan, costs_book), _MOST_SETS))
    return Panel(
        plan,
        costs,
        _sets_in(plan, (*COST_KEYS, "actions")) - len(costs),
        counts,
        settings,
        _WORDS,
        columns,
        limits,
        others,
    )


def headings_for(key: str, study: Study) -> list[str]:
    kinds = [table.kind for table in study.tables]
    kind = "outcomes" if key == "outcome_column" and "outcomes" in kinds else "cases"
    labels = (use.label for table in study.tables if table.kind == kind for use in table.uses if use.label)
    return list(dict.fromkeys(labels))[:_MOST_HEADINGS]


def _amounts_in(plan: Values, keys: Sequence[str]) -> Iterator[SettingValue]:
    for value in (plan[key] for key in keys if key in plan):
        yield from (
            (side for sides in value.values() for side in _items(sides)) if isinstance(value, Mapping) else [value]
        )


def _items(amounts: SettingValue) -> list[SettingValue]:
    return list(amounts) if isinstance(amounts, list | tuple) else [amounts]


def _sets_in(plan: Values, keys: Sequence[str]) -> int:
    """How many scenarios, segments or models these amounts are for."""
    return max((len(_items(each)) for each in _amounts_in(plan, keys)), default=1)


def _spread(plan: Values, keys: Sequence[str]) -> dict[str, SettingValue]:
    """Where there are several sets, an amount that they share gets a place in each, so that one can change alone."""
    sets = _sets_in(plan, keys)

    def spread(value: Any) -> SettingValue:
        if isinstance(value, Mapping):
            return {name: [spread(side) for side in _items(sides)] for name, sides in value.items()}
        items = _items(value) or [""]
        return items[0] if sets == 1 else items + items[-1:] * (sets - len(items))

    missing = {key: 0 for key in keys if key != "actions"} if sets > 1 and "actions" not in plan else {}
    return {key: spread(value) if key in keys else value for key, value in {**missing, **plan}.items()}


def _name_of_set(plan: Values, key: str, number: int) -> str:
    names = as_list(plan.get(key, ""))
    return names[min(number, len(names) - 1)] if names else ""


def _cost_sets(words: Wording, plan: Values, book: Book | None) -> Iterator[AmountSet]:
    actions, sets = plan.get("actions"), _sets_in(plan, (*COST_KEYS, "actions"))
    if isinstance(actions, Mapping):
        paths: list[FieldPath] = [("actions", name, side) for name in actions for side in (0, 1)]
        named = list(zip(paths, words.outcomes(list(actions)), [""] * len(paths), strict=True))
    else:
        named = list(zip([(key,) for key in COST_KEYS], words.outcomes(), OUTCOME_NAMES, strict=False))
    for number in range(sets):
        names = [_name_of_set(plan, key, number) for key in ("scenario_names", "segment_names")]
        fields = [
            _amount((*path, number) if sets > 1 else path, label, help, plan, book) for path, label, help in named
        ]
        if matrix := _matrix_called(names[0], names[1], words.study):
            sign = -1 if matrix.given_as_benefits else 1
            values = (
                words.show.money(sign * each.value) if isinstance(each, Amount) else "by case" for each in matrix.costs
            )
            fields = [replace(field, value=value) for field, value in zip(fields, values, strict=False)]
        yield AmountSet(" · ".join(filter(None, names)) if sets > 1 else "", fields)


def _matrix_called(scenario_name: str, segment_name: str, study: Study) -> Matrix | None:
    scenarios = (each for each in study.scenarios if len(study.scenarios) == 1 or each.name == scenario_name)
    matrices = (each for scenario in scenarios for each in scenario.matrices if segment_name in ("", each.name))
    return next(matrices, None)


def _count_sets(words: Wording, plan: Values, book: Book | None) -> Iterator[AmountSet]:
    sets, named = _sets_in(plan, COUNT_KEYS), list(zip(COUNT_KEYS, words.outcomes(), OUTCOME_NAMES, strict=False))
    for number in range(sets):
        fields = [
            _amount((key, number) if sets > 1 else (key,), label, f"{outcome} count", plan, book)
            for key, label, outcome in named
        ]
        yield AmountSet(_name_of_set(plan, "count_models", number) if sets > 1 else "", fields)


def _amount(path: FieldPath, label: str, help: str, plan: Values, book: Book | None) -> Field:
    text = text_at(plan, path)
    place = Place.parse(text.removeprefix("=").removeprefix("-")) if text.startswith("=") else None
    if not (place and book and (sheet := book.sheet(place.sheet))):
        return Field(path, label, text, help)
    own = replace(place, sheet=sheet.name, file=sheet.file)
    return Field(path, label, text, help, value=shown_at(sheet, own), place=own)


def _setting(key: str, plan: Values, headings: Sequence[str]) -> Field:
    spec, text = SPECS[key], text_at(plan, (key,))
    values = ("yes", "no") if spec.kind == "flag" else spec.choices
    choices = {value: _CHOICE_WORDS.get(key, {}).get(value, value.capitalize()) for value in values}
    if headings:
        choices = {heading: heading for heading in headings} | {NONE: "None"}
    if choices:
        choices = {"": "As found"} | choices | ({} if not text or text in choices else {text: text})
    label = (MAIN_ROLES | OTHER_ROLES | _READ_AS).get(key, spec.name)
    return Field((key,), label, text, spec.help, tuple(choices.items()))
