"""The few cases that a report shows. They carry an id and figures, and none of the user's other columns."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.analysis import Analysis
from reportgen.model.study import Cases, Floats, Ints, Scores


@dataclass(frozen=True)
class Shown:
    name: str
    score: float
    p: float
    costs: list[float]
    action: str
    rank: int


def _smallest(keys: Floats | Ints, count: int) -> Ints:
    """Equal keys go in row order."""
    if len(keys) <= count:
        return np.arange(len(keys))
    within = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return within[np.argsort(keys[within], kind="stable")[:count]]


def shown_cases(analysis: Analysis, cases: Cases, count: int) -> list[Shown]:
    """The head of the work list under a capacity; otherwise all cases if they are few, or the closest calls."""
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
        picked = _smallest(np.abs(two_best[1] - two_best[0]), count)
        if len(decisions) > count:
            picked = picked[np.argsort(decisions.p[picked], kind="stable")]
    return [
        Shown(
            cases.name_of(decisions.rows[index]),
            float(source.values[decisions.rows[index]]),
            float(decisions.p[index]),
            decisions.expected[:, index].tolist(),
            analysis.scenario.action_names[decisions.chosen[index]],
            0 if rank is None else int(rank[index]),
        )
        for index in picked.tolist()
    ]
