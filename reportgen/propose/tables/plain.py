"""Which is which, among amounts labelled in everyday words: `Wasted visit`, `Fraud we let through`.

Of the orders that the labels could be in, most would make a wrong decision pay. The labels' clues rank the rest.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, permutations

from reportgen.model.text import normalise, same_stem
from reportgen.propose.vocabulary import Vocabulary

TP, FP, FN, TN = range(4)
_CLEAR_LEAD = 4
_STRONG = 2
_CLAUSE_BREAK = re.compile(r"(?i)[,;:(]|\s[-–/&+]\s|\s(?:and|but|who|that|und|aber|et|mais|pero)\s")
_EMPTY_WORDS = ("filler", "connective", "actual", "cost", "benefit", "per")
_DENYING_PREFIX = re.compile(r"(?:non|un(?!der|it))(?=\w{4})")
# What each kind of word says of having acted, and of the event.
_CUES = {"like_hit": (1, 1), "like_false_alarm": (1, -1), "like_miss": (-1, 1), "correct_rejection": (-1, -1)}

Witnesses = Sequence[tuple[str, int]]  # texts that name the event (1) or its opposite (−1)
Token = tuple[str, bool]  # a word, and whether it is denied


@dataclass(frozen=True)
class Clue:
    """Each is above 0 for yes and below for no, by how sure the words are."""

    acted: int = 0
    happened: int = 0
    was_right: int = 0

    @property
    def is_telling(self) -> bool:
        return bool(self.acted and self.happened) or bool(self.was_right and (self.acted or self.happened))

    def agreement(self, slot: int) -> list[int]:
        acted, happened = 1 - 2 * (slot >= FN), 1 - 2 * (slot % 2)
        return [self.acted * acted, self.happened * happened, self.was_right * acted * happened]


@dataclass(frozen=True)
class Order:
    slots: tuple[int, ...]  # of each label
    sign: int  # 1 for costs, −1 for benefits
    score: int  # by the evidence
    habit: float  # by how such lists usually go, which ranks equals and settles nothing
    is_contradicted: bool


@lru_cache(maxsize=20_000)
def tokens(label: str, words: Vocabulary) -> tuple[Token, ...]:
    """A denial binds the next word that means anything."""
    found, is_denied = [], False
    for word in normalise(label).split():
        if words.is_just(word, "negation"):
            is_denied = True
        elif len(word) > 2 and not word.isdigit() and not any(words.is_just(word, each) for each in _EMPTY_WORDS):
            prefix = None if words.sides(word) else _DENYING_PREFIX.match(word)
            found.append((word[prefix.end() :] if prefix else word, is_denied != bool(prefix)))
            is_denied = False
    return tuple(found)


@lru_cache(maxsize=1000)
def _bearers(token: Token, every: tuple[tuple[Token, ...], ...]) -> tuple[int, ...]:
    """The labels that have a word, in some form."""
    word, denied = token
    return tuple(
        turn for turn, own in enumerate(every) if any(denied == each[1] and same_stem(word, each[0]) for each in own)
    )


def clues(labels: Sequence[str], witnesses: Witnesses, words: Vocabulary) -> list[Clue]:
    every = tuple(tokens(label, words) for label in labels)
    sides = {
        word: _side(word, label, witnesses, words) for label, own in zip(labels, every, strict=True) for word, _ in own
    }

    def state(token: Token) -> int:
        """`Donate` says what `donated` does."""
        side = sides.get(token[0]) or next(
            (each for word, each in sides.items() if each and same_stem(word, token[0])), 0
        )
        return -side if token[1] else side

    found = []
    for label, own in zip(labels, every, strict=True):
        # A word that most labels have names the case, and says nothing of it.
        telling = [token for token in own if len(_bearers(token, every)) <= max(min(2, len(labels) - 1), 1)]
        states = set(map(state, telling)) - {0}
        happened = max(-3, min(3, sum(states))) if states else _phrase_state(label, witnesses, words)
        # Of "Not mailed, no reply", the first clause is what was done and the last what happened.
        first, *rest = _CLAUSE_BREAK.split(label, maxsplit=1)
        later = [token for token in telling if not state(token) and rest and token not in tokens(first, words)]
        states_come_first = any(map(state, tokens(first, words)))
        of_state = [] if states_come_first else later
        happened = happened or _denial(of_state, every)
        is_passive = words.has(words.without(label, "like_false_alarm"), "inaction")
        acted = (
            -_STRONG
            if is_passive
            else _denial([each for each in telling if not state(each) and each not in of_state], every)
        )
        cued_action, cued_state = _cue(label, own, words)
        # A cue that two labels have, as in "Pulled early", is their action.
        cued_state *= not any(len(_bearers(each, every)) > 1 and words.has(each[0], *_CUES) for each in own)
        was_right = _STRONG * (
            words.has(label, "rightly") - words.has(words.without(label, "like_false_alarm"), "wrong")
        )
        found.append(Clue(_with_cue(acted, cued_action), _with_cue(happened, cued_state), was_right))
    return found


def _with_cue(said: int, cue: int) -> int:
    """A cue that only agrees adds nothing, and one that disagrees takes away."""
    return said if said * cue > 0 else said + _STRONG * cue


def _denial(own: Sequence[Token], every: tuple[tuple[Token, ...], ...]) -> int:
    """Surest where one label denies what another says: `mailed` and `not mailed`."""
    contrasted = [denied for word, denied in own if _bearers((word, not denied), every)]
    if contrasted:
        return -_STRONG if contrasted[0] else _STRONG
    return -any(denied for _, denied in own)


def _cue(label: str, own: Sequence[Token], words: Vocabulary) -> tuple[int, int]:
    cues = {signs for concept, signs in _CUES.items() if words.has(label, concept)}
    if any(denied and words.has(word, "like_hit") for word, denied in own):
        return -1, 1
    if words.has(label, "correct_rejection"):
        return -1, -1
    if any(denied and words.has(word, "like_miss") for word, denied in own) or not cues:
        return 0, 0
    acted, happened = ({signs[side] for signs in cues} for side in (0, 1))
    return (acted.pop() if len(acted) == 1 else 0), (happened.pop() if len(happened) == 1 else 0)


def _side(word: str, label: str, witnesses: Witnesses, words: Vocabulary) -> int:
    """Above 0 for a word that names the event, and below for its opposite."""
    if word in ("left", "leave") and words.has(label, "left_alone"):
        return 0
    said = next((3 * sign * relation for text, sign in witnesses if (relation := words.relation(text, word))), 0)
    return said or _known_side(word, witnesses, words)


def _known_side(text: str, witnesses: Witnesses, words: Vocabulary) -> int:
    """`Healthy` and `genuine` are no event, unless the scores are of the good side."""
    is_of_good_side = sum(sign * sum(words.sides(each).values()) for each, sign in witnesses) < 0
    side = sum(words.sides(text).values()) or -words.has(text, "reassuring")
    return 0 if not side or is_of_good_side else 2 if side > 0 else -2


def _phrase_state(label: str, witnesses: Witnesses, words: Vocabulary) -> int:
    """For states of two words, such as `on time`."""
    pairs = [" ".join(pair) for pair in zip(normalise(label).split(), normalise(label).split()[1:], strict=False)]
    phrases = [pair for pair in pairs if words.sides(pair) and not any(map(words.sides, pair.split()))]
    return _known_side(phrases[0], witnesses, words) if len(phrases) == 1 and not words.is_negated(label) else 0


def shared_words(labels: Sequence[str], words: Vocabulary) -> set[tuple[int, ...]]:
    """The pairs of labels that alone have some word. Such labels share their action or their state."""
    every = tuple(tokens(label, words) for label in labels)
    return {bearers for own in every for token in own if len(bearers := _bearers(token, every)) == 2}


def speaks_of_the_event(labels: Sequence[str], witnesses: Witnesses, words: Vocabulary) -> bool:
    """Where the scores are of a named event that no label names, "does not fit" may be the event or its opposite."""
    if not any(words.subject(text) for text, _ in witnesses):
        return True
    return any(
        _side(word, label, witnesses, words) or _phrase_state(label, witnesses, words) or words.has(label, *_CUES)
        for label in labels
        for word, _ in tokens(label, words)
    )


def has_clue(label: str, witnesses: Witnesses, words: Vocabulary) -> bool:
    """Whether a label by itself says anything of an action or of the event."""
    return clues([label], witnesses, words) != [Clue()]


def strength(labels: Sequence[str], witnesses: Witnesses, words: Vocabulary) -> float:
    """How much the labels sound like the results of a decision, from 0 to about 1 for each."""
    own = clues(labels, witnesses, words)
    crossed = (min(len(shared_words(labels, words)), 4) / 4) ** 2 if len(labels) == 4 else 0
    return sum(1 if clue.is_telling else 0.4 * bool(clue.acted or clue.happened) for clue in own) + crossed * 2.5


def orders(
    labels: Sequence[str],
    amounts: Sequence[float] | None,
    signs: Sequence[int],
    witnesses: Witnesses,
    words: Vocabulary,
    fixed: Mapping[int, int],
) -> list[Order]:
    """The likeliest first. `fixed` gives the slots that the settings state, by label. Counts have no `amounts`."""
    own, shared = clues(labels, witnesses, words), shared_words(labels, words) if len(labels) == 4 else set()
    # Two results that cost the same are the same action, whose cost does not depend on the event.
    equal = [pair for pair in combinations(range(len(labels)), 2) if amounts and amounts[pair[0]] == amounts[pair[1]]]
    found = []
    for slots in permutations(range(4), len(labels)):
        if any(slots[turn] != slot for turn, slot in fixed.items()):
            continue
        agreements = [each for clue, slot in zip(own, slots, strict=True) for each in clue.agreement(slot)]
        crossing = sum(-1 if slots[one] + slots[other] == 3 else 1 for one, other in shared)
        sharing = sum(slots[one] // 2 == slots[other] // 2 for one, other in equal)
        for sign in signs:
            costs = [0.0] * 4
            for slot, amount in zip(slots, amounts or (), strict=False):
                costs[slot] = sign * amount
            if amounts is None or (costs[FP] > costs[TN] and costs[FN] > costs[TP]):
                score = sum(agreements) + crossing + sharing
                found.append(Order(slots, sign, score, _habit(slots, sign, costs), min(agreements) <= -_STRONG))
    return sorted(found, key=lambda order: -order.score - order.habit)


def _habit(slots: Sequence[int], sign: int, costs: Sequence[float]) -> float:
    """Lists start with the hit, the event is what costs or earns most, and leaving a good case alone is free."""
    habits = (
        slots[0] == TP,
        list(slots) == sorted(slots),
        abs(costs[TP]) + abs(costs[FN]) > abs(costs[FP]) + abs(costs[TN]),
        not costs[TN],
        sign > 0,
    )
    return 0.7 * sum(habits)


def distinct(ranked: Sequence[Order], rows: Sequence[object]) -> list[Order]:
    """Two labels with the same numbers may change places without changing anything."""
    seen: dict[object, Order] = {}
    for order in ranked:
        seen.setdefault((order.sign, frozenset(zip(order.slots, rows, strict=True))), order)
    return list(seen.values())


def is_clear(ranked: Sequence[Order]) -> bool:
    """Fewer than four amounts are clear only as the two errors, since the rest would be taken as 0."""
    if not ranked or ranked[0].is_contradicted or sorted(ranked[0].slots) not in ([FP, FN], [TP, FP, FN, TN]):
        return False
    return all(ranked[0].score - other.score >= _CLEAR_LEAD for other in ranked[1:])
