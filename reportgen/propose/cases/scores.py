"""Which columns hold the models' probabilities, and on what scale."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.finding import Option
from reportgen.model.problems import listing, quote
from reportgen.model.settings import is_formula, is_none
from reportgen.model.study import Floats
from reportgen.model.text import normalise
from reportgen.plan.pins import columns_in
from reportgen.propose.cases.fit import Fit
from reportgen.propose.cases.sample import Sample
from reportgen.propose.cases.sureness import Sureness
from reportgen.propose.context import Values
from reportgen.propose.tables.sides import by_class, by_known_event, by_name, by_negation, first_of, pick
from reportgen.sources.sheet import is_percent_format

_ROUNDING = 0.0101
_FEWEST_TO_CORRELATE = 25
_UNRELATED = 0.25
_STATED_SCALE = re.compile(r"\b(?:[01] ?(?:[-–]|to)|out of) ?(\d+)\b")


def candidates(sample: Sample, rated: dict[int, Sureness]) -> list[int]:
    """The stated columns, or those with the surest headings, less any that are made from the others."""
    stated = sample.settings.probability_column
    if stated:
        names = (
            []
            if is_none(stated)
            else [each for name in stated for each in (columns_in(name) if is_formula(name) else [name])]
        )
        return [index for name in names for index in sample.table.named(name)[:1]]
    rated = {index: rated[index] for index in sample.table.headings if index in rated}
    best = max(rated.values())
    columns = [index for index, each in rated.items() if each == best > Sureness.NO]
    if best == Sureness.PLAIN:
        # The two classes of one export may be headed unevenly.
        others = [index for index, each in rated.items() if each == Sureness.SCORE]
        columns = sorted(
            columns + [other for other in others if any(_add_to_one(sample, other, each) for each in columns)]
        )
    return (
        [index for index in columns if not _is_made_from_another(sample, index, columns)]
        if len(columns) > 1
        else columns
    )


def as_fractions(values: Floats) -> Floats:
    """Percentages, for the evidence, before it is settled that they are."""
    known = values[~np.isnan(values)]
    return (
        values / 100
        if len(known) and known.min() >= 0 and 1.5 < np.quantile(known, 0.9) <= known.max() <= 100
        else values
    )


def _add_to_one(sample: Sample, *columns: int) -> bool:
    first, second = (sample[each].numbers for each in columns)
    sums = (first + second)[~np.isnan(first + second)]
    near = [np.mean(np.abs(sums - whole) <= whole * _ROUNDING) > 0.9 for whole in (1, 100)] if len(sums) else []
    return any(near) and not np.array_equal(first, second)


def _is_made_from_another(sample: Sample, index: int, columns: Sequence[int]) -> bool:
    """`Probability (%)` beside `Probability`; or a likelihood, which is p for some cases and 1 − p for the others."""
    words, own, heading = sample.words, as_fractions(sample[index].numbers), sample.heading(index)
    for other in (each for each in columns if each != index):
        theirs = as_fractions(sample[other].numbers)
        is_same, is_opposite = np.abs(own - theirs) < _ROUNDING / 2, np.abs(1 - own - theirs) < _ROUNDING / 2
        is_shown_again = words.subject(heading) == words.subject(sample.heading(other)) and words.has(
            f"{heading} {sample.heading(other)}", "percent"
        )
        if is_same.all() and is_shown_again and other < index:
            return True
        if (is_same | is_opposite).all() and not is_same.all() and not is_opposite.all():
            # Of the two, the likelihood is the one that is mostly above a half.
            return bool(own.mean() > theirs.mean()) if not sample.rests_on(other, [index]) else False
    return False


def best_fit(sample: Sample, index: int) -> tuple[Fit, int | None]:
    """With the two-valued column that a column of numbers ranks best."""
    scores = as_fractions(sample[index].numbers)
    fits = [(sample[other].best_fit(scores), other) for other in _two_valued(sample) if other != index]
    usable = [(fit, other) for fit, other in fits if not fit.is_cut]
    return max(usable, key=lambda each: (each[0].is_forecast, each[0].separation), default=(Fit(), None))


def _two_valued(sample: Sample) -> list[int]:
    stated = sample.table.named(sample.settings.outcome_column or "") if sample.settings.outcome_column else []
    return stated or [index for index in sample.free if sample[index].two]


def choose_models(
    sample: Sample, columns: list[int], sureness: Sureness, event: str | None, outcome_headings: Sequence[str]
) -> list[int]:
    """Nothing where it had to be asked."""
    if sample.context.is_stated("probability_column"):
        return columns
    columns = _without_other_classes(sample, columns, event, outcome_headings)
    if not columns:
        return []
    if sureness <= Sureness.MISFIT or (sureness == Sureness.SCORE and len(columns) > 1):
        forecasts = [index for index in columns if best_fit(sample, index)[0].is_forecast]
        if len(forecasts) == 1 and (
            sureness != Sureness.SCORE
            or not any(_correlate(sample, forecasts[0], each) for each in columns if each != forecasts[0])
        ):
            return forecasts
        if sureness != Sureness.MISFIT or len(columns) > 1:
            ask_for_probability(sample, columns)
            return []
    derived = [index for index in columns if sample.rests_on(index, columns)] if len(columns) > 1 else []
    if derived or not all(_correlate(sample, *pair) for pair in combinations(columns[:12], 2)):
        ask_for_probability(sample, columns)
        return []
    return columns


def _correlate(sample: Sample, *columns: int) -> bool:
    """As two models of one event do. Too few rows cannot show otherwise."""
    first, second = (sample[each].numbers for each in columns)
    known = ~np.isnan(first + second)
    if known.sum() < _FEWEST_TO_CORRELATE or not (np.ptp(first[known]) and np.ptp(second[known])):
        return True
    return bool(np.corrcoef(first[known], second[known])[0, 1] > _UNRELATED) or all(
        best_fit(sample, each)[0].follows for each in columns
    )


def ask_for_probability(sample: Sample, columns: Sequence[int]) -> None:
    """Any column of numbers that ranks the outcomes is offered too, as a score."""
    table = sample.table
    numeric = [
        index
        for index in sample.free
        if index not in columns and not sample[index].two and np.isfinite(sample[index].numbers).any()
    ]
    fits = {index: best_fit(sample, index) for index in (*columns, *numeric)}
    offered = [index for index, (fit, _) in fits.items() if index in columns or fit.follows] or numeric
    offered.sort(key=lambda index: (not fits[index][0].is_forecast, -fits[index][0].separation))
    options = [
        Option(
            _as_choice(sample, index, fits[index][0]),
            {"probability_column": table.name_of(index), **_as_score(sample, index)},
        )
        for index in offered
    ]
    if len(columns) > 1 and not any(_as_score(sample, index) for index in columns):
        options.append(
            Option("Each is a model: compare them", {"probability_column": list(map(table.name_of, columns))})
        )
    options.append(Option("These are not cases to decide", {"probability_column": "none", "cases_range": "none"}))
    headings = listing([quote(sample.heading(index)) for index in offered], "or")
    message = f"Which column of {table.place} gives each case's probability of the event" + (
        f": {headings}?" if offered else "?"
    )
    place = table.heading_place(offered[0]) if offered else table.place
    sample.problems.ask("probability_unclear", place, message, "probability_column", options)


def _is_out_of_range(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > 2 and bool(((known > 1) | (known < 0)).mean() > 0.3)


def _as_score(sample: Sample, index: int) -> Values:
    """What a column that is no probability as it stands needs besides."""
    values, fit = sample[index].numbers, best_fit(sample, index)[0]
    if not _is_out_of_range(values) or sample.words.says_percent(sample.heading(index)):
        return {}
    return {"probability_scale": "percent" if fit.is_forecast else "score"}


def _as_choice(sample: Sample, index: int, fit: Fit) -> str:
    scale = _as_score(sample, index).get("probability_scale")
    return sample.heading(index) + {"score": ", as a score that ranks the cases", "percent": ", in percent"}.get(
        str(scale), ""
    )


def _without_other_classes(
    sample: Sample, columns: list[int], event: str | None, outcome_headings: Sequence[str]
) -> list[int]:
    """Two columns that add up to 1 are one model."""
    words, kept = sample.words, list(columns)
    for pair in combinations(columns[:24], 2):
        if not set(pair) <= set(kept) or not _add_to_one(sample, *pair):
            continue
        headings = [sample.heading(index) for index in pair]
        # "Model 1 P(no)" and "Model 1 P(yes)" differ only in what they do not share.
        tokens = [normalise(heading).split() for heading in headings]
        own = [" ".join((Counter(tokens[k]) - Counter(tokens[1 - k])).elements()) for k in (0, 1)]
        side = first_of(
            by_name(headings, event, words),
            by_class(own, words),
            pick(headings, lambda heading: sum(words.relation(heading, each) for each in outcome_headings)),
            by_negation(headings, words),
            by_known_event(headings, words),
        )
        if side is None:
            message = f"{quote(headings[0])} and {quote(headings[1])} add up to 1. Which is that of the event?"
            sample.ask("probability_unclear", message, "probability_column", pair)
            return []
        kept.remove(pair[1 - side])
        sample.roles |= {pair[1 - side]: "other class", pair[side]: "paired"}
    return kept


def scale_of(sample: Sample, index: int) -> str | None:
    """None where it had to be asked."""
    table, column, words = sample.table, sample.table.columns[index], sample.words
    shows_percent = "%" in (column.number_format or "") and not is_percent_format(column.number_format)
    says_percent = words.says_percent(column.heading) or shows_percent
    parsed = table.parsed(index, sample.settings.decimal_mark, True)
    is_bare = ~parsed.typed_as_percent & ~np.isnan(parsed.values)
    if says_percent:
        is_bare &= ~(table.shown_as_percent(index) & (column.kinds == Kind.NUMBER))
    bare, fit = parsed.values[is_bare], None
    if says_percent and bare.any() and bare.max() <= 1:
        if best_fit(sample, index)[0].is_forecast:
            return "fraction"
        message = (
            f"{column.place} is headed {quote(column.heading)}, but no value is above 1. What does {bare.max():g} mean?"
        )
        options = [
            Option(f"{100 * bare.max():g}%", {"probability_scale": "fraction"}),
            Option(f"{bare.max():g}%", {"probability_scale": "percent"}),
        ]
        sample.problems.ask("scale_unclear", column.place, message, "probability_scale", options)
        return None
    if says_percent and bare.any():
        return "percent"
    if not _is_out_of_range(bare[:: max(len(bare) // 3000, 1)]):
        return "fraction"
    fit, outcome = best_fit(sample, index)
    if fit.is_forecast and words.has(column.heading, "probability"):
        return "percent"
    _ask_about_score(sample, index, bare, fit, outcome is not None)
    return None


def _ask_about_score(sample: Sample, index: int, values: Floats, fit: Fit, has_outcomes: bool) -> None:
    column = sample.table.columns[index]
    stated_top = _STATED_SCALE.search(column.heading)
    is_within_100 = values.min() >= 0 and values.max() <= 100 and (not stated_top or stated_top[1] == "100")
    # Outcomes that the numbers rank, and do not forecast, show them to be no percentages.
    may_be_percent = bool(is_within_100) and (fit.is_forecast or not fit.follows)
    percent = [Option("They are percentages", {"probability_scale": "percent"})] * may_be_percent
    score = [
        Option("They only rank the cases, and the outcomes give the probabilities", {"probability_scale": "score"})
    ]
    message = (
        f"{column.place} ({quote(column.heading)}) runs from {values.min():g} to {values.max():g}, "
        "but a probability lies between 0 and 1. What are these numbers?"
    )
    otherwise = (
        ""
        if has_outcomes
        else (
            "A score needs outcomes, in a column or an outcomes_file, or a formula from points to probability, "
            f'such as probability_column = "=1/(1+EXP(([@[{column.heading}]]-600)/40))".'
        )
    )
    sample.problems.ask("not_probabilities", column.place, message, "probability_scale", percent + score, otherwise)
