"""The Decisions sheet: every case with the user's own columns, then the working of each analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reportgen.model.analysis import Analysis, Decisions
from reportgen.model.column import Column, Kind
from reportgen.model.place import Place, column_letters
from reportgen.model.study import UNKNOWN, CaseAmounts, Cases, Floats, Ints, Scenario, Scores
from reportgen.render.formats import Show
from reportgen.render.wording import Wording
from reportgen.render.workbook import rows
from reportgen.render.workbook.book import Sheet, Styles
from reportgen.render.workbook.costs_sheet import MatrixCells
from reportgen.render.workbook.rows import ROW, Cells, Parts

LIVE_ROWS = 20_000
# Floats cannot tell costs apart that differ by less than this share of their sizes, so that counts as a tie.
_TIE = "1E-15"
_HAIR = "1E-12"
_LIVE_ACTIONS = 8  # With more, the formula would pass Excel's 8,192 characters.


@dataclass(frozen=True)
class Ranges:
    """Where an analysis's formulas stand, for the summary to add up."""

    decision: str
    cost: str
    realised: str | None
    outcome: str | None


def why_not_live(analysis: Analysis, cases: Cases, show: Show) -> str | None:
    if len(cases) > LIVE_ROWS:
        return f"there are more than {show.count(LIVE_ROWS)} cases"
    if len(analysis.scenario.action_names) > _LIVE_ACTIONS:
        return f"there are more than {_LIVE_ACTIONS} actions"
    return "no formula ranks cases under a capacity" if analysis.decisions and analysis.decisions.limit else None


