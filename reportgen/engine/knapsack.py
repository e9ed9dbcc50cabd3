"""The cases that save the most for a budget, and perhaps within a number of places too.

Ranking by saving per unit spent also gives prices for money and for places, and with them a bound on what any set could
save. Only where the ranking is not within 0.1% of that bound does a solver look at the cases that could matter.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.engine.levels import rising
from reportgen.model.study import Floats, Ints

NEAR_ENOUGH = 1e-3
_SOLVED_EXACTLY = 60  # rows
_NEAREST = _SPREAD = 400  # rows that the solver is given
_MOST_NODES = 5000  # a limit in time would give other answers on other machines
_HALVINGS = 40
_ROUGH_HALVINGS = 10


@dataclass(frozen=True, eq=False)
class Items:
    """Saving and spend are for one of a row's cases."""

    saving: Floats
    spend: Floats
    counts: Ints

    def take(self, subset: Ints) -> "Items":
        return Items(self.saving[subset], self.spend[subset], self.counts[subset])

    def within(self, budget: float) -> "Items":
        """Without the cases that cost more than the whole budget."""
        return Items(self.saving, self.spend, np.where(self.spend <= budget, self.counts, 0))

    @property
    def returns(self) -> Floats:
        """Saving per unit spent."""
        returns: Floats = np.divide(self.saving, self.spend, out=np.full(len(self.spend), np.inf), where=self.spend > 0)
        return returns


@dataclass(frozen=True, eq=False)
class Packing:
    taken: Ints  # of each row's cases
    order: Ints  # the rows with cases taken and then the rest, each by falling saving per unit spent
    shortfall: float  # no set saves more than this beyond it
    unit_worth: float  # of money, at the margin
    place_worth: float


@dataclass(frozen=True, eq=False)
class _Relaxed:
    """The best that could be done if a case could be taken in part, and places had a price instead of a limit."""

    order: Ints
    unit_worth: float
    place_worth: float
    profit: Floats  # of each case, after the prices of its money and its place
    cases: float
    saving: float


def pack(items: Items, budget: float, places: float) -> Packing:
    affordable = items.within(budget)
    relaxed, bound = _relax(affordable, budget, places, _HALVINGS)
    taken = _fill(affordable, relaxed.order, budget, places)
    saving = float((items.saving * taken).sum())
    if bound - saving > NEAR_ENOUGH * saving or (bound > saving and len(taken) <= _SOLVED_EXACTLY):
        # No set has more cases than the cheapest make, and saying so tightens the bound where savings follow spend.
        cheapest = affordable.take(np.argsort(items.spend))
        most = int(take_in_order(cheapest.spend, cheapest.counts, budget, places).sum())
        tighter, bound = _relax(affordable, budget, most, _HALVINGS)
        taken, bound = _solve(affordable, budget, most, tighter.profit, taken, bound)
    by_return = rising(-items.returns)
    is_taken = taken[by_return] > 0
    order = np.concatenate([by_return[is_taken], by_return[~is_taken]])
    shortfall = max(bound - float((items.saving * taken).sum()), 0.0)
    return Packing(taken, order, shortfall, relaxed.unit_worth, relaxed.place_worth)


def ranked_saving(items: Items, budget: float, places: float) -> float:
    """What ranking alone saves, for estimates that need many packings."""
    order = _relax(items.within(budget), budget, places, _ROUGH_HALVINGS)[0].order
    return float((items.saving * _fill(items, order, budget, places)).sum())


def _relax(items: Items, budget: float, places: float, halvings: int) -> tuple[_Relaxed, float]:
    """At the lowest price of a place that keeps within the places; and the bound that those prices give."""
    best = _at_price(items, budget, 0.0)
    if best.cases <= places:
        return best, best.saving
    low, high = 0.0, float(items.saving.max())
    best = _at_price(items, budget, high)
    for _ in range(halvings):
        middle = (low + high) / 2
        tried = _at_price(items, budget, middle)
        low, high, best = (middle, high, best) if tried.cases > places else (low, middle, tried)
        if high - low <= NEAR_ENOUGH / 100 * high:
            break
    return best, best.saving + high * places


