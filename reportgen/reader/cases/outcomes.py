"""What really happened to each case."""

from collections.abc import Sequence

import numpy as np

from reportgen.model.column import Column, Kind
from reportgen.model.study import UNKNOWN, Ints
from reportgen.reader.cases.table import CaseTable
from reportgen.reader.cases.values import categories, report_unusable, sampled_values
from reportgen.reader.problems import listing, quote, setting_line
from reportgen.reader.tables.marks import MONEY, mark_of
from reportgen.reader.tables.sides import by_class, by_known_event, by_negation, first_of, pick
from reportgen.reader.vocabulary import Vocabulary, normalise

Witnesses = Sequence[tuple[str, int]]
_MAX_SPELLINGS = 40
_UNREADABLE = -2


def _is_unknown(value: str, words: Vocabulary) -> bool:
    return not normalise(value) or value.strip() in ("-", "–", "—") or words.is_just(value, "unknown")


def _flag(value: str, words: Vocabulary) -> bool | None:
    """Yes or no in any of their usual spellings."""
    value = value.strip().removesuffix(".0").removesuffix(",0")
    if value == "-1":
        return False
    return True if words.is_just(value, "yes") else False if words.is_just(value, "no") else None


def looks_binary(column: Column, words: Vocabulary) -> bool:
    """Two values, or mostly yes and no."""
    sample = column.take(np.flatnonzero(column.kinds)[:300])
    if np.isin(sample.kinds, (Kind.DATE,)).any() or len(names := (found := categories(sample))[0]) > _MAX_SPELLINGS:
        return False
    known = np.array([not _is_unknown(name, words) for name in names], bool)
    flags = np.array([_flag(name, words) is not None for name in names], bool)
    spellings = {normalise(name) for name, is_known in zip(names, known, strict=True) if is_known}
    return len(spellings) <= 2 or flags[found[1]].sum() >= 0.7 * known[found[1]].sum()


def candidates(table: CaseTable, subjects: Sequence[str]) -> list[int]:
    """The columns that could be the outcome; of those, only the ones with the best claim."""
    words = table.context.words

    def claim(index: int) -> int:
        heading, column = table.heading(index), table.columns[index]
        is_actual = words.has(heading, "actual")
        is_forecast = words.has(heading, "predicted", "score", "probability") or normalise(heading).startswith("i ")
        if (is_forecast and not is_actual) or words.has(heading, "threshold") or normalise(heading) == "positive class":
            return 0
        is_about_event = any(words.relation(heading, subject) for subject in subjects)
        if words.has(heading, "earlier") and not is_actual:
            return 0
        is_bare = words.only(heading, "actual", "outcome", "yes", "no") or words.only(heading, "outcome", "yes", "no")
        if not looks_binary(column, words):
            is_wordy = len(sampled_values(column)) < 8 and normalise(heading) not in (
                "class",
                "label",
                "event",
                "target",
            )
            is_wordy &= not any(words.outcome(each) is not None for each in sampled_values(column)[:8])
            return 1 if is_bare and is_wordy else 0
        values = [each for each in sampled_values(column) if not _is_unknown(each, words)]
        are_flags = all(_flag(each, words) is not None for each in values[:1])
        in_values = any(words.relation(each, subject) for each in values[:2] for subject in subjects)
        if mark_of(heading, words) in MONEY and not is_about_event and not are_flags:
            return 0
        if is_actual or (is_bare and normalise(heading) not in ("class", "label", "result", "target")):
            return 5
        if (is_about_event and (are_flags or in_values)) or in_values:
            exactly = any(
                set(map(_stem, words.subject(heading))) <= set(map(_stem, words.subject(each))) for each in subjects
            )
            return 4 if exactly or in_values else 3
        if words.has(heading, "outcome") and (are_flags or is_bare and normalise(heading) != "class"):
            return 3
        speaks_of_event = words.sides(heading) or (len(values) == 2 and words.relation(*values) == -1 and not are_flags)
        return 2 if speaks_of_event and not any(map(words.subject, subjects)) else 0

    claims = {index: claim(index) for index in table.free if index not in table.scored}
    best = max(claims.values(), default=0)
    return [index for index, each in claims.items() if each == best > 0]


def _stem(word: str) -> str:
    return word[:4]