class DecisionsSheet:
    def __init__(
        self, sheet: Sheet, styles: Styles, cases: Cases, cells: Mapping[Scenario, list[MatrixCells]], words: Wording
    ) -> None:
        self._sheet, self._styles, self._cases, self._matrices, self._words = sheet, styles, cases, cells, words
        self.columns: list[Cells] = []
        self._inputs: dict[object, str] = {}
        for column in cases.columns:
            self._add(column.heading, self._as_given(column), _width(column), styles.own_heading)
        self._add("Source row", rows.numbers(cases.source_rows + 1, 0), 9)

    def _as_given(self, column: Column) -> Cells:
        is_date = column.kinds == Kind.DATE
        if not is_date.any():
            return rows.as_given(column, self._styles.index(column.number_format), 0)
        days = column.numbers[is_date]
        usual = "hh:mm:ss" if days.max() < 1 else "yyyy-mm-dd hh:mm:ss" if (days % 1).any() else "yyyy-mm-dd"
        # The column's one known format is that of its first number or date.
        dates_lead = is_date[np.isin(column.kinds, (Kind.NUMBER, Kind.DATE)).argmax()]
        number_format, date_format = (None, column.number_format) if dates_lead else (column.number_format, None)
        return rows.as_given(column, self._styles.index(number_format), self._styles.index(date_format or usual))

    def _add(self, heading: str, cells: Cells, width: float = 14, style: Any = None) -> str:
        index = len(self.columns)
        self._sheet.put(0, index, heading, style or self._styles.heading_centre)
        self._sheet.raw.set_column(index, index, width)
        self.columns.append(cells)
        return column_letters(index)

    def _input(self, key: object, heading: str, values: Floats, place: Place | None) -> str:
        """The user's own column where it holds just these numbers, or else a new one that does."""
        if key not in self._inputs:
            is_known = ~np.isnan(values)
            own = (
                column_letters(index)
                for index, column in enumerate(self._cases.columns)
                if (place is None or column.place == place)
                and np.array_equal(column.kinds, is_known * Kind.NUMBER)
                and np.array_equal(column.numbers[is_known], values[is_known])
            )
            self._inputs[key] = next(own, None) or self._add(heading, rows.numbers(values, 0))
        return self._inputs[key]

    def _spread(self, decisions: Decisions, values: Floats | Ints, blank: float = np.nan) -> Any:
        """Values for some of the cases, among blanks for the others."""
        if len(decisions) == len(self._cases):
            return values
        whole = np.full(len(self._cases), blank)
        whole[decisions.rows] = values
        return whole

    def add(self, analysis: Analysis, prefix: str) -> Ranges | None:
        """Returns the ranges if the cells are formulas."""
        decisions, scores, names = analysis.decisions, analysis.source, analysis.scenario.action_names
        assert decisions is not None and isinstance(scores, Scores)
        is_live = not why_not_live(analysis, self._cases, self._words.show)
        model = f"{scores.name}: " * (len(self._cases.models) > 1)
        p = self._input(scores, f"{model}Probability used", scores.values, scores.place)
        if self._words.is_shifted:
            key = scores if self._cases.scenario_of is None else analysis
            p = self._input(
                (key, "shifted"), f"{prefix}Corrected probability", self._spread(decisions, decisions.p), None
            )
        costs = self._cost_references(analysis.scenario) if is_live else []
        has_outcomes = is_live and decisions.known > 0
        happened = np.where(self._cases.outcomes == UNKNOWN, np.nan, self._cases.outcomes) if has_outcomes else None
        outcome = None if happened is None else self._input("outcome", "Event happened", happened, None)

        def formula(*parts: pl.Expr | str) -> Parts | None:
            return list(parts) if is_live else None

        money = self._styles.money_index(decisions.expected)
        letters = []
        for index, name in enumerate(names):
            weighed = (
                formula(p, ROW, "*", *costs[2 * index], f"+(1-{p}", ROW, ")*", *costs[2 * index + 1])
                if is_live
                else None
            )
            cells = rows.numbers(self._spread(decisions, decisions.expected[index]), money, weighed)
            letters.append(self._add(f"{prefix}Expected cost: {name}", cells, 16))
        labels = self._matrices[analysis.scenario][0].names
        chosen = self._spread(decisions, decisions.chosen, -1)
        choice = _choice(p, letters, costs, labels) if is_live else None
        decision = self._add(
            f"{prefix}Decision", rows.choices(chosen, names, choice), min(max(12, *map(len, names)) + 2, 40)
        )

        def by_decision(options: Sequence[Parts]) -> Parts:
            parts: Parts = []
            for label, option in zip(labels, options[:-1], strict=False):
                parts += [f"IF({decision}", ROW, f"={label},", *option, ","]
            return [*parts, *options[-1], ")" * (len(options) - 1)]

        picked = formula(*by_decision([[letter, ROW] for letter in letters]))
        cost = self._add(f"{prefix}Expected cost", rows.numbers(self._spread(decisions, decisions.cost), money, picked))
        if decisions.limit:
            saving = decisions.expected[1] - decisions.expected[0]
            self._add(f"{prefix}Expected saving", rows.numbers(self._spread(decisions, saving), money))
            rank = np.where(decisions.limit.rank > 0, decisions.limit.rank, np.nan)
            self._add(f"{prefix}Rank", rows.numbers(self._spread(decisions, rank), 0), 9)
        realised = None
        if outcome:
            real = by_decision(
                [[f"IF({outcome}", ROW, "=1,", *costs[k], ",", *costs[k + 1], ")"] for k in range(0, len(costs), 2)]
            )
            realised = self._add(
                f"{prefix}Realised cost", rows.numbers(self._spread(decisions, decisions.real_cost), money, real)
            )
        return (
            Ranges(
                self._range(decision),
                self._range(cost),
                realised and self._range(realised),
                outcome and self._range(outcome),
            )
            if is_live
            else None
        )

    def _cost_references(self, scenario: Scenario) -> list[Parts]:
        references: list[Parts] = []
        for index, cost in enumerate(scenario.matrices[0].costs):
            cells = [matrix.costs[index] or "" for matrix in self._matrices[scenario]]
            if isinstance(cost, CaseAmounts):
                references.append([self._input(cost, f"{cost.label} (as a cost)", cost.values, cost.place), ROW])
            elif scenario.segment_of is None:
                references.append([cells[0]])
            else:
                # The rows are written in blocks, so each finds its segment by its own number.
                by_row = pl.lit(pl.Series(cells).gather(scenario.segment_of))
                references.append([by_row.gather(ROW.cast(pl.Int64) - 2)])
        return references

    def _range(self, letters: str) -> str:
        return f"{self._sheet.name}!${letters}$2:${letters}${len(self._cases) + 1}"

    def finish(self, note: str | None) -> None:
        raw = self._sheet.raw
        raw.set_row(0, 48)
        raw.freeze_panes(1, 1)
        raw.repeat_rows(0)
        raw.autofilter(0, 0, len(self._cases), len(self.columns) - 1)
        if note:
            self._sheet.put(0, len(self.columns) + 1, note, self._styles.wrapped)
            raw.set_column(len(self.columns) + 1, len(self.columns) + 1, 48)


def _choice(p: str, letters: Sequence[str], costs: Sequence[Parts], labels: Sequence[str]) -> Parts:
    """The cheapest action, with the engine's rule for ties."""
    if len(letters) == 2:
        sizes = [part for cost in costs for part in ("+ABS(", *cost, ")")]
        return [
            f"IF({letters[0]}",
            ROW,
            f"-{letters[1]}",
            ROW,
            f"&lt;={_TIE}*(0",
            *sizes,
            f"),{labels[0]},{labels[1]})",
        ]
    # Costs a hair further up the scale give an edge to the higher band. At p = 1 the hair is taken downwards.
    hair: Parts = [f"+IF({p}", ROW, f"=1,-1,1)*{_HAIR}*("]
    nudged: list[Parts] = [
        [letter, ROW, *hair, *costs[2 * index], "-", *costs[2 * index + 1], ")"] for index, letter in enumerate(letters)
    ]
    tests: Parts = []
    for index, label in enumerate(labels[:-1]):
        rest = [part for other in nudged[index + 1 :] for part in (",", *other)][1:]
        tests += ["IF(", *nudged[index], "&lt;=MIN(", *rest, f"),{label},"]
    return [*tests, labels[-1], ")" * (len(labels) - 1)]


def _width(column: Column) -> float:
    longest = max(len(column.text_at(index)) for index in range(min(len(column.kinds), 20)))
    longest_word = max(map(len, column.heading.split()), default=0)
    return min(max(longest + 2, longest_word + 4, 10), 40)
