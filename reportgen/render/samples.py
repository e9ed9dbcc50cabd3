"""The few cases that a report shows. They carry figures, and no column but those that their costs rest on."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.analysis import Analysis
from reportgen.model.column import Kind
from reportgen.model.study import CaseAmounts, Floats, Ints, Scores
from reportgen.render.wording import Wording, sentence

_MOST_AMOUNTS = 2
_LOOKED_AT = 50  # for each close call that is shown, so as not to show the same one over and over


@dataclass(frozen=True)
class Shown:
    row: int
    score: float
    p: float
    costs: list[float]
    action: int
    rank: int


def _smallest(keys: Floats | Ints, count: int) -> Ints:
    """Equal keys go in row order."""
    if len(keys) <= count:
        return np.arange(len(keys))
    within = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return within[np.argsort(keys[within], kind="stable")[:count]]


def shown_cases(analysis: Analysis, count: int) -> list[Shown]:
    """The head of the work list under a limit; otherwise all cases if they are few, or the closest calls."""
    decisions, source = analysis.decisions, analysis.source
    assert decisions is not None and isinstance(source, Scores)
    rank = decisions.limit.rank if decisions.limit and decisions.limit.binds else None
    picked: Ints
    if rank is not None:
        queue = np.flatnonzero((rank > 0) & (rank <= count))
        picked = queue[np.argsort(rank[queue])]
    else:
        expected = decisions.expected
        two_best = expected if len(expected) == 2 else np.partition(expected, 1, axis=0)
        picked = _smallest(np.abs(two_best[1] - two_best[0]), count * _LOOKED_AT)
        if len(decisions) > count:
            gaps = two_best[1, picked] - two_best[0, picked]
            different = np.unique(gaps, return_index=True)[1]
            picked = picked[different[_smallest(np.abs(gaps[different]), count)]]
            picked = picked[np.argsort(decisions.p[picked], kind="stable")]
    return [
        Shown(
            int(decisions.rows[index]),
            float(source.values[decisions.rows[index]]),
            float(decisions.p[index]),
            decisions.expected[:, index].tolist(),
            int(decisions.chosen[index]),
            0 if rank is None else int(rank[index]),
        )
        for index in picked.tolist()
    ]


def typical_amounts(analysis: Analysis, words: Wording) -> list[tuple[str, list[str]]]:
    """What tells the typical cases apart, by heading: the columns that the costs' formulas name, or else the costs."""
    cases, show, rows = words.study.cases, words.show, [each.row for each in analysis.typical]
    assert cases
    varying = {at: cost for at, cost in enumerate(analysis.parts[0].matrix.costs) if isinstance(cost, CaseAmounts)}
    formulas = " ".join(cost.stated or "" for cost in varying.values()).casefold().replace("[@[", "[@")
    named = [each for each in cases.columns if f"[@{each.heading.casefold()}]" in formulas]
    are_amounts = all(
        (each.kinds[rows] == Kind.NUMBER).all() and not (cases.ids and cases.ids.heading == each.heading)
        for each in named
    )
    if 0 < len(named) <= _MOST_AMOUNTS and are_amounts:
        found = [(sentence(each.heading.replace("_", " ")), each.numbers[rows].tolist()) for each in named]
    else:
        first = analysis.typical[0].cost
        found = [
            (
                words.in_currency(sentence(words.amount_name(analysis, at))),
                [
                    (-1 if words.is_gain(analysis, at) else 1) * float((each.part.matrix.fixed or ())[at])
                    for each in analysis.typical
                ],
            )
            for at in list(dict.fromkeys([first, *varying]))[:_MOST_AMOUNTS]
        ]
    return [
        (heading, [show.amount(each, show.places_for(values) * (max(map(abs, values)) < 1000)) for each in values])
        for heading, values in found
    ]
