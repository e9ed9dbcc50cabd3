"""The Summary's figures that no formula gives: the evidence, and what a limit costs."""

from typing import Any

from reportgen.model.analysis import Analysis, Limit
from reportgen.model.evidence import Saving
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import Formula, Plain, Styles
from reportgen.render.workbook.savings import saving_fields

Figures = dict[str, tuple[Plain | Formula, Any]]


def as_reported(analysis: Analysis, styles: Styles, words: Wording) -> Figures:
    evidence, decisions, forecast = analysis.evidence, analysis.decisions, analysis.evidence.forecast
    is_tested = forecast and forecast.verdict in ("holds", "worse", "better", "too_few")
    figures: Figures = {
        "Exact threshold": (None if analysis.threshold is None else str(analysis.threshold), styles.right),
        "Cut-off on the score": (analysis.score_cut_off, styles.right),
        "Standard deviation of the cost": (decisions.sd if decisions else None, styles.money),
        "Cross-validated cost": (analysis.fair_realised if analysis.fit else None, styles.money),
        "z of realised against forecast": (forecast.z if forecast and is_tested else None, styles.money),
        "Spend": (decisions.spend if decisions else None, styles.money),
    }
    if decisions and decisions.limit:
        figures |= _of_limit(decisions.limit, styles)
    for name, saving in (("Saving against today", evidence.saving_on_current), ("Saving", evidence.saving)):
        if saving:
            figures |= _of_saving(name, saving, words.alternative(analysis, saving.against), styles)
    return {label: figure for label, figure in figures.items() if figure[0] is not None}


def _of_limit(limit: Limit, styles: Styles) -> Figures:
    figures: Figures = {
        "Capacity": (limit.places, styles.count),
        "Cases worth the limited action": (limit.worth_acting, styles.count),
        "Expected saving of the work list": (limit.saving, styles.money),
        "Cost of the limit": (limit.cost_of_limit, styles.money),
        "Worth of one more place": (None if limit.places is None else limit.next_place_worth, styles.money),
    }
    if budget := limit.budget:
        figures["Budget"] = budget.amount, styles.money
        figures["Budget for every worthwhile case"] = budget.wanted, styles.money
        figures["Worth of one more unit of money"] = budget.next_unit_worth, styles.fine
        figures["The best work list saves at most this more"] = budget.shortfall, styles.money
    return figures


def _of_saving(name: str, saving: Saving, against: str, styles: Styles) -> Figures:
    amount, *details = saving_fields(name, [saving], styles)
    figures: Figures = {
        name: (amount.values[0], amount.style),
        f"{name}: measured against": (sentence(against), styles.right),
    }
    return figures | {
        f"{name}: {each.heading.lower()}": (each.values[0], each.style or styles.right) for each in details
    }
