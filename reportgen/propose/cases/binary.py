"""A column of two classes, however they are spelled, as 1 for the event and 0 for its opposite."""

from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.study import UNKNOWN, Ints
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import categories, report_unusable
from reportgen.propose.tables.sides import by_class, by_known_event, by_negation, first_of, pick
from reportgen.propose.vocabulary import Vocabulary, normalise

# Texts that name the event (1) or its opposite (−1).
Witnesses = Sequence[tuple[str, int]]
MAX_SPELLINGS = 40
_UNREADABLE = -2


def _is_blank(value: str) -> bool:
    return value.strip() in ("", "-", "–", "—")


def is_unknown(value: str, words: Vocabulary) -> bool:
    return _is_blank(value) or not normalise(value) or words.is_just(value, "unknown")


def are_ticks(values: Iterable[str]) -> bool:
    """An x says yes where the other cells are blank. Beside another mark it may as well say no."""
    return {normalise(value) for value in values} == {"x"}


def flag_of(value: str, words: Vocabulary) -> bool | None:
    """Yes or no in any of their usual spellings."""
    value = value.strip().removesuffix(".0").removesuffix(",0")
    if value == "-1":
        return False
    return True if words.is_just(value, "yes") else False if words.is_just(value, "no") else None


def binary(table: CaseTable, index: int, witnesses: Witnesses, report: bool = True, blank: int = UNKNOWN) -> Ints:
    """1 for the event, 0 for its opposite, `blank` for a blank and UNKNOWN for anything else."""
    column, words, problems = table.columns[index], table.context.words, table.context.problems
    names, codes = categories(column)
    is_broken = column.kinds >= Kind.ERROR
    sizes = np.bincount(codes[~is_broken], minlength=len(names))
    common = [code for code in np.argsort(-sizes, kind="stable")[:MAX_SPELLINGS].tolist() if sizes[code]]
    known = [names[code] for code in common if not is_unknown(names[code], words)]
    meanings = _meanings(known, table, index, witnesses)
    lookup = np.full(len(names), _UNREADABLE, np.int8)
    for code in common:
        name = names[code]
        if _is_blank(name):
            lookup[code] = blank if known else UNKNOWN  # An empty column is one whose outcomes are yet to come.
        else:
            lookup[code] = UNKNOWN if is_unknown(name, words) else (meanings or {}).get(_spelling(name), _UNREADABLE)
    outcomes = np.where(is_broken, _UNREADABLE, lookup[codes]).astype(np.int8)
    if report:
        report_unusable(table, index, is_broken, "an outcome")
        if meanings is None:
            message = f"Nothing says which value of {quote(column.heading)} at {column.place} means the event."
            problems.ask("event_value_unclear", column.place, message, "event_value", known)
        elif len(bad := np.flatnonzero((outcomes == _UNREADABLE) & ~is_broken)):
            complaint = (
                f"holds {quote(column.text_at(bad[0]))}, which says neither that the event happened nor that it did not"
            )
            table.reject(
                index, bad, "bad_outcome", complaint, "Type yes or no, or leave the cell blank if it is not known."
            )
        if vague := [names[code] for code in common if names[code] and lookup[code] == UNKNOWN]:
            message = (
                f"Outcomes of {listing([quote(each) for each in vague])} in {column.place} were taken as not known."
            )
            problems.add("note", "unknown_outcomes", column.place, message)
    return np.maximum(outcomes, UNKNOWN)


def _spelling(value: str) -> str:
    return ("-" if value.startswith("-") else "") + normalise(value)


def _meanings(values: Sequence[str], table: CaseTable, index: int, witnesses: Witnesses) -> dict[str, int] | None:
    """By spelling. `values` come most common first. None where it cannot be told which is the event."""
    words, heading, setting = table.context.words, table.heading(index), table.context.settings.event_value
    spelled = {_spelling(value): value for value in values}
    flags = _flags(spelled, words)
    if setting and flags and (flag := flag_of(setting, words)) is not None:
        return {spelling: int(each == flag) for spelling, each in flags.items()}
    if setting:
        is_usable = _spelling(setting) in spelled or len(spelled) < 2
        return {each: int(each == _spelling(setting)) for each in spelled} if is_usable else None

    def agreement(label: str) -> int:
        return next((sign * relation for text, sign in witnesses if (relation := words.relation(text, label))), 0)

    is_reversed = agreement(heading) < 0
    if flags or not values:
        if is_reversed:
            message = f"{quote(heading)} is the opposite of the event, so a no there counts as the event."
            table.context.problems.add("note", "outcome_reversed", table.columns[index].place, message)
        return {spelling: int(flag != is_reversed) for spelling, flag in flags.items()}
    two = list(spelled.values())[:2]
    if len(two) == 1:
        side = agreement(heading if are_ticks(two) else two[0])
        return {_spelling(two[0]): int(side > 0)} if side else None
    event_is_unnamed = not any(words.subject(text) for text, _ in witnesses)
    event = first_of(
        pick(two, agreement),
        by_class(two, words),
        None if is_reversed else pick(two, lambda value: words.relation(heading, value)),
        by_negation(two, words),
        by_known_event(two, words) if event_is_unnamed else None,
    )
    return None if event is None else {_spelling(two[event]): 1, _spelling(two[1 - event]): 0}


def _flags(spelled: dict[str, str], words: Vocabulary) -> dict[str, bool]:
    """What each spelling of yes or no means; nothing where the classes have names, as in `Fraud` and `No`."""
    flags = {spelling: flag for spelling, value in spelled.items() if (flag := flag_of(value, words)) is not None}
    if "-1" in flags and "0" in flags:
        del flags["-1"]
    if len(set(flags.values())) == 2 or len(flags) in (0, len(spelled)):
        return flags
    commonest, second = list(spelled)[:2]
    is_a_class = second.isdigit() or words.class_of(second) is not None or words.sides(second)
    return flags if commonest in flags and not is_a_class else {}
