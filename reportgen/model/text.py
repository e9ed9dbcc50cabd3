"""Shortening, joining and comparing text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

LONGEST_LABEL = 300
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_SYMBOLS = {"%": " pct ", "#": " nr ", "↓": " row ", "→": " column ", "✓": " yes ", "✔": " yes ", "✗": " no "}
YES = (
    "1", "yes", "y", "true", "t", "positive", "pos", "ja", "j", "wahr", "positiv", "oui", "o", "vrai", "positif",
    "si", "sim", "s", "verdadero", "positivo",
)  # fmt: skip
NO = (
    "0", "no", "n", "false", "f", "negative", "neg", "nein", "nee", "nej", "nao", "falsch", "negativ", "non",
    "faux", "negatif", "falso", "negativo",
)  # fmt: skip


def clip(text: str, length: int = 60) -> str:
    """On one line, and at most `length` characters with the ellipsis."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def same_stem(one: str, other: str) -> bool:
    """Whether two lower-case words are forms of one: `fail` and `failure`, `cancels` and `cancelled`."""
    shorter = min(len(one), len(other))
    shared = next((at for at in range(shorter) if one[at] != other[at]), shorter)
    return shared == shorter or shared >= max(4, min(shorter - 2, 6))


@lru_cache(maxsize=20_000)
def normalise(text: str) -> str:
    """Lower-case words without accents or punctuation: `P_BAD1` is `p bad 1`."""
    text = re.sub(r"# ?(?=\d)", "", text)  # "Option #2" is numbered, and counts nothing.
    text = re.sub(r"(?i)n['’]t\b", " not", text[:LONGEST_LABEL].strip())
    text = re.sub(
        r"(?:^|(?<=[\s(]))([+−-])(?:ve)?\)?$", lambda sign: "positive" if sign[1] == "+" else "negative", text
    )
    plain = "".join(_SYMBOLS.get(each, each) for each in unicodedata.normalize("NFKD", text) if not _is_accent(each))
    words = " ".join(re.findall(r"[^\W_]+", _WORD_BREAK.sub(" ", plain).casefold()))
    # A no-show is an event of its own, not the negation of one.
    return words.replace("no show", "noshow")


def _is_accent(character: str) -> bool:
    return "\u0300" <= character <= "\u036f"


def flag_of(text: str) -> bool | None:
    """Yes or no in any of their usual spellings."""
    text = text.strip().removesuffix(".0").removesuffix(",0")
    word = "" if text.startswith("-1") else normalise(text)
    return True if word in YES else False if word in NO else None
