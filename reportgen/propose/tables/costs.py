"""Cost matrices from their series, completed by the cases' own cost columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from reportgen.model.column import Kind
from reportgen.model.place import Place
from reportgen.model.problems import listing, quote
from reportgen.model.study import ACTION_NAMES, OUTCOME_NAMES, Amount, CaseAmounts, Cost, Matrix
from reportgen.propose.context import Context
from reportgen.propose.tables.amounts import Layout, Numbers, combine, lay_out
from reportgen.propose.tables.entry import Entry, Pair
from reportgen.propose.tables.marks import MONEY
from reportgen.propose.tables.record import record
from reportgen.propose.tables.series import Series
from reportgen.propose.tables.sides import Sides
from reportgen.propose.tables.units import are_mixed, currency_in, is_in_hundredths, is_per_many, scale_in, states_scale
from reportgen.sources.limits import MAX_ACTIONS, require_within

TP, FP, FN, TN = range(4)
_SUM = re.compile(r"=SUM\(\w+:\w+\)")
# Finds the column of the cases that a cost cell names, given whether it holds benefits.
ColumnNamed = Callable[[str, bool], CaseAmounts | None]


class CostReader:
    def __init__(
        self, context: Context, sides: Sides, by_case: Mapping[int, CaseAmounts], column_named: ColumnNamed
    ) -> None:
        self._context, self._problems, self._sides = context, context.problems, sides
        self._by_case, self._column_named = by_case, column_named

    def matrices(self, found: Sequence[Series]) -> list[Matrix | None]:
        """One for each series; None where it has a problem, which is then reported."""
        numbers = Numbers(found, self._context, "an amount")
        matrices = [self._matrix(series, numbers) for series in found]
        numbers.report()
        return matrices

    def from_columns_alone(self) -> Matrix | None:
        return self._completed(dict(self._by_case), None, Layout(lambda _: 0))

    def _matrix(self, series: Series, numbers: Numbers) -> Matrix | None:
        errors, words = self._problems.errors, self._context.words
        values: dict[Entry, Fraction] = {}
        named: dict[Entry, CaseAmounts] = {}
        deferred = []
        scale = self._scale(series)
        for entry, mark in series.marks.items():
            cell = entry.cell
            if cell.is_label and (column := self._column_named(cell.text, mark == "benefit")):
                named[entry] = column
            elif (
                self._by_case and not cell.is_value and not entry.text and (not cell or words.has(cell.text, "by_case"))
            ):
                deferred.append(entry)
            elif _is_a_sum_of_nothing(entry, series):
                values[entry] = Fraction(0)
            elif (value := numbers.read(entry)) is not None:
                values[entry] = value * self._own_scale(entry, scale, series) * (-1 if mark == "benefit" else 1)
        self._settle_totals(series, values)
        self._check_marks(series, values)
        self._point_out_provisional(series)
        if not (layout := lay_out(series, values, self._sides, self._context)):
            record(series, "costs", dict.fromkeys(series.marks, "amount"), self._context)
            return None
        position = {entry: layout.position(entry.slot) for entry in series.marks}
        roles = {
            entry: f"{layout.describe(position[entry])}: {mark or 'amount'}" for entry, mark in series.marks.items()
        }
        record(series, "costs", roles, self._context)
        for entry in deferred:
            if position[entry] not in self._by_case:
                numbers.read(entry)
        if self._problems.errors > errors or len(values) + len(named) + len(deferred) < len(series.marks):
            if (given := {*position.values(), *self._by_case}) != {FP, FN}:
                self._has_every_cost(given, series.table.place, series.name, layout)
            return None
        if any(position[entry] not in self._by_case for entry in deferred):
            return None

        by_position = defaultdict(list)
        for entry in values:
            by_position[position[entry]].append(entry)
        costs: dict[int, Cost] = {
            index: combine(entries, values, f"{layout.describe(index)} amount", self._context)
            for index, entries in by_position.items()
        }
        for index, column in [*((position[entry], each) for entry, each in named.items()), *self._by_case.items()]:
            self._add_column(costs, index, column, layout)
        matrix = self._completed(costs, series, layout)
        if matrix and matrix.fixed and len(matrix.fixed) == 4:
            self._check_signs(series, matrix.fixed)
        return matrix

    def _scale(self, series: Series) -> int:
        """Amounts may be in thousands."""
        first, table = series.entries[0], series.table
        texts = [*(key.name for key in first.headings if not key.role), first.label, table.corner, *table.titles[:2]]
        if many := next(filter(is_per_many, texts), None):
            message = f"The amounts at {table.place} are headed {quote(many)}, but each must be for one case."
            self._problems.error("not_per_case", table.place, message, "Divide them, and change the heading.")
        short_notes = [note for note in table.notes if len(note.split()) < 9]
        further = (*table.titles, *table.notes, table.sheet_title)
        statements = [each for each in further if states_scale(each, self._context.words)]
        text = next((each for each in (*texts, *short_notes, *statements) if scale_in(each) > 1), "")
        if text:
            message = f"The amounts at {table.place} were multiplied by {scale_in(text):,}, as {quote(text)} says."
            self._problems.add("note", "scaled", table.place, message)
        return scale_in(text)

    def _own_scale(self, entry: Entry, of_table: int, series: Series) -> int | Fraction:
        """A column of units outranks the table's headings."""
        place = entry.cell.place
        if is_per_many(entry.unit):
            message = f"{place} is in {quote(entry.unit)}, but each amount must be for one case."
            self._problems.error("not_per_case", place, message, "Divide it, and change the unit.")
        if is_in_hundredths(entry.unit) and not all(is_in_hundredths(each.unit) for each in series.marks):
            self._problems.add("note", "scaled", place, f"{place} was divided by 100, as {quote(entry.unit)} says.")
            return Fraction(1, 100)
        if (scale := scale_in(entry.unit)) in (1, of_table):
            return of_table
        self._problems.add(
            "note", "scaled", place, f"{place} was multiplied by {scale:,}, as {quote(entry.unit)} says."
        )
        return scale

    def _settle_totals(self, series: Series, values: dict[Entry, Fraction]) -> None:
        """Beside items that are each a gain or a cost, a bare "Net" may be counted either way round."""
        if not set(series.marks.values()) >= set(MONEY):
            return
        totals = [entry for entry in values if entry.is_total and not self._context.words.has(entry.item, *MONEY)]
        sums = {
            each.slot: sum(v for e, v in values.items() if e.slot == each.slot and not e.is_total) for each in totals
        }
        sign = -1 if sum(values[entry] * sums[entry.slot] for entry in totals) < 0 else 1
        for entry in totals:
            values[entry] *= sign
            series.marks[entry] = "benefit" if (sign < 0) != (series.marks[entry] == "benefit") else "cost"

    def _check_marks(self, series: Series, values: Mapping[Entry, Fraction]) -> None:
        place = series.table.place
        if any(value and not series.marks[entry] for entry, value in values.items()):
            message = f"Nothing says plainly whether the amounts at {place} are costs or benefits."
            self._problems.ask("cost_or_benefit", place, message, "amounts")
        texts = (
            text
            for entry, value in values.items()
            for text in (entry.text or entry.cell.text, entry.unit, entry.cell.number_format)
            if value
        )
        if are_mixed(shown := set(filter(None, map(currency_in, texts)))):
            message = f"The amounts at {place} are in different currencies: {listing(sorted(shown))}."
            self._problems.error("mixed_currencies", place, message, "Convert them to one currency.")

    def _point_out_provisional(self, series: Series) -> None:
        for remark in dict.fromkeys(cell for entry in series.marks for cell in entry.remarks):
            if self._context.words.has(remark.text, "provisional"):
                message = f"A cost may not be final: {remark.place} says {quote(remark.text)}."
                fix = "Confirm the amount, and then remove the remark."
                self._problems.add("warning", "provisional_cost", remark.place, message, fix)

    def _check_signs(self, series: Series, costs: Sequence[Fraction]) -> None:
        """Errors that earn money, under a label that calls them costs, are more likely typed the other way round."""
        if self._context.settings.amounts:
            return
        tp, fp, fn, tn = costs
        is_mixed = set(series.marks.values()) >= set(MONEY) and not any(entry.item for entry in series.marks)
        is_reversed = tp > fn and tn > fp
        # Labelled axes say which action is meant, so a rule that runs the other way is no surprise there.
        is_headed = isinstance(series.entries[0].slot, Pair) or any(
            self._context.words.has(text, *MONEY) for text in _near_texts(series)
        )
        if (is_reversed and (max(fp, fn) < 0 or (min(fp, fn) < 0 and not is_headed))) or (is_mixed and min(fp, fn) < 0):
            said = "benefits" if "cost" not in series.marks.values() else "costs"
            place = series.table.place
            message = f"The amounts at {place} are labelled as {said}, but by their signs a wrong decision would pay."
            choices = ["benefits", "costs"] if said == "costs" else ["costs", "benefits"]
            self._problems.ask("signs_contradict", place, message, "amounts", choices)

    def _add_column(self, costs: dict[int, Cost], index: int, column: CaseAmounts, layout: Layout) -> None:
        given = costs.get(index)
        if layout.actions:
            message = f"Costs by case ({column.place}) cannot be combined with three or more actions."
            self._problems.error("unsupported", column.place, message, "Use segments, or remove the column.")
        elif not isinstance(given, Amount):
            costs[index] = column
        elif (column.values != float(given.value)).any():
            message = (
                f"The {OUTCOME_NAMES[index]} cost is given twice: in {given.place}, and by case in {column.place}. "
                "To use the column, delete the row from the cost table."
            )
            self._problems.ask("conflicting_costs", given.place, message, "ignore_columns", [column.label])

    def _has_every_cost(self, given: Container[int], place: Place | None, name: str, layout: Layout) -> bool:
        if missing := [layout.describe(index) for index in layout.positions if index not in given]:
            whose = f" for {quote(name)}" if name else ""
            message = f"The costs at {place} have no {listing(missing, 'or')} amount{whose}."
            self._problems.error("missing_cost", place, message, "Add it, with 0 if it costs nothing.")
        return not missing

    def _completed(self, costs: dict[int, Cost], series: Series | None, layout: Layout) -> Matrix | None:
        require_within("actions", len(layout.actions), MAX_ACTIONS)
        place = series.table.place if series else next(iter(costs.values())).place
        unexplained = series.table.unexplained if series else []
        if set(costs) == {FP, FN} and not layout.actions:
            if unexplained:
                label, number = unexplained[0]
                message = (
                    f"The table at {place} gives the two error costs, and {number.place} holds {number.text} for "
                    f"{quote(label.text)}, which may or may not be the cost of a correct decision."
                )
                fix = 'Add "True positive" and "True negative" to the table, with 0 if they cost nothing.'
                self._problems.error("unexplained_number", number.place, message, fix)
                return None
            message = f"Only the two error costs are given at {place}, so correct decisions are taken to cost 0."
            self._problems.add("note", "correct_decisions_free", place, message)
            costs |= dict.fromkeys((TP, TN), Amount(Fraction(0)))
        if not self._has_every_cost(costs, place, series.name if series else "", layout):
            return None
        settings, (positive, negative) = self._context.settings, self._sides.actions
        names = layout.actions or (
            settings.positive_action or positive or ACTION_NAMES[0],
            settings.negative_action or negative or ACTION_NAMES[1],
        )
        if len({name.casefold() for name in names}) < len(names):
            message = f"Two of the actions have one name: {listing([quote(name) for name in names])}."
            self._problems.error("bad_setting", place, message, 'Set "Positive action" and "Negative action" apart.')
            return None
        matrix = Matrix.of([costs[index] for index in layout.positions], names, series.name if series else "")
        return replace(matrix, given_as_benefits=bool(series and "cost" not in series.marks.values()))


def _is_a_sum_of_nothing(entry: Entry, series: Series) -> bool:
    """A total's saved 0 is real after all where its items are nothing, and the other totals were calculated."""
    if not entry.is_total or entry.cell.kind != Kind.UNSAVED or not _SUM.fullmatch(entry.cell.formula or ""):
        return False
    items = [each.cell for each in series.marks if each.slot == entry.slot and not each.is_total]
    others = [each.cell for each in series.marks if each.is_total and each.cell.kind == Kind.NUMBER]
    return any(cell.formula for cell in others) and all(cell.text in ("0", "-", "–", "") for cell in items)


def _near_texts(series: Series) -> list[str]:
    first = series.entries[0]
    return [*(key.name for key in first.headings), *(entry.label for entry in series.marks), series.table.corner]
