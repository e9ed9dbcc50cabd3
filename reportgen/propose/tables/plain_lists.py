"""Finds runs of amounts whose labels may be the results of a decision, in the business's own words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from reportgen.model.settings import setting_key
from reportgen.model.text import normalise
from reportgen.propose.tables.anchors import Anchor
from reportgen.propose.tables.entry import Plain
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.plain import FN, FP, Witnesses, has_clue, strength
from reportgen.propose.tables.units import is_only_a_unit
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.sheet import Address
from reportgen.sources.view import Cell, View

Run = list[tuple[int, Cell]]  # rows with their amounts
_REACH = 4
_LONGEST_RUN = 60
_MOST_WINDOWS = 8  # beyond which only those with a telling word are weighed
_TELLING = {4: 2.4, 3: 2.3, 2: 2}  # the least strength of so many labels


def plain_anchors(
    view: View, named: Mapping[Address, Anchor], witnesses: Witnesses, words: Vocabulary, leniently: bool = False
) -> Iterator[tuple[float, dict[Address, Anchor]]]:
    """Each group of labels with its strength. `named` are the labels that name an outcome by themselves."""
    for column, run in _runs(view, words):
        known = [anchor for row in run if (anchor := named.get(view.flip((row, column))))]
        if any(anchor.is_textbook for anchor in known) or len({anchor.slot for anchor in known}) == 4:
            continue
        labels = {row: _label(view, row, column, words) for row in run}
        if len(run) == 4 and run[2] > run[1] + 1 and all(titles := [_section(view, row, column) for row in run[::2]]):
            # An outline: two actions, each over its two states.
            labels = {row: f"{titles[turn // 2]}, {labels[row]}" for turn, row in enumerate(run)}
        distinct = list(dict.fromkeys(labels.values()))
        windows = [distinct[start : start + 4] for start in range(max(len(distinct) - 3, 1))]
        if len(windows) > _MOST_WINDOWS:
            telling = {label for label in distinct if has_clue(label, witnesses, words)}
            windows = [each for each in windows if telling.intersection(each)] or windows[:1]
        best = max(windows, key=lambda window: strength(window, witnesses, words))
        power, is_two_named = strength(best, witnesses, words), {anchor.slot for anchor in known} == {FP, FN}
        # One outcome's everyday name in two of four labels, as in "tree hits the line", is the event's.
        shares_a_name = len(distinct) == 4 and len(known) == 2 and known[0].slot == known[1].slot
        is_half_named = len(distinct) == 2 and len(known) == 1 and known[0].slot in (FP, FN)
        is_telling = len(best) > 1 and (leniently or shares_a_name or is_half_named or power >= _TELLING[len(best)])
        if is_telling and not (is_two_named and len(best) == 2):
            # A label that stands again below the list may give another amount for the same outcome.
            again = range(run[-1] + 1, run[-1] + _REACH + 1)
            strays = {row: _label(view, row, column, words) for row in again if _amount(view, row, column, words)}
            labels |= strays if len(strays) == 1 else {}
            yield (
                power,
                {(row, column): Anchor(Plain(label), label, False) for row, label in labels.items() if label in best},
            )


def _runs(view: View, words: Vocabulary) -> Iterator[tuple[int, list[int]]]:
    """Rows below each other that have a label and then an amount. Rates, totals and settings are passed over."""
    sheet, by_column = view.sheet, defaultdict(list)
    for row, column in sorted(map(view.flip, sheet.searchable(sheet.is_label))):
        if (amount := _amount(view, row, column, words)) is not None:
            by_column[column].append((row, amount))
    for column, rows in by_column.items():
        runs: list[Run] = []
        for row, amount in rows:
            if not runs or row > runs[-1][-1][0] + 1:
                runs.append([])
            runs[-1].append((row, amount))
        runs = _across_a_blank_row(runs, view, column, words)
        for one, other in pairwise(runs):
            rows_of_both = [row for row, _ in (*one, *other)]
            are_sections = all(len(run) == 2 and _section(view, run[0][0], column) for run in (one, other))
            if are_sections and other[0][0] - one[-1][0] <= _REACH:
                yield column, rows_of_both
        for run in (run for run in runs if 1 < len(run) <= _LONGEST_RUN):
            if kept := [row for row, amount in run if not _is_another_figure(view[row, column].text, amount, words)]:
                yield column, kept


def _across_a_blank_row(runs: list[Run], view: View, column: int, words: Vocabulary) -> list[Run]:
    """Two runs that make up four outcomes, and perhaps their total, are one list."""
    joined = runs[:1]
    for run in runs[1:]:
        between = joined[-1][-1][0] + 1
        is_apart_by_one = run[0][0] == between + 1 and not view[between, column] and not view[between, column + 1]
        has_total = words.only(view[run[-1][0], column].text, "total")
        if is_apart_by_one and len(joined[-1]) < 4 and len(joined[-1]) + len(run) == 4 + has_total:
            joined[-1] = joined[-1] + run
        else:
            joined.append(run)
    return joined


def _section(view: View, row: int, column: int) -> str:
    """The text that stands alone over a run of rows."""
    title = view[row - 1, column]
    return title.text if title.is_label and not view[row - 1, column + 1] else ""


def _amount(view: View, row: int, column: int, words: Vocabulary) -> Cell | None:
    """The first number after the row's first label, past any descriptions, or else the one number before it."""
    before = view[row, column - 1]
    if not view[row, column] or (before.is_label and not _is_a_key(view, row, column - 1, words)):
        return None
    after = [view[row, column + step] for step in range(1, _REACH + 1)]
    amount = next((cell for cell in after if cell.is_value or _is_nothing(cell, words)), None)
    is_amount_first = before.is_value and not any(after) and not view[row, column - 2]
    return before if is_amount_first else amount


def _is_nothing(cell: Cell, words: Vocabulary) -> bool:
    """A dash or "nil". A currency's sign alone is a heading."""
    is_dash = not normalise(cell.text) and not is_only_a_unit(cell.text)
    return cell.is_label and (is_dash or words.is_just(cell.text, "zero"))


def _is_a_key(view: View, row: int, column: int, words: Vocabulary) -> bool:
    """A letter that numbers the row, or a column of scenarios or segments."""
    above = (view[row - up, column].text for up in range(1, min(row + 1, 20)))
    return len(view[row, column].text) < 3 or any(
        words.only(text, "scenario") or words.only(text, "segment") for text in above
    )


def _label(view: View, row: int, column: int, words: Vocabulary) -> str:
    """A short text between a label and its number is the label's second half."""
    own, second = view[row, column], view[row, column + 1]
    is_second_half = (
        second.is_label
        and len(second.text.split()) < 9
        and normalise(second.text)
        and not words.is_just(second.text, "zero")
    )
    return f"{own.text}, {second.text}" if is_second_half and view[row, column + 2].is_value else own.text


def _is_another_figure(label: str, amount: Cell, words: Vocabulary) -> bool:
    is_share = "%" in amount.text + amount.number_format
    # "Letters only, debtor can pay" is an action and a state, and no limit.
    concepts = ("probability",) if ", " in label else ("limit", "capacity", "budget", "probability")
    is_fact = mark_of(label, words) not in MONEY and words.has(label, *concepts)
    is_sum = words.only(label, "total", "cost", "benefit", "net", "things", "derived") or words.has(label, "threshold")
    return is_share or is_fact or is_sum or setting_key(label) is not None


def labels_of(slots: Sequence[object]) -> list[str]:
    return list(dict.fromkeys(slot.label for slot in slots if isinstance(slot, Plain)))
