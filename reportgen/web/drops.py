"""What each dropped file is for. Where there is more than one answer, the user chooses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from reportgen import batch
from reportgen.batch import Entry
from reportgen.model.job import sha256
from reportgen.model.text import joined
from reportgen.web.uploads import free_name

Holds = frozenset[str]  # of cases, costs and outcomes
_MOST_REPORTS = 12


@dataclass(frozen=True)
class Role:
    words: str
    kind: Literal["report", "costs_file", "outcomes_file", "none"]
    is_likely: bool = False
    serves: tuple[Path, ...] = ()  # dropped files, for costs or outcomes
    folder: str | None = None  # an earlier report that they serve, or that a file of another name takes the place of
    period: str | None = None
    name: str | None = None  # to keep a file beside its namesake


@dataclass(frozen=True)
class Dropped:
    path: Path
    holds: Holds
    roles: tuple[Role, ...]

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def about(self) -> str:
        return "seems to hold " + joined(sorted(self.holds)) if self.holds else ""


@dataclass(frozen=True)
class Drop:
    files: tuple[Dropped, ...]

    @property
    def is_clear(self) -> bool:
        return all(len(file.roles) == 1 for file in self.files)

    @property
    def is_one_study(self) -> bool:
        likely = [role for file in self.files for role in file.roles if role.is_likely]
        return len(likely) == len(self.files) > 1 and sum(not role.serves for role in likely) == 1


_LEAVE_OUT = Role("Leave it out", "none")


@dataclass(frozen=True)
class Shelf:
    """The reports that dropped files may belong to."""

    out: Path
    entries: Sequence[Entry]  # the latest period first
    period: str | None  # as typed
    dropped_on: Entry | None

    @classmethod
    def of(cls, out: Path, period: str | None, folder: str | None) -> "Shelf":
        entries = [each for listed in batch.list_reports(out).values() for each in listed if not each.what_if_of]
        dropped_on = next((each for each in entries if each.folder == folder), None)
        return cls(out, entries, dropped_on.period if dropped_on else period, dropped_on)

    def must_look_inside(self, paths: Sequence[Path]) -> bool:
        """A lone file is a study of its own if there is nothing for it to join, or if its series is known."""
        if len(paths) > 1 or not self.entries:
            return len(paths) > 1
        known = self._of_its_series(paths[0].name)
        may_be_costs = any(_wants(each, paths[0]) for each in self.entries if each not in known)
        return may_be_costs or not (self.dropped_on in known if self.dropped_on else known)

    def sort(self, holdings: Mapping[Path, Holds]) -> Drop:
        studies = {path: holds for path, holds in holdings.items() if "cases" in holds}
        return Drop(tuple(Dropped(path, holds, self._roles(path, holds, studies)) for path, holds in holdings.items()))

    def _roles(self, path: Path, holds: Holds, studies: Mapping[Path, Holds]) -> tuple[Role, ...]:
        others = {each: held for each, held in studies.items() if each != path}
        as_companion: list[Role] = []
        if "costs" in holds:
            as_companion += self._as_costs(path, holds, others)
        if "outcomes" in holds and "cases" not in holds:
            as_companion += self._as_outcomes(path, others)
        own = list(self._as_report(path, is_alone=not others))
        if not as_companion:
            return tuple(own) if len(own) == 1 else (*own, _LEAVE_OUT)
        is_for_this_report = self.dropped_on and not others and "cases" not in holds and len(as_companion) == 1
        if is_for_this_report:
            return tuple(as_companion)
        stands_alone = "cases" in holds
        own = [replace(role, is_likely=role.is_likely and stands_alone) for role in own]
        return (*own, *as_companion, _LEAVE_OUT) if stands_alone else (*as_companion, *own, _LEAVE_OUT)

    def _as_costs(self, path: Path, holds: Holds, others: Mapping[Path, Holds]) -> Iterator[Role]:
        is_likely = "cases" not in holds
        if without := tuple(each for each, held in others.items() if "costs" not in held):
            yield Role(f"The costs for {joined([each.name for each in without])}", "costs_file", is_likely, without)
        elif not others:
            waiting = [self.dropped_on] if self.dropped_on else [each for each in self.entries if _wants(each, path)]
            for entry in waiting[:_MOST_REPORTS]:
                if is_likely or (self.dropped_on and _wants(entry, path)):
                    words = f"The costs for {_title(entry)}"
                    yield Role(words, "costs_file", is_likely and len(waiting) == 1, folder=entry.folder)

    def _as_outcomes(self, path: Path, others: Mapping[Path, Holds]) -> Iterator[Role]:
        month = batch.period_in(path.name) or (None if others else self.period)
        reports = [self.dropped_on] if self.dropped_on else [each for each in self.entries if each.status == "ok"]
        of_its_month = [each for each in reports if month and each.period == month]
        is_late = bool(of_its_month) and all(self._period_for(each.name) != month for each in others)
        for each in others:
            yield Role(f"The outcomes for {each.name}", "outcomes_file", len(others) == 1 and not is_late, (each,))
        # Ids often recur from month to month, so only a date says which month is meant.
        likely = (of_its_month if is_late else []) if others else (of_its_month or reports)
        for entry in [*of_its_month, *(each for each in reports if each not in of_its_month)][:_MOST_REPORTS]:
            yield Role(f"The outcomes for {_title(entry)}", "outcomes_file", likely == [entry], folder=entry.folder)

    def _as_report(self, path: Path, is_alone: bool) -> Iterator[Role]:
        period, on = self._period_for(path.name), self.dropped_on
        own = Role("Make a report on it", "report", True, period=period)
        namesakes = [each for each in self.entries if each.workbook.casefold() == path.name.casefold()]
        in_its_place = next((each for each in namesakes if each.period == period), None)
        both = replace(own, is_likely=False, name=free_name(path.name, [each.workbook for each in self.entries]))
        both = replace(both, words=f"Something else. Keep both, and call this one {both.name}")
        if in_its_place and (in_its_place == on or self._is_the_input_of(path, in_its_place)):
            yield own
        elif in_its_place:
            yield _replacing(in_its_place, is_likely=False)
            yield both
        elif on and is_alone:
            yield replace(_replacing(on, is_likely=True), folder=on.folder)
            yield replace(own, is_likely=False)
        elif namesakes and not period and (latest := namesakes[0].period):
            month = _month_after(latest)
            yield Role(f"The next month, {month}", "report", period=month)
            yield _replacing(namesakes[0], is_likely=False)
            yield both
        else:
            yield own

    def _of_its_series(self, name: str) -> list[Entry]:
        def series(workbook: str) -> tuple[str, str]:
            return batch.series_of(Path(workbook).stem, batch.period_in(workbook)), Path(workbook).suffix.lower()

        own = series(name)
        return [each for each in self.entries if series(each.workbook) == own]

    def _period_for(self, name: str) -> str | None:
        """A series that is kept by month stays so, where the file's name gives the month."""
        is_monthly = any(each.period for each in self._of_its_series(name))
        return self.period or (batch.period_in(name) if is_monthly else None)

    def _is_the_input_of(self, path: Path, entry: Entry) -> bool:
        manifest = batch.manifest_in(self.out / entry.folder)
        return bool(manifest and manifest.input_sha256 == sha256(path))


def _wants(entry: Entry, path: Path) -> bool:
    """Whether a report lacks costs, or took them from a file of this name."""
    lacks_costs = any(remark.code == "no_costs" for remark in entry.remarks)
    return lacks_costs or entry.inputs.get("costs_file", "").casefold() == path.name.casefold()


def _replacing(entry: Entry, is_likely: bool) -> Role:
    words = f"A correction. Replace {_title(entry)}, and keep its answers and the earlier revision"
    return Role(words, "report", is_likely, period=entry.period)


def _title(entry: Entry) -> str:
    return f"{entry.workbook} ({entry.period})" if entry.period else entry.workbook


def _month_after(period: str) -> str:
    year, month = divmod(12 * int(period[:4]) + int(period[5:]), 12)
    return f"{year}-{month + 1:02}"
