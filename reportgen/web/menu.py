"""What a clicked cell could be taken for. Each choice is only the settings that would say so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from reportgen.formulas.syntax import column_reference
from reportgen.model.column import Kind
from reportgen.model.job import TABLE_SUFFIXES
from reportgen.model.place import Place
from reportgen.model.settings import SPECS
from reportgen.model.study import Study, TableReading, Use
from reportgen.model.text import clip
from reportgen.plan.ranges import OPEN, range_text
from reportgen.plan.values import as_list
from reportgen.sources.sheet import Sheet
from reportgen.web.cell_text import held_at, shown_at
from reportgen.web.edits import Statement, stating, text_at
from reportgen.web.fields import MAIN_ROLES, NONE, OTHER_ROLES, AmountSet, Panel

_ROLES = MAIN_ROLES | OTHER_ROLES
# What was said of a role's last column does not hold for its next, and likewise for a table.
_ABOUT_A_COLUMN = {
    "probability_column": ("probability_of", "probability_scale"),
    "outcome_column": ("event_value", "no_event_value", "unknown_value"),
}
_ABOUT_A_TABLE = (
    *_ROLES,
    *chain.from_iterable(_ABOUT_A_COLUMN.values()),
    *("heading_rows", "cases_across", "cases_end", "skip_rows", "ignore_columns"),
)
_LIMITS = {"capacity": "The most cases to act on", "budget": "The most money to lay out", "spend": "Laid out on a case"}


@dataclass(frozen=True)
class Choice:
    label: str
    statement: Statement
    is_current: bool = False


@dataclass(frozen=True)
class Menu:
    cell: str
    address: str
    text: str
    formula: str | None
    groups: dict[str, list[Choice]]


@dataclass(frozen=True)
class Serves:
    """What the file of a sheet may give to the study."""

    cases: bool
    costs: bool
    outcomes: bool


def menu(cell: str, sheet: Sheet, place: Place, serves: Serves, study: Study, panel: Panel) -> Menu:
    kind, _, text = held_at(sheet, place)
    table, column = _column_at(place, study)
    is_heading = bool(column and place not in column.place)
    groups: list[tuple[str, list[Choice]]] = []
    if table and column:
        groups += _column_groups(table, column, "" if is_heading else text, panel)
    elif serves.costs and kind != Kind.EMPTY and (kind != Kind.TEXT or re.search(r"\d", text)):
        groups += _amount_groups(f"={place.address}", study, panel)
    # The true headings may lie lower than those that were found.
    if not column or (kind == Kind.TEXT and not is_heading):
        groups.append(("This sheet", list(_table_choices(sheet, place, serves, kind == Kind.TEXT))))
    formula = sheet.markup.formulas.get((place.top, place.left))
    shown = {title: choices for title, choices in groups if choices}
    return Menu(cell, str(place), clip(shown_at(sheet, place), 200), formula and clip(formula, 200), shown)


def _column_at(place: Place, study: Study) -> tuple[TableReading | None, Use | None]:
    for table in study.tables:
        if table.kind in ("cases", "outcomes") and place in table.place:
            return table, next((use for use in table.uses if use.label and _is_in_line(place, use.place)), None)
    return None, None


def _is_in_line(cell: Place, column: Place) -> bool:
    """The columns of cases that run across are rows of the sheet."""
    return cell.top == column.top if column.left < column.right else cell.left == column.left


def _amounts(title: str, sets: Sequence[AmountSet], formula: str, panel: Panel) -> Iterator[tuple[str, list[Choice]]]:
    for each in sets:
        choices = [
            Choice(field.label, stating(panel.plan, field.path, formula), field.text == formula)
            for field in each.fields
        ]
        yield f"{title} · {each.title}" if each.title else title, choices


def _amount_groups(formula: str, study: Study, panel: Panel) -> Iterator[tuple[str, list[Choice]]]:
    yield from _amounts("Use as the amount for", panel.costs, formula, panel)
    if not panel.columns or study.counts:
        yield from _amounts("Use as the number of cases for", panel.counts, formula, panel)
    yield "Use as a limit", [_simple(_LIMITS[key], key, formula, panel) for key in panel.limits]


def _column_groups(table: TableReading, column: Use, value: str, panel: Panel) -> Iterator[tuple[str, list[Choice]]]:
    heading = column.label
    held = {key: _headings_in(key, panel) for key in _ROLES}
    own = [key for key, headings in held.items() if heading in headings]
    if value and "outcome_column" in own:
        yield "This value", [_simple(f"“{clip(value)}” means that the event happened", "event_value", value, panel)]
    others = {key: [each for each in headings if each not in ("", NONE, heading)] for key, headings in held.items()}
    # A column has one role. The role that it leaves is looked for anew, unless other columns share it.
    leaving: Statement = {key: others[key] or None for key in own}
    roles = [
        Choice(_ROLES[key], {**leaving, **_giving_role(key, heading)}, key in own)
        for key in (held if table.kind == "cases" else ["outcome_column"])
    ]
    if table.kind == "cases" and others["probability_column"] and "probability_column" not in own:
        models = [*others["probability_column"], heading]
        roles.insert(1, Choice("Another model, to compare", {**leaving, "probability_column": models}))
    if own:
        roles.append(Choice("Not used", {key: others[key] or NONE for key in own}))
    yield f"Use the column “{clip(heading)}” as", roles
    if table.kind == "cases":
        formula = f"={column_reference(heading)}"
        yield from _amounts("Use as each case’s amount for", panel.costs, formula, panel)


def _headings_in(key: str, panel: Panel) -> Sequence[str]:
    return as_list(panel.plan.get(key, "")) if SPECS[key].kind == "list" else [text_at(panel.plan, (key,))]


def _giving_role(key: str, heading: str) -> Statement:
    return {**dict.fromkeys(_ABOUT_A_COLUMN.get(key, ())), key: [heading] if SPECS[key].kind == "list" else heading}


def _table_choices(sheet: Sheet, place: Place, serves: Serves, is_text: bool) -> Iterator[Choice]:
    if is_text and serves.cases:
        statement = dict.fromkeys(_ABOUT_A_TABLE) | {"cases_range": _under_headings(sheet, place)}
        yield Choice("The cases are under the headings in this row", statement)
    if is_text and serves.outcomes:
        statement = {**_giving_role("outcome_column", held_at(sheet, place)[2])}
        yield Choice(
            "What happened is under this heading", statement | {"outcomes_range": _under_headings(sheet, place)}
        )
    if serves.costs:
        yield Choice("The costs are on this sheet", {"costs_range": sheet.name})


def _under_headings(sheet: Sheet, place: Place) -> str:
    """`Data!A4:E`, for the unbroken run of headings around a cell."""

    def end(step: int) -> int:
        at = place.left
        while at + step >= 0 and held_at(sheet, replace(place, left=at + step, right=at + step))[2]:
            at += step
        return at

    file = sheet.name if sheet.name.lower().endswith(TABLE_SUFFIXES) else sheet.file
    return range_text(Place(sheet.name, place.top, end(-1), OPEN, end(1), file))


def _simple(label: str, key: str, value: str, panel: Panel) -> Choice:
    return Choice(label, {key: value}, text_at(panel.plan, (key,)) == value)
