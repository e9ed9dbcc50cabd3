"""The functions that choose. A branch that no row takes is not evaluated, so it brings no error, gap or driver."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reportgen.formulas.arithmetic import OPERATIONS, Number, calculate, compare
from reportgen.formulas.library import SeveralValues
from reportgen.formulas.steps import Role
from reportgen.formulas.tree import Call, Node
from reportgen.formulas.values import (
    BAD_VALUE,
    ERRORS,
    MISSING,
    NOT_FOUND,
    Blank,
    Error,
    Text,
    Value,
    Vector,
    where,
    with_errors_of,
)
from reportgen.model.column import Kind

if TYPE_CHECKING:
    from reportgen.formulas.evaluation import Evaluation


def _first_that_holds(evaluation: "Evaluation", options: Iterable[tuple[Value, Node]], otherwise: Node) -> Value:
    taken: list[tuple[Vector, Value]] = []
    is_open = np.ones(1, bool)
    for test, branch in options:
        condition = evaluation.coerce.condition(test)
        if isinstance(condition, Vector):
            holds = condition.numbers != 0
            is_wanted = not len(holds) or (holds & is_open).any()
            taken.append((condition, evaluation.value(branch) if is_wanted else Fraction(0)))
            is_open = is_open & ~holds
            if len(is_open) and not is_open.any():
                otherwise = Fraction(0)
                break
        elif condition != 0:
            otherwise = condition if isinstance(condition, Error) else branch
            break
    result = evaluation.value(otherwise)
    for condition, value in reversed(taken):
        chosen = where(condition.numbers != 0, evaluation.coerce.for_rows(value), evaluation.coerce.for_rows(result))
        result = with_errors_of([condition], chosen)
    return result


def _test(evaluation: "Evaluation", node: Node) -> Value:
    """A cell that is itself the condition is a switch."""
    return evaluation.value(node) if isinstance(node, Call) else evaluation.key(node)


def _if(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    otherwise = arguments[2] if len(arguments) == 3 else False
    return _first_that_holds(evaluation, [(_test(evaluation, arguments[0]), arguments[1])], otherwise)


def _ifs(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    tests = (_test(evaluation, each) for each in arguments[::2])
    return _first_that_holds(evaluation, zip(tests, arguments[1::2], strict=True), Error(NOT_FOUND))


def _switch(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    key, *rest = arguments
    otherwise = rest.pop() if len(rest) % 2 else Error(NOT_FOUND)
    value = evaluation.key(key)
    tests = (evaluation.compare("=", value, evaluation.key(each)) for each in rest[::2])
    return _first_that_holds(evaluation, zip(tests, rest[1::2], strict=True), otherwise)


def _choose(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    with evaluation.reading(Role.KEY):
        index = calculate(OPERATIONS["INT"], [evaluation.number(arguments[0])])
    options = ((compare("=", index, Fraction(at)), each) for at, each in enumerate(arguments[1:], 1))
    return _first_that_holds(evaluation, options, Error(BAD_VALUE))


def _if_error(codes: Sequence[str], evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    value = evaluation.value(arguments[0])
    if not isinstance(value, Vector):
        return evaluation.value(arguments[1]) if isinstance(value, Error) and value.code in codes else value
    if len(value) and not value.has(Kind.ERROR):
        return value
    is_caught = value.rows_with(Kind.ERROR) & np.isin(value.numbers, [ERRORS.index(code) for code in codes])
    return where(
        is_caught, evaluation.coerce.for_rows(evaluation.value(arguments[1])), evaluation.coerce.for_rows(value)
    )


def _count_true(evaluation: "Evaluation", arguments: Sequence[Node], wanted: str) -> Number:
    """How many of the conditions hold ("<>") or fail ("="). Blank and text cells count as neither."""
    values = [_test(evaluation, each) for each in arguments]
    if any(
        isinstance(each, Vector) and each.place_of and (each.has(Kind.EMPTY) or each.has(Kind.TEXT)) for each in values
    ):
        raise SeveralValues  # The library passes over them row by row.
    conditions = [evaluation.coerce.condition(each) for each in values if not isinstance(each, Blank | Text)]
    counts = [evaluation.coerce.number(compare(wanted, each, Fraction(0))) for each in conditions]
    return calculate(OPERATIONS["+"], counts) if counts else Error(BAD_VALUE)


def _and(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    return compare("=", _count_true(evaluation, arguments, "="), Fraction(0))


def _or(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    return compare(">", _count_true(evaluation, arguments, "<>"), Fraction(0))


def _not(evaluation: "Evaluation", arguments: Sequence[Node]) -> Value:
    return compare("=", evaluation.coerce.condition(_test(evaluation, arguments[0])), Fraction(0))


BRANCHES: dict[str, tuple[range, Callable[["Evaluation", Sequence[Node]], Value]]] = {
    "IF": (range(2, 4), _if),
    "IFS": (range(2, 256, 2), _ifs),
    "SWITCH": (range(3, 256), _switch),
    "CHOOSE": (range(2, 256), _choose),
    "IFERROR": (range(2, 3), partial(_if_error, [code for code in ERRORS if code != MISSING])),
    "IFNA": (range(2, 3), partial(_if_error, [NOT_FOUND])),
    "AND": (range(1, 256), _and),
    "OR": (range(1, 256), _or),
    "NOT": (range(1, 2), _not),
}
