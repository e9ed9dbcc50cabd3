"""Analyses from the files that the command reads, or from DataFrames in their place."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from reportgen.engine.analyse import conclude
from reportgen.engine.shift import Shift
from reportgen.library.decide import decisions_frame
from reportgen.model.analysis import Analysis
from reportgen.model.finding import Finding, Refused
from reportgen.model.job import OUTPUT_FILES, InputFile, Job, bytes_of
from reportgen.model.settings import COMPANION_FILES, SettingValue
from reportgen.model.study import Scores, Study

if TYPE_CHECKING:
    import polars as pl

Source: TypeAlias = "str | PathLike[str] | pd.DataFrame | pl.DataFrame"


@dataclass(frozen=True)
class Results:
    """A study's analyses: one for each scenario and model."""

    study: Study
    analyses: tuple[Analysis, ...]
    lead: Analysis
    findings: tuple[Finding, ...]
    _job: Job = field(repr=False)
    _index: pd.Index[Any] | None = field(default=None, repr=False)  # of the DataFrame that held the cases

    @property
    def plan(self) -> dict[str, SettingValue]:
        """The whole reading. As keywords of `analyse`, it reads the same data with nothing inferred."""
        return {key: value for key, value in self.study.plan.values.items() if key not in COMPANION_FILES}

    def decisions(self, analysis: Analysis | None = None) -> pd.DataFrame:
        """As `decide` gives them, with the cases' ids. The index is the DataFrame's, or else the row in the file."""
        analysis, cases = analysis or self.lead, self.study.cases
        if cases is None or analysis.decisions is None or not isinstance(analysis.source, Scores):
            raise ValueError("This analysis has no scored cases.")
        rows, is_shifted = analysis.decisions.rows, Shift.declared(self.study.settings) is not None
        scores = analysis.source.values[rows]
        frame = decisions_frame(analysis.decisions, analysis.scenario, scores, is_shifted, analysis.is_raw_score)
        if cases.ids:
            frame.insert(0, "id", cases.ids.take(rows).as_texts())
        if self._index is not None:
            return frame.set_axis(self._index[cases.source_rows[rows] - 1])  # The first row has the headings.
        return frame.set_axis(pd.Index(cases.source_rows[rows] + 1, name="row"))

    def write(self, folder: str | PathLike[str], only: Iterable[str] | str = tuple(OUTPUT_FILES)) -> list[Path]:
        """The memo and the other files, as the command names them. Any of the same name in `folder` is replaced."""
        from reportgen.pipeline import report_on

        kinds = frozenset(only.replace(",", " ").split() if isinstance(only, str) else only)
        if not kinds or not kinds <= OUTPUT_FILES.keys():
            raise ValueError(f"only is {only!r}, but it must list some of {', '.join(OUTPUT_FILES)}.")
        outcome = report_on(replace(self._job, outputs=kinds | {"json"}), self.study)
        Path(folder).mkdir(parents=True, exist_ok=True)
        files = {Path(folder, name): content for name, content in sorted(outcome.files.items())}
        if "json" not in kinds:
            del files[Path(folder, OUTPUT_FILES["json"])]
        for path, content in files.items():
            path.write_bytes(bytes_of(content))
        if outcome.status == "failed":
            raise Refused(*outcome.findings)
        return list(files)


def analyse(workbook: Source, **settings: Any) -> Results:
    """Reads and works out a file or a DataFrame of cases, and writes nothing.

    The keywords are settings. `costs_file` and `outcomes_file` may be DataFrames too. Bad input raises Refused.
    """
    from reportgen.batch.jobs import job_for
    from reportgen.batch.options import Options
    from reportgen.pipeline import study_of
    from reportgen.render.remarks import remarks
    from reportgen.render.wording import Wording

    frames = {role: _as_file(role, settings[role]) for role in COMPANION_FILES if _is_frame(settings.get(role))}
    overrides = {key: _plain(value) for key, value in settings.items() if key not in frames and value is not None}
    options = Options(overrides=overrides | dict.fromkeys(frames, "none"))
    job = job_for(Path(workbook) if isinstance(workbook, str | PathLike) else _as_file("cases", workbook), options)
    names = {role: file.name for role, file in frames.items()}
    job = replace(job, companions={**job.companions, **frames}, overrides={**job.overrides, **names})
    study = study_of(job)
    if study.refused:
        raise Refused(*study.findings)
    conclusions = conclude(study)
    findings = (*study.findings, *remarks(conclusions, Wording(study)))
    index = workbook.index if isinstance(workbook, pd.DataFrame) else None
    return Results(study, conclusions.analyses, conclusions.lead, findings, job, index)


def _is_frame(value: object) -> bool:
    return value is not None and not isinstance(value, str | PathLike)


def _as_file(role: str, frame: pd.DataFrame | pl.DataFrame) -> InputFile:
    from reportgen.sources.frames import as_parquet

    name = role.removesuffix("_file")
    if not hasattr(frame, "columns"):
        raise TypeError(f"The {name} must be a path or a DataFrame, and not a {type(frame).__name__}.")
    return InputFile(f"{name}.parquet", as_parquet(frame))


def _plain(value: Any) -> SettingValue:
    """A notebook has NumPy's numbers, fractions and paths where a file has plain ones."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if pd.api.types.is_list_like(value):
        return [_plain(each) for each in value]
    plain = value.item() if hasattr(value, "item") else value
    return plain if isinstance(plain, str | int | float) else str(plain)
