"""What a label says, by the words in vocabulary.toml and those that the user adds."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

from reportgen.model.place import Place
from reportgen.model.problems import Problems
from reportgen.model.settings import WORDS_PREFIX
from reportgen.model.text import LONGEST_LABEL, normalise, same_stem

_DATA = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
CONCEPTS = tuple(_DATA["words"])
_BASE_FORMS = {form: base for base, forms in _DATA["forms"].items() for form in forms.split()}
OUTCOME_CONCEPTS = ("true_positive", "false_positive", "false_negative", "true_negative")
_EVERYDAY_OUTCOMES = ("hit", "false_alarm", "miss", "correct_rejection")
_SHORT_WORD = 4

_CODE_FOR_ONE = re.compile(r"(?i)\b(?:1|y|yes)\s*=|=\s*1\b")
_CODE_FOR_ZERO = re.compile(r"(?i)\b(?:0|n|no)\s*=[^,;/)=]*?(?=[,;/)]|$|\b1\s*=)|[^,;/(=]*=\s*0\b")
_ABSENCE = re.compile(r"(?i)(?<=\w)(?: absent\b| ruled out\b|[- ]free\W*$)")  # "Disease absent", "Defect-free"
_PRESENCE = re.compile(r"(?i)(?<=\w) present\b")
_NO_UNIT = re.compile(r"\s\([-−]\)$")  # "Probability (-)", unlike "Predicted (-)"
_LEGEND = re.compile(
    r"(?i)\d+[.,]\d+|\b[01]\s*(?:[-–/]|\.\.|to|or)\s*\d+(?:\.0)?\b|\s\([a-z]\)|\bor not\b|"
    r"\b(?:yes|y|true|ja|oui|s[ií])\s*(?:/|or)\s*(?:no|n|false|nein|non)\b|\b(?:no|n)\s*/\s*(?:yes|y)\b"
)
_NEGATING_PREFIX = re.compile(r"^(?:non|un|nicht|in)(?=\w{4})")
_NOT_THE_SUBJECT = (
    "probability", "score", "filler", "yes", "no", "negation", "actual", "predicted", "model", "cost", "benefit",
    "rate", "actual_hint", "outcome",
)  # fmt: skip


@lru_cache(maxsize=20_000)
def without_legend(text: str) -> str:
    """The no of `(Yes/No)` and the 0 of `(0-100)` or `v2.0` deny nothing. `(1 = repaid, 0 = not)` says repaid."""
    text = _ABSENCE.sub(" not", _PRESENCE.sub("", text[:LONGEST_LABEL]))
    if _NO_UNIT.search(text) and _pattern(_phrases(_DATA["words"]["probability"])).search(normalise(text)):
        text = _NO_UNIT.sub("", text)
    if _CODE_FOR_ONE.search(text):
        text = _CODE_FOR_ZERO.sub(" ", text)
    return _LEGEND.sub(" ", text) if re.search(r"[^\W\d]", _LEGEND.sub("", text)) else text


@cache
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    def word(spelling: str) -> str:
        return spelling.replace("*", r"\w*") + ("s?" if len(spelling) > 1 and spelling[-1] not in "*s" else "")

    spelled = (" ".join(map(word, phrase.split())) for phrase in sorted(phrases, key=len, reverse=True) if phrase)
    return re.compile(rf"\b(?:{'|'.join(spelled)})\b")


@cache
def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split(","))


def check_words(keys: Iterable[str], places: Mapping[str, Place], problems: Problems) -> None:
    """A `Words for …` setting must name a part of the vocabulary."""
    for key in keys:
        if (concept := key.removeprefix(WORDS_PREFIX)) not in CONCEPTS:
            nearest = difflib.get_close_matches(concept, CONCEPTS, 1, 0)[0].replace("_", " ")
            message = (
                f'{places.get(key) or "A setting"} adds words for "{concept}", which is no part of the vocabulary.'
            )
            problems.error("bad_setting", places.get(key), message, f'Did you mean "Words for {nearest}"?')


_remembered = lru_cache(maxsize=50_000)  # The same few labels are asked about over and over.


def vocabulary(extra: Mapping[str, tuple[str, ...]] | None = None) -> "Vocabulary":
    """Workbooks that add the same words share what is already worked out."""
    return _shared(tuple((extra or {}).items()))


@lru_cache(maxsize=16)
def _shared(extra: tuple[tuple[str, tuple[str, ...]], ...]) -> "Vocabulary":
    return Vocabulary(dict(extra))


class Vocabulary:
    def __init__(self, extra: Mapping[str, tuple[str, ...]]) -> None:
        added = {concept: tuple(map(normalise, phrases)) for concept, phrases in extra.items()}
        self._phrases = {name: _phrases(listed) + added.get(name, ()) for name, listed in _DATA["words"].items()}

    @_remembered
    def pattern(self, concept: str) -> re.Pattern[str]:
        return _pattern(self._phrases[concept])

    @_remembered
    def has(self, text: str, *concepts: str) -> bool:
        words = normalise(text)
        return any(self.pattern(concept).search(words) for concept in concepts)

    @_remembered
    def is_just(self, text: str, concept: str) -> bool:
        return bool(self.pattern(concept).fullmatch(normalise(text)))

    def starts_with(self, text: str, *concepts: str) -> bool:
        return any(self.pattern(concept).match(normalise(text)) for concept in concepts)

    def says_percent(self, text: str) -> bool:
        """`Risk (%)` does, but `Top 10% score` does not."""
        return self.has(re.sub(r"\d ?%", "", text), "percent") or bool(re.search(r"\b0\s*(-|–|to)\s*100\b", text))

    @_remembered
    def sieve(self, *concepts: str) -> str:
        """A pattern that picks, from whole columns of raw text, the labels that may have these concepts."""

        def spelled(word: str) -> str:
            letters = re.sub("[aeiou]", r"[\g<0>à-ü]", word.strip("*"))
            is_short = len(word) <= _SHORT_WORD
            return rf"(?:^|[^a-z]){letters}s?(?:$|[^a-z])" if is_short else letters

        longest = {max(each.split(), key=len) for concept in concepts for each in self._phrases[concept] if each}
        return "(?i)" + "|".join(map(spelled, sorted(longest)))

    @_remembered
    def without(self, text: str, *concepts: str) -> str:
        words = normalise(text)
        for concept in concepts:
            words = self.pattern(concept).sub(" ", words)
        return " ".join(words.split())

    @_remembered
    def only(self, text: str, concept: str, *beside: str) -> bool:
        """Whether the text names the concept and has no other words but those of `beside` and fillers."""
        return self.has(text, concept) and not self.without(text, concept, *beside, "filler")

    @_remembered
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

    @_remembered
    def class_of(self, text: str) -> bool | None:
        """True for yes, 1 or positive, False for their opposites, wherever in the label; None for both or neither."""
        plain = normalise(without_legend(text))
        words = [word for word in plain.split() if len(word) > 1 or word.isdigit()] or [plain]
        says = {
            concept == "yes"
            for word in words
            for concept in ("yes", "no")
            # Beside other words, "true" and "si" name the axis, as in "True: no".
            if self.is_just(word, concept) and not (len(words) > 1 and self.is_just(word, "actual_hint"))
        }
        return says.pop() if len(says) == 1 else None

    def is_negated(self, text: str) -> bool:
        return self.has(without_legend(text), "negation")

    @_remembered
    def subject(self, text: str) -> Sequence[str]:
        """The words that say what a label is about: `default` in `Predicted probability of default (%)`."""
        # Damage or a write-off is an event where it has a probability or a yes and no, and a cost elsewhere.
        kept = [found[0] for found in self.pattern("costly_event").finditer(normalise(text))]
        words = self.without(without_legend(text), *_NOT_THE_SUBJECT).split()
        return [word for word in " ".join(kept + words).split() if len(word) > 2 and not word.isdigit()]

    @_remembered
    def relation(self, one: str, other: str) -> int:
        """1 where two labels name the same event, −1 where one names the other's opposite, else 0."""
        flips = self._denies(one) != self._denies(other)
        pairs = list(product(self.subject(one), self.subject(other)))
        if any(_same_word(*pair) for pair in pairs):
            return -1 if flips else 1
        for pair in pairs:
            (mine, my_prefixes), (theirs, their_prefixes) = (_NEGATING_PREFIX.subn("", word) for word in pair)
            if _same_word(mine, theirs):
                return -1 if flips == (my_prefixes == their_prefixes) else 1
        mine_sides, their_sides = self.sides(one), self.sides(other)
        shared = mine_sides.keys() & their_sides.keys()
        return next((mine_sides[topic] * their_sides[topic] for topic in sorted(shared)), 0)

    @_remembered
    def words_shared(self, one: str, other: str) -> int:
        """How many words of one label's subject the other has too."""
        return sum(any(_same_word(mine, each) for each in self.subject(other)) for mine in self.subject(one))

    @_remembered
    def _denies(self, text: str) -> bool:
        return self.is_negated(text) or self.class_of(text) is False

    @_remembered
    def sides(self, text: str) -> Mapping[str, int]:
        """For each known event that the label speaks of: 1 if it names the event, −1 if the opposite."""
        words, sides = normalise(without_legend(text)), {}
        for topic, listed in _DATA["opposites"].items():
            for sign, phrases in zip((1, -1), listed.split("|"), strict=True):
                if (pattern := _pattern(_phrases(phrases))).search(words):
                    sides[topic] = -sign if self._denies(pattern.sub(" ", words)) else sign
                    break
        return sides


def _same_word(one: str, other: str) -> bool:
    bases = (_BASE_FORMS.get(word.removesuffix("s"), word) for word in (one, other))
    return same_stem(one, other) or same_stem(*bases)
