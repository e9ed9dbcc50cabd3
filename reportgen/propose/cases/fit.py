"""How a column of two classes goes with the scores. This evidence has no language."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.study import Floats, Ints

BEYOND_CHANCE = 3  # standard errors
_FEWEST_OF_A_CLASS = 3
_FEWEST_FOR_A_CUT = 20
_NEVER_CERTAIN = 0.005


@dataclass(frozen=True)
class Fit:
    separation: float = 0.0  # in standard errors, above 0 where the first class has the higher scores
    is_cut: bool = False  # the score alone decides the class, so the column is a prediction or a decision
    gain: float = 0.0  # the log-likelihood of the classes under the scores, less that under their own rate
    surplus: float = 0.0  # cases of the first class beyond those that the scores expect, in standard errors

    @property
    def follows(self) -> bool:
        return abs(self.separation) >= BEYOND_CHANCE and not self.is_cut

    @property
    def is_forecast(self) -> bool:
        """Whether the scores are fair probabilities of the first class."""
        return self.gain > 1.5 and abs(self.surplus) < BEYOND_CHANCE and not self.is_cut

    @property
    def is_unrelated(self) -> bool:
        return abs(self.separation) < 2 and BEYOND_CHANCE < abs(self.surplus) < np.inf

    @property
    def may_be_forecast(self) -> bool:
        return self.separation > 0.5 and abs(self.surplus) < BEYOND_CHANCE and not self.is_cut


def fit(scores: Floats, classes: Ints) -> Fit:
    """`classes` are 1 for the first, 0 for the second, and below 0 where not known."""
    known = (classes >= 0) & ~np.isnan(scores)
    scores, is_first = scores[known], classes[known] == 1
    first, second = scores[is_first], scores[~is_first]
    if min(len(first), len(second)) < _FEWEST_OF_A_CLASS or scores.min() == scores.max():
        return Fit()
    separation = float((first.mean() - second.mean()) / scores.std() / (1 / len(first) + 1 / len(second)) ** 0.5)
    is_cut = len(scores) >= _FEWEST_FOR_A_CUT and bool(first.min() >= second.max() or first.max() <= second.min())
    if scores.min() < 0 or scores.max() > 1.001:
        return Fit(separation, is_cut, surplus=np.inf)
    p, rate = scores.clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN), is_first.mean()
    gain = np.log(np.where(is_first, p / rate, (1 - p) / (1 - rate))).sum()
    # A model may be a tenth off and still be the model.
    spread = max((p * (1 - p)).sum() ** 0.5, min(p.sum(), (1 - p).sum()) / 10)
    return Fit(separation, is_cut, float(gain), float((len(first) - p.sum()) / spread))
