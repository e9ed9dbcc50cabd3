"""A table's lines of numbers: which are parts of one amount, and which are worth reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from reportgen.model.text import normalise, same_stem
from reportgen.propose.tables.entry import Entry, Key, Table
from reportgen.propose.tables.marks import MONEY, Mark, is_pure, mark_of
from reportgen.propose.tables.units import currency_in
from reportgen.propose.vocabulary import Vocabulary

Line = list[Entry]
_A_CENT = 0.01
_FEWEST_CASES = 30
_TOO_MANY_FOR_ONE_CASE = 500


def heading_of(line: Line) -> str:
    return " ".join(key.name for key in reversed(line[0].headings))


def plain_headings(entry: Entry) -> list[str]:
    """A scenario may be called "High profit" without its numbers being profits."""
    return [key.name for key in entry.headings if not key.role]


def line_mark(line: Line, words: Vocabulary) -> Mark | None:
    if line[0].is_count:
        return "count"
    return next(filter(None, (mark_of(text, words) for text in plain_headings(line[0]))), None)


def is_priced(line: Line, words: Vocabulary) -> bool:
    return line_mark(line, words) in MONEY or any(map(currency_in, plain_headings(line[0])))


def _is_total(line: Line, words: Vocabulary) -> bool:
    name = line[0].headings[0].name if line[0].headings else ""
    return words.has(name, "total", "net") and (is_pure(name, words) or not line[0].headings[0].role)


def as_items(lines: list[Line], words: Vocabulary) -> list[Line]:
    """Columns that are parts of one amount become items of one line: `Revenue | Marketing | Discount | Net`."""
    amounts = [line for line in lines if line[0].headings and line_mark(line, words) not in ("count", "rate")]
    totals = [line for line in amounts if _is_total(line, words)]
    parts = [line for line in amounts if line not in totals]
    names = [line[0].headings[0].name for line in parts]
    by_role = any(key.role == "item" for line in parts for key in line[0].headings)
    is_keyed = any(key.role for line in parts for key in line[0].headings)
    nets_off = {line_mark(line, words) for line in parts} >= set(MONEY)
    has_counts = any(line_mark(line, words) == "count" or words.only(heading_of(line), "count_hint") for line in lines)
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


def _is_summary(line: Line, lines: Sequence[Line], words: Vocabulary) -> bool:
    """A total, a product or an average of other lines. A scenario may be called Expected or Maximum."""

    def name_of(each: Line) -> str:
        return each[0].headings[0].name if each[0].headings else ""

    name, is_keyed = name_of(line), any(key.role for key in line[0].headings)
    if words.is_just(name, "scenario_name") or normalise(name) == "expected":
        return False
    if words.only(name, "statistic") and not words.has(name, "count"):
        return line is lines[-1] and sum(not words.only(name_of(each), "statistic") for each in lines) > 1
    is_derived = words.only(name, "derived") if is_keyed else words.has(name, "derived")
    is_a_comparison = words.only(name, "comparison", "percent")
    return _is_total(line, words) or is_derived or is_a_comparison or "×" in name or " x " in name


def _priced_items(lines: list[Line], words: Vocabulary) -> Line | None:
    """The amounts of `Item | Qty | Rate | Amount`."""
    quantities = [line for line in lines if line[0].item and words.only(heading_of(line), "quantity")]
    if len(quantities) != 1 or len(lines) != 3:
        return None
    others = permutations(line for line in lines if line is not quantities[0])
    return next((amounts for prices, amounts in others if multiply_to(quantities[0], prices, amounts)), None)


def _adds_up_the_others(lines: list[Line]) -> bool:
    """Whether the last line is by its formulas the total of parts that have no names of scenarios or segments."""
    *parts, last = lines or [[]]
    is_keyed = any(key.role for line in lines for key in line[0].headings)
    if len(parts) < 2 or is_keyed or any(len(part) != len(last) or part[0].item for part in parts):
        return False
    sums = [sum(map(_number, row)) for row in zip(*parts, strict=True)]
    are_sums = all(abs(total - _number(entry)) <= _A_CENT for total, entry in zip(sums, last, strict=True))
    return are_sums and any(sums) and any(entry.cell.formula for entry in last)


def with_counts_marked(lines: list[Line], words: Vocabulary) -> list[Line]:
    """In `Bales | Cost per bale | Total cost`, the products show that the bales are the counts."""
    totals = [line for line in lines if _is_total(line, words)]
    priced = [line for line in lines if line not in totals and is_priced(line, words)]
    if len(totals) > 1 or len(priced) != 1 or lines[0][0].item:
        return lines

    def is_counts(line: Line) -> bool:
        numbers, heading = list(map(_number, line)), heading_of(line)
        if line_mark(line, words) or len(line) != 4 or not all(each.is_integer() for each in numbers):
            return False
        if _is_what_is_priced(heading, heading_of(priced[0]), words):
            return sum(numbers) >= _FEWEST_CASES
        if words.has(heading, "quantity"):  # of things for one case, unless they are far too many
            return not words.has(heading, "measure") and sum(numbers) >= _TOO_MANY_FOR_ONE_CASE
        return bool(totals) and sum(numbers) >= _FEWEST_CASES and multiply_to(line, priced[0], totals[0])

    return [[replace(entry, is_count=True) for entry in line] if is_counts(line) else line for line in lines]


def _is_what_is_priced(heading: str, price_heading: str, words: Vocabulary) -> bool:
    """`Shifts` beside `€ per shift`. Hours beside a rate per hour are those of one case."""
    own, priced = normalise(heading).split(), normalise(price_heading).split()
    is_the_unit = (
        len(own) == 1 and len(priced) > 1 and words.is_just(priced[-2], "per") and same_stem(own[0], priced[-1])
    )
    return is_the_unit and not words.has(heading, "measure", "quantity")


def multiply_to(factors: Line, prices: Line, amounts: Line) -> bool:
    rows = [[*map(_number, row)] for row in zip(factors, prices, amounts, strict=True) if row[0].cell and row[1].cell]
    return any(amount for *_, amount in rows) and all(abs(a * b - amount) <= _A_CENT for a, b, amount in rows)


def _number(entry: Entry) -> float:
    """Good enough to check a product by, which a wrong reading would fail."""
    return (entry.cell.readings or [entry.cell.number])[-1]


def worth_reading(lines: list[Line], table: Table, words: Vocabulary) -> list[Line]:
    """Beside a column that is headed as costs, totals, rates and columns of other things are left."""
    if product := _priced_items(lines, words):
        return [product]
    if _adds_up_the_others(lines):
        return lines[-1:]
    amounts = [line for line in lines if line_mark(line, words) != "rate"]
    # With nothing else to go by, "Total cost" or "Expected loss" is the amount of one case.
    plain = [line for line in amounts if not _is_summary(line, lines, words)] or amounts

    def is_the_amount(line: Line) -> bool:
        headings = plain_headings(line[0])
        if any(is_pure(text, words) and mark_of(text, words) in MONEY for text in headings):
            return True
        is_one_of_many = table.runs_across or words.has(heading_of(line), "scenario_name")
        return words.only(heading_of(line), "amount") or (line_mark(line, words) in MONEY and not is_one_of_many)

    def belongs(line: Line) -> bool:
        name = heading_of(line)
        is_named = words.has(name, "scenario", "scenario_name", "model") or words.only(name, "count_hint")
        is_currency = bool(currency_in(name)) and is_pure(name, words)
        return is_named or is_currency or line_mark(line, words) is not None or is_the_amount(line)

    if any(is_the_amount(line) and line_mark(line, words) for line in plain):
        return [line for line in plain if belongs(line) and not words.only(heading_of(line), "amount")]
    return list(filter(belongs, plain)) if any(map(is_the_amount, plain)) else plain
