"""Sums of money that stay within 1e-12, relative, of the exact sum."""

from decimal import Decimal, localcontext

import numpy as np

from reportgen.model.study import Floats

# A float stands up to 5e-15 from its 15-digit decimal, so a sum this small beside its terms may miss 1e-12.
_CANCELLATION = 0.005


def total(weights: tuple[Floats, Floats], costs: tuple[Floats, Floats]) -> float:
    """Σ p·C(event) + (1 − p)·C(no event). Where gains and losses all but cancel, it is summed in decimals.

    >>> total((np.ones(3), np.zeros(3)), (np.array([0.1, 0.2, -0.3]), np.zeros(3)))
    0.0
    """
    terms = [weight * cost for weight, cost in zip(weights, costs, strict=True)]
    rough = float(terms[0].sum() + terms[1].sum())
    if abs(rough) >= _CANCELLATION * sum(np.abs(term).sum() for term in terms):
        return float(f"{rough:.15g}")
    with localcontext(prec=80):
        p, if_event, if_not = (_decimals(values) for values in (weights[0], *costs))
        return float((p * if_event + (1 - p) * if_not).sum())


def _decimals(values: Floats) -> np.ndarray:
    distinct, inverse = np.unique(values, return_inverse=True)
    return np.array([Decimal(f"{value:.15g}") for value in distinct.tolist()], object)[inverse]


def spread(weights: tuple[Floats, Floats], costs: tuple[Floats, Floats]) -> float:
    """The total's standard deviation: √Σ p(1 − p)·(C(event) − C(no event))²."""
    return float(np.sqrt((weights[0] * weights[1] * (costs[0] - costs[1]) ** 2).sum()))
