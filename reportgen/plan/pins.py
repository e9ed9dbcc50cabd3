"""Pins a plan's cells and ranges to their labels, and finds them again in another file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from reportgen.formulas.syntax import cells_in, with_cells_moved
from reportgen.formulas.tree import TableColumn, parse, walk
from reportgen.formulas.values import Incalculable
from reportgen.model.place import Place
from reportgen.model.problems import quote
from reportgen.model.settings import SPECS, SettingValue, is_formula
from reportgen.plan.cells import cell_at
from reportgen.plan.files import Files
from reportgen.plan.labels import Labels
from reportgen.plan.ranges import OPEN, area_in, is_whole_sheet, range_text
from reportgen.plan.values import as_list

_NOT_OF_CELLS = ("text", "choice", "choices", "flag", "labels", "locale", "colour")


@dataclass(frozen=True)
class Followed:
    values: dict[str, SettingValue]
    lost: dict[str, str]  # by setting, a sentence on the cell that was not found


def formulas_in(value: SettingValue) -> Iterator[str]:
    if isinstance(value, str):
        yield from as_list(value) if is_formula(value) else ()
    elif isinstance(value, Mapping | Sequence):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from formulas_in(each)


def cells_of(value: SettingValue) -> list[Place]:
    """The cells and ranges that a setting's formulas name."""
    return [place for formula in formulas_in(value) for place in cells_in(formula, "")]


def columns_in(formula: str) -> list[str]:
    """The headings of the cases that a formula names. One that cannot be parsed is reported when it is calculated."""
    with suppress(Incalculable):
        return [node.heading for node in walk(parse(formula)) if isinstance(node, TableColumn)]
    return []


def _corners(place: Place) -> tuple[Place, Place]:
    return replace(place, bottom=place.top, right=place.left), replace(place, top=place.bottom, left=place.right)


def _first_and_last_heading(area: Place) -> tuple[Place, Place]:
    return _corners(replace(area, bottom=area.top))


def _may_name_cells(key: str) -> bool:
    return key in SPECS and SPECS[key].kind not in _NOT_OF_CELLS


def pin(files: Files, values: Mapping[str, SettingValue]) -> dict[str, list[str]]:
    """The `labels` of a plan with these values."""
    labels = Labels(files.costs)
    named = (place for key, value in values.items() if _may_name_cells(key) for place in cells_of(value))
    pins = {
        cell.address: labels.of(cell) for cell in dict.fromkeys(each for place in named for each in _corners(place))
    }
    headings = labels if files.main is files.costs else Labels(files.main)
    for text in () if values.get("cases_across") else as_list(values.get("cases_range", [])):
        if (area := area_in(files.main, text)) and not is_whole_sheet(area):
            pins |= {range_text(cell): headings.of(cell, is_heading=True) for cell in _first_and_last_heading(area)}
    return {address: each for address, each in pins.items() if each}


def follow(files: Files, values: Mapping[str, SettingValue]) -> Followed:
    """The same settings, pointing at the cells that now bear their `labels`."""
    pins = values.get("labels")
    if not isinstance(pins, Mapping) or not pins:
        return Followed(dict(values), {})
    labels, followed = Labels(files.costs), Followed({}, {})

    def moved(key: str, formula: str) -> str:
        moves = {}
        for place in cells_in(formula, ""):
            corners = []
            for cell in _corners(place):
                wanted = as_list(pins.get(cell.address, []))
                if not (now := labels.find(wanted, cell) if wanted else cell):
                    followed.lost[key] = _no_longer_found(wanted, cell)
                corners.append(replace(now or cell, file=""))
            moves[place] = corners[0] | corners[1]
        return formula if all(old == new for old, new in moves.items()) else with_cells_moved(formula, moves)

    for key, value in values.items():
        followed.values[key] = _each_formula(value, partial(moved, key)) if _may_name_cells(key) else value
    if "cases_range" in values:
        followed.values["cases_range"] = [_moved_range(files, text, pins) for text in as_list(values["cases_range"])]
    return followed


def _no_longer_found(labels: Sequence[str], was: Place) -> str:
    name = " under ".join(quote(label) for label in labels[:2] if label)
    return f"{name} was in {was.address}, and no one cell is labelled so now."


def _each_formula(value: SettingValue, change: Callable[[str], str]) -> SettingValue:
    if isinstance(value, str):
        return "; ".join(map(change, as_list(value))) if is_formula(value) else value
    if isinstance(value, Mapping):
        return {key: _each_formula(each, change) for key, each in value.items()}
    return [_each_formula(each, change) for each in value] if isinstance(value, Sequence) else value


def _moved_range(files: Files, text: str, pins: Mapping[str, SettingValue]) -> str:
    """A range whose headings are not found stays, and its columns are then asked about by name."""
    area = area_in(files.main, text) or Place.parse(text.rpartition(":")[0])
    if not area or is_whole_sheet(area):
        return text
    labels = Labels(files.main)
    first, last = (
        labels.find(as_list(pins.get(range_text(cell), [""])), cell) for cell in _first_and_last_heading(area)
    )
    if not first:
        return text
    is_open = area.bottom == OPEN or not area_in(files.main, text)
    ends = [first.left, last.left if last and last.top == first.top else first.left + area.right - area.left]
    left, right = min(ends), max(ends)
    # Columns may have changed places, so that the two are no longer the outer ones.
    while right - left < area.right - area.left:
        if cell_at(files.main, replace(first, left=right + 1, right=right + 1)):
            right += 1
        elif left and cell_at(files.main, replace(first, left=left - 1, right=left - 1)):
            left -= 1
        else:
            break
    bottom = OPEN if is_open else first.top + area.bottom - area.top
    return range_text(replace(first, left=left, bottom=bottom, right=right))
