"""The column with each case's segment or scenario."""

from collections.abc import Sequence

from reportgen.model.problems import listing
from reportgen.model.text import normalise
from reportgen.propose.cases.sample import Sample
from reportgen.propose.tables.entry import Key


def names_in_columns(sample: Sample) -> dict[int, set[str]]:
    """The values of each column that could name a segment."""
    stated = [
        index
        for key in ("segment_column", "scenario_column")
        for index in sample.table.named(getattr(sample.settings, key) or "")
    ]
    columns = [index for index in (*sample.free, *stated) if not (sample[index].column.numbers % 1).any()]
    return {index: {normalise(name) for name in sample[index].categories.names if name} for index in columns}


def grouping_column(sample: Sample, keys: Sequence[Key]) -> int | None:
    """The column that says which of the named cost matrices each case takes."""
    context, words, key = sample.context, sample.words, keys[0]
    for setting in ("segment_column", "scenario_column"):
        if context.is_stated(setting):
            return sample.chosen(setting)
    wanted, values = {normalise(each.name) for each in keys}, names_in_columns(sample)
    is_outcome_list = words.only(key.heading, "outcome")

    # Scenarios called Low and High have nothing to do with a risk band that is Low or High.
    sound_like_scenarios = not key.role and all(words.has(each.name, "scenario_name") for each in keys)
    values_may_tell = key.role != "scenario" and not sound_like_scenarios and not all(map(str.isdigit, wanted))

    def claim(index: int) -> int:
        heading, shared = sample.heading(index), len(values[index] & wanted)
        has_same_heading = bool(key.heading) and normalise(heading) == normalise(key.heading) and not is_outcome_list
        has_same_role = any(words.only(heading, role) for role in (key.role, "scenario") if role)
        if has_same_heading or has_same_role or (shared and words.has(heading, "segment")):
            return 2 + bool(shared)
        return int(values_may_tell and 2 * shared >= len(values[index]) > 0)

    claims = {index: claim(index) for index in values}
    best = [index for index, each in claims.items() if each == max(claims.values()) > 0]
    if len(best) > 1 or (not best and key.role == "segment"):
        message = (
            f"The costs differ by segment ({listing([each.name for each in keys])}). "
            "Which column of the cases says which?"
        )
        sample.ask("segment_unclear", message, "segment_column", best or list(values), "none")
    return best[0] if best else None
