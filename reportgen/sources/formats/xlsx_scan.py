"""One pass over a sheet's XML: its true extent, what is hidden, struck or merged, and formulas without a real value.

It searches bytes instead of parsing them, which is ten times faster, and so expects cells spelled as every
spreadsheet program spells them: `<c r="A1"`. A sheet spelled otherwise is rewritten first.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from reportgen.sources.formats.xlsx_cells import ADDRESS, Formats, Formulas, SheetXml, address, attributes_in, index_of
from reportgen.sources.limits import SHEET_COLUMNS, CellBudget, require_within
from reportgen.sources.sheet import Address, Markup

TRUE = ("1", "true")
_CELL = re.compile(ADDRESS + rb"([^>]*)")
_COLUMN = re.compile(rb'<c(?: r="([A-Z]{1,3})\d|[\s>/])')
_DOUBTFUL_VALUE = re.compile(rb"<(?:/f|f(?:\s[^>]*)?/)>\s*(?:(</c>)|<v\s*/>|<v>\s*</v>|(<v>0(?:\.0)?</v>))")
_NEGATIVE = re.compile(rb"<v>(-\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)</v>")
_HIDDEN_ROW = re.compile(rb'<row\s(?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"')
_COLUMN_SETTINGS = re.compile(rb"<col(\s[^>]*)")
_MERGE = re.compile(rb'<mergeCell\s[^>]*?ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_RECALCULATES = re.compile(rb"""<sheetCalcPr\s[^>]*fullCalcOnLoad=["'](?:1|true)""")
_PREFIXED = re.compile(rb"<\w+:worksheet\b")
_SMALL_GRID = 1_000_000
_MAX_ROW_BYTES = 64 * 2**20


class Styles(NamedTuple):
    """By a style's number, as the XML spells it."""

    formats: Mapping[bytes, str]
    struck: Collection[bytes]


def whole_rows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only between rows."""
    rest = b""
    for chunk in chunks:
        head, end, rest = (rest + chunk).rpartition(b"row>")
        require_within("bytes in one row", len(rest), _MAX_ROW_BYTES)
        yield head + end
    yield rest


class SheetScan:
    def __init__(self, chunks: Callable[[], Iterator[bytes]], styles: Styles, recalculates: bool) -> None:
        self.chunks, self._recalculates = chunks, recalculates
        self._xml = SheetXml(chunks)
        self._formulas, formats = Formulas(self._xml), Formats(self._xml, styles.formats)
        self._struck = styles.struck and re.compile(ADDRESS + rb'[^>]*? s="(?:%s)"[^>/]*>' % b"|".join(styles.struck))
        self._zeros_and_blanks: list[tuple[bytes, bytes]] = []
        self.markup = Markup(formats=formats, formulas=self._formulas, percent_rows=formats.percent_rows)
        self.markup.find_runs = self._formulas.runs
        self.cells = 0

    def run(self, budget: CellBudget, to_the_end: bool = False) -> bool:
        """False where calamine must not load the sheet as it is: it holds every cell of the used rectangle."""
        columns: set[bytes] = set()
        unknown_column = _COLUMN
        rows = last_row = 0
        for chunk in self._xml:
            if not rows:
                if _PREFIXED.search(chunk, 0, 4096):
                    return False
                self._note_hidden_columns(chunk)
            if unknown_column.search(chunk):
                columns.update(_COLUMN.findall(chunk))
                if b"" in columns:
                    return False
                unknown_column = _other_than(columns)
            rows += chunk.count(b"</row>")
            if last := _CELL.match(chunk, max(chunk.rfind(b"<c "), 0)):
                last_row = max(last_row, int(last[2]))
            self.cells = last_row * (max(map(index_of, columns), default=0) + 1)
            is_sparse = self.cells > max(_SMALL_GRID, 2 * rows * len(columns))
            if not to_the_end and (is_sparse or not budget.allows(self.cells)):
                return False
            self._note_rows(chunk)
            self._xml.note(chunk, last_row - 1)
            if not chunk.endswith(b"</row>"):
                self._note_ending(chunk)
        if self._recalculates:
            # Writers that do not calculate save 0 or "", and ask the next program to recalculate.
            self.markup.unsaved += [address(*each) for each in self._zeros_and_blanks]
            self.markup.may_be_stale = True
        return True

    def negatives(self) -> Iterator[tuple[Address, float]]:
        for chunk in self._xml:
            for found in _NEGATIVE.finditer(chunk):
                if cell := _CELL.match(chunk, chunk.rfind(b"<c ", 0, found.start())):
                    yield address(cell[1], cell[2]), float(found[1])

    def _note_hidden_columns(self, chunk: bytes) -> None:
        for about in map(attributes_in, _COLUMN_SETTINGS.findall(chunk)):
            if about.get("hidden") in TRUE or about.get("width") == "0":
                self.markup.hidden_columns += range(int(about["min"]) - 1, min(int(about["max"]), SHEET_COLUMNS))

    def _note_rows(self, chunk: bytes) -> None:
        # One byte is found many times faster than two, and most sheets have no "f" or "h" at all.
        if b"f" in chunk and b"<f" in chunk:
            self._formulas.note(len(self._xml), chunk)
            self._note_doubtful_values(chunk)
        if b"h" in chunk and b"hidden=" in chunk:
            self.markup.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(chunk)]
        if self._struck:
            self.markup.struck.update(address(*each) for each in self._struck.findall(chunk))

    def _note_ending(self, chunk: bytes) -> None:
        self.markup.merged += [(address(*each[:2]), address(*each[2:])) for each in _MERGE.findall(chunk)]
        self._recalculates = self._recalculates or bool(_RECALCULATES.search(chunk))

    def _note_doubtful_values(self, chunk: bytes) -> None:
        for doubt in _DOUBTFUL_VALUE.finditer(chunk):
            cell = _CELL.match(chunk, chunk.rfind(b"<c ", 0, doubt.start()))
            if not cell or b't="b"' in cell[3]:
                continue
            missing, zero = doubt.groups()
            if missing or not (zero or b't="str"' in cell[3]):
                self.markup.unsaved.append(address(cell[1], cell[2]))
            else:
                self._zeros_and_blanks.append((cell[1], cell[2]))


def _other_than(columns: Iterable[bytes]) -> re.Pattern[bytes]:
    """Finds a cell that is in none of these columns, or is spelled in an unusual way."""
    last_letters: dict[bytes, bytes] = defaultdict(bytes)
    for letters in columns:
        last_letters[letters[:-1]] += letters[-1:]
    known = b"|".join(b"%s[%s]" % each for each in last_letters.items())
    return re.compile(rb'<c(?! r="(?:%s)\d)[\s>/]' % known)
