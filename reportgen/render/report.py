"""Everything that the outputs show."""

from dataclasses import dataclass

from reportgen.model.analysis import Conclusions
from reportgen.model.fingerprint import Fingerprint
from reportgen.model.job import Job
from reportgen.model.study import Study


@dataclass(frozen=True)
class Input:
    """A companion of the main file."""

    role: str  # costs_file or outcomes_file
    name: str
    sha256: str


@dataclass(frozen=True)
class Report:
    job: Job
    study: Study
    conclusions: Conclusions | None  # None for a refused workbook
    input_sha256: str
    fingerprint: Fingerprint | None
    inputs: tuple[Input, ...] = ()

    @property
    def data_sha256(self) -> str | None:
        return self.fingerprint.sha256 if self.fingerprint else None

    @property
    def title(self) -> str:
        stem = self.job.name.rpartition(".")[0].replace("_", " ").strip()
        return self.study.settings.title or stem[:1].upper() + stem[1:]
