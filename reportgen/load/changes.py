"""A what-if: the same study with other costs or another capacity, and a record of what was changed."""

from dataclasses import replace
from fractions import Fraction

from babel.numbers import get_decimal_symbol

from reportgen.load.combinations import check_combinations
from reportgen.model.problems import Problems, quote
from reportgen.model.settings import SPECS, Capacity, Given, Settings
from reportgen.model.study import OUTCOME_NAMES, Amount, Change, Cost, Matrix, Study
from reportgen.model.what_if import Changes
from reportgen.plan.values import BadValue, parse_setting
from reportgen.propose.tables.amounts import LARGEST_AMOUNT
from reportgen.sources.numbers import parse_typed


def changeable(study: Study) -> dict[str, tuple[str, Fraction]]:
    """Each cost that can be changed, by its key in Changes: its name, and its value as the workbook signs it."""
    found = {}
    for s, scenario in enumerate(study.scenarios):
        for m, matrix in enumerate(scenario.matrices):
            whose = [scenario.name] * (len(study.scenarios) > 1) + [matrix.name] * (scenario.segment_of is not None)
            for c, cost in enumerate(matrix.costs):
                if isinstance(cost, Amount):
                    found[f"{s}.{m}.{c}"] = ", ".join([*whose, _name(matrix, c)]), cost.value * _sign(matrix)
    return found


def _sign(matrix: Matrix) -> int:
    return -1 if matrix.given_as_benefits else 1


def _name(matrix: Matrix, index: int) -> str:
    outcome = f"{matrix.actions[index // 2].name}, {'no event' if index % 2 else 'event happens'}"
    kind = "benefit" if matrix.given_as_benefits else "cost"
    return f"{outcome} ({OUTCOME_NAMES[index]} {kind})" if len(matrix.actions) == 2 else f"{outcome} ({kind})"


def typing_mark(settings: Settings) -> str:
    """The decimal mark of a typed change. It follows the locale, so that "1.500" means what the report means by it."""
    return settings.decimal_mark or ("comma" if get_decimal_symbol(settings.locale or "en") == "," else "point")


def _amount(text: str, mark: str) -> Fraction:
    if not (typed := parse_typed(text)) or (value := typed.value(mark)) is None:
        raise BadValue("a number")
    if typed.is_percent or abs(value) >= LARGEST_AMOUNT:
        raise BadValue("an amount of money")
    return Fraction(value)


def apply_changes(study: Study, changes: Changes) -> Study:
    if study.refused or changes == Changes():
        return study
    problems, known, made = Problems(), changeable(study), []
    values: dict[str, Fraction] = {}
    for key, text in changes.costs.items():
        name, old = known.get(key, (key, None))
        try:
            if old is None:
                raise BadValue("for one of the workbook's costs")
            value = _amount(text, typing_mark(study.settings))
        except BadValue as wanted:
            problems.error("bad_change", None, f"{name} is {quote(text)}, which must be {wanted}.", "Correct it.")
            continue
        if float(value) != float(old):
            values[key] = value
            made.append(Change(name, old, value))

    def changed(matrix: Matrix, prefix: str) -> Matrix:
        costs: list[Cost] = [
            Amount(values[key] * _sign(matrix), label=cost.label, changed_from=cost.value)
            if (key := f"{prefix}.{c}") in values and isinstance(cost, Amount)
            else cost
            for c, cost in enumerate(matrix.costs)
        ]
        return replace(matrix, actions=Matrix.of(costs, [action.name for action in matrix.actions]).actions)

    scenarios = tuple(
        replace(scenario, matrices=tuple(changed(matrix, f"{s}.{m}") for m, matrix in enumerate(scenario.matrices)))
        for s, scenario in enumerate(study.scenarios)
    )
    study = _with_capacity(replace(study, scenarios=scenarios, changes=tuple(made)), changes.capacity, problems)
    check_combinations(study, problems)
    return replace(study, findings=tuple(dict.fromkeys(problems.findings + study.findings)))


def _with_capacity(study: Study, text: str | None, problems: Problems) -> Study:
    if text is None:
        return study
    try:
        capacity = parse_setting(SPECS["capacity"], text) if text.strip() else None
    except BadValue as wanted:
        problems.error("bad_change", None, f"The capacity is {quote(text)}, which must be {wanted}.", "Correct it.")
        return study
    if capacity == study.settings.capacity:
        return study
    assert capacity is None or isinstance(capacity, Capacity)
    name = SPECS["capacity"].name
    given = (*(each for each in study.settings.given if each.name != name), Given(name, text or "none", "what-if"))
    changes = (*study.changes, Change(name, study.settings.capacity, capacity))
    return replace(study, settings=replace(study.settings, capacity=capacity, given=given), changes=changes)
