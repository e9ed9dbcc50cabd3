"""The files that settings name: another's costs, or its outcomes."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.batch.names import plain_name
from reportgen.batch.periods import PERIOD

COSTS, OUTCOMES = "costs_file", "outcomes_file"
PERIOD_MARK = "{period}"
_NO_FILE = "none"


@dataclass(frozen=True)
class Named:
    """A file as a setting names it. The name and the paths may hold `{period}`."""

    name: str  # all that a report shows of it
    paths: tuple[str, ...] = ()  # absolute; it is at the first of these that exists
    is_lasting: bool = False  # unlike an upload, which is soon gone, and a kept copy, which moves with its report

    @property
    def is_none(self) -> bool:
        return self.name == _NO_FILE

    @property
    def is_by_period(self) -> bool:
        return any(PERIOD_MARK in each for each in (self.name, *self.paths))

    def name_in(self, period: str | None) -> str:
        return self.name.replace(PERIOD_MARK, period or PERIOD_MARK)

    def find(self, period: str | None) -> Path | None:
        paths = (each.replace(PERIOD_MARK, period or PERIOD_MARK) for each in self.paths)
        return next((Path(each) for each in paths if os.path.lexists(each)), None)

    def patterns(self) -> list[str]:
        """Regular expressions for its `comparable` path in any period."""
        return [PERIOD.pattern.join(map(re.escape, comparable(Path(each)).split(PERIOD_MARK))) for each in self.paths]


def named(text: str, *folders: Path) -> Named:
    """A relative path starts from each folder in turn. Either kind of slash serves, on any system."""
    if text.strip().casefold() in ("", _NO_FILE):
        return Named(_NO_FILE)
    path = Path(os.path.expanduser(text.strip().replace("\\", "/")))  # noqa: PTH111 (Path's raises for ~nobody)
    paths = dict.fromkeys(str(folder.absolute() / path) for folder in folders)
    return Named(plain_name(path.name), tuple(paths), is_lasting=True)


def comparable(path: Path) -> str:
    return str(path.parent.resolve() / path.name).casefold()
