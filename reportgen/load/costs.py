"""The scenarios: their matrices, and the segment of each case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.load.amounts import AmountReader
from reportgen.load.drivers import Drivers
from reportgen.load.groups import group_of_each
from reportgen.model.problems import Problems, listing, quote
from reportgen.model.settings import COST_KEYS, SPECS, Amounts, Settings
from reportgen.model.study import ACTION_NAMES, Amount, Cost, Ints, Matrix, Scenario
from reportgen.sources.limits import MAX_ACTIONS, require_within

ONLY_SCENARIO = "Base"


def stated_costs(settings: Settings) -> list[tuple[str, Amounts]]:
    """In the order of Matrix.costs, each with its setting. Correct decisions cost 0 unless they are stated."""
    if settings.actions:
        return [("actions", amounts) for pair in settings.actions.values() for amounts in pair]
    if not (settings.fp_cost and settings.fn_cost):
        return []
    return [(key, getattr(settings, key) or ("=0",)) for key in COST_KEYS]


def one_for_each(lists: Mapping[str, Sequence[str]], size: int, problems: Problems) -> bool:
    """Whether each list has a single item, which serves all, or one for each."""
    for key, items in lists.items():
        if len(items) not in (0, 1, size):
            message = f"The setting {SPECS[key].name} has {len(items)} items, but those beside it have {size}."
            problems.ask("bad_setting", None, message, key, [], "Give one item, or one for each.")
            return False
    return True


def item(items: Sequence[str], turn: int) -> str:
    return items[turn if len(items) > 1 else 0] if items else ""


class ScenarioReader:
    def __init__(self, amounts: AmountReader, settings: Settings, problems: Problems) -> None:
        self._amounts, self._settings, self._problems = amounts, settings, problems
        self._stated = stated_costs(settings)
        self._sign = -1 if settings.amounts == "benefits" else 1
        positive, negative = ACTION_NAMES
        self._actions = tuple(
            settings.actions or (settings.positive_action or positive, settings.negative_action or negative)
        )

    def scenarios(self) -> list[Scenario]:
        """Nothing where a cost has a problem."""
        settings, errors = self._settings, self._problems.errors
        require_within("actions", len(self._actions), MAX_ACTIONS)
        names = {"scenario_names": settings.scenario_names, "segment_names": settings.segment_names}
        lists = [*self._stated, ("spend", settings.spend), *names.items()]
        size = max(len(items) for _, items in lists)
        if not self._stated or not all(one_for_each({key: items}, size, self._problems) for key, items in lists):
            return []
        if len({name.casefold() for name in self._actions}) < len(self._actions):
            message = f"Two of the actions have one name: {listing([quote(name) for name in self._actions])}."
            self._problems.ask("bad_setting", None, message, "positive_action", [], "Give them different names.")
        turns = defaultdict(list)
        for turn in range(size):
            is_unnamed = size > 1 and not settings.scenario_names and not settings.segment_names
            turns[f"Set {turn + 1}" if is_unnamed else item(settings.scenario_names, turn) or ONLY_SCENARIO].append(
                turn
            )
        lead = settings.lead_scenario or next(iter(turns))
        if lead.casefold() not in map(str.casefold, turns):
            message = f"The setting Lead scenario is {quote(lead)}, which is no scenario of these costs."
            self._problems.ask("bad_setting", None, message, "lead_scenario", list(turns))
        scenarios = [self._scenario(name, own, lead) for name, own in turns.items()]
        return [] if self._problems.errors > errors or None in scenarios else list(filter(None, scenarios))

    def _scenario(self, name: str, turns: Sequence[int], lead: str) -> Scenario | None:
        settings, read = self._settings, self._amounts.read
        texts = [[item(amounts, turn) for _, amounts in self._stated] for turn in turns]
        keys = [key for key, _ in self._stated]
        costs = [[read(text, key, self._sign) for text, key in zip(own, keys, strict=True)] for own in texts]
        spend = read(item(settings.spend, turns[0]), "spend") if settings.spend else None
        if any(None in own for own in costs):
            return None
        segments = [item(settings.segment_names, turn) for turn in turns]
        matrices = tuple(
            self._matrix(list(filter(None, own)), segment or item(settings.scenario_names, turns[0]))
            for own, segment in zip(costs, segments, strict=True)
        )
        segment_of, is_lead = self._segment_of(name, segments, matrices), name.casefold() == lead.casefold()
        scenario = Scenario(name, matrices, segment_of, spend, self._limited_action(), is_lead=is_lead)
        return Drivers(self._amounts, scenario, texts, item(settings.spend, turns[0])).scenario({})

    def _matrix(self, costs: Sequence[Cost], name: str) -> Matrix:
        return replace(Matrix.of(costs, self._actions, name), given_as_benefits=self._sign < 0)

    def _segment_of(self, name: str, segments: Sequence[str], matrices: Sequence[Matrix]) -> Ints | None:
        cases = self._amounts.cases
        if not any(segments):
            if len(segments) > 1:
                message = f"Several sets of costs are called {quote(name)}."
                self._problems.ask("bad_setting", None, message, "scenario_names", [], "Give each its own name.")
            return None
        if (
            len(
                {tuple(cost.stated if not isinstance(cost, Amount) else "" for cost in each.costs) for each in matrices}
            )
            > 1
        ):
            message = "The segments do not all have the same costs by case."
            fix = "State each such cost as one formula for all segments, with IF or a lookup."
            self._problems.ask("unsupported", None, message, "fn_cost", [], fix)
        if cases is None or (column := cases.chosen("segment_column")) is None:
            if not self._problems.errors:
                message = f"The costs differ by segment ({listing(segments)}). Which column of the cases says which?"
                choices = list(map(cases.table.name_of, cases.table.headings)) if cases else []
                self._problems.ask("segment_unclear", None, message, "segment_column", choices)
            return None
        return group_of_each(cases, column, segments, "segment").astype(np.int32)

    def _limited_action(self) -> int:
        settings, names = self._settings, [name.casefold() for name in self._actions]
        if settings.limited_action and settings.limited_action.casefold() in names:
            return names.index(settings.limited_action.casefold())
        is_limited = settings.capacity is not None or settings.budget is not None
        if settings.limited_action or (is_limited and len(names) > 2):
            what = "capacity" if settings.capacity else "budget"
            message = (
                f"Which of the actions does the {what} limit: {listing([quote(name) for name in self._actions], 'or')}?"
            )
            self._problems.ask("limited_action_unclear", None, message, "limited_action", self._actions)
        return 0
