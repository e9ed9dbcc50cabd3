"""From the reading's form to the settings that it states. This is all that the page does to a plan.

The form carries what is stated so far, and the plan that its fields were filled from. A field is named by its path in
that plan, such as `["fn_cost", 1]`, and a button carries the settings that it states. Null takes a statement back.
"""

import json
from collections.abc import Mapping
from typing import Any

from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import BadRequest

from reportgen.model.problems import as_typed
from reportgen.model.settings import COST_KEYS, SettingValue

Values = Mapping[str, SettingValue]
Statement = Mapping[str, SettingValue | None]
FieldPath = tuple[str | int, ...]

# What gives an amount its meaning is stated with it, so that it keeps the meaning that was on the screen.
_STATED_WITH_A_COST = ("amounts", "scenario_names", "segment_names")


def stated_by(form: MultiDict[str, str]) -> dict[str, SettingValue]:
    try:
        plan, statement = json.loads(form["plan"]), json.loads(form["stated"])
        shown = dict(plan)
        for name, text in form.items(multi=True):
            if name.startswith("[") and text.strip() != text_at(shown, path := tuple(json.loads(name))):
                typed = stating(plan, path, text.strip())
                statement |= typed
                plan |= typed
        statement |= json.loads(form.get("choose", "{}"))
    except (ValueError, TypeError, LookupError):
        raise BadRequest("The form was not whole. Open the report again from the list.") from None
    return {key: value for key, value in statement.items() if value is not None}


def stating(plan: Values, path: FieldPath, text: str) -> Statement:
    """The settings that put `text` at `path`. An empty text leaves a whole setting to the files again."""
    key = str(path[0])
    if not text and len(path) == 1:
        return {key: None}
    meaning = {each: plan[each] for each in _STATED_WITH_A_COST if each in plan and key in (*COST_KEYS, "actions")}
    return {**meaning, key: _with(plan.get(key), path[1:], text)}


def text_at(plan: Values, path: FieldPath) -> str:
    """Only a whole setting can be missing."""
    if path[0] not in plan:
        return ""
    value: Any = plan
    for step in path:
        value = value[step]
    return as_typed(value)


def _with(value: Any, path: FieldPath, text: str) -> SettingValue:
    if not path:
        return text
    copy = value.copy()
    copy[path[0]] = _with(value[path[0]], path[1:], text)
    return copy  # type: ignore[no-any-return]
