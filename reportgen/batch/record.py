"""From what a build gave, or why it gave nothing, to a report folder's manifest and files."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reportgen.batch.history import bearing_on
from reportgen.batch.index import Entry, index_page
from reportgen.batch.manifest import Manifest, Remark, recipe_of, sha256
from reportgen.model.finding import Finding
from reportgen.model.job import OUTPUT_FILES, Job, Outcome, Status
from reportgen.model.version import VERSION
from reportgen.pipeline import build
from reportgen.render.results_file import ResultsFile

_LIBRARIES = ("babel", "jinja2", "numpy", "polars", "python-calamine", "python-docx", "weasyprint", "xlsxwriter")


@dataclass(frozen=True)
class Built:
    outcome: Outcome
    versions: Mapping[str, str]


def build_and_sign(job: Job) -> Built:
    """Runs in the worker, which on a cluster may have other libraries than the caller."""
    return Built(build(job), _versions())


@cache
def _versions() -> dict[str, str]:
    from importlib.metadata import version

    return {"reportgen": VERSION, "python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}


def not_built(job: Job, status: Status, findings: Sequence[Finding]) -> Built:
    """The files of a workbook that never reached the end of a build."""
    headline = "No report could be made."
    files = {OUTPUT_FILES["json"]: bytes(ResultsFile(job.name, findings))}
    if "html" in job.outputs:
        entry = Entry(job.name, job.period, "", status, headline, remarks_of(findings), job.date.isoformat())
        files[OUTPUT_FILES["html"]] = index_page({job.period: [entry]}, f"Not reported: {job.name}")
    return Built(Outcome(status, headline, tuple(findings), files, job.series), {})


def remarks_of(findings: Sequence[Finding]) -> tuple[Remark, ...]:
    serious = [each for each in findings if each.severity != "note"]
    return tuple(Remark(each.code, each.severity, f"{each.message} {each.fix}".strip()) for each in serious)


def record(folder: str, job: Job, built: Built) -> tuple[Manifest, dict[str, bytes]]:
    outcome, input_sha256 = built.outcome, sha256(job.data)
    manifest = Manifest(
        workbook=job.name,
        folder=folder,
        period=job.period,
        series=outcome.series,
        created=job.date.isoformat(),
        status=outcome.status,
        headline=outcome.headline,
        remarks=remarks_of(outcome.findings),
        input_sha256=input_sha256,
        outputs={name: sha256(data) for name, data in sorted(outcome.files.items())},
        settings=dict(outcome.settings),
        recipe=recipe_of(job, bearing_on(job.earlier, outcome.series, input_sha256)),
        versions=built.versions,
    )
    if not job.data and not built.versions:
        return replace(manifest, input_sha256=None), dict(outcome.files)
    return manifest, {manifest.input_file: job.data, **outcome.files}
