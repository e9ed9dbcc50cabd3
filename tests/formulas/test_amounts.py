from fractions import Fraction

import numpy as np
import pytest
from formula_books import Cases, at, book, calculator, down, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.formulas.library import Library
from reportgen.formulas.syntax import column_reference
from reportgen.formulas.values import Error

RATES = [["Kind", "Share"], ["Unsecured", 0.75], ["Property", 0.2], ["Vehicle", 0.45]]


@pytest.fixture(scope="module")
def sums():
    names = {"Margin": "=S!$A$2", "Twice": "=Margin*2", "Shares": "=Rates!$B$2:$B$4", "Rates!Own": "=Rates!$B$2"}
    column = down(0.1, 0.2, 3, "$1,200.00", None, "High", "=A1+A2", "=22/0.04*(1-0.3)+41", "=A4*2", True)
    return calculator(names=names, S=column, Rates=RATES, Unit_costs=down(1.1, 2.2))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=S!A1", "0.1"),
        ("=s!a1*0.3", "0.03"),
        ("=-('Unit costs'!A1+'Unit costs'!A2)*1000", "-3300"),
        ("=S!A1+S!A2-0.3", "0"),
        ("=1/S!A3", "1/3"),
        ("=-2^2+5%+1.1^-2", Fraction("4.05") + Fraction(100, 121)),
        ("=S!A7", "0.3"),
        ("=S!A8", "426"),
        ("=S!A4/2", "600"),
        ("=S!A9", "2400"),
        ("=SUM(S!A1:A6)", "1203.3"),
        ("=SUM(Rates!B:B)+MAX(Shares)+MIN(Shares,9)+MAX(Rates!A1:A2)", "2.35"),
        ("=Twice+margin+Own", "1.35"),
        ('=IF(S!A6="high",600,1/0)', "600"),
        ('=IF(S!A5="",7,S!A5)', "7"),
        ("=IF(S!A10,1,2)+IF(S!A5,10,20)", "21"),
        ("=IF(AND(S!A1<S!A2,OR(FALSE,NOT(S!A3=4))),1,2)", "1"),
        ("=IF(AND(Shares>0.1),1,2)", "1"),
        ('=IFS(S!A3>5,1,S!A3>2,2)+SWITCH(S!A6,"Low",10,"High",20,30)+CHOOSE(S!A3,100,200,300)', "322"),
        ("=IFERROR(1/0,4)+IFNA(NA(),5)", "9"),
        ("=ROUND(2.675,2)+ROUND(-0.5,0)+ROUNDUP(0.11,1)+ROUNDDOWN(1299,-2)+INT(-0.5)+MOD(-1,3)", "1202.88"),
        ('=+ROUND(S!A7,)+IF("true",1,2)+SUM(LEN(Shares))', "12"),
        ("=4^0.5+SQRT(9)+LN(1)+LOG(8,2)", "8"),
        ('=VLOOKUP("vehicle",Rates!A2:B4,2,FALSE)*0.1', "0.045"),
        ('=INDEX(Shares,MATCH("Property",Rates!A2:A4,0))', "0.2"),
        ('=_xlfn.XLOOKUP("Property",Rates!A:A,Rates!B:B)', "0.2"),
        ("=SUMPRODUCT((Shares>0.3)*Shares)+SUM(Shares*2)", "4"),
        ('=SUM(OFFSET(Rates!B1,1,0,2))+INDIRECT("S!A"&S!A3)+SUM(Rates!B2:INDEX(Shares,2))', "4.9"),
        ("=SUM(INDEX(Rates!A2:B4,0,2))+ROW(S!A3)+COLUMN(S!B1)", "6.4"),
        ("=LOOKUP(5,{0,4,8},{-1,-2,-3})", "-2"),
        ("=LET(x,S!A3,y,x*2,x+y+Margin)", "9.2"),
        ("=ROUND(PV(0.1,S!A3,-100),2)", "248.69"),
        ('=LEN("{#N/A} [x]!""")', "12"),
        ("=" + "+".join(["S!A1"] * 200), "20"),
    ],
)
def test_an_amount_is_exact(sums, formula, value):
    assert sums.amount(formula) == Fraction(value)


