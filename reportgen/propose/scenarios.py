"""What tells several sets of costs apart: scenarios, segments of the cases, or both; and which scenario is in force."""

import re
from collections.abc import Sequence

from reportgen.model.text import normalise
from reportgen.propose.cases.groups import grouping_column, names_in_columns
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Context, Values
from reportgen.propose.tables.entry import Key
from reportgen.propose.vocabulary import Vocabulary


def scenario_values(keys: Sequence[tuple[Key, ...]], cases: Sample | None, context: Context) -> Values:
    values, depth = _named([" / ".join(key.name for key in own) for own in keys], context.words), min(map(len, keys))
    if not cases or not depth:
        return values
    keys = _as_the_cases_name_them(keys, cases)
    # Of `Scenario | Segment | …`, the segment is the likelier to be a column of the cases.
    levels = sorted(range(depth), key=lambda level: keys[0][level].role != "segment")
    found = ((level, grouping_column(cases, [each[level] for each in keys])) for level in levels)
    level, column = next((each for each in found if each[1] is not None), (0, None))
    if column is None:
        return values
    cases.roles[column], name = "group", cases.table.name_of(column)
    is_scenario = keys[0][0].role == "scenario" or context.words.has(cases.heading(column), "scenario")
    if depth == 1 and (
        context.is_stated("scenario_column") or (is_scenario and not context.is_stated("segment_column"))
    ):
        return values | {"scenario_column": name}
    scenarios = [" / ".join(key.name for turn, key in enumerate(own) if turn != level) for own in keys]
    return _named(scenarios, context.words) | {
        "segment_names": [own[level].name for own in keys],
        "segment_column": name,
    }


def years_in(name: str) -> list[int]:
    """Their last two digits: 26 for `2026` and for `FY26`."""
    return [int(year) for year in re.findall(r"(?:\b20|\bFY ?(?:20)?)(\d\d)\b", name)]


def _named(names: Sequence[str], words: Vocabulary) -> Values:
    if not any(names):
        return {}

    def standing(name: str) -> tuple[bool, bool, int]:
        is_central = any(
            words.is_just(part, "in_force")
            for part in re.split(r"[()]", words.without(name, "cost", "benefit", "scenario") + f"({name}")
        )
        return not is_central, words.has(name, "outdated"), -max(years_in(name), default=0)

    lead = min(names, key=standing)
    return {"scenario_names": list(names)} | ({"lead_scenario": lead} if lead != names[0] else {})


def _as_the_cases_name_them(keys: Sequence[tuple[Key, ...]], cases: Sample) -> Sequence[tuple[Key, ...]]:
    """`Retail cost (£)` is the segment `Retail`, if a column of the cases has such a name for every matrix."""
    if any(len(own) != 1 or own[0].role for own in keys) or len(keys) < 2:
        return keys
    labels = [f" {normalise(own[0].name)} " for own in keys]
    if all(cases.words.has(label, "scenario_name") for label in labels):
        return keys
    for values in names_in_columns(cases).values():
        if all(label.strip() in values for label in labels):
            return keys
        named = [[value for value in values if len(value) > 1 and f" {value} " in label] for label in labels[:100]]
        if all(len(each) == 1 for each in named) and len({each[0] for each in named}) == len(keys):
            return [(Key(each[0].capitalize()),) for each in named]
    return keys
