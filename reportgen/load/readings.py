"""How each table was read, for the audit record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from reportgen.load.costs import item, stated_costs
from reportgen.model.place import Place
from reportgen.model.settings import COUNT_KEYS, Settings
from reportgen.model.study import OUTCOME_NAMES, TableReading, Use
from reportgen.plan.cells import cell_at
from reportgen.plan.columns import Columns
from reportgen.plan.labels import Labels
from reportgen.plan.pins import cells_of


def table_readings(columns: Columns, kind: str) -> Iterator[TableReading]:
    table = columns.table
    for part in table.parts:
        sheet, uses = part.sheet, []
        for index, heading in table.headings.items():
            own = index if part is table.parts[0] else next(iter(part.headings.named(heading)), index)
            place = sheet.place(part.rows[0], own) | sheet.place(part.rows[-1], own)
            uses.append(Use(place, heading, columns.roles.get(index)))
        hidden_rows = np.array([] if sheet.turned else sheet.markup.hidden_rows, int)
        hidden = int(np.isin(hidden_rows, sheet.rows[part.rows], kind="table").sum()) if len(hidden_rows) else 0
        yield TableReading(kind, part.place, tuple(uses), len(part.rows), part.left_out, hidden)


def cost_readings(settings: Settings, labels: Labels) -> Iterator[TableReading]:
    kind = "benefit" if settings.amounts == "benefits" else "cost"
    outcomes = [f"{action} if {state} event" for action in settings.actions or () for state in ("the", "no")]
    roles = [f"{outcome}: {kind}" for outcome in outcomes or OUTCOME_NAMES]
    texts = [amounts for _, amounts in stated_costs(settings)]
    yield from _small_tables(
        "costs", zip(roles, texts, strict=False), [settings.scenario_names, settings.segment_names], labels
    )
    counts = ((f"{name} count", getattr(settings, key)) for name, key in zip(OUTCOME_NAMES, COUNT_KEYS, strict=True))
    yield from _small_tables("counts", counts, [settings.count_models], labels)


def _small_tables(
    kind: str, stated: Iterable[tuple[str, Sequence[str]]], names: Sequence[Sequence[str]], labels: Labels
) -> Iterator[TableReading]:
    """One for each sheet that has cells of this kind."""
    uses: dict[str, list[Use]] = defaultdict(list)
    for role, texts in stated:
        for turn, text in enumerate(texts):
            whose = [item(each, turn) for each in names if len(each) in (1, len(texts))]
            for cell in (cell_at(labels.book, place) for place in cells_of(text)):
                if cell is not None:
                    label = " · ".join(filter(None, (*whose, labels.name(cell.place))))
                    uses[cell.place.sheet].append(Use(cell.place, label, role, cell.text))
    for own in uses.values():
        own.sort(key=lambda use: (use.place.left, use.place.top))
        yield TableReading(kind, _with_labels(reduce(or_, (use.place for use in own))), tuple(own))


def _with_labels(place: Place) -> Place:
    return replace(place, top=max(place.top - 1, 0), left=max(place.left - 1, 0))
