"""Builds the workbooks that the tests read."""

import io

import xlsxwriter

CASES = [["Case ID", "Probability", "Outcome"], ["A", 0.10, 0], ["B", 0.25, 1], ["C", 0.60, 1]]


def costs(tp=0, fp=40, fn=160, tn=0, heading="Cost"):
    names = ["True positive", "False positive", "False negative", "True negative"]
    return [["Outcome", heading], *map(list, zip(names, (tp, fp, fn, tn), strict=True))]


def counts(tp=56, fp=7, fn=5, tn=42):
    return costs(tp, fp, fn, tn, "Count")


def settings(**values):
    return [["Setting", "Value"], *([name.replace("_", " "), value] for name, value in values.items())]


def workbook(**sheets):
    """The bytes of an .xlsx file with one sheet for each list of rows. Text is always text; None is a blank."""
    data = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(data, options | {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return data.getvalue()
