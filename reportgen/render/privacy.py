"""A memo gets forwarded, and an id is often an account number or an address. So cases are named by their rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.model.breakdown import SMALLEST_GROUP
from reportgen.model.column import Column
from reportgen.model.finding import Finding
from reportgen.model.text import clip
from reportgen.render.phrases import Phrases

_SHORTEST_ID = 5  # a shorter one means nothing outside its file, and would be taken for a count or a year
_MOST_WORDS_IN_ID = 6
_MOST_BANDS = 40
_WORD = re.compile(r"""[^\s"“”(),;\[\]]*[^\s"“”(),;\[\].:?!]""")
_BEFORE_A_ROW = ("row ", "rows ", "line ", "lines ")


def case_name(index: int, words: Phrases) -> str:
    cases = words.study.cases
    assert cases
    if words.study.settings.show_ids and cases.ids and (name := cases.ids.text_at(index)):
        return clip(name, 36)
    number = cases.source_rows[index] + 1
    if cases.sheet_of is None:
        return words.say("noun.row", number=number)
    return words.say("noun.row_of_sheet", sheet=clip(cases.sheets[cases.sheet_of[index]], 20), number=number)


def band_name(index: int | None, words: Phrases) -> str:
    """The label of a row in a short table of grades or bands, which stands for a group and for no one case."""
    cases = words.study.cases
    if index is None or not cases or not cases.ids or cases.counts is None:
        return ""
    is_a_group = len(cases) <= _MOST_BANDS and cases.counts[index] >= SMALLEST_GROUP
    return clip(cases.ids.text_at(index), 24) if is_a_group or words.study.settings.show_ids else ""


def without_ids(findings: Sequence[Finding], words: Phrases) -> list[Finding]:
    """Whoever words a finding names rows, but one that quotes a cell may still hold an id."""
    study = words.study
    texts = [text for each in findings for text in (each.message, each.fix)]
    if study.settings.show_ids or not (texts and study.cases and study.cases.ids):
        return list(findings)
    found = _among(study.cases.ids, {run for text in texts for run in _runs_of_words(text)})
    if not found:
        return list(findings)
    any_id = re.compile(rf"(?<![\w!])(?:{'|'.join(map(re.escape, sorted(found, key=len, reverse=True)))})(?!\w)")
    withheld = words.say("noun.hidden_id")

    def cleared(text: str) -> str:
        return any_id.sub(lambda match: match[0] if text.endswith(_BEFORE_A_ROW, 0, match.start()) else withheld, text)

    return [replace(each, message=cleared(each.message), fix=cleared(each.fix)) for each in findings]


def _runs_of_words(text: str) -> set[str]:
    found = list(_WORD.finditer(text))
    runs = (
        text[first.start() : last.end()]
        for at, first in enumerate(found)
        for last in found[at : at + _MOST_WORDS_IN_ID]
    )
    return {run for run in runs if len(run) >= _SHORTEST_ID}


def _among(ids: Column, candidates: set[str]) -> set[str]:
    texts = ids.texts.filter(ids.texts.is_in(list(candidates)))
    digits = [each for each in candidates if each.isdecimal()]
    are_ids = np.isin([float(each) for each in digits], ids.numbers)
    return {*texts.unique(), *(each for each, is_id in zip(digits, are_ids, strict=True) if is_id)}
