"""A stated amount, a number or a formula, as exact money with the cells that it came from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from operator import or_

from reportgen.formulas.calculator import Calculator
from reportgen.formulas.syntax import cells_in
from reportgen.model.column import Kind
from reportgen.model.finding import Finding, Option, Refused
from reportgen.model.place import Place
from reportgen.model.problems import Problems, listing, quote, unusable
from reportgen.model.settings import Settings, SettingValue, is_formula
from reportgen.model.study import Amount, CaseAmounts, Cost
from reportgen.plan.cells import cell_at, setting_in, typed_in
from reportgen.plan.columns import Columns
from reportgen.plan.labels import Labels
from reportgen.plan.values import LARGEST_AMOUNT
from reportgen.sources.book import Book
from reportgen.sources.numbers import Typed, parse_typed, proven_mark

_SMALLEST_AMOUNT = Fraction(1, 10**30)
_CELL = r"(?:(?:'(?:[^']|'')+'|\w+)!)?\$?[A-Z]{1,3}\$?\d+"
_TERM = re.compile(rf"[+-]?{_CELL}(?:[*/]10+)?")
_SUM_OF_CELLS = re.compile(rf"=(?:{_TERM.pattern})(?:(?=[+-]){_TERM.pattern})*")


class AmountReader:
    """`texts` are all the amounts of one kind, whose cells show between them what the decimal mark is."""

    def __init__(
        self,
        book: Book,
        settings: Settings,
        problems: Problems,
        texts: Sequence[str] = (),
        cases: Columns | None = None,
        are_counts: bool = False,
    ) -> None:
        self.book, self.labels, self.cases = book, Labels(book), cases
        self.calculator = Calculator(book, self._typed_value)
        self._problems, self._are_counts = problems, are_counts
        self._words_for_zero = settings.words.get("zero", ())
        self._mark = settings.decimal_mark or self._proven_mark(texts)

    def _proven_mark(self, texts: Sequence[str]) -> str | None:
        places = (place for text in texts if is_formula(text) for place in cells_in(text, ""))
        cells = [cell for place in places if (cell := cell_at(self.book, place))]
        typed = [cell.text for cell in cells if cell.kind == Kind.TEXT] + [
            each for each in texts if not is_formula(each)
        ]
        # Beside whole amounts such as 950, nobody writes 7.4 as "7,400".
        has_whole_amounts = any(re.fullmatch(r"[-−(]?\d{2,}\)?", cell.text) for cell in cells)
        has_point = any("." in text for text in typed)
        return proven_mark(map(typed_in, typed)) or ("point" if has_whole_amounts and not has_point else None)

    def _typed_value(self, place: Place) -> Fraction:
        cell = cell_at(self.book, place)
        text = cell.text if cell is not None else ""
        if typed := typed_in(text, self._words_for_zero):
            return self._number(typed, text, place)
        wanted = "a count" if self._are_counts else "an amount"
        name = self.labels.name(place)
        code, complaint, fix = unusable(
            cell.kind if cell else Kind.EMPTY, text, wanted + f" for {quote(name)}" * bool(name)
        )
        raise Refused(Finding(code, "error", f"{place} {complaint}.", fix, place))

    def _number(self, typed: Typed, text: str, place: Place | None) -> Fraction:
        # Few counts have three decimals, which settles "4,670".
        number = typed.readings[-1] if self._are_counts and not self._mark else typed.value(self._mark)
        if number is None:
            problems = Problems()
            message = f"{place or 'A setting'} holds {quote(text)}, which could be {listing(typed.readings, 'or')}."
            marks = {"point": typed.with_point, "comma": typed.with_comma}
            options = [Option(f"It is {value}", {"decimal_mark": mark}) for mark, value in marks.items()]
            problems.ask("ambiguous_number", place, message, "decimal_mark", options)
            raise Refused(*problems.findings)
        return Fraction(number)

    def read(self, text: str, key: str, sign: int = 1) -> Cost | None:
        """None where it has a problem, which is then reported as a question about the setting `key`."""
        try:
            if is_formula(text) and (gaps := self.calculator.gaps(text, self.cases)):
                raise Refused(*map(self._gap, gaps))
            cost = self.calculated(text, sign)
            self._check_range(cost, text)
        except Refused as refusal:
            for finding in refusal.findings:
                self._report(finding, key)
            return None
        if not is_formula(text):
            return cost
        self._problems.include(self.calculator.findings(text, self.cases))
        return self._traced(cost, text, sign)

    def _gap(self, place: Place) -> Finding:
        name, cell = self.labels.name(place), cell_at(self.book, place)
        named, state = (
            f"{place} ({quote(name)})" if name else place,
            f"holds {quote(cell.text)}" if cell else "is blank",
        )
        message = f"{named} {state}, but an amount is worked out from it. What is it?"
        return Finding("blank_driver", "error", message, "Type its value there, or 0.", place)

    def _report(self, finding: Finding, key: str) -> None:
        """A bad cell is never a dead end: the amount can be stated without it."""
        known = self._problems.findings
        is_known = any((each.code, each.place) == (finding.code, finding.place) for each in known)
        if finding.question or finding.severity != "error":
            is_asked = finding.question and any(each.code == finding.code and each.question for each in known)
            self._problems.include([] if is_asked else [finding])
        elif not (is_known and finding.place):
            self._problems.ask(
                finding.code, finding.place, finding.message, key, [], f"{finding.fix} Or state the amount."
            )

    def calculated(self, text: str, sign: int = 1, changed: Mapping[Place, float] | None = None) -> Cost:
        """Raises Refused."""
        if not is_formula(text):
            typed = parse_typed(text)
            assert typed is not None
            return Amount(sign * self._number(typed, text, None))
        value = self.calculator.amount(text, self.cases, changed or {})
        stated = text if sign > 0 else f"=-({text.lstrip()[1:]})"
        if isinstance(value, Fraction):
            return Amount(sign * value, stated=stated)
        return CaseAmounts(value if sign > 0 else 0 - value, stated=stated)

    def _check_range(self, cost: Cost, text: str) -> None:
        if isinstance(cost, Amount) and cost.value and not _SMALLEST_AMOUNT < abs(cost.value) < LARGEST_AMOUNT:
            place = next(iter(self.calculator.references(text).cells), None) if is_formula(text) else None
            message = f"{place or text} gives a number that is beyond any real amount."
            raise Refused(Finding("out_of_range", "error", message, "Correct it.", place))

    def _traced(self, cost: Cost, formula: str, sign: int) -> Cost:
        references = self.calculator.references(formula)
        if isinstance(cost, CaseAmounts):
            assert self.cases is not None
            column = self.cases.column(references.columns[0])
            is_just_the_column = len(references.columns) == 1 and re.fullmatch(r"=-?\[@.*]", formula)
            return replace(cost, place=column.place, label=column.heading if is_just_the_column else formula)
        if not references.cells:
            return replace(cost, stated=None)
        terms = terms_of(formula)
        if len(terms) > 1:
            items = tuple(self._item(term, sign, references.cells) for term in terms)
            places = [cell for cell in references.cells if cell.sheet == references.cells[0].sheet]
            return replace(cost, place=reduce(or_, places), items=items)
        place = references.cells[0]
        if not terms:
            return replace(cost, place=place, label=self.labels.name(place), formula=formula)
        cell = cell_at(self.book, place)
        return replace(cost, place=place, label=self.labels.name(place), formula=cell.formula if cell else None)

    def _item(self, term: str, sign: int, cells: Sequence[Place]) -> Amount:
        """Items that stand side by side are named by their headings."""
        item = self._traced(self.calculated(term, sign), term, sign)
        assert isinstance(item, Amount) and item.place
        run_across = cells[0].top == cells[-1].top
        return replace(item, label=self.labels.heading(item.place) if run_across else item.label.rpartition(" / ")[2])

    def setting(self, formula: str) -> tuple[SettingValue, Place | None]:
        """A number for a setting. A formula that is one typed cell gives what the cell shows, which may be `10%`."""
        places = self.calculator.references(formula).cells
        cell = cell_at(self.book, places[0]) if re.fullmatch(f"={_CELL}", formula.strip()) else None
        if cell and not cell.formula and cell.kind < Kind.ERROR:
            return setting_in(cell), places[0]
        value = self.calculator.amount(formula)
        assert isinstance(value, Fraction)
        return float(value), next(iter(places), None)


def terms_of(formula: str) -> list[str]:
    """The cells that a formula only adds up, each as a formula with its sign and scale. Else nothing."""
    return [f"={term}" for term in _TERM.findall(formula)] if _SUM_OF_CELLS.fullmatch(formula) else []
