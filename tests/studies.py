"""Builds studies for the engine's tests without a workbook."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from reportgen.engine.analyse import conclude
from reportgen.model.place import Place
from reportgen.model.settings import Settings
from reportgen.model.study import (
    UNKNOWN,
    Amount,
    CaseAmounts,
    Cases,
    Counts,
    Driver,
    Four,
    Grouping,
    Matrix,
    Scenario,
    Scores,
    Study,
)


def fraction(number):
    return Fraction(str(number))


def amount(value):
    return CaseAmounts(np.array(value, float)) if isinstance(value, list | np.ndarray) else Amount(fraction(value))


def scenario(costs, spend=None, limited=0):
    """`costs` run TP, FP, FN, TN, or action by action; a list among them is a cost by case."""
    names = [f"Action {index}" for index in range(len(costs) // 2)]
    matrix = Matrix.of([amount(each) for each in costs], names)
    return Scenario("Base", (matrix,), spend=None if spend is None else amount(spend), limited_action=limited)


def study(
    costs, p=None, outcomes=None, counts=None, *, spend=None, limited=0, likelier=None, sizes=None, events=None,
    current=None, acted=None, groups=None, rivals=(), **settings,
):  # fmt: skip
    """`counts` are confusion counts, `sizes` the cases that each row stands for, and `rivals` further models.

    Without `p`, `sizes` and `events` are bands whose own event rates serve as probabilities.
    """

    def column(values, kind):
        return None if values is None else np.array(values, kind)

    cases, is_band = None, p is None and sizes is not None
    if is_band:
        p = np.divide(events, sizes)
    if p is not None:
        models = [Scores("Model", column(p, float), likelier=likelier, from_outcomes=is_band)]
        models += [Scores(f"Rival {index + 1}", column(each, float)) for index, each in enumerate(rivals)]
        names, codes = np.unique(groups, return_inverse=True) if groups is not None else (None, None)
        cases = Cases(
            tuple(models),
            np.full(len(p), UNKNOWN, np.int8) if outcomes is None else column(outcomes, np.int8),
            np.arange(len(p)),
            counts=column(sizes, int),
            events=column(events, float),
            current=column(current, np.int8),
            acted=column(acted, bool),
            groups=() if groups is None else (Grouping("Group", tuple(names.tolist()), codes),),
        )
    counted = (Counts("Model", Four(*map(amount, counts))),) if counts else ()
    return Study((scenario(costs, spend, limited),), cases, counted, Settings(**settings))


def analysis(*args, **kwargs):
    return conclude(study(*args, **kwargs)).lead


def driven(costs_of, values, *args, percentages=(), **kwargs):
    """A study whose costs are a function of named drivers, and the list of values at which they get recalculated."""
    calls = []

    def driver(row, name):
        def scenario_at(value):
            calls.append((name, value))
            try:
                return scenario(costs_of(**values | {name: value}))
            except ZeroDivisionError:
                return None

        number_format = "0%" if name in percentages else None
        return Driver(Place("Inputs", row, 1, row, 1), name, fraction(values[name]), number_format, scenario_at)

    plain = study(costs_of(**values), *args, **kwargs)
    drivers = tuple(driver(*each) for each in enumerate(values))
    return replace(plain, scenarios=(replace(plain.scenarios[0], drivers=drivers),)), calls
