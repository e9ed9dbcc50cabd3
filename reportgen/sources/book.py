"""One input file, whatever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.model.job import InputFile
from reportgen.sources.formats.load import load_sheets
from reportgen.sources.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Book:
    name: str
    sheets: tuple[Sheet, ...]
    names: Mapping[str, str] = field(default_factory=dict)  # each defined name's formula

    def sheet(self, name: str) -> Sheet | None:
        """Letter case does not matter, as in Excel."""
        wanted = name.strip().casefold()
        return next((sheet for sheet in self.sheets if sheet.name.strip().casefold() == wanted), None)


def open_book(file: InputFile, is_companion: bool = False) -> Book:
    """Raises Refused. The places of a companion, which holds another file's costs or outcomes, name their file."""
    from dataclasses import replace

    sheets = load_sheets(file.data.read_bytes() if isinstance(file.data, Path) else file.data)
    return Book(file.name, tuple(replace(sheet, file=file.name) if is_companion else sheet for sheet in sheets))
