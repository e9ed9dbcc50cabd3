"""The currency and the scale that a label gives to amounts."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import combinations

from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.numbers import CURRENCY

_CURRENCY = re.compile(rf"(?<![^\W\d]){CURRENCY}(?![^\W\d_km])")
_UNIT = re.compile(rf"[kKmMT]?{CURRENCY} ?(?:[kKmM]|'?000s?)?")
_CODES = {"€": "EUR", "euro": "EUR", "£": "GBP", "pound": "GBP", "₹": "INR"}
_SCALES = (
    (10**3, r"(?i:thousands|tausend|\btsd\b|\bteur\b|milliers|miles de)|(?<![\d.,])(?<!\d )000s?\b|\b[kKT]¤|¤ ?[kK]\b"),
    (10**5, r"(?i:\blakhs?\b)"),
    (10**6, r"(?i:millions|millionen|\bmio\b|millones)|\b[mM]¤|¤ ?[mM]n?\b"),
)
_PER_MANY = re.compile(r"(?i)\b(?:per|pro|je|pour|por)\s+(?:1[,. ]?0\d+|hundred|thousand|cent\b(?= \w))")


def without_currency(text: str) -> str:
    return _CURRENCY.sub(" ", text)


@lru_cache(maxsize=20_000)
def currency_in(text: str) -> str | None:
    """The currency that a label or a number format names."""
    plain = re.sub(r"\[\$([^]-]*)[^]]*]", r" \1 ", text)
    return found[0] if (found := _CURRENCY.search(re.sub(r"\b([kKmMT])(?=[$€£])", r"\1 ", plain))) else None


def is_only_a_unit(text: str) -> bool:
    """`EUR`, `£000` or `k€`."""
    return bool(_UNIT.fullmatch(text))


def are_mixed(currencies: Collection[str]) -> bool:
    """`$` may stand beside `CAD`, and `€` beside `EUR`."""
    return not all(_may_be_one(*pair) for pair in combinations(currencies, 2))


def _may_be_one(*currencies: str) -> bool:
    one, other = (_CODES.get(each.casefold().removesuffix("s"), each.upper()) for each in currencies)
    codes = [each for each in (one, other) if len(each) == 3 and each.isalpha()]
    if one == other or len(codes) == 2:
        return one == other
    # A local sign may be that of any currency whose own sign is not known.
    return not set(codes) & set(_CODES.values()) and (bool(codes) or one[-1] == other[-1])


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


def scale_hidden_by(number_format: str) -> int:
    """1,000 for `#,##0,`, which shows a whole amount in thousands."""
    commas = re.search(r"[0#](,+)(?![0#,])", re.sub(r'"[^"]*"|\[[^]]*]', "", number_format))
    return 1000 ** len(commas[1]) if commas else 1


def scale_shown_by(number_format: str) -> int | None:
    """1,000 for `0.0"k"`, which only writes a k after the number."""
    suffix = re.search(r'[0#] ?(?:" ?|\\)([kKmM])n?(?:"|$|;|\\)', number_format)
    return None if not suffix else 1000 if suffix[1] in "kK" else 10**6
