"""One report to make: which file, into which folder, and on what terms."""

from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from reportgen.batch.catalogue import Catalogue
from reportgen.batch.jobs import Memory
from reportgen.batch.manifest import Kept
from reportgen.batch.names import label_in
from reportgen.batch.options import Options
from reportgen.batch.series import series_of
from reportgen.batch.sites import Site, site_of
from reportgen.model.what_if import Changes


@dataclass(frozen=True, eq=False)
class Task:
    path: Path  # as it was given
    name: str
    folder: str
    options: Options  # with this report's own period
    home: str | None  # the folder that the file counts as coming from
    arrived: str | None = None  # the file's SHA-256, where it lies in its home
    in_its_place: Path | None = None  # a later version of the file, which came from elsewhere
    kept: Kept | None = None  # the report whose inputs are read again
    memory: Memory | None = None  # in place of all that `kept` was made with
    changes: Changes = field(default_factory=Changes)
    what_if_of: str | None = None
    series: str | None = None  # once a build has shown that the file states its own
    is_settled: bool = False  # it is of a past period, and stays as it was sent
    may_be_early: bool = False  # nothing says that it belongs to this period and not to the next
    is_ahead: bool = False  # the run has not got to its period yet
    keeps_decisions: bool = False  # of `kept`
    is_refresh: bool = False  # only its history has changed, so the report that is there is better than none
    otherwise: "Task | None" = None  # unless the file turns out to be that of `folder` with other outcomes

    @property
    def period(self) -> str | None:
        return self.options.period

    @property
    def name_series(self) -> str:
        return series_of(PurePath(self.name).stem, self.period)

    @property
    def site(self) -> Site:
        return site_of(self.home, self.period, label_in(self.folder, self.name))


def task_from(kept: Kept, folder: str, catalogue: Catalogue, options: Options) -> Task:
    """To make the report in `folder` again. The configuration gives only the look, since the settings were kept."""
    config = options.config and replace(
        options.config, sections=tuple(replace(each, settings={}, files={}) for each in options.config.sections)
    )
    options = replace(options, period=kept.manifest.period, config=config)
    return Task(kept.main, kept.manifest.workbook, folder, options, catalogue.source_of(folder).folder, kept=kept)
