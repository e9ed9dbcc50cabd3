"""The one record for every problem, doubt and remark."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Literal, get_args

from reportgen.model.place import Place
from reportgen.model.settings import SettingValue

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Option:
    """One answer to a question, in the analyst's words, with all that choosing it states."""

    label: str
    settings: Mapping[str, SettingValue] = field(hash=False)
    leads_to: str = ""  # the rule and the decisions that would follow


@dataclass(frozen=True)
class Question:
    """A doubt that settings settle. `choices` are values for `setting`, and `options` are the answers to offer.

    The likeliest comes first. Every question may also be answered "none of these", with a value of the user's own.
    """

    setting: str
    choices: tuple[str, ...] = ()
    options: tuple[Option, ...] = field(default=(), compare=False)
    otherwise: str = field(default="", compare=False)  # how to give a value of one's own


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    fix: str = ""
    place: Place | None = None
    question: Question | None = None
    more_places: tuple[Place, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {
            "code": self.code,
            "severity": self.severity,
            "file": (self.place and self.place.file) or None,
            "sheet": self.place and self.place.sheet,
            "cell": self.place and self.place.cell,
            "message": self.message,
            "fix": self.fix,
            "question": self.question and asdict(self.question),
        }


def by_severity(findings: Iterable[Finding]) -> list[Finding]:
    """Errors first. Findings of one severity keep their order."""
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


class Refused(Exception):
    """A workbook gives no figures. `findings` says why."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(f"{each.message} {each.fix}" for each in self.findings if each.severity == "error")
