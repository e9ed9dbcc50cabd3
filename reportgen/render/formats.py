"""Numbers and dates as the reader's locale shows them. This is the only place where a figure is rounded."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import zip_longest

from babel import Locale
from babel.dates import format_date, format_skeleton
from babel.numbers import parse_pattern

from reportgen.model.study import Floats
from reportgen.model.text import clip

Number = float | Fraction
NO_BREAK = "\u00a0"
_DIGITS = Context(prec=60, rounding=ROUND_HALF_UP)
_parsed_pattern = cache(parse_pattern)
_WHOLE_FROM = 10_000
_MOST_PLACES = 15
_LETTER_PAPER = {"US", "CA", "MX", "PH", "CL", "CO"}


def rounded(number: Number, places: int) -> Decimal:
    """Half away from zero, as Excel rounds. A float's last digits are noise, which must not tip a half."""
    if isinstance(number, Fraction):
        exact = _DIGITS.divide(number.numerator, number.denominator)
    else:
        exact = Decimal(f"{number:.15g}" if abs(number) >= 1e11 or places > 9 else f"{number:.14g}")
    return _DIGITS.quantize(exact, Decimal(1).scaleb(-places))


def short_name(text: str, length: int) -> str:
    """Clipped, and with no word so long that it would push a table off the page."""
    return clip(re.sub(r"(\S{19})\S{4,}", r"\1…", text), length)


