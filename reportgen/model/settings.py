"""The one schema behind the Settings sheet and reportgen.toml."""

import difflib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from reportgen.model.place import Place

SettingValue: TypeAlias = "str | int | float | bool | Sequence[SettingValue] | Mapping[str, SettingValue]"
Kind = Literal[
    "text",
    "list",
    "choice",
    "flag",
    "number",
    "rate",
    "probability",
    "capacity",
    "locale",
    "colour",
    "money",
    "amounts",
    "table",
    "choices",
]

# These name files, so a workbook may never set them.
CONFIG_ONLY = ("logo", "templates")
COMPANION_FILES = ("costs_file", "outcomes_file")
WORDS_PREFIX = "words_for_"


@dataclass(frozen=True)
class Spec:
    name: str
    kind: Kind
    help: str
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def _setting(
    name: str, kind: Kind, help: str, *aliases: str, choices: tuple[str, ...] = (), default: Any = None
) -> Any:
    return field(default=default, metadata={"spec": Spec(name, kind, help, choices, aliases)})


@dataclass(frozen=True)
class Capacity:
    amount: Fraction
    is_share: bool = False

    def places(self, cases: int) -> int:
        """A share is rounded down, because a limit may not be passed."""
        return int(self.amount * cases if self.is_share else self.amount)


@dataclass(frozen=True)
class Given:
    """A setting as the user wrote it, for the audit block."""

    name: str
    text: str
    source: Place | str
    overrides: str = ""  # what it took the place of, such as "45 in Settings!B4"


