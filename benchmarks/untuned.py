"""Inputs and commands that the main benchmark does not cover, each beside the plain job on the same cases.

python benchmarks/untuned.py [--cases N] [NAME ...]
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from against_peers import WORK, plain_input, run_reportgen
from measure import Measure, measure, side_by_side

Rows = list[list[Any]]
Sheets = dict[str, Rows]
COSTS: Rows = [["Outcome", "Cost"], ["TP", 40], ["FP", 150], ["FN", 360], ["TN", 10]]
REGIONS = ["North", "South", "East", "West", "Île-de-France", "Online"]
MATRIX = ["TP cost", "FP cost", "FN cost", "TN cost"]
XLS_ROWS = 65_000


def cases(count: int) -> Rows:
    chance = np.random.default_rng(11)
    p, amount = chance.beta(1.2, 4, count).round(6).tolist(), chance.lognormal(6, 1, count).round(2).tolist()
    outcome = (chance.random(count) < p).astype(int).tolist()
    rows: Rows = [[f"C{k:07}", REGIONS[k % 6], 46000 + k % 365, amount[k], p[k], outcome[k]] for k in range(count)]
    return [["Case ID", "Region", "Opened", "Amount", "Probability", "Outcome"], *rows]


def changed(rows: Rows, column: int, change: Callable[[Any], object]) -> Rows:
    return [rows[0], *([*row[:column], change(row[column]), *row[column + 1 :]] for row in rows[1:])]


def settings(*pairs: Sequence[object]) -> Rows:
    return [["Setting", "Value"], *map(list, pairs)]


def untidy(rows: Rows) -> Sheets:
    spaced = [line for k, row in enumerate(rows) for line in ([[None, *row], []] if k % 50 == 49 else [[None, *row]])]
    return {
        "Pack": [["Quarterly pack"], [], *COSTS, [], [], *spaced, [None, "Total", None, None, 1e6], [], ["Notes: none"]]
    }


def by_case(rows: Rows) -> Sheets:
    return {"Costs": COSTS[:3] + COSTS[4:], "Cases": [[*rows[0][:3], "FN cost", *rows[0][4:]], *rows[1:]]}


def sweep(rows: Rows) -> Sheets:
    """The analyst's own counts at 10,000 cut-offs, beside as many cases."""
    tests = [(test, outcome) for test in (">=", "<") for outcome in (1, 0)]
    lines = (
        [
            k / 10_000,
            *((f'=COUNTIFS(Cases!E:E,"{test}"&A{k + 2},Cases!F:F,{outcome})', k + 1) for test, outcome in tests),
        ]
        for k in range(10_000)
    )
    return {"Cases": rows[:10_001], "Sweep": [["Cut-off", "TP", "FP", "FN", "TN"], *lines]}


def many_segments(rows: Rows) -> Sheets:
    names = [f"Postcode {k}" for k in range(2000)]
    return {
        "Costs": [["Region", *MATRIX], *([name, 40, 150 + k % 90, 360, 10] for k, name in enumerate(names))],
        "Cases": [rows[0], *([row[0], names[k % 2000], *row[2:]] for k, row in enumerate(rows[1:10_001]))],
    }


def many_sheets(rows: Rows) -> Sheets:
    items = ["Rent", "Wages", "Power", "Water", "Stock", "Repairs", "Travel", "Phones", "Cleaning", "Insurance"]
    accounts = {
        f"Branch {k}": [
            ["Item", "Q1", "Q2", "Q3"],
            *([item, 900 + k, 700 + turn, 800] for turn, item in enumerate(items)),
        ]
        for k in range(240)
    }
    return {"Cases": rows[:2001]} | accounts


def with_drivers(rows: Rows) -> Sheets:
    costs = [["FN cost", "=[@Amount]*Drivers!B1+Drivers!B2"], ["FP cost", "=Drivers!B2*3"]]
    return {"Costs": [], "Drivers": [["Loss share", 0.45], ["Handling", 12]], "Settings": settings(*costs)}


def raw_score(rows: Rows) -> Sheets:
    scored = [[*rows[0][:4], "Score", "Outcome"], *changed(rows, 4, lambda p: round(300 + 550 * p))[1:]]
    return {"Cases": scored, "Settings": settings(["Probability scale", "score"])}


