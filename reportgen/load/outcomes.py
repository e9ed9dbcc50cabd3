"""What happened to each case, from a column of the cases or from outcomes that are kept apart."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.model.column import Kind
from reportgen.model.finding import Option
from reportgen.model.problems import SHOWN_PLACES, listing, quote
from reportgen.model.study import UNKNOWN, Ints, Join, Mask
from reportgen.plan.column_values import DASHES, id_texts, spelling
from reportgen.plan.columns import Columns

_UNREADABLE = -2
_BLANK_AS = {"unknown": UNKNOWN, "no event": 0, "event": 1}
_FEWEST_MATCHED = 0.05  # of the cases or of the outcomes, whichever are fewer
_MOST_SPELLINGS = 1000


def classes(
    columns: Columns, index: int, yes: Sequence[str], no: Sequence[str], key: str, matters: Mask | None = None
) -> Ints:
    """1 for the values in `yes`, 0 for those in `no`. Where they name one of yes and no, the other follows."""
    settings, column, values = columns.settings, columns.table.columns[index], columns.table.categories(index)
    meanings = {spelling(value): meaning for meaning, listed in ((0, no), (1, yes)) for value in listed}
    for flag, other in (("yes", "no"), ("no", "yes")):
        if flag in meanings:
            meanings.setdefault(other, 1 - meanings[flag])
    meanings = dict.fromkeys(map(spelling, settings.unknown_value), UNKNOWN) | meanings
    spelled = [spelling(name) for name in values.names[:_MOST_SPELLINGS]]
    is_blank = [
        name in ("", *DASHES) and each not in meanings for name, each in zip(values.names, spelled, strict=False)
    ]
    others = {each for each, blank in zip(spelled, is_blank, strict=True) if each not in meanings and not blank}
    if yes and not no and len(others) == 1 and 1 in map(meanings.get, spelled):
        meanings[others.pop()] = 0
    # An empty column is one whose outcomes are yet to come.
    has_any = any(meanings.get(each, UNKNOWN) != UNKNOWN for each in spelled)
    blank = _BLANK_AS[settings.blank_outcome] if has_any and key == "event_value" else UNKNOWN
    lookup = np.full(len(values.names), _UNREADABLE, np.int8)
    lookup[: len(spelled)] = [
        blank if empty else meanings.get(each, _UNREADABLE) for each, empty in zip(spelled, is_blank, strict=True)
    ]
    found = lookup[values.codes]
    is_broken = column.kinds >= Kind.ERROR
    matters = np.ones(len(found), bool) if matters is None else matters
    columns.reject_unusable(index, is_broken & matters, "an outcome")
    if len(bad := np.flatnonzero((found == _UNREADABLE) & ~is_broken & matters)):
        _ask_what_it_means(columns, index, bad, yes, no, key)
    return np.maximum(found, UNKNOWN)


def _ask_what_it_means(
    columns: Columns, index: int, bad: Ints, yes: Sequence[str], no: Sequence[str], key: str
) -> None:
    found = columns.table.categories(index)
    values = list(dict.fromkeys(found.names[code] for code in found.codes[bad[:_MOST_SPELLINGS]].tolist()))
    place, shown = columns.table.cell(index, bad[0]), listing([quote(value) for value in values])
    message = f"{place} holds {quote(values[0])}, which says neither that the event happened nor that it did not."
    if len(bad) > 1:
        message += f" {len(bad):,} cells hold {shown}."
    options = [
        Option(f"{shown}: it is not known", {"unknown_value": [*columns.settings.unknown_value, *values]}),
        Option(f"{shown}: it happened", {key: [*yes, *values]}),
        Option(f"{shown}: it did not happen", {"no_event_value": [*no, *values]}),
    ]
    columns.problems.ask("bad_outcome", place, message, "unknown_value", options, "Or correct the cells.")


def read_outcomes(columns: Columns, matters: Mask | None = None) -> Ints:
    settings = columns.settings
    index = columns.chosen("outcome_column", "outcome")
    is_asked_about = any(
        each.code == "event_value_unclear" or (each.question and each.question.setting == "event_value")
        for each in columns.problems.findings
    )
    if index is None or is_asked_about:
        return np.full(len(columns), UNKNOWN, np.int8)
    yes = settings.event_value or (() if settings.no_event_value else ("yes",))
    return classes(columns, index, yes, settings.no_event_value, "event_value", matters)


def join_outcomes(cases: Columns, ids: int, apart: Columns) -> tuple[Ints, Join | None]:
    unknown, problems = np.full(len(cases), UNKNOWN, np.int8), cases.problems
    their_ids = apart.find(cases.settings.outcomes_id_column or cases.heading(ids), "outcomes_id_column", "id")
    if their_ids is None:
        return unknown, None
    own = pl.DataFrame({"id": id_texts(cases.table.columns[ids])})
    theirs = pl.DataFrame({"id": id_texts(apart.table.columns[their_ids])}).with_row_index("row")
    has_case = theirs["id"].is_in(own["id"].drop_nulls().implode()).fill_null(False).to_numpy()
    theirs = theirs.with_columns(outcome=read_outcomes(apart, has_case), has_case=has_case).drop_nulls("id")
    known = theirs.filter(pl.col("outcome") != UNKNOWN)
    distinct = known.unique(["id", "outcome"], keep="first", maintain_order=True)
    if len(conflicts := distinct.filter(~pl.col("id").is_first_distinct())):
        places = [(apart.table.cell(their_ids, row), name) for row, name in conflicts[:SHOWN_PLACES, :2].iter_rows()]
        complaint = f"gives {quote(places[0][1])} a second outcome, unlike its first"
        problems.cells("conflicting_outcomes", places, len(conflicts), complaint, "Keep one outcome for each id.")
        return unknown, None
    joined = own.join(distinct, on="id", how="left", maintain_order="left")
    outcomes: Ints = joined["outcome"].fill_null(UNKNOWN).to_numpy().astype(np.int8)
    matched, strays, place = int((outcomes != UNKNOWN).sum()), distinct.filter(~pl.col("has_case")), apart.table.place
    if has_case.sum() < _FEWEST_MATCHED * min(len(own), len(theirs)) or (len(theirs) and not has_case.any()):
        examples = " and ".join(quote(str(each["id"].drop_nulls().first())) for each in (own, theirs))
        message = (
            f"Only {has_case.sum():,} of the {len(theirs):,} ids in {place} belong to a case. "
            f"The first ids of the cases and of the outcomes are {examples}."
        )
        others = [index for index in apart.table.headings if index not in apart.roles]
        problems.ask(
            "poor_join",
            place,
            message,
            "outcomes_id_column",
            list(map(apart.table.name_of, others)),
            "Or check that both are of the same period.",
        )
    elif len(strays):
        first = apart.table.cell(their_ids, strays["row"][0])
        message = (
            f"{len(strays):,} of the outcomes in {place} belong to no case, and were not used. The first is in {first}."
        )
        problems.add("warning", "outcomes_without_case", first, message, "Check that the cases are complete.")
    return outcomes, Join(place, matched, len(outcomes) - matched, len(strays))
