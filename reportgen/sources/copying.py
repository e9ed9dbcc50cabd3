"""What becomes of a formula when it is copied to another cell, and the runs that filling one down leaves."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from reportgen.model.place import column_index, column_letters

# The first group takes what only looks like a reference: text, a sheet's name, or a table's column.
_REFERENCE = re.compile(
    r"""("[^"]*"|'[^']*'|\[[^]]*])|(?<![\w.$])"""
    r"(\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\w.(!\[])"
)
_COORDINATE = re.compile(r"\$[A-Z]+|\$\d+|([A-Z]+)|(\d+)")


class Run(NamedTuple):
    """True rows of one column, both ends included, that hold `formula` filled down from the first."""

    top: int
    bottom: int
    formula: str


def moved(formula: str, down: int, right: int = 0) -> str:
    pattern, rows = _with_rows_open(formula, right)
    return pattern % tuple([row + down for row in rows])


@lru_cache(2**14)
def _with_rows_open(formula: str, right: int) -> tuple[str, list[int]]:
    """The formula moved to the right, with %d for each row number that moves, and those numbers."""
    rows = []

    def coordinate(match: re.Match[str]) -> str:
        letters, row = match.groups()
        if row:
            rows.append(int(row))
            return "%d"
        return column_letters(max(column_index(letters) + right, 0)) if letters else match[0]

    escaped = formula.replace("%", "%%")
    return _REFERENCE.sub(lambda match: match[1] or _COORDINATE.sub(coordinate, match[2]), escaped), rows


def runs_by_column(
    cells: Iterable[tuple[tuple[int, int], str]], formula_at: Callable[[tuple[int, int]], str]
) -> dict[int, list[Run]]:
    """`cells` come row by row, each with its formula or with the name of a group that shares one."""
    runs: dict[int, list[Run]] = defaultdict(list)
    bottoms: dict[int, tuple[int, str]] = {}
    for (row, column), stored in cells:
        bottom, stored_above = bottoms.get(column, (-2, ""))
        bottoms[column] = row, stored
        is_formula, touches = stored.startswith("="), bottom == row - 1
        if touches and not is_formula and stored == stored_above:
            continue
        formula = stored if is_formula else formula_at((row, column))
        if own := runs[column]:
            if touches and formula == moved(own[-1].formula, row - own[-1].top):
                continue
            own[-1] = own[-1]._replace(bottom=bottom)
        own.append(Run(row, row, formula))
    for column, own in runs.items():
        own[-1] = own[-1]._replace(bottom=bottoms[column][0])
    return dict(runs)
