"""Whether chance could explain what was seen."""

import math
from collections.abc import Callable

import numpy as np

from reportgen.engine.problem import Array, Problem
from reportgen.model.evidence import ALARM
from reportgen.model.study import Floats

MIN_OUTCOMES = 30
MIN_OF_EACH_CLASS = 5
_LARGEST_EXPONENT = 600


def enough_outcomes(cases: float, seen: float, expected: float) -> bool:
    """A verdict needs a fair number of cases, and some of each class either seen or expected."""
    rarer_class = min(max(seen, expected), max(cases - seen, cases - expected))
    return bool(cases >= MIN_OUTCOMES and rarer_class >= MIN_OF_EACH_CLASS)


def is_surprising(
    problem: Problem, gap: float, sd: float, swing: Callable[..., Floats], *columns: Array, level: float = ALARM
) -> bool:
    """Whether right probabilities would hardly ever leave a sum over the known outcomes `gap` from its forecast.

    `swing` gives, for a block, what the event adds to each case's term. Standard deviations mislead where a few cases
    carry much of the money, so Chernoff's bound on the tail must be as small as it is for a normal one at `level`.
    """
    if abs(gap) <= level * sd:
        return False

    def exponent(tilt: float) -> float:
        def log_mgf(block: Problem, *columns: Array) -> list[float]:
            tilted = np.clip(tilt * swing(block, *columns), -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
            event, other = block.weights
            return [block.sum((np.log(other + event * np.exp(tilted)) - event * tilted) * block.known)]

        return float(tilt * gap - problem.add_up(log_mgf, *columns)[0])

    # The first tilt is the best one for a normal sum that just passes. A skewed one needs less.
    return any(exponent(share * level**2 / gap) >= level**2 / 2 for share in (1, 0.85, 0.7, 0.55))


def deviation(seen: float, cases: float, rate: float) -> float:
    """How far a count lies from what a rate would give, on the scale of standard deviations: the root of twice the
    log-likelihood ratio, which holds for small counts too.

    >>> round(deviation(60, 100, 0.5), 1)
    2.0
    """
    pairs = (seen, cases * rate), (cases - seen, cases * (1 - rate))
    ratio = sum(count * math.log(count / max(expected, 1e-300)) for count, expected in pairs if count > 0)
    return math.sqrt(2 * max(ratio, 0))


def contrast(seen: float, cases: float, other_seen: float, other_cases: float) -> float:
    """How far two rates lie apart, on the same scale."""
    rate = (seen + other_seen) / ((cases + other_cases) or 1)
    return math.hypot(deviation(seen, cases, rate), deviation(other_seen, other_cases, rate))
