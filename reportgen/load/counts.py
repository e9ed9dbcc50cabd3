"""Confusion counts: stated, tallied from labels, or the cheapest row of a table of cut-offs."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from reportgen.load.amounts import AmountReader
from reportgen.load.costs import item, one_for_each
from reportgen.model.column import Column
from reportgen.model.problems import Problems, listing, quote
from reportgen.model.settings import COUNT_KEYS, SPECS, Settings
from reportgen.model.study import OUTCOME_NAMES, UNKNOWN, Amount, Counts, Four, Ints, Scenario

ONLY_MODEL = "Counts"


def read_counts(
    amounts: AmountReader, scenarios: Sequence[Scenario], settings: Settings, problems: Problems
) -> list[Counts]:
    stated = {key: getattr(settings, key) for key in COUNT_KEYS}
    if not any(stated.values()):
        return []
    for key in (key for key, texts in stated.items() if not texts):
        if not any(each.question and each.question.setting == key for each in problems.findings):
            problems.ask("missing_count", None, f"The confusion counts have no {SPECS[key].name}. What is it?", key, [])
    lists = stated | {key: getattr(settings, key) for key in ("count_models", "count_scenarios", "count_cut_offs")}
    size = max(map(len, lists.values()))
    if not all(stated.values()) or not one_for_each(lists, size, problems):
        return []
    found = []
    for turn in range(size):
        four = [_count(amounts, item(texts, turn), key, problems) for key, texts in stated.items()]
        if None in four:
            continue
        model = item(settings.count_models, turn) or (ONLY_MODEL if size == 1 else f"Model {turn + 1}")
        counts = Counts(
            model, Four(*filter(None, four)), _scenario(item(settings.count_scenarios, turn), scenarios, problems)
        )
        if not any(amount.value for amount in counts.amounts):
            place = counts.amounts.tp.place
            problems.ask(
                "no_cases", place, f"The counts from {place} on are all 0.", "counts_range", ["none"], "Or type them."
            )
        cut_off = (
            amounts.read(item(settings.count_cut_offs, turn), "count_cut_offs") if settings.count_cut_offs else None
        )
        found.append(replace(counts, cut_off=float(cut_off.value)) if isinstance(cut_off, Amount) else counts)
    return _cheapest_rows(found, scenarios, settings) if settings.count_cut_offs and found else found


def _count(amounts: AmountReader, text: str, key: str, problems: Problems) -> Amount | None:
    count = amounts.read(text, key)
    if isinstance(count, Amount) and count.value < 0:
        message = f"{count.place or SPECS[key].name} holds {float(count.value):g}, but a count is 0 or more."
        problems.ask("bad_count", count.place, message, key, [], "Type the number of cases there, or state it.")
        return None
    return count if isinstance(count, Amount) else None


def _scenario(name: str, scenarios: Sequence[Scenario], problems: Problems) -> str | None:
    names = [scenario.name for scenario in scenarios]
    found = next((each for each in names if each.casefold() == name.casefold()), None)
    if name and names and not found:
        message = f"Some counts are for {quote(name)}, which has no costs. There are costs for {listing(names)}."
        problems.ask("unknown_scenario", None, message, "count_scenarios", names)
    return found


def _cheapest_rows(rows: Sequence[Counts], scenarios: Sequence[Scenario], settings: Settings) -> list[Counts]:
    def cost(row: Counts, scenario: Scenario) -> Fraction:
        pairs = zip(row.amounts, scenario.fixed or (), strict=False)
        return sum((count.value * each for count, each in pairs), Fraction(0)) / (sum(row.confusion) or 1)

    model = item(settings.count_models, 0) or ONLY_MODEL
    return [
        replace(min(rows, key=lambda row: cost(row, scenario)), model=model, scenario=scenario.name)
        for scenario in scenarios
    ]


def tally(predictions: Column, predicted: Ints, outcomes: Ints, weights: Ints | None) -> Counts:
    known = (predicted != UNKNOWN) & (outcomes != UNKNOWN)
    sizes = np.bincount((3 - 2 * predicted - outcomes)[known], None if weights is None else weights[known], 4)
    amounts = (
        Amount(Fraction(int(size)), predictions.place, name) for size, name in zip(sizes, OUTCOME_NAMES, strict=True)
    )
    return Counts(predictions.heading, Four(*amounts))
