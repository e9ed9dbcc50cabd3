"""Which values of a column mean the event, however they are spelled."""

from collections.abc import Sequence

from reportgen.model.finding import Option
from reportgen.model.problems import listing, quote
from reportgen.model.study import Floats
from reportgen.model.text import flag_of, normalise
from reportgen.plan.column_values import DASHES, spelling
from reportgen.propose.cases.sample import MAX_SPELLINGS, Sample, Sampled, is_unknown
from reportgen.propose.tables.sides import by_class, by_known_event, by_negation, first_of, pick
from reportgen.propose.vocabulary import Vocabulary

# Texts that name the event (1) or its opposite (−1).
Witnesses = Sequence[tuple[str, int]]
Meanings = dict[str, int]  # by value: 1 for the event, 0 for its opposite


def propose_event_values(sample: Sample, index: int, witnesses: Witnesses, p: Floats) -> Meanings | None:
    """`p` is the probability of the event on the sampled rows. None where it had to be asked."""
    context, settings, column = sample.context, sample.settings, sample.table.columns[index]
    values = [each for each in sample.table.categories(index).commonest(MAX_SPELLINGS) if not each.startswith("#")]
    stated = {spelling(each) for each in (*settings.event_value, *settings.no_event_value)}
    unknown = [each for each in values if is_unknown(each, values, sample.words) and spelling(each) not in stated]
    unknown += [each for each in values if spelling(each) in map(spelling, settings.unknown_value)]
    # With nothing else for a case in which it did not happen, "Not yet" may be just that.
    not_yet = [each for each in unknown if sample.words.is_just(each, "not_yet") and len(values) == 2]
    not_yet = [] if settings.unknown_value else not_yet
    known = [each for each in values if each not in unknown or (each in not_yet and settings.event_value)]
    unknown = [each for each in unknown if each not in known]
    meanings = _as_stated(known, sample) if stated else meanings_of(known, sample[index], witnesses, p)
    if meanings is None:
        options = [Option(f"{quote(value)} means that it happened", {"event_value": value}) for value in known]
        message = f"Which value of {quote(column.heading)} at {column.place} means the event?"
        sample.problems.ask("event_value_unclear", column.place, message, "event_value", options)
        return None
    if not_yet and set(meanings.values()) == {1}:
        options = [
            Option("It did not happen", {"no_event_value": not_yet[0]}),
            Option("It is not known yet", {"unknown_value": not_yet[0]}),
        ]
        message = f"What does {quote(not_yet[0])} under {quote(column.heading)} at {column.place} mean?"
        sample.problems.ask("event_value_unclear", column.place, message, "no_event_value", options)
        return None
    if vague := [each for each in unknown if each not in DASHES]:
        context.complete(unknown_value=list(dict.fromkeys([*settings.unknown_value, *vague])))
        context.note(
            "unknown_outcomes",
            column.place,
            f"Outcomes of {listing([quote(each) for each in vague])} in {column.place} were taken as not known.",
        )
    for key, side in (("event_value", 1), ("no_event_value", 0)):
        if listed := [*getattr(settings, key), *(value for value, each in meanings.items() if each == side)]:
            context.complete(**{key: list({spelling(value): value for value in reversed(listed)}.values())[::-1]})
    if not stated and any(flag_of(value) is False and side for value, side in meanings.items()):
        context.note(
            "outcome_reversed",
            column.place,
            f"{quote(column.heading)} is the opposite of the event, so a no there counts as the event.",
        )
    return meanings


def _as_stated(values: Sequence[str], sample: Sample) -> Meanings | None:
    """Beside a stated event value, the rest are no event; beside a yes or a no, only the other of the two is."""
    settings = sample.settings
    yes, no = ({spelling(each) for each in listed} for listed in (settings.event_value, settings.no_event_value))
    spelled = set(map(spelling, values))
    are_flags = bool((yes | no) & {"yes", "no"}) and spelled >= {"yes", "no"}
    if not (yes | no) & spelled and len(spelled) > 1:
        return None
    if (yes and no) or are_flags or sample.context.is_carried("event_value"):
        others = {"yes", "no"} - yes - no if are_flags else set()
        return {
            each: int(spelling(each) in yes or (spelling(each) in others and not yes))
            for each in values
            if spelling(each) in yes | no | others
        }
    return {each: int(spelling(each) in yes if yes else spelling(each) not in no) for each in values}


def meanings_of(values: Sequence[str], column: Sampled, witnesses: Witnesses, p: Floats) -> Meanings | None:
    """`values` come most common first. A third kind of value gets no meaning, and is then asked about."""
    words = column.words

    def agreement(label: str) -> int:
        return next((sign * relation for text, sign in witnesses if (relation := words.relation(text, label))), 0)

    is_reversed = agreement(column.heading) < 0
    if (flags := _flags(values, words)) or not values:
        return {value: int(flag != is_reversed) for value, flag in flags.items()}
    two = list({spelling(value): value for value in reversed(values)}.values())[::-1]
    two = sorted(two, key=values.index)[:2]
    if len(two) == 1:
        # An x says yes where the other cells are blank. Beside another mark it may as well say no.
        side = agreement(column.heading if normalise(two[0]) == "x" else two[0])
        return {two[0]: int(side > 0)} if side else None
    event_is_unnamed = not any(words.subject(text) for text, _ in witnesses)
    event = first_of(
        pick(two, agreement),
        by_class(two, words),
        None
        if is_reversed
        else pick(two, lambda value: words.relation(column.heading, value))
        if agreement(column.heading)
        else None,
        _by_the_scores(two, column, p, event_is_unnamed),
        None if is_reversed else pick(two, lambda value: words.relation(column.heading, value)),
        by_negation(two, words),
        by_known_event(two, words) if event_is_unnamed else None,
    )
    return None if event is None else {two[event]: 1, two[1 - event]: 0}


def _by_the_scores(two: Sequence[str], column: Sampled, p: Floats, event_is_unnamed: bool) -> int | None:
    """The class that the scores forecast, unless they are of no named event and forecast the good side."""
    if not column.two or not (column.best_fit(p).is_forecast or column.best_fit(p).follows):
        return None
    likelier = column.two[column.fit(p).separation < 0]
    side = next((turn for turn, value in enumerate(two) if spelling(value) == spelling(likelier)), None)
    return side if not event_is_unnamed or by_known_event(two, column.words) in (None, side) else None


def _flags(values: Sequence[str], words: Vocabulary) -> dict[str, bool]:
    """What each spelling of yes or no means; nothing where the classes have names, as in `Fraud` and `No`."""

    def flag(value: str) -> bool | None:
        if value == "-1":
            return None if "0" in values else False
        return True if words.is_just(value, "yes") else False if words.is_just(value, "no") else flag_of(value)

    flags = {value: each for value in values if (each := flag(value)) is not None}
    if len(set(flags.values())) == 2 or len(flags) in (0, len(values)):
        return flags
    commonest, second = values[:2]
    is_a_class = second.isdigit() or words.class_of(second) is not None or words.sides(second)
    return flags if commonest in flags and not is_a_class else {}
