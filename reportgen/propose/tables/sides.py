"""Which of two labels is the event, and which of two actions the positive one."""

import re
from collections.abc import Callable, Sequence

from reportgen.model.place import Place
from reportgen.model.problems import quote
from reportgen.model.text import normalise, same_stem
from reportgen.propose.context import Context
from reportgen.propose.vocabulary import Vocabulary

Two = Sequence[str]
_AXIS_PREFIX = re.compile(
    r"(?i)^(?:(?:cost|benefit|profit|loss|payoff|value)s?\s+)?(?:if|when|actual(?:ly)?)\b[\s:=–-]*"
)
_NON = re.compile(r"(?i)\bnon-")
_CODE = re.compile(r"(?i)\s*\((?:[01]|positive|negative|yes|no|[$€£])\)|^[01]\s*[-=:]\s*")


def pick(labels: Two, score: Callable[[str], float]) -> int | None:
    """The label that scores higher, unless they score alike."""
    first, second = map(score, labels)
    return None if first == second else int(second > first)


def by_name(labels: Two, name: str | None, words: Vocabulary) -> int | None:
    if not name:
        return None
    return pick(labels, lambda label: 2 * (normalise(label) == normalise(name)) or words.relation(name, label))


def by_class(labels: Two, words: Vocabulary) -> int | None:
    """Yes and no, 1 and 0, positive and negative."""
    classes = [normalise(label) == "p" or words.class_of(label) for label in labels]
    return classes.index(True) if set(classes) == {True, False} else None


def by_negation(labels: Two, words: Vocabulary) -> int | None:
    plain = pick(labels, lambda label: not words.is_negated(label))
    if plain is None and words.relation(*labels) == -1 and not words.sides(labels[0]):
        return pick(labels, lambda label: -len(" ".join(words.subject(label))))  # "Paid" and "Unpaid"
    return plain


def denies(label: str, words: Vocabulary) -> bool:
    """Non-compliance, like insolvency, is an event in its own right."""
    return words.is_negated(_NON.sub("", label))


def by_known_event(labels: Two, words: Vocabulary) -> int | None:
    if any(normalise(label) == "present" for label in labels):
        return None  # A pupil's absence is the event, but a disease's presence.
    return pick(labels, lambda label: sum(words.sides(label).values()))


def first_of(*answers: int | None) -> int | None:
    return next((answer for answer in answers if answer is not None), None)


def plain_name(label: str) -> str:
    name = _CODE.sub("", _AXIS_PREFIX.sub("", label)).strip()
    return name or label


class Sides:
    """Remembers its answers, so that costs and counts agree and the report can use the business's words."""

    def __init__(
        self,
        context: Context,
        probability_headings: Sequence[str],
        other_headings: Sequence[str],
        forecast: Sequence[tuple[str, int]],
    ) -> None:
        """`forecast` has the outcomes' words for what high scores go with (1), and for its opposite (−1)."""
        self._forecast = forecast
        self.context, self._words = context, context.words
        self._probability_headings, self._other_headings = probability_headings, other_headings
        self.event = context.settings.event
        self.cost_labels: dict[int, str] = {}  # by position, once the costs are known
        self.actions: tuple[str | None, str | None] = (None, None)

    def event_of(self, states: Two, costlier: int | None, place: Place) -> int | None:
        words = self._words

        def by_headings(headings: Sequence[str]) -> int | None:
            def likeness(state: str) -> int:
                """Of `Block is sound` and `Block is flawed`, the one with more of the heading's words."""
                return sum(words.relation(each, state) * max(words.words_shared(state, each), 1) for each in headings)

            return pick(states, likeness)

        matched, plain = by_headings(self._probability_headings), by_negation(states, words)
        matched = first_of(
            matched,
            pick(states, lambda state: sum(sign * words.relation(text, state) for text, sign in self._forecast)),
        )
        # A risk is seldom that of the cheaper state, even if the other is worded as its denial: safe or unsafe.
        is_risk = any(words.has(heading, "risk") for heading in self._probability_headings)
        if is_risk and matched is None and costlier not in (None, plain):
            plain = None
        # "Probability of not responding" leaves responding the event; "probability of not repaying" names a default.
        is_denial = matched is None or denies(states[matched], words)
        if plain is not None and is_denial and matched != by_known_event(states, words):
            matched = plain
        # The words in which several models' headings differ name the models, and not the event.
        subjects = [set(words.subject(heading)) for heading in self._probability_headings]
        names_an_event = bool(subjects and set.intersection(*subjects))
        found = first_of(
            by_name(states, self.event, words),
            by_name(states, next(iter(self.context.settings.event_value), None), words) if not names_an_event else None,
            by_class(states, words),
            matched,
            plain,
            self._by_cost_labels(states, (0, 2)),
            by_headings(self._other_headings),
            None if names_an_event else by_known_event(states, words),
        )
        if found is None:
            message = (
                f"Which of {quote(states[0])} and {quote(states[1])} at {place} is the event, "
                "whose probability is given?"
            )
            self.context.problems.ask(
                "event_unclear", place, message, "event", list(map(plain_name, states))[:: -1 if costlier else 1]
            )
        elif not self.event and words.subject(states[found]):
            self.event = plain_name(states[found])
        return found

    def _by_cost_labels(self, labels: Two, positions: tuple[int, int]) -> int | None:
        """The label whose words the costs at these positions have, and the other costs lack."""

        def share(label: str) -> float:
            own = set(normalise(label).split())
            return sum(
                len(own & set(normalise(text).split())) * (1 if at in positions else -1)
                for at, text in self.cost_labels.items()
            )

        return pick(labels, share)

    def _mirror(self, actions: Two, states: Two) -> int | None:
        """Actions that are named after the states are predictions of them."""

        def is_named_after(action: str, state: str) -> bool:
            own, other = map(self._words.subject, (action, state))
            are_alike = len(own) == len(other) and all(map(same_stem, own, other))
            return are_alike and self._words.is_negated(action) == self._words.is_negated(state)

        orders = [all(map(is_named_after, each, states)) for each in (actions, actions[::-1])]
        return orders.index(True) if sum(orders) == 1 else None

    def positive_by_words(self, actions: Two, states: Two) -> int | None:
        """`states` has the event first."""
        words, settings = self._words, self.context.settings
        negative = by_name(actions, settings.negative_action or self.actions[1], words)
        return first_of(
            by_name(actions, settings.positive_action or self.actions[0], words),
            None if negative is None else 1 - negative,
            by_class(actions, words),
            self._mirror(actions, states),
            self._by_cost_labels(actions, (0, 1)),
            by_negation(actions, words),
            pick(actions, lambda action: not words.has(action, "passive")),
        )

    def positive_of(self, actions: Two, states: Two, favoured: int | None, place: Place) -> int | None:
        """`favoured` is the action that gains as the event grows likelier."""
        found = first_of(self.positive_by_words(actions, states), favoured)
        if found is None:
            message = (
                f"Which of {quote(actions[0])} and {quote(actions[1])} at {place} is done when the event is likely?"
            )
            self.context.problems.ask("action_unclear", place, message, "positive_action", actions)
        elif self._mirror(actions, states) is None and not self.actions[0] and by_class(actions, self._words) is None:
            self.actions = plain_name(actions[found]), plain_name(actions[1 - found])
        return found
