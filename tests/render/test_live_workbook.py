"""The formulas of results.xlsx, recalculated from nothing in LibreOffice, against the engine."""

import io

import openpyxl
import pytest
from rendered import built, needs_libreoffice, sheet_rows, summary, through_libreoffice
from workbooks import CASES, costs, counts, settings, workbook

from reportgen.model.what_if import Changes
from reportgen.render.workbook import decisions_sheet

TIES = [0.18, 0.35, 0.11, 0.22, 9 / 28, 0.321428571428571, 0.3214, 0.3043478260869565, 0.1799999999, 0, 1]
MATRICES = [(0, 90, 410, 0), (0, 350, 650, 0), (0, 1.1, 8.9, 0), (0, 2.2, 7.8, 0), (20, 90, 210, 0), (40, 150, 360, 10)]
MATRICES += [(880, -120, 0, 0), (50, 30, 20, 0), (15, 15, 400, 25)]


def with_drivers(share_lost):
    return workbook(
        Inputs=[["Share lost", share_lost], ["Hourly rate", 30], ["Hours", 0.5]],
        Cases=[
            ["Case ID", "Probability", "Outcome", "Amount", "Kind"],
            *([f"C{k}", k / 20, k % 2, 15 * k, ["A&B", "<C>"][k % 2]] for k in range(20)),
        ],
        Settings=settings(
            TP_cost="=Inputs!B2*Inputs!B3",
            FP_cost="=Inputs!B2*Inputs!B3",
            FN_cost='=[@Amount]*Inputs!B1*IF([@Kind]<>"A&B",1,0.5)+_xlfn.CEILING.MATH(Inputs!B3)',
            TN_cost=0,
            Current_cut_off=0.5,
        ),
    )


INPUTS = {
    "drivers": with_drivers(0.6),
    "by scenario": workbook(
        Costs=[["Scenario", "FP cost"], ["Calm", 40], ["Storm", 0]],
        Cases=[
            ["Case ID", "Scenario", "Probability", "Outcome", "FN cost"],
            *([f"C{k}", ["Calm", "Storm"][k % 3 == 0], k / 10, k % 2, 100 + k] for k in range(10)),
        ],
    ),
    "limited": workbook(Costs=costs(), Cases=CASES, Settings=settings(Capacity=5)),
    "bands": workbook(
        Costs=costs(),
        Cases=[["Grade", "PD", "Loans", "Defaults"], ["A", 0.02, 500, 9], ["B", 0.2, 300, 63], ["C", 0.3, 150, 41]],
        Settings=settings(Probability_column="PD", Count_column="Loans", Events_column="Defaults"),
    ),
    "score": workbook(
        Costs=costs(),
        Cases=[["Case ID", "Points", "Outcome"], *([f"C{k}", 500 + k, int(k % 7 < k / 9)] for k in range(60))],
        Settings=settings(Probability_column="Points", Probability_scale="score"),
    ),
    "actions by case": workbook(
        Settings=settings(Actions='{Approve = ["=[@Amount]", 0], Review = [8, 8], Decline = [0, 20]}'),
        Cases=[["Case ID", "Probability", "Amount"], *([f"C{k}", k / 20, 200 - 9 * k] for k in range(20))],
    ),
    "ties": workbook(
        Costs=[
            ["Scenario", "TP cost", "FP cost", "FN cost", "TN cost"],
            *([f"S{k}", *each] for k, each in enumerate(MATRICES)),
        ],
        Cases=[
            ["Case ID", "Probability", "Outcome"],
            *([f"C{k}", p, ["Yes", "No", None][k % 3]] for k, p in enumerate(TIES)),
        ],
    ),
    "edges": workbook(
        Costs=[
            ["Action", "Cost if event", "Cost if no event"],
            ["=Reject*", 0, 0],
            ["Check <it>", 0.24, -0.45],
            ["Approve", 0.4, -0.5],
        ],
        Cases=[
            ["Case ID", "Probability (%)"],
            *([f"C{k}", 100 * p] for k, p in enumerate([0, 5 / 21, 0.5, 15 / 23, 1])),
        ],
    ),
    "edges by segment": workbook(
        Costs=[
            ["Segment", "Action", "Cost if event", "Cost if no event"],
            *(["A", *row] for row in (["Reject", 0, 0], ["Review", 24, -45], ["Approve", 40, -50])),
            *(["B", *row] for row in (["Reject", 40, -50], ["Review", 24, -45], ["Approve", 0, 0])),
        ],
        Cases=[
            ["Case ID", "Segment", "Probability"],
            *([f"{name}{k}", name, p] for name in "AB" for k, p in enumerate([5 / 21, 15 / 23, 1])),
        ],
    ),
    "population": workbook(Costs=costs(), Counts=counts(), Settings=settings(Population_base_rate=0.1)),
    **{
        name: name
        for name in ("german_credit", "voucher", "segments", "costs_by_case", "base_rates", "worked_examples")
    },
}
CHANGED = ("ties", "german_credit", "voucher", "segments", "costs_by_case")


def without_saved_values(data, new_cost=None, new_driver=None):
    book = openpyxl.load_workbook(io.BytesIO(data))
    if new_cost is not None:
        book["Costs"]["E5"] = new_cost
    for label, value, *_ in book["Drivers"] if new_driver else ():
        if label.value == "Share lost":
            value.value = new_driver
    book.save(stripped := io.BytesIO())
    return stripped.getvalue()


