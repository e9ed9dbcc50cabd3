"""What the labels around a grid say of its axes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.propose.tables.marks import mark_of
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.view import Cell

PLAINLY = 10
_CLAUSE_BREAK = re.compile(r"[,;.\\/|\n]|\b(?:and|und|et|vs|by)\b|(?<=\))|(?<=\w.[↓→])|\s{2,}")
_LONGEST_AXIS_LABEL = 7


@dataclass(frozen=True)
class AxisWords:
    words: Vocabulary
    subjects: Sequence[str]  # the headings that say what the event is
    turned: bool

    def are_opposed(self, labels: Sequence[str]) -> bool:
        one, other = labels
        words = self.words
        return bool(other) and (
            {words.class_of(one), words.class_of(other)} == {True, False}
            or (words.is_negated(one) != words.is_negated(other))
            or words.relation(one, other) == -1
        )

    def are_known_opposites(self, labels: Sequence[str]) -> bool:
        """`Defective` and `Good`."""
        return (
            len(labels) == 2
            and sum(self.words.sides(labels[0]).values()) * sum(self.words.sides(labels[1]).values()) < 0
        )

    def is_axis(self, labels: Sequence[str], around: Sequence[Cell]) -> bool:
        named = (
            self.any_says(around)
            or any(self.from_prose(cell.text, is_corner=True) for cell in around)
            or self.all_say(labels)
        )
        return bool(named or self.matches_subject(labels) or (len(labels) == 2 and self.are_opposed(labels)))

    def matches_subject(self, labels: Sequence[str]) -> bool:
        return any(self.words.relation(subject, label) for subject in self.subjects for label in labels)

    def repeats_subject(self, labels: Sequence[str]) -> bool:
        """In its very words, which says more than a related one."""
        return any(self.words.words_shared(label, subject) for subject in self.subjects for label in labels)

    def lean(self, text: str, in_corner: bool = False) -> int:
        """Above 0 where a label speaks of what happened, below where of a prediction; PLAINLY for a plain word."""
        if len(text.split()) > _LONGEST_AXIS_LABEL:
            return 0
        has = self.words.has
        # "We would win" is no thing that we do.
        own = self.words.without(text, "model", "supposition")
        strong = has(text, "actual") - has(own or text, "predicted")
        is_flag = self.words.is_just(text, "yes") and not in_corner
        return PLAINLY * strong or (has(text, "actual_hint") and not is_flag) - has(text, "predicted_hint")

    def any_says(self, cells: Sequence[Cell]) -> int:
        return max((self.lean(cell.text) for cell in cells), key=abs, default=0)

    def all_say(self, labels: Sequence[str]) -> int:
        leans = [self.lean(label) for label in labels]
        return min(leans, key=abs) if min(leans) > 0 or max(leans) < 0 else 0

    def from_prose(self, text: str, is_corner: bool) -> int:
        """`Actual \\ Predicted`, or `Rows are actual, columns are predicted`. Above 0 where the rows are actual."""
        if not is_corner and (self.words.has(text, "doubt") or "?" in text):
            return 0
        clauses = _CLAUSE_BREAK.split(text)
        words, total = self.words, 0
        for clause in clauses:
            down, across = words.has(clause, "rows"), words.has(clause, "columns")
            total += (down - across) * self.lean(" ".join(clause.split()[-_LONGEST_AXIS_LABEL:]))
        if total:
            return total * (-1 if self.turned else 1)
        leans = [lean for each in clauses if not mark_of(each, words) and (lean := self.lean(each, is_corner))]
        if not is_corner or not leans or (len(leans) > 1 and leans[0] * leans[-1] > 0):
            return 0
        # The first name in a corner is that of the sheet's rows. Beside actions that run across, a lone one may name
        # either axis, and their number settles it.
        return leans[0] if not self.turned else -leans[0] * (len(leans) > 1)
