"""Expected value from confusion counts."""

import math
from collections.abc import Sequence
from fractions import Fraction

from reportgen.model.analysis import Value
from reportgen.model.study import Count, Four


def expected_value(counts: Four[Count], costs: Four[Fraction], population_rate: Fraction | None = None) -> Value:
    """EV = Σ n·b / N = P(pos)·[TPR·bTP + FNR·bFN] + P(neg)·[FPR·bFP + TNR·bTN], with benefits b = −costs.

    >>> expected_value(Four(56, 7, 5, 42), Four(-300, 50, 200, 0)).per_case
    Fraction(1545, 11)
    """
    benefits = Four(*(-Fraction(cost) for cost in costs))
    positives, negatives = counts.tp + counts.fn, counts.fp + counts.tn
    classes = (positives, negatives, positives, negatives)
    rates = Four(*(Fraction(count, size) if size else None for count, size in zip(counts, classes, strict=True)))
    total = sum((count * benefit for count, benefit in zip(counts, benefits, strict=True)), Fraction(0))
    base_rate = Fraction(positives, sum(counts))
    error = error_in_use = standard_error(counts, benefits)
    at_population_rate = None
    if population_rate and positives and negatives:
        at_population_rate = by_rates(population_rate, rates, benefits)
        # The base rate is then given, and only the rates within each class are uncertain.
        weights = float(population_rate), float(1 - population_rate)
        error_in_use = math.hypot(*(weights[k] * standard_error(counts[k::2], benefits[k::2]) for k in (0, 1)))
    return Value(
        benefits=benefits,
        total=total,
        per_case=total / sum(counts),
        base_rate=base_rate,
        rates=rates,
        by_rates=by_rates(base_rate, rates, benefits),
        standard_error=error,
        at_population_rate=at_population_rate,
        standard_error_in_use=error_in_use,
    )


def by_rates(base_rate: Fraction, rates: Sequence[Fraction | None], benefits: Sequence[Fraction]) -> Fraction:
    """The second form. A rate is undefined only in a class without cases, whose weight is 0."""
    weights = (base_rate, 1 - base_rate) * 2
    terms = zip(weights, rates, benefits, strict=True)
    return sum((weight * (rate or 0) * benefit for weight, rate, benefit in terms), Fraction(0))


def standard_error(counts: Sequence[Count], amounts: Sequence[Fraction]) -> float:
    """Of the mean amount per case, for multinomial counts: √((Σ n·b²/N − mean²) / N)."""
    cases = sum(counts)
    mean, mean_square = (
        Fraction(sum(count * amount**power for count, amount in zip(counts, amounts, strict=True)), cases)
        for power in (1, 2)
    )
    return math.sqrt((mean_square - mean**2) / cases)
