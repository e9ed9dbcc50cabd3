"""The typed cells that a scenario's formulas rest on, and the scenario with some of them changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from reportgen.load.amounts import AmountReader, terms_of
from reportgen.model.finding import Refused
from reportgen.model.place import Place
from reportgen.model.settings import is_formula
from reportgen.model.study import Amount, Cost, Driver, Matrix, Scenario, exact
from reportgen.plan.cells import cell_at

_MOST_DRIVERS = 40
Changed = Mapping[Place, float]


class Drivers:
    """`texts` are the stated amounts of each matrix."""

    def __init__(self, amounts: AmountReader, scenario: Scenario, texts: Sequence[Sequence[str]], spend: str) -> None:
        self._amounts, self._as_given, self._texts, self._spend = amounts, scenario, texts, spend
        places = dict.fromkeys(place for own in texts for text in own for place in self._under(text))
        cells = (cell_at(amounts.book, place) for place in list(places)[:_MOST_DRIVERS])
        self._cells = [cell for cell in cells if cell and cell.readings]
        if self._cells:
            matrices = tuple(_with_costs(each, list(map(self._live, each.costs))) for each in scenario.matrices)
            self._as_given = replace(scenario, matrices=matrices, spend=scenario.spend and self._live(scenario.spend))

    def _live(self, cost: Cost) -> Cost:
        places, amounts = [cell.place for cell in self._cells], self._amounts
        return (
            replace(cost, live=amounts.calculator.inlined(cost.stated, places, amounts.cases)) if cost.stated else cost
        )

    def _under(self, text: str) -> Iterator[Place]:
        """A cost that is itself typed is no driver: its leeway says all there is to say."""
        calculator, terms = self._amounts.calculator, terms_of(text)
        if is_formula(text) and not terms:
            yield from calculator.drivers(text, self._amounts.cases)
        for term in terms:
            if (cell := cell_at(self._amounts.book, calculator.references(term).cells[0])) and cell.formula:
                yield from calculator.drivers(term)

    def scenario(self, changed: Changed) -> Scenario:
        given = self._as_given
        drivers = tuple(
            Driver(
                cell.place,
                self._amounts.labels.name(cell.place),
                exact(changed.get(cell.place, cell.readings[-1])),
                cell.number_format or None,
                partial(self._with_one_more, changed, cell.place),
            )
            for cell in self._cells
        )
        if not changed:
            return replace(given, drivers=drivers)
        matrices = tuple(self._matrix(*each, changed) for each in zip(given.matrices, self._texts, strict=True))
        spend = given.spend and self._cost(given.spend, self._spend, 1, changed)
        return replace(given, matrices=matrices, spend=spend, drivers=drivers)

    def _with_one_more(self, changed: Changed, place: Place, value: float) -> Scenario | None:
        try:
            return self.scenario({**changed, place: value})
        except Refused:
            return None

    def _matrix(self, matrix: Matrix, texts: Sequence[str], changed: Changed) -> Matrix:
        sign = -1 if matrix.given_as_benefits else 1
        costs = [self._cost(cost, text, sign, changed) for cost, text in zip(matrix.costs, texts, strict=True)]
        return _with_costs(matrix, costs)

    def _cost(self, cost: Cost, text: str, sign: int, changed: Changed) -> Cost:
        if not cost.stated:
            return cost
        new = self._amounts.calculated(text, sign, changed)
        if not (isinstance(cost, Amount) and isinstance(new, Amount)):
            return replace(new, place=cost.place, label=cost.label, live=cost.live)
        return cost if new.value == cost.value else replace(cost, value=new.value, items=(), changed_from=cost.value)


def _with_costs(matrix: Matrix, costs: Sequence[Cost]) -> Matrix:
    return replace(matrix, actions=Matrix.of(costs, [action.name for action in matrix.actions]).actions)
