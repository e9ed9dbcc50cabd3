"""The cases, with each column in the role that the plan gives it."""

from collections.abc import Sequence

import numpy as np

from reportgen.load.amounts import AmountReader
from reportgen.load.groups import groupings
from reportgen.load.outcomes import join_outcomes, read_outcomes
from reportgen.load.scores import ask_for_outcomes, read_models
from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.settings import is_formula, is_none
from reportgen.model.study import UNKNOWN, CaseAmounts, Cases, Floats, Ints, Join, Scores
from reportgen.model.text import flag_of, normalise
from reportgen.plan.columns import Columns

_MOST_CASES = 10**12


def read_cases(
    columns: Columns, apart: Columns | None, amounts: AmountReader, actions: Sequence[str], scenario_of: Ints | None
) -> Cases:
    """With no models where the rows only have labels to tally, or where a column has a problem."""
    table, settings = columns.table, columns.settings
    ids = columns.chosen("id_column", "id")
    models = read_models(columns, amounts)
    outcomes, join = _outcomes(columns, ids, apart)
    counts = _whole_numbers(columns, amounts, "count_column", "cases in the row")
    events = _events(columns, amounts, counts)
    if events is not None and counts is not None and is_none(settings.probability_column or "none"):
        rates = np.divide(events, counts, out=np.zeros(len(counts)), where=counts > 0)
        models = [Scores("Rate of events", rates, table.place, from_outcomes=True)]
    has_outcomes = (outcomes != UNKNOWN).any() or (events is not None and not np.isnan(events).all())
    if (raw := next((model for model in models if model.likelier), None)) and not (
        has_outcomes or columns.problems.errors
    ):
        ask_for_outcomes(columns, raw)
    acted = _actions_taken(columns, "action_taken_column", "action taken", actions)
    sheets = [part.sheet.name for part in table.parts]
    is_on_one_sheet = len(set(sheets)) == 1
    return Cases(
        tuple(models),
        outcomes if events is None else np.full(len(table), UNKNOWN, np.int8),
        np.concatenate([part.sheet.rows[part.rows].astype(np.int32) for part in table.parts]),
        None if ids is None else table.columns[ids],
        tuple(table.columns.values()),
        scenario_of,
        counts=None if counts is None else counts.astype(np.int64),
        events=events,
        current=_actions_taken(columns, "current_decision_column", "today's decision", actions),
        acted=None if acted is None else acted == 0,
        groups=groupings(columns),
        join=join,
        sheets=() if is_on_one_sheet else tuple(sheets),
        sheet_of=None if is_on_one_sheet else table.part_of,
    )


def _outcomes(columns: Columns, ids: int | None, apart: Columns | None) -> tuple[Ints, Join | None]:
    settings, unknown = columns.settings, np.full(len(columns), UNKNOWN, np.int8)
    if apart and ids is not None:
        return join_outcomes(columns, ids, apart)
    if apart and not columns.problems.errors:
        message = f"The outcomes in {apart.table.place} are joined to the cases by id. Which column has the cases' ids?"
        columns.ask(
            "id_unclear", message, "id_column", [each for each in columns.table.headings if each not in columns.roles]
        )
    are_apart = any(each and not is_none(each) for each in (settings.outcomes_file, settings.outcomes_range))
    if are_apart and (apart or not columns.table.named(settings.outcome_column or "")):
        return unknown, None
    return read_outcomes(columns), None


def _whole_numbers(
    columns: Columns, amounts: AmountReader, key: str, role: str, may_be_blank: bool = False
) -> Floats | None:
    name = getattr(columns.settings, key)
    if is_formula(name):
        found = amounts.read(name, key)
        values, index = found.values if isinstance(found, CaseAmounts) else None, next(iter(columns.table.headings))
    elif (chosen := columns.chosen(key, role)) is not None:
        values, index = columns.checked(chosen, "a number of cases", may_be_blank=may_be_blank).values, chosen
    else:
        return None
    if values is not None and len(bad := np.flatnonzero((values < 0) | (values % 1 > 0) | (values > _MOST_CASES))):
        complaint = f"gives {values[bad[0]]:g}, but a row stands for a whole number of cases, 0 or more"
        columns.reject(index, bad, "bad_count", complaint, "Correct it.")
    return values if may_be_blank or values is None else np.nan_to_num(values)


def _events(columns: Columns, amounts: AmountReader, counts: Floats | None) -> Floats | None:
    needs_every_row = is_none(columns.settings.probability_column or "none")
    events = _whole_numbers(columns, amounts, "events_column", "events in the row", may_be_blank=not needs_every_row)
    if events is None:
        return None
    if counts is None:
        if not columns.problems.errors:
            free = [index for index in columns.table.headings if index not in columns.roles]
            columns.ask("count_unclear", "Which column says how many cases each row stands for?", "count_column", free)
        return None
    if len(bad := np.flatnonzero(events > counts)):
        place = columns.row_place(bad[0])
        message = f"The row at {place} has {events[bad[0]]:g} events among {counts[bad[0]]:g} cases."
        columns.problems.ask(
            "bad_count", place, message, "events_column", [], "Correct the row, or name another column."
        )
    return events


def _actions_taken(columns: Columns, key: str, role: str, actions: Sequence[str]) -> Ints | None:
    """Each case's action by its position. Of two actions, yes is the positive one, and a blank beside yeses is no."""
    if not actions or (index := columns.chosen(key, role)) is None:
        return None
    column, values = columns.table.columns[index], columns.table.categories(index)
    names = [normalise(name) for name in actions]

    def position(value: str) -> int:
        word = normalise(value)
        if word in names:
            return names.index(word)
        # "Declined" is "Decline".
        alike = [turn for turn, name in enumerate(names) if word and word in (f"{name}d", f"{name}ed", f"{name}s")]
        flag = True if word == "x" else flag_of(value)
        return alike[0] if alike else -1 if flag is None or len(names) > 2 else int(not flag)

    positions = list(map(position, values.names))
    if len(actions) == 2 and {each for each, name in zip(positions, values.names, strict=True) if name} == {0}:
        positions = [abs(each) for each in positions]
    chosen: Ints = np.array(positions, np.int8)[values.codes]
    is_missing = (chosen < 0) & (~columns.table.filled(index) | (column.kinds >= Kind.ERROR))
    columns.reject_unusable(index, is_missing, "an action")
    if len(bad := np.flatnonzero((chosen < 0) & ~is_missing)):
        wanted = listing([*(quote(name) for name in actions), *(["yes", "no"] if len(actions) == 2 else [])], "or")
        complaint = f"holds {quote(column.text_at(bad[0]))} under {quote(column.heading)}, which is not {wanted}"
        fix = "Set Positive action and Negative action to the words that the column uses, or correct the cells."
        columns.reject(index, bad, "unknown_action", complaint, fix)
    return chosen
