"""Shortening and joining text, for messages and pages alike."""

from collections.abc import Sequence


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
