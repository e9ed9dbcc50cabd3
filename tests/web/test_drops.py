"""Which roles are offered for dropped files."""

from pathlib import Path

from reportgen.batch import Entry
from reportgen.batch.manifest import Remark
from reportgen.web.drops import Shelf

CASES, COSTS, OUTCOMES = (frozenset({each}) for each in ("cases", "costs", "outcomes"))


def entry(workbook, period=None, status="ok", remarks=(), **more):
    return Entry(workbook, period, f"{period}/{workbook}", status, "", remarks, "", **more)


def sort(holdings, entries=(), period=None, on=None):
    return Shelf(Path("nowhere"), entries, period, on).sort({Path(name): holds for name, holds in holdings.items()})


def likely(drop):
    return [[role.words for role in file.roles if role.is_likely] for file in drop.files]


def test_whole_workbooks_need_no_sorting():
    assert sort({"north.xlsx": CASES | COSTS, "south.xlsx": CASES | COSTS, "rule.xlsx": COSTS}).is_clear


def test_cases_are_never_paired_with_costs_unasked():
    drop = sort({"north.csv": CASES, "south.csv": CASES, "finance.xlsx": COSTS})
    assert not drop.is_clear
    assert likely(drop)[2] == ["The costs for north.csv and south.csv"]


def test_a_whole_workbook_may_lend_its_costs_but_is_likelier_to_stand_alone():
    drop = sort({"new.csv": CASES, "old.xlsx": CASES | COSTS})
    assert [role.kind for role in drop.files[1].roles] == ["report", "costs_file", "none"]
    assert likely(drop)[1] == ["Make a report on it"]


def test_undated_outcomes_presume_no_month_where_there_are_several():
    months = [entry("cases.xlsx", "2027-02"), entry("cases.xlsx", "2027-01")]
    assert likely(sort({"known.csv": OUTCOMES}, months)) == [[]]
    assert likely(sort({"known.csv": OUTCOMES}, months, "2027-01")) == [["The outcomes for cases.xlsx (2027-01)"]]


def test_last_months_outcomes_beside_this_months_cases_go_to_last_month():
    drop = sort({"cases_2027-02.csv": CASES, "known_2027-01.csv": OUTCOMES}, [entry("cases_2027-01.csv", "2027-01")])
    assert likely(drop)[1] == ["The outcomes for cases_2027-01.csv (2027-01)"]
    assert drop.files[0].roles[0].period == "2027-02"


def test_costs_alone_are_offered_to_the_reports_that_lack_them_or_used_that_file():
    lacking = entry("a.csv", status="refused", remarks=(Remark("no_costs", "error", ""),))
    using = entry("b.csv", inputs={"costs_file": "finance.xlsx"})
    (file,) = sort({"finance.xlsx": COSTS}, [lacking, using, entry("c.xlsx")]).files
    assert [role.folder for role in file.roles if role.kind == "costs_file"] == [lacking.folder, using.folder]
    assert sort({"finance.xlsx": COSTS}, [lacking], on=lacking).is_clear
    assert sort({"whole.xlsx": CASES | COSTS}, [lacking]).is_clear
