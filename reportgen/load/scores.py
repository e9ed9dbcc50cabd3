"""Each model's probabilities of the event, or its raw scores."""

import numpy as np

from reportgen.load.amounts import AmountReader
from reportgen.load.costs import item, one_for_each
from reportgen.load.outcomes import classes
from reportgen.model.column import Kind
from reportgen.model.finding import Option
from reportgen.model.problems import quote
from reportgen.model.settings import is_formula, is_none
from reportgen.model.study import UNKNOWN, CaseAmounts, Floats, Ints, Scores, complement
from reportgen.plan.columns import Columns

_ROUNDING = 0.0001


def read_models(cases: Columns, amounts: AmountReader) -> list[Scores]:
    settings = cases.settings
    names = () if is_none(settings.probability_column) else settings.probability_column
    lists = {"probability_scale": settings.probability_scale, "probability_of": settings.probability_of}
    if not names or not one_for_each(lists, len(names), cases.problems):
        return []
    models = []
    for turn, name in enumerate(names):
        scale, whose = item(settings.probability_scale, turn), item(settings.probability_of, turn)
        model = _of_formula(cases, amounts, name, scale) if is_formula(name) else _of_column(cases, name, scale)
        if model:
            models.append(_of_the_event(cases, model, scale, whose))
    return models


def _of_formula(cases: Columns, amounts: AmountReader, formula: str, scale: str) -> Scores | None:
    found = amounts.read(formula, "probability_column")
    if not isinstance(found, CaseAmounts):
        if found:
            message = f"The formula {quote(formula)} for the probability names no column of the cases."
            cases.problems.ask("bad_setting", None, message, "probability_column", [], "Name one as in [@Points].")
        return None
    values = found.values / 100 if scale == "percent" else found.values
    if scale != "score" and len(outside := _outside(values)):
        place = cases.row_place(outside[0])
        message = f"{quote(formula)} gives {values[outside[0]]:g} at {place}, but a probability lies between 0 and 1."
        cases.problems.ask("not_a_probability", place, message, "probability_column", [], "Correct the formula.")
    return Scores("Probability", values if scale == "score" else values.clip(0, 1), found.place)


def _of_column(cases: Columns, name: str, scale: str) -> Scores | None:
    table = cases.table
    if (index := cases.find(name, "probability_column")) is None:
        return None
    column = table.columns[index]
    cases.roles[index] = {"percent": "probability, in percent", "score": "score"}.get(scale, "probability")
    parsed = cases.checked(
        index, "a score" if scale == "score" else "a probability", are_probabilities=scale != "score"
    )
    values = parsed.values
    if scale == "percent":
        says_so_itself = parsed.typed_as_percent | (table.shown_as_percent(index) & (column.kinds == Kind.NUMBER))
        values = np.where(says_so_itself, values, values / 100)
    is_asked_about = any(
        each.question and each.question.setting == "probability_scale" for each in cases.problems.findings
    )
    if scale != "score" and not is_asked_about:
        if len(outside := _outside(values)):
            text = column.text_at(outside[0])
            hint = f", or type {text}% if that is meant" if 1 < values[outside[0]] <= 100 and "%" not in text else ""
            complaint = f"holds {text}, but a probability lies between 0 and {'100%' if scale == 'percent' else 1}"
            cases.reject(index, outside, "not_a_probability", complaint, f"Correct the cell{hint}.")
        values = values.clip(0, 1) if values.min() < 0 or values.max() > 1 else values
    is_unique = column.heading and list(table.headings.values()).count(column.heading) == 1
    return Scores(
        column.heading if is_unique else f"{column.heading} ({table.name_of(index)})".strip(), values, column.place
    )


def _outside(values: Floats) -> Ints:
    return np.flatnonzero((values < -_ROUNDING) | (values > 1 + _ROUNDING))


def _of_the_event(cases: Columns, model: Scores, scale: str, whose: str) -> Scores:
    if scale == "score":
        return Scores(model.name, model.values, model.place, "lower" if whose == "opposite" else "higher")
    if whose == "opposite":
        values, what, how = complement(model.values), "the probability of the opposite of the event", "p is 1 minus it"
    elif whose == "prediction" and (labels := predicted_labels(cases)) is not None:
        values = np.where(labels[1] == 1, model.values, complement(model.values))
        what, how = "the score of the predicted label", "p is 1 minus it where that label is negative"
    else:
        if whose == "prediction" and not cases.problems.errors:
            message = f"{quote(model.name)} is the score of the predicted label. Which column has that label?"
            cases.ask(
                "no_predicted_label",
                message,
                "predicted_column",
                [each for each in cases.table.headings if each not in cases.roles],
            )
        return model
    for index in (index for index, column in cases.table.columns.items() if column.place == model.place):
        cases.roles[index] += f" ({how})"
    cases.problems.add("note", "probability_derived", model.place, f"{quote(model.name)} is {what}, so {how}.")
    return Scores(model.name, values, model.place)


def predicted_labels(cases: Columns) -> tuple[int, Ints] | None:
    """The column, and 1 where it predicts the event. Every case needs one."""
    settings = cases.settings
    if (index := cases.chosen("predicted_column", "predicted label")) is None:
        return None
    if settings.predicted_event_value:
        labels = classes(cases, index, settings.predicted_event_value, (), "predicted_event_value")
    else:
        labels = classes(
            cases, index, settings.event_value or ("yes",), settings.no_event_value, "predicted_event_value"
        )
    cases.reject_unusable(index, ~cases.table.filled(index) & (labels == UNKNOWN), "a predicted label")
    return index, labels


def ask_for_outcomes(cases: Columns, model: Scores) -> None:
    message = (
        f"{quote(model.name)} only ranks the cases, so outcomes are needed to turn it into probabilities, "
        "and none are known."
    )
    example = f"=1/(1+EXP(([@[{model.name}]]-600)/40))"
    otherwise = (
        f'Or give outcomes_file, or a formula from points to probability, such as probability_column = "{example}".'
    )
    free = [index for index in cases.table.headings if index not in cases.roles]
    options = [
        Option(f"{cases.heading(index)} says what happened", {"outcome_column": cases.table.name_of(index)})
        for index in free
    ]
    cases.problems.ask("score_without_outcomes", model.place, message, "outcome_column", options, otherwise)
