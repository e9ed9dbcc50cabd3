import pytest
from formula_books import at

from reportgen.formulas.syntax import LAST_COLUMN, LAST_ROW, cells_in, with_cells_moved
from reportgen.model.place import Place


def test_cells_in_a_formula():
    formula = "=SUM($B2:c$3,'Bob''s costs'!A1)*LOG10(B2)+COUNTIF(Cases!C:D,\"A1\")+SUM(2:3)+1E5"
    assert cells_in(formula, "S") == (
        at("S!B2:C3"),
        Place("Bob's costs", 0, 0, 0, 0),
        at("S!B2"),
        Place("Cases", 0, 2, LAST_ROW, 3),
        Place("S", 1, 0, 2, LAST_COLUMN),
    )


@pytest.mark.parametrize(
    "formula", ["=[@[Q1 A2]]+[@B2]+T1[C3]", "=Rate_A1+A1_rate+ZZZZ1+S!Name", "=[1]S!A1+'[a.xlsx]My S'!$B$2:C3"]
)
def test_what_only_looks_like_a_cell(formula):
    assert cells_in(formula, "S") == ()


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ('=-costs!$B$2*Costs!B20&"Costs!B2"', '=-Costs!$B$4*Costs!B20&"Costs!B2"'),
        ("=SUM(Costs!B2:B3)+B2", "=SUM(Costs!B4:B6)+B2"),
        ("=SUM(Costs!B1:B3)", "=SUM(Costs!B1:B6)"),
        ("=Costs!C1+SUM(Costs!D:D)", "='New costs'!A1+SUM(Costs!E:E)"),
    ],
)
def test_moving_cells(formula, moved):
    moves = {at("Costs!B2"): at("Costs!B4"), at("Costs!B3"): at("Costs!B6"), at("Costs!C1"): at("New costs!A1")}
    moves[Place("Costs", 0, 3, LAST_ROW, 3)] = Place("Costs", 0, 4, LAST_ROW, 4)
    assert with_cells_moved(formula, moves) == moved