LAYOUTS: dict[str, Callable[[Rows], Sheets]] = {
    "plain": lambda rows: {},
    "costs-by-case": by_case,
    "itemised": lambda rows: {
        "Costs": [
            ["Outcome", "Item", "Cost"],
            *([name, item, cost / 2] for name, cost in COSTS[1:] for item in ("Staff", "Fees")),
        ]
    },
    "segments": lambda rows: {
        "Costs": [["Region", *MATRIX], *([name, 40, 150 + k, 360, 10] for k, name in enumerate(REGIONS))]
    },
    "three-actions": lambda rows: {
        "Costs": [
            ["Action", "Cost if event", "Cost if no event"],
            ["Reject", 0, 0],
            ["Secure", 24, -45],
            ["Approve", 40, -50],
        ]
    },
    "capacity": lambda rows: {"Settings": settings(["Capacity", "5%"])},
    "capacity-by-case": lambda rows: by_case(rows) | {"Settings": settings(["Capacity", "5%"])},
    "budget": lambda rows: by_case(rows) | {"Settings": settings(["Budget", 200_000], ["Spend", "=[@[FN cost]]*0.05"])},
    "drivers": with_drivers,
    "raw-score": raw_score,
    "groups": lambda rows: {"Settings": settings(["Group columns", "Region"])},
    "sweep": sweep,
    "2000-segments": many_segments,
    "240-sheets": many_sheets,
    "3000-columns": lambda rows: {
        "Cases": [rows[0] + [f"Field {k}" for k in range(3000)], *(row + row[2:4] * 1500 for row in rows[1:61])]
    },
    "base-rates": lambda rows: {"Settings": settings(["Training base rate", 0.3], ["Population base rate", 0.05])},
    "two-models": lambda rows: {
        "Cases": [[*rows[0], "Challenger probability"], *([*row, round(row[4] ** 0.9, 6)] for row in rows[1:])]
    },
    "3-scenarios": lambda rows: {
        "Costs": [["Scenario", *MATRIX], *([f"S{k}", 40, 150 + 9 * k, 360, 10] for k in range(3))]
    },
    "50-scenarios": lambda rows: {
        "Costs": [["Scenario", *MATRIX], *([f"S{k}", 40, 150 + 9 * k, 360, 10] for k in range(50))]
    },
    "untidy": lambda rows: {"Costs": [], "Cases": []} | untidy(rows),
    "60-columns": lambda rows: {
        "Cases": [rows[0] + [f"Field {k}" for k in range(54)], *(row + row[1:4] * 18 for row in rows[1:])]
    },
    "long-text": lambda rows: {
        "Cases": [[*rows[0], "Comment"], *([*row, f"{row[0]} said <this> & that. " * 20] for row in rows[1:])]
    },
    "numbers-as-text": lambda rows: {"Cases": changed(rows, 4, lambda p: f"{p * 100:.4f} %".replace(".", ","))},
    "formulas": lambda rows: {"Cases": changed(rows, 4, lambda p: (f"={p}*1", p or 1e-6))},
    "bad-cell-in-every-row": lambda rows: {"Cases": changed(rows, 4, lambda p: f"about {p}")},
    "stray-far-cell": lambda rows: {"Cases": [*rows, *[[]] * (1_048_575 - len(rows)), [None] * 16_383 + ["x"]]},
}


def written(name: str, count: int) -> Path:
    path = WORK / f"{name}_{count}.xlsx"
    if not path.exists():
        rows = cases(count)
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
            for title, lines in ({"Costs": COSTS, "Cases": rows} | LAYOUTS[name](rows)).items():
                sheet = book.add_worksheet(title)
                sheet.add_write_handler(
                    tuple, lambda on, row, column, cell, *_: on.write_formula(row, column, cell[0], None, cell[1])
                )
                for index, line in enumerate(lines):
                    sheet.write_row(index, 0, line)
    return path


def converted(suffix: str, count: int) -> Path:
    source = written("plain", count)
    if not source.with_suffix(f".{suffix}").exists():
        subprocess.run(
            ["soffice", "--headless", "--convert-to", suffix, "--outdir", WORK, source], check=True, capture_output=True
        )
    return source.with_suffix(f".{suffix}")


def runner(name: str, count: int) -> Callable[[], Measure]:
    command, plain = [sys.executable, "-m", "reportgen"], written("plain", count)
    if name in LAYOUTS:
        return partial(run_reportgen, written(name, count), status=int(name.startswith("bad")))
    if name in ("xls", "ods"):
        return partial(run_reportgen, converted(name, min(count, XLS_ROWS) if name == "xls" else count))
    if name == "verify":
        shutil.rmtree(WORK / "kept", ignore_errors=True)
        measure([*command, "run", plain, "--out", WORK / "kept"])
    library = f"import reportgen; reportgen.analyse({str(plain)!r}).decisions()"
    others = {
        "verify": [*command, "verify", WORK / "kept"],
        "check": [*command, "check", plain],
        "help": [*command, "--help"],
    }
    return partial(measure, (others | {"library": [sys.executable, "-c", library]})[name])


def main() -> None:
    names = [*list(LAYOUTS)[1:], "xls", "ods", "check", "verify", "library", "help"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=names, help=f"any of {', '.join(names)}")
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    run_reportgen(plain_input(20))  # compiles the templates
    medians = side_by_side({name: runner(name, options.cases) for name in ["plain", *options.names]}, options.repeats)
    for name, each in medians.items():
        print(f"{name}: {each} ({each.seconds / medians['plain'].seconds:.2f}× plain)")


if __name__ == "__main__":
    main()
