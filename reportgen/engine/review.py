"""The classic mistakes in a cost matrix."""

from collections.abc import Iterator, Sequence

from reportgen.model.analysis import Part
from reportgen.model.evidence import Flag


def review(parts: Sequence[Part]) -> Iterator[Flag]:
    for index, part in enumerate(parts):
        rule, costs = part.rule, part.matrix.fixed
        if not rule or not costs:
            continue
        yield from (Flag("never_wins", index, action) for action in rule.never_wins)
        if len(costs) > 4:
            continue
        tp, fp, fn, tn = costs
        if tp > fn and tn > fp:
            yield Flag("reversed_rule", index)
        elif tp > fn or tn > fp:
            yield Flag("correct_costs_more", index, 0 if tp > fn else 3)
        # A gain for being right and a loss for being wrong about the same case may be the same money.
        if tp < 0 < fn:
            yield Flag("double_counting", index, 0)
        if tn < 0 < fp and -tn == fp:
            yield Flag("double_counting", index, 3)
