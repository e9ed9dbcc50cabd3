"""A formula as a tree. The library parses it, within bounds on its size and depth."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from reportgen.formulas.syntax import Reference, heading_named, sheet_named, with_operands
from reportgen.formulas.values import Blank, Error, Incalculable, Scalar, Text, error_named, scalar

MAX_LENGTH = 8192  # Excel's own limit
MAX_DEPTH = 64
NEGATE = "negate"

_NAME = re.compile(r"(?:('(?:[^'[]|'')+'|[\w.]+)!)?((?:[^\W\d]|\\)[\w.\\?]*)")
_TABLE_COLUMN = re.compile(
    r"([\w.\\]*)\[(@|\[#This Row], ?)?(?:\[((?:'.|[^]['])*)]|((?:'[][#'@]|[^][#])*))]", re.I | re.S
)
_HOW_TO_WRITE = 'Write it as in English Excel, with "." for decimals and "," between arguments: =IF([@Amount]>9.5,8,0).'


@dataclass(frozen=True)
class Name:
    name: str
    sheet: str = ""


@dataclass(frozen=True)
class TableColumn:
    """`[@Amount]` is this row's cell, and `Loans[Amount]` the whole column. With no heading it is the whole table."""

    table: str
    heading: str
    is_this_row: bool


@dataclass(frozen=True)
class Outside:
    """A reference that is not followed, such as one to another file."""

    text: str


@dataclass(frozen=True)
class Array:
    rows: tuple[tuple["Node", ...], ...]


@dataclass(frozen=True, eq=False)
class Call:
    """A function or an operator. `a+b-c` is one call, so that a long sum is no deeper than a short one."""

    name: str
    arguments: tuple["Node", ...]


Node = Scalar | Reference | Name | TableColumn | Outside | Array | Call


@lru_cache(maxsize=4096)
def parse(formula: str) -> Node:
    """Raises Incalculable."""
    body = formula.strip().removeprefix("=").strip()
    if len(body) > MAX_LENGTH:
        raise _too_large(f"is longer than {MAX_LENGTH:,} characters")
    import formualizer

    # The library refuses some headings that Excel allows, and gives the text "#N/A" as it gives the error.
    operands: dict[str, str] = {}
    masked = with_operands(body, lambda text: _masked(text, operands))
    try:
        return _node(formualizer.parse("=" + masked).to_dict(), operands, 0)
    except (formualizer.TokenizerError, formualizer.ParserError) as error:
        if re.search("height limit|too deep", str(error)):
            raise _too_large("has too many parts") from None
        raise Incalculable("formula_syntax", "cannot be read", _HOW_TO_WRITE) from None


def walk(node: Node) -> list[Node]:
    """The node and all below it, from left to right."""
    below = node.arguments if isinstance(node, Call) else ()
    return [node, *(each for argument in below for each in walk(argument))]


def literal(value: Scalar) -> str:
    match value:
        case Text(text):
            return '"' + text.replace('"', '""') + '"'
        case Error(code):
            return code
        case Blank():
            return ""
    return str(value).upper() if isinstance(value, bool) else f"{float(value):.15G}"


def is_function(name: str) -> bool:
    return name[0].isalpha() and name != NEGATE


def written(name: str, parts: Sequence[str]) -> str:
    """A call as text, which can stand anywhere in another formula."""
    if is_function(name):
        return f"{name}({','.join(parts)})"
    return {NEGATE: f"(-{parts[0]})", "%": f"({parts[0]}%)"}.get(name, f"({name.join(parts)})")


def _masked(text: str, operands: dict[str, str]) -> str:
    if not (text.endswith(("]", '"')) or "!" in text):
        return text
    operands[mask := f"_operand.{len(operands)}"] = text
    return mask


def _too_large(complaint: str) -> Incalculable:
    return Incalculable("formula_too_large", complaint, "Split it over several cells.")


def _node(parsed: dict[str, Any], operands: dict[str, str], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise _too_large(f"is nested more than {MAX_DEPTH} levels deep")

    def below(*children: dict[str, Any]) -> tuple[Node, ...]:
        return tuple(_node(child, operands, depth + 1) for child in children)

    match parsed:
        case {"node_type": "Literal", "value": value}:
            return error_named(value) if isinstance(value, str) else scalar(value)
        case {"node_type": "Omitted"}:
            return Blank()
        case {"node_type": "Reference", "reference": text}:
            return _operand(operands.get(text, text))
        case {"node_type": "Array", "rows": rows}:
            return Array(tuple(below(*row) for row in rows))
        case {"node_type": "Function", "name": name, "args": arguments}:
            return Call(re.sub(r"^(_XL(FN|WS)\.)+", "", name.upper()), below(*arguments))
        case {"node_type": "UnaryOp", "operator": "+" | "@", "operand": operand}:
            return below(operand)[0]
        case {"node_type": "UnaryOp", "operator": "-" | "%" as operator, "operand": operand}:
            return Call(NEGATE if operator == "-" else operator, below(operand))
        case {"node_type": "BinaryOp", "operator": "+" | "-"}:
            terms: list[Node] = []
            while parsed["node_type"] == "BinaryOp" and parsed["operator"] in ("+", "-"):
                term = below(parsed["right"])
                terms.append(Call(NEGATE, term) if parsed["operator"] == "-" else term[0])
                parsed = parsed["left"]
            return Call("+", (*below(parsed), *reversed(terms)))
        case {"node_type": "BinaryOp", "operator": operator, "left": left, "right": right} if operator not in ", ":
            return Call(operator, below(left, right))
    raise Incalculable("formula_syntax", "cannot be read", _HOW_TO_WRITE)


def _operand(text: str) -> Node:
    if text.startswith('"'):
        return Text(text[1:-1].replace('""', '"'))
    if reference := Reference.parse(text):
        return reference
    if name := _NAME.fullmatch(text):
        return Name(name[2], sheet_named(name[1] or ""))
    if column := _TABLE_COLUMN.fullmatch(text):
        return TableColumn(column[1], heading_named(column[3] or column[4] or ""), bool(column[2]))
    return Outside(text)
