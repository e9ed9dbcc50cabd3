"""The one schema behind the Settings sheet, reportgen.toml, --set, answers and plans."""

import difflib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from reportgen.model.place import Place

SettingValue: TypeAlias = str | int | float | bool | Sequence["SettingValue"] | Mapping[str, "SettingValue"]
ValueKind = Literal[
    "text", "list", "choice", "choices", "flag", "number", "rate", "probability", "capacity", "money", "amounts",
    "actions", "labels", "locale", "colour",
]  # fmt: skip
# Numbers as typed, or formulas. One serves every scenario or model, and several are one for each.
Amounts = tuple[str, ...]

# These name files, so a workbook may never set them.
CONFIG_ONLY = ("logo", "templates")
COMPANION_FILES = ("costs_file", "outcomes_file")
COST_KEYS = ("tp_cost", "fp_cost", "fn_cost", "tn_cost")
COUNT_KEYS = ("tp_count", "fp_count", "fn_count", "tn_count")
WORDS_PREFIX = "words_for_"


@dataclass(frozen=True)
class Spec:
    name: str
    kind: ValueKind
    help: str
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def _setting(
    name: str, kind: ValueKind, help: str, *aliases: str, choices: tuple[str, ...] = (), default: Any = None
) -> Any:
    default = () if kind in ("list", "choices", "amounts") else default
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
    overrides: str = ""  # what it took the place of, such as "45 (Settings!B4)"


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
    costs_range: str | None = _setting("Costs range", "text", "The sheet or range that holds the costs.", "Costs sheet")
    amounts: str | None = _setting(
        "Amounts", "choice", "Whether higher amounts are worse or better.", "Amounts are", choices=("costs", "benefits")
    )
    tp_cost: Amounts = _setting("TP cost", "amounts", "The amount for acting when the event happens.")
    fp_cost: Amounts = _setting("FP cost", "amounts", "The amount for acting when it does not.")
    fn_cost: Amounts = _setting("FN cost", "amounts", "The amount for not acting when the event happens.")
    tn_cost: Amounts = _setting("TN cost", "amounts", "The amount for not acting when it does not.")
    actions: Mapping[str, tuple[Amounts, Amounts]] | None = _setting(
        "Actions", "actions", "Each action's two amounts, with the event and without."
    )
    tp_cost_column: str | None = _setting("TP cost column", "text", "A column with each case's true-positive amount.")
    fp_cost_column: str | None = _setting("FP cost column", "text", "A column with each case's false-positive amount.")
    fn_cost_column: str | None = _setting("FN cost column", "text", "A column with each case's false-negative amount.")
    tn_cost_column: str | None = _setting("TN cost column", "text", "A column with each case's true-negative amount.")
    scenario_names: tuple[str, ...] = _setting("Scenario names", "list", "The scenario of each amount in a list.")
    segment_names: tuple[str, ...] = _setting("Segment names", "list", "The segment of each amount in a list.")
    lead_scenario: str | None = _setting("Lead scenario", "text", "The scenario that page one is about.")
    actual_axis: str | None = _setting(
        "Actual axis", "choice", "Where a grid has what really happened.", choices=("rows", "columns")
    )
    decimal_mark: str | None = _setting(
        "Decimal mark", "choice", "The decimal mark in numbers typed as text.", choices=("point", "comma")
    )

    counts_range: tuple[str, ...] = _setting(
        "Counts range", "list", "The sheet or range that holds each model's confusion counts, or none.", "Counts sheet"
    )
    tp_count: Amounts = _setting("TP count", "amounts", "The cases acted on in which the event happened.")
    fp_count: Amounts = _setting("FP count", "amounts", "The cases acted on in which it did not.")
    fn_count: Amounts = _setting("FN count", "amounts", "The cases not acted on in which the event happened.")
    tn_count: Amounts = _setting("TN count", "amounts", "The cases not acted on in which it did not.")
    count_models: tuple[str, ...] = _setting("Count models", "list", "The model of each count in a list.")
    count_scenarios: tuple[str, ...] = _setting("Count scenarios", "list", "The one scenario that each pairs with.")
    count_cut_offs: Amounts = _setting("Count cut-offs", "amounts", "The cut-off of each, where they are one model's.")

    cases_range: tuple[str, ...] = _setting(
        "Cases range", "list", "Each sheet or range that holds cases and their headings, or none.", "Cases sheet"
    )
    heading_rows: tuple[str, ...] = _setting("Heading rows", "list", "How many rows of each range are headings.")
    cases_across: bool = _setting("Cases across", "flag", "Whether each case is a column, not a row.", default=False)
    cases_end: tuple[str, ...] = _setting("Cases end", "list", "The first row after the cases, by its first cell.")
    skip_rows: tuple[str, ...] = _setting("Skip rows", "list", "Rows among the cases that are none, by first cell.")
    repeated_rows: str | None = _setting(
        "Repeated rows", "choice", "How rows that are repeated whole count.", choices=("once", "each")
    )
    id_column: str | None = _setting("ID column", "text", "The column that names each case, or none.")
    probability_column: tuple[str, ...] = _setting(
        "Probability column", "list", "Each model's column, or a formula on columns, or none.", "Probability columns"
    )
    probability_scale: tuple[str, ...] = _setting(
        "Probability scale",
        "choices",
        "Whether 0.8 is 80%, or 0.8%, or only ranks the cases.",
        choices=("fraction", "percent", "score"),
    )
    probability_of: tuple[str, ...] = _setting(
        "Probability of", "choices", "Whose probability the column holds.", choices=("event", "opposite", "prediction")
    )
    predicted_column: str | None = _setting("Predicted column", "text", "A model's yes or no for each case.")
    predicted_event_value: tuple[str, ...] = _setting(
        "Predicted event value", "list", "The values there that predict the event, if unlike the outcomes."
    )
    count_column: str | None = _setting("Count column", "text", "How many cases each row stands for, or none.")
    events_column: str | None = _setting("Events column", "text", "How many of them had the event.")
    segment_column: str | None = _setting("Segment column", "text", "The column with each case's segment, or none.")
    scenario_column: str | None = _setting("Scenario column", "text", "The column with each case's scenario, or none.")
    scenario_by_range: bool = _setting(
        "Scenario by range", "flag", "Whether each range of cases has the scenario of its turn.", default=False
    )
    group_columns: tuple[str, ...] = _setting(
        "Group columns", "list", "Columns to break the results down by.", "Group column"
    )
    ignore_columns: tuple[str, ...] = _setting(
        "Ignore columns", "list", "Columns of the cases that play no part.", "Ignore column"
    )

    outcomes_file: str | None = _setting("Outcomes file", "text", "The file that holds the outcomes, by id.")
    outcomes_range: str | None = _setting(
        "Outcomes range", "text", "The sheet or range of outcomes that are kept apart, or none.", "Outcomes sheet"
    )
    outcomes_id_column: str | None = _setting("Outcomes ID column", "text", "Their ids, if headed unlike the cases'.")
    outcome_column: str | None = _setting("Outcome column", "text", "The column that says what happened, or none.")
    event_value: tuple[str, ...] = _setting("Event value", "list", "The outcome values that mean the event.")
    no_event_value: tuple[str, ...] = _setting("No event value", "list", "Those that mean that it did not happen.")
    unknown_value: tuple[str, ...] = _setting("Unknown value", "list", "Those that mean that it is not known.")
    blank_outcome: str = _setting(
        "Blank outcome",
        "choice",
        "What a blank or a dash in the outcome column means.",
        choices=("unknown", "no event", "event"),
        default="unknown",
    )
    action_taken_column: str | None = _setting(
        "Action taken column", "text", "Whether the positive action was really taken, or none."
    )
    acting_changes_outcome: bool | None = _setting(
        "Acting changes outcome", "flag", "Whether the action can prevent or bring about the event."
    )

    capacity: Capacity | None = _setting(
        "Capacity", "capacity", "The most cases to act on: a count, a share or none.", "Kapazität", "Capacité",
        "Capacidad",
    )  # fmt: skip
    budget: Fraction | None = _setting("Budget", "money", "The most money to lay out, or none.")
    spend: Amounts = _setting("Spend", "amounts", "What acting on one case lays out. It is part of the costs already.")
    limited_action: str | None = _setting("Limited action", "text", "Which of three or more actions is limited.")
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
        "Current cut-off", "number", "The cut-off in use today, to compare with.", "Current threshold"
    )
    current_decision_column: str | None = _setting(
        "Current decision column", "text", "What today's policy does with each case, in place of a cut-off."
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
    passed_over: tuple[str, ...] = _setting(
        "Passed over", "list", "Limits, columns and sheets that were seen. The next period raises only new ones."
    )
    infer: bool = _setting("Infer", "flag", "No in a plan, whose settings are then the whole reading.", default=True)
    labels: Mapping[str, tuple[str, ...]] | None = _setting(
        "Labels", "labels", "The labels beside and above each cell of a plan, by which it is found again."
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


def is_none(value: str | Sequence[str] | None) -> bool:
    """Whether a setting says that there is no such thing."""
    texts = [value] if isinstance(value, str) else value or []
    return [text.strip().casefold() for text in texts] == ["none"]


def is_formula(value: object) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("=")


def toml_value(value: SettingValue) -> str:
    """TOML reads texts, numbers and flags as JSON writes them, but for the delete character."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml_value(key)} = {toml_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml_line(key: str, value: SettingValue) -> str:
    return f"{key} = {toml_value(value)}"


def setting_line(key: str, value: str) -> str:
    """How to give a setting, in both places."""
    return (
        f'add the row "{SPECS[key].name} | {value}" to a Settings sheet, or {toml_line(key, value)} to reportgen.toml'
    )
