"""Workbook bytes -> Study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from reportgen.load.combinations import check_combinations
from reportgen.model.finding import Refused, by_severity
from reportgen.model.problems import Problems
from reportgen.model.settings import SettingValue
from reportgen.model.study import Cases, Ints, Scenario, Scores, Study
from reportgen.plan.values import settle
from reportgen.propose.cases import outcomes
from reportgen.propose.cases.costs import column_named_in, cost_columns, hint_at_columns
from reportgen.propose.cases.groups import names_in_columns
from reportgen.propose.cases.ids import check_repeats, read_ids
from reportgen.propose.cases.probabilities import ProbabilityReader
from reportgen.propose.cases.table import CaseTable, find_cases
from reportgen.propose.context import Context
from reportgen.propose.scenarios import arrange
from reportgen.propose.setting_sources import from_caller, from_labelled_cells, from_settings_tables
from reportgen.propose.stated_limits import stated_limits
from reportgen.propose.tables.costs import FN, CostReader
from reportgen.propose.tables.counts import read_counts
from reportgen.propose.tables.find import find_tables
from reportgen.propose.tables.select import select
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.terms import find_terms
from reportgen.propose.unread import note_unread
from reportgen.propose.vocabulary import Vocabulary, normalise
from reportgen.sources.formats.load import load_sheets
from reportgen.sources.sheet import Sheet


def read(data: bytes, settings: Mapping[str, SettingValue] | None = None) -> Study:
    """Never raises for a bad workbook: the study's findings say what is wrong."""
    try:
        return _read_sheets(load_sheets(data), settings or {})
    except Refused as refusal:
        return Study(findings=refusal.findings)


def _read_sheets(sheets: list[Sheet], given: Mapping[str, SettingValue]) -> Study:
    problems = Problems()
    stated = [*from_caller(given, problems)]
    stated += from_settings_tables(sheets, Vocabulary(), problems)
    settings = settle(stated, problems)
    context = Context(sheets, problems, settings, Vocabulary(settings.words))
    table = find_cases(context)
    # Settings among other cells are looked for only now, when a heading of the cases cannot be taken for one.
    stated += from_labelled_cells(sheets, problems)
    if table and all(each.key != "capacity" for each in stated):
        stated += stated_limits(table)
    context.settings = settle(stated, problems)

    study = _read_tables(table, context)
    if not problems.errors:
        check_combinations(study, problems)
        note_unread(study, context)
    return replace(study, tables=tuple(context.tables), findings=tuple(by_severity(problems.findings)))


def _read_tables(table: CaseTable | None, context: Context) -> Study:
    settings = context.settings
    scored = [table.heading(index) for index in table.scored] if table else []
    outcome_columns = outcomes.candidates(table, [*scored, settings.event or ""]) if table else []
    outcome_headings = [table.heading(index) for index in outcome_columns] if table else []

    def is_segment(name: str) -> bool:
        return bool(table and any(normalise(name) in each for each in names_in_columns(table).values()))

    tables = list(find_tables(context, [*scored, *outcome_headings, settings.event or ""]))
    costs, counts = select(tables, context, is_segment)
    sides = Sides(context, scored, outcome_headings)
    scenarios, scenario_of = _scenarios(costs, table, sides, context)
    counted = read_counts(counts, [scenario.name for scenario in scenarios], sides, context)
    cases, own_headings = None, list[str]()
    if table:
        miss_label = next((entry.label for series in costs for entry in series.marks if entry.slot == FN), "")
        reader = ProbabilityReader(table, sides.event, outcome_headings, miss_label)
        models = tuple(reader.models())
        own_headings = [heading for heading, sign in reader.witnesses if sign > 0 and heading in scored]
        if sides.event:
            outcome_columns = outcomes.candidates(table, [*scored, sides.event])
        cases = _cases(table, models, outcomes.read_outcomes(table, outcome_columns, reader.witnesses), scenario_of)
        outcomes.check_reversals(table, models, cases.outcomes)
        context.tables.append(table.reading())
    by_case = [table.columns[index] for index in sorted(table.priced)] if table else []
    terms = find_terms(costs, by_case, sides.event, own_headings, context)
    return Study(tuple(scenarios), cases, tuple(counted), settings, terms)


def _cases(table: CaseTable, models: tuple[Scores, ...], known: Ints, scenario_of: Ints | None) -> Cases:
    if (ids := read_ids(table)) is not None:
        check_repeats(table, ids, scenario_of)
    source_rows = table.header.sheet.rows[table.body.rows]
    return Cases(models, known, source_rows, ids, tuple(table.columns.values()), scenario_of)


def _scenarios(
    costs: Sequence[Series], table: CaseTable | None, sides: Sides, context: Context
) -> tuple[list[Scenario], Ints | None]:
    by_case = cost_columns(table) if table else {}
    reader = CostReader(context, sides, by_case, partial(column_named_in, table) if table else lambda *_: None)
    matrices = reader.matrices(costs) if costs or not by_case else [reader.from_columns_alone()]
    if not matrices and not any(finding.code == "conflicting_costs" for finding in context.problems.findings):
        where = f"in {context.settings.costs_range}" if context.settings.costs_range else "on any sheet"
        fix = (
            'Add a table with the headings "Outcome" and "Cost" and rows for "False positive" and "False negative", '
            'or label a grid\'s axes "Actual" and "Predicted". "reportgen new" writes an example.'
        ) + (hint_at_columns(table) if table else "")
        context.problems.error("no_costs", None, f"No costs or benefits were found {where}.", fix)
    if not matrices or None in matrices:
        return [], None
    return arrange([series.keys for series in costs] or [()], list(filter(None, matrices)), table, context)
