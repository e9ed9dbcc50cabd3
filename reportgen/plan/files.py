"""The files of one study, opened."""

from dataclasses import dataclass, field

from reportgen.model.problems import Problems
from reportgen.model.settings import Settings, is_none
from reportgen.plan.ranges import required_area, sheet_of
from reportgen.plan.table import Outline, Part, Table
from reportgen.sources.book import Book

_TABLES_KEPT = 4


@dataclass(frozen=True, eq=False)
class Files:
    main: Book
    costs: Book  # the main one, unless there is a costs file
    outcomes: Book | None = None
    _tables: dict[tuple[Book, Outline], Table] = field(default_factory=dict)

    def table(self, book: Book, outline: Outline) -> Table | None:
        """None where it has no rows. The last few are kept, with all that was parsed of them."""
        if (book, outline) not in self._tables:
            if len(self._tables) >= _TABLES_KEPT:
                del self._tables[next(iter(self._tables))]
            self._tables[book, outline] = _lay_out(book, outline)
        table = self._tables[book, outline]
        return table if table.parts and all(len(part.rows) for part in table.parts) else None


def _lay_out(book: Book, outline: Outline) -> Table:
    heading_rows = [*outline.heading_rows, *[1] * len(outline.areas)]
    sheets = [sheet_of(book, area) for area in outline.areas]
    sheets = [sheet.on_its_side() for sheet in sheets] if outline.is_across else sheets
    return Table(tuple(map(Part, sheets, outline.areas, heading_rows, [outline] * len(sheets))))


def cases_outline(book: Book, settings: Settings, problems: Problems) -> Outline | None:
    if not settings.cases_range or is_none(settings.cases_range):
        return None
    areas = [required_area(book, text, "cases_range", problems) for text in settings.cases_range]
    if not all(each.isdecimal() for each in settings.heading_rows):
        message = "The setting Heading rows must be a whole number for each range."
        problems.ask("bad_setting", None, message, "heading_rows", ["1"])
        return None
    if None in areas:
        return None
    return Outline(
        tuple(filter(None, areas)),
        tuple(map(int, settings.heading_rows)),
        settings.cases_across,
        settings.cases_end,
        settings.skip_rows,
    )


def outcomes_table(files: Files, settings: Settings, problems: Problems) -> Table | None:
    """None where the outcomes are among the cases, or have not arrived."""
    book = files.outcomes or (None if settings.outcomes_file else files.main)
    if not book or not settings.outcomes_range or is_none(settings.outcomes_range):
        return None
    area = required_area(book, settings.outcomes_range, "outcomes_range", problems)
    return files.table(book, Outline((area,))) if area else None