def short_names(names: Sequence[str], length: int) -> list[str]:
    """Short, yet as different as they were: names that would be cut alike keep the part where they first differ."""
    shortened = [short_name(name, length) for name in names]
    alike = defaultdict[str, list[int]](list)
    for index, short in enumerate(shortened):
        alike[short].append(index)
    for indexes in alike.values():
        if len(whole := {names[index] for index in indexes}) == 1:
            continue
        shared = next(at for at, letters in enumerate(zip_longest(*whole)) if len(set(letters)) > 1)
        start = max(names[indexes[0]].rfind(" ", 0, shared) + 1, shared - length // 4)
        endings = short_names([names[index][start:] for index in indexes], length // 2) if start else indexes
        for index, ending in zip(indexes, endings, strict=True):
            shortened[index] = f"{clip(names[index], max(length - length // 2, 2))} {ending}".rstrip()
    return shortened


def places_to_separate(threshold: Fraction, p: Floats | None, acts_below: bool = False) -> int:
    """The fewest decimals at which no case seems to be on the wrong side of a threshold, shown rounded or whole."""
    places = 3 + (threshold < Fraction(1, 10)) + (threshold < Fraction(1, 100))
    while 0 < threshold < 1 and rounded(threshold, places) in (0, 1) and places < _MOST_PLACES:
        places += 1
    if p is None:
        return max(places, 4)
    sign = -1 if acts_below else 1
    tie = 0.9 * 10.0 ** (math.floor(math.log10(threshold or 1e-300)) - 14)
    acts = sign * p >= sign * float(threshold) - tie
    inside, outside = (sign * p[acts]).min(initial=2), (sign * p[~acts]).max(initial=-2)
    while places < _MOST_PLACES:
        shown = sign * rounded(threshold, places)
        if max(rounded(outside, places), rounded(outside, _MOST_PLACES)) < shown <= rounded(inside, _MOST_PLACES):
            break
        places += 1
    return places


@lru_cache(maxsize=4096)
def _formatted(value: Decimal, pattern: str, locale: Locale) -> str:
    """A report shows the same few figures again and again."""
    return str(_parsed_pattern(pattern).apply(value, locale))


class Show:
    def __init__(self, locale: str | None = None, currency: str | None = None) -> None:
        self.locale = Locale.parse(locale or "en_001")
        self.currency = clip(currency, 12) if currency else None
        self._grouping = self.locale.decimal_formats[None].pattern.partition(".")[0]
        self.currency_leads = self.locale.currency_formats["standard"].pattern.startswith("¤")
        self.paper = "Letter" if self.locale.territory in _LETTER_PAPER else "A4"

    def number(self, number: Number, places: int = 2, least: int | None = None) -> str:
        """With `places` decimals, less any trailing zeros beyond the first `least`."""
        value = rounded(number, places)
        least = places if least is None else least
        pattern = self._grouping + ("." + "0" * least + "#" * (places - least) if places else "")
        return "−" * (value < 0) + _formatted(abs(value), pattern, self.locale)

    def count(self, number: Number) -> str:
        """Counts that were worked out from rates need not be whole."""
        return self.number(number, 2, 0)

    def exact(self, number: Number) -> str:
        """An input, with all its digits."""
        return self.number(number, 12, 0)

    def operand(self, number: Number) -> str:
        return f"({self.exact(number)})" if number < 0 else self.exact(number)

    def fraction(self, number: Fraction) -> str:
        return str(number).replace("-", "−")

    def places_for(self, amounts: Sequence[Number | None]) -> int:
        """Decimals for amounts that stand together, so that they line up."""
        sizes = [abs(float(each)) for each in amounts if each]
        largest = max(sizes, default=0)
        if largest >= _WHOLE_FROM or all(rounded(each, 6) % 1 == 0 for each in sizes):
            return 0
        return 2 if largest >= 1 else 3 if largest >= 0.1 else 4 if largest >= 0.001 else 6

    def amount(self, number: Number | None, places: int | None = None) -> str:
        return "–" if number is None else self.number(number, self.places_for([number]) if places is None else places)

    def signed(self, number: Number | None, places: int | None = None) -> str:
        text = self.amount(number, places)
        return "+" + text if number and number > 0 and text.strip("0.,") else text

    def _money_places(self, number: Number) -> int:
        """An amount that stands alone has cents, and more only to give two digits: 0.62, 0.05, 0.043."""
        if not (places := self.places_for([number])):
            return 0
        places = min(places, max(2, 1 - math.floor(math.log10(abs(float(number))))))
        return next(each for each in range(2, places + 1) if rounded(number, each) == rounded(number, places))

    def money(self, number: Number, places: int | None = None) -> str:
        text = self.amount(number, self._money_places(number) if places is None else places)
        if not self.currency:
            return text
        is_a_word = self.currency.isalpha() and self.currency.islower() and len(self.currency) > 3
        if is_a_word or not self.currency_leads:
            return f"{text}{NO_BREAK}{self.currency}"
        gap = NO_BREAK if self.currency[-1].isalpha() or self.currency[-1] == "." else ""
        return "−" * text.startswith("−") + self.currency + gap + text.removeprefix("−")

    def percent(self, share: Number, places: int = 3, least: int = 0) -> str:
        """`places` counts the decimals of the share itself."""
        text = self.number(Fraction(rounded(share, places)) * 100, max(places - 2, 0), least)
        return (
            text + NO_BREAK * (NO_BREAK in self.locale.percent_formats[None].pattern.replace("\u202f", NO_BREAK)) + "%"
        )

    def share(self, share: Number | None) -> str:
        """To two digits or so, and never rounded to none or all: 35%, 9.8%, 0.04%, 99.7%."""
        if share is None:
            return "–"
        size = abs(float(share))
        from_an_end = min(size, abs(1 - size))
        places = 3 if size < 0.1 or from_an_end < 0.01 else 2
        while from_an_end > 1e-9 and not rounded(from_an_end, places):
            places += 1
        return self.percent(share, places)

    def significant(self, number: Number, digits: int = 3) -> str:
        """With as many decimals as give so many digits."""
        size = math.floor(math.log10(abs(float(number)))) if number else 0
        return self.number(number, min(max(digits - 1 - size, 0), _MOST_PLACES), 0)

    def threshold(self, threshold: Fraction, p: Floats | None = None, acts_below: bool = False) -> str:
        return self.percent(threshold, places_to_separate(threshold, p, acts_below))

    def ends(self, low: float | None, high: float | None) -> tuple[str, str]:
        """Of a range that may be open, with enough decimals to tell them apart."""
        width = abs(high - low if low is not None and high is not None else low or high or 0)
        places = min(max(1 - math.floor(math.log10(width)), 2 * (width < 100)), 6) if width else 2
        return self.number(low or 0, places), self.number(high or 0, places)

    def short(self, number: float) -> str:
        """For an axis."""
        for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e4, "k")):
            if abs(number) >= size:
                return self.number(number / (1e3 if suffix == "k" else size), 3, 0) + suffix
        return self.number(number, 6, 0)

    def date(self, day: date) -> str:
        return format_date(day, "long", self.locale)

    def month(self, period: str) -> str:
        return format_skeleton("yMMMM", datetime.strptime(period, "%Y-%m"), locale=self.locale)
