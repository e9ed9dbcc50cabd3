"""The column that names each case."""

import re

from reportgen.model.column import Kind
from reportgen.model.text import normalise
from reportgen.plan.column_values import categories
from reportgen.propose.cases.sample import Sample
from reportgen.propose.tables.marks import mark_of

_ID_SAMPLE = 30


def choose_ids(sample: Sample, scored: list[int]) -> int | None:
    """A column of names or addresses is never taken for them."""
    if sample.context.is_stated("id_column"):
        return sample.chosen("id_column", "id")
    claims = {index: _claim(sample, index) for index in sample.free if index not in scored}
    best = max(claims, key=claims.__getitem__, default=None)
    if best is None or not claims[best]:
        return None
    sample.roles[best] = "id"
    return best


def _claim(sample: Sample, index: int) -> int:
    """2 for a column headed as ids, 1 for codes among the first columns."""
    words, column, columns = sample.words, sample.table.columns[index], list(sample.table.headings)
    if not words.has(column.heading, "id") and index not in columns[:2]:
        return 0
    values = [name for name in categories(column.take(slice(_ID_SAMPLE))).names if name]
    varies = 2 * len(values) > min(_ID_SAMPLE, len(sample))
    are_measures = column.kinds[0] == Kind.DATE or any(re.fullmatch(r"-?\d*\.\d+", value) for value in values)
    is_personal = words.has(column.heading, "personal") or any("@" in value for value in values)
    if len(values) < min(2, len(sample)) or are_measures or is_personal or mark_of(column.heading, words):
        return 0
    are_codes = all(re.fullmatch(r"\S*\d\S*|[^\W\d]+ \d+", value) for value in values)
    may_be_names = not are_codes and any(" " in value for value in values)
    is_named = "id" in normalise(column.heading).split() or (words.has(column.heading, "id") and not may_be_names)
    if is_named and (varies or index == columns[0]) and not words.is_just(column.heading, "weight"):
        # A tariff code or a product code varies too, but names no case.
        return 1 if "code" in normalise(column.heading).split() else 2
    first_columns = columns[: 2 if column.kinds[0] == Kind.TEXT else 1]
    return int(are_codes and varies and index in first_columns)
