"""Collects findings, so that one run lists every problem."""

from collections.abc import Sequence

from reportgen.model.column import Kind
from reportgen.model.finding import Finding, Option, Question, Severity
from reportgen.model.place import Place
from reportgen.model.settings import SPECS, setting_line
from reportgen.model.text import clip, joined

SHOWN_PLACES = 8


def quote(text: str) -> str:
    return f'"{clip(text)}"'


def listing(parts: Sequence[object], conjunction: str = "and") -> str:
    shown = [str(part) for part in parts[:SHOWN_PLACES]]
    if len(parts) > SHOWN_PLACES:
        shown.append(f"{len(parts) - SHOWN_PLACES:,} more")
    return joined(shown, conjunction)


def unusable(kind: int, text: str, wanted: str) -> tuple[str, str, str]:
    """The code, the complaint and the fix for a cell that holds no `wanted` at all."""
    if kind == Kind.ERROR:
        return (
            "error_cell",
            f"holds the error {text}, where {wanted} is needed",
            "Repair the formula or type the value.",
        )
    if kind == Kind.UNSAVED:
        fix = "Open the workbook in Excel, let it recalculate (Ctrl+Alt+F9) and save it, or type the value."
        return "formula_not_calculated", "is a formula without a real saved value: it was never calculated", fix
    if not text.strip():
        return "blank_cell", f"is blank, where {wanted} is needed", "Type the value."
    return "not_a_number", f"holds {quote(text)}, where {wanted} is needed", "Type a number there."


class Problems:
    def __init__(self) -> None:
        self._findings: dict[Finding, None] = {}

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self._findings)

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self._findings)

    def add(self, severity: Severity, code: str, place: Place | None, message: str, fix: str = "") -> None:
        self._findings[Finding(code, severity, message, fix, place)] = None

    def error(self, code: str, place: Place | None, message: str, fix: str) -> None:
        self.add("error", code, place, message, fix)

    def ask(self, code: str, place: Place | None, message: str, key: str, choices: Sequence[str] = ()) -> None:
        """An error that one setting settles."""
        choices = tuple(dict.fromkeys(choices or SPECS[key].choices))[: 4 * SHOWN_PLACES]
        options = tuple(Option(choice, {key: choice}) for choice in choices)
        fix = f"To settle it, {setting_line(key, choices[0] if choices else '…')}."
        if len(choices) > 1:
            fix += f" Put {listing([quote(each) for each in choices[1:]], 'or')} instead if that is what you mean."
        self._findings[Finding(code, "error", message, fix, place, Question(key, choices, options))] = None

    def cells(self, code: str, first: Sequence[tuple[Place, str]], count: int, complaint: str, fix: str) -> None:
        """Any number of bad cells of one kind. `first` has the first few with their values."""
        message = f"{first[0][0]} {complaint}."
        if count > 1:
            others = [f"{place.cell} ({quote(text)})" if text.strip() else place.cell for place, text in first[1:]]
            more = ", …" if count > len(first) else "."
            message += f" {count:,} cells have this problem; the next: {', '.join(others)}{more}"
        places = tuple(place for place, _ in first[1:])
        self._findings[Finding(code, "error", message, fix, first[0][0], None, places)] = None
