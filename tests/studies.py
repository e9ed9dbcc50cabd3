"""Builds studies for the engine's tests without a workbook."""

from fractions import Fraction

import numpy as np

from reportgen.engine.analyse import conclude
from reportgen.model.settings import Settings
from reportgen.model.study import UNKNOWN, Amount, CaseAmounts, Cases, Counts, Four, Matrix, Scenario, Scores, Study


def fraction(number):
    return Fraction(str(number))


def study(costs, p=None, outcomes=None, counts=None, **settings):
    """`costs` run TP, FP, FN, TN, or action by action; a list among them is a cost by case."""
    held = [CaseAmounts(np.array(each, float)) if isinstance(each, list) else fraction(each) for each in costs]
    names = [f"Action {index}" for index in range(len(held) // 2)]
    cases = None
    if p is not None:
        known = np.array([UNKNOWN] * len(p) if outcomes is None else outcomes, np.int8)
        cases = Cases((Scores("Model", np.array(p, float)),), known, np.arange(len(p)))
    counted = (Counts("Model", Four(*(Amount(Fraction(each)) for each in counts))),) if counts else ()
    return Study((Scenario("Base", (Matrix.of(held, names),)),), cases, counted, Settings(**settings))


def analysis(*args, **kwargs):
    return conclude(study(*args, **kwargs)).lead
