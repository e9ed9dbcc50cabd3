"""Notes how a small table was read."""

from collections.abc import Mapping

from reportgen.model.study import TableReading, Use
from reportgen.propose.context import Context
from reportgen.propose.tables.entry import Entry
from reportgen.propose.tables.series import Series


def record(series: Series, kind: str, roles: Mapping[Entry, str], context: Context) -> None:
    table = series.table
    uses = tuple(
        Use(
            entry.cell.place,
            " · ".join(filter(None, (series.name, entry.label, entry.item))),
            role,
            entry.text or entry.cell.text,
        )
        for entry, role in roles.items()
    )
    for index, earlier in enumerate(context.tables):
        if (earlier.kind, earlier.place) == (kind, table.place):
            context.tables[index] = TableReading(kind, table.place, earlier.uses + uses)
            return
    context.tables.append(TableReading(kind, table.place, uses + tuple(table.ignored)))
