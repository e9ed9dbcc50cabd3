"""One case, found by its id or its row, with its decision and the reason."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.study import Cases, Ints
from reportgen.model.text import clip
from reportgen.plan.column_values import id_texts
from reportgen.render.reasons import Reasons
from reportgen.render.wording import Wording

_MOST_CASES, _MOST_ANALYSES, _MOST_CELLS = 5, 12, 40
_ROW = re.compile(r"(?i)(row|line)?\s*(\d{1,9})")


@dataclass(frozen=True)
class Decided:
    title: str
    action: str
    reason: str
    figures: list[tuple[str, str]]


@dataclass(frozen=True)
class FoundCase:
    name: str
    row: str
    decided: list[Decided]
    cells: list[tuple[str, str]]


@dataclass(frozen=True)
class Found:
    has_ids: bool = False
    example: str = ""  # empty where the study has no cases
    caveat: str = ""
    cases: list[FoundCase] = field(default_factory=list)
    more: int = 0
    alike: list[str] = field(default_factory=list)


def look_up(wanted: str, conclusions: Conclusions, words: Wording) -> Found:
    if not (cases := words.study.cases):
        return Found()
    rows, alike = _rows_called(wanted, cases) if wanted else (np.zeros(0, int), [])
    analyses = sorted(conclusions.analyses, key=lambda each: each is not conclusions.lead)[:_MOST_ANALYSES]
    found = [
        FoundCase(
            cases.name_of(row),
            cases.row_of(row),
            list(_decided(row, analyses, words)),
            [(column.heading, clip(column.text_at(row), 80)) for column in cases.columns[:_MOST_CELLS]],
        )
        for row in rows[:_MOST_CASES].tolist()
    ]
    caveat = words.caveat(conclusions.lead)
    return Found(cases.ids is not None, cases.name_of(0), caveat, found, len(rows[_MOST_CASES:]), alike)


def _rows_called(wanted: str, cases: Cases) -> tuple[Ints, list[str]]:
    """The rows, or else ids that hold the text. Where cases have ids, a bare number is never taken for a row."""
    alike = []
    if cases.ids is not None:
        ids = id_texts(cases.ids)
        folded = ids.str.to_lowercase()
        for is_it in (ids == wanted, folded == wanted.lower()):
            if len(rows := is_it.arg_true().to_numpy()):
                return rows, []
        alike = ids.filter(folded.str.contains(wanted.lower(), literal=True)).head(_MOST_CASES).to_list()
    if (row := _ROW.fullmatch(wanted)) and (row[1] or cases.ids is None):
        return np.flatnonzero(cases.source_rows == int(row[2]) - 1), []
    return np.zeros(0, int), alike


def _decided(row: int, analyses: list[Analysis], words: Wording) -> Iterator[Decided]:
    show = words.show
    for analysis in analyses:
        decisions, names = analysis.decisions, analysis.scenario.action_names
        if decisions is None or not len(at := np.flatnonzero(decisions.rows == row)):
            continue
        costs = decisions.expected[:, at[0]].tolist()
        money = words.money(analysis)
        figures = [("Probability", show.percent(float(decisions.p[at[0]]), words.places(analysis)))]
        figures += [
            (f"Expected {money.kind}: {name}", money.each(money.sign * cost))
            for name, cost in zip(names, costs, strict=True)
        ]
        yield Decided(
            words.label(analysis) if len(analyses) > 1 else "",
            names[decisions.chosen[at[0]]],
            Reasons(analysis, words).of(at)[0],
            figures,
        )
