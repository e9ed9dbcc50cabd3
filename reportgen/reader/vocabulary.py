"""What a label says, by the words in vocabulary.toml and those that the user adds."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

_DATA = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
CONCEPTS = tuple(_DATA["words"])
OUTCOME_CONCEPTS = ("true_positive", "false_positive", "false_negative", "true_negative")
_EVERYDAY_OUTCOMES = ("hit", "false_alarm", "miss", "correct_rejection")
_LONGEST_LABEL = 300

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_SYMBOLS = {"%": " pct ", "#": " nr ", "↓": " row ", "→": " column ", "✓": " yes ", "✔": " yes ", "✗": " no "}
_NEGATING_PREFIX = re.compile(r"^(?:non|un|nicht|in)(?=\w{4})")
_NOT_THE_SUBJECT = ("probability", "score", "filler", "yes", "no", "negation", "actual", "predicted", "cost", "benefit")


@lru_cache(maxsize=20_000)
def normalise(text: str) -> str:
    """Lower-case words without accents or punctuation: `P_BAD1` is `p bad 1`."""
    text = re.sub(r"(?i)n['’]t\b", " not", text[:_LONGEST_LABEL].strip())
    text = re.sub(
        r"(?:^|(?<=[\s(]))([+−-])(?:ve)?\)?$", lambda sign: "positive" if sign[1] == "+" else "negative", text
    )
    plain = "".join(_SYMBOLS.get(each, each) for each in unicodedata.normalize("NFKD", text) if not _is_accent(each))
    words = " ".join(re.findall(r"[^\W_]+", _WORD_BREAK.sub(" ", plain).casefold()))
    # A no-show is an event of its own, not the negation of one.
    return words.replace("no show", "noshow")


def _is_accent(character: str) -> bool:
    return "\u0300" <= character <= "\u036f"


@cache
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    def word(spelling: str) -> str:
        return spelling.replace("*", r"\w*") + ("s?" if len(spelling) > 1 and spelling[-1] != "*" else "")

    spelled = (" ".join(map(word, phrase.split())) for phrase in sorted(phrases, key=len, reverse=True) if phrase)
    return re.compile(rf"\b(?:{'|'.join(spelled)})\b")


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split(","))


class Vocabulary:
    def __init__(self, extra: Mapping[str, tuple[str, ...]] | None = None) -> None:
        added = {concept: tuple(map(normalise, phrases)) for concept, phrases in (extra or {}).items()}
        self._phrases = {name: _phrases(listed) + added.get(name, ()) for name, listed in _DATA["words"].items()}
        self._patterns: dict[str, re.Pattern[str]] = {}

    def pattern(self, concept: str) -> re.Pattern[str]:
        if concept not in self._patterns:
            self._patterns[concept] = _pattern(self._phrases[concept])
        return self._patterns[concept]

    def has(self, text: str, *concepts: str) -> bool:
        words = normalise(text)
        return any(self.pattern(concept).search(words) for concept in concepts)

    def is_just(self, text: str, concept: str) -> bool:
        return bool(self.pattern(concept).fullmatch(normalise(text)))

    def starts_with(self, text: str, *concepts: str) -> bool:
        return any(self.pattern(concept).match(normalise(text)) for concept in concepts)

    def says_percent(self, text: str) -> bool:
        """`Risk (%)` does, but `Top 10% score` does not."""
        return self.has(re.sub(r"\d ?%", "", text), "percent") or bool(re.search(r"\b0\s*(-|–|to)\s*100\b", text))

    def sieve(self, *concepts: str) -> str:
        """A pattern for whole columns of raw text. It lets through at least every label that has these concepts."""
        firsts = {phrase.split()[0].strip("*") for concept in concepts for phrase in self._phrases[concept] if phrase}
        return "(?i)" + "|".join(re.sub("[aeiou]", lambda vowel: f"[{vowel[0]}à-ü]", each) for each in sorted(firsts))

    def without(self, text: str, *concepts: str) -> str:
        words = normalise(text)
        for concept in concepts:
            words = self.pattern(concept).sub(" ", words)
        return " ".join(words.split())

    def only(self, text: str, concept: str, *beside: str) -> bool:
        """Whether the text names the concept and has no other words but those of `beside` and fillers."""
        return self.has(text, concept) and not self.without(text, concept, *beside, "filler")

    def outcome(self, text: str) -> int | None:
        """Which of TP, FP, FN and TN a label names, if it names exactly one."""
        for concepts in (OUTCOME_CONCEPTS, _EVERYDAY_OUTCOMES):
            if named := [index for index, concept in enumerate(concepts) if self.has(text, concept)]:
                return named[0] if len(named) == 1 else None
        return self._spelled_out(text)

    def _spelled_out(self, text: str) -> int | None:
        """`Predicted positive, actually negative`."""
        sides = []
        for axis in ("predicted", "actual"):
            found = self.pattern(axis).search(words := normalise(text))
            following = self.without(words[found.end() :], "filler").split()[:1] if found else []
            sides.append(self.class_of(following[0]) if following else None)
        predicted, actual = sides
        return None if predicted is None or actual is None else 2 * (not predicted) + (not actual)

    def class_of(self, text: str) -> bool | None:
        """True for yes, 1 or positive, False for their opposites, wherever in the label; None for both or neither."""
        words = [word for word in normalise(text).split() if len(word) > 1 or word.isdigit()] or [normalise(text)]
        says = {
            concept == "yes"
            for word in words
            for concept in ("yes", "no")
            # Beside other words, "true" and "si" name the axis, as in "True: no".
            if self.is_just(word, concept) and not (len(words) > 1 and self.is_just(word, "actual_hint"))
        }
        return says.pop() if len(says) == 1 else None

    def is_negated(self, text: str) -> bool:
        return self.has(text, "negation")

    def subject(self, text: str) -> list[str]:
        """The words that say what a label is about: `default` in `Predicted probability of default (%)`."""
        words = self.without(text, *_NOT_THE_SUBJECT, "rate", "actual_hint", "outcome").split()
        return [word for word in words if len(word) > 2 and not word.isdigit()]

    def relation(self, one: str, other: str) -> int:
        """1 where two labels name the same event, −1 where one names the other's opposite, else 0."""
        flips = self._denies(one) != self._denies(other)
        for mine in self.subject(one):
            for theirs in self.subject(other):
                if _same_stem(mine, theirs):
                    return -1 if flips else 1
        for mine in self.subject(one):
            for theirs in self.subject(other):
                if _same_stem(_NEGATING_PREFIX.sub("", mine), _NEGATING_PREFIX.sub("", theirs)):
                    return 1 if flips else -1
        mine_sides, their_sides = self.sides(one), self.sides(other)
        shared = mine_sides.keys() & their_sides.keys()
        return next((mine_sides[topic] * their_sides[topic] for topic in sorted(shared)), 0)

    def _denies(self, text: str) -> bool:
        return self.is_negated(text) or self.class_of(text) is False

    def sides(self, text: str) -> dict[str, int]:
        """For each known event that the label speaks of: 1 if it names the event, −1 if the opposite."""
        words, sides = normalise(text), {}
        for topic, listed in _DATA["opposites"].items():
            for sign, phrases in zip((1, -1), listed.split("|"), strict=True):
                if (pattern := _pattern(_phrases(phrases))).search(words):
                    sides[topic] = -sign if self._denies(pattern.sub(" ", words)) else sign
                    break
        return sides


def _same_stem(one: str, other: str) -> bool:
    shared = len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are words, not paths)
    shorter = min(len(one), len(other))
    return shared == shorter or shared >= max(4, min(shorter - 2, 6))
