"""Which column says what really happened to each case."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from reportgen.model.finding import Option
from reportgen.model.problems import listing, quote
from reportgen.model.settings import setting_line
from reportgen.model.study import Floats
from reportgen.model.text import normalise, same_stem
from reportgen.propose.cases.fit import BEYOND_CHANCE
from reportgen.propose.cases.sample import Sample, Sampled
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary, without_legend
from reportgen.sources.numbers import parse_typed

_VAGUE_HEADINGS = ("class", "label", "result", "target")
_MOST_VALUES = 8
_FEWEST_ACTED_ON = 20


class Claim(IntEnum):
    """How strongly a column's words claim that it is the outcome."""

    NONE = 0
    HEADING_ONLY = 1  # headed as the outcome, but with more than two values
    AN_EVENT = 2  # speaks of some event, and nothing says which is meant
    RELATED = 3
    ACTUAL_OTHER = 4  # "Actual" of something that is not known to be the event
    THE_EVENT = 5
    PLAIN = 6


def possible_outcomes(sample: Sample, scored: Sequence[int], subjects: Sequence[str]) -> list[int]:
    """Columns of few values that are neither forecasts, history, what was done, nor worked out from the scores."""
    few_valued = [index for index in sample.free if index not in scored and sample[index].values is not None]
    return [
        index
        for index in few_valued
        if not _is_ruled_out(sample[index], _own_heading(sample, index), subjects)
        and not sample.rests_on(index, scored)
    ]


def _own_heading(sample: Sample, index: int) -> str:
    """A group called "Model" may be stretched over the outcome."""
    heading = sample.heading(index)
    return heading if heading in sample.table.parts[0].headings.parts(index) else sample.words.without(heading, "model")


def likeliest_outcomes(sample: Sample, columns: Sequence[int], scores: Floats, subjects: Sequence[str]) -> list[int]:
    """By their words, and by the scores where the words are weak or tie."""
    claims = {index: _claim(sample[index], _own_heading(sample, index), subjects) for index in columns}
    fits = {index: sample[index].best_fit(scores) for index in columns}
    claims = {index: claim for index, claim in claims.items() if claim >= Claim.THE_EVENT or not fits[index].is_cut}
    # A vague heading is not enough for a column that plainly has nothing to do with the scores.
    claims = {
        index: Claim.NONE if claim <= Claim.RELATED and fits[index].is_unrelated else claim
        for index, claim in claims.items()
    }
    forecast = [index for index in claims if fits[index].is_forecast]
    best = max(claims.values(), default=Claim.NONE)
    named = [index for index, claim in claims.items() if claim == best > Claim.NONE]
    if agreed := [index for index in named if index in forecast]:
        return agreed
    return named + forecast if best < Claim.THE_EVENT and len(named) < 2 else named


def choose_outcome(sample: Sample, scored: Sequence[int], scores: Floats, subjects: Sequence[str]) -> int | None:
    """None where there is none, or where it had to be asked."""
    columns = possible_outcomes(sample, scored, subjects)
    found = likeliest_outcomes(sample, columns, scores, subjects)
    distinct = [
        index
        for index in found
        if not any(_are_twins(sample[index], sample[other]) for other in found if other < index)
    ]
    # An input of the model goes with its scores too, and stands before them.
    is_sure = len(distinct) == 1 and (
        distinct[0] > max(scored, default=-1)
        or _claim(sample[distinct[0]], _own_heading(sample, distinct[0]), subjects)
    )
    if is_sure:
        return distinct[0]
    fits = {index: sample[index].best_fit(scores) for index in columns}
    after_scores = [index for index in columns if index > max(scored, default=-1)]
    doubtful = distinct or [index for index in after_scores if fits[index].follows or fits[index].may_be_forecast]
    if len(doubtful) == 1 and sample.words.has(sample.heading(doubtful[0]), "established"):
        return doubtful[0]
    if doubtful:
        ranked = sorted(doubtful, key=lambda index: -fits[index].separation)
        headings = listing([quote(sample.heading(index)) for index in ranked], "or")
        none = Option("None does: the outcomes are not known", {"outcome_column": "none"})
        sample.ask("outcome_unclear", f"Does {headings} say what really happened?", "outcome_column", ranked, none)
    return None


def note_unused_flags(sample: Sample, scored: Sequence[int]) -> None:
    flags = [index for index in possible_outcomes(sample, scored, ()) if sample[index].two and sample[index].are_flags]
    if flags:
        column = sample.table.columns[flags[0]]
        message = (
            f"No column was taken as the outcome. {quote(column.heading)} has two values, "
            "but does not follow the scores."
        )
        fix = f"If it says what really happened, {setting_line('outcome_column', sample.table.name_of(flags[0]))}."
        sample.problems.add("warning", "no_outcome_column", column.place, message, fix)


def _are_twins(one: Sampled, other: Sampled) -> bool:
    """The same outcomes in other words."""
    pairs = np.unique(np.column_stack([one.categories.codes, other.categories.codes]), axis=0)
    return len(pairs) == len(one.categories.names) == len(other.categories.names)


