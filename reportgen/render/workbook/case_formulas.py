"""The formulas of one analysis in the Decisions sheet, as pieces of XML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.model.place import column_letters
from reportgen.render.decision_table import CHANGED, SAME
from reportgen.render.workbook.rows import ROW, Parts

# Floats cannot tell costs apart that differ by less than this share of their sizes, so that counts as a tie.
_TIE = "1E-15"
_HAIR = "1E-12"


def cell(position: int) -> Parts:
    """The same row's cell in another column."""
    return [column_letters(position), ROW]


@dataclass(frozen=True)
class CaseFormulas:
    positions: Mapping[str, int]  # of the columns, by role
    costs: Sequence[Parts]  # in the order of Matrix.costs
    labels: Sequence[str]  # the cells that hold the actions' names

    def _cell(self, role: str) -> Parts:
        return cell(self.positions[role])

    def by_role(self) -> dict[str, Parts]:
        formulas = {f"expected {action}": self._weighed(action, self._cell("p"), ["1"]) for action in self._actions}
        formulas["decision"] = self._cheaper_of_two() if len(self.labels) == 2 else self._cheapest()
        formulas["cost"] = self._by_decision([self._cell(f"expected {action}") for action in self._actions])
        count: Parts = self._cell("count") if "count" in self.positions else ["1"]
        if "count" in self.positions:
            formulas["cost"] += ["*", *count]
        if "realised" in self.positions:
            events = self._cell("events")
            formulas["realised"] = self._by_decision([self._weighed(each, events, count) for each in self._actions])
        if "threshold" in self.positions:
            formulas["threshold"] = self._threshold()
        if "differs" in self.positions:
            formulas["differs"] = ["IF(", *self._cell("decision"), "=", *self._cell("today"), f',"{SAME}","{CHANGED}")']
        return formulas

    @property
    def _actions(self) -> range:
        return range(len(self.labels))

    def _weighed(self, action: int, events: Parts, whole: Parts) -> Parts:
        return [*events, "*", *self.costs[2 * action], "+(", *whole, "-", *events, ")*", *self.costs[2 * action + 1]]

    def _by_decision(self, options: Sequence[Parts]) -> Parts:
        parts: Parts = []
        for label, option in zip(self.labels, options[:-1], strict=False):
            parts += ["IF(", *self._cell("decision"), f"={label},", *option, ","]
        return [*parts, *options[-1], ")" * (len(options) - 1)]

    def _threshold(self) -> Parts:
        """Blank where one action is the cheaper at every probability, and in the rows of other scenarios."""
        tp, fp, fn, tn = self.costs
        false_alarm: Parts = ["(", *fp, "-", *tn, ")"]
        miss: Parts = ["(", *fn, "-", *tp, ")"]
        always: Parts = ["AND(", *false_alarm, "&lt;=0,", *miss, "&gt;=0)"]
        never: Parts = ["AND(", *false_alarm, "&gt;0,", *miss, "&lt;0)"]
        has_none: Parts = ["OR(", *always, ",", *never, ",", *self._cell("decision"), '="")']
        return ["IF(", *has_none, ',"",', *false_alarm, "/(", *false_alarm, "+", *miss, "))"]

    def _cheaper_of_two(self) -> Parts:
        sizes = [part for cost in self.costs for part in ("+ABS(", *cost, ")")]
        gap: Parts = [*self._cell("expected 0"), "-", *self._cell("expected 1")]
        return ["IF(", *gap, f"&lt;={_TIE}*(0", *sizes, f"),{self.labels[0]},{self.labels[1]})"]

    def _cheapest(self) -> Parts:
        """Costs a hair further up the scale give an edge to the higher band. At p = 1 the hair is taken downwards."""
        hair: Parts = ["+IF(", *self._cell("p"), f"=1,-1,1)*{_HAIR}*("]
        nudged: list[Parts] = [
            [*self._cell(f"expected {action}"), *hair, *self.costs[2 * action], "-", *self.costs[2 * action + 1], ")"]
            for action in self._actions
        ]
        tests: Parts = []
        for index, label in enumerate(self.labels[:-1]):
            rest = [part for other in nudged[index + 1 :] for part in (",", *other)][1:]
            tests += ["IF(", *nudged[index], "&lt;=MIN(", *rest, f"),{label},"]
        return [*tests, self.labels[-1], ")" * (len(self.labels) - 1)]
