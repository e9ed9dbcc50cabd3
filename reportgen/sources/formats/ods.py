""".ods in one pass of expat. Calamine would need the same pass beside it, for percent cells, hidden rows, merges
and formulas without a value, and it spends memory on the empty cells before a far one.
"""

import re
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import product
from xml.parsers import expat

from reportgen.sources.formats.grid import Contents, from_sparse
from reportgen.sources.formats.package import Package
from reportgen.sources.limits import MAX_SHEETS, SHEET_COLUMNS, CellBudget, require_within
from reportgen.sources.sheet import Address, ErrorValue, Markup, Sheet

CONTENT = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_SPACES = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"P(?:(\d+)D)?T(\d+)H(\d+)M([\d.]+)S")
_MAX_SPACES = 1000
_FORMULA_PART = re.compile(r"""("[^"]*")|\[((?:'[^']*'|[^]'])*)]|;|COM\.MICROSOFT\.""")
_SHEET_AND_CELL = re.compile(r"\$?((?:'[^']*')+|[^.:']*)\.([^:]*)")


def load(package: Package, budget: CellBudget) -> Contents:
    content = _Content(budget)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = content.start, content.end
    parser.CharacterDataHandler = content.characters
    for chunk in package.chunks(CONTENT):
        parser.Parse(chunk, False)
    parser.Parse(b"", True)
    return Contents(content.sheets, content.names)


class _Content:
    def __init__(self, budget: CellBudget) -> None:
        self.sheets: list[Sheet] = []
        self.names: dict[str, str] = {}
        self._budget = budget
        self._hidden_styles: set[str] = set()
        self._struck_styles: set[str] = set()
        self._style = self._name = ""
        self._text: list[str] = []
        self._in_text = False
        self._asides = 0  # how many comments and drawings are open
        self._cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._asides or _is_aside(tag):
            self._asides += 1
        elif tag in _CELLS:
            self._cell, self._text = attributes, []
        elif tag == "text:p":
            self._in_text = True
            if self._text:
                self._text.append("\n")
        elif tag == "table:table-row":
            self._row_attributes, self._column = attributes, 0
            self._values: dict[int, object] = {}
            self._percent_columns: list[int] = []
            self._struck_columns: list[int] = []
        elif tag in _SPACES and self._in_text:
            self._text.append(_SPACES[tag] * min(int(attributes.get("text:c", 1)), _MAX_SPACES))
        elif tag == "table:table-column":
            self._start_columns(attributes)
        elif tag == "table:table":
            self._start_sheet(attributes)
        elif tag == "style:style":
            self._style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)
        elif tag == "style:text-properties" and attributes.get("style:text-line-through-style", "none") != "none":
            self._struck_styles.add(self._style)
        elif tag in ("table:named-range", "table:named-expression"):
            formula = attributes.get("table:expression") or f"[{attributes.get('table:cell-range-address')}]"
            self.names[f"{self._name}!" * bool(self._name) + attributes["table:name"]] = _in_excel_syntax(formula)

    def characters(self, text: str) -> None:
        if self._in_text and not self._asides:
            self._text.append(text)

    def end(self, tag: str) -> None:
        if self._asides:
            self._asides -= 1
        elif tag == "text:p":
            self._in_text = False
        elif tag in _CELLS:
            self._end_cell()
        elif tag == "table:table-row":
            self._end_row()
        elif tag == "table:table":
            self.sheets.append(from_sparse(self._name, self._rows, self._markup, self._budget))
            self._name = ""

    def _start_sheet(self, attributes: dict[str, str]) -> None:
        require_within("sheets", len(self.sheets) + 1, MAX_SHEETS)
        self._name, self._row, self._filled = attributes.get("table:name", ""), 0, 0
        self._rows: dict[int, dict[int, object]] = {}
        self._formats: dict[Address, str] = {}
        self._formulas: dict[Address, str] = {}
        self._column_styles: list[str | None] = []
        percent = self._percent = defaultdict[int, list[int]](list)
        hidden = attributes.get("table:style-name") in self._hidden_styles
        self._markup = Markup(hidden, formats=self._formats, formulas=self._formulas, percent_rows=percent.__getitem__)

    def _start_columns(self, attributes: dict[str, str]) -> None:
        first = len(self._column_styles)
        columns = range(first, min(first + int(attributes.get("table:number-columns-repeated", 1)), SHEET_COLUMNS))
        self._column_styles += [attributes.get("table:default-cell-style-name")] * len(columns)
        if attributes.get("table:visibility", "visible") != "visible":
            self._markup.hidden_columns += columns

    def _end_cell(self) -> None:
        cell, first = self._cell, self._column
        self._column += int(cell.get("table:number-columns-repeated", 1))
        if formula := cell.get("table:formula"):
            self._formulas[self._row, first] = _in_excel_syntax(formula)
        if (value := _value(cell, "".join(self._text))) is None:
            if formula and not self._text and "office:value-type" not in cell and "calcext:value-type" not in cell:
                self._markup.unsaved.append((self._row, first))
            return
        self._budget.check(self._column)
        self._values |= dict.fromkeys(range(first, self._column), value)
        for column in range(first, self._column) if self._struck_styles else ():
            inherited = self._column_styles[column] if column < len(self._column_styles) else None
            if cell.get("table:style-name", inherited) in self._struck_styles:
                self._struck_columns.append(column)
        if cell.get("office:value-type") == "percentage":
            self._percent_columns += range(first, self._column)
            self._formats[self._row, first] = "0.00%"
        elif currency := cell.get("office:currency"):
            self._formats[self._row, first] = f"#,##0.00 [${currency}]"
        if "table:number-columns-spanned" in cell or "table:number-rows-spanned" in cell:
            height, width = (int(cell.get(f"table:number-{each}-spanned", 1)) for each in ("rows", "columns"))
            self._markup.merged.append(((self._row, first), (self._row + height - 1, first + width - 1)))

    def _end_row(self) -> None:
        rows = range(self._row, self._row + int(self._row_attributes.get("table:number-rows-repeated", 1)))
        self._row = rows.stop
        if not self._values:
            return
        self._filled += len(rows) * len(self._values)
        self._budget.check(self._filled)
        self._rows |= dict.fromkeys(rows, self._values)
        self._markup.struck.update(product(rows, self._struck_columns))
        for column in self._percent_columns:
            self._percent[column] += rows
        if self._row_attributes.get("table:visibility", "visible") != "visible":
            self._markup.hidden_rows += rows


def _is_aside(tag: str) -> bool:
    """A comment or a drawing, such as a text box, is anchored in a cell but is no part of its text."""
    return tag.startswith(("office:annotation", "draw:"))


def _in_excel_syntax(formula: str) -> str:
    """OpenFormula's `of:=SUM([$Costs.B2:.B5];1)` is Excel's `=SUM(Costs!B2:B5,1)`."""

    def translated(part: re.Match[str]) -> str:
        text, reference = part.groups()
        if reference is None:
            return text or ("," if part[0] == ";" else "")
        if not (ends := _SHEET_AND_CELL.findall(reference)):
            return "#REF!"
        sheets = ":".join(dict.fromkeys(sheet for sheet, _ in ends if sheet))
        return f"{sheets}!" * bool(sheets) + ":".join(cell for _, cell in ends)

    return "=" + _FORMULA_PART.sub(translated, re.sub(r"^(?:\w+:)?=?", "", formula))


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
