"""A capacity that a workbook states in everyday words: applied where it is plain, and otherwise never passed over."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from reportgen.model.column import Kind
from reportgen.model.problems import quote
from reportgen.model.settings import setting_line
from reportgen.plan.values import Stated
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.context import Context
from reportgen.propose.setting_sources import CAPACITY
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary, normalise
from reportgen.sources.view import Cell, View

_COUNT_IN_PROSE = re.compile(r"(?<![\w$€£.,])(?!(?:19|20)\d\d\b)\d+(?:,\d{3})*(?![\w$€£%]|[.,]\d)")
_NEAR_ROWS = 4
_PLURAL_ENDINGS = ("s", "en", "e")
_LONGEST_NAME = 2  # words, as in "home visits"


class _Sureness(Enum):
    PLAIN = auto()  # Max visits this week | 8
    LIKELY = auto()  # We can only do 50 inspections. Max calls per day | 25
    POSSIBLE = auto()  # Max calls per customer | 2


class _Limit(NamedTuple):
    label: Cell
    number: Cell  # the label itself, where that is a sentence
    text: str
    sureness: _Sureness


def stated_limits(table: CaseTable) -> Iterator[Stated]:
    """For a workbook with cases and no Capacity setting."""
    context, cases = table.context, len(table.body.rows)
    # "Zones", for cases whose first column is "Zone" or "Zone ID".
    cases_word = context.words.without(table.heading(table.header.columns[0]), "id") + "s"
    limits = list(_limits(context, cases_word))
    for label, number, text, sureness in limits:
        says = f"{label.place} says {quote(label.text.rstrip('.'))}."
        if sureness == _Sureness.PLAIN and len(limits) == 1:
            context.problems.add("note", "capacity_found", number.place, f"The capacity is taken to be {text}: {says}")
            label.sheet.claimed[label.at] = label.sheet.claimed[number.at] = True
            yield Stated("capacity", number.number, number.place)
        elif sureness != _Sureness.POSSIBLE and float(text) < cases:
            message = f"{says} Is {text} the most of these cases that can be acted on?"
            context.problems.ask("capacity_unclear", label.place, message, "capacity", [text, "none"])
        else:
            fix = f"If no more of these cases can be acted on, {setting_line('capacity', text)}."
            message = f"A limit of {text} was not applied: {says}"
            context.problems.add("warning", "setting_not_applied", label.place, message, fix)


def _limits(context: Context, cases_word: str) -> Iterator[_Limit]:
    words = context.words
    for sheet in context.sheets:
        view = View(sheet)
        for row, column in sheet.searchable(sheet.is_label) if not sheet.markup.hidden else ():
            label, beside = view[row, column], view[row, column + 1] or view[row, column + 2]
            if not _speaks_of_a_limit(label.text, words):
                continue
            if beside.is_value:
                yield _Limit(label, beside, beside.text, _of_labelled(view, label, beside, cases_word, words))
            elif found := _COUNT_IN_PROSE.search(label.text):
                counts_work = _of_label(" ".join(label.text[found.end() :].split()[:5]), words) != _Sureness.POSSIBLE
                sureness = _Sureness.LIKELY if counts_work else _Sureness.POSSIBLE
                yield _Limit(label, label, found[0].replace(",", ""), sureness)


def _of_labelled(view: View, label: Cell, number: Cell, cases_word: str, words: Vocabulary) -> _Sureness:
    if number.kind != Kind.NUMBER or not number.number.is_integer() or number.number < 1:
        return _Sureness.POSSIBLE
    row, column = label.at
    unit = view[row, number.at[1] + 1].text
    counts_cases = len(cases_word) > 1 and cases_word in (*normalise(label.text).split(), normalise(unit))
    near = (view[row + step, column].text for step in range(-_NEAR_ROWS, _NEAR_ROWS + 1))
    return _of_label(label.text, words, counts_cases, any(words.outcome(text) is not None for text in near))


def _speaks_of_a_limit(text: str, words: Vocabulary) -> bool:
    limits_work = words.has(text, "limit") and words.has(text, "work", "whole_period")
    is_named = words.has(text, "free_places") or bool(CAPACITY.search(normalise(text)))
    return is_named or (limits_work and mark_of(text, words) not in MONEY)


def _of_label(text: str, words: Vocabulary, counts_cases: bool = False, is_among_costs: bool = False) -> _Sureness:
    """Plain where the label counts the cases or pieces of work, over a span of time that the cases may well cover."""
    plain = words.without(text, "limit", "count", "whole_period", "part_period")
    if words.has(plain, "per"):
        return _Sureness.POSSIBLE
    # What follows "we can" only says what is done with the cases.
    named = words.pattern("ability").split(CAPACITY.sub("", plain))[0].split()
    rest = [word for word in named if words.is_just(word, "work") or not words.is_just(word, "filler")]
    counts_things = 0 < len(rest) <= _LONGEST_NAME and rest[-1].endswith(_PLURAL_ENDINGS)
    counts_work = counts_cases or (counts_things and words.is_just(rest[-1], "work"))
    if counts_work and not words.has(text, "part_period", "free_places"):
        return _Sureness.PLAIN
    is_throughput = counts_things and words.has(text, "whole_period", "part_period") and not words.has(plain, "fact")
    is_of_staff = bool(CAPACITY.search(plain)) and (is_among_costs or words.has(plain, "limited_work"))
    is_likely = counts_work or is_throughput or is_of_staff or words.has(text, "free_places")
    return _Sureness.LIKELY if is_likely else _Sureness.POSSIBLE
