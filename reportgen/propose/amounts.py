"""The costs and the counts, from the small tables or as they were last time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.model.place import Place
from reportgen.model.settings import COST_KEYS, COUNT_KEYS, is_none
from reportgen.model.text import normalise
from reportgen.plan.labels import Labels
from reportgen.plan.pins import cells_of
from reportgen.plan.stated import Stated
from reportgen.plan.values import as_list
from reportgen.propose.carry import LastPlan, costs_to_keep
from reportgen.propose.cases.groups import names_in_columns
from reportgen.propose.cases.roles import Roles
from reportgen.propose.context import Context, Values
from reportgen.propose.no_costs import ask_for_costs
from reportgen.propose.scenarios import scenario_values
from reportgen.propose.tables import select
from reportgen.propose.tables.by_case import money_columns
from reportgen.propose.tables.costs import CostProposer
from reportgen.propose.tables.counts import from_rates, is_by_cut_off, propose_counts
from reportgen.propose.tables.entry import Key, Table
from reportgen.propose.tables.find import find_tables, find_unlikely_tables
from reportgen.propose.tables.matrices import Draft
from reportgen.propose.tables.naming import name_costs, name_counts
from reportgen.propose.tables.plain import FN
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.tables.terms import worth_of
from reportgen.propose.unread import ask_about_squares
from reportgen.propose.working import claim_sweeps, rests_on


@dataclass
class Amounts:
    """`tabs` are the sheets of the cases, where there are several that may each have their own costs."""

    roles: Roles | None
    tabs: Sequence[str]
    last: LastPlan
    context: Context
    drafts: list[Draft] = field(default_factory=list)
    is_by_tab: bool = False

    def __post_init__(self) -> None:
        roles, context = self.roles, self.context
        self._cases = roles.sample if roles else None
        self._scored = roles.scored if roles else []
        headings, outcomes, forecast = (
            (roles.headings, roles.outcome_headings, roles.forecast_by_scores) if roles else ([], [], [])
        )
        values = roles.outcome_values if roles else []
        named = [context.settings.event or "", *headings]
        self._witnesses = [
            *((text, 1) for text in named if text),
            *forecast,
            *((text, 1) for text in outcomes if not values),
        ]
        self._subjects = [*self._witnesses, *((value, 0) for value in values)]
        self._trial = context.aside()
        self.sides = Sides(self._trial, headings, outcomes, forecast)
        self._made_from = roles.places_of_evidence if roles else []
        claim_sweeps(context.costs, self._made_from)
        self._found = select.current_series(find_tables(context, self._subjects), self._made_from, self._trial)
        self._counts = select.stated_counts(self._found, context)
        self._costs: list[Series] = []

    @property
    def miss_label(self) -> str:
        terms = [term for draft in self.drafts[:1] if not draft.layout.actions for term in draft.terms.get(FN, ())]
        return terms[0].entry.label if terms and terms[0].entry and terms[0].entry.slot == FN else ""

    def _slots(self) -> dict[Place, int]:
        """The position of each cell that is stated or proposed as one of four costs."""
        values = self.context.values
        return {place: position for position, key in enumerate(COST_KEYS) for place in cells_of(values.get(key, ""))}

    def propose_costs(self) -> None:
        context, trial = self.context, self._trial
        is_stated = context.is_stated("actions") or all(map(context.is_stated, COST_KEYS))
        fresh = self._fresh_costs(is_stated)
        if is_stated:
            self._keep_names_if_same()
            return
        kept = costs_to_keep(self.last, fresh, bool(trial.problems.errors), context)
        if kept:
            context.stated.update({key: Stated(key, value, "last period") for key, value in kept.items()})
            if (
                fresh != kept
                and self._costs
                and (trial.problems.errors or fresh)
                and not self._are_the_cells(self._costs[-1])
            ):
                message = (
                    "The costs were read as in the last report. "
                    f"The amounts at {self._costs[-1].table.place} were not used."
                )
                context.problems.add(
                    "warning", "plan_changed", self._costs[-1].table.place, message, "To use them, set costs_range."
                )
            self._keep_names_if_same()
            return
        context.problems.include(trial.problems.findings)
        context.propose(**fresh)
        context.propose(positive_action=self.sides.actions[0], negative_action=self.sides.actions[1])
        if not fresh and not trial.problems.errors and not all(map(context.is_stated, ("fp_cost", "fn_cost"))):
            ask_for_costs(self._cases, self._scored, self._witnesses, context)

    def _fresh_costs(self, is_stated: bool) -> Values:
        trial = self._trial
        self._costs = select.select_costs(self._not_drivers(select.other_than(self._counts, self._found)), trial)
        cases = self._cases and self._cases.reporting_to(trial)
        proposer = CostProposer(cases, self._scored, self.sides, self._witnesses, trial)
        has_both_errors = all(map(trial.is_stated, ("fp_cost", "fn_cost")))
        # With no cases, the counts may be among the unlikely tables even where the costs are known.
        needs_nothing = cases and (is_stated or has_both_errors)
        if not self._costs and not (needs_nothing or proposer.drafts([], {}) or trial.problems.errors):
            unlikely = select.current_series(find_unlikely_tables(trial, self._subjects), self._made_from, trial)
            self._found += unlikely
            unlikely += [each for each in self._found if each not in unlikely and select.is_whole_but_doubtful(each)]
            for series in unlikely:
                series.is_money |= not series.is_counts and not any(each.is_money for each in unlikely)
            self._costs = select.select_costs(self._not_drivers(unlikely), trial)
        costs = self._one_for_each_tab() or name_costs(self._costs, trial, self._is_segment)
        if (self._costs and not costs) or not (drafts := proposer.drafts(costs, self._slots())):
            return {}
        self.drafts = proposer.settled(drafts)
        if not self.drafts:
            return {}
        if self.is_by_tab:
            return proposer.values(self.drafts) | {"scenario_names": list(self.tabs), "scenario_by_range": True}
        return proposer.values(self.drafts) | scenario_values([series.keys for series in costs] or [()], cases, trial)

    def _not_drivers(self, found: list[Series]) -> list[Series]:
        """Rates in everyday words from which the cases' own amounts are worked out are not the costs themselves."""
        cases = self._cases
        columns = money_columns(cases, self._scored) if cases and not self.context.settings.costs_range else []
        if not cases or len(columns) < 2:
            return found
        cells = [replace(place, bottom=place.top) for index in columns if (place := cases.table.columns[index].place)]

        def is_drivers(table: Table) -> bool:
            is_named = any(isinstance(entry.slot, int) for entry in table.entries)
            return not is_named and all(rests_on(self.context.costs, cell, [table.place]) for cell in cells[:2])

        drivers = set(filter(is_drivers, {series.table for series in found}))
        return [series for series in found if series.table not in drivers]

    def _one_for_each_tab(self) -> list[Series]:
        own = [[series for series in self._costs if series.table.place.sheet == tab] for tab in self.tabs]
        self.is_by_tab = len(set(self.tabs)) == len(self.tabs) > 1 and all(len(each) == 1 for each in own)
        return (
            [replace(each[0], keys=(Key(tab),)) for each, tab in zip(own, self.tabs, strict=True)]
            if self.is_by_tab
            else []
        )

    def _is_segment(self, name: str) -> bool:
        return bool(self._cases and any(normalise(name) in each for each in names_in_columns(self._cases).values()))

    def _are_the_cells(self, series: Series) -> bool:
        return any(replace(entry.cell.place, file="") in self._slots() for entry in series.marks)

    def _keep_names_if_same(self) -> None:
        """A table's words for the event and the actions hold for stated costs that are its own cells, in its order."""
        stated = self._slots()
        own = {
            replace(term.place, file=""): position
            for draft in self.drafts
            for position, terms in draft.terms.items()
            for term in terms
        }
        shared = stated.keys() & own.keys()
        if shared and all(stated[place] == own[place] for place in shared):
            self.context.propose(positive_action=self.sides.actions[0], negative_action=self.sides.actions[1])
        else:
            self.sides.event, self.drafts = self.context.settings.event, []

    def propose_counts(self) -> None:
        """Call it once the cases have their roles: counts that the cases reproduce are the analyst's working."""
        context = self.context
        if is_none(context.settings.counts_range) or all(map(context.is_stated, COUNT_KEYS)):
            return
        found = self._counts or self._not_reproduced(select.select_counts(self._found, self._costs, context))
        scenarios = as_list(context.proposed.get("scenario_names", context.settings.scenario_names))
        self.sides.context, labels = context, Labels(context.files.costs)
        self.sides.cost_labels = (
            {position: " ".join(labels.of(place)[:2]) for place, position in self._slots().items()} if found else {}
        )
        if not self._slots() and context.problems.errors:
            return  # Their questions may be settled with those about the costs.
        propose_counts(
            name_counts(found, context), self._slots_by_label(found), scenarios, self.sides, self._witnesses, context
        )
        if not found and not self._cases:
            context.propose(**from_rates(context))
            if not ("tp_count" in context.proposed or context.is_stated("cases_range") or context.problems.errors):
                ask_about_squares(self._slots(), context)

    def _slots_by_label(self, counts: Sequence[Series]) -> dict[Place, int]:
        """A count under the very label of a cost has that cost's position."""
        slots = self._slots()
        costs = ((entry.slot, replace(entry.cell.place, file="")) for series in self._costs for entry in series.marks)
        by_label = {label: slots[place] for label, place in costs if place in slots}
        alike = (entry for series in counts for entry in series.marks if entry.slot in by_label)
        return {replace(entry.cell.place, file=""): by_label[entry.slot] for entry in alike} | slots

    def _not_reproduced(self, found: list[Series]) -> list[Series]:
        if not self.roles or not found:
            return found
        if is_by_cut_off(found, self.context):
            return []
        return [
            series
            for series in found
            if not self.roles.reproduces(np.array([worth_of(entry.cell) or 0 for entry in series.marks]))
        ]