@dataclass(frozen=True)
class Settings:
    title: str | None = _setting("Title", "text", "The memo's title.", "Report title", "Titel", "Titre", "Título")
    author: str | None = _setting("Author", "text", "Who the memo is from.", "Autor", "Auteur")
    audience: str | None = _setting("Audience", "text", "Who the memo is for.")
    currency: str | None = _setting(
        "Currency", "text", "A code such as EUR, or any sign.", "Währung", "Devise", "Moneda"
    )
    locale: str | None = _setting("Locale", "locale", "How numbers and dates are shown, such as en_GB or de_DE.")
    accent_colour: str = _setting(
        "Accent colour", "colour", "A colour such as #14507A.", "Accent color", "Accent", default="#14507a"
    )
    paper: str | None = _setting("Paper", "choice", "The memo's paper size.", "Paper size", choices=("A4", "Letter"))
    event: str | None = _setting(
        "Event", "text", "What the probability is the probability of.", "Event name", "Positive class", "Ereignis"
    )
    positive_action: str | None = _setting(
        "Positive action", "text", "The action taken on a positive decision.", "Action if positive"
    )
    negative_action: str | None = _setting(
        "Negative action", "text", "The action taken on a negative decision.", "Action if negative"
    )
    case_name: str | None = _setting("Case name", "text", "What one case is called, such as customer.")
    show_ids: bool = _setting("Show IDs", "flag", "Whether memos name cases by their ids, not by rows.", default=False)
    printer: str | None = _setting("Printer", "choice", "What prints the PDF.", choices=("WeasyPrint", "PlutoPrint"))

    costs_file: str | None = _setting("Costs file", "text", "The workbook that holds the costs.")
    outcomes_file: str | None = _setting("Outcomes file", "text", "The file that holds the outcomes, by id.")
    costs_range: str | None = _setting("Costs range", "text", "The sheet or range that holds the costs.", "Costs sheet")
    counts_range: str | None = _setting(
        "Counts range", "text", "The sheet or range that holds the confusion counts, or none.", "Counts sheet"
    )
    cases_range: str | None = _setting(
        "Cases range", "text", "The sheet or range that holds the cases and their headings, or none.", "Cases sheet"
    )
    actual_axis: str | None = _setting(
        "Actual axis", "choice", "Where a grid has what really happened.", choices=("rows", "columns")
    )
    amounts: str | None = _setting(
        "Amounts", "choice", "Whether higher amounts are worse or better.", "Amounts are", choices=("costs", "benefits")
    )
    probability_column: tuple[str, ...] = _setting(
        "Probability column",
        "list",
        "The heading or letter of each column with the event's probability.",
        "Probability columns",
        default=(),
    )
    probability_scale: str | None = _setting(
        "Probability scale", "choice", "Whether 0.8 is 80% or 0.8%.", choices=("fraction", "percent")
    )
    probability_of: str | None = _setting(
        "Probability of", "choice", "Whose probability the column holds.", choices=("event", "opposite", "prediction")
    )
    outcome_column: str | None = _setting("Outcome column", "text", "The column that says what happened, or none.")
    event_value: str | None = _setting("Event value", "text", "The outcome value that means the event.")
    blank_outcome: str = _setting(
        "Blank outcome",
        "choice",
        "What a blank or a dash in the outcome column means.",
        choices=("unknown", "no event", "event"),
        default="unknown",
    )
    id_column: str | None = _setting("ID column", "text", "The column that names each case, or none.")
    segment_column: str | None = _setting("Segment column", "text", "The column with each case's segment, or none.")
    tp_cost_column: str | None = _setting("TP cost column", "text", "A column with each case's true-positive amount.")
    fp_cost_column: str | None = _setting("FP cost column", "text", "A column with each case's false-positive amount.")
    fn_cost_column: str | None = _setting("FN cost column", "text", "A column with each case's false-negative amount.")
    tn_cost_column: str | None = _setting("TN cost column", "text", "A column with each case's true-negative amount.")
    ignore_columns: tuple[str, ...] = _setting(
        "Ignore columns", "list", "Columns of the cases that play no part.", "Ignore column", default=()
    )
    decimal_mark: str | None = _setting(
        "Decimal mark", "choice", "The decimal mark in numbers typed as text.", choices=("point", "comma")
    )

    capacity: Capacity | None = _setting(
        "Capacity", "capacity", "The most cases to act on: a count, a share or none.", "Kapazität", "Capacité",
        "Capacidad",
    )  # fmt: skip
    budget: Fraction | None = _setting("Budget", "money", "The most money to lay out, or none.")
    group_columns: tuple[str, ...] = _setting(
        "Group columns", "list", "Columns to break the results down by.", "Group column", default=()
    )
    acting_changes_outcome: bool | None = _setting(
        "Acting changes outcome", "flag", "Whether the action can prevent or bring about the event."
    )
    training_base_rate: Fraction | None = _setting(
        "Training base rate", "rate", "The share of events in the data that the model learned from."
    )
    population_base_rate: Fraction | None = _setting(
        "Population base rate", "rate", "The share of events where the model is used."
    )
    outcomes_from_population: bool = _setting(
        "Outcomes from population", "flag", "Whether the outcomes have the population's base rate.", default=False
    )
    current_cut_off: Fraction | None = _setting(
        "Current cut-off", "probability", "The cut-off in use today, to compare with.", "Current threshold"
    )
    claimed_threshold: Fraction | None = _setting("Claimed threshold", "probability", "Your own threshold, to check.")
    claimed_expected_cost: Fraction | None = _setting(
        "Claimed expected cost", "number", "Your own total expected cost, to check."
    )
    claimed_ev: Fraction | None = _setting(
        "Claimed EV", "number", "Your own expected value per case, to check.", "Claimed expected value"
    )

    series: str | None = _setting("Series", "text", "The name that links this workbook to earlier periods.")
    allow_unchanged_data: bool = _setting(
        "Allow unchanged data", "flag", "Accept cases or counts that an earlier period already had.", default=False
    )

    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    given: tuple[Given, ...] = ()

    @property
    def base_rates(self) -> tuple[Fraction, Fraction] | None:
        """Scores are corrected only where both are given."""
        training, population = self.training_base_rate, self.population_base_rate
        return (training, population) if training and population else None


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings) if each.metadata}


def _squash(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_KEYS = {_squash(name): key for key, spec in SPECS.items() for name in (spec.name, *spec.aliases)}
_KEYS |= {key: key for key in CONFIG_ONLY} | {"template": "templates", "templatefolder": "templates"}


def setting_key(name: str) -> str | None:
    """The key of a setting however it is spaced or capitalised: `Current cut-off` is `current_cut_off`."""
    joined = "_".join(re.findall(r"[^\W_]+", name.casefold()))
    return joined if joined.startswith(WORDS_PREFIX) else _KEYS.get(_squash(name))


def nearest_key(name: str, likeness: float = 0.6) -> str | None:
    """The setting that a misspelt name probably meant."""
    matches = difflib.get_close_matches(_squash(name), _KEYS, 1, likeness)
    return _KEYS[matches[0]] if matches else None


def toml_line(key: str, value: SettingValue) -> str:
    """One line of reportgen.toml. TOML reads these values as JSON writes them."""
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def setting_line(key: str, value: str) -> str:
    """How to give a setting, in both places."""
    return (
        f'add the row "{SPECS[key].name} | {value}" to a Settings sheet, or {toml_line(key, value)} to reportgen.toml'
    )
