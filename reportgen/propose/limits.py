"""Limits that a workbook mentions. One that is named a capacity is applied; any other that might bind is a question."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reportgen.model.finding import Option
from reportgen.model.place import Place
from reportgen.model.problems import as_typed, quote
from reportgen.model.settings import SettingValue, setting_line
from reportgen.model.text import normalise, same_stem
from reportgen.plan.cells import setting_in
from reportgen.plan.labels import Labels, undated
from reportgen.plan.pins import cells_of
from reportgen.plan.stated import Stated
from reportgen.propose.context import Context
from reportgen.propose.setting_sources import labelled_cells, stated_in
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.tables.units import currency_in, scale_in
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.numbers import CURRENCY, parse_typed
from reportgen.sources.sheet import Sheet
from reportgen.sources.view import Cell

_NUMBER_IN_PROSE = re.compile(rf"(?<![\w.,/-])(?!(?:19|20)\d\d\b)(?:{CURRENCY} ?)?\d+(?:,\d{{3}})*k?(?![\w%/-]|[.,]\d)")
_WORDS_OF_A_UNIT = 3
_LONGEST_NAME = 7  # words, beyond which a label is a sentence
_MOST_OPTIONS = 5


@dataclass(frozen=True)
class Mention:
    label: Cell
    cell: Cell | None  # None where the number stands in a sentence
    number: float
    shown: str
    about: str  # the words that say what it counts

    @property
    def value(self) -> SettingValue:
        return f"={self.cell.place.address}" if self.cell else self.number

    @property
    def is_money(self) -> bool:
        return bool(currency_in(f"{self.shown} {self.about}"))

    @property
    def gist(self) -> str:
        """What tells it from another period's."""
        return f"{undated(self.about)}: {self.number:g}"

    def __str__(self) -> str:
        return f"{self.label.place} says {quote(self.label.text.rstrip('.'))}" + f", {self.shown}" * bool(self.cell)


def _mentions(sheets: Sequence[Sheet], words: Vocabulary) -> Iterator[Mention]:
    for label, value, unit in labelled_cells(sheets):
        if value.readings:
            about = f"{label.text} {unit.text if unit.is_label and len(unit.text.split()) <= 4 else ''}"
            is_throughput = words.has(about, "whole_period", "part_period") and words.has(label.text, "work")
            if is_throughput or words.has(about, "limit", "capacity", "budget", "able"):
                yield Mention(label, value, value.readings[-1], as_typed(setting_in(value)), about)
            continue
        for sentence in (
            re.split(r"(?<=[.;!])\s", label.text) if words.has(label.text, "limit", "capacity", "budget") else ()
        ):
            for found in (
                _NUMBER_IN_PROSE.finditer(sentence) if words.has(sentence, "limit", "capacity", "budget") else ()
            ):
                about = " ".join(sentence[found.end() :].split()[: _WORDS_OF_A_UNIT + 1])
                if typed := parse_typed(found[0]):
                    yield Mention(
                        label,
                        None,
                        float(typed.readings[-1]),
                        found[0],
                        "budget " * words.has(sentence, "budget") + about,
                    )


def named_capacity(context: Context) -> Iterator[Stated]:
    """`Capacity | 100` or `Review capacity | 10%`, with no unit that would make it something else."""
    words = context.words
    for sheet in _sheets(context):
        for label, value, unit in labelled_cells([sheet]):
            is_named = words.has(label.text, "capacity") and not words.without(
                label.text, "capacity", "limited_work", "percent", "filler"
            )
            if is_named and value.is_value and not words.has(unit.text, "part_period", "measure") and not unit.is_value:
                yield from stated_in("capacity", label, value, context.problems)
                sheet.claimed[label.at] = sheet.claimed[value.at] = True


def propose_limited_action(actions: Sequence[str], context: Context) -> None:
    """`Review capacity` says which of several actions it limits."""
    limits = [context.stated[key] for key in ("capacity", "budget") if key in context.stated]
    places = [place for each in limits for place in cells_of(each.value)[:1]]
    label = " ".join(Labels(context.files.costs).name(place) for place in places)
    named = [
        name
        for name in actions
        if any(same_stem(normalise(name), word) for word in normalise(label).split() if len(word) > 2)
    ]
    context.propose(limited_action=named[0] if len(named) == 1 and len(actions) > 2 else None)


def _sheets(context: Context) -> list[Sheet]:
    return [*context.main.sheets, *(context.costs.sheets if context.costs is not context.main else ())]


