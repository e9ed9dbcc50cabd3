"""Earlier periods, read from their report folders."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from reportgen.batch.manifest import Manifest, past_of, sha256
from reportgen.model.job import OUTPUT_FILES, Period


def counts_as_history(manifest: Manifest) -> bool:
    return bool(manifest.period) and manifest.has_figures and not manifest.is_what_if


class History:
    def __init__(self, root: Path, manifests: Mapping[str, Manifest], period: str | None) -> None:
        self.notes: list[str] = []
        self._reports: dict[tuple[str, str], list[tuple[Manifest, Period]]] = defaultdict(list)
        for folder, manifest in manifests.items():
            if period and counts_as_history(manifest) and str(manifest.period) < period:
                self._add(root / folder, manifest)

    def _add(self, folder: Path, manifest: Manifest) -> None:
        if not (found := _read_period(folder, manifest)):
            self.notes.append(f"{folder} is left out of the history: its results.json is missing or was changed.")
        elif (manifest, found) not in (rivals := self._reports[found.period, found.series]):  # Or it is a copy.
            rivals.append((manifest, found))

    def before(self, workbook: str) -> tuple[Period, ...]:
        """Of every series, because only the build knows whether the workbook names its own."""
        return tuple(period for rivals in self._reports.values() for period in _one_speaks(rivals, workbook))


def bearing_on(earlier: tuple[Period, ...], series: str, input_sha256: str) -> list[Period]:
    """The periods that can shape a report: those of its series, and any that had the very same file."""
    return [each for each in earlier if each.series == series or each.input_sha256 == input_sha256]


def _read_period(folder: Path, manifest: Manifest) -> Period | None:
    try:
        data = (folder / OUTPUT_FILES["json"]).read_bytes()
    except OSError:
        return None
    if sha256(data) != manifest.outputs.get(OUTPUT_FILES["json"]):
        return None
    results, period = json.loads(data), str(manifest.period)
    pasts = tuple(past_of(analysis["history"], period) for analysis in results["analyses"])
    return Period(period, manifest.series, str(manifest.input_sha256), results["data_sha256"], pasts)


def _one_speaks(rivals: list[tuple[Manifest, Period]], workbook: str) -> list[Period]:
    """Where a series has several reports in one period, the last one sent gives the figures.

    Of several sent together only a namesake can. The others still show that a file is stale.
    """
    if len(rivals) == 1:
        return [rivals[0][1]]
    last = max(manifest.created_at for manifest, _ in rivals)
    chosen = [manifest for manifest, _ in rivals if manifest.created_at == last]
    if len(chosen) > 1:
        chosen = [manifest for manifest in chosen if manifest.workbook.casefold() == workbook.casefold()]
    return [period if [manifest] == chosen else replace(period, analyses=()) for manifest, period in rivals]
