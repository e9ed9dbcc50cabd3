from dataclasses import replace
from fractions import Fraction

import pytest
from formula_books import Cases, at, book, calculator, cases_of, column_of, down, refusal

from reportgen.formulas import workings
from reportgen.formulas.refresh import with_values
from reportgen.model.column import Kind
from reportgen.sources.sheet import ErrorValue


def addresses(places):
    return [place.address for place in places]


@pytest.mark.parametrize("by_excel", [False, True])
@pytest.mark.parametrize("saved", [0, "", 50])
def test_a_formula_is_calculated_whatever_was_saved(saved, by_excel):
    assert calculator(S=down(24, ("=A1*3", saved)), by_excel=by_excel).amount("=S!A2") == 72


def test_a_stale_value_is_told_also_after_a_refresh():
    sums = calculator(with_values(book(S=down(24, ("=A1*3", 50), ("=A1*2", 48), "=A1"))))
    (finding,) = sums.findings("=S!A2+S!A3+S!A4")
    assert (finding.code, finding.message) == (
        "stale_value",
        "S!A2 was saved as 50, and its formula gives 72, which is used.",
    )


@pytest.mark.parametrize("formula", ["=[1]Rates!A1*A1", "=RAND()*A1", '=GETPIVOTDATA("x",A1)', "=IFERROR(MINE(A1),1)"])
def test_what_cannot_be_calculated_keeps_its_saved_value(formula):
    sums = calculator(S=down(2, (formula, 30), ("=A2+A1+A4", 37), 5), by_excel=True)
    assert sums.amount("=S!A3") == 37
    assert [(each.code, each.severity, each.place) for each in sums.findings("=S!A3")] == [
        ("saved_value_used", "note", at("S!A2"))
    ]
    # A1 also feeds the saved value, which would not follow it.
    assert addresses(sums.drivers("=S!A3")) == ["S!A4"]
    assert refusal(sums.amount, "=S!A3", None, {at("S!A1"): 3}).place == at("S!A2")


@pytest.mark.parametrize(
    ("cells", "by_excel"),
    [
        ((2, "=MINE(A1)"), False),
        ((2, "=MINE(A1)"), True),
        ((("=1+1", 5), ("=MINE(A1)", 30)), True),
    ],
)
def test_a_saved_value_that_is_not_believable_is_refused(cells, by_excel):
    finding = refusal(calculator(S=down(*cells), by_excel=by_excel).amount, "=S!A2")
    assert (finding.code, finding.place) == ("unknown_function", at("S!A2"))


@pytest.mark.parametrize("above", ["=A2+1", "=MINE(A2)"])
def test_no_saved_value_is_used_above_a_stale_one(above):
    sums = calculator(S=down(("=1+1", 5), ("=MINE(A1)", 30), (above, 31)), by_excel=True)
    assert refusal(sums.amount, "=S!A3").place == at("S!A2")


def test_a_column_that_cannot_be_calculated_keeps_its_values_and_frees_no_driver():
    rows = [[row, (f"=MINE(A{row})*Rates!$A$1", 7)] for row in range(2, 50)]
    opened = book(Rates=down(0.5, 3), Cases=[["Amount", "Cost"], *rows], by_excel=True)
    sums, cases, formula = calculator(opened), cases_of(opened), "=[@Cost]+Rates!A1*Rates!A2"
    assert set(sums.amount(formula, cases)) == {8.5}
    assert addresses(sums.drivers(formula, cases)) == ["Rates!A2"]


def test_an_error_value_in_a_cell_is_named():
    opened = book(S=down(1), Cases=[["x"], [1], ["=1/0"]])
    opened = replace(
        opened, sheets=(opened.sheets[0].with_values([column_of([ErrorValue("#REF!")], at("S!A1"))]), opened.sheets[1])
    )
    assert refusal(calculator(opened).amount, "=S!A1*2").message.startswith("S!A1 holds the error #REF!")
    finding = refusal(calculator(opened).amount, "=[@x]*2", cases_of(with_values(opened)))
    assert (finding.code, finding.place) == ("error_cell", at("Cases!A3"))


def test_a_range_with_a_long_empty_stretch():
    sums = calculator(S=[[1], *[[]] * 200_000, [5, *[None] * 200, 2]])
    assert sums.amount("=AVERAGE(S!A:A)+MATCH(5,S!A:A,0)+COUNT(S!ZZ1:ZZ9)") == 200_005


