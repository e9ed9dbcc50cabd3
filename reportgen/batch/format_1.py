"""Report folders of the first format, which kept one input and no plan. They are read, and never changed."""

from pathlib import PurePath

import msgspec

from reportgen.batch.manifest import INPUT_FOLDER, Json, history_mark
from reportgen.batch.names import label_in
from reportgen.batch.series import series_of
from reportgen.model.fingerprint import Fingerprint
from reportgen.model.job import MAIN
from reportgen.model.past import Past

_WHAT_IF = " (what-if)"


def upgraded(data: bytes) -> bytes:
    stored = msgspec.json.decode(data, type=Json)
    recipe, name, digest = stored["recipe"], stored["workbook"], stored["input_sha256"]
    own_periods = [each for each in recipe["earlier"] if each["series"] == stored["series"]]
    recipe["history"] = history_mark((each["period"], each["input_sha256"]) for each in own_periods)
    for each in recipe["earlier"]:
        each["fingerprint"] = fingerprint(each["data_sha256"], msgspec.convert(each["analyses"], tuple[Past, ...]))
    # The series of `cases (north)` was `cases north`. Now it is `cases`, and its folder tells it from the south's.
    if stored["series"] == recipe["series"] and (label_in(stored["folder"], name) or not stored["period"]):
        stored["series"] = series_of(PurePath(name).stem, stored["period"] or stored["created"][:7])
    is_what_if = recipe["changes"] != {"costs": {}, "capacity": None}
    stored |= {
        "inputs": {MAIN: {"name": name, "path": f"{INPUT_FOLDER}/{name}", "sha256": digest}} if digest else {},
        "legacy": {"beside": recipe["settings"]},
        "figures": digest or "",
        "what_if_of": stored["folder"].removesuffix(_WHAT_IF) if is_what_if else None,
    }
    return msgspec.json.encode(stored)


def fingerprint(data_sha256: str | None, analyses: tuple[Past, ...]) -> Fingerprint | None:
    """Counts are hashed as they were then. Scores were hashed in order, so their number and mean stand in."""
    if not data_sha256 or not analyses:
        return None
    first = analyses[0]
    digest = data_sha256 if first.mean_probability is None else None
    return Fingerprint(digest, first.cases or 0, first.mean_probability, first.known)
