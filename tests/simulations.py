"""Months with a known truth. Each function gives rates over so many seeded draws.

The tests run a few. For the figures in docs/method.md: python tests/simulations.py
"""

from collections import Counter
from fractions import Fraction

import numpy as np
from studies import study

from reportgen.engine.analyse import conclude

COSTS = (20, 90, 210, 0)
OFFER = (100, 40, 200, 0)  # it costs 40, and prevents 70% of events that cost 200


def month(rng, cases=1000, shape=(1.2, 3)):
    p = rng.beta(*shape, cases).round(4)
    return p, (rng.random(cases) < p).astype(int)


def cost_of(costs, chosen, events):
    return np.array(costs)[2 * np.asarray(chosen, int) + 1] @ (1 - events) + np.array(costs)[2 * chosen] @ events


def raises_an_alarm(result):
    evidence = result.evidence
    return bool(
        evidence.forecast.verdict not in ("holds", "too_few")
        or result.unfair
        or any(saving.verdict == "loses" for saving in evidence.savings)
        or evidence.repair
        or evidence.calibration.ranks_backwards
    )


def calibrated_month(rng, kind):
    """Plain; rare events; a few cases with most of the money; a rule that barely beats acting on all; blanks."""
    p, events = month(rng, *{"rare": (3000, (0.3, 30)), "small": (150,)}.get(kind, ()))
    costs = {"rare": (5, 5, 200, 0), "close": (0, 10, 200, 0)}.get(kind, COSTS)
    if kind == "skewed":
        costs = (5, 5, rng.lognormal(2, 1.8, len(p)).round(2), 0)
    if kind == "blanks":
        events = np.where(rng.random(len(p)) < 0.4, -1, events)
    return conclude(study(costs, p, events, current_cut_off=Fraction(3, 10))).lead


KINDS = ("plain", "small", "rare", "skewed", "close", "blanks")


def false_alarms(runs, seed=0):
    """The share of months with an alarm, and of two-year runs."""
    rng = np.random.default_rng(seed)
    kinds = [KINDS[run % len(KINDS)] for run in range(runs)]
    alarms = np.array([[raises_an_alarm(calibrated_month(rng, kind)) for _ in range(24)] for kind in kinds])
    return alarms.mean(), alarms.any(axis=1).mean()


def margins(draws, seed=1):
    """How often a margin holds the truth: a realised saving's the expected one, and a forecast's the realised one."""
    rng, held = np.random.default_rng(seed), Counter()
    for _ in range(draws):
        p, events = month(rng)
        after, before = (
            conclude(study(COSTS, p, each, current_cut_off=Fraction(1, 2)), evidence=False).lead.evidence.baseline
            for each in (events, None)
        )
        held["realised"] += abs(after.amount - before.amount) <= after.margin
        held["forecast"] += abs(after.amount - before.amount) <= before.margin
    return {key: count / draws for key, count in held.items()}


def declined_cases(draws, seed=2):
    """Outcomes are blank from today's cut-off up, wherever that lies."""
    rng, seen = np.random.default_rng(seed), Counter()
    for _ in range(draws):
        p, events = month(rng)
        today = rng.choice([0.2, 0.32, 0.5])
        given = study(COSTS, p, np.where(p >= today, -1, events), current_cut_off=Fraction(str(today)))
        result = conclude(given, evidence=False).lead
        ours = cost_of(COSTS, result.decisions.chosen, events)
        theirs = [np.ones(len(p), int), np.zeros(len(p), int), (p < 0.5).astype(int), (p < today).astype(int)]
        truths = [cost_of(COSTS, chosen, events) - ours for chosen in theirs]
        bounds = [each.bounds or (each.amount, each.amount) for each in result.evidence.savings]
        seen["bounds hold"] += all(low <= truth <= high for truth, (low, high) in zip(truths, bounds, strict=True))
        seen["found selective"] += result.unfair == "selective"
        seen["advised against"] += result.advice != "follow"
    return {key: count / draws for key, count in seen.items()}


def campaign(rng, prevented=0.7, held_out=0.0, cases=3000):
    p, events = month(rng, cases)
    acted = (p >= 2 / 7) & (rng.random(cases) >= held_out)
    return p, events * ~(acted & (rng.random(cases) < prevented)), acted


def working_offers(draws, seed=3):
    """An offer that works as the costs assume, with and without a record of who got it."""
    rng, seen = np.random.default_rng(seed), Counter()
    for _ in range(draws):
        p, events, acted = campaign(rng, held_out=0.15)
        marked = conclude(study(OFFER, p, events, acted=acted, acting_changes_outcome=True), evidence=False).lead
        unmarked = conclude(study(OFFER, p, events), evidence=False).lead
        seen["advised against"] += "simple_rule" in (marked.advice, unmarked.advice)
        seen["shortfall found"] += unmarked.outcomes.fell_short
        if hold_out := marked.evidence.effect.hold_out:
            seen["hold-out found"] += 1
            seen["share covered"] += hold_out.prevented.low <= 0.7 <= hold_out.prevented.high
            difference = 0.7 * p[p >= 2 / 7].mean()
            seen["difference covered"] += hold_out.difference.low <= difference <= hold_out.difference.high
    return {key: count / draws for key, count in seen.items()}


def equal_models(draws, seed=4):
    """How often one of two equally good models is said to beat the other."""
    rng, ranked = np.random.default_rng(seed), 0
    for _ in range(draws):
        p, events = month(rng)
        one, other = (np.clip(p + rng.normal(0, 0.04, len(p)), 0, 1) for _ in range(2))
        differences = conclude(study(COSTS, one, events, rivals=[other]), evidence=False).differences
        ranked += any(each.behind_best and each.behind_best.is_beyond_chance for each in differences)
    return ranked / draws


if __name__ == "__main__":
    print("alarms in months and in two-year runs:", false_alarms(480))
    for simulation in (margins, declined_cases, working_offers, equal_models):
        print(f"{simulation.__name__}:", simulation(2000))
