"""What a series' last plan says of its next file. Roles carry over; values, ranges and row counts do not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.plan import Plan
from reportgen.model.problems import as_typed, quote
from reportgen.model.settings import COST_KEYS, COUNT_KEYS, SettingValue, is_formula, is_none
from reportgen.plan.files import Files
from reportgen.plan.labels import undated
from reportgen.plan.pins import cells_of, columns_in, follow
from reportgen.plan.stated import Stated, name_of
from reportgen.plan.table import Table
from reportgen.plan.values import as_list
from reportgen.propose.context import Context, Values
from reportgen.sources.book import Book

COST_READING = (
    *COST_KEYS,
    "actions",
    "amounts",
    "scenario_names",
    "segment_names",
    "segment_column",
    "scenario_column",
)
# A proposed role is kept, so that a new column cannot take it over. All else that was proposed is proposed afresh.
_ROLES = ("probability_column", "outcome_column", "id_column", "predicted_column", "count_column", "events_column")
_FOUND_AFRESH = ("cases_range", "heading_rows", "labels", "infer", "passed_over", *COST_KEYS, "actions")
_OF_THE_PROBABILITY = ("probability_of", "probability_scale")
_FIGURES = ("capacity", "budget", "spend", "current_cut_off", "training_base_rate", "population_base_rate", *COUNT_KEYS)
_OF_ONE_FILE = ("claimed_threshold", "claimed_expected_cost", "claimed_ev", "skip_rows", "repeated_rows")


@dataclass(frozen=True)
class LastPlan:
    """With its cells found again in the new file."""

    values: Mapping[str, SettingValue]
    answered: frozenset[str]
    proposed: frozenset[str]
    lost: Mapping[str, str]

    @classmethod
    def of(cls, plan: Plan | None, files: Files) -> "LastPlan":
        plan = plan or Plan()
        followed = follow(files, plan.values)
        answered = frozenset(key for key, origin in plan.origins.items() if origin in ("override", "last period"))
        proposed = frozenset(key for key, origin in plan.origins.items() if origin == "proposed")
        return cls(followed.values, answered & plan.values.keys(), proposed & plan.values.keys(), followed.lost)

    def answers(self) -> Iterator[Stated]:
        for key in sorted(self.answered - {*_FOUND_AFRESH, *_OF_ONE_FILE, *self.lost, *_ROLES}):
            yield Stated(key, self.values[key], "last period")

    def sheets_without_headings(self, book: Book) -> Iterator[Stated]:
        """Cases that go on over several sheets cannot be found afresh, so their ranges are kept."""
        goes_on = "heading_rows" in self.answered and "0" in as_list(self.values["heading_rows"])[1:]
        if goes_on and all(map(book.sheet, self.sheets_of_cases)):
            yield from (Stated(key, self.values[key], "last period") for key in ("cases_range", "heading_rows"))

    @property
    def sheets_of_cases(self) -> list[str]:
        ranges = as_list(self.values.get("cases_range", [])) if "cases_range" in self.answered | self.proposed else ()
        return [text.rpartition("!")[0].strip("'").replace("''", "'") or text for text in ranges]

    @property
    def passed_over(self) -> Sequence[str]:
        return as_list(self.values.get("passed_over", []))

    def warn_of_new_scores(self, unused: Mapping[str, Place | None], context: Context) -> None:
        """`unused` are the columns that could be a model's, by heading."""
        context.pass_over(map(undated, unused))
        for heading, place in unused.items() if context.is_carried("probability_column") else ():
            if undated(heading) not in self.passed_over:
                message = f"The column {quote(heading)} is new, and was not used."
                context.problems.add("warning", "plan_changed", place, message, "To use it, set probability_column.")

    def roles(self, table: Table, context: Context) -> Iterator[Stated]:
        """Each column by its heading, which may bear another date. One that is gone is left to `ask_about_changes`."""
        for key in (key for key in _ROLES if key in self.answered | self.proposed and not context.is_stated(key)):
            names = as_list(self.values[key])
            if is_none(names) or any(map(is_formula, names)):
                has_its_columns = not is_none(names) and all(
                    table.named(each) for name in names for each in columns_in(name)
                )
                if key in self.answered or has_its_columns:
                    yield Stated(key, self.values[key], "last period")
            elif all(now := [_heading_now(name, table) for name in names]):
                yield Stated(key, now if key == "probability_column" else now[0], "last period")

    def ask_about_changes(self, context: Context) -> None:
        """Where a role has gone to another column, or a cell that was an answer is gone."""
        for key in ("probability_column", "outcome_column"):
            was, now = self.values.get(key), context.proposed.get(key)
            is_kept = (
                key not in self.answered | self.proposed or context.is_stated(key) or not was or is_none(as_list(was))
            )
            if is_kept or now is None or as_list(now) == as_list(was or ""):
                continue
            message = (
                f"The last report took {quote(as_typed(was or ''))} for {name_of(key)}, "
                "and there is no such column now."
            )
            if is_none(as_list(now)):
                context.problems.add("warning", "plan_changed", None, message, f"If it has another heading, set {key}.")
            else:
                context.problems.ask(
                    "plan_changed",
                    None,
                    f"{message} Has {quote(as_typed(now))} taken its place?",
                    key,
                    [Option("Yes", {key: now})],
                )
        for key in sorted(self.answered & self.lost.keys() - {*COST_KEYS, "actions"}):
            if not context.is_stated(key):
                none = ["none"] * (key in ("capacity", "budget"))
                context.problems.ask(
                    "plan_changed",
                    None,
                    f"{self.lost[key]} It gave the last report its {name_of(key)}. What is that now?",
                    key,
                    none,
                )

    def warn_of_typed_figures(self, context: Context) -> None:
        """A figure that was typed for one month may not hold for the next."""
        for each in context.stated.values():
            is_typed = not cells_of(each.value) and not is_none(each.text) and "[@" not in each.text
            if each.origin == "last period" and each.key in (*_FIGURES, *COST_KEYS) and is_typed:
                message = f"{name_of(each.key)} is {each.text}, as it was given for the last report."
                context.problems.add(
                    "warning", "figure_carried_over", None, message, f"If it has changed, set {each.key}."
                )


