"""A saving never stands in the workbook without what it rests on."""

from collections.abc import Sequence

from reportgen.model.evidence import Basis, Saving, SavingVerdict
from reportgen.render.workbook.book import Field, Styles

BASES: dict[Basis, str] = {
    "realised": "Known outcomes",
    "partly_known": "Known outcomes, and a forecast for the rest",
    "forecast": "A forecast",
}
VERDICTS: dict[SavingVerdict, str] = {
    "saves": "It saves, beyond chance",
    "loses": "It loses, beyond chance",
    "chance": "Chance could explain it",
    "too_few": "Too few outcomes to tell",
    "cannot_tell": "The outcomes cannot tell",
    "untested": "Not tested by outcomes",
    "same": "The decisions are the same",
}


def saving_fields(heading: str, savings: Sequence[Saving], styles: Styles) -> list[Field]:
    return [
        Field(heading, [each.amount for each in savings], styles.money),
        Field("Give or take", [each.margin if each.is_realised else None for each in savings], styles.money),
        Field("At worst", [each.bounds[0] if each.bounds else None for each in savings], styles.money),
        Field("At best", [each.bounds[1] if each.bounds else None for each in savings], styles.money),
        Field("It rests on", [BASES[each.basis] for each in savings]),
        Field("Verdict", [VERDICTS[each.verdict] for each in savings]),
    ]