@pytest.fixture(scope="module")
def reported():
    return {name: built(data, ["xlsx"]).files["results.xlsx"] for name, data in INPUTS.items()}


@pytest.fixture(scope="module")
def recalculated(reported, tmp_path_factory):
    stripped = {name: without_saved_values(data) for name, data in reported.items()}
    assert summary(stripped["german_credit"])["Expected cost"] is None
    stripped |= {f"{name} changed": without_saved_values(reported[name], 3) for name in (*CHANGED, "limited")}
    stripped["driver changed"] = without_saved_values(reported["drivers"], new_driver=0.2)
    return through_libreoffice(stripped, tmp_path_factory.mktemp("recalculated"))


def near(cells):
    return [cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-9, abs=1e-9) for cell in cells]


def live_figures(data, with_reasons=True):
    rows = sheet_rows(data, "Summary")[4:]
    labels = [row[0] for row in rows]
    rows = rows[: labels.index("As reported (values)")] if "As reported (values)" in labels else rows
    names = openpyxl.load_workbook(io.BytesIO(data), read_only=True).sheetnames
    rows += sheet_rows(data, "Rules")
    if "Decisions" in names:
        columns = zip(*sheet_rows(data, "Decisions"), strict=True)
        rows += [column for column in columns if with_reasons or not str(column[0]).endswith("Reason")]
    return [cell for row in rows for cell in row if cell not in (None, "")]


@needs_libreoffice
@pytest.mark.parametrize("name", INPUTS)
def test_formulas_give_the_engines_figures(name, reported, recalculated):
    assert live_figures(recalculated[name]) == near(live_figures(reported[name]))
    assert not (sheet_rows(recalculated[name], "Summary")[2][0] or "").strip()


@needs_libreoffice
@pytest.mark.parametrize("name", CHANGED)
def test_a_changed_cost_flows_through(name, reported, recalculated):
    typed = "-3" if name == "voucher" else "3"
    engine = built(INPUTS[name], ["xlsx"], changes=Changes({"0.0.1": typed})).files["results.xlsx"]
    assert live_figures(engine) != live_figures(reported[name])
    assert live_figures(recalculated[f"{name} changed"], False) == near(live_figures(engine, False))
    assert "A cost has been changed" in sheet_rows(recalculated[f"{name} changed"], "Summary")[2][0]


@needs_libreoffice
def test_no_old_reason_stands_beside_a_new_decision(recalculated):
    heading, *rows = sheet_rows(recalculated["german_credit changed"], "Decisions")
    assert {row[heading.index("Reason")] for row in rows} == {"costs least at the changed costs"}


@needs_libreoffice
def test_a_changed_driver_flows_through_the_stated_formulas(reported, recalculated):
    engine = built(with_drivers(0.2), ["xlsx"]).files["results.xlsx"]
    assert summary(engine)["Cases: Act"] != summary(reported["drivers"])["Cases: Act"]
    assert live_figures(recalculated["driver changed"], False) == near(live_figures(engine, False))
    assert "still shows the figures from before" in sheet_rows(recalculated["driver changed"], "Against today")[2][0]


@needs_libreoffice
def test_a_new_threshold_never_stands_beside_old_decisions_in_silence(reported, recalculated):
    before, after = reported["limited"], recalculated["limited changed"]
    assert sheet_rows(after, "Rules")[4][4] != sheet_rows(before, "Rules")[4][4]
    assert summary(after)["Threshold"] == summary(before)["Threshold"]
    for name in ("Costs", "Rules"):
        assert not sheet_rows(before, name)[2][0].strip()
        assert "still those from before the change" in sheet_rows(after, name)[2][0]
    assert "OLD, from before the change: Decision" in sheet_rows(after, "Decisions")[0]
    assert sheet_rows(after, "Work list")[0][0].startswith("OLD")


def test_past_the_row_limit_cells_hold_values_and_the_sheet_says_so(monkeypatch):
    monkeypatch.setattr(decisions_sheet, "LIVE_ROWS", 2)
    data = built(workbook(Costs=costs(), Cases=CASES), ["xlsx"]).files["results.xlsx"]
    heading, *rows = openpyxl.load_workbook(io.BytesIO(data))["Decisions"].values
    assert "values, not formulas, because there are more than 2 rows" in heading[-1]
    assert [row[heading.index("Expected cost")] for row in rows] == [16, 30, 16]
    assert summary(data)["Follows the Costs sheet"].startswith("Totals are values")


def test_a_capacity_gives_a_ranked_work_list():
    data = built("capacity", ["xlsx"]).files["results.xlsx"]
    _, *work = sheet_rows(data, "Work list")
    assert [row[0] for row in work] == list(range(1, 101))
    assert [row[-1] for row in work] == sorted((row[-1] for row in work), reverse=True)
    assert "no formula ranks cases" in sheet_rows(data, "Decisions")[0][-1]


def test_the_summary_has_a_native_chart_and_the_decisions_have_filters(reported):
    book = openpyxl.load_workbook(io.BytesIO(reported["german_credit"]))
    assert len(book["Summary"]._charts) == 1
    assert (book["Decisions"].freeze_panes, book["Decisions"].auto_filter.ref) == ("B2", "A1:M1001")
