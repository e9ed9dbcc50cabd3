"""Every small table of a workbook."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reportgen.propose.context import Context
from reportgen.propose.tables.anchors import Anchor, clause_anchors, inline_tables, outcome_anchors, pair_anchors
from reportgen.propose.tables.entry import Table
from reportgen.propose.tables.grids import find_grids
from reportgen.propose.tables.lists import find_lists
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.runs import runs_down
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import View


def find_tables(context: Context, subjects: Sequence[str]) -> Iterator[Table]:
    """The surest signs go first, and each table claims its cells from the searches after it."""
    words = context.words
    for sheet in context.sheets:
        upright, turned = View(sheet), View(sheet, turned=True)
        anchors = outcome_anchors(sheet, words)
        yield from inline_tables(sheet, anchors, words)
        yield from _lists(upright, turned, _surely_outcomes(upright, anchors, words), words)
        for view in (upright, turned):
            yield from find_lists(view, pair_anchors(view, words), words)
        for view in (upright, turned):
            yield from find_lists(view, clause_anchors(view, words, subjects), words)
        # Turned first: of three actions that run across, the upright view would see only two.
        for view in (turned, upright):
            yield from find_grids(view, words, subjects, context.settings.actual_axis)
        yield from _lists(upright, turned, {at: anchor for at, anchor in anchors.items() if upright[at]}, words)


def _surely_outcomes(view: View, anchors: Mapping[Address, Anchor], words: Vocabulary) -> dict[Address, Anchor]:
    """An everyday word may be a grid's label ("Missed payment"), unless its line has a textbook name, three
    different outcomes, or two that are priced.
    """
    free = {at: anchor for at, anchor in anchors.items() if view[at]}

    def sure_lines(axis: int) -> set[int]:
        outcomes = Counter(line for line, _ in {(at[axis], anchor.slot) for at, anchor in free.items()})
        return {
            at[axis]
            for at, anchor in free.items()
            if anchor.is_textbook or outcomes[at[axis]] > (1 if mark_of(anchor.label, words) in MONEY else 2)
        }

    rows, columns = sure_lines(0), sure_lines(1)
    return {at: anchor for at, anchor in free.items() if at[0] in rows or at[1] in columns}


def _lists(upright: View, turned: View, anchors: Mapping[Address, Anchor], words: Vocabulary) -> Iterator[Table]:
    down = {at: anchor for at, anchor in anchors.items() if runs_down(upright, anchors, at)}
    across = {turned.flip(at): anchor for at, anchor in anchors.items() if at not in down}
    yield from find_lists(upright, down, words)
    yield from find_lists(turned, across, words)
