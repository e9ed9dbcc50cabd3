"""The advice in a few lines, which stay in view while the inputs change."""

from dataclasses import dataclass

from reportgen.model.analysis import Analysis
from reportgen.render.wording import Wording


@dataclass(frozen=True)
class Result:
    title: str  # where the study has several analyses
    headline: str
    detail: str
    caveat: str  # where the memo advises against the model


def result_of(analysis: Analysis, words: Wording, is_one_of_many: bool) -> Result:
    title = words.label(analysis) if is_one_of_many else ""
    # A threshold is in the headline already, which leaves room for what it is worth.
    saving = analysis.evidence.baseline if analysis.threshold is not None and analysis.decisions else None
    detail = words.saving(analysis, saving) if saving else words.rule(analysis)
    return Result(title, words.headline(analysis), detail, words.caveat(analysis))
