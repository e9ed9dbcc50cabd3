"""What every step of the reader needs at hand."""

from dataclasses import dataclass, field

from reportgen.model.place import Place
from reportgen.model.problems import Problems, listing, quote
from reportgen.model.settings import SPECS, Settings
from reportgen.model.study import TableReading
from reportgen.propose.vocabulary import Vocabulary, normalise
from reportgen.sources.sheet import Sheet

_WHOLE_SHEET = (0, 0, 2**31, 2**31)


def is_none(value: str | None) -> bool:
    """Whether a setting says that there is no such thing."""
    return normalise(value or "") == "none"


def is_whole_sheet(area: Place) -> bool:
    return area == Place(area.sheet, *_WHOLE_SHEET)


@dataclass
class Context:
    sheets: list[Sheet]
    problems: Problems
    settings: Settings
    words: Vocabulary
    tables: list[TableReading] = field(default_factory=list)

    @property
    def decimal_mark(self) -> str | None:
        return self.settings.decimal_mark

    def area(self, key: str) -> Place | None:
        """The sheet or range that a setting names."""
        text: str | None = getattr(self.settings, key)
        if not text or is_none(text):
            return None
        names = {sheet.name.casefold().strip(): sheet.name for sheet in self.sheets}
        if name := names.get(text.strip("' ").casefold()):
            return Place(name, *_WHOLE_SHEET)
        place = Place.parse(text)
        only_sheet = self.sheets[0].name if len(self.sheets) == 1 else None
        if place and (name := names.get(place.sheet.casefold().strip()) if place.sheet else only_sheet):
            return Place(name, place.top, place.left, place.bottom, place.right)
        sheets = listing([quote(name) for name in names.values()])
        message = f"The setting {SPECS[key].name} is {quote(text)}, which is no sheet or range of this workbook."
        self.problems.error("bad_setting", None, message, f"Name a sheet ({sheets}) or a range, as in Costs!A1:B5.")
        return None
