"""Analyses from the files that the command reads."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from reportgen.engine.analyse import conclude
from reportgen.engine.shift import Shift
from reportgen.library.decide import decisions_frame
from reportgen.model.analysis import Analysis
from reportgen.model.finding import Finding, Refused
from reportgen.model.settings import SettingValue
from reportgen.model.study import Scores, Study


@dataclass(frozen=True)
class Results:
    """A workbook's analyses: one for each scenario and model."""

    study: Study
    analyses: tuple[Analysis, ...]
    lead: Analysis
    findings: tuple[Finding, ...]

    def decisions(self, analysis: Analysis | None = None) -> pd.DataFrame:
        """As `decide` gives them, indexed by the cases' rows in the sheet, with their ids."""
        analysis, cases = analysis or self.lead, self.study.cases
        if cases is None or analysis.decisions is None or not isinstance(analysis.source, Scores):
            raise ValueError("This analysis has no scored cases.")
        rows, is_shifted = analysis.decisions.rows, Shift.declared(self.study.settings) is not None
        frame = decisions_frame(analysis.decisions, analysis.scenario, analysis.source.values[rows], is_shifted)
        if cases.ids:
            frame.insert(0, "id", cases.ids.take(rows).as_texts())
        return frame.set_axis(pd.Index(cases.source_rows[rows] + 1, name="row"))


def analyse(workbook: str | PathLike[str], **settings: SettingValue) -> Results:
    """Reads and works out a workbook, and writes nothing. A bad workbook raises Refused, with all its findings."""
    from reportgen.batch.jobs import Options, job_for
    from reportgen.pipeline import study_of
    from reportgen.render.remarks import remarks
    from reportgen.render.wording import Wording

    path = Path(workbook)
    study = study_of(job_for(path, Options(settings=settings)))
    if study.refused:
        raise Refused(*study.findings)
    conclusions = conclude(study)
    findings = (*study.findings, *remarks(conclusions, Wording(study)))
    return Results(study, conclusions.analyses, conclusions.lead, findings)
