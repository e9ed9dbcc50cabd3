"""The Work list sheet: the cases that get the limited action, best first."""

import numpy as np

from reportgen.model.analysis import Analysis
from reportgen.model.study import Cases, Ints
from reportgen.render.decision_table import Added, Values, numbers_of, saving_of, source_columns, spend_of
from reportgen.render.workbook.book import MOST_ROWS, Sheet, Styles, when
from reportgen.render.workbook.decisions_sheet import as_given, cells_of
from reportgen.render.workbook.rows import Cells


def write_work_list(
    sheet: Sheet, styles: Styles, analysis: Analysis, cases: Cases, prefix: str, changed: str
) -> tuple[list[Cells], int]:
    """Writes the headings, and returns the rows to go under them."""
    decisions = analysis.decisions
    assert decisions is not None and decisions.limit
    limit = decisions.limit
    listed = np.flatnonzero(limit.taken)
    queue = listed[np.argsort(limit.rank[listed])][: MOST_ROWS - 1]
    study_rows = decisions.rows[queue]

    added = [Added(each.heading, _in_order(each.values, study_rows), each.holds) for each in source_columns(cases)]
    added.append(Added("Probability", numbers_of(decisions.p[queue])))
    taken = limit.taken[queue]
    if decisions.counts is not None:
        added.append(Added("Cases to take", numbers_of(taken)))
    saving = saving_of(analysis, limit, queue) * taken
    if analysis.scenario.spend:
        spend = spend_of(analysis, queue) * taken
        returns = np.divide(saving, spend, out=np.full(len(queue), np.nan), where=spend > 0)
        added += [
            Added("Spend", numbers_of(spend), "money"),
            Added("Spend so far", numbers_of(spend.cumsum()), "money"),
        ]
        added.append(Added("Saving for each unit spent", numbers_of(returns), "money"))
    added.append(Added("Expected saving", numbers_of(saving), "money"))

    columns = {"Rank": cells_of(Added("", numbers_of(limit.rank[queue]), "whole"), styles, None)}
    if cases.ids:
        columns["Case"] = as_given(cases.ids.take(study_rows), styles)
    columns |= {each.heading: cells_of(each, styles, saving) for each in added}
    sheet.put_row(0, list(columns), styles.heading_centre)
    sheet.put(0, 0, when(changed, f"OLD, from before the change: {prefix}Rank", f"{prefix}Rank"), styles.heading_centre)
    if len(listed) > len(queue):
        sheet.put(0, len(columns) + 1, "The sheet is full. The file of decisions ranks the rest.", styles.alert)
    sheet.widths(12, *[17] * (len(columns) - 1))
    sheet.raw.set_row(0, 48)
    sheet.raw.freeze_panes(1, 0)
    return list(columns.values()), len(queue)


def _in_order(values: Values, order: Ints) -> Values:
    return lambda rows: values(order[rows])
