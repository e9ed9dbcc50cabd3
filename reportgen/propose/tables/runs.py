"""Which way a list of outcomes runs, and where one list ends and the next begins."""

from collections.abc import Iterator, Mapping
from itertools import takewhile

from reportgen.propose.tables.anchors import Anchor
from reportgen.propose.tables.frame import MAX_GAP
from reportgen.propose.tables.marks import mark_of
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import View

MAX_ROWS_BETWEEN = 30
SIDE_REACH = 4


def runs_down(view: View, anchors: Mapping[Address, Anchor], at: Address) -> bool:
    """Whether an outcome's numbers stand beside it, not below it."""

    def evidence(step: Address) -> float:
        has_neighbour = any((at[0] + k * step[1], at[1] + k * step[0]) in anchors for k in (-2, -1, 1, 2))
        ahead = [(at[0] + k * step[0], at[1] + k * step[1]) for k in (1, 2, 3)]
        before_next_anchor = takewhile(lambda each: each not in anchors, ahead)
        nearness = next((2 - k / 2 for k, each in enumerate(before_next_anchor) if view[each].is_value), 0)
        return has_neighbour + nearness

    return evidence((0, 1)) >= evidence((1, 0))


def split_column(view: View, column: int, anchors: dict[int, Anchor], words: Vocabulary) -> Iterator[dict[int, Anchor]]:
    group: dict[int, Anchor] = {}
    for row, anchor in anchors.items():
        between = range(next(reversed(group), row) + 1, row)
        is_apart = len(between) > 1 and not any(view[each, column] for each in between)
        # After a gap, the same outcomes in other words are another table: costs, and then counts.
        is_reworded = len(group) == 4 and all(anchor.label != each.label for each in group.values())
        if group and ((is_apart and is_reworded) or _breaks(view, column, between, words)):
            yield group
            group = {}
        group[row] = anchor
    yield group


def _breaks(view: View, column: int, between: range, words: Vocabulary) -> bool:
    """A wide gap, or a new row of headings."""
    if len(between) > MAX_ROWS_BETWEEN:
        return True

    gap = 0
    for row in between:
        gap = 0 if any(view[row, column + step] for step in range(SIDE_REACH)) else gap + 1
        heads_anew = (
            (gap and view[row + 1, column + 1].is_label) if view.turned else _is_heading_row(view, row, column, words)
        )
        if gap > MAX_GAP or heads_anew:
            return True
    return False


def _is_heading_row(view: View, row: int, column: int, words: Vocabulary) -> bool:
    """Labels over numbers, unless the row is a fact in words, such as `Currency | EUR`."""
    own, *beside = (view[row, column + step] for step in range(SIDE_REACH))
    heads_numbers = any(cell.is_label and view[row + 1, column + step].is_value for step, cell in enumerate(beside, 1))
    names_amounts = mark_of(beside[0].text, words) or words.has(beside[0].text, "amount")
    is_fact = own.is_label and view[row - 1, column + 1].is_value and not names_amounts
    return heads_numbers and not is_fact and not any(cell.is_value for cell in (own, *beside))
