"""What each function does with its arguments, as far as it matters before the library is called."""

import re

SEARCHES = ("VLOOKUP", "HLOOKUP", "LOOKUP", "XLOOKUP", "MATCH", "XMATCH")
# For each lookup, the arguments that it gives a value from. The others only choose.
LOOKUPS = {
    **dict.fromkeys(("VLOOKUP", "HLOOKUP"), (1,)),
    **dict.fromkeys(("MATCH", "XMATCH", "COUNTIF", "COUNTIFS"), ()),
    **dict.fromkeys(("INDEX", "SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), (0,)),
    **dict.fromkeys(("LOOKUP", "SUMIF", "AVERAGEIF"), (-1,)),
    "XLOOKUP": (2, 3),
}
# These expect blanks or text, and do not take them for 0.
TAKES_ANYTHING = re.compile(
    r"IS[A-Z]+|COUNT.*|AVERAGE|MEDIAN|PRODUCT|SUM|MIN|MAX|AND|OR|IF.*|N|T|TYPE|LET|[&<>=]+|CONCAT.*|TEXT.+|LEN|LEFT"
    r"|RIGHT|MID|TRIM|CLEAN|UPPER|LOWER|PROPER|EXACT|FIND|SEARCH|SUBSTITUTE|REPLACE|NUMBERVALUE|VALUE"
)
_ARRAYS_ANYWHERE = re.compile(
    r"(SUM|AVERAGE|MIN|MAX|COUNT|STDEV|VAR)(A|P|PA|\.[SP])?|SUM(PRODUCT|SQ|X.+)|COUNTBLANK|PRODUCT|MEDIAN|MODE(\.SNGL)?"
    r"|(GEO|HAR)MEAN|AVEDEV|DEVSQ|AND|X?OR|IF|IFERROR|IFNA|LET|LAMBDA|ROWS|COLUMNS|CONCAT"
    r"|TEXTJOIN|SUBTOTAL|AGGREGATE|X?NPV|[XM]?IRR|CORREL|COVAR.*|SLOPE|INTERCEPT|RSQ|TREND|LINEST|FREQUENCY|MMULT"
    r"|MINVERSE|TRANSPOSE|FILTER|UNIQUE|SORT(BY)?|TAKE|DROP|[HV]STACK|CHOOSE(ROWS|COLS)|TO(ROW|COL)|D(SUM|COUNT|GET)"
)
_ARRAYS_AT = [
    (r"[HV]LOOKUP|X?MATCH|RANK.*", (1,)),
    (r"X?LOOKUP|FORECAST(\.LINEAR)?", (1, 2)),
    (r"INDEX|LARGE|SMALL|(PERCENTILE|QUARTILE|PERCENTRANK).*|TRIMMEAN", (0,)),
    (r"(SUM|AVERAGE)IF|COUNTIFS?", range(0, 256, 2)),
    (r"(SUM|AVERAGE|MIN|MAX)IFS", (0, *range(1, 256, 2))),
    (r"CHOOSE", range(1, 256)),
    (r"NETWORKDAYS|WORKDAY", (2,)),
]
_SINGLE_VALUES = re.compile(
    r"ABS|SIGN|INT|MOD|ROUND.*|TRUNC|CEILING|FLOOR|POWER|SQRT|EXP|LN|LOG(10)?|NOT|IS[A-Z]+|LEN|LEFT|RIGHT|MID|TRIM|UPPER"
    r"|LOWER|EXACT|FIND|SEARCH|VALUE|YEAR|MONTH|DAY|WEEKDAY|PV|FV|PMT|NORM.*"
)


def takes_array(function: str, index: int) -> bool | None:
    """Whether an argument is a range or an array by nature. None where that is not known."""
    if _ARRAYS_ANYWHERE.fullmatch(function):
        return True
    for pattern, indices in _ARRAYS_AT:
        if re.fullmatch(pattern, function):
            return index in indices
    return False if _SINGLE_VALUES.fullmatch(function) else None
