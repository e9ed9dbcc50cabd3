"""Scenarios and models side by side. Models are judged by outcomes, never by forecasts, which reward overconfidence."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.engine.alternatives import counted_saving, has_enough
from reportgen.engine.policy import Policy, cut
from reportgen.engine.trial import Trial
from reportgen.engine.value import expected_value
from reportgen.engine.work import Work
from reportgen.model.analysis import Analysis, Difference
from reportgen.model.evidence import Alternative, Saving
from reportgen.model.study import Ints

Works = Mapping[Analysis, Work]


def side_by_side(
    analyses: Sequence[Analysis], works: Works, kept: Analysis | None
) -> tuple[Analysis, bool, tuple[Difference, ...]]:
    """The lead scenario's best model unless one is `kept`, whether it is the best, and how each analysis differs."""
    fields: dict[tuple[object, type], list[Analysis]] = {}
    for analysis in analyses:
        fields.setdefault((analysis.scenario, type(analysis.source)), []).append(analysis)
    first = kept or min(analyses, key=lambda analysis: (analysis.source is None, not analysis.scenario.is_lead))
    lead, lead_is_best = first, False
    behind: dict[Analysis, tuple[float | None, Saving | None]] = {}
    for field in fields.values():
        best, savings = _rank(field, works)
        is_ranked = bool(savings) and all(map(_settles, savings.values()))
        if first in field:
            lead, lead_is_best = kept or best, is_ranked and kept in (None, best)
        for each in field:
            saving = savings.get(each)
            behind[each] = (saving.amount if saving else 0.0) if is_ranked else None, saving

    def difference(analysis: Analysis) -> Difference:
        changed = decided_otherwise(analysis, lead)
        cases = None if changed is None else _cases_changed(analysis, lead, works, changed)
        return Difference(changed, behind[analysis][0], cases, behind[analysis][1])

    return lead, lead_is_best, tuple(map(difference, analyses))


def _settles(saving: Saving) -> bool:
    return saving.is_realised or saving.is_beyond_chance


def _rank(field: Sequence[Analysis], works: Works) -> tuple[Analysis, dict[Analysis, Saving]]:
    """The model that did best, or else the first; and what it saves against each of the others."""
    if len(field) == 1 or field[0].source is None:
        return field[0], {}
    # The models of a scenario share its outcomes, so those that can test no rule of one model rank none.
    is_testable = all(each.outcomes.usable for each in field)

    def saving(ours: Analysis, theirs: Analysis) -> Saving:
        return _paired(works[ours], works[theirs], is_testable) if ours in works else _counted(ours, theirs)

    best = field[0]
    for rival in field[1:]:
        gain = saving(rival, best)
        best = rival if _settles(gain) and gain.amount > 0 else best
    return best, {each: saving(best, each) for each in field if each is not best}


def _paired(ours: Work, theirs: Work, is_testable: bool) -> Saving:
    """On the outcomes that are usable for both."""
    # Rows that stand for several cases are cut otherwise for each model's folds, and so are taken as decided.
    mine, other = (work.trial if work.problem.counts is None else work.plain for work in (ours, theirs))
    problem = mine.problem.hiding(~(ours.usable.known & theirs.usable.known) | (not is_testable))
    are_fair = ours.trial.outcomes.stand_for_all and theirs.trial.outcomes.stand_for_all
    if not is_testable:
        return Trial(problem, mine.ours, mine.outcomes, "forecast").saving(Alternative("model"), other.ours)
    trial = Trial(problem, mine.ours, mine.outcomes, "realised" if are_fair else "partly_known")
    return trial.saving(Alternative("model"), other.ours)


def _counted(ours: Analysis, theirs: Analysis) -> Saving:
    """For one case. Counts do not say which cases two models agree on, so their errors are taken as independent."""
    assert ours.value and theirs.value and ours.confusion and theirs.confusion and ours.matrix
    errors = ours.value.standard_error_in_use, theirs.value.standard_error_in_use
    if ours.value.at_population_rate is None and ours.value.base_rate == theirs.value.base_rate:
        # Counted on the same cases, they share the chance in the base rate.
        rate = ours.value.base_rate
        mine, other = (expected_value(counts, ours.matrix, rate) for counts in (ours.confusion, theirs.confusion))
        errors = mine.standard_error_in_use, other.standard_error_in_use
    gain = float(ours.value.in_use - theirs.value.in_use)
    against = Alternative("model", realised=float(-theirs.value.in_use), realised_saving=gain)
    is_enough = has_enough(ours.confusion) and has_enough(theirs.confusion)
    return counted_saving(against, float(-ours.value.in_use), math.hypot(*errors), is_enough)


def _as_lead(analysis: Analysis, lead: Analysis) -> Ints:
    """Each of an analysis's actions as a position among the lead's."""
    names = lead.scenario.action_names
    return np.array([names.index(name) if name in names else -1 for name in analysis.scenario.action_names], np.int8)


def decided_otherwise(analysis: Analysis, lead: Analysis) -> Ints | None:
    """The rows in which any case is, where both decide the same ones."""
    theirs, ours = analysis.decisions, lead.decisions
    if theirs is None or ours is None or not np.array_equal(theirs.rows, ours.rows):
        return None
    differs = _as_lead(analysis, lead)[theirs.chosen] != ours.chosen
    if ours.counts is not None and ours.limit and theirs.limit:
        differs |= ours.limit.taken != theirs.limit.taken
    changed: Ints = ours.rows[differs]
    return changed


def _cases_changed(analysis: Analysis, lead: Analysis, works: Works, changed: Ints) -> int:
    if works[lead].problem.counts is None:
        return len(changed)
    theirs, as_lead = works[analysis].ours, _as_lead(analysis, lead)
    fallback = None if theirs.fallback is None else as_lead[theirs.fallback]
    pieces, (mine, other) = cut(
        works[lead].problem, works[lead].ours, Policy(as_lead[theirs.chosen], fallback, theirs.taken)
    )
    return pieces.count(mine.chosen != other.chosen)
