"""The advice in a few lines, which stay in view while the inputs change."""

from dataclasses import dataclass

from reportgen.model.analysis import Analysis
from reportgen.render.wording import Wording


@dataclass(frozen=True)
class Result:
    title: str  # where the study has several analyses
    headline: str
    rule: str
    caveat: str  # where the memo advises against the model


def result_of(analysis: Analysis, words: Wording, is_one_of_many: bool) -> Result:
    title = words.label(analysis) if is_one_of_many else ""
    return Result(title, words.headline(analysis), words.rule(analysis), words.caveat(analysis))
