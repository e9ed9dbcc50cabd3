"""What has no sound method, and which settings have nothing to act on. Files and the library share these checks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.model.finding import Severity
from reportgen.model.study import UNKNOWN, Amount, Cases, Mask, Scores, Study

_LONG_LIST = 30
_STRAYS = 2


@dataclass(frozen=True)
class Obstacle:
    setting: str | None  # the key of the setting concerned, whose place the finding should have
    message: str
    fix: str
    severity: Severity = "error"
    code: str = "unsupported"


def obstacles(study: Study) -> list[Obstacle]:
    """The engine works out any study that has no error among these."""
    return [*_of_counts(study), *_of_limits(study), *_of_scores(study), *_idle_settings(study)]


def recorded_actions(cases: Cases) -> Mask | None:
    """Who was acted on, by the record of it or else by today's decisions."""
    if cases.acted is None and cases.current is not None:
        by_policy: Mask = cases.current == 0
        return by_policy
    return cases.acted


def _apart(what: str, fix: str, setting: str | None = None) -> Obstacle:
    return Obstacle(setting, f"{what} cannot be combined: there is no exact method for that here.", fix)


def _limits(study: Study) -> list[str]:
    return [key for key in ("capacity", "budget") if getattr(study.settings, key) is not None]


def _of_counts(study: Study) -> Iterator[Obstacle]:
    if not study.counts:
        return
    fix = 'Remove the counts, or set "Counts range" to none.'
    if any(len(scenario.action_names) > 2 for scenario in study.scenarios):
        yield _apart("Confusion counts and three or more actions", fix)
    elif any(not scenario.fixed for scenario in study.scenarios):
        yield _apart("Confusion counts and costs by case or segment", fix)
    else:
        for key in _limits(study):
            yield _apart(f"Confusion counts and a {key}", f"Remove the {key}, or give scored cases alone.", key)


def _of_limits(study: Study) -> Iterator[Obstacle]:
    if not study.cases:
        return
    spends = [scenario.spend for scenario in study.scenarios]
    if study.settings.budget is not None and None in spends:
        message = "There is a budget, but nothing says what acting on one case lays out."
        yield Obstacle("budget", message, 'Give "Spend" as an amount, or remove the budget.', code="no_spend")
    for spend in dict.fromkeys(filter(None, spends)):
        values = np.array([float(spend.value)]) if isinstance(spend, Amount) else spend.values
        if len(negative := np.flatnonzero(values < 0)):
            where = "" if isinstance(spend, Amount) else f" in {study.cases.row_of(int(negative[0]))}"
            message = f"The spend{where} is {values[negative[0]]:g}, but money laid out cannot be negative."
            yield Obstacle("spend", message, "Give the spend as a positive amount.", code="negative_spend")


def _of_scores(study: Study) -> Iterator[Obstacle]:
    cases, settings = study.cases, study.settings
    if not cases:
        return
    if cases.counts is not None and not cases.counts.any():
        yield Obstacle("count_column", "Every row stands for 0 cases.", "Fill in the counts.", code="no_cases")
        return
    cut_off = settings.current_cut_off
    if cut_off is not None and not 0 <= cut_off <= 1 and any(not model.likelier for model in cases.models):
        message = f"The current cut-off is {float(cut_off):g}, but a probability lies between 0 and 1."
        yield Obstacle("current_cut_off", message, "Give it as a probability, such as 0.3 or 30%.", code="bad_setting")
    if not (fitted := next((model for model in cases.models if model.likelier or model.from_outcomes), None)):
        return
    what = "A raw score" if fitted.likelier else "Event rates taken from the bands' own outcomes"
    if settings.base_rates and settings.outcomes_from_population:
        fix = "Remove the base rates: probabilities fitted to the population's outcomes need no correction."
        yield _apart(f"{what} and a base-rate correction of outcomes from the population", fix, "population_base_rate")
    elif settings.acting_changes_outcome and (fitted.from_outcomes or recorded_actions(cases) is None):
        fix = "Give probabilities, or a score and a column that shows which cases were acted on."
        yield _apart(f"{what} and an action that changes the outcome", fix, "acting_changes_outcome")
    else:
        yield from _of_fit(cases, fitted, recorded_actions(cases) if settings.acting_changes_outcome else None)


def _of_fit(cases: Cases, fitted: Scores, touched: Mask | None) -> Iterator[Obstacle]:
    """A fit needs outcomes of both kinds. A list of events with a stray or two of the other kind has only one."""
    shares = cases.outcomes if cases.events is None else np.nan_to_num(cases.events, nan=UNKNOWN)
    usable = (shares != UNKNOWN) if touched is None else (shares != UNKNOWN) & ~touched
    counts = np.broadcast_to(1, len(cases)) if cases.counts is None else cases.counts
    known = int(counts[usable].sum())
    events = float((shares if cases.events is not None else shares * counts)[usable].sum())
    has_blanks = known >= _LONG_LIST and not usable.all()
    if min(events, known - events) > (_STRAYS if has_blanks else 0):
        return
    whose = " among the cases not acted on" * (touched is not None)
    has = f"{events:,.0f} of the {known:,} known outcomes{whose} are events" if known else f"none is known{whose}"
    what = "only ranks the cases" if fitted.likelier else "comes from the outcomes"
    yield Obstacle(
        "probability_scale",
        f'"{fitted.name}" {what}, so its probabilities need outcomes of both kinds, and {has}.',
        "Add past cases with their outcomes, or give a column or a formula that holds probabilities.",
        code="no_outcomes_to_fit",
    )


def _idle_settings(study: Study) -> Iterator[Obstacle]:
    def idle(key: str, message: str, fix: str) -> Obstacle:
        return Obstacle(key, message, fix, "warning", "setting_not_applied")

    settings = study.settings
    if not (study.cases or study.counts):
        for key in _limits(study):
            message = f"A {key} is set, but there are no cases to rank, so it was not applied."
            yield idle(key, message, "Add the scored cases.")
    uncorrected = "A {} base rate is set without a {} base rate, so the probabilities were not corrected."
    if settings.training_base_rate and not settings.population_base_rate:
        yield idle("training_base_rate", uncorrected.format("training", "population"), "Set both, or neither.")
    if settings.population_base_rate and not settings.training_base_rate and study.cases:
        yield idle("population_base_rate", uncorrected.format("population", "training"), "Set both, or neither.")