def read_outcomes(table: CaseTable, found: Sequence[int], witnesses: Witnesses) -> Ints:
    words = table.context.words
    chosen = table.chosen_by("outcome_column")
    columns = [index for index in found if index in table.free] if chosen is None else chosen
    readings = [binary(table, index, witnesses, report=len(columns) == 1) for index in columns]
    if any(not np.array_equal(each, readings[0]) for each in readings):
        headings = listing([quote(table.heading(index)) for index in columns], "or")
        table.ask(
            "outcome_unclear", f"Which column says what really happened: {headings}?", "outcome_column", columns, "none"
        )
    if columns:
        table.roles[columns[0]] = "outcome"
        return readings[0] if len(columns) == 1 else binary(table, columns[0], witnesses)
    for index in table.free if chosen is None else ():
        column = table.columns[index]
        values = sampled_values(column)
        if (
            values
            and all(_flag(each, words) is not None for each in values[:5])
            and not words.has(column.heading, "predicted")
        ):
            message = (
                f"No column was taken as the outcome. {quote(column.heading)} holds yes and no, but may be anything."
            )
            fix = f"If it says what really happened, {setting_line('outcome_column', table.header.choice(index))}."
            table.context.problems.add("warning", "no_outcome_column", column.place, message, fix)
            break
    return np.full(len(table.body.rows), UNKNOWN, np.int8)


def binary(table: CaseTable, index: int, witnesses: Witnesses, report: bool = True) -> Ints:
    """1 for the event, 0 for its opposite and UNKNOWN for anything else."""
    column, words, problems = table.columns[index], table.context.words, table.context.problems
    names, codes = categories(column)
    is_broken = column.kinds >= Kind.ERROR
    sizes = np.bincount(codes[~is_broken], minlength=len(names))
    common = [code for code in np.argsort(-sizes, kind="stable")[:_MAX_SPELLINGS].tolist() if sizes[code]]
    known = [names[code] for code in common if not _is_unknown(names[code], words)]
    meanings = _meanings(known, table, index, witnesses)
    lookup = np.full(len(names), _UNREADABLE, np.int8)
    for code in common:
        name = names[code]
        lookup[code] = UNKNOWN if _is_unknown(name, words) else (meanings or {}).get(_spelling(name), _UNREADABLE)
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
        if vague := [names[code] for code in common if names[code] and _is_unknown(names[code], words)]:
            message = (
                f"Outcomes of {listing([quote(each) for each in vague])} in {column.place} were taken as not known."
            )
            problems.add("note", "unknown_outcomes", column.place, message)
    return np.maximum(outcomes, UNKNOWN)


def _spelling(value: str) -> str:
    return ("-" if value.startswith("-") else "") + normalise(value)


def _meanings(values: Sequence[str], table: CaseTable, index: int, witnesses: Witnesses) -> dict[str, int] | None:
    """`values` come most common first. None where it cannot be told which is the event."""
    words, heading = table.context.words, table.heading(index)
    flags = {_spelling(value): flag for value in values if (flag := _flag(value, words)) is not None}
    if "-1" in flags and "0" in flags:
        del flags["-1"]
    two = list({_spelling(value): value for value in values}.values())[:2]
    are_flags = bool(flags) and (
        len(set(flags.values())) == 2
        or len(flags) >= len({*map(_spelling, values)})
        or (
            len(values) > 1
            and _spelling(two[0]) in flags
            and not two[1].isdigit()
            and words.class_of(two[1]) is None
            and not words.sides(two[1])
        )
    )
    if setting := table.context.settings.event_value:
        if are_flags and (flag := _flag(setting, words)) is not None:
            return {spelling: int(each == flag) for spelling, each in flags.items()}
        spellings = {*map(_spelling, values)}
        return (
            {each: int(each == _spelling(setting)) for each in spellings}
            if _spelling(setting) in spellings or len(spellings) < 2
            else None
        )

    def agreement(label: str) -> int:
        return next((sign * relation for text, sign in witnesses if (relation := words.relation(text, label))), 0)

    if are_flags or not values:
        if agreement(heading) < 0:
            message = f"{quote(heading)} is the opposite of the event, so a no there counts as the event."
            table.context.problems.add("note", "outcome_reversed", table.columns[index].place, message)
        return {spelling: int(flag != (agreement(heading) < 0)) for spelling, flag in flags.items()}
    if len(two) == 1:
        return {_spelling(two[0]): int(side > 0)} if (side := agreement(two[0])) else None
    is_generic = not any(words.subject(text) for text, _ in witnesses)
    event = first_of(
        by_class(two, words),
        pick(two, agreement),
        None if agreement(heading) < 0 else pick(two, lambda value: words.relation(heading, value)),
        by_negation(two, words),
        by_known_event(two, words) if is_generic else None,
    )
    return None if event is None else {_spelling(two[event]): 1, _spelling(two[1 - event]): 0}
