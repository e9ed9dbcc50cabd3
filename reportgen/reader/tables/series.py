"""Splits a table into series, one for each scenario or model, and settles what each one's numbers are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.model.place import Place
from reportgen.model.study import Use
from reportgen.reader.tables.entry import Entry, Key, Table, span
from reportgen.reader.tables.marks import MONEY, Mark, currency_in, is_pure, mark_of
from reportgen.reader.vocabulary import Vocabulary, normalise

Line = list[Entry]


@dataclass(eq=False)
class Series:
    table: Table
    keys: tuple[Key, ...]
    marks: dict[Entry, Mark | None]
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
    lines = _as_items(list(by_line.values()), words)
    kept = _worth_reading(lines, table, words)
    table.ignored += [Use(span(each.cell for each in line), _heading(line), None) for line in lines if line not in kept]

    # Counts and amounts may share a line, and each kind names its own lines.
    by_kind: dict[bool, list[dict[Entry, Mark | None]]] = defaultdict(list)
    for line in kept:
        marks = _marks(line, table, words)
        for counts in (False, True):
            if part := {entry: mark for entry, mark in marks.items() if (mark == "count") == counts and mark != "rate"}:
                by_kind[counts].append(part)
    return [series for parts in by_kind.values() for series in _named(parts, table, words)]


def _heading(line: Line) -> str:
    return " ".join(key.name for key in reversed(line[0].headings))


def _plain_headings(entry: Entry) -> list[str]:
    """A scenario may be called "High profit" without its numbers being profits."""
    return [key.name for key in entry.headings if not key.role]


def _line_mark(line: Line, words: Vocabulary) -> Mark | None:
    return next(filter(None, (mark_of(text, words) for text in _plain_headings(line[0]))), None)


def _is_total(line: Line, words: Vocabulary) -> bool:
    name = line[0].headings[0].name if line[0].headings else ""
    return words.has(name, "total", "net") and (is_pure(name, words) or not line[0].headings[0].role)


def _as_items(lines: list[Line], words: Vocabulary) -> list[Line]:
    """Columns that are parts of one amount become items of one line: `Revenue | Marketing | Discount | Net`."""
    amounts = [line for line in lines if line[0].headings and _line_mark(line, words) not in ("count", "rate")]
    totals = [line for line in amounts if _is_total(line, words)]
    parts = [line for line in amounts if line not in totals]
    names = [line[0].headings[0].name for line in parts]
    by_role = any(key.role == "item" for line in parts for key in line[0].headings)
    is_keyed = any(key.role for line in parts for key in line[0].headings)
    nets_off = {_line_mark(line, words) for line in parts} >= set(MONEY)
    has_counts = any(_line_mark(line, words) == "count" or words.only(_heading(line), "count_hint") for line in lines)
    sums_up = (
        len(totals) == 1 and not has_counts and not any(words.has(name, "scenario_name", "fact") for name in names)
    )
    are_items = not is_keyed and (nets_off or sums_up or all(words.has(name, "item_name") for name in names))
    if len(parts) < 2 or not (by_role or are_items):
        return lines
    groups: dict[tuple[Key, ...], Line] = defaultdict(list)
    for line in parts + totals:
        named = next((key for key in line[0].headings if key.role == "item"), line[0].headings[0])
        others = tuple(key for key in line[0].headings if key is not named)
        shared = others if by_role else tuple(key for key in others if all(key in each[0].headings for each in parts))
        groups[tuple(key for key in shared if key.role)] += [
            replace(entry, item=named.name, is_total=line in totals, headings=shared) for entry in line if entry.cell
        ]
    return [*filter(None, groups.values()), *(line for line in lines if line not in amounts)]


def _worth_reading(lines: list[Line], table: Table, words: Vocabulary) -> list[Line]:
    """Beside a column that is headed as costs or counts, totals, rates and columns of other things are left."""

    def is_summary(line: Line) -> bool:
        name = line[0].headings[0].name if line[0].headings else ""
        is_keyed = any(key.role for key in line[0].headings)
        is_derived = words.only(name, "derived") or (words.has(name, "derived") and not is_keyed)
        if words.is_just(name, "scenario_name") or (len(lines) > 2 and normalise(name) == "expected"):
            return False
        is_statistic = words.only(name, "statistic") and not words.has(name, "count") and line is lines[-1]
        return _is_total(line, words) or is_derived or is_statistic or "×" in name or " x " in name

    plain = [line for line in lines if not is_summary(line) and _line_mark(line, words) != "rate"]
    if not any(_line_mark(line, words) != "count" for line in plain):
        # With nothing else to go by, "Total cost" or "Expected loss" is the amount of one case.
        plain += [] if plain else [line for line in lines if _line_mark(line, words) != "rate"]

    def is_marked(line: Line) -> bool:
        headings = _plain_headings(line[0])
        pure = not table.runs_across or any(is_pure(text, words) for text in headings)
        return pure and _line_mark(line, words) in MONEY

    def belongs(line: Line) -> bool:
        name = _heading(line)
        is_named = words.has(name, "scenario", "scenario_name", "model") or words.only(name, "count_hint")
        return is_named or _line_mark(line, words) is not None or (bool(currency_in(name)) and is_pure(name, words))

    if any(map(is_marked, plain)):
        return list(filter(belongs, plain))
    valued = [line for line in plain if words.only(_heading(line), "amount")]
    return [line for line in plain if line in valued or belongs(line)] if valued else plain


def _marks(line: Line, table: Table, words: Vocabulary) -> dict[Entry, Mark | None]:
    """The nearest label that speaks settles it."""
    own = {entry: mark_of(entry.label, words) if isinstance(entry.slot, int) else None for entry in line}
    siblings = {mark for mark in own.values() if mark}
    marked_slots = {entry.slot for entry, mark in own.items() if mark in MONEY}
    count_slots = {entry.slot for entry, mark in own.items() if mark == "count"}
    unmarked_twins = any(own[entry] is None and entry.slot in marked_slots and not entry.item for entry in line)
    marks: dict[Entry, Mark | None] = {}
    for entry in line:
        heading = _line_mark([entry], words)
        pure = own[entry] if is_pure(entry.label, words) else None
        if pure and heading in MONEY and pure in MONEY and pure != heading:
            marks[entry] = None
        elif mark := pure or heading or _item_mark(entry, line, table, words) or own[entry]:
            marks[entry] = mark
        elif unmarked_twins and not mark_of(entry.section, words):
            marks[entry] = "count"  # `TP | FP | FN | TN | FP cost | FN cost`
        elif mark := mark_of(entry.section, words):
            marks[entry] = mark
        elif siblings >= set(MONEY):
            marks[entry] = None
        elif len(siblings) == 1 and entry.slot not in count_slots:
            marks[entry] = next(iter(siblings))
        else:
            marks[entry] = _from_surroundings(line, table, words)
    return marks


def _item_mark(entry: Entry, line: Line, table: Table, words: Vocabulary) -> Mark | None:
    """Items with signs share one convention; items without are each what their own name says."""
    if not entry.item:
        return None
    named = [(mark_of(each.item, words), _is_negative(each)) for each in line if each.cell.text not in ("", "0")]
    if any(negative for _, negative in named):
        says = {MONEY[(mark == "benefit") != negative] for mark, negative in named if mark in MONEY}
        return says.pop() if len(says) == 1 else None
    mark = mark_of(entry.item, words)
    return mark if mark in MONEY else "cost" if words.has(entry.item, "item_name") else None


def _is_negative(entry: Entry) -> bool:
    return any(sign in entry.cell.text for sign in "-−–(")


def _shows_money(line: Sequence[Entry], table: Table) -> bool:
    first = line[0]
    texts = [*_plain_headings(first), table.corner, *table.titles[:1]]
    texts += [text for entry in line[:8] for text in (entry.label, entry.cell.text, entry.cell.number_format)]
    return any(map(currency_in, texts))


def _from_surroundings(line: Line, table: Table, words: Vocabulary) -> Mark | None:
    headings, sheet = _plain_headings(line[0]), table.place.sheet
    may_be_counts = not _shows_money(line, table) and not words.has(" ".join([*headings, table.corner]), "per")

    def hints(text: str) -> bool:
        return words.has(text, "count_hint", "model") and not words.has(text, "per", "amount", "neutral_phrase")

    by_model = any(key.role == "model" for key in (*line[0].headings, *line[0].keys))
    near = [table.corner, *table.titles[:1]]
    for texts, hinted in (
        ([], any(words.only(text, "count_hint") or words.has(text, "model") for text in headings)),
        (near, by_model or any(map(hints, [*headings, *near]))),
        ([*table.titles[1:], *table.notes, sheet], any(map(hints, [*table.titles, sheet]))),
    ):
        for text in texts:
            mark = mark_of(text, words)
            if mark in MONEY or (mark == "count" and may_be_counts) or (mark == "rate" and _are_shares(line)):
                return mark
        if hinted and may_be_counts and all(entry.cell.number.is_integer() for entry in line):
            return "count"
    if may_be_counts and _are_shares(line):
        return "rate"
    are_plurals = all(isinstance(entry.slot, int) and entry.label.casefold().endswith("s") for entry in line)
    return "count" if may_be_counts and are_plurals and len(line) >= 4 else None


def _are_shares(line: Line) -> bool:
    return all("%" in entry.cell.text + entry.cell.number_format for entry in line) or (
        all(0 <= entry.cell.number <= 1 for entry in line)
        and round(sum(entry.cell.number for entry in line), 1) in (1, 2)
    )


def _named(parts: list[dict[Entry, Mark | None]], table: Table, words: Vocabulary) -> Iterator[Series]:
    """A line is named by its headings that have a role, or else by those in which it differs from the others."""
    headings = [next(iter(part)).headings for part in parts]
    common = set.intersection(*map(set, headings))
    series: dict[tuple[object, ...], Series] = {}
    for number, (part, own) in enumerate(zip(parts, headings, strict=True), 1):
        differing = [key for key in reversed(own) if key not in common]
        name = [key for key in reversed(own) if key.role not in ("", "item")] or differing[
            : 1 if table.runs_across else 2
        ]
        if not name and len(parts) > 1:
            name = [Key(f"Set {number}")]
        for entry, mark in part.items():
            keys = (*entry.keys, *name)
            identity = tuple(normalise(key.name) or key.name for key in keys)
            series.setdefault(identity, Series(table, keys, {})).marks[entry] = mark
    for each in series.values():
        each.is_money = not each.is_counts and (any(each.marks.values()) or _shows_money(each.entries, table))
        if any(entry.cell for entry in each.marks) or len(series) == 1:
            yield each
