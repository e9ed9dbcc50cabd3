"""Tables that hold cases and no probabilities: bands with their events, predicted and actual labels, or raw scores."""

from itertools import permutations

from reportgen.formulas.syntax import column_reference
from reportgen.model.finding import Option
from reportgen.model.problems import quote
from reportgen.model.settings import is_formula, is_none
from reportgen.propose.cases.header import Header
from reportgen.propose.cases.sample import Sample
from reportgen.propose.context import Values
from reportgen.propose.tables.marks import MONEY, mark_of
from reportgen.propose.vocabulary import Vocabulary

_FEWEST_ROWS = 12
_FEWEST_BANDS = 3
_MOST_BANDS = 200
_STATED = ("predicted_column", "count_column", "events_column", "outcome_column")


def may_hold_cases(header: Header) -> bool:
    """Whether a table is worth a closer look, in a file that has no probabilities."""
    context, headings = header.context, header.headings
    words, sheet = context.words, header.sheet
    names = [name for key in _STATED if (name := getattr(context.settings, key)) and not is_none(name)]
    if sheet.name == sheet.file or any(is_formula(name) or header.labels.named(name) for name in names):
        return True
    labels = [cell.text for cell in header.sample(header.columns[0])[:4]]
    if sheet.markup.hidden or any(words.outcome(text) is not None for text in (*labels, *headings.values())):
        return False
    if any(words.has(text, "actual") for text in (*labels, *headings.values())) and header.depth < _FEWEST_ROWS:
        return False
    whole = {
        column: text
        for column, text in headings.items()
        if _are_counts([cell.readings for cell in header.sample(column)])
    }
    if header.depth >= _FEWEST_BANDS and _count_and_events(whole, words):
        return True
    is_priced = any(mark_of(text, words) in MONEY for text in headings.values())
    two_valued = [text for column, text in headings.items() if len({cell.text for cell in header.sample(column)}) == 2]
    is_cost_list = is_priced and header.depth < 3 * _FEWEST_ROWS and len(two_valued) > 1
    return (
        header.depth >= _FEWEST_ROWS
        and not is_cost_list
        and any(words.has(text, "actual", "outcome") or words.sides(text) for text in two_valued)
    )


def _are_counts(readings: list[list[float]]) -> bool:
    numbers = [each[-1] for each in readings if each]
    return (
        len(numbers) > len(readings) / 2
        and all(each >= 0 and each.is_integer() for each in numbers)
        and max(numbers) > 1
    )


def _count_and_events(headings: dict[int, str], words: Vocabulary) -> tuple[list[int], int] | None:
    """The columns that add up to a row's cases, and that of its events."""
    plain = {column: text for column, text in headings.items() if not words.has(text, "cumulative", "rate", "cost")}
    events = [
        column
        for column, text in plain.items()
        if sum(words.sides(text).values()) > 0 or words.only(text, "outcome", "count")
    ]
    sizes = [column for column, text in plain.items() if column not in events and _names_a_count(text, words)]
    pairs = [
        (one, other)
        for one, other in permutations(plain, 2)
        if one in events and words.relation(plain[one], plain[other]) < 0
    ]
    if len(pairs) == 1:
        return list(pairs[0]), pairs[0][0]
    return (sizes, events[0]) if len(events) == len(sizes) == 1 else None


def _names_a_count(heading: str, words: Vocabulary) -> bool:
    return (
        words.only(heading, "weight", "things")
        or words.only(heading, "things")
        or words.only(heading, "total", "things")
    )


def _whole_numbers(sample: Sample) -> dict[int, str]:
    return {
        index: sample.heading(index)
        for index in sample.free
        if _are_counts([[each] for each in sample[index].numbers[:_MOST_BANDS].tolist() if each == each])
    }


def propose_bands(sample: Sample, has_scores: bool) -> bool:
    """Rows that each stand for several cases. Returns whether their events are known."""
    context, words = sample.context, sample.words
    if context.is_stated("count_column") or len(sample) > _MOST_BANDS:
        return context.is_stated("events_column") and not is_none(context.settings.events_column)
    first = sample.heading(next(iter(sample.table.headings)))
    is_banded = any(words.has(text, "band") for text in sample.table.headings.values()) and not words.has(first, "id")
    if "id" in sample.roles.values() and not words.has(first, "band"):
        return context.is_stated("events_column")
    whole = _whole_numbers(sample)
    found = _count_and_events(whole, words)
    sizes, events = found or ([index for index, text in whole.items() if _names_a_count(text, words)][:1], None)
    if not sizes or (events is None and not has_scores):
        return False
    names = list(map(sample.table.name_of, sizes))
    values: Values = {"count_column": names[0] if len(names) == 1 else "=" + "+".join(map(column_reference, names))}
    values |= {} if events is None else {"events_column": sample.table.name_of(events)}
    sample.roles |= dict.fromkeys([*sizes, *([] if events is None else [events])], "count")
    if is_banded or len(sizes) > 1:
        context.propose(**values)
    else:
        message = f"{quote(sample.heading(sizes[0]))} suggests that each row stands for several cases. Does it?"
        single = Option("Each row is one case", {"count_column": "none"} if has_scores else {"cases_range": "none"})
        sample.problems.ask(
            "grouped_rows",
            sample.table.heading_place(sizes[0]),
            message,
            "count_column",
            [Option("It says how many", values), single],
        )
    return events is not None


def predicted_column(sample: Sample) -> int | None:
    """A model's yes or no, by its heading."""
    if sample.context.is_stated("predicted_column"):
        return sample.chosen("predicted_column")
    words = sample.words
    headed = [
        index
        for index in sample.free
        if words.has(sample.heading(index), "predicted") and not words.has(sample.heading(index), "actual")
    ]
    return next(
        (
            index
            for index in headed
            if sample[index].values and (sample[index].two or len(sample[index].values or ()) == 1)
        ),
        None,
    )
