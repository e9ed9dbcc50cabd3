"""Moving probabilities from the base rate that a model learned to the one that it meets."""

from dataclasses import dataclass
from fractions import Fraction

from reportgen.model.settings import Settings
from reportgen.model.study import Floats, complement


@dataclass(frozen=True)
class Shift:
    """odds′ = odds · [π′/(1 − π′)] / [π/(1 − π)].

    >>> Shift.between(Fraction(1, 2), Fraction(1, 10)).apply(Fraction(4, 5))
    Fraction(4, 13)
    """

    odds_factor: Fraction

    @classmethod
    def between(cls, training: Fraction, population: Fraction) -> "Shift":
        return cls(population / (1 - population) / (training / (1 - training)))

    @classmethod
    def declared(cls, settings: Settings) -> "Shift | None":
        return cls.between(*settings.base_rates) if settings.base_rates else None

    def apply(self, p: Fraction) -> Fraction:
        return p * self.odds_factor / (p * self.odds_factor + 1 - p)

    def undo(self, p: Fraction) -> Fraction:
        return Shift(1 / self.odds_factor).apply(p)

    def apply_to_all(self, p: Floats) -> tuple[Floats, Floats]:
        """The shifted p and 1 − p, each to full precision."""
        event, other = p * float(self.odds_factor), complement(p)
        return event / (event + other), other / (event + other)
