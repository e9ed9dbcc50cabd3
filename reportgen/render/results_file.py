"""The keys of results.json. This loads nothing heavy, because `batch` writes the file where a build gave none."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from reportgen.model.finding import Finding
from reportgen.model.version import RESULTS_FORMAT

Json = dict[str, Any]


@dataclass(frozen=True)
class ResultsFile:
    """Without analyses, it is a refusal."""

    workbook: str
    findings: Sequence[Finding]
    analyses: Sequence[Json] = ()
    lead: int | None = None
    claims: Sequence[Json] = ()
    since_last_period: Json | None = None
    currency: str | None = None
    changes: Sequence[str] = ()
    reading: Sequence[Json] = ()
    data_sha256: str | None = None

    def __bytes__(self) -> bytes:
        head = {"format": RESULTS_FORMAT, "workbook": self.workbook, "status": "ok" if self.analyses else "refused"}
        results = head | vars(self) | {"findings": [finding.as_json() for finding in self.findings]}
        text = json.dumps(results, indent=2, ensure_ascii=False, allow_nan=False, default=_number)
        return text.encode(errors="replace") + b"\n"


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)
