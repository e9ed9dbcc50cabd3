"""The one comparison behind every saving, verdict and ranking: two rules, on the cases where they differ."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.engine.chance import enough_outcomes, is_surprising
from reportgen.engine.policy import Policy, cut, settled
from reportgen.engine.problem import Problem
from reportgen.engine.totals import tidy
from reportgen.model.evidence import (
    CHANCE,
    MATTERS,
    Alternative,
    Basis,
    ForecastCheck,
    Outcomes,
    Saving,
    SavingVerdict,
    Verdict,
)
from reportgen.model.study import Floats, Ints


class Tally(NamedTuple):
    """Sums of their cost less ours, over the cases with outcomes and over the rest."""

    differing: float = 0
    size: float = 0  # of the terms, for rounding
    known: float = 0
    squares: float = 0
    known_forecast: float = 0
    known_variance: float = 0
    unknown: float = 0
    rest_forecast: float = 0
    rest_variance: float = 0
    rest_least: float = 0
    rest_most: float = 0

    @property
    def forecast(self) -> float:
        return tidy(self.known_forecast + self.rest_forecast, self.size)


def _gains(block: Problem, ours: Ints, theirs: Ints, fallback: Ints, share: float) -> tuple[Floats, Floats]:
    """What each case saves under our rule if the event happens, and if not."""
    their_costs, our_costs = block.costs_of(theirs), block.costs_of(ours)
    if share < 1:
        others = block.costs_of(fallback)
        their_costs = share * their_costs[0] + (1 - share) * others[0], share * their_costs[1] + (1 - share) * others[1]
    return their_costs[0] - our_costs[0], their_costs[1] - our_costs[1]


def _side_by_side(problem: Problem, ours: Policy, theirs: Policy) -> tuple[Problem, Ints, Ints, Ints]:
    pieces, (ours, theirs) = cut(problem, ours, theirs)
    return pieces, ours.chosen, theirs.chosen, theirs.chosen if theirs.fallback is None else theirs.fallback


def tally(problem: Problem, ours: Policy, theirs: Policy) -> Tally:
    def sums(block: Problem, *chosen: Ints) -> Tally:
        differ = np.flatnonzero((chosen[0] != chosen[1]) | (chosen[0] != chosen[2]))
        block = block.take(differ)
        gains = _gains(block, chosen[0][differ], chosen[1][differ], chosen[2][differ], theirs.share)
        forecast, variance, unknown = block.forecast(*gains), block.variance(*gains), ~block.known
        found = Tally(block.cases, block.sum(np.maximum(abs(gains[0]), abs(gains[1]))))
        if block.known.any():
            found = found._replace(
                known=block.sum(block.realised(*gains)),
                squares=block.sum(block.realised(gains[0] ** 2, gains[1] ** 2)),
                known_forecast=block.sum(forecast * block.known),
                known_variance=block.sum(variance * block.known),
            )
        if unknown.any():
            found = found._replace(
                unknown=block.count(unknown),
                rest_forecast=block.sum(forecast * unknown),
                rest_variance=block.sum(variance * unknown),
                rest_least=block.sum(np.minimum(*gains) * unknown),
                rest_most=block.sum(np.maximum(*gains) * unknown),
            )
        return found

    pieces, *chosen = _side_by_side(problem, ours, theirs)
    return Tally(*pieces.add_up(sums, *chosen))


class _Record(NamedTuple):
    """Our decisions on the cases with outcomes."""

    cases: float
    events_seen: float
    events_expected: float
    expected: float
    realised: float
    variance: float
    at_stake: float  # costs and gains alike
    rest_expected: float


@dataclass(frozen=True, eq=False)
class Trial:
    """A rule on the outcomes that may test it. The others are hidden."""

    problem: Problem
    ours: Policy
    outcomes: Outcomes
    footing_of_whole: Basis | None = None  # for a part of the cases, and for fitted probabilities

    def take(self, subset: Ints) -> "Trial":
        return Trial(self.problem.take(subset), self.ours.take(subset), self.outcomes, self.footing)

    @cached_property
    def _record(self) -> _Record:
        def sums(block: Problem, chosen: Ints) -> _Record:
            costs, known = block.costs_of(chosen), block.known
            forecast = block.forecast(*costs)
            return _Record(
                block.count(known),
                block.sum(block.outcomes * known),
                block.sum(block.p * known),
                block.sum(forecast * known),
                block.sum(block.realised(*costs)),
                block.sum(block.variance(*costs) * known),
                block.sum(block.forecast(abs(costs[0]), abs(costs[1])) * known),
                block.sum(forecast * ~known),
            )

        pieces, chosen = settled(self.problem, self.ours)
        return _Record(*pieces.add_up(sums, chosen))

    @property
    def at_stake(self) -> float:
        return self._record.at_stake

    @property
    def realised(self) -> float:
        return tidy(self._record.realised, self.at_stake)

    @property
    def is_enough(self) -> bool:
        return enough_outcomes(*self._record[:3])

    @property
    def footing(self) -> Basis:
        """What the savings rest on."""
        if self.footing_of_whole:
            return self.footing_of_whole
        if not self._record.cases:
            return "forecast"
        if not self.outcomes.stand_for_all:
            return "partly_known"
        # A handful of early outcomes says less about all the cases than the forecast does.
        return "realised" if self.is_enough or 2 * self._record.cases >= self.problem.cases else "forecast"

    @property
    def cost(self) -> float:
        """Ours, on that footing."""
        if self.footing == "realised":
            return self.realised
        known = self._record.expected if self.footing == "forecast" else self._record.realised
        return tidy(known + self._record.rest_expected, self.at_stake)

    def saving(self, against: Alternative, theirs: Policy, sums: Tally | None = None) -> Saving:
        """`sums` is the tally of the two rules, where the caller has it already."""
        sums = sums or tally(self.problem, self.ours, theirs)
        known, rest = tidy(sums.known, sums.size), tidy(sums.rest_forecast, sums.size)
        seen_error = math.sqrt(max(sums.squares - sums.known**2 / (self._record.cases or 1), 0))
        # Where a rare and costly event happened not to come, the outcomes alone understate the chance in the saving.
        known_error = max(seen_error, math.sqrt(sums.known_variance))
        is_bounded = self.footing == "partly_known" and sums.unknown > 0
        bounds = (tidy(known + sums.rest_least, sums.size), tidy(known + sums.rest_most, sums.size))
        basis: Basis
        if self.footing == "forecast":
            basis, amount = "forecast", sums.forecast
            error = wider_error = math.sqrt(sums.known_variance + sums.rest_variance)
        elif is_bounded:
            basis, amount = "partly_known" if sums.unknown < sums.differing else "forecast", tidy(known + rest)
            error, wider_error = (math.sqrt(each**2 + sums.rest_variance) for each in (seen_error, known_error))
        else:
            basis, amount, error, wider_error = "realised", known, seen_error, known_error
        low, high = bounds if is_bounded else (known, known)

        verdict: SavingVerdict
        if not sums.differing:
            verdict = "same"
        elif self.footing == "forecast":
            verdict = "untested"
        elif self.is_enough and low > CHANCE * known_error:
            verdict = "saves"
        elif self.is_enough and high < -CHANCE * known_error and self._is_alarming(theirs, sums):
            verdict = "loses"
        elif is_bounded:
            verdict = "cannot_tell"
        else:
            verdict = "chance" if self.is_enough else "too_few"
        return Saving(
            against=against,
            amount=amount,
            basis=basis,
            verdict=verdict,
            standard_error=error,
            margin=CHANCE * wider_error,
            has_enough_outcomes=self.is_enough,
            ours=self.cost,
            differing=round(sums.differing),
            unknown=round(sums.unknown),
            known_part=known,
            forecast_part=rest,
            bounds=bounds if is_bounded else None,
        )

    def _is_alarming(self, theirs: Policy, sums: Tally) -> bool:
        """A loss is an alarm, so right probabilities must hardly ever give it."""

        def swing(block: Problem, ours: Ints, chosen: Ints, fallback: Ints) -> Floats:
            if_event, if_not = _gains(block, ours, chosen, fallback, theirs.share)
            return if_event - if_not

        pieces, *chosen = _side_by_side(self.problem, self.ours, theirs)
        return is_surprising(pieces, sums.known - sums.known_forecast, math.sqrt(sums.known_variance), swing, *chosen)

    def forecast_check(self) -> ForecastCheck | None:
        """z = (realised − expected) / sd. The forecast fails only by a gap that is beyond chance and matters."""
        record = self._record
        if not record.cases:
            return None
        expected, realised = tidy(record.expected, record.at_stake), self.realised
        gap, sd = tidy(realised - expected, 100 * record.at_stake), math.sqrt(record.variance)
        pieces, chosen = settled(self.problem, self.ours)
        is_real = is_surprising(pieces, gap, sd, lambda block, chosen: np.subtract(*block.costs_of(chosen)), chosen)
        verdict: Verdict
        if not self.is_enough:
            verdict = "too_few"
        elif is_real and abs(gap) > MATTERS * record.at_stake:
            verdict = "worse" if gap > 0 else "better"
        else:
            verdict = "holds"
        z = (realised - expected) / sd if sd else None
        cases, seen, events = round(record.cases), record.events_seen, record.events_expected
        return ForecastCheck(expected, realised, sd, z, verdict, cases, is_real and self.is_enough, events, seen)


def check_forecast(trial: Trial, with_all_outcomes: Trial) -> ForecastCheck | None:
    """On the usable outcomes. Where they can give no verdict, on all the known ones, with the reason instead."""
    outcomes = trial.outcomes
    reason: Verdict | None = "fell_short" if outcomes.fell_short else None if outcomes.usable else outcomes.unfair
    if not reason:
        return trial.forecast_check()
    check = with_all_outcomes.forecast_check()
    return check and replace(check, z=None, verdict=reason, is_beyond_chance=False)
