"""The HTML report and the memo's HTML, from the same templates."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from markupsafe import Markup

from reportgen.model.analysis import Conclusions
from reportgen.model.evidence import ERRORS
from reportgen.model.finding import Finding
from reportgen.model.settings import toml_line, toml_value
from reportgen.model.text import clip
from reportgen.model.version import VERSION
from reportgen.render import assurance, privacy, risks
from reportgen.render.charts import Charts
from reportgen.render.environment import filled
from reportgen.render.formats import short_name, short_names
from reportgen.render.front_page import FrontPage
from reportgen.render.layout import Pages
from reportgen.render.periods import what_changed
from reportgen.render.report import Report
from reportgen.render.samples import shown_cases, typical_amounts
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording


@dataclass(frozen=True)
class Depth:
    """How much is shown. The results workbook has the rest."""

    detail: int  # a part of the evidence or the working is shown from the level that its template names
    rows: int  # of a table of segments, groups, cut-offs, drivers or costs
    cases: int
    compared: int = 12
    analyses: int = 1  # worked through in full
    derivations: int = 1


_WEB = Depth(detail=5, rows=100, cases=30, compared=100, analyses=12, derivations=8)
# A memo takes the first of these that keeps to its pages.
_MEMO_DEPTHS = (
    Depth(4, 14, 5),
    Depth(3, 12, 4),
    Depth(2, 10, 4),
    Depth(1, 8, 3, 8),
    Depth(0, 6, 2, 6),
    Depth(-1, 4, 2, 5),
)
_FRONT_SCALES = [step / 50 for step in range(42, 69)]
_UNSCALED = "font-size: 1.00em"  # of page one, in report.css
_FULL_PAGE = 0.96
_NEARLY_EMPTY = 0.4
_WORTH_A_PAGE = 2  # the levels of detail above this one are not


def report_page(report: Report, findings: Sequence[Finding], words: Wording) -> str:
    template = "report.html" if report.conclusions else "refused.html"
    return filled(template, report.job.templates, **_values(report, findings, words), depth=_WEB, is_memo=False)


def memo_page(report: Report, findings: Sequence[Finding], words: Wording) -> str:
    """With as much detail as its pages hold, and page one in the largest type that fits."""
    assert report.conclusions
    values = _values(report, findings, words)
    for depth in _MEMO_DEPTHS:
        html = filled("report.html", report.job.templates, **values, depth=depth, is_memo=True)
        pages = Pages(html, report.study.settings.paper or words.show.paper)
        length = 1 + pages.after_front()
        ends_nearly_empty = length % 1 < _NEARLY_EMPTY and depth.detail > _WORTH_A_PAGE
        if length <= _most_pages(report.conclusions) and not ends_nearly_empty:
            break
    too_large = bisect(_FRONT_SCALES, _FULL_PAGE, key=pages.front_share)
    scale = _FRONT_SCALES[max(too_large - 1, 0)]
    return html.replace(_UNSCALED, f"font-size: {scale}em", 1)


def _most_pages(conclusions: Conclusions) -> int:
    has_more = conclusions.bridge or conclusions.lead.breakdowns or len(conclusions.analyses) > 1
    return 4 if has_more else 3


def _css_string(text: str) -> Markup:
    """For a style sheet, where HTML's escapes mean nothing."""
    return Markup(
        '"' + "".join(each if each.isalnum() or each == " " else f"\\{ord(each):06x} " for each in text) + '"'
    )


def _page_numbers(words: Wording) -> Markup:
    before, _, rest = words.say("page.number", page="\0", pages="\1").partition("\0")
    between, has_total, after = rest.partition("\1")
    total = Markup(" counter(pages) ") + _css_string(after) if has_total else ""
    return _css_string(before) + Markup(" counter(page) ") + _css_string(between) + total


def _values(report: Report, findings: Sequence[Finding], words: Wording) -> dict[str, object]:
    conclusions = report.conclusions
    values: dict[str, object] = {
        "report": report,
        "job": report.job,
        "study": report.study,
        "settings": report.study.settings,
        "conclusions": conclusions,
        "findings": findings,
        "words": words,
        "say": words.say,
        "show": words.show,
        "quoted": words.quoted,
        "version": VERSION,
        "footer": (_css_string(clip(report.title, 80)), _page_numbers(words)),
        "clip": clip,
        "short_name": short_name,
        "short_names": short_names,
        "sentence": sentence,
        "toml_line": toml_line,
        "toml_value": toml_value,
    }
    if not conclusions:
        return values
    findings, money = privacy.without_ids(findings, words), words.money(conclusions.lead)
    helpers = (
        assurance.verdict,
        assurance.effect,
        assurance.repair,
        assurance.turned_out,
        risks.limit_costs,
        risks.gap,
        risks.group_name,
        risks.driver_name,
        risks.driver_value,
        privacy.case_name,
        privacy.band_name,
        typical_amounts,
        what_changed,
    )
    return (
        values
        | {each.__name__: partial(each, words=words) for each in helpers}
        | {
            "findings": findings,
            "front": FrontPage(conclusions, findings, words),
            "money": money,
            "charts": Charts(words, money),
            "errors": ERRORS,
            "shown_cases": cache(shown_cases),
        }
    )
