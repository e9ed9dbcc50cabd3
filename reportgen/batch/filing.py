"""The period and the folder that each arriving file's report gets. No file takes the place of another's report."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path, PurePath

from reportgen.batch.catalogue import Card
from reportgen.batch.history import History
from reportgen.batch.inbox import Inbox
from reportgen.batch.manifest import kept_at
from reportgen.batch.names import fold, folders_for, label_for, plain_name
from reportgen.batch.options import Options
from reportgen.batch.series import has_date, period_in, series_of
from reportgen.batch.sites import site_of
from reportgen.batch.task import Task
from reportgen.batch.waiting import is_waiting
from reportgen.model.job import MAIN


@dataclass(frozen=True)
class _Arrival:
    path: Path
    home: str | None
    sha256: str | None  # None where it cannot be read
    is_said_to_belong: bool  # to the run's period

    @cached_property
    def name(self) -> str:
        return plain_name(self.path.name)


class Filing:
    def __init__(
        self, history: History, options: Options, hash_of: Callable[[Path], str | None], note: Callable[[str], None]
    ) -> None:
        self.history, self.catalogue, self.options = history, history.catalogue, options
        self._hash_of, self._note = hash_of, note
        self._taken: set[str] = set()
        self._homes_by_name: dict[str, set[str]] = defaultdict(set)

    @cached_property
    def _in_use(self) -> set[str]:
        return set(map(fold, self.catalogue.cards))

    def tasks(self, inbox: Inbox) -> list[Task]:
        """In the inbox's order."""
        tasks = {path: task for path in inbox.files if (task := self._of_kept_input(path))}
        home_of = cache(lambda folder: None if self.options.is_dropped else plain_name(str(folder.resolve())))
        said_to_belong = set() if self.options.is_scheduled else inbox.named
        arrivals = [
            _Arrival(path, home_of(path.parent), self._hash_of(path), path in said_to_belong)
            for path in sorted(inbox.files, key=lambda path: (path.suffix.lower() != ".xlsx", path.absolute()))
            if path not in tasks
        ]
        periods = {arrival: self._period(arrival) for arrival in arrivals}
        for arrival in arrivals:
            self._homes_by_name[fold(arrival.name)].update(filter(None, [arrival.home]))
        # Those that have a folder already choose first.
        folders = {each: self._own_folder(each, periods[each]) for each in arrivals}
        for arrival, period in periods.items():
            folder = folders[arrival]
            task = self._task(arrival, period, folder) if folder else self._newcomer(arrival, period)
            if not self._was_withdrawn(arrival, task):
                tasks[arrival.path] = task
        return [tasks[path] for path in inbox.files if path in tasks]

    def _of_kept_input(self, path: Path) -> Task | None:
        if not (kept := kept_at(path)):
            return None
        manifest, period = kept.manifest, self.options.period
        is_from_here = kept.folder.resolve().is_relative_to(self.catalogue.store.root.resolve())
        folder = manifest.what_if_of or manifest.folder
        home = self.catalogue.source_of(folder).folder if is_from_here else None
        if not is_from_here or manifest.period != period:
            arrival = _Arrival(Path(manifest.workbook), home, manifest.input_sha256, is_said_to_belong=True)
            folder = self._own_folder(arrival, period) or self._newcomer(arrival, period).folder
        self._taken.add(fold(folder))
        return Task(path, manifest.workbook, folder, self.options, home, kept=kept)

    def _period(self, arrival: _Arrival) -> str | None:
        if not (period := self.options.period):
            return None
        named = period_in(arrival.name, period)
        if arrival.is_said_to_belong:
            if named not in (None, period):
                self._note(f"{arrival.path} is named for {named}, but is reported under {period}, as --period says.")
            return period
        known = [card for card in self._namesakes(arrival, period) if card.input_sha256 == arrival.sha256]
        reported = [
            card.entry.period for card in known if card.entry.period and card.figures and not card.entry.last_good
        ]
        if period in reported:
            return period
        if not self.options.replace:
            if reported and has_date(arrival.name, period):
                return reported[-1]
            came_early = [each for each in reported if each > period]
            came_early += [str(card.entry.period) for card in known if is_waiting(card)]
            if came_early and self.options.is_scheduled:
                return came_early[-1]
        if named not in (None, period) and not known:
            self._note(f"{arrival.path} is named for {named}, so it is reported under that period.")
        return named or period

    def _namesakes(self, arrival: _Arrival, period: str | None) -> list[Card]:
        cards = self.catalogue.related_to(series_of(PurePath(arrival.name).stem, period))
        name = fold(arrival.name)
        namesakes = [card for card in cards if fold(card.entry.workbook) == name]
        return sorted(namesakes, key=lambda card: (card.entry.period or "", len(card.entry.folder), card.entry.folder))

    def _occupants(self, arrival: _Arrival, period: str | None) -> Iterator[Card]:
        for card in self._namesakes(arrival, period):
            if card.entry.period == period and fold(card.entry.folder) not in self._taken:
                yield card

    def _own_folder(self, arrival: _Arrival, period: str | None) -> str | None:
        site = site_of(arrival.home, period)
        for card in self._occupants(arrival, period):
            where = self.history.site(card)
            is_own = where.folder == arrival.home if where.folder else where.is_known and where.is_same(site)
            if is_own or (not where.folder and card.input_sha256 == arrival.sha256):
                return self._take(card.entry.folder)
        return None

    def _newcomer(self, arrival: _Arrival, period: str | None) -> Task:
        occupants = list(self._occupants(arrival, period))
        for card in sorted(occupants, key=lambda card: card.input_sha256 != arrival.sha256):
            if self._may_replace(arrival, card, occupants):
                return self._task(arrival, period, self._take(card.entry.folder))
        site = site_of(arrival.home, period)
        line = self.history.line(series_of(PurePath(arrival.name).stem, period), site, period)
        own = [card for card in line if self.history.site(card).is_same(site)]
        task = self._task(arrival, period, self._take(self._free_folder(arrival, period, own)))
        # From a folder that has sent nothing before, it may be another's file with the outcomes filled in.
        for card in () if own or not arrival.home else occupants:
            if card.figures:
                task = replace(self._task(arrival, period, card.entry.folder), otherwise=task)
        return task

    def _may_replace(self, arrival: _Arrival, card: Card, occupants: list[Card]) -> bool:
        where = self.history.site(card)
        if len(self._homes_by_name[fold(arrival.name)]) > 1:
            return False
        if card.input_sha256 == arrival.sha256 or where.is_same(site_of(arrival.home, card.entry.period)):
            return True
        is_homeless = not Path(where.folder).is_dir() if where.folder else not where.is_known
        return len(occupants) == 1 and (self.options.replace or is_homeless or not arrival.home)

    def _free_folder(self, arrival: _Arrival, period: str | None, own: list[Card]) -> str:
        homes = self._homes_by_name[fold(arrival.name)]
        rivals = {
            self.history.site(each).folder for each in self._namesakes(arrival, period) if each.entry.period == period
        }
        others = [Path(home) for home in homes | rivals if home and home != arrival.home]
        label = label_for(Path(arrival.home), others) if arrival.home and others else ""
        usual = next(folders_for(arrival.name, period, own[-1].label if own else label))
        candidates = chain([usual], folders_for(arrival.name, period, label))
        return next(each for each in candidates if fold(each) not in self._taken and fold(each) not in self._in_use)

    def _take(self, folder: str) -> str:
        self._taken.add(fold(folder))
        return folder

    def _task(self, arrival: _Arrival, period: str | None, folder: str) -> Task:
        card, source = self.catalogue.cards.get(folder), self.catalogue.source_of(folder)
        is_visitor = bool(card and source.folder not in (None, arrival.home) and Path(str(source.folder)).is_dir())
        is_visitor &= not site_of(source.folder, period).is_same(site_of(arrival.home, period))
        task = Task(
            arrival.path,
            arrival.name,
            folder,
            replace(self.options, period=period),
            source.folder if is_visitor else arrival.home,
            arrived=None if is_visitor or not arrival.home else arrival.sha256,
            may_be_early=self.options.is_scheduled and not self.options.replace and not period_in(arrival.name, period),
        )
        if not card:
            return task
        kept = self._later_version(card, task)
        is_reported = bool(card.figures and card.figures.input_sha256 == arrival.sha256)
        is_past, is_ahead = (period or "") < (self.options.period or ""), (period or "") > (self.options.period or "")
        is_settled = is_past and card.entry.status != "failed" and bool(kept or is_reported)
        return replace(task, in_its_place=kept, is_settled=is_settled, is_ahead=is_ahead)

    def _later_version(self, card: Card, task: Task) -> Path | None:
        """As when the inbox still has the first file, after one with its outcomes was sent from elsewhere."""
        if not task.arrived or task.arrived == card.input_sha256 or self.options.replace:
            return None
        last_taken = self.catalogue.source_of(task.folder).sha256
        revisions = (self.catalogue.kept(each) for each in card.entry.superseded)
        earlier = [last_taken] if last_taken else [each.manifest.input_sha256 for each in revisions if each]
        kept = self.catalogue.kept(task.folder)
        if task.arrived not in earlier or not kept or MAIN not in kept.manifest.inputs:
            return None
        self._note(f"{task.path} has been followed by a later file, which stays in force. To go back, give --replace.")
        return kept.main

    def _was_withdrawn(self, arrival: _Arrival, task: Task) -> bool:
        """Or else the next scheduled run would put it back."""
        card, store = self.catalogue.cards.get(task.folder), self.catalogue.store
        if arrival.is_said_to_belong or self.options.replace or (card and card.input_sha256 == arrival.sha256):
            return False
        for revision in filter(store.is_withdrawn, store.revisions(task.folder)):
            if (kept := self.catalogue.kept(revision)) and kept.manifest.input_sha256 == arrival.sha256:
                self._note(
                    f"{arrival.path} was passed over, as its report was withdrawn from {task.folder}. "
                    "To report on it there all the same, give --replace."
                )
                return True
        return False