@pytest.mark.parametrize(
    ("formula", "code", "words"),
    [
        ("=Margn*2", "unknown_name", 'Did you mean "Margin"'),
        ("=Rate!A1", "unknown_sheet", 'Did you mean "Rates"'),
        ("=A1", "unknown_sheet", "S!A1"),
        ("=IFERROR(WENN(1,2),0)", "unknown_function", "WENN"),
        ('=WEBSERVICE("x")', "unknown_function", "WEBSERVICE"),
        ("=RAND()", "volatile_function", "RAND"),
        ("='[other.xlsx]S'!A1", "external_link", "other.xlsx"),
        ("=(1+", "formula_syntax", "English Excel"),
        ("=1,5*2", "formula_syntax", "decimals"),
        ("=IF(1;2;3)", "formula_syntax", "between arguments"),
        ("=ABS(1,5)", "formula_syntax", "too many"),
        ("=1/0", "formula_error", "#DIV/0!"),
        ("=INDEX(Shares,4)", "formula_error", "#REF!"),
        ("=S!#REF!*2", "formula_error", "#REF!"),
        ("=SUM(S!A1:INDEX(Shares,{1,2}))", "unknown_function", "range"),
        ("=COUNT(S!A1:Z1000000)", "formula_too_large", "5,000,000"),
        ("=SUM(FACT(Shares))", "unknown_function", "FACT"),
        ("=SUM(LET(x,Shares,LEN(x)))", "unknown_function", "LEN"),
        ("=SEQUENCE(3)", "several_values", "SUM"),
        ("=9^9^9^9^9", "formula_error", "#NUM!"),
        ("=Shares*2", "several_values", "SUM"),
        ("=S!A5*2", "read_cell", ""),
        ("=[@Amount]", "no_cases", "Amount"),
        ("=" + "(" * 500 + "1" + ")" * 500, "formula_too_large", "parts"),
        ("=" + "2*" * 100 + "1", "formula_too_large", "64"),
        ("=" + "1+" * 5000 + "1", "formula_too_large", "8,192"),
    ],
)
def test_what_cannot_be_calculated_says_why(sums, formula, code, words):
    finding = refusal(sums.amount, formula)
    assert finding.code == code
    assert words in finding.message + finding.fix


@pytest.mark.parametrize(
    "each",
    [
        "ROUND({B},1)*EXP(-{B})",
        '--(LEFT({A},1)="P")',
        '--ISNUMBER(SEARCH("c",{A}))',
        "SUMIF(Rates!A2:A4,{A},Shares)+COUNTIFS(Shares,{B})",
        "VLOOKUP({A},Rates!A2:B4,2,FALSE)",
        "POWER({B},LEN({A}))",
        "IF({B}>0.3,{B},1)",
    ],
)
def test_a_function_of_one_value_takes_each_cell_of_a_range(sums, each):
    cells = [sums.amount("=" + each.format(A=f"Rates!A{row}", B=f"Rates!B{row}")) for row in (2, 3, 4)]
    whole = each.format(A="Rates!A2:A4", B="Rates!B2:B4")
    assert sums.amount(f"=SUMPRODUCT({whole})") == pytest.approx(sum(cells))


def test_references_resolve_names(sums):
    found = sums.references("=Twice*[@[Loan amount]]+'unit costs'!A1+SUM(Shares)+[@x]")
    assert found.cells == (at("S!A2"), at("Unit costs!A1"), at("Rates!B2:B4"))
    assert found.columns == ("Loan amount", "x")