def test_tables_by_name():
    sums = calculator(invoices(3, tables=[{"sheet": "Cases", "range": "A1:D4", "name": "Loans"}]))
    assert sums.amount("=SUM(Loans[Amount])+VLOOKUP(30,Loans,2,FALSE)") == Fraction("90.5")
    assert sums.references("=SUM(Loans[Amount])").cells == (at("Cases!A2:A4"),)
    assert {refusal(sums.amount, each).code for each in ("=SUM(Loans[Sum])", "=SUM(Debts[Amount])")} == {"unknown_name"}


def test_cases_that_skip_rows_follow_their_own_formulas():
    class EveryOther(Cases):
        def column(self, name):
            return replace(super().column(name), place=at("Cases!C2:C4"))

        def row_place(self, index):
            return super().row_place(2 * index)

    changed = calculator(invoices(3)).amount("=[@Premium]", EveryOther(Premium=[0.7, 1.4]), {at("Rates!A1"): 1})
    assert changed.tolist() == [20, 40]


def test_excel_outranks_the_library_only_where_nothing_is_stale():
    cells = down(2, ("=FACT(A1)", 9))
    trusting = calculator(S=cells, by_excel=True)
    assert trusting.amount("=S!A2") == 9
    assert [each.severity for each in trusting.findings("=S!A2")] == ["warning"]
    assert calculator(S=cells).amount("=S!A2") == 2
    assert calculator(S=down(("=1+2", 2), ("=FACT(A1)", 2)), by_excel=True).amount("=S!A2") == 6


def test_an_error_is_placed_where_it_arose():
    finding = refusal(calculator(S=down(0, "=5/A1", "=FV(0.1,A2,1)+1")).amount, "=S!A3")
    assert (finding.code, finding.place) == ("error_cell", at("S!A2"))
    assert "=5/A1" in finding.message


@pytest.mark.parametrize("length", [2, 300])
def test_a_cycle_is_refused(length):
    cells = down(f"=A{length}", *(f"=A{row}+1" for row in range(1, length)))
    assert refusal(calculator(S=cells).amount, "=S!A1").code == "circular_formula"


def test_a_total_inside_its_own_range_is_a_cycle():
    assert (
        refusal(calculator(S=down(1, 2, "=SUMPRODUCT(A1:A3)")).amount, "=SUMPRODUCT(S!A1:A3)").code
        == "circular_formula"
    )


def test_a_name_that_names_itself_is_refused():
    assert refusal(calculator(names={"Loop": "=Loop+1"}, S=[[1]]).amount, "=Loop").code == "formula_too_large"


def test_a_name_may_be_relative_or_a_whole_column():
    names = {"Beside": "=S!$A1", "Amounts": "=S!$A$1:$A$3"}
    assert calculator(names=names, S=[[1], [2, "=Beside*10+Amounts"], [3]]).amount("=S!B2") == 22


def test_the_deepest_formulas_can_rest_on_each_other():
    nested = "=" + "N(" * 62 + "A{0}" + ")" * 62
    cells = down(1, *(form.format(row) for row, form in enumerate([nested, *["=AVERAGE(A{0}:B{0})"] * 11] * 4, 1)))
    assert calculator(S=cells).amount(nested.format(49)) == 1


def test_a_running_column_that_excel_saved_is_not_redone():
    sums = calculator(S=down(7, *((f"=A{row}+1", row + 7) for row in range(1, 2500))), by_excel=True)
    assert sums.amount("=MAX(S!A:A)") == 2506
    assert [each.code for each in sums.findings("=MAX(S!A:A)")] == ["saved_value_used"]


def test_a_long_chain_is_followed():
    sums = calculator(S=down(7, *(f"=A{row}+1" for row in range(1, 3000))))
    assert sums.amount("=S!A3000") == 3006
    assert sums.amount("=S!A3000", None, {at("S!A1"): 0.5}) == Fraction("2999.5")
    assert sums.amount("=SUM(S!A:A)") == sum(range(7, 3007))
    assert addresses(sums.drivers("=S!A3000")) == ["S!A1"]


def test_too_many_single_cells_are_refused(monkeypatch):
    sums = calculator(S=down(7, *(f"=A{row}+1" for row in range(1, 200))))
    monkeypatch.setattr(sums._workings, "_most_cells", 100)
    assert refusal(sums.amount, "=S!A200").code == "formula_too_large"


