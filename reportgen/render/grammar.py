"""English for the user's own words: articles, plurals, and what kind of word a name is."""

import re

from reportgen.model.text import same_stem

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_VOWEL_SOUND = re.compile(r"(?!eu|ewe|one\b|uni(?![mn]|de)|u[bklrst][aeiou])[aeiou]|hour|heir|hono|honest|8|1[18]\b")
_SPELT_OUT = re.compile(r"(?:[A-Z]{1,3}|[B-DF-HJ-NP-TV-Z]+)(?![A-Za-z])")
_NO_NOUN = re.compile(r"\b(?:is|are|was|were|has|have|will|does|not)\b|(?:[^e]ed|ive|ous|ful|[ai]ble|ulent|pliant)$")
_REFUSAL = re.compile(r"(?:do not|don['’]t|no|not) .+|do nothing|nothing|none")
_ARTICLE = re.compile(r"^(?:an?|the) ")
_PREPOSITION = re.compile(r"(?:to|for|with|without|by|at|as|in|on) ")


def common_noun(name: str) -> str:
    """`Applicant` has its capital only because it stood in a cell. `SME` and `Tesco store` keep theirs."""
    return name.lower() if name.isalpha() and name[1:].islower() else name


def takes_an(noun: str) -> bool:
    """By the first sound: an umbrella, a user, an SME, an hour."""
    return noun[0] in "AEFHILMNORSX" if _SPELT_OUT.match(noun) else bool(_VOWEL_SOUND.match(noun.lower()))


def plural(noun: str) -> str:
    """A noun that already ends like a plural, such as `premises`, stays as it is."""
    head, space, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        return head + space + _IRREGULAR[last]
    if re.search(r"[^aeiouAEIOU]y$", noun):
        return noun[:-1] + "ies"
    if noun.endswith("sis"):
        return noun[:-2] + "es"
    if noun.endswith(("ss", "us", "ias", "lens", "x", "z", "ch", "sh")):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def reads_as_noun(name: str) -> bool:
    """Whether a name can follow "without": `fraud` can; `defective` and `Order is fraudulent` cannot."""
    return name.islower() and not _NO_NOUN.search(name)


def same_words(one: str, other: str) -> bool:
    """But for their endings, as `Drop out` and `Dropped out`."""
    ours, theirs = (re.findall(r"\w+", name.casefold()) for name in (one, other))
    return len(ours) == len(theirs) and all(map(same_stem, ours, theirs))


def is_form_of(name: str, word: str) -> bool:
    """`defaulted` and `fraudulent` are forms of their words, and `badge` and `order is late` are not."""
    return name == word or (len(word) > 3 and name.isalpha() and name.startswith(word))


def is_refusal(action: str) -> bool:
    """Whether an action's name only says that the other one is not taken: `No voucher`, `Don't mail`."""
    return bool(_REFUSAL.fullmatch(action.casefold()))


def without_article(noun: str) -> str:
    return _ARTICLE.sub("", noun)


def opens_with_preposition(words: str) -> bool:
    return bool(_PREPOSITION.match(words))
