"""One study laid out in random ways gives the same figures, and no grid of cells makes the reader raise."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import COUNTS, laid_out
from readings import COSTS, FN, FP, MATRIX, TN, TP, P, Y, figures, study_of

SEEDS = st.integers(0, 2**32)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(SEEDS)
def test_the_layout_changes_nothing(seed):
    assert figures(laid_out(random.Random(seed))) == ([MATRIX], [P, Y], [COUNTS])


CELLS = [
    *(None, None, None, 0, 1, 0.3, -5, 1e300, True, " ", "12%", "1,200", "(3)", "-", "n/a", "1e999", "Yes", "No"),
    *(TP, FP, FN, TN, "Cost", "Profit", "Count", "Actual", "Predicted", "Actual yes", "Predicted no", "Total"),
    *("Probability", "Score", "Outcome", "ID", "Scenario", "Segment", "Item", "Action", "FN cost", "TP: 4"),
    *("Setting", "Value", "Capacity", "Cases range", "A1:B3", "Probability column", "B"),
]


def scrambled(rng):
    """A good workbook with some cells and rows replaced, and a sheet of noise."""
    sheets = laid_out(rng) if rng.random() < 0.7 else {"Costs": COSTS}
    sheets = {name: [list(row) for row in rows] for name, rows in sheets.items()}
    for rows in sheets.values():
        for _ in range(rng.randrange(8)):
            row = rng.choice(rows)
            start = rng.randrange(len(row) + 1)
            row[start : start + rng.randrange(3)] = rng.choices(CELLS, k=rng.randrange(3))
    some, width = rng.sample(CELLS, 12), rng.randrange(1, 7)
    return sheets | {"Noise": [rng.choices(some, k=width) for _ in range(rng.randrange(9))]}


@settings(max_examples=120, derandomize=True, deadline=None)
@given(SEEDS)
def test_any_grid_gives_sound_figures_or_a_refusal(seed):
    study = study_of(scrambled(random.Random(seed)))
    assert study.refused or study.scenarios
    if study.cases and not study.refused:
        assert study.cases.models
        assert all(((model.values >= 0) & (model.values <= 1)).all() for model in study.cases.models)
