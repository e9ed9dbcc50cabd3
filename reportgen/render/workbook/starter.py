"""A workbook to start from, with dropdowns and validation. It runs as it is."""

import io
import random
from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from reportgen.model.settings import SPECS
from reportgen.render.workbook.book import MOST_ROWS

_COSTS = [
    ("True positive", 20, "We act, and the event would have happened"),
    ("False positive", 90, "We act, and it would not have"),
    ("False negative", 210, "We do not act, and it happens"),
    ("True negative", 0, "We do not act, and it does not"),
]
_CASES = [
    ("C001", 0.05, "No"),
    ("C002", 0.18, "No"),
    ("C003", 0.30, "No"),
    ("C004", 0.35, "Yes"),
    ("C005", 0.62, "Yes"),
    ("C006", 0.81, None),
]
_SETTINGS = {
    "title": "Which orders should we review?",
    "currency": None,
    "locale": "en_GB",
    "event": "fraud",
    "positive_action": "Review",
    "negative_action": "Ship",
    "case_name": "order",
    "author": None,
    "audience": None,
    "capacity": None,
    "current_cut_off": None,
    "paper": None,
}
_EXAMPLE_CASES = 400


def starter_workbook(example: bool = False) -> bytes:
    """As an example, it has enough made-up cases for the evidence to be worth a look."""
    book = Workbook()
    book.remove(book.worksheets[0])
    costs = _sheet(book, "Costs", ("Outcome", "Cost", "Meaning"), _COSTS, (18, 12, 46))
    _validate(
        costs, "A2:A5", "Pick one of the four outcomes.", type="list", formula1=_options([row[0] for row in _COSTS])
    )
    _validate(
        costs,
        "B1",
        "Say whether the amounts are costs or benefits.",
        type="list",
        formula1=_options(["Cost", "Benefit"]),
    )
    _validate(costs, "B2:B5", "Type a number.", type="decimal", operator="between", formula1="-1E14", formula2="1E14")

    cases = _sheet(
        book, "Cases", ("Case ID", "Probability", "Outcome"), _made_up_cases() if example else _CASES, (14, 14, 12)
    )
    _validate(
        cases,
        f"B2:B{MOST_ROWS}",
        "A probability lies between 0 and 1.",
        type="decimal",
        operator="between",
        formula1="0",
        formula2="1",
    )
    _validate(
        cases, f"C2:C{MOST_ROWS}", "Pick Yes or No, or leave it blank.", type="list", formula1=_options(["Yes", "No"])
    )

    rows = [(SPECS[key].name, value, SPECS[key].help) for key, value in _SETTINGS.items()]
    settings = _sheet(book, "Settings", ("Setting", "Value", "Meaning"), rows, (20, 34, 66))
    for row, key in enumerate(_SETTINGS, 2):
        if choices := SPECS[key].choices:
            _validate(settings, f"B{row}", "Pick from the list.", type="list", formula1=_options(choices))
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _made_up_cases() -> list[tuple[str, float, str]]:
    chance = random.Random(7)
    scores = (round(chance.betavariate(0.9, 2.2), 3) for _ in range(_EXAMPLE_CASES))
    return [(f"C{number:03}", p, "Yes" if chance.random() < p else "No") for number, p in enumerate(scores, 1)]


def _sheet(
    book: Workbook, name: str, headings: Sequence[str], rows: Sequence[Sequence[object]], widths: Sequence[int]
) -> Any:
    sheet = book.create_sheet(name)
    for row in (headings, *rows):
        sheet.append(row)
    for cell, width in zip(sheet[1], widths, strict=True):
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", fgColor="14507A")
        cell.alignment = Alignment(horizontal="left")
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.freeze_panes = "A2"
    return sheet


def _options(choices: Sequence[str]) -> str:
    return f'"{",".join(choices)}"'


def _validate(sheet: Any, cells: str, complaint: str, **rule: Any) -> None:
    validation = DataValidation(allow_blank=True, showErrorMessage=True, error=complaint, **rule)
    validation.add(cells)
    sheet.add_data_validation(validation)
