"""A workbook whose costs are formulas on typed cells."""

import io

import xlsxwriter
from workbooks import CASES, costs


def with_drivers():
    """An offer costs 10, and 40% of those who would leave take it and stay. A customer is worth 100."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Inputs")
        for row, cells in enumerate([["Offer cost", 10], ["Customer value", 100], ["Acceptance rate"]]):
            sheet.write_row(row, 0, cells)
        sheet.write("B3", 0.4, book.add_format({"num_format": "0%"}))
        sheet = book.add_worksheet("Costs")
        for row, cells in enumerate(costs(tn=0)):
            sheet.write_row(row, 0, cells)
        sheet.write_formula("B2", "=Inputs!B1+Inputs!B2*(1-Inputs!B3)", None, 70)
        sheet.write_formula("B3", "=Inputs!B1", None, 10)
        sheet.write_formula("B4", "=Inputs!B2", None, 100)
        sheet = book.add_worksheet("Cases")
        for row, cells in enumerate(CASES):
            sheet.write_row(row, 0, cells)
    return data.getvalue()
