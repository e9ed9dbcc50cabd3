"""The library's `analyse`, which reads as the command does."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from batch.support import analysis, month_of_cases, put, put_costs, put_csv, put_outcomes, report
from workbooks import settings

from reportgen import Refused, analyse

ROWS = month_of_cases(1, with_outcomes=True)
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


@pytest.mark.parametrize("kind", [lambda frame: frame, lambda frame: pl.DataFrame(frame.to_dict("list"))])
def test_data_frames_give_what_their_files_give(inbox, out, tmp_path, kind):
    files = {"costs_file": put_costs(inbox / "finance.xlsx"), "outcomes_file": put_outcomes(inbox / "late.csv", 1)}
    report(
        put_csv(inbox / "cases.csv", month_of_cases(1)), out, overrides={key: str(path) for key, path in files.items()}
    )
    outcomes = kind(FRAME[["Case ID", "Outcome"]][::-1].reset_index(drop=True))
    results = analyse(kind(FRAME[["Case ID", "Probability"]]), costs_file=files["costs_file"], outcomes_file=outcomes)
    written = results.write(tmp_path / "memo")
    assert [path.name for path in written] == [
        "report.docx",
        "report.html",
        "report.pdf",
        "results.json",
        "results.xlsx",
    ]
    assert analysis(tmp_path / "memo") == analysis(out / "cases")
    assert results.lead.decisions.realised == analyse(inbox / "cases.csv", **files).lead.decisions.realised is not None


def test_decisions_have_the_index_of_their_data_frame():
    frame = FRAME.set_axis(range(500, 440, -1))
    decisions = analyse(frame, fp_cost=np.int64(40), fn_cost=Fraction(160), capacity=None).decisions()
    assert decisions["probability"].equals(frame["Probability"].rename("probability"))
    assert list(decisions["decision"] == "Act") == list(frame["Probability"] >= 0.2)


def test_keywords_outrank_the_workbook_and_the_plan_reads_it_again(inbox):
    path = put(inbox / "a.xlsx", cases=ROWS, Settings=settings(Capacity=20))
    results = analyse(path, capacity=5)
    assert results.lead.decisions.per_action == analyse(path, **results.plan).lead.decisions.per_action == (5, 55)


def test_only_what_is_asked_for_is_written(tmp_path):
    results = analyse(FRAME, actions={"Call": (10, 10), "Wait": (50, 0)})
    assert results.write(tmp_path, "docx") == list(tmp_path.iterdir()) == [tmp_path / "report.docx"]
    with pytest.raises(ValueError, match="docx"):
        results.write(tmp_path, ["pptx"])


def test_bad_input_names_its_fault():
    with pytest.raises(Refused, match="cost"):
        analyse(FRAME)
    with pytest.raises(Refused, match="Did you mean"):
        analyse(FRAME, fp_cost=1, fn_cost=4, capacty=3)
    with pytest.raises(TypeError, match="a path or a DataFrame"):
        analyse([0.1, 0.2])


def test_the_library_loads_nothing_that_only_unattended_runs_need(inbox):
    script = "import sys, reportgen; reportgen.analyse(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, put(inbox / "a.xlsx")], capture_output=True, text=True
    ).stdout
    assert "reportgen.reading" in loaded.split()
    assert not {"pebble", "filelock", "reportgen.batch.store", "reportgen.batch.executor"} & set(loaded.split())
