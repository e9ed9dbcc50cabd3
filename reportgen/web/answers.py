"""The reader's questions as a form, and the answers as a reportgen.toml."""

import glob
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from reportgen.batch import parse_period
from reportgen.batch.series import series_of
from reportgen.model.finding import Finding
from reportgen.model.place import Place
from reportgen.model.settings import SPECS, Given, SettingValue, toml_line

# Kept for later months, this answer would let every stale workbook through.
_FOR_ONE_RUN = "allow_unchanged_data"
# Each question adds a column to those that are ignored already.
_ADDS_UP = "ignore_columns"


def to_ask(findings: Sequence[Finding], given: Sequence[Given]) -> list[Finding]:
    """One question for each setting. One that the workbook itself sets cannot be answered here, as that outranks."""
    in_workbook = {each.name for each in given if isinstance(each.source, Place)}
    first: dict[str, Finding] = {}
    for finding in findings:
        if finding.question and SPECS[finding.question.setting].name not in in_workbook:
            first.setdefault(finding.question.setting, finding)
    return list(first.values())


def with_answers(settings: Mapping[str, SettingValue], form: Mapping[str, str]) -> dict[str, SettingValue]:
    answers: dict[str, SettingValue] = {
        key: text.strip() for key, text in form.items() if key in SPECS and text.strip()
    }
    if _ADDS_UP in answers and (earlier := settings.get(_ADDS_UP)):
        answers[_ADDS_UP] = [*(earlier if isinstance(earlier, list) else [str(earlier)]), str(answers[_ADDS_UP])]
    return {**settings, **answers}


def as_toml(answers: Mapping[str, SettingValue], workbook: str, period: str | None) -> str:
    """For this workbook and its like in other months alone: an answer may be wrong for the rest of the inbox."""
    lines = [toml_line(key, value) for key, value in answers.items() if key != _FOR_ONE_RUN]
    pattern = json.dumps(_in_any_month(PurePath(workbook), period or parse_period("this-month")), ensure_ascii=False)
    return "\n".join([f"[files.{pattern}]", *lines, ""]) if lines else ""


def _in_any_month(name: PurePath, period: str) -> str:
    """`cases_2027-01.xlsx` gives `cases_*.xlsx`."""
    lasting = set(series_of(name.stem, period).split())

    def unless_date(word: re.Match[str]) -> str:
        return word[0] if lasting.intersection(series_of(word[0], period).split()) else "*"

    pattern = re.sub(r"\d+|[^\W\d_]+", unless_date, glob.escape(name.stem))
    return re.sub(r"\*(?:[-_. ]?\*)+", "*", pattern) + name.suffix
