"""The columns that the Decisions sheet and the decisions file add to the user's own.

Each gives its values a block of rows at a time, so ten million rows need no second copy in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from reportgen.model.analysis import Analysis, Conclusions, Decisions, Limit
from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.study import Amount, Cases, Floats, Ints, Mask, Scores
from reportgen.render.reasons import Reasons, Rows
from reportgen.render.wording import Wording

Values = Callable[[Rows], pl.Series]
Holds = Literal["number", "whole", "money", "share", "text"]
_WORDED_AT_ONCE = 2**20
SAME, CHANGED = "No", "Yes"


@dataclass(frozen=True)
class Added:
    heading: str
    values: Values
    holds: Holds = "number"
    width: int = 14


def numbers_of(values: Floats | Ints) -> Values:
    """NaN is a blank."""
    return lambda rows: pl.Series(values[rows], nan_to_null=True)


def names_of(codes: Ints, names: tuple[str, ...]) -> Values:
    return lambda rows: pl.Series(names, dtype=pl.String).gather(codes[rows])


def source_columns(cases: Cases) -> list[Added]:
    """Where each row stands in the input."""
    row = Added("Source row", lambda rows: pl.Series(cases.source_rows[rows] + 1), width=9)
    return (
        [row]
        if cases.sheet_of is None
        else [Added("Source sheet", names_of(cases.sheet_of, cases.sheets), "text"), row]
    )


def saving_of(analysis: Analysis, limit: Limit, rows: Rows) -> Floats:
    """What the limited action is expected to save on one case of each row, over its fallback."""
    assert analysis.decisions is not None
    expected = analysis.decisions.expected[:, rows]
    otherwise = np.take_along_axis(expected, limit.fallback[rows][None], 0)[0]
    saving: Floats = otherwise - expected[analysis.scenario.limited_action]
    return saving


def spend_of(analysis: Analysis, rows: Rows) -> Floats:
    """What the limited action lays out on one case of each row."""
    spend = analysis.scenario.spend
    assert analysis.decisions is not None and spend
    study_rows = analysis.decisions.rows[rows]
    return np.full(len(study_rows), float(spend.value)) if isinstance(spend, Amount) else spend.values[study_rows]


class DecisionTable:
    """A position counts the user's columns first, and then `added`."""

    def __init__(self, cases: Cases, conclusions: Conclusions, words: Wording) -> None:
        self.cases, self._lead, self._words = cases, conclusions.lead, words
        self.analyses = [analysis for analysis in conclusions.analyses if analysis.decisions]
        self.added = source_columns(cases)
        self._inputs: dict[object, int] = {}

    @property
    def width(self) -> int:
        return len(self.cases.columns) + len(self.added)

    def prefix(self, analysis: Analysis) -> str:
        return f"{self._words.label(analysis)}: " if len(self.analyses) > 1 else ""

    def append(self, column: Added) -> int:
        self.added.append(column)
        return self.width - 1

    def input(
        self, key: object, heading: str, values: Floats | Ints, place: Place | None = None, may_be_own: bool = True
    ) -> int:
        """The user's own column where it holds just these numbers, or else a new one that does."""
        if key not in self._inputs:
            is_known = ~np.isnan(values)
            own = (
                index
                for index, column in enumerate(self.cases.columns)
                if (place is None or column.place == place)
                and np.array_equal(column.kinds == Kind.NUMBER, is_known)
                and np.array_equal(column.kinds == Kind.EMPTY, ~is_known)
                and np.array_equal(column.numbers == values, is_known)
            )
            found = next(own, None) if may_be_own else None
            self._inputs[key] = self.append(Added(heading, numbers_of(values))) if found is None else found
        return self._inputs[key]

    def probability(self, analysis: Analysis) -> int:
        """The column of the probabilities that the decisions rest on."""
        scores, decisions = analysis.source, analysis.decisions
        assert isinstance(scores, Scores) and decisions is not None
        model = f"{scores.name}: " if len(self.cases.models) > 1 else ""
        what = "Score" if analysis.is_raw_score else "Probability"
        given = self.input(scores, f"{model}{what} used", scores.values, scores.place)
        if not analysis.is_raw_score and not self._words.study.settings.base_rates:
            return given
        key = "made", scores if self.cases.scenario_of is None else analysis
        if key not in self._inputs:
            heading = "Probability from the score" if analysis.is_raw_score else "Corrected probability"
            values = self.among_all(decisions, numbers_of(decisions.p))
            self._inputs[key] = self.append(Added(self.prefix(analysis) + heading, values))
        return self._inputs[key]

    def working(self, analysis: Analysis) -> dict[str, int]:
        """Adds an analysis's columns, and returns their positions by role."""
        assert analysis.decisions is not None
        positions = {"p": self.probability(analysis)}
        for role, column in self._working(analysis, analysis.decisions).items():
            values = self.among_all(analysis.decisions, column.values)
            positions[role] = self.append(
                Added(self.prefix(analysis) + column.heading, values, column.holds, column.width)
            )
        return positions

    def _working(self, analysis: Analysis, decisions: Decisions) -> dict[str, Added]:
        names = analysis.scenario.action_names
        name_width = min(max(12, *map(len, names)) + 2, 40)
        columns = {
            f"expected {index}": Added(f"Expected cost: {name}", numbers_of(decisions.expected[index]), "money", 16)
            for index, name in enumerate(names)
        }
        if decisions.thresholds is not None and not analysis.scenario.fixed:
            columns["threshold"] = Added("Own threshold", numbers_of(decisions.thresholds), "share", 11)
        columns["decision"] = Added("Decision", names_of(decisions.chosen, names), "text", name_width)
        if analysis is self._lead or self.cases.scenario_of is not None:
            columns["reason"] = Added(
                "Reason", self._reasons(analysis, decisions), "text", 58 if decisions.limit else 42
            )
        columns["cost"] = whole_rows("Expected cost", decisions.cost, decisions)
        if analysis.swap:
            today = analysis.swap.today_by_row
            columns["today"] = Added("Today's decision", names_of(today, names), "text", name_width)
            differs = _differs(decisions, today).view(np.int8)
            columns["differs"] = Added("Differs from today", names_of(differs, (SAME, CHANGED)), "text", 10)
        if limit := decisions.limit:
            columns["saving"] = Added(
                "Expected saving", lambda rows: pl.Series(saving_of(analysis, limit, rows)), "money"
            )
            columns["rank"] = Added("Rank", lambda rows: pl.Series(limit.rank[rows]).replace(0, None), width=9)
            if decisions.counts is not None:
                heading = f"Cases: {names[analysis.scenario.limited_action]}"
                columns["taken"] = Added(heading, numbers_of(limit.taken))
        return columns

    def _reasons(self, analysis: Analysis, decisions: Decisions) -> Values:
        """Each call costs some milliseconds, so as many rows as a sheet holds are worded at once."""
        reasons = Reasons(analysis, self._words).of
        return reasons(slice(None)).__getitem__ if len(decisions) <= _WORDED_AT_ONCE else reasons

    def among_all(self, decisions: Decisions, values: Values) -> Values:
        """Values for the rows of one analysis, among blanks for the others."""
        if len(decisions) == len(self.cases):
            return values

        def with_blanks(rows: Rows) -> pl.Series:
            wanted = np.arange(*rows.indices(len(self.cases))) if isinstance(rows, slice) else rows
            nearest = np.searchsorted(decisions.rows, wanted).clip(max=len(decisions) - 1)
            return values(nearest).set(pl.Series(decisions.rows[nearest] != wanted), None)

        return with_blanks


def whole_rows(heading: str, for_one: Floats, decisions: Decisions) -> Added:
    """Money for all the cases that a row stands for, so that the column adds up to the total."""
    if decisions.counts is None:
        return Added(heading, numbers_of(for_one), "money")
    return Added(f"{heading} of all its cases", numbers_of(for_one * decisions.counts), "money")


def _differs(decisions: Decisions, today: Ints) -> Mask:
    """A row that a limit splits has two decisions, so one of them differs."""
    differs: Mask = decisions.chosen != today
    if decisions.limit and decisions.counts is not None:
        differs |= (decisions.limit.taken > 0) & (decisions.limit.taken < decisions.counts)
    return differs
