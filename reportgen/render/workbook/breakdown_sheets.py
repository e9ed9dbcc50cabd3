"""The sheets that take the results apart: against today, by segment, by group and by cut-off. They hold values."""

from collections.abc import Sequence
from typing import Any

from reportgen.model.analysis import Analysis, Conclusions
from reportgen.model.breakdown import SMALLEST_GROUP, Breakdown, Reach, Swap
from reportgen.model.evidence import ForecastCheck
from reportgen.render.sentences import sentence
from reportgen.render.wording import Wording
from reportgen.render.workbook.book import FIRST_ROW, Field, Sheet, Styles, when
from reportgen.render.workbook.savings import BASES, saving_fields

_TOP = FIRST_ROW - 1
_OUTDATED = "An input has been changed. This sheet still shows the figures from before."
_FORECASTS = {"holds": "Held", "worse": "Worse than forecast", "better": "Better than forecast", "too_few": "Too few"}


class BreakdownSheets:
    def __init__(self, book: Any, styles: Styles, conclusions: Conclusions, changed: str, words: Wording) -> None:
        self._book, self._styles, self._changed, self._words = book, styles, changed, words
        self._analyses, self._lead = conclusions.analyses, conclusions.lead
        self._names = self._lead.scenario.action_names

    def write(self) -> None:
        lead = self._lead
        if lead.swap:
            self._against_today(lead.swap)
        if segmented := [each for each in self._analyses if each.decisions and each.scenario.segment_of is not None]:
            self._segments(segmented)
        if lead.breakdowns:
            self._groups(lead.breakdowns)
        if lead.strategy:
            self._strategy()
        if lead.fit and lead.fit.steps:
            self._score_steps()

    def _sheet(self, name: str, note: str, analyses: Sequence[Analysis] = ()) -> Sheet:
        """It is about the lead analysis, unless others are given."""
        if not analyses and len(self._analyses) > 1:
            note = f"{self._words.label(self._lead)}. {note}"
        caveats = (self._words.unfair(each) for each in analyses or [self._lead])
        if caveat := next(filter(None, caveats), None):
            note += f" The known outcomes do not test the rule: {caveat}."
        sheet = Sheet(self._book, name)
        sheet.head(self._styles, note, when(self._changed, _OUTDATED))
        return sheet

    def _per_action(self, counts: Sequence[Sequence[int]], names: Sequence[str]) -> list[Field]:
        return [
            Field(f"Cases: {name}", [each[action] for each in counts], self._styles.count)
            for action, name in enumerate(names)
        ]

    def _reach(self, reaches: Sequence[Reach]) -> list[Field]:
        styles, acted = self._styles, self._names[0]
        rest = self._names[1] if len(self._names) == 2 else "the rest"
        return [
            *self._per_action([each.per_action for each in reaches], self._names),
            Field(f"Share: {acted}", [each.share_acted for each in reaches], styles.percent),
            Field(f"Share: {rest}", [1 - each.share_acted for each in reaches], styles.percent),
            Field(f"Events: {acted}", [each.events_caught for each in reaches], styles.count),
            Field(f"Share of all events: {acted}", [each.share_caught for each in reaches], styles.percent),
            Field(f"Event rate: {rest}", [each.rate_among_rest for each in reaches], styles.percent),
        ]

    def _against_today(self, swap: Swap) -> None:
        styles, moves, policies = self._styles, swap.moves, (swap.today, swap.ours)
        sheet = self._sheet("Against today", "The Decisions sheet marks each case that differs from today.")
        bases = Field("The events rest on", [BASES[each.basis] for each in policies])
        row = sheet.table(styles, _TOP, [Field("Policy", ["Today's", "This rule"]), *self._reach(policies), bases])
        fields = [
            Field("From today's decision to ours", [f"{self._names[m.today]} → {self._names[m.ours]}" for m in moves]),
            Field("Cases", [move.cases for move in moves], styles.count),
            Field("Events expected", [move.events_expected for move in moves], styles.money),
            *saving_fields("Saving", [move.saving for move in moves], styles),
        ]
        sheet.table(styles, row, fields)

    def _segments(self, analyses: Sequence[Analysis]) -> None:
        styles, words = self._styles, self._words
        sheet, row = self._sheet("Segments", "The rule and the totals of each segment.", analyses), _TOP
        for analysis in analyses:
            parts, is_fair = analysis.parts, analysis.outcomes.stand_for_all
            realised = "Realised cost in hindsight" if analysis.fit else "Realised cost"
            fields = [
                Field("Analysis", [words.label(analysis)] * len(parts)),
                Field("Segment", [part.matrix.name for part in parts]),
                Field("Worthwhile at", [words.condition(analysis, part.rule) for part in parts]),
                Field("Cut-off on the score", [part.score_cut_off for part in parts], styles.right),
                Field("Cases", [sum(part.per_action) for part in parts], styles.count),
                *self._per_action([part.per_action for part in parts], analysis.scenario.action_names),
                Field("Expected cost", [part.expected for part in parts], styles.money),
                Field(realised, [part.realised if is_fair else None for part in parts], styles.money),
            ]
            row = sheet.table(styles, row, fields)

    def _groups(self, breakdowns: Sequence[Breakdown]) -> None:
        styles, baseline = self._styles, self._lead.evidence.baseline
        note = f"Groups of fewer than {SMALLEST_GROUP} cases are pooled."
        if baseline:
            note += f" Savings are against {self._words.alternative(self._lead, baseline.against)}."
        sheet, row = self._sheet("Groups", note), _TOP
        for breakdown in breakdowns:
            groups = breakdown.groups
            checks = [_judged(group.forecast) for group in groups]
            fields = [
                Field(breakdown.grouping.heading, [group.name or f"{group.pooled} small groups" for group in groups]),
                Field("Cases", [group.cases for group in groups], styles.count),
                *self._per_action([group.per_action for group in groups], self._names),
                Field(f"Share: {self._names[0]}", [group.share_acted for group in groups], styles.percent),
                Field("Expected cost", [group.expected_cost for group in groups], styles.money),
                *saving_fields("Saving", [group.saving for group in groups], styles),
                Field("Cases that test the forecast", [each.cases if each else None for each in checks], styles.count),
                Field("Their forecast cost", [each.expected if each else None for each in checks], styles.money),
                Field("Their realised cost", [each.realised if each else None for each in checks], styles.money),
                Field("The forecast", [_FORECASTS[each.verdict] if each else None for each in checks]),
            ]
            row = sheet.table(styles, row, fields)
            sheet.put(row - 2 if groups else row, 0, self._gap(breakdown), styles.note)
            row += 0 if groups else 2

    def _gap(self, breakdown: Breakdown) -> str:
        show, said = self._words.show, []
        if gap := breakdown.gap:
            ends = (f"{group.name} ({show.percent(group.share_acted)})" for group in (gap.highest, gap.lowest))
            sure = "more than chance explains" if gap.is_beyond_chance else "which chance could explain"
            said.append(f"The largest gap in the share is between {' and '.join(ends)}, {sure}.")
        if breakdown.withheld:
            heading = breakdown.grouping.heading
            said.append(f"{sentence(self._words.many(breakdown.withheld))} left out under {heading}: too few to show.")
        return " ".join(said)

    def _strategy(self) -> None:
        styles, lines, cases = self._styles, self._lead.strategy, self._words.study.cases
        assert cases is not None
        side = "at or below" if self._lead.acts_on_low_scores else "at or above"
        note = f"Each line gives “{self._names[0]}” to the cases {side} its cut-off. A realised cost is hindsight."
        is_banded = cases.counts is not None
        bands = [cases.name_of(line.row) if is_banded and line.row is not None else None for line in lines]
        marks = ["This rule" if line.is_rule else None if line.is_feasible else "Over the limit" for line in lines]
        fields = [
            Field("Cut-off", ["none" if line.cut_off is None else line.cut_off for line in lines], styles.right),
            Field("Band", bands),
            Field("Note", marks),
            *self._reach([line.reach for line in lines]),
            Field("Expected cost", [line.expected_cost for line in lines], styles.money),
            Field("Realised cost", [line.realised_cost for line in lines], styles.money),
            Field("The events rest on", [BASES[line.reach.basis] for line in lines]),
        ]
        sheet = self._sheet("Strategy", note)
        sheet.table(styles, _TOP, fields)
        sheet.raw.freeze_panes(FIRST_ROW, 1)

    def _score_steps(self) -> None:
        assert self._lead.fit
        styles, steps = self._styles, self._lead.fit.steps
        note = "The probability that the known outcomes give each score. One between two lines takes the less likely."
        fields = [
            Field("From score", [step.first for step in steps], styles.right),
            Field("To score", [step.last for step in steps], styles.right),
            Field("Cases with an outcome", [step.cases for step in steps], styles.count),
            Field("Probability", [step.p for step in steps], styles.share),
        ]
        self._sheet("Scores", note).table(styles, _TOP, fields)


def _judged(check: ForecastCheck | None) -> ForecastCheck | None:
    """Outcomes that do not test the forecast give no realised cost."""
    return check if check and check.verdict in _FORECASTS else None
