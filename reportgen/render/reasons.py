"""Why each case got its decision. Rows share a few sentences, into which at most one number of their own goes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from babel.numbers import get_decimal_symbol

from reportgen.model.analysis import Analysis, Limit
from reportgen.model.study import Floats, Ints, Mask
from reportgen.model.text import clip
from reportgen.render.wording import Wording

Rows = slice | Ints  # of an analysis's decisions
_OWN_VALUE = "\0"
_PLACES = (3, 4, 6, 9, 12)  # that a threshold may be shown to
_SCALE = 10 ** _PLACES[-1]
_NAME_LENGTH = 60


@dataclass(frozen=True)
class _Reason:
    applies: Mask
    text: str
    values: Ints | None = None
    shown: Callable[[pl.Series], pl.Series] = lambda values: values.cast(pl.String)


class Reasons:
    def __init__(self, analysis: Analysis, words: Wording) -> None:
        assert analysis.decisions is not None
        self._analysis, self._decisions, self._words, self._show = analysis, analysis.decisions, words, words.show
        self._names = [clip(name, _NAME_LENGTH) for name in analysis.scenario.action_names]
        rule = analysis.rule
        bands = rule.bands if rule and len(self._names) > 2 else ()
        ends = {edge for band in bands for edge in (band.start, band.end)}
        edges = {edge: words.edge(analysis, edge) if 0 < edge < 1 else self._show.percent(edge) for edge in ends}
        self._bands = {band.action: self._say("band", start=edges[band.start], end=edges[band.end]) for band in bands}

    def of(self, rows: Rows) -> pl.Series:
        chosen, limit = self._decisions.chosen[rows], self._decisions.limit
        reasons = self._of_limit(limit, rows) if limit and limit.binds else []
        reasons += self._of_two(rows, chosen == 0) if len(self._names) == 2 else self._of_several(rows, chosen)
        sentences, positions = pl.Series(dtype=pl.String), np.full(len(chosen), -1)
        for reason in reasons:
            if (takes := reason.applies & (positions < 0)).any():
                texts, codes = _filled(reason, takes)
                positions[takes] = len(sentences) + codes
                sentences = pl.concat([sentences, texts], rechunk=True)
        return sentences.gather(positions)

    def _say(self, key: str, count: int | None = None, **values: object) -> str:
        return self._words.say(f"reason.{key}", count, value=_OWN_VALUE, **values)

    def _of_limit(self, limit: Limit, rows: Rows) -> list[_Reason]:
        """For the rows that the limited action would pay on."""
        rank, taken, counts = limit.rank[rows], limit.taken[rows], self._decisions.counts
        action = self._names[self._analysis.scenario.limited_action]
        is_whole = taken == (1 if counts is None else counts[rows])
        if limit.budget and limit.binding == "budget":
            left_out = _Reason(
                rank > 0, self._say("no_money", action=action, budget=self._show.money(limit.budget.amount))
            )
        else:
            places = self._say("places", count=limit.places)
            left_out = _Reason(rank > 0, self._say("no_place", action=action, places=places), rank, self._ordinals)
        return [
            _Reason((taken > 0) & is_whole, self._say("listed"), rank, self._ordinals),
            _Reason(taken > 0, self._say("split"), taken),
            left_out,
        ]

    def _of_two(self, rows: Rows, acts: Mask) -> list[_Reason]:
        analysis, decisions = self._analysis, self._decisions
        if analysis.score_cut_off is not None and not analysis.acts_below:
            keys = ("at_or_below", "above") if analysis.acts_on_low_scores else ("at_or_above", "below")
            yes, no = (self._say(f"score_{key}", cut_off=self._show.exact(analysis.score_cut_off)) for key in keys)
            return [_Reason(acts, yes), _Reason(~acts, no)]
        assert decisions.thresholds is not None and decisions.sides is not None
        sides = decisions.sides[rows]
        shown = _shown_thresholds(decisions.thresholds[rows], decisions.p[rows], sides, acts)
        return [
            _Reason((sides == 1) & acts, self._say("at_or_above"), shown, self._percents),
            _Reason(sides == 1, self._say("below"), shown, self._percents),
            _Reason((sides == -1) & acts, self._say("at_or_below"), shown, self._percents),
            _Reason(sides == -1, self._say("above"), shown, self._percents),
            _Reason(sides == 0, self._say("no_threshold")),
        ]

    def _of_several(self, rows: Rows, chosen: Ints) -> list[_Reason]:
        others = self._decisions.expected[:, rows].copy()
        others[chosen, np.arange(len(chosen))] = np.inf
        runner_up = others.argmin(axis=0)
        return [
            *(_Reason(chosen == action, text) for action, text in self._bands.items()),
            *(
                _Reason(runner_up == index, self._say("cheapest", action=name))
                for index, name in enumerate(self._names)
            ),
        ]

    def _percents(self, scaled: pl.Series) -> pl.Series:
        one = _SCALE // 100
        decimals = (scaled % one).cast(pl.String).str.zfill(_PLACES[-1] - 2)
        numbers = ((scaled // one).cast(pl.String) + "." + decimals).str.strip_chars_end("0").str.strip_suffix(".")
        sign = self._show.percent(0).removeprefix("0")
        shown: pl.Series = numbers.str.replace(".", get_decimal_symbol(self._show.locale), literal=True) + sign
        return shown

    def _ordinals(self, ranks: pl.Series) -> pl.Series:
        numbers = ranks.to_numpy()
        is_irregular = np.isin(numbers % 10, (1, 2, 3)) & (numbers // 10 % 10 != 1)
        endings = pl.Series((self._say("ordinal_endings").split(",") * 4)[:4])
        return ranks.cast(pl.String) + endings.gather(np.where(is_irregular, numbers % 10 - 1, 3))


def _filled(reason: _Reason, takes: Mask) -> tuple[pl.Series, Ints | int]:
    """The distinct sentences of these rows, and each row's position among them."""
    before, slot, after = reason.text.partition(_OWN_VALUE)
    if reason.values is None or not slot:
        return pl.Series([before + after]), 0
    values = pl.Series(reason.values[takes], dtype=pl.Int64)
    distinct = values.unique().sort()
    texts = before + reason.shown(distinct) + after.replace(_OWN_VALUE, "")
    return texts, np.searchsorted(distinct.to_numpy(), values.to_numpy())


def _shown_thresholds(thresholds: Floats, p: Floats, sides: Ints, acts: Mask) -> Ints:
    """Each to the fewest decimals that leave its case on the side that it is on, as a whole number of the last."""
    shown = np.zeros(len(p), np.int64)
    open_rows: Rows = slice(None)
    for places in _PLACES:
        exact = np.nan_to_num(thresholds[open_rows])
        units = np.floor(exact * 10**places + 0.5)
        shown[open_rows] = units * (_SCALE // 10**places)
        rounded, side = units / 10**places, sides[open_rows]
        seems_other_side = (side * (p[open_rows] - rounded) >= 0) != acts[open_rows]
        seems_an_end = ((rounded == 0) | (rounded == 1)) & (rounded != exact)
        misleads = np.flatnonzero((side != 0) & (seems_other_side | seems_an_end))
        open_rows = misleads if isinstance(open_rows, slice) else open_rows[misleads]
    return shown
