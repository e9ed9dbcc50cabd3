import pytest
from formula_books import Cases, at, book, calculator, cases_of

from reportgen.formulas.refresh import with_values
from reportgen.formulas.syntax import rewritten

CASES = Cases(Kind=["b", "a"], x=[1.0, 7.0])
ROWS = [
    [6, "a", 0.2, 0, "Item"],
    [0.04, "b", 0.5, 5, "=A1"],
    ["=A1/A2", None, None, None, "=2*4"],
    ["$1,200", 2],
]


@pytest.mark.parametrize(
    ("formula", "inlined"),
    [
        ("=-S!A3*Call+S!A4", "=(((-(S!A1/S!A2))*S!A1)+1200)"),
        ("=SUM(S!E1:E4)", "=SUM(S!A1,8)"),
        ("=CHOOSE(S!B4,S!A1,S!A2)*[@x]", "=(CHOOSE(2,6,S!A2)*[@[x]])"),
        ("=VLOOKUP([@Kind],S!B1:C2,2,FALSE)", '=CHOOSE(MATCH([@[Kind]],{"a";"b"},IF(FALSE,1,0)),S!C1,S!C2)'),
        ("=LOOKUP([@x],S!D1:D2,S!C1:C2)", "=CHOOSE(MATCH([@[x]],{0;5},1),S!C1,S!C2)"),
        ("=INDEX(S!C1:C2,MATCH([@x],{0,5}))", "=CHOOSE(MATCH([@[x]],{0,5}),S!C1,S!C2)"),
        ("=SUMPRODUCT(S!A1:A2,S!C1:C2)", "=((S!A1*S!C1)+(S!A2*S!C2))"),
        ("=MEDIAN(S!A3:A4)", None),
        ("=S!A1*MAX(S!A1,[@x])*IF(S!A4>0,1,2)", "=((S!A1*MAX(S!A1,[@[x]]))*1)"),
        ("=MEDIAN(S!A1:A3)", None),
        ("=LET(y,S!A1,y*2)", None),
        ('=IF(S!B3=IF(S!A1>0,"","x"),S!A1,S!A2)', None),
    ],
)
def test_a_formula_is_inlined_down_to_its_drivers(formula, inlined):
    sums = calculator(names={"Call": "=S!$A$1"}, S=ROWS)
    assert sums.inlined(formula, sums.drivers(formula, CASES), CASES) == inlined


def test_a_column_of_formulas_is_inlined():
    rows = [[row, 2, f"=SUM(A{row}:B{row})*Rates!$A$1", f"=C{row}+A{row}"] for row in range(2, 50)]
    opened = with_values(book(Rates=[[0.1]], Cases=[["Amount", "Fee", "Premium", "Cost"], *rows]))
    inlined = calculator(opened).inlined("=[@Cost]", [at("Rates!A1")], cases_of(opened))
    assert inlined == "=((SUM([@[Amount]],[@[Fee]])*Rates!A1)+[@[Amount]])"


def test_an_inlined_formula_is_rewritten_onto_other_cells():
    formula = """=IF([@[No. '#]]="S!A1",'My rates'!B2,2)"""
    moved = rewritten(formula, {at("My rates!B2"): "Drivers!$C$4"}.get, {"No. #": "D7"}.get)
    assert moved == '=IF(D7="S!A1",Drivers!$C$4,2)'
