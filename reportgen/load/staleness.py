"""Whether a period's workbook only repeats an earlier one."""

import hashlib
from collections.abc import Iterator

from reportgen.model.finding import Finding, Question
from reportgen.model.job import Job
from reportgen.model.settings import setting_line
from reportgen.model.study import Study


def data_digest(study: Study) -> str | None:
    """Of the scores, outcomes and counts, which stay the same when a file is merely saved again."""
    if study.refused or not (study.cases or study.counts):
        return None
    digest = hashlib.sha256(repr([tuple(counts.confusion) for counts in study.counts]).encode())
    if study.cases:
        for values in (study.cases.outcomes, *(model.values for model in study.cases.models)):
            digest.update(values.tobytes())
    return digest.hexdigest()


def staleness(job: Job, study: Study, series: str, input_sha256: str, data_sha256: str | None) -> Iterator[Finding]:
    if not data_sha256 or study.settings.allow_unchanged_data:
        return
    fix = f"Put this period's file in its place. If nothing did change, {setting_line('allow_unchanged_data', 'yes')}."
    costs = {scenario.costs_as_text for scenario in study.scenarios}
    for earlier in sorted(job.earlier, key=lambda each: each.period, reverse=True):
        same_data = earlier.data_sha256 == data_sha256 and earlier.series == series
        if earlier.input_sha256 == input_sha256 or (same_data and costs == {past.costs for past in earlier.analyses}):
            message = f"This workbook has the same cases or counts as that of {earlier.period}, so it is stale."
            yield Finding("stale", "error", message, fix, question=Question("allow_unchanged_data", ("yes",)))
            return
        if same_data:
            message = f"The costs are new, but the cases or counts are the same as in {earlier.period}."
            yield Finding("unchanged_data", "warning", message, fix)
            return
