"""Splits a table into series, one for each scenario or model, and settles what each one's numbers are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from reportgen.model.place import Place
from reportgen.model.text import normalise
from reportgen.propose.tables.entry import Entry, Key, Table, span
from reportgen.propose.tables.lines import Line, as_items, multiply_to, with_counts_marked, worth_reading
from reportgen.propose.tables.marks import Mark
from reportgen.propose.tables.meaning import marks_of, shows_money
from reportgen.propose.vocabulary import Vocabulary

Marks = dict[Entry, Mark | None]
_MOST_COMPARED = 4


@dataclass(eq=False)
class Series:
    table: Table
    keys: tuple[Key, ...]
    marks: Marks
    is_money: bool = False  # whether or not anything says that it is cost or benefit

    @property
    def entries(self) -> list[Entry]:
        return list(self.marks)

    @property
    def is_counts(self) -> bool:
        return "count" in self.marks.values()

    @property
    def place(self) -> Place:
        return span(entry.cell for entry in self.marks if entry.cell.sheet.name == self.table.place.sheet)

    @property
    def name(self) -> str:
        return " / ".join(key.name for key in self.keys)


def split(table: Table, words: Vocabulary) -> list[Series]:
    by_line: dict[int, Line] = defaultdict(list)
    for entry in table.entries:
        by_line[entry.line].append(entry)
    lines = as_items(with_counts_marked(list(by_line.values()), words), words)
    kept = worth_reading(lines, table, words)

    # Counts and amounts may share a line, and each kind names its own lines.
    by_kind: dict[bool, list[Marks]] = defaultdict(list)
    for line in kept:
        marks = marks_of(line, table, words)
        for counts in (False, True):
            entries = [entry for entry, mark in marks.items() if (mark == "count") == counts and mark != "rate"]
            if entries:
                by_kind[counts].append({entry: marks[entry] for entry in entries})
    by_kind[False] = [part for part in by_kind[False] if not _is_a_product(part, by_kind[True], by_kind[False])]
    return [series for parts in filter(None, by_kind.values()) for series in _named(parts, table)]


def _is_a_product(part: Marks, counts: Sequence[Marks], amounts: Sequence[Marks]) -> bool:
    """Counts times amounts are the totals, whatever they are called."""
    pairs = product(counts[:_MOST_COMPARED], amounts[:_MOST_COMPARED])
    return any(
        price is not part and len(count) == len(price) == len(part) and multiply_to([*count], [*price], [*part])
        for count, price in pairs
    )


def _named(parts: list[Marks], table: Table) -> Iterator[Series]:
    """A line is named by its headings that have a role, or else by those in which it differs from the others."""
    headings = [next(iter(part)).headings for part in parts]
    common = set.intersection(*map(set, headings))
    series: dict[tuple[object, ...], Series] = {}
    for number, (part, own) in enumerate(zip(parts, headings, strict=True), 1):
        differing = [key for key in reversed(own) if key not in common]
        with_role = [key for key in reversed(own) if key.role not in ("", "item")]
        name = with_role or differing[: 1 if table.runs_across else 2]
        if not name and len(parts) > 1:
            name = [Key(f"Set {number}")]
        for entry, mark in part.items():
            keys = (*entry.keys, *name)
            identity = tuple(normalise(key.name) or key.name for key in keys)
            series.setdefault(identity, Series(table, keys, {})).marks[entry] = mark
    for each in series.values():
        each.is_money = not each.is_counts and (any(each.marks.values()) or shows_money(each.entries, table))
        if any(entry.cell for entry in each.marks) or len(series) == 1:
            yield each
