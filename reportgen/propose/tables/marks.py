"""What a label says that numbers are: costs, benefits, counts or rates."""

import re
from functools import lru_cache
from typing import Literal

from reportgen.propose.tables.units import currency_in, without_currency
from reportgen.propose.vocabulary import OUTCOME_CONCEPTS, Vocabulary

Mark = Literal["cost", "benefit", "count", "rate"]
MONEY: tuple[Mark, ...] = ("cost", "benefit")
_EQUATES = re.compile(r"(?i)=|\b(?:are|is|means?|shown|entered|indicates?|denotes?|sind|sont|son)\b")


@lru_cache(maxsize=20_000)
def mark_of(text: str, words: Vocabulary) -> Mark | None:
    if not text:
        return None
    if money := _money_mark(text, words):
        return None if words.has(text, "count") and not words.has(text, "per") and not currency_in(text) else money
    if words.has(text, "count"):
        return "count"
    return "rate" if words.has(re.sub(r"\d\s*%", "", text), "rate") else None


def _money_mark(text: str, words: Vocabulary) -> Mark | None:
    plain = words.without(text, "neutral_phrase")
    rest = words.without(plain, "benefit_phrase", "cost_phrase")
    cost = words.has(rest, "cost") or words.has(words.without(plain, "benefit_phrase"), "cost_phrase")
    benefit = words.has(rest, "benefit") or words.has(plain, "benefit_phrase")
    if cost and benefit:
        # "Positive values are savings; negative values are costs."
        legend = next((each for each in re.split(r"[;,.]", text) if _explains_the_sign(each, words)), text)
        if legend != text and words.has(text, "yes"):  # "positive" is among the words for yes
            return _money_mark(legend, words)
        # "Cost (negative = profit)": the aside explains the sign and does not change what the numbers are.
        main, *aside = re.split(r"[(;:,]| - ", text, maxsplit=1)
        return _money_mark(main, words) if aside and words.has(aside[0], "sign") else None
    if _explains_the_sign(text, words):
        cost, benefit = benefit, cost
    return "cost" if cost else "benefit" if benefit else None


def _explains_the_sign(text: str, words: Vocabulary) -> bool:
    """`Negative = loss` and `Losses are shown in brackets` say that the other numbers are gains."""
    if not words.has(words.without(text, *OUTCOME_CONCEPTS), "sign") or not _EQUATES.search(text):
        return False
    return not words.without(_EQUATES.sub(" ", text), "sign", *MONEY, "amount", "figures", "net", "filler")


@lru_cache(maxsize=20_000)
def is_pure(text: str, words: Vocabulary) -> bool:
    """Whether a label says what the numbers are and nothing else: `Cost of a false positive`, `Unit cost ($)`."""
    marks = ("cost_phrase", "benefit_phrase", "cost", "benefit", "count", "rate", "amount", "per", "net", "total")
    plain = re.sub(r"(?i)\b(per|je|pro|par|por) .*", "", without_currency(text))
    return not words.without(plain, *OUTCOME_CONCEPTS, *marks, "filler")
