"""Every small table of a workbook."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reportgen.propose.context import Context
from reportgen.propose.tables.anchors import Anchor, inline_tables, outcome_anchors, pair_anchors
from reportgen.propose.tables.entry import Table
from reportgen.propose.tables.grids import find_grids
from reportgen.propose.tables.lists import find_lists
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.plain import Witnesses
from reportgen.propose.tables.plain_lists import plain_anchors
from reportgen.propose.tables.runs import runs_down
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import View


def find_tables(context: Context, witnesses: Witnesses) -> Iterator[Table]:
    """The surest signs go first, and each table claims its cells from the searches after it."""
    words, subjects = context.words, [text for text, _ in witnesses]
    for sheet in context.costs.sheets:
        if not (sheet.is_label & ~sheet.claimed).any():
            continue
        upright, turned = View(sheet), View(sheet, turned=True)
        anchors = outcome_anchors(sheet, words)
        yield from inline_tables(sheet, anchors, words)
        yield from _lists(upright, turned, _beside_textbook_names(upright, anchors), words)
        for view in (upright, turned):
            yield from find_lists(view, pair_anchors(view, words, subjects), words)
        groups = [
            (*each, view) for view in (upright, turned) for each in plain_anchors(view, anchors, witnesses, words)
        ]
        yield from _plain_lists([each for each in groups if len(each[1]) >= 4], words)
        yield from _lists(upright, turned, _surely_outcomes(upright, anchors, words), words)
        # Turned first: of three actions that run across, the upright view would see only two.
        for view in (turned, upright):
            yield from find_grids(view, words, subjects, context.settings.actual_axis)
        yield from _plain_lists(groups, words)
        if any(upright[at] for at in anchors):  # A stray "miss" may be no more than a word in a square's labels.
            yield from find_grids(upright, words, subjects, context.settings.actual_axis, leniently=True)
        yield from _lists(upright, turned, {at: anchor for at, anchor in anchors.items() if upright[at]}, words)


def _plain_lists(groups: Sequence[tuple[float, dict[Address, Anchor], View]], words: Vocabulary) -> Iterator[Table]:
    for _, group, view in groups:
        if all(view[at] for at in group):
            yield from find_lists(view, group, words)


def _surely_outcomes(view: View, anchors: Mapping[Address, Anchor], words: Vocabulary) -> dict[Address, Anchor]:
    """Everyday names in a row or column that has three different outcomes, or two that are priced."""
    free = {at: anchor for at, anchor in anchors.items() if view[at]}

    def sure_lines(axis: int) -> set[int]:
        outcomes = Counter(line for line, _ in {(at[axis], anchor.slot) for at, anchor in free.items()})
        return {
            at[axis]
            for at, each in free.items()
            if outcomes[at[axis]] > (1 if mark_of(each.label, words) in MONEY else 2)
        }

    rows, columns = sure_lines(0), sure_lines(1)
    return {at: anchor for at, anchor in free.items() if at[0] in rows or at[1] in columns}


def find_unlikely_tables(context: Context, witnesses: Witnesses) -> Iterator[Table]:
    """For a workbook in which nothing sounds like costs: any labelled square, or else its likeliest short list."""
    words, sheets = context.words, [sheet for sheet in context.costs.sheets if not sheet.markup.hidden]
    subjects = [text for text, _ in witnesses]
    grids = [
        grid
        for sheet in sheets
        for grid in find_grids(View(sheet), words, subjects, context.settings.actual_axis, True)
    ]
    groups = [(*each, view) for view in map(View, sheets) for each in plain_anchors(view, {}, witnesses, words, True)]
    yield from grids
    if groups and not grids:
        # Counts and costs may be two such lists.
        best, *rest = sorted(groups, key=lambda each: -each[0] - (len(each[1]) == 4))
        second = [each for each in rest[:1] if len(each[1]) == len(best[1]) == 4 and 2 * each[0] > best[0]]
        for table in _plain_lists([best, *second], words):
            table.is_doubtful = True
            yield table


def _beside_textbook_names(view: View, anchors: Mapping[Address, Anchor]) -> dict[Address, Anchor]:
    """An everyday word may be a grid's label ("Missed payment"), unless its row or column has a textbook name."""
    free = {at: anchor for at, anchor in anchors.items() if view[at]}
    rows, columns = ({at[axis] for at, anchor in free.items() if anchor.is_textbook} for axis in (0, 1))
    return {at: anchor for at, anchor in free.items() if at[0] in rows or at[1] in columns}


def _lists(upright: View, turned: View, anchors: Mapping[Address, Anchor], words: Vocabulary) -> Iterator[Table]:
    down = {at: anchor for at, anchor in anchors.items() if runs_down(upright, anchors, at)}
    across = {turned.flip(at): anchor for at, anchor in anchors.items() if at not in down}
    yield from find_lists(upright, down, words)
    yield from find_lists(turned, across, words)
