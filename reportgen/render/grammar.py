"""English for the user's own words: articles, plurals, and what kind of word a name is."""

import re

_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_VOWEL_SOUND = re.compile(r"(?!eu|ewe|one\b|uni(?![mn]|de)|u[bklrst][aeiou])[aeiou]|hour|heir|hono|honest|8|1[18]\b")
_SPELT_OUT = re.compile(r"(?:[A-Z]{1,3}|[B-DF-HJ-NP-TV-Z]+)(?![A-Za-z])")
_NO_NOUN = re.compile(r"\b(?:is|are|was|were|has|have|will|does|not)\b|(?:[^e]ed|ive|ous|ful|[ai]ble|ulent|pliant)$")


def common_noun(name: str) -> str:
    """`Applicant` has its capital only because it stood in a cell. `SME` and `Tesco store` keep theirs."""
    return name.lower() if name.isalpha() and name[1:].islower() else name


def with_article(noun: str) -> str:
    """By the first sound: an umbrella, a user, an SME, an hour."""
    takes_an = noun[0] in "AEFHILMNORSX" if _SPELT_OUT.match(noun) else _VOWEL_SOUND.match(noun.lower())
    return f"{'an' if takes_an else 'a'} {noun}"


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

    def stems(name: str) -> list[str]:
        bare = (re.sub(r"(?<=\w{3})(?:ed|es|e|s)$", "", word) for word in re.findall(r"\w+", name.casefold()))
        return [re.sub(r"(\w)\1$", r"\1", word) for word in bare]

    return stems(one) == stems(other)
