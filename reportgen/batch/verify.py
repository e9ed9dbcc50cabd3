"""Whether reports are as they were written, and whether their kept inputs still give their figures."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.batch.decisions import Difference, decided_otherwise, differences, show
from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.index import indexed
from reportgen.batch.integrity import changes
from reportgen.batch.manifest import INPUT_FOLDER, MANIFEST, BadManifest, Json, Kept, read_manifest
from reportgen.batch.store import WORK_FOLDER
from reportgen.model.job import OUTPUT_FILES, Job, Outcome, bytes_of
from reportgen.model.settings import COST_KEYS, toml_line
from reportgen.model.version import VERSION
from reportgen.pipeline import build

_RESULTS = OUTPUT_FILES["json"]
# The wording of findings may change from one release to the next. These may not.
_FIGURES = ("status", "analyses", "lead", "claims", "since_last_period")
_MOST_DIFFERENCES, _MOST_EXAMPLES = 20, 4


@dataclass(frozen=True)
class Verdict:
    folder: Path
    differences: tuple[str, ...]  # damage
    is_recomputed: bool = False
    otherwise: tuple[str, ...] = ()  # where this release would not decide as the one that made the report did
    notes: tuple[str, ...] = ()


def report_folders(root: Path) -> list[Path]:
    """Superseded revisions too, and reports that have lost their manifest or are known only to the index."""
    folders = {root / entry.folder for entry in indexed(root) if entry.files}
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != WORK_FOLDER]
        if _RESULTS in files or (MANIFEST in files and INPUT_FOLDER in subfolders):
            folders.add(Path(folder))
    return sorted(folders)


def verify(folders: list[Path], executor: Executor) -> Iterator[Verdict]:
    so_far: dict[Path, Verdict] = {}
    sizes = []
    for folder in folders:
        try:
            kept = Kept(folder, read_manifest(folder))
        except BadManifest as error:
            yield Verdict(folder, (f"{error}." if folder.exists() else "The index lists it, but it is missing.",))
            continue
        changed = dict(changes(kept))
        notes = tuple(f"Only the properties of {name} have changed." for name, harm in changed.items() if not harm)
        verdict = Verdict(folder, tuple(filter(None, changed.values())), notes=notes)
        needed = [_RESULTS, *(file.path for file in kept.manifest.inputs.values())]
        if kept.manifest.versions and all(os.access(folder / name, os.R_OK) for name in needed):
            so_far[folder] = verdict
            sizes.append(kept.job().size)
        else:
            yield verdict
    reports = (Kept(folder, read_manifest(folder)) for folder in so_far)
    jobs = ((kept, _by_its_plan(kept)) for kept in reports)
    for kept, _, result in each_result(executor, build, jobs, executor.width(sizes).jobs):
        yield _judged(so_far[kept.folder], kept, result)


def _by_its_plan(kept: Kept) -> Job:
    """Nothing is then inferred, so what a later release would propose plays no part."""
    job, plan = kept.job(), kept.manifest.plan
    if not (kept.manifest.has_figures and plan and plan.values):
        return job
    return replace(job, overrides={**job.overrides, **plan.values}, last_plan=None)


def _judged(verdict: Verdict, kept: Kept, recomputed: Outcome | Fault) -> Verdict:
    def damaged(*lines: str, is_recomputed: bool = True) -> Verdict:
        return replace(verdict, differences=(*verdict.differences, *lines), is_recomputed=is_recomputed)

    if isinstance(recomputed, Fault):
        return damaged(f"The figures could not be recomputed. {recomputed.finding.message}", is_recomputed=False)
    try:
        stored = dict(json.loads((kept.folder / _RESULTS).read_bytes()))
    except (ValueError, TypeError):
        return damaged(f"{_RESULTS} is not valid JSON.")
    fresh, release = json.loads(bytes_of(recomputed.files[_RESULTS])), kept.manifest.recipe.version
    found = [each for key in _FIGURES for each in differences(key, stored.get(key), fresh[key])]
    if found and release != VERSION and not verdict.differences:
        reasons = _reasons(stored, fresh, kept, recomputed)
        return _across_releases(replace(verdict, is_recomputed=True), release, stored, fresh, found, reasons)
    lines = [
        f"{path} is {show(then)} in {_RESULTS}, but the kept input gives {show(now)}." for path, then, now in found
    ]
    if len(lines) > _MOST_DIFFERENCES:
        lines[_MOST_DIFFERENCES:] = [f"{len(lines) - _MOST_DIFFERENCES:,} more figures differ."]
    return damaged(*lines)


def _across_releases(
    verdict: Verdict, release: str, stored: Json, fresh: Json, found: list[Difference], why: list[str]
) -> Verdict:
    """Every file is as it was written, so what differs is the program."""
    intact = f"Its files are as reportgen {release} wrote them"
    if stored["status"] == "refused":
        return replace(verdict, notes=(*verdict.notes, f"reportgen {release} refused it, and {VERSION} would not."))
    if fresh["status"] == "refused":
        errors = [each for each in fresh["findings"] if each["severity"] == "error"]
        would = "ask before it gave figures" if all(each["question"] for each in errors) else "refuse its input"
        reasons = [each["message"] for each in errors[:_MOST_EXAMPLES]]
        return replace(verdict, otherwise=(f"{intact}, but {VERSION} would {would}.", *reasons))
    if decisions := decided_otherwise(stored, fresh):
        summary = f"{intact}, but {VERSION} would decide otherwise: {_examples(decisions)}."
        return replace(verdict, otherwise=(summary, *why))
    note = f"The decisions are the same. {VERSION} works out the evidence otherwise than {release}: {_examples(found)}."
    return replace(verdict, notes=(*verdict.notes, note))


def _examples(found: Sequence[Difference]) -> str:
    examples = [f"{path} was {show(then)} and is {show(now)}" for path, then, now in found[:_MOST_EXAMPLES]]
    return "; ".join(examples) + (f"; and {len(found) - _MOST_EXAMPLES:,} more" if found[_MOST_EXAMPLES:] else "")


def _reasons(stored: Json, fresh: Json, kept: Kept, outcome: Outcome) -> list[str]:
    """How the reading differs, and what this release has to say that the other had not."""
    then, now = _uses(stored), _uses(fresh)
    reasons = [f"It now reads {place} as {role}." for place, role in now.items() if then.get(place) != role]
    reasons += [f"It no longer reads {place} as {role}." for place, role in then.items() if place not in now]
    dropped = kept.manifest.settings.keys() - outcome.settings.keys()
    reasons += [f"It no longer takes {kept.manifest.settings[name]} for {name}." for name in sorted(dropped)]
    if (rows_then := _rows(stored)) != (rows_now := _rows(fresh)):
        reasons.append(f"It uses {rows_now:,} rows, where {rows_then:,} were used.")
    if stored["lead"] != fresh["lead"] and fresh["analyses"]:
        reasons.append(f"Page one is now about {fresh['analyses'][fresh['lead']]['scenario']}.")
    known = {each["code"] for each in stored["findings"]}
    reasons += [each["message"] for each in fresh["findings"] if each["code"] not in known and each["sheet"]]
    costs = {key: value for key, value in outcome.plan.values.items() if key in COST_KEYS} if outcome.plan else {}
    as_read = "; ".join(toml_line(key, value) for key, value in costs.items())
    return reasons[:_MOST_DIFFERENCES] or [
        f"It takes the costs as {as_read}. `reportgen plan` gives the whole reading."
    ]


def _rows(results: Json) -> int:
    return sum(table["rows_used"] or 0 for table in results["reading"])


def _uses(results: Json) -> dict[str, str]:
    return {use["place"]: use["role"] for table in results["reading"] for use in table["uses"] if use["role"]}
