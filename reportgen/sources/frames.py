"""A DataFrame as a Parquet file, so that it is read, hashed and kept like any other input."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

if TYPE_CHECKING:
    import pandas as pd


def as_parquet(frame: "pd.DataFrame | pl.DataFrame") -> bytes:
    """A pandas index becomes the first columns if it has a name or holds labels. Needs no pyarrow."""
    data = io.BytesIO()
    (frame if isinstance(frame, pl.DataFrame) else _from_pandas(frame)).write_parquet(data, compression="lz4")
    return data.getvalue()


def _from_pandas(frame: "pd.DataFrame") -> pl.DataFrame:
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    index = [(level.name, level.to_series()) for level in levels if level.name is not None or level.dtype.kind != "i"]
    columns: dict[str, pl.Series] = {}
    for label, values in [*index, *frame.items()]:
        parts = label if isinstance(label, tuple) else ("" if label is None else label,)
        name = " ".join(map(str, parts))
        while name in columns:  # Parquet takes each name once, and space around a heading means nothing
            name += " "
        columns[name] = _series(values)
    return pl.DataFrame(columns)


def _series(values: "pd.Series[Any]") -> pl.Series:
    if values.dtype.name == "category":
        codes = pl.Series(values.cat.codes.to_numpy())
        return _series(values.cat.categories.to_series()).gather(codes.set(codes < 0, None))
    if values.dtype.kind == "M":
        return pl.Series(values.dt.tz_localize(None).to_numpy("datetime64[us]"))
    if values.dtype.kind == "m":
        return pl.Series(values.to_numpy("timedelta64[us]"))
    if values.dtype.kind not in "biuf":
        return _objects(values)
    if isinstance(values.dtype, np.dtype):
        return pl.Series(values.to_numpy())
    plain = values.to_numpy(getattr(values.dtype, "numpy_dtype", float), na_value=0)
    return pl.Series(plain).set(pl.Series(values.isna().to_numpy()), None)


def _objects(values: "pd.Series[Any]") -> pl.Series:
    from pandas.api.types import infer_dtype

    kind = infer_dtype(values)
    if kind in ("floating", "mixed-integer-float", "decimal"):
        return pl.Series(values.to_numpy(float, na_value=np.nan))
    cells = np.where(values.isna(), np.array(None), values.to_numpy(object)).tolist()
    if kind in ("string", "boolean", "date", "datetime", "time"):
        return pl.Series(cells, strict=False)
    # A column has one type in Parquet, and numbers among texts are read as typed numbers are.
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
