"""Parquet files and DataFrames give the cells that a sheet would hold."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from books import opened, refusal, values

from reportgen.model.column import Kind
from reportgen.sources.frames import as_parquet

TYPES = {
    "boolean": (pl.Series([True, None]), True, Kind.BOOLEAN),
    "float32": (pl.Series([0.18, None], dtype=pl.Float32), 0.18, Kind.NUMBER),
    "NaN": (pl.Series([0.5, np.nan]), 0.5, Kind.NUMBER),
    "infinity": (pl.Series([np.inf, None]), "#NUM!", Kind.ERROR),
    "decimal": (pl.Series([Decimal("1200.10"), None]), 1200.1, Kind.NUMBER),
    "small integer": (pl.Series([7, None], dtype=pl.UInt8), 7, Kind.NUMBER),
    "long id": (pl.Series([2**53 + 1, None]), "9007199254740993", Kind.TEXT),
    "categorical": (pl.Series(["007", None], dtype=pl.Categorical), "007", Kind.TEXT),
    "date": (pl.Series([date(2026, 1, 1), None]), 46023, Kind.DATE),
    "zoned": (
        pl.Series([datetime(2026, 1, 1, 3, tzinfo=UTC), None]).dt.convert_time_zone("Asia/Tokyo"),
        46023.5,
        Kind.DATE,
    ),
    "time": (pl.Series([time(6), None]), 0.25, Kind.DATE),
    "duration": (pl.Series([timedelta(hours=36), None]), 1.5, Kind.DATE),
    "bytes of text": (pl.Series([b"C1", None]), "C1", Kind.TEXT),
    "bytes": (pl.Series([b"\xff\x01", None]), "ff01", Kind.TEXT),
    "list": (pl.Series([[0.25, 0.75], None]), "[0.25,0.75]", Kind.TEXT),
}


@pytest.mark.parametrize("name", TYPES)
def test_each_type(name):
    series, value, kind = TYPES[name]
    book = opened(as_parquet(pl.DataFrame({"a": series, "b": None})), "a.parquet")
    assert values(book) == [["a", "b"], [value, None], [None, None]]
    assert book.sheets[0].kinds[1:, 0].tolist() == [kind, Kind.EMPTY]


def test_row_groups_stay_in_order(tmp_path):
    path = tmp_path / "scores[1].parquet"
    pl.DataFrame({"__index_level_0__": range(500)}).write_parquet(path, row_group_size=7)
    book = opened(path, path.name)
    assert values(book) == [[""], *([k] for k in range(500))]
    assert str(book.sheets[0].place(1, 0)) == "scores[1].parquet row 2, column A"
    assert refusal(path.read_bytes()[:-20], "a.parquet").code == "damaged"


def test_a_pandas_frame():
    frame = pd.DataFrame(
        {
            "id": ["007", None],
            "p": np.array([0.18, np.nan], np.float32),
            "count": pd.array([2**53 + 1, None], "Int64"),
            "outcome": pd.array([True, None], "boolean"),
            "band": pd.cut([5, np.nan], [0, 10]),
            "grade": pd.Categorical([3, None]),
            "opened": pd.to_datetime(["2026-01-01 12:00", None]).tz_localize("Asia/Tokyo"),
            "waited": pd.to_timedelta(["36h", None]),
            "mixed": [0.5, "n/a"],
            "amount": [Decimal("1.10"), None],
            7: [date(2026, 1, 1), None],
        }
    )
    headings, first, second = values(opened(as_parquet(frame.set_index("id")), "cases.parquet"))
    assert headings == list(map(str, frame.columns))
    assert first == ["007", 0.18, "9007199254740993", True, "(0, 10]", 3, 46023.5, 1.5, "0.5", 1.1, 46023]
    assert second == [None] * 8 + ["n/a", None, None]


def test_an_index_of_mere_positions_is_left_out_and_twin_headings_are_kept():
    frame = pd.DataFrame([[1, 2]], index=[5], columns=["p", "p"])
    assert values(opened(as_parquet(frame), "a.parquet")) == [["p", "p "], [1, 2]]
    assert values(opened(as_parquet(frame.set_axis(["C1"])), "a.parquet"))[1] == ["C1", 1, 2]