def test_a_subtotal_over_subtotals_is_not_counted_twice():
    sums = calculator(S=down(1, 2, "=SUBTOTAL(9,A1:A2)", 4, "=SUBTOTAL(9,A1:A4)"))
    assert sums.amount("=S!A3") == 3
    assert refusal(sums.amount, "=S!A5").place == at("S!A5")


def test_drivers_are_the_typed_amounts_that_count():
    cells = down(6, 0.3, 22, 0.04, 140, "=A3/A4", 2, 55, 0, "=ROUND(Call_cost+(1-A2)*A6,A9)+CHOOSE(A7,A5,A8)")
    sums = calculator(names={"Call_cost": "=S!$A$1"}, S=cells)
    assert addresses(sums.drivers("=S!A10")) == ["S!A1", "S!A2", "S!A3", "S!A4", "S!A8"]
    assert sums.amount("=S!A10", None, {at("S!A4"): 0.08, at("S!A1"): 6.5}) == 254
    assert sums.amount("=S!A10") == 446
    assert refusal(sums.amount, "=S!A10", None, {at("S!A4"): 0}).place == at("S!A6")


def test_drivers_of_a_lookup_are_the_entries_in_use():
    sums = calculator(S=[[0, 0.1, 5], [100, 0.2, 6], [900, "=D3/2", 7, 0.6], [5000, 0.4, 8]])
    cases, formula = Cases(x=[50.0, 950.0]), "=VLOOKUP([@x],S!A1:C4,2)"
    assert addresses(sums.drivers(formula, cases)) == ["S!B1", "S!D3"]
    assert sums.amount(formula, cases, {at("S!B1"): 0.15, at("S!D3"): 1}).tolist() == [0.15, 0.5]
    assert sums.amount(formula, cases).tolist() == [0.1, 0.3]


def test_a_long_range_holds_no_drivers():
    sums = calculator(S=down(*range(100)), T=[[3]])
    assert addresses(sums.drivers("=AVERAGE(S!A1:A100)*T!A1+SUM(S!A1:A100)")) == ["T!A1"]


def invoices(count, third="=A{0}*Rates!$A$1", **parts):
    rows = [
        [10.0 * row, 0.5, third.format(row), f"=C{row}+Rates!$A$2*SUM(A{row}:B{row})"] for row in range(2, count + 2)
    ]
    return book(Rates=down(0.035, 0.1, 50000), Cases=[["Amount", "LGD", "Premium", "Insured"], *rows], **parts)


@pytest.mark.parametrize("count", [3, 100])
def test_drivers_reach_through_a_column_of_formulas(count):
    opened = with_values(invoices(count))
    sums, cases = calculator(opened), cases_of(opened)
    assert addresses(sums.drivers("=[@Insured]", cases)) == ["Rates!A1", "Rates!A2"]
    assert sums.amount("=[@Insured]", cases)[:2] == pytest.approx([2.75, 4.1])
    assert sums.amount("=[@Insured]", cases, {at("Rates!A1"): 0.1})[:2] == pytest.approx([4.05, 6.05])
    assert sums.gaps("=[@Insured]", cases) == ()


@pytest.mark.parametrize(
    ("formula", "gaps"),
    [
        ("=A1*A2+A4", ["S!A1"]),
        ("=A3*2+A1", ["S!A3", "S!A1"]),
        ("=A1", ["S!A1"]),
        ("=IFERROR(A3*2,0)", ["S!A3"]),
        ("=FV(A1,3,A2)", ["S!A1"]),
        ("=PRODUCT(A1,A2)", ["S!A1"]),
        ("=SUM(A1:A4)", ["S!A3"]),
        ("=SUM(A1:A2,B1:B3)", []),
        ("=IF(A2>1,A4,A1*A3)", []),
        ('=IF(A1="",A2,A1)+IF(ISNUMBER(A3),A3,0)', []),
        ('=VLOOKUP("a",B1:C3,2,FALSE)', []),
        ('=VLOOKUP("c",B1:C3,2,FALSE)', ["S!A1"]),
    ],
)
def test_gaps(formula, gaps):
    sums = calculator(S=[[None, "a", 1], [2, "b", None], ["tbc", "c", "=A1*2"], [4], [formula]])
    assert addresses(sums.gaps("=S!A5")) == gaps
    assert addresses(sums.gaps("=S!A5*[@x]", Cases(x=[2.0]))) == gaps


