"""Puts lists in everyday words in their order, or gives the orders to choose from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen.model.place import Place
from reportgen.propose.context import Context
from reportgen.propose.tables import plain
from reportgen.propose.tables.entry import Plain
from reportgen.propose.tables.marks import MONEY, Mark
from reportgen.propose.tables.plain import Order, Witnesses
from reportgen.propose.tables.plain_lists import labels_of
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.terms import worth_of

Slots = Mapping[str, int]  # by label


def plain_labels(series: Series) -> list[str]:
    return labels_of([entry.slot for entry in series.marks])


def ranked_orders(series: Series, stated: Mapping[Place, int], witnesses: Witnesses, context: Context) -> list[Order]:
    """`stated` has the slot of each cell that the settings name. A label on such a cell's row has its slot."""
    labels = plain_labels(series)
    if not 1 < len(labels) <= 4:
        return []
    entries = [[entry for entry in series.marks if entry.slot == Plain(label)] for label in labels]
    beside = [[entry.cell for entry in series.table.entries if entry.slot == Plain(label)] for label in labels]
    fixed = {
        turn: stated[place]
        for turn, cells in enumerate(beside)
        for cell in cells
        if (place := replace(cell.place, file="")) in stated
    }
    marks = set(series.marks.values())
    signs = [1, -1] if not marks & set(MONEY) else [1]
    amounts = [
        sum((worth_of(entry.cell) or 0) * (-1 if series.marks[entry] == "benefit" else 1) for entry in own)
        for own in entries
    ]
    found = plain.orders(
        labels,
        None if series.is_counts else amounts,
        signs[: 1 if series.is_counts else 2],
        witnesses,
        context.words,
        fixed,
    )
    found = found or plain.orders(labels, None, signs[:1], witnesses, context.words, fixed)
    return plain.distinct(found, [tuple(map(worth_of, cells)) for cells in beside])


def slots_of(series: Series, order: Order) -> dict[str, int]:
    return dict(zip(plain_labels(series), order.slots, strict=True))


def in_order(found: Sequence[Series], slots: Slots, sign: int = 0) -> list[Series]:
    """`sign` marks the amounts that nothing else marks."""
    mark: Mark | None = None if not sign else "cost" if sign > 0 else "benefit"
    ordered = []
    for series in found:
        marks = {
            replace(entry, slot=slots[entry.slot.label])
            if isinstance(entry.slot, Plain) and entry.slot.label in slots
            else entry: own or mark
            for entry, own in series.marks.items()
        }
        ordered.append(replace(series, marks=marks))
    return ordered
