"""Where files come from. Files of one name from north/ and from south/ are two lines of reports."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from reportgen.batch.series import series_of, words_in


@dataclass(frozen=True)
class Site:
    """A folder less any dates, so that `2027-01/north` and `2027-02/north` are one site. A dropped file has none."""

    words: tuple[str, ...] = ()
    folder: str | None = None  # None where only a label is known, from a report folder's name

    @property
    def is_known(self) -> bool:
        return bool(self.words or self.folder)

    def is_same(self, other: "Site") -> bool:
        if self.folder and other.folder:
            return self.folder == other.folder or self.words == other.words
        if not (self.is_known and other.is_known):
            return self == other
        label, whole = (other, self) if self.folder else (self, other)
        return set(label.words) <= set(whole.words)


@lru_cache(maxsize=2**12)
def site_of(folder: str | None, period: str | None, label: str = "") -> Site:
    if folder is None:
        return Site(tuple(words_in(label)))
    return Site(tuple(word for part in PurePath(folder).parts for word in series_of(part, period).split()), folder)
