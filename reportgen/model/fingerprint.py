"""What tells one file's cases from another's, whatever their order and whether or not their outcomes are in."""

import math
from dataclasses import dataclass

STALE, UNCHANGED_DATA = "stale", "unchanged_data"  # the codes of an error and of a warning
SAMPLE_SIZE = 32
_HALF_OF_EACH = 1 / 3  # the overlap where half of the scores of each are in both


@dataclass(frozen=True)
class Fingerprint:
    sha256: str | None  # of the scores and counts; None in a report of the first format, which hashed them in order
    cases: int = 0
    mean_score: float | None = None
    known: int = 0  # cases with an outcome
    sample: tuple[int, ...] = ()  # the lowest hashes of each distinct score together with how often it occurs

    def is_same(self, other: "Fingerprint") -> bool:
        if self.sha256 and other.sha256:
            return self.sha256 == other.sha256
        if self.mean_score is None or other.mean_score is None:
            return False
        return self.cases == other.cases and math.isclose(self.mean_score, other.mean_score, rel_tol=1e-12)

    def is_version_of(self, other: "Fingerprint") -> bool:
        return self.is_same(other) or self.overlap(other) >= _HALF_OF_EACH

    def overlap(self, other: "Fingerprint") -> float:
        """An estimate of the scores in both, as a share of those in either (a bottom-k MinHash)."""
        lowest = sorted({*self.sample, *other.sample})[:SAMPLE_SIZE]
        return len(set(lowest).intersection(self.sample, other.sample)) / max(len(lowest), 1)
