"""A what-if in words and figures: the form's fields, and each analysis before and after."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from reportgen.engine.analyse import conclude
from reportgen.engine.compare import decided_otherwise
from reportgen.load.changes import apply_changes, inputs, typing_mark
from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.study import Amount, Study
from reportgen.model.what_if import Changes
from reportgen.render.formats import Number, Show
from reportgen.render.wording import Wording, sentence
from reportgen.web.views import CAPACITY, Effect, Field, Figure, Stretch, WhatIf

_SHOWN_ANALYSES = 12


def try_out(study: Study, as_given: Conclusions, typed: Mapping[str, str]) -> WhatIf:
    costs = [
        Field(key, each.name, given := _as_typed(each.value, study), typed.get(key, given).strip() or given)
        for key, each in inputs(study).items()
        if each.kind == "cost" and isinstance(each.value, Fraction)
    ]
    capacity = _capacity_field(study, typed)
    changes = Changes(
        {field.key: field.typed for field in costs if field.is_changed},
        capacity.typed if capacity and capacity.is_changed else None,
    )
    changed = apply_changes(study, changes)
    findings = [finding for finding in changed.findings if finding not in study.findings]
    wording, effects = Wording(changed), []
    if not changed.refused:
        after = conclude(changed, evidence=False) if changed.changes else as_given
        pairs = sorted(
            zip(as_given.analyses, after.analyses, strict=True),
            key=lambda pair: (not _has_changed_costs(pair[1]), pair[0] is not as_given.lead),
        )
        effects = [_effect(*pair, wording, len(pairs) > 1) for pair in pairs[:_SHOWN_ANALYSES]]
    not_shown = max(len(as_given.analyses) - _SHOWN_ANALYSES, 0)
    return WhatIf(costs, capacity, changes, tuple(wording.changes), findings, changed.refused, effects, not_shown)


def _has_changed_costs(analysis: Analysis) -> bool:
    costs = (cost for matrix in analysis.scenario.matrices for cost in matrix.costs)
    return any(isinstance(cost, Amount) and cost.changed_from is not None for cost in costs)


def _as_typed(value: Fraction, study: Study) -> str:
    """With the decimal mark that the reader will expect of the edited text."""
    return f"{float(value):.15g}".replace(".", "," if typing_mark(study.settings) == "comma" else ".")


def _capacity_field(study: Study, typed: Mapping[str, str]) -> Field | None:
    if not study.cases or apply_changes(study, Changes(capacity="1")).refused:
        return None
    limit = study.settings.capacity
    given = "" if not limit else f"{_as_typed(limit.amount * 100, study)}%" if limit.is_share else str(limit.amount)
    return Field(CAPACITY, "Capacity", given, typed.get(CAPACITY, given).strip())


def _effect(before: Analysis, after: Analysis, wording: Wording, is_one_of_many: bool) -> Effect:
    moved = decided_otherwise(after, before)
    return Effect(
        title=wording.label(after) if is_one_of_many else "",
        rule=wording.rule(after),
        figures=list(_figures(before, after, wording)),
        decided_otherwise=None if moved is None else wording.show.count(len(moved)),
        actions=after.scenario.action_names,
        stretches=(_stretches(before), _stretches(after)),
    )


def _figures(before: Analysis, after: Analysis, wording: Wording) -> Iterator[Figure]:
    show, old, new = wording.show, before.decisions, after.decisions
    rules = wording.brief_rule(before), wording.brief_rule(after)
    if before.threshold is not None and after.threshold is not None and before.kind == after.kind:
        move = 100 * (after.threshold - before.threshold)
        yield Figure("Threshold", *rules, f"{show.signed(move, 1)} points" if move else "")
    else:
        yield Figure("Rule", *rules, "")
    if old is not None and new is not None:
        for name, were, are in zip(after.scenario.action_names, old.per_action, new.per_action, strict=True):
            change = show.signed(are - were, 0) if are != were else ""
            yield Figure(f"{sentence(wording.cases)}: {name}", show.count(were), show.count(are), change)
        yield _money("Expected {}", old.total, new.total, show)
        if before.fair_realised is not None and after.fair_realised is not None:
            whose = f" of the {show.count(new.known)} known" if new.known < len(new) else ""
            yield _money("Real {}" + whose, before.fair_realised, after.fair_realised, show)
    elif before.value and after.value and after.confusion:
        cases = sum(after.confusion)
        yield _money("Total {}", -before.value.in_use * cases, -after.value.in_use * cases, show)
        yield _money("Average {}", -before.value.in_use, -after.value.in_use, show)


def _money(name: str, old_cost: Number, new_cost: Number, show: Show) -> Figure:
    is_gain = old_cost < 0
    old, new = (-old_cost, -new_cost) if is_gain else (old_cost, new_cost)
    places = show.places_for([old, new])
    change = "+" * (new > old) + show.money(new - old, places) if new != old else ""
    return Figure(name.format("gain" if is_gain else "cost"), show.money(old, places), show.money(new, places), change)


def _stretches(analysis: Analysis) -> list[Stretch]:
    """Empty where the probability alone does not settle the action."""
    bands = analysis.rule.bands if analysis.rule and analysis.kind != "capacity" else ()
    return [Stretch(band.action, float(band.start), float(band.end - band.start)) for band in bands]
