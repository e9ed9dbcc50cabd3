"""Refuses, by name, what has no exact method, and says when a setting has nothing to act on."""

from reportgen.model.place import Place
from reportgen.model.problems import Problems
from reportgen.model.settings import SPECS
from reportgen.model.study import Study
from reportgen.sources.limits import MAX_ANALYSES, MAX_DECISIONS, require_within


def check_combinations(study: Study, problems: Problems) -> None:
    settings, cases = study.settings, study.cases
    models = len(cases.models) if cases else 0
    unpaired = sum(each.scenario is None for each in study.counts)
    require_within(
        "analyses", len(study.scenarios) * max(models + unpaired, 1) + len(study.counts) - unpaired, MAX_ANALYSES
    )
    repeats = 1 if not cases or cases.scenario_of is not None else len(study.scenarios)
    require_within("decisions (analyses × cases)", repeats * models * len(cases or ()), MAX_DECISIONS)

    def place(key: str) -> Place | None:
        sources = (each.source for each in settings.given if each.name == SPECS[key].name)
        return next((source for source in sources if isinstance(source, Place)), None)

    def refuse(what: str, fix: str, where: Place | None) -> None:
        problems.error("unsupported", where, f"{what} cannot be combined: there is no exact method for that here.", fix)

    many_actions = any(len(scenario.action_names) > 2 for scenario in study.scenarios)
    if settings.capacity and many_actions:
        refuse("A capacity and three or more actions", "Remove the capacity, or keep two actions.", place("capacity"))
    if study.counts:
        where = study.counts[0].amounts.tp.place
        fix = 'Remove the counts, or set "Counts range" to none.'
        if many_actions:
            refuse("Confusion counts and three or more actions", fix, where)
        elif any(not scenario.fixed for scenario in study.scenarios):
            refuse("Confusion counts and costs by case or segment", fix, where)
        elif settings.capacity:
            refuse("Confusion counts and a capacity", "Remove the capacity, or give scored cases alone.", where)
    elif settings.capacity and not cases:
        message = "A capacity is set, but there are no cases to rank, so it was not applied."
        problems.add("warning", "setting_not_applied", place("capacity"), message, "Add the scored cases.")
    if settings.training_base_rate and not settings.population_base_rate:
        message = "A training base rate is set without a population base rate, so the probabilities were not corrected."
        problems.add("warning", "setting_not_applied", place("training_base_rate"), message, "Set both, or neither.")
    if settings.population_base_rate and not settings.training_base_rate and cases:
        message = "A population base rate is set without a training base rate, so the probabilities were not corrected."
        problems.add("warning", "setting_not_applied", place("population_base_rate"), message, "Set both, or neither.")
