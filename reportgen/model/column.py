"""A run of cells of any kinds, held as arrays."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.model.place import Place

DAY_ZERO = datetime(1899, 12, 30)
_LAST_DAY = (datetime(9999, 12, 31) - DAY_ZERO).days


class Kind(IntEnum):
    EMPTY = 0
    NUMBER = 1
    TEXT = 2
    BOOLEAN = 3
    DATE = 4  # or a time; the number is days since DAY_ZERO
    ERROR = 5
    UNSAVED = 6  # a formula without a real saved value


def cell_text(kind: int, number: float, text: str | None) -> str:
    """A cell much as a spreadsheet shows it without a format."""
    if kind == Kind.BOOLEAN:
        return "TRUE" if number else "FALSE"
    if kind == Kind.DATE and 0 <= number <= _LAST_DAY:
        return (DAY_ZERO + timedelta(seconds=round(number * 86400))).isoformat(" ").removesuffix(" 00:00:00")
    if kind in (Kind.NUMBER, Kind.DATE):
        return f"{number:.0f}" if number.is_integer() and abs(number) < 1e20 else f"{number:.15g}"
    return text or ""


@dataclass(frozen=True, eq=False)
class Column:
    kinds: NDArray[np.uint8]
    numbers: NDArray[np.float64]
    texts: pl.Series
    heading: str = ""
    number_format: str | None = None
    place: Place | None = None

    def text_at(self, index: int) -> str:
        kind, number = self.kinds[index], float(self.numbers[index])
        text = cell_text(kind, number, self.texts[int(index)])
        pads_with_zeros = kind == Kind.NUMBER and set(self.number_format or "") == {"0"} and number.is_integer()
        return text.zfill(len(self.number_format or "")) if pads_with_zeros else text

    def as_texts(self) -> list[str]:
        texts = self.texts.to_list()
        for index in np.flatnonzero(self.kinds != Kind.TEXT).tolist():
            texts[index] = self.text_at(index)
        return texts

    def take(self, rows: NDArray[np.integer] | slice) -> "Column":
        return replace(self, kinds=self.kinds[rows], numbers=self.numbers[rows], texts=self.texts[rows])
