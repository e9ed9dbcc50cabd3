"""Columns that put each case in a group: its segment, its scenario, or one that results are broken down by."""

from collections.abc import Sequence

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.study import Grouping, Ints
from reportgen.model.text import normalise
from reportgen.plan.columns import Columns

_BLANK_GROUP = "(blank)"
_MOST_GROUPS = 10_000


def group_of_each(cases: Columns, index: int, groups: Sequence[str], what: str) -> Ints:
    column, found = cases.table.columns[index], cases.table.categories(index)
    cases.roles[index] = what
    exactly = {name.strip().casefold(): position for position, name in enumerate(groups)}
    loosely = {normalise(name): position for position, name in enumerate(groups)}
    if len(loosely) < len(exactly):
        loosely = {}
    positions = [exactly.get(name.casefold(), loosely.get(normalise(name), -1)) for name in found.names]
    group_of: Ints = np.array(positions)[found.codes]
    is_missing = ~cases.table.filled(index) | (column.kinds >= Kind.ERROR)
    cases.reject_unusable(index, is_missing, f"a {what}")
    if len(bad := np.flatnonzero((group_of < 0) & ~is_missing)):
        complaint = f"holds {quote(column.text_at(bad[0]))}, a {what} that has no costs"
        cases.reject(index, bad, f"unknown_{what}", complaint, f"Add its costs, or use {listing(groups, 'or')}.")
    return group_of


def groupings(cases: Columns) -> tuple[Grouping, ...]:
    """Values that differ only in letter case are one group."""
    found = []
    for name in () if cases.settings.group_columns == ("none",) else cases.settings.group_columns:
        if (index := cases.find(name, "group_columns", "group")) is None:
            continue
        column, values = cases.table.columns[index], cases.table.categories(index)
        if len(values.names) > _MOST_GROUPS or len(values.names) == len(cases) > _MOST_GROUPS // 100:
            message = f"{quote(column.heading)} has {len(values.names):,} different values, too many to be groups."
            cases.problems.ask("bad_setting", column.place, message, "group_columns", ["none"], "Or put it in bands.")
            continue
        first_spellings = {each.casefold(): each for each in reversed(values.names)}
        names = sorted(first_spellings.values(), key=_in_natural_order)
        positions = {each.casefold(): position for position, each in enumerate(names)}
        group_of = np.array([positions[each.casefold()] for each in values.names], np.int16)[values.codes]
        found.append(Grouping(column.heading, tuple(each or _BLANK_GROUP for each in names), group_of, column.place))
    return tuple(found)


def _in_natural_order(name: str) -> tuple[bool, list[str]]:
    """`5-9` before `10-14`, and the blank last."""
    return not name, [word.zfill(20) if word.isdecimal() else word for word in normalise(name).split()]
