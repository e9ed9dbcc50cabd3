"""Which action and which state each number of a series belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.model.problems import quote
from reportgen.model.study import OUTCOME_NAMES
from reportgen.model.text import normalise
from reportgen.propose.context import Context
from reportgen.propose.tables.entry import Entry, Pair
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides, pick, plain_name


@dataclass(frozen=True)
class Layout:
    """Each entry's position in Matrix.costs, and the actions' names where there are three or more."""

    positions: Mapping[Entry, int]
    actions: tuple[str, ...] = ()
    rests_on_amounts: bool = False  # which action is the positive one was told from the numbers

    @property
    def size(self) -> int:
        return 2 * max(len(self.actions), 2)

    def describe(self, position: int) -> str:
        if self.actions:
            return f"{self.actions[position // 2]} if {'no' if position % 2 else 'the'} event"
        return OUTCOME_NAMES[position]


def lay_out(series: Series, costs: Mapping[Entry, float], sides: Sides, context: Context) -> Layout | None:
    """`costs` lets the numbers say which of two named actions is the one for likely events."""
    pairs = {entry: entry.slot for entry in series.marks if isinstance(entry.slot, Pair)}
    numbered = {entry: entry.slot for entry in series.marks if isinstance(entry.slot, int)}
    if not pairs:
        return Layout(numbered)
    place = series.table.place
    if series.table.axis_unknown:
        down, across = (" and ".join(dict.fromkeys(quote(pair[side]) for pair in pairs.values())) for side in (0, 1))
        message = (
            f"Which side of the grid at {place} is what really happened: the rows ({down}) or the columns ({across})?"
        )
        context.problems.ask("axis_unlabelled", place, message, "actual_axis", ["columns", "rows"])
        return None
    actions, states = (list({normalise(pair[side]): pair[side] for pair in pairs.values()}.values()) for side in (0, 1))
    if len(states) != 2 or len(actions) < 2:
        message = f"The table at {place} lacks some outcomes for {quote(series.name or series.entries[0].label)}."
        context.problems.ask(
            "missing_cost", place, message, "actions", [], "Give every action with and without the event."
        )
        return None
    own = [(pairs[entry], cost) for entry, cost in costs.items() if entry in pairs]
    costlier = pick(states, lambda state: sum(cost for pair, cost in own if pair.state == state))
    if (event := sides.event_of(states, costlier, place)) is None:
        return None
    states = [states[event], states[1 - event]]

    def gain(action: str) -> float:
        return sum(cost * (-1 if pair.state == states[0] else 1) for pair, cost in own if pair.action == action)

    by_words = None
    if len(actions) == 2:
        by_words = sides.positive_by_words(actions, states)
        if (positive := sides.positive_of(actions, states, pick(actions, gain), place)) is None:
            return None
        actions = [actions[positive], actions[1 - positive]]
    rows, columns = ([normalise(label) for label in labels] for labels in (actions, states))
    positions = {
        entry: 2 * rows.index(normalise(pair.action)) + columns.index(normalise(pair.state))
        for entry, pair in pairs.items()
    }
    return Layout(numbered | positions, tuple(map(plain_name, actions)) if len(actions) > 2 else (), by_words is None)