CASES = Cases(
    Loan_amount=[100.0, 250.0, 1000.0],
    Tier=["Gold", "basic", "GOLD "],
    Kind=["Vehicle", "Property", "Vehicle"],
    Typed=["$1,200.00", 5.0, "$7"],
    Fee=[9.0, None, 8.0],
)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("=[@[Loan amount]]*0.4+Margin", [40.2, 100.2, 400.2]),
        ('=IF([@Tier]="Gold",600,250)', [600, 250, 600]),
        ("=[@Loan amount]*VLOOKUP([@Kind],Rates!$A$2:$B$4,2,FALSE)", [45, 50, 450]),
        ("=MIN([@Loan amount],300)+MAX(0,[@Loan amount]-500)", [100, 250, 800]),
        ("=IF([@Fee],1,0)+IF([@Fee]=9,S!A4,0)", [1201, 0, 1]),
        ("=[@Typed]*2", [2400, 10, 14]),
        ("=IF([@Typed]>6,1,0)+LOOKUP([@Typed],{0,6},{10,20})", [21, 10, 21]),
        ('=IF([@Tier]="Gold",[@Fee]*2,1)', [18, 1, 16]),
        ('=IF([@Fee]="",3,[@Fee])+IF(ISBLANK([@Fee]),10,0)', [9, 13, 8]),
        ("=IFERROR(1/([@Loan amount]-250),7)", [-1 / 150, 7, 1 / 750]),
        ('=IF(LEFT([@Kind],1)&TRIM([@Tier])="VGold",1,0)', [1, 0, 1]),
        ('=SWITCH([@Kind],"Vehicle",1,2)+IFS([@Loan amount]<200,10,[@Loan amount]<500,20,TRUE,30)', [11, 22, 31]),
        ('=IF(AND([@Tier]="gold",[@Loan amount]>=1000),1,0)', [0, 0, 1]),
        ("=INDEX(Shares,MATCH([@Kind],Rates!A2:A4,0))", [0.45, 0.2, 0.45]),
        ("=ROUND([@Loan amount]*0.01005,2)", [1.01, 2.51, 10.05]),
    ],
)
def test_an_amount_by_case(sums, formula, values):
    assert sums.amount(formula, CASES) == pytest.approx(values, rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "code", "cell", "words"),
    [
        ("=1/([@Loan amount]-250)", "formula_error", "A3:E3", "#DIV/0!"),
        ("=VLOOKUP([@Kind],Rates!A2:B3,2,FALSE)", "formula_error", "A2:E2", 'Kind = "Vehicle"'),
        ("=[@Fee]*2", "blank_cell", "E3", "is blank"),
        ('=IFERROR(IF([@Tier]="basic",[@Fee],0),0)', "blank_cell", "E3", "is blank"),
        ("=IFERROR(FV(0.1,2,[@Fee]),0)", "blank_cell", "E3", "is blank"),
        ("=IF([@Fee]>5,1,2)", "blank_cell", "E3", "is blank"),
        ("=MIN([@Fee],5)", "blank_cell", "E3", "is blank"),
        ("=[@Tier]+1", "not_a_number", "B2", "Gold"),
        ("=IF([@Tier]>1,1,2)", "not_a_number", "B2", "Gold"),
    ],
)
def test_an_error_in_a_row_has_its_place(sums, formula, code, cell, words):
    finding = refusal(sums.amount, formula, CASES)
    assert (finding.code, finding.place.cell) == (code, cell)
    assert words in finding.message


def test_a_text_that_no_case_has_is_warned_of(sums):
    assert sums.findings('=IF([@Tier]="gold",1,2)+IF([@Tier]<>"",1,2)', CASES) == []
    for test in ('[@Tier]="Glod"', '"Glod"<>[@Tier]'):
        (finding,) = sums.findings(f"=IF({test},1,2)", CASES)
        assert (finding.code, finding.place) == ("never_matched", at("Cases!B2:B4"))
        assert '"Gold", "basic"' in finding.fix


