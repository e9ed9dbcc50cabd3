"""A what-if: the same study with other drivers, costs or limits, and a record of what was changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Literal

from babel.numbers import get_decimal_symbol

from reportgen.load.combinations import check_combinations
from reportgen.model.problems import Problems, quote
from reportgen.model.settings import SPECS, Capacity, Given, Settings
from reportgen.model.study import OUTCOME_NAMES, Amount, Driver, Matrix, Scenario, Study
from reportgen.model.what_if import Change, Changes
from reportgen.plan.values import LARGEST_AMOUNT, BadValue, parse_setting
from reportgen.sources.numbers import parse_typed
from reportgen.sources.sheet import is_percent_format

Value = Fraction | Capacity | None
_NO_LIMIT = ("", "none", "no limit")


@dataclass(frozen=True)
class Input:
    """Something that a what-if can change. A cost has the workbook's sign."""

    kind: Literal["cost", "driver", "capacity", "budget"]
    name: str
    value: Value
    is_percent: bool = False


def inputs(study: Study) -> dict[str, Input]:
    """By their keys in Changes, where a limit's key is its kind."""
    found = {
        driver.place.address: Input(
            "driver", driver.label or driver.place.address, driver.value, is_percent_format(driver.number_format)
        )
        for scenario in study.scenarios
        for driver in scenario.drivers
    }
    for s, scenario in enumerate(study.scenarios):
        for m, matrix in enumerate(scenario.matrices):
            whose = [scenario.name] * (len(study.scenarios) > 1) + [matrix.name] * (scenario.segment_of is not None)
            for c, cost in enumerate(matrix.costs):
                if isinstance(cost, Amount):
                    name = ", ".join([*whose, _cost_name(matrix, c)])
                    found[f"{s}.{m}.{c}"] = Input("cost", name, cost.value * _sign(matrix))
    if study.cases and not study.counts:
        found["capacity"] = Input("capacity", SPECS["capacity"].name, study.settings.capacity)
        if all(scenario.spend is not None for scenario in study.scenarios):
            found["budget"] = Input("budget", SPECS["budget"].name, study.settings.budget)
    return found


def typing_mark(settings: Settings) -> str:
    """The decimal mark of a typed change. It follows the locale, so that "1.500" means what the report means by it."""
    return settings.decimal_mark or ("comma" if get_decimal_symbol(settings.locale or "en") == "," else "point")


def read_changes(study: Study, changes: Changes) -> tuple[dict[str, Value], dict[str, str]]:
    """By key: the values that could be read, and what is wrong with the others."""
    known, mark = inputs(study), typing_mark(study.settings)
    values, complaints = {}, {}
    for key, text in changes.typed.items():
        if key not in known:
            complaints[key] = f"The workbook has no input {quote(key)} to change."
            continue
        try:
            values[key] = _value(known[key], text, mark)
        except BadValue as wanted:
            complaints[key] = f"{known[key].name} is {quote(text)}, which must be {wanted}."
    return values, complaints


def apply_changes(study: Study, changes: Changes) -> Study:
    if study.refused or changes == Changes():
        return study
    problems = Problems()
    values, complaints = read_changes(study, changes)
    for complaint in complaints.values():
        problems.error("bad_change", None, complaint, "Correct it.")
    # The analyst's claims are about the workbook's own inputs.
    unclaimed = replace(study.settings, claimed_threshold=None, claimed_expected_cost=None, claimed_ev=None)
    changed = replace(study, settings=unclaimed)
    # Drivers go first, so that a typed cost takes the place of whatever they give.
    for key, given in inputs(study).items():
        if key not in values:
            continue
        value = values[key]
        if given.kind in ("capacity", "budget"):
            changed = _with_limit(changed, given, value, changes.typed[key])
        elif given.kind == "driver" and isinstance(value, Fraction):
            changed = _with_driver(changed, key, given, value, problems)
        elif isinstance(value, Fraction):
            changed = _with_cost(changed, key, given, value)
    changed = _led_by_a_changed_scenario(changed)
    check_combinations(changed, problems)
    return replace(changed, findings=tuple(dict.fromkeys(problems.findings + study.findings)))


def _led_by_a_changed_scenario(study: Study) -> Study:
    """Page one is about the lead scenario, and must show the change."""
    moved = {name for change in study.changes for name in change.scenarios}
    candidates = [scenario for scenario in study.scenarios if scenario.name in moved]
    if not candidates or any(scenario.is_lead for scenario in candidates):
        return study
    return replace(study, scenarios=tuple(replace(each, is_lead=each is candidates[0]) for each in study.scenarios))


