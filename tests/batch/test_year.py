"""A year of daily runs, in which files come early, late, corrected, half copied and under one name."""

from datetime import date, timedelta

import pytest
from batch.support import (
    Inline,
    analysis,
    bridge,
    index,
    month_of_cases,
    put,
    put_costs,
    put_csv,
    put_outcomes,
)

from reportgen.batch.verify import report_folders, verify

MONTHS = range(1, 13)
SITES = {"north": 100, "south": 200}


def size(seed):
    return 40 + seed % 100


def cost(rows, fp):
    return sum(min(fp * (1 - p), 160 * p) for _, p in rows[1:])


def day(month, number):
    """In the month after the one reported on, when its file is due."""
    return date(2027 + month // 12, month % 12 + 1, number)


def corrected(rows):
    return [*rows[:5], (rows[5][0], 0.9999), *rows[6:]]


def test_a_year_ends_with_the_right_report_for_every_month(tmp_path, out, daily):
    events, right = [], {}

    def whole(when, write):
        events.append((when, write))

    def half_then_whole(when, write):
        def half():
            path = write()
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1].rstrip(b"0123456789.,\n"))

        events.extend([(when, half), (when + timedelta(1), write)])

    # Two branches send a workbook of one name. Each file overwrites the last.
    for site, base in SITES.items():
        for month in MONTHS:
            path, rows = tmp_path / site / "cases.xlsx", month_of_cases(base + month, size(month))
            comes_early = (site, month) in (("north", 3), ("north", 8), ("south", 8))
            when = day(month - 1, 27) if comes_early else day(month, 20 if (site, month) == ("south", 1) else 3)
            arrive = half_then_whole if month in (5, 8) else whole
            arrive(when, lambda path=path, rows=rows: put(path, cases=rows))
            if month == 6:
                rows = corrected(rows)
                half_then_whole(day(month, 22), lambda path=path, rows=rows: put(path, cases=rows))
            right[month, "cases" if site == "north" else "cases (south)"] = cost(rows, 40)

    # Scores pile up under their months' names. Finance changes a cost in July, and outcomes come two months late.
    loans = tmp_path / "loans"
    put_costs(loans / "finance.xlsx", fp=40)
    (loans / "reportgen.toml").write_text('costs_file = "finance.xlsx"\noutcomes_file = "outcomes_{period}.csv"')
    whole(day(7, 1), lambda: put_costs(loans / "finance.xlsx", fp=60))
    for month in MONTHS:
        name, rows = f"loans_2027-{month:02}", month_of_cases(month, size(month))
        when = {2: day(1, 25), 4: day(5, 10)}.get(month, day(month, 2))
        whole(when, lambda name=name, rows=rows: put_csv(loans / f"{name}.csv", rows))
        arrive = half_then_whole if month == 3 else whole
        outcomes = loans / f"outcomes_2027-{month:02}.csv"
        arrive(
            day(month + 2, 12) if month < 11 else date.max - timedelta(1),
            lambda o=outcomes, m=month: put_outcomes(o, m, size(m)),
        )
        right[month, name] = cost(rows, 40 if month < 7 else 60)

    for site in SITES:
        (tmp_path / site).mkdir()
    executor = Inline()
    for today in (date(2027, 2, 1) + timedelta(number) for number in range(365)):
        for when, happen in events:
            if when == today:
                happen()
        built = len(executor.built)
        summaries = [daily(today, tmp_path / folder, executor=executor) for folder in (*SITES, "loans")]
        is_quiet = today.day != 1 and all(when != today for when, _ in events)
        assert not (is_quiet and executor.built[built:]), today

    assert all(summary.succeeded for summary in summaries)
    assert {folder: entry["status"] for folder, entry in index(out).items()} == {
        f"2027-{month:02}/{name}": "ok" for month, name in right
    }
    for (month, name), total in right.items():
        folder = out / f"2027-{month:02}" / name
        assert analysis(folder)["expected_cost"] == pytest.approx(total), folder
        is_loans = name.startswith("loans")
        assert (analysis(folder)["realised_cost"] is not None) == (is_loans and month <= 10), folder
        if month > 1:
            before = f"loans_2027-{month - 1:02}" if is_loans else name
            assert bridge(folder)["start"] == pytest.approx(right[month - 1, before]), folder
    assert [each["z"] is None for each in bridge(out / "2027-12/loans_2027-12")["trend"]] == [False] * 10 + [True] * 2
    current = [folder for folder in report_folders(out) if "superseded" not in folder.parts]
    assert [verdict for verdict in verify(current, Inline()) if verdict.differences] == []
