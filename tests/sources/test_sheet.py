"""A sheet's masks and columns, and its cells through a view."""

import numpy as np
from books import opened, written

from reportgen.sources.view import View


def test_labels_and_values_are_told_at_any_depth():
    def fill(book, sheet):
        sheet.write_row("A1", ["Cost (£000)", "£000", " ", "$5", 5])
        sheet.write_row("A200", ["Île", "12 %", "\u200b"])

    (sheet,) = opened(written(fill)).sheets
    assert np.argwhere(sheet.is_value).tolist() == [[0, 3], [0, 4], [199, 1]]
    assert np.argwhere(sheet.is_label).tolist() == [[0, 0], [0, 1], [199, 0]]
    assert sheet.filled.sum() == 6


def test_a_sheet_on_its_side_keeps_its_addresses_and_formats():
    def fill(book, sheet):
        sheet.write_row("A2", ["Case", 7, 12], book.add_format({"num_format": "000"}))
        sheet.write_row("A3", ["Risk", 0.5, "=B3/2"], book.add_format({"num_format": "0%"}))

    (sheet,) = opened(written(fill)).sheets
    turned = sheet.on_its_side()
    ids = turned.column(1, np.array([1, 2]), "Case")
    assert (ids.as_texts(), str(ids.place)) == (["007", "012"], "Costs!B2:C2")
    assert turned.percent_cells(2).all()
    assert np.argwhere(turned.has_formula).tolist() == [[2, 2]]
    assert View(sheet, turned=True)[2, 2].formula == "=B3/2"
