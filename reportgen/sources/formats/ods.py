""".ods in one pass of expat. Calamine would need the same pass beside it, for percent cells, hidden rows, merges
and formulas without a value, and it spends memory on the empty cells before a far one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.parsers import expat

from reportgen.sources.formats.grid import ErrorValue, from_sparse
from reportgen.sources.formats.package import Package
from reportgen.sources.limits import MAX_SHEETS, CellBudget, require_within
from reportgen.sources.sheet import Address, Markup, Sheet

CONTENT = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_SPACES = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"P(?:(\d+)D)?T(\d+)H(\d+)M([\d.]+)S")
_MAX_SPACES = 1000


def load(package: Package, budget: CellBudget) -> Iterator[Sheet]:
    content = _Content(budget)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = content.start, content.end
    parser.CharacterDataHandler = content.characters
    for chunk in package.chunks(CONTENT):
        parser.Parse(chunk, False)
    parser.Parse(b"", True)
    return iter(content.sheets)


class _Content:
    def __init__(self, budget: CellBudget) -> None:
        self.sheets: list[Sheet] = []
        self._budget = budget
        self._hidden_styles: set[str] = set()
        self._style = ""
        self._text: list[str] = []
        self._in_text = self._in_comment = False
        self._cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            self._cell, self._text = attributes, []
        elif tag == "text:p":
            self._in_text = not self._in_comment
            if self._text and self._in_text:
                self._text.append("\n")
        elif tag == "table:table-row":
            self._row_attributes, self._column = attributes, 0
            self._values: dict[int, object] = {}
            self._percent_columns: list[int] = []
        elif tag in _SPACES and self._in_text:
            self._text.append(_SPACES[tag] * min(int(attributes.get("text:c", 1)), _MAX_SPACES))
        elif tag == "office:annotation":
            self._in_comment = True
        elif tag == "table:table":
            self._start_sheet(attributes)
        elif tag == "style:style":
            self._style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def characters(self, text: str) -> None:
        if self._in_text:
            self._text.append(text)

    def end(self, tag: str) -> None:
        if tag == "text:p":
            self._in_text = False
        elif tag in _CELLS:
            self._end_cell()
        elif tag == "table:table-row":
            self._end_row()
        elif tag == "office:annotation":
            self._in_comment = False
        elif tag == "table:table":
            self.sheets.append(from_sparse(self._name, self._rows, self._markup, self._budget))

    def _start_sheet(self, attributes: dict[str, str]) -> None:
        require_within("sheets", len(self.sheets) + 1, MAX_SHEETS)
        self._name, self._row, self._filled = attributes.get("table:name", ""), 0, 0
        self._rows: dict[int, dict[int, object]] = {}
        self._merged: list[tuple[Address, Address]] = []
        percent = self._percent = defaultdict[int, list[int]](list)
        hidden = attributes.get("table:style-name") in self._hidden_styles
        self._markup = Markup(hidden, merged=self._merged, percent_rows=lambda column: percent[column])

    def _end_cell(self) -> None:
        cell, first = self._cell, self._column
        self._column += int(cell.get("table:number-columns-repeated", 1))
        if formula := cell.get("table:formula"):
            self._markup.formulas[self._row, first] = re.sub(r"^\w+:|\[\.?|]", "", formula)
        if (value := _value(cell, "".join(self._text))) is None:
            if formula and not self._text and "office:value-type" not in cell and "calcext:value-type" not in cell:
                self._markup.unsaved.append((self._row, first))
            return
        self._budget.check(self._column)
        self._values |= dict.fromkeys(range(first, self._column), value)
        if cell.get("office:value-type") == "percentage":
            self._percent_columns += range(first, self._column)
            self._markup.formats[self._row, first] = "0.00%"
        elif currency := cell.get("office:currency"):
            self._markup.formats[self._row, first] = f"#,##0.00 [${currency}]"
        if "table:number-columns-spanned" in cell or "table:number-rows-spanned" in cell:
            height, width = (int(cell.get(f"table:number-{each}-spanned", 1)) for each in ("rows", "columns"))
            self._merged.append(((self._row, first), (self._row + height - 1, first + width - 1)))

    def _end_row(self) -> None:
        rows = range(self._row, self._row + int(self._row_attributes.get("table:number-rows-repeated", 1)))
        self._row = rows.stop
        if not self._values:
            return
        self._filled += len(rows) * len(self._values)
        self._budget.check(self._filled)
        self._rows |= dict.fromkeys(rows, self._values)
        for column in self._percent_columns:
            self._percent[column] += rows
        if self._row_attributes.get("table:visibility", "visible") != "visible":
            self._markup.hidden_rows += rows


def _value(cell: dict[str, str], text: str) -> object:
    kind = cell.get("office:value-type")
    if cell.get("calcext:value-type") == "error" or kind == "error":
        return ErrorValue(text)
    if kind in ("float", "percentage", "currency"):
        return float(cell["office:value"])
    if kind == "boolean":
        return cell["office:boolean-value"] == "true"
    if kind == "date":
        return datetime.fromisoformat(cell["office:date-value"])
    if kind == "time" and (parts := _DURATION.fullmatch(cell["office:time-value"])):
        days, hours, minutes, seconds = map(float, parts.groups("0"))
        return timedelta(days, hours=hours, minutes=minutes, seconds=seconds)
    return cell.get("office:string-value") or text or None
