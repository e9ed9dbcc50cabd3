"""Studies with a known truth, one for each kind of thing that a memo has to say."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl
from rendered import DATE
from studies import study

from reportgen.engine.analyse import conclude
from reportgen.model.column import Column, Kind
from reportgen.model.job import Job, Period
from reportgen.model.place import Place
from reportgen.model.settings import Capacity
from reportgen.model.study import UNKNOWN, Amount, CaseAmounts, Driver, Grouping, Matrix, Scenario, Scores, Terms
from reportgen.pipeline import report_on

LONG = "A name that somebody typed without a thought for the layout, and then went on and on"


def reported(given, only=("html",), **job):
    return report_on(Job("study.xlsx", b"", DATE, frozenset(only), **job), given)


def drawn(count=2000, seed=1):
    """Calibrated probabilities and their outcomes."""
    random = np.random.default_rng(seed)
    p = random.beta(1.2, 3.5, count).round(3)
    return p, (random.random(count) < p).astype(int)


def column(heading, values):
    if isinstance(values[0], str):
        return Column(
            np.full(len(values), Kind.TEXT, np.uint8), np.full(len(values), np.nan), pl.Series(values), heading
        )
    texts = pl.Series([None] * len(values), dtype=pl.String)
    return Column(np.full(len(values), Kind.NUMBER, np.uint8), np.array(values, float), texts, heading)


def with_cases(given, **fields):
    return replace(given, cases=replace(given.cases, **fields))


def with_settings(given, /, **settings):
    return replace(given, settings=replace(given.settings, **settings))


def named(given, actions, terms, **scenario):
    matrix = Matrix.of(given.scenarios[0].matrices[0].costs, actions)
    return replace(given, scenarios=(Scenario("Base", (matrix,), **scenario),), terms=terms)


def loans(p=None, outcomes=None, costs=(0, 100, 500, 0), **settings):
    p, outcomes = drawn() if p is None else (p, outcomes)
    return named(study(costs, p, outcomes, **settings), ("Decline", "Approve"), Terms("default", "loan", "£"))


def against_today():
    return loans(current_cut_off=Fraction(2, 5))


def no_outcomes():
    return loans(drawn()[0], None, current_cut_off=Fraction(2, 5))


def declined_have_no_outcome(cut_off=Fraction(2, 5)):
    p, outcomes = drawn()
    return loans(p, np.where(p >= float(cut_off), UNKNOWN, outcomes), current_cut_off=cut_off)


def cannot_tell():
    return declined_have_no_outcome(Fraction(1, 10))


def outcomes_not_in():
    return loans(drawn()[0], [0] * 2000)


def too_hopeful():
    p, outcomes = drawn(4000)
    return loans((p / 2.5).round(3), outcomes)


def worthless():
    p, outcomes = drawn()
    return loans(p, np.random.default_rng(0).permutation(outcomes))


def offers(left_alone=0.0, is_marked=True):
    """An offer that keeps half of those who would leave, and costs 20 against a customer's 200."""
    p, outcomes = drawn(6000)
    random = np.random.default_rng(2)
    acted = (p >= 0.2) & (random.random(len(p)) >= left_alone)
    outcomes = np.where(acted & (random.random(len(p)) < 0.5), 0, outcomes)
    given = study((120, 20, 200, 0), p, outcomes, acting_changes_outcome=is_marked or None)
    given = named(given, ("Make offer", "No offer"), Terms("churn", "customer", "$"))
    return with_cases(given, acted=acted) if is_marked else given


def scorecard():
    p, outcomes = drawn()
    outcomes[-300:] = UNKNOWN
    points = (560 - 40 * np.log((p + 0.001) / (1 - p))).round()
    return with_cases(loans(p, outcomes), models=(Scores("Points", points, likelier="lower"),))


def grades():
    given = loans(np.array([0.01, 0.03, 0.08, 0.15, 0.24, 0.4]), None)
    return with_cases(given, counts=np.array([900, 2000, 1500, 700, 300, 90]), ids=column("Grade", list("ABCDEF")))


