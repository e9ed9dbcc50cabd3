"""A model's column as probabilities: as it is given, or fitted to the outcomes."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.engine.fit import Steps, out_of_fold, with_unknown
from reportgen.engine.levels import Levels
from reportgen.engine.parts import Scale
from reportgen.engine.problem import Problem
from reportgen.engine.shift import Shift
from reportgen.model.combinations import recorded_actions
from reportgen.model.study import UNKNOWN, Scenario, Scores, Study


@dataclass(frozen=True, eq=False)
class Model:
    """All the study's cases under one model. Nothing here depends on the costs."""

    scores: Scores
    scale: Scale
    problem: Problem
    cross_validated: Problem | None = None  # each usable case with the probability that the other folds give it

    @classmethod
    def of(cls, study: Study, scores: Scores) -> "Model":
        cases, shift = study.cases, Shift.declared(study.settings)
        assert cases is not None
        outcomes = cases.outcomes
        if cases.events is not None:
            shares = cases.events if cases.counts is None else cases.events / np.maximum(cases.counts, 1)
            outcomes = np.nan_to_num(shares, nan=UNKNOWN)
        counts = None if cases.counts is None else cases.counts.astype(np.int64, copy=False)
        if counts is not None:
            outcomes = np.where(counts > 0, outcomes, UNKNOWN).astype(float)
        rows = np.arange(len(cases), dtype=np.int32)
        problem = Problem(study.scenarios[0], rows, scores.values, outcomes, shift, counts)
        if not (scores.likelier or scores.from_outcomes):
            return cls(scores, Scale(shift), problem)

        sign = -1 if scores.likelier == "lower" else 1
        problem = replace(problem, raw=sign * scores.values if scores.likelier else None)
        usable = problem
        if study.settings.acting_changes_outcome and (touched := recorded_actions(cases)) is not None:
            usable = problem.hiding(touched)
        levels = Levels.of(usable.where(usable.known))
        steps = Steps.of(levels) if scores.likelier else None
        if steps:
            score = steps.p_at(problem.rank)
            problem, usable = replace(problem, score=score), replace(usable, score=score)
        pieces, p = out_of_fold(levels, is_band=steps is None)
        # A band keeps its place in the order, whatever the other folds make of it.
        usable = replace(usable, raw=usable.rank)
        pieces = replace(pieces, score=p, raw=pieces.rank)
        return cls(scores, Scale(shift, steps, sign), problem, with_unknown(usable, pieces))

    def under(self, scenario: Scenario, study: Study) -> "Model":
        """Only the scenario's own cases, where the rows name theirs."""

        def its_own(problem: Problem) -> Problem:
            problem = replace(problem, scenario=scenario)
            if study.cases is None or study.cases.scenario_of is None:
                return problem
            return problem.where(study.cases.scenario_of[problem.rows] == study.scenarios.index(scenario))

        tried = None if self.cross_validated is None else its_own(self.cross_validated)
        return replace(self, problem=its_own(self.problem), cross_validated=tried)
