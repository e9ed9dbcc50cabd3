"""Whether a file that has just been read is a version of one that was reported, or holds other cases."""

from pathlib import PurePath

from reportgen.batch.catalogue import Card
from reportgen.batch.history import History, period_of
from reportgen.batch.periods import now
from reportgen.batch.task import Task
from reportgen.model.fingerprint import UNCHANGED_DATA, Fingerprint

_LAST_DAY_OF_FIRST_HALF = 15
_CORRECTION_GROWTH = 0.1


def holds_other_cases(history: History, task: Task, cases: Fingerprint) -> bool:
    """Than the file that its period has had already, of which it is then no correction."""
    name, series = PurePath(task.name), task.name_series
    rivals = [
        card
        for card in history.line(series, task.site, task.period)
        if (card.entry.period, card.name_series, PurePath(card.entry.workbook).suffix)
        == (task.period, series, name.suffix)
    ]
    # A report that repeats the period before it has only stood in for a file that was late.
    reported = [card for card in rivals if all(remark.code != UNCHANGED_DATA for remark in card.entry.remarks)]
    before = [found for card in reported if (found := _fingerprint(history, card))]
    return bool(before) and not any(_corrects(cases, each) for each in before)


def only_adds_outcomes(history: History, task: Task, cases: Fingerprint | None) -> bool:
    """To the report in the task's folder."""
    before = _fingerprint(history, history.catalogue.cards[task.folder])
    return bool(cases and before and cases.is_same(before) and cases.known > before.known)


def _fingerprint(history: History, card: Card) -> Fingerprint | None:
    kept = history.catalogue.kept(card.figures.folder) if card.figures else None
    period = period_of(kept) if kept else None
    return period.fingerprint if period else None


def _corrects(cases: Fingerprint, before: Fingerprint) -> bool:
    """Next month's file does not come in the first half of this one, so then it may be the same cases scored anew."""
    is_of_like_size = abs(cases.cases - before.cases) <= _CORRECTION_GROWTH * before.cases
    is_scored_anew = is_of_like_size and now().day <= _LAST_DAY_OF_FIRST_HALF
    return cases.is_version_of(before) or is_scored_anew