def _claim(column: Sampled, heading: str, subjects: Sequence[str]) -> Claim:
    words, values = column.words, list(column.values or ())
    is_bare = any(words.only(without_legend(heading), each, "outcome", "yes", "no") for each in ("actual", "outcome"))
    is_vague = normalise(heading) in _VAGUE_HEADINGS
    if (
        len(set(map(normalise, values))) > 2
        and not column.are_flags
        and not (column.two and words.has(heading, "actual", "outcome", "state"))
    ):
        is_headed = is_bare and (not is_vague or normalise(heading) == "result")
        names_results = any(words.outcome(value) is not None for value in values)
        return Claim.HEADING_ONLY if is_headed and len(values) < _MOST_VALUES and not names_results else Claim.NONE
    events = {words.without(subject, "probability", "percent", "filler") for subject in subjects} - {""}
    is_about_event = words.without(heading, "filler") in events or any(
        words.relation(heading, each) for each in subjects
    )
    values_name_event = any(words.relation(value, subject) for value in values[:2] for subject in subjects)
    is_money = mark_of(heading, words) in MONEY and not is_about_event
    are_amounts = not column.are_flags and all(map(parse_typed, values)) and set(values) != {"1", "2"}
    if are_amounts and (is_money or not is_bare):
        return Claim.NONE
    is_established = words.has(heading, "established") and (is_bare or is_about_event)
    is_actual = _says_actual(heading, words) or is_established
    if is_bare and not (is_vague or is_actual or column.are_flags or values_name_event):
        return Claim.ACTUAL_OTHER  # "Event" may be a concert.
    if (is_bare and not is_vague) or (is_actual and (is_about_event or values_name_event)):
        return Claim.PLAIN
    are_marks = column.are_flags or set(map(normalise, values)) == {"x"}
    if values_name_event or (is_about_event and are_marks and _says_no_more(heading, subjects, words)):
        return Claim.THE_EVENT
    if is_actual:
        return Claim.ACTUAL_OTHER
    is_related = column.are_flags and (is_about_event or words.has(heading, "outcome"))
    if is_related or (is_bare and normalise(heading) != "class"):
        return Claim.RELATED
    are_opposites = len(values) == 2 and not column.are_flags and words.relation(*values) == -1
    names_an_event = bool(words.sides(heading)) or are_opposites
    return Claim.AN_EVENT if names_an_event and not any(map(words.subject, subjects)) else Claim.NONE


def _says_actual(heading: str, words: Vocabulary) -> bool:
    return words.has(words.without(heading, "established"), "actual")


def _is_ruled_out(column: Sampled, heading: str, subjects: Sequence[str]) -> bool:
    words = column.words
    if mark_of(heading, words) in MONEY and len(column.values or ()) == 1 and not words.has(heading, "costly_event"):
        return True
    if words.has(heading, "threshold") or normalise(heading) == "positive class":
        return True
    if _says_actual(heading, words):
        return False
    is_forecast = words.has(heading, "predicted", "score", "probability") or normalise(heading).startswith("i ")
    # What was done is a yes or a no. A check whose values have names says what it found.
    is_done = words.has(heading, "intervention") and column.are_flags
    is_intervention = is_done and not words.has(heading, "outcome", "established")
    return (
        is_forecast
        or (is_intervention and not _says_no_more(heading, subjects, words))
        or words.has(heading, "earlier")
    )


def _says_no_more(heading: str, subjects: Sequence[str], words: Vocabulary) -> bool:
    """Whether one of the subjects has every word of the heading."""
    return any(
        all(any(same_stem(own, word) for word in words.subject(subject)) for own in words.subject(heading))
        for subject in subjects
    )


def ask_about_action_taken(sample: Sample, scored: Sequence[int], p: Floats, events: np.ndarray) -> None:
    """A column of who was acted on matters where those cases had fewer events, or more, than the others' fit allows."""
    context = sample.context
    index = sample.chosen("action_taken_column") if context.is_stated("action_taken_column") else None
    if context.is_stated("acting_changes_outcome") or (context.is_stated("action_taken_column") and index is None):
        return
    marked = (each for each in sample.free if each not in scored and _marks_changed_cases(sample, each, p, events))
    if index is None and (index := next(marked, None)) is None:
        return
    name, heading = sample.table.name_of(index), quote(sample.heading(index))
    options = [
        Option(
            "It shows who was acted on, and the action can change the outcome",
            {"action_taken_column": name, "acting_changes_outcome": True},
        ),
        Option("The action does not change whether the event happens", {"acting_changes_outcome": False}),
    ]
    message = f"{heading} seems to show who was acted on. Can acting prevent the event, or bring it about?"
    sample.problems.ask(
        "action_effect_unclear", sample.table.heading_place(index), message, "acting_changes_outcome", options
    )


def _marks_changed_cases(sample: Sample, index: int, p: Floats, events: np.ndarray) -> bool:
    column = sample[index]
    if not column.two or not column.are_flags or sample.rests_on(index, sample.roles):
        return False
    if not (sample.words.has(column.heading, "intervention", "predicted_hint") or column.fit(p).is_cut):
        return False
    acted, known = column.classes({"yes": 1, "no": 0}), (events >= 0) & ~np.isnan(p)

    def gap(among: np.ndarray) -> float:
        spread = (p[among] * (1 - p[among])).sum() ** 0.5
        return (
            float(abs(events[among].sum() - p[among].sum()) / spread)
            if spread and among.sum() >= _FEWEST_ACTED_ON
            else 0.0
        )

    return gap(known & (acted == 1)) > BEYOND_CHANCE > gap(known & (acted == 0))
