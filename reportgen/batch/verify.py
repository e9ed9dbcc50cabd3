"""Whether reports are as they were written, and whether their kept inputs still give their figures."""

import json
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reportgen.batch.executor import Executor, Fault, each_result
from reportgen.batch.index import indexed
from reportgen.batch.manifest import INPUT_FOLDER, MANIFEST, BadManifest, Manifest, damage, read_manifest
from reportgen.batch.store import WORK_FOLDER
from reportgen.model.job import OUTPUT_FILES, Job
from reportgen.model.version import VERSION
from reportgen.pipeline import build

_RESULTS = OUTPUT_FILES["json"]
# The wording of findings may change from one release to the next. These may not.
_FIGURES = ("status", "analyses", "lead", "claims", "since_last_period")
_MOST_DIFFERENCES = 20
_ABSENT = object()


@dataclass(frozen=True)
class Verdict:
    folder: Path
    differences: tuple[str, ...]
    is_recomputed: bool = False


def report_folders(root: Path) -> list[Path]:
    """Superseded revisions too, and reports that have lost their manifest or are known only to the index."""
    folders = {root / entry.folder for entry in indexed(root) if entry.files}
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != WORK_FOLDER]
        if _RESULTS in files or (MANIFEST in files and INPUT_FOLDER in subfolders):
            folders.add(Path(folder))
    return sorted(folders)


def verify(folders: list[Path], executor: Executor) -> Iterator[Verdict]:
    recomputable: dict[Path, tuple[Manifest, tuple[str, ...]]] = {}
    for folder in folders:
        try:
            manifest = read_manifest(folder)
        except BadManifest as error:
            yield Verdict(folder, (f"{error}." if folder.exists() else "The index lists it, but it is missing.",))
            continue
        harm = tuple(damage(folder, manifest))
        if manifest.versions and all(os.access(folder / name, os.R_OK) for name in (manifest.input_file, _RESULTS)):
            recomputable[folder] = manifest, harm
        else:
            yield Verdict(folder, harm)
    inputs = {folder: folder / manifest.input_file for folder, (manifest, _) in recomputable.items()}
    jobs = ((folder, recomputable[folder][0].job(path.read_bytes())) for folder, path in inputs.items())
    width = executor.width([path.stat().st_size for path in inputs.values()])
    for folder, _, result in each_result(executor, _recompute, jobs, width.jobs):
        manifest, harm = recomputable[folder]
        yield Verdict(folder, (*harm, *_disagreements(folder, manifest, result)), not isinstance(result, Fault))


def _recompute(job: Job) -> bytes:
    return build(job).files[_RESULTS]


def _disagreements(folder: Path, manifest: Manifest, recomputed: bytes | Fault) -> list[str]:
    if isinstance(recomputed, Fault):
        return [f"The figures could not be recomputed. {recomputed.finding.message}"]
    try:
        stored = dict(json.loads((folder / _RESULTS).read_bytes()))
    except (ValueError, TypeError):
        return [f"{_RESULTS} is not valid JSON."]
    fresh = json.loads(recomputed)
    found = [line for key in _FIGURES for line in _compare(key, stored.get(key), fresh[key])]
    if len(found) > _MOST_DIFFERENCES:
        found[_MOST_DIFFERENCES:] = [f"{len(found) - _MOST_DIFFERENCES:,} more figures differ."]
    if found and manifest.recipe["version"] != VERSION:
        found.append(f"The report was made by reportgen {manifest.recipe['version']}, and this is {VERSION}.")
    return found


def _compare(path: str, stored: object, fresh: object) -> Iterator[str]:
    """Only what was stored counts, since a later release may add keys."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key, value in stored.items():
            yield from _compare(f"{path}.{key}", value, fresh.get(key, _ABSENT))
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for index, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from _compare(f"{path}[{index}]", *pair)
    elif not _agree(stored, fresh):
        yield f"{path} is {_show(stored)} in {_RESULTS}, but the kept input gives {_show(fresh)}."


def _agree(stored: object, fresh: object) -> bool:
    """Another processor may round a long sum's last digits otherwise."""
    if isinstance(stored, int | float) and isinstance(fresh, int | float) and float in (type(stored), type(fresh)):
        return math.isclose(stored, fresh, rel_tol=1e-12, abs_tol=1e-9)
    return stored == fresh


def _show(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "nothing" if value is _ABSENT else json.dumps(value, ensure_ascii=False)[:80]
