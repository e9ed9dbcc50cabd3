"""Cost matrices -> scenarios, with the cases that belong to each segment or scenario."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.model.study import Ints, Matrix, Scenario
from reportgen.propose.cases.groups import group_of_each, grouping_column, names_in_columns
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.context import Context
from reportgen.propose.tables.entry import Key
from reportgen.propose.vocabulary import normalise

ONLY_SCENARIO = "Base"


def arrange(
    keys: Sequence[tuple[Key, ...]], matrices: Sequence[Matrix], table: CaseTable | None, context: Context
) -> tuple[list[Scenario], Ints | None]:
    """The scenarios, and each case's own where the cases name one."""
    plain = [Scenario(matrix.name or ONLY_SCENARIO, (matrix,)) for matrix in matrices]
    depth = min(map(len, keys))
    if not table or not depth:
        return plain, None
    keys = _as_the_cases_name_them(keys, table)
    # Of `Scenario | Segment | …`, the segment is the likelier to be a column of the cases.
    levels = sorted(range(depth), key=lambda level: keys[0][level].role != "segment")
    found = ((level, grouping_column(table, [each[level] for each in keys])) for level in levels)
    level, column = next((each for each in found if each[1] is not None), (0, None))
    if column is None:
        return plain, None
    if depth == 1 and (keys[0][0].role == "scenario" or context.words.has(table.heading(column), "scenario")):
        return plain, group_of_each(table, column, [scenario.name for scenario in plain], "scenario")

    segments: dict[str, list[Matrix]] = defaultdict(list)
    for own, matrix in zip(keys, matrices, strict=True):
        name = " / ".join(key.name for index, key in enumerate(own) if index != level)
        segments[name or ONLY_SCENARIO].append(replace(matrix, name=own[level].name))
    scenarios = []
    for name, members in segments.items():
        if len({(tuple(each.name for each in matrix.actions), *map(type, matrix.costs)) for matrix in members}) > 1:
            message = "The segments do not all have the same actions, in the same order, and the same costs by case."
            context.problems.error(
                "unsupported", None, message, "Give every segment the same actions and kinds of cost."
            )
        segment_of = group_of_each(table, column, [matrix.name for matrix in members], "segment")
        scenarios.append(Scenario(name, tuple(members), segment_of.astype(np.int32)))
    return scenarios, None


def _as_the_cases_name_them(keys: Sequence[tuple[Key, ...]], table: CaseTable) -> Sequence[tuple[Key, ...]]:
    """`Retail cost (£)` is the segment `Retail`, if a column of the cases has such a name for every matrix."""
    if any(len(own) != 1 or own[0].role == "scenario" for own in keys) or len(keys) < 2:
        return keys
    labels = [f" {normalise(own[0].name)} " for own in keys]
    if all(table.context.words.has(label, "scenario_name") for label in labels):
        return keys
    for values in names_in_columns(table).values():
        named = [[value for value in values if len(value) > 1 and f" {value} " in label] for label in labels]
        if all(len(each) == 1 for each in named) and len({each[0] for each in named}) == len(keys):
            is_exact = all(f" {each[0]} " == label for each, label in zip(named, labels, strict=True))
            return keys if is_exact else [(Key(each[0].capitalize()),) for each in named]
    return keys
