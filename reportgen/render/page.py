"""The HTML report and the memo's HTML, from the same templates."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.model.evidence import ERRORS
from reportgen.model.finding import Finding
from reportgen.model.study import OUTCOME_NAMES
from reportgen.model.version import VERSION
from reportgen.render.charts import Charts
from reportgen.render.environment import environment
from reportgen.render.formats import clip
from reportgen.render.front_page import FrontPage, verdict
from reportgen.render.reading_text import rows_sentence
from reportgen.render.report import Report
from reportgen.render.samples import shown_cases
from reportgen.render.wording import Wording, joined, quoted, sentence


@dataclass(frozen=True)
class Depth:
    """How much of each long list is shown. The results workbook has the rest."""

    analyses: int  # worked through in full
    rows: int  # of a comparison, a segment table or a list of findings
    cases: int
    derivations: int


MEMO = Depth(analyses=1, rows=12, cases=6, derivations=1)
WEB = Depth(analyses=12, rows=100, cases=30, derivations=8)


def page(report: Report, findings: Sequence[Finding], words: Wording, depth: Depth) -> str:
    conclusions = report.conclusions
    template = environment(report.job.templates).get_template("report.html" if conclusions else "refused.html")
    return template.render(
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
        is_memo=depth is MEMO,
        version=VERSION,
        errors=ERRORS,
        outcome_names=OUTCOME_NAMES,
        clip=clip,
        joined=joined,
        quoted=quoted,
        sentence=sentence,
        verdict=verdict,
        shown_cases=shown_cases,
        rows_sentence=rows_sentence,
    )
