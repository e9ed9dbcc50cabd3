"""The probability of the event, from columns that may be percentages, or be of the opposite class."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from reportgen.model.column import Kind
from reportgen.model.problems import listing, quote
from reportgen.model.study import Floats, Scores, complement
from reportgen.propose.cases.binary import binary
from reportgen.propose.cases.outcomes import looks_binary
from reportgen.propose.cases.sureness import Sureness
from reportgen.propose.cases.table import CaseTable
from reportgen.propose.cases.values import numbers, parse, sampled_values
from reportgen.propose.tables.sides import by_class, by_known_event, by_name, by_negation, denies, first_of, pick
from reportgen.propose.vocabulary import normalise, without_legend
from reportgen.sources.sheet import is_percent_format

_ROUNDING = 0.0101
_SAMPLE = 300
_STATED_SCALE = re.compile(r"\b(?:[01] ?(?:[-–]|to)|out of) ?(\d+)\b")


class ProbabilityReader:
    def __init__(self, table: CaseTable, event: str | None, outcome_headings: Sequence[str], miss_label: str) -> None:
        self.table, self.context, self.words = table, table.context, table.context.words
        self.event = event or self._declared_class()
        self.outcome_headings, self.miss_label = outcome_headings, miss_label
        self._paired: set[int] = set()
        # Headings that name the event (1) or its opposite (−1), for reading the outcomes.
        self.witnesses: list[tuple[str, int]] = [(self.event, 1)] if self.event else []

    def _declared_class(self) -> str | None:
        """DataRobot says in a column which class is the positive one."""
        declared = [each for each in self.table.columns.values() if normalise(each.heading) == "positive class"]
        values = sampled_values(declared[0]) if declared else []
        return values[0] if len(values) == 1 and self.words.subject(values[0]) else None

    def models(self) -> list[Scores]:
        table = self.table
        columns = self._without_other_classes(self._with_partners(table.scored))
        headings = listing([quote(table.heading(index)) for index in columns])
        if table.sureness == Sureness.UNNAMED:
            message = f"No heading at {table.header.place} says that it is the probability. Is it {headings}?"
            table.ask("probability_unclear", message, "probability_column", columns, "none")
            return []
        if table.sureness in (Sureness.SCORE, Sureness.MISFIT) and len(columns) > 1:
            message = f"It is not clear which column at {table.header.place} is the probability: {headings}."
            table.ask("probability_unclear", message, "probability_column", columns)
            return []
        for name in self.context.settings.probability_column:
            if not table.header.named(name):
                message = f"The setting Probability column names {quote(name)}, which is no column of the cases."
                table.ask("bad_setting", message, "probability_column", table.free)
        models: list[Scores] = []
        names = [table.heading(index) for index in columns]
        for index, name in zip(columns, names, strict=True):
            table.roles[index] = "probability"
            p = self._of_the_event(index, self._scaled(index))
            if any(self._is_shown_again(name, p, model) for model in models):
                table.roles[index] = "the same probability again, not used"
                continue
            unique_name = name if name and names.count(name) == 1 else f"{name} ({table.header.letter(index)})".strip()
            models.append(Scores(unique_name, p, table.columns[index].place))
        self._point_out_scores()
        return models

    def _point_out_scores(self) -> None:
        table = self.table
        for index in table.free:
            if table.rated[index] == Sureness.SCORE:
                column = table.columns[index]
                message = f"{quote(column.heading)} lies between 0 and 1, but was not taken as a model."
                fix = 'If it is a probability, say so in its heading, or list it under "Probability column".'
                self.context.problems.add("note", "score_not_used", column.place, message, fix)

    def _is_shown_again(self, name: str, p: Floats, model: Scores) -> bool:
        """`Probability (%)` beside `Probability`."""
        same_name = self.words.subject(name) == self.words.subject(model.name)
        return (
            same_name and self.words.has(f"{name} {model.name}", "percent") and np.allclose(p, model.values, 0, 0.0051)
        )

    def _with_partners(self, columns: list[int]) -> list[int]:
        """The two classes of one export may be headed unevenly."""
        if self.table.sureness != Sureness.PLAIN:
            return columns
        others = [index for index, each in self.table.rated.items() if each == Sureness.SCORE]
        return sorted(columns + [other for other in others if any(self._add_to_one(other, each) for each in columns)])

    def _add_to_one(self, *columns: int) -> bool:
        first, second = (parse(self.table.columns[each].take(slice(_SAMPLE)), None, True).values for each in columns)
        sums = (first + second)[~np.isnan(first + second)]
        near = [np.mean(np.abs(sums - whole) <= whole * _ROUNDING) > 0.9 for whole in (1, 100)] if len(sums) else []
        return any(near) and not np.array_equal(first, second)

    def _without_other_classes(self, columns: list[int]) -> list[int]:
        """Two columns that add up to 1 are one model."""
        words, kept = self.words, list(columns)
        if self.table.sureness == Sureness.CHOSEN:
            return kept
        for pair in combinations(columns, 2):
            if not set(pair) <= set(kept) or not self._add_to_one(*pair):
                continue
            headings = [self.table.heading(index) for index in pair]
            # "Model 1 P(no)" and "Model 1 P(yes)" differ only in what they do not share.
            tokens = [normalise(heading).split() for heading in headings]
            own = [" ".join((Counter(tokens[k]) - Counter(tokens[1 - k])).elements()) for k in (0, 1)]
            event = first_of(
                by_name(headings, self.event, words),
                by_class(own, words),
                pick(headings, lambda heading: sum(words.relation(heading, each) for each in self.outcome_headings)),
                by_negation(headings, words),
                by_known_event(headings, words),
            )
            if event is None:
                message = f"{quote(headings[0])} and {quote(headings[1])} add up to 1. Which is that of the event?"
                self.table.ask("probability_unclear", message, "probability_column", pair)
            kept.remove(pair[1 - (event or 0)])
            self.table.roles[pair[1 - (event or 0)]] = "probability of the other class, not used"
            self._paired.add(pair[event or 0])
        return kept

    def _scaled(self, index: int) -> Floats:
        table, column = self.table, self.table.columns[index]
        parsed = numbers(table, index, "a probability", are_probabilities=True)
        values, scale = parsed.values, self.context.settings.probability_scale
        shows_percent = "%" in (column.number_format or "") and not is_percent_format(column.number_format)
        says_percent = self.words.says_percent(column.heading) or shows_percent
        bare = ~parsed.typed_as_percent & ~np.isnan(values)
        if says_percent or scale == "percent":
            bare &= ~(table.header.sheet.percent_cells(index)[table.body.rows] & (column.kinds == Kind.NUMBER))
        above_one = values[bare] > 1
        if not scale and says_percent and not above_one.any() and values[bare].any():
            message = (
                f"{column.place} is headed {quote(column.heading)}, but no value is above 1, "
                f"so {values[bare].max():g} could be a fraction or a percentage."
            )
            self.context.problems.ask("scale_unclear", column.place, message, "probability_scale")
        elif scale == "percent" or (says_percent and not scale):
            values = np.where(bare, values / 100, values)
            table.roles[index] += ", in percent"
        elif not scale and len(above_one) > 2 and above_one.mean() > 0.5:
            self._reject_scores(index, values[bare])
            return values
        # A formula may miss the ends by less than Excel shows.
        values = np.where((values > 1) & (values < 1 + 4e-15), 1, values)
        if len(outside := np.flatnonzero((values < 0) | (values > 1))):
            text = column.text_at(outside[0])
            hint = f", or type {text}% if that is meant" if 1 < values[outside[0]] <= 100 and "%" not in text else ""
            complaint = f"holds {text}, but a probability lies between 0 and {'100%' if says_percent else 1}"
            table.reject(index, outside, "not_a_probability", complaint, f"Correct the cell{hint}.")
        return values

    def _reject_scores(self, index: int, values: Floats) -> None:
        column, problems = self.table.columns[index], self.context.problems
        message = (
            f"{column.place} ({quote(column.heading)}) runs from {values.min():g} to {values.max():g}, "
            "but a probability lies between 0 and 1."
        )
        scale = _STATED_SCALE.search(column.heading)
        if values.min() >= 0 and values.max() <= 100 and (not scale or scale[1] == "100"):
            message += " A score is not a probability; but are these percentages?"
            problems.ask("not_probabilities", column.place, message, "probability_scale", ["percent"])
        else:
            fix = "Add a column with each case's calibrated probability of the event. A score only ranks the cases."
            problems.error("not_probabilities", column.place, message, fix)

    def _of_the_event(self, index: int, values: Floats) -> Floats:
        table, heading = self.table, self.table.heading(index)
        whose = self.context.settings.probability_of or self._whose(index, values)
        if whose is None:
            message = f"{quote(heading)} at {table.columns[index].place} may not be the probability of the event."
            self.context.problems.ask("probability_of_unclear", table.columns[index].place, message, "probability_of")
        elif whose == "prediction":
            return self._of_predicted_label(index, values)
        self.witnesses.append((heading, -1 if whose == "opposite" else 1))
        if whose != "opposite":
            return values
        self._note(index, "the probability of the opposite of the event", "p is 1 minus it")
        return complement(values)

    def _whose(self, index: int, values: Floats) -> str | None:
        words, heading = self.words, self.table.heading(index)
        if index in self._paired:
            return "event"
        if (labels := self._predicted_labels()) is not None and values.min() >= 0.5:
            if words.has(heading, "confidence"):
                return "prediction"
            said_no, said_yes = values[labels[1] == 0], values[labels[1] == 1]
            if len(said_no) > 2 and len(said_yes) and said_no.max() > said_yes.min():
                return None
        if self.event and (relation := words.relation(heading, self.event)):
            return "event" if relation > 0 else "opposite"
        if self.table.sureness == Sureness.CHOSEN:
            return "event"
        if self._ends_in_no(heading):
            return "opposite"
        relation = sum(words.relation(heading, each) for each in self.outcome_headings)
        sides = words.sides(heading)
        missed = words.sides(words.without(self.miss_label, "negation", "no"))
        if any(side < 0 < missed.get(topic, 0) for topic, side in sides.items()):
            return None
        is_doubtful = denies(heading, words) or relation < 0
        return None if is_doubtful and relation <= 0 and sum(sides.values()) <= 0 else "event"

    def _ends_in_no(self, heading: str) -> bool:
        """`P(no)` and `P_BAD0` do; `Model 0` and `PD month 0` are only numbered."""
        last_words = self.words.without(without_legend(heading), "probability", "score", "rate").split()[-2:]
        is_numbered = self.words.has(" ".join(last_words), "model", "fact", "version") or last_words[:1] == ["t"]
        return bool(last_words) and self.words.is_just(last_words[-1], "no") and not is_numbered

    def _predicted_labels(self) -> tuple[int, np.ndarray] | None:
        table = self.table
        for index in table.free:
            if self.words.has(table.heading(index), "predicted") and looks_binary(table.columns[index], self.words):
                return index, binary(table, index, self.witnesses, report=False)
        return None

    def _of_predicted_label(self, index: int, values: Floats) -> Floats:
        labels = self._predicted_labels()
        if labels is None or (labels[1] < 0).any():
            place = self.table.columns[index].place
            message = (
                f"{place} holds the score of the predicted label, but not every case has a label that can be read."
            )
            fix = 'Give every case a yes or no under "Predicted label", or add the event\'s own probability.'
            self.context.problems.error("no_predicted_label", place, message, fix)
            return values
        self.table.roles[labels[0]] = "predicted label, whose score it is"
        self._note(index, "the score of the predicted label", "p is 1 minus it where that label is negative")
        return np.where(labels[1] == 1, values, complement(values))

    def _note(self, index: int, what: str, how: str) -> None:
        column = self.table.columns[index]
        self.table.roles[index] += f" ({how})"
        message = f"{quote(column.heading)} is {what}, so {how}."
        self.context.problems.add("note", "probability_derived", column.place, message)
