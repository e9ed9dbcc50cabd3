"""A report folder, as the page finds it from an address. The folders are the page's only store."""

from dataclasses import dataclass
from pathlib import Path

from werkzeug.exceptions import Conflict, NotFound
from werkzeug.security import safe_join

from reportgen.batch.manifest import Manifest, manifest_in, sha256
from reportgen.batch.periods import PERIOD
from reportgen.model.job import Job


@dataclass(frozen=True)
class KeptReport:
    folder: str
    path: Path
    manifest: Manifest

    @classmethod
    def find(cls, out: Path, folder: str) -> "KeptReport":
        period = folder.rpartition("/")[0]
        path = safe_join(str(out), folder) if not period or PERIOD.fullmatch(period) else None
        if not path or not (manifest := manifest_in(Path(path))):
            raise NotFound("There is no such report. It may have been moved or deleted.")
        return cls(folder, Path(path), manifest)

    @property
    def reading_id(self) -> str:
        """Forms carry it, so that one left open is never applied to a later workbook of the same name."""
        return sha256(repr((self.manifest.input_sha256, self.manifest.recipe["settings"])).encode())[:16]

    @property
    def was_read(self) -> bool:
        """A workbook that stopped its worker is not opened again."""
        return bool(self.manifest.versions)

    def require_reading(self, reading_id: str | None) -> None:
        if reading_id != self.reading_id:
            raise Conflict("This report was made anew since the page was opened. Open it again from the list.")

    def file(self, name: str) -> Path:
        if name not in self.manifest.hashes or not (self.path / name).is_file():
            raise NotFound("This report has no such file.")
        return self.path / name

    def job(self) -> Job:
        data = self.file(self.manifest.input_file).read_bytes()
        if sha256(data) != self.manifest.input_sha256:
            raise Conflict("The report's copy of its workbook has been changed. Drop the workbook again.")
        return self.manifest.job(data)
