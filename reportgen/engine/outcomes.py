"""Which of the known outcomes may test a rule or a probability."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.engine.chance import MIN_OF_EACH_CLASS, contrast, deviation, enough_outcomes, is_surprising
from reportgen.engine.problem import Problem
from reportgen.model.evidence import ALARM, Outcomes, Unfair
from reportgen.model.settings import Settings
from reportgen.model.study import Ints, Mask

# A shortfall is looked for a little more readily than an alarm is raised, so that it comes first.
_SHORTFALL = ALARM - 0.25
_HOLDS_WITHIN = 0.1  # of the expected events
_STRAYS = 0.05  # the share of no-events that a list of events may hold by mistake
_PATTERN = 3.9  # standard deviations, as many splits of the cases are tried
_SPLITS = (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98)
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Process:
    """The actions that bear on the outcomes, for each row: the rule's, today's policy's and those really taken."""

    ours: Ints
    today: Ints | None
    acted: Mask | None

    @property
    def touched(self) -> list[Mask]:
        """Who was acted on: as recorded, or else as today's policy or the rule would have it."""
        if self.acted is not None:
            return [self.acted]
        return [chosen == 0 for chosen in (self.today, self.ours) if chosen is not None]


@dataclass(frozen=True)
class Events:
    """Among some cases with known outcomes."""

    cases: int
    seen: float
    expected: float
    sd: float

    @classmethod
    def among(cls, problem: Problem, mask: Mask) -> "Events":
        def sums(block: Problem, mask: Mask) -> list[float]:
            p = block.p * mask
            return [block.sum(block.outcomes * mask), block.sum(p), block.sum(p * (1 - p))]

        mask = mask & problem.known
        seen, expected, variance = problem.add_up(sums, mask)
        return cls(problem.count(mask), seen, expected, math.sqrt(variance))

    @property
    def are_enough(self) -> bool:
        return enough_outcomes(self.cases, self.seen, self.expected)


def screen(problem: Problem, process: Process, settings: Settings) -> tuple[Outcomes, Mask | None]:
    """What the outcomes can show, and the rows, if any, whose known outcomes must not be used."""
    everyone = np.ones(len(problem), bool)
    known = Events.among(problem, everyone)
    if not known.cases:
        return Outcomes(), None
    unfair: Unfair | None = None
    hidden = short = None
    if problem.shift and not settings.outcomes_from_population:
        unfair, hidden = "other_population", everyone
    elif _is_one_sided(problem, known, process.touched[0] if settings.acting_changes_outcome else None):
        unfair, hidden = "one_sided", everyone
    elif settings.acting_changes_outcome and (process.touched[0] & problem.known).any():
        unfair, hidden = "changed_by_action", process.touched[0]
    else:
        actions = [each for each in (process.ours, process.today, process.acted) if each is not None]
        unfair = "selective" if follows_a_pattern(problem, problem.known, actions) else None
        # A raw score has no forecast of its own to fall short of.
        if settings.acting_changes_outcome is None and problem.actions == 2 and problem.raw is None:
            hidden = short = next((each for each in process.touched if _fell_short(problem, each)), None)
    usable = problem.known if hidden is None else problem.known & ~hidden
    seen_range = None
    if (unfair or short is not None) and usable.any():
        seen_range = float(problem.rank[usable].min()), float(problem.rank[usable].max())
    outcomes = Outcomes(
        known=known.cases,
        usable=problem.count(usable),
        unfair=unfair,
        fell_short=short is not None,
        only_events=unfair == "one_sided" and 2 * known.seen > known.cases,
        seen_range=seen_range,
        rule_was_run=process.acted is not None and bool((process.acted == (process.ours == 0)).all()),
    )
    return outcomes, hidden


def _is_one_sided(problem: Problem, known: Events, touched: Mask | None) -> bool:
    """All of one class but for a few strays, where far more of the other were to be expected."""
    has_blanks = known.cases < problem.cases
    if touched is not None and (untouched := Events.among(problem, ~touched)).cases:
        # An action may well prevent nearly every event.
        known = untouched
    mostly_events = 2 * known.seen > known.cases
    strays, rate = min(known.seen, known.cases - known.seen), known.expected / known.cases
    if has_blanks and not strays:
        rate = problem.add_up(lambda block: [block.sum(block.p)])[0] / problem.cases
    rate = 1 - rate if mostly_events else rate
    are_few = strays < MIN_OF_EACH_CLASS or (has_blanks and mostly_events and strays <= _STRAYS * known.cases)
    return are_few and 5 * strays <= rate * known.cases and deviation(strays, known.cases, rate) > ALARM


def _fell_short(problem: Problem, touched: Mask) -> bool:
    acted = Events.among(problem, touched)
    gap = acted.seen - acted.expected
    if gap >= -_HOLDS_WITHIN / 4 * acted.expected:
        return False
    if not is_surprising(problem, gap, acted.sd, lambda _, mask: mask.astype(float), touched, level=_SHORTFALL):
        return False
    rest = Events.among(problem, ~touched)
    miss = abs(rest.seen - rest.expected)
    # A model that is a little too high throughout has no shortfall among the acted-on cases alone.
    is_near = miss <= rest.expected * min(_HOLDS_WITHIN, -gap / acted.expected / 3)
    return rest.are_enough and (miss <= ALARM * rest.sd or is_near)


def follows_a_pattern(problem: Problem, marked: Mask, actions: Sequence[Ints | Mask] = ()) -> bool:
    """Whether being marked goes with the score or with an action, beyond chance."""
    cases, marks = problem.cases, problem.count(marked)
    if marks in (0, cases):
        return False

    def splits() -> Iterator[tuple[int, int]]:
        """The marks and the cases on one side of each."""
        for chosen in actions:
            for action in range(problem.actions):
                yield problem.count(marked & (chosen == action)), problem.count(chosen == action)
        sample = problem.take(slice(None, None, len(problem) // _SAMPLE + 1 if problem.counts is None else 1))
        edges = np.quantile(sample.rank, _SPLITS, method="inverted_cdf", weights=sample.counts)
        before = 0, 0
        for edge in np.unique(edges):
            is_below = problem.rank <= edge
            below = problem.count(marked & is_below), problem.count(is_below)
            yield from (below, (below[0] - before[0], below[1] - before[1]))
            before = below

    return any(contrast(seen, size, marks - seen, cases - size) > _PATTERN for seen, size in splits())
