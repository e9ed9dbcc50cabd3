"""The user's own cost formulas, rewritten onto the cells of the results workbook."""

from collections.abc import Mapping, Sequence

from reportgen.formulas.coercion import stands_for_a_number
from reportgen.formulas.syntax import rewritten
from reportgen.model.column import Column
from reportgen.model.place import Place
from reportgen.model.study import Cost, Scenario
from reportgen.render.workbook.book import LIVE_ROWS

_LONGEST = 4_000  # Longer addresses must still fit the 8,192 characters of a formula.
_MARK = "\0"


def follows_drivers(scenario: Scenario, columns: Sequence[Column]) -> bool:
    """All of its costs or none: half of them would give totals that belong to no set of drivers."""
    cells = {driver.place.address: "A1" for driver in scenario.drivers}
    try:
        for cost in (cost for matrix in scenario.matrices for cost in matrix.costs if cost.stated):
            if not cost.live or len(cost.live) > _LONGEST or "LET(" in cost.live:  # A file stores its names otherwise.
                return False
            used = {piece for piece in on_drivers(cost, cells, columns) or () if isinstance(piece, int)}
            if any(_reads_otherwise(columns[position]) for position in used):
                return False
    except LookupError:
        return False
    return True


def _reads_otherwise(column: Column) -> bool:
    """A spreadsheet would take a number typed as text by its own locale, or not at all."""
    return any(map(stands_for_a_number, column.texts.head(LIVE_ROWS).drop_nulls().unique()))


def on_drivers(cost: Cost, cells: Mapping[str, str], columns: Sequence[Column] = ()) -> list[str | int] | None:
    """Pieces of text, and positions among the cases' columns. None where the cost rests on no driver.

    `cells` gives each driver's new address by its old one.
    """
    used: list[Place] = []

    def cell(place: Place) -> str:
        used.append(place)
        return cells[place.address]

    def column(heading: str) -> str:
        found = [at for at, each in enumerate(columns) if each.heading.strip().casefold() == heading.casefold()]
        if len(found) != 1:
            raise LookupError(heading)
        return f"{_MARK}{found[0]}{_MARK}"

    if not (cost.live and cells):
        return None
    pieces = rewritten(cost.live, cell, column).removeprefix("=").split(_MARK)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)] if used else None
