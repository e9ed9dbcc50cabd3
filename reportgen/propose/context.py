"""What every proposer needs at hand."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from reportgen.model.place import Place
from reportgen.model.problems import Problems
from reportgen.model.settings import Settings, SettingValue
from reportgen.plan.files import Files
from reportgen.plan.stated import Stated
from reportgen.plan.values import as_list
from reportgen.propose.vocabulary import Vocabulary
from reportgen.sources.book import Book
from reportgen.sources.sheet import Sheet

Values = dict[str, SettingValue]


def unclaimed(book: Book) -> Book:
    """The same cells, with claims of their own, so that one book can be proposed for again and again."""
    return replace(book, sheets=tuple(map(_unclaimed, book.sheets)))


def _unclaimed(sheet: Sheet) -> Sheet:
    _ = sheet.is_label  # The copy then shares the masks, and does not work them out again.
    own = copy(sheet)
    own.__dict__.pop("claimed", None)
    return own


@dataclass(frozen=True)
class Context:
    """`settings` are those stated. A proposal fills only what they leave open."""

    files: Files
    main: Book
    costs: Book
    stated: dict[str, Stated]
    settings: Settings
    words: Vocabulary
    problems: Problems
    proposed: Values = field(default_factory=dict)

    @property
    def values(self) -> Values:
        """The plan so far."""
        return self.proposed | {key: each.value for key, each in self.stated.items()}

    def aside(self) -> "Context":
        """For a proposal whose values and questions may not be wanted."""
        return replace(self, problems=Problems(), proposed={})

    def is_stated(self, *keys: str) -> bool:
        return any(key in self.stated for key in keys)

    def is_carried(self, key: str) -> bool:
        """Such a setting was right for the last file, and has to be tested against this one."""
        return key in self.stated and self.stated[key].origin == "last period"

    def propose(self, **values: SettingValue | None) -> None:
        self.proposed.update({key: each for key, each in values.items() if each is not None and key not in self.stated})

    def pass_over(self, names: Iterable[str]) -> None:
        if every := [*as_list(self.proposed.get("passed_over", [])), *names]:
            self.proposed["passed_over"] = list(dict.fromkeys(every))

    def complete(self, **values: SettingValue) -> None:
        """Spells out what a stated setting means, as a range does for a sheet's name."""
        self.proposed.update(values)

    def note(self, code: str, place: Place | None, message: str) -> None:
        self.problems.add("note", code, place, message)
