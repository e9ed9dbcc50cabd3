"""A what-if in words and figures: the form's fields, and each analysis before and after."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from reportgen.engine.analyse import conclude
from reportgen.engine.compare import decided_otherwise
from reportgen.load.changes import Input, Value, apply_changes, inputs, read_changes, typing_mark
from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.finding import Finding
from reportgen.model.settings import COST_KEYS, Capacity
from reportgen.model.study import OUTCOME_NAMES, Study
from reportgen.model.text import clip
from reportgen.model.what_if import Changes
from reportgen.render.formats import Number
from reportgen.render.money import Money
from reportgen.render.wording import Wording
from reportgen.web.chart import Chart, chart
from reportgen.web.result import Result, result_of

_SHOWN_ANALYSES = 12
_GROUPS = {"driver": "Assumptions", "cost": "Amounts", "capacity": "Limits", "budget": "Limits"}
_HELP = {"capacity": "a count, or a share such as 10%", "budget": "the most money to lay out"}


@dataclass(frozen=True)
class Slider:
    low: float
    high: float
    step: float
    value: float


@dataclass(frozen=True)
class Field:
    key: str
    name: str
    short_name: str
    help: str
    given: str  # by the workbook
    typed: str
    unit: str
    slider: Slider | None = None
    complaint: str = ""
    remark: str = ""

    @property
    def is_changed(self) -> bool:
        return self.typed != self.given


@dataclass(frozen=True)
class Figure:
    name: str
    before: str
    after: str
    change: str


@dataclass(frozen=True)
class Effect:
    """On one analysis."""

    title: str
    figures: list[Figure]
    decided_otherwise: str | None
    chart: Chart


@dataclass(frozen=True)
class WhatIf:
    groups: dict[str, list[Field]]
    mark: str
    cases: str  # the word for them
    changes: Changes
    notes: tuple[str, ...]
    findings: list[Finding]  # those that the changes brought, and that stand beside no field
    result: Result | None
    effects: list[Effect]
    not_shown: int


def try_out(study: Study, as_given: Conclusions, typed: Mapping[str, str], templates: Mapping[str, str]) -> WhatIf:
    known, mark = inputs(study), "," if typing_mark(study.settings) == "comma" else "."
    own_words = Wording(study, templates)
    fields = [_field(key, given, typed.get(key), mark, own_words) for key, given in known.items()]
    changes = _changes(fields, known)
    values, complaints = read_changes(study, changes)
    changed = apply_changes(study, changes)
    words, result, effects = Wording(changed, templates), None, []
    if not changed.refused:
        after = conclude(changed, evidence=False) if changed.changes else as_given
        moved = {name for change in changed.changes for name in change.scenarios}
        pairs = sorted(
            zip(as_given.analyses, after.analyses, strict=True),
            key=lambda pair: (pair[1] is not after.lead, pair[1].scenario.name not in moved),
        )
        result = result_of(after.lead, words, len(pairs) > 1)
        effects = [_effect(*pair, words, len(pairs) > 1) for pair in pairs[:_SHOWN_ANALYSES]]

    groups: dict[str, list[Field]] = {}
    now = inputs(changed)
    for field in fields:
        given = known[field.key]
        follows = not field.is_changed and field.key in now and now[field.key].value != given.value
        remark = f"Now {_as_typed(now[field.key].value, given, mark)}, from the assumptions." if follows else ""
        slider = _slider(given, values.get(field.key, given.value))
        shown = replace(field, slider=slider, complaint=complaints.get(field.key, ""), remark=remark)
        groups.setdefault(_group(field.key, given, study), []).append(shown)
    findings = [
        each for each in changed.findings if each not in study.findings and each.message not in complaints.values()
    ]
    not_shown = len(as_given.analyses[_SHOWN_ANALYSES:])
    cases = words.cases[:1].upper() + words.cases[1:]
    return WhatIf(groups, mark, cases, changes, tuple(words.changes), findings, result, effects, not_shown)


def _group(key: str, given: Input, study: Study) -> str:
    if given.kind == "cost" and len(study.scenarios) > 1:
        return study.scenarios[int(key.partition(".")[0])].name
    return _GROUPS[given.kind]


def _field(key: str, given: Input, typed: str | None, mark: str, words: Wording) -> Field:
    own, unit = _as_typed(given.value, given, mark), "%" * given.is_percent
    text = own if typed is None else typed.strip().removesuffix(unit).strip()
    if given.kind in _HELP:
        return Field(key, given.name, given.kind, _HELP[given.kind], own, text, unit)
    if given.kind == "driver":
        return Field(key, given.name, clip(given.name, 24), key, own, text or own, unit)
    s, m, c = map(int, key.split("."))
    study = words.study
    scenario = study.scenarios[s]
    matrix = scenario.matrices[m]
    whose = [scenario.name] * (len(study.scenarios) > 1) + [matrix.name] * (scenario.segment_of is not None)
    name, kind = words.outcomes(scenario.action_names)[c], "benefit" if matrix.given_as_benefits else "cost"
    if len(matrix.actions) == 2:
        short_name, kind = COST_KEYS[c][:2].upper(), f"{OUTCOME_NAMES[c]} {kind}"
    else:
        short_name = clip(matrix.actions[c // 2].name, 24)
    return Field(key, name, " ".join([*whose, short_name]), ", ".join([*whose, kind]), own, text or own, unit)


def _changes(fields: list[Field], known: Mapping[str, Input]) -> Changes:
    changed = [field for field in fields if field.is_changed]

    def of(kind: str) -> dict[str, str]:
        return {field.key: field.typed + field.unit for field in changed if known[field.key].kind == kind}

    name = ", ".join(f"{field.short_name} {field.typed or 'none'}{field.unit}" for field in changed)
    return Changes(of("cost"), of("capacity").get("capacity"), of("budget").get("budget"), of("driver"), name)


def _as_typed(value: Value, given: Input, mark: str) -> str:
    """With the decimal mark that will be expected of the edited text."""
    if value is None:
        return ""
    is_share = isinstance(value, Capacity) and value.is_share
    number = value.amount if isinstance(value, Capacity) else value
    return f"{float(number * 100 if is_share or given.is_percent else number):.15g}".replace(".", mark) + "%" * is_share


def _slider(given: Input, value: Value) -> Slider | None:
    """From nothing to three times the workbook's value. A share stays a share."""
    if not (isinstance(given.value, Fraction) and given.value and isinstance(value, Fraction)):
        return None
    scale = 100 if given.is_percent else 1
    end = float(3 * given.value * scale)
    if given.kind == "driver" and 0 < given.value <= 1:
        end = min(end, scale)
    step = 10.0 ** math.floor(math.log10(abs(end) / 30))
    far = round(round(end / step) * step, 12)
    return Slider(min(far, 0), max(far, 0), step, float(value * scale))


