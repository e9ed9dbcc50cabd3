"""The HTML report and the memo's HTML, from the same templates."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.evidence import ERRORS
from reportgen.model.finding import Finding
from reportgen.model.study import OUTCOME_NAMES
from reportgen.model.text import clip
from reportgen.model.version import VERSION
from reportgen.render.assurance import verdict
from reportgen.render.charts import Charts
from reportgen.render.environment import filled
from reportgen.render.formats import short_name
from reportgen.render.front_page import FrontPage
from reportgen.render.reading_text import rows_sentence
from reportgen.render.report import Report
from reportgen.render.samples import shown_cases
from reportgen.render.wording import Wording, quoted, sentence


@dataclass(frozen=True)
class Depth:
    """How much of each long list is shown. The results workbook has the rest."""

    analyses: int  # worked through in full
    compared: int
    rows: int  # of a segment table, a list of costs or one of findings
    cases: int
    derivations: int
    is_crowded: bool = False


_MEMO = Depth(analyses=1, compared=12, rows=12, cases=6, derivations=1)
_CROWDED_MEMO = Depth(analyses=1, compared=12, rows=8, cases=3, derivations=1, is_crowded=True)
WEB = Depth(analyses=12, compared=100, rows=100, cases=30, derivations=8)


def memo_depth(conclusions: Conclusions, findings: Sequence[Finding]) -> Depth:
    """A memo with many sections shortens its lists, to stay within four pages."""
    lead = conclusions.lead
    sections: list[object] = [conclusions.bridge, lead.spread, len(lead.parts) > 1, len(lead.scenario.action_names) > 2]
    sections += [
        lead.decisions and lead.decisions.limit,
        any(getattr(cost, "items", ()) for cost in lead.parts[0].matrix.costs),
    ]
    has_long_names = max(map(len, lead.scenario.action_names)) > 30
    sections += [len(findings) > 3, len(conclusions.analyses) > 1]
    return _CROWDED_MEMO if has_long_names or sum(map(bool, sections)) > 1 else _MEMO


def _has_large_sums(analysis: Analysis) -> bool:
    return any(abs(each.forecast or each.realised or 0) >= 1e8 for each in analysis.evidence.alternatives)


def page(report: Report, findings: Sequence[Finding], words: Wording, depth: Depth) -> str:
    conclusions = report.conclusions
    return filled(
        "report.html" if conclusions else "refused.html",
        report.job.templates,
        report=report,
        job=report.job,
        study=report.study,
        settings=report.study.settings,
        conclusions=conclusions,
        findings=findings,
        front=conclusions and FrontPage(conclusions, findings, words),
        words=words,
        show=words.show,
        charts=Charts(words),
        depth=depth,
        is_memo=depth is not WEB,
        version=VERSION,
        errors=ERRORS,
        outcome_names=OUTCOME_NAMES,
        clip=clip,
        short_name=short_name,
        large_sums=conclusions and _has_large_sums(conclusions.lead),
        quoted=quoted,
        sentence=sentence,
        verdict=verdict,
        shown_cases=shown_cases,
        rows_sentence=rows_sentence,
    )
