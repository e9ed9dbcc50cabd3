"""Which tables hold the cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.settings import is_none
from reportgen.model.text import normalise
from reportgen.plan.ranges import OPEN, is_whole_sheet, required_area
from reportgen.plan.table import Outline, Part
from reportgen.propose.cases.header import Header
from reportgen.propose.cases.profile import Profile
from reportgen.propose.cases.rows import Body, RowSorter
from reportgen.propose.cases.search import Rated, find_headers, header_of_range, plain_headers
from reportgen.propose.cases.sureness import Sureness, rate_columns
from reportgen.propose.cases.unscored import may_hold_cases
from reportgen.propose.context import Context
from reportgen.propose.setting_sources import labelled_cells
from reportgen.propose.working import rests_on
from reportgen.sources.sheet import Sheet, any_in_row
from reportgen.sources.view import View

_MAX_TURNED_ROWS = 200
_LONG_TABLE = 12
_MAX_TABLES = 300


@dataclass(frozen=True, eq=False)
class Found:
    header: Header
    body: Body
    rated: dict[int, Sureness]
    bottom: int = OPEN  # where a setting closes the range

    @property
    def area(self) -> Place:
        place = self.header.place
        if self.header.sheet.turned:
            return place | self.header.sheet.place(self.body.last_row, self.header.columns[0])
        return replace(place, bottom=self.bottom)

    @property
    def figures(self) -> int:
        return _surest(self.rated, self.header)[0]


def find_cases(context: Context) -> list[Found]:
    """The stated ranges, or else every table that has as good a claim as any. Their cells are claimed."""
    settings = context.settings
    has_other_roles = context.is_stated("predicted_column", "events_column")
    if is_none(settings.cases_range) or (
        is_none(settings.probability_column) and not has_other_roles and not settings.cases_range
    ):
        return []
    if not settings.cases_range:
        return _search(context.main.sheets, None, context) or _lone_case(context)
    found: list[Found] = []
    for turn, text in enumerate(settings.cases_range):
        if not (area := required_area(context.main, text, "cases_range", context.problems)):
            return []
        found += _in_range(area, settings.heading_rows[turn : turn + 1], context)
    return found


def _in_range(area: Place, heading_rows: Sequence[str], context: Context) -> list[Found]:
    sheet = context.main.sheet(area.sheet)
    assert sheet is not None
    if not heading_rows and (found := _search([sheet], area, context)):
        return found
    size = int(heading_rows[0]) if heading_rows and heading_rows[0].isdecimal() else 1
    header = header_of_range(sheet.on_its_side() if context.settings.cases_across else sheet, context, area, size)
    return _with_rows([(header, rate_columns(header))], area) if header else []


def _search(sheets: Sequence[Sheet], area: Place | None, context: Context) -> list[Found]:
    headers = (
        []
        if context.settings.cases_across
        else [each for sheet in sheets for each in find_headers(sheet, context, area)]
    )
    if all(_sureness(each) < Sureness.SCORE for each in headers):
        headers += [each for sheet in sheets for each in _running_across(sheet, context, area)]
    if all(_sureness(each) < Sureness.SCORE for each in headers):
        plain = (header for sheet in sheets for header in plain_headers(sheet, context, area))
        if other := max(filter(may_hold_cases, plain), key=lambda header: header.depth, default=None):
            return _with_rows([(other, rate_columns(other))], area)
    return _with_rows(_rivals([each for each in headers if _sureness(each)], context), area)


def _sureness(rated: Rated) -> Sureness:
    return max(rated[1].values())


def _surest(rated: dict[int, Sureness], header: Header) -> list[int]:
    """The columns whose numbers make a row a case."""
    best = max(rated.values())
    numeric = [column for column in rated if any(cell.is_value for cell in header.sample(column))]
    return [column for column, each in rated.items() if each == best] if best else numeric[-1:] or header.columns[-1:]


def _rivals(candidates: Sequence[Rated], context: Context) -> list[Rated]:
    """Tables in view go before hidden ones, scores before other numbers, and inputs before what is made of them."""
    has_long_table = any(_sureness(each) >= Sureness.SCORE and each[0].depth >= _LONG_TABLE for each in candidates)

    def scores(rated: Rated) -> Place:
        header, column = rated[0], _surest(rated[1], rated[0])[0]
        return header.sheet.place(header.first_row, column) | header.sheet.place(
            header.first_row + header.depth - 1, column
        )

    def is_working(rated: Rated) -> bool:
        others = [
            scores(each)
            for each in candidates[:_LONG_TABLE]
            if each is not rated and _sureness(each) >= _sureness(rated)
        ]
        return bool(others) and rests_on(context.main, scores(rated), others)

    def rank(rated: Rated) -> tuple[bool, bool, bool, Sureness]:
        header, sureness = rated[0], _sureness(rated)
        # Two lines of "Probability" among a sheet's workings do not outrank a real table of scores.
        if sureness == Sureness.PLAIN and header.depth <= 2 and has_long_table:
            sureness = Sureness.MISFIT
        if sureness == Sureness.SCORE and header.depth >= _LONG_TABLE:
            sureness = Sureness.PLAIN
        return sureness >= Sureness.SCORE, not header.sheet.markup.hidden, not is_working(rated), sureness

    ranks = list(map(rank, candidates))
    return [each for each, own in zip(candidates, ranks, strict=True) if own == max(ranks)][:_MAX_TABLES]


def _with_rows(headers: Sequence[Rated], area: Place | None) -> list[Found]:
    found = []
    for header, rated in headers:
        scored = _surest(rated, header)
        if header.sheet.claimed[max(header.rows, default=header.first_row), scored[0]]:
            continue
        body = _body(_as_stated(header), scored)
        if len(body.rows):
            found.append(Found(header, body, rated, area.bottom if area and not is_whole_sheet(area) else OPEN))
            header.sheet.claimed[min(header.rows, default=header.first_row) : body.last_row + 1, header.columns] = True
    return found


def _as_stated(header: Header) -> Header:
    """Less the rows that the settings say are no cases."""
    settings, sheet = header.context.settings, header.sheet
    if not (settings.cases_end or settings.skip_rows):
        return header
    area = header.place | sheet.place(len(sheet.rows) - 1, header.columns[0])
    part = Part(sheet, area, len(header.rows), Outline((area,)))
    sheet.claimed[np.ix_(part.marked(settings.skip_rows), np.array(header.columns))] = True
    ends = part.marked(settings.cases_end)
    if not len(ends := ends[ends >= header.first_row]):
        return header
    return replace(header, last_row=min(int(ends[0]) - 1, header.last_row or OPEN), is_bounded=True)


def _body(header: Header, scored: Sequence[int]) -> Body:
    if (header.rows and any(cell.is_value for cell in header.sample(scored[0]))) or header.depth < 3:
        return RowSorter(Profile(header, scored)).body()
    # Rows of labels alone have nothing to tell a case by.
    stop = None if header.last_row is None else header.last_row + 1
    rows = header.first_row + np.flatnonzero(any_in_row(header.sheet.filled[header.first_row : stop, header.columns]))
    return Body(rows, int(rows[-1]), ())


def goes_on_past(found: Found, row: int) -> bool:
    """Whether a row just past a closed range would be a case without that range."""
    header = found.header
    view = View(replace(header.sheet)) if not header.sheet.turned else header.view
    unbounded = replace(header, view=view, context=header.context.aside(), last_row=None, is_bounded=False)
    return bool(row in _body(unbounded, [found.figures]).rows)


def _running_across(sheet: Sheet, context: Context, area: Place | None) -> list[Rated]:
    if len(sheet.rows) > _MAX_TURNED_ROWS or len(sheet.columns) < 4:
        return []
    return [
        (header, rated)
        for header, rated in find_headers(sheet.on_its_side(), context, area)
        if any(_runs_far_enough(len(header.sample(column)), each) for column, each in rated.items())
    ]


def _runs_far_enough(cases: int, sureness: Sureness) -> bool:
    return (sureness >= Sureness.PLAIN and cases > 2) or (sureness == Sureness.SCORE and cases > 4)


def _lone_case(context: Context) -> list[Found]:
    """`Probability | 0.14` among the costs."""
    words = context.words
    lone = [
        (label, value)
        for label, value, after in labelled_cells(context.main.sheets)
        if (words.only(label.text, "probability", "predicted") or normalise(label.text) == "p")
        and value.kind == Kind.NUMBER and 0 <= value.number <= 1 and not after.is_value
    ]  # fmt: skip
    if len(lone) != 1:
        return []
    label, value = lone[0]
    (row, column), first = label.at, value.at[1]
    header = Header(View(label.sheet.on_its_side()), context, [column], first, [row])
    rated, _ = {row: Sureness.PLAIN}, header.headings
    label.sheet.claimed[label.at] = label.sheet.claimed[value.at] = True
    return [Found(header, Body(np.array([first]), first, ()), rated)]
