"""Tables whose outcomes stand one below the other. A turned view finds those that run across."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from reportgen.model.column import Kind
from reportgen.model.settings import setting_key
from reportgen.model.text import normalise
from reportgen.propose.tables.anchors import Anchor
from reportgen.propose.tables.entry import Entry, Key, Pair, Table, new_table, role_of
from reportgen.propose.tables.frame import HEADER_REACH, Frame
from reportgen.propose.tables.lines import is_priced, line_mark
from reportgen.propose.tables.marks import MONEY, is_pure, mark_of
from reportgen.propose.tables.runs import MAX_ROWS_BETWEEN, SIDE_REACH, split_column
from reportgen.propose.tables.units import is_only_a_unit
from reportgen.propose.vocabulary import OUTCOME_CONCEPTS, Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import Cell, View

_OF_A_DECISION = ("correct", "predicted", "predicted_hint", "passive", "intervention", "negation", "yes", "amount")
_EXPLAINED = ("rate", "count", "count_hint", "threshold", "total", "statistic", "derived", "fact", "probability")


def find_lists(view: View, anchors: Mapping[Address, Anchor], words: Vocabulary) -> Iterator[Table]:
    """`anchors` are by position in the view."""
    by_column: dict[int, dict[int, Anchor]] = defaultdict(dict)
    for (row, column), anchor in sorted(anchors.items()):
        by_column[column][row] = anchor
    groups = [
        (column, group) for column, found in by_column.items() for group in split_column(view, column, found, words)
    ]
    # A description beside a label may name the outcome too; the column of textbook names goes first.
    groups.sort(key=lambda each: (-sum(anchor.is_textbook for anchor in each[1].values()), each[0]))
    for column, group in groups:
        if table := _List(view, column, group, anchors, words).table():
            yield table


@dataclass(frozen=True)
class _Row:
    index: int
    anchor: Anchor
    item: str = ""
    is_total: bool = False


class _List:
    def __init__(
        self, view: View, column: int, group: dict[int, Anchor], everywhere: Mapping[Address, Anchor], words: Vocabulary
    ) -> None:
        self.view, self.column, self.group, self.everywhere, self.words = view, column, group, everywhere, words
        self.rows = list(self._rows())
        self.indexes = [row.index for row in self.rows]

    def table(self) -> Table | None:
        view = self.view
        if not self.rows:
            return None
        slots = {row.index: row.anchor.slot for row in self.rows}
        frame = Frame(view, self.column, slots, self.everywhere, self.words)
        right_values, right_sides = frame.columns(1)
        left_values, left_sides = frame.columns(-1)
        header = frame.header_rows(right_values or left_values)
        headings = frame.headings([*left_values[::-1], *right_values], header)
        left_values = [each for each in left_values if not right_values or frame.is_marked(headings[each])]
        lines = [each for each in sorted(left_values + right_values) if not frame.is_numbering(each)]
        if not lines:
            return None
        sides = dict.fromkeys(left_sides + right_sides, "")
        for each in sides if header else ():
            if (heading := view.spanning((header[0], each))) is not frame.corner(header[0]):
                sides[each] = heading.text
        rows = self._without_derived(self._itemised(sides))
        keys, units = self._keys(rows, sides), self._units(lines, sides)
        entries = [
            Entry(
                row.anchor.slot,
                view[row.index, line],
                self._tag(row.index, sides) or row.anchor.label,
                line,
                headings[line],
                keys[row.index],
                self._section(row.index, header),
                row.item,
                row.is_total,
                units.get((row.index, line), ""),
                tuple(cell for side in sides if (cell := view[row.index, side])),
            )
            for line in lines
            for row in rows
        ]
        others = list(self._other_numbers(header, lines[0]))
        cells = [view[row, each] for row in (*header, *self.indexes) for each in (self.column, *lines, *sides)]
        corner = " ".join(view.spanning((row, self.column)).text for row in header[:1])
        table = new_table(entries, cells, corner)
        table.runs_across = view.turned
        table.unexplained = [(label, cell) for label, cell in others if not self._is_explained(label, cell, entries)]
        plain = [row.anchor for row in rows if not row.anchor.is_derived]
        table.is_doubtful = len({each.slot for each in plain}) < 2 and not any(each.is_textbook for each in plain)
        return table

    def _rows(self) -> Iterator[_Row]:
        """Each outcome's row, and the rows of items that follow it."""
        view, column = self.view, self.column

        def has_value(row: int) -> bool:
            return any(view[row, column + step].is_value for step in range(1, SIDE_REACH))

        as_sections = len(self.group) > 1 and not any(map(has_value, self.group))
        as_sections = as_sections and all(has_value(row + 1) and view[row + 1, column].is_label for row in self.group)
        for first, anchor in self.group.items():
            if not view[first, column] and not isinstance(anchor.slot, Pair):
                continue
            if not as_sections:
                yield _Row(first, anchor)
            for row in count(first + 1):
                own = view[row, column]
                if row in self.group or not has_value(row):
                    break
                if as_sections:
                    yield _Row(row, anchor, own.text, self.words.has(own.text, "total") or self._is_net(own.text))
                elif not own and self._is_named_beside(row, anchor):
                    yield _Row(row, anchor)
                else:
                    break

    def _is_named_beside(self, row: int, anchor: Anchor) -> bool:
        """Whether a row without a label of its own has an item's or a scenario's name."""
        view, column = self.view, self.column
        may_look_left = not view.turned and isinstance(anchor.slot, int)
        return view[row, column + 1].is_label or (may_look_left and view[row, column - 1].is_label)

    def _is_net(self, text: str) -> bool:
        return self.words.has(text, "net") and is_pure(text, self.words)

    def _side(self, column: int) -> dict[int, str]:
        """A text column by row. A name stands for the blank rows below it."""
        texts, last = {}, ""
        for row in self.indexes:
            texts[row] = last = self.view.spanning((row, column)).text or last
        return texts

    def _itemised(self, sides: Mapping[int, str]) -> list[_Row]:
        has_follow_ons = any(row.index not in self.group and not row.item for row in self.rows)
        named = [column for column, heading in sides.items() if role_of(heading, self.words) == "item"]
        unnamed = [column for column in sides if has_follow_ons and abs(column - self.column) == 1]
        unnamed = [column for column in unnamed if not role_of(sides[column], self.words)]
        slots = [row.anchor.slot for row in self.rows]
        if not (named or unnamed) or len(set(slots)) == len(slots):
            return self.rows
        rows = []
        for row in self.rows:
            item = self.view[row.index, (named or unnamed[::-1])[0]].text
            is_total = self.words.has(item, "total") or self._is_net(item) or row.anchor.is_derived or not item
            rows.append(replace(row, item=item or "Total", is_total=is_total))
        return rows

    def _without_derived(self, rows: list[_Row]) -> list[_Row]:
        plain = {row.anchor.slot for row in rows if not row.anchor.is_derived}
        return [row for row in rows if row.item or not (row.anchor.is_derived and row.anchor.slot in plain)]

    def _keys(self, rows: Sequence[_Row], sides: Mapping[int, str]) -> dict[int, tuple[Key, ...]]:
        """What tells apart the rows of an outcome that stands more than once."""
        columns = [
            {index: Key(text, role_of(heading, self.words), heading) for index, text in self._side(column).items()}
            for column, heading in sides.items()
        ]
        named = [each for each in columns if each[rows[0].index].role not in ("", "item")]

        sections = {row.index: Key(self._section(row.index, ())) for row in rows}
        remainders = {row.index: Key(self._remainder(row.anchor.label)) for row in rows}
        for chosen in (named, *([*named, each] for each in (*columns, sections, remainders))):
            keys = {row.index: tuple(each[row.index] for each in chosen) for row in rows}
            sets = defaultdict(list)
            for row in rows:
                # Counts and amounts of one outcome are told apart by their kind, and need no name for it.
                kind = mark_of(row.anchor.label, self.words), mark_of(sections[row.index].name, self.words) == "count"
                sets[keys[row.index]].append((row.anchor.slot, row.item, kind))
            has_no_repeats = all(len(set(each)) == len(each) > 1 for each in sets.values())
            if has_no_repeats and all(key.name for name in sets for key in name):
                return keys
        return {row.index: tuple(each[row.index] for each in named) for row in rows}

    def _remainder(self, label: str) -> str:
        return self.words.without(label, *OUTCOME_CONCEPTS, "cost", "benefit", "count", "filler").capitalize()

    def _tag(self, row: int, sides: Mapping[int, str]) -> str:
        """A label with the word beside it that says what its number is: `TP | Benefit | 300`."""
        for column in sides:
            text = self.view.spanning((row, column)).text
            if mark_of(text, self.words) and is_pure(text, self.words) and row in self.group:
                return f"{self.group[row].label} ({text})"
        return ""

    def _units(self, lines: Sequence[int], sides: Mapping[int, str]) -> dict[Address, str]:
        """Each number's, from the next column of units after it, or else from a row of units near the outcomes."""
        view, units = self.view, {}
        headed = [column for column, heading in sides.items() if self.words.only(heading, "unit")]
        near = (self.indexes[end] + way * step for step in range(1, SIDE_REACH) for end, way in ((-1, 1), (0, -1)))
        unit_row = next((each for each in near if self.words.only(view[each, self.column].text, "unit")), None)
        for row in self.indexes:
            columns = headed or [column for column in sides if is_only_a_unit(view[row, column].text)]
            for line in lines:
                if columns:
                    units[row, line] = view[row, min(columns, key=lambda each: (each < line, abs(each - line)))].text
                elif unit_row is not None:
                    units[row, line] = view[unit_row, line].text
        return units

    def _section(self, row: int, header: Sequence[int]) -> str:
        """The nearest title within the table above a row, or over it where the table runs across."""
        view, top = self.view, header[0] if header else self.indexes[0] - 2
        for above in range(row, max(top, row - MAX_ROWS_BETWEEN), -1):
            if view.turned:
                cell = view.spanning((above, self.column - 1))
            elif above in self.group or any(view[above, self.column + step] for step in range(1, SIDE_REACH)):
                continue
            else:
                cell = view[above, self.column] or view[above, self.column - 1]
            if cell.is_label:
                return cell.text
        return ""

    def _other_numbers(self, header: Sequence[int], line: int) -> Iterator[tuple[Cell, Cell]]:
        """Numbers in the same unbroken column under labels that name no outcome."""
        view, top, bottom = self.view, self.indexes[0], self.indexes[-1]
        while view[top - 1, line] and top - 1 not in header:
            top -= 1
        while view[bottom + 1, line] and bottom < self.indexes[-1] + HEADER_REACH:
            bottom += 1
        for row in sorted(set(range(top, bottom + 1)) - set(self.indexes)):
            if view[row, line].is_value and view[row, line].kind != Kind.DATE:
                yield view[row, self.column], view[row, line]

    def _is_explained(self, label: Cell, number: Cell, entries: Sequence[Entry]) -> bool:
        is_driver = any(number.place.cell in (entry.cell.formula or "").replace("$", "") for entry in entries[:8])
        names_money = mark_of(label.text, self.words) in MONEY
        reasons = ("total", "derived", "threshold", "rate") if names_money else _EXPLAINED
        is_setting = setting_key(normalise(label.text)) is not None
        # Where each cost says "cost of" itself, a label that speaks of no money, event or action is another fact.
        says_itself = all(mark_of(entry.label, self.words) in MONEY for entry in entries[:8])
        is_headed = is_priced(list(entries), self.words) or line_mark(list(entries), self.words) is not None
        could_be_an_outcome = self.words.sides(label.text) or self.words.has(label.text, *_OF_A_DECISION)
        if label and says_itself and not (is_headed or names_money or could_be_an_outcome):
            return True
        return (
            is_driver or is_setting or "%" in number.text + number.number_format or self.words.has(label.text, *reasons)
        )
