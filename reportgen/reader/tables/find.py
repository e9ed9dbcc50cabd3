"""Every small table of a workbook."""

from collections.abc import Iterator, Sequence

from reportgen.reader.context import Context
from reportgen.reader.tables.anchors import inline_tables, outcome_anchors, pair_anchors
from reportgen.reader.tables.entry import Table
from reportgen.reader.tables.grids import find_grids
from reportgen.reader.tables.lists import find_lists, runs_down
from reportgen.reader.view import View


def find_tables(context: Context, subjects: Sequence[str]) -> Iterator[Table]:
    """The surest signs go first, and each table claims its cells from the searches after it."""
    words = context.words
    for sheet in context.sheets:
        upright, turned = View(sheet), View(sheet, turned=True)
        anchors = outcome_anchors(sheet, words)
        yield from inline_tables(sheet, anchors, words)
        for textbook_only in (True, False):
            found = {at: anchor for at, anchor in anchors.items() if upright[at]}
            if textbook_only:
                # An everyday word may be a grid's label ("Missed payment"), unless it stands among textbook names.
                lines = [{at[axis] for at, anchor in found.items() if anchor.is_textbook} for axis in (0, 1)]
                found = {at: anchor for at, anchor in found.items() if at[0] in lines[0] or at[1] in lines[1]}
            down = {at: anchor for at, anchor in found.items() if runs_down(upright, found, at)}
            across = {turned.flip(at): anchor for at, anchor in found.items() if at not in down}
            yield from find_lists(upright, down, words)
            yield from find_lists(turned, across, words)
            if textbook_only:
                yield from find_lists(upright, pair_anchors(upright, words), words)
                # Turned first: of three actions that run across, the upright view would see only two.
                for view in (turned, upright):
                    yield from find_grids(view, words, subjects, context.settings.actual_axis)
