"""Which column says what really happened to each case."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from reportgen.model.column import Column, Kind
from reportgen.model.problems import listing, quote
from reportgen.model.settings import setting_line
from reportgen.model.study import UNKNOWN, Floats, Ints, Scores
from reportgen.propose.cases.binary import MAX_SPELLINGS, Witnesses, are_ticks, binary, flag_of, is_unknown
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import categories, parse
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary, normalise, without_legend
from reportgen.sources.numbers import parse_typed

_SAMPLE = 300
_FEWEST_OF_A_CLASS = 5
_STANDARD_ERRORS = 3
_BLANK_AS = {"unknown": UNKNOWN, "no event": 0, "event": 1}
_VAGUE_HEADINGS = ("class", "label", "result", "target")


def looks_binary(column: Column, words: Vocabulary) -> bool:
    """Two values, or mostly yes and no."""
    values = _known_values(column, words)
    return values is not None and (len({normalise(value) for value in values}) <= 2 or _are_mostly_flags(values, words))


def _known_values(column: Column, words: Vocabulary) -> Counter[str] | None:
    """How often each value stands in the first cells. None for a column of dates or of many different values."""
    sample = column.take(np.flatnonzero(column.kinds)[:_SAMPLE])
    if (sample.kinds == Kind.DATE).any():
        return None
    names, codes = categories(sample)
    if len(names) > MAX_SPELLINGS:
        return None
    seen = Counter(names[code] for code in codes.tolist())
    return Counter({value: times for value, times in seen.items() if not is_unknown(value, words)})


def _are_mostly_flags(values: Counter[str], words: Vocabulary) -> bool:
    return sum(times for value, times in values.items() if flag_of(value, words) is not None) >= 0.7 * values.total()


class Claim(IntEnum):
    """How strongly a column claims to be the outcome."""

    NONE = 0
    HEADING_ONLY = 1  # headed as the outcome, but with more than two values
    AN_EVENT = 2  # speaks of some event, and nothing says which is meant
    RELATED = 3
    ACTUAL_OTHER = 4  # "Actual" of something that is not known to be the event
    THE_EVENT = 5
    PLAIN = 6


def candidates(table: CaseTable, subjects: Sequence[str]) -> list[int]:
    """The columns with the best claim to be the outcome. `subjects` are the texts that say what the event is."""
    claims = {index: _claim(table, index, subjects) for index in table.free if index not in table.scored}
    best = max(claims.values(), default=Claim.NONE)
    return [index for index, each in claims.items() if each == best > Claim.NONE]


def _claim(table: CaseTable, index: int, subjects: Sequence[str]) -> Claim:
    words, heading = table.context.words, table.heading(index)
    if heading not in table.header.parts(index):
        heading = words.without(heading, "model")  # A group called "Model" may be stretched over the outcome.
    if _is_ruled_out(heading, subjects, words) or (values := _known_values(table.columns[index], words)) is None:
        return Claim.NONE
    is_bare = any(words.only(without_legend(heading), each, "outcome", "yes", "no") for each in ("actual", "outcome"))
    is_vague = normalise(heading) in _VAGUE_HEADINGS
    are_flags = _are_mostly_flags(values, words)
    if len({normalise(value) for value in values}) > 2 and not are_flags:
        names_outcomes = any(words.outcome(value) is not None for value in values)
        is_headed = is_bare and (not is_vague or normalise(heading) == "result")
        return Claim.HEADING_ONLY if is_headed and len(values) < 8 and not names_outcomes else Claim.NONE
    events = {words.without(subject, "probability", "percent", "filler") for subject in subjects} - {""}
    is_about_event = words.without(heading, "filler") in events or any(words.relation(heading, s) for s in subjects)
    values_name_event = any(words.relation(value, subject) for value in list(values)[:2] for subject in subjects)
    is_money = mark_of(heading, words) in MONEY and not is_about_event
    if not are_flags and (is_money or not is_bare) and all(map(parse_typed, values)) and set(values) != {"1", "2"}:
        return Claim.NONE
    is_actual = _says_actual(heading, words) or (
        words.has(heading, "established") and (is_bare or is_about_event or _follows_the_scores(table, index))
    )
    if is_bare and not (is_vague or is_actual or are_flags or values_name_event):
        return Claim.ACTUAL_OTHER  # "Event" may be a concert.
    if (is_bare and not is_vague) or (is_actual and (is_about_event or values_name_event)):
        return Claim.PLAIN
    marks_the_event = is_about_event and (are_flags or are_ticks(values)) and _says_no_more(heading, subjects, words)
    if values_name_event or marks_the_event:
        return Claim.THE_EVENT
    if is_actual:
        return Claim.ACTUAL_OTHER
    if are_flags and (is_about_event or words.has(heading, "outcome")):
        return Claim.RELATED
    if is_bare and normalise(heading) != "class":
        return Claim.RELATED
    names_an_event = words.sides(heading) or (len(values) == 2 and not are_flags and words.relation(*values) == -1)
    return Claim.AN_EVENT if names_an_event and not any(map(words.subject, subjects)) else Claim.NONE


def _says_actual(heading: str, words: Vocabulary) -> bool:
    return words.has(words.without(heading, "established"), "actual")


def _is_ruled_out(heading: str, subjects: Sequence[str], words: Vocabulary) -> bool:
    """Forecasts, history, and what was done about a case."""
    if words.has(heading, "threshold") or normalise(heading) == "positive class":
        return True
    if _says_actual(heading, words):
        return False
    is_forecast = words.has(heading, "predicted", "score", "probability") or normalise(heading).startswith("i ")
    is_intervention = words.has(heading, "intervention") and not _says_no_more(heading, subjects, words)
    return is_forecast or is_intervention or words.has(heading, "earlier")


def _says_no_more(heading: str, subjects: Sequence[str], words: Vocabulary) -> bool:
    """Whether one of the subjects has every word of the heading."""

    def stems(text: str) -> set[str]:
        return {word[:4] for word in words.subject(text)}

    return any(stems(heading) <= stems(subject) for subject in subjects)


def read_outcomes(table: CaseTable, found: Sequence[int], witnesses: Witnesses) -> Ints:
    chosen = table.chosen_by("outcome_column")
    columns = [index for index in found if index in table.free] if chosen is None else chosen
    if not columns:
        if chosen is None:
            _point_out_flags(table)
        return np.full(len(table.body.rows), UNKNOWN, np.int8)
    first, *others = columns
    table.roles[first] = "outcome"
    if others:
        reading = binary(table, first, witnesses, report=False)
        if not all(np.array_equal(binary(table, other, witnesses, report=False), reading) for other in others):
            headings = listing([quote(table.heading(index)) for index in columns], "or")
            message = f"Which column says what really happened: {headings}?"
            table.ask("outcome_unclear", message, "outcome_column", columns, "none")
            return reading
    return binary(table, first, witnesses, blank=_BLANK_AS[table.context.settings.blank_outcome])


def check_reversals(table: CaseTable, models: Sequence[Scores], outcomes: Ints) -> None:
    """A column that was turned round on the strength of its heading alone must not then contradict the data."""
    problems, settings = table.context.problems, table.context.settings
    notes = [each for each in problems.findings if each.code in ("outcome_reversed", "probability_derived")]
    if not (notes and models and all(_runs_backwards(model.values, outcomes) for model in models)):
        return
    because = "But then the event is commoner where its probability is lower."
    for note in notes:
        if note.code == "outcome_reversed":
            problems.ask("event_value_unclear", note.place, f"{note.message} {because}", "event_value", ["yes", "no"])
        elif not settings.probability_of:
            problems.ask("probability_of_unclear", note.place, f"{note.message} {because}", "probability_of")


def _runs_backwards(p: Floats, outcomes: Ints) -> bool:
    yes, no = p[outcomes == 1], p[outcomes == 0]
    if min(len(yes), len(no)) < _FEWEST_OF_A_CLASS:
        return False
    return bool(no.mean() - yes.mean() > _STANDARD_ERRORS * p.std() * (1 / len(yes) + 1 / len(no)) ** 0.5)


def _point_out_flags(table: CaseTable) -> None:
    """Yes and no under a heading that says nothing. After the scores, and in step with them, that is a question."""
    words = table.context.words

    def may_be_codes(heading: str, values: Counter[str]) -> bool:
        return len(values) == 2 and "outcome" in normalise(heading).split()

    flags = [
        index
        for index in table.free
        if (values := _known_values(table.columns[index], words))
        and (all(flag_of(value, words) is not None for value in values) or may_be_codes(table.heading(index), values))
        and not words.has(table.heading(index), "predicted", "threshold")
    ]
    likely = [index for index in flags if _follows_the_scores(table, index)]
    if likely:
        headings = listing([quote(table.heading(index)) for index in likely], "or")
        table.ask("outcome_unclear", f"Does {headings} say what really happened?", "outcome_column", likely, "none")
    elif flags:
        column = table.columns[flags[0]]
        message = f"No column was taken as the outcome. {quote(column.heading)} has two values, but may be anything."
        fix = f"If it says what really happened, {setting_line('outcome_column', table.header.choice(flags[0]))}."
        table.context.problems.add("warning", "no_outcome_column", column.place, message, fix)


def _follows_the_scores(table: CaseTable, index: int) -> bool:
    """It stands after the scores, and yes comes with clearly higher ones, though less neatly than by a cut-off."""
    if index < max(table.scored) or _is_ruled_out(table.heading(index), (), table.context.words):
        return False
    flags, scores = binary(table, index, (), report=False), parse(table.columns[table.scored[-1]], None, True).values
    yes, no = scores[flags == 1], scores[flags == 0]
    if min(len(yes), len(no)) < 3 or yes.min() >= no.max():
        return False
    return bool(yes.mean() - no.mean() > scores.std() / 2)
