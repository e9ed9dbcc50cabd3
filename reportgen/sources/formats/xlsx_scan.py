"""One pass over a sheet's XML: its true extent, hidden rows, merges, formats, and formulas without a real value.

It searches bytes instead of parsing them, which is ten times faster, and so expects cells spelled as every
spreadsheet program spells them: `<c r="A1"`. A sheet spelled otherwise is rewritten first.
"""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from reportgen.model.place import column_index
from reportgen.sources.limits import CellBudget, require_within
from reportgen.sources.sheet import Address, Markup, is_percent_format

_ADDRESS = rb'<c r="([A-Z]{1,3})(\d+)"'
_CELL = re.compile(_ADDRESS + rb"([^>]*)")
_COLUMN = re.compile(rb'<c(?: r="([A-Z]{1,3})\d|[\s>/])')
_STYLED = re.compile(_ADDRESS + rb'[^>]*? s="(\d+)"')
_FORMULA = re.compile(_ADDRESS + rb"[^>]*>\s*<f(?:\s[^>]*)?(?<!/)>([^<]+)")
_DOUBTFUL_VALUE = re.compile(rb"<(?:/f|f(?:\s[^>]*)?/)>\s*(?:(</c>)|<v\s*/>|<v>\s*</v>|(<v>0(?:\.0)?</v>))")
_HIDDEN_ROW = re.compile(rb'<row\s(?=[^>]*hidden="(?:1|true)")[^>]*?\br="(\d+)"')
_MERGE = re.compile(rb'<mergeCell\s[^>]*?ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_PREFIXED = re.compile(rb"<\w+:worksheet\b")
_KEPT_FORMULAS = 2000
_SMALL_GRID = 1_000_000
_MAX_ROW_BYTES = 64 * 2**20


@cache
def index_of(letters: bytes) -> int:
    return column_index(letters.decode())


def _address(letters: bytes, row: bytes) -> Address:
    return int(row) - 1, index_of(letters)


def whole_rows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only between rows."""
    rest = b""
    for chunk in chunks:
        head, end, rest = (rest + chunk).rpartition(b"row>")
        require_within("bytes in one row", len(rest), _MAX_ROW_BYTES)
        yield head + end
    yield rest


class SheetScan:
    def __init__(self, chunks: Callable[[], Iterator[bytes]], formats: Mapping[bytes, str], recalculates: bool) -> None:
        self.chunks, self._formats, self._recalculates = chunks, formats, recalculates
        self.markup = Markup(percent_rows=self._percent_rows)
        self.cells = 0

    def run(self, budget: CellBudget, to_the_end: bool = False) -> bool:
        """False where calamine must not load the sheet as it is: it holds every cell of the used rectangle."""
        columns: set[bytes] = set()
        unknown_column = _COLUMN
        rows = last_row = 0
        merged = []
        for chunk in filter(None, self.chunks()):
            if not rows:
                if _PREFIXED.search(chunk, 0, 4096):
                    return False
                styled = (each for each in _STYLED.findall(chunk) if each[2] in self._formats)
                self.markup.formats = {_address(*each[:2]): self._formats[each[2]] for each in styled}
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
            self._note_formulas(chunk)
            if b"h" in chunk and b"hidden=" in chunk:
                self.markup.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(chunk)]
            if not chunk.endswith(b"</row>"):
                merged += [(_address(*each[:2]), _address(*each[2:])) for each in _MERGE.findall(chunk)]
        self.markup.merged = merged
        return True

    def _note_formulas(self, chunk: bytes) -> None:
        # One byte is found many times faster than two, and most sheets have no "f" at all.
        if b"f" not in chunk or b"<f" not in chunk:
            return
        if len(self.markup.formulas) < _KEPT_FORMULAS:
            for letters, row, text in _FORMULA.findall(chunk):
                self.markup.formulas[_address(letters, row)] = "=" + html.unescape(text.decode())
        for doubt in _DOUBTFUL_VALUE.finditer(chunk):
            cell = _CELL.match(chunk, chunk.rfind(b"<c ", 0, doubt.start()))
            if not cell or b't="b"' in cell[3]:
                continue
            missing, zero = doubt.groups()
            # Writers that do not calculate save 0 or "", and ask the next program to recalculate.
            if missing or self._recalculates or not (zero or b't="str"' in cell[3]):
                self.markup.unsaved.append(_address(cell[1], cell[2]))

    def _percent_rows(self, column: int) -> list[int]:
        styles = {style for style, code in self._formats.items() if is_percent_format(code)}
        styled = (each for chunk in (self.chunks() if styles else ()) for each in _STYLED.findall(chunk))
        return [int(row) - 1 for letters, row, style in styled if style in styles and index_of(letters) == column]


def _other_than(columns: Iterable[bytes]) -> re.Pattern[bytes]:
    """Finds a cell that is in none of these columns, or is spelled in an unusual way."""
    last_letters: dict[bytes, bytes] = defaultdict(bytes)
    for letters in columns:
        last_letters[letters[:-1]] += letters[-1:]
    known = b"|".join(b"%s[%s]" % each for each in last_letters.items())
    return re.compile(rb'<c(?! r="(?:%s)\d)[\s>/]' % known)
