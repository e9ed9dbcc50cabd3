"""Follows the steps of a calculation back to the typed cells and the gaps at their ends."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from reportgen.formulas.saved import Saved
from reportgen.formulas.steps import Key, Role, Step
from reportgen.model.column import Kind
from reportgen.model.place import Place

MAX_RANGE_DRIVERS = 40  # a longer range holds data, and no assumptions
EVERY_ROLE = ~Role(0)


def steps_below(root: Step, steps: Mapping[Key, Step], roles: Role = EVERY_ROLE) -> dict[Key | None, Step]:
    """In the order in which the formulas name them."""
    found: dict[Key | None, Step] = {}
    waiting: list[tuple[Key | None, Step]] = [(None, root)]
    while waiting:
        key, step = waiting.pop()
        if key not in found:
            found[key] = step
            waiting += [(each, steps[each]) for each, role in reversed(step.reads.items()) if role & roles]
    return found


def rests_on(roots: Iterable[Step], cell: Place, steps: Mapping[Key, Step]) -> bool:
    return any(isinstance(key, Place) and cell in key for root in roots for key in steps_below(root, steps))


def typed_cells(root: Step, steps: Mapping[Key, Step], saved: Saved, roles: Role) -> list[Place]:
    """The typed numbers that are read in these roles, but for the cases' own and a lookup's keys."""
    below = steps_below(root, steps, roles)
    everything = steps_below(root, steps)
    case_columns = [key for step in everything.values() for key, role in step.reads.items() if role & Role.CASES]
    case_rows = [key for key in case_columns if isinstance(key, Place)]
    searched = [edge for step in below.values() for edge in step.keys]

    def is_same_case(reader: Key | None, read: Place) -> bool:
        is_same_rows = isinstance(reader, Place) and replace(read, left=reader.left, right=reader.right) == reader
        return is_same_rows and any(
            each.sheet == read.sheet and each.top <= read.top <= each.bottom for each in case_rows
        )

    wanted = {
        key
        for reader, step in below.items()
        for key, role in step.reads.items()
        if isinstance(key, Place) and role & roles & ~Role.CASES and not is_same_case(reader, key)
    }
    cells = (cell for key in below if isinstance(key, Place) and key in wanted for cell in _typed_in(key, saved))
    return [cell for cell in dict.fromkeys(cells) if not any(cell in each for each in searched)]


def _typed_in(span: Place, saved: Saved) -> Iterator[Place]:
    sheet = saved.sheet(span)
    rows, columns = sheet.window(span)
    numbers = (sheet.kinds[rows.start : rows.stop, columns.start : columns.stop] == Kind.NUMBER).nonzero()[0]
    for row in numbers.tolist() if len(numbers) <= MAX_RANGE_DRIVERS else ():
        if not saved.formula(cell := sheet.place(rows.start + row, columns.start)):
            yield cell
