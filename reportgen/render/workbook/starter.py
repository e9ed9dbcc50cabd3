"""A workbook to start from, with dropdowns and validation. It runs as it is."""

import io
import random
from collections.abc import Sequence

import xlsxwriter

from reportgen.model.settings import SPECS, Settings
from reportgen.render.workbook.book import MOST_ROWS, Plain, Sheet, Styles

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
    book = xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True})
    styles = Styles(book, Settings().accent_colour)

    def sheet(name: str, headings: Sequence[str], rows: Sequence[Sequence[Plain]], *widths: int) -> Sheet:
        new = Sheet(book, name)
        new.put_row(0, headings, styles.heading)
        for row, values in enumerate(rows, 1):
            new.put_row(row, values)
        new.widths(*widths)
        new.raw.freeze_panes(1, 0)
        return new

    costs = sheet("Costs", ("Outcome", "Cost", "Meaning"), _COSTS, 18, 12, 46)
    _offer(costs, "A2:A5", [row[0] for row in _COSTS], "Pick one of the four outcomes.")
    _offer(costs, "B1", ["Cost", "Benefit"], "Say whether the amounts are costs or benefits.")
    _bound(costs, "B2:B5", -1e14, 1e14, "Type a number.")

    cases = sheet("Cases", ("Case ID", "Probability", "Outcome"), _made_up_cases() if example else _CASES, 14, 14, 12)
    _bound(cases, f"B2:B{MOST_ROWS}", 0, 1, "A probability lies between 0 and 1.")
    _offer(cases, f"C2:C{MOST_ROWS}", ["Yes", "No"], "Pick Yes or No, or leave it blank.")

    rows = [(SPECS[key].name, value, SPECS[key].help) for key, value in _SETTINGS.items()]
    settings = sheet("Settings", ("Setting", "Value", "Meaning"), rows, 20, 34, 66)
    for row, key in enumerate(_SETTINGS, 2):
        if choices := SPECS[key].choices:
            _offer(settings, f"B{row}", choices, "Pick from the list.")
    book.close()
    return data.getvalue()


def _made_up_cases() -> list[tuple[str, float, str]]:
    chance = random.Random(7)
    scores = (round(chance.betavariate(0.9, 2.2), 3) for _ in range(_EXAMPLE_CASES))
    return [(f"C{number:03}", p, "Yes" if chance.random() < p else "No") for number, p in enumerate(scores, 1)]


def _offer(sheet: Sheet, cells: str, choices: Sequence[str], complaint: str) -> None:
    sheet.raw.data_validation(cells, {"validate": "list", "source": list(choices), "error_message": complaint})


def _bound(sheet: Sheet, cells: str, least: float, most: float, complaint: str) -> None:
    rule = {"validate": "decimal", "criteria": "between", "minimum": least, "maximum": most}
    sheet.raw.data_validation(cells, rule | {"error_message": complaint})