def _heading_now(name: str, table: Table) -> str:
    alike = table.named(name) or [
        index for index, text in table.headings.items() if undated(text) == undated(name) != ""
    ]
    return table.name_of(alike[0]) if len(alike) == 1 else ""


def _cells(values: Mapping[str, SettingValue], key: str) -> set[Place]:
    return {replace(place, sheet=place.sheet.casefold()) for place in cells_of(values.get(key, ""))}


def costs_to_keep(last: LastPlan, fresh: Values, is_in_doubt: bool, context: Context) -> Values:
    """The last plan's costs, where the fresh proposal does not simply repeat or extend them. It may ask instead."""
    keys = [
        key for key in (*COST_KEYS, "actions") if key in last.answered | last.proposed and not context.is_stated(key)
    ]
    typed = [key for key in keys if not _cells(last.values, key) and "[@" not in as_typed(last.values[key])]
    pointing = [key for key in keys if key not in typed]
    is_sound = bool(fresh) and not is_in_doubt
    was_answered = bool(last.answered & set(pointing))
    if lost := [last.lost[key] for key in keys if key in last.lost]:
        if is_sound:
            message = (
                f"{lost[0]} It was a cost in the last report. Are the costs now those that were found in "
                f"{next(iter(cells_of(list(fresh.values()))), 'the cases')} and beside it?"
            )
            context.problems.ask("plan_changed", None, message, "fn_cost", [Option("Yes", fresh)])
        return {}
    if is_sound and not was_answered and all(_cells(last.values, key) <= _cells(fresh, key) for key in pointing):
        return {}
    if is_sound and all(last.values[key] == fresh.get(key) for key in pointing):
        return {}
    kept = [key for key in COST_READING if key in last.answered | last.proposed and not context.is_stated(key)]
    return {key: last.values[key] for key in kept} if keys else {}