def budget():
    """Gains by case that rest on one driver, the share who accept."""
    p, _ = drawn()
    worth = np.random.default_rng(3).uniform(100, 900, len(p)).round()
    spend = CaseAmounts((worth / 20).round())

    def scenario(accept):
        hit = CaseAmounts(spend.values - accept * worth, stated="=-Accept*[@Worth]")
        matrix = Matrix.of([hit, spend, Fraction(0), Fraction(0)], ("Make offer", "No offer"))
        driver = Driver(Place("Inputs", 2, 1, 2, 1), "Acceptance rate", Fraction(str(accept)), "0%", scenario)
        return Scenario("Base", (matrix,), spend=spend, drivers=(driver,))

    given = with_cases(loans(p, None, budget=Fraction(9000)), columns=(column("Worth", worth),))
    return replace(given, scenarios=(scenario(0.3),), terms=Terms("churn", "customer", "$"))


def payments(capacity=120):
    p, outcomes = drawn()
    amount = np.random.default_rng(4).lognormal(4.5, 1, len(p)).round(2)
    given = study((0, 0, 0, 0, 0, 0), p, outcomes, capacity=capacity and Capacity(Fraction(capacity)))
    lost, declined = CaseAmounts(amount, stated="=[@Amount]"), CaseAmounts(amount / 4, stated="=[@Amount]/4")
    costs = [Fraction(0), declined, Fraction(8), Fraction(8), lost, Fraction(0)]
    scenario = Scenario("Base", (Matrix.of(costs, ("Decline", "Review", "Approve")),), limited_action=1)
    given = with_cases(given, columns=(column("Amount", amount),))
    return replace(given, scenarios=(scenario,), terms=Terms("fraud", "payment", "€"))


def by_group(given=None, names=("North", "South", "East", "Isles", "Abroad")):
    given = given or against_today()
    p = given.cases.models[0].values
    region = np.where(p > 0.3, 0, np.arange(len(p)) % 3)
    region[:14] = [3] * 7 + [4] * 7
    age = Grouping("Age band", ("18–30", "31–50", "Over 50"), np.arange(len(p)) % 3)
    return with_cases(given, groups=(Grouping("Region", names, region), age))


def segments(count=30, name="Region"):
    given = loans(capacity=Capacity(Fraction(300)))
    matrices = [
        Matrix.of(list(map(Fraction, (-k, 40, 160 + k, 0))), ("Review", "Approve"), f"{name} {k}") for k in range(count)
    ]
    return replace(given, scenarios=(Scenario("Base", tuple(matrices), np.arange(2000) % count),))


def long_names():
    given = by_group(segments(4, LONG), tuple(f"{LONG} {end}" for end in ("north", "south", "east", "x", "y")))
    actions = f"{LONG} yes", f"{LONG} no"
    matrices = [
        Matrix.of([Amount(each.value * 10**6) for each in matrix.costs], actions, matrix.name)
        for matrix in given.scenarios[0].matrices
    ]
    given = replace(
        given, scenarios=(replace(given.scenarios[0], matrices=tuple(matrices)),), terms=Terms(LONG, LONG, "CHF")
    )
    return with_settings(given, title=LONG * 2, author=LONG, audience=LONG)


def history(*earlier):
    """What a job needs to follow these studies, one a month from October 2026."""
    periods = [f"2026-{month}" for month in range(10, 10 + len(earlier))]
    pasts = [conclude(each).lead.as_past(period, each) for each, period in zip(earlier, periods, strict=True)]
    return {"period": "2027-01", "earlier": tuple(Period(past.period, "", "", None, (past,)) for past in pasts)}


def late_outcomes():
    """October's outcomes have come, and the later months' have not."""
    cheaper = {"costs": (0, 100, 400, 0), "current_cut_off": Fraction(2, 5)}
    return history(
        loans(*drawn(1800, 5), **cheaper), loans(*drawn(2100, 6), **cheaper), loans(drawn(1900, 7)[0], None, **cheaper)
    )


SITUATIONS = {
    "against today": against_today,
    "no outcomes": no_outcomes,
    "declined have no outcome": declined_have_no_outcome,
    "cannot tell": cannot_tell,
    "outcomes not in": outcomes_not_in,
    "too hopeful": too_hopeful,
    "worthless": worthless,
    "offers": offers,
    "offers with a hold-out": lambda: offers(0.2),
    "offers unmarked": lambda: offers(is_marked=False),
    "scorecard": scorecard,
    "grades": grades,
    "budget": budget,
    "payments": payments,
    "payments without a limit": lambda: payments(None),
    "by group": by_group,
    "segments": segments,
    "long names": long_names,
    "costs alone": lambda: named(study((20, 90, 210, 0)), ("Tier 2", "Tier 1"), Terms()),
}
