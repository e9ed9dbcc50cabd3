"""Reads workbooks into plain figures that the reader's tests can compare."""

import io
from datetime import datetime
from itertools import zip_longest

import xlsxwriter
from workbooks import workbook

from reportgen.model.job import Job
from reportgen.reading import read_job

TP, FP, FN, TN = "True positive", "False positive", "False negative", "True negative"
MATRIX = (20, 90, 210, 5)
COSTS = [["Outcome", "Cost"], [TP, 20], [FP, 90], [FN, 210], [TN, 5]]
P = [0.12, 0.57, 0.33, 0.91, 0.04, 0.68]
Y = [0, 1, 0, 1, 0, 0]
IDS = [f"C-{number}" for number in range(101, 107)]
NAMES = ["Acme Ltd", "Total Energies", "Max", "Birch & Sons", "Summit", "Mean Green Lawns"]


def table(columns):
    """Rows from a mapping of headings to columns."""
    return turned([[heading, *values] for heading, values in columns.items()])


def turned(rows):
    return [list(row) for row in zip_longest(*rows)]


def beside(left, right, gap=1):
    width = max(map(len, left)) + gap
    return [[*one, *[None] * (width - len(one)), *other] for one, other in zip_longest(left, right, fillvalue=[])]


def spelled(yes, no):
    return [yes if each else no for each in Y]


CASES = table({"Case ID": IDS, "Probability": P, "Outcome": Y})


def read(data, settings=None, name="cases.xlsx", **more):
    return read_job(Job(name, data, datetime(2027, 1, 4), settings=settings or {}, **more))


def study_of(source, settings=None):
    """`source` is a file's bytes, or its rows by sheet."""
    return read(source if isinstance(source, bytes) else workbook(**source), settings)


def accepted(source, settings=None):
    study = study_of(source, settings)
    assert not study.refused, [each.message for each in study.findings]
    return study


def errors(source, settings=None):
    return [each for each in study_of(source, settings).findings if each.severity == "error"]


def matrices(study):
    """Every matrix as numbers; a cost by case is a list."""
    return [
        tuple(cost.value if hasattr(cost, "value") else cost.values.tolist() for cost in matrix.costs)
        for scenario in study.scenarios
        for matrix in scenario.matrices
    ]


def scores(study):
    """Each model's probabilities, then the outcomes."""
    cases = study.cases
    return cases and [*(model.values.round(12).tolist() for model in cases.models), cases.outcomes.tolist()]


def confusions(study):
    return [tuple(each.confusion) for each in study.counts]


def figures(source, settings=None):
    study = accepted(source, settings)
    return matrices(study), scores(study), confusions(study)


def edited(edit, rows=CASES):
    """The usual costs and these cases, after `edit(book, cases_sheet)` has used XlsxWriter on them."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        for name, cells in (("Costs", COSTS), ("Cases", rows)):
            sheet = book.add_worksheet(name)
            for index, row in enumerate(cells):
                sheet.write_row(index, 0, row)
        edit(book, sheet)
    return data.getvalue()
