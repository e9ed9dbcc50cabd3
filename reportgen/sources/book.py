"""One input file, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from reportgen.model.finding import Finding
from reportgen.model.job import InputFile
from reportgen.model.place import Place
from reportgen.sources.formats.load import load_contents
from reportgen.sources.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Book:
    name: str
    sheets: tuple[Sheet, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # each defined name's formula; a sheet's own is "Sheet!Name"
    tables: Mapping[str, Place] = field(
        default_factory=dict
    )  # Excel's tables by name, with their headings and without their totals
    findings: tuple[Finding, ...] = ()  # warnings about the file itself

    @property
    def may_be_stale(self) -> bool:
        return any(sheet.markup.may_be_stale for sheet in self.sheets)

    def sheet(self, name: str) -> Sheet | None:
        """Letter case does not matter, as in Excel."""
        wanted = name.strip().casefold()
        return next((sheet for sheet in self.sheets if sheet.name.strip().casefold() == wanted), None)


def open_book(file: InputFile, is_companion: bool = False) -> Book:
    """Raises Refused. The places of a companion, which holds another file's costs or outcomes, name their file."""
    contents = load_contents(file)
    named = file.name if is_companion else ""
    sheets = tuple(replace(sheet, file=sheet.file or named) for sheet in contents.sheets if sheet.kinds.size)
    tables = {name: replace(place, file=named) for name, place in contents.tables.items()}
    return Book(file.name, sheets, contents.names, tables, contents.findings)
