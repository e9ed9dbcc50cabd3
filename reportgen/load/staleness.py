"""Whether a period's file only repeats an earlier one, and whether its history can be relied on."""

import hashlib
from collections.abc import Iterator

import numpy as np

from reportgen.model.finding import Finding, Option, Question
from reportgen.model.fingerprint import SAMPLE_SIZE, STALE, UNCHANGED_DATA, Fingerprint
from reportgen.model.job import Job, Period
from reportgen.model.study import UNKNOWN, Cases, Floats, Ints, Study

_NEARLY_ALL = 0.8
_ALLOW = "allow_unchanged_data"
_IS_IT_NEW = Question(_ALLOW, ("yes",), (Option("Nothing did change: report on it all the same", {_ALLOW: "yes"}),))


def fingerprint(study: Study) -> Fingerprint | None:
    if study.refused or not (study.cases or study.counts):
        return None
    # Whole counts are hashed as whole numbers, as in the first format.
    counts = [[amount.value for amount in each.amounts] for each in study.counts]
    plain_counts = [tuple(int(count) if count.denominator == 1 else float(count) for count in four) for four in counts]
    digest = hashlib.sha256(repr(plain_counts).encode())
    if not (cases := study.cases):
        return Fingerprint(digest.hexdigest(), round(sum(counts[0])))
    hashes = [_hashes(model.values, cases.counts) for model in cases.models]
    digest.update(np.array(sorted(each.sum() for each in hashes), "<u8").tobytes())
    lowest = np.partition(hashes[0], SAMPLE_SIZE)[:SAMPLE_SIZE] if len(hashes[0]) > SAMPLE_SIZE else hashes[0]
    sample = tuple(sorted((lowest >> np.uint64(24)).tolist()))
    return Fingerprint(digest.hexdigest(), len(cases), float(cases.models[0].values.mean()), _known(cases), sample)


def _known(cases: Cases) -> int:
    return int(np.count_nonzero(cases.outcomes != UNKNOWN if cases.events is None else ~np.isnan(cases.events)))


def _hashes(scores: Floats, counts: Ints | None) -> np.ndarray:
    """One for each distinct score with its number of cases. The mixing is SplitMix64's, which no release changes."""
    if counts is None:
        values, times = np.unique(scores, return_counts=True)
    else:
        values, value_of = np.unique(scores, return_inverse=True)
        times = np.bincount(value_of, counts).astype(np.int64)
    mixed = values.view(np.uint64)
    mixed += times.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed


def against_history(job: Job, study: Study, series: str, input_sha256: str, now: Fingerprint | None) -> list[Finding]:
    if not now:
        return []
    latest_first = sorted(job.earlier, key=lambda each: each.period, reverse=True)
    repeats = (found for each in latest_first for found in _repeat(each, study, series, input_sha256, now))
    repeat = None if study.settings.allow_unchanged_data else min(repeats, key=_is_no_error, default=None)
    not_current = (_not_current(each) for each in latest_first if each.series == series and not each.is_current)
    return [*filter(None, [repeat]), *not_current]


def _is_no_error(finding: Finding) -> bool:
    return finding.severity != "error"


def _repeat(earlier: Period, study: Study, series: str, input_sha256: str, now: Fingerprint) -> Iterator[Finding]:
    then = earlier.fingerprint if earlier.series == series else None
    has_same_cases = bool(then and then.is_same(now))
    has_same_costs = {each.costs_as_text for each in study.scenarios} == {past.costs for past in earlier.analyses}
    belongs_there = f"If it belongs to {earlier.period}, run it with --period {earlier.period}."
    fix = f"Put this period's file in its place. If nothing did change, set {_ALLOW} = true."
    if then and has_same_cases and then.known < now.known and has_same_costs:
        message = f"This file has the cases of {earlier.period} with their outcomes filled in, so it is stale."
        yield Finding(STALE, "error", message, f"{belongs_there} {fix}", question=_IS_IT_NEW)
    elif earlier.input_sha256 == input_sha256 or (has_same_cases and has_same_costs):
        message = f"This file has the same cases or counts as that of {earlier.period}, so it is stale."
        fix += f" If {earlier.period} was the wrong period for it, withdraw that report."
        yield Finding(STALE, "error", message, fix, question=_IS_IT_NEW)
    elif has_same_cases:
        message = f"The costs are new, but the cases or counts are the same as in {earlier.period}."
        yield Finding(UNCHANGED_DATA, "warning", message, f"{belongs_there} {fix}")
    elif then and len(now.sample) == SAMPLE_SIZE and then.overlap(now) >= _NEARLY_ALL:
        message = f"Nearly all of the scores are the same as in {earlier.period}."
        yield Finding(UNCHANGED_DATA, "warning", message, f"{belongs_there} {fix}")


def _not_current(earlier: Period) -> Finding:
    message = (
        f"The figures for {earlier.period} come from its last good report, which is not current: "
        "a later file for that period gave no figures."
    )
    return Finding("history_not_current", "warning", message, f"Mend the file of {earlier.period}, or withdraw it.")
