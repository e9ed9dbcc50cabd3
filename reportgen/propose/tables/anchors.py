"""The labels that name an outcome, from which lists are found."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.propose.tables.entry import Entry, Pair, Slot, Table, new_table
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import OUTCOME_CONCEPTS, Vocabulary
from reportgen.sources.numbers import parse_typed
from reportgen.sources.sheet import Address, Sheet
from reportgen.sources.view import View

_LONGEST_LABEL = 28
_LONGEST_EVERYDAY_LABEL = 12
_MAX_PAIR_ROWS = 2000
_NEARBY = 3
_STEM = 5
_CLAUSE_BREAK = re.compile(r"(?i)(?:[,;]|\s[-–/&+])\s+(?:(?:and|but)\s)?|\s(?:and|but|und|aber|et|mais|y|pero)\s")
_INLINE = (
    re.compile(r"(?s)(?P<label>.*?[^\W\d].*?)\s*(?:[:=\n]|\s(?=\S*\d))\s*(?P<number>[^:=\n]+)"),
    re.compile(r"(?s)(?P<label>.*\S)\s*[:=]\s*(?P<number>[^:=]+)"),
    re.compile(r"(?s)(?P<number>[^(\n]+?)\s*[(\s](?P<label>[^\W\d].*)"),
)


class Anchor(NamedTuple):
    slot: Slot
    label: str
    is_textbook: bool = True
    is_derived: bool = False  # a total or an expected amount, which gives way to the plain one


def outcome_anchors(sheet: Sheet, words: Vocabulary) -> dict[Address, Anchor]:
    view = View(sheet)
    return {at: anchor for at in sheet.searchable(sheet.is_label) if (anchor := anchor_of(view[at].text, words))}


def anchor_of(label: str, words: Vocabulary) -> Anchor | None:
    # What follows a dash or a colon describes the outcome, and may mention the others.
    head = re.split(r"\s[-–—]\s|:\s|[(\n]", label, maxsplit=1)[0]
    named = head if words.has(head, *OUTCOME_CONCEPTS) else label
    if (outcome := words.outcome(named)) is None:
        return None
    is_textbook = words.has(named, *OUTCOME_CONCEPTS)
    if len(named.split()) > (_LONGEST_LABEL if is_textbook else _LONGEST_EVERYDAY_LABEL):
        return None
    gist = label if len(label.split()) - len(named.split()) < 2 else named
    if mark_of(gist, words) == "rate" or words.has(gist, "threshold"):
        return None
    if words.has(gist, "probability") and mark_of(gist, words) not in MONEY:
        return None
    return Anchor(outcome, label, is_textbook, words.has(gist, "derived", "total"))


def pair_anchors(view: View, words: Vocabulary) -> dict[Address, Anchor]:
    """Rows that spell an outcome out under two headings, such as `Actual` and `Predicted`."""
    anchors = {}
    for at in view.sheet.searchable(view.sheet.is_label):
        row, column = view.flip(at)
        is_named = _is_axis(view[row, column].text, words, "actual")
        if not is_named and not words.has(view[row, column].text, "state"):
            continue
        beside = (column + step for step in (1, -1, 2, -2))
        other = next((each for each in beside if _is_axis(view[row, each].text, words, "predicted")), None)
        if other is None:
            continue
        pairs = _pairs_below(view, row, other, column, words)
        states, actions = ({getattr(pair, side).casefold() for pair in pairs.values()} for side in ("state", "action"))
        # A grid's axis names, seen from the side, stand over numbers and not beside them.
        has_numbers = any(view[row + 1, max(column, other) + step].is_value for step in range(1, _NEARBY + 2))
        is_list = not view.turned or (len(pairs) >= 4 and has_numbers)
        is_crossed = len(set(pairs.values())) == len(pairs) == 2 * len(actions)
        if (
            is_list
            and (is_named or is_crossed)
            and len(states) == 2
            and len(actions) > 1
            and "" not in states | actions
        ):
            for below, pair in pairs.items():
                anchors[below, max(column, other)] = Anchor(pair, f"{pair.action} / {pair.state}")
                view.claim((below, min(column, other)))
    return anchors


def _pairs_below(view: View, row: int, action_column: int, state_column: int, words: Vocabulary) -> dict[int, Pair]:
    """A blank label repeats the one above it."""
    pairs: dict[int, Pair] = {}
    last = Pair("", "")
    for below in range(row + 1, row + _MAX_PAIR_ROWS):
        action, state = view.spanning((below, action_column)), view.spanning((below, state_column))
        is_amount = any(cell.is_value and cell.text not in ("0", "1", "-1") for cell in (action, state))
        if is_amount or words.only(action.text or state.text, "total"):
            break
        if action or state:
            pairs[below] = last = Pair(action.text or last.action, state.text or last.state)
            continue
        upcoming = view[below + 1, state_column].text
        is_new_state = len(pairs) > 2 and all(pair.state != upcoming for pair in pairs.values())
        if not upcoming or is_new_state:
            break
    return pairs


def clause_anchors(view: View, words: Vocabulary, subjects: Sequence[str]) -> dict[Address, Anchor]:
    """Four labels below each other that cross two actions with two states: `Offer sent, customer leaves`."""
    clauses = {}
    first_wordings: dict[object, str] = {}

    def wording(part: str) -> str:
        """`They donate` and `they would have donated` are one state."""
        plain = words.without(part, "cost", "benefit").capitalize()
        stems = tuple(word[:_STEM] for word in words.without(plain, "negation", "filler").split())
        return first_wordings.setdefault((stems or plain, words.is_negated(plain)), plain)

    for at in map(view.flip, view.sheet.searchable(view.sheet.is_label)):
        if len(parts := _CLAUSE_BREAK.split(view[at].text, maxsplit=1)) == 2:
            clauses[at] = list(map(wording, parts))

    def lean(labels: set[str]) -> int:
        """Above 0 for what happened, below for what was done."""
        happened = any(words.has(each, "actual") or words.sides(each) for each in labels)
        is_subject = any(words.relation(subject, each) for subject in subjects for each in labels)
        was_done = any(words.has(each, "predicted", "predicted_hint", "intervention", "passive") for each in labels)
        return (happened or is_subject) - was_done

    anchors: dict[Address, Anchor] = {}
    for row, column in clauses:
        four = {at: clauses[at] for down in range(4) if (at := (row + down, column)) in clauses}
        firsts, seconds = ({parts[side] for parts in four.values()} for side in (0, 1))
        is_crossed = len(firsts) == len(seconds) == 2 and len(set(map(tuple, four.values()))) == 4
        is_whole = (row - 1, column) not in clauses and (row + 4, column) not in clauses
        if is_crossed and is_whole and lean(firsts) != lean(seconds):
            step = 1 if lean(firsts) < lean(seconds) else -1
            anchors |= {at: Anchor(Pair(*parts[::step]), view[at].text) for at, parts in four.items()}
    return anchors


def _is_axis(text: str, words: Vocabulary, axis: str) -> bool:
    other = "predicted" if axis == "actual" else "actual"
    named = words.has(text, axis) or words.only(text, f"{axis}_hint")
    return named and len(text.split()) < 5 and not words.has(text, other) and mark_of(text, words) is None


def inline_tables(sheet: Sheet, anchors: dict[Address, Anchor], words: Vocabulary) -> Iterator[Table]:
    """Cells that hold both label and number: `FP cost: $80`, `56 (TP)`."""
    view = View(sheet)
    clusters: list[list[Entry]] = []
    for (row, column), anchor in anchors.items():
        parts = (match for pattern in _INLINE if (match := pattern.fullmatch(anchor.label)))
        split = next((each for each in parts if parse_typed(each["number"]) and anchor_of(each["label"], words)), None)
        has_own_number = view[row, column + 1].is_value and (row, column - 1) not in anchors
        if not split or has_own_number:
            continue
        entry = Entry(anchor.slot, view[row, column], split["label"].rstrip(")"), text=split["number"])
        for cluster in clusters:
            if any(max(abs(row - each.cell.at[0]), abs(column - each.cell.at[1])) < _NEARBY for each in cluster[-4:]):
                cluster.append(entry)
                break
        else:
            clusters.append([entry])
    for entries in clusters:
        top, left = (min(entry.cell.at[axis] for entry in entries) for axis in (0, 1))
        frame = [cell for cell in (view[top - 1, left], view[top, left - 1]) if cell and view[top, left - 1]]
        yield new_table(entries, [entry.cell for entry in entries] + frame, view[top - 1, left - 1].text)
