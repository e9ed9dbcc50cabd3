"""The column with each case's segment or scenario."""

from collections.abc import Sequence

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.study import Ints
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import categories, report_unusable, sampled_values
from reportgen.propose.tables.entry import Key
from reportgen.propose.vocabulary import normalise


def names_in_columns(table: CaseTable) -> dict[int, set[str]]:
    """The values of each column that could name a segment."""
    values = {index: sampled_values(table.columns[index]) for index in table.free if index not in table.scored}
    return {index: {normalise(each) for each in names} for index, names in values.items()}


def grouping_column(table: CaseTable, keys: Sequence[Key]) -> int | None:
    """The column that says which of the named cost matrices each case takes."""
    if (chosen := table.chosen_by("segment_column")) is not None:
        return chosen[0] if chosen else None
    words, key = table.context.words, keys[0]
    wanted = {normalise(each.name) for each in keys}
    values = names_in_columns(table)
    is_outcome_list = words.only(key.heading, "outcome")

    # Scenarios called Low and High have nothing to do with a risk band that is Low or High.
    sound_like_scenarios = not key.role and all(words.has(each.name, "scenario_name") for each in keys)
    values_may_tell = key.role != "scenario" and not sound_like_scenarios and not all(map(str.isdigit, wanted))

    def claim(index: int) -> int:
        heading, shared = table.heading(index), len(values[index] & wanted)
        has_same_heading = bool(key.heading) and normalise(heading) == normalise(key.heading) and not is_outcome_list
        has_same_role = any(words.only(heading, role) for role in (key.role, "scenario") if role)
        if has_same_heading or has_same_role or (shared and words.has(heading, "segment")):
            return 2 + bool(shared)
        return int(values_may_tell and 2 * shared >= len(values[index]) > 0)

    claims = {index: claim(index) for index in values}
    best = [index for index, each in claims.items() if each == max(claims.values()) > 0]
    if len(best) > 1 or (not best and key.role == "segment"):
        names = listing([each.name for each in keys])
        message = f"The costs differ by segment ({names}). Which column of the cases says which?"
        table.ask("segment_unclear", message, "segment_column", best or table.free, "none")
    return best[0] if best else None


def group_of_each(table: CaseTable, index: int, groups: Sequence[str], what: str) -> Ints:
    column = table.columns[index]
    table.roles[index] = what
    names, codes = categories(column)
    exactly = {name.strip().casefold(): position for position, name in enumerate(groups)}
    loosely = {normalise(name): position for position, name in enumerate(groups)}
    if len(loosely) < len(exactly):
        loosely = {}
    group_of: Ints = np.array([exactly.get(name.casefold(), loosely.get(normalise(name), -1)) for name in names])[codes]
    is_missing = ~table.filled(index) | (column.kinds >= Kind.ERROR)
    report_unusable(table, index, is_missing, f"a {what}")
    if len(bad := np.flatnonzero((group_of < 0) & ~is_missing)):
        complaint = f"holds {quote(column.text_at(bad[0]))}, a {what} that has no costs"
        table.reject(index, bad, f"unknown_{what}", complaint, f"Add its costs, or use {listing(groups, 'or')}.")
    return group_of
