"""Which is which, among amounts labelled in everyday words: `Wasted visit`, `Fraud we let through`.

Of the orders that the labels could be in, most would make a wrong decision pay. The labels' clues rank the rest.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from reportgen.model.text import normalise, same_stem
from reportgen.propose.vocabulary import Vocabulary

TP, FP, FN, TN = range(4)
SLOTS_OF = {2: (FP, FN), 3: (TP, FP, FN), 4: (TP, FP, FN, TN)}
_CLEAR_LEAD = 4
_STRONG = 2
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
    score: float
    is_contradicted: bool


def tokens(label: str, words: Vocabulary) -> list[Token]:
    """A denial binds the next word that means anything."""
    found, is_denied = [], False
    for word in normalise(label).split():
        if words.is_just(word, "negation"):
            is_denied = True
        elif (
            len(word) > 2
            and not word.isdigit()
            and not any(
                words.is_just(word, each) for each in ("filler", "connective", "actual", "cost", "benefit", "per")
            )
        ):
            has_prefix = (
                word.startswith(("un", "non"))
                and len(word) > 6
                and not words.sides(word)
                and not word.startswith(("under", "unit"))
            )
            found.append((word.removeprefix("non").removeprefix("un") if has_prefix else word, is_denied != has_prefix))
            is_denied = False
    return found


def _is_same(one: Token, other: Token) -> bool:
    return one[1] == other[1] and same_stem(one[0], other[0])


def clues(labels: Sequence[str], witnesses: Witnesses, words: Vocabulary) -> list[Clue]:
    every = [tokens(label, words) for label in labels]

    def bearers(token: Token) -> int:
        return sum(any(_is_same(token, each) for each in own) for own in every)

    found = []
    for label, own in zip(labels, every, strict=True):
        # A word that most labels have names the case, and says nothing of it.
        telling = [token for token in own if bearers(token) <= 2]
        states = {token: _state(token, label, witnesses, words) for token in telling}
        others = [token for token in telling if not states[token]]
        cue = _cue(label, own, words)
        is_denied_elsewhere = any(bearers((word, True)) for word, denied in others if not denied)
        is_denied_here = [2 if bearers((word, False)) else 1 for word, denied in others if denied]
        is_passive = words.has(words.without(label, "like_false_alarm"), "inaction")
        acted = -2 if is_passive else -max(is_denied_here) if is_denied_here else 2 * is_denied_elsewhere
        happened = max(-3, min(3, sum(set(states.values())))) or _phrase_state(label, witnesses, words) * (
            not any(states.values())
        )
        was_right = 2 * (words.has(label, "correct") - words.has(label, "wrong"))
        found.append(
            Clue(
                acted + 2 * cue[0] * (acted * cue[0] <= 0), happened + 2 * cue[1] * (happened * cue[1] <= 0), was_right
            )
        )
    return found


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


def _state(token: Token, label: str, witnesses: Witnesses, words: Vocabulary) -> int:
    word, denied = token
    if words.has(word, "inaction") and words.has(label, "left_alone"):
        return 0
    said = next((3 * sign * relation for text, sign in witnesses if (relation := words.relation(text, word))), 0)
    return (said or _known_side(word, witnesses, words)) * (-1 if denied else 1)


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


def shared_words(labels: Sequence[str], words: Vocabulary) -> Counter[tuple[int, int]]:
    """For each two labels, the words that they alone have. Such labels share their action or their state."""
    every, shared = [tokens(label, words) for label in labels], Counter[tuple[int, int]]()
    for pair in combinations(range(len(labels)), 2):
        for token in every[pair[0]]:
            bearers = tuple(turn for turn, own in enumerate(every) if any(_is_same(token, each) for each in own))
            shared[pair] += bearers == pair
    return +shared


def strength(labels: Sequence[str], witnesses: Witnesses, words: Vocabulary) -> float:
    """How much the labels sound like the results of a decision, from 0 to about 1 for each."""
    own = clues(labels, witnesses, words)
    crossed = min(len(shared_words(labels, words)), 4) / 4 if len(labels) == 4 else 0
    return sum(1 if clue.is_telling else 0.4 * bool(clue.acted or clue.happened) for clue in own) + crossed * 1.5


def orders(
    labels: Sequence[str],
    amounts: Sequence[float] | None,
    signs: Sequence[int],
    witnesses: Witnesses,
    words: Vocabulary,
    fixed: Mapping[int, int],
) -> list[Order]:
    """The likeliest first. `fixed` gives the slots that the settings state, by label. Counts have no `amounts`."""
    own, shared = clues(labels, witnesses, words), shared_words(labels, words) if len(labels) == 4 else {}
    found = []
    for slots in permutations(SLOTS_OF[len(labels)]):
        if any(slots[turn] != slot for turn, slot in fixed.items()):
            continue
        agreements = [each for clue, slot in zip(own, slots, strict=True) for each in clue.agreement(slot)]
        crossing = sum(-1 if slots[one] + slots[other] == 3 else 1 for one, other in shared)
        for sign in signs:
            costs = dict.fromkeys(range(4), 0.0) | {
                slot: sign * each for slot, each in zip(slots, amounts or (), strict=False)
            }
            if amounts is None or (costs[FP] > costs[TN] and costs[FN] > costs[TP]):
                # Among equals, the textbook's order, and a miss that costs more than a false alarm.
                habit = (
                    0.2 * (list(slots) == sorted(slots))
                    + 0.1 * (costs[FN] - costs[TP] > costs[FP] - costs[TN])
                    + 0.3 * (not costs[TN])
                    + 0.05 * sign
                )
                found.append(Order(slots, sign, sum(agreements) + crossing + habit, min(agreements) <= -_STRONG))
    return sorted(found, key=lambda order: -order.score)


def distinct(ranked: Sequence[Order], rows: Sequence[object]) -> list[Order]:
    """Two labels with the same numbers may change places without changing anything."""
    seen: dict[object, Order] = {}
    for order in ranked:
        seen.setdefault((order.sign, frozenset(zip(order.slots, rows, strict=True))), order)
    return list(seen.values())


def is_clear(ranked: Sequence[Order]) -> bool:
    if not ranked or ranked[0].is_contradicted:
        return False
    return len(ranked) == 1 or round(ranked[0].score) - round(ranked[1].score) >= _CLEAR_LEAD
