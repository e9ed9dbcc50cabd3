"""The Decisions sheet: every case with the user's own columns, then the working of each analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

import numpy as np
import polars as pl

from reportgen.model.analysis import Analysis
from reportgen.model.column import Column, Kind
from reportgen.model.place import column_letters
from reportgen.model.study import UNKNOWN, Amount, CaseAmounts, Cases, Floats, Scenario
from reportgen.render.decision_table import Added, DecisionTable, names_of, whole_rows
from reportgen.render.wording import Wording
from reportgen.render.workbook import rows
from reportgen.render.workbook.book import LIVE_ROWS, MOST_COLUMNS, Formula, Sheet, Styles, when
from reportgen.render.workbook.case_formulas import CaseFormulas, cell
from reportgen.render.workbook.costs_sheet import CostsSheet
from reportgen.render.workbook.rows import Cells, Parts
from reportgen.render.workbook.stated import on_drivers

_LIVE_ACTIONS = 8  # With more, the formula would pass Excel's 8,192 characters.
_SHARE_FORMAT, _WHOLE_FORMAT = "0.00%_)_)", "0_)_)"

# Where an analysis's columns stand, by role, for the summary to add up.
Ranges = Mapping[str, str]


def why_not_live(analyses: Sequence[Analysis], cases: Cases, words: Wording) -> str | None:
    if len(cases) > LIVE_ROWS:
        return f"there are more than {words.show.count(LIVE_ROWS)} rows"
    if any(len(each.scenario.action_names) > _LIVE_ACTIONS for each in analyses):
        return f"there are more than {_LIVE_ACTIONS} actions"
    is_limited = any(each.decisions and each.decisions.limit for each in analyses)
    return "no formula ranks cases under a limit" if is_limited else None


class DecisionsSheet:
    """Its cells are formulas, unless the Costs sheet has a reason why not."""

    def __init__(self, sheet: Sheet, table: DecisionTable, costs: CostsSheet, words: Wording) -> None:
        self._table, self._cases, self._costs, self._words = table, table.cases, costs, words
        self._sheet, why_values = sheet, costs.why_values
        self._formulas: dict[int, Parts] = {}
        self._amounts: dict[int, Floats] = {}  # that choose the decimals of each column of money
        self._old_when_changed: set[int] = set()
        self.ranges: dict[Analysis, Ranges] = {}
        for analysis in table.analyses:
            assert analysis.decisions is not None
            positions = table.working(analysis) if why_values else self._add_live(analysis)
            self._amounts |= dict.fromkeys(positions.values(), analysis.decisions.expected)
            if why_values:
                self._old_when_changed |= {positions[role] for role in ("decision", "threshold") if role in positions}

    def _add_live(self, analysis: Analysis) -> dict[str, int]:
        self._table.probability(analysis)
        costs = self._cost_references(analysis.scenario)
        positions = self._outcome_columns(analysis) | self._table.working(analysis)
        if "events" in positions and analysis.outcomes.stand_for_all:
            positions["realised"] = self._realised_column(analysis)
        formulas = CaseFormulas(positions, costs, self._costs.cells[analysis.scenario][0].names).by_role()
        if "reason" in positions:
            reported = self._table.added[positions["reason"] - len(self._cases.columns)].values
            changed = rows.literal(lambda _: pl.Series([self._words.say("reason.costs_changed")]))
            formulas["reason"] = [f"IF({escape(self._costs.changed)},", changed, ",", rows.literal(reported), ")"]
        self._formulas |= {positions[role]: formula for role, formula in formulas.items()}
        self.ranges[analysis] = {role: self._range(position) for role, position in positions.items()}
        return positions

    def _outcome_columns(self, analysis: Analysis) -> dict[str, int]:
        cases, positions = self._cases, {}
        events = np.where(cases.outcomes == UNKNOWN, np.nan, cases.outcomes) if cases.events is None else cases.events
        if cases.counts is not None:
            positions["count"] = self._table.input("count", "Cases in the row", cases.counts)
            events = events * cases.counts if cases.events is None else events
        if analysis.decisions and analysis.decisions.known:
            heading = "Event happened" if cases.counts is None else "Events in the row"
            positions["events"] = self._table.input("events", heading, events)
        return positions

    def _realised_column(self, analysis: Analysis) -> int:
        decisions = analysis.decisions
        assert decisions is not None
        heading = "Realised cost in hindsight" if analysis.fit else "Realised cost"
        column = whole_rows(self._table.prefix(analysis) + heading, decisions.real_cost, decisions)
        return self._table.append(replace(column, values=self._table.among_all(decisions, column.values)))

    def _cost_references(self, scenario: Scenario) -> list[Parts]:
        """For each cost, where a row finds it: in a cell of the Costs sheet, or in a column of its own row."""
        references: list[Parts] = []
        for index in range(len(scenario.matrices[0].costs)):
            by_segment = [
                cells.costs[index] or self._cost_column(scenario, matrix.costs[index])
                for matrix, cells in zip(scenario.matrices, self._costs.cells[scenario], strict=True)
            ]
            if scenario.segment_of is None:
                references.append([by_segment[0]] if isinstance(by_segment[0], str) else cell(by_segment[0]))
                continue
            starts = tuple(each if isinstance(each, str) else column_letters(each) for each in by_segment)
            is_column = np.array([isinstance(each, int) for each in by_segment])[scenario.segment_of]
            own_rows = pl.Series(np.arange(len(self._cases)) + 2).cast(pl.String).set(pl.Series(~is_column), "")
            references.append([names_of(scenario.segment_of, starts), own_rows.__getitem__])
        return references

    def _cost_column(self, scenario: Scenario, cost: Amount | CaseAmounts) -> int:
        assert isinstance(cost, CaseAmounts)
        heading = f"{cost.label.removeprefix('=')} (as a cost)"
        pieces = on_drivers(cost, self._costs.drivers.get(scenario, {}), self._cases.columns)
        if not pieces:
            return self._table.input(cost, heading, cost.values, cost.place)
        position = self._table.input(cost, heading, cost.values, may_be_own=False)
        self._formulas[position] = [
            part
            for piece in pieces
            for part in (cell(piece) if isinstance(piece, int) else [escape(self._sheet.as_stored(piece), quote=False)])
        ]
        return position

    def _range(self, position: int) -> str:
        letters = column_letters(position)
        return f"Decisions!${letters}$2:${letters}${len(self._cases) + 1}"

    def write(self, styles: Styles) -> tuple[list[Cells], int]:
        """Writes the headings, and returns the rows to go under them."""
        if self._table.width + 2 > MOST_COLUMNS:
            raise rows.TooLong
        sheet, columns = self._sheet, []
        for position, given in enumerate(self._cases.columns):
            sheet.put(0, position, given.heading, styles.own_heading)
            sheet.raw.set_column(position, position, _width(given))
            columns.append(as_given(given, styles))
        for position, added in enumerate(self._table.added, len(columns)):
            heading: str | Formula = added.heading
            if position in self._old_when_changed:
                heading = when(self._costs.changed, f"OLD, from before the change: {heading}", added.heading)
            sheet.put(0, position, heading, styles.heading_centre)
            sheet.raw.set_column(position, position, added.width)
            columns.append(cells_of(added, styles, self._amounts.get(position), self._formulas.get(position)))
        sheet.raw.set_row(0, 48)
        sheet.raw.freeze_panes(1, 1)
        sheet.raw.repeat_rows(0)
        sheet.raw.autofilter(0, 0, len(self._cases), len(columns) - 1)
        if reason := self._costs.why_values:
            note = f"This sheet holds values, not formulas, because {reason}. It does not follow the Costs sheet."
            sheet.put(0, len(columns) + 1, note, styles.wrapped)
            sheet.raw.set_column(len(columns) + 1, len(columns) + 1, 48)
        return columns, len(self._cases)


def cells_of(column: Added, styles: Styles, amounts: Floats | None, formula: Parts | None = None) -> Cells:
    if column.holds == "text":
        return rows.texts(column.values, formula)
    if column.holds == "money" and amounts is not None:
        return rows.numbers(column.values, styles.money_index(amounts), formula)
    if column.holds == "share":
        return rows.numbers(column.values, styles.index(_SHARE_FORMAT), formula, gives_blanks=True)
    return rows.numbers(column.values, styles.index(_WHOLE_FORMAT if column.holds == "whole" else None), formula)


def as_given(column: Column, styles: Styles) -> Cells:
    is_date = column.kinds == Kind.DATE
    if not is_date.any():
        return rows.as_given(column, styles.index(column.number_format), 0)
    days = column.numbers[is_date]
    usual = "hh:mm:ss" if days.max() < 1 else "yyyy-mm-dd hh:mm:ss" if (days % 1).any() else "yyyy-mm-dd"
    # The column's one known format is that of its first number or date.
    dates_lead = is_date[np.isin(column.kinds, (Kind.NUMBER, Kind.DATE)).argmax()]
    number_format, date_format = (None, column.number_format) if dates_lead else (column.number_format, None)
    return rows.as_given(column, styles.index(number_format), styles.index(date_format or usual))


def _width(column: Column) -> float:
    longest = max(len(column.text_at(index)) for index in range(min(len(column.kinds), 20)))
    longest_word = max(map(len, column.heading.split()), default=0)
    return min(max(longest + 2, longest_word + 4, 10), 40)
