"""Whether two versions of results.json decide alike."""

import json
import math
from collections.abc import Iterator

from reportgen.batch.manifest import Json

# What is decided, and what that is expected to cost. No outcome bears on these.
DECISION_KEYS = ("costs", "rule", "threshold_exact", "bands", "cases", "positive", "actions", "expected_cost")
ABSENT = object()

Difference = tuple[str, object, object]  # where, what was stored, and what is found now


def differences(path: str, stored: object, fresh: object) -> Iterator[Difference]:
    """Only what was stored counts, since a later release may add keys."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key, value in stored.items():
            yield from differences(f"{path}.{key}", value, fresh.get(key, ABSENT))
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from differences(f"{path}[{index}]", *pair)
    elif not _agree(stored, fresh):
        yield path, stored, fresh


def decided_otherwise(stored: Json, fresh: Json) -> list[Difference]:
    """Page one's analysis counts first. The order of the others does not count."""
    then, now = stored["analyses"], fresh["analyses"]
    found = list(differences("lead", _decided(then[stored["lead"]]), now[fresh["lead"]]))
    if len(then) != len(now):
        return [("analyses", then, now), *found]
    for index, analysis in enumerate(then):
        each_way = [list(differences(f"analyses[{index}]", _decided(analysis), other)) for other in now]
        nearest = min(each_way, key=len)
        found += [] if index == stored["lead"] else nearest
    return found


def show(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "nothing" if value is ABSENT or value is None else json.dumps(value, ensure_ascii=False)[:80]


def _decided(analysis: Json) -> Json:
    """Counts have no decisions of their own, so they stand in."""
    keys = DECISION_KEYS if analysis["cases"] is not None else (*DECISION_KEYS, "confusion")
    return {key: analysis[key] for key in keys}


def _agree(stored: object, fresh: object) -> bool:
    """Another processor may round a long sum's last digits otherwise."""
    if isinstance(stored, int | float) and isinstance(fresh, int | float) and float in (type(stored), type(fresh)):
        return math.isclose(stored, fresh, rel_tol=1e-12, abs_tol=1e-9)
    return stored == fresh
