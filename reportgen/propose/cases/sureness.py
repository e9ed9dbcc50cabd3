"""How sure it is that a column holds the probabilities, by its heading and its first values."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from reportgen.model.settings import is_formula, is_none
from reportgen.plan.pins import columns_in
from reportgen.propose.cases.header import Header, number_in
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary

_FEW_ROWS = 3
_SOME_ROWS = 5
_MANY_ROWS = 15
_LONGEST_HEADING = 16
_P_NOTATION = re.compile(r"(?i)^\s*\.?(?:p̂|pr?\s*[(\[_]|p\s*\d?\s*(?:\(%\)|%)?$|p[ .-]\w{2})|[ _]p$|\(p\)")
_BEFORE_THE_EVENT = re.compile(r"(?i)\b(?:of|that|to|de|für)\b|[(\[]")


class Sureness(IntEnum):
    NO = 0
    UNNAMED = 1  # numbers from 0 to 1 under a heading that does not say so
    MISFIT = 2  # the heading fits, but not the values
    SCORE = 3
    PLAIN = 4
    CHOSEN = 5


def names_probability(text: str, words: Vocabulary) -> bool:
    return words.has(text, "probability") or bool(_P_NOTATION.search(text))


def rate_columns(header: Header) -> dict[int, Sureness]:
    settings = header.context.settings
    if is_none(settings.probability_column):
        return dict.fromkeys(header.columns, Sureness.NO)
    is_summary = _is_summary(header)
    names = [
        each for name in settings.probability_column for each in (columns_in(name) if is_formula(name) else [name])
    ]
    # A letter names a column of every table, the costs included.
    chosen = {
        column
        for name in names
        if not (is_summary and len(name) < 3 and name.isupper())
        for column in header.labels.named(name)
    }
    rated = {column: _rate(header, column, is_summary) for column in header.columns}
    if chosen:
        return rated | dict.fromkeys(chosen, Sureness.CHOSEN)
    scored = [column for column, each in rated.items() if each > Sureness.NO]
    is_other_table = _weighs_scenarios(header, scored) or _is_workings(header) or _is_calibration(header)
    is_other_table &= header.last_row is None
    return dict.fromkeys(rated, Sureness.NO) if is_other_table else rated


def _rate(header: Header, column: int, is_summary: bool) -> Sureness:
    words, heading = header.context.words, header.headings[column]
    if column in header.ignored or len(heading.split()) > _LONGEST_HEADING:
        return Sureness.NO
    is_plain = words.has(heading, "probability") or any(
        _P_NOTATION.search(each) for each in header.labels.parts(column)
    )
    # In "probability of high cost", what follows "of" is the event and says nothing against it.
    head = _BEFORE_THE_EVENT.split(heading, maxsplit=1)[0]
    about = head if words.has(head, "probability", "score") or _P_NOTATION.search(heading) else heading
    if words.has(about, "threshold", "statistic") or (is_summary and not is_plain):
        return Sureness.NO
    cells = header.sample(column)
    numbers = [number for cell in cells if (number := number_in(cell)) is not None]
    fits = _fits(numbers, 100 if words.says_percent(heading) else 1)
    is_money = mark_of(about, words) in MONEY and (not fits or words.has(about, "derived", "amount"))
    if is_money or words.has(about, "not_probability"):
        return Sureness.UNNAMED if fits and is_plain and len(numbers) >= _SOME_ROWS else Sureness.NO
    holds_values = 2 * sum(cell.is_value for cell in cells) >= len(cells) > 0
    is_a_class = heading == "p" and not fits and header.depth < _FEW_ROWS  # as in a grid of p and n
    if is_plain and holds_values and not is_a_class:
        return Sureness.PLAIN
    if is_plain:
        return Sureness.MISFIT if header.depth >= _FEW_ROWS else Sureness.NO
    if not holds_values:
        return Sureness.NO
    if words.has(heading, "score") and not words.has(words.without(heading, "percent"), "rate"):
        return _rate_score(heading, numbers, fits, words)
    return _rate_unnamed(header, column, len(numbers)) if fits else Sureness.NO


def _fits(numbers: Sequence[float], top: int) -> bool:
    inside = sum(0 <= number <= top for number in numbers)
    return inside >= 0.8 * len(numbers) and any(number not in (0, 1) for number in numbers)


def _rate_score(heading: str, numbers: Sequence[float], fits: bool, words: Vocabulary) -> Sureness:
    if fits:
        return Sureness.SCORE if len(numbers) >= _FEW_ROWS - words.only(heading, "score") else Sureness.NO
    is_a_scale = len(set(numbers)) > 2 and len(numbers) >= _SOME_ROWS
    return Sureness.MISFIT if is_a_scale and words.class_of(heading) is None else Sureness.NO


def _rate_unnamed(header: Header, column: int, rows: int) -> Sureness:
    words, heading = header.context.words, header.headings[column]
    others = [text for other, text in header.headings.items() if other != column]
    if words.outcome(heading) is not None or rows < _FEW_ROWS:
        return Sureness.NO
    is_bare_event = words.sides(heading) and len(words.without(heading, "percent").split()) == 1
    if is_bare_event and any(words.relation(heading, other) > 0 for other in others):
        return Sureness.SCORE  # "Churn %" beside "Churned"
    if not words.has(heading, "rate", "id", "fact", "amount") and mark_of(heading, words) is None:
        return Sureness.UNNAMED
    lists_cases = rows >= _MANY_ROWS or any(words.has(other, "id", "actual", "outcome") for other in others)
    return Sureness.UNNAMED if lists_cases and rows >= _SOME_ROWS and not _is_metric(heading, words) else Sureness.NO


def _is_metric(heading: str, words: Vocabulary) -> bool:
    return words.has(heading, "metric", "id") or mark_of(heading, words) in MONEY


def _is_summary(header: Header) -> bool:
    """A table of costs, counts or rates, with a row for each outcome, model or cut-off."""
    words = header.context.words
    # Running counts beside the cases are the analyst's working, and have a probability beside them.
    has_scores = header.depth >= _MANY_ROWS and any(
        words.only(text, "probability", "score", "predicted") for text in header.headings.values()
    )
    texts = [] if has_scores else header.headings.values()
    outcomes = sum(words.outcome(text) is not None and not mark_of(text, words) for text in texts)
    first = header.columns[0]
    labels = [cell.text for column in (first - 1, first) for cell in header.sample(column)[:8] if cell.is_label]
    named = sum(words.outcome(text) is not None or words.starts_with(text, "actual", "predicted") for text in labels)
    return outcomes > 2 or (named > 1 and header.depth < _MANY_ROWS + _SOME_ROWS)


def _weighs_scenarios(header: Header, scored: Sequence[int]) -> bool:
    """A table of costs in which each scenario has a probability, and these add up to 1."""
    words, headings = header.context.words, header.headings.values()
    if sum(words.outcome(heading) is not None for heading in headings) < 2:
        return False
    adds_up = all(abs(sum(cell.number for cell in header.sample(column)) - 1) < 1e-6 for column in scored)
    return adds_up and (header.sheet.turned or words.has(" ".join(headings), "scenario"))


def _is_workings(header: Header) -> bool:
    """Expected costs worked out at even steps of p, as for a chart."""
    numbers = [cell.number for cell in header.sample(header.columns[0])]
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    if len(numbers) < _SOME_ROWS or len(steps) > 1 or not 0 < min(steps) < 1 or len(header.columns) == 1:
        return False
    return numbers[0] == 0 or any(header.context.words.has(text, "derived") for text in header.headings.values())


def _is_calibration(header: Header) -> bool:
    """A row for each decile or band of the probabilities, with the rate observed in it."""
    words, headings = header.context.words, list(header.headings.values())
    has_rate = any(words.has(text, "actual") and words.has(text, "rate") for text in headings)
    return has_rate and words.has(headings[0], "not_probability")
