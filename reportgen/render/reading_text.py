"""How a workbook was read, as plain text."""

import os
import re
import shlex
from collections.abc import Mapping

from reportgen.model.finding import Finding
from reportgen.model.settings import Given, SettingValue, toml_value
from reportgen.model.study import Study
from reportgen.model.text import clip
from reportgen.render.wording import Wording

_MOST_USES = 80
_IS_WINDOWS = os.name == "nt"


def reading_text(name: str, study: Study) -> str:
    """Without its questions."""
    words = Wording(study)
    lines = [f"{name}: {_status(study)}"]
    for table in study.tables:
        lines += ["", f"  {table.kind.capitalize()} at {table.place}"]
        rows = [
            (use.place.cell, clip(use.label, 40), clip(use.value, 20), use.role or "ignored")
            for use in table.uses[:_MOST_USES]
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            lines.append(
                "    " + "  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True) if width).rstrip()
            )
        if len(table.uses) > _MOST_USES:
            lines.append(f"    and {words.show.count(len(table.uses) - _MOST_USES)} more")
        if table.rows_used is not None:
            lines.append(f"    {words.rows_read(table)}")
    if study.settings.given:
        lines += ["", "  Settings", *(f"    {_setting_line(each)}" for each in study.settings.given)]
    if remarks := [each for each in study.findings if not each.question]:
        lines += ["", *(f"  {each.severity}: {each.message} {each.fix}".rstrip() for each in remarks)]
    return "\n".join(lines)


def question_text(finding: Finding, *, is_asked_now: bool) -> str:
    """With numbered options. Unless it is asked now, each says how to give it as an answer."""
    assert finding.question
    options = finding.question.options
    lines = [f"  question: {finding.message}"]
    for number, option in enumerate(options, 1):
        lines.append(f"    {number}. {option.label}")
        if option.leads_to:
            lines.append(f"       then {option.leads_to.removeprefix('then ')}")
        if not is_asked_now:
            lines.append(f"       {set_flags(option.settings)}")
    own_value = "" if is_asked_now else f": {set_flags({finding.question.setting: '…'})}"
    lines.append(f"    {len(options) + 1}. None of these{own_value}" if options else f"    {finding.fix}")
    return "\n".join(lines)


def set_flags(settings: Mapping[str, SettingValue]) -> str:
    """As they are typed in this system's shell."""
    assignments = (f"{key}={value if isinstance(value, str) else _toml(value)}" for key, value in settings.items())
    return " ".join(f"--set {_quoted(each)}" for each in assignments)


def _quoted(argument: str) -> str:
    if re.fullmatch(r"[\w=.…-]+", argument):
        return argument
    return '"' + argument.replace('"', '""') + '"' if _IS_WINDOWS else shlex.quote(argument)


def _toml(value: SettingValue) -> str:
    """Windows shells take away double quotes, so there text is in single ones."""
    if not _IS_WINDOWS or isinstance(value, int | float):
        return toml_value(value)
    if isinstance(value, str):
        return f"'''{value}'''" if "'" in value else f"'{value}'"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"'{key}' = {_toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]"


def _setting_line(given: Given) -> str:
    in_place_of = f", in place of {given.overrides}" if given.overrides else ""
    return f"{given.name}: {given.text} ({given.source}{in_place_of})"


def _status(study: Study) -> str:
    errors = [each for each in study.findings if each.severity == "error"]
    if not errors:
        return "can be run"
    return "needs an answer" if all(each.question for each in errors) else "refused"