def _effect(before: Analysis, after: Analysis, words: Wording, is_one_of_many: bool) -> Effect:
    moved = decided_otherwise(after, before)
    return Effect(
        title=words.label(after) if is_one_of_many else "",
        figures=list(_figures(before, after, words)),
        decided_otherwise=None if moved is None else words.show.count(len(moved)),
        chart=chart(before, after),
    )


def _figures(before: Analysis, after: Analysis, words: Wording) -> Iterator[Figure]:
    show, money, old, new = words.show, words.money(before), before.decisions, after.decisions
    rules = words.brief_rule(before), words.brief_rule(after)
    if before.threshold is not None and after.threshold is not None and before.kind == after.kind:
        # A raw score's cut-off is not in percentage points.
        move = 0 if after.is_raw_score else 100 * (after.threshold - before.threshold)
        yield Figure("Threshold", *rules, f"{show.signed(move, 1)} points" if move else "")
    else:
        yield Figure("Rule", *rules, "")
    if old is not None and new is not None:
        for name, were, are in zip(after.scenario.action_names, old.per_action, new.per_action, strict=True):
            yield Figure(name, show.count(were), show.count(are), show.signed(are - were, 0) if are != were else "")
        if old.spend is not None and new.spend is not None:
            yield _money("Laid out", old.spend, new.spend, replace(money, kind="cost"))
        yield _money("Expected {}", old.total, new.total, money)
        if before.fair_realised is not None and after.fair_realised is not None:
            whose = f"the {show.count(new.known)} " if new.known < new.cases else "the "
            yield _money(f"{{}} on {whose}known outcomes", before.fair_realised, after.fair_realised, money)
    elif before.value and after.value and after.confusion:
        cases = sum(after.confusion)
        yield _money("Total {}", -before.value.in_use * cases, -after.value.in_use * cases, money)
        each = replace(money, places=show.places_for([before.value.in_use, after.value.in_use]))
        yield _money("Average {}", -before.value.in_use, -after.value.in_use, each)


def _money(name: str, old_cost: Number, new_cost: Number, money: Money) -> Figure:
    old, new = money.sign * old_cost, money.sign * new_cost
    change = "+" * (new > old) + money.total(new - old) if new != old else ""
    return Figure(name.format(money.kind).capitalize(), money.total(old), money.total(new), change)
