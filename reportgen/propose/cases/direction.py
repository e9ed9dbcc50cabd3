"""Whose probability a column holds: the event's, its opposite's, or the predicted label's."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.model.finding import Option
from reportgen.model.problems import quote
from reportgen.propose.cases.sample import Sample
from reportgen.propose.setting_sources import labelled_cells
from reportgen.propose.tables.sides import denies
from reportgen.propose.vocabulary import Vocabulary, without_legend

_FEWEST_OF_A_LABEL = 3
_HIGH_OR_LOW = re.compile(r"(?i)\b(?:(high|higher|bigger|larger|höher)|low|lower|smaller)\b|\b(1|100) ?=|\b0 ?=")


def ask_whose(
    sample: Sample, index: int, why: str, likeliest: str, event_values: Mapping[str, str] | None = None
) -> None:
    """`event_values` are other readings of the outcomes that would settle it, by their labels."""
    heading, place = sample.heading(index), sample.table.columns[index].place
    options = [
        Option("The higher it is, the likelier the event", {"probability_of": "event"}),
        Option("The higher it is, the less likely the event", {"probability_of": "opposite"}),
        Option("It is how sure the model is of its own prediction", {"probability_of": "prediction"}),
    ]
    options.sort(key=lambda option: option.settings["probability_of"] != likeliest)
    offered = options if likeliest == "prediction" else options[:2]
    offered[1:1] = [Option(label, {"event_value": value}) for label, value in (event_values or {}).items()]
    message = f"Which way does {quote(heading)} at {place} run? {why}"
    sample.problems.ask("probability_of_unclear", place, message, "probability_of", offered)


def label_beside_confidence(sample: Sample, index: int, predicted: int | None) -> int | None:
    """A score that is never below a half, for either label, is the score of that label."""
    words, scores = sample.words, sample[index].numbers
    if not np.nanmin(scores, initial=1) >= 0.5 or np.nanmax(scores, initial=0) > 1:
        return None
    labelled = [
        each
        for each in sample.free
        if words.is_just(sample.heading(each), "outcome") and "label" in sample.heading(each).casefold()
    ]
    has_other_outcome = sum(bool(sample[each].two) for each in sample.free) > 1 or sample.context.is_stated(
        "outcome_column"
    )
    column = predicted if predicted is not None else next(iter(labelled), None) if has_other_outcome else None
    if column is None or words.has(sample.heading(index), "confidence"):
        return column
    values = sample[column].values
    has_both = values is not None and len(values) == 2 and min(values.values()) >= _FEWEST_OF_A_LABEL
    return column if has_both and not sample[column].fit(scores).is_cut else None


def whose(
    sample: Sample, index: int, event: str | None, outcome_headings: Sequence[str], miss_label: str
) -> str | None:
    """By the words alone. None where it had to be asked."""
    words, heading, context = sample.words, sample.heading(index), sample.context
    if sample.roles.get(index) == "paired":
        return "event"
    if event and (relation := words.relation(heading, event)):
        return "event" if relation > 0 else "opposite"
    if context.is_stated("probability_column") and not context.is_carried("probability_column"):
        return "event"
    if _ends_in_no(heading, words):
        return "opposite"
    relation = sum(words.relation(heading, each) for each in outcome_headings)
    sides, missed = words.sides(heading), words.sides(words.without(miss_label, "negation", "no"))
    is_of_the_good_side = any(side < 0 < missed.get(topic, 0) for topic, side in sides.items())
    is_denial = (denies(heading, words) or relation < 0) and relation <= 0 and sum(sides.values()) <= 0
    if is_of_the_good_side or is_denial:
        ask_whose(sample, index, "Its heading seems to name the opposite of the event.", "opposite")
        return None
    return "event"


def _ends_in_no(heading: str, words: Vocabulary) -> bool:
    """`P(no)` and `P_BAD0` do; `Model 0` and `PD month 0` are only numbered."""
    last_words = words.without(without_legend(heading), "probability", "score", "rate").split()[-2:]
    is_numbered = words.has(" ".join(last_words), "model", "fact", "version") or last_words[:1] == ["t"]
    return bool(last_words) and words.is_just(last_words[-1], "no") and not is_numbered


def remark_on_direction(sample: Sample, index: int) -> str | None:
    """A heading or a note that says, or wonders whether, a high score is a good one."""
    words, heading = sample.words, sample.heading(index)
    names_its_event = words.has(heading, "probability") and bool(words.subject(heading.split("(")[0]))
    notes = (label for label, *_ in labelled_cells(sample.context.main.sheets) if not names_its_event)
    about_scores = (
        f"{each.place} says {quote(each.text)}."
        for each in notes
        if words.has(each.text, "score", "probability")
        and (_says_high_is_good(each.text, words) or words.has(each.text, "doubt"))
    )
    return (
        "Its heading says that a high one is good." if _says_high_is_good(heading, words) else next(about_scores, None)
    )


def _says_high_is_good(text: str, words: Vocabulary) -> bool:
    for found in _HIGH_OR_LOW.finditer(text):
        said = " ".join(re.split(r"[,;.)]", text[found.end() :])[0].split()[:5])
        if words.has(said, "reassuring" if found[1] or found[2] else "alarming"):
            return True
    return False
