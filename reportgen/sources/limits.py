"""The largest files that are read. Past a limit the refusal comes before the memory is spent.

The limits on a file's own bytes are in `model/job.py`, since they apply before a job is made.
"""

from reportgen.model.finding import Finding, Refused

SHEET_COLUMNS = 16_384

# A workbook
MAX_UNZIPPED_BYTES = 2 * 2**30
MAX_TEXT_BYTES = 500 * 2**20  # the shared strings, which are held whole
MAX_SHEETS = 250
MAX_CELLS = 20_000_000  # rows in use × columns in use, over all sheets

# A CSV or Parquet file
MAX_ROWS = 12_000_000
MAX_TABLE_CELLS = 120_000_000
MAX_LINE_BYTES = 16 * 2**20

# A study
MAX_ANALYSES = 500
MAX_DECISIONS = 20_000_000  # analyses × cases
MAX_ACTIONS = 50


def require_within(what: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"The file is too large: the limit is {limit:,} {what}, and it has at least {size:,}."
        fix = "Delete the sheets and columns that the decision does not need, or split the file."
        raise Refused(Finding("too_large", "error", message, fix))


class CellBudget:
    """Counts the cells of one workbook, sheet by sheet."""

    def __init__(self) -> None:
        self.spent = 0

    def allows(self, cells: int) -> bool:
        return self.spent + cells <= MAX_CELLS

    def check(self, cells: int) -> None:
        require_within("cells", self.spent + cells, MAX_CELLS)

    def spend(self, cells: int) -> None:
        self.check(cells)
        self.spent += cells
