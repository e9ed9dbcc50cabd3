"""The results against today's policy, and by group."""

from statistics import NormalDist

import numpy as np

from reportgen.engine.alternatives import Rival
from reportgen.engine.chance import contrast
from reportgen.engine.levels import members
from reportgen.engine.policy import Policy, settled
from reportgen.engine.problem import Problem
from reportgen.engine.totals import forecast_cost, tidy
from reportgen.engine.trial import Trial, check_forecast
from reportgen.model.breakdown import SMALLEST_GROUP, Breakdown, Gap, Group, Move, Reach, Swap
from reportgen.model.evidence import Basis
from reportgen.model.study import Grouping, Ints

_MOST_GROUPS = 250  # the smaller ones past these are pooled


def basis_of(problem: Problem) -> Basis:
    """Of figures that take the outcome where it is known, and the probability elsewhere."""
    known = problem.count(problem.known)
    return "realised" if known == problem.cases else "partly_known" if known else "forecast"


def reach(problem: Problem, chosen: Ints) -> Reach:
    def sums(block: Problem, chosen: Ints) -> list[float]:
        events = block.events
        return [block.sum(events * (chosen == action)) for action in range(block.actions)]

    return Reach(problem.per_action(chosen), tuple(map(tidy, problem.add_up(sums, chosen))), basis_of(problem))


def swap(usable: Problem, ours: Policy, our_reach: Reach, trial: Trial, today: Rival) -> Swap:
    """`usable` has the cases as they are decided, with only the usable outcomes."""
    pieces, chosen = settled(usable, ours)
    theirs, actions = today.decide(pieces).chosen, pieces.actions
    tried_pieces, tried = settled(trial.problem, trial.ours)
    trial = Trial(tried_pieces, Policy(tried), trial.outcomes, trial.footing)
    tried_theirs = today.decide(tried_pieces)
    moves = []
    differ = np.flatnonzero(theirs != chosen)
    pairs = theirs[differ].astype(np.int16) * actions + chosen[differ]
    for pair in np.flatnonzero(np.bincount(pairs)).tolist():
        old, new = divmod(pair, actions)
        moved = pieces.take(differ[pairs == pair])
        subset = np.flatnonzero((tried_theirs.chosen == old) & (tried == new))
        saving = trial.take(subset).saving(today.alternative, tried_theirs.take(subset))
        moves.append(Move(old, new, moved.cases, moved.add_up(lambda block: [block.sum(block.p)])[0], saving))
    by_row = theirs if pieces is usable else today.decide(usable).chosen
    return Swap(tuple(move for move in moves if move.cases), reach(pieces, theirs), our_reach, by_row)


def by_group(grouping: Grouping, plain: Trial, trial: Trial, baseline: Rival) -> Breakdown:
    problem, names, theirs = plain.problem, grouping.names, baseline.decide(trial.problem)
    sizes = np.bincount(grouping.group_of[problem.rows], problem.counts, len(names))
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
    shown = largest[sizes[largest] >= SMALLEST_GROUP]
    place_of = np.full(len(names), len(shown), np.int16)
    place_of[shown] = np.arange(len(shown))
    pooled = sizes[(place_of == len(shown)) & (sizes > 0)]
    is_pool_shown = pooled.sum() >= SMALLEST_GROUP

    def rows_of(each: Trial) -> list[Ints]:
        return members(place_of[grouping.group_of[each.problem.rows]], len(shown) + 1)

    rows = rows_of(plain)
    tried_rows = rows if trial.problem.rows is problem.rows else rows_of(trial)

    def group(place: int, name: str, pooled: int = 0) -> Group:
        part = plain.take(rows[place])
        tried = part if trial is plain else trial.take(tried_rows[place])
        pieces, chosen = settled(part.problem, part.ours)
        saving = tried.saving(baseline.alternative, theirs.take(tried_rows[place]))
        cost = forecast_cost(pieces, chosen)
        return Group(name, pieces.per_action(chosen), cost, saving, check_forecast(tried, part), pooled)

    groups = [group(place, names[code]) for place, code in enumerate(shown.tolist())]
    pool = [group(len(shown), "", len(pooled))] if is_pool_shown else []
    return Breakdown(grouping, (*groups, *pool), _gap(groups), 0 if is_pool_shown else int(pooled.sum()))


def _gap(groups: list[Group]) -> Gap | None:
    if len(groups) < 2:
        return None
    lowest, *_, highest = sorted(groups, key=lambda group: group.share_acted)
    pairs = len(groups) * (len(groups) - 1) / 2
    distance = contrast(highest.per_action[0], highest.cases, lowest.per_action[0], lowest.cases)
    return Gap(highest, lowest, distance > NormalDist().inv_cdf(1 - 0.025 / pairs))
