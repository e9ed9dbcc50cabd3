"""Everything that the outputs show."""

from dataclasses import dataclass

from reportgen.model.analysis import Conclusions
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
    data_sha256: str | None
    inputs: tuple[Input, ...] = ()

    @property
    def title(self) -> str:
        stem = self.job.name.rpartition(".")[0].replace("_", " ").strip()
        return self.study.settings.title or stem[:1].upper() + stem[1:]
