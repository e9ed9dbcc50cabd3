"""What a label says that numbers are: costs, benefits, counts or rates."""

import re
from collections.abc import Collection
from typing import Literal

from reportgen.reader.numbers import CURRENCY
from reportgen.reader.vocabulary import OUTCOME_CONCEPTS, Vocabulary

Mark = Literal["cost", "benefit", "count", "rate"]
MONEY: tuple[Mark, ...] = ("cost", "benefit")
_CURRENCY = re.compile(rf"(?<![^\W\d]){CURRENCY}(?![^\W\d_km])")
_UNIT = re.compile(rf"[kKmMT]?{CURRENCY} ?(?:[kKmM]|'?000s?)?")
_EQUATES = re.compile(r"(?i)=|\b(?:are|is|means?|shown|entered|indicates?|denotes?|sind|sont|son)\b")
_CODES = {"€": "EUR", "£": "GBP", "₹": "INR"}
_SCALES = (
    (10**3, r"(?i:thousands|tausend|\btsd\b|\bteur\b|milliers|miles de)|(?<![\d.,])(?<!\d )000s?\b|\b[kKT]¤|¤ ?[kK]\b"),
    (10**5, r"(?i:\blakhs\b)"),
    (10**6, r"(?i:millions|millionen|\bmio\b|millones)|\b[mM]¤|¤ ?[mM]n?\b"),
)
_PER_MANY = re.compile(r"(?i)\b(?:per|pro|je|pour|por)\s+(?:1[,. ]?0\d+|hundred|thousand|cent\b(?= \w))")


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
        if legend != text and words.has(text, "yes"):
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


def is_pure(text: str, words: Vocabulary) -> bool:
    """Whether a label says what the numbers are and nothing else: `Cost of a false positive`, `Unit cost ($)`."""
    marks = ("cost_phrase", "benefit_phrase", "cost", "benefit", "count", "rate", "amount", "per", "net", "total")
    plain = re.sub(r"(?i)\b(per|je|pro|par|por) .*", "", _CURRENCY.sub(" ", text))
    return not words.without(plain, *OUTCOME_CONCEPTS, *marks, "filler")


def currency_in(text: str) -> str | None:
    """The currency that a label or a number format names."""
    plain = re.sub(r"\[\$([^]-]*)[^]]*]", r" \1 ", text)
    return found[0] if (found := _CURRENCY.search(re.sub(r"\b([kKmMT])(?=[$€£])", r"\1 ", plain))) else None


def is_only_a_unit(text: str) -> bool:
    """`EUR`, `£000` or `k€`."""
    return bool(_UNIT.fullmatch(text))


def are_mixed(currencies: Collection[str]) -> bool:
    """`$` may stand beside `CAD`, and `€` beside `EUR`."""
    signs = {each for each in currencies if each in "$€£₹¥"}
    codes = {each for each in currencies if each.isupper() and each.isalpha() and len(each) == 3}
    disagree = any((sign == own) != (code == its) for sign in signs for code in codes for own, its in _CODES.items())
    return len(signs) > 1 or len(codes) > 1 or disagree


def scale_in(text: str) -> int:
    """1,000 for `Cost (£000)`."""
    plain = re.sub(r"[$€£₹]|EUR|USD|GBP|CHF", "¤", text.replace("TEUR", "k€"))
    return next((factor for factor, pattern in _SCALES if re.search(pattern, plain)), 1)


def states_scale(text: str, words: Vocabulary) -> bool:
    """`All amounts are in thousands of pounds` does, but `We mail thousands of customers` does not."""
    before, *after = re.split(r"(?i)\b(?:in|en)\b", text, maxsplit=1)
    is_of_amounts = words.has(before, "cost", "benefit", "amount", "figures")
    return bool(after) and is_of_amounts and scale_in(" ".join(after[0].split()[:2])) > 1


def is_in_hundredths(unit: str) -> bool:
    return bool(re.match(r"(?i)(?:pence|p|cents?|ct|centimes?|c[eé]ntimos?|centavos?|paise)(?:$|[ /])", unit))


def is_per_many(text: str) -> bool:
    """`Cost per 1,000 letters`."""
    return bool(_PER_MANY.search(text))
