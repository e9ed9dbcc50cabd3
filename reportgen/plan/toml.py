"""Plans and answers as TOML."""

from collections.abc import Mapping

from reportgen.model.plan import Plan
from reportgen.model.settings import SPECS, toml_line, toml_value

_INTRODUCTION = """\
# The whole reading. Edit it, and give it with --config: nothing is then inferred.
# A cell under [labels] is found again by its labels if its table moves."""
_COMMENT_COLUMN = 56


def plan_text(plan: Plan) -> str:
    """In the order of the docs. Each value that was not proposed says where it came from."""
    lines = [_INTRODUCTION]
    for key in sorted(plan.values.keys() - {"labels"}, key=lambda key: ([*SPECS, key].index(key), key)):
        line, origin = toml_line(key, plan.values[key]), plan.origins.get(key, "proposed")
        lines.append(line if origin == "proposed" else f"{line:<{_COMMENT_COLUMN}}  # {origin}")
    if isinstance(labels := plan.values.get("labels"), Mapping) and labels:
        lines += ["", "[labels]", *(f"{toml_value(cell)} = {toml_value(each)}" for cell, each in labels.items())]
    return "\n".join(lines) + "\n"
