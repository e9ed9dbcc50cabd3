"""Confusion counts from their series."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from reportgen.model.problems import listing, quote
from reportgen.model.study import OUTCOME_NAMES, Counts, Four
from reportgen.propose.context import Context
from reportgen.propose.tables.amounts import Numbers, combine, lay_out
from reportgen.propose.tables.entry import Entry
from reportgen.propose.tables.record import record
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.vocabulary import normalise


def read_counts(found: Sequence[Series], scenarios: Sequence[str], sides: Sides, context: Context) -> list[Counts]:
    numbers = Numbers(found, context, "a count")
    counts = [each for series in found if (each := _counts(series, numbers, scenarios, sides, context))]
    numbers.report()
    return counts


def _counts(
    series: Series, numbers: Numbers, scenarios: Sequence[str], sides: Sides, context: Context
) -> Counts | None:
    values: dict[Entry, Fraction] = {}
    for entry in series.marks:
        value = numbers.read(entry, whole=True)
        if value is not None and (value < 0 or value.denominator != 1):
            complaint = f"holds {entry.cell.text}, but a count is a whole number, 0 or more"
            numbers.reject(entry, "bad_count", complaint, "Type the number of cases.")
        elif value is not None:
            values[entry] = value
    if not (layout := lay_out(series, {}, sides, context)):
        return None
    by_position = defaultdict(list)
    for entry in series.marks:
        by_position[layout.position(entry.slot)].append(entry)
    record(
        series,
        "counts",
        {entry: f"{layout.describe(layout.position(entry.slot))} count" for entry in series.marks},
        context,
    )
    place = series.place
    if missing := [name for position, name in enumerate(OUTCOME_NAMES) if position not in by_position]:
        message = f"The counts at {place} have no {listing(missing, 'or')} count."
        context.problems.error("missing_count", place, message, "Add it, with 0 if there were none.")
    if missing or len(values) < len(series.marks):
        return None
    amounts = Four(*(combine(by_position[k], values, f"{name} count", context) for k, name in enumerate(OUTCOME_NAMES)))
    if not any(amount.value for amount in amounts):
        context.problems.error("no_cases", place, f"The counts at {place} are all 0.", "Type the counts.")

    known = {normalise(name): name for name in scenarios}
    naming = next((key for key in series.keys if key.role != "model" and normalise(key.name) in known), None)
    if not naming and len(scenarios) > 1:
        naming = next((key for key in series.keys if normalise(key.name) in known), None)
        if stray := not naming and next((key for key in series.keys if key.role in ("scenario", "segment")), None):
            message = f"The counts at {place} are for {quote(stray.name)}, which has no costs."
            context.problems.error("unknown_scenario", place, message, f"Use one of {listing(scenarios, 'or')}.")
    model = " / ".join(key.name for key in series.keys if key is not naming or key.role == "model")
    return Counts(model or "Counts", amounts, known[normalise(naming.name)] if naming else None)