def test_the_library_sees_each_distinct_row_once(sums, monkeypatch):
    sizes, results = [], Library._results
    sums.amount("=VLOOKUP([@Kind],Rates!A2:B4,2,0)", CASES)
    monkeypatch.setattr(Library, "_results", lambda *a: sizes.append(len(a[2][0])) or results(*a))
    cases, formula = Cases(Kind=["Vehicle", "Property"] * 500), "=Margin*VLOOKUP([@Kind],Rates!A2:B4,2,0)"
    assert sums.amount(formula, cases)[-2:] == pytest.approx([0.09, 0.04])
    assert sums.amount(formula, cases, {at("S!A2"): 1})[-2:] == pytest.approx([0.45, 0.2])
    assert sizes == [2]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sampled_from(
        ["VLOOKUP({},Rates!B2:B4,1)", "MATCH({},Shares,0)", "LOOKUP({},{{0,0.4,1}})", "XMATCH({},Shares,1)"]
    ),
    st.lists(
        st.sampled_from([-1.0, 0.0, 0.1, 0.15, 0.2, 0.4, 0.44, 0.45, 0.6, 0.75, 2.0, 3.0]), min_size=2, max_size=12
    ),
)
def test_a_lookup_by_band_gives_what_each_row_would(sums, lookup, keys):
    formula = f"=IFERROR({lookup},-9)"
    expected = [float(sums.amount(formula.format(key))) for key in keys]
    assert sums.amount(formula.format("[@x]"), Cases(x=keys)).tolist() == expected


@pytest.mark.parametrize("call", ["PV(0.1,3,-100)", "PV(0,3,5,7)", "PV(0.02,24,-9,50,1)", "PMT(0.01,36,8000,-5,1)"])
def test_annuities_agree_with_the_library(sums, call):
    assert sums.amount(f"={call}") == pytest.approx(Library().call(call, [], []))


def test_a_cell_that_is_slow_to_vary_is_named_and_is_no_driver(sums):
    cases, formula = Cases(x=np.arange(6000.0).tolist()), "=Margin*FV(S!A1,2,[@x])+LOOKUP([@x],{0,9})"
    assert sums.drivers(formula, cases) == (at("S!A2"),)
    assert [(each.code, each.place) for each in sums.findings(formula, cases)] == [("no_break_even", at("S!A1"))]


def test_a_formula_without_a_sheet_suits_a_book_of_one():
    assert calculator(book(Costs=[[4]])).amount("=A1*2") == 8


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("ab []#'@,:!\"$(){}\n€", min_size=1, max_size=8))
def test_any_heading_can_be_named(sums, heading):
    assert sums.references(f"={column_reference(heading)}*2").columns == (heading,)


_LEAVES = st.sampled_from(["[@x]", "[@y]", "0", "2", "0.5", "3"])
_FORMS = [
    *(f"({{}}{operator}{{}})" for operator in "+-*/"),
    *(f"IF({{}}{operator}{{}},{{}},1)" for operator in ("=", "<>", "<", ">=")),
    *("-{}", "({})%", "ABS({})", "INT({})", "SIGN({})", "SQRT({})", "LN({})", "({})^2", "MOD({},{})", "TRUNC({})"),
    *("MIN({},{})", "MAX({},{})", "SUM({},{})", "ROUND({},1)", "ROUNDUP({},0)", "IFERROR({},{})", "CHOOSE({},{},{})"),
]
_FORMULAS = st.recursive(
    _LEAVES, lambda part: st.builds(str.format, st.sampled_from(_FORMS), part, part, part), max_leaves=9
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(_FORMULAS)
def test_columns_and_single_values_agree_with_the_library(sums, formula):
    xs, ys = [1.0, -2.5, 0.0, 4.0], [2.0, 0.25, -8.0, 4.0]
    guarded = f"=IFERROR({formula},-99)"
    by_row = np.broadcast_to(np.array(sums.amount(guarded, Cases(x=xs, y=ys)), float), 4)
    for x, y, value in zip(xs, ys, by_row, strict=True):
        single = guarded.replace("[@x]", f"({x})").replace("[@y]", f"({y})")
        expected = Library().call(single[1:], [], [])
        assert not isinstance(expected, Error)
        assert (value, float(sums.amount(single))) == pytest.approx((float(expected),) * 2)
