"""A report folder, as the page finds it from an address. The folders are the page's only store."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from werkzeug.exceptions import Conflict, NotFound
from werkzeug.security import safe_join

from reportgen import batch
from reportgen.batch.manifest import Manifest, manifest_in
from reportgen.batch.names import SUPERSEDED
from reportgen.batch.periods import PERIOD
from reportgen.model.finding import Refused
from reportgen.model.job import Job
from reportgen.model.settings import COMPANION_FILES


@dataclass(frozen=True)
class KeptReport:
    out: Path
    folder: str
    manifest: Manifest

    @classmethod
    def find(cls, out: Path, folder: str) -> "KeptReport":
        parent = folder.rpartition("/")[0]
        is_in_store = not parent or PERIOD.fullmatch(parent) or parent.startswith(f"{SUPERSEDED}/")
        path = safe_join(str(out), folder) if is_in_store else None
        if not path or not (manifest := manifest_in(Path(path))):
            raise NotFound("There is no such report. It may have been moved or withdrawn.")
        return cls(out, folder, manifest)

    @property
    def is_superseded(self) -> bool:
        return self.folder.startswith(f"{SUPERSEDED}/")

    @cached_property
    def entry(self) -> batch.Entry:
        """As the list has it, which knows what has changed around the report since it was made."""
        listed = batch.list_reports(self.out).get(self.manifest.period, [])
        kept = self.manifest
        own = batch.Entry(
            kept.workbook, kept.period, self.folder, kept.status, kept.headline, kept.remarks, kept.created
        )
        return next((each for each in listed if each.folder == self.folder), own)

    @property
    def reading_id(self) -> str:
        """Forms carry it, so that one left open is never applied to a later workbook of the same name."""
        return self.manifest.basis

    @property
    def files_id(self) -> str:
        return " ".join([self.manifest.workbook, *(each.sha256 for each in self.manifest.inputs.values())])

    @property
    def companions(self) -> dict[str, str]:
        """The kept copies of the costs and the outcomes, as settings."""
        inputs = self.manifest.inputs
        return {role: str(self.out / self.folder / inputs[role].path) for role in COMPANION_FILES if role in inputs}

    @property
    def was_read(self) -> bool:
        """A workbook that stopped its worker is not opened again."""
        return bool(self.manifest.versions)

    def require_reading(self, reading_id: str | None) -> None:
        if reading_id != self.reading_id:
            raise Conflict("This report was made anew since the page was opened. Open it again from the list.")

    def file(self, name: str) -> Path:
        if name not in self.manifest.hashes or not (self.out / self.folder / name).is_file():
            raise NotFound("This report has no such file.")
        return self.out / self.folder / name

    def job(self) -> Job:
        try:
            return batch.kept_job(self.out, self.folder)
        except Refused as refusal:
            raise Conflict(str(refusal)) from None
