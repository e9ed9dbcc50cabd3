"""Each matrix's rule and share of the totals, and the rules of a few typical cases."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from reportgen.engine.fit import Steps
from reportgen.engine.problem import Problem
from reportgen.engine.rule import Costs, derive
from reportgen.engine.shift import Shift
from reportgen.engine.totals import tidy
from reportgen.model.analysis import Band, Limit, Part, Rule, Typical
from reportgen.model.study import CaseAmounts, Floats, Ints, Matrix, Scenario, exact

_TYPICAL = (0.1, 0.25, 0.5, 0.75, 0.9)
_SAMPLE = 100_000


@dataclass(frozen=True, eq=False)
class Scale:
    """How a model's scores become probabilities, and so how a rule reads in their units."""

    shift: Shift | None = None
    steps: Steps | None = None  # a raw score's fit
    sign: int = 1  # −1 where a lower raw score is likelier

    def part(self, matrix: Matrix, rules: dict[Costs, Rule] | None = None) -> Part:
        """`rules` keeps those derived so far, since many segments often share a few matrices."""
        if not (costs := matrix.fixed):
            return Part(matrix, None)
        rules = {} if rules is None else rules
        if (rule := rules.get(costs)) is None:
            rule = rules[costs] = derive(costs, self.shift)
        if self.steps is None:
            return Part(matrix, rule)
        cut_off = score_cut_off(rule, self.steps)
        band_scores = tuple(self._scores_in(band, self.steps) for band in rule.bands)
        return Part(matrix, rule, band_scores=band_scores, score_cut_off=None if cut_off is None else self.own(cut_off))

    def own(self, rank: float) -> float:
        """In the score's own units."""
        return self.sign * float(rank) + 0.0

    def _scores_in(self, band: Band, steps: Steps) -> tuple[float, float] | None:
        def steps_below(p: Fraction) -> int:
            return int(np.searchsorted(steps.p, float(self.shift.undo(p) if self.shift else p)))

        start, end = steps_below(band.start), len(steps.p) if band.end == 1 else steps_below(band.end)
        return (self.own(steps.first[start]), self.own(steps.last[end - 1])) if start < end else None


def score_cut_off(rule: Rule, steps: Steps) -> float | None:
    """The known score nearest the threshold that is acted on, unless all are or none."""
    if rule.threshold is None:
        return None
    threshold = float(rule.threshold if rule.raw_threshold is None else rule.raw_threshold)
    below = int(np.searchsorted(steps.p, threshold, side="right" if rule.acts_below else "left"))
    if not 0 < below < len(steps.p):
        return None
    return float(steps.last[below - 1] if rule.acts_below else steps.first[below])


def within_limit(part: Part, scenario: Scenario, limit: Limit | None, scale: Scale, row: int | None = None) -> Part:
    """`row` is the case that the part stands for, if it is one."""
    if not (limit and limit.binds and limit.saving and part.matrix.fixed):
        return part
    price, spend = limit.prices[0], scenario.spend
    if isinstance(spend, CaseAmounts) and limit.prices[1]:
        if row is None:
            return part
        price += limit.prices[1] * float(spend.values[row])
    # A hair less, so that the last case to get a place is inside the rule.
    extra, action = exact(price * (1 - 1e-12)), scenario.limited_action
    costs = [cost + extra * (index // 2 == action) for index, cost in enumerate(part.matrix.fixed)]
    return replace(part, within_limit=scale.part(Matrix.of(costs, scenario.action_names, part.matrix.name)))


def parts_of(scenario: Scenario, scale: Scale) -> tuple[Part, ...]:
    rules: dict[Costs, Rule] = {}
    return tuple(scale.part(matrix, rules) for matrix in scenario.matrices)


def with_totals(parts: tuple[Part, ...], problem: Problem, chosen: Ints) -> tuple[Part, ...]:
    """Every segment's in one pass over the cases."""
    actions = problem.actions

    def sums(block: Problem, chosen: Ints) -> list[Floats]:
        costs, segment = block.costs_of(chosen), block.segment.astype(np.intp)
        size = np.maximum(abs(costs[0]), abs(costs[1]))
        terms = [block.forecast(*costs), block.realised(*costs), size, block.known]
        terms += [chosen == action for action in range(actions)]
        return [np.bincount(segment, block.weighted(each), len(parts)).astype(float) for each in terms]

    return tuple(
        replace(
            part,
            per_action=tuple(map(round, per_action)),
            expected=tidy(expected, size),
            realised=tidy(realised, size) if known else None,
        )
        for part, expected, realised, size, known, *per_action in zip(parts, *problem.add_up(sums, chosen), strict=True)
    )


def typical_cases(problem: Problem, chosen: Ints, scale: Scale, limit: Limit | None) -> tuple[Typical, ...]:
    """Real cases from small to large in the amount that varies most.

    Under a limit that binds, most cases may have no chance of a place. The median case then stands for those, and the
    others are taken from the cases that get one.
    """
    scenario, matrices = problem.scenario, problem.scenario.matrices
    by_case = sorted({k for matrix in matrices for k, cost in enumerate(matrix.costs) if isinstance(cost, CaseAmounts)})
    if not by_case:
        return ()
    everyone = _sample(problem)
    position = max(by_case, key=lambda k: float(everyone.costs[k].std()))
    picks = [(everyone, share) for share in _TYPICAL]
    if limit and limit.binds and limit.saving:
        placed = _sample(problem.where(chosen == scenario.limited_action))
        picks = [(everyone, 0.5), *((placed, share) for share in _TYPICAL if share != 0.25)]
    found: dict[float, Typical] = {}
    for sample, share in picks:
        sizes = abs(sample.costs[position])
        size = float(np.quantile(sizes, share, method="inverted_cdf", weights=sample.counts))
        case = int((sizes == size).argmax())
        matrix = Matrix.of(sample.exact_costs(case), scenario.action_names, matrices[sample.segment[case]].name)
        row = int(sample.rows[case])
        if sample is not everyone:
            share = everyone.count(abs(everyone.costs[position]) < size) / everyone.cases
        part = within_limit(scale.part(matrix), scenario, limit, scale, row)
        found.setdefault(size, Typical(row, share, position, part))
    return tuple(found[size] for size in sorted(found))


def _sample(problem: Problem) -> Problem:
    return problem.take(slice(None, None, len(problem) // _SAMPLE + 1))