def _sign(matrix: Matrix) -> int:
    return -1 if matrix.given_as_benefits else 1


def _cost_name(matrix: Matrix, index: int) -> str:
    outcome = f"{matrix.actions[index // 2].name}, {'no event' if index % 2 else 'event happens'}"
    kind = "benefit" if matrix.given_as_benefits else "cost"
    return f"{outcome} ({OUTCOME_NAMES[index]} {kind})" if len(matrix.actions) == 2 else f"{outcome} ({kind})"


def _value(given: Input, text: str, mark: str) -> Value:
    if given.kind in ("capacity", "budget") and text.strip().casefold() in _NO_LIMIT:
        return None
    if not (typed := parse_typed(text)) or (number := typed.value(mark)) is None:
        raise BadValue("a number")
    if abs(number) >= LARGEST_AMOUNT:
        raise BadValue("a smaller number")
    if typed.is_percent and given.kind in ("cost", "budget"):
        raise BadValue("an amount of money")
    if given.kind in ("cost", "driver"):
        return Fraction(number)
    limit = parse_setting(SPECS[given.kind], text, mark)
    assert isinstance(limit, Fraction | Capacity)
    return limit


def _with_limit(study: Study, given: Input, limit: Value, text: str) -> Study:
    if limit == given.value:
        return study
    others = (each for each in study.settings.given if each.name != given.name)
    settings = replace(study.settings, given=(*others, Given(given.name, text or "none", "what-if")))
    settings = replace(settings, **{given.kind: limit})  # type: ignore[arg-type]
    return replace(
        study, settings=settings, changes=(*study.changes, Change(given.name, given.value, limit, given.kind))
    )


def _with_driver(study: Study, key: str, given: Input, value: Fraction, problems: Problems) -> Study:
    if _is_same(value, given.value):
        return study
    scenarios, moved = list(study.scenarios), []
    for index, driver in _drivers_at(study, key):
        if not (scenario := driver.scenario_at(float(value))):
            message = f"With that value for {quote(given.name)}, a cost's formula gives an error."
            problems.error("bad_change", driver.place, message, "Try another value.")
            return study
        scenarios[index] = scenario
        moved.append(scenario.name)
    change = Change(given.name, given.value, value, "driver", tuple(moved), given.is_percent)
    return replace(study, scenarios=tuple(scenarios), changes=(*study.changes, change))


def _drivers_at(study: Study, key: str) -> Iterator[tuple[int, Driver]]:
    for index, scenario in enumerate(study.scenarios):
        yield from ((index, driver) for driver in scenario.drivers if driver.place.address == key)


def _with_cost(study: Study, key: str, given: Input, value: Fraction) -> Study:
    s, m, c = map(int, key.split("."))
    scenario = study.scenarios[s]
    old = scenario.matrices[m].costs[c]
    assert isinstance(old, Amount)
    first = old.value if old.changed_from is None else old.changed_from  # A driver may have moved it already.
    new = Amount(value * _sign(scenario.matrices[m]), label=old.label, changed_from=first)
    if _is_same(new.value, old.value):
        return study
    scenarios = (*study.scenarios[:s], _pinning(scenario, m, c, new), *study.scenarios[s + 1 :])
    change = Change(given.name, given.value, value, "cost", (scenario.name,))
    return replace(study, scenarios=scenarios, changes=(*study.changes, change))


def _pinning(scenario: Scenario, m: int, c: int, cost: Amount) -> Scenario:
    """A typed cost no longer follows its drivers, and their break-evens must know that."""

    def scenario_at(driver: Driver, value: float) -> Scenario | None:
        moved = driver.scenario_at(value)
        return moved and _pinning(moved, m, c, cost)

    matrices, costs = list(scenario.matrices), list(scenario.matrices[m].costs)
    costs[c] = cost
    matrices[m] = replace(matrices[m], actions=Matrix.of(costs, scenario.action_names).actions)
    drivers = tuple(replace(each, scenario_at=partial(scenario_at, each)) for each in scenario.drivers)
    return replace(scenario, matrices=tuple(matrices), drivers=drivers)


def _is_same(typed: Fraction, value: Value) -> bool:
    """A third can only be typed as a decimal."""
    return isinstance(value, Fraction) and float(typed) == float(value)
