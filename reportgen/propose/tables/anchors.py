"""The labels that name an outcome, from which lists are found."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.plan.cells import label_and_number
from reportgen.propose.tables.axes import AxisWords
from reportgen.propose.tables.entry import Entry, Pair, Slot, Table, new_table
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import OUTCOME_CONCEPTS, Vocabulary
from reportgen.sources.sheet import Address, Sheet
from reportgen.sources.view import View

_LONGEST_LABEL = 28
_LONGEST_EVERYDAY_LABEL = 12
_MAX_PAIR_ROWS = 2000
_NEARBY = 3
# b(Y,p) is the benefit of saying yes to a positive case.
_NOTATION = re.compile(r"(?i)[bcv]\s*\(\s*([yn])\s*[,|;]\s*([pn])\s*\)")


class Anchor(NamedTuple):
    slot: Slot
    label: str
    is_textbook: bool = True
    is_derived: bool = False  # a total or an expected amount, which gives way to the plain one


def outcome_anchors(sheet: Sheet, words: Vocabulary) -> dict[Address, Anchor]:
    view = View(sheet)
    return {at: anchor for at in sheet.searchable(sheet.is_label) if (anchor := anchor_of(view[at].text, words))}


def anchor_of(label: str, words: Vocabulary) -> Anchor | None:
    if notation := _NOTATION.fullmatch(label):
        return Anchor(2 * (notation[1] in "nN") + (notation[2] in "nN"), label)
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


def pair_anchors(view: View, words: Vocabulary, subjects: Sequence[str]) -> dict[Address, Anchor]:
    """Rows that spell an outcome out in two columns, such as `Actual` and `Predicted`."""
    anchors = {}
    for row, column in map(view.flip, view.sheet.searchable(view.sheet.is_label)):
        beside = (column + step for step in (1, -1, 2, -2))
        heading = view[row, column].text
        is_over_flags = {view[row + down, column].text for down in (1, 2)} == {"0", "1"}
        names_the_event = is_over_flags and AxisWords(words, subjects, False).repeats_subject([heading])
        is_named = names_the_event or _is_axis(heading, words, "actual")
        other = (
            next((each for each in beside if _is_axis(view[row, each].text, words, "predicted")), None)
            if is_named
            else None
        )
        if other is not None:
            pairs, columns = _pairs_below(view, row, other, column, words), (column, other)
        else:
            pairs, columns = _crossed_below(view, row, column, AxisWords(words, subjects, False)), (column, column + 1)
        states, actions = ({getattr(pair, side).casefold() for pair in pairs.values()} for side in ("state", "action"))
        # A grid's axis names, seen from the side, stand over numbers and not beside them.
        has_numbers = any(view[row + 1, max(columns) + step].is_value for step in range(1, _NEARBY + 2))
        is_list = not view.turned or (len(pairs) >= 4 and has_numbers)
        if is_list and len(states) == 2 and len(actions) > 1 and "" not in states | actions:
            for below, pair in pairs.items():
                anchors[below, max(columns)] = Anchor(pair, f"{pair.action} / {pair.state}")
                view.claim((below, min(columns)))
    return anchors


def _crossed_below(view: View, row: int, column: int, axes: AxisWords) -> dict[int, Pair]:
    """Under any two headings: each of some actions with each of two states. The words say which column is which."""
    headings = view[row, column], view[row, column + 1]
    first = view[row + 1, column], view[row + 1, column + 1]
    is_over_data = any(view[row, column + step].is_value for step in range(2, _NEARBY + 2))
    if (
        is_over_data
        or not all(cell.is_label for cell in (*headings, *first))
        or axes.words.has(headings[0].text, "item", "scenario", "segment")
    ):
        return {}
    pairs = _pairs_below(view, row, column, column + 1, axes.words)
    left, right = (list(dict.fromkeys(pair[side] for pair in pairs.values())) for side in (0, 1))
    if not len(set(pairs.values())) == len(pairs) == len(left) * len(right) > 3 or 2 not in (len(left), len(right)):
        return {}

    def lean(heading: str, labels: Sequence[str]) -> int:
        happened = (
            axes.words.has(heading, "state")
            + 2 * axes.matches_subject([heading, *labels])
            + any(map(axes.words.sides, labels))
        )
        return axes.lean(heading) + happened - any(axes.lean(label) < 0 for label in labels) - 20 * (len(labels) > 2)

    leans = lean(headings[0].text, left), lean(headings[1].text, right)
    is_of_decisions = max(leans) > 0 or any(axes.words.has(cell.text, "predicted") for cell in headings)
    if leans[0] == leans[1] or not is_of_decisions:
        return {}
    return pairs if leans[1] > leans[0] else {below: Pair(*pair[::-1]) for below, pair in pairs.items()}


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


def _is_axis(text: str, words: Vocabulary, axis: str) -> bool:
    other = "predicted" if axis == "actual" else "actual"
    named = words.has(text, axis) or words.only(text, f"{axis}_hint")
    return named and len(text.split()) < 5 and not words.has(text, other) and mark_of(text, words) is None


def inline_tables(sheet: Sheet, anchors: dict[Address, Anchor], words: Vocabulary) -> Iterator[Table]:
    """Cells that hold both label and number: `FP cost: $80`, `56 (TP)`."""
    view = View(sheet)
    clusters: list[list[Entry]] = []
    for (row, column), anchor in anchors.items():
        split = next((each for each in label_and_number(anchor.label) if anchor_of(each[0], words)), None)
        has_own_number = view[row, column + 1].is_value and (row, column - 1) not in anchors
        if not split or has_own_number:
            continue
        entry = Entry(anchor.slot, view[row, column], split[0], text=split[1])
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
