"""A what-if: the same study with other costs or another capacity, and a record of what was changed."""

from dataclasses import replace
from fractions import Fraction

from reportgen.model.job import Changes
from reportgen.model.settings import SPECS, Capacity, Given
from reportgen.model.study import OUTCOME_NAMES, Amount, Cost, Matrix, Study
from reportgen.reader.combinations import check_combinations
from reportgen.reader.problems import Problems, quote
from reportgen.reader.settings import BadValue, parse_setting
from reportgen.reader.tables.amounts import LARGEST_AMOUNT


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


def apply_changes(study: Study, changes: Changes) -> Study:
    if study.refused or changes == Changes():
        return study
    problems, known, notes = Problems(), changeable(study), []
    values: dict[str, Fraction] = {}
    for key, text in changes.costs.items():
        name, old = known.get(key, (key, None))
        try:
            value = parse_setting(SPECS["claimed_ev"], text, study.settings.decimal_mark or "point")
            if old is None or not isinstance(value, Fraction) or abs(value) >= LARGEST_AMOUNT or "%" in text:
                raise BadValue("an amount, for one of the workbook's costs")
        except BadValue as wanted:
            problems.error("bad_change", None, f"{name} is {quote(text)}, which must be {wanted}.", "Correct it.")
            continue
        if float(value) != float(old):
            values[key] = value
            notes.append(f"{name}: {float(value):,.15g} instead of {float(old):,.15g}")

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
    study = _with_capacity(replace(study, scenarios=scenarios, changes=tuple(notes)), changes.capacity, problems)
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
    name = SPECS["capacity"].name
    old = next((each.text for each in study.settings.given if each.name == name), "no limit")
    given = (*(each for each in study.settings.given if each.name != name), Given(name, text or "none", "what-if"))
    settings = replace(study.settings, capacity=capacity if isinstance(capacity, Capacity) else None, given=given)
    return replace(
        study, settings=settings, changes=(*study.changes, f"Capacity: {text or 'no limit'} instead of {old}")
    )
