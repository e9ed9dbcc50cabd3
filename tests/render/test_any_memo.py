"""Whatever the features and the figures, the memo can be worded."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from rendered import html_text
from situations import drawn, history, reported
from studies import driven

from reportgen.model.combinations import obstacles
from reportgen.model.settings import Capacity

AMOUNTS = st.sampled_from([0, 0, 1, 5, -3, 20, 100, 0.001, 1e9])


@st.composite
def studies(draw):
    count = draw(st.sampled_from([1, 3, 400]))
    p, outcomes = drawn(count, draw(st.integers(0, 3)))
    random = np.random.default_rng(0)
    costs = draw(st.lists(AMOUNTS, min_size=4, max_size=4) | st.lists(AMOUNTS, min_size=6, max_size=6))
    by_case = random.integers(1, 9, count) if draw(st.booleans()) else 1
    seen = [
        outcomes,
        None,
        1 - outcomes,
        np.where(p > 0.3, -1, outcomes),
        outcomes * (p < 0.2),
        np.where(p < 0.2, 0, 1),
    ]
    features = {
        "capacity": Capacity(Fraction(draw(st.sampled_from([0, 1, 50, 1000])))),
        "current_cut_off": Fraction(draw(st.sampled_from(["0", "0.3", "1"]))),
        "current": random.integers(0, len(costs) // 2, count),
        "likelier": draw(st.sampled_from(["higher", "lower"])),
        "sizes": random.integers(1, 30, count),
        "groups": random.integers(0, draw(st.sampled_from([1, 3, 90])), count).astype(str),
        "rivals": [p / 2],
        "limited": 1,
    }
    chosen = {name: features[name] for name in draw(st.sets(st.sampled_from(list(features)), max_size=4))}
    if len(costs) == 4:
        chosen.pop("limited", None)
    if draw(st.booleans()):
        chosen |= {"budget": Fraction(draw(st.sampled_from([0, 40, 10**6]))), "spend": by_case * 2}
    if draw(st.integers(0, 3)) == 0:
        chosen |= {"acted": (p > 0.2) & (random.random(count) < 0.8), "acting_changes_outcome": True}
    if draw(st.integers(0, 5)) == 0:
        chosen |= {"training_base_rate": Fraction(1, 2), "population_base_rate": Fraction(1, 10)}

    def costs_of(size):
        return [costs[0], costs[1] * size, costs[2] * by_case, *costs[3:]]

    study, _ = driven(costs_of, {"size": 1}, p, seen[draw(st.integers(0, 5))], **chosen)
    if draw(st.booleans()):
        study = replace(study, scenarios=(replace(study.scenarios[0], drivers=()),))
    assume(all(each.severity != "error" for each in obstacles(study)))
    return study


@settings(max_examples=120)
@given(studies(), st.booleans())
def test_any_study_gets_whole_sentences(study, has_history):
    outcome = reported(study, **(history(study) if has_history else {}))
    assert outcome.status == "ok"
    assert not re.findall(r"\b(?:nan|inf|None(?! were| of)|NaN|True|False)\b|[{}\0]| [,.] ", html_text(outcome))
