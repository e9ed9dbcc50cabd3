"""The costs as settings, and the questions that their tables leave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.problems import listing, quote
from reportgen.model.settings import COST_KEYS
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Context, Values
from reportgen.propose.tables import plain
from reportgen.propose.tables.by_case import column_term, doubts_about_currency, money_columns, named_for_outcomes
from reportgen.propose.tables.counts import one_or_each
from reportgen.propose.tables.entry import Pair
from reportgen.propose.tables.layout import Layout
from reportgen.propose.tables.marks import MONEY
from reportgen.propose.tables.matrices import Draft, add_columns, draft_of
from reportgen.propose.tables.meaning import shows_money
from reportgen.propose.tables.orders import in_order, plain_labels, ranked_orders, slots_of
from reportgen.propose.tables.plain import FN, FP, TN, TP, Order, Witnesses
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.tables.terms import Doubt, Term, doubts_about_units, formula, in_one_unit

_ORDERS_OFFERED = 4
_WHAT_IT_IS = ("acting rightly", "acting needlessly", "missing one", "rightly not acting")


class CostProposer:
    def __init__(
        self, cases: Sample | None, scored: Sequence[int], sides: Sides, witnesses: Witnesses, context: Context
    ) -> None:
        self._cases, self._scored, self._sides, self._witnesses, self._context = (
            cases,
            scored,
            sides,
            witnesses,
            context,
        )
        self._problems = context.problems
        self._headed, self._stated_columns = named_for_outcomes(cases, scored) if cases else ({}, {})
        self._open = [position for position, key in enumerate(COST_KEYS) if not context.is_stated(key)]

    def drafts(self, found: Sequence[Series], stated_cells: Mapping[Place, int]) -> list[Draft]:
        """Nothing where there are no costs, or where it had to be asked which is which."""
        if not found:
            return self._from_columns()
        if not (labels := plain_labels(found[0])):
            return self._drafts(found)
        ranked = ranked_orders(found[0], stated_cells, self._witnesses, self._context)
        choices = [
            self._drafts(in_order(found, slots_of(found[0], order), order.sign)) for order in ranked[:_ORDERS_OFFERED]
        ]
        is_answered = any(replace(entry.cell.place, file="") in stated_cells for entry in found[0].marks)
        is_tied = plain.speaks_of_the_event(labels, self._witnesses, self._context.words)
        is_sure = is_answered or (is_tied and not found[0].table.is_doubtful)
        if plain.is_clear(ranked) and is_sure and not self._may_always_cost(labels, ranked[0]):
            return choices[0]
        self._ask_which_is_which(labels, ranked, choices, found[0].table.place)
        return []

    def _may_always_cost(self, labels: Sequence[str], order: Order) -> bool:
        """Of two amounts, `Inspection` may be paid on a hit too, where `Wasted inspection` is not."""
        if sorted(order.slots) != [FP, FN] or TP not in self._open:
            return False
        clue = plain.clues(labels, self._witnesses, self._context.words)[order.slots.index(FP)]
        return clue.happened >= 0 and clue.was_right >= 0

    def _drafts(self, found: Sequence[Series]) -> list[Draft]:
        by_case = self._headed | self._stated_columns
        drafts = [draft_of(series, self._cases, by_case, self._sides, self._context) for series in found]
        return [] if None in drafts else [self._with_columns(draft) for draft in drafts if draft]

    def _with_columns(self, draft: Draft) -> Draft:
        add_columns(draft, self._headed, self._stated_columns)
        return draft.with_terms(in_one_unit(draft.every_term))

    def _from_columns(self) -> list[Draft]:
        cases = self._cases
        columns = money_columns(cases, self._scored) if cases else []
        named = self._headed | self._stated_columns
        is_complete = {FP, FN} <= {*named, *(set(range(4)) - set(self._open))}
        if (
            cases
            and 1 < len(columns) <= 4
            and (not is_complete or len(columns) > len(named))
            and not self._stated_columns
        ):
            terms = [column_term(cases, index) for index in columns]
            labels = [term.label for term in terms]
            ranked = plain.orders(labels, [term.cost for term in terms], [1], self._witnesses, self._context.words, {})
            ranked = plain.distinct(ranked, [term.worth for term in terms])
            choices = [
                [Draft(None, Layout({}), {slot: [term] for slot, term in zip(order.slots, terms, strict=True)})]
                for order in ranked[:_ORDERS_OFFERED]
            ]
            if plain.strength(labels, self._witnesses, self._context.words) >= len(labels) * 0.4 and ranked:
                is_tied = plain.speaks_of_the_event(labels, self._witnesses, self._context.words)
                if plain.is_clear(ranked) and is_tied and not self._may_always_cost(labels, ranked[0]):
                    return [choices[0][0].with_terms(in_one_unit(choices[0][0].every_term))]
                self._ask_which_is_which(labels, ranked, choices, terms[0].place)
                return []
        return [self._with_columns(Draft(None, Layout({}), {}))] if named else []

    def _ask_which_is_which(
        self, labels: Sequence[str], ranked: Sequence[Order], choices: Sequence[list[Draft]], place: Place
    ) -> None:
        options = []
        for order, drafts in zip(ranked, choices, strict=False):
            if drafts:
                parts = [
                    f"{_WHAT_IT_IS[slot]} is {quote(labels[order.slots.index(slot)])}"
                    for slot in (FN, FP, TP, TN)[: 3 if len(labels) == 4 else 4]
                    if slot in order.slots
                ]
                kind = ", as gains" * (order.sign < 0)
                options.append(Option(listing(parts)[0].upper() + listing(parts)[1:] + kind, self.values(drafts)))
            if drafts and self._may_always_cost(labels, order):
                always = [replace(draft, terms=draft.terms | {TP: draft.terms[FP]}) for draft in drafts]
                miss, acting = (quote(labels[order.slots.index(slot)]) for slot in (FN, FP))
                options.insert(
                    -1, Option(f"Acting always costs {acting}, and missing one is {miss}", self.values(always))
                )
        options = [replace(each, label=each.label + "; the rest is 0" * (len(labels) < 4)) for each in options]
        message = f"Which of the amounts at {place} is which: {listing([quote(label) for label in labels])}?"
        self._problems.ask(
            "costs_unclear", place, message, "fn_cost", options, "Or state each as a number, a cell or a formula."
        )

    def values(self, drafts: Sequence[Draft]) -> Values:
        """The amounts keep the table's signs, unless a stated one stands beside them."""
        context, layout = self._context, drafts[0].layout
        are_benefits = all(term.sign < 0 for draft in drafts for term in draft.every_term) and len(self._open) == 4
        are_benefits = context.settings.amounts == "benefits" if context.settings.amounts else are_benefits

        def amounts(position: int) -> str | list[str]:
            return one_or_each([formula(draft.terms.get(position, ()), are_benefits) for draft in drafts])

        values: Values = {"amounts": "benefits" if are_benefits else "costs"}
        if layout.actions:
            return values | {
                "actions": {
                    name: [amounts(2 * turn), amounts(2 * turn + 1)] for turn, name in enumerate(layout.actions)
                }
            }
        return values | {COST_KEYS[position]: amounts(position) for position in self._open}

    def settled(self, drafts: list[Draft]) -> list[Draft]:
        """With their signs, after asking whatever is in doubt."""
        if len({draft.layout.actions for draft in drafts}) > 1:
            message = "The tables of costs do not all have the same actions, in the same order."
            self._problems.ask(
                "unsupported",
                None,
                message,
                "costs_range",
                [str(each.series.table.place) for each in drafts if each.series],
            )
            return []
        if not (drafts := self._signed(drafts)):
            return []
        for turn, draft in enumerate(drafts):
            self._ask_about_missing(drafts, turn)
            for rival in (each for each in draft.rivals if draft.layout.actions or each.position in self._open):
                key, other = self._key(draft, rival.position), _replaced(drafts, turn, rival.position, rival.terms)
                options = [
                    Option(name, self._only(each, key)) for name, each in zip(rival.names, (drafts, other), strict=True)
                ]
                self._problems.ask(
                    rival.code, rival.terms[0].place, f"{rival.message} Which applies?", key, options, "Or correct one."
                )
            terms = [
                term
                for position, own in draft.terms.items()
                if draft.layout.actions or position in self._open
                for term in own
            ]
            doubts = [doubt for doubt in draft.doubts if any(doubt.term.place == term.place for term in terms)]
            doubts += doubts_about_units(terms, self._context.settings.currency, self._context.words)
            doubts += doubts_about_currency(self._cases, terms) if self._cases else ()
            for doubt in {doubt.code: doubt for doubt in reversed(doubts)}.values():
                self._ask_about(doubt, drafts, turn)
        return drafts

    def _key(self, draft: Draft, position: int) -> str:
        return "actions" if draft.layout.actions else COST_KEYS[position]

    def _only(self, drafts: Sequence[Draft], *keys: str) -> Values:
        values = self.values(drafts)
        return {key: each for key, each in values.items() if key in keys or (key, each) == ("amounts", "benefits")}

    def _ask_about(self, doubt: Doubt, drafts: Sequence[Draft], turn: int) -> None:
        draft, term = drafts[turn], doubt.term
        position = next(
            position for position, own in draft.terms.items() if any(each.place == term.place for each in own)
        )
        key = self._key(draft, position)
        as_they_are = Option("Use the amounts as they stand", self._only(drafts, "actions", *COST_KEYS))
        if doubt.code == "sign_unclear":
            turned = _replaced(drafts, turn, position, [replace(term, sign=-term.sign)])
            options = [
                Option("It is money " + ("earned" if term.sign > 0 else "lost"), self._only(turned, key)),
                as_they_are,
            ]
        elif doubt.code == "other_currency":
            key, options = (
                "currency",
                [Option(f"The money is {term.currency}", {"currency": term.currency or ""}), as_they_are],
            )
        else:
            options = [as_they_are] if doubt.code == "provisional_cost" else []
        self._problems.ask(doubt.code, term.place, doubt.message, key, options, doubt.otherwise)

    def _ask_about_missing(self, drafts: Sequence[Draft], turn: int) -> None:
        draft = drafts[turn]
        place = draft.series.table.place if draft.series else draft.every_term[0].place
        missing = [
            each
            for each in range(draft.layout.size)
            if each not in draft.terms and (draft.layout.actions or each in self._open)
        ]
        has_only_errors = not draft.layout.actions and not {TP, TN} & draft.terms.keys()
        are_both_correct = has_only_errors and set() < set(missing) <= {TP, TN}
        is_open = len(missing) == 2 and not self._context.settings.costs_range
        unexplained = draft.series.table.unexplained if draft.series and is_open else []
        if are_both_correct and not unexplained:
            self._context.note(
                "correct_decisions_free",
                place,
                f"Only the two error costs are given at {place}, so correct decisions cost 0 unless stated.",
            )
        elif are_both_correct:
            label, number = unexplained[0]
            message = (
                f"The table at {place} gives the two error costs, and {number.place} holds {number.text} for "
                f"{quote(label.text)}. Is that the amount of a correct decision?"
            )
            options = [Option("No: correct decisions cost nothing", {"tp_cost": 0, "tn_cost": 0})]
            options += [
                Option(
                    f"It is that of {_WHAT_IT_IS[slot]}",
                    {COST_KEYS[slot]: f"={number.place.address}", COST_KEYS[3 - slot]: 0},
                )
                for slot in (TP, TN)
            ]
            self._problems.ask("unexplained_number", number.place, message, "tp_cost", options)
        for position in () if are_both_correct else missing:
            key, whose = (
                self._key(draft, position),
                f" for {quote(draft.series.name)}" if draft.series and draft.series.name else "",
            )
            may_be_free = position in (TP, TN) or (draft.series is not None and len(missing) == 1)
            options = [Option("It is 0", self._only(drafts, key))] * may_be_free
            message = f"The costs at {place} have no {draft.layout.describe(position)} amount{whose}. What is it?"
            self._problems.ask("missing_cost", place, message, key, options, "Or add it to the table.")

    def _signed(self, drafts: list[Draft]) -> list[Draft]:
        """Unmarked amounts are costs or benefits, whichever makes no wrong decision pay. Marked ones are tested so."""
        first, words = drafts[0], self._context.words
        if not first.series or self._context.settings.amounts:
            return drafts
        series, place = first.series, first.series.table.place
        tp, fp, fn, tn = (first.cost(position) for position in range(4))
        is_sane, is_reversed = fp > tn and fn > tp, tp > fn and tn > fp and not first.layout.actions
        has_negatives = any((term.worth or 0) < 0 for term in first.every_term)
        is_headed = any(words.has(text, *MONEY) for text in _near_texts(series))
        if (
            is_reversed
            and not (has_negatives or is_headed or shows_money(series.entries, series.table))
            and all(term.cost.is_integer() for term in first.every_term)
        ):
            message = f"The numbers at {place} look like counts of cases, and no costs. What are they?"
            counts = Option("They are counts, and the costs are still to be stated", {"counts_range": str(place)})
            self._problems.ask("cost_or_benefit", place, message, "amounts", [counts, "benefits", "costs"])
            return []
        if any(term.worth and not term.sign for draft in drafts for term in draft.every_term):
            is_told = not first.layout.rests_on_amounts and not first.layout.actions and (is_sane or is_reversed)
            if not is_told or any(term.sign and term.entry for term in first.every_term):
                message = f"Are the amounts at {place} costs, where less is better, or benefits, where more is?"
                self._problems.ask(
                    "cost_or_benefit", place, message, "amounts", ["benefits", "costs"] if has_negatives else None
                )
                return []
            return [
                draft.with_terms([replace(term, sign=term.sign or (1 if is_sane else -1)) for term in draft.every_term])
                for draft in drafts
            ]
        is_mixed = set(series.marks.values()) >= set(MONEY) and not any(entry.item for entry in series.marks)
        # Labelled axes say which action is meant, so a rule that runs the other way is no surprise there.
        is_expected = is_headed or isinstance(series.entries[0].slot, Pair)
        errors_pay = max(fp, fn) < 0 or (min(fp, fn) < 0 and not is_expected)
        if not first.layout.actions and ((is_reversed and errors_pay) or (is_mixed and min(fp, fn) < 0)):
            said = "benefits" if "cost" not in series.marks.values() else "costs"
            message = (
                f"The amounts at {place} are labelled as {said}, but by their signs a wrong decision would pay. "
                "Which are they?"
            )
            other = "benefits" if said == "costs" else "costs"
            has_named_actions = bool(self._sides.actions[0])  # of which either may be the one for likely events
            answers = [said, other] if has_named_actions else [other, said]
            self._problems.ask("signs_contradict", place, message, "amounts", answers)
            return []
        return drafts


def _replaced(drafts: Sequence[Draft], turn: int, position: int, terms: list[Term]) -> list[Draft]:
    return [
        replace(draft, terms=draft.terms | {position: terms}) if each == turn else draft
        for each, draft in enumerate(drafts)
    ]


def _near_texts(series: Series) -> list[str]:
    first = series.entries[0]
    return [*(key.name for key in first.headings), *(entry.label for entry in series.marks), series.table.corner]
