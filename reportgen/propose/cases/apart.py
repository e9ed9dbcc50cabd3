"""Outcomes that stand apart from the cases, on another sheet or in another file, and the ids that join them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.model.place import Place
from reportgen.model.settings import is_none
from reportgen.model.study import Floats
from reportgen.plan.column_values import id_texts
from reportgen.plan.ranges import OPEN, range_text, required_area
from reportgen.plan.table import Outline
from reportgen.propose.cases.sample import Sample
from reportgen.propose.cases.search import header_of_range, plain_headers
from reportgen.propose.context import Context, unclaimed

_FEWEST_ROWS = 4
_COLUMNS_TRIED = 6


@dataclass(frozen=True, eq=False)
class Apart:
    sample: Sample
    area: Place
    ids: int  # its own column of them
    case_ids: int
    cases: np.ndarray  # for each sampled row, the case with its id, or −1

    def aligned(self, values: Floats) -> Floats:
        """Something for each case, as it is for each sampled row here."""
        return np.where(self.cases >= 0, values[self.cases], np.nan)

    def propose(self, cases: Sample) -> None:
        context, name = cases.context, self.sample.table.name_of(self.ids)
        context.complete(outcomes_range=range_text(self.area))
        context.propose(id_column=cases.table.name_of(self.case_ids))
        context.propose(outcomes_id_column=None if name == cases.heading(self.case_ids) else name)


def is_kept_apart(context: Context) -> bool:
    return any(each and not is_none(each) for each in (context.settings.outcomes_file, context.settings.outcomes_range))


def tables_apart(cases: Sample, ids: int | None) -> Iterator[Apart]:
    """The likeliest first. Unless the settings name it, a table counts only if most of its ids are the cases'."""
    context, settings = cases.context, cases.settings
    book = context.files.outcomes or (None if settings.outcomes_file else context.files.main)
    if not book or is_none(settings.outcomes_range):
        return
    own = unclaimed(book) if context.files.outcomes else context.main
    area = (
        required_area(own, settings.outcomes_range, "outcomes_range", context.problems)
        if settings.outcomes_range
        else None
    )
    sheets = [sheet for sheet in own.sheets if (sheet.name == area.sheet if area else not sheet.markup.hidden)]
    headers = [header for sheet in sheets for header in plain_headers(sheet, context, area)]
    if not headers and area:
        headers = list(filter(None, [header_of_range(sheets[0], context, area, 1)]))
    found = []
    for header in headers:
        place = replace(header.place, bottom=area.bottom if area else OPEN)
        is_long_enough = is_kept_apart(context) or header.depth >= _FEWEST_ROWS
        if is_long_enough and (table := context.files.table(book, Outline((place,)))):
            found.append(_joined(Sample(table, context), place, cases, ids))
    found.sort(key=lambda each: -(each.cases >= 0).sum())
    yield from (
        each for each in found if (each.cases >= 0).mean() > 0.5 or (is_kept_apart(context) and each is found[0])
    )


def _joined(sample: Sample, area: Place, cases: Sample, ids: int | None) -> Apart:
    """By the pair of columns that share the most values. A namesake of the cases' ids needs no such proof."""
    joins = []
    for case_ids in [ids] if ids is not None else cases.free[:2] or list(cases.table.headings)[:1]:
        own = pl.DataFrame({"id": id_texts(cases.table.columns[case_ids])}).with_row_index("case")
        named = sample.table.named(cases.settings.outcomes_id_column or cases.heading(case_ids))
        for index in named[:1] or list(sample.table.headings)[:_COLUMNS_TRIED]:
            theirs = pl.DataFrame({"id": id_texts(sample[index].column)})
            wanted = own.filter(pl.col("id").is_in(theirs["id"].drop_nulls().implode())).unique("id", keep="first")
            matches = (
                theirs.join(wanted, on="id", how="left", maintain_order="left")["case"].cast(pl.Int64).fill_null(-1)
            )
            is_key = bool(named) or 2 * len(wanted) > len(theirs)
            joins.append(
                Apart(sample, area, index, case_ids, matches.to_numpy() if is_key else np.full(len(theirs), -1))
            )
    best = max(joins, key=lambda each: (each.cases >= 0).sum())
    sample.roles[best.ids] = "id"
    return best
