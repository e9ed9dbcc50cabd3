"""The business's own words, in the forms that sentences need: its cases, its event and its actions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from babel import Locale

from reportgen.model.study import ACTION_NAMES, Study
from reportgen.model.text import clip
from reportgen.render import grammar
from reportgen.render.formats import Number, Show, short_name, short_names
from reportgen.render.sentences import Values, catalogue

NAME_LENGTH = 44
_LONGEST_NOUN = 28  # beyond this it is a description, which no sentence can repeat
_LONGEST_VERB_PHRASE = 36
_DEED_FORMS = ("do", "doing", "done")
_EVENT_FORMS = ("event", "events", "chance", "event_rate", "when", "happens", "otherwise")
_WHOM = "\0"  # no name holds it


@dataclass(frozen=True)
class Deed:
    """An action as a verb, whether or not its name is one."""

    name: str
    order: str
    gerund: str
    done: str  # `declined`, `sent the voucher`, `given “Tier 2”`
    is_verb: bool = True
    is_refusal: bool = False

    def do(self, whom: str) -> str:
        return self.order.replace(_WHOM, whom)

    def doing(self, whom: str) -> str:
        return self.gerund.replace(_WHOM, whom)


class Phrases:
    def __init__(self, study: Study, templates: Mapping[str, str] | None = None) -> None:
        self.study = study
        self.show = Show(study.settings.locale, study.terms.currency)
        self.is_shifted = study.settings.base_rates is not None
        self._sentences = catalogue(templates or {})
        self._plural_form = Locale.parse(self.pattern("language"), sep="-").plural_form
        self._deeds: dict[tuple[str, ...], list[Deed]] = {}
        self._common: dict[str, str] = {}

        is_named = study.terms.case != "case" and len(study.terms.case) <= _LONGEST_NOUN
        self.case = grammar.common_noun(clip(study.terms.case)) if is_named else self.say("noun.case")
        self.cases = self._sentences.get(f"plurals.{self.case}") or grammar.plural(self.case)
        self._common |= {"case": self.case, "cases": self.cases}
        self.a_case = self.say("noun.an_case" if grammar.takes_an(self.case) else "noun.a_case")
        self._common["a_case"] = self.a_case
        self._event_forms = self._forms_of_event(study.terms.event)
        self._common |= {form: self._event_forms[form] for form in ("event", "events", "chance", "event_rate")}
        self.describes_cases = _WHOM not in self._event_forms["happens"]  # as in "a loan that defaults"
        self.if_event = self._event_forms["when"]
        if self.is_shifted:
            self._common["chance"] = self.say("noun.corrected")

    def pattern(self, key: str) -> str:
        """A sentence with its values still to be filled in."""
        return self._sentences[key]

    def say(self, key: str, /, count: Number | None = None, **values: object) -> str:
        """`count` is shown as a number, and picks among a sentence's forms for one and for several."""
        if count is not None:
            values["count"] = self.show.count(count)
            forms = (f"{key}.{self._plural_form(float(count) if count % 1 else int(count))}", f"{key}.other", key)
            key = next(form for form in forms if form in self._sentences)
        return self._sentences[key].format_map(Values(self._common, **values))

    def many(self, count: Number) -> str:
        return self.say("noun.many", count)

    def quoted(self, name: str, length: int = NAME_LENGTH) -> str:
        return self.say("noun.quoted", name=short_name(name, length))

    def quoted_among(self, name: str, names: Sequence[str]) -> str:
        """Cut, if it is long, so that it still differs from the others."""
        return self.quoted(short_names(names, NAME_LENGTH)[names.index(name)])

    def in_currency(self, heading: str) -> str:
        currency = self.show.currency
        return self.say("noun.in_currency", heading=heading, currency=currency) if currency else heading

    def joined(self, parts: Sequence[object], most: int | None = None) -> str:
        """`a, b and c`, or `a, b and 7 more`."""
        shown = [str(part) for part in parts[:most]]
        if len(parts) > len(shown):
            shown.append(self.say("noun.more", len(parts) - len(shown)))
        if len(shown) < 2:
            return "".join(shown)
        return self.say("noun.list", first=self.pattern("noun.separator").join(shown[:-1]), last=shown[-1])

    def outcomes(self, action_names: Sequence[str] | None = None) -> list[str]:
        """What each cost of a matrix is the cost of, in the matrix's order."""
        if action_names is None:
            settings, scenarios = self.study.settings, self.study.scenarios
            stated = settings.positive_action or ACTION_NAMES[0], settings.negative_action or ACTION_NAMES[1]
            action_names = scenarios[0].action_names if scenarios else stated
        return [
            self._event_forms[state].replace(_WHOM, deed.doing(self.a_case))
            if _WHOM in self._event_forms[state]
            else deed.doing(self._event_forms[state])
            for deed in self.deeds(action_names)
            for state in ("happens", "otherwise")
        ]

    def deeds(self, action_names: Sequence[str]) -> list[Deed]:
        names = tuple(action_names)
        if names not in self._deeds:
            self._deeds[names] = self._deeds_of(short_names(names, NAME_LENGTH))
        return self._deeds[names]

    def _forms_of_event(self, name: str | None) -> dict[str, str]:
        known = (key.split(".")[1] for key in self._sentences if key.startswith("events."))
        word = grammar.without_article((name or "").casefold())
        if entry := next((each for each in known if grammar.is_form_of(word, each)), None):
            listed = {form: self._sentences.get(f"events.{entry}.{form}") for form in _EVENT_FORMS}
            general = self._forms_of_noun(listed["event"] or entry)
            return general | {form: text.format_map(Values(self._common)) for form, text in listed.items() if text}
        if not name:
            return self._general_forms("unnamed", "")
        if len(name) > _LONGEST_NOUN:
            return self._general_forms("unnamed", "") | {
                "chance": self.say("event.label.chance", name=self.quoted(name))
            }
        if not grammar.reads_as_noun(name):
            return self._general_forms("label", self.quoted(name))
        return self._forms_of_noun(clip(name))

    def _forms_of_noun(self, noun: str) -> dict[str, str]:
        return self._general_forms("noun" if grammar.without_article(noun) == noun else "countable", noun)

    def _general_forms(self, kind: str, name: str) -> dict[str, str]:
        bare = grammar.without_article(name)
        values = {"name": name, "bare": bare, "plural": grammar.plural(bare), "doing": _WHOM}
        return {form: self.say(f"event.{kind}.{form}", None, **values) for form in _EVENT_FORMS}

    def _deeds_of(self, names: Sequence[str]) -> list[Deed]:
        event = self.study.terms.event
        # A grid labelled with its classes names no action: its two "actions" are predictions.
        named = [name for name in names if name not in ACTION_NAMES]
        if event and len(names) == 2 and any(grammar.same_words(name, event) for name in named):
            return [self._deed("prediction", name, is_verb=False, name=self.quoted(name)) for name in names]
        verbs = [self._as_verb(name) for name in names]
        if len(names) == 2:
            for index, (name, other) in enumerate(zip(names, reversed(verbs), strict=True)):
                if other and not other.is_refusal and grammar.is_refusal(name):
                    forms = {"verb": other.order, "verbing": other.gerund, "verbed": other.done}
                    verbs[index] = self._deed("refusal", name, True, **forms)
        return [
            verb or self._deed("label", name, is_verb=False, name=self.say("noun.quoted", name=name))
            for name, verb in zip(names, verbs, strict=True)
        ]

    def _as_verb(self, name: str) -> Deed | None:
        first, *others = name.split() or [""]
        rest = " ".join(map(grammar.common_noun, others))
        plain, giving = (self._sentences.get(f"{table}.{first.casefold()}") for table in ("verbs", "giving_verbs"))
        if len(name) > _LONGEST_VERB_PHRASE:
            return None
        if grammar.without_article(rest) in ("", self.case, self.cases):
            kind, listed = "verb", plain
        elif grammar.opens_with_preposition(rest):
            kind, listed = "verb_with_rest", giving or plain
        else:
            kind, listed = "gift", giving
            rest = self.say("noun.the", noun=rest) if grammar.without_article(rest) == rest else rest
        if not listed:
            return None
        forms = dict(zip(("verb", "verbing", "verbed"), listed.split(", "), strict=True))
        return self._deed(kind, name, True, rest=rest, **forms)

    def _deed(self, kind: str, action: str, is_verb: bool, **values: str) -> Deed:
        do, doing, done = (self.say(f"action.{kind}.{form}", None, whom=_WHOM, **values) for form in _DEED_FORMS)
        return Deed(action, do, doing, done, is_verb, kind == "refusal")
