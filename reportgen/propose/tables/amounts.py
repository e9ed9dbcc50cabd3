"""The numbers of a series, as exact amounts with their cells."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from reportgen.model.column import Kind
from reportgen.model.problems import SHOWN_PLACES, listing, quote, unusable
from reportgen.model.study import OUTCOME_NAMES, Amount, exact
from reportgen.propose.context import Context
from reportgen.propose.tables.entry import Entry, Pair, Slot, span
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides, pick, plain_name
from reportgen.propose.vocabulary import normalise
from reportgen.sources.numbers import parse_typed, proven_mark
from reportgen.sources.sheet import is_percent_format

LARGEST_AMOUNT = 10**15
SMALLEST_AMOUNT = Fraction(1, 10**30)


class Numbers:
    """Reads entries, and reports bad ones of one kind together."""

    def __init__(self, series: Sequence[Series], context: Context, wanted: str) -> None:
        self._context, self._wanted = context, wanted
        entries = [entry for each in series for entry in each.marks]
        self._mark = context.decimal_mark or _decimal_mark(entries)
        self._has_asked = False
        self._bad: dict[tuple[str, str], list[tuple[Entry, str]]] = defaultdict(list)

    def read(self, entry: Entry, whole: bool = False) -> Fraction | None:
        cell, text = entry.cell, entry.text or entry.cell.text
        typed = parse_typed(text) if _is_text(entry) else None
        if typed.is_percent if typed else is_percent_format(cell.number_format) and cell.kind == Kind.NUMBER:
            shown = text if typed else f"{cell.number * 100:g}%"
            fix = "Type the amount itself. If it differs by case, work it out in a column of the cases."
            self.reject(entry, "percentage", f"holds {shown}, where {self._wanted} is needed", fix)
            return None
        if cell.kind == Kind.NUMBER:
            value = exact(cell.number)
        elif typed:
            # A count has no decimals, which settles "4,670".
            number = typed.value(self._mark) if not whole or self._mark else typed.readings[-1]
            if number is None:
                message = f"{cell.place} holds {quote(text)}, which could be {listing(typed.readings, 'or')}."
                if not self._has_asked:
                    self._context.problems.ask("ambiguous_number", cell.place, message, "decimal_mark")
                self._has_asked = True
                return None
            value = Fraction(number)
        elif _is_text(entry) and (not text.strip("-–— $€£") or self._context.words.is_just(text, "zero")):
            value = Fraction(0)
        else:
            self.reject(entry, *unusable(cell.kind, text, f"{self._wanted} for {quote(entry.label)}"))
            return None
        if value and not SMALLEST_AMOUNT < abs(value) < LARGEST_AMOUNT:
            self.reject(entry, "out_of_range", f"holds {text}, which is beyond any real amount", "Correct it.")
            return None
        return value

    def reject(self, entry: Entry, code: str, complaint: str, fix: str) -> None:
        self._bad[code, fix].append((entry, complaint))

    def report(self) -> None:
        for (code, fix), bad in self._bad.items():
            first = [(entry.cell.place, entry.cell.text) for entry, _ in bad[:SHOWN_PLACES]]
            self._context.problems.cells(code, first, len(bad), bad[0][1], fix)


def _decimal_mark(entries: Sequence[Entry]) -> str | None:
    texts = [entry.text or entry.cell.text for entry in entries]
    typed = [text for entry, text in zip(entries, texts, strict=True) if _is_text(entry)]
    # Beside whole amounts such as 950, nobody writes 7.4 as "7,400".
    are_whole = any(re.fullmatch(r"[-−(]?\d{2,}\)?", text) for text in texts) and not any("." in text for text in typed)
    return proven_mark(map(parse_typed, typed)) or ("point" if are_whole else None)


def _is_text(entry: Entry) -> bool:
    return entry.cell.kind == Kind.TEXT


@dataclass(frozen=True)
class Layout:
    """Each entry's position in Matrix.costs, and the actions' names where there are three or more."""

    position: Callable[[Slot], int]
    actions: tuple[str, ...] = ()

    @property
    def positions(self) -> range:
        return range(2 * max(len(self.actions), 2))

    def describe(self, position: int) -> str:
        if self.actions:
            return f"{self.actions[position // 2]} if {'no' if position % 2 else 'the'} event"
        return OUTCOME_NAMES[position]


def lay_out(series: Series, costs: dict[Entry, Fraction], sides: Sides, context: Context) -> Layout | None:
    """`costs` lets the numbers say which of two named actions is the one for likely events."""
    pairs = [entry.slot for entry in series.marks if isinstance(entry.slot, Pair)]
    if not pairs:
        return Layout(lambda slot: slot if isinstance(slot, int) else 0)
    place = series.table.place
    if series.table.axis_unknown:
        message = f"Nothing at {place} says whether the rows or the columns are what really happened."
        context.problems.ask("axis_unlabelled", place, message, "actual_axis")
        return None
    actions, states = (list({normalise(pair[side]): pair[side] for pair in pairs}.values()) for side in (0, 1))
    if len(states) != 2 or len(actions) < 2:
        message = f"The table at {place} lacks some outcomes for {quote(series.name or series.entries[0].label)}."
        context.problems.error("missing_cost", place, message, "Give every action with and without the event.")
        return None
    own = [(entry.slot, cost) for entry, cost in costs.items() if isinstance(entry.slot, Pair)]
    costlier = pick(states, lambda state: float(sum(cost for pair, cost in own if pair.state == state)))
    if (event := sides.event_of(states, costlier, place)) is None:
        return None
    states = [states[event], states[1 - event]]

    def gain(action: str) -> float:
        return float(sum(cost * (-1 if pair.state == states[0] else 1) for pair, cost in own if pair.action == action))

    if len(actions) == 2:
        if (positive := sides.positive_of(actions, states, pick(actions, gain), place)) is None:
            return None
        actions = [actions[positive], actions[1 - positive]]
    rows, columns = ([normalise(label) for label in labels] for labels in (actions, states))

    def position(slot: Slot) -> int:
        if isinstance(slot, int):
            return slot
        return 2 * rows.index(normalise(slot.action)) + columns.index(normalise(slot.state))

    return Layout(position, tuple(map(plain_name, actions)) if len(actions) > 2 else ())


def combine(entries: Sequence[Entry], values: dict[Entry, Fraction], name: str, context: Context) -> Amount:
    """One amount from all the entries of one outcome: the sum of its items, or the same number said again."""

    def amount(entry: Entry) -> Amount:
        return Amount(values[entry], entry.cell.place, entry.item or entry.label, entry.cell.formula)

    items = tuple(amount(entry) for entry in entries if entry.item and not entry.is_total)
    stated = [entry for entry in entries if not entry.item or entry.is_total]
    if not items:
        for other in stated[1:]:
            if values[other] != values[stated[0]]:
                first, second = (f"{each.text or each.cell.text} in {each.cell.place}" for each in (stated[0], other))
                message = f"The {name} is given twice, as {first} and as {second}."
                context.problems.error(
                    "conflicting_values", other.cell.place, message, "Delete or correct one of them."
                )
        return amount(stated[0])
    total = sum((item.value for item in items), Fraction(0))
    places = span(entry.cell for entry in entries if entry.item and not entry.is_total)
    for entry in stated:
        # A total from a formula carries float noise.
        if abs(values[entry] - total) > sum(abs(item.value) for item in items) / 10**12:
            shown = total if (values[entry] < 0) == (entry.cell.number < 0) else -total
            message = (
                f"{entry.cell.place} gives the {name} a total of {entry.cell.text}, "
                f"but its items in {places} add up to {float(shown):.15g}."
            )
            context.problems.error("total_disagrees", entry.cell.place, message, "Correct the total or the items.")
    return (
        Amount(total, places, entries[0].label, None, items)
        if len(items) > 1
        else replace(items[0], label=entries[0].label)
    )
