"""Gives the columns of the cases their roles: first what the costs need, and the rest once the event is known."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from reportgen.model.place import Place
from reportgen.model.settings import is_formula, is_none
from reportgen.model.study import Floats, Ints
from reportgen.model.text import normalise
from reportgen.plan.column_values import spelling
from reportgen.propose.cases import direction, outcomes, scores
from reportgen.propose.cases.apart import Apart, is_kept_apart, tables_apart
from reportgen.propose.cases.event_values import Meanings, Witnesses, meanings_of, propose_event_values
from reportgen.propose.cases.fit import BEYOND_CHANCE, fit
from reportgen.propose.cases.ids import choose_ids
from reportgen.propose.cases.sample import Sample
from reportgen.propose.cases.sureness import Sureness
from reportgen.propose.cases.unscored import predicted_column, propose_bands


class Roles:
    def __init__(self, sample: Sample, rated: dict[int, Sureness]) -> None:
        self.sample, self.context, self._sureness = sample, sample.context, max(rated.values())
        self._likely_scores = [index for index, each in rated.items() if each >= Sureness.SCORE]
        self.scored = scores.candidates(sample, rated)
        self.ids = choose_ids(sample, self.scored)
        self.has_events = propose_bands(sample, self._sureness >= Sureness.SCORE)
        if self.has_events and self._sureness < Sureness.SCORE and not self.context.is_stated("probability_column"):
            self.scored = []
        self.headings = [sample.heading(index) for index in self.scored]
        self._predicted = predicted_column(sample)
        # The score of a predicted label says nothing of which class is the event.
        is_one_model = len(self.scored) == 1
        self._labels = (
            direction.label_beside_confidence(sample, self.scored[0], self._predicted) if is_one_model else None
        )
        self._apart: Apart | None = None
        self._likely = self._find_outcomes([*self.headings, sample.settings.event or ""])

    @property
    def _holder(self) -> Sample:
        """The table that has the outcomes."""
        return self._apart.sample if self._apart else self.sample

    def unused_scores(self) -> dict[str, Place | None]:
        """Once the roles are settled, the columns that could be a model's and have no role, by heading."""
        table = self.sample.table
        unused = [index for index in self._likely_scores if index not in self.scored and index not in self.sample.roles]
        return {table.headings[index]: table.columns[index].place for index in unused if index in table.headings}

    def _scores_beside_outcomes(self, index: int | None) -> Floats:
        if index is None or self._labels is not None:
            return np.full(len(self._holder.rows), np.nan)
        if not self._apart:
            return scores.as_fractions(self.sample[index].numbers)
        return scores.as_fractions(self._apart.aligned(self.sample.table.parsed(index, None, True).values))

    def _find_outcomes(self, subjects: Sequence[str]) -> list[int]:
        """Among the cases, and failing that in a table that shares their ids."""
        if self.has_events or is_none(self.sample.settings.outcome_column):
            return []
        if not is_kept_apart(self.context) and (found := self._outcomes_here(subjects)):
            return found
        for apart in tables_apart(self.sample, self.ids):
            self._apart = apart
            if (found := self._outcomes_here(subjects)) or is_kept_apart(self.context):
                return found
        self._apart = None
        return []

    def _outcomes_here(self, subjects: Sequence[str]) -> list[int]:
        holder, scored = self._holder, [] if self._apart else self.scored
        if name := holder.settings.outcome_column:
            return holder.table.named(name)[:1]
        columns, p = outcomes.possible_outcomes(holder, scored, subjects), self._scores_beside_outcomes(self.lead)
        found = outcomes.likeliest_outcomes(holder, columns, p, subjects)
        return found or ([each for each in columns if holder[each].best_fit(p).may_be_forecast] if self._apart else [])

    @property
    def lead(self) -> int | None:
        return self.scored[-1] if self.scored else None

    @property
    def outcome_headings(self) -> list[str]:
        return [self._holder.heading(index) for index in self._likely]

    @property
    def forecast_by_scores(self) -> Witnesses:
        """The outcome's own words for what high scores go with (1), and for its opposite (−1)."""
        if len(self._likely) != 1 or (len(self.scored) > 1 and self._sureness < Sureness.PLAIN):
            return []
        column, p = self._holder[self._likely[0]], self._scores_beside_outcomes(self.scored[0] if self.scored else None)
        best = column.best_fit(p)
        if not column.two or not (best.is_forecast or best.follows):
            return []
        sign = 1 if column.fit(p).separation > 0 else -1
        return [(column.heading, sign)] if column.are_flags else [(column.two[0], sign), (column.two[1], -sign)]

    @property
    def outcome_values(self) -> list[str]:
        columns = [self._holder[index] for index in self._likely[:1]]
        return [value for column in columns if column.two and not column.are_flags for value in column.two]

    @property
    def places_of_evidence(self) -> list[Place]:
        """The scores and the outcomes. Whatever is worked out from them is the analyst's working."""
        columns = [
            *(self.sample.table.columns[index] for index in self.scored),
            *(self._holder.table.columns[index] for index in self._likely),
        ]
        return [column.place for column in columns if column.place]

    def reproduces(self, counts: Floats) -> bool:
        """Whether four counts, in whatever order, are those of these cases at some cut-off."""
        if len(counts) != 4 or self._apart or len(self._likely) != 1 or not (two := self.sample[self._likely[0]].two):
            return False
        table, values = self.sample.table, self.sample.table.categories(self._likely[0])
        classes = np.array(
            [{spelling(two[0]): 1, spelling(two[1]): 0}.get(spelling(name), -1) for name in values.names]
        )[values.codes]
        if counts.sum() != (classes >= 0).sum():
            return False
        if not self.scored:
            return True
        for index in self.scored:
            ranked = classes[classes >= 0][
                np.argsort(table.parsed(index, None, True).values[classes >= 0], kind="stable")
            ]
            for size in {int(one + other) for one, other in combinations(counts, 2)}:
                parts = [int((part == each).sum()) for part in (ranked[:size], ranked[size:]) for each in (0, 1)]
                if sorted(parts) == sorted(counts):
                    return True
        return False

    def finish(self, event: str | None, miss_label: str) -> list[str]:
        """Returns the headings of the columns that hold the event's own probability."""
        sample, context, settings = self.sample, self.context, self.sample.settings
        event = event or self._declared_class()
        predicted, labels = self._predicted, self._labels
        models = self._models(event, predicted)
        if self.ids is not None:
            context.propose(id_column=sample.table.name_of(self.ids))
        scales = [self._scale(index, turn) for turn, index in enumerate(models)]
        whose = [self._whose(index, turn, event, miss_label, labels) for turn, index in enumerate(models)]
        predicted = labels if "prediction" in whose and labels is not None else predicted
        needs_labels = predicted is not None and ("prediction" in whose or not self.scored)
        if predicted is not None and needs_labels:
            sample.roles[predicted] = "predicted"
        witnesses = [(event, 1)] if event else []
        witnesses += [
            (sample.heading(index), -1 if each == "opposite" else 1) for index, each in zip(models, whose, strict=True)
        ]

        is_plain = (
            bool(models) and whose[0] in ("event", "opposite") and not any(map(is_formula, settings.probability_column))
        )
        p = self._scores_beside_outcomes(models[0] if is_plain else None)
        p = (1 - p if scales[0] != "score" else -p) if is_plain and whose[0] == "opposite" else p
        index, meanings = self._outcome(event, witnesses, p)
        if is_plain:
            whose[0] = self._tested(models[0], whose[0], scales[0], p, index, meanings)
        if predicted is not None and needs_labels:
            self._propose_labels(predicted, witnesses, meanings or {})
        if None not in scales and models:
            context.propose(probability_scale=_one_or_each(scales))
        if None not in whose and models:
            context.propose(probability_of=_one_or_each(whose))
        return [sample.heading(index) for index, each in zip(models, whose, strict=True) if each == "event"]

    def _declared_class(self) -> str | None:
        """DataRobot says in a column which class is the positive one."""
        sample = self.sample
        declared = [sample[index] for index in sample.free if normalise(sample.heading(index)) == "positive class"]
        values = list(declared[0].values or ()) if declared else []
        return values[0] if len(values) == 1 and sample.words.subject(values[0]) else None

    def _models(self, event: str | None, predicted: int | None) -> list[int]:
        sample, context = self.sample, self.context
        has_labels = predicted is not None and bool(self._likely) and self._sureness < Sureness.SCORE
        if context.is_stated("probability_column"):
            models = self.scored
        elif (self.has_events and not self.scored) or (
            has_labels and not any(scores.best_fit(sample, each)[0].follows for each in self.scored)
        ):
            self.scored, models = [], []
            context.propose(probability_column=["none"])
        elif not self.scored:
            scores.ask_for_probability(sample, [])
            return []
        elif models := scores.choose_models(sample, self.scored, self._sureness, event, self.outcome_headings):
            context.propose(probability_column=list(map(sample.table.name_of, models)))
        sample.roles = dict.fromkeys(models, "probability") | sample.roles
        return [] if any(map(is_formula, sample.settings.probability_column)) else models

    def _scale(self, index: int, turn: int) -> str | None:
        stated = self.sample.settings.probability_scale
        return stated[min(turn, len(stated) - 1)] if stated else scores.scale_of(self.sample, index)

    def _whose(self, index: int, turn: int, event: str | None, miss_label: str, labels: int | None) -> str | None:
        sample, stated = self.sample, self.sample.settings.probability_of
        if stated:
            return stated[min(turn, len(stated) - 1)]
        if labels is None:
            return direction.whose(sample, index, event, self.outcome_headings, miss_label)
        if sample.words.has(sample.heading(index), "confidence"):
            return "prediction"
        direction.ask_whose(
            sample, index, f"It is never below a half, whatever {sample.heading(labels)} says.", "prediction"
        )
        return None

    def _outcome(self, event: str | None, witnesses: Witnesses, p: Floats) -> tuple[int | None, Meanings | None]:
        context, holder = self.context, self._holder
        if self.has_events or (is_kept_apart(context) and not self._apart):
            return None, None
        scored, errors = [] if self._apart else self.scored, context.problems.errors
        if context.is_stated("outcome_column"):
            index = next(iter(self._likely), None)
        else:
            raw = self._scores_beside_outcomes(self.lead)
            index = outcomes.choose_outcome(holder, scored, raw, [*self.headings, event or ""])
        if self._apart and (index is not None or is_kept_apart(context) or context.problems.errors > errors):
            self._apart.propose(self.sample)
        if index is None:
            if context.problems.errors == errors and not context.is_stated("outcome_column"):
                self._without_outcomes(scored)
            return None, None
        holder.roles[index] = "outcome"
        context.propose(outcome_column=holder.table.name_of(index))
        return index, propose_event_values(holder, index, witnesses, p)

    def _without_outcomes(self, scored: Sequence[int]) -> None:
        holder = self._holder
        if self._apart and is_kept_apart(self.context):
            holder.ask(
                "outcome_unclear",
                f"Which column of {holder.table.place} says what happened?",
                "outcome_column",
                holder.free,
            )
        else:
            self.context.propose(outcome_column="none")
            outcomes.note_unused_flags(holder, scored)

    def _tested(
        self, model: int, whose: str | None, scale: str | None, p: Floats, index: int | None, meanings: Meanings | None
    ) -> str | None:
        """The outcomes give a score's direction. Without them, a remark may put it in doubt."""
        context, sample = self.context, self.sample
        events: Ints = np.full(len(p), -1, np.int8)
        if index is not None and meanings:
            events = self._holder[index].classes({spelling(value): side for value, side in meanings.items()})
        separation = fit(p, events).separation
        if not self._apart and scale in ("fraction", "percent") and separation > -BEYOND_CHANCE and (events >= 0).any():
            outcomes.ask_about_action_taken(sample, self.scored, p, events)
        if context.is_stated("probability_of") and not context.is_carried("probability_of"):
            return whose
        other = "event" if whose == "opposite" else "opposite"
        if scale == "score" and not context.is_carried("probability_of"):
            return other if separation < 0 else whose
        if separation <= -BEYOND_CHANCE and scale:
            self._ask_about_reversal(model, other, index, meanings or {})
        elif (
            separation < 2
            and whose == "event"
            and not context.is_stated("probability_of")
            and (remark := direction.remark_on_direction(sample, model))
        ):
            direction.ask_whose(sample, model, remark, "opposite")
        else:
            return whose
        return None

    def _ask_about_reversal(self, model: int, other: str, index: int | None, meanings: Meanings) -> None:
        not_event = [value for value, side in meanings.items() if not side][:1]
        heading = self._holder.heading(index) if index is not None else ""
        is_open = not self.context.is_stated("event_value")
        more = {f'"{value}" under "{heading}" is the event': value for value in not_event if is_open}
        direction.ask_whose(
            self.sample, model, "As it was read, the event is commoner where its probability is lower.", other, more
        )

    def _propose_labels(self, index: int, witnesses: Witnesses, outcome_meanings: Meanings) -> None:
        sample = self.sample
        self.context.propose(predicted_column=sample.table.name_of(index))
        values = [value for value, _ in Counter(sample[index].values).most_common()]
        if not set(map(spelling, values)) <= set(map(spelling, outcome_meanings)):
            meanings = meanings_of(values, sample[index], witnesses, np.full(len(sample.rows), np.nan)) or {}
            self.context.propose(predicted_event_value=[value for value, side in meanings.items() if side] or None)


def _one_or_each(values: Sequence[str | None]) -> str | list[str]:
    return str(values[0]) if len(set(values)) == 1 else list(map(str, values))