def test_a_blank_under_a_column_of_formulas_is_a_gap():
    rows = [[None if row == 7 else 5, f"=A{row}*2"] for row in range(2, 60)]
    opened = with_values(book(Cases=[["Amount", "Cost"], *rows]))
    assert addresses(calculator(opened).gaps("=[@Cost]", cases_of(opened))) == ["Cases!A7"]


@pytest.mark.parametrize(
    ("formula", "last"),
    [
        ("=1/(1+EXP(-A{0}/1010))", 0.7310585786300049),
        ('=IF(A{0}>500,"High","Low")', "High"),
        ("=A{0}>500", True),
        ("=AND(A{0},F{0})", True),
        ("=F{0}", 0),
        ("=SUM(OFFSET(A{0},0,0,1,2))", 1010.5),
        ("=SUM(OFFSET($A$1,A{0}/10-1,0))", 1010),
        ("=AVERAGE(A{0}:B{0})", 505.25),
        ("=SUM(A$2:A{0})", 51500),
        ("=A{0}/MAX(A:A)+ROW()", 102),
        ("=LOOKUP(A{0},Rates!$A$1:$A$3)", 0.1),
        ("=OFFSET(A{0},0,1)", 0.5),
        ("=A:A*$B$2:$B$101+Rates!$A$1:$F$1", 505),
        ("=SUMIF(B:B,0.5,$A$1)", 51500),
        ("=1/(A{0}-1010)", "#DIV/0!"),
        ("=Loans[[#This Row],[Amount]]*[@LGD]/ROWS(Loans[LGD])", 5.05),
    ],
)
def test_a_column_of_formulas_is_filled_in(formula, last):
    opened = invoices(100, formula, tables=[{"sheet": "Cases", "range": "A1:D101", "name": "Loans"}])
    assert with_values(opened).sheet("Cases").value_at((100, 2)) == pytest.approx(last)


def test_a_filled_column_is_one_calculation(monkeypatch):
    places, result = [], workings.Workings._result
    monkeypatch.setattr(workings.Workings, "_result", lambda *a: places.append(a[1].address) or result(*a))
    with_values(invoices(500))
    assert places == ["Cases!C2:C501", "Cases!D2:D501"]


def test_errors_in_a_column_of_formulas_stay_in_their_rows():
    opened = with_values(book(Cases=[["x", "y"], *([row - 7, f"=1/A{row}"] for row in range(2, 50))]))
    assert [opened.sheet("Cases").value_at((row, 1)) for row in (5, 6, 7)] == [-1, "#DIV/0!", 1]
    assert calculator(opened).amount("=COUNT(Cases!B:B)") == 47
    assert refusal(calculator(opened).amount, "=SUM(Cases!B:B)").place == at("Cases!B7")


def test_a_formula_that_gives_an_array_is_refused():
    finding = refusal(calculator(S=down(*["=SEQUENCE(2)"] * 40)).amount, "=SUM(S!A1:A40)")
    assert (finding.code, finding.place) == ("several_values", at("S!A1"))


def test_a_running_column_follows_a_stale_start():
    cells = down(("=3+4", 6), *((f"=A{row}+1", row + 6) for row in range(1, 2100)))
    assert calculator(S=cells, by_excel=True).amount("=MAX(S!A2:A2100)") == 2106


def test_a_sweep_is_left_as_it_was_saved():
    sweep = [[row / 1000, f'=COUNTIFS(Cases!$A$1:$A$2000,">="&A{row})'] for row in range(1, 1001)]
    opened = with_values(book(Sweep=sweep, Cases=down(*[0.5] * 2000), Costs=down(4, "=A1*2", "=COUNT(Cases!A:A)")))
    assert (opened.sheet("Sweep").kinds[:, 1] == Kind.UNSAVED).all()
    assert [opened.sheet("Costs").value_at((row, 0)) for row in (1, 2)] == [8, 2000]


def test_a_calculated_workbook_is_left_alone():
    opened = book(S=down(2, ("=A1*2", 4)), by_excel=True)
    assert with_values(opened) is opened


def test_a_placeholder_that_lost_its_flag_is_filled_in():
    assert with_values(book(S=down(2, "=A1*2"), by_excel=True)).sheet("S").value_at((1, 0)) == 4
