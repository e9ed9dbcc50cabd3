"""Refuses, by name, what has no exact method, and says when a setting has nothing to act on."""

from collections.abc import Iterator, Sequence

from reportgen.model.combinations import obstacles
from reportgen.model.place import Place
from reportgen.model.problems import Problems
from reportgen.model.settings import COST_KEYS, is_none, setting_key
from reportgen.model.study import Study
from reportgen.plan.stated import KEPT
from reportgen.sources.limits import MAX_ANALYSES, MAX_DECISIONS, require_within

_MAY_BE_NONE = ("counts_range", "capacity", "budget", "current_cut_off", "population_base_rate")
_OF_ROWS = (
    "id_column",
    "outcome_column",
    "event_value",
    "predicted_column",
    "count_column",
    "outcomes_file",
    "outcomes_range",
)
_OF_SCORES = (
    "probability_column", "probability_scale", "probability_of", "group_columns", "current_cut_off", "spend",
    "current_decision_column", "action_taken_column", "events_column",
)  # fmt: skip


def check_combinations(study: Study, problems: Problems) -> None:
    settings, cases = study.settings, study.cases
    models = len(cases.models) if cases else 0
    unpaired = sum(each.scenario is None for each in study.counts)
    require_within(
        "analyses", len(study.scenarios) * max(models + unpaired, 1) + len(study.counts) - unpaired, MAX_ANALYSES
    )
    repeats = 1 if not cases or cases.scenario_of is not None else len(study.scenarios)
    require_within("decisions (analyses × cases)", repeats * models * len(cases or ()), MAX_DECISIONS)

    given = {setting_key(each.name): each for each in settings.given if each.source != KEPT}

    def place(key: str | None) -> Place | None:
        source = given[key].source if key in given else None
        return source if isinstance(source, Place) else None

    for each in obstacles(study):
        where = place(each.setting) or next((counts.amounts.tp.place for counts in study.counts), None)
        if each.severity == "error":
            key = each.setting or "counts_range"
            problems.ask(each.code, where, each.message, key, ["none"] * (key in _MAY_BE_NONE), each.fix)
        else:
            problems.add(each.severity, each.code, where, each.message, each.fix)
    for keys, lack in _idle(study):
        for key in (key for key in keys if key in given and not is_none(given[key].text)):
            message = f"{given[key].name} is set, but {lack}, so it changes nothing."
            problems.add("warning", "setting_not_applied", place(key), message, "Remove it, or add what it needs.")


def _idle(study: Study) -> Iterator[tuple[Sequence[str], str]]:
    """The settings that would have nothing to act on, and why."""
    settings, cases, scenario = study.settings, study.cases, study.scenarios[0]
    has_rows = any(table.kind == "cases" for table in study.tables)
    has_outcomes = any(use.role == "outcome" for table in study.tables for use in table.uses)
    is_awaiting_outcomes = bool(settings.outcomes_file) and not has_outcomes
    has_two_actions = len(scenario.action_names) == 2
    if not has_rows:
        yield _OF_ROWS, "there are no cases"
    if not cases:
        yield _OF_SCORES, "there are no scored cases"
    elif not has_two_actions:
        yield ["current_cut_off"], "a cut-off cannot choose among three or more actions"
    elif cases.current is not None:
        yield ["current_cut_off"], "the column of today's decisions takes its place"
    if has_rows and not (has_outcomes or is_awaiting_outcomes):
        yield ["event_value", "blank_outcome"], "no column holds outcomes"
    if cases and "prediction" not in settings.probability_of:
        yield ["predicted_column"], "the probabilities decide"
    if scenario.segment_of is None and not settings.scenario_column:
        yield ["segment_column"], "the costs do not differ by segment"
    if settings.capacity is None and settings.budget is None:
        yield ["limited_action"], "there is no capacity or budget"
    if settings.actions:
        yield (
            [*COST_KEYS, "positive_action", "negative_action"],
            "the setting Actions gives the actions and their amounts",
        )
    yield [f"{key}_column" for key in COST_KEYS], "a plan states such a cost as a formula, as in =[@Amount]"
