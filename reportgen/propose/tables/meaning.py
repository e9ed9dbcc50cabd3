"""Whether each number of a line is a cost, a benefit, a count or a rate."""

from collections.abc import Sequence
from functools import cache

from reportgen.propose.tables.entry import Entry, Plain, Table
from reportgen.propose.tables.lines import Line, line_mark, plain_headings
from reportgen.propose.tables.marks import MONEY, Mark, is_pure, mark_of
from reportgen.propose.tables.units import currency_in
from reportgen.propose.vocabulary import Vocabulary


def marks_of(line: Line, table: Table, words: Vocabulary) -> dict[Entry, Mark | None]:
    """The nearest label that speaks settles it."""
    # In everyday labels, a word such as "saved" may be the outcome's. One that they all have is not.
    all_say_one = len({mark_of(entry.label, words) for entry in line}) == 1 and isinstance(line[0].slot, Plain)
    own = {entry: mark_of(entry.label, words) if isinstance(entry.slot, int) or all_say_one else None for entry in line}
    siblings = {mark for mark in own.values() if mark}
    marked_slots = {entry.slot for entry, mark in own.items() if mark in MONEY}
    count_slots = {entry.slot for entry, mark in own.items() if mark == "count"}
    unmarked_twins = any(own[entry] is None and entry.slot in marked_slots and not entry.item for entry in line)
    marks: dict[Entry, Mark | None] = {}
    from_surroundings = cache(lambda: _from_surroundings(line, table, words))
    for entry in line:
        heading = line_mark([entry], words)
        pure = own[entry] if is_pure(entry.label, words) else None
        if pure and heading in MONEY and pure in MONEY and pure != heading:
            marks[entry] = None
        elif mark := pure or heading or _item_mark(entry, line, words) or own[entry]:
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
            marks[entry] = from_surroundings()
    return marks


def _item_mark(entry: Entry, line: Line, words: Vocabulary) -> Mark | None:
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


def shows_money(line: Sequence[Entry], table: Table) -> bool:
    first = line[0]
    texts = [*plain_headings(first), table.corner, *table.titles[:1]]
    texts += [
        text for entry in line[:8] for text in (entry.label, entry.cell.text, entry.cell.number_format, entry.unit)
    ]
    return any(map(currency_in, texts))


def _from_surroundings(line: Line, table: Table, words: Vocabulary) -> Mark | None:
    headings, sheet = plain_headings(line[0]), table.place.sheet
    may_be_counts = not shows_money(line, table) and not words.has(" ".join([*headings, table.corner]), "per")

    def hints(text: str) -> bool:
        return words.has(text, "count_hint", "model") and not words.has(text, "per", "amount", "neutral_phrase")

    by_model = any(
        key.role == "model" or words.only(key.heading, "threshold") for key in (*line[0].headings, *line[0].keys)
    )
    near = [table.corner, *table.titles[:1]]
    for texts, hinted in (
        ([], any(words.only(text, "count_hint") or words.has(text, "model") for text in headings)),
        (near, by_model or any(map(hints, [*headings, *near]))),
        ([*table.titles[1:], *table.notes, sheet], any(map(hints, [*table.titles, sheet]))),
        ([table.sheet_title], hints(table.sheet_title)),
    ):
        for text in texts:
            # Over models, "Back-test of the loss model" is about the test.
            mark = None if by_model and may_be_counts and hints(text) else mark_of(text, words)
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