def _at_price(items: Items, budget: float, price: float) -> _Relaxed:
    net = Items(items.saving - price, items.spend, items.counts)
    returns = np.where(net.saving < 0, net.saving, net.returns)
    order = rising(-returns)
    counts = (items.counts * (net.saving > 0))[order]
    spent = np.append(0, (items.spend[order] * counts).cumsum())
    edge = int(np.searchsorted(spent, budget, side="right")) - 1
    cases, unit_worth = float(counts[:edge].sum()), 0.0
    if edge < len(order):
        cases += (budget - spent[edge]) / items.spend[order[edge]]
        unit_worth = float(returns[order[edge]])
    profit = net.saving - unit_worth * items.spend
    saving = unit_worth * budget + float((np.maximum(profit, 0) * items.counts).sum())
    return _Relaxed(order, unit_worth, price, profit, cases, saving)


def take_in_order(spend: Floats, counts: Ints, budget: float, places: float) -> Ints:
    """How many of each row's cases are served before the money or the places run out."""
    spent, cases = (spend * counts).cumsum(), counts.cumsum()
    taken = counts * ((spent <= budget) & (cases <= places))
    if len(short := np.flatnonzero(taken < counts)):
        edge = short[0]
        money_left = budget - (spent[edge - 1] if edge else 0)
        affordable = money_left / spend[edge] if spend[edge] else np.inf
        taken[edge] = min(affordable, places - cases[edge] + counts[edge], counts[edge])
    return taken


def _fill(items: Items, order: Ints, budget: float, places: float) -> Ints:
    """Takes cases in this order, passing over those that no longer fit."""
    taken = np.zeros(len(order), np.int64)
    while places >= 1 and len(order := order[(items.spend[order] <= budget) & (taken[order] < items.counts[order])]):
        more = take_in_order(items.spend[order], items.counts[order] - taken[order], budget, places)
        taken[order] += more
        budget, places = budget - float((items.spend[order] * more).sum()), places - int(more.sum())
    return taken


def _solve(items: Items, budget: float, places: float, profit: Floats, start: Ints, bound: float) -> tuple[Ints, float]:
    """A set at least as good as `start`, and a tighter bound."""
    import highspy

    saving = float((items.saving * start).sum())
    # A better set cannot go against the sign of a profit that is larger than all there is to gain.
    at_stake = np.where(items.counts > 0, abs(profit), np.inf)
    undecided = np.flatnonzero(at_stake <= bound - saving + 1e-9 * bound)
    nearest, further = np.split(undecided[rising(at_stake[undecided])], [_NEAREST])
    # The nearest may all spend alike, and a spread of the others lets the solver fill what they leave.
    spread = further[:: len(further) // _SPREAD + 1]
    core = np.unique(np.concatenate([nearest, spread, np.flatnonzero(start != items.counts * (profit > 0))]))
    passed_over = np.setdiff1d(further, core)
    taken = start.copy()
    taken[core] = 0
    settled_saving = float((items.saving * taken).sum())
    other_bound = bound - float(at_stake[passed_over].min()) if len(passed_over) else saving

    size, index = len(core), np.arange(len(core), dtype=np.int32)
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    gap = 0.0 if size <= _SOLVED_EXACTLY else NEAR_ENOUGH / 2
    options = {"output_flag": False, "threads": 1, "mip_rel_gap": gap, "mip_max_nodes": _MOST_NODES}
    for option, value in (options | {"mip_abs_gap": 0.0, "mip_feasibility_tolerance": 1e-9}).items():
        solver.setOptionValue(option, value)
    solver.addVars(size, np.zeros(size), items.counts[core].astype(float))
    solver.changeColsIntegrality(size, index, np.full(size, highspy.HighsVarType.kInteger.value, np.uint8))
    solver.changeColsCost(size, index, -items.saving[core])
    solver.changeObjectiveOffset(-settled_saving)
    solver.addRow(-np.inf, budget - float((items.spend * taken).sum()), size, index, items.spend[core])
    solver.addRow(-np.inf, places - int(taken.sum()), size, index, np.ones(size))
    solver.run()
    if not solver.getSolution().value_valid:
        return start, bound
    taken[core] = np.rint(solver.getSolution().col_value)
    is_better = float((items.saving * taken).sum()) > saving * (1 + 1e-12) and (items.spend * taken).sum() <= budget
    return taken if is_better else start, min(bound, max(-solver.getInfo().mip_dual_bound, other_bound))
