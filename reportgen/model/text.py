"""Shortening and joining text, for messages and pages alike."""

from collections.abc import Sequence


def clip(text: str, length: int = 60) -> str:
    """On one line, and at most `length` characters with the ellipsis."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)
