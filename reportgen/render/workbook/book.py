"""XlsxWriter with typed, checked calls: text stays text, and every formula has its saved value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from reportgen.model.place import column_letters
from reportgen.model.study import Floats

LONGEST_TEXT = 32_767
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
LONGEST_LITERAL = 255  # of a text inside a formula
LIVE_ROWS = 20_000  # the most rows that get formulas
FIRST_ROW = 4  # under a title, a note, a gap and the headings
INPUT = {"font_color": "#0000FF", "bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9"}
Plain = str | float | Fraction | None


@dataclass(frozen=True)
class Formula:
    text: str
    saved: Plain


def address(row: int, column: int, sheet: str = "") -> str:
    return f"{sheet}{'!' * bool(sheet)}${column_letters(column)}${row + 1}"


def when(condition: str, text: str, otherwise: str = " ") -> Formula:
    """A text that shows once a condition holds, as it does not when the workbook is written."""
    shown, saved = (each[:LONGEST_LITERAL].replace('"', '""') for each in (text, otherwise))
    return Formula(f'IF({condition},"{shown}","{saved}")', otherwise)


@dataclass(frozen=True)
class Field:
    """A column of a small table. One without a style holds text."""

    heading: str
    values: Sequence[Plain | Formula]
    style: Any = None


class Styles:
    def __init__(self, book: Any, accent: str) -> None:
        self.add = book.add_format
        self.title = self.add({"bold": True, "font_size": 15, "font_color": accent})
        self.lede = self.add({"font_size": 12, "text_wrap": True, "valign": "top"})
        self.note = self.add({"font_color": "#5B6573"})
        self.note_right = self.add({"font_color": "#5B6573", "align": "right"})
        self.aside = self.add({"font_color": "#5B6573", "indent": 1})
        self.alert = self.add({"bold": True, "font_color": "#A3261C"})
        heading = {"bold": True, "font_color": "#FFFFFF", "bg_color": accent, "text_wrap": True, "valign": "vcenter"}
        self.heading = self.add(heading)
        self.heading_left = self.add(heading | {"align": "left", "indent": 1})
        self.heading_right = self.add(heading | {"align": "right"})
        self.own_heading = self.add(heading | {"font_color": "#1C2430", "bg_color": "#E3E7EC", "align": "center"})
        self.heading_centre = self.add(heading | {"align": "center"})
        self.text = self.add({"align": "left", "indent": 1})
        self.section = self.add({"bold": True, "bottom": 1})
        self.wrapped = self.add({"text_wrap": True, "valign": "top"})
        self.right = self.add({"align": "right", "text_wrap": True, "valign": "top"})
        self.count = self.add({"num_format": "#,##0"})
        self.money = self.add({"num_format": "#,##0.00"})
        self.fine = self.add({"num_format": "#,##0.00##"})
        self.share = self.add({"num_format": "0.000000"})
        self.percent = self.add({"num_format": "0.0%"})
        self.input = self.add(INPUT)

    def index(self, number_format: str | None) -> int:
        """The number of a style, for rows written as XML. XlsxWriter gives it out only by a private call."""
        return int(self.add({"num_format": number_format})._get_xf_index()) if number_format else 0

    def money_index(self, amounts: Floats) -> int:
        """Small amounts get four decimals. The padding keeps figures off the text in the next column."""
        return self.index("#,##0.00_)_)" if (abs(amounts) >= 100).any() else "#,##0.0000_)_)")


class Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.name, self.raw = name, book.add_worksheet(name)
        self.part = f"xl/worksheets/sheet{self.raw.index + 1}.xml"
        self._widths: dict[int, int] = {}
        self.raw.set_landscape()
        self.raw.fit_to_pages(1, 0)

    def put(self, row: int, column: int, value: Plain | Formula, style: Any = None) -> None:
        if isinstance(value, Formula):
            saved = float(value.saved) if isinstance(value.saved, Fraction) else value.saved
            code = self.raw.write_formula(row, column, value.text, style, saved)
        elif isinstance(value, str) and value:
            code = self.raw.write_string(row, column, value[:LONGEST_TEXT], style)
        elif value is None or isinstance(value, str):
            code = self.raw.write_blank(row, column, None, style)
        else:
            code = self.raw.write_number(row, column, float(value), style)
        if code:
            raise ValueError(f"the results workbook has no room for {address(row, column, self.name)}")

    def as_stored(self, formula: str) -> str:
        """With the prefix that a file gives Excel's newer functions. XlsxWriter adds it only by a private call."""
        return str(self.raw._prepare_formula(f"={formula}"))

    def put_row(self, row: int, values: Sequence[Plain | Formula], style: Any = None, start: int = 0) -> None:
        for column, value in enumerate(values, start):
            self.put(row, column, value, style)

    def head(self, styles: Styles, note: str, alert: Formula | None = None) -> None:
        self.put(0, 0, self.name, styles.title)
        self.put(1, 0, note, styles.note)
        self.put(2, 0, alert, styles.alert)
        self.raw.hide_gridlines(2)

    def headings(self, styles: Styles, headings: Sequence[str]) -> None:
        """Of a sheet with one table."""
        self.put_row(FIRST_ROW - 1, headings, styles.heading)
        self.raw.set_row(FIRST_ROW - 1, 32)
        self.raw.freeze_panes(FIRST_ROW, 0)

    def table(self, styles: Styles, top: int, fields: Iterable[Field]) -> int:
        """Leaves out the fields that are blank throughout, and returns the row for a next table."""
        filled = [field for field in fields if any(value is not None for value in field.values)]
        for column, field in enumerate(filled):
            self.put(top, column, field.heading, styles.heading_right if field.style else styles.heading_left)
            for row, value in enumerate(field.values, top + 1):
                self.put(row, column, value, field.style or styles.text)
            if not field.style:
                longest = max(len(value) for value in [field.heading, *field.values] if isinstance(value, str))
                self._widths[column] = max(self._widths.get(column, 0), min(longest + 4, 60))
            self.raw.set_column(column, column, max(self._widths.get(column, 0), 14))
        self.raw.set_row(top, 48)
        return top + len(filled[0].values) + 3 if filled else top

    def widths(self, *widths: float) -> None:
        for column, width in enumerate(widths):
            self.raw.set_column(column, column, width)
