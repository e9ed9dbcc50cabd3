"""Confusion counts: from their series, or from rates and a prior."""

import re
from collections.abc import Mapping, Sequence

from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.problems import listing, quote
from reportgen.model.settings import COUNT_KEYS
from reportgen.model.study import OUTCOME_NAMES
from reportgen.model.text import normalise
from reportgen.propose.context import Context, Values
from reportgen.propose.setting_sources import labelled_cells
from reportgen.propose.tables import plain
from reportgen.propose.tables.layout import lay_out
from reportgen.propose.tables.orders import in_order, plain_labels, ranked_orders, slots_of
from reportgen.propose.tables.plain import Witnesses
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.tables.terms import worth_of

_RATES = {
    "tpr": r"(?:tp|true positive|hit|detection) rate|tpr|sensitivity|recall",
    "fnr": r"(?:fn|false negative|miss) rate|fnr",
    "fpr": r"(?:fp|false positive|false alarm) rate|fpr",
    "tnr": r"(?:tn|true negative) rate|tnr|specificity",
    "prior": r"p (?:p|pos|positive|yes|event)|(?:class )?prior(?: p| positive)?|prevalence|base rate",
}


def one_or_each(values: Sequence[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else list(values)


def count_values(found: Sequence[Series], scenarios: Sequence[str], sides: Sides, context: Context) -> Values:
    """Nothing where a question stands in the way."""
    cells = [_cells(series, sides, context) for series in found]
    if not found or None in cells:
        return {}
    values: Values = {
        key: one_or_each([own[position] for own in cells if own])
        for position, key in enumerate(COUNT_KEYS)
        if all(own and position in own for own in cells)
    }
    if is_by_cut_off(found, context):
        return values | {"count_cut_offs": [_cut_off(series) for series in found]}
    names = [_names(series, scenarios) for series in found]
    values |= {"count_models": [model or "Counts" for model, _ in names]} if any(model for model, _ in names) else {}
    return values | ({"count_scenarios": [scenario for _, scenario in names]} if any(each for _, each in names) else {})


def is_by_cut_off(found: Sequence[Series], context: Context) -> bool:
    """One model's counts at each of several cut-offs."""
    are_keyed = all(
        len(series.keys) == 1 and context.words.has(series.keys[0].heading, "threshold") for series in found
    )
    return len(found) > 1 and are_keyed and all(re.fullmatch(r"-?[\d.]+(?:e-\d+)?%?", series.name) for series in found)


def _cut_off(series: Series) -> str:
    return f"={series.name}"


def _cells(series: Series, sides: Sides, context: Context) -> dict[int, str] | None:
    if not (layout := lay_out(series, {}, sides, context)) or layout.actions:
        return None
    cells: dict[int, str] = {}
    for entry, position in layout.positions.items():
        reference, key = entry.cell.place.address, COUNT_KEYS[position]
        first = next(each for each, own in layout.positions.items() if own == position)
        if entry.item and position in cells:
            cells[position] += "" if entry.is_total else f"+{reference}"
        elif worth_of(first.cell) != worth_of(entry.cell) and not context.is_stated(key):
            message = (
                f"The {OUTCOME_NAMES[position]} count is given twice, in {first.cell.place} and in {entry.cell.place}."
            )
            context.problems.ask(
                "conflicting_values", entry.cell.place, message, key, [cells[position], f"={reference}"]
            )
        cells.setdefault(position, f"={reference}")
    for position, key in enumerate(COUNT_KEYS):
        if position not in cells and not context.is_stated(key):
            options = [Option("There were none", {key: 0}), Option("Do not use these counts", {"counts_range": "none"})]
            context.problems.ask(
                "missing_count",
                series.place,
                f"The counts at {series.place} have no {OUTCOME_NAMES[position]} count. What is it?",
                key,
                options,
            )
    return cells


def _names(series: Series, scenarios: Sequence[str]) -> tuple[str, str]:
    """Of the model, and of the one scenario that the counts are for."""
    known = {normalise(name): name for name in scenarios}
    naming = next((key for key in series.keys if key.role != "model" and normalise(key.name) in known), None)
    if not naming and len(scenarios) > 1:
        naming = next(
            (key for key in series.keys if normalise(key.name) in known or key.role in ("scenario", "segment")), None
        )
    model = " / ".join(key.name for key in series.keys if key is not naming or key.role == "model")
    return model, known.get(normalise(naming.name), naming.name) if naming else ""


def propose_counts(
    found: Sequence[Series],
    cost_slots: Mapping[Place, int],
    scenarios: Sequence[str],
    sides: Sides,
    witnesses: Witnesses,
    context: Context,
) -> None:
    """`cost_slots` say which is which for counts in everyday words that share their rows with the costs."""
    if not found or not plain_labels(found[0]):
        context.propose(**count_values(found, scenarios, sides, context))
        return
    ranked = ranked_orders(found[0], cost_slots, witnesses, context)
    choices = [
        count_values(in_order(found, slots_of(found[0], order)), scenarios, sides, context) for order in ranked[:4]
    ]
    if plain.is_clear(ranked):
        context.propose(**choices[0])
    elif not context.problems.errors:
        labels = plain_labels(found[0])
        options = [
            Option(
                listing(
                    [
                        f"{OUTCOME_NAMES[slot]}: {quote(label)}"
                        for slot, label in sorted(zip(order.slots, labels, strict=True))
                    ]
                ),
                values,
            )
            for order, values in zip(ranked, choices, strict=False)
        ]
        options.append(Option("Do not use these counts", {"counts_range": "none"}))
        context.problems.ask(
            "counts_unclear", found[0].place, f"Which of the counts at {found[0].place} is which?", "fn_count", options
        )


def from_rates(context: Context) -> Values:
    """The share of all cases that each outcome has, from the model's rates and the share of events."""
    cells: dict[str, str] = {}
    for label, value, after in labelled_cells(context.costs.sheets):
        name = next(
            (name for name, pattern in _RATES.items() if re.fullmatch(pattern, normalise(label.text.split(" (")[0]))),
            None,
        )
        if name and value.readings and 0 <= value.readings[0] <= 1 and not after.is_value:
            cells.setdefault(name, value.place.address)
    if population := context.stated.get("population_base_rate"):
        cells.setdefault("prior", str(population.value).removeprefix("="))
    for one, other in (("tpr", "fnr"), ("fnr", "tpr"), ("fpr", "tnr"), ("tnr", "fpr")):
        if other in cells:
            cells.setdefault(one, f"(1-{cells[other]})")
    if len(cells) < len(_RATES):
        return {}
    weights = (cells["prior"], f"(1-{cells['prior']})") * 2
    return {
        key: f"={weight}*{cells[rate]}"
        for key, weight, rate in zip(COUNT_KEYS, weights, ("tpr", "fpr", "fnr", "tnr"), strict=True)
    }
