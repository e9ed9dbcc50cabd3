"""Collects findings, so that one run lists every problem."""

from collections.abc import Iterable, Sequence

from reportgen.model.column import Kind
from reportgen.model.finding import Finding, Option, Question, Severity
from reportgen.model.place import Place
from reportgen.model.settings import SPECS, SettingValue, toml_line, toml_value
from reportgen.model.text import clip, joined

SHOWN_PLACES = 8
MOST_OPTIONS = 24
_OPTIONS_SPELLED_OUT = 4
_LONGEST_LINE = 240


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


def as_typed(value: SettingValue) -> str:
    """A setting's value as it would be typed in a cell."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, str | int):
        return str(value).strip()
    return "; ".join(map(as_typed, value)) if isinstance(value, Sequence) else toml_value(value)


def _how_to_answer(question: Question) -> str:
    """Every answer is spelled out alike, so that none looks like the one to paste."""
    where = f'with --set, in reportgen.toml or as "{SPECS[question.setting].name}" on a Settings sheet'
    ways = []
    for option in question.options[:_OPTIONS_SPELLED_OUT]:
        lines = ", ".join(toml_line(key, value) for key, value in option.settings.items())
        is_plain = list(option.settings.values()) == [option.label]
        ways.append(lines if is_plain else f"{clip(lines, _LONGEST_LINE)} ({clip(option.label, _LONGEST_LINE)})")
    if not ways:
        return f"{question.otherwise} Set {question.setting} {where}.".strip()
    return f'Answer with "reportgen check", or {where}: {"; or ".join(ways)}. {question.otherwise}'.strip()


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

    def include(self, findings: Iterable[Finding]) -> None:
        self._findings |= dict.fromkeys(findings)

    def ask(
        self,
        code: str,
        place: Place | None,
        message: str,
        key: str,
        answers: Sequence[str | Option] | None = None,
        otherwise: str = "",
    ) -> None:
        """An error that settings settle. A text among the `answers` is a value for `key`."""
        offered = SPECS[key].choices if answers is None else answers
        every = (each if isinstance(each, Option) else Option(each, {key: each}) for each in offered)
        options = tuple({option.label: option for option in every}.values())[:MOST_OPTIONS]
        choices = tuple(dict.fromkeys(as_typed(each.settings[key]) for each in options if key in each.settings))
        question = Question(key, choices, options, otherwise)
        self._findings[Finding(code, "error", message, _how_to_answer(question), place, question)] = None

    def cells(self, code: str, first: Sequence[tuple[Place, str]], count: int, complaint: str, fix: str) -> None:
        """Any number of bad cells of one kind. `first` has the first few with their values."""
        message = f"{first[0][0]} {complaint}."
        if count > 1:
            others = [f"{place.cell} ({quote(text)})" if text.strip() else place.cell for place, text in first[1:]]
            more = ", …" if count > len(first) else "."
            message += f" {count:,} cells have this problem; the next: {', '.join(others)}{more}"
        places = tuple(place for place, _ in first[1:])
        self._findings[Finding(code, "error", message, fix, first[0][0], None, places)] = None
