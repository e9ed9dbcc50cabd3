"""A plan and its files -> a Study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.load import rows
from reportgen.load.amounts import AmountReader
from reportgen.load.cases import read_cases
from reportgen.load.combinations import check_combinations
from reportgen.load.costs import ScenarioReader, stated_costs
from reportgen.load.counts import read_counts, tally
from reportgen.load.groups import group_of_each
from reportgen.load.readings import cost_readings, table_readings
from reportgen.load.scores import predicted_labels
from reportgen.model.finding import by_severity
from reportgen.model.place import Place
from reportgen.model.plan import Plan
from reportgen.model.problems import Problems
from reportgen.model.settings import COUNT_KEYS, Given, Settings, is_none, setting_key
from reportgen.model.study import Cases, Counts, Ints, Scenario, Study, Terms
from reportgen.plan.columns import Columns
from reportgen.plan.files import Files, cases_outline, outcomes_table
from reportgen.plan.values import settle


def load(files: Files, plan: Plan, given: Sequence[Given], problems: Problems) -> Study:
    """`problems` has what is known to be wrong already. Whatever it leaves open in the plan is passed over."""
    settings = replace(_settings(files, plan, given, problems), given=tuple(given))
    columns = _case_columns(files, settings, problems)
    costs = [text for _, texts in stated_costs(settings) for text in texts]
    amounts = AmountReader(files.costs, settings, problems, costs, columns)
    scenarios = ScenarioReader(amounts, settings, problems).scenarios()
    if not costs and not problems.errors:
        missing = "fn_cost" if settings.fp_cost else "fp_cost"
        problems.ask("no_costs", None, "The plan does not say what the two kinds of error cost.", missing, [])
    counted = [text for key in COUNT_KEYS for text in getattr(settings, key)]
    counts = read_counts(
        AmountReader(files.costs, settings, problems, counted, are_counts=True), scenarios, settings, problems
    )
    tables, cases = list(cost_readings(settings, amounts.labels)), None
    if columns:
        found = outcomes_table(files, settings, problems)
        apart = Columns(found, settings, problems) if found else None
        cases = _cases(files, columns, apart, amounts, scenarios)
        if not cases.models:
            counts, cases = counts + _tallied(columns, cases), None
        tables += [*table_readings(columns, "cases"), *(table_readings(apart, "outcomes") if apart else ())]
    terms = Terms(settings.event, settings.case_name or "case", settings.currency)
    study = Study(tuple(scenarios), cases, tuple(counts), settings, terms, tuple(tables), plan=plan)
    if not problems.errors:
        check_combinations(study, problems)
    return replace(study, findings=tuple(by_severity(problems.findings)))


def _settings(files: Files, plan: Plan, given: Sequence[Given], problems: Problems) -> Settings:
    places: Mapping[str, Place] = {
        setting_key(each.name) or "": each.source for each in given if isinstance(each.source, Place)
    }
    return settle(plan.values, places, problems, AmountReader(files.costs, Settings(), problems).setting)


def _case_columns(files: Files, settings: Settings, problems: Problems) -> Columns | None:
    """Without the rows that are repeated whole, where the plan counts those once."""
    if not (outline := cases_outline(files.main, settings, problems)):
        return None
    if not (table := files.table(files.main, outline)):
        message = f"There are no rows under the headings of {'; '.join(settings.cases_range)}."
        problems.ask("no_cases", None, message, "cases_range", ["none"], "Or name the range that holds the cases.")
        return None
    columns = Columns(table, settings, problems)
    for name in settings.ignore_columns:
        if not table.named(name):
            problems.add("note", "setting_not_applied", None, f'Ignore columns names "{name}", which is no column.')
    ids = columns.chosen("id_column", "id")
    repeats = rows.repeated_whole(columns, ids, table.part_of if settings.scenario_by_range else None)
    if len(repeats) and not settings.repeated_rows:
        rows.ask_about_repeats(columns, repeats)
    elif len(repeats) and settings.repeated_rows == "once":
        return Columns(table.without(repeats), settings, problems)
    return columns


def _cases(
    files: Files, columns: Columns, apart: Columns | None, amounts: AmountReader, scenarios: Sequence[Scenario]
) -> Cases:
    actions = scenarios[0].action_names if scenarios else ()
    cases = read_cases(columns, apart, amounts, actions, _scenario_of(columns, scenarios))
    figures = (index for index, role in columns.roles.items() if role.startswith(("probability", "score", "cases in")))
    if (column := next(figures, None)) is not None:
        rows.check_ends(columns, files.main, column)
    if cases.models and cases.counts is None:
        rows.check_last_row(columns, cases.models[0])
    return cases


def _scenario_of(columns: Columns, scenarios: Sequence[Scenario]) -> Ints | None:
    if columns.settings.scenario_by_range and scenarios:
        if len(scenarios) != len(columns.table.parts):
            message = f"There are {len(columns.table.parts)} ranges of cases, but {len(scenarios)} scenarios."
            columns.problems.ask("bad_setting", None, message, "scenario_by_range", ["no"])
        return np.minimum(columns.table.part_of, len(scenarios) - 1)
    if (index := columns.chosen("scenario_column")) is None or not scenarios:
        return None
    return group_of_each(columns, index, [scenario.name for scenario in scenarios], "scenario")


def _tallied(columns: Columns, cases: Cases) -> list[Counts]:
    """Rows without a probability are of use only as predicted and actual labels."""
    labels = predicted_labels(columns) if is_none(columns.settings.probability_column or "none") else None
    if labels is not None and (cases.outcomes >= 0).any():
        return [tally(columns.table.columns[labels[0]], labels[1], cases.outcomes, cases.counts)]
    if not columns.problems.errors:
        free = [index for index in columns.table.headings if index not in columns.roles]
        if labels is None:
            message = f"Which column of {columns.table.place} holds the probability?"
            columns.ask("probability_unclear", message, "probability_column", free)
        else:
            message = "Predicted labels can be valued only beside what really happened. Which column says that?"
            columns.ask("outcome_unclear", message, "outcome_column", free)
    return []
