"""One sign and one precision for all the totals of an analysis."""

from dataclasses import dataclass
from typing import Literal

from reportgen.model.analysis import Analysis
from reportgen.render.formats import Number, Show, rounded

_WHOLE_FROM = 100
_WHOLE_FOR_ONE = 1000


@dataclass(frozen=True)
class Money:
    """Where the advice brings a gain, every figure is shown as a gain, and otherwise as a cost."""

    show: Show
    kind: Literal["gain", "cost"]
    places: int

    @classmethod
    def of(cls, analysis: Analysis, show: Show) -> "Money":
        total = total_cost(analysis)
        is_gain = total < 0 if total else analysis.scenario.matrices[0].given_as_benefits
        size = max(abs(total), abs(analysis.evidence.saving.amount) if analysis.evidence.saving else 0)
        return cls(show, "gain" if is_gain else "cost", 0 if size >= _WHOLE_FROM else show.places_for([size + 1e-5]))

    @property
    def sign(self) -> int:
        """What a cost is multiplied by."""
        return -1 if self.kind == "gain" else 1

    def total(self, amount: Number) -> str:
        """With the currency. An amount that this precision would hide keeps its own."""
        is_hidden = not rounded(amount, self.places)
        return self.show.money(amount, None if is_hidden else self.places)

    def each(self, amount: Number) -> str:
        """For one case or one place: with cents unless it is large."""
        return self.show.money(amount, 0 if abs(float(amount)) >= _WHOLE_FOR_ONE else None)

    def cell(self, amount: Number | None) -> str:
        """For a table, whose heading names the currency."""
        return self.show.amount(amount, self.places)

    def net(self, cost: Number | None) -> str:
        """A cost as a cell, with this analysis's sign."""
        return self.cell(None if cost is None else self.sign * cost)


def total_cost(analysis: Analysis) -> float:
    """Expected of the cases, or that of the counts. Costs alone have none."""
    if analysis.decisions:
        return analysis.decisions.total
    return float(-analysis.value.in_use * sum(analysis.confusion)) if analysis.value and analysis.confusion else 0.0