def ask_about_limits(
    context: Context,
    cases: int,
    drivers: Collection[Place],
    outlays: Sequence[tuple[str, str, float]],
    seen_before: Collection[str],
) -> None:
    """`outlays` are what acting on one case may lay out, each with its name, its formula and its size."""
    words = context.words
    mentions = [each for each in _mentions(_sheets(context), words) if not each.cell or each.cell.place not in drivers]
    spends = [*_labelled_spends(context), *outlays]
    most = max((size for *_, size in spends), default=float("inf")) * cases
    least = min((size for *_, size in spends), default=0)
    capacities = [each for each in mentions if _may_count_cases(each, cases, words)]
    budgets = [
        each for each in mentions if _may_be_a_budget(each, words) and least < each.number * scale_in(each.about) < most
    ]

    def unsettled(found: Sequence[Mention], *keys: str) -> list[Mention]:
        """An answer of the last period that names no cell holds only while the workbook says what it said then."""
        given = [context.stated[key] for key in keys if key in context.stated]
        if any(not context.is_carried(each.key) or cells_of(each.value) for each in given):
            return []
        return [each for each in found if not given or each.gist not in seen_before]

    context.pass_over(each.gist for each in (*capacities, *budgets))
    _ask_about_capacity(unsettled(capacities, "capacity", "budget"), context)
    if open_budgets := unsettled(budgets, "budget"):
        _ask_about_budget(open_budgets, spends, context)


def _is_for_each_thing(about: str, words: Vocabulary) -> bool:
    """`per customer` limits something else than the cases, and `per week` does not."""
    all_but_the_last = words.without(about, "whole_period", "part_period", "percent").rpartition(" ")[0]
    return words.has(all_but_the_last, "per")


def _may_count_cases(mention: Mention, cases: int, words: Vocabulary) -> bool:
    about = words.without(mention.about, "whole_period", "part_period")
    is_share = mention.shown.endswith("%") and (words.has(about, "capacity") or words.has(about, "work"))
    is_count = mention.number.is_integer() and 1 <= mention.number < cases and not mention.shown.endswith("%")
    is_priced = mention.is_money or mark_of(about, words) in MONEY
    # In "Max call length (min)", what it is in comes last.
    last_word = words.without(about, "limit", "filler").rpartition(" ")[2] if mention.cell else about.partition(" ")[0]
    ends_in_a_unit = words.is_just(last_word, "measure") and len(about.split()) <= _LONGEST_NAME
    # After a number, a unit is plural or short: "15 second interviews" are fifteen.
    ends_in_a_unit &= bool(mention.cell) or len(last_word) <= 3 or last_word.endswith(("s", "n"))
    is_measured = ends_in_a_unit or words.has(about, "threshold", "score", "probability")
    return (is_count or is_share) and not (is_priced or is_measured or _is_for_each_thing(mention.about, words))


def _may_be_a_budget(mention: Mention, words: Vocabulary) -> bool:
    is_budget = words.has(mention.about, "budget") and not words.has(mention.about, "measure")
    return is_budget and bool(mention.cell or mention.is_money) and not _is_for_each_thing(mention.about, words)


def _ask_about_capacity(mentions: Sequence[Mention], context: Context) -> None:
    if not mentions:
        return
    words = context.words
    ranked = sorted(mentions, key=lambda each: not words.has(each.about, "work", "capacity"))[:_MOST_OPTIONS]
    options = [Option(f"At most {each.shown}: {quote(each.label.text)}", {"capacity": each.value}) for each in ranked]
    is_in_parts = words.has(ranked[0].about, "part_period")
    no_limit = Option("There is no limit on these cases", {"capacity": "none"})
    asked = (
        "That is for part of the time. How many of these cases can be acted on in all?"
        if is_in_parts
        else "Is that the most of these cases that can be acted on?"
    )
    otherwise = (
        f'For several days, multiply it, as in capacity = "{str(ranked[0].value).removesuffix(".0")}*20".'
        if is_in_parts and ranked[0].cell
        else ""
    )
    context.problems.ask(
        "capacity_unclear", ranked[0].label.place, f"{ranked[0]}. {asked}", "capacity", [*options, no_limit], otherwise
    )


def _labelled_spends(context: Context) -> Iterator[tuple[str, str, float]]:
    for label, value, _ in labelled_cells(context.costs.sheets):
        if value.readings and value.readings[-1] > 0 and normalise(label.text).startswith(("spend", "outlay")):
            yield label.text, f"={value.place.address}", value.readings[-1]


def _ask_about_budget(mentions: Sequence[Mention], spends: Sequence[tuple[str, str, float]], context: Context) -> None:
    first, scale = mentions[0], scale_in(mentions[0].about)
    if context.is_stated("capacity"):
        fix = f"If it limits what is spent on these cases, {setting_line('budget', first.shown)}, and set spend."
        context.problems.add(
            "warning", "setting_not_applied", first.label.place, f"No budget was applied. {first}.", fix
        )
        return
    budget = f"{first.value}*{scale}" if first.cell and scale > 1 else first.value
    options = [
        Option(f"Spend at most {first.shown}, at {size:g} a case ({name})", {"budget": budget, "spend": formula})
        for name, formula, size in spends[:_MOST_OPTIONS]
    ]
    options = (
        [Option(f"Spend at most {first.shown}", {"budget": budget})]
        if context.is_stated("spend") or not spends
        else options
    )
    no_limit = Option("It does not limit these decisions", {"budget": "none"})
    message = f"{first}. Is that the most that may be spent on these cases?"
    context.problems.ask("budget_unclear", first.label.place, message, "budget", [*options, no_limit])
